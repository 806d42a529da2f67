//! Runs a program that prompts, and takes its prompts out of its output.
//!
//! A *prompt* is whatever the program has printed on the line where it waits for input.

use super::{Job, Run};
use crate::{
    build::Mode,
    error::Result,
    judge::job::Process,
    model::{Question, QuestionKind, Verdict},
    problem::Checker,
    sandbox::{Place, Wait},
};

/// The indexes of the two streams in [`Wait::printed`].
const STDOUT: usize = 0;
const STDERR: usize = 1;

/// Removes a line that an editor has printed back from the start of `text`, if it is there.
fn without_echo<'t>(text: &'t [u8], line: &[u8]) -> &'t [u8] {
    let rest = text.strip_prefix(line.strip_suffix(b"\n").unwrap_or(line));
    let rest = rest.and_then(|rest| rest.strip_prefix(b"\r\n").or(rest.strip_prefix(b"\n")));
    rest.unwrap_or(text)
}

/// The text up to the start of its last line. That line is empty if the text ends in a line break.
fn whole_lines(text: &[u8]) -> &[u8] {
    &text[..memchr::memrchr(b'\n', text).map_or(0, |last| last + 1)]
}

/// Returns what was printed to one stream, without the prompts of these waits.
fn without_prompts(printed: &[u8], waits: &[Wait], stream: usize) -> Vec<u8> {
    cut_before_waits(printed, waits, stream, whole_lines)
}

/// As [`without_prompts`], but a prompt may end in a line break.
fn without_prompt_lines(printed: &[u8], waits: &[Wait]) -> Vec<u8> {
    cut_before_waits(printed, waits, STDOUT, |part| {
        whole_lines(part.trim_ascii_end())
    })
}

/// Returns what was printed to one stream, with only what `keep` leaves of the text before each wait.
fn cut_before_waits(
    printed: &[u8],
    waits: &[Wait],
    stream: usize,
    keep: fn(&[u8]) -> &[u8],
) -> Vec<u8> {
    let (mut kept, mut start, mut echoed) = (Vec::new(), 0, None::<&Vec<u8>>);
    for wait in waits.iter().map(Some).chain([None]) {
        let end = wait.map_or(usize::MAX, |wait| wait.printed[stream]);
        let end = end.clamp(start, printed.len());
        let part = &printed[start..end];
        let part = echoed.map_or(part, |line| without_echo(part, line));
        kept.extend(if wait.is_some() { keep(part) } else { part });
        (start, echoed) = (end, wait.and_then(|wait| wait.echoed.as_ref()));
    }
    kept
}

/// A question if a wrong output would be right but for a text at the start of its lines, and the program showed no prompt.
/// A prompt that is not flushed comes out only with the next whole line.
pub fn doubt_about_late_prompts(run: &Run, answer: &[u8]) -> Option<Box<Question>> {
    let [output, answer] = [&run.output[..], answer].map(String::from_utf8_lossy);
    let [output, answer] =
        [&output, &answer].map(|text| Vec::from_iter(text.trim_end().lines().map(str::trim_end)));
    let follows_prompt = |(line, wanted): (&&str, &&str)| {
        let before = line.strip_suffix(wanted);
        before
            .is_some_and(|before| before.is_empty() || before.ends_with([' ', ':', '?', '>', '=']))
    };
    let is_doubtful = run.lacks_prompts
        && output.len() == answer.len()
        && output.iter().zip(&answer).all(follows_prompt);
    let text = "the output is right but for a text at the start of its lines, which may be prompts that were not flushed; set the score if they are";
    is_doubtful.then(|| Question::new(QuestionKind::UnclearResults, text).into())
}

/// The question about an output that is right but for the last line before each wait. One answer serves the class.
pub fn doubt_about_prompt_lines(problem: &str) -> Box<Question> {
    let text = "the output is right but for prompts that end their line; to allow those, set `checker = \"contains\"`";
    Question::new(QuestionKind::ProblemSetting, text)
        .with_subject(format!("prompts {problem}"))
        .confirmed_if("a prompt may not end its line")
        .into()
}

