//! Maps a hand-in's files onto the files of a suite's reference solution.
//!
//! The tests import the reference's files by name. So for each of those, this module finds the student's counterpart,
//! puts it at the reference's path, and adds the helpers that it needs.

use std::collections::BTreeSet;

use super::{
    Candidate,
    assemble::{HelperDoubt, could_be_meant},
    layout::{PathMatch, Placed, place_of_helper},
    matching::keep_best,
    suite::short_name,
};
use crate::{
    file_name::{base_name, stem},
    languages::Linking,
    model::{Program, Source},
    source::{Files, Graph, Origin, ResolveRules, ResolvedFile, SourceFile, folder_of},
};

/// With more versions of one file than this, the TA is asked instead of trying each one.
const MAX_VERSIONS: usize = 12;

/// Whether `file` is the entry file of a package that has the name of the expected module.
fn is_package_for(file: &SourceFile, expected: &SourceFile) -> bool {
    file.has_search_path()
        && file.is_folder_file()
        && file.module().eq_ignore_ascii_case(stem(&expected.name))
}

/// Whether `file` has the name of the reference's file, allowing for letter case, upload numbers and packages.
pub fn has_name(file: &SourceFile, expected: &SourceFile) -> bool {
    [&file.name, &file.unnumbered].iter().any(|name| short_name(name) == short_name(&expected.name))
        || is_package_for(file, expected)
        // A platform drops the folders.
        || file.unnumbered == base_name(&expected.name) && expected.name.matches('/').count() == 1
}

/// Whether `file` defines the class or most of the functions of the reference's file, whatever it is called.
pub fn has_content(file: &SourceFile, expected: &SourceFile) -> bool {
    match expected.linking() {
        _ if file.language.id != expected.language.id
            || file.is_header() != expected.is_header() =>
        {
            false
        }
        Linking::Classes => file.declares(stem(&expected.name)),
        _ => file.redefines(expected),
    }
}

/// The hand-in's files and the reference's files that they are to be matched with.
///
/// `'p` is the lifetime of the hand-in's files, and `'r` that of the reference's.
pub struct ReferenceMatcher<'p, 'r> {
    /// The reference's files that the suite uses by name. Students need no counterpart of its other files.
    pub expected: Files<'r>,
    /// The id of the language that the suite is run in.
    pub language: String,
    /// The hand-in's sources, without those that the staff's replace.
    pub files: Files<'p>,
    /// The student's tests, which are included only if the student's code imports them.
    pub tests: Files<'p>,
    /// The files that the TA named.
    pub named: &'p [String],
}

