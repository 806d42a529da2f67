//! Builds a hand-in with JUnit's tests. A class of tests that does not compile with it is left out.

use std::{collections::BTreeSet, path::Path};

use super::{Java, class_names, junit, syntax::GRAMMAR};
use crate::{
    build::{
        Builder,
        builder::write_files,
        compile::Setting,
        stage::Staged,
        suite::{
            Built, Found, Launch, Runner, SuiteBuild, blames,
            framework::{LinePattern, TestFramework},
            words,
        },
    },
    error::{Result, fault, usage},
    file_name::{base_name, extension, stem},
    model::{Program, Source},
    problem::{File, suite::Framework},
    syntax::Outline,
    text,
};

pub(super) fn sources_of<'f>(files: impl IntoIterator<Item = &'f File>) -> Vec<Source> {
    let sources = files
        .into_iter()
        .filter(|file| file.name.ends_with(".java") && stem(&file.name) != "module-info");
    sources
        .map(|file| Source {
            name: file.name.clone(),
            text: text::decode(&file.bytes),
        })
        .collect()
}

fn package_of(source: &Source) -> String {
    Outline::parse(&GRAMMAR, &source.text).package.join(".")
}

/// An IDE puts a class in a package of its own choice, where the tests would not find it. Lines keep their numbers.
fn move_to_expected_package(own: &mut [Source], expected: &[Source]) {
    let packages = BTreeSet::from_iter(expected.iter().map(package_of));
    let theirs = BTreeSet::from_iter(own.iter().map(package_of));
    let (Some(wanted), Some(given)) = (packages.first(), theirs.first()) else {
        return;
    };
    if packages.len() > 1 || theirs.len() > 1 || wanted == given {
        return;
    }
    let given = regex::escape(given);
    let mention = text::pattern(&format!(
        r"\bpackage +{given} *;|\bimport +{given}\.(\w+|\*) *;"
    ));
    for source in own {
        let declaration = if wanted.is_empty() {
            String::new()
        } else {
            format!("package {wanted}; ")
        };
        source.text = declaration + &mention.replace_all(&source.text, "");
    }
}

/// javac wants a public class in a file of its name.
fn name_after_class(source: &mut Source) {
    let outline = Outline::parse(&GRAMMAR, &source.text);
    if let Some(class) = outline
        .types
        .iter()
        .find(|class| class.is_public && class.scopes.is_empty())
    {
        let folder = source
            .name
            .rsplit_once('/')
            .map(|(folder, _)| format!("{folder}/"));
        source.name = format!("{}{}.java", folder.unwrap_or_default(), class.name);
    }
}

fn class_names_in(source: &Source) -> impl Iterator<Item = String> + use<> {
    let types = Outline::parse(&GRAMMAR, &source.text).types.into_iter();
    types
        .filter(|own| own.scopes.is_empty())
        .map(|own| own.name)
}

/// Empty classes with the names of those in a file that is lacking or does not compile. Without them, a class of the
/// same name in `lib/` or in the JDK would earn the student's points.
fn placeholder(source: &Source) -> Source {
    let outline = Outline::parse(&GRAMMAR, &source.text);
    let names = BTreeSet::from_iter(class_names_in(source).chain([stem(&source.name).to_owned()]));
    let mut text = match outline.package.join(".") {
        package if package.is_empty() => String::new(),
        package => format!("package {package};"),
    };
    for name in names
        .into_iter()
        .filter(|name| outline.words.contains(name))
    {
        let access = if name == stem(&source.name) {
            "public"
        } else {
            ""
        };
        text += &format!("{access} final class {name} {{ private {name}() {{}} }}");
    }
    Source {
        name: source.name.clone(),
        text,
    }
}

/// Placeholders for the reference's classes that the tests use, and that neither the hand-in nor `lib/` has.
fn placeholders_for_lacking(bench: &SuiteBuild, own: &[Source], tests: &[Source]) -> Vec<Source> {
    let words_of = |files: &[Source]| {
        BTreeSet::from_iter(
            files
                .iter()
                .flat_map(|file| Outline::parse(&GRAMMAR, &file.text).words),
        )
    };
    let (own_words, tested) = (words_of(own), words_of(tests));
    let given = sources_of(&bench.target.library_files);
    let declared = BTreeSet::from_iter(given.iter().chain(tests).flat_map(class_names_in));
    let is_lacking = |file: &&Source| {
        tested.contains(stem(&file.name))
            && own.iter().all(|own| stem(&own.name) != stem(&file.name))
            && class_names_in(file)
                .all(|name| !own_words.contains(&name) && !declared.contains(&name))
    };
    let expected = sources_of(&bench.suite.expected);
    expected
        .iter()
        .filter(is_lacking)
        .map(placeholder)
        .collect()
}

