//! The source graph: its nodes are files, and an edge leads from a file to each one that it needs.

use std::cmp::Reverse;

use super::{Files, SourceFile, supplies};

/// A set of files. The edges between them are [`SourceFile::need_of`].
#[derive(Clone)]
pub struct Graph<'g> {
    pub files: Files<'g>,
}

/// A file of a program.
#[derive(Clone, Copy)]
pub struct Helper<'g> {
    pub file: &'g SourceFile<'g>,
    /// The position in the program of the file that first needed it. A root has its own.
    pub user: usize,
    /// The root that it descends from.
    root: &'g SourceFile<'g>,
    /// Another version that the student wrote, and that could take its place.
    pub rival: Option<&'g SourceFile<'g>>,
}

/// A test of a file, given the files that the program has so far.
type Test<'t> = &'t dyn Fn(&SourceFile, &[&SourceFile]) -> bool;

/// What the graph cannot tell about a program.
pub struct Resolution<'r> {
    /// The names of the files that win over their other versions.
    pub preferred: &'r [String],
    /// Whether a C or C++ file may be linked in, if it supplies something that is lacking.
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

    /// `found`, and after those every file that edges lead to from them.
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

    /// The roots, and every version of all that they need, directly or not.
    pub fn with_needed(&self, roots: Files<'g>) -> Files<'g> {
        self.reach(roots, |user, file| user.need_of(file).is_some())
    }

    /// Its first file, and then the others, each before those that it needs as far as cycles allow.
    pub fn users_first(mut self) -> Files<'g> {
        for done in 1..self.files.len() {
            let rest = &self.files[done..];
            let is_unneeded = |file: &&SourceFile| rest.iter().all(|user| !user.refers_to(file));
            let next = rest.iter().position(is_unneeded).unwrap_or(0);
            self.files[done..=done + next].rotate_right(1);
        }
        self.files
    }

    /// The program that has these roots: they, and one version of each file that they need, directly or not.
    /// The error has two versions of a file between which nothing decides.
    pub fn resolve(
        &self,
        roots: &[&'g SourceFile<'g>],
        how: &Resolution,
    ) -> Result<Vec<Helper<'g>>, [&'g SourceFile<'g>; 2]> {
        let as_root = |(user, &file)| Helper {
            file,
            user,
            root: file,
            rival: None,
        };
        let mut program = Vec::from_iter(roots.iter().enumerate().map(as_root));
        let mut chosen = roots.to_vec();
        let mut user = 0;
        while let Some(&Helper { file: by, root, .. }) = program.get(user) {
            // Of two versions of a helper, the student's own build took the one nearer to the root. Where both are
            // as near, their own is meant, and not the one that they were given.
            let rank = |file: &SourceFile| {
                (
                    how.preferred.contains(&file.name),
                    root.shared_folder(file).len(),
                    file.folder() == root.folder(),
                    file.origin.is_work(),
                )
            };
            let mut needed = self.select(|file| {
                !chosen.contains(&file)
                    && (by.refers_to(file)
                        || supplies(file, &chosen) && (how.may_link)(file, &chosen)
                        || (how.belongs)(file, &chosen))
            });
            needed.sort_by_key(|file| (Reverse(rank(file)), file.name.len()));
            for file in needed {
                let version = chosen
                    .iter()
                    .position(|own| own.is_version_of(file, &chosen));
                match version.map(|index| (index, chosen[index])) {
                    None => {
                        chosen.push(file);
                        program.push(Helper {
                            file,
                            user,
                            root,
                            rival: None,
                        });
                    }
                    Some((_, own)) if roots.contains(&own) || own.text == file.text => {}
                    Some((_, own)) if rank(own) <= rank(file) => return Err([own, file]),
                    Some((index, own)) => {
                        let is_open = !how.preferred.contains(&own.name);
                        if is_open && file.origin.is_work() && (how.is_free)(file) {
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
