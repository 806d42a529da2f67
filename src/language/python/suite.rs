//! pytest, unittest and doctest.

use std::{collections::BTreeSet, path::Path};

use super::{Python, declare_utf8};
use crate::{
    error::{Result, fault},
    file_name::{base_name, extension, stem},
    language::{
        Builder,
        build::write_files,
        compile::Setting,
        suite::{Bench, Built, Found, Launch, Tester, words},
    },
    problem::{
        File,
        suite::{Framework, Suite, has_examples},
    },
    sandbox::Streams,
};

/// Without importing pytest, which takes longer than a regrade.
const ASK_VERSION: &str = "from importlib.util import find_spec as f; import os; \
    exec(open(os.path.join(os.path.dirname(f('_pytest').origin), '_version.py')).read()); print(version)";

fn folder_of(name: &str) -> &str {
    name.rsplit_once('/').map_or(".", |(folder, _)| folder)
}

fn test_files(suite: &Suite) -> Vec<String> {
    let has_test_name = |name: &&str| base_name(name).to_lowercase().contains("test");
    let mut names = Vec::from_iter(suite.test_texts().map(|(name, _)| name));
    if suite.framework != Framework::Doctest {
        // The others are helpers.
        if names.iter().any(has_test_name) {
            names.retain(has_test_name);
        }
        let is_doctest = |file: &&File| {
            base_name(&file.name).starts_with("test")
                && extension(&file.name) == "txt"
                && has_examples(file)
        };
        names.extend(
            suite
                .files
                .iter()
                .filter(is_doctest)
                .map(|file| file.name.as_str()),
        );
    }
    let examples = suite
        .stand_ins
        .iter()
        .map(|file| format!(".examples/{}", file.name));
    names
        .into_iter()
        .map(String::from)
        .chain(examples)
        .collect()
}

impl Tester for Python {
    fn find(
        &self,
        builder: &Builder,
        setting: &Setting,
        framework: &Framework,
        files: &[&File],
    ) -> Result<Found> {
        let is_pytest = |file: &&File| {
            file.name.starts_with("_pytest/")
                || file.name.starts_with("pytest-") && extension(&file.name) == "whl"
        };
        let mut version = setting.toolchain.version.clone();
        if *framework == Framework::Pytest && !files.iter().any(is_pytest) {
            let command = setting.command(&words(["{python}", "-s", "-B", "-c", ASK_VERSION]));
            let asked = builder.sandbox.run(
                &command,
                &[],
                Streams {
                    merged: false,
                    side: false,
                },
            )?;
            version = String::from_utf8_lossy(&asked.stdout).trim().to_owned();
        }
        if version.is_empty() {
            return Err(fault!(
                "pytest is not installed; install it for the python3 on your PATH (python3 -m pip install pytest; Debian, Ubuntu: sudo apt install python3-pytest)"
            ));
        }
        Ok(Found {
            version,
            paths: Vec::new(),
        })
    }

    fn prepare(&self, bench: &mut Bench) -> Result<()> {
        let builder = bench.builder;
        let harness = [File {
            name: "suite.py".into(),
            bytes: include_bytes!("driver/suite.py").into(),
        }];
        let compile = words([
            "{python}",
            "-S",
            "-c",
            "import py_compile; py_compile.compile('suite.py', 'suite.pyc', doraise=True)",
        ]);
        let plain = Setting {
            flags: Vec::new(),
            ..bench.setting.clone()
        };
        let harness = builder.shared_folder("the Python harness", &plain, &harness, &compile)?;
        let lib = Vec::from_iter(bench.target.lib.iter().map(|lib| lib.file.clone()));
        // A file that does not compile is no fault unless a test imports it.
        let compile = words([
            "{python}",
            "-S",
            "-c",
            "import compileall; compileall.compile_dir('.', quiet=2)",
        ]);
        let lib = builder.shared_folder(
            &bench.target.lib_label,
            &plain,
            &lib,
            if lib.is_empty() { &[] } else { &compile },
        )?;
        bench.setting = plain
            .with_folder("harness", harness)
            .with_folder("lib", lib);
        bench
            .own
            .iter_mut()
            .for_each(|file| declare_utf8(&mut file.text));
        Ok(())
    }

    fn build(&self, bench: &Bench, folder: &Path) -> Result<Built> {
        // Of several files, a broken one costs only the tests that import it.
        if let [only] = Vec::from_iter(
            bench
                .own
                .iter()
                .filter(|file| extension(&file.name) == "py"),
        )[..]
        {
            write_files(folder, [(&only.name, only.text.as_bytes())])?;
            let mut setting = bench.setting.clone();
            setting.variables = setting.variables.with("main", &only.name);
            if let Some(words) = bench.compile(&setting, &setting.language.build, folder)? {
                return Ok(bench.rejected(words));
            }
        }
        let (suite, mut folders, mut modules) = (bench.suite, BTreeSet::from(["."]), Vec::new());
        for file in &suite.expected {
            let own = folder_of(&file.name);
            let is_package = |folder: &str| {
                suite
                    .expected
                    .iter()
                    .chain(&suite.files)
                    .any(|file| file.name == format!("{folder}/__init__.py"))
            };
            let mut above = own;
            while is_package(above) && above != "." {
                above = folder_of(above);
            }
            folders.insert(above);
            modules.extend((above == own).then(|| stem(&file.name)));
        }
        let wheels = bench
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
        launch.extend(test_files(suite));
        Ok(Built {
            launches: vec![Launch {
                file: String::new(),
                words: launch,
            }],
            unbuilt: Vec::new(),
        })
    }
}
