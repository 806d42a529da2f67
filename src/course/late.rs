//! Penalties, deadlines and time zones as people write them, and how late an attempt is under them.

use std::fmt;

use jiff::{
    SignedDuration, Timestamp, ToSpan,
    civil::DateTime,
    fmt::temporal::Pieces,
    tz::{Offset, TimeZone},
};

use crate::{
    model::{LatePolicy, Lateness, Penalty},
    sheet::half_width,
    stored_form::{StoredForm, variant},
};

/// A time this far from its deadline is another year's, or another assignment's.
pub const IMPLAUSIBLE_DAYS: i64 = 60;
/// A time as `course.toml` takes it, for messages.
pub const EXAMPLE_TIME: &str = "2031-03-10T09:30:00";

/// An assignment's late penalty.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Rate {
    #[default]
    None,
    /// It comes off once, however late the attempt is.
    Once(Penalty),
    /// It comes off for each day that has begun.
    Daily(Penalty),
}

pub fn parse_rate(text: &str) -> Result<Rate, String> {
    let text = half_width(text)
        .to_lowercase()
        .replace(char::is_whitespace, "");
    if text == "none" {
        return Ok(Rate::None);
    }
    let daily = ["/day", "perday", "aday"]
        .into_iter()
        .find_map(|ending| text.strip_suffix(ending));
    let amount = daily.unwrap_or(&text);
    let penalty = Penalty::parse(amount).ok_or(
        "write points, as in 10, or a share, as in 10%, with /day after it if need be; or none",
    )?;
    Ok(if daily.is_some() {
        Rate::Daily(penalty)
    } else {
        Rate::Once(penalty)
    })
}

impl fmt::Display for Rate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (penalty, ending) = match self {
            Self::None => return f.write_str("none"),
            Self::Once(penalty) => (penalty, ""),
            Self::Daily(penalty) => (penalty, "/day"),
        };
        match penalty {
            Penalty::Percent(percent) => write!(f, "{percent}%{ending}"),
            Penalty::Points(points) => write!(f, "{points}{ending}"),
        }
    }
}

/// A time as it was written, which may still lack its zone.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct WrittenTime {
    pub local: DateTime,
    pub offset: Option<Offset>,
}

/// Reads a time as people write it. A deadline takes in all of its last unit: a date alone the whole day, and 23:59 the
/// whole minute.
pub fn parse_time(text: &str) -> Result<WrittenTime, String> {
    let fix = || {
        "write a time such as 2031-03-09T21:00:00, with an offset such as +08:00 if need be"
            .to_owned()
    };
    let text = half_width(text.trim());
    let pieces = Pieces::parse(&text).map_err(|_| fix())?;
    let zone = pieces.to_time_zone().map_err(|_| fix())?;
    let clock = text
        .get(11..)
        .unwrap_or_default()
        .split(['+', '-', 'Z', 'z', '['])
        .next()
        .unwrap_or_default();
    let local = match pieces.time() {
        None => pieces.date().at(23, 59, 59, 0),
        // TOML has long demanded the seconds, so 23:59:00 is how people write 23:59.
        Some(time)
            if time.second() == 0 && (clock.matches(':').count() < 2 || time.minute() == 59) =>
        {
            pieces.date().at(time.hour(), time.minute(), 59, 0)
        }
        Some(time) => pieces.date().to_datetime(time),
    };
    if !(1970..9000).contains(&local.year()) {
        return Err(fix());
    }
    let in_zone = zone.and_then(|zone| Some(zone.to_zoned_datetime(local).ok()?.offset()));
    Ok(WrittenTime {
        local,
        offset: pieces.to_numeric_offset().or(in_zone),
    })
}

impl WrittenTime {
    pub fn at(time: Timestamp, zone: &TimeZone) -> Self {
        Self {
            local: zone.to_datetime(time),
            offset: Some(zone.to_offset(time)),
        }
    }

    /// The instant that it means. `zone` is used unless it has an offset of its own.
    pub fn in_zone(self, zone: &TimeZone) -> Timestamp {
        let fixed = self.offset.map(TimeZone::fixed);
        // Only years beyond those that `parse_moment` takes have no timestamp.
        fixed
            .as_ref()
            .unwrap_or(zone)
            .to_timestamp(self.local)
            .unwrap_or(Timestamp::MAX)
    }
}

pub fn spell_offset(offset: Offset) -> String {
    let (sign, minutes) = (
        if offset.is_negative() { '-' } else { '+' },
        offset.seconds().abs() / 60,
    );
    format!("{sign}{:02}:{:02}", minutes / 60, minutes % 60)
}

impl fmt::Display for WrittenTime {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}{}",
            self.local,
            self.offset.map(spell_offset).unwrap_or_default()
        )
    }
}

pub fn parse_zone(text: &str) -> Result<TimeZone, String> {
    let fixed = || {
        Some(TimeZone::fixed(
            Pieces::parse(&format!("2000-01-01T00:00{text}"))
                .ok()?
                .to_numeric_offset()?,
        ))
    };
    let named = TimeZone::get(text).ok().filter(|zone| !zone.is_unknown());
    named
        .or_else(fixed)
        .ok_or("write a zone such as \"America/New_York\", or an offset such as \"+08:00\"".into())
}

/// One student's exception to the deadline.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Extension {
    Until(Timestamp),
    NeverLate,
}

