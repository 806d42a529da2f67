//! Maps a Kattis package's test groups and scoring rules onto tiers.
//!
//! A pass-fail problem becomes one tier. A scored one is read by the rules of its format's version, in `legacy_scoring`
//! or `modern_scoring`.

use super::{
    Package, config::Config, data::Folder, legacy_scoring::legacy_tiers,
    modern_scoring::modern_tiers, unsupported,
};
use crate::{
    error::{Result, usage},
    problem::{Case, Problem, Scoring, Tier, Worth},
};

/// The number that stands for the samples in [`Tier::needs`].
pub(super) const SAMPLES: usize = 0;
/// The keys that show a group to be scored by the rules of the 2025-09 format.
pub(super) const MODERN_KEYS: [&str; 3] = ["max_score", "score_aggregation", "scoring"];
pub(super) const SCORES: std::ops::RangeInclusive<f64> = 0.0..=1e9;

/// Makes a tier of a group. The group's path becomes the title, and case names become relative to it.
pub(super) fn tier(
    number: usize,
    folder: &Folder,
    points: f64,
    scoring: Scoring,
    cases: Vec<Case>,
) -> Tier {
    Tier {
        title: folder.name.clone(),
        points,
        scoring,
        cases: named_under(folder, cases),
        ..Tier::plain(number)
    }
}

/// Makes the cases' names relative to the folder.
fn named_under(folder: &Folder, mut cases: Vec<Case>) -> Vec<Case> {
    for case in &mut cases {
        case.name = case.name[folder.name.len()..]
            .trim_start_matches('/')
            .to_owned();
    }
    cases
}

/// A finished copy of the case with this worth.
pub(super) fn with_worth(case: &Case, worth: Worth) -> Case {
    let mut case = case.clone();
    case.worth = worth;
    case.with_key()
}

/// Finished copies of all cases under the folder, each with this worth.
pub(super) fn cases_of(folder: &Folder, worth: Worth) -> Vec<Case> {
    folder
        .cases()
        .into_iter()
        .map(|(_, case)| with_worth(case, worth))
        .collect()
}

pub(super) fn has_flag(config: &Config, flag: &str) -> bool {
    config
        .string_list("grader_flags")
        .iter()
        .any(|stated| stated == flag)
}

/// Sets the problem's samples and tiers from the `data/` tree.
pub fn arrange(problem: &mut Problem, package: &Package, data: Folder) -> Result<()> {
    let named = |name: &str| data.folders().find(|folder| folder.name == name);
    let secret = named("secret").filter(|secret| !secret.cases().is_empty());
    let Some(secret) = secret else {
        let lack = format!(
            "{}: there are no cases in data/secret/; add a.in with a.ans",
            problem.folder.display()
        );
        let samples = named("sample")
            .filter(|sample| !sample.cases().is_empty())
            .ok_or_else(|| usage!("{lack}"))?;
        // Many packages generate their secret cases. The samples are enough to try their own programs on.
        problem.tiers = vec![tier(
            1,
            samples,
            100.0,
            Scoring::All,
            cases_of(samples, Worth::Unscored),
        )];
        problem.staff_programs.unfinished = Some(lack);
        return Ok(());
    };
    problem.samples = named("sample")
        .map(|sample| named_under(sample, cases_of(sample, Worth::Unscored)))
        .unwrap_or_default();
    if data.any_file(&|file| file.string_list("grading") == ["custom"]) {
        return Err(unsupported(
            &problem.folder,
            "custom graders (grading: custom)",
        ));
    }
    let has_any =
        |keys: &[&str]| data.any_file(&|file| keys.iter().any(|key| file.get(key).is_some()));
    let has_old_keys = has_any(&["accept_score", "grader_flags", "on_reject", "range"]);
    let follows_legacy = !has_any(&MODERN_KEYS) && (package.is_legacy || has_old_keys);
    problem.tiers = if !package.is_scored {
        let worth = if package.is_legacy {
            Worth::Unscored
        } else {
            Worth::AllOrNothing
        };
        let ignores_samples = has_flag(&data.config, "ignore_sample")
            && data.config.string_list("on_reject") == ["continue"];
        if data.any_file(&|file| {
            has_flag(file, "always_accept") || has_flag(file, "accept_if_any_accepted")
        }) {
            return Err(unsupported(
                &problem.folder,
                "pass-fail problems that accept failed cases (always_accept, accept_if_any_accepted)",
            ));
        }
        vec![Tier {
            needs: Vec::from_iter((!ignores_samples).then_some(SAMPLES)),
            ..tier(1, secret, 100.0, Scoring::All, cases_of(secret, worth))
        }]
    } else if follows_legacy {
        legacy_tiers(package, &data, named("sample"), secret)?
    } else {
        modern_tiers(secret)?
    };
    Ok(())
}
