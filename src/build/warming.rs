//! Which programs are built by a fast path: a warm compiler, or precompiled headers. It may only succeed, so it can
//! never change a verdict or a message.

use std::{cmp::Reverse, collections::BTreeSet, path::Path, sync::PoisonError};

use super::{
    Builder, Target,
    builder::write_files,
    compile::Setting,
    precompile::{Opening, choose},
    stage::{Staged, stage},
};
use crate::{languages::Language, model::Program};

/// From this many builds on, a fast path pays for itself.
const WORTH_WARMING: usize = 4;

/// Those that its build may be given.
fn openings(language: &Language, target: &Target, program: &Program) -> Option<Vec<Opening>> {
    let how = language.precompile.as_ref()?;
    let is_plain = target.suite.is_none() && target.stated_flags(language).is_empty();
    Some(how.openings(&is_plain.then(|| stage(language, target, program))?.ok()?))
}

fn is_slow(language: &Language, opening: &Opening) -> bool {
    language.precompile.iter().any(|how| how.is_whole(opening))
}

impl Builder<'_> {
    /// For how many builds it pays to have an opening precompiled.
    fn fewest_for(&self, language: &Language, opening: &Opening, jobs: usize) -> usize {
        if self.has_precompiled(language, opening) {
            1
        } else if is_slow(language, opening) {
            // It takes one worker as long as several plain builds, which the others could make meanwhile.
            WORTH_WARMING * jobs
        } else {
            WORTH_WARMING
        }
    }

    /// Tells which programs are about to be built, and by how many workers. Gives each a rank: in that order, no worker
    /// waits long for headers that another is precompiling.
    pub fn expect(&self, builds: &[(&Target, &Program)], jobs: usize) -> Vec<impl Ord + use<>> {
        self.expect_no_more();
        let mut warmed = self.warmed.lock().unwrap_or_else(PoisonError::into_inner);
        let mut ranks = vec![(1, Reverse(0)); builds.len()];
        for language in self.languages.all() {
            let own = Vec::from_iter(
                (0..builds.len()).filter(|&at| builds[at].1.language == language.id),
            );
            let wanted = own
                .iter()
                .map(|&at| openings(language, builds[at].0, builds[at].1));
            let wanted = Vec::from_iter(wanted.map(Option::unwrap_or_default));
            let chosen = choose(wanted.iter().map(Vec::as_slice).collect(), |opening| {
                self.fewest_for(language, opening, jobs)
            });
            if chosen.is_empty() && own.len() < WORTH_WARMING {
                continue;
            }
            let mut begun = BTreeSet::new();
            for (&at, wanted) in own.iter().zip(&wanted) {
                if let Some(opening) = chosen.iter().find(|opening| wanted.contains(opening)) {
                    let is_slow = usize::from(is_slow(language, opening));
                    ranks[at] = match begun.insert(opening) {
                        true => (0, Reverse(is_slow)),
                        false => (2 + is_slow, Reverse(0)),
                    };
                }
            }
            warmed.insert(language.id.clone(), chosen);
        }
        ranks
    }

    pub fn expect_no_more(&self) {
        let mut warmed = self.warmed.lock().unwrap_or_else(PoisonError::into_inner);
        warmed.clear();
        self.warm_compilers.stop();
    }

    pub fn compile_quickly(&self, setting: &Setting, staged: &Staged, folder: &Path) -> Option<()> {
        let language = setting.language;
        let chosen = self.warmed.lock().ok()?.get(&language.id)?.clone();
        setting.flags.is_empty().then_some(())?;
        if let Some(how) = &language.precompile {
            let wanted = how.openings(staged);
            let opening = chosen.iter().find(|opening| wanted.contains(opening))?;
            let precompiled = self.precompiled(setting, how, opening).ok()?;
            let setting = setting.clone().with_folder("precompiled", precompiled);
            let rejection = self.compile(&setting, &language.build, folder, &[]).ok()?;
            return rejection.is_none().then_some(());
        }
        language.warm_build.first()?;
        let command = setting.command(&language.warm_build);
        let classes = self
            .warm_compilers
            .compile(self.sandbox, &command, staged)?;
        let files = classes.iter().map(|(name, bytes)| (name, bytes.as_slice()));
        write_files(folder, files).ok()
    }
}
