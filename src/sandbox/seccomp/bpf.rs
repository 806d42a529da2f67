//! Compiles rules for named system calls into a BPF program, for the native architecture and for 32-bit x86.
//!
//! It is written by hand because the existing filter crates can neither notify a supervisor nor serve two architectures
//! at once.

use std::collections::{BTreeMap, HashMap};

use libc::{
    BPF_ABS, BPF_ALU, BPF_AND, BPF_JA, BPF_JEQ, BPF_JGE, BPF_JMP, BPF_K, BPF_LD, BPF_RET, BPF_W,
    sock_filter,
};

/// The kernel's `AUDIT_ARCH` numbers.
#[cfg(target_arch = "x86_64")]
const NATIVE: u32 = 0xc000_003e;
#[cfg(target_arch = "aarch64")]
const NATIVE: u32 = 0xc000_00b7;
const I386: u32 = 0x4000_0003;

/// This and the next two are the offsets of the fields of `seccomp_data`.
const NUMBER: u32 = 0;
const ARCHITECTURE: u32 = 4;
const ARGUMENTS: u32 = 16;

/// What the filter does with a system call.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Action {
    Allow,
    /// The call is not made and returns this error, or success for 0.
    Fail(i32),
    /// The supervisor decides. Where there is none, the call fails with this error.
    Supervise(i32),
    /// The supervisor sees it. Where there is none, it is allowed.
    Observe,
}

/// A condition on a call's arguments. It holds if 32 bits of them, under `mask`, equal `value`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Condition {
    /// Which 32 bits to test, counted in halves of an argument, with the low half first.
    pub half: u32,
    pub mask: u32,
    pub value: u32,
}

/// The action for one system call. The first exception whose conditions all hold decides, or else `otherwise` does.
#[derive(Debug, Clone, PartialEq)]
pub struct Rule {
    pub exceptions: Vec<(Vec<Condition>, Action)>,
    pub otherwise: Action,
}

/// A whole filter: a rule for each named call, and one for all the others.
pub struct Rules {
    pub named: HashMap<&'static str, Rule>,
    pub unnamed: Rule,
}

/// The name of a call that a filter has passed on, and whether a 32-bit program made it.
pub fn syscall_name(architecture: u32, number: i32) -> (&'static str, bool) {
    let name = match architecture {
        I386 => syscalls::x86::Sysno::new(number as usize).map(|call| call.name()),
        _ => syscalls::Sysno::new(number as usize).map(|call| call.name()),
    };
    (name.unwrap_or("an unknown call"), architecture == I386)
}

fn instruction(code: u32, k: u32) -> sock_filter {
    jump(code, k, 0, 0)
}

fn jump(code: u32, k: u32, jt: usize, jf: usize) -> sock_filter {
    let [jt, jf] =
        [jt, jf].map(|instructions| u8::try_from(instructions).expect("no rule is that long"));
    sock_filter {
        code: code as u16,
        jt,
        jf,
        k,
    }
}

fn load(offset: u32) -> sock_filter {
    instruction(BPF_LD | BPF_W | BPF_ABS, offset)
}

impl Action {
    fn instruction(self, has_listener: bool) -> sock_filter {
        let verdict = match self {
            Self::Supervise(_) | Self::Observe if has_listener => libc::SECCOMP_RET_USER_NOTIF,
            Self::Allow | Self::Observe => libc::SECCOMP_RET_ALLOW,
            Self::Fail(error) | Self::Supervise(error) => libc::SECCOMP_RET_ERRNO | error as u32,
        };
        instruction(BPF_RET | BPF_K, verdict)
    }
}

impl Rule {
    fn instructions(&self, has_listener: bool) -> Vec<sock_filter> {
        const INSTRUCTIONS_PER_CONDITION: usize = 3;
        let mut instructions = Vec::new();
        for (tests, action) in &self.exceptions {
            for (index, test) in tests.iter().enumerate() {
                let to_next = (tests.len() - index - 1) * INSTRUCTIONS_PER_CONDITION + 1;
                instructions.push(load(ARGUMENTS + 4 * test.half));
                instructions.push(instruction(BPF_ALU | BPF_AND | BPF_K, test.mask));
                instructions.push(jump(BPF_JMP | BPF_JEQ | BPF_K, test.value, 0, to_next));
            }
            instructions.push(action.instruction(has_listener));
        }
        instructions.push(self.otherwise.instruction(has_listener));
        instructions
    }
}

/// Compiles the part of the filter for one architecture. Neighbouring calls with the same rule share one comparison.
fn section(
    rules: &Rules,
    calls: impl Iterator<Item = (i32, &'static str)>,
    has_listener: bool,
) -> Vec<sock_filter> {
    let known = BTreeMap::from_iter(
        calls.filter_map(|(number, name)| Some((number as u32, rules.named.get(name)?))),
    );
    let rule_of = |number| known.get(&number).copied().unwrap_or(&rules.unnamed);
    // The last range also has the calls of x32, whose numbers have a high bit set.
    let numbers = 0..=known.keys().last().map_or(0, |last| last + 1);
    let mut ranges = Vec::from_iter(numbers.map(|number| (number, rule_of(number))));
    ranges.dedup_by(|later, earlier| later.1 == earlier.1);
    [vec![load(NUMBER)], search(&ranges, has_listener)].concat()
}

/// A binary search among ranges of calls, each given by its first number. The kernel runs a filter for every number as
/// it loads it, so a list would make each launcher slower to start.
fn search(ranges: &[(u32, &Rule)], has_listener: bool) -> Vec<sock_filter> {
    let (lower, upper) = ranges.split_at(ranges.len() / 2);
    if lower.is_empty() {
        return upper[0].1.instructions(has_listener);
    }
    let lower = search(lower, has_listener);
    let mut instructions = match u8::try_from(lower.len()) {
        Ok(_) => vec![jump(BPF_JMP | BPF_JGE | BPF_K, upper[0].0, lower.len(), 0)],
        Err(_) => vec![
            jump(BPF_JMP | BPF_JGE | BPF_K, upper[0].0, 0, 1),
            instruction(BPF_JMP | BPF_JA, lower.len() as u32),
        ],
    };
    instructions.extend(lower);
    instructions.extend(search(upper, has_listener));
    instructions
}

/// Compiles the whole filter. A call from any other architecture kills the process.
pub fn compile(rules: &Rules, has_listener: bool) -> Vec<sock_filter> {
    let native = syscalls::Sysno::iter().map(|call| (call.id(), call.name()));
    let mut sections = vec![(NATIVE, section(rules, native, has_listener))];
    if cfg!(target_arch = "x86_64") {
        let calls = syscalls::x86::Sysno::iter().map(|call| (call.id(), call.name()));
        sections.push((I386, section(rules, calls, has_listener)));
    }
    let mut instructions = vec![load(ARCHITECTURE)];
    for (architecture, section) in sections {
        instructions.push(jump(BPF_JMP | BPF_JEQ | BPF_K, architecture, 1, 0));
        instructions.push(instruction(BPF_JMP | BPF_JA, section.len() as u32));
        instructions.extend(section);
    }
    instructions.push(instruction(BPF_RET | BPF_K, libc::SECCOMP_RET_KILL_PROCESS));
    instructions
}
