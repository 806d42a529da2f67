//! AddressSanitizer and UndefinedBehaviorSanitizer: how a program is built and run with them, and their reports in a sentence.

use std::sync::LazyLock;

use regex::Regex;

use super::{
    Build, Builder, Executable, Mode, Target, compile::COMPILE, crash::Crash, template::Variables,
};
use crate::{
    error::{Result, fault},
    languages::{BuiltIn, Language},
    model::{Limits, Program, Source},
    sandbox::Ending,
    text::{self, pattern},
};

/// The compiler flags for a sanitized build. The optimiser would remove an allocation or a store that is never used,
/// and its error with it.
const FLAGS: [&str; 11] = [
    "-fsanitize=address,undefined",
    "-fno-sanitize-recover=all",
    "-fno-omit-frame-pointer",
    "-O1",
    "-g1",
    "-fno-builtin",
    "-fno-tree-dce",
    "-fno-tree-dse",
    "-Wl,--wrap=main",
    "-Xlinker",
    "{leak_support}/stale_pointers.o",
];

/// The object that the flags name.
pub const LEAK_SUPPORT: &str = "stale_pointers.o";

/// Returns the sanitizers' compiler flags. `variables` must come from a sanitized target, which sets `{leak_support}`.
pub fn flags(variables: &Variables) -> [String; FLAGS.len()] {
    FLAGS.map(|flag| variables.fill(flag))
}

/// The sanitizers' options for a run.
pub const ENVIRONMENT: [&str; 2] = [
    "ASAN_OPTIONS=detect_leaks=1:disable_coredump=0:allocator_may_return_null=1:verify_asan_link_order=0:print_legend=0:quarantine_size_mb=64",
    "UBSAN_OPTIONS=print_stacktrace=1:disable_coredump=0",
];

/// How many frames of the faulty call stack are shown.
const MAX_PLACES: usize = 4;

/// Raises a problem's limits by the time and memory that the sanitizers cost.
pub fn widened(limits: Limits) -> Limits {
    Limits {
        time: limits.time * 5,
        memory_mib: limits.memory_mib * 4 + 256,
        ..limits
    }
}

/// The sentence that a student reads, by a phrase in the report's first line. The first match wins.
#[rustfmt::skip]
const SENTENCES: [(&str, &str); 26] = [
    ("detected memory leaks", "memory leak: memory was allocated and never freed"),
    ("heap-buffer-overflow", "an access outside a block of allocated memory"),
    ("stack-buffer-", "an access outside a local array"),
    ("global-buffer-overflow", "an access outside a global array or a string literal"),
    ("heap-use-after-free", "memory was used after it was freed"),
    ("stack-use-after-", "a local variable was used after its function or block had ended"),
    ("double-free", "memory was freed twice"),
    ("not malloc()-ed", "an address was freed that no allocation gave"),
    ("alloc-dealloc-mismatch", "memory was freed in the wrong way: malloc goes with free, new with delete, and new[] with delete[]"),
    ("new-delete-type-mismatch", "an object was deleted as another type; a base class may need a virtual destructor"),
    ("-param-overlap", "a copy between ranges that overlap"),
    ("negative-size-param", "a negative size was passed to a function that copies or fills memory"),
    ("stack-overflow", "stack overflow: recursion without end, or too large a local array"),
    ("signed integer overflow", "undefined behaviour: a signed integer overflowed"),
    ("negation of", "undefined behaviour: a signed integer overflowed"),
    ("division by zero", "undefined behaviour: an integer was divided by zero"),
    ("shift", "undefined behaviour: a shift that is negative or too large"),
    ("null pointer", "undefined behaviour: a null pointer was used"),
    ("out of bounds", "undefined behaviour: an array's index is out of bounds"),
    ("insufficient space", "undefined behaviour: an access outside an array or an object"),
    ("misaligned", "undefined behaviour: a pointer that is invalid or not aligned"),
    ("without returning a value", "undefined behaviour: a function ended without its return"),
    ("not a valid value", "undefined behaviour: a bool or an enum was read that holds no valid value, and may never have been set"),
    ("variable length array", "undefined behaviour: an array's length is not positive"),
    ("runtime error", "undefined behaviour"),
    ("AddressSanitizer", "an access to memory that the program does not own"),
];

