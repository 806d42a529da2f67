//! The samples tell a program from a stray file. They do not tell which version of their work a student meant to hand in.

use super::{Candidate, Search, listed};
use crate::{
    file_name::{extension, stem},
    source::{Origin, SourceFile},
    submission::Proof,
    text::squashed,
};

impl<'s> Search<'s> {
    fn is_named_for_problem(&self, file: &SourceFile) -> bool {
        let mut names = self.wanted.class().into_iter().chain([&*self.problem.name]);
        names.any(|name| squashed(stem(&file.name)).contains(&squashed(name)))
    }

    /// Whether `rival` may be another try at what `main` does: it is named for the problem, `main` is not, or the two have
    /// half of their words in common. A file that reads no input where `main` does, or that calls `main`, only tries things out.
    fn may_be_version_of(&self, rival: &SourceFile, main: &SourceFile) -> bool {
        let (own, others) = (&rival.outline.words, &main.outline.words);
        let is_alike = own.intersection(others).count() * 2 >= own.union(others).count();
        // Beside a file that is named for one of several problems, another is more likely for one of the others.
        let is_alike =
            is_alike && (self.selector.selected.len() == 1 || !self.is_named_for_problem(main));
        // So little code is alike in any two programs, as in an IDE's "Hello world".
        let is_alike = is_alike && (rival.outline.reads_input || !self.wanted.is_program());
        let is_whole = rival.outline.reads_input || !main.outline.reads_input;
        is_whole
            && !rival.imports(main)
            && (is_alike || self.is_named_for_problem(rival) || !self.is_named_for_problem(main))
    }

    /// Withholds the points of each candidate that has another version. Otherwise a student who hands in several would
    /// get the best score of them.
    pub(super) fn guard_against_other_versions(&self, candidates: &mut [Candidate<'s>]) {
        let main_of = |candidate: &Candidate<'s>| {
            let mut sources = candidate.sources.iter().copied();
            sources.find(|file| file.name == candidate.start.name)
        };
        let likely = candidates.iter().filter(|own| own.start.is_likely);
        let mains = Vec::from_iter(likely.filter_map(main_of));
        for candidate in candidates {
            let Some(main) = main_of(candidate) else {
                continue;
            };
            if let Some(tested) = mains.iter().find(|own| main.is_test(&[own])) {
                let cause = format!("{} may be only a test of {}", main.name, tested.name);
                candidate.start.borrowed.get_or_insert(cause);
            }
            let is_rival = |rival: &&&SourceFile| {
                rival.origin.is_work()
                    && candidate.sources.iter().all(|own| own.text != rival.text)
                    && self.may_be_version_of(rival, main)
            };
            if let Some(rival) = mains.iter().find(is_rival) {
                let cause = format!("{} may be meant in place of {}", rival.name, main.name);
                candidate.start.borrowed.get_or_insert(cause);
            }
        }
    }

    /// Students keep old versions in a subfolder, and the newest may be too broken to look like a program. So a file
    /// earns no points while another version of it lies anywhere but in its own folder or below.
    pub(super) fn guard_against_old_copies(&self, candidate: &mut Candidate<'s>) {
        let program = &candidate.sources;
        let mut left_out = self.sources_owned(|owners| !self.is_anothers(owners));
        left_out.retain(|file| {
            file.origin != Origin::Given
                && !file.is_named_as_test()
                && !self.is_staffs(&file.name)
                && program.iter().all(|own| own.text != file.text)
        });
        let is_suite = self.problem.task.suite().is_some();
        let is_version = |file: &SourceFile, own: &SourceFile| {
            let has_its_name = stem(&file.name).starts_with(stem(&own.unnumbered))
                && own.module() == stem(&own.unnumbered);
            let is_unnamed_and_below = !is_suite
                && self.problem.task.hand_in.is_empty()
                && !self.is_named_for_problem(own)
                && !file.outline.functions.is_empty()
                && own.folder().starts_with(file.folder());
            extension(&own.name) == extension(&file.name)
                && (!file.imports(own) || file.outline.has_errors)
                && (has_its_name || file.redefines(own) || is_unnamed_and_below)
        };
        // The graph has weighed the versions of a main file's helpers.
        let graded = program
            .iter()
            .take(if is_suite { program.len() } else { 1 });
        let cause = graded.filter(|own| own.origin.is_work()).find_map(|own| {
            let is_newer = |file: &&&SourceFile| {
                !file.folder().starts_with(own.folder()) && is_version(file, own)
            };
            let file = left_out.iter().find(is_newer)?;
            Some(format!(
                "{} may be meant in place of {}",
                file.name, own.name
            ))
        });
        if let Some(cause) = cause {
            candidate.start.borrowed.get_or_insert(cause);
        }
    }

    /// A source that could not be the program, or that `hand_in` leaves out, may still be what the student meant: a
    /// later version of one of its files, or the file that is named for the problem.
    pub(super) fn guard_against_unused_versions(&self, candidates: &mut [Candidate<'s>]) {
        let mut unused = self.sources_owned(|owners| !self.is_anothers(owners));
        unused.retain(|file| {
            let mut used = candidates.iter().flat_map(|own| &own.sources);
            file.origin.is_work()
                && !file.is_named_as_test()
                && !self.is_staffs(&file.name)
                && used.all(|own| {
                    own.text != file.text && !file.imports(own)
                        || file.has_linker() && own.is_header()
                })
        });
        for candidate in candidates {
            let is_unnamed = self.wanted.class().is_some()
                && candidate
                    .sources
                    .iter()
                    .all(|own| !self.is_named_for_problem(own));
            let named = unused
                .iter()
                .find(|file| is_unnamed && self.is_named_for_problem(file));
            let version = unused.iter().find_map(|file| {
                let is_older = |own: &&&SourceFile| {
                    let has_longer_name =
                        stem(&file.name).starts_with(stem(&own.name)) && stem(&own.name).len() > 2;
                    own.text != file.text
                        && extension(&own.name) == extension(&file.name)
                        && (has_longer_name || file.redefines(own))
                };
                Some((&file.name, &candidate.sources.iter().find(is_older)?.name))
            });
            if let Some(file) = named {
                let cause = format!(
                    "{} may be meant in place of {}",
                    file.name, candidate.start.name
                );
                candidate.withhold(cause);
            } else if let Some((file, own)) = version {
                candidate.require(
                    Proof::FullMarks,
                    format!("{file} may be meant in place of {own}"),
                );
            }
        }
    }

    /// A program is taken for the only selected problem even if nothing names that problem. If it fails the samples,
    /// it may be a stray one, and the work may have been saved under the name of a problem that is not being graded.
    pub(super) fn guard_against_misnamed_work(&self, candidates: &mut [Candidate<'s>]) {
        let is_selected = |name: &&str| self.selector.selected.iter().any(|own| own.name == *name);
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
                    Proof::Samples,
                    format!("{name} is not named for this problem, so the work may be in {others}"),
                );
            }
        }
    }
}
