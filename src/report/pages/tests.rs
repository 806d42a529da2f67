//! A property test of the feedback page's losses, on results that the real scoring rules have made.

use proptest::{
    collection::vec,
    option,
    prelude::*,
    test_runner::{Config, RngSeed},
};

use super::{
    Feedback,
    losses::{self, Reason},
    sections::Section,
};
use crate::{
    gradebook::marks,
    judge::score,
    model::*,
    problem::{Scoring, Tier},
    text,
};

/// A case: which verdict it gets, its weight if it is a unit test, and the share of its points that it scores.
type CaseSpec = (usize, f64, Option<f64>);
/// A tier: its points, its rule, whether its cases are unit tests, whether a tier that it needs has failed, and its cases.
type TierSpec = (f64, usize, bool, bool, Vec<CaseSpec>);

const VERDICTS: [Verdict; 5] = [
    Verdict::Accepted,
    Verdict::Accepted,
    Verdict::WrongAnswer,
    Verdict::RuntimeError,
    Verdict::TimeLimit,
];

fn tier(number: usize, spec: &TierSpec) -> (TierInfo, TierResult, f64) {
    let (points, rule, are_tests, lacks_need, cases) = spec.clone();
    let (scoring, rule) = [
        (Scoring::Each, ScoringRule::Each),
        (Scoring::All, ScoringRule::All),
        (Scoring::Lowest, ScoringRule::Lowest),
    ][rule]
        .clone();
    let weights: f64 = cases.iter().map(|case| case.1).sum();
    let case = |(index, &(verdict, weight, share)): (usize, &CaseSpec)| {
        let worth = points
            * if are_tests {
                weight / weights
            } else {
                1.0 / cases.len() as f64
            };
        let mut case = CaseResult::new(&format!("c{index}"), VERDICTS[verdict], "");
        // Only a unit test may give a bonus or a penalty.
        case.score = share.map(|share| {
            worth
                * if are_tests {
                    share
                } else {
                    share.clamp(0.0, 1.0)
                }
        });
        case.test = are_tests.then(|| {
            Box::new(AboutTest {
                points: worth,
                ..AboutTest::default()
            })
        });
        case
    };
    let cases = cases.iter().enumerate().map(case).collect();
    let tier = Tier {
        points,
        scoring,
        ..Tier::plain(number)
    };
    let (result, earned) =
        score::tier_result(&tier, cases, lacks_need.then(|| "the samples".into()));
    let info = TierInfo {
        tier: number,
        title: String::new(),
        max_score: result.max_score,
        scoring: Some(rule),
    };
    (info, result, earned.unwrap())
}

/// A class of one, whose rubric item has these deductions applied.
fn class(tiers: &[TierSpec], penalty: Option<f64>, deductions: &[f64], graded: Graded) -> Report {
    let tiers = Vec::from_iter((1..).zip(tiers).map(|(number, spec)| tier(number, spec)));
    let most = tiers.iter().map(|(info, ..)| info.max_score).sum();
    let mut result = StudentResult::new("a".into(), Person::default(), "p", most);
    let earned = tiers.iter().map(|tier| tier.2).sum::<f64>().max(0.0);
    let penalty = penalty.map(|share| earned * share);
    result.judged.rules_penalty = penalty.map(Points::new);
    result.raw_score = Some(Points::new(earned - penalty.unwrap_or_default()));
    (result.status, result.graded) = (Status::Graded, graded);
    result.tiers = tiers.iter().map(|tier| tier.1.clone()).collect();
    let deduction = |(index, &points)| Deduction {
        name: format!("d{index}"),
        points: Points::new(points),
    };
    let item = RubricItem {
        name: "Style".into(),
        max_score: Points::new(10.0),
        deductions: deductions.iter().enumerate().map(deduction).collect(),
    };
    let mark = |own: &Deduction| Mark {
        item: "Style".into(),
        deduction: own.name.clone(),
        ..Mark::default()
    };
    let rows = item.deductions.iter().map(mark).collect();
    marks::apply(&mut result, std::slice::from_ref(&item), rows);
    let mut report = Report::new("batch", vec![result]);
    report.problems.push(ProblemInfo {
        name: "p".into(),
        tiers: tiers.into_iter().map(|tier| tier.0).collect(),
        rubric: vec![item],
        ..ProblemInfo::default()
    });
    report
}

fn adjustments() -> impl Strategy<Value = Graded> {
    let penalty = prop_oneof![
        (0.0..100.0).prop_map(Penalty::Percent),
        (0.0..50.0).prop_map(Penalty::Points)
    ];
    let points = |range| {
        option::weighted(0.2, range).prop_map(|points: Option<f64>| points.map(Points::new))
    };
    (option::of(penalty), points(0.0..10.0), points(-30.0..30.0)).prop_map(
        |(penalty, points, add)| Graded {
            lateness: penalty.map(|penalty| Lateness::Late {
                days: None,
                penalty: Some(penalty),
            }),
            override_row: points.or(add).map(|_| Override {
                points,
                add,
                ..Override::default()
            }),
            ..Graded::default()
        },
    )
}

/// The numbers that a pattern's groups match on a page, in hundredths.
fn hundredths(page: &str, pattern: &str) -> Vec<i64> {
    let number = |found: regex::Match| {
        let number: f64 = found.as_str().replace('−', "-").parse().unwrap();
        assert!(
            found
                .as_str()
                .split('.')
                .nth(1)
                .is_none_or(|decimals| decimals.len() <= 2)
        );
        (number * 100.0).round() as i64
    };
    let pattern = text::pattern(pattern);
    let groups = pattern
        .captures_iter(page)
        .flat_map(|found| Vec::from_iter(found.iter().skip(1).flatten()));
    groups.map(number).collect()
}

proptest! {
    #![proptest_config(Config { cases: 2000, rng_seed: RngSeed::Fixed(27), failure_persistence: None, ..Config::default() })]

    #[test]
    fn the_losses_on_a_page_add_up_to_the_points_lost(
        tiers in vec((1.0..60.0, 0..3usize, any::<bool>(), prop::bool::weighted(0.1),
            vec((0..5usize, 1.0..5.0, option::weighted(0.3, -0.5..1.5)), 1..8)), 1..5),
        penalty in option::weighted(0.2, 0.0..1.0),
        deductions in vec(0.0..7.0, 1..4),
        graded in adjustments(),
    ) {
        let report = class(&tiers, penalty, &deductions, graded);
        let page = Feedback::new(&report, &report.results).to_string();
        let total = hundredths(&page, r"Total: ([\d.]+) / ([\d.]+)");
        let amounts = hundredths(&page, r#"badge loss \w+">([−+][\d.]+)<"#);
        prop_assert_eq!(amounts.iter().sum::<i64>(), total[0] - total[1]);

        // Rounding must not be what makes them add up, and no failure may look like a gain unless a test scored it so.
        let result = &report.results[0];
        let sections = Section::all(report.problems.first(), result, false);
        let losses = losses::losses(result, &sections, false, |_| false);
        let exact: f64 = losses.iter().map(|loss| loss.points.unwrap()).sum();
        prop_assert!((exact - (result.max_score.value() - result.score.unwrap().value())).abs() < 0.005);
        let has_bonus = tiers.iter().flat_map(|tier| &tier.4).any(|case| case.2 > Some(1.0));
        for loss in &losses {
            prop_assert!((loss.points.unwrap() * 100.0 - loss.hundredths as f64).abs() < 1.51);
            prop_assert!(has_bonus || loss.hundredths >= 0 || !matches!(loss.reason, Reason::Cases(_)));
        }
    }
}
