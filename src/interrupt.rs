//! Handles Ctrl-C and the other signals that stop a command.
//!
//! The process runs its registered clean-ups and exits. It need not stop the students' programs itself: each launcher
//! finds its socket closed, and kills its run.

use std::io::Write;
use std::sync::{
    Arc, LazyLock, Mutex, PoisonError,
    atomic::{AtomicBool, AtomicUsize, Ordering},
};

use signal_hook::{
    consts::{SIGHUP, SIGINT, SIGTERM, SIGXFSZ},
    iterator::Signals,
};

/// A step to take before exiting, such as cancelling a Slurm job.
type CleanUp = Box<dyn FnOnce() + Send>;

/// The registered clean-ups. Exiting needs this lock, so a thread that holds it cannot be interrupted.
static CLEAN_UPS: Mutex<Vec<CleanUp>> = Mutex::new(Vec::new());
/// The number of the signal that has come, or 0.
static RECEIVED: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);
/// Whether the command has taken over the handling of a signal; see [`awaited`].
static IS_AWAITED: AtomicBool = AtomicBool::new(false);

/// Whether the process was started with SIGHUP ignored, as under `nohup`. If that cannot be told, this says yes, so
/// that the signal's handling stays as it is.
fn ignores_hang_ups() -> bool {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let ignored = status
        .lines()
        .find_map(|line| u64::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
    ignored.is_none_or(|signals| signals & 1 << (SIGHUP - 1) != 0)
}

/// Installs the signal handlers, and starts the thread that exits when a signal comes.
pub fn listen() -> std::io::Result<()> {
    // With a handler, a write past `ulimit -f` is an error that can be reported.
    signal_hook::flag::register(SIGXFSZ, Arc::default())?;
    let stopping = Vec::from_iter(
        [SIGINT, SIGTERM]
            .into_iter()
            .chain((!ignores_hang_ups()).then_some(SIGHUP)),
    );
    for &signal in &stopping {
        signal_hook::flag::register_usize(signal, RECEIVED.clone(), signal as usize)?;
    }
    let mut signals = Signals::new(stopping)?;
    std::thread::Builder::new()
        .spawn(move || signals.forever().for_each(|_| uninterrupted(|| ())))?;
    Ok(())
}

/// Registers a step to take if the command is interrupted.
pub fn on_interrupt(clean_up: impl FnOnce() + Send + 'static) {
    CLEAN_UPS
        .lock()
        .unwrap_or_else(PoisonError::into_inner)
        .push(Box::new(clean_up));
}

/// Keeps signals from ending the process, for a command such as `review` whose usual end is Ctrl-C. The returned
/// function tells whether a signal has come, so that the command can end by itself.
pub fn awaited() -> impl Fn() -> bool {
    IS_AWAITED.store(true, Ordering::SeqCst);
    || RECEIVED.load(Ordering::SeqCst) != 0
}

/// Runs `step` whole, or exits before it if a signal has come.
pub fn uninterrupted<T>(step: impl FnOnce() -> T) -> T {
    let mut clean_ups = CLEAN_UPS.lock().unwrap_or_else(PoisonError::into_inner);
    let signal = RECEIVED.load(Ordering::SeqCst);
    if signal != 0 && !IS_AWAITED.load(Ordering::SeqCst) {
        clean_ups.drain(..).for_each(|clean_up| clean_up());
        let _ = writeln!(
            std::io::stderr(),
            "\nInterrupted. The same command goes on from here."
        );
        signal_hook::low_level::exit(128 + signal as i32);
    }
    step()
}
