//! What one hand-in has for one problem.

use super::{
    Condition, HandedFile, NAME_THE_FILE, Selector, Work,
    claims::names,
    files::State,
    sources::Goal,
    starts::{self, Staff},
    unread::{describe, listed},
};
use crate::{
    file_name::{base_name, extension},
    language::{Driver, StaffDriver, Target},
    problem::{File, Problem, interface::Wanted},
    source::{Graph, SourceFile},
    text,
};

/// One hand-in, seen from one problem.
pub struct Search<'s> {
    pub selector: &'s Selector<'s>,
    pub problem: &'s Problem,
    pub wanted: Wanted,
    pub files: &'s [HandedFile],
    pub folders: &'s [String],
    pub context: &'s str,
    pub sources: &'s [SourceFile<'s>],
    /// The problems that each source is for.
    pub owners: &'s [Vec<&'s str>],
    /// The files that the TA named for this problem.
    pub named: &'s [String],
}

impl<'s> Search<'s> {
    pub fn work(&self) -> Work {
        if let Some(suite) = &self.problem.task.suite {
            return self.work_for(suite).unwrap_or_else(Work::Unreadable);
        }
        let name = self.problem.name.as_str();
        let mut ours =
            self.without_others_helpers(self.sources_owned(|owners| owners.contains(&name)));
        if ours.is_empty() {
            return self.without_source();
        }
        // Compilers leave an `a.out` behind.
        if self.named.is_empty()
            && self.takes_outputs()
            && self
                .outputs(|file| base_name(&file.name) != "a.out")
                .is_some()
        {
            return Work::Unreadable(
                "both a program and outputs are here, and either could be meant; keep one".into(),
            );
        }
        ours.extend(self.rivals());
        self.program(ours).unwrap_or_else(Work::Unreadable)
    }

    fn has_driver(&self) -> bool {
        !self.problem.task.driver.is_empty()
    }

    /// Why this file's language cannot be graded here, if it cannot.
    fn lack_of_language(&self, file: &SourceFile) -> Option<String> {
        let task = &self.problem.task;
        let languages =
            self.selector.languages.all().iter().filter(|language| {
                language.id == file.language.id || language.accompanies(&file.name)
            });
        let lacks_driver = self.has_driver()
            && languages
                .clone()
                .all(|language| StaffDriver::of(language, &task.driver).is_none());
        let lack =
            lacks_driver.then(|| format!("the problem has no driver in {}", file.language.name));
        lack.or_else(|| file.language.cannot_take(task.interface.as_ref()?))
    }

    /// A driver may call what none of the student's files is, such as a library's module of the same name.
    fn is_out_of_drivers_reach(&self, goal: &Goal, possible: &[&SourceFile]) -> bool {
        let expects_none = |file: &&SourceFile| {
            StaffDriver::of(file.language, &self.problem.task.driver)
                .is_some_and(|driver| driver.expected_files(&Target::of(self.problem)).is_empty())
        };
        possible.iter().all(|file| {
            file.language.driver == Some(Driver::Python)
                && !goal.is_driven(file)
                && expects_none(file)
        })
    }

    pub fn sources_owned(&self, test: impl Fn(&[&str]) -> bool) -> Vec<&'s SourceFile<'s>> {
        self.sources
            .iter()
            .zip(self.owners)
            .filter(|(_, owners)| test(owners))
            .map(|(file, _)| file)
            .collect()
    }

    pub fn is_anothers(&self, owners: &[&str]) -> bool {
        !owners.is_empty() && !owners.contains(&self.problem.name.as_str())
    }

    /// The other problems' files, and all that those need.
    fn others_files(&self) -> Vec<&'s SourceFile<'s>> {
        Graph::new(self.sources).with_needed(self.sources_owned(|owners| self.is_anothers(owners)))
    }

    /// Helpers and tests of another problem's file are no hand-in for this one.
    pub fn without_others_helpers(
        &self,
        mut files: Vec<&'s SourceFile<'s>>,
    ) -> Vec<&'s SourceFile<'s>> {
        let others = self.others_files();
        let is_plainly_work = |file: &SourceFile| {
            let mut classes = self
                .selector
                .claims
                .iter()
                .flat_map(|claim| claim.wanted.class());
            // A whole program may borrow from another problem's file, or lend to it.
            let is_whole = self.wanted.is_program() && file.can_start() && !file.is_test(&others);
            is_whole
                || file.provides(&self.wanted)
                || classes.any(|class| file.declares(class))
                || names(&file.name, &self.problem.name)
        };
        let is_a_test = |file: &SourceFile| {
            (!self.wanted.is_program() || file.is_test(&others))
                && others.iter().any(|other| file.imports(other))
        };
        let serves_another = |file: &SourceFile| {
            others.iter().any(|other| other.name == file.name) || is_a_test(file)
        };
        files.retain(|file| {
            self.named.contains(&file.name) || is_plainly_work(file) || !serves_another(file)
        });
        files
    }

    /// Files of no problem that may be the program all the same, such as `main.c` beside `sum_old.c`.
    fn rivals(&self) -> Vec<&'s SourceFile<'s>> {
        let unowned = self.sources_owned(|owners| owners.is_empty() && self.wanted.is_program());
        self.without_others_helpers(unowned)
            .into_iter()
            .filter(|file| file.can_start() || !file.lacks_main() || self.has_driver())
            .collect()
    }

