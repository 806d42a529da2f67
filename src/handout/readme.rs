//! The handout's README. It says where to write and how to run the samples, and what a pass does not prove.

use super::{Instructions, Subject};
use crate::{model::Source, problem::File, text::listed};

/// The sentence that lists what only the grader checks. `left_out` are the samples that the check does not run.
pub fn not_checked(subject: &Subject, left_out: &[String]) -> String {
    let (problem, language) = (subject.problem, subject.language);
    let limits = problem.limits_for(&language.id);
    let mut items = Vec::from_iter(left_out.iter().map(|name| format!("the sample {name}")));
    items.push("the cases that count".into());
    items.push(match problem.allowance.derive_time {
        Some(_) => "the time limit".into(),
        None => format!("the time limit ({} s)", limits.seconds()),
    });
    items.push(format!("the memory limit ({} MiB)", limits.memory_mib));
    if let Some(size) = problem.task.code_limit_kib {
        items.push(format!("the size of your code ({size} KiB)"));
    }
    if problem.judging.rules.is_some() {
        items.push("the rules on what your code may use".into());
    }
    if problem.judging.has_prompts {
        items.push("that you print nothing but the answer and prompts, each on the line where your program waits".into());
    }
    if problem
        .samples
        .iter()
        .any(|case| case.setup.stderr.is_some())
    {
        items.push("the text on standard error".into());
    }
    let has_sanitizers = subject.target().sanitized().sanitizes(language);
    if has_sanitizers && problem.cases().any(|(_, case)| case.sanitizes) {
        items.push("memory errors and leaks".into());
    }
    format!("Not checked here: {}.", items.join(", "))
}

/// Joins the words of a command, with quotes round those that a shell would split or expand.
pub fn quoted_words<'w>(words: impl IntoIterator<Item = &'w str>) -> String {
    let is_plain = |letter: char| letter.is_alphanumeric() || "-_=+./,:".contains(letter);
    let quote = |word: &str| match word.chars().all(is_plain) {
        true => word.to_owned(),
        false => format!("\"{}\"", word.replace('"', "\\\"")),
    };
    Vec::from_iter(words.into_iter().map(quote)).join(" ")
}

pub fn for_self_check(subject: &Subject) -> Instructions {
    let profile = subject.check.profile();
    Instructions {
        commands: profile.commands.iter().map(|&line| line.into()).collect(),
        notes: format!(
            "{}\n\nThe check shows where each sample first goes wrong, and exits with 0 only if all pass. It has its own copy of the samples, so changing those in `samples/` changes nothing.",
            profile.needs
        ),
    }
}

pub fn file(subject: &Subject, own: &[Source], how: &Instructions, not_checked: &str) -> File {
    let problem = subject.problem;
    let own = listed(own.iter().map(|own| format!("`{}`", own.name)));
    let mut text = format!(
        "# {}\n\n\
         Write your code in {own}, and keep any helper files beside that. Changes to the other files here do not count, and you need not hand those in.\n\n\
         To try it on the samples, run this here:\n\n```\n{}\n```\n\n{} {not_checked}\n",
        problem.title,
        how.commands.join("\n"),
        how.notes
    );
    if subject.has_calls() {
        text += "\nA sample's `.in` file has one call a line, and its `.ans` file has the answers in order. Keep the starter's names and types, by which the check calls your code.\n";
    }
    if problem.samples.iter().any(|case| case.setup.is_stated) {
        text += "\nA sample's `.toml` file has your program's arguments and exit status, `.files` what it finds in its folder, and `.writes` what it must leave there.\n";
    }
    if !subject.staff_driver.is_empty() {
        text += "\nThe program in `driver/` starts your code, here and when it is graded.\n";
    }
    super::file("README.md", text)
}
