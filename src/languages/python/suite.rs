//! Prepares a hand-in to run with a pytest, unittest or doctest suite.
//!
//! One harness in `driver/` runs all three. This file checks that the framework is installed, and writes the harness's
//! command line.

use std::{collections::BTreeSet, path::Path};

use walkdir::WalkDir;

use super::{
    Python, declare_utf8,
    frameworks::{has_examples, imports},
    test_names,
};
use crate::{
    build::{
        Builder,
        builder::write_files,
        compile::Setting,
        suite::{
            Built, Found, Launch, Runner, SuiteBuild,
            framework::{ErrorCause, data_files},
            words,
        },
    },
    error::{Result, fault, usage},
    file_name::{base_name, extension, stem},
    model::Hint,
    problem::{
        File,
        suite::{Framework, Suite, is_program},
    },
    sandbox::Streams,
    text,
};

/// Each module of the harness, under its name in `driver/`.
macro_rules! harness {
    ($($name:literal),+) => {
        [$(($name, include_str!(concat!("driver/", $name)))),+]
    };
}

/// The name and text of each file of the harness.
const HARNESS: [(&str, &str); 14] = harness![
    "suite.py",
    "grader_suite/__init__.py",
    "grader_suite/controls.py",
    "grader_suite/examples.py",
    "grader_suite/files.py",
    "grader_suite/gradescope.py",
    "grader_suite/imports.py",
    "grader_suite/peeking.py",
    "grader_suite/randomness.py",
    "grader_suite/reports.py",
    "grader_suite/session.py",
    "grader_suite/with_doctest.py",
    "grader_suite/with_pytest.py",
    "grader_suite/with_unittest.py"
];

/// Python code that compiles the harness to bytecode whose time is never checked. A run cannot write to the harness,
/// and may see its files with other times.
const COMPILE_HARNESS: &str = "import compileall, py_compile as p; \
    p.compile('suite.py', 'suite.pyc', doraise=True); \
    assert compileall.compile_dir('grader_suite', quiet=1, invalidation_mode=p.PycInvalidationMode.UNCHECKED_HASH)";

/// Python code that prints pytest's version without importing pytest, which would take longer than a regrade.
const ASK_VERSION: &str = "from importlib.util import find_spec as f; import os; \
    exec(open(os.path.join(os.path.dirname(f('_pytest').origin), '_version.py')).read()); print(version)";
const ASK_GRADESCOPE: &str = "import gradescope_utils; print('installed')";

fn folder_of(name: &str) -> &str {
    name.rsplit_once('/').map_or(".", |(folder, _)| folder)
}

/// Whether a file is code that something may start, and so may be a test runner that we do not know.
fn may_be_runner(file: &File) -> bool {
    let is_script = ["py", "sh"].contains(&extension(&file.name)) || file.bytes.starts_with(b"#!");
    let is_zip_app = extension(&file.name).is_empty() && file.bytes.starts_with(b"PK");
    (is_script || is_zip_app || is_program(file) || base_name(&file.name) == "Makefile")
        && stem(&file.name) != "__init__"
}

/// The harness's `KIND=FILE` arguments, which driver/grader_suite/files.py describes.
fn listed_files(suite_build: &SuiteBuild) -> Vec<String> {
    let (suite, staff) = (suite_build.suite, suite_build.staff());
    let data = suite_build.data.iter().flat_map(|data| {
        let work = data.join("work");
        let entries = WalkDir::new(&work).sort_by_file_name().into_iter();
        let files = entries
            .flatten()
            .filter(|entry| !entry.file_type().is_dir());
        files.filter_map(move |entry| {
            Some(entry.path().strip_prefix(&work).ok()?.to_str()?.to_owned())
        })
    });
    let student_files = suite_build
        .own
        .iter()
        .map(|file| file.name.clone())
        .chain(data);
    let student_files = student_files.filter(|name| staff.iter().all(|file| file.name != *name));
    let is_doctest = suite.framework.is("doctest");
    let kind_of = |file: &File| {
        // Beside another framework's tests, the examples in a README are no tests.
        let has_doctests = has_examples(file) && !["md", "rst"].contains(&extension(&file.name));
        if suite.framework.has_tests(file) || has_doctests {
            Some("tests")
        } else {
            (is_doctest && !suite.is_framework_stated && may_be_runner(file)).then_some("program")
        }
    };
    let staff_files = suite.files.iter();
    let staff_files =
        staff_files.filter_map(|file| Some(format!("{}={}", kind_of(file)?, file.name)));
    student_files
        .map(|name| format!("own={name}"))
        .chain(staff_files)
        .collect()
}

