/* Reads steps, each a name and two numbers, and prints what came of each. Nothing in its output depends on the
 * machine, so a plain run gives the right answer. The numbers pick among a few files, sizes and modes. */
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <pwd.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/shm.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>
#include <utime.h>

static char first[4096], second[4096], text[4096];

static long must(long outcome) {
    if (outcome < 0) exit(9);
    return outcome;
}

static long shell(const char *line) { return fflush(stdout), system(line); }

static void name_file(char *path, int number) {
    const char *folders[] = {".", ".", getenv("HOME"), getenv("TMPDIR")};
    snprintf(path, sizeof first, "%s/file%d", folders[number % 4], number % 3);
}

static long describe(const char *path) {
    struct stat about;
    if (lstat(path, &about)) return -1;
    if (S_ISLNK(about.st_mode)) return 1;
    printf("mode %o, links %ld, time %ld, ", about.st_mode, (long)about.st_nlink, about.st_mtime < 1000 ? (long)about.st_mtime : -1);
    return about.st_size;
}

static long copy(int by_range) {
    int from = open(first, O_RDONLY), to = open(second, O_WRONLY | O_CREAT, 0644);
    return by_range ? copy_file_range(from, 0, to, 0, 50, 0) : sendfile(to, from, 0, 50);
}

static long lock_twice(void) {
    int one = open(first, O_RDWR | O_CREAT, 0644), other = open(first, O_RDWR);
    struct flock whole = {F_WRLCK};
    long outcome = flock(one, LOCK_EX) + 2 * flock(other, LOCK_EX | LOCK_NB) + 4 * fcntl(one, F_OFD_SETLK, &whole);
    return close(one), close(other), -outcome;
}

static long signal_a_child(int number, int as_group) {
    int ready[2], status = must(pipe(ready)), child = must(fork());
    if (!child) {
        if (as_group) setsid();
        close(ready[1]);
        for (;;) pause();
    }
    close(ready[1]);
    must(read(ready[0], text, 1));
    must(kill(as_group ? -child : child, (int[]){SIGTERM, SIGKILL, SIGUSR1}[number % 3]));
    must(waitpid(child, &status, 0));
    return WTERMSIG(status);
}

static long echo(int family, int kind, void *address, socklen_t size) {
    int server = must(socket(family, kind, 0)), client = must(socket(family, kind, 0));
    must(bind(server, address, size));
    must(getsockname(server, address, &size));
    if (kind == SOCK_STREAM) must(listen(server, 1));
    must(connect(client, address, size));
    must(write(client, "echo", 4));
    return must(read(kind == SOCK_STREAM ? accept(server, 0, 0) : server, text, 9));
}

static long on_loopback(int kind) {
    struct sockaddr_in address = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
    return echo(AF_INET, kind, &address, sizeof address);
}

static long on_a_unix_socket(void) {
    struct sockaddr_un address = {AF_UNIX, "socket"};
    unlink("socket");
    return echo(AF_UNIX, SOCK_STREAM, &address, sizeof address);
}

static long in_common_folder(const char *folder) {
    snprintf(text, sizeof text, "%s/grader-test-XXXXXX", folder);
    long written = write(must(mkstemp(text)), "abc", 3);
    return must(unlink(text)) + written;
}

static long on_a_terminal(void) {
    int master = must(posix_openpt(O_RDWR | O_NOCTTY));
    must(grantpt(master) | unlockpt(master));
    int terminal = must(open(ptsname(master), O_RDWR | O_NOCTTY));
    must(write(master, "line\n", 5));
    return isatty(terminal) * read(terminal, text, 9);
}

static long in_a_segment(int value) {
    int segment = must(shmget(IPC_PRIVATE, 4096, 0600)), *shared = shmat(segment, 0, 0);
    must(shmctl(segment, IPC_RMID, 0));
    if (!must(fork())) _exit(*shared = value);
    return wait(0), *shared;
}

static long count_entries(const char *path) {
    long count = 0;
    DIR *folder = opendir(path);
    while (folder && readdir(folder)) count++;
    return count;
}

static long take(const char *step, int a, int b) {
    name_file(first, a);
    name_file(second, b);
#define STEP(name, outcome) if (!strcmp(step, name)) return (outcome)
    STEP("write", write(open(first, O_WRONLY | O_CREAT | O_APPEND, 0644), text, b));
    STEP("describe", describe(first));
    STEP("chmod", chmod(first, 0600 | b % 64) ? -1 : describe(first));
    STEP("utime", utime(first, &(struct utimbuf){b, b}) ? -1 : describe(first));
    STEP("truncate", truncate(first, b) ? -1 : describe(first));
    STEP("fallocate", fallocate(open(first, O_RDWR | O_CREAT, 0644), 0, 0, b + 1) ? -1 : describe(first));
    STEP("link", link(first, second));
    STEP("symlink", symlink("file0", second));
    STEP("rename", rename(first, second));
    STEP("unlink", unlink(first));
    STEP("sendfile", copy(0));
    STEP("copy_file_range", copy(1));
    STEP("lock", lock_twice());
    STEP("list", count_entries(getenv("HOME")) * 100 + count_entries(getenv("TMPDIR")));
    STEP("script", shell("printf '#!/bin/sh\\nexit 7' > script && chmod +x script && ./script"));
    STEP("program", shell("cp -p /bin/echo copied && touch copied && ./copied hello | sort | sed s/l/L/"));
    STEP("signal", signal_a_child(a, b % 2));
    STEP("user", getpwuid(getuid()) != 0 && shell("id -un > /dev/null") == 0);
    STEP("proc", shell("grep -c ^Name: /proc/self/status && grep -q ^MemTotal /proc/meminfo") + (count_entries("/proc/self/fd") > 4));
    STEP("software", shell("cksum /etc/ld.so.conf /usr/include/stdio.h && ls /usr/share | cksum"));
    /* These need namespaces. Each ends the program where it is refused. */
    STEP("tmp", in_common_folder("/tmp"));
    STEP("shm", in_common_folder("/dev/shm"));
    STEP("tcp", on_loopback(SOCK_STREAM));
    STEP("udp", on_loopback(SOCK_DGRAM));
    STEP("unix", on_a_unix_socket());
    STEP("terminal", on_a_terminal());
    STEP("segment", in_a_segment(b));
    abort();
}

int main(void) {
    char step[20];
    umask(022);
    for (int a, b; scanf("%19s %d %d", step, &a, &b) == 3;) {
        printf("%s: ", step);
        fflush(stdout);
        long outcome = take(step, a, b);
        printf("%ld\n", outcome < 0 ? -errno : outcome);
    }
}
