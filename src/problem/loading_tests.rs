//! Tests that a mistake in a problem's folder is refused, with a message that names its place and its fix.

use std::{os::unix::fs::symlink, sync::Arc};

use tempfile::TempDir;

use super::{Loading, Problem};
use crate::{
    Error,
    cache::{Cache, write_file},
};

/// Each file's path in the problem's folder, and its text.
type Files<'f> = &'f [(&'f str, &'f str)];

const ONE_CASE: Files = &[("tier1/a.in", "1 2\n"), ("tier1/a.ans", "3\n")];

/// A workspace with the problem `sum`. A later file replaces an earlier one of the same name.
struct Folder(TempDir);

impl Folder {
    fn with(parts: &[Files]) -> Self {
        let folder = TempDir::new().unwrap();
        for (name, text) in parts.concat() {
            let path = folder.path().join("problems/sum").join(name);
            write_file(&path, text.as_bytes()).unwrap();
        }
        Self(folder)
    }

    /// Holds that loading fails as the user's mistake, with each of `words`, and returns the message.
    #[track_caller]
    fn is_refused(&self, words: &[&str]) -> String {
        let cache = Arc::new(Cache::open(self.0.path()).unwrap());
        let folder = self.0.path().join("problems/sum");
        let message = match Problem::load(&folder, &Loading::default(), &cache) {
            Err(Error::Usage(message)) => message,
            other => panic!("not refused with {words:?}: {:?}", other.err()),
        };
        for words in words {
            assert!(message.contains(words), "no `{words}` in:\n{message}");
        }
        message
    }
}

#[test]
fn every_mistake_in_a_manifest_is_listed_with_its_line() {
    let many = "time_limt = 2\nmemory_limit = \"1G\"\nchecker = \"flaot\"\n[interface]\nclass = \"A\"\n\
        methods = [\n\"int f(List x)\",\n]\n[[tier]]\npoints = -1\n";
    let rows: &[(&str, &[&str])] = &[
        (
            many,
            &[
                "problems/sum/problem.toml:1: unknown key `time_limt`; did you mean time_limit?",
                "problem.toml:2: `memory_limit` must be a whole number of MiB",
                "problem.toml:3: unknown checker `flaot`; did you mean float?",
                "problem.toml:7: in `int f(List x)`: `List` needs its types",
                "problem.toml:10: `points` must be",
            ],
        ),
        (
            "\ntitle = “Sum”\n",
            &["problem.toml:2: `title = “Sum”` is not valid TOML"],
        ),
        ("scoring = 'methods'", &["needs an [interface]"]),
        (
            "[rules]\nban = ['import heapq']",
            &["problem.toml:2: in `ban`"],
        ),
        (
            "[rules]\nban = ['a']\npenalty = 0.5",
            &["write \"50%\" for a share"],
        ),
        ("[rules]\npenalty = 5", &["has no rule"]),
        (
            "prompts = true\n[interface]\nfunctions = ['int f()']",
            &["`prompts` is for whole programs"],
        ),
        (
            "[student_tests]\nfiles = ['test_a.py']",
            &["needs `points`"],
        ),
        ("[student_tests]\npoints = 5", &["needs the files"]),
        ("environment = 'Pipfile'", &["name a file such as"]),
        ("environment = 'absent.txt'", &["absent.txt"]),
    ];
    for (manifest, words) in rows {
        Folder::with(&[ONE_CASE, &[("problem.toml", manifest)]]).is_refused(words);
    }
}

#[test]
fn no_case_or_setting_is_lost_unseen() {
    let slips: Files = &[
        ("tier1/a.out", "4"),
        ("tier1/b.in", "1 2"),
        ("tier1/c.ans", "3"),
        ("tier1/d.in.txt", "1 2"),
        ("problem.toml.txt", "time_limit = 9"),
        ("tier3/a.in", "1 2"),
        ("tier3/a.ans", "3"),
        ("Tier 4/a.in", "1 2"),
        ("Tier 4/a.ans", "3"),
    ];
    Folder::with(&[ONE_CASE, slips]).is_refused(&[
        "a.out: it differs from",
        "b.in: this case has no answer",
        "c.ans: this answer has no input",
        "rename it to d.in",
        "rename it to problem.toml",
        "tier2: this tier has no cases",
        "rename it to tier4",
    ]);
}

