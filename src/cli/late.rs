//! The late penalty's options.

use clap::Args;
use jiff::{Timestamp, civil, tz::TimeZone};

use crate::{
    model::{LatePolicy, Penalty, ProblemInfo},
    submission::HandIn,
    text,
};

/// `None` inside stands for the word "none".
#[derive(Debug, Clone, Copy)]
struct Rate(Option<(Penalty, bool)>);

fn parse_rate(text: &str) -> Result<Rate, String> {
    if text == "none" {
        return Ok(Rate(None));
    }
    let (amount, per_day) = text
        .strip_suffix("/day")
        .map_or((text, false), |amount| (amount, true));
    let number = |text: &str, most: f64| {
        text.trim()
            .parse()
            .ok()
            .filter(|number| (0.0..=most).contains(number))
    };
    let penalty = match amount.strip_suffix('%') {
        Some(percent) => number(percent, 100.0).map(Penalty::Percent),
        None => number(amount, 1e6).map(Penalty::Points),
    };
    Ok(Rate(Some((
        penalty.ok_or(
            "write points, as in 10, or a share, as in 10%, with /day after it if need be; or none",
        )?,
        per_day,
    ))))
}

/// A time without an offset is this machine's, and a date alone means that day's end.
fn parse_due(text: &str) -> Result<Timestamp, String> {
    let local = if text.contains(':') {
        text.parse::<civil::DateTime>()
    } else {
        text.parse::<civil::Date>().map(|day| day.at(23, 59, 59, 0))
    };
    let local = || TimeZone::system().to_timestamp(local?);
    text.parse().or_else(|_| local()).map_err(|_| {
        "write a time such as 2031-03-09T21:00, with an offset such as +08:00 if need be".into()
    })
}

#[derive(Debug, Clone, Args)]
pub struct Late {
    /// Taken off a late hand-in: 10 (points), 10%, 10%/day or none. Regrading the same hand-ins keeps it
    #[arg(long, value_name = "RATE", value_parser = parse_rate)]
    late_penalty: Option<Rate>,
    /// The deadline, for platforms that give each hand-in's time
    #[arg(long, value_name = "TIME", value_parser = parse_due, requires = "late_penalty")]
    due: Option<Timestamp>,
}

impl Late {
    pub fn policy(&self, earlier: Option<&LatePolicy>) -> Option<LatePolicy> {
        match self.late_penalty {
            None => earlier.cloned(),
            Some(Rate(rate)) => rate.map(|(penalty, per_day)| LatePolicy {
                penalty,
                per_day,
                due: self.due,
            }),
        }
    }
}

/// Lateness that would otherwise pass unseen.
pub fn warnings(hand_ins: &[HandIn], problems: &[ProblemInfo]) -> Vec<String> {
    let count = |test: fn(&HandIn) -> bool| {
        let count = hand_ins.iter().filter(|hand_in| test(hand_in)).count();
        (count > 0).then(|| text::count(count, "hand-in"))
    };
    let policies = || problems.iter().map(|problem| problem.late_policy.as_ref());
    let mut warnings = Vec::new();
    if policies().any(|policy| policy.is_none()) {
        let late = count(|hand_in| hand_in.person.late);
        warnings.extend(
            late.map(|late| {
                format!("{late} marked late, with no penalty; --late-penalty sets one")
            }),
        );
    }
    if policies().flatten().any(|policy| policy.due.is_some()) {
        let untimed =
            count(|hand_in| !hand_in.files.is_empty() && hand_in.person.submitted_at.is_none());
        warnings.extend(
            untimed
                .map(|untimed| format!("{untimed} without a time, which --due takes as on time")),
        );
    } else if policies().any(|policy| policy.is_some())
        && count(|hand_in| hand_in.person.late).is_none()
    {
        warnings
            .push("no hand-in is marked late, so the penalty is not used; where hand-ins have times, add --due".into());
    }
    warnings
}
