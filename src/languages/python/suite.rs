//! Prepares a hand-in to run with a pytest, unittest or doctest suite. It checks that the framework is installed, and
//! compiles the harness and `lib/` once for all hand-ins.

use std::path::Path;

use super::{
    Python, declare_utf8,
    frameworks::{has_examples, imports},
    harness::{self, COMPILE_HARNESS, HARNESS},
    preloading, test_names,
};
use crate::{
    build::Reuse,
    build::{
        Builder,
        builder::write_files,
        compile::CommandContext,
        suite::{InstalledFramework, SuiteBuild, SuiteOutput, words},
    },
    error::{Result, fault, usage},
    file_name::{base_name, extension, stem},
    languages::framework::{ErrorCause, Runner, data_files},
    model::Hint,
    problem::{
        File,
        suite::{Framework, Suite},
    },
    sandbox::Streams,
    text,
};

/// Python code that prints pytest's version without importing pytest, which would take longer than a regrade.
const ASK_VERSION: &str = "from importlib.util import find_spec as f; import os; \
    exec(open(os.path.join(os.path.dirname(f('_pytest').origin), '_version.py')).read()); print(version)";
const ASK_GRADESCOPE: &str = "import gradescope_utils; print('installed')";

/// Runs a line of Python, and returns what it prints.
pub(super) fn ask(builder: &Builder, setting: &CommandContext, code: &str) -> Result<String> {
    let command = setting.command(&words(["{python}", "-s", "-B", "-c", code]));
    let streams = Streams {
        merged: false,
        side: false,
    };
    let asked = builder.sandbox.run(&command, &[], streams)?;
    Ok(String::from_utf8_lossy(&asked.stdout).trim().to_owned())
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
                .staff_copies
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
        let files = suite.files.iter().chain(&suite.staff_copies);
        Some(test_names::replacements(
            names,
            files.chain(&suite.expected),
        ))
    }

    /// The harness sees a file being read, so only an import is looked for.
    fn use_of_tests<'n>(&self, source: &str, names: &'n [String]) -> Option<(usize, &'n String)> {
        import_of_tests(source, names)
    }

    fn preload(&self, suite_build: &SuiteBuild) -> Vec<String> {
        preloading::arguments(suite_build)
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
        setting: &CommandContext,
        framework: &Framework,
        files: &[&File],
    ) -> Result<InstalledFramework> {
        let is_given = |folder: &str, wheel: &str| {
            files.iter().any(|file| {
                file.name.starts_with(folder)
                    || file.name.starts_with(wheel) && extension(&file.name) == "whl"
            })
        };
        let ask = |code: &str| ask(builder, setting, code);
        let mut version = setting.toolchain.version.clone();
        if framework.is("pytest") && !is_given("_pytest/", "pytest-") {
            version = ask(ASK_VERSION)?;
        }
        if version.is_empty() {
            return Err(fault!(
                "pytest is not installed; install it for the python3 on your PATH (python3 -m pip install pytest; Debian, Ubuntu: sudo apt install python3-pytest), or add it to the problem's `environment` if it has one"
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
        Ok(InstalledFramework {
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
        let plain = CommandContext {
            flags: Vec::new(),
            ..suite_build.setting.clone()
        };
        let harness = builder.shared_folder(
            "the Python harness",
            Reuse::Anywhere,
            &plain,
            &harness,
            &compile,
        )?;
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
            Reuse::Workspace,
            &plain,
            &lib,
            if lib.is_empty() { &[] } else { &compile },
        )?;
        suite_build.setting = plain
            .with_folder("harness", harness)
            .with_folder("lib", lib);
        for file in &mut suite_build.own {
            if suite_build.suite.notebooks.is_none() {
                super::magics::define_display(&mut file.text);
            }
            declare_utf8(&mut file.text);
        }
        Ok(())
    }

    /// Checks the syntax of a hand-in that is a single file, and returns the command that starts the harness.
    fn build(&self, suite_build: &SuiteBuild, folder: &Path) -> Result<SuiteOutput> {
        // With several files nothing is checked here, since a broken one should cost only the tests that import it.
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
        Ok(SuiteOutput {
            launches: vec![harness::launch(suite_build)],
            unbuilt: Vec::new(),
        })
    }
}
