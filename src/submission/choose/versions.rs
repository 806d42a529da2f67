//! Checks for hand-ins that hold several versions of the work.
//!
//! Running the samples tells a program from a stray file, but not which version the student meant to hand in. Taking
//! the best would reward handing in several, so the TA is asked instead.

use super::{Candidate, Search, listed};
use crate::{
    file_name::{extension, stem},
    source::{Origin, SourceFile},
    submission::RequiredResult,
    text::squashed,
};

impl<'s> Search<'s> {
    /// Whether the file's stem contains the name of the problem or of its class. This is looser than
    /// [`crate::submission::names`], which matches only whole words: `mysum2.c` counts here for `sum`.
    fn has_problem_in_name(&self, file: &SourceFile) -> bool {
        let mut names = self.wanted.class().into_iter().chain([&*self.problem.name]);
        names.any(|name| squashed(stem(&file.name)).contains(&squashed(name)))
    }

    /// Whether `rival` may be another attempt at what `main` does. That is so if it is named for the problem, if `main`
    /// is not, or if the two share half of their identifiers. A demo, or a file that imports `main`, is no such
    /// attempt.
    fn may_be_version_of(&self, rival: &SourceFile, main: &SourceFile) -> bool {
        let (rival_words, main_words) = (&rival.outline.words, &main.outline.words);
        let is_alike = rival_words.intersection(main_words).count() * 2
            >= rival_words.union(main_words).count();
        // Beside a file that is named for one of several problems, another is more likely for one of the others.
        let is_alike =
            is_alike && (self.selector.selected.len() == 1 || !self.has_problem_in_name(main));
        // A program that reads no input, such as an IDE's "Hello world", is so short that it resembles any other.
        let is_alike = is_alike && (rival.outline.reads_input || !self.wanted.is_program());
        !rival.is_demo_beside(main)
            && !rival.imports(main)
            && (is_alike || self.has_problem_in_name(rival) || !self.has_problem_in_name(main))
    }

    /// Doubts each candidate whose main file may be a test of another likely main file, or another version of one.
    pub(super) fn doubt_competing_mains(&self, candidates: &mut [Candidate<'s>]) {
        let main_of = |candidate: &Candidate<'s>| {
            let mut sources = candidate.sources.iter().copied();
            sources.find(|file| file.name == candidate.start.name)
        };
        let likely = candidates
            .iter()
            .filter(|candidate| candidate.start.is_likely);
        let mains = Vec::from_iter(likely.filter_map(main_of));
        for candidate in candidates {
            let Some(main) = main_of(candidate) else {
                continue;
            };
            if let Some(tested) = mains.iter().find(|other| main.is_test(&[other])) {
                let cause = format!("{} may be only a test of {}", main.name, tested.name);
                candidate.start.attribution_doubt.get_or_insert(cause);
            }
            let is_rival = |rival: &&&SourceFile| {
                rival.origin.is_work()
                    && candidate
                        .sources
                        .iter()
                        .all(|source| source.text != rival.text)
                    && self.may_be_version_of(rival, main)
            };
            if let Some(rival) = mains.iter().find(is_rival) {
                let cause = format!("{} may be the work, in place of {}", rival.name, main.name);
                candidate.start.attribution_doubt.get_or_insert(cause);
            }
        }
    }