/// Fails if the suite has a `post_processor`. A script that starts gradescope-utils's runner is not run, so whatever it
/// does to the scores would be lost.
fn refuse_post_processor(files: &[File], folder: &Path) -> Result<()> {
    let changes_scores = |file: &&File| {
        imports(file, "gradescope_utils")
            && memchr::memmem::find(&file.bytes, b"post_processor").is_some()
    };
    match files.iter().find(changes_scores) {
        Some(file) => Err(usage!(
            "{}: its post_processor is not run, so the scores would differ from Gradescope's; remove it, and state a late penalty in course.toml",
            folder.join(&file.name).display()
        )),
        None => Ok(()),
    }
}

/// The first line of Python that imports a module of tests, or has its name as a string. Code under the `__main__`
/// guard does not run with the suite.
fn import_of_tests<'n>(source: &str, names: &'n [String]) -> Option<(usize, &'n String)> {
    let lines = (1..).zip(source.lines());
    let mut running = lines.take_while(|(_, line)| !line.starts_with("if __name__"));
    running.find_map(|(number, line)| {
        let code = line.split('#').next()?;
        let is_import = ["import ", "from "]
            .iter()
            .any(|word| code.trim_start().starts_with(word));
        let is_named = |name: &&String| {
            let module = stem(name);
            // A string with only `test` or `tests` in it is too common to mean the module.
            let is_string =
                module.contains('_') && code.split(['"', '\'']).skip(1).any(|part| part == module);
            extension(name) == "py"
                && (is_string || is_import && text::words(code).any(|word| word == module))
        };
        Some((number, names.iter().find(is_named)?))
    })
}

impl Runner for Python {
    fn work_files<'f>(&self, suite: &'f Suite, staff: &[&'f File]) -> Vec<(String, &'f File)> {
        let mut files = data_files(staff);
        files.retain(|(name, _)| !name.contains(".dist-info/"));
        // The modules of `lib/` are on the path, and so need no copy.
        let modules = suite
            .files
            .iter()
            .filter(|file| extension(&file.name) == "py");
        files.extend(modules.map(|file| (file.name.clone(), file)));
        files.extend(
            suite
                .stand_ins
                .iter()
                .map(|file| (format!(".examples/{}", file.name), file)),
        );
        files
    }

    fn check_files(&self, files: &mut Vec<File>, _: &[File], folder: &Path) -> Result<()> {
        refuse_post_processor(files, folder)
    }

    /// These frameworks read no Makefile, and `check_submitted_files` may ask for a picture, which only the student has.
    fn may_ask_for(&self, file: &File, suite_files: &[File]) -> bool {
        match file.bytes.contains(&0) {
            true => suite_files
                .iter()
                .any(|file| imports(file, "gradescope_utils")),
            false => {
                ["makefile", "requirements.txt"].contains(&&*base_name(&file.name).to_lowercase())
            }
        }
    }

    fn collects(&self, name: &str) -> bool {
        name.starts_with("test_") && name.ends_with(".py") || name.ends_with("_test.py")
    }

    fn tests_staff_copy(&self, framework: &Framework, file: &File) -> bool {
        extension(&file.name) == "py" && (framework.is("doctest") || has_examples(file))
    }

    fn public_names(&self, suite: &Suite, names: &[&String]) -> Option<Vec<Option<String>>> {
        let files = suite.files.iter().chain(&suite.stand_ins);
        Some(test_names::replacements(
            names,
            files.chain(&suite.expected),
        ))
    }

