//! Late penalties and deadlines as people write them.

use jiff::{Timestamp, civil, tz::TimeZone};

use crate::model::{LatePolicy, Penalty};

/// `None` inside stands for the word "none".
#[derive(Debug, Clone, Copy)]
pub struct Rate(Option<(Penalty, bool)>);

pub fn parse_rate(text: &str) -> Result<Rate, String> {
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
pub fn parse_due(text: &str) -> Result<Timestamp, String> {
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

impl super::Flags {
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