fn has_tests(bench: &SuiteBuild, source: &Source) -> bool {
    let mut files = bench.suite.files.iter();
    files.any(|file| file.name == source.name && bench.suite.framework.has_tests(file))
}

/// `None` where it built, else javac's words.
fn compile(bench: &SuiteBuild, sources: &[&Source], folder: &Path) -> Result<Option<String>> {
    let staged = Staged {
        files: sources
            .iter()
            .map(|source| (source.name.clone(), source.text.clone().into_bytes()))
            .collect(),
        sources: sources.iter().map(|source| source.name.clone()).collect(),
        ..Staged::default()
    };
    let mut setting = bench.setting.clone();
    // A student's own code may import another version of JUnit than the suite's.
    let own = Vec::from_iter(bench.own.iter().map(|file| File {
        name: file.name.clone(),
        bytes: file.text.clone().into(),
    }));
    let more = junit::find(&Vec::from_iter(&own)).unwrap_or_default().paths;
    let class_path = setting.variables.fill("{junit}:{libraries}")
        + &String::from_iter(more.iter().map(|jar| format!(":{}", jar.display())));
    setting.read.extend(
        more.iter()
            .filter_map(|jar| jar.parent().map(Path::to_owned)),
    );
    setting.variables = setting
        .variables
        .with("libraries", class_path)
        .with_list("sources", staged.sources.clone());
    if bench
        .builder
        .compile_quickly(&setting, &staged, folder)
        .is_some()
    {
        return Ok(None);
    }
    // A failed try may leave classes behind, and the tests' sources are not for the student's code to read.
    let draft = bench.builder.cache.temporary()?;
    write_files(
        draft.path(),
        staged
            .files
            .iter()
            .map(|(name, bytes)| (name, bytes.as_slice())),
    )?;
    let rejection = bench.compile(&setting, &setting.language.build, draft.path())?;
    if rejection.is_none() {
        let made = crate::problem::read_whole_folder(draft.path())?;
        let classes = made.iter().filter(|file| file.name.ends_with(".class"));
        write_files(
            folder,
            classes.map(|file| (&file.name, file.bytes.as_slice())),
        )?;
    }
    Ok(rejection)
}

pub static FRAMEWORKS: [TestFramework; 1] = [TestFramework {
    name: "JUnit",
    keys: &["junit", "junit4", "junit5"],
    stored_name: "Junit",
    endings: &["java"],
    test_pattern: LinePattern::new(r"\borg\.junit\.|\bjunit\.framework\."),
    telltale_words: &["junit"],
    evidence: TestFramework::evidence_of_tests,
    is_support_file: is_junits_own,
    system_packages: &["junit4", "junit5"],
    doctor_rows: &[
        ("JUnit 4", "A.java", "import org.junit.Test;"),
        ("JUnit 5", "A.java", "import org.junit.jupiter.api.Test;"),
    ],
    runner: &Java,
}];

fn is_junits_own(name: &str) -> bool {
    let makers = ["junit", "hamcrest", "opentest4j", "apiguardian", "assertj"];
    makers.iter().any(|maker| name.starts_with(maker))
}

/// The tests are built from sources alone. So a class file is dropped where a source declares that class, and
/// is an error otherwise.
fn drop_classes(files: &mut Vec<File>, expected: &[File], folder: &Path) -> Result<()> {
    let classes = Vec::from_iter(files.extract_if(.., |file| extension(&file.name) == "class"));
    let sources = files.iter().chain(expected);
    let sources = sources.filter(|file| extension(&file.name) == "java");
    let texts = Vec::from_iter(sources.map(|file| String::from_utf8_lossy(&file.bytes)));
    let is_declared = |class: &File| {
        let name = stem(&class.name).split('$').next().unwrap_or_default();
        let declaration = crate::text::pattern(&format!(
            r"\b(class|interface|enum|record)\s+{}\b",
            regex::escape(name)
        ));
        texts.iter().any(|text| declaration.is_match(text))
    };
    match classes.iter().find(|class| !is_declared(class)) {
        Some(class) => Err(usage!(
            "{}: a compiled class cannot be used here; add its source, put it into a jar in lib/, or remove it",
            folder.join(&class.name).display()
        )),
        None => Ok(()),
    }
}

