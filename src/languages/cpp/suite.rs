//! Builds a hand-in with a C or C++ suite. The framework is built once, and so are tests that include nothing of the
//! student's. The student's files are optimised as ever; the tests are not, since that would take longer than they run.

use std::{
    borrow::Cow,
    collections::BTreeSet,
    path::{Path, PathBuf},
    sync::LazyLock,
};

use regex::Regex;

use super::{
    Cpp,
    frameworks::{self, LISTENERS, Parts},
    undefined,
    units::{Tree, Unit, includes},
};
use crate::{
    build::{
        Builder,
        compile::Setting,
        suite::{Built, Found, Launch, Runner, SuiteBuild, framework::without_brackets, words},
    },
    error::{Result, fault},
    file_name::base_name,
    languages::{Language, Linking, c::frameworks::unreported_tests},
    model::Source,
    problem::{
        File,
        suite::{Framework, Suite},
    },
    text::{self, pattern},
};

const OPENING: &str = "grader_opening.h";
/// Our own unit, which takes none of the problem's flags.
const REPORTER: &str = "grader_suite.";
const ARCHIVE: &str = "helpers.a";
/// Has the linker name symbols as objects do.
const MANGLED: &str = "-Wl,--no-demangle";

/// One hand-in's files with the staff's.
struct Project<'p, 'a> {
    bench: &'p SuiteBuild<'p, 'a>,
    parts: Parts,
    tree: Tree<'p>,
    /// The staff's files that start the tests: those that use the framework and have a `main`.
    mains: Vec<String>,
    /// The files that included the framework, which the opening now does for them.
    users: BTreeSet<String>,
}

fn language_of<'a>(bench: &SuiteBuild<'_, 'a>, name: &str) -> Option<&'a Language> {
    let language = bench.builder.languages.of_file(name);
    language.filter(|language| language.linking() == Linking::Headers)
}

fn without_main(language: &Language, mut text: String) -> String {
    for main in language.outline(&text).mains.iter().rev() {
        text.insert_str(main.offset, "unused_");
    }
    text
}

/// As the tests see a student's file: their macros are whole again after it.
fn sparing_macros(file: &Source, text: &[u8]) -> Option<String> {
    static CLASH: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"#\s*(?:define|undef)\s+((?:REQUIRE|CHECK|FAIL|SECTION|INTERNAL_CATCH|EXPECT|ASSERT|GTEST|TEST|UNITY|RUN_TEST)\w*)",
        )
    });
    let is_guard = |name: &&str| file.text.contains(&format!("#ifndef {name}"));
    let names = CLASH
        .captures_iter(&file.text)
        .filter_map(|found| Some(found.get(1)?.as_str()));
    let names = BTreeSet::from_iter(names.filter(|name| !is_guard(name)));
    let pragmas = |verb: &str| {
        String::from_iter(
            names
                .iter()
                .map(|name| format!("#pragma {verb}_macro(\"{name}\")\n")),
        )
    };
    (!names.is_empty()).then(|| {
        format!(
            "{}#line 1\n{}\n{}",
            pragmas("push"),
            String::from_utf8_lossy(text),
            pragmas("pop")
        )
    })
}

