//! Decides which file is the program when a hand-in has several possible main files, and holds [`Judge::grade`].
//!
//! Each possible main file, a [`Start`], is first run on the samples. The starts that those results favour are then
//! graded in full. If the results do not decide, the TA is asked, since a guess could give a wrong grade.

use super::{Entry, Judge, Prepared, grade::Cases};
use crate::{
    error::{Result, fault},
    model::{Person, Program, QuestionKind, Status, StudentResult, Verdict},
    submission::{Choice, Condition, Proof, Start, Work},
    text,
};

/// One possible main file of one entry.
struct Try<'t, 'a> {
    entry: &'t Entry<'t, 'a>,
    start: &'t Start,
}

/// What the trial runs of an entry's starts have decided.
enum Pick {
    /// The starts with these indexes are graded in full, and must get the same score. The text is a note for the
    /// result.
    Starts(Vec<usize>, Option<String>),
    /// The trials did not decide, for this reason, so the TA is asked.
    Doubt(String),
    /// A fault of the grader kept the start with this index from being tried.
    Fault(usize),
}

/// Whether a result was graded and has an AC for every case.
fn passes(result: &StudentResult) -> bool {
    result.status == Status::Graded
        && result
            .cases()
            .all(|(_, case)| case.verdict == Verdict::Accepted)
}

/// Returns the sorted contents of the graded program's files, by which two programs are compared.
fn texts(result: &StudentResult) -> Vec<&str> {
    let mut texts: Vec<&str> = result
        .judged
        .program
        .iter()
        .flat_map(|program| &program.files)
        .map(|file| file.text.as_str())
        .collect();
    texts.sort_unstable();
    texts
}

/// Decides which starts to grade. `tried` has each start's trial result, and `trial_cases` names the cases of the trial
/// for messages.
fn pick(choice: &Choice, tried: &[StudentResult], evidence: &str) -> Pick {
    if let Some(index) = tried
        .iter()
        .position(|result| result.status == Status::Error)
    {
        return Pick::Fault(index);
    }
    let starts = &choice.starts;
    let names = |indexes: &[usize]| text::listed(indexes.iter().map(|&index| &starts[index].name));
    let all: Vec<usize> = (0..starts.len()).collect();
    let passing: Vec<usize> = all
        .iter()
        .copied()
        .filter(|&index| passes(&tried[index]))
        .collect();
    let likely: Vec<usize> = all
        .iter()
        .copied()
        .filter(|&index| starts[index].is_likely)
        .collect();
    // A `main.py` that only calls `sum.py`, or two files that are linked into one program.
    let holds = |outer: usize, inner: usize| {
        let (own, other) = (texts(&tried[outer]), texts(&tried[inner]));
        own == other
            || (starts[outer].is_called_main && other.iter().all(|text| own.contains(text)))
    };
    let cause_of = |index: usize| {
        let is_built = tried[index].judged.compile_output.is_none();
        let mut conditions = starts[index].conditions.iter();
        let condition = conditions.find(|own| own.proof != Proof::Build || !is_built)?;
        Some(condition.cause.clone())
    };
    let cause = likely.iter().find_map(|&index| cause_of(index));
    // Tells the TA how to settle it for the whole class.
    let borrowed = |indexes: &[usize]| {
        let cause = indexes
            .iter()
            .find_map(|&index| starts[index].borrowed.as_ref());
        cause.map(|cause| format!("; {cause}")).unwrap_or_default()
    };
    match (&passing[..], &likely[..]) {
        ([only], _) if all.len() == 1 => Pick::Starts(vec![*only], cause_of(*only)),
        ([only], _) => Pick::Starts(
            vec![*only],
            Some(format!(
                "{} was graded: of {}, it alone passes {evidence}",
                starts[*only].name,
                names(&all)
            )),
        ),
        ([], _) if cause.is_some() => Pick::Doubt(format!(
            "{}, and the program then fails {evidence}",
            cause.unwrap_or_default()
        )),
        ([], [first, ..])
            if likely.iter().all(|&index| {
                texts(&tried[index]) == texts(&tried[*first])
                    && tried[index].judged.compile_output.is_none()
            }) =>
        {
            Pick::Starts(likely, None)
        }
        ([], [only]) => Pick::Starts(vec![*only], None),
        ([], _) => Pick::Doubt(format!(
            "{} could each be meant, and none passes {evidence}",
            names(&likely)
        )),
        _ if passing
            .iter()
            .any(|&outer| passing.iter().all(|&inner| holds(outer, inner))) =>
        {
            Pick::Starts(passing, None)
        }
        _ => Pick::Doubt(format!(
            "{} could each be meant, and each passes {evidence}{}",
            names(&passing),
            borrowed(&passing)
        )),
    }
}

