//! A property test of grading a class over a term: random sequences of uploads and changes, with a judge that starts
//! no process.

use std::collections::BTreeMap;

use jiff::{Timestamp, tz::TimeZone};
use proptest::prelude::*;

use super::{deadlines::Deadlines, enrol::enrol, gather::GradingTerms, tasks::Task};
use crate::{
    course::{
        Assignment, AttemptPolicy, StudentSetting,
        late::{Extension, LateRules, Rate},
    },
    gradebook::{
        comparison::HoldReason,
        history::History,
        questions::Answers,
        reconcile::{Batch, Decision, reconcile},
    },
    model::*,
    roster::StudentIndex,
    submission::{Download, HandIn, HandedFile, State, Work},
};

const STUDENTS: usize = 5;
const HOUR: i64 = 3600;
const DUE: i64 = 1_930_000_000;
/// What another assignment's programs are worth here.
const FOREIGN: usize = 9;

fn at(hours_after_due: i64) -> Timestamp {
    Timestamp::from_second(DUE + hours_after_due * HOUR).unwrap()
}

#[derive(Debug, Clone, Copy)]
struct Upload {
    student: usize,
    program: usize,
    hour: i64,
}

/// All that the grades may follow from.
#[derive(Debug, Clone, Default)]
struct Files {
    downloads: Vec<Vec<Upload>>,
    problem_version: usize,
    counting: AttemptPolicy,
    daily_percent: u32,
    extensions: BTreeMap<usize, i64>,
    overrides: BTreeMap<usize, Override>,
}

impl Files {
    fn raw(&self, program: usize) -> f64 {
        if program == FOREIGN {
            0.0
        } else {
            [40.0, 70.0, 100.0][(program + self.problem_version) % 3]
        }
    }

    fn uploads(&self, student: usize) -> Vec<Upload> {
        let mut uploads: Vec<Upload> = self
            .downloads
            .iter()
            .flatten()
            .filter(|upload| upload.student == student)
            .copied()
            .collect();
        uploads.sort_by_key(|upload| upload.hour);
        uploads.dedup_by_key(|upload| upload.hour);
        uploads
    }

    /// The rules as a TA would work them out by hand.
    fn by_hand(&self, student: usize) -> f64 {
        let worth = |upload: &Upload| {
            let hours = upload.hour - self.extensions.get(&student).unwrap_or(&0);
            let days = (hours.max(0) as f64 / 24.0).ceil();
            (self.raw(upload.program) * (1.0 - days * f64::from(self.daily_percent) / 100.0))
                .max(0.0)
        };
        let uploads = self.uploads(student);
        let earned = match self.counting {
            AttemptPolicy::Last => worth(uploads.last().unwrap()),
            AttemptPolicy::Best => uploads.iter().map(worth).fold(0.0, f64::max),
        };
        let row = self.overrides.get(&student).cloned().unwrap_or_default();
        Points::new(row.points.map_or(
            (earned + row.add.unwrap_or_default().value()).max(0.0),
            Points::value,
        ))
        .value()
    }

    fn assignment(&self) -> Assignment {
        let mut assignment = Assignment::default();
        assignment.name = "hw1".into();
        assignment.attempt = self.counting;
        assignment.late = LateRules {
            rate: Rate::Daily(Penalty::Percent(self.daily_percent.into())),
            due: Some(at(0)),
            grace_minutes: 0,
            zone: TimeZone::UTC,
        };
        let extension = |(student, &hour): (&usize, &i64)| StudentSetting {
            student: format!("s{student}"),
            value: Extension::Until(at(hour)),
            place: String::new(),
        };
        assignment.extensions = self.extensions.iter().map(extension).collect();
        assignment
    }

