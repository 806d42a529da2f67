//! Chooses the files that students write in. They come from the problem's `starter/` where it has them, and are
//! generated or left empty otherwise.

use super::Subject;
use crate::{
    build::{StaffDriver, stage::is_source},
    error::Result,
    file_name::{base_name, stem},
    languages::starter,
    model::{Messages, Source, Topic},
    problem::{
        File,
        interface::{Wanted, spellings},
    },
    text,
};

fn default_name(subject: &Subject) -> String {
    let stem = subject.check.default_stem(subject);
    format!("{stem}.{}", subject.language.extensions[0])
}

/// What `grader starter` prints.
pub fn generated(subject: &Subject) -> Result<Source> {
    Ok(Source {
        name: default_name(subject),
        text: starter::in_language(subject.problem, subject.languages, &subject.language.id)?,
    })
}

/// The student's files that a suite or the staff's driver uses. Of a reference, only the names are read.
fn required_names(subject: &Subject) -> Vec<String> {
    let (problem, language) = (subject.problem, subject.language);
    let code_names = |files: &[File]| {
        let names = files.iter().map(|file| file.name.clone());
        Vec::from_iter(names.filter(|name| subject.is_code(name)))
    };
    if let Some(suite) = problem.task.suite() {
        return code_names(&suite.expected);
    }
    let Some(driver) = StaffDriver::in_language(language, &subject.staff_driver) else {
        return Vec::new();
    };
    let imported = driver.expected_files(&subject.target());
    let in_reference = (problem.staff_programs.solutions.iter())
        .filter(|solution| solution.name.starts_with("reference") && solution.tool.path.is_dir())
        .map(|solution| code_names(&solution.tool.files))
        .find(|names| names.iter().any(|name| is_source(language, name)));
    // A driver names only a header, and the source of that name is required too.
    let mut required = imported.clone();
    for name in in_reference.iter().flatten().map(|name| base_name(name)) {
        let is_related = imported.is_empty() || imported.iter().any(|own| stem(own) == stem(name));
        if is_related && imported.iter().all(|own| own != name) {
            required.push(name.to_owned());
        }
    }
    required.retain(|name| !is_given(subject, name));
    required
}

fn is_given(subject: &Subject, name: &str) -> bool {
    let mut given = subject.given_files();
    given.any(|file| base_name(&file.name) == base_name(name))
}

/// This language's code in the problem's `starter/`.
fn staff_starter(subject: &Subject) -> Result<Vec<Source>> {
    let problem = subject.problem;
    let mut files = problem.starter_files()?;
    files.retain(|file| subject.is_code(&file.name) && !is_given(subject, &file.name));
    let source = |file: &File| Source {
        name: match problem.task.suite() {
            Some(_) => file.name.clone(),
            None => base_name(&file.name).to_owned(),
        },
        text: text::decode(&file.bytes),
    };
    Ok(files.iter().map(source).collect())
}

/// Whether a file could be the main one, and how much of what the problem asks for it has.
fn rank_as_main(subject: &Subject, source: &Source) -> (bool, usize) {
    let outline = subject.language.outline(&source.text);
    match subject.problem.wanted() {
        Wanted::Class(class) => (outline.find(&class).is_some(), 0),
        Wanted::Functions(names) => {
            let names = Vec::from_iter(names.iter().flat_map(|name| spellings(name)));
            let defined = outline.signatures.iter().filter(|own| own.has_body);
            let defined = defined.filter(|own| names.contains(&own.name)).count();
            (defined > 0, defined)
        }
        Wanted::Program => (
            is_source(subject.language, &source.name),
            outline.mains.len() + usize::from(outline.runs),
        ),
    }
}

/// The files that students write in, with the main one first.
pub fn own_files(subject: &Subject, told: &mut Messages) -> Result<Vec<Source>> {
    let (mut own, task) = (staff_starter(subject)?, &subject.problem.task);
    if task.suite().is_none() && task.driver.is_empty() {
        own.sort_by_cached_key(|source| std::cmp::Reverse(rank_as_main(subject, source)));
        return match own.first() {
            Some(first) if rank_as_main(subject, first).0 => Ok(own),
            _ => Ok(vec![generated(subject)?]),
        };
    }
    let profile = subject.check.profile();
    let mut lacking = required_names(subject);
    if lacking.is_empty() && own.is_empty() {
        lacking.push(default_name(subject));
    }
    // A starter's file takes the path at which it is required.
    lacking.retain(|name| {
        let written = own.iter_mut().find(|own| {
            own.name == *name
                || base_name(&own.name) == base_name(name)
                    && profile.folder_module != Some(stem(name))
        });
        written.map(|own| own.name = name.clone()).is_none()
    });
    if !lacking.is_empty() {
        told.warnings.push(Topic::HandoutFiles.warning(format!(
            "students start from an empty {}; to give them more, put it in {}",
            text::listed(&lacking),
            subject.problem.folder.join("starter/").display()
        )));
    }
    own.extend(lacking.into_iter().map(|name| Source {
        name,
        text: profile.placeholder.into(),
    }));
    Ok(own)
}