#[test]
fn a_file_that_is_named_like_a_case_is_not_left_out() {
    for name in ["tier1/input2.txt", "tier1/2.expected", "tier1/out2"] {
        let folder = Folder::with(&[ONE_CASE, &[("tier1/notes.txt", ""), (name, "1 2")]]);
        let message = folder.is_refused(&[&format!("{name}: this would be left out")]);
        assert!(!message.contains("notes.txt"), "{message}");
    }
}

#[test]
fn slips_in_a_cases_files_are_named() {
    let regex = ("problem.toml", "checker = 'regex'");
    let rows: &[(Files, &str)] = &[
        (
            &[("tier1/a.toml", "arg = ['a']")],
            "a.toml:1: unknown key `arg`; did you mean args?",
        ),
        (&[("tier1/a.toml", "args = 'a b'")], "a list of words"),
        (&[("tier1/a.toml", "exit = 300")], "0 to 255"),
        (
            &[("tier1/b.files/a", "")],
            "b.files: this case has no answer",
        ),
        (&[("tier1/a.toml.txt", "")], "an editor added .txt"),
        (
            &[regex, ("tier1/a.ans", "f(x\n")],
            "a.ans: it is not a regular expression",
        ),
    ];
    for (files, words) in rows {
        Folder::with(&[ONE_CASE, files]).is_refused(&[words]);
    }
}

#[test]
fn a_malformed_call_names_its_line_and_the_right_form() {
    let manifest = "[interface]\nclass = 'Counter'\nconstructor = '(int start)'\n\
        methods = ['void add(int[] amounts)', 'int total()']";
    let slips = "new 1\n\n# note\nad [1]\nadd 1\nadd [1] [2]\nadd [1,\nadd [2147483648]\n";
    let long = format!("new 1\nadd [{}0.5]\n", "1, ".repeat(40_000));
    let files: Files = &[
        ("problem.toml", manifest),
        ("tier1/a.in", slips),
        ("tier1/a.ans", ""),
        ("tier1/b.in", "total\n"),
        ("tier1/b.ans", "0\n"),
        ("tier1/c.in", "new 1\ntotal\n"),
        ("tier1/c.ans", "1\n2\n"),
        ("tier1/d.in", "new 1\ntotal\n"),
        ("tier1/d.ans", "\"1\"\n"),
        ("tier1/long.in", &long),
        ("tier1/long.ans", ""),
    ];
    Folder::with(&[files]).is_refused(&[
        "a.in:4: Counter has no method `ad`; did you mean add?",
        "a.in:5: in amounts of `void add(int[] amounts)`, 1 is no int[]",
        "a.in:6: `void add(int[] amounts)` takes 1 argument, not 2",
        "a.in:7: the arguments are not JSON",
        "a.in:8: in amounts of `void add(int[] amounts)`, 2147483648 is no int",
        "b.in:1: the first call must be `new(int start)`",
        "c.ans:2: 2 answers for 1 call",
        "d.ans:1: \"1\" is no int",
        "long.in:2: in amounts of `void add(int[] amounts)`, 0.5 is no int",
    ]);
}

#[test]
fn a_test_command_that_could_not_work_is_refused() {
    let first = "[[test]]\nname = 'A'\nrun = 'true'\n";
    for (more, words) in [
        ("[[test]]\nname = 'B'", "needs both"),
        (first, "another test is called A too"),
        ("needs = ['A']", "no test above is called `A`"),
        (
            "[[test]]\nname = 'B'\nrun = 'true'\npoints = 5",
            "to every [[test]], or to none",
        ),
        (
            r"measure = { pattern = 'n: \d+', full = 5 }",
            "in round brackets",
        ),
        (
            r"measure = { pattern = '(\d+', full = 5 }",
            "not a regular expression",
        ),
        (r"measure = { pattern = '(\d+)' }", "write `measure` as in"),
        (
            r"measure = { pattern = '(\d+)', full = 5, zero = 5 }",
            "must differ",
        ),
        ("[suite]\nrun = 'true'", "unknown key `run`"),
    ] {
        let manifest = format!("{first}{more}");
        let files: Files = &[("problem.toml", &manifest), ("solutions/reference/a.c", "")];
        Folder::with(&[files]).is_refused(&[words]);
    }
}

