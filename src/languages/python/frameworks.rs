//! Describes pytest, unittest and doctest, and tells from a suite's files which of them it is written for.

use super::{Python, notebooks::NotebookRunner};
use crate::{
    file_name::{base_name, extension},
    languages::{
        file_kinds,
        framework::{Evidence, LinePattern, TestFramework},
    },
    problem::File,
    text,
};

pub static FRAMEWORKS: [TestFramework; 5] = [
    TestFramework {
        name: "pytest",
        keys: &["pytest"],
        stored_name: "Pytest",
        endings: &["py"],
        test_pattern: LinePattern::new(r"^\s*(async )?def test|^class \w+\(.*TestCase"),
        telltale_words: &["pytest"],
        evidence: evidence_of_pytest,
        is_support_file: |name| {
            file_kinds::is_configuration(name) && ["ini", "toml", "cfg"].contains(&extension(name))
        },
        system_packages: &["python3-pytest"],
        doctor_rows: &[("pytest", "", "")],
        runner: &Python,
    },
    TestFramework {
        name: "unittest",
        keys: &["unittest"],
        stored_name: "Unittest",
        endings: &["py"],
        test_pattern: LinePattern::new(
            r"^\s*(async )?def (test|load_tests)|^class \w+\(.*TestCase",
        ),
        telltale_words: &["unittest"],
        evidence: evidence_of_unittest,
        is_support_file: |_| false,
        system_packages: &[],
        doctor_rows: &[("unittest, doctest", "", "")],
        runner: &Python,
    },
    TestFramework {
        name: "doctest",
        keys: &["doctest"],
        stored_name: "Doctest",
        endings: &["py", "txt", "md", "rst", "doctest"],
        test_pattern: LinePattern::new(r"^\s*>>> "),
        telltale_words: &[],
        evidence: |framework, files| framework.evidence_of_tests(files).min(Evidence::Examples),
        is_support_file: |_| false,
        system_packages: &[],
        doctor_rows: &[],
        runner: &Python,
    },
    for_notebooks(&["nbgrader"], &[("nbgrader", "", "")]),
    for_notebooks(&["otter", "otter-grader"], &[("otter", "", "")]),
];

/// A tool that grades notebooks. Its suites are recognised by their notebooks, before any framework is looked for.
const fn for_notebooks(
    keys: &'static [&'static str],
    doctor_rows: &'static [(&'static str, &'static str, &'static str)],
) -> TestFramework {
    TestFramework {
        name: keys[0],
        keys,
        stored_name: keys[0],
        endings: &[],
        test_pattern: LinePattern::new(""),
        telltale_words: &[],
        evidence: |_, _| Evidence::None,
        is_support_file: |_| false,
        system_packages: &[],
        doctor_rows,
        runner: &NotebookRunner,
    }
}

/// Whether a file has doctest's examples.
pub fn has_examples(file: &File) -> bool {
    FRAMEWORKS[2].has_tests(file)
}

/// Whether a Python file imports this top-level package.
pub fn imports(file: &File, package: &str) -> bool {
    let statement = || text::pattern(&format!(r"(?m)^\s*(from|import( [\w.]+,)*) {package}\b"));
    extension(&file.name) == "py"
        && memchr::memmem::find(&file.bytes, package.as_bytes()).is_some()
        && statement().is_match(&String::from_utf8_lossy(&file.bytes))
}

/// Whether pytest takes its settings or plugins from a file.
fn configures_pytest(file: &File) -> bool {
    static SECTION: LinePattern = LinePattern::new(r"^\[(tool[.:])?pytest\b");
    match base_name(&file.name) {
        "conftest.py" | "pytest.ini" | ".pytest.ini" | "pytest.toml" | ".pytest.toml" => true,
        "pyproject.toml" | "tox.ini" | "setup.cfg" => SECTION.is_in(file),
        _ => false,
    }
}

/// Whether unittest can run every test, so that pytest is not needed. If this guess is wrong, the suite is refused when
/// its tests are listed.
fn is_for_unittest(files: &[File]) -> bool {
    static BARE_TEST: LinePattern =
        LinePattern::new(r"^(async )?def test|^class Test\w*(\(\)|\(object\))?:");
    static TEST_CASE: LinePattern = LinePattern::new(r"TestCase|\bload_tests\b|\bunittest\b");
    let needs_pytest = |file: &File| {
        configures_pytest(file)
            || FRAMEWORKS[0].has_tests(file) && (imports(file, "pytest") || BARE_TEST.is_in(file))
    };
    let has_test_case = |file: &File| extension(&file.name) == "py" && TEST_CASE.is_in(file);
    !files.iter().any(needs_pytest) && files.iter().any(has_test_case)
}

fn evidence_of_pytest(pytest: &TestFramework, files: &[File]) -> Evidence {
    // With a pytest configuration, any function may be a test.
    if files.iter().any(configures_pytest) {
        Evidence::Tests
    } else if is_for_unittest(files) {
        Evidence::None
    } else {
        pytest.evidence_of_tests(files)
    }
}

fn evidence_of_unittest(unittest: &TestFramework, files: &[File]) -> Evidence {
    match unittest.evidence_of_tests(files) {
        Evidence::Tests if is_for_unittest(files) => Evidence::Tests,
        _ => Evidence::None,
    }
}