impl<'p, 'a> Project<'p, 'a> {
    fn new(bench: &'p SuiteBuild<'p, 'a>) -> Result<Self> {
        static SETTING: LazyLock<Regex> =
            LazyLock::new(|| pattern(r"(?m)^[ \t]*#[ \t]*define[ \t]+CATCH_CONFIG_(\w+).*$"));
        static CATCH: LazyLock<Regex> = LazyLock::new(|| {
            pattern(
                r#"(?m)^[ \t]*#[ \t]*include[ \t]*["<](.*/)?catch(2|_amalgamated)?\.hpp[">].*$"#,
            )
        });
        static CATCH_3: LazyLock<Regex> =
            LazyLock::new(|| pattern(r#"(?m)^[ \t]*#[ \t]*include[ \t]*["<]catch2/.*$"#));
        let staff = bench.staff();
        let parts = frameworks::parts(&bench.setting, &bench.suite.framework, &staff)?;
        let mut project = Self {
            bench,
            parts,
            tree: Tree::default(),
            mains: Vec::new(),
            users: BTreeSet::new(),
        };
        let (mut settings, mut may_have_main) = (BTreeSet::new(), Vec::new());
        let own = bench
            .own
            .iter()
            .map(|file| (&file.name, file.text.as_bytes(), true));
        for (name, bytes, is_own) in own.chain(
            staff
                .iter()
                .map(|file| (&file.name, &file.bytes[..], false)),
        ) {
            if project.is_vendored(name) || bench.builder.languages.of_source(name).is_none() {
                project.tree.0.insert(name.clone(), Cow::Borrowed(bytes));
                continue;
            }
            let mut text = text::decode(bytes);
            let is_framework = |header: &str| ["gtest.h", "gmock.h", "unity.h"].contains(&header);
            if CATCH.is_match(&text)
                || CATCH_3.is_match(&text)
                || includes(text.as_bytes()).flatten().any(is_framework)
            {
                project.users.insert(name.clone());
            }
            let stated = SETTING
                .captures_iter(&text)
                .filter(|found| !is_own && !["MAIN", "RUNNER"].contains(&&found[1]));
            settings.extend(stated.map(|found| format!("{}\n", &found[0])));
            text = CATCH
                .replace_all(&SETTING.replace_all(&text, ""), "")
                .into_owned();
            if !project.parts.vendored.is_empty() {
                text = CATCH_3.replace_all(&text, "").into_owned();
            }
            if text.contains("main") {
                may_have_main.push((name, is_own));
            }
            project.tree.insert(name, text);
        }
        for (name, is_own) in may_have_main {
            let Some(language) = bench.builder.languages.of_source(name) else {
                continue;
            };
            let text = String::from_utf8_lossy(&project.tree.0[name]).into_owned();
            if is_own || !project.uses_framework(name) {
                project.tree.insert(name, without_main(language, text));
            } else if !language.outline(&text).mains.is_empty() {
                project.mains.push(name.clone());
            }
        }
        let settings = String::from_iter(settings);
        project.parts.opening.insert_str(0, &settings);
        project.parts.unit.insert_str(0, &settings);
        Ok(project)
    }

    /// Whether a file includes the framework, by itself or through others.
    fn uses_framework(&self, name: &str) -> bool {
        let mut reached = self.tree.reached_from(name).into_iter();
        reached.any(|name| self.users.contains(name))
    }

    fn is_vendored(&self, name: &str) -> bool {
        self.parts
            .vendored
            .iter()
            .any(|start| name.starts_with(start))
    }

    /// The sources that no other file includes.
    fn units(&self) -> Vec<&str> {
        let included = BTreeSet::from_iter(
            self.tree
                .0
                .values()
                .flat_map(|text| includes(text).flatten()),
        );
        let names = self.tree.0.keys().map(String::as_str);
        names
            .filter(|name| {
                language_of(self.bench, name).is_some()
                    && !self.is_vendored(name)
                    && !included.contains(base_name(name))
            })
            .collect()
    }

    /// What all hand-ins share, so that a failure is a fault.
    fn shared(&self, name: &str, text: String, options: &[&str], made: &str) -> Result<PathBuf> {
        let mut tree = self.tree.clone();
        LISTENERS
            .iter()
            .for_each(|(name, text)| tree.insert(name, (*text).into()));
        tree.insert(name, text);
        let options = ["-O0"]
            .iter()
            .chain(options)
            .map(|word| (*word).into())
            .collect();
        let unit = Unit {
            name,
            tree: &tree,
            options,
            made,
            lasting: true,
        };
        let mut setting = self.bench.setting.clone();
        setting.is_shared = true;
        // The course's warnings are not meant for it.
        setting.flags.retain(|flag| {
            !flag.starts_with("-W") && !flag.starts_with("-pedantic") && !name.starts_with(REPORTER)
        });
        let compiled = unit.compile(self.bench, &setting)?;
        compiled.map_err(|words| {
            fault!(
                "{} does not build here:\n{words}",
                self.bench.suite.framework.name()
            )
        })
    }

    fn is_cpp(&self) -> bool {
        self.bench.setting.language.is_based_on("cpp")
    }

    fn ending(&self) -> &'static str {
        if self.is_cpp() { "cpp" } else { "c" }
    }

    /// The framework with our listener, and with `main` where that is not built apart.
    fn framework(&self, main: &str) -> Result<[PathBuf; 2]> {
        let ending = self.ending();
        let unit = format!("{}{main}", self.parts.unit);
        Ok([
            self.shared(
                &format!("grader_framework.{ending}"),
                unit,
                &["-g0"],
                "unit.o",
            )?,
            self.shared(
                &format!("{REPORTER}{ending}"),
                include_str!("../c/driver/suite.c").into(),
                &["-g0"],
                "unit.o",
            )?,
        ])
    }

    fn object(&self, name: &str) -> Result<Result<PathBuf, String>> {
        let bench = self.bench;
        let mut setting = bench.setting.clone();
        if let Some(language) =
            language_of(bench, name).filter(|language| language.id != setting.language.id)
        {
            setting = bench.builder.setting(language, bench.target)?;
            setting.flags = bench.target.flags(language, &setting.variables);
        }
        let (mut tree, mut options) = (Cow::Borrowed(&self.tree), Vec::new());
        if self.uses_framework(name) {
            let kind = if self.is_cpp() {
                "-xc++-header"
            } else {
                "-xc-header"
            };
            let precompiled = self.shared(
                OPENING,
                self.parts.opening.clone(),
                &[kind],
                &format!("{OPENING}.gch"),
            )?;
            let folder = precompiled.parent().unwrap_or(&precompiled);
            options = words([
                "-O0",
                "-include",
                &folder.join(OPENING).display().to_string(),
            ]);
            setting.read.push(folder.to_owned());
            for file in &bench.own {
                if let Some(text) = sparing_macros(file, &self.tree.0[&file.name]) {
                    tree.to_mut().insert(&file.name, text);
                }
            }
        }
        Unit {
            name,
            tree: &tree,
            options,
            made: "unit.o",
            lasting: bench.lasting,
        }
        .compile(bench, &setting)
    }

    /// `None` where it linked, else the linker's words. `inputs` are objects, archives and options.
    fn link_once(
        &self,
        inputs: &[PathBuf],
        program: &str,
        folder: &Path,
    ) -> Result<Option<String>> {
        let mut setting = self.bench.setting.clone();
        setting
            .read
            .extend(inputs.iter().filter(|input| input.is_absolute()).cloned());
        let mut command = words(["{compiler}", "{options}", "-o", program]);
        command.extend(inputs.iter().map(|input| input.display().to_string()));
        command.extend(words([
            "{support}/crash.o",
            "-Wl,--wrap=main,--wrap=mkstemp",
            "{linker}",
            "-no-pie",
            "-Wl,-rpath,{runtime}",
            "-lm",
        ]));
        command.extend(self.parts.libraries.clone());
        self.bench.compile(&setting, &command, folder)
    }

    /// As [`Self::link_once`], but a function that nobody defines gets a stand-in.
    fn link(&self, inputs: &[PathBuf], program: &str, folder: &Path) -> Result<Option<String>> {
        let Some(first) = self.link_once(inputs, program, folder)? else {
            return Ok(None);
        };
        let lacking = Vec::from_iter(undefined::symbols(&first));
        if lacking.is_empty() || !lacking.into_iter().all(undefined::can_stand_in) {
            return Ok(Some(first));
        }
        // The linker's words are cut where there are many, so it may take several rounds to learn all symbols.
        let (mut symbols, mut more) = (BTreeSet::new(), vec![PathBuf::from(MANGLED)]);
        while let Some(words) = self.link_once(&[inputs, &more].concat(), program, folder)? {
            let count = symbols.len();
            symbols.extend(undefined::symbols(&words).map(String::from));
            if symbols.len() == count {
                return Ok(Some(first));
            }
            let name = format!("{REPORTER}undefined.{}", self.ending());
            let object = self.shared(&name, undefined::stand_ins(&symbols), &["-g0"], "unit.o")?;
            more = vec![MANGLED.into(), object];
        }
        Ok(None)
    }

    /// An archive of these objects, from which a program takes only those that it needs.
    fn archive(&self, objects: &[PathBuf], folder: &Path) -> Result<PathBuf> {
        let mut setting = self.bench.setting.clone();
        setting.flags.clear();
        setting.read.extend_from_slice(objects);
        let mut command = words(["ar", "qcs", ARCHIVE]);
        command.extend(objects.iter().map(|object| object.display().to_string()));
        match self.bench.compile(&setting, &command, folder)? {
            None => Ok(ARCHIVE.into()),
            Some(words) => Err(fault!("ar cannot pack the suite's helpers:\n{words}")),
        }
    }

    /// Takes Catch2's `main` files out of those that are built apart, since its session is declared only where the
    /// framework is built. It gives the lines that include them there. The first starts the tests of all.
    fn embed_mains(&mut self) -> (Vec<String>, String) {
        if !self.bench.suite.framework.is("catch2") {
            return Default::default();
        }
        let embedded = std::mem::take(&mut self.mains);
        let include = |(index, name): (usize, &String)| match index {
            0 => format!("#include \"{name}\"\n"),
            _ => format!("#define main unused_main_{index}\n#include \"{name}\"\n#undef main\n"),
        };
        let lines = embedded.iter().enumerate().map(include).collect();
        (embedded, lines)
    }
}

impl Runner for Cpp {
    fn find(
        &self,
        _: &Builder,
        setting: &Setting,
        framework: &Framework,
        files: &[&File],
    ) -> Result<Found> {
        Ok(frameworks::parts(setting, framework, files)?.found)
    }

