/* Runs a command with the files `input`, `output` and `log` as its streams, and stops it if it hangs. */

/* A run ends with an exit status, or else with one of these. */
enum { CRASHED = -1, TOO_SLOW = -2, TOO_LONG = -3, NOT_STARTED = -4 };
static char cause_of_crash[99];

#ifdef _WIN32
static const char *quoted(const char *word) {
    char *made = NEW(char, 2 * strlen(word) + 3), *end = made;
    *end++ = '"';
    for (long slashes = 0;; *end++ = *word++) {
        if (!*word || *word == '"') for (slashes += *word != 0; slashes > 0; slashes--) *end++ = '\\';
        if (!*word) return strcat(made, "\" ");
        slashes = *word == '\\' ? slashes + 1 : 0;
    }
}

static long run_here(Texts command, long seconds, long most_output) {
    SECURITY_ATTRIBUTES inherited = {sizeof inherited, NULL, TRUE};
    STARTUPINFOA start;
    PROCESS_INFORMATION child;
    DWORD code = 0, shared = FILE_SHARE_READ | FILE_SHARE_WRITE;
    char *line = joined("", "");
    long status = NOT_STARTED;
    for (long i = 0; i < command.count; i++) line = joined(line, quoted(command.items[i].bytes));
    memset(&start, 0, sizeof start);
    start.cb = sizeof start;
    start.dwFlags = STARTF_USESTDHANDLES;
    start.hStdInput = CreateFileA("../input", GENERIC_READ, shared, &inherited, OPEN_ALWAYS, 0, NULL);
    start.hStdOutput = CreateFileA("../output", GENERIC_WRITE, shared, &inherited, CREATE_ALWAYS, 0, NULL);
    start.hStdError = CreateFileA("../log", GENERIC_WRITE, shared, &inherited, CREATE_ALWAYS, 0, NULL);
    /* A crash must not wait for a click. */
    SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX);
    if (CreateProcessA(NULL, line, NULL, NULL, TRUE, 0, NULL, NULL, &start, &child)) {
        for (DWORD began = GetTickCount(); status == NOT_STARTED;) {
            int has_ended = WaitForSingleObject(child.hProcess, 20) == WAIT_OBJECT_0;
            DWORD most = (DWORD) most_output;
            if (GetFileSize(start.hStdOutput, NULL) > most || GetFileSize(start.hStdError, NULL) > most) status = TOO_LONG;
            /* Windows has 32 bits for a status, where the grader has 8. */
            else if (has_ended) status = GetExitCodeProcess(child.hProcess, &code) && code + 0xffff < 0x20000 ? (long) (code & 255) : (long) CRASHED;
            else if ((GetTickCount() - began) / 1000 >= (DWORD) seconds) status = TOO_SLOW;
        }
        snprintf(cause_of_crash, sizeof cause_of_crash, "%s", code == 0xC0000005 ? "a bad index or pointer" : code == 0xC00000FD ? "stack overflow" : "a fatal error");
        TerminateProcess(child.hProcess, 1);
        WaitForSingleObject(child.hProcess, INFINITE);
        CloseHandle(child.hProcess);
        CloseHandle(child.hThread);
    }
    CloseHandle(start.hStdInput);
    CloseHandle(start.hStdOutput);
    CloseHandle(start.hStdError);
    return status;
}
#else
static long run_here(Texts command, long seconds, long most_output) {
    const char *const streams[] = {"../input", "../output", "../log"};
    const struct timespec pause = {0, 5000000};
    int status = 0;
    unlink(streams[1]);
    unlink(streams[2]);
    pid_t child = fork();
    if (child < 0) return NOT_STARTED;
    if (!child) {
        struct rlimit stack;
        getrlimit(RLIMIT_STACK, &stack);
        stack.rlim_cur = stack.rlim_max < 256 << 20 ? stack.rlim_max : 256 << 20;
        setrlimit(RLIMIT_STACK, &stack);
        for (int i = 0; i < 3; i++) dup2(open(streams[i], O_RDWR | O_CREAT | O_CLOEXEC | (i ? O_TRUNC : 0), 0666), i);
        char **argv = NEW(char *, command.count);
        for (long i = 0; i < command.count; i++) argv[i] = command.items[i].bytes;
        execvp(argv[0], argv);
        perror(argv[0]);
        _exit(127);
    }
    for (time_t began = time(NULL);; nanosleep(&pause, NULL)) {
        int has_ended = waitpid(child, &status, WNOHANG) == child, is_long = size_of(streams[1]) > most_output || size_of(streams[2]) > most_output;
        if (has_ended && WIFSIGNALED(status)) snprintf(cause_of_crash, sizeof cause_of_crash, "%s", strsignal(WTERMSIG(status)));
        if (has_ended) return is_long ? (long) TOO_LONG : WIFEXITED(status) ? (long) WEXITSTATUS(status) : (long) CRASHED;
        if (!is_long && time(NULL) - began <= seconds) continue;
        kill(child, SIGKILL);
        waitpid(child, &status, 0);
        return is_long ? TOO_LONG : TOO_SLOW;
    }
}
#endif

static long run_in(const char *folder, Texts command, long seconds, long most_output) {
    if (chdir(folder)) give_up("cannot enter ", folder);
    long status = run_here(command, seconds, most_output);
    if (chdir("../..")) give_up("cannot leave ", folder);
    return status;
}
