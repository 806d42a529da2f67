//! Suites for `node:test` and Jest. Their harnesses are in `driver/`.

use std::{path::Path, sync::LazyLock};

use regex::Regex;

use super::{ERRORS, is_es_module, package_json, test_names};
use crate::{
    build::Reuse,
    build::{
        Builder,
        builder::write_files,
        compile::CommandContext,
        suite::{InstalledFramework, Launch, SuiteBuild, SuiteOutput, words},
    },
    error::{Result, fault},
    file_name::{base_name, extension, stem},
    languages::{
        file_kinds,
        framework::{ErrorCause, Evidence, LinePattern, Runner, TestFramework, mention_of_file},
    },
    problem::{
        File,
        suite::{Framework, Suite},
    },
    sandbox::Streams,
    text::pattern,
};

const ENDINGS: &[&str] = &["js", "mjs", "cjs"];

pub static FRAMEWORKS: [TestFramework; 2] = [
    TestFramework {
        name: "node:test",
        keys: &["node", "node:test"],
        stored_name: "NodeTest",
        endings: ENDINGS,
        test_pattern: LinePattern::new(r#"["']node:test["']"#),
        telltale_words: &["assert"],
        evidence: TestFramework::evidence_of_tests,
        is_support_file: file_kinds::is_configuration,
        system_packages: &[],
        doctor_rows: &[("node:test", "", "")],
        runner: &Node,
    },
    TestFramework {
        name: "Jest",
        keys: &["jest"],
        stored_name: "Jest",
        endings: ENDINGS,
        test_pattern: LinePattern::new(r"^\s*(describe|test|it)(\.\w+)*\s*[(`]"),
        telltale_words: &["expect"],
        evidence: evidence_of_jest,
        is_support_file: file_kinds::is_configuration,
        system_packages: &["jest"],
        doctor_rows: &[("Jest", "", "")],
        runner: &Node,
    },
];

const HARNESS: [(&str, &str); 5] = [
    ERRORS,
    ("reports.cjs", include_str!("driver/reports.cjs")),
    ("node_test.cjs", include_str!("driver/node_test.cjs")),
    ("jest.cjs", include_str!("driver/jest.cjs")),
    (
        "jest_reporter.cjs",
        include_str!("driver/jest_reporter.cjs"),
    ),
];

fn is_installed_package(file: &File) -> bool {
    file.name.contains("node_modules/")
}

/// Jest gives a file its functions unasked, so it is the framework of tests that import no other.
fn evidence_of_jest(jest: &TestFramework, files: &[File]) -> Evidence {
    static OTHER: LinePattern =
        LinePattern::new(r#"["'](node:test|vitest|mocha|chai|ava|tape?|jasmine)["']"#);
    let own = || files.iter().filter(|file| !is_installed_package(file));
    match own().any(|file| jest.has_tests(file)) && !own().any(|file| OTHER.is_in(file)) {
        true => Evidence::Tests,
        false => Evidence::None,
    }
}

fn has_jest_configuration(file: &File) -> bool {
    file.name == "package.json" || file.name.starts_with("jest.config.")
}

/// The suite's files of tests, but for those that another of them imports.
fn files_of_tests(suite: &Suite) -> Vec<&File> {
    let own = || {
        suite
            .files
            .iter()
            .filter(|file| !is_installed_package(file))
    };
    let is_imported = |file: &File| {
        let names = [base_name(&file.name).to_owned()];
        own().any(|other| {
            other.name != file.name
                && import_of(&String::from_utf8_lossy(&other.bytes), &names).is_some()
        })
    };
    own()
        .filter(|file| suite.framework.has_tests(file) && !is_imported(file))
        .collect()
}

/// The first line that imports a file with one of these names.
fn import_of<'n>(source: &str, names: &'n [String]) -> Option<(usize, &'n String)> {
    static IMPORT: LazyLock<Regex> =
        LazyLock::new(|| pattern(r#"\b(?:require|import|from)[\s(]*["'`](\.[^"'`]*)"#));
    (1..).zip(source.lines()).find_map(|(number, line)| {
        let imported = base_name(IMPORT.captures(line)?.get(1)?.as_str());
        Some((
            number,
            names
                .iter()
                .find(|name| *name == imported || stem(name) == imported)?,
        ))
    })
}

/// Runs both frameworks.
struct Node;

impl Runner for Node {
    fn find(
        &self,
        builder: &Builder,
        setting: &CommandContext,
        framework: &Framework,
        files: &[&File],
    ) -> Result<InstalledFramework> {
        let version = setting.toolchain.version.clone();
        if framework.is("node") {
            let major = version
                .split('.')
                .next()
                .and_then(|major| major.parse::<u32>().ok());
            return match major {
                Some(20..) => Ok(InstalledFramework {
                    version,
                    paths: Vec::new(),
                }),
                _ => Err(fault!(
                    "node:test needs Node.js 20 or later, and this is {version}; install it from https://nodejs.org"
                )),
            };
        } else if files
            .iter()
            .any(|file| file.name == "node_modules/jest/package.json")
        {
            return Ok(InstalledFramework {
                version,
                paths: Vec::new(),
            });
        }
        let command = setting.command(&words([
            "{node}",
            "-p",
            "require('jest/package.json').version",
        ]));
        let asked = builder.sandbox.run(
            &command,
            &[],
            Streams {
                merged: false,
                side: false,
            },
        )?;
        match String::from_utf8_lossy(&asked.stdout).trim() {
            "" => Err(fault!(
                "Jest is not installed; run `npm install --global jest`, or set NODE_PATH to a node_modules folder that has it"
            )),
            version => Ok(InstalledFramework {
                version: version.to_owned(),
                paths: Vec::new(),
            }),
        }
    }

    fn prepare(&self, suite_build: &mut SuiteBuild) -> Result<()> {
        let harness = HARNESS.map(|(name, text)| File {
            name: name.into(),
            bytes: text.into(),
        });
        let folder = suite_build.builder.shared_folder(
            "the JavaScript harness",
            Reuse::Workspace,
            &suite_build.setting,
            &harness,
            &[],
        )?;
        suite_build.setting = suite_build.setting.clone().with_folder("harness", folder);
        Ok(())
    }

    fn build(&self, suite_build: &SuiteBuild, folder: &Path) -> Result<SuiteOutput> {
        let (suite, tests) = (suite_build.suite, files_of_tests(suite_build.suite));
        // Every student gets the same random numbers.
        let node = words(["{node}", "{options}", "--random-seed=1"]);
        if suite.framework.is("jest") {
            let configuration = if suite.files.iter().any(has_jest_configuration) {
                "own"
            } else {
                "none"
            };
            let mut command = [
                node,
                words([
                    "--experimental-vm-modules",
                    "{harness}/jest.cjs",
                    configuration,
                ]),
            ]
            .concat();
            command.extend(tests.iter().map(|file| file.name.clone()));
            return Ok(SuiteOutput {
                launches: vec![Launch {
                    file: String::new(),
                    words: command,
                }],
                unbuilt: Vec::new(),
            });
        }
        // Node.js does not say which file an ES module's syntax error is in. Of several files, a broken one costs
        // only the tests that import it.
        if let [only] = &Vec::from_iter(
            suite_build
                .own
                .iter()
                .filter(|file| ENDINGS.contains(&extension(&file.name))),
        )[..]
        {
            let package = package_json(is_es_module(&only.text));
            write_files(
                folder,
                [
                    (&*only.name, only.text.as_bytes()),
                    ("package.json", package.as_bytes()),
                ],
            )?;
            let mut setting = suite_build.setting.clone();
            setting.variables = setting.variables.with("main", &only.name);
            if let Some(errors) = suite_build.compile(&setting, &setting.language.build, folder)? {
                return Ok(suite_build.rejected(errors));
            }
        }
        // `node --test` gives each file a process of its own too.
        let launch = |file: &File| Launch {
            file: file.name.clone(),
            words: [
                node.clone(),
                words([
                    "--test-reporter={harness}/node_test.cjs",
                    "{harness}/node_test.cjs",
                    &file.name,
                ]),
            ]
            .concat(),
        };
        Ok(SuiteOutput {
            launches: tests.into_iter().map(launch).collect(),
            unbuilt: Vec::new(),
        })
    }

    fn work_files<'f>(&self, _: &'f Suite, staff: &[&'f File]) -> Vec<(String, &'f File)> {
        staff
            .iter()
            .map(|&file| (file.name.clone(), file))
            .collect()
    }

    fn collects(&self, name: &str) -> bool {
        ENDINGS.contains(&extension(name)) && ["test", "spec"].contains(&extension(stem(name)))
    }

    fn public_names(&self, suite: &Suite, names: &[&String]) -> Option<Vec<Option<String>>> {
        Some(test_names::replacements(names, &suite.files))
    }

    fn use_of_tests<'n>(&self, source: &str, names: &'n [String]) -> Option<(usize, &'n String)> {
        import_of(source, names).or_else(|| mention_of_file(source, names))
    }

    fn cause_of_error(&self, class: &str) -> ErrorCause {
        match class {
            "SyntaxError" => ErrorCause::Syntax,
            _ => ErrorCause::Other,
        }
    }
}