    fn download(uploads: &[Upload]) -> Download {
        let hand_in = |upload: &Upload| HandIn {
            id: format!("s{}", upload.student),
            person: Person {
                submitted_at: Some(at(upload.hour)),
                ..Person::default()
            },
            files: vec![HandedFile {
                name: upload.program.to_string(),
                state: State::Unread,
            }],
            number: at(upload.hour).as_nanosecond(),
            ..HandIn::default()
        };
        Download {
            hand_ins: uploads.iter().map(hand_in).collect(),
            platform: Some(&crate::platforms::gradescope::PLATFORM),
            ..Download::default()
        }
    }

    fn judge_class(&self, task: &Task, work: &Work, is_faulty: bool) -> StudentResult {
        let Work::Program(program) = work else {
            panic!("{work:?}")
        };
        let mut result = StudentResult::new(
            task.student.id.clone(),
            task.student.person.clone(),
            "sum",
            Points::new(100.0),
        );
        result.judged.program = Some(program.clone());
        if !is_faulty {
            (result.status, result.raw_score) = (
                Status::Graded,
                Some(Points::new(
                    self.raw(program.files[0].text.parse().unwrap()),
                )),
            );
        }
        result
    }

    /// `faulty` has a bit for each student whom the judge fails.
    fn batch(&self, faulty: u8) -> Report {
        let (assignment, downloads) = (
            self.assignment(),
            Vec::from_iter(self.downloads.iter().map(|uploads| Self::download(uploads))),
        );
        let class = enrol(&downloads, None).unwrap();
        let register = StudentIndex::new(
            class
                .students
                .iter()
                .map(|student| student.person.ids(&student.id)),
        );
        let deadlines = Deadlines::new(&assignment, &class, &register, true).unwrap();
        let mut report = Report::new("batch", Vec::new());
        for (number, student) in class.students.iter().enumerate() {
            let source = |hand_in: &HandIn| Source {
                name: "main.c".into(),
                text: hand_in.files[0].name.clone(),
            };
            let works = Vec::from_iter(student.attempts.iter().map(|attempt| {
                Work::Program(Program {
                    tests: None,
                    data: Vec::new(),
                    language: "c".into(),
                    files: vec![source(&attempt.hand_in)],
                })
            }));
            let terms = GradingTerms {
                lateness: deadlines.lateness(&assignment.late, student),
                stated: Vec::new(),
                by_hand: self.overrides.get(&number).cloned(),
                rubric: Vec::new(),
                marks: Vec::new(),
                questions: Vec::new(),
                has_rule_penalty: false,
            };
            let task = Task::new(student, &terms, 0, &Vec::from_iter(&works), self.counting);
            report.results.push(
                task.result(
                    &mut task
                        .works
                        .iter()
                        .map(|(_, work)| self.judge_class(&task, work, faulty & 1 << number != 0)),
                ),
            );
        }
        report.assignment = Some(AssignmentInfo {
            name: "hw1".into(),
            problems: vec!["sum".into()],
        });
        let inputs = Inputs {
            hand_ins: String::new(),
            roster: None,
            rules: Some(assignment.digest()),
        };
        report.problems.push(ProblemInfo {
            name: "sum".into(),
            fingerprint: self.problem_version.to_string(),
            inputs: Some(inputs),
            ..ProblemInfo::default()
        });
        report
    }

    /// As if the next assignment's download lay in the place of this one's.
    fn with_wrong_download(&self) -> Self {
        let uploads = (0..STUDENTS).map(|student| Upload {
            student,
            program: FOREIGN,
            hour: -1,
        });
        Self {
            downloads: vec![uploads.collect()],
            ..self.clone()
        }
    }
}

#[derive(Debug, Clone)]
enum Step {
    Arrival(Upload),
    MendedCase,
    Rules(AttemptPolicy, u32),
    Extension(usize, i64),
    Override(usize, Option<Override>),
    Batch,
    Fault(u8),
    Trial,
    Shard,
    WrongDownload,
    /// The batch is decided, and never written.
    Kill,
}

