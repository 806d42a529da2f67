//! A throwaway workspace, and the binary run in it.

use std::{
    fs,
    io::Write,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
    process::{Command, Output},
    sync::LazyLock,
};

use serde_json::Value;
use tempfile::TempDir;

pub const GRADER: &str = env!("CARGO_BIN_EXE_grader");

/// The folder in which all workspaces share the builds of the drivers. Those of other versions of the source are removed.
static SUPPORT_CACHE: LazyLock<PathBuf> = LazyLock::new(|| {
    let all = Path::new(env!("CARGO_TARGET_TMPDIR")).join("support");
    let own = all.join(env!("GRADER_BUILD"));
    if !own.exists() {
        let _ = fs::remove_dir_all(all);
        fs::create_dir_all(&own).unwrap();
    }
    own
});

pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// False, with a note, where `probe` (a shell command) fails; under CI that is a failure instead.
pub fn has(what: &str, probe: &str) -> bool {
    let found = Command::new("sh")
        .args(["-c", probe])
        .output()
        .is_ok_and(|output| output.status.success());
    if !found {
        assert!(
            std::env::var("CI").as_deref() != Ok("true"),
            "{what} must be installed in CI"
        );
        // Straight to the descriptor, which the test harness does not capture.
        let _ = writeln!(
            std::io::stderr(),
            "skipped {}: {what} is not installed",
            std::thread::current().name().unwrap()
        );
    }
    found
}

/// Skips the test unless each program is on the PATH. Rust and C are always there.
macro_rules! needs {
    ($($program:literal),+) => {
        if !($(crate::workspace::has($program, concat!("command -v ", $program)))&&+) {
            return;
        }
    };
}
pub(crate) use needs;

pub struct Workspace(TempDir);

impl Workspace {
    /// Empty, so the built-in problems serve.
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// With the stdin/stdout problem `sum`: one tier, whose one case has the input `1 2` and the answer `3`.
    pub fn with_sum(manifest: &str) -> Self {
        let workspace = Self::new();
        workspace
            .write("problems/sum/problem.toml", manifest)
            .case("sum/tier1/a", "1 2\n", "3\n");
        workspace
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
        self
    }

    /// `name` is under `problems/`, without its ending.
    pub fn case(&self, name: &str, input: impl AsRef<[u8]>, answer: impl AsRef<[u8]>) -> &Self {
        self.write(&format!("problems/{name}.in"), input)
            .write(&format!("problems/{name}.ans"), answer)
    }

    /// Copies a file or folder of the repository.
    pub fn copy(&self, from: &str, to: &str) -> &Self {
        fs::create_dir_all(self.path(to).parent().unwrap()).unwrap();
        assert!(
            Command::new("cp")
                .arg("-rT")
                .arg(repository(from))
                .arg(self.path(to))
                .status()
                .unwrap()
                .success()
        );
        self
    }

    pub fn set_mode(&self, name: &str, mode: u32) -> &Self {
        fs::set_permissions(self.path(name), fs::Permissions::from_mode(mode)).unwrap();
        self
    }

    pub fn append(&self, name: &str, more: &str) -> &Self {
        self.write(name, self.read(name) + more)
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_else(|cause| panic!("{name}: {cause}"))
    }

    pub fn json(&self, name: &str) -> Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    /// `arguments` are split as a shell would.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(GRADER);
        command
            .args(shlex::split(arguments).unwrap())
            .current_dir(self.0.path())
            .env("GRADER_SUPPORT_CACHE", &*SUPPORT_CACHE);
        command
    }

    /// With one variable of the environment set.
    pub fn grader_with(&self, (name, value): (&str, &str), arguments: &str) -> Ran {
        self.command(arguments)
            .env(name, value)
            .output()
            .unwrap()
            .into()
    }

    pub fn grader(&self, arguments: &str) -> Ran {
        self.command(arguments).output().unwrap().into()
    }
}

#[derive(Debug)]
pub struct Ran {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self {
            status: output.status.code(),
            stdout,
            stderr,
        }
    }
}

impl Ran {
    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(
            self.status,
            Some(status),
            "{}\n{}",
            self.stdout,
            self.stderr
        );
        self
    }

    /// On either stream.
    #[track_caller]
    pub fn says(self, words: &str) -> Self {
        assert!(
            self.stdout.contains(words) || self.stderr.contains(words),
            "no `{words}` in:\n{}\n{}",
            self.stdout,
            self.stderr
        );
        self
    }

    #[track_caller]
    pub fn never_says(self, words: &str) -> Self {
        assert!(
            !self.stdout.contains(words) && !self.stderr.contains(words),
            "`{words}` in:\n{}\n{}",
            self.stdout,
            self.stderr
        );
        self
    }

    /// What `--json` printed.
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|cause| panic!("{cause}:\n{}\n{}", self.stdout, self.stderr))
    }
}

#[track_caller]
pub fn result<'r>(report: &'r Value, student: &str, problem: &str) -> &'r Value {
    let mut results = report["results"].as_array().unwrap().iter();
    let found = results.find(|result| result["student"] == student && result["problem"] == problem);
    found.unwrap_or_else(|| panic!("no result for {student} on {problem} in {report}"))
}

/// The cases of all tiers, in order.
pub fn cases(result: &Value) -> Vec<&Value> {
    result["tiers"]
        .as_array()
        .unwrap()
        .iter()
        .flat_map(|tier| tier["cases"].as_array().unwrap())
        .collect()
}

pub fn verdicts(result: &Value) -> Vec<&str> {
    cases(result)
        .into_iter()
        .map(|case| case["verdict"].as_str().unwrap())
        .collect()
}

/// A report without what may differ from run to run.
pub fn without_measurements(mut value: Value) -> Value {
    match &mut value {
        Value::Object(fields) => {
            fields.retain(|name, _| !["time_ms", "memory_kib", "rerun"].contains(&name.as_str()));
            fields
                .values_mut()
                .for_each(|field| *field = without_measurements(field.take()));
        }
        Value::Array(items) => items
            .iter_mut()
            .for_each(|item| *item = without_measurements(item.take())),
        Value::String(text) => {
            // Where a slow program was when it was sampled.
            if let Some(at) = text.find("; most of the time went to") {
                text.truncate(at);
            }
            if let Some((before, peak)) = text.split_once("of memory; it used ") {
                let after = peak.trim_start_matches(|digit: char| digit.is_ascii_digit());
                *text = format!("{before}of memory; it used …{after}");
            }
        }
        _ => {}
    }
    value
}
