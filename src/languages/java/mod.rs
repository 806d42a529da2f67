//! Java: its driver finds the methods by reflection.

pub mod handout;
mod junit;
mod libraries;
pub mod rules;
mod snippet;
mod stacks;
mod suite;
pub mod syntax;

use std::collections::BTreeSet;

use super::{
    Linking, Modules,
    built_in::{
        BuiltIn, Calls, Exceptions, Packages, ProjectFiles, SupportFiles, not_found_in_layout,
    },
    snippet::{Phrases, Start},
};
use crate::{
    build::{
        Builder, Target,
        compile::Setting,
        stacks::StackReader,
        stage::{Staging, lacks_class, safe_path},
        suite::framework::TestFramework,
    },
    error::Result,
    file_name::stem,
    handout::SelfCheck,
    model::{Program, Source},
    problem::{
        File, Problem,
        interface::{Interface, Wanted, spellings},
    },
    rules::Vocabulary,
    syntax::{Grammar, Outline},
};
use syntax::GRAMMAR;

use libraries::{broken_promise, library_files};

pub struct Java;

static MODULES: Modules = Modules {
    linking: Linking::Classes,
    // A string names a class only to reflection, or to a second JVM.
    loader_words: &["forName", "loadClass", "ProcessBuilder", "exec"],
    ..Modules::PLAIN
};

impl BuiltIn for Java {
    fn definition(&self) -> &'static str {
        include_str!("definition.toml")
    }

    fn modules(&self) -> &'static Modules {
        &MODULES
    }

    fn system_packages(&self) -> &'static [&'static str] {
        &["default-jdk-headless"]
    }

    fn calls(&self) -> Option<&'static dyn Calls> {
        Some(&Java)
    }

    fn frameworks(&self) -> &'static [TestFramework] {
        &suite::FRAMEWORKS
    }

    fn project_files(&self) -> &'static ProjectFiles {
        &ProjectFiles {
            configuration: &[
                "pom.xml",
                "build.gradle",
                "settings.gradle",
                "junit-platform.properties",
                "*.jar",
            ],
            plugin_paths: &["META-INF/"],
            library_endings: &["jar"],
            compiled_endings: &["class"],
            build_folders: &[".gradle", "/target"],
        }
    }

    fn stack_reader(&self) -> Option<StackReader> {
        Some(StackReader::Printed(stacks::read))
    }

    fn library_files(&self, target: &Target) -> Vec<File> {
        library_files(target)
    }

    fn prepare<'a>(
        &self,
        builder: &Builder<'a>,
        setting: Setting<'a>,
        target: &Target,
    ) -> Result<Setting<'a>> {
        builder.with_java_libraries(setting, target)
    }

    fn lacking_library(&self, target: &Target, program: &Program, errors: &str) -> Option<String> {
        broken_promise(target, &target.library_files, program, errors)
    }

    fn add_empty_main(&self, sources: &mut Vec<Source>) {
        sources.push(Source {
            name: "GraderMain.java".into(),
            text: "class GraderMain { public static void main(String[] words) {} }".into(),
        });
    }

    /// Only a class in a package can be out of another's sight.
    fn doubt_about_build(&self, program: &Program, errors: &str) -> Option<String> {
        let outlines = program
            .files
            .iter()
            .map(|file| Outline::parse(&GRAMMAR, &file.text));
        for outline in outlines.filter(|outline| !outline.package.is_empty()) {
            let package = format!("package {}", outline.package.join("."));
            if errors.contains(&format!("{package} does not exist")) {
                return Some(not_found_in_layout(&package));
            }
            for class in outline.types.iter().filter(|own| own.scopes.is_empty()) {
                let is_missed = |kind| errors.contains(&format!("symbol: {kind} {} ", class.name));
                if is_missed("class") || is_missed("variable") {
                    return Some(not_found_in_layout(&format!("class {}", class.name)));
                }
            }
        }
        None
    }

    fn more_packages(&self, problem: &Problem) -> Packages {
        let promises_json = problem
            .task
            .libraries
            .iter()
            .any(|library| library.package == "org.json.simple");
        Packages {
            system: Vec::from_iter(promises_json.then_some("libjson-simple-java")),
            ..Packages::default()
        }
    }

    fn grammar(&self) -> &'static Grammar {
        &GRAMMAR
    }

    fn empty_program(&self) -> &'static str {
        "import java.util.Scanner;\n\npublic class Main {\n    public static void main(String[] args) {\n        Scanner in = new Scanner(System.in);\n    }\n}\n"
    }

    fn vocabulary(&self) -> &'static Vocabulary {
        &rules::VOCABULARY
    }

    fn self_check(&self) -> Option<&'static dyn SelfCheck> {
        Some(&handout::Check)
    }

    fn support_files(&self) -> SupportFiles {
        &[
            ("Driver.java", include_str!("driver/Driver.java")),
            ("Kind.java", include_str!("driver/Kind.java")),
            ("Parts.java", include_str!("driver/Parts.java")),
            ("Reader.java", include_str!("driver/Reader.java")),
            ("Writer.java", include_str!("driver/Writer.java")),
            ("Calls.java", include_str!("driver/Calls.java")),
            ("Compiler.java", include_str!("driver/Compiler.java")),
        ]
    }

    fn stage(&self, staging: &mut Staging) -> Result<(), String> {
        give_way_to_driver(staging);
        staging.staged.entry = entry(&mut staging.sources, staging.interface)?;
        if staging.driver_files > 0 {
            for class in staff_classes(staging) {
                staging.staged.entry += &format!(",{class}");
            }
        }
        Ok(())
    }

    fn greets(&self) -> bool {
        true
    }
}

