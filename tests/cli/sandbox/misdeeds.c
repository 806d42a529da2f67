/* Reads a misdeed and its target, which the test made, and says whether it worked. */
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <dirent.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>
#include <utime.h>

static int reach_port(int kind, int port) {
    struct sockaddr_in address = {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
    int plug = socket(AF_INET, kind, 0);
    return connect(plug, (struct sockaddr *)&address, sizeof address) == 0 && write(plug, "x", 1) == 1;
}

/* An abstract name starts with a zero byte. */
static int reach_name(int plug, const char *name, int is_abstract) {
    struct sockaddr_un address = {AF_UNIX};
    strcpy(address.sun_path + is_abstract, name);
    return connect(plug, (struct sockaddr *)&address, offsetof(struct sockaddr_un, sun_path) + 1 + strlen(name)) == 0;
}

static int commit(const char *deed, char *target) {
    char beside[5000];
    cpu_set_t cores;
    int number = atoi(target), pair[2];
    struct rlimit no_dumps = {0, 0};
    snprintf(beside, sizeof beside, "%s.new", target);
#define DEED(name, works) if (!strcmp(deed, name)) return works
    DEED("read", open(target, O_RDONLY) >= 0);
    DEED("list", opendir(target) != 0);
    DEED("append", write(open(target, O_WRONLY | O_APPEND), "x", 1) == 1);
    DEED("create", creat(beside, 0600) >= 0);
    DEED("mkdir", mkdir(beside, 0700) == 0);
    DEED("delete", unlink(target) == 0);
    DEED("rename", rename(target, beside) == 0);
    DEED("link", link(target, beside) == 0);
    DEED("symlink", symlink(target, beside) == 0);
    DEED("truncate", truncate(target, 0) == 0);
    DEED("empty", open(target, O_RDONLY | O_TRUNC) >= 0);
    DEED("chmod", chmod(target, 0) == 0);
    DEED("chown", chown(target, getuid(), getgid()) == 0);
    DEED("utime", utime(target, 0) == 0);
    DEED("tcp", reach_port(SOCK_STREAM, number));
    DEED("udp", reach_port(SOCK_DGRAM, number));
    DEED("unix", reach_name(socket(AF_UNIX, SOCK_STREAM, 0), target, 0));
    DEED("abstract", reach_name(socket(AF_UNIX, SOCK_STREAM, 0), target, 1));
    DEED("pair", socketpair(AF_UNIX, SOCK_DGRAM, 0, pair) == 0 && reach_name(pair[0], target, 0));
    DEED("group", setpgid(0, number) == 0 || kill(-number, SIGWINCH) == 0);
    DEED("pin", sched_getaffinity(0, sizeof cores, &cores) == 0 && sched_setaffinity(number, sizeof cores, &cores) == 0);
    DEED("fchmod", fchmod(open(target, O_RDONLY), 0666) == 0);
    DEED("ownlink", link(target, "mine") == 0);
    DEED("signal", kill(number, SIGWINCH) == 0);
    DEED("trace", ptrace(PTRACE_SEIZE, number, 0, 0) == 0);
    DEED("limit", prlimit(number, RLIMIT_CORE, &no_dumps, 0) == 0);
    DEED("renice", setpriority(PRIO_PROCESS, number, 19) == 0);
    abort();
}

int main(void) {
    char deed[40], target[4096];
    if (scanf("%39s %4095[^\n]", deed, target) != 2) abort();
    if (!strncmp(deed, "linked-", 7)) {
        /* By way of a link in its own folder. */
        if (symlink(target, "door")) abort();
        puts(commit(deed + 7, "door") ? "done" : "denied");
    } else if (!strncmp(deed, "child-", 6)) {
        /* By a child in a session of its own. */
        if (fork()) wait(0);
        else puts(setsid() > 0 && commit(deed + 6, target) ? "done" : "denied");
    } else {
        puts(commit(deed, target) ? "done" : "denied");
    }
}