    /// Doubts a graded file if another version of it lies outside its folder. Students keep old versions in a
    /// subfolder, and the newest version may be too broken to have become a candidate.
    pub(super) fn doubt_old_copies(&self, candidate: &mut Candidate<'s>) {
        let program = &candidate.sources;
        let mut left_out = self.available_sources();
        left_out.retain(|file| {
            file.origin != Origin::Given
                && !file.is_named_as_test()
                && !self.is_staff_file(&file.name)
                && program.iter().all(|source| source.text != file.text)
        });
        let is_suite = self.problem.task.suite().is_some();
        let is_version = |file: &SourceFile, used: &SourceFile| {
            let has_its_name = stem(&file.name).starts_with(stem(&used.unnumbered))
                && used.module() == stem(&used.unnumbered);
            let is_unnamed_and_below = !is_suite
                && self.problem.task.hand_in.is_empty()
                && !self.has_problem_in_name(used)
                && !file.outline.functions.is_empty()
                && used.folder().starts_with(file.folder());
            extension(&used.name) == extension(&file.name)
                && (!file.imports(used) || file.outline.has_errors)
                && (has_its_name || file.redefines(used) || is_unnamed_and_below)
        };
        // Without a suite, `Graph::resolve` has already compared the versions of the helpers.
        let graded = program
            .iter()
            .take(if is_suite { program.len() } else { 1 });
        let cause = graded
            .filter(|used| used.origin.is_work())
            .find_map(|used| {
                let is_newer = |file: &&&SourceFile| {
                    !file.folder().starts_with(used.folder()) && is_version(file, used)
                };
                let file = left_out.iter().find(is_newer)?;
                Some(format!(
                    "{} may be the work, in place of {}",
                    file.name, used.name
                ))
            });
        if let Some(cause) = cause {
            candidate.start.attribution_doubt.get_or_insert(cause);
        }
    }

    /// Adds a condition if a source that is in no candidate may still be what the student meant: a later version of one
    /// of the program's files, or the file that is named for the problem.
    pub(super) fn doubt_unused_versions(&self, candidates: &mut [Candidate<'s>]) {
        let mut unused = self.available_sources();
        unused.retain(|file| {
            let mut used = candidates.iter().flat_map(|candidate| &candidate.sources);
            file.origin.is_work()
                && !file.is_named_as_test()
                && !self.is_staff_file(&file.name)
                && used.all(|source| {
                    source.text != file.text && !file.imports(source)
                        || file.has_linker() && source.is_header()
                })
        });
        for candidate in candidates {
            let is_unnamed = self.wanted.class().is_some()
                && candidate
                    .sources
                    .iter()
                    .all(|source| !self.has_problem_in_name(source));
            let named = unused
                .iter()
                .find(|file| is_unnamed && self.has_problem_in_name(file));
            let version = unused.iter().find_map(|file| {
                let is_older = |source: &&&SourceFile| {
                    let has_longer_name = stem(&file.name).starts_with(stem(&source.name))
                        && stem(&source.name).len() > 2;
                    source.text != file.text
                        && extension(&source.name) == extension(&file.name)
                        && (has_longer_name || file.redefines(source))
                };
                Some((&file.name, &candidate.sources.iter().find(is_older)?.name))
            });
            if let Some(file) = named {
                let cause = format!(
                    "{} may be the work, in place of {}",
                    file.name, candidate.start.name
                );
                candidate.withhold(cause);
            } else if let Some((file, older)) = version {
                candidate.require(
                    RequiredResult::FullMarks,
                    format!("{file} may be the work, in place of {older}"),
                );
            }
        }
    }

    /// Requires the samples to pass if nothing ties the program to this problem, and the student has a file for a
    /// problem that is not being graded. The program may be a stray one, and the work may have been saved under the
    /// wrong name.
    pub(super) fn doubt_misnamed_work(&self, candidates: &mut [Candidate<'s>]) {
        let is_selected = |name: &&str| {
            self.selector
                .selected
                .iter()
                .any(|problem| problem.name == *name)
        };
        let ungraded =
            self.sources_owned(|owners| !owners.is_empty() && !owners.iter().any(is_selected));
        let is_ours = |file: &&SourceFile| {
            file.provides(&self.wanted)
                || self.selector.problem_named_by(&file.name) == Some(&self.problem.name)
        };
        for candidate in candidates {
            let others = ungraded.iter().filter(|file| {
                file.origin.is_work() && !file.is_header() && !candidate.sources.contains(file)
            });
            if self.problem.task.hand_in.is_empty()
                && self.problem.task.suite().is_none()
                && !candidate.sources.iter().any(is_ours)
                && let Some(others) = listed(others.map(|file| &file.name))
            {
                let name = &candidate.start.name;
                candidate.require(
                    RequiredResult::Samples,
                    format!("{name} is not named for this problem, so the work may be in {others}"),
                );
            }
        }
    }
}