fn step() -> impl Strategy<Value = Step> {
    let points = |range| {
        proptest::option::of(Strategy::prop_map(range, |points: i32| {
            Points::new(points.into())
        }))
    };
    let by_hand = (points(0..101), points(-50..50)).prop_map(|(points, add)| {
        points.or(add).map(|_| Override {
            points,
            add: add.filter(|_| points.is_none()),
            ..Override::default()
        })
    });
    prop_oneof![
        3 => (0..STUDENTS, 0..3usize, -40..100i64).prop_map(|(student, program, hour)| Step::Arrival(Upload { student, program, hour })),
        1 => Just(Step::MendedCase),
        1 => (prop_oneof![Just(AttemptPolicy::Last), Just(AttemptPolicy::Best)], 0..40u32).prop_map(|(counting, percent)| Step::Rules(counting, percent)),
        1 => (0..STUDENTS, 0..80i64).prop_map(|(student, hour)| Step::Extension(student, hour)),
        2 => (0..STUDENTS, by_hand).prop_map(|(student, by_hand)| Step::Override(student, by_hand)),
        3 => Just(Step::Batch),
        3 => (1..32u8).prop_map(Step::Fault),
        1 => Just(Step::Trial),
        1 => Just(Step::Shard),
        1 => Just(Step::WrongDownload),
        1 => Just(Step::Kill),
    ]
}

fn scores(report: &Report) -> Vec<Option<f64>> {
    report
        .results
        .iter()
        .map(|result| result.score.map(Points::value))
        .collect()
}

struct Term {
    files: Files,
    standing: Report,
    history: History,
    /// The files as they were when the standing grades were made.
    graded: Files,
}

impl Term {
    fn new() -> Self {
        let uploads = (0..STUDENTS).map(|student| Upload {
            student,
            program: student % 3,
            hour: -50,
        });
        let files = Files {
            downloads: vec![uploads.collect()],
            daily_percent: 10,
            ..Files::default()
        };
        let mut term = Self {
            graded: files.clone(),
            files,
            standing: Report::new("batch", Vec::new()),
            history: History::default(),
        };
        term.grade(0);
        term
    }

    fn decide(&self, batch: Batch, replaces: bool) -> Decision {
        reconcile(
            Some(&self.standing),
            batch,
            &Answers::default(),
            replaces,
            at(0),
        )
    }

    fn grade(&mut self, faulty: u8) {
        let mut decision = self.decide(self.files.batch(faulty).into(), false);
        if let Some(hold) = &decision.hold {
            // Most of the class handed in something else and worse, which the TA looks at and lets stand.
            let changed = (0..STUDENTS).filter(|&student| {
                self.files.uploads(student).len() > self.graded.uploads(student).len()
            });
            assert!(
                matches!(hold, HoldReason::OtherHandIns { spoiled, .. } if *spoiled <= changed.count()),
                "{hold:?}"
            );
            decision = self.decide(self.files.batch(faulty).into(), true);
        }
        self.history.record(&decision.renamed, decision.changes);
        let before = std::mem::replace(&mut self.standing, decision.standing.unwrap());
        for (student, result) in self.standing.results.iter().enumerate() {
            let old = before.results.get(student).filter(|_| {
                self.files.uploads(student).len() == self.graded.uploads(student).len()
            });
            if old.is_some_and(|old| old.raw_score.is_some()) && faulty & 1 << student != 0 {
                assert_eq!(
                    result.raw_score,
                    old.unwrap().raw_score,
                    "a fault replaced a score"
                );
            }
            if let Some(score) = result.score
                && !result
                    .graded
                    .kept
                    .as_ref()
                    .is_some_and(|kept| kept.is_outdated)
            {
                assert_eq!(score.value(), self.files.by_hand(student), "{result:?}");
            }
            // Every score that is withheld has a fault or a question, and each question has a line that answers it.
            assert!(
                result.score.is_some()
                    || result.status == Status::Error
                    || result.open_questions().next().is_some()
            );
            assert!(
                result
                    .open_questions()
                    .all(|question| result.score.is_none() && !question.line.is_empty())
            );
            let row = self.files.overrides.get(&student);
            let is_for_other_work = |old: &StudentResult| {
                old.graded.override_row.as_ref() == row && old.version() != result.version()
            };
            if row.is_some_and(|row| row.version.is_none())
                && before.results.get(student).is_some_and(is_for_other_work)
            {
                assert_eq!(result.score, None, "an override counted for other work");
            }
            let last = self
                .history
                .changes
                .iter()
                .rfind(|change| change.student == result.student)
                .unwrap();
            assert!(
                last.to == result.score && !last.cause.is_empty(),
                "{last:?}"
            );
        }
        assert_eq!(self.standing.has_fault(), faulty != 0);
        // A batch writes the versions that it gave into the overrides.
        for (student, row) in &mut self.files.overrides {
            *row = self.standing.results[*student]
                .graded
                .override_row
                .clone()
                .unwrap();
        }
        self.graded = self.files.clone();
    }

