//! Decides which builds take a fast path, which is a warm compiler or precompiled headers, and runs it.
//!
//! Only a success counts. After any failure the program is built the ordinary way, so a fast path can never change a
//! verdict or a message.

use std::{cmp::Reverse, collections::BTreeSet, path::Path, sync::PoisonError};

use super::{
    Builder, Target,
    builder::write_files,
    compile::CommandContext,
    precompile::{IncludePrefix, choose},
    stage::{Staged, stage},
};
use crate::{languages::Language, model::Program};

/// From this many builds on, a fast path pays for itself.
const MIN_BUILDS_FOR_FAST_PATH: usize = 4;

/// Lists the prefixes that could be precompiled for a program. A prefix is a run of `#include` lines at the top of its
/// sources. A build with a suite or with flags has none.
fn prefixes(language: &Language, target: &Target, program: &Program) -> Option<Vec<IncludePrefix>> {
    let precompile = language.precompile.as_ref()?;
    let is_plain = target.suite.is_none() && target.stated_flags(language).is_empty();
    if !is_plain {
        return None;
    }
    Some(precompile.prefixes(&stage(language, target, program).ok()?))
}

/// Whether a prefix takes long to precompile, because it has the umbrella header.
fn is_slow(language: &Language, prefix: &IncludePrefix) -> bool {
    language
        .precompile
        .iter()
        .any(|precompile| precompile.has_umbrella_header(prefix))
}

impl Builder<'_> {
    /// How many builds must use a prefix before precompiling it saves time.
    fn min_builds_for(&self, language: &Language, prefix: &IncludePrefix, jobs: usize) -> usize {
        if self.has_precompiled(language, prefix) {
            1
        } else if is_slow(language, prefix) {
            // Precompiling it takes one worker as long as several plain builds, which the others could make meanwhile.
            MIN_BUILDS_FOR_FAST_PATH * jobs
        } else {
            MIN_BUILDS_FOR_FAST_PATH
        }
    }

    /// Switches on the fast paths that pay off for these coming builds by `jobs` workers. Returns a sort key for each
    /// build: in that order, no worker waits long for headers that another is precompiling.
    pub fn plan_fast_paths(
        &self,
        builds: &[(&Target, &Program)],
        jobs: usize,
    ) -> Vec<impl Ord + use<>> {
        self.stop_fast_paths();
        let mut fast_paths = self
            .fast_paths
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        // Rank 0 is the first build to need a prefix, with slow prefixes first. Rank 1 needs none. Ranks 2 and 3 reuse a
        // quick and a slow prefix.
        let mut ranks = vec![(1, Reverse(0)); builds.len()];
        for language in self.languages.all() {
            let indices = Vec::from_iter(
                (0..builds.len()).filter(|&at| builds[at].1.language == language.id),
            );
            let wanted = indices
                .iter()
                .map(|&at| prefixes(language, builds[at].0, builds[at].1));
            let wanted = Vec::from_iter(wanted.map(Option::unwrap_or_default));
            let chosen = choose(wanted.iter().map(Vec::as_slice).collect(), |prefix| {
                self.min_builds_for(language, prefix, jobs)
            });
            if chosen.is_empty() && indices.len() < MIN_BUILDS_FOR_FAST_PATH {
                continue;
            }
            let mut begun = BTreeSet::new();
            for (&at, wanted) in indices.iter().zip(&wanted) {
                if let Some(prefix) = chosen.iter().find(|prefix| wanted.contains(prefix)) {
                    let is_slow = usize::from(is_slow(language, prefix));
                    ranks[at] = match begun.insert(prefix) {
                        true => (0, Reverse(is_slow)),
                        false => (2 + is_slow, Reverse(0)),
                    };
                }
            }
            fast_paths.insert(language.id.clone(), chosen);
        }
        ranks
    }

    /// Switches all fast paths off, and ends the warm compilers.
    pub fn stop_fast_paths(&self) {
        let mut fast_paths = self
            .fast_paths
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        fast_paths.clear();
        self.warm_compilers.stop();
    }

    /// Builds into `folder` by the language's fast path. Returns `None` if there is none, or if it failed.
    pub fn try_fast_path(
        &self,
        setting: &CommandContext,
        staged: &Staged,
        folder: &Path,
    ) -> Option<()> {
        let language = setting.language;
        let chosen = self.fast_paths.lock().ok()?.get(&language.id)?.clone();
        if !setting.flags.is_empty() {
            return None;
        }
        if let Some(precompile) = &language.precompile {
            let wanted = precompile.prefixes(staged);
            let prefix = chosen.iter().find(|prefix| wanted.contains(prefix))?;
            let precompiled = self.precompiled(setting, precompile, prefix).ok()?;
            let setting = setting.clone().with_folder("precompiled", precompiled);
            let rejection = self.compile(&setting, &language.build, folder, &[]).ok()?;
            return rejection.is_none().then_some(());
        }
        if language.warm_build.is_empty() {
            return None;
        }
        let command = setting.command(&language.warm_build);
        let files = self
            .warm_compilers
            .compile(self.sandbox, &command, staged)?;
        let files = files.iter().map(|(name, bytes)| (name, bytes.as_slice()));
        write_files(folder, files).ok()
    }
}
