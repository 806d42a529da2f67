//! Finds the candidate programs for a problem that has neither a suite nor a `hand_in` list.
//!
//! The work may be a whole program, a class, some functions, or the code that the staff's driver calls. Nothing says
//! what its files are called, so they are recognised by their content.

use super::{
    Candidate, Search,
    assemble::Requirements,
    listed,
    main_files::{self, LibSupport},
    unused::describe,
};
use crate::{
    build::{StaffDriver, Target},
    file_name::{base_name, extension},
    languages::Linking,
    problem::{File, interface::Wanted},
    source::{Files, Graph, Origin, SourceFile},
    submission::{RequiredResult, State, claims::names, contents::OtherFile},
    text,
};

impl<'s> Search<'s> {
    /// Returns the candidates for this problem, which are none if no source is for it. The error is a question for the
    /// TA.
    pub(super) fn programs(&self) -> Result<Vec<Candidate<'s>>, String> {
        let mut choices = self.without_other_problems_helpers(self.this_problems_sources());
        if choices.is_empty() {
            return Ok(Vec::new());
        }
        // Compilers leave an `a.out` behind.
        if self.named.is_empty()
            && self.takes_outputs()
            && self
                .outputs(|file| base_name(&file.name) != "a.out")
                .is_some()
        {
            return Err(
                "both a program and outputs are here, and either could be meant; keep one".into(),
            );
        }
        choices.extend(self.unowned_programs());
        self.candidates_among(choices)
    }

    pub(super) fn has_driver(&self) -> bool {
        !self.problem.task.driver.is_empty()
    }

    /// Why this file's language cannot be graded here, if it cannot.
    pub(super) fn unsupported_language(&self, file: &SourceFile) -> Option<String> {
        let task = &self.problem.task;
        let languages =
            self.selector.languages.all().iter().filter(|language| {
                language.id == file.language.id || language.accompanies(&file.name)
            });
        let lacks_driver = self.has_driver()
            && languages
                .clone()
                .all(|language| StaffDriver::in_language(language, &task.driver).is_none());
        let lack =
            lacks_driver.then(|| format!("the problem has no driver in {}", file.language.name));
        lack.or_else(|| file.language.cannot_take(task.interface()?))
    }

    /// Whether the driver imports none of the possible files. It may then be calling something else, such as a
    /// library's module of the same name.
    fn is_out_of_drivers_reach(
        &self,
        requirements: &Requirements,
        possible: &[&SourceFile],
    ) -> bool {
        let expects_none = |file: &&SourceFile| {
            StaffDriver::in_language(file.language, &self.problem.task.driver).is_some_and(
                |driver| {
                    driver
                        .expected_files(&Target::for_problem(self.problem))
                        .is_empty()
                },
            )
        };
        possible.iter().all(|file| {
            file.has_search_path() && !requirements.is_driven(file) && expects_none(file)
        })
    }

    /// The other problems' files, and every file that they need.
    fn other_problems_files(&self) -> Files<'s> {
        Graph::new(&self.contents.sources).with_needed(self.other_problems_sources())
    }

    /// Removes the files that are only helpers or tests of another problem's work.
    fn without_other_problems_helpers(&self, mut files: Files<'s>) -> Files<'s> {
        let others = self.other_problems_files();
        let is_clearly_work = |file: &SourceFile| {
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
            self.named.contains(&file.name) || is_clearly_work(file) || !serves_another(file)
        });
        files
    }

    /// The files that belong to no problem but could still be the program, such as `main.c` beside `sum_old.c`.
    fn unowned_programs(&self) -> Files<'s> {
        let unowned = self.sources_owned(|owners| owners.is_empty() && self.wanted.is_program());
        self.without_other_problems_helpers(unowned)
            .into_iter()
            .filter(|file| file.can_start() || !file.lacks_main() || self.has_driver())
            .collect()
    }

    /// The files at the top of the problem's `lib/`. Only these can clash with a student's file of the same name.
    fn lib(&self) -> impl Iterator<Item = &'s File> {
        self.problem
            .task
            .lib
            .iter()
            .filter(|lib| lib.include.is_none() && !lib.file.name.contains('/'))
            .map(|lib| &lib.file)
    }

    /// The file in `lib/` that replaces this file of the student's, if any.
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

    /// Looks at what the problem's `lib/` contributes to the program.
    pub(super) fn lib_support(&self) -> LibSupport {
        let has_main = |lib: &File| {
            SourceFile::new(self.selector.languages, &lib.name, &lib.bytes)
                .is_some_and(|file| file.has_linker() && !file.lacks_main())
        };
        LibSupport {
            has_main: self.wanted.is_program()
                && self
                    .lib()
                    .filter(|lib| {
                        self.selector
                            .languages
                            .of_file(&lib.name)
                            .is_some_and(|language| language.linking() == Linking::Headers)
                    })
                    .any(has_main),
        }
    }

    /// Why a failure on the samples may not be the student's fault, for a program that starts in `main`.
    /// `is_clearly_work` says that `main` looks like what the problem asks for, and `given` lists the given files that
    /// could have been the main file.
    fn doubt_about(
        &self,
        main: &SourceFile,
        is_clearly_work: bool,
        given: &[&SourceFile],
    ) -> Option<String> {
        let differs = |file: &SourceFile| {
            self.replacement(file).is_some_and(|lib| {
                !text::differ_only_in_blanks(&text::decode(&lib.bytes), &file.text)
            })
        };
        let available = self.available_sources();
        let replaced_by_driver = available.iter().find(|file| {
            let is_other = |driver_file: &File| {
                base_name(&driver_file.name) == base_name(&file.unnumbered)
                    && !text::differ_only_in_blanks(&text::decode(&driver_file.bytes), &file.text)
            };
            main.imports(file) && self.problem.task.driver.iter().any(is_other)
        });
        let could_run = is_clearly_work
            || self.wanted.is_program() && !main.lacks_main()
            || given.iter().any(|file| main.is_rewrite_of(file));
        let name = &main.name;
        let is_unread = |other: &&OtherFile| {
            other.file.state == State::Skipped
                || extension(&other.file.name).starts_with(char::is_numeric)
        };
        if let Some(file) = replaced_by_driver {
            Some(format!(
                "a file in the problem's driver/ took the place of the student's {}",
                file.name
            ))
        } else if available.iter().copied().any(differs) {
            Some("a file in the problem's lib/ took the place of the student's of that name".into())
        } else if self.contents.hand_in.has_forced_names
            && main.outline.has_errors
            && self.problem.task.languages.len() != 1
        {
            Some(format!(
                "{name} is not valid {}, and may be in another language, since the platform chose its ending (`languages` in problem.toml can rule that out)",
                main.language.name
            ))
        } else if self.wanted.is_program()
            && available
                .iter()
                .all(|file| !file.can_start() && !names(&file.name, &self.problem.name))
            && let Some(unread) = listed(self.other_files().filter(is_unread).map(describe))
        {
            Some(format!(
                "{name} reads no input, so the work may be in {unread}"
            ))
        } else if !could_run && main.origin.is_work() {
            let given = listed(given.iter().map(|file| &file.name))?;
            Some(format!(
                "{name} does not look like the work, but {given} has only the code that was handed out"
            ))
        } else {
            None
        }
    }

    /// Narrows `choices` to the possible main files, makes a candidate of each, and attaches any doubts.
    fn candidates_among(&self, mut choices: Files<'s>) -> Result<Vec<Candidate<'s>>, String> {
        let taken = self.other_problems_sources();
        let is_free = |file: &SourceFile| taken.iter().all(|other| other.name != file.name);
        let driver = main_files::driver_of(self.selector.languages, self.problem);
        let requirements = Requirements {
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
                "{first} has the name of a file in the problem's lib/, which takes its place"
            ));
        }
        let sources = self.contents.sources.iter();
        let graph = Graph::new(sources.filter(|file| self.replacement(file).is_none()));
        let given = Graph::new(choices.clone()).select(|file| {
            let could_be_main = match self.has_driver() {
                true => requirements.is_driven(file),
                false => file.provides(&self.wanted) || file.can_start() || !file.lacks_main(),
            };
            file.origin == Origin::Given && could_be_main
        });
        let mut choices = self.without_given_mains(choices, &graph, &requirements);
        // A file in a language that the problem rules out is graded, and scores 0, only if there is no other.
        for is_usable in [
            &(|file: &SourceFile| file.is_header() || file.language.is_allowed_in(self.problem))
                as &dyn Fn(&SourceFile) -> bool,
            &|file| self.unsupported_language(file).is_none(),
        ] {
            if choices.iter().any(|file| {
                is_usable(file)
                    && !file.is_header()
                    && (self.wanted.is_program() || file.provides(&self.wanted))
            }) {
                choices.retain(|file| is_usable(file));
            }
        }
        let lib_support = self.lib_support();
        let mut possible = main_files::possible(choices, &requirements, lib_support);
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
            allowed.find_map(|file| Some((&file.name, self.unsupported_language(file)?)))
        {
            return Err(format!(
                "{name}: {lack}; grade it by hand, or say which `languages` count in problem.toml"
            ));
        }
        let is_clearly_work = |file: &&SourceFile| match self.wanted {
            Wanted::Program => file.can_start() || requirements.is_driven(file),
            _ => file.provides(&self.wanted),
        };
        let unread = self.other_files().filter(|other| {
            let is_named_for_us = base_name(&other.file.name) == self.problem.name;
            self.may_hold_code(other) || is_named_for_us && other.file.state != State::Folder
        });
        if self.named.is_empty()
            && !possible.iter().any(is_clearly_work)
            && let Some(unread) = listed(unread.map(describe))
        {
            return Err(format!(
                "{} does not look like the work, and {unread} cannot be read; ask for the source",
                possible[0].name
            ));
        }
        let mut candidates = main_files::candidates(&possible, &graph, &requirements, lib_support)?;
        let is_unreached = self.is_out_of_drivers_reach(&requirements, &possible);
        for candidate in &mut candidates {
            let main = candidate.sources[0];
            if self.named.is_empty()
                && let Some(cause) = self.doubt_about(main, is_clearly_work(&main), &given)
            {
                candidate.require(RequiredResult::Samples, cause);
            } else if is_unreached {
                candidate.require(
                    RequiredResult::Samples,
                    format!("the driver does not import {}", main.name),
                );
            }
        }
        Ok(candidates)
    }
}
