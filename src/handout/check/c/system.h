/* Texts, files and processes, for Windows and for all else. A run is short, so little is freed. */
#ifdef _WIN32
#include <direct.h>
#include <windows.h>
#else
#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#endif
#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A zero byte follows the last. */
typedef struct { char *bytes; long size; } Text;
typedef struct { const char **items; long count; } Words;
static char cause_of_crash[99];
enum { CRASHED = -1, TOO_SLOW = -2, TOO_LONG = -3, NOT_STARTED = -4 };

__attribute__((noreturn)) static void give_up(const char *cause, const char *more);

static void *checked(void *memory) {
    if (!memory) give_up("out of memory", "");
    return memory;
}
#define NEW(type, count) ((type *) checked(calloc((size_t) (count) + 1, sizeof(type))))

static Text copied(const char *bytes, long size) {
    Text text = {NEW(char, size), size};
    memcpy(text.bytes, bytes, size);
    return text;
}

static Text text_of(const char *bytes) { return copied(bytes, (long) strlen(bytes)); }

static char *joined(const char *first, const char *second) {
    return strcat(strcpy(NEW(char, strlen(first) + strlen(second)), first), second);
}

static void add(Words *words, const char *word) {
    words->items = (const char **) checked(realloc(words->items, (words->count + 2) * sizeof word));
    words->items[words->count++] = word;
    words->items[words->count] = NULL;
}

static int holds(Words words, const char *word) {
    while (words.count--) if (!strcmp(words.items[words.count], word)) return 1;
    return 0;
}

static long find(Text text, const char *wanted, long from) {
    long size = (long) strlen(wanted);
    for (; from + size <= text.size; from++) if (!memcmp(text.bytes + from, wanted, size)) return from;
    return -1;
}

/* An empty `old` stands for the end. */
static Text replaced(Text text, const char *old, const char *with) {
    long gone = (long) strlen(old), size = (long) strlen(with), count = !gone, from = 0, at;
    for (at = 0; gone && (at = find(text, old, at)) >= 0; at += gone) count++;
    Text made = {NEW(char, text.size + count * size), 0};
    for (;; from = at + gone) {
        at = count && gone ? find(text, old, from) : text.size;
        memcpy(made.bytes + made.size, text.bytes + from, at - from);
        made.size += at - from;
        if (!count--) return made;
        memcpy(made.bytes + made.size, with, size);
        made.size += size;
    }
}

static long size_of(const char *path) {
    struct stat about;
    return stat(path, &about) || !S_ISREG(about.st_mode) ? -1 : (long) about.st_size;
}

/* Its size is -1 where there is no such file. */
static Text read_file(const char *path) {
    Text text = {NULL, size_of(path)};
    FILE *file = text.size < 0 ? NULL : fopen(path, "rb");
    text.bytes = NEW(char, file ? text.size : 0);
    text.size = file ? (long) fread(text.bytes, 1, text.size, file) : -1;
    if (file) fclose(file);
    return text;
}

/* Those before the last slash. */
static void make_folders(const char *name) {
    char *path = joined(name, "");
    for (char *slash = path; (slash = strchr(slash, '/')); *slash++ = '/') {
        *slash = 0;
#ifdef _WIN32
        _mkdir(path);
#else
        mkdir(path, 0777);
#endif
    }
}

static void write_file(const char *path, Text text) {
    make_folders(path);
    FILE *file = fopen(path, "wb");
    if (!file || (long) fwrite(text.bytes, 1, text.size, file) != text.size || fclose(file)) give_up("cannot write ", path);
}

static Words entries(const char *folder) {
    Words names = {NULL, 0};
    DIR *listing = opendir(folder);
    for (struct dirent *entry; listing && (entry = readdir(listing));) {
        if (strcmp(entry->d_name, ".") && strcmp(entry->d_name, "..")) add(&names, joined(entry->d_name, ""));
    }
    if (listing) closedir(listing);
    return names;
}

static void remove_all(const char *path) {
    /* First as a file or a link, so that no link is followed. */
    if (!unlink(path) || !rmdir(path)) return;
    for (Words names = entries(path); names.count--;) remove_all(joined(joined(path, "/"), names.items[names.count]));
    rmdir(path);
}

/* Runs a command in the working folder, on the files `input`, `output` and `log` above it. */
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

static long run_here(Words command, long seconds, long most_output) {
    SECURITY_ATTRIBUTES inherited = {sizeof inherited, NULL, TRUE};
    STARTUPINFOA start;
    PROCESS_INFORMATION child;
    DWORD code = 0, shared = FILE_SHARE_READ | FILE_SHARE_WRITE;
    char *line = joined("", "");
    long status = NOT_STARTED;
    for (long i = 0; i < command.count; i++) line = joined(line, quoted(command.items[i]));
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
static long run_here(Words command, long seconds, long most_output) {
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
        execvp(command.items[0], (char **) command.items);
        perror(command.items[0]);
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