    fn unreported_tests(&self, suite: &Suite, reported: &[&str]) -> Vec<String> {
        let in_file = |file| unreported_tests(&suite.framework, file, reported);
        suite.files.iter().flat_map(in_file).collect()
    }

    /// GoogleTest puts a parameter after the last `/` of a name.
    fn without_parameters<'n>(&self, framework: &Framework, name: &'n str) -> &'n str {
        match name.rsplit_once('/') {
            _ if !framework.is("gtest") => without_brackets(name),
            Some((start, last)) if !last.contains('.') => start,
            _ => name,
        }
    }

    /// Unity is set up by macros, which its suites keep in a Makefile. The problem's `[flags]` win.
    fn prepare(&self, bench: &mut SuiteBuild) -> Result<()> {
        let is_makefile = |file: &&File| {
            bench.suite.framework.is("unity")
                && base_name(&file.name).eq_ignore_ascii_case("makefile")
        };
        let text = String::from_iter(
            bench
                .suite
                .files
                .iter()
                .filter(is_makefile)
                .map(|file| text::decode(&file.bytes)),
        );
        let stated = text
            .lines()
            .flat_map(|line| line.split('#').take(1))
            .flat_map(str::split_whitespace);
        let stated = stated.filter(|word| {
            (word.starts_with("-DUNITY_") || word.starts_with("-std="))
                && !word.contains(['$', '+'])
        });
        bench.setting.flags.splice(0..0, stated.map(String::from));
        Ok(())
    }

    fn build(&self, bench: &SuiteBuild, folder: &Path) -> Result<Built> {
        let mut project = Project::new(bench)?;
        let (embedded, mut main) = project.embed_mains();
        let is_own = |name: &str| bench.own.iter().any(|file| file.name == name);
        let mut units = project.units();
        units.retain(|name| embedded.iter().all(|main| main != name));
        // Of a template that both use, the linker keeps the first, which is so the optimised one.
        units.sort_by_key(|name| !is_own(name));
        // Any of the staff's files that uses the framework may have tests, however they are made.
        let (mut common, mut with_tests, mut starts) = (Vec::new(), Vec::new(), Vec::new());
        let mut built = Built::default();
        for name in units {
            let may_have_tests = !is_own(name) && project.uses_framework(name);
            match project.object(name)? {
                Ok(object) if project.mains.iter().any(|main| main == name) => {
                    starts.push((name, Some(object)))
                }
                Ok(object) if may_have_tests => with_tests.push(object),
                Ok(object) => common.push(object),
                Err(words) if may_have_tests => built.unbuilt.push(bench.unbuilt(name, words)),
                Err(words) => return Ok(bench.rejected(words)),
            }
        }
        // The first program has the tests of the files without a `main`. If its own does not build, ours may serve.
        let first = project.mains.first().map_or("", String::as_str);
        let has_others = !with_tests.is_empty() && !project.parts.main.is_empty();
        if starts.iter().all(|(name, _)| *name != first)
            && (has_others || built.unbuilt.is_empty() || !embedded.is_empty())
        {
            starts.push((first, None));
        }
        if embedded.is_empty() {
            main = project.parts.main.into();
        }
        let mut archive = None;
        for (number, (start, object)) in starts.into_iter().enumerate() {
            let framework = project.framework(if object.is_some() { "" } else { &main })?;
            let mut inputs = common.clone();
            inputs.extend(object);
            if start == first {
                inputs.extend_from_slice(&with_tests);
            } else if !with_tests.is_empty() {
                if archive.is_none() {
                    archive = Some(project.archive(&with_tests, folder)?);
                }
                inputs.extend(archive.clone());
            }
            inputs.extend(framework);
            // A crash's lines are looked up in `program`.
            let (program, file) = match project.mains.len() {
                2.. => (format!("tests{number}"), start),
                _ => ("program".into(), ""),
            };
            match project.link(&inputs, &program, folder)? {
                Some(words) => built.unbuilt.push(bench.unbuilt(file, words)),
                None => built.launches.push(Launch {
                    file: file.into(),
                    words: vec![format!("{{dir}}/{program}")],
                }),
            }
        }
        Ok(built)
    }
}
