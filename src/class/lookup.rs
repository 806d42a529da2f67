//! The work that a word on the command line names: a path, or a student.

use std::path::Path;

use crate::{
    Report,
    error::{Result, suggest, usage},
    grading::Grading,
    model::{Status, StudentResult},
    report::Store,
    roster::Directory,
    submission::{self, HandIn, Reader, Work},
};

/// Each problem that a side has work for, by its index.
pub type Works = Vec<(usize, Work)>;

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

pub fn works_of(out: &Path, grading: &Grading, reader: &Reader, name: &str) -> Result<Works> {
    let path = Path::new(name);
    if path.exists() {
        return grading.works_in(&submission::read_one(reader, path)?, path);
    }
    let class = Store::class(out)?;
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
            let ids: Vec<&String> = students.iter().map(|results| &results[0].student).collect();
            Err(usage!(
                "{name}: this is no file, and no student of the last batch; {}",
                suggest(name, &ids)
            ))
        }
    }
}