/// Returns a copy of the entry with other work in it.
fn with_work<'e, 'a>(entry: &Entry<'e, 'a>, work: Work) -> Entry<'e, 'a> {
    Entry {
        student: entry.student.clone(),
        person: entry.person.clone(),
        prepared: entry.prepared,
        work,
    }
}

impl<'a> Judge<'a> {
    /// Tries the alternative programs of each candidate whose first program did not build. `results` has the result of
    /// each first program, which is replaced by that of the first alternative that builds.
    fn grade_starts(
        &self,
        tries: &[Try<'_, 'a>],
        mut results: Vec<StudentResult>,
        cases: Cases,
    ) -> Vec<StudentResult> {
        for round in 1.. {
            let next = |(index, Try { start, .. }): (usize, &Try<'_, 'a>)| {
                let program: &Program = start
                    .programs
                    .get(round)
                    .filter(|_| results[index].judged.compile_output.is_some())?;
                Some((index, program.clone()))
            };
            let open: Vec<_> = tries.iter().enumerate().filter_map(next).collect();
            if open.is_empty() {
                break;
            }
            let entries = open.iter().map(|(index, program)| {
                with_work(tries[*index].entry, Work::Program(program.clone()))
            });
            let built = self.grade_cases(entries.collect(), cases);
            for ((index, _), result) in open
                .iter()
                .zip(built)
                .filter(|(_, result)| result.judged.compile_output.is_none())
            {
                results[*index] = result;
            }
        }
        results
    }

    /// Runs the trials, and returns each entry's decision with its starts' trial results. An entry whose work is not a
    /// [`Work::Choice`] gets `None`.
    fn picks(&self, entries: &[Entry<'_, 'a>]) -> Vec<Option<(Pick, Vec<StudentResult>)>> {
        let needs_evidence =
            |choice: &Choice| choice.starts.len() > 1 || !choice.starts[0].conditions.is_empty();
        let mut tries = Vec::new();
        for entry in entries {
            if let Work::Choice(choice) = &entry.work
                && needs_evidence(choice)
            {
                tries.extend(choice.starts.iter().map(|start| Try { entry, start }));
            }
        }
        let first = self.grade_cases(tries.iter().map(Try::first).collect(), Cases::Evidence);
        let mut tried = self
            .grade_starts(&tries, first, Cases::Evidence)
            .into_iter();
        let of_entry = |entry: &Entry| match &entry.work {
            Work::Choice(choice) if needs_evidence(choice) => {
                let own: Vec<StudentResult> = tried.by_ref().take(choice.starts.len()).collect();
                let evidence = if entry.prepared.problem.samples.is_empty() {
                    "the first case"
                } else {
                    "the samples"
                };
                Some((pick(choice, &own, evidence), own))
            }
            Work::Choice(_) => Some((Pick::Starts(vec![0], None), Vec::new())),
            _ => None,
        };
        entries.iter().map(of_entry).collect()
    }

