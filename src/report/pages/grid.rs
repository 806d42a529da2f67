//! The cells of the class's table.

use super::{shown, standing};
use crate::model::{Adjustment, AdjustmentKind, Points, ProblemInfo, StudentResult};

pub struct GridCell {
    pub text: String,
    /// What the column sorts by.
    pub value: f64,
    pub class: String,
    pub remark: String,
}

pub fn score_cell(score: Option<Points>, most: Points, remark: String) -> GridCell {
    GridCell {
        text: shown(score),
        value: score.map_or(-1.0, Points::value),
        class: standing(score, most).into(),
        remark,
    }
}

pub fn cells_of(problem: &ProblemInfo, result: Option<&StudentResult>) -> Vec<GridCell> {
    let blank = || GridCell {
        text: "–".into(),
        value: -2.0,
        class: "faint".into(),
        remark: String::new(),
    };
    let tier_cell = |tier: &crate::TierResult| {
        score_cell(
            tier.score,
            tier.max_score,
            tier.first_failure()
                .map(|case| case.verdict.to_string())
                .unwrap_or_default(),
        )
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
    let mut total = result.map_or_else(blank, |result| {
        let remark = match (&result.adjustment, result.status) {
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
