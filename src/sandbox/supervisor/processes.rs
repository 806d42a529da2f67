//! Calls that act on another process, which must be one of the run's own.
//!
//! Their arguments are numbers, which cannot change once the call is made. So the kernel can go on with them.

use super::{Answer, ProcessTree, Supervisor, Syscall};
use crate::sandbox::confinement::Guarantees;

impl Supervisor<'_> {
    /// Allows a call on a process if that is one of the run's own. Returns `None` for any other kind of call.
    pub(super) fn on_processes(
        &mut self,
        call: &Syscall,
        guarantees: Guarantees,
        tree: &ProcessTree,
    ) -> Option<Answer> {
        let is_own = |pid: i32| pid == 0 || tree.contains(pid);
        let is_allowed = match call.name {
            "kill" | "tkill" | "tgkill" | "rt_sigqueueinfo" | "rt_tgsigqueueinfo" => {
                let signal = call.int(if call.name.contains("tg") { 2 } else { 1 });
                self.may_have_killed |= signal == libc::SIGKILL;
                let is_own_target = || match call.int(0) {
                    -1 => false,
                    group @ ..0 => tree.has_group(group.saturating_neg()),
                    pid => is_own(pid),
                };
                if !guarantees.confines_signals && !is_own_target() {
                    // That is what a program expects for a child that is gone.
                    return Some(Answer::Fail(libc::ESRCH));
                }
                true
            }
            // So no group has both a process of the run and one of another's.
            "setpgid" => tree.contains(call.int(1)) || tree.has_group(call.int(1)),
            "ptrace" | "timer_create" | "pidfd_send_signal" | "setrlimit" => {
                self.may_have_killed = true;
                true
            }
            "prlimit64" => {
                self.may_have_killed |= call.int(1) == libc::RLIMIT_CPU as i32;
                is_own(call.int(0))
                    && (call.int(1) != libc::RLIMIT_CORE as i32 || call.arguments[2] == 0)
            }
            "setpriority" => call.int(0) == libc::PRIO_PROCESS as i32 && is_own(call.int(1)),
            name if name.starts_with("sched_set") => is_own(call.int(0)),
            _ => return None,
        };
        Some(match is_allowed {
            true => Answer::Proceed,
            false => self.refuse(
                &format!("{} for another process", call.name),
                None,
                libc::EPERM,
            ),
        })
    }
}