    fn never_stands(&self, report: Report, replaces: bool) {
        let decision = self.decide(report.into(), replaces);
        assert!(
            decision.standing.is_none() && decision.changes.is_empty() && decision.report.partial
        );
    }

    fn take(&mut self, step: Step) {
        let files = &mut self.files;
        match step {
            Step::Arrival(upload)
                if files
                    .uploads(upload.student)
                    .iter()
                    .all(|other| other.hour != upload.hour) =>
            {
                files.downloads.push(vec![upload])
            }
            // The same download again.
            Step::Arrival(_) => files.downloads.push(files.downloads[0].clone()),
            Step::MendedCase => files.problem_version += 1,
            Step::Rules(counting, percent) => {
                (files.counting, files.daily_percent) = (counting, percent)
            }
            Step::Extension(student, hour) => drop(files.extensions.insert(student, hour)),
            Step::Override(student, Some(by_hand)) => {
                drop(files.overrides.insert(student, by_hand))
            }
            Step::Override(student, None) => drop(files.overrides.remove(&student)),
            Step::Batch => self.grade(0),
            Step::Fault(faulty) => self.grade(faulty),
            Step::Trial => self.never_stands(
                Report {
                    partial: true,
                    ..self.files.batch(0)
                },
                true,
            ),
            Step::Shard => {
                let shard = Shard {
                    index: 1,
                    count: 1,
                    class: String::new(),
                    is_partial: false,
                };
                self.never_stands(
                    Report {
                        shard: Some(shard),
                        ..self.files.batch(0)
                    },
                    true,
                );
            }
            Step::WrongDownload
                if self
                    .standing
                    .results
                    .iter()
                    .filter(|result| result.raw_score.is_some())
                    .count()
                    < 2 => {}
            Step::WrongDownload => {
                self.never_stands(self.files.with_wrong_download().batch(0), false)
            }
            Step::Kill => drop(self.decide(self.files.batch(0).into(), false)),
        }
    }
}

proptest! {
    #![proptest_config(crate::seeded())]
    #[test]
    fn standing_grades_are_those_of_one_fresh_batch(steps in proptest::collection::vec(step(), 0..30)) {
        let mut term = Term::new();
        steps.into_iter().for_each(|step| term.take(step));
        term.grade(0);
        let fresh = reconcile(None, term.files.batch(0).into(), &Answers::default(), false, at(0)).standing.unwrap();
        // An earlier batch may only withhold a score, and date the rows that arrive later.
        for result in &mut term.standing.results {
            result.graded.is_replacement = false;
            result.questions.retain(|own| own.kind != crate::model::QuestionKind::AdditionBeforeRegrade);
        }
        crate::gradebook::questions::settle(&mut term.standing, &Answers::default());
        prop_assert_eq!(scores(&term.standing), scores(&fresh));
        prop_assert_eq!(serde_json::to_value(&term.standing).unwrap(), serde_json::to_value(&fresh).unwrap());
    }
}