#[test]
fn a_bug_that_no_test_or_every_test_would_catch_is_refused() {
    let usual: Files = &[
        ("problem.toml", "student_tests.files = ['test_a.py']"),
        ("solutions/reference/a.py", "A = 1"),
        ("solutions/reference/b.py", "B = 1"),
    ];
    for (name, text, words) in [
        (
            "solutions/other/a.py",
            "A = 2",
            "nothing here matches wrong/*",
        ),
        ("solutions/wrong/a.py", "A = 1", "the same as the reference"),
        ("solutions/wrong/a.py", "A = (", "has a syntax error"),
        (
            "solutions/wrong/c.py",
            "A = 2",
            "which of the reference's files",
        ),
    ] {
        Folder::with(&[usual, &[(name, text)]]).is_refused(&[words]);
    }
}

#[test]
fn an_environment_from_another_channel_is_refused() {
    let files: Files = &[
        ("problem.toml", "environment = 'e.yml'"),
        ("e.yml", "channels: [conda-forge, other]"),
    ];
    Folder::with(&[ONE_CASE, files]).is_refused(&["names the channel other"]);
}

/// A Kattis package with one case, and these further files.
fn package(yaml: &str, files: Files) -> Folder {
    let usual: Files = &[
        ("problem.yaml", yaml),
        (".timelimit", "5\n"),
        ("submissions/accepted/right.c", "int main() {}"),
        ("data/secret/a/b/1.in", "1 100\n"),
        ("data/secret/a/b/1.ans", "101\n"),
    ];
    Folder::with(&[usual, files])
}

#[test]
fn a_package_that_cannot_be_graded_rightly_is_refused_by_name() {
    const MODERN: &str = "problem_format_version: 2025-09\nname: {en: Sum}\nuuid: 0\n";
    let modern = |kind: &str| format!("{MODERN}type: {kind}");
    for (yaml, words) in [
        (
            "type: submit-answer",
            "submit-answer problems are not supported",
        ),
        (
            &modern("submit-answer"),
            "submit-answer problems are not supported",
        ),
        (
            &modern("[pass-fail, multi-pass]"),
            "needs a program in output_validators",
        ),
        ("type: scorring", "did you mean scoring?"),
        ("problem_format_version: 2031-01", "version 2031-01"),
        (
            "type: scoring\ngrading: {objective: min}",
            "lowest score wins",
        ),
        ("validator_flags: ignore_order", "no flag `ignore_order`"),
        ("validation: custom", "needs a program"),
        ("limits: 5", "`limits` takes"),
        ("name: [", "not valid YAML"),
    ] {
        package(yaml, &[]).is_refused(&[words]);
    }
    let (old, new) = ("type: scoring", &*modern("scoring"));
    let [settings, group] = ["data/testdata.yaml", "data/secret/test_group.yaml"];
    let inner_group = "data/secret/a/b/test_group.yaml";
    for (yaml, file, text, words) in [
        (old, settings, "grading: custom", "custom graders"),
        (
            old,
            settings,
            "on_reject: contine",
            "write break or continue",
        ),
        (
            "",
            settings,
            "grader_flags: always_accept",
            "accept failed cases",
        ),
        (MODERN, "static_validator/v.c", "", "static validators"),
        (new, group, "max_score: unbounded", "without an upper bound"),
        (new, inner_group, "max_score: 5", "groups inside groups"),
        (
            "",
            "output_validators/v.c",
            "",
            "validator that it does not use",
        ),
        ("", "data/secret/lone.in", "", "has no answer"),
    ] {
        package(yaml, &[(file, text)]).is_refused(&[words]);
    }
}

#[test]
fn a_link_out_of_a_package_is_refused() {
    let folder = package("", &[("data/secret/2.in", ""), ("../../outside.txt", "3")]);
    let path = |name| folder.0.path().join(name);
    symlink(path("outside.txt"), path("problems/sum/data/secret/2.ans")).unwrap();
    folder.is_refused(&["leads out of the package"]);
}