impl Calls for Java {
    fn starter(&self, start: &Start) -> String {
        snippet::starter(start)
    }

    fn phrases(&self) -> &'static dyn Phrases {
        &Java
    }

    fn speed(&self) -> u32 {
        3
    }

    fn exceptions(&self) -> Exceptions {
        Exceptions::Named
    }
}

/// The full names of the outermost classes in some sources.
fn class_names(sources: &[Source]) -> Vec<String> {
    let of_source = |source: &Source| {
        let outline = Outline::parse(&GRAMMAR, &source.text);
        let outermost = outline.types.iter().filter(|class| class.scopes.is_empty());
        Vec::from_iter(outermost.map(|class| {
            [&outline.package[..], std::slice::from_ref(&class.name)]
                .concat()
                .join(".")
        }))
    };
    sources.iter().flat_map(of_source).collect()
}

/// Those of the staff's driver and of `lib/`. Their `assert` statements are switched on, since a driver may test with them.
fn staff_classes(staging: &Staging) -> Vec<String> {
    let lib = suite::sources_of(staging.lib.iter().map(|lib| &lib.file));
    let (driver, own) = staging.sources.split_at(staging.driver_files);
    let (mut of_lib, own) = (class_names(&lib), class_names(own));
    of_lib.retain(|class| !own.contains(class));
    // A compact source file's class is named by the entry alone.
    let start = vec![staging.staged.entry.clone()];
    [start, class_names(driver), of_lib].concat()
}

/// javac wants a public class in a file of its name.
fn entry(sources: &mut [Source], interface: Option<&Interface>) -> Result<String, String> {
    let outlines: Vec<Outline> = sources
        .iter()
        .map(|source| Outline::parse(&GRAMMAR, &source.text))
        .collect();
    let binary_name = |outline: &Outline, nesting: &[String]| {
        [&outline.package[..], &[nesting.join("$")]]
            .concat()
            .join(".")
    };
    let entry = match interface.map(Interface::wanted) {
        Some(Wanted::Class(class)) => {
            let class = outlines[0]
                .find(&class)
                .ok_or_else(|| lacks_class(&sources[0], &class))?;
            binary_name(
                &outlines[0],
                &[&class.scopes[..], std::slice::from_ref(&class.name)].concat(),
            )
        }
        Some(wanted) => {
            let names = Vec::from_iter(wanted.functions().iter().flat_map(|name| spellings(name)));
            let mut owners = Vec::new();
            for outline in &outlines {
                let own = outline
                    .signatures
                    .iter()
                    .filter(|own| names.contains(&own.name));
                let declared = |scopes: &[String]| {
                    outline
                        .types
                        .iter()
                        .any(|class| scopes.split_last() == Some((&class.name, &class.scopes[..])))
                };
                owners.extend(
                    own.filter(|own| declared(&own.scopes))
                        .map(|own| binary_name(outline, &own.scopes)),
                );
            }
            // For the message that says what the code has.
            let outermost = outlines[0]
                .types
                .iter()
                .filter(|class| class.scopes.is_empty());
            owners.extend(
                outermost.map(|class| binary_name(&outlines[0], std::slice::from_ref(&class.name))),
            );
            let mut seen = BTreeSet::new();
            owners.retain(|owner| seen.insert(owner.clone()));
            Some(owners.join(","))
                .filter(|owners| !owners.is_empty())
                .ok_or_else(|| {
                    format!(
                        "{}: there is no class to hold the functions",
                        sources[0].name
                    )
                })?
        }
        None => {
            // As the `java` command would, prefer the class that the file is about.
            let is_public =
                |name: &String| outlines[0].find(name).is_some_and(|class| class.is_public);
            let rank = |scopes: &Vec<String>| {
                (
                    scopes.len(),
                    !scopes.iter().any(is_public),
                    *scopes != ["Main"],
                )
            };
            let mains = outlines[0].mains.iter().map(|main| main.scopes.clone());
            let mut scopes = mains
                .min_by_key(rank)
                .ok_or_else(|| format!("{}: there is no main method", sources[0].name))?;
            if scopes.is_empty() {
                // A compact source's class is named after its file, and `Main-1` is no name for one.
                let is_taken = outlines
                    .iter()
                    .any(|outline| outline.find("Main").is_some());
                scopes.push(if is_taken { "CompactSource" } else { "Main" }.to_owned());
                sources[0].name = format!("{}.java", scopes[0]);
            }
            binary_name(&outlines[0], &scopes)
        }
    };
    let mut taken: Vec<String> = Vec::new();
    for (source, outline) in sources.iter_mut().zip(&outlines) {
        let public = outline
            .types
            .iter()
            .find(|declared| declared.is_public && declared.scopes.is_empty())
            .filter(|_| outline.mains.iter().all(|main| !main.scopes.is_empty()));
        let name = safe_path(&format!(
            "{}.java",
            public.map_or(stem(&source.name), |public| &public.name)
        ));
        source.name = if taken.contains(&name) {
            format!("{}/{name}", taken.len())
        } else {
            name
        };
        taken.push(source.name.clone());
    }
    Ok(entry)
}

