"""Starts the interpreter once, and forks the driver for each run: `python -c THIS DRIVER.pyc [ARGUMENT...]`.

The driver is that of programs or that of suites. The arguments tell the latter what to load ahead.

sandbox/fork_server.rs has the protocol. The parent never holds a student's code or a case, and a fork is confined
before the driver starts.
"""

import marshal
import os
import sys
import time

START_UP = time.process_time()

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

LAUNCHER = SIDE_CHANNEL = 3
# Under the least limit on output, which counts it.
WINDOW_BYTES = 1 << 17
MOST_BYTES = 1 << 16
MOST_DESCRIPTORS = 6
PYC_HEADER_BYTES = 16
SIGKILL = 9
PR_SET_PDEATHSIG = 1
PR_SET_DUMPABLE = 4
# The same on every architecture.
SYS_LANDLOCK_RESTRICT_SELF = 446


def serve() -> "list[str]":
    """Returns only in a fork, with that run's arguments."""
    # `-c` may have imported linecache, which a run of the driver alone does not have.
    usual_modules = set(sys.modules) - {"linecache"}
    import _socket
    import ctypes
    import gc
    import mmap

    libc, word = ctypes.CDLL(None), ctypes.c_long
    prctl, syscall = libc.prctl, libc.syscall
    prctl.argtypes, syscall.argtypes = [word] * 5, [word] * 3
    launcher = _socket.socket(fileno=LAUNCHER)
    has_landlock = launcher.recv(MOST_BYTES) == b"landlock"
    if not has_landlock and prctl(PR_SET_DUMPABLE, 0, 0, 0, 0):
        sys.exit("a fork could change this process")

    def become_run(folder: bytes, line: int, *attached: int) -> None:
        launcher.close()
        os.write(line, b"%d" % os.getpid())
        os.read(line, MOST_BYTES)
        os.setpgid(0, 0)
        os.chdir(folder)
        for number, stream in enumerate(attached[has_landlock:]):
            os.dup2(stream, number)
        if (
            prctl(PR_SET_PDEATHSIG, SIGKILL, 0, 0, 0)
            or prctl(PR_SET_DUMPABLE, 1, 0, 0, 0)
            or (has_landlock and syscall(SYS_LANDLOCK_RESTRICT_SELF, attached[0], 0))
        ):
            os._exit(1)
        os.write(line, b"confined")
        for descriptor in (line, *attached):
            os.close(descriptor)

    def reporters() -> "Iterator[Callable[[bytes], object]]":
        """Saves a system call for each answer. The rest of the window stays zeros, where the grader stops reading."""
        try:
            os.ftruncate(SIDE_CHANNEL, WINDOW_BYTES)
            window = mmap.mmap(SIDE_CHANNEL, WINDOW_BYTES)
            window.seek(os.lseek(SIDE_CHANNEL, 0, os.SEEK_CUR))
        except (OSError, ValueError):
            pass
        else:
            yield window.write
            os.lseek(SIDE_CHANNEL, window.tell(), os.SEEK_SET)
            window.close()
        yield from usual_reporters()

    usual_reporters, vars(driver)["reporters"] = vars(driver).get("reporters", iter), reporters
    sys.stdout.flush()
    with open(os.devnull, "rb") as nothing:
        for number in range(3):
            os.dup2(nothing.fileno(), number)
    # A student's struct.py must be found as it would be in a new interpreter.
    for name in set(sys.modules) - usual_modules:
        del sys.modules[name]
    if sys.argv[2:]:
        driver.preload(*sys.argv[2:])
    # The first call makes a hundred classes.
    compile("", "", "exec")
    # A fork's collector then leaves the parent's pages alone, so they are not copied.
    gc.freeze()
    launcher.send(b"%d" % (START_UP * 1e6))
    while True:
        request, attached, _, _ = launcher.recvmsg(MOST_BYTES, _socket.CMSG_SPACE(4 * MOST_DESCRIPTORS))
        if not request:
            os._exit(0)
        descriptors = memoryview(attached[0][2]).cast("i").tolist()
        between = os.fork()
        if not between:
            # The end of this process makes the run the launcher's own child.
            if os.fork():
                os._exit(0)
            folder, *arguments = request.split(b"\0")
            become_run(folder, *descriptors)
            return [os.fsdecode(argument) for argument in arguments]
        for descriptor in descriptors:
            os.close(descriptor)
        os.waitpid(between, 0)
        launcher.send(b"forked")


if any(path and not os.path.isabs(path) for path in os.environ.get("PYTHONPATH", "").split(":")):
    sys.exit("each run would look for modules somewhere else")
if sys.argv[2:]:
    sys.path[0] = os.path.dirname(sys.argv[1])
with open(sys.argv[1], "rb") as compiled:
    driver = type(sys)("driver")
    exec(marshal.loads(compiled.read()[PYC_HEADER_BYTES:]), vars(driver))
# multiprocessing runs the main file again in each new interpreter.
__file__ = sys.argv[1]
arguments = serve()
sys.argv = arguments[arguments.index(sys.argv[1]) :]
driver.main()