/// Runs the job on a terminal. The run's output and its standard error have no prompts.
pub fn run(job: Job) -> Result<Run> {
    let input = job.case.input()?;
    let execute = |job: Job, grace| {
        let (mut command, folder) = job.command(Mode::Stdio, grace)?;
        command.keep = folder
            .as_ref()
            .map(|folder| Place::Work.with(folder.path()));
        // Line editors then draw nothing but the prompt.
        command.env.push("TERM=dumb".into());
        let streams = job.executable.streams(Mode::Stdio);
        let (finished, waits) =
            job.judge
                .sandbox
                .run_on_terminal(command.clone(), &input, streams)?;
        Job::check_rlimits(&command, &finished)?;
        Ok((finished.facts, (finished, waits, folder)))
    };
    let ((mut finished, waits, folder), is_rerun) =
        job.run_with_fair_timing(execute, |(finished, ..)| finished)?;
    let output = without_prompts(&finished.stdout, &waits, STDOUT);
    // A program may pause at its end, on the line of its answer.
    let answered = Vec::from_iter(waits.iter().take_while(|wait| wait.is_answered).cloned());
    let until_pause = without_prompts(&finished.stdout, &answered, STDOUT);
    let bare = without_prompt_lines(&finished.stdout, &answered);
    let whole = std::mem::replace(&mut finished.stdout, output.clone());
    let log_bytes = finished.log.len();
    // Of a long log, the middle has been left out, so the places of its prompts are not known.
    if waits
        .iter()
        .all(|wait| wait.printed[STDERR] <= finished.log.len())
    {
        finished.log = without_prompts(&finished.log, &waits, STDERR);
    }
    let lacks_prompts = !waits.is_empty() && whole == output && finished.log.len() == log_bytes;
    let mut run = job.interpret(
        Process {
            finished,
            is_rerun,
            folder,
        },
        true,
    )?;
    if let (Some(failure), Checker::BuiltIn(rule)) = (&mut run.failure, &job.case.checker)
        && failure.verdict == Verdict::RuntimeError
        && answered.len() < waits.len()
        && job
            .case
            .answer()
            .is_ok_and(|answer| rule.rejection(&answer, &output).is_none())
    {
        let text = "the output is right, and the program then fails as it waits for more input, as in \"Press Enter to exit\"; set the score if that is allowed";
        failure.doubt = Some(Question::new(QuestionKind::UnclearResults, text).into());
    }
    run.lacks_prompts = lacks_prompts;
    run.without_prompt_lines = (bare != output).then_some(bare);
    run.with_prompts = vec![whole, until_pause];
    run.with_prompts.retain(|reading| *reading != output);
    Ok(run)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// In each row, `|` marks a wait, and `^` one at which a line editor gets the line `5`.
    #[test]
    fn only_the_line_of_each_wait_is_a_prompt() {
        for (session, output) in [
            ("a? |b? |3\n", "3\n"),
            ("Hello\na? |Sum: 3", "Hello\nSum: 3"),
            ("a?\n||3\n", "a?\n3\n"),
            ("3\nAgain? |", "3\n"),
            ("a? ^5\r\n25\n", "25\n"),
            ("a? ^55\n", "55\n"),
            ("a? |5\n", "5\n"),
        ] {
            let (mut printed, mut waits) = (Vec::new(), Vec::new());
            for byte in session.bytes() {
                match byte {
                    b'|' | b'^' => waits.push(Wait {
                        printed: [printed.len(), 0],
                        is_answered: true,
                        echoed: (byte == b'^').then(|| b"5\n".to_vec()),
                    }),
                    _ => printed.push(byte),
                }
            }
            assert_eq!(
                without_prompts(&printed, &waits, STDOUT),
                output.as_bytes(),
                "{session}"
            );
        }
    }
}
