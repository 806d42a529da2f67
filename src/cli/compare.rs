//! `grader compare`

use std::path::Path;

use clap::Args;

use super::{Outcome, options::Shared};
use crate::{
    Report, compare,
    error::{Result, suggest, usage},
    grading::Grading,
    judge::Entry,
    model::{Person, Status, StudentResult},
    report::Store,
    submission::{self, Directory, HandIn, Reader, Work},
    text, ui,
};

/// Show where two students, programs or folders of outputs differ
#[derive(Args)]
#[command(after_help = "Examples:
  grader compare b0429 b0431
  grader compare submissions/right-java submissions/wrong-answer --tier 1
  grader compare outputs/ BoardGame.java --problem boardgame --side-by-side")]
pub struct Compare {
    /// A student of the last batch, or a file, folder or archive
    a: String,
    /// The other one
    b: String,
    /// Show the diffs in two columns
    #[arg(long, short = 'y')]
    side_by_side: bool,
    #[command(flatten)]
    shared: Shared,
}

/// Each problem that a side has work for, by its index.
type Works = Vec<(usize, Work)>;

/// The hand-in with one of these ids, in a class's folder or download.
fn hand_in_at(
    grading: &Grading,
    reader: &Reader,
    place: &Path,
    ids: &[String],
) -> Result<Option<HandIn>> {
    let mut hand_ins = submission::read_class(reader, &grading.selector(), place)?.hand_ins;
    let directory = Directory::new(
        hand_ins
            .iter()
            .map(|hand_in| vec![hand_in.id.clone()])
            .collect(),
    );
    Ok(ids
        .iter()
        .find_map(|id| directory.find_one(id))
        .map(|index| hand_ins.swap_remove(index)))
}

/// `class.json` holds the programs themselves; outputs are read again from where they were.
fn graded_works(
    grading: &Grading,
    reader: &Reader,
    class: &Report,
    results: &[StudentResult],
) -> Result<Works> {
    let mut works = Vec::new();
    for (index, problem) in grading.problems.iter().enumerate() {
        let Some(result) = results
            .iter()
            .find(|result| result.problem == problem.name && result.status != Status::Missing)
        else {
            continue;
        };
        let place = class
            .problem(&problem.name)
            .and_then(|problem| problem.hand_ins.as_ref());
        let work = match (&result.program, place) {
            (Some(program), _) => Some(Work::Program(program.clone())),
            _ if result.status == Status::Unreadable => {
                Some(Work::Unreadable(result.message.clone().unwrap_or_default()))
            }
            (None, Some(place)) => hand_in_at(grading, reader, place, &result.ids())?
                .map(|hand_in| grading.selector().select(&hand_in).swap_remove(index)),
            (None, None) => None,
        };
        let work = match work {
            Some(Work::Missing(_) | Work::Doubtful(_)) | None => Work::Unreadable(
                "the outputs have moved since the last batch; name their folder".into(),
            ),
            Some(work) => work,
        };
        works.push((index, work));
    }
    Ok(works)
}

impl Compare {
    fn side(&self, grading: &Grading, reader: &Reader, name: &str) -> Result<Works> {
        let path = Path::new(name);
        if path.exists() {
            return grading.works_in(&submission::read_one(reader, path)?, path);
        }
        let class = Store::class(&self.shared.out)?;
        let students: Vec<&[StudentResult]> = class.iter().flat_map(Report::students).collect();
        if let (Some(class), &[index]) = (
            &class,
            &Directory::new(students.iter().map(|results| results[0].ids()).collect()).find(name)[..],
        ) {
            return graded_works(grading, reader, class, students[index]);
        }
        match hand_in_at(
            grading,
            reader,
            Path::new("submissions"),
            &[name.to_owned()],
        )
        .ok()
        .flatten()
        {
            Some(hand_in) => grading.works_in(&hand_in, path),
            None => {
                let ids: Vec<&String> =
                    students.iter().map(|results| &results[0].student).collect();
                Err(usage!(
                    "{name}: this is no file, and no student of the last batch; {}",
                    suggest(name, &ids)
                ))
            }
        }
    }

    pub fn execute(mut self) -> Result<Outcome> {
        (self.shared.all_cases, self.shared.accept_outputs) = (true, true);
        let workspace = self.shared.workspace()?;
        let grading = self.shared.grading(&workspace, true)?;
        self.shared.check_out()?;
        let (judge, prepared, reader) = (grading.judge()?, grading.prepared(), grading.reader()?);
        let names = [&self.a, &self.b].map(text::visible_line);
        let sides = [
            self.side(&grading, &reader, &self.a)?,
            self.side(&grading, &reader, &self.b)?,
        ];

        let mut pairs: Vec<(usize, [&Work; 2])> = Vec::new();
        for (index, problem) in grading.problems.iter().enumerate() {
            match sides.each_ref().map(|works| {
                works
                    .iter()
                    .find(|(own, _)| *own == index)
                    .map(|(_, work)| work)
            }) {
                [Some(Work::Unreadable(cause)), Some(_)] => {
                    return Err(usage!("{}: {cause}", self.a));
                }
                [Some(_), Some(Work::Unreadable(cause))] => {
                    return Err(usage!("{}: {cause}", self.b));
                }
                [Some(first), Some(second)] => pairs.push((index, [first, second])),
                [None, None] => {}
                [first, _] => ui::warn(format!(
                    "only {} has {}, so that is not compared",
                    names[usize::from(first.is_none())],
                    problem.name
                )),
            }
        }
        if pairs.is_empty() {
            return Err(usage!(
                "{} and {} have no problem in common; name two hand-ins for one problem",
                self.a,
                self.b
            ));
        }
        let entries = pairs.iter().flat_map(|&(index, works)| {
            let prepared = &prepared[index];
            names.iter().zip(works).map(move |(name, work)| Entry {
                student: name.clone(),
                person: Person::default(),
                prepared,
                work: work.clone(),
            })
        });
        let mut report = grading.report("compare", judge.grade(entries.collect()));
        let (mut differences, mut summary) = (Vec::new(), Vec::new());
        for (&(index, works), results) in pairs.iter().zip(report.results.chunks(2)) {
            let found =
                compare::differences(&judge, &prepared[index], works, [&results[0], &results[1]])?;
            summary.push(ui::comparison::summary([&results[0], &results[1]], &found));
            differences.extend(found);
        }
        let names = names.each_ref().map(String::as_str);
        let shown: Vec<String> = differences
            .iter()
            .map(|one| ui::comparison::difference(one, names, self.side_by_side) + "\n")
            .chain(summary)
            .collect();
        // Two programs that do not build have not been found alike.
        let is_unbuilt = report
            .results
            .iter()
            .any(|result| result.compile_output.is_some());
        let outcome = Outcome::of(report.has_fault(), is_unbuilt || !differences.is_empty());
        report.differences = Some(differences);
        self.shared.conclude(&report, &judge, || shown.join("\n"))?;
        ui::results::attention(&report).iter().for_each(ui::warn);
        Ok(outcome)
    }
}