impl<'p> ReferenceMatcher<'p, '_> {
    /// The hand-in's files that pass the test.
    fn files_where(&self, test: impl Fn(&SourceFile) -> bool) -> Files<'p> {
        self.files
            .iter()
            .copied()
            .filter(|file| test(file))
            .collect()
    }

    /// Whether the file has the name of none of the reference's files.
    fn is_spare(&self, file: &SourceFile) -> bool {
        self.expected
            .iter()
            .all(|expected| !has_name(file, expected))
    }

    /// Whether the file has the name of `expected`, and its path is no closer to another file of the reference.
    pub fn stands_for(&self, file: &SourceFile, expected: &SourceFile) -> bool {
        let is_closer = |other: &&SourceFile| {
            has_name(file, other)
                && PathMatch::between(file, other) > PathMatch::between(file, expected)
        };
        has_name(file, expected) && !self.expected.iter().any(is_closer)
    }

    /// The files that correspond to `expected` by name and pass `among`, except any that is only a helper of another
    /// such file.
    fn namesakes(&self, expected: &SourceFile, among: impl Fn(&SourceFile) -> bool) -> Files<'p> {
        let all =
            Graph::new(self.files_where(|file| among(file) && self.stands_for(file, expected)));
        all.select(|file| {
            !all.files.iter().any(|user| {
                user.imports_by_folder(file)
                    && !file.imports_by_folder(user)
                    && PathMatch::between(user, expected) >= PathMatch::between(file, expected)
            })
        })
    }

    /// The student's files that have the content of `expected` under another name, except any that imports or is
    /// imported by a file with the right name.
    pub fn renamed(&self, expected: &SourceFile) -> Files<'p> {
        let named = self.files_where(|file| has_name(file, expected));
        let is_part = |file: &SourceFile| {
            named.iter().any(|namesake| {
                namesake.imports(file) || file.imports(namesake) && !file.has_linker()
            })
        };
        self.files_where(|file| {
            file.origin.is_work()
                && self.is_spare(file)
                && has_content(file, expected)
                && !is_part(file)
        })
    }

    /// The files that could be the student's version of `expected`. The first of these groups that is not empty is
    /// returned: files that the TA named, the student's files with its name, those with its content, blank files with
    /// its name, given files with its name, and the student's only file.
    fn versions(&self, expected: &SourceFile) -> Files<'p> {
        let is_alike = |file: &SourceFile| {
            file.language.id == expected.language.id && file.is_header() == expected.is_header()
        };
        let is_only = self.expected.iter().filter(|other| is_alike(other)).count() == 1;
        let is_named = |file: &SourceFile| self.named.contains(&file.name);
        let fits = |file: &SourceFile| {
            self.is_spare(file) && (has_content(file, expected) || is_only && is_alike(file))
        };
        let work = self.files_where(|file| file.origin.is_work());
        let lone = Vec::from_iter(work.iter().copied().filter(|file| is_alike(file)));
        let is_lone = lone.len() == 1 && is_only && work.iter().all(|file| self.is_spare(file));
        let by_name = Graph::new(self.namesakes(expected, |_| true));
        let with_origin = |test: fn(Origin) -> bool| {
            let mut files = by_name.select(|file| test(file.origin));
            keep_best(&mut files, |file| {
                PathMatch::between(file, expected).is_whole
            });
            files
        };
        let choices = [
            [
                self.namesakes(expected, is_named),
                self.files_where(|file| is_named(file) && fits(file)),
            ]
            .concat(),
            with_origin(Origin::is_work),
            self.renamed(expected),
            with_origin(|origin| origin == Origin::Blank),
            with_origin(|_| true),
            if is_lone { lone } else { Vec::new() },
        ];
        choices
            .into_iter()
            .find(|files| !files.is_empty())
            .unwrap_or_default()
    }

    /// Picks the version nearest to `anchor`, since the student's own build would have used that one. It fails if two
    /// different versions are equally near.
    fn nearest(
        &self,
        versions: Files<'p>,
        anchor: &SourceFile,
    ) -> Result<Option<&'p SourceFile<'p>>, String> {
        let nearness = |file: &SourceFile| {
            (
                file.name == anchor.name,
                self.named.contains(&file.name),
                anchor.shared_folder(file).len(),
                file.folder() == anchor.folder(),
            )
        };
        let Some(best) = versions.iter().copied().max_by_key(|file| nearness(file)) else {
            return Ok(None);
        };
        match versions
            .iter()
            .find(|file| nearness(file) == nearness(best) && file.text != best.text)
        {
            Some(other) => Err(could_be_meant(&[other, best])),
            None => Ok(Some(best)),
        }
    }

    /// Adds every file of `spare` that the chosen files need, each at the path where its user looks for it. Returns any
    /// doubt about these helpers.
    fn add_helpers(
        &self,
        chosen: &mut Vec<Placed<'p>>,
        spare: Files<'p>,
    ) -> Result<Option<HelperDoubt>, String> {
        // The reference may keep in one file the classes that a student keeps in several.
        let is_in_reference = |file: &SourceFile| {
            let class = stem(&file.unnumbered);
            file.linking() == Linking::Classes
                && self
                    .expected
                    .iter()
                    .any(|expected| expected.declares(class))
        };
        let rules = ResolveRules {
            preferred: self.named,
            is_free: &|_| true,
            may_link: &|file, _| file.lacks_main() && !self.tests.contains(&file),
            belongs: &|file, _| is_in_reference(file),
        };
        let roots = Vec::from_iter(chosen.iter().map(|(file, _)| *file));
        let program = Graph::new(spare).resolve(&roots, &rules);
        let program = program.map_err(|versions| could_be_meant(&versions))?;
        let files = Vec::from_iter(program.iter().map(|helper| helper.file));
        for &ResolvedFile { file, user, .. } in &program[roots.len()..] {
            chosen.push((
                file,
                place_of_helper(file, &chosen[user], &files, &self.expected),
            ));
        }
        let mut places = BTreeSet::new();
        chosen.retain(|(_, place)| places.insert(place.clone()));
        Ok(HelperDoubt::most_serious(&program))
    }

    /// Chooses and places all files of the program that contains `anchor`. Returns them, and any doubt about the
    /// helpers.
    fn placed(
        &self,
        anchor: &SourceFile,
    ) -> Result<(Vec<Placed<'p>>, Option<HelperDoubt>), String> {
        let (mut chosen, mut spare) = (
            Vec::<Placed>::new(),
            [&self.files[..], &self.tests].concat(),
        );
        for expected in &self.expected {
            let versions = self.versions(expected);
            // Another file with its name is a helper only where an import says which folder it is in.
            let is_version = |file: &SourceFile| {
                versions.contains(&file)
                    || self.stands_for(file, expected)
                        && file.has_search_path()
                        && !self.files.iter().any(|user| user.imports_by_folder(file))
            };
            spare.retain(|file| !is_version(file));
            let counterpart = self
                .nearest(versions, anchor)?
                .filter(|file| chosen.iter().all(|(taken, _)| taken.name != file.name));
            chosen.extend(
                counterpart.map(|file| match is_package_for(file, expected) {
                    true => (
                        file,
                        format!(
                            "{}{}/{}",
                            expected.folder(),
                            stem(&expected.name),
                            base_name(&file.unnumbered)
                        ),
                    ),
                    false => (file, expected.name.clone()),
                }),
            );
        }
        self.add_helpers(&mut chosen, spare)
            .map(|doubt| (chosen, doubt))
    }

    /// Makes a program of the placed files.
    fn program(&self, chosen: &[Placed]) -> Program {
        let mut files = Vec::from_iter(chosen.iter().map(|(file, place)| Source {
            name: place.clone(),
            text: file.text.clone(),
        }));
        // The student's other files import a renamed file by its original name, so that name gets an alias module.
        for (file, place) in chosen
            .iter()
            .filter(|(file, _)| chosen.iter().any(|(user, _)| user.imports(file)))
        {
            let (original, known) = (base_name(&file.unnumbered), base_name(place));
            if original == known {
                continue;
            }
            let Some(text) = (file.language.modules().alias)(known) else {
                continue;
            };
            files.push(Source {
                name: format!("{}{original}", folder_of(place)),
                text,
            });
        }
        Program::new(&self.language, files)
    }

    /// Returns one candidate for each version of the first expected file that the hand-in has in several versions.
    /// Usually there is just one.
    pub fn candidates(&self) -> Result<Vec<Candidate<'p>>, String> {
        let mut all = Vec::from_iter(self.expected.iter().map(|expected| self.versions(expected)));
        // Running must not choose between versions of given code, since a demo would win.
        let is_work = |versions: &Files| versions.iter().any(|file| file.origin.is_work());
        if all.iter().any(is_work) {
            all.retain(is_work);
        }
        let differ = |versions: &&Files| versions.iter().any(|file| file.text != versions[0].text);
        let versions = all
            .iter()
            .find(differ)
            .or(all.iter().find(|versions| !versions.is_empty()))
            .cloned()
            .unwrap_or_default();
        if versions.len() > MAX_VERSIONS {
            return Err(could_be_meant(&versions));
        }
        let mut candidates = Vec::<Candidate>::new();
        for anchor in versions {
            let (placed, doubt) = self.placed(anchor)?;
            let program = self.program(&placed);
            if candidates
                .iter()
                .all(|candidate| candidate.start.programs[0] != program)
            {
                let sources = placed.into_iter().map(|(file, _)| file).collect();
                let mut candidate = Candidate::new(sources, vec![program]);
                (candidate.start.name, candidate.start.is_called_main) =
                    (anchor.name.clone(), false);
                if let Some(doubt) = doubt {
                    doubt.apply(&mut candidate);
                }
                candidates.push(candidate);
            }
        }
        Ok(candidates)
    }
}