    /// Grades the entries, and returns one result for each, in the same order. This is the judge's main entry point.
    pub fn grade(&self, entries: Vec<Entry<'_, 'a>>) -> Vec<StudentResult> {
        let picks = self.picks(&entries);
        let (mut tries, mut plain) = (Vec::new(), Vec::new());
        for (entry, pick) in entries.iter().zip(&picks) {
            match (&entry.work, pick) {
                (Work::Choice(choice), Some((Pick::Starts(indexes, _), _))) => {
                    tries.extend(indexes.iter().map(|&index| Try {
                        entry,
                        start: &choice.starts[index],
                    }))
                }
                (_, Some((Pick::Doubt(doubt), _))) => {
                    plain.push(with_work(entry, Work::Doubtful(doubt.clone())))
                }
                (_, Some((Pick::Fault(_), _))) => {
                    plain.push(with_work(entry, Work::Unreadable(String::new())))
                }
                (work, _) => plain.push(with_work(entry, work.clone())),
            }
        }
        let count = plain.len();
        plain.extend(tries.iter().map(Try::first));
        let mut plain = self.grade_cases(plain, Cases::Selected);
        let mut chosen = self
            .grade_starts(&tries, plain.split_off(count), Cases::Selected)
            .into_iter()
            .zip(&tries);
        let mut plain = plain.into_iter();
        let result = |pick: Option<(Pick, Vec<StudentResult>)>| match pick {
            Some((Pick::Starts(indexes, note), _)) => {
                agreed(chosen.by_ref().take(indexes.len()).collect(), note)
            }
            Some((Pick::Fault(index), mut tried)) => {
                let failed = tried.swap_remove(index).judged;
                plain.next().map(|mut result| {
                    result.status = Status::Error;
                    (result.judged.message, result.judged.program) =
                        (failed.message, failed.program);
                    result
                })
            }
            _ => plain.next(),
        };
        picks.into_iter().filter_map(result).collect()
    }

    /// Resolves a [`Work::Choice`] by grading it. Returns the chosen program, or [`Work::Unreadable`] with the reason
    /// why none could be chosen. Other work is returned unchanged.
    pub fn settle(&self, prepared: &Prepared<'a>, work: &Work) -> Result<Work> {
        let Work::Choice(_) = work else {
            return Ok(work.clone());
        };
        let entry = Entry {
            student: String::new(),
            person: Person::default(),
            prepared,
            work: work.clone(),
        };
        let result = self.grade(vec![entry]).remove(0);
        match (result.status, result.judged.program) {
            (Status::Graded, Some(program)) => Ok(Work::Program(program)),
            (Status::Error, _) => Err(fault!("{}", result.judged.message.unwrap_or_default())),
            _ => Ok(Work::Unreadable(result.judged.message.unwrap_or_default())),
        }
    }
}

impl<'t, 'a> Try<'t, 'a> {
    /// Returns an entry that grades this candidate's first program.
    fn first(&self) -> Entry<'t, 'a> {
        with_work(self.entry, Work::Program(self.start.programs[0].clone()))
    }
}

/// Merges the full results of one entry's chosen starts. If all have the same score, the start with the most files
/// gives the result. Otherwise the TA is asked which file is meant.
fn agreed(mut graded: Vec<(StudentResult, &Try)>, note: Option<String>) -> Option<StudentResult> {
    graded.sort_by_key(|(result, _)| (result.status == Status::Error, texts(result).len()));
    let names = text::listed(graded.iter().map(|(_, one)| &one.start.name));
    let (mut result, Try { start, .. }) = graded.pop()?;
    let differs = |(other, _): &(StudentResult, _)| other.raw_score != result.raw_score;
    if result.status != Status::Error && graded.iter().any(differs) {
        let cause = format!("{names} could each be meant, and get different scores");
        return Some(in_doubt(result, &cause));
    }
    let remarks = Vec::from_iter(note.into_iter().chain(start.remark.clone())).join("; ");
    result.judged.message = result
        .judged
        .message
        .or((!remarks.is_empty()).then_some(remarks));
    Some(match unmet_condition(&result, start) {
        Some(cause) => in_doubt(result, &cause),
        None => result,
    })
}

/// Returns the reason why the score that this start got may not be the student's, if there is one.
fn unmet_condition(result: &StudentResult, start: &Start) -> Option<String> {
    let score = result.raw_score?;
    let condition = start
        .conditions
        .iter()
        .find(|own| own.proof == Proof::FullMarks);
    match (&start.borrowed, condition) {
        (Some(cause), _) if score.value() > 0.0 => Some(format!("{cause}, and it earns points")),
        (_, Some(Condition { cause, .. })) if score < result.max_score => {
            Some(format!("{cause}, and the program does not get full marks"))
        }
        _ => None,
    }
}

/// Replaces a graded result with one that has no score and asks the TA which file is meant.
fn in_doubt(graded: StudentResult, cause: &str) -> StudentResult {
    let mut result = StudentResult::new(
        graded.student,
        graded.person,
        &graded.problem,
        graded.max_score,
    );
    result.ask(QuestionKind::WhichFile, cause);
    (result.status, result.judged.message) = (Status::Unreadable, Some(cause.into()));
    result
}
