//! Builds a hand-in with JUnit tests. A file that does not compile, the student's or the suite's, is left out and the
//! rest is compiled again, so that the other tests still run.

use std::{collections::BTreeSet, path::Path};

use super::{
    Java, junit,
    placeholders::{placeholder, placeholders_for_lacking},
    staging::class_names,
    syntax::GRAMMAR,
};
use crate::{
    build::{
        Builder,
        builder::write_files,
        compile::CommandContext,
        stage::Staged,
        suite::{InstalledFramework, Launch, SuiteBuild, SuiteOutput, blames, words},
    },
    error::{Result, fault, usage},
    file_name::{base_name, extension, stem},
    languages::framework::{LinePattern, Runner, TestFramework},
    model::{Program, Source},
    problem::{File, suite::Framework},
    syntax::Outline,
    text,
};

/// Decodes the Java sources among these files, without `module-info.java`.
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

/// Moves the student's classes into the reference's package, if each side has just one. An IDE may have chosen another,
/// where the tests would not find them. Lines keep their numbers.
fn move_to_expected_package(student_sources: &mut [Source], expected: &[Source]) {
    let packages = BTreeSet::from_iter(expected.iter().map(package_of));
    let student_packages = BTreeSet::from_iter(student_sources.iter().map(package_of));
    let (Some(wanted), Some(given)) = (packages.first(), student_packages.first()) else {
        return;
    };
    if packages.len() > 1 || student_packages.len() > 1 || wanted == given {
        return;
    }
    let given = regex::escape(given);
    let mention = text::pattern(&format!(
        r"\bpackage +{given} *;|\bimport +{given}\.(\w+|\*) *;"
    ));
    for source in student_sources {
        let declaration = if wanted.is_empty() {
            String::new()
        } else {
            format!("package {wanted}; ")
        };
        source.text = declaration + &mention.replace_all(&source.text, "");
    }
}

/// Renames a source after its public class, as javac requires.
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

fn has_tests(suite_build: &SuiteBuild, source: &Source) -> bool {
    let mut files = suite_build.suite.files.iter();
    files.any(|file| file.name == source.name && suite_build.suite.framework.has_tests(file))
}

/// Compiles the sources, and puts only their classes into `folder`. Returns javac's errors if that fails.
fn compile(suite_build: &SuiteBuild, sources: &[&Source], folder: &Path) -> Result<Option<String>> {
    let staged = Staged {
        files: sources
            .iter()
            .map(|source| (source.name.clone(), source.text.clone().into_bytes()))
            .collect(),
        sources: sources.iter().map(|source| source.name.clone()).collect(),
        ..Staged::default()
    };
    let mut setting = suite_build.setting.clone();
    // A student's own code may import another version of JUnit than the suite's.
    let student_sources = Vec::from_iter(suite_build.own.iter().map(|file| File {
        name: file.name.clone(),
        bytes: file.text.clone().into(),
    }));
    let more = junit::find(&Vec::from_iter(&student_sources))
        .unwrap_or_default()
        .paths;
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
    if suite_build
        .builder
        .try_fast_path(&setting, &staged, folder)
        .is_some()
    {
        return Ok(None);
    }
    // A failed try may leave classes behind, and the tests' sources are not for the student's code to read.
    let draft = suite_build.builder.cache.temporary()?;
    write_files(
        draft.path(),
        staged
            .files
            .iter()
            .map(|(name, bytes)| (name, bytes.as_slice())),
    )?;
    let rejection = suite_build.compile(&setting, &setting.language.build, draft.path())?;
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
    is_support_file: is_junit_file,
    system_packages: &["junit4", "junit5"],
    doctor_rows: &[
        ("JUnit 4", "A.java", "import org.junit.Test;"),
        ("JUnit 5", "A.java", "import org.junit.jupiter.api.Test;"),
    ],
    runner: &Java,
}];

