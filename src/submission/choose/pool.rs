//! Puts a program together from the files that stand for the reference's, and from all that those need.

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
    source::{Files, Graph, Helper, Origin, Resolution, SourceFile},
};

const MAX_VERSIONS: usize = 12;

/// A package may stand for a module.
fn is_package_for(file: &SourceFile, expected: &SourceFile) -> bool {
    file.has_search_path()
        && file.is_folder_file()
        && file.module().eq_ignore_ascii_case(stem(&expected.name))
}

pub fn has_name(file: &SourceFile, expected: &SourceFile) -> bool {
    [&file.name, &file.unnumbered].iter().any(|name| short_name(name) == short_name(&expected.name))
        || is_package_for(file, expected)
        // A platform drops the folders.
        || file.unnumbered == base_name(&expected.name) && expected.name.matches('/').count() == 1
}

/// The same work under another name.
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

/// `'p` is the life of the hand-in's files, and `'r` that of the reference's.
pub struct Pool<'p, 'r> {
    /// The reference's files that the suite uses by name. Its other files are its own affair.
    pub expected: Files<'r>,
    /// The id of the language that the suite is run in.
    pub language: String,
    /// The hand-in's sources, without those that the staff's replace.
    pub files: Files<'p>,
    /// The student's own tests, which come along only where their code imports them.
    pub tests: Files<'p>,
    pub named: &'p [String],
}

impl<'p> Pool<'p, '_> {
    fn those(&self, test: impl Fn(&SourceFile) -> bool) -> Files<'p> {
        self.files
            .iter()
            .copied()
            .filter(|file| test(file))
            .collect()
    }

    fn is_spare(&self, file: &SourceFile) -> bool {
        self.expected
            .iter()
            .all(|expected| !has_name(file, expected))
    }

    /// Whether the file has the name of `expected`, and its path is no closer to another of the reference's.
    pub fn stands_for(&self, file: &SourceFile, expected: &SourceFile) -> bool {
        let is_closer = |other: &&SourceFile| {
            has_name(file, other)
                && PathMatch::between(file, other) > PathMatch::between(file, expected)
        };
        has_name(file, expected) && !self.expected.iter().any(is_closer)
    }

    /// The files that stand for `expected`, without those that are only a helper of another of them.
    fn namesakes(&self, expected: &SourceFile, among: impl Fn(&SourceFile) -> bool) -> Files<'p> {
        let all = Graph::new(self.those(|file| among(file) && self.stands_for(file, expected)));
        all.select(|file| {
            !all.files.iter().any(|user| {
                user.imports_by_folder(file)
                    && !file.imports_by_folder(user)
                    && PathMatch::between(user, expected) >= PathMatch::between(file, expected)
            })
        })
    }

    /// The student's own with its content under another name, that are no part of one with its name.
    pub fn renamed(&self, expected: &SourceFile) -> Files<'p> {
        let named = self.those(|file| has_name(file, expected));
        let is_part = |file: &SourceFile| {
            named
                .iter()
                .any(|own| own.imports(file) || file.imports(own) && !file.has_linker())
        };
        self.those(|file| {
            file.origin.is_work()
                && self.is_spare(file)
                && has_content(file, expected)
                && !is_part(file)
        })
    }

    /// Those that the TA named, else those at its path, else those with its name, else those with its content, else
    /// the only one.
    /// Given code counts only where the student has no file of their own.
    fn versions(&self, expected: &SourceFile) -> Files<'p> {
        let is_alike = |file: &SourceFile| {
            file.language.id == expected.language.id && file.is_header() == expected.is_header()
        };
        let is_only = self.expected.iter().filter(|other| is_alike(other)).count() == 1;
        let is_named = |file: &SourceFile| self.named.contains(&file.name);
        let fits = |file: &SourceFile| {
            self.is_spare(file) && (has_content(file, expected) || is_only && is_alike(file))
        };
        let work = self.those(|file| file.origin.is_work());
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
                self.those(|file| is_named(file) && fits(file)),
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

    /// Of several versions, the student's own build took the one nearest to `anchor`.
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

    /// Adds all that the chosen files need, each where its user looks for it. Gives any doubt about them.
    fn add_helpers(
        &self,
        chosen: &mut Vec<Placed<'p>>,
        spare: Files<'p>,
    ) -> Result<Option<HelperDoubt>, String> {
        // The reference may keep in one file the classes that a student keeps in several.
        let is_in_reference = |file: &SourceFile| {
            let class = stem(&file.unnumbered);
            file.linking() == Linking::Classes
                && self.expected.iter().any(|own| own.declares(class))
        };
        let how = Resolution {
            preferred: self.named,
            is_free: &|_| true,
            may_link: &|file, _| file.lacks_main() && !self.tests.contains(&file),
            belongs: &|file, _| is_in_reference(file),
        };
        let roots = Vec::from_iter(chosen.iter().map(|(file, _)| *file));
        let program = Graph::new(spare).resolve(&roots, &how);
        let program = program.map_err(|versions| could_be_meant(&versions))?;
        let files = Vec::from_iter(program.iter().map(|helper| helper.file));
        for &Helper { file, user, .. } in &program[roots.len()..] {
            chosen.push((
                file,
                place_of_helper(file, &chosen[user], &files, &self.expected),
            ));
        }
        let mut places = BTreeSet::new();
        chosen.retain(|(_, place)| places.insert(place.clone()));
        Ok(HelperDoubt::about(&program))
    }

    /// The program that has `anchor`, and any doubt about its helpers.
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
            let own = self
                .nearest(versions, anchor)?
                .filter(|own| chosen.iter().all(|(taken, _)| taken.name != own.name));
            chosen.extend(own.map(|own| match is_package_for(own, expected) {
                true => (
                    own,
                    format!(
                        "{}{}/{}",
                        expected.folder(),
                        stem(&expected.name),
                        base_name(&own.unnumbered)
                    ),
                ),
                false => (own, expected.name.clone()),
            }));
        }
        self.add_helpers(&mut chosen, spare)
            .map(|doubt| (chosen, doubt))
    }

    fn program(&self, chosen: &[Placed]) -> Program {
        let mut files = Vec::from_iter(chosen.iter().map(|(file, place)| Source {
            name: place.clone(),
            text: file.text.clone(),
        }));
        // The student's other files know a renamed one by its own name.
        for (file, place) in chosen
            .iter()
            .filter(|(file, _)| chosen.iter().any(|(user, _)| user.imports(file)))
        {
            let (own, known) = (base_name(&file.unnumbered), base_name(place));
            let Some(text) = (file.language.modules().alias)(known).filter(|_| own != known) else {
                continue;
            };
            files.push(Source {
                name: format!("{}{own}", &place[..place.len() - known.len()]),
                text,
            });
        }
        Program::new(&self.language, files)
    }

    /// One for each version of the first file that the hand-in has several of.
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
                .all(|own| own.start.programs[0] != program)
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
