//! Makes this kernel seem to lack things, so that the grader has to choose another kind of confinement.

use std::io::Write;

use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter,
    SeccompRule,
};

use serde_json::Value;

use crate::{
    run::support::{User, only_result},
    workspace::{Workspace, has},
};

pub const LANDLOCK: i64 = libc::SYS_landlock_create_ruleset;
pub const NAMESPACES: i64 = libc::SYS_unshare;
pub const OTHER_USERS: i64 = libc::SYS_setgroups;

/// The filter stays with one thread and its children.
pub fn without(calls: &[i64], test: impl FnOnce() + Send) {
    let lacking = || {
        let rules = calls.iter().map(|&call| (call, Vec::new())).collect();
        let (absent, arch) = (
            SeccompAction::Errno(libc::ENOSYS as u32),
            std::env::consts::ARCH.try_into().unwrap(),
        );
        let filter = SeccompFilter::new(rules, SeccompAction::Allow, absent, arch).unwrap();
        seccompiler::apply_filter(&BpfProgram::try_from(filter).unwrap()).unwrap();
        test();
    };
    std::thread::scope(|scope| scope.spawn(lacking).join().unwrap());
}

/// As before Linux 5.7, where seccomp cannot pass a run's calls to the grader. It stays with this thread and its children.
pub fn forbid_listeners() {
    let flag = libc::SECCOMP_FILTER_FLAG_NEW_LISTENER;
    let has_flag = SeccompCmpOp::MaskedEq(flag);
    let condition = SeccompCondition::new(1, SeccompCmpArgLen::Dword, has_flag, flag).unwrap();
    let rules = [(
        libc::SYS_seccomp,
        vec![SeccompRule::new(vec![condition]).unwrap()],
    )];
    let (invalid, arch) = (
        SeccompAction::Errno(libc::EINVAL as u32),
        std::env::consts::ARCH.try_into().unwrap(),
    );
    let filter = SeccompFilter::new(rules.into(), SeccompAction::Allow, invalid, arch).unwrap();
    seccompiler::apply_filter(&BpfProgram::try_from(filter).unwrap()).unwrap();
}

/// A kind of confinement, with the account that the grader runs under.
#[derive(Clone, Copy)]
pub struct Machine {
    /// How a report's `isolation` starts.
    pub isolation: &'static str,
    pub user: User,
}

impl Machine {
    /// As on Gradescope.
    pub const CONTAINER: Self = Self {
        isolation: "separate users",
        user: User::Current,
    };

    pub fn has_namespaces(self) -> bool {
        self.isolation.starts_with("namespaces")
    }

    pub fn is_root(self) -> bool {
        self.user == User::Current && rustix::process::geteuid().is_root()
    }

    /// Runs `test` on such a machine, if this one can pass for it.
    pub fn run(self, test: impl FnOnce(Self) + Send) {
        let has_namespaces = || {
            has(
                "a kernel that allows user namespaces",
                "unshare -Urmpnf --mount-proc true",
            )
        };
        let has_landlock = || has("Landlock", if knows_landlock() { "true" } else { "false" });
        let (lacking, is_possible): (&[i64], _) = match self.isolation {
            "namespaces + landlock" => (&[], has_namespaces() && has_landlock()),
            "namespaces + seccomp" => (&[LANDLOCK], has_namespaces()),
            "landlock" => (&[NAMESPACES], has_landlock()),
            _ => (&[NAMESPACES, LANDLOCK], is_root_or_skip()),
        };
        if is_possible {
            without(lacking, || test(self));
        }
    }

    /// Grades one file on all cases.
    #[track_caller]
    pub fn grade(self, workspace: &Workspace, file: &str, options: &str) -> Value {
        let mut command = self.user.grader(
            workspace,
            format!("run {file} --json --all-cases {options}").trim_end(),
        );
        // A toolchain in root's home is out of other users' reach.
        let result = only_result(
            command
                .env("PATH", "/usr/bin:/bin")
                .env("HOME", workspace.path("home")),
        );
        let isolation = workspace.json("reports/report.json")["isolation"].take();
        let expected = if options.contains("--no-sandbox") {
            "none"
        } else {
            self.isolation
        };
        assert!(
            isolation.as_str().unwrap().starts_with(expected),
            "{isolation}"
        );
        result
    }
}

fn knows_landlock() -> bool {
    use landlock::{AccessFs, CompatLevel, Compatible, Ruleset, RulesetAttr};
    let strict = Ruleset::default().set_compatibility(CompatLevel::HardRequirement);
    strict
        .handle_access(AccessFs::Refer)
        .and_then(Ruleset::create)
        .is_ok()
}

fn is_root_or_skip() -> bool {
    let is_root = rustix::process::geteuid().is_root();
    if !is_root {
        let name = std::thread::current().name().unwrap().to_owned();
        let _ = writeln!(std::io::stderr(), "skipped {name}: it takes root");
    }
    is_root
}

/// Makes a function that takes a [`Machine`] into one test for each kind of confinement.
macro_rules! on_each_machine {
    ($test:ident) => {
        mod $test {
            crate::sandbox::machine::on_each_machine!(
                $test,
                with_namespaces,
                "namespaces + landlock",
                Current
            );
            crate::sandbox::machine::on_each_machine!(
                $test,
                with_namespaces_without_root,
                "namespaces + landlock",
                Ordinary
            );
            crate::sandbox::machine::on_each_machine!(
                $test,
                with_namespaces_alone,
                "namespaces + seccomp",
                Ordinary
            );
            crate::sandbox::machine::on_each_machine!($test, with_landlock, "landlock", Current);
            crate::sandbox::machine::on_each_machine!(
                $test,
                with_landlock_without_root,
                "landlock",
                Ordinary
            );
            crate::sandbox::machine::on_each_machine!(
                $test,
                with_separate_users,
                "separate users",
                Current
            );
        }
    };
    ($test:ident, $name:ident, $isolation:literal, $user:ident) => {
        #[test]
        fn $name() {
            let user = crate::run::support::User::$user;
            crate::sandbox::machine::Machine {
                isolation: $isolation,
                user,
            }
            .run(super::$test);
        }
    };
}
pub(crate) use on_each_machine;