impl Executable<'_> {
    /// Summarises a sanitizer's report as one sentence and the student's lines. Returns `None` if the log has no
    /// report.
    pub fn read_sanitizers(&self, log: &str) -> Option<Crash> {
        static START: LazyLock<Regex> = LazyLock::new(|| {
            pattern(
                r"==\d+== ?(ERROR: \w+Sanitizer|.*(Sanitizer has encountered|Shadow memory range|failed to allocate 0x\w+ \(\d+\) bytes at)).*|[^\s:]+:\d+(:\d+)?: runtime error: .*",
            )
        });
        if !self.is_sanitized {
            return None;
        }
        let start = START.find(log)?;
        let (first, report) = (start.as_str(), &log[start.start()..]);
        let mut crash = Crash {
            debug: log[..start.start()]
                .trim_end_matches(['=', '\n'])
                .to_owned(),
            out_of_memory: ["allocation size", "out of memory", "out-of-memory"]
                .iter()
                .any(|sign| first.contains(sign)),
            is_sanitizer_report: true,
            ..Crash::default()
        };
        let Some((_, sentence)) = SENTENCES
            .iter()
            .find(|(sign, _)| first.contains(sign) && !first.contains("failed to allocate"))
        else {
            crash.machine_fault = Some(format!(
                "the sanitizer could not work here: {}",
                text::visible_line(first)
            ));
            return Some(crash);
        };
        crash.words = (*sentence).to_owned();
        let (mut label, mut places) = ("at", 0);
        for line in report
            .lines()
            .take_while(|line| !line.starts_with("SUMMARY"))
        {
            if line.starts_with("freed by") {
                (label, places) = ("freed at", MAX_PLACES - 1);
            } else if line.contains("allocated by")
                || line.starts_with("Direct leak")
                || line.starts_with("Indirect leak")
            {
                (label, places) = ("allocated at", MAX_PLACES - 1);
            } else if line.contains("is located in stack") {
                break;
            } else if places < MAX_PLACES
                && let Some(place) = self.first_place(line)
            {
                let location = format!("\n{label} {place}");
                if !format!("{}\n", crash.words).contains(&format!("{location}\n"))
                    && crash.words.lines().count() <= 2 * MAX_PLACES
                {
                    crash.words += &location;
                }
                places += 1;
            }
        }
        Some(crash)
    }
}

impl<'a> Builder<'a> {
    /// Checks once that the sanitizers work here: they must find a leak, and pass a sound program. On a machine that
    /// forbids ptrace they do neither.
    pub fn prove_sanitizers(&self, language: &Language) -> Result<()> {
        let Some(source) = language.built_in().and_then(BuiltIn::leaking_program) else {
            return Ok(());
        };
        let key = format!("sanitizers of {}", language.id);
        self.self_tests
            .get(&key, || self.try_sanitizers(language, source))
    }

    fn try_sanitizers(&self, language: &Language, source: &str) -> Result<()> {
        const FIX: &str = "install GCC's libasan and libubsan, and allow ptrace";
        let failed = |cause: &str| {
            fault!(
                "the sanitizers do not work here; {FIX}\n{}",
                cause.trim_end()
            )
        };
        let main = Source {
            name: format!("main.{}", language.extensions[0]),
            text: source.into(),
        };
        let program = Program::new(&language.id, vec![main]);
        let executable =
            match self.build_program(&Target::default().sanitized(), &program, true, false) {
                Ok(Build::Ready(executable)) => executable,
                Ok(Build::Rejected(errors)) => return Err(failed(&errors)),
                Err(error) => return Err(failed(&error.to_string())),
            };
        for leaks in [0, 9] {
            let command = executable.command(Mode::Stdio, COMPILE, &vec![String::new(); leaks]);
            let run = self
                .sandbox
                .run(&command, &[], executable.streams(Mode::Stdio))?;
            let has_leaked = executable
                .read_crash(&run.log)
                .words
                .starts_with("memory leak");
            if has_leaked != (leaks > 0) || !has_leaked && run.facts.ending != Ending::Exited(0) {
                return Err(failed(&text::excerpt(&run.log, 600)));
            }
        }
        Ok(())
    }
}
