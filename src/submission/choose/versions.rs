//! The samples tell a program from a stray file. They do not tell which version of their work a student meant to hand in.

use super::{Candidate, Search, listed};
use crate::{
    file_name::{base_name, stem},
    source::SourceFile,
    submission::names,
    text::squashed,
};

impl<'s> Search<'s> {
    fn is_named_for_problem(&self, file: &SourceFile) -> bool {
        names(stem(&file.name), &self.problem.name)
    }

    fn has_problems_name(&self, file: &SourceFile) -> bool {
        squashed(stem(&file.unnumbered)) == squashed(&self.problem.name)
    }

    /// Whether the names and folders leave it open that the student meant `rival` in place of `file`.
    fn may_be_meant_instead(&self, rival: &SourceFile, file: &SourceFile) -> bool {
        let is_above = rival.folder() != file.folder() && rival.folder().starts_with(file.folder());
        if base_name(&rival.unnumbered) == base_name(&file.unnumbered) {
            !is_above
        } else if self.has_problems_name(file) && !self.has_problems_name(rival) {
            self.is_named_for_problem(rival) && !rival.folder().starts_with(file.folder())
        } else {
            self.is_named_for_problem(rival)
        }
    }

    /// Withholds the points of each candidate that may be an old version of another, such as `old/sum.py` or
    /// `sum_v1.py` beside `sum.py`. Otherwise a student who hands in several versions would get the best score of them.
    pub(super) fn guard_against_other_versions(&self, candidates: &mut [Candidate<'s>]) {
        let main_of = |candidate: &Candidate<'s>| {
            let mut sources = candidate.sources.iter().copied();
            sources.find(|file| file.name == candidate.start.name)
        };
        let likely = candidates.iter().filter(|own| own.start.is_likely);
        let mains = Vec::from_iter(likely.filter_map(main_of));
        for candidate in candidates {
            let Some(main) = main_of(candidate).filter(|_| candidate.start.is_likely) else {
                continue;
            };
            let is_rival = |rival: &&&SourceFile| {
                rival.origin.is_work()
                    && candidate.sources.iter().all(|own| own.text != rival.text)
                    && self.may_be_meant_instead(rival, main)
            };
            if let Some(rival) = mains.iter().find(is_rival) {
                let cause = format!("{} may be meant in place of {}", rival.name, main.name);
                candidate.start.borrowed.get_or_insert(cause);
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
                && self.problem.task.suite.is_none()
                && !candidate.sources.iter().any(is_ours)
                && let Some(others) = listed(others.map(|file| &file.name))
            {
                let name = &candidate.start.name;
                candidate.require_samples(format!(
                    "{name} is not named for this problem, so the work may be in {others}"
                ));
            }
        }
    }
}
