//! Finds patterns across a class's results: hard cases, shared mistakes and the spread of scores.

use std::collections::BTreeMap;

use crate::model::{CaseResult, Hint, Place, Report, Status, StudentResult, Verdict, case_label};

/// A case, with how many students ran it and how many of those failed.
pub struct HardCase<'r> {
    pub problem: &'r str,
    pub case: String,
    pub failed: usize,
    pub ran: usize,
}

/// The cases that most students fail, worst first.
pub fn hardest_cases(report: &Report) -> Vec<HardCase<'_>> {
    let mut counts: BTreeMap<(&str, Option<usize>, &str), (usize, usize)> = BTreeMap::new();
    for result in &report.results {
        for (tier, case) in result
            .cases()
            .filter(|(_, case)| case.verdict == Verdict::Accepted || case.verdict.is_failure())
        {
            let (failed, ran) = counts
                .entry((&result.problem, tier, &case.name))
                .or_default();
            *failed += usize::from(case.verdict.is_failure());
            *ran += 1;
        }
    }
    let hard = |((problem, tier, name), (failed, ran))| HardCase {
        problem,
        case: case_label(tier, name),
        failed,
        ran,
    };
    let mut cases: Vec<HardCase> = counts
        .into_iter()
        .map(hard)
        .filter(|case| case.failed > 0)
        .collect();
    cases.sort_by_key(|case| std::cmp::Reverse(case.failed));
    cases
}

/// A group of students who give identical wrong outputs, and the cases on which they do.
pub struct SharedMistake<'r> {
    pub problem: &'r str,
    pub students: Vec<&'r str>,
    pub cases: Vec<String>,
    pub first: &'r CaseResult,
}

/// The groups of students whose wrong outputs are identical. The smallest come first, and among those the ones that
/// share most cases.
pub fn shared_mistakes(report: &Report) -> Vec<SharedMistake<'_>> {
    let mut by_output: BTreeMap<_, (Vec<&str>, &CaseResult)> = BTreeMap::new();
    for result in &report.results {
        for (tier, case) in result.cases() {
            if let Some(hash) = &case.output_hash {
                by_output
                    .entry((result.problem.as_str(), tier, &case.name, hash))
                    .or_insert((Vec::new(), case))
                    .0
                    .push(&result.student);
            }
        }
    }
    let mut groups: BTreeMap<_, SharedMistake> = BTreeMap::new();
    for ((problem, tier, name, _), (students, first)) in by_output
        .into_iter()
        .filter(|(_, (students, _))| students.len() > 1)
    {
        let group = groups
            .entry((problem, students.clone()))
            .or_insert(SharedMistake {
                problem,
                students,
                cases: Vec::new(),
                first,
            });
        group.cases.push(case_label(tier, name));
    }
    let mut groups: Vec<SharedMistake> = groups.into_values().collect();
    groups.sort_by_key(|group| (group.students.len(), std::cmp::Reverse(group.cases.len())));
    groups
}

/// A group of students whose programs crash in the same way at a like line.
pub struct SharedCrash<'r> {
    pub problem: &'r str,
    /// The exception or the signal.
    pub what: &'r str,
    /// The text of that line in the first member's program.
    pub line: &'r str,
    pub members: Vec<(&'r str, Place)>,
}

/// One student's crashes of one kind at one line.
struct Crash<'r> {
    student: &'r str,
    problem: &'r str,
    what: &'r str,
    place: Place,
    line: &'r str,
    cases: Vec<(Option<usize>, &'r str)>,
}

fn crashes_of(result: &StudentResult) -> Vec<Crash<'_>> {
    let mut crashes: Vec<Crash> = Vec::new();
    for (tier, case) in result
        .cases()
        .filter(|(_, case)| case.verdict == Verdict::RuntimeError)
    {
        let Some((program, hint)) = result
            .judged
            .program
            .as_ref()
            .zip(case.hint.as_ref().map(Hint::as_str))
        else {
            continue;
        };
        let Some((place, (what, _))) = program.place_in(hint).zip(hint.rsplit_once(" at ")) else {
            continue;
        };
        match crashes
            .iter_mut()
            .find(|known| (known.what, known.place) == (what, place))
        {
            Some(known) => known.cases.push((tier, &case.name)),
            None => crashes.push(Crash {
                student: &result.student,
                problem: &result.problem,
                what,
                place,
                line: program.line_at(place).trim(),
                cases: vec![(tier, &case.name)],
            }),
        }
    }
    crashes
}

impl Crash<'_> {
    /// Whether two crashes are of one kind, and either at lines that read the same, or on the same cases at the same
    /// line number, as in code from one starter.
    fn is_like(&self, other: &Self) -> bool {
        (self.problem, self.what) == (other.problem, other.what)
            && (self.line.split_whitespace().collect::<String>()
                == other.line.split_whitespace().collect::<String>()
                || (self.place.line == other.place.line && self.cases == other.cases))
    }
}

/// Students who crash in one way at one line, largest group first.
pub fn shared_crashes(report: &Report) -> Vec<SharedCrash<'_>> {
    let mut groups: Vec<Vec<Crash>> = Vec::new();
    for crash in report.results.iter().flat_map(crashes_of) {
        match groups.iter_mut().find(|group| group[0].is_like(&crash)) {
            Some(group) if group.iter().any(|other| other.student == crash.student) => {}
            Some(group) => group.push(crash),
            None => groups.push(vec![crash]),
        }
    }
    groups.retain(|group| group.len() > 1);
    groups.sort_by_key(|group| std::cmp::Reverse(group.len()));
    let shared = groups.iter().map(|group| SharedCrash {
        problem: group[0].problem,
        what: group[0].what,
        line: group[0].line,
        members: group
            .iter()
            .map(|crash| (crash.student, crash.place))
            .collect(),
    });
    shared.collect()
}

/// The spread of a class's scores on one problem.
pub struct Distribution {
    /// How many scores lie in each tenth of the maximum; full marks stand alone, last.
    pub counts: [usize; 11],
    pub mean: f64,
    pub median: f64,
}

/// The spread of the graded hand-ins' scores; `None` if there are none.
pub fn distribution(report: &Report, problem: &str) -> Option<Distribution> {
    let graded = || {
        report
            .results
            .iter()
            .filter(|result| result.problem == problem && result.status == Status::Graded)
    };
    let most = graded().next()?.max_score.value();
    let mut scores: Vec<f64> = graded()
        .filter_map(|result| Some(result.score?.value()))
        .collect();
    scores.sort_by(f64::total_cmp);
    let mut counts = [0; 11];
    scores
        .iter()
        .for_each(|score| counts[((score * 10.0 / most) as usize).min(10)] += 1);
    let median = (scores.get(scores.len() / 2)? + scores[(scores.len() - 1) / 2]) / 2.0;
    Some(Distribution {
        counts,
        mean: scores.iter().sum::<f64>() / scores.len() as f64,
        median,
    })
}
