//! Adds files that are not source code to the build of a suite, where the tests or the student's code expect them.

use super::{MAX_DATA_BYTES, may_be_data};
use crate::{
    file_name::{base_name, extension, stem, unnumbered},
    model::Source,
    problem::suite::Suite,
    source::SourceFile,
    submission::{
        HandedFile,
        choose::{Candidate, PathMatch, Search, place_beside, short_name},
    },
};

impl<'s> Search<'s> {
    /// The path in a suite's build for a file that is not source code. It has one if the reference has such a file too,
    /// or if the code names it.
    fn place_in_build(
        &self,
        suite: &'s Suite,
        file: &HandedFile,
        candidate: &Candidate,
    ) -> Option<String> {
        let name = unnumbered(&file.name);
        let expected = suite.expected.iter();
        let namesakes = expected.filter(|expected| short_name(&expected.name) == short_name(&name));
        if let Some(closest) =
            namesakes.max_by_key(|expected| PathMatch::new(&name, &expected.name))
        {
            return Some(closest.name.clone());
        }
        // A name may be put together from its ending, as in `f"{level}.txt"`. Java finds a bundle by its stem.
        let is_quoted = |user: &SourceFile| {
            user.quotes(base_name(&name))
                || !extension(&name).is_empty() && user.quotes(&format!(".{}", extension(&name)))
                || name.ends_with(".properties") && user.quotes(stem(&name))
        };
        let mut users = candidate
            .sources
            .iter()
            .zip(&candidate.start.programs[0].files);
        let (user, placed) = users.find(|(user, _)| is_quoted(user))?;
        // A file that the tests name may be one that the code is to write.
        let is_barred = (self.is_reserved_path(&name)
            || self.staff_replacement(suite, &name).is_some())
            && !name.ends_with(".md");
        (!is_barred).then(|| match name.rsplit_once("resources/") {
            Some((_, inside)) => inside.to_owned(),
            None => place_beside(&name, user, &placed.name),
        })
    }

    /// Adds the files that a suite's build may read. Returns the name of one that cannot be read or has several
    /// versions.
    pub(super) fn add_to_build(
        &self,
        suite: &'s Suite,
        candidate: &mut Candidate,
    ) -> Option<&'s String> {
        let mut left_out = None;
        for file in self.other_files().map(|other| other.file) {
            let Some(name) = self.place_in_build(suite, file, candidate) else {
                continue;
            };
            let program = &mut candidate.start.programs[0];
            let text = file.source_text().filter(|text| !text.contains('\0'));
            // The tests may ask for a file that is no program's data, such as a report.
            let is_expected = suite.expected.iter().any(|expected| expected.name == name);
            let is_new_data = (is_expected || may_be_data(&name))
                && program.data.iter().all(|data| data.name != name);
            match (
                text,
                program.files.iter().find(|source| source.name == name),
            ) {
                (Some(text), None) => program.files.push(Source { name, text }),
                (Some(text), Some(source)) if source.text == text => {}
                (None, None) if is_new_data => match file.as_data(&name, MAX_DATA_BYTES) {
                    Some(data) => program.data.push(data),
                    None => left_out = Some(&file.name),
                },
                _ => left_out = Some(&file.name),
            }
        }
        left_out
    }
}
