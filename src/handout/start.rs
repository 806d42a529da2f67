//! The files that students write in, and the problem's files that lie beside them.

use super::Subject;
use crate::{
    build::{StaffDriver, stage::is_source},
    error::Result,
    file_name::{base_name, extension, stem},
    languages::{Driver, Language, Languages, starter},
    model::{Source, Told},
    problem::{
        File, LibFile, Problem,
        interface::{Wanted, snake_case},
    },
    text,
};

fn is_code(language: &Language, name: &str) -> bool {
    is_source(language, name) || language.accompanies(name)
}

pub fn subject<'s>(
    problem: &'s Problem,
    languages: &'s Languages,
    language: &'s Language,
    driver: Driver,
) -> Subject<'s> {
    let is_ours = |name: &str| match extension(name) {
        "jar" | "class" => driver == Driver::Java,
        "o" | "a" | "so" => matches!(driver, Driver::C | Driver::Cpp),
        "rlib" => driver == Driver::Rust,
        "whl" => driver == Driver::Python,
        _ => is_code(language, name) || languages.of_source(name).is_none(),
    };
    let task = &problem.task;
    let is_own_folder = |lib: &LibFile| {
        lib.include
            .as_ref()
            .is_some_and(|code| language.is_called(code))
    };
    let takes_default = !task.lib.iter().any(is_own_folder);
    let is_given = |lib: &&LibFile| {
        let is_in_place = lib
            .include
            .as_ref()
            .is_none_or(|code| code == "default" && takes_default);
        is_ours(&lib.file.name) && (is_in_place || is_own_folder(lib))
    };
    Subject {
        problem,
        languages,
        language,
        driver,
        lib: task.lib.iter().filter(is_given).cloned().collect(),
        staff_driver: task
            .driver
            .iter()
            .filter(|file| is_ours(&file.name))
            .cloned()
            .collect(),
    }
}

/// With the jars that students were promised.
pub fn library(subject: &Subject) -> Vec<File> {
    let mut files = Vec::from_iter(subject.lib.iter().map(|lib| lib.file.clone()));
    for jar in subject.target().java_files {
        if subject.driver == Driver::Java && jar.name.ends_with(".jar") && !files.contains(&jar) {
            files.push(jar);
        }
    }
    files
}

fn usual_name(subject: &Subject) -> String {
    let stem = match (subject.problem.wanted(), subject.driver) {
        (Wanted::Class(class), Driver::Java) => class,
        (Wanted::Program, Driver::Java) if subject.staff_driver.is_empty() => "Main".into(),
        (_, Driver::Java) => "Solution".into(),
        // Under the class's own name, such as `queue`, it could hide a standard module.
        (_, Driver::Python) => "solution".into(),
        (Wanted::Class(class), _) if class != "Check" => snake_case(&class),
        _ => "solution".into(),
    };
    format!("{stem}.{}", subject.language.extensions[0])
}

/// What `grader starter` prints.
pub fn generated(subject: &Subject) -> Result<Source> {
    Ok(Source {
        name: usual_name(subject),
        text: starter::in_language(subject.problem, subject.languages, &subject.language.id)?,
    })
}

/// The files that a suite or a driver uses. Of a reference, only the names are read.
fn used_names(subject: &Subject) -> Vec<String> {
    let (problem, language) = (subject.problem, subject.language);
    let names = |files: &[File]| {
        Vec::from_iter(
            files
                .iter()
                .map(|file| file.name.clone())
                .filter(|name| is_code(language, name)),
        )
    };
    if let Some(suite) = &problem.task.suite {
        return names(&suite.expected);
    }
    let Some(driver) = StaffDriver::of(language, &subject.staff_driver) else {
        return Vec::new();
    };
    let mut used = driver.expected_files(&subject.target());
    let references =
        problem.kit.solutions.iter().filter(|solution| {
            solution.name.starts_with("reference") && solution.tool.path.is_dir()
        });
    let of_reference = references
        .map(|solution| names(&solution.tool.files))
        .find(|names| names.iter().any(|name| is_source(language, name)));
    let imported = used.clone();
    let is_lacking = |name: &String| {
        !imported.contains(name)
            && (imported.is_empty() || imported.iter().any(|own| stem(own) == stem(name)))
    };
    used.extend(
        of_reference
            .iter()
            .flatten()
            .map(|name| base_name(name).to_owned())
            .filter(is_lacking),
    );
    used.retain(|name| !is_given(subject, name));
    used
}

fn is_given(subject: &Subject, name: &str) -> bool {
    let mut given = subject
        .lib
        .iter()
        .map(|lib| &lib.file)
        .chain(&subject.staff_driver);
    given.any(|file| base_name(&file.name) == base_name(name))
}

/// This language's code in the problem's `starter/`.
fn of_staff(subject: &Subject) -> Result<Vec<Source>> {
    let (problem, language) = (subject.problem, subject.language);
    let mut files = problem.starter_files()?;
    files.retain(|file| is_code(language, &file.name) && !is_given(subject, &file.name));
    let source = |file: &File| Source {
        name: match problem.task.suite {
            Some(_) => file.name.clone(),
            None => base_name(&file.name).to_owned(),
        },
        text: text::decode(&file.bytes),
    };
    Ok(files.iter().map(source).collect())
}

/// Those of several that could be the start come first, and of those the ones with the most of the interface.
fn likeness(subject: &Subject, source: &Source) -> (bool, usize) {
    let outline = subject.language.outline(&source.text);
    match subject.problem.wanted() {
        Wanted::Class(class) => (outline.find(&class).is_some(), 0),
        Wanted::Functions(names) => {
            let spellings = Vec::from_iter(
                names
                    .iter()
                    .flat_map(|name| crate::problem::interface::spellings(name)),
            );
            let defined = outline
                .signatures
                .iter()
                .filter(|own| own.has_body && spellings.contains(&own.name))
                .count();
            (defined > 0, defined)
        }
        Wanted::Program => (
            is_source(subject.language, &source.name),
            outline.mains.len() + usize::from(outline.runs),
        ),
    }
}

/// The start comes first.
pub fn own_files(subject: &Subject, told: &mut Told) -> Result<Vec<Source>> {
    let (mut own, task) = (of_staff(subject)?, &subject.problem.task);
    if task.suite.is_none() && task.driver.is_empty() {
        own.sort_by_cached_key(|source| std::cmp::Reverse(likeness(subject, source)));
        let has_start = own.first().is_some_and(|first| likeness(subject, first).0);
        return Ok(if has_start {
            own
        } else {
            vec![generated(subject)?]
        });
    }
    let mut lacking = used_names(subject);
    if lacking.is_empty() && own.is_empty() {
        lacking.push(usual_name(subject));
    }
    lacking.retain(|name| {
        let written = own.iter_mut().find(|own| {
            own.name == *name
                || base_name(&own.name) == base_name(name)
                    && !["__init__", "mod"].contains(&stem(name))
        });
        written.map(|own| own.name = name.clone()).is_none()
    });
    if !lacking.is_empty() {
        told.warnings.push(format!(
            "students start from an empty {}; to give them more, put it in {}",
            text::listed(&lacking),
            subject.problem.folder.join("starter/").display()
        ));
    }
    let text = match subject.driver {
        Driver::Python => "# Your code here.\n",
        _ => "/* Your code here. */\n",
    };
    own.extend(lacking.into_iter().map(|name| Source {
        name,
        text: text.into(),
    }));
    Ok(own)
}