/// What is known of when an attempt came.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Arrival {
    At(Timestamp),
    /// Only its day is known, which has these first and last seconds.
    OnDay(Timestamp, Timestamp),
    /// It is late, and nothing says by how much.
    MarkedLate,
    OnTime,
    /// Its download says nothing of it, though the class's other downloads do.
    Unknown,
}

impl StoredForm for Extension {
    fn stored_form(&self) -> String {
        match self {
            Self::Until(deadline) => variant("Until", &[deadline]),
            Self::NeverLate => "NeverLate".into(),
        }
    }
}

impl StoredForm for Arrival {
    fn stored_form(&self) -> String {
        match self {
            Self::At(time) | Self::OnDay(_, time) => variant("At", &[time]),
            Self::MarkedLate => "MarkedLate".into(),
            Self::OnTime => "OnTime".into(),
            Self::Unknown => "Unknown".into(),
        }
    }
}

/// All that decides how late an attempt is, and what that costs.
#[derive(Debug, Clone, PartialEq)]
pub struct LateRules {
    pub rate: Rate,
    pub due: Option<Timestamp>,
    pub grace_minutes: u32,
    /// The class's zone. Days are counted in it, and a platform's times that name no zone are read in it.
    pub zone: TimeZone,
}

impl Default for LateRules {
    fn default() -> Self {
        Self {
            rate: Rate::None,
            due: None,
            grace_minutes: 0,
            zone: TimeZone::system(),
        }
    }
}

impl LateRules {
    pub fn from_policy(policy: &LatePolicy) -> Self {
        let rate = if policy.per_day {
            Rate::Daily
        } else {
            Rate::Once
        }(policy.penalty);
        Self {
            rate,
            due: policy.due,
            ..Self::default()
        }
    }

    /// The rules as a report stores them; `None` if there is no penalty.
    pub fn policy(&self) -> Option<LatePolicy> {
        let (penalty, per_day) = match self.rate {
            Rate::None => return None,
            Rate::Once(penalty) => (penalty, false),
            Rate::Daily(penalty) => (penalty, true),
        };
        Some(LatePolicy {
            penalty,
            per_day,
            due: self.due,
        })
    }

    /// How many days have begun between the end of the grace period and `time`. They are calendar days, so the one on
    /// which the clocks go back has 25 hours.
    fn days_after(&self, deadline: Timestamp, time: Timestamp) -> u32 {
        let grace = SignedDuration::from_mins(self.grace_minutes.into());
        let start = deadline
            .checked_add(grace)
            .unwrap_or(deadline)
            .to_zoned_datetime(self.zone.clone());
        let has_begun = |day: &i64| {
            start
                .checked_add(day.days())
                .is_ok_and(|end| time.as_second() > end.timestamp().as_second())
        };
        let surely =
            ((time.as_second() - start.timestamp().as_second()) / (24 * 60 * 60) - 1).max(0);
        (surely + (surely..).take_while(has_begun).count() as i64) as u32
    }

    fn late_by(&self, days: Option<u32>) -> Lateness {
        let times = |penalty, times: u32| match penalty {
            Penalty::Percent(percent) => Penalty::Percent(percent * f64::from(times)),
            Penalty::Points(points) => Penalty::Points(points * f64::from(times)),
        };
        match (self.rate, days) {
            (Rate::None, _) => Lateness::Late {
                days: None,
                penalty: None,
            },
            (Rate::Once(penalty), _) => Lateness::Late {
                days: None,
                penalty: Some(penalty),
            },
            (Rate::Daily(penalty), Some(days)) => Lateness::Late {
                days: Some(days),
                penalty: Some(times(penalty, days)),
            },
            (Rate::Daily(_), None) => {
                unknown("it is marked late, but the download does not say by how many days")
            }
        }
    }

    /// How late an attempt is, and what that costs; `None` if it is plainly on time.
    pub fn lateness(&self, arrival: Arrival, extension: Option<Extension>) -> Option<Lateness> {
        let has_penalty = self.rate != Rate::None;
        let usual = match arrival {
            Arrival::At(time) => Some(self.days_after(self.due?, time))
                .filter(|&days| days > 0)
                .map(|days| self.late_by(Some(days))),
            Arrival::OnDay(first, last) => {
                let [early, late] =
                    [first, last].map(|time| self.lateness(Arrival::At(time), extension));
                let cost = |lateness: &Option<Lateness>| match lateness {
                    Some(Lateness::Late { penalty, .. }) => *penalty,
                    _ => None,
                };
                return match cost(&early) == cost(&late) {
                    true => late,
                    false => Some(unknown(
                        "`handed_in` gives only its day, and the penalty depends on the hour",
                    )),
                };
            }
            Arrival::MarkedLate => Some(self.late_by(None)),
            Arrival::OnTime => None,
            Arrival::Unknown => {
                has_penalty.then(|| unknown("its download does not say whether it is late"))
            }
        }?;
        Some(match (extension, arrival) {
            (Some(Extension::NeverLate), _) => Lateness::Excused,
            (Some(Extension::Until(deadline)), Arrival::At(time)) => {
                match self.days_after(deadline, time) {
                    0 => Lateness::Excused,
                    days => self.late_by(Some(days)),
                }
            }
            (Some(Extension::Until(_)), _) if has_penalty => {
                unknown("it has no time to compare with the student's extension")
            }
            _ => usual,
        })
    }
}

fn unknown(question: &str) -> Lateness {
    Lateness::Unknown {
        question: question.to_owned(),
    }
}