    /// The harness sees a file being read, so only an import is looked for.
    fn use_of_tests<'n>(&self, source: &str, names: &'n [String]) -> Option<(usize, &'n String)> {
        import_of_tests(source, names)
    }

    fn cause_of_error(&self, class: &str) -> ErrorCause {
        match class {
            "SyntaxError" | "IndentationError" | "TabError" => ErrorCause::Syntax,
            "ImportError" | "ModuleNotFoundError" => ErrorCause::Import,
            _ => ErrorCause::Other,
        }
    }

    fn advice_on_import(&self) -> Option<Hint> {
        Some("put code that starts your program under `if __name__ == \"__main__\":`".into())
    }

    fn find(
        &self,
        builder: &Builder,
        setting: &Setting,
        framework: &Framework,
        files: &[&File],
    ) -> Result<Found> {
        let is_given = |folder: &str, wheel: &str| {
            files.iter().any(|file| {
                file.name.starts_with(folder)
                    || file.name.starts_with(wheel) && extension(&file.name) == "whl"
            })
        };
        let ask = |code: &str| -> Result<String> {
            let command = setting.command(&words(["{python}", "-s", "-B", "-c", code]));
            let streams = Streams {
                merged: false,
                side: false,
            };
            let asked = builder.sandbox.run(&command, &[], streams)?;
            Ok(String::from_utf8_lossy(&asked.stdout).trim().to_owned())
        };
        let mut version = setting.toolchain.version.clone();
        if framework.is("pytest") && !is_given("_pytest/", "pytest-") {
            version = ask(ASK_VERSION)?;
        }
        if version.is_empty() {
            return Err(fault!(
                "pytest is not installed; install it for the python3 on your PATH (python3 -m pip install pytest; Debian, Ubuntu: sudo apt install python3-pytest)"
            ));
        }
        if files.iter().any(|file| imports(file, "gradescope_utils"))
            && !is_given("gradescope_utils/", "gradescope_utils-")
            && ask(ASK_GRADESCOPE)?.is_empty()
        {
            return Err(fault!(
                "the suite uses gradescope-utils, which is not installed; install it for the python3 on your PATH (python3 -m pip install gradescope-utils), or into the problem's folder (python3 -m pip install --target lib gradescope-utils)"
            ));
        }
        Ok(Found {
            version,
            paths: Vec::new(),
        })
    }

    fn prepare(&self, suite_build: &mut SuiteBuild) -> Result<()> {
        let builder = suite_build.builder;
        let harness = HARNESS.map(|(name, text)| File {
            name: name.into(),
            bytes: text.into(),
        });
        let compile = words(["{python}", "-S", "-c", COMPILE_HARNESS]);
        let plain = Setting {
            flags: Vec::new(),
            ..suite_build.setting.clone()
        };
        let harness = builder.shared_folder("the Python harness", &plain, &harness, &compile)?;
        let lib = Vec::from_iter(suite_build.target.lib.iter().map(|lib| lib.file.clone()));
        // A file that does not compile is no fault unless a test imports it.
        let compile = words([
            "{python}",
            "-S",
            "-c",
            "import compileall; compileall.compile_dir('.', quiet=2)",
        ]);
        let lib = builder.shared_folder(
            &suite_build.target.lib_label,
            &plain,
            &lib,
            if lib.is_empty() { &[] } else { &compile },
        )?;
        suite_build.setting = plain
            .with_folder("harness", harness)
            .with_folder("lib", lib);
        suite_build
            .own
            .iter_mut()
            .for_each(|file| declare_utf8(&mut file.text));
        Ok(())
    }

    fn build(&self, suite_build: &SuiteBuild, folder: &Path) -> Result<Built> {
        // Of several files, a broken one costs only the tests that import it.
        if let [only] = Vec::from_iter(
            suite_build
                .own
                .iter()
                .filter(|file| extension(&file.name) == "py"),
        )[..]
        {
            write_files(folder, [(&only.name, only.text.as_bytes())])?;
            let mut setting = suite_build.setting.clone();
            setting.variables = setting.variables.with("main", &only.name);
            if let Some(errors) = suite_build.compile(&setting, &setting.language.build, folder)? {
                return Ok(suite_build.rejected(errors));
            }
        }
        let (suite, mut folders, mut modules) =
            (suite_build.suite, BTreeSet::from(["."]), Vec::new());
        for file in &suite.expected {
            let folder_of_file = folder_of(&file.name);
            let is_package = |folder: &str| {
                suite
                    .expected
                    .iter()
                    .chain(&suite.files)
                    .any(|file| file.name == format!("{folder}/__init__.py"))
            };
            let mut import_root = folder_of_file;
            while is_package(import_root) && import_root != "." {
                import_root = folder_of(import_root);
            }
            folders.insert(import_root);
            modules.extend((import_root == folder_of_file).then(|| stem(&file.name)));
        }
        let wheels = suite_build
            .target
            .lib
            .iter()
            .map(|lib| &lib.file.name)
            .filter(|name| extension(name) == "whl");
        let path = folders
            .into_iter()
            .map(String::from)
            .chain(["{lib}".into()])
            .chain(wheels.map(|name| format!("{{lib}}/{name}")));
        let mut launch = words([
            "{python}",
            "-s",
            "-B",
            "{harness}/suite.pyc",
            suite.framework.name(),
            &Vec::from_iter(path).join(":"),
            &modules.join(":"),
        ]);
        launch.extend(listed_files(suite_build));
        Ok(Built {
            launches: vec![Launch {
                file: String::new(),
                words: launch,
            }],
            unbuilt: Vec::new(),
        })
    }
}
