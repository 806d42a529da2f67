//! Which programs are built by a fast path: a warm compiler, or precompiled headers. It may only succeed, so it can
//! never change a verdict or a message.

use std::{cmp::Reverse, collections::BTreeSet, path::Path, sync::PoisonError};

use super::{
    Builder, Language, Target,
    build::write_files,
    compile::Setting,
    precompile::{Opening, choose},
    stage::{Staged, stage},
};
use crate::{model::Program, sandbox::Command};

/// From this many builds on, a fast path pays for itself.
const WORTH_WARMING: usize = 4;

/// Those that its build may be given.
fn openings(language: &Language, target: &Target, program: &Program) -> Option<Vec<Opening>> {
    let how = language.precompile.as_ref()?;
    let is_plain = target.suite.is_none() && target.stated_flags(language).is_empty();
    Some(how.openings(&is_plain.then(|| stage(language, target, program))?.ok()?))
}

impl Builder<'_> {
    /// Tells which programs are about to be built; an empty list ends that. Gives each a rank: in that order, no worker
    /// waits long for headers that another is precompiling.
    pub fn expect(&self, builds: &[(&Target, &Program)]) -> Vec<impl Ord + use<>> {
        let mut warmed = self.warmed.lock().unwrap_or_else(PoisonError::into_inner);
        warmed.clear();
        self.warm_compilers.stop();
        let mut ranks = vec![(1, Reverse(0)); builds.len()];
        for language in self.languages.all() {
            let own = Vec::from_iter(
                (0..builds.len()).filter(|&at| builds[at].1.language == language.id),
            );
            if own.len() < WORTH_WARMING {
                continue;
            }
            let wanted = own
                .iter()
                .map(|&at| openings(language, builds[at].0, builds[at].1));
            let wanted = Vec::from_iter(wanted.map(Option::unwrap_or_default));
            let chosen = choose(wanted.iter().map(Vec::as_slice).collect(), WORTH_WARMING);
            let mut begun = BTreeSet::new();
            for (&at, wanted) in own.iter().zip(&wanted) {
                if let Some(opening) = chosen.iter().find(|opening| wanted.contains(opening)) {
                    let is_slow =
                        usize::from(language.precompile.iter().any(|how| how.is_whole(opening)));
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

    pub(super) fn compile_quickly(
        &self,
        setting: &Setting,
        staged: &Staged,
        folder: &Path,
    ) -> Option<()> {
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
        let command = Command {
            may_spawn: false,
            ..setting.command(&language.warm_build, Path::new("/"))
        };
        let classes = self
            .warm_compilers
            .compile(self.sandbox, &command, staged)?;
        let files = classes.iter().map(|(name, bytes)| (name, bytes.as_slice()));
        write_files(folder, files).ok()
    }
}
