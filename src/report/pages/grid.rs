//! The cells of the table on the class's page, and the keywords that its search box finds rows by.

use std::collections::BTreeSet;

use super::{score_class, shown};
use crate::model::{
    Adjustment, AdjustmentKind, Lateness, Points, ProblemInfo, Status, StudentResult, Verdict,
};

/// One cell of the class's table.
pub struct GridCell {
    pub text: String,
    /// What the column sorts by.
    pub value: f64,
    /// Its CSS classes.
    pub class: String,
    pub remark: String,
    /// The anchor in the result that a click leads to; empty for the result's start.
    pub part: String,
}

pub fn score_cell(score: Option<Points>, most: Points, remark: String) -> GridCell {
    GridCell {
        text: shown(score),
        value: score.map_or(-1.0, Points::value),
        class: score_class(score, most).into(),
        remark,
        part: String::new(),
    }
}

/// One student's cells for one problem: its tiers, its rubric items and its total.
pub fn cells_of(problem: &ProblemInfo, result: Option<&StudentResult>) -> Vec<GridCell> {
    let blank = || GridCell {
        text: "–".into(),
        value: -2.0,
        class: "faint".into(),
        remark: String::new(),
        part: String::new(),
    };
    let tier_cell = |tier: &crate::TierResult| {
        let verdict = tier.first_failure().map(|case| case.verdict.to_string());
        GridCell {
            part: format!("tier{}", tier.tier),
            ..score_cell(tier.score, tier.max_score, verdict.unwrap_or_default())
        }
    };
    let item_cell = |index: usize| {
        let item = result?.items().get(index)?;
        Some(GridCell {
            part: format!("item{}", index + 1),
            ..score_cell(item.score, item.max_score, String::new())
        })
    };
    let mut cells: Vec<GridCell> = problem
        .tiers
        .iter()
        .map(|tier| {
            result
                .and_then(|result| result.tier(tier.tier))
                .map_or_else(blank, tier_cell)
        })
        .collect();
    cells.extend((0..problem.rubric.len()).map(|index| item_cell(index).unwrap_or_else(blank)));
    let mut total = result.map_or_else(blank, |result| {
        let remark = match (&result.graded.adjustment, result.status) {
            (
                Some(Adjustment {
                    kind: AdjustmentKind::Late,
                    ..
                }),
                _,
            ) => {
                format!("late, raw {}", shown(result.raw_score))
            }
            (Some(_), _) => format!("override, raw {}", shown(result.raw_score)),
            (None, _) => result.short_remark(),
        };
        score_cell(result.score, result.max_score, remark)
    });
    total.class += " total";
    cells.push(total);
    cells
}

fn is_missing(result: &StudentResult) -> bool {
    result.status == Status::Missing
}

fn is_late(result: &StudentResult) -> bool {
    match &result.graded.lateness {
        None => result.person.late && !result.graded.time_is_stated && !is_missing(result),
        Some(lateness) => matches!(lateness, Lateness::Late { .. }),
    }
}

fn is_overridden(result: &StudentResult) -> bool {
    let adjustment = result.graded.adjustment.as_ref();
    adjustment.is_some_and(|adjustment| adjustment.kind == AdjustmentKind::Override)
}

/// The states and the verdicts that one student's results have, each with its position among the table's filters.
pub fn states(results: &[StudentResult]) -> Vec<(usize, String)> {
    let any = |test: fn(&StudentResult) -> bool| results.iter().any(test);
    let has_nothing = results.iter().all(is_missing);
    let states = [
        ("with no hand-in", has_nothing),
        ("lacking a problem", any(is_missing) && !has_nothing),
        ("late", any(is_late)),
        ("overridden", any(is_overridden)),
        ("unmarked", any(|result| result.open_marks().is_some())),
        ("unscored", any(|result| result.score.is_none())),
    ];
    let verdicts = failures(results).into_iter();
    let verdicts = verdicts.map(|verdict| (states.len() + verdict as usize, verdict.to_string()));
    let own = (0..).zip(states).filter(|(_, (_, has_it))| *has_it);
    own.map(|(position, (words, _))| (position, words.to_owned()))
        .chain(verdicts)
        .collect()
}

/// More words that a TA may search for to find a verdict.
fn synonyms(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::TimeLimit => "timeout timed out slow",
        Verdict::RuntimeError => "crashes crashed exception",
        Verdict::CompileError => "compiler compilation",
        _ => "",
    }
}

/// The distinct verdicts of the cases that did not pass, apart from skipped ones.
pub fn failures<'r>(results: impl IntoIterator<Item = &'r StudentResult>) -> BTreeSet<Verdict> {
    let verdicts = results
        .into_iter()
        .flat_map(|result| result.cases().map(|(_, case)| case.verdict));
    verdicts
        .filter(|verdict| ![Verdict::Accepted, Verdict::Skipped].contains(verdict))
        .collect()
}

/// One student's states and verdicts, in every word that a TA may search for.
pub fn keywords(results: &[StudentResult]) -> String {
    let states = states(results).into_iter().map(|(_, words)| words);
    let verdicts = failures(results)
        .into_iter()
        .map(|verdict| format!("{verdict} {} {}", verdict.meaning(), synonyms(verdict)));
    let own = results.iter().map(|result| {
        let override_word = result
            .graded
            .override_row
            .as_ref()
            .map_or("", |_| "override");
        format!(
            "{} {} {override_word}",
            result.status.word(),
            result.breach_remark().unwrap_or_default()
        )
    });
    Vec::from_iter(states.chain(verdicts).chain(own)).join(" ")
}