/// Keeps the lines' numbers.
fn blank(text: &mut String, span: std::ops::Range<usize>) {
    let blanks = String::from_iter(
        text[span.clone()]
            .bytes()
            .map(|byte| if byte == b'\n' { '\n' } else { ' ' }),
    );
    text.replace_range(span, &blanks);
}

/// The driver's classes take the place of the student's of those names, and a package that it does not know goes.
/// So does one from which a class of `lib/` could not be seen.
fn give_way_to_driver(staging: &mut Staging) {
    let (driver, own) = staging.sources.split_at_mut(staging.driver_files);
    let unpackaged = staging
        .lib
        .iter()
        .filter(|lib| lib.file.name.ends_with(".java") && !lib.file.name.contains('/'));
    let lib = Vec::from_iter(
        unpackaged
            .filter(|lib| {
                !String::from_utf8_lossy(&lib.file.bytes)
                    .lines()
                    .any(|line| line.starts_with("package "))
            })
            .map(|lib| stem(&lib.file.name)),
    );
    if driver.is_empty() && lib.is_empty() {
        return;
    }
    let outline = |source: &Source| Outline::parse(&GRAMMAR, &source.text);
    let (ours, theirs) = (
        Vec::from_iter(driver.iter().map(outline)),
        Vec::from_iter(own.iter().map(outline)),
    );
    let needs_lib = |class: &&str| {
        theirs.iter().any(|own| own.words.contains(*class))
            && theirs.iter().all(|own| own.find(class).is_none())
    };
    if driver.is_empty() && !lib.iter().any(needs_lib) {
        return;
    }
    let packages = theirs
        .iter()
        .filter(|outline| !outline.package.is_empty())
        .map(|outline| outline.package.join("."));
    let unknown = Vec::from_iter(packages.filter(|package| {
        driver.iter().all(|file| {
            !file.text.contains(&format!("{package}."))
                && !file.text.contains(&format!("package {package};"))
        })
    }));
    for (source, outline) in own.iter_mut().zip(&theirs) {
        let is_taken = |name: &str| {
            ours.iter()
                .any(|ours| ours.find(name).is_some_and(|class| class.scopes.is_empty()))
        };
        for class in outline
            .types
            .iter()
            .filter(|class| class.scopes.is_empty() && is_taken(&class.name))
        {
            blank(&mut source.text, class.span.clone());
        }
        for package in unknown.iter().map(|package| regex::escape(package)) {
            let mention = crate::text::pattern(&format!(
                r"\bpackage\s+{package}\s*;|\bimport\s+{package}\.(\w+|\*)\s*;"
            ));
            for span in Vec::from_iter(mention.find_iter(&source.text).map(|found| found.range())) {
                blank(&mut source.text, span);
            }
        }
    }
}