/// Whether a file is JUnit's own, or of a library that comes with it.
fn is_junit_file(name: &str) -> bool {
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

    fn find(
        &self,
        _: &Builder,
        _: &CommandContext,
        _: &Framework,
        files: &[&File],
    ) -> Result<InstalledFramework> {
        junit::find(files)
    }

    fn prepare(&self, suite_build: &mut SuiteBuild) -> Result<()> {
        suite_build
            .own
            .iter_mut()
            .filter(|file| file.name.ends_with(".java"))
            .for_each(name_after_class);
        let is_foreign = |file: &&File| ["kt", "groovy", "scala"].contains(&extension(&file.name));
        if let Some(file) = suite_build.suite.files.iter().find(is_foreign) {
            return Err(usage!(
                "suite/{}: only Java is compiled for JUnit; remove it, or give commands of your own under [suite]",
                file.name
            ));
        }
        junit::prepare(suite_build)
    }

    fn build(&self, suite_build: &SuiteBuild, folder: &Path) -> Result<SuiteOutput> {
        let mut student_sources = Vec::from_iter(
            suite_build
                .own
                .iter()
                .filter(|file| file.name.ends_with(".java"))
                .cloned(),
        );
        move_to_expected_package(
            &mut student_sources,
            &sources_of(&suite_build.suite.expected),
        );
        let (mut tests, mut unbuilt) = (sources_of(&suite_build.suite.files), Vec::new());
        // The errors in the student's files that were left out. The tests of their other classes can still run.
        let mut student_errors: Option<String> = None;
        let mut placeholders = placeholders_for_lacking(suite_build, &student_sources, &tests);
        while let Some(errors) = compile(
            suite_build,
            &Vec::from_iter(tests.iter().chain(&student_sources).chain(&placeholders)),
            folder,
        )? {
            let program = Program {
                tests: None,
                data: Vec::new(),
                language: String::new(),
                files: student_sources.clone(),
            };
            if let Some(message) = super::missing_library_error(
                suite_build.target,
                &suite_build.target.library_files,
                &program,
                &errors,
            ) {
                return Err(fault!("{message}"));
            }
            let broken =
                Vec::from_iter(student_sources.extract_if(.., |file| blames(&errors, &file.name)));
            placeholders.extend(broken.iter().map(placeholder));
            let broken = broken.len();
            if broken > 0 && !student_sources.is_empty() {
                student_errors.get_or_insert(errors);
                continue;
            }
            let failed = Vec::from_iter(tests.extract_if(.., |test| blames(&errors, &test.name)));
            let has_no_tests_left = !tests.iter().any(|test| has_tests(suite_build, test));
            if failed.is_empty() || broken > 0 || student_errors.is_some() && has_no_tests_left {
                return Ok(SuiteOutput {
                    launches: Vec::new(),
                    unbuilt: vec![suite_build.unbuilt("", student_errors.unwrap_or(errors))],
                });
            }
            for test in failed {
                let start = errors.find(&format!("{}:", test.name)).unwrap_or(0);
                let mut is_about_test = true;
                let lines = errors[start..].lines().filter(|line| {
                    if line.contains(": error: ") {
                        is_about_test = line.starts_with(&test.name);
                    }
                    is_about_test
                });
                let errors = student_errors
                    .clone()
                    .unwrap_or_else(|| Vec::from_iter(lines).join("\n"));
                unbuilt.push(suite_build.unbuilt(&test.name, errors));
            }
            if tests.is_empty() {
                return Ok(SuiteOutput {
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
            // Without this, the JIT spends a quarter of a run on JUnit's own code. A hot loop is still compiled within
            // milliseconds.
            "-XX:CompileThresholdScaling=10",
            "-ea",
            "-cp",
            class_path,
            "grader.Suite",
            "{runners}",
        ]);
        launch.extend(class_names(&tests));
        Ok(SuiteOutput {
            launches: vec![Launch {
                file: String::new(),
                words: launch,
            }],
            unbuilt,
        })
    }
}
