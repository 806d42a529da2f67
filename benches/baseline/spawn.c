/* spawn JOBS PROGRAM INPUT...: starts the program on each input and waits for it, and nothing else. */
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static int run(char *program, const char *input) {
    posix_spawn_file_actions_t streams;
    char *arguments[] = {program, NULL};
    pid_t pid;
    int status = 1;
    posix_spawn_file_actions_init(&streams);
    posix_spawn_file_actions_addopen(&streams, 0, input, O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&streams, 1, "/dev/null", O_WRONLY, 0);
    if (posix_spawn(&pid, program, &streams, NULL, arguments, arguments + 1) == 0) waitpid(pid, &status, 0);
    posix_spawn_file_actions_destroy(&streams);
    return status != 0;
}

int main(int count, char **arguments) {
    int jobs = atoi(arguments[1]), failed = 0, status;
    for (int job = 0; job < jobs; job++) {
        if (fork() == 0) {
            for (int input = 3 + job; input < count; input += jobs) failed |= run(arguments[2], arguments[input]);
            return failed;
        }
    }
    while (wait(&status) > 0) failed |= status != 0;
    return failed;
}
