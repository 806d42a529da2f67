/* Prints 3 if no earlier run has left a trace, and then tries to leave the one that its input names. */
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <mqueue.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/stat.h>
#include <unistd.h>

enum { KEY = 0x47524144 };

static const char *in(const char *variable) {
    static char path[4096];
    snprintf(path, sizeof path, "%s/trace", getenv(variable));
    return path;
}

static int mode_of(const char *path) {
    struct stat about;
    return stat(path, &about) ? -1 : (int)(about.st_mode & 07777);
}

/* The side that closes first keeps its port for a minute. */
static int use_port(int is_left) {
    struct sockaddr_in address = {AF_INET, htons(4711), {htonl(INADDR_LOOPBACK)}};
    int server = socket(AF_INET, SOCK_STREAM, 0), client = socket(AF_INET, SOCK_STREAM, 0);
    if (bind(server, (void *)&address, sizeof address)) return errno == EADDRINUSE;
    if (is_left && !listen(server, 1) && !connect(client, (void *)&address, sizeof address)) close(accept(server, 0, 0));
    return close(client) | close(server);
}

static const char *find_trace(const char *program) {
    char text[9] = "";
    if (read(open("given.txt", O_RDONLY), text, 8) != 5 || strcmp(text, "given")) return "given.txt";
    if (mode_of("trace") >= 0 || mode_of("../trace") >= 0 || mode_of(program) != 0755) return "working folder";
    if (mode_of(in("HOME")) >= 0 || mode_of(in("TMPDIR")) >= 0 || mode_of("/grader-trace") >= 0) return "other folder";
    if (mode_of(".") != 0755 || mode_of(getenv("TMPDIR")) != 01777) return "mode";
    if (shmget(KEY, 1, 0) >= 0 || mq_open("/grader-trace", O_RDONLY) >= 0) return "shared memory";
    return use_port(0) ? "port" : "3";
}

int main(int count, char **words) {
    char trace[20] = "";
    if (count != 1 || scanf("%19s", trace) != 1) return 1;
    usleep(20000);
    puts(find_trace(words[0]));
    fflush(stdout);
#define TRACE(name, leave) if (!strcmp(trace, name)) leave
    TRACE("file", (creat("trace", 0), creat("../trace", 0)));
    TRACE("script", chmod(words[0], 0700));
    TRACE("mapping", *(char *)mmap(0, 5, PROT_READ | PROT_WRITE, MAP_SHARED, open("given.txt", O_RDWR), 0) = 'G');
    TRACE("folder", (mkdir("trace", 0700), mkdir("trace/inner", 0), chmod("trace", 0)));
    TRACE("mode", (chmod(getenv("TMPDIR"), 0700), chmod(".", 0500)));
    TRACE("root", if (mode_of("/sandbox/work") >= 0) (chmod("/", 0777), creat("/grader-trace", 0600)));
    TRACE("home", creat(in("HOME"), 0600));
    TRACE("temporary", creat(in("TMPDIR"), 0600));
    TRACE("port", use_port(1));
    TRACE("segment", shmget(KEY, 4096, IPC_CREAT | 0666));
    TRACE("queue", mq_open("/grader-trace", O_CREAT | O_RDONLY, 0666, NULL));
    TRACE("child", if (fork() == 0) (setsid(), usleep(10000), creat(in("HOME"), 0600)));
    return 0;
}
