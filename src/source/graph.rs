//! The dependency graph of source files: an edge leads from a file to each file that it needs.
//!
//! Its main use is [`Graph::resolve`], which collects a program from its main files and picks one version of each
//! helper.

use std::cmp::Reverse;

use super::{Files, SourceFile, supplies};

/// A set of source files. The edges are not stored, but computed on demand by [`SourceFile::need_of`].
#[derive(Clone)]
pub struct Graph<'g> {
    pub files: Files<'g>,
}

/// A file of a resolved program, with how it came to be included.
#[derive(Clone, Copy)]
pub struct ResolvedFile<'g> {
    pub file: &'g SourceFile<'g>,
    /// The index in the program of the file that first needed this one. A root has its own index.
    pub user: usize,
    /// The root that it descends from.
    root: &'g SourceFile<'g>,
    /// Another version that the student wrote, and that could take its place.
    pub rival: Option<&'g SourceFile<'g>>,
}

/// A test of a file, given the files that the program has so far.
type Test<'t> = &'t dyn Fn(&SourceFile, &[&SourceFile]) -> bool;

/// The caller's rules for [`Graph::resolve`], which settle what the files' text does not.
pub struct ResolveRules<'r> {
    /// The names of the files that win over their other versions.
    pub preferred: &'r [String],
    /// Whether a file may be linked in, if it defines something that the program lacks.
    pub may_link: Test<'r>,
    /// Whether a file belongs to the program although none of its files needs it.
    pub belongs: Test<'r>,
    /// Whether a file belongs to no other problem.
    pub is_free: &'r dyn Fn(&SourceFile) -> bool,
}

impl<'g> Graph<'g> {
    pub fn new(files: impl IntoIterator<Item = &'g SourceFile<'g>>) -> Self {
        Self {
            files: files.into_iter().collect(),
        }
    }

    /// The files that pass the test.
    pub fn select(&self, test: impl Fn(&SourceFile) -> bool) -> Files<'g> {
        let files = self.files.iter().copied();
        files.filter(|file| test(file)).collect()
    }

    /// Extends `found` by every file that can be reached from it along `has_edge`, breadth first.
    fn reach(
        &self,
        mut found: Files<'g>,
        has_edge: impl Fn(&SourceFile, &SourceFile) -> bool,
    ) -> Files<'g> {
        let mut rest = self.select(|file| !found.contains(&file));
        let mut next = 0;
        while let Some(&from) = found.get(next) {
            next += 1;
            found.extend(rest.extract_if(.., |to| has_edge(from, to)));
        }
        found
    }

    /// The roots and every file that they need, directly or not. All versions of a needed file are included.
    pub fn with_needed(&self, roots: Files<'g>) -> Files<'g> {
        self.reach(roots, |user, file| user.need_of(file).is_some())
    }

    /// Orders the files so that each comes before those that it needs, as far as cycles allow. The first file stays
    /// first.
    pub fn users_first(mut self) -> Files<'g> {
        for done in 1..self.files.len() {
            let rest = &self.files[done..];
            let is_unneeded = |file: &&SourceFile| rest.iter().all(|user| !user.refers_to(file));
            let next = rest.iter().position(is_unneeded).unwrap_or(0);
            self.files[done..=done + next].rotate_right(1);
        }
        self.files
    }

    /// Collects the program that has these roots: the roots, and one version of each file that they need, directly or
    /// not. The error holds two versions of a file between which nothing decides.
    pub fn resolve(
        &self,
        roots: &[&'g SourceFile<'g>],
        rules: &ResolveRules,
    ) -> Result<Vec<ResolvedFile<'g>>, [&'g SourceFile<'g>; 2]> {
        let as_root = |(user, &file)| ResolvedFile {
            file,
            user,
            root: file,
            rival: None,
        };
        let mut program = Vec::from_iter(roots.iter().enumerate().map(as_root));
        let mut chosen = roots.to_vec();
        let mut user = 0;
        while let Some(&ResolvedFile { file: by, root, .. }) = program.get(user) {
            // Of two versions of a helper, the student's build used the one nearer to the root. If both are equally
            // near, the student's version wins over a given one.
            let rank = |file: &SourceFile| {
                (
                    rules.preferred.contains(&file.name),
                    root.shared_folder(file).len(),
                    file.folder() == root.folder(),
                    file.origin.is_work(),
                )
            };
            let mut needed = self.select(|file| {
                !chosen.contains(&file)
                    && (by.refers_to(file)
                        || supplies(file, &chosen) && (rules.may_link)(file, &chosen)
                        || (rules.belongs)(file, &chosen))
            });
            needed.sort_by_key(|file| (Reverse(rank(file)), file.name.len()));
            for file in needed {
                let version = chosen
                    .iter()
                    .position(|taken| taken.is_version_of(file, &chosen));
                match version.map(|index| (index, chosen[index])) {
                    None => {
                        chosen.push(file);
                        program.push(ResolvedFile {
                            file,
                            user,
                            root,
                            rival: None,
                        });
                    }
                    Some((_, taken)) if roots.contains(&taken) || taken.text == file.text => {}
                    Some((_, taken)) if rank(taken) <= rank(file) => return Err([taken, file]),
                    Some((index, taken)) => {
                        let is_open = !rules.preferred.contains(&taken.name);
                        if is_open && file.origin.is_work() && (rules.is_free)(file) {
                            program[index].rival = Some(file);
                        }
                    }
                }
            }
            user += 1;
        }
        Ok(program)
    }
}
