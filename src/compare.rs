//! `grader compare` grades two submissions, and shows the cases on which they differ.

use crate::{
    build::Build,
    error::{Result, usage},
    grading::{Grading, StudentWork},
    judge::{Entry, Judge, Prepared},
    model::{CaseResult, Difference, Person, Report, StudentResult, Topic, Verdict, case_label},
    problem::Case,
    submission::Work,
};

fn has_output(case: &CaseResult) -> bool {
    matches!(case.verdict, Verdict::Accepted | Verdict::WrongAnswer)
}

/// Gets a submission's output on one case. Reports keep no outputs, so a program is run again for the few that are
/// shown.
fn output<'a>(
    judge: &Judge<'a>,
    prepared: &Prepared<'a>,
    work: &Work,
    tier: Option<usize>,
    case: &Case,
) -> Result<Vec<u8>> {
    Ok(match work {
        Work::Outputs(outputs) => {
            judge
                .attempt_output(prepared, outputs, tier, case)
                .run
                .output
        }
        Work::Program(program) => {
            match judge
                .builder
                .build(prepared.target_for(case.sanitizes), program, true)?
            {
                Build::Ready(executable) => judge.job(prepared, &executable, case).run()?.output,
                Build::Rejected(_) => Vec::new(),
            }
        }
        _ => Vec::new(),
    })
}

/// Lists the cases of one problem on which the two differ. Two right outputs count as the same, even where a checker
/// accepts several.
fn differences<'a>(
    judge: &Judge<'a>,
    prepared: &Prepared<'a>,
    works: [&Work; 2],
    results: [&StudentResult; 2],
) -> Result<Vec<Difference>> {
    let pair_for = |(tier, case): (Option<usize>, &'a Case)| {
        let [first, second] = results.map(|result| {
            result
                .cases()
                .find(|(own, result)| *own == tier && result.name == case.name)
        });
        let pair = [first?.1, second?.1];
        let look = |case: &CaseResult| (case.verdict, case.output_hash.clone(), case.score);
        (look(pair[0]) != look(pair[1])).then_some((tier, case, pair))
    };
    let differing: Vec<_> = prepared.problem.cases().filter_map(pair_for).collect();
    let explain = |&(tier, case, pair): &(Option<usize>, &Case, [&CaseResult; 2])| {
        let mut diff = None;
        let lacks_file = |work: &&Work| matches!(work, Work::Outputs(files) if !files.contains_key(&(tier, case.name.clone())));
        if case.test.is_none()
            && pair.iter().all(|result| has_output(result))
            && !works.iter().any(lacks_file)
        {
            diff = prepared.kind.difference(
                prepared.problem,
                case,
                &output(judge, prepared, works[0], tier, case)?,
                &output(judge, prepared, works[1], tier, case)?,
            );
            // The same wrong values in another spelling.
            if diff.is_none()
                && pair[0].verdict == pair[1].verdict
                && pair[0].score == pair[1].score
            {
                return Ok(None);
            }
        }
        let (verdicts, messages) = (
            pair.map(|result| result.verdict),
            pair.map(|result| result.message.clone()),
        );
        Ok(Some(Difference {
            problem: prepared.problem.name.clone(),
            case: case_label(tier, &case.name),
            verdicts,
            messages,
            diff,
        }))
    };
    judge
        .stage("comparing", &differing, explain)
        .into_iter()
        .filter_map(Result::transpose)
        .collect()
}

fn work_on(side: &StudentWork, problem: usize) -> Option<&Work> {
    side.present()
        .find(|(own, _)| *own == problem)
        .map(|(_, work)| work)
}

/// The problems that both sides have work for, by their index.
fn pairs<'s>(
    grading: &Grading,
    sides: &'s [StudentWork; 2],
) -> Result<Vec<(usize, [&'s Work; 2])>> {
    let [a, b] = sides.each_ref().map(|side| &side.student);
    let mut pairs = Vec::new();
    for (index, problem) in grading.problems.iter().enumerate() {
        match sides.each_ref().map(|side| work_on(side, index)) {
            [Some(Work::Unreadable(cause)), Some(_)] => return Err(usage!("{a}: {cause}")),
            [Some(_), Some(Work::Unreadable(cause))] => return Err(usage!("{b}: {cause}")),
            [Some(first), Some(second)] => pairs.push((index, [first, second])),
            [None, None] => {}
            [first, _] => grading.warn(Topic::NotCompared.warning(format!(
                "only {} has {}, so that is not compared",
                if first.is_some() { a } else { b },
                problem.name
            ))),
        }
    }
    if pairs.is_empty() {
        return Err(usage!(
            "{a} and {b} have no problem in common; name two hand-ins for one problem"
        ));
    }
    Ok(pairs)
}

/// Grades and compares two hand-ins. The report's results come in pairs, one pair for each problem.
pub fn compare<'a>(
    grading: &'a Grading,
    judge: &Judge<'a>,
    mut sides: [StudentWork; 2],
) -> Result<Report> {
    let prepared = grading.prepared();
    for side in &mut sides {
        side.works = prepared
            .iter()
            .zip(&side.works)
            .map(|(prepared, work)| judge.settle(prepared, work))
            .collect::<Result<_>>()?;
    }
    let pairs = pairs(grading, &sides)?;
    let entries = pairs.iter().flat_map(|&(index, works)| {
        let prepared = &prepared[index];
        sides.iter().zip(works).map(move |(side, work)| Entry {
            student: side.student.clone(),
            person: Person::default(),
            prepared,
            work: work.clone(),
        })
    });
    let mut report = grading.report("compare", judge.grade(entries.collect()));
    let mut found = Vec::new();
    for (&(index, works), results) in pairs.iter().zip(report.results.chunks(2)) {
        found.extend(differences(
            judge,
            &prepared[index],
            works,
            [&results[0], &results[1]],
        )?);
    }
    report.differences = Some(found);
    Ok(report)
}

/// Whether a comparison found no difference. Programs that do not build were not compared, so they are not alike.
pub fn are_alike(report: &Report) -> bool {
    report
        .results
        .iter()
        .all(|result| result.judged.compile_output.is_none())
        && report.differences.iter().all(Vec::is_empty)
}
