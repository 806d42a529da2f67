//! Suites for `go test`. Each package's tests are built into a program, together with the files in `driver/`.

use std::{collections::BTreeMap, fs, path::Path};

use super::{syntax::GRAMMAR, test_log};
use crate::{
    build::{
        builder::write_files,
        suite::{Launch, Protocol, SuiteBuild, SuiteOutput, words},
    },
    error::{AtPath, Result, usage},
    file_name::{base_name, extension},
    languages::{
        file_kinds,
        framework::{LinePattern, Runner, TestFramework, mention_of_file},
    },
    problem::File,
    syntax::Outline,
    text,
};

pub static FRAMEWORKS: [TestFramework; 1] = [TestFramework {
    name: "go test",
    keys: &["go", "go test"],
    stored_name: "GoTest",
    endings: &["go"],
    test_pattern: LinePattern::new(r"^func (Test|Fuzz)\w*\(\w* ?\*testing\.|^func Example\w*\(\)"),
    telltale_words: &["testing"],
    evidence: TestFramework::evidence_of_tests,
    is_support_file: file_kinds::is_configuration,
    system_packages: &[],
    doctor_rows: &[("go test", "", "")],
    runner: &GoTest,
}];

static EXAMPLE: LinePattern = LinePattern::new(r"^func (Example|Fuzz)");

fn is_file_of_tests(name: &str) -> bool {
    name.ends_with("_test.go")
}

/// The suite's files of tests, by the folder of their package. A folder has its closing `/`, or is empty.
fn packages(files: &[File]) -> BTreeMap<&str, Vec<&File>> {
    let mut packages = BTreeMap::<_, Vec<_>>::new();
    for file in files.iter().filter(|file| is_file_of_tests(&file.name)) {
        let folder = &file.name[..file.name.len() - base_name(&file.name).len()];
        if !folder
            .split('/')
            .any(|part| ["vendor", "testdata"].contains(&part))
        {
            packages.entry(folder).or_default().push(file);
        }
    }
    packages
}

/// Our own files for one package. Go runs tests in the order of their files' names.
fn harness(folder: &str, tests: &[&File]) -> Vec<(String, String)> {
    let stated = Outline::parse(&GRAMMAR, &text::decode(&tests[0].bytes))
        .package
        .concat();
    let package = stated.strip_suffix("_test").unwrap_or(&stated);
    let first = ("0000_grader_test.go", include_str!("driver/first_test.go"));
    let last = ("zzzz_grader_test.go", include_str!("driver/last_test.go"));
    let files = [first]
        .into_iter()
        .chain(tests.iter().any(|file| EXAMPLE.is_in(file)).then_some(last));
    let placed = |(name, text): (&str, &str)| {
        (
            format!("{folder}{name}"),
            text.replace("package hand_in", &format!("package {package}")),
        )
    };
    files.map(placed).collect()
}

struct GoTest;

impl Runner for GoTest {
    fn protocol(&self) -> Protocol {
        Protocol::Log(test_log::read)
    }

    /// The sources stay in a folder of their own, so that a run cannot read the tests.
    fn build(&self, suite_build: &SuiteBuild, folder: &Path) -> Result<SuiteOutput> {
        let (draft, packages) = (
            suite_build.builder.cache.temporary()?,
            packages(&suite_build.suite.files),
        );
        let own = suite_build
            .own
            .iter()
            .filter(|file| !is_file_of_tests(&file.name));
        write_files(
            draft.path(),
            own.map(|file| (&file.name, file.text.as_bytes())),
        )?;
        write_files(
            draft.path(),
            suite_build
                .staff()
                .iter()
                .map(|file| (&file.name, file.bytes.as_slice())),
        )?;
        let mut setting = suite_build.setting.clone();
        setting.data = suite_build.data.clone();
        let mut built = SuiteOutput::default();
        for (index, (package, tests)) in packages.iter().enumerate() {
            let harness = harness(package, tests);
            write_files(
                draft.path(),
                harness.iter().map(|(name, text)| (name, text.as_bytes())),
            )?;
            let (path, program) = (format!("./{package}"), format!("grader-tests-{index}"));
            let file = if packages.len() > 1 {
                path.trim_end_matches('/')
            } else {
                ""
            };
            let command = words([
                "sh",
                "{support}/build.sh",
                "{go}",
                "{libraries}",
                "tests",
                &path,
                &program,
            ]);
            if let Some(errors) = suite_build.compile(&setting, &command, draft.path())? {
                built.unbuilt.push(suite_build.unbuilt(file, errors));
                continue;
            }
            fs::copy(draft.path().join(&program), folder.join(&program)).writing(folder)?;
            built.launches.push(Launch {
                file: file.to_owned(),
                words: words([
                    "env",
                    "GOMEMLIMIT={memory}MiB",
                    &format!("{{dir}}/{program}"),
                    "--grader",
                    &path,
                ]),
            });
        }
        Ok(built)
    }

    fn check_files(&self, files: &mut Vec<File>, _: &[File], folder: &Path) -> Result<()> {
        let has_ignored_tests =
            |file: &&File| !is_file_of_tests(&file.name) && FRAMEWORKS[0].has_tests(file);
        match files
            .iter()
            .filter(|file| !file.name.starts_with("vendor/"))
            .find(has_ignored_tests)
        {
            Some(file) => Err(usage!(
                "{}: Go runs tests only from a file whose name ends in _test.go; rename it",
                folder.join(&file.name).display()
            )),
            None => Ok(()),
        }
    }

    fn collects(&self, name: &str) -> bool {
        is_file_of_tests(name)
    }

    /// A `//go:embed` line counts as a use, since it can copy a file of tests into the student's program.
    fn use_of_tests<'n>(&self, source: &str, names: &'n [String]) -> Option<(usize, &'n String)> {
        let embeds_code = |line: &str| {
            let patterns = line
                .trim()
                .strip_prefix("//go:embed")
                .unwrap_or_default()
                .split_whitespace();
            patterns
                .map(|own| own.trim_matches(['"', '`']))
                .any(|own| own.ends_with(['*', '?']) || extension(own) == "go")
        };
        let embedding = source.lines().position(embeds_code).map(|index| index + 1);
        embedding
            .zip(names.first())
            .or_else(|| mention_of_file(source, names))
    }
}
