//! Decides which file is the program when a hand-in has several possible main files, and holds [`Judge::grade`].
//!
//! Each possible main file, a [`CandidateProgram`], is first run on the samples. The starts that those results favour are then
//! graded in full. If the results do not decide, the TA is asked, since a guess could give a wrong grade.

use super::{Entry, Judge, Prepared, grade::Cases};
use crate::{
    error::{Result, fault},
    model::{Person, Program, QuestionKind, Status, StudentResult, Verdict},
    submission::{CandidateProgram, Choice, Condition, RequiredResult, Work},
    text,
};

/// One possible main file of one entry.
struct Candidate<'t, 'a> {
    entry: &'t Entry<'t, 'a>,
    start: &'t CandidateProgram,
}

/// What the trial runs of an entry's starts have decided.
enum Decision {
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
fn source_texts(result: &StudentResult) -> Vec<&str> {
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
fn decide(choice: &Choice, tried: &[StudentResult], trial_cases: &str) -> Decision {
    if let Some(index) = tried
        .iter()
        .position(|result| result.status == Status::Error)
    {
        return Decision::Fault(index);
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
    // Whether one start's program includes the other's, as when a `main.py` only calls `sum.py`, or two files are
    // linked into one program.
    let includes = |outer: usize, inner: usize| {
        let (outer_texts, inner_texts) = (source_texts(&tried[outer]), source_texts(&tried[inner]));
        outer_texts == inner_texts
            || (starts[outer].is_called_main
                && inner_texts.iter().all(|text| outer_texts.contains(text)))
    };
    let cause_of = |index: usize| {
        let is_built = tried[index].judged.compile_output.is_none();
        let mut conditions = starts[index].conditions.iter();
        let condition =
            conditions.find(|condition| condition.proof != RequiredResult::Build || !is_built)?;
        Some(condition.cause.clone())
    };
    let cause = likely.iter().find_map(|&index| cause_of(index));
    // The note about code that may not be the student's, which tells the TA how to decide this for the whole class.
    let foreign_code_note = |indexes: &[usize]| {
        let cause = indexes
            .iter()
            .find_map(|&index| starts[index].attribution_doubt.as_ref());
        cause.map(|cause| format!("; {cause}")).unwrap_or_default()
    };
    match (&passing[..], &likely[..]) {
        ([only], _) if all.len() == 1 => Decision::Starts(vec![*only], cause_of(*only)),
        ([only], _) => Decision::Starts(
            vec![*only],
            Some(format!(
                "{} was graded: of {}, it alone passes {trial_cases}",
                starts[*only].name,
                names(&all)
            )),
        ),
        ([], _) if cause.is_some() => Decision::Doubt(format!(
            "{}, and the program then fails {trial_cases}",
            cause.unwrap_or_default()
        )),
        ([], [first, ..])
            if likely.iter().all(|&index| {
                source_texts(&tried[index]) == source_texts(&tried[*first])
                    && tried[index].judged.compile_output.is_none()
            }) =>
        {
            Decision::Starts(likely, None)
        }
        ([], [only]) => Decision::Starts(vec![*only], None),
        ([], _) => Decision::Doubt(format!(
            "{} could each be the work, and none passes {trial_cases}",
            names(&likely)
        )),
        _ if passing
            .iter()
            .any(|&outer| passing.iter().all(|&inner| includes(outer, inner))) =>
        {
            Decision::Starts(passing, None)
        }
        _ => Decision::Doubt(format!(
            "{} could each be the work, and each passes {trial_cases}{}",
            names(&passing),
            foreign_code_note(&passing)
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
    fn retry_unbuilt(
        &self,
        candidates: &[Candidate<'_, 'a>],
        mut results: Vec<StudentResult>,
        cases: Cases,
    ) -> Vec<StudentResult> {
        for round in 1.. {
            let next = |(index, Candidate { start, .. }): (usize, &Candidate<'_, 'a>)| {
                let program: &Program = start.programs.get(round)?;
                let failed_to_build = results[index].judged.compile_output.is_some();
                failed_to_build.then(|| (index, program.clone()))
            };
            let retries: Vec<_> = candidates.iter().enumerate().filter_map(next).collect();
            if retries.is_empty() {
                break;
            }
            let entries = retries.iter().map(|(index, program)| {
                with_work(candidates[*index].entry, Work::Program(program.clone()))
            });
            let built = self.grade_cases(entries.collect(), cases);
            for ((index, _), result) in retries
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
    fn run_trials(&self, entries: &[Entry<'_, 'a>]) -> Vec<Option<(Decision, Vec<StudentResult>)>> {
        let needs_trial =
            |choice: &Choice| choice.starts.len() > 1 || !choice.starts[0].conditions.is_empty();
        let mut candidates = Vec::new();
        for entry in entries {
            if let Work::Choice(choice) = &entry.work
                && needs_trial(choice)
            {
                candidates.extend(choice.starts.iter().map(|start| Candidate { entry, start }));
            }
        }
        let first = self.grade_cases(
            candidates.iter().map(Candidate::first).collect(),
            Cases::Trial,
        );
        let mut tried = self
            .retry_unbuilt(&candidates, first, Cases::Trial)
            .into_iter();
        let decide_entry = |entry: &Entry| match &entry.work {
            Work::Choice(choice) if needs_trial(choice) => {
                let trial_results: Vec<StudentResult> =
                    tried.by_ref().take(choice.starts.len()).collect();
                let trial_cases = if entry.prepared.problem.samples.is_empty() {
                    "the first case"
                } else {
                    "the samples"
                };
                Some((decide(choice, &trial_results, trial_cases), trial_results))
            }
            Work::Choice(_) => Some((Decision::Starts(vec![0], None), Vec::new())),
            _ => None,
        };
        entries.iter().map(decide_entry).collect()
    }

    /// Grades the entries, and returns one result for each, in the same order. This is the judge's main entry point.
    pub fn grade(&self, entries: Vec<Entry<'_, 'a>>) -> Vec<StudentResult> {
        let decisions = self.run_trials(&entries);
        // `plain` has one entry for each result that needs no merging. It is graded in one queue with the candidates.
        let (mut candidates, mut plain) = (Vec::new(), Vec::new());
        for (entry, decision) in entries.iter().zip(&decisions) {
            match (&entry.work, decision) {
                (Work::Choice(choice), Some((Decision::Starts(indexes, _), _))) => candidates
                    .extend(indexes.iter().map(|&index| Candidate {
                        entry,
                        start: &choice.starts[index],
                    })),
                (_, Some((Decision::Doubt(doubt), _))) => {
                    plain.push(with_work(entry, Work::Doubtful(doubt.clone())))
                }
                (_, Some((Decision::Fault(_), _))) => {
                    plain.push(with_work(entry, Work::Unreadable(String::new())))
                }
                (work, _) => plain.push(with_work(entry, work.clone())),
            }
        }
        let count = plain.len();
        plain.extend(candidates.iter().map(Candidate::first));
        let mut plain = self.grade_cases(plain, Cases::Selected);
        let mut chosen = self
            .retry_unbuilt(&candidates, plain.split_off(count), Cases::Selected)
            .into_iter()
            .zip(&candidates);
        let mut plain = plain.into_iter();
        let result = |decision: Option<(Decision, Vec<StudentResult>)>| match decision {
            Some((Decision::Starts(indexes, note), _)) => {
                merge_results(chosen.by_ref().take(indexes.len()).collect(), note)
            }
            Some((Decision::Fault(index), mut tried)) => {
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
        decisions.into_iter().filter_map(result).collect()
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

impl<'t, 'a> Candidate<'t, 'a> {
    /// Returns an entry that grades this candidate's first program.
    fn first(&self) -> Entry<'t, 'a> {
        with_work(self.entry, Work::Program(self.start.programs[0].clone()))
    }
}

/// Merges the full results of one entry's chosen starts. If all have the same score, the start with the most files
/// gives the result. Otherwise the TA is asked which file is meant.
fn merge_results(
    mut graded: Vec<(StudentResult, &Candidate)>,
    note: Option<String>,
) -> Option<StudentResult> {
    graded.sort_by_key(|(result, _)| (result.status == Status::Error, source_texts(result).len()));
    let names = text::listed(graded.iter().map(|(_, candidate)| &candidate.start.name));
    let (mut result, Candidate { start, .. }) = graded.pop()?;
    let differs = |(other, _): &(StudentResult, _)| other.raw_score != result.raw_score;
    if result.status != Status::Error && graded.iter().any(differs) {
        let cause = format!("{names} could each be the work, and get different scores");
        return Some(ask_which_file(result, &cause));
    }
    let remarks = Vec::from_iter(note.into_iter().chain(start.remark.clone())).join("; ");
    result.judged.message = result
        .judged
        .message
        .or((!remarks.is_empty()).then_some(remarks));
    Some(match unmet_condition(&result, start) {
        Some(cause) => ask_which_file(result, &cause),
        None => result,
    })
}

/// Returns the reason why the score that this start got may not be the student's, if there is one.
fn unmet_condition(result: &StudentResult, start: &CandidateProgram) -> Option<String> {
    let score = result.raw_score?;
    let condition = start
        .conditions
        .iter()
        .find(|condition| condition.proof == RequiredResult::FullMarks);
    match (&start.attribution_doubt, condition) {
        (Some(cause), _) if score.value() > 0.0 => Some(format!("{cause}, and it earns points")),
        (_, Some(Condition { cause, .. })) if score < result.max_score => {
            Some(format!("{cause}, and the program does not get full marks"))
        }
        _ => None,
    }
}

/// Replaces a graded result with one that has no score and asks the TA which file is meant.
fn ask_which_file(graded: StudentResult, cause: &str) -> StudentResult {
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