impl Runner for Java {
    fn check_files(&self, files: &mut Vec<File>, expected: &[File], folder: &Path) -> Result<()> {
        drop_classes(files, expected, folder)
    }

    fn readable_names(&self, file: &File) -> Vec<String> {
        vec![
            base_name(&file.name).to_owned(),
            format!("{}.class", stem(&file.name)),
        ]
    }

    fn find(&self, _: &Builder, _: &Setting, _: &Framework, files: &[&File]) -> Result<Found> {
        junit::find(files)
    }

    fn prepare(&self, bench: &mut SuiteBuild) -> Result<()> {
        bench
            .own
            .iter_mut()
            .filter(|file| file.name.ends_with(".java"))
            .for_each(name_after_class);
        let is_foreign = |file: &&File| ["kt", "groovy", "scala"].contains(&extension(&file.name));
        if let Some(file) = bench.suite.files.iter().find(is_foreign) {
            return Err(usage!(
                "suite/{}: only Java is compiled for JUnit; remove it, or give commands of your own under [suite]",
                file.name
            ));
        }
        junit::prepare(bench)
    }

    fn build(&self, bench: &SuiteBuild, folder: &Path) -> Result<Built> {
        let mut own = Vec::from_iter(
            bench
                .own
                .iter()
                .filter(|file| file.name.ends_with(".java"))
                .cloned(),
        );
        move_to_expected_package(&mut own, &sources_of(&bench.suite.expected));
        let (mut tests, mut unbuilt) = (sources_of(&bench.suite.files), Vec::new());
        // What javac said of the student's files that were left out, so that the tests of their other classes can run.
        let mut own_errors: Option<String> = None;
        let mut placeholders = placeholders_for_lacking(bench, &own, &tests);
        while let Some(words) = compile(
            bench,
            &Vec::from_iter(tests.iter().chain(&own).chain(&placeholders)),
            folder,
        )? {
            let program = Program {
                data: Vec::new(),
                language: String::new(),
                files: own.clone(),
            };
            if let Some(lack) =
                super::broken_promise(bench.target, &bench.target.library_files, &program, &words)
            {
                return Err(fault!("{lack}"));
            }
            let broken = Vec::from_iter(own.extract_if(.., |file| blames(&words, &file.name)));
            placeholders.extend(broken.iter().map(placeholder));
            let broken = broken.len();
            if broken > 0 && !own.is_empty() {
                own_errors.get_or_insert(words);
                continue;
            }
            let failed = Vec::from_iter(tests.extract_if(.., |test| blames(&words, &test.name)));
            let has_no_tests_left = !tests.iter().any(|test| has_tests(bench, test));
            if failed.is_empty() || broken > 0 || own_errors.is_some() && has_no_tests_left {
                return Ok(Built {
                    launches: Vec::new(),
                    unbuilt: vec![bench.unbuilt("", own_errors.unwrap_or(words))],
                });
            }
            for test in failed {
                let start = words.find(&format!("{}:", test.name)).unwrap_or(0);
                let mut is_its = true;
                let lines = words[start..].lines().filter(|line| {
                    is_its = if line.contains(": error: ") {
                        line.starts_with(&test.name)
                    } else {
                        is_its
                    };
                    is_its
                });
                let words = own_errors
                    .clone()
                    .unwrap_or_else(|| Vec::from_iter(lines).join("\n"));
                unbuilt.push(bench.unbuilt(&test.name, words));
            }
            if tests.is_empty() {
                return Ok(Built {
                    launches: Vec::new(),
                    unbuilt,
                });
            }
        }
        // The frameworks come first, so that no class of a student's stands in for one of theirs.
        let class_path = "{junit}:{dir}:{libraries}:.:src/test/resources:src/main/resources";
        let mut launch = words([
            "{home}/bin/java",
            "{jvm}",
            "{heap}",
            "{archive}",
            // Compiling JUnit's own lukewarm code took a quarter of a run. A hot loop gets there within milliseconds.
            "-XX:CompileThresholdScaling=10",
            "-ea",
            "-cp",
            class_path,
            "grader.Suite",
            "{runners}",
        ]);
        launch.extend(class_names(&tests));
        Ok(Built {
            launches: vec![Launch {
                file: String::new(),
                words: launch,
            }],
            unbuilt,
        })
    }
}
