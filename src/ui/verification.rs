//! The text of `grader verify`: a matrix of which cases catch which solution, and the findings.

use console::style;

use super::{score, table};
use crate::{
    model::{CaseResult, Finding, StudentResult, Topic, Verdict},
    text::{visible, visible_line},
};

pub const LEGEND: &str = "One mark a case, in order: . AC   W WA   T TLE   M MLE   O OLE   R RE   C CE   - skipped   ! JE";

fn marks(cases: &[CaseResult]) -> String {
    let mark = |case: &CaseResult| match case.verdict {
        Verdict::Accepted => ".".into(),
        Verdict::Skipped => "-".into(),
        Verdict::JudgeError => "!".into(),
        other => other.to_string()[..1].to_owned(),
    };
    cases.iter().map(mark).collect()
}

/// A row for each of one problem's solutions, with a mark for each case. The key below it names the cases of each
/// column.
pub fn matrix(results: &[StudentResult]) -> String {
    let Some(first) = results.first() else {
        return String::new();
    };
    let groups = |result: &StudentResult| {
        let samples = (!first.judged.samples.is_empty())
            .then(|| ("samples".to_owned(), result.judged.samples.clone()));
        samples
            .into_iter()
            .chain(
                result
                    .tiers
                    .iter()
                    .map(|tier| (format!("tier {}", tier.tier), tier.cases.clone())),
            )
            .collect::<Vec<_>>()
    };
    let row = |result: &StudentResult| {
        let marks = groups(result).into_iter().map(|(_, cases)| marks(&cases));
        [visible_line(&result.student), score(result.score)]
            .into_iter()
            .chain(marks)
            .collect()
    };
    let header = [visible_line(&first.problem), "score".into()]
        .into_iter()
        .chain(groups(first).into_iter().map(|(title, _)| title))
        .collect();
    let key = groups(first).into_iter().map(|(title, cases)| {
        let names: Vec<&str> = cases.iter().map(|case| case.name.as_str()).collect();
        style(format!("{title}: {}", visible_line(names.join(" "))))
            .dim()
            .to_string()
    });
    [table(header, results.iter().map(row).collect(), 1..2)]
        .into_iter()
        .chain(key)
        .collect::<Vec<_>>()
        .join("\n")
        + "\n"
}

pub fn finding(finding: &Finding) -> String {
    let text = visible(format!("{}: {}", finding.problem, finding.message));
    if finding.fails {
        format!("{} {text}", style("FAIL").red().bold())
    } else {
        format!(
            "{} {}",
            style("warning:").yellow().bold(),
            Topic::WeakProblem.warning(text)
        )
    }
}
