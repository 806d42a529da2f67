//! What students read: the statement, the samples' files and the instructions.

use std::fs;

use super::{Subject, file, program, under};
use crate::{
    error::{AtPath, Result},
    file_name::{extension, stem},
    languages::Driver,
    model::{Source, Told},
    problem::{Case, Exit, File, Problem},
    text::listed,
};

const TEXTS: [&str; 5] = ["md", "tex", "txt", "html", "pdf"];
const PICTURES: [&str; 6] = ["png", "jpg", "jpeg", "gif", "svg", "pdf"];

/// In Markdown, in HTML, or in LaTeX, which may leave out the ending.
fn shows(text: &File, picture: &str) -> bool {
    let bare = picture.rsplit_once('.').map_or(picture, |(bare, _)| bare);
    let [whole, bare] = [picture, bare].map(regex::escape);
    let mention = format!(
        r#"(\]\(|src=")(\./)?{whole}|\\(includegraphics|illustration)\S*?(\[[^\]]*\])?\{{({whole}|{bare})\}}"#
    );
    regex::bytes::Regex::new(&mention).is_ok_and(|mention| mention.is_match(&text.bytes))
}

/// With the pictures that it names. A package keeps slides on the solution in the same folder.
pub fn statement(problem: &Problem, told: &mut Told) -> Result<Vec<File>> {
    let places = [
        ("", "statement"),
        ("statement", "problem"),
        ("problem_statement", "problem"),
    ];
    let mut files = Vec::new();
    for (folder, title) in places {
        let folder = problem.folder.join(folder);
        let entries = walkdir::WalkDir::new(&folder)
            .max_depth(3)
            .sort_by_file_name();
        let paths = entries
            .into_iter()
            .flatten()
            .map(|entry| entry.into_path())
            .filter(|path| path.is_file());
        let names = Vec::from_iter(
            paths.filter_map(|path| Some(path.strip_prefix(&folder).ok()?.to_str()?.to_owned())),
        );
        let read = |name: &String| {
            Ok(file(
                name,
                fs::read(folder.join(name)).reading(&folder.join(name))?,
            ))
        };
        // Between the title and the ending, a language may stand.
        let is_text = |name: &&String| {
            let more = stem(name)
                .strip_prefix(title)
                .filter(|_| !name.contains('/'));
            let is_language = |more: &str| {
                more.is_empty()
                    || more.starts_with('.')
                        && (more.len() == 3 || more.get(3..4) == Some("-") && more.len() == 6)
            };
            TEXTS.contains(&extension(name)) && more.is_some_and(is_language)
        };
        let texts = names
            .iter()
            .filter(is_text)
            .map(read)
            .collect::<Result<Vec<_>>>()?;
        let is_shown = |name: &&String| {
            PICTURES.contains(&extension(name))
                && !is_text(name)
                && texts.iter().any(|text| shows(text, name))
        };
        files.extend(
            names
                .iter()
                .filter(is_shown)
                .map(read)
                .collect::<Result<Vec<_>>>()?,
        );
        let has_comment = |text: &&File| memchr::memmem::find(&text.bytes, b"<!--").is_some();
        told.warnings.extend(texts.iter().filter(has_comment).map(|text| format!("{} has a comment (<!-- -->), which students can read; check that it is no note among staff", text.name)));
        files.extend(texts);
    }
    if files.is_empty() {
        told.warnings.push(format!(
            "the handout has no statement; write {}",
            problem.folder.join("statement.md").display()
        ));
    }
    Ok(files)
}

pub fn sample_name(case: &Case) -> &str {
    case.name.strip_prefix("sample/").unwrap_or(&case.name)
}

fn settings(case: &Case) -> String {
    let args = toml::Value::from(case.setup.args.clone());
    match case.setup.exit {
        Exit::Zero => format!("args = {args}\n"),
        Exit::With(status) => format!("args = {args}\nexit = {status}\n"),
        Exit::NonZero => format!("args = {args}\nexit = \"nonzero\"\n"),
    }
}

pub fn sample_files(problem: &Problem) -> Result<Vec<File>> {
    let mut files = Vec::new();
    for case in problem.samples.iter().filter(|case| case.test.is_none()) {
        let (name, setup) = (format!("samples/{}", sample_name(case)), &case.setup);
        // Messages name a call by its line in this file.
        let input = match case.script {
            Some(_) => crate::text::read(&case.path)?.into_bytes(),
            None => case.input()?.into_owned(),
        };
        files.extend([
            file(format!("{name}.in"), input),
            file(format!("{name}.ans"), case.answer()?),
        ]);
        if !setup.args.is_empty() || setup.exit != Exit::Zero {
            files.push(file(format!("{name}.toml"), settings(case)));
        }
        files.extend(under(&format!("{name}.files"), &setup.files));
        files.extend(under(&format!("{name}.writes"), &setup.writes));
    }
    Ok(files)
}

/// The last words of every check.
pub fn not_checked(subject: &Subject) -> String {
    let (problem, limits) = (
        subject.problem,
        subject.problem.limits_for(&subject.language.id),
    );
    let mut left = vec![
        "the cases that count".to_owned(),
        match problem.allowance.derive_time {
            Some(_) => "the time limit".into(),
            None => format!("the time limit ({} s)", limits.seconds()),
        },
        format!("the memory limit ({} MiB)", limits.memory_mib),
    ];
    let sanitizes = matches!(subject.driver, Driver::C | Driver::Cpp)
        && problem.cases().any(|(_, case)| case.sanitizes);
    left.extend(
        problem
            .task
            .code_limit_kib
            .map(|size| format!("the size of your code ({size} KiB)")),
    );
    left.extend(
        problem
            .judging
            .rules
            .as_ref()
            .map(|_| "the rules on what your code may use".into()),
    );
    left.extend(sanitizes.then(|| "memory errors and leaks".into()));
    format!("Not checked here: {}.", left.join(", "))
}

pub fn readme(subject: &Subject, own: &[Source]) -> File {
    let (problem, own) = (
        subject.problem,
        listed(own.iter().map(|own| format!("`{}`", own.name))),
    );
    let mut paragraphs = vec![
        format!("# {}", problem.title),
        format!(
            "Write your code in {own}, and keep any helper files beside that. Changes to the other files here do not count, and you need not hand those in."
        ),
        "To try it on the samples, run this here:".into(),
        format!("```\n{}\n```", program::commands(subject.driver).join("\n")),
        program::needs(subject.driver).into(),
        format!(
            "The check shows where each sample first goes wrong, and exits with 0 only if all pass. It has its own copy of the samples, so changing those in `samples/` changes nothing. {}",
            not_checked(subject)
        ),
    ];
    if problem.task.interface.is_some() {
        paragraphs.push("A sample's `.in` file has one call a line, and its `.ans` file has the answers in order. Keep the starter's names and types, by which the check calls your code.".into());
    }
    if problem.samples.iter().any(|case| case.setup.is_stated) {
        paragraphs.push("A sample's `.toml` file has your program's arguments and exit status, `.files` what it finds in its folder, and `.writes` what it must leave there.".into());
    }
    if !subject.staff_driver.is_empty() {
        paragraphs
            .push("The program in `driver/` starts your code, here and when it is graded.".into());
    }
    file("README.md", paragraphs.join("\n\n") + "\n")
}
