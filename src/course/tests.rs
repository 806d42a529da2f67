use std::path::Path;

use super::{
    late::{self, Arrival, Rate},
    *,
};
use crate::model::{Lateness, Penalty};

const TABLE: &str = "[assignment.hw1]\nproblems = [\"sum\"]\nhand_ins = [\"hw1.zip\"]\n";

fn assignment(more: &str) -> Assignment {
    Course::parse(Path::new(""), &format!("{TABLE}{more}"))
        .unwrap()
        .assignments
        .remove(0)
}

fn days_late(rules: &str, time: &str) -> u32 {
    let rules = assignment(&format!("late_penalty = \"10%/day\"\n{rules}"));
    let extension = rules.extensions.first().map(|stated| stated.value);
    match rules
        .late
        .lateness(Arrival::At(time.parse().unwrap()), extension)
    {
        None | Some(Lateness::Excused) => 0,
        Some(Lateness::Late { days, .. }) => days.unwrap(),
        other => panic!("{other:?}"),
    }
}

#[test]
fn days_are_counted_from_the_end_of_the_grace() {
    let rules = "due = 2031-03-09T21:00:00Z\ngrace_minutes = 15\n";
    let extended = format!("{rules}extensions = {{ a = 2031-03-12T21:00:00Z }}");
    let table = [
        (rules, "2031-03-01T00:00:00Z", 0),
        (rules, "2031-03-09T21:15:00.9Z", 0),
        (rules, "2031-03-09T21:15:01Z", 1),
        (rules, "2031-03-10T21:15:00Z", 1),
        (rules, "2031-03-10T21:15:01Z", 2),
        (rules, "2032-03-08T21:00:00Z", 365),
        (&extended, "2031-03-12T21:10:00Z", 0),
        (&extended, "2031-03-13T09:00:00Z", 1),
    ];
    for (rules, time, days) in table {
        assert_eq!(days_late(rules, time), days, "{time}");
    }
}

#[test]
fn a_deadline_takes_in_its_last_minute_or_day() {
    for due in [
        "2031-03-09T23:59:00",
        "\"2031-03-09 23:59\"",
        "2031-03-09",
        "2031-03-09T23:59",
    ] {
        let rules = format!("time_zone = \"+08:00\"\ndue = {due}");
        assert_eq!(days_late(&rules, "2031-03-09T23:59:30+08:00"), 0, "{due}");
        assert_eq!(days_late(&rules, "2031-03-10T00:00:00+08:00"), 1, "{due}");
    }
}

#[test]
fn a_day_is_the_calendars_when_the_clocks_change() {
    let in_new_york = |due: &str, time| {
        days_late(
            &format!("time_zone = \"America/New_York\"\ndue = {due}"),
            time,
        )
    };
    assert_eq!(
        in_new_york("2031-11-01T20:00:00", "2031-11-02T19:30:00-05:00"),
        1
    );
    assert_eq!(
        in_new_york("2031-03-08T20:00:00", "2031-03-09T20:30:00-04:00"),
        2
    );
}

#[test]
fn a_mark_alone_settles_no_days_and_no_extension() {
    let lateness = |rules: &str| {
        let rules = assignment(&format!("due = 2031-03-09\n{rules}"));
        rules
            .late
            .lateness(
                Arrival::MarkedLate,
                rules.extensions.first().map(|stated| stated.value),
            )
            .unwrap()
            .describe()
    };
    assert_eq!(lateness("late_penalty = \"10%\""), "late: 10% off");
    assert_eq!(lateness("late_penalty = \"10%/day\""), "lateness unknown");
    assert_eq!(
        lateness("late_penalty = 5\nextensions = { a = 2031-03-12 }"),
        "lateness unknown"
    );
    assert_eq!(
        lateness("late_penalty = \"5/day\"\nextensions = { a = \"On Time\" }"),
        "on time by an extension"
    );
}

#[test]
fn values_read_as_people_type_them() {
    for rate in ["10%/day", "10 % / Day", "10% per day", "１０％/day"] {
        assert_eq!(
            late::parse_rate(rate),
            Ok(Rate::Daily(Penalty::Percent(10.0))),
            "{rate}"
        );
    }
    let text = "[assignment.hw1]\nproblems = \"problems/sum/\"\nhand_ins = 'in\\hw1.zip'\nattempt = \"Best\"\ngrace_minutes = \"5\"";
    let read = Course::parse(Path::new(""), text)
        .unwrap()
        .assignments
        .remove(0);
    assert_eq!(
        (read.problems, read.hand_ins),
        (vec!["sum".into()], vec!["in/hw1.zip".into()])
    );
    assert_eq!(
        (read.attempt, read.late.grace_minutes),
        (AttemptPolicy::Best, 5)
    );
}

#[test]
fn each_mistake_is_told_with_its_line() {
    let mistakes = [
        (
            "late_penality = \"10%\"",
            "4: unknown key `late_penality`; did you mean late_penalty?",
        ),
        (
            "[assignment.hw1]",
            "4: `[assignment.hw1]` is not valid TOML: duplicate key; it is further up",
        ),
        (
            "late_penalty = 10%",
            "4: `late_penalty = 10%` is not valid TOML",
        ),
        (
            "late_penalty = 0.1",
            "4: `late_penalty` cannot be `0.1`; write \"10%\"",
        ),
        (
            "late_penalty = \"5/day\"",
            "4: a penalty for each day needs `due`",
        ),
        ("due = \"03/09/2031\"", "4: `due` cannot be `03/09/2031`"),
        ("due = 21:00:00", "4: `due` cannot be"),
        ("grace_minutes = -1", "4: `grace_minutes` cannot be `-1`"),
        ("attempt = \"first\"", "4: `attempt` cannot be `first`"),
        ("time_zone = \"Mars/Base\"", "4: `time_zone` cannot be"),
        (
            "due = 2031-03-09\n[assignment.hw1.extensions]\na = 2030-03-12",
            "6: `a` cannot be `2030-03-12`; an extension must end after",
        ),
        (
            "[assignment.hw1.extensions]\nlate_penalty = 5",
            "5: `late_penalty` stands among the students",
        ),
        (
            "[assignment.hw1.extensions]\na.b = \"on time\"",
            "5: put the whole id in quotes",
        ),
        (
            "[assignment.hw2]\nproblems = [\"sum\"]",
            "4: an assignment needs `hand_ins`",
        ),
        ("[assignment.partial]", "4: reports/partial has another use"),
        ("[assignments.hw2]", "4: unknown key `assignments`"),
    ];
    for (text, words) in mistakes {
        let error = Course::parse(Path::new(""), &format!("{TABLE}{text}"))
            .unwrap_err()
            .to_string();
        assert!(error.contains(&format!("course.toml:{words}")), "{error}");
    }
}