    /// The problem's own files that lie beside every program. A file in a folder clashes with none of the student's.
    fn lib(&self) -> impl Iterator<Item = &'s File> {
        self.problem
            .task
            .lib
            .iter()
            .filter(|lib| lib.include.is_none() && !lib.file.name.contains('/'))
            .map(|lib| &lib.file)
    }

    /// The staff's file that takes this one's place.
    fn replacement(&self, file: &SourceFile) -> Option<&'s File> {
        let stays = self.named.contains(&file.name)
            || file.provides(&self.wanted)
            || !file.outline.package.is_empty();
        self.lib().find(|lib| {
            !stays
                && [&file.name, &file.unnumbered]
                    .iter()
                    .any(|name| base_name(name) == lib.name)
        })
    }

    fn staff(&self) -> Staff {
        let has_main = |lib: &File| {
            SourceFile::new(self.selector.languages, &lib.name, &lib.bytes)
                .is_some_and(|file| file.is_c_family() && !file.lacks_main())
        };
        Staff {
            starts: self.wanted.is_program()
                && self
                    .lib()
                    .filter(|lib| extension(&lib.name).starts_with(['c', 'C']))
                    .any(has_main),
        }
    }

    /// What may be the work in place of the sources that were read.
    pub fn hidden_work(&self) -> Option<Condition> {
        let is_packed =
            |file: &HandedFile| ["rar", "7z"].contains(&&*extension(&file.name).to_lowercase());
        let hidden = self
            .unread()
            .filter(|file| is_packed(file) || self.is_misnamed_source(file));
        listed(hidden.map(describe)).map(|hidden| Condition {
            cause: format!("{hidden} may hold the work but cannot be graded"),
            needs_full_marks: true,
        })
    }

    fn condition(&self) -> Option<Condition> {
        let differs = |file: &SourceFile| {
            self.replacement(file).is_some_and(|lib| {
                !text::differ_only_in_blanks(&text::decode(&lib.bytes), &file.text)
            })
        };
        let is_ours = |(_, owners): &(&SourceFile, &Vec<&str>)| !self.is_anothers(owners);
        if let Some(condition) = self.hidden_work() {
            return Some(condition);
        }
        let is_replaced = self
            .sources
            .iter()
            .zip(self.owners)
            .filter(is_ours)
            .any(|(file, _)| differs(file));
        is_replaced.then(|| Condition {
            cause: "a file in the problem's lib/ took the place of the student's of that name"
                .into(),
            needs_full_marks: false,
        })
    }

    fn program(&self, mut choices: Vec<&'s SourceFile<'s>>) -> Result<Work, String> {
        let taken = self.sources_owned(|owners| self.is_anothers(owners));
        let is_free = |file: &SourceFile| taken.iter().all(|other| other.name != file.name);
        let driver = starts::driver_of(self.selector.languages, self.problem);
        let goal = Goal {
            languages: self.selector.languages,
            wanted: &self.wanted,
            driver: &driver,
            is_free: &is_free,
            named: self.named,
        };
        let first = &choices[0].name;
        choices.retain(|file| self.replacement(file).is_none());
        if choices.is_empty() {
            return Err(format!(
                "{first} has the name of a file in the problem's lib/, which takes its place; if it is the work, {NAME_THE_FILE}"
            ));
        }
        // A file in a language that is ruled out gets its 0 only where there is no other.
        for is_usable in [
            &(|file: &SourceFile| file.is_header() || file.language.is_allowed_in(self.problem))
                as &dyn Fn(&SourceFile) -> bool,
            &|file| self.lack_of_language(file).is_none(),
        ] {
            if choices.iter().any(|file| {
                is_usable(file)
                    && !file.is_header()
                    && (self.wanted.is_program() || file.provides(&self.wanted))
            }) {
                choices.retain(|file| is_usable(file));
            }
        }
        let staff = self.staff();
        let mut possible = starts::possible(choices, &goal, staff);
        if let Some(named) = self
            .named
            .iter()
            .find_map(|name| possible.iter().copied().find(|file| file.name == *name))
        {
            possible = vec![named];
        }
        let mut allowed = possible
            .iter()
            .filter(|file| file.language.is_allowed_in(self.problem));
        if let Some((name, lack)) =
            allowed.find_map(|file| Some((&file.name, self.lack_of_language(file)?)))
        {
            return Err(format!(
                "{name}: {lack}; grade it by hand, or say which `languages` count in problem.toml"
            ));
        }
        let is_plainly_it = |file: &&SourceFile| match self.wanted {
            Wanted::Program => file.can_start() || goal.is_driven(file),
            _ => file.provides(&self.wanted),
        };
        if let Some(unread) = listed(
            self.unread()
                .filter(|file| {
                    self.may_hold_code(file)
                        || base_name(&file.name) == self.problem.name && file.state != State::Folder
                })
                .map(describe),
        )
        .filter(|_| self.named.is_empty() && !possible.iter().any(is_plainly_it))
        {
            return Err(format!(
                "{} does not look like the work, and {unread} cannot be read; ask for the source",
                possible[0].name
            ));
        }
        let all = Graph::new(
            self.sources
                .iter()
                .filter(|file| self.replacement(file).is_none()),
        );
        let work = starts::work(&possible, &all, &goal, staff)
            .map_err(|doubt| format!("{doubt}; {NAME_THE_FILE}"))?;
        let unreached = self
            .is_out_of_drivers_reach(&goal, &possible)
            .then(|| Condition {
                cause: format!("the driver does not import {}", possible[0].name),
                needs_full_marks: false,
            });
        Ok(
            match self
                .condition()
                .filter(|_| self.named.is_empty())
                .or(unreached)
            {
                Some(condition) => work.only_if(condition),
                None => work,
            },
        )
    }
}
