//! What one hand-in has for one problem. It calls the problem missing only where nothing at all could be the work.

use super::{
    Condition, HandedFile, NAME_THE_FILE, Selector, Work,
    candidate::{Candidate, is_code},
    claims::names,
    files::State,
    outputs,
    sources::Goal,
    starts::{self, Staff},
};
use crate::{
    language::{Driver, StaffDriver, Target, base_name, extension, stem},
    problem::{File, Problem, interface::Wanted},
    syntax::Outline,
    text,
};

/// Archives that the grader does not open, and languages that it may not know.
const MAY_HOLD_CODE: &[&str] = &[
    "rar", "7z", "xz", "bz2", "gz", "zst", "jar", "ipynb", "cs", "dart", "go", "hs", "jl", "js",
    "kt", "lua", "m", "ml", "pas", "php", "pl", "pyw", "r", "rb", "rkt", "scala", "swift", "ts",
    "zig",
];
const NAME_IT: &str =
    "see what it holds, and name it for its problem in overrides.csv, in a column headed `file`";

fn listed<S: AsRef<str>>(names: impl IntoIterator<Item = S>) -> Option<String> {
    let names: Vec<String> = names
        .into_iter()
        .map(|name| name.as_ref().to_owned())
        .collect();
    (!names.is_empty()).then(|| text::shorten(&names.join(", "), 200))
}

/// One hand-in, seen from one problem.
pub struct Search<'s> {
    pub selector: &'s Selector<'s>,
    pub problem: &'s Problem,
    pub wanted: Wanted,
    pub files: &'s [HandedFile],
    pub context: &'s str,
    pub sources: &'s [Candidate<'s>],
    /// The problems that each source is for.
    pub owners: &'s [Vec<&'s str>],
    /// The files that the TA named for this problem.
    pub named: &'s [String],
}

impl<'s> Search<'s> {
    pub fn work(&self) -> Work {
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
    fn lack_of_language(&self, file: &Candidate) -> Option<String> {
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
    fn is_out_of_drivers_reach(&self, goal: &Goal, possible: &[&Candidate]) -> bool {
        let expects_none = |file: &&Candidate| {
            StaffDriver::of(file.language, &self.problem.task.driver)
                .is_some_and(|driver| driver.expected_files(&Target::of(self.problem)).is_empty())
        };
        possible.iter().all(|file| {
            file.language.driver == Some(Driver::Python)
                && !goal.is_driven(file)
                && expects_none(file)
        })
    }

    fn sources_owned(&self, test: impl Fn(&[&str]) -> bool) -> Vec<&'s Candidate<'s>> {
        self.sources
            .iter()
            .zip(self.owners)
            .filter(|(_, owners)| test(owners))
            .map(|(file, _)| file)
            .collect()
    }

    fn is_anothers(&self, owners: &[&str]) -> bool {
        !owners.is_empty() && !owners.contains(&self.problem.name.as_str())
    }

    /// The other problems' files, and all that those need.
    fn others_files(&self) -> Vec<&'s Candidate<'s>> {
        let mut found = self.sources_owned(|owners| self.is_anothers(owners));
        let mut rest = self.sources_owned(|owners| !self.is_anothers(owners));
        let mut next = 0;
        while let Some(&user) = found.get(next) {
            next += 1;
            let implements =
                |file: &Candidate| user.is_header() && file.uses(user) && file.lacks_main();
            found.extend(rest.extract_if(.., |file| user.uses(file) || implements(file)));
        }
        found
    }

    /// Helpers and tests of another problem's file are no hand-in for this one.
    fn without_others_helpers(&self, mut files: Vec<&'s Candidate<'s>>) -> Vec<&'s Candidate<'s>> {
        let others = self.others_files();
        let is_plainly_work = |file: &Candidate| {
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
        let is_a_test = |file: &Candidate| {
            (!self.wanted.is_program() || file.is_test(&others))
                && others.iter().any(|other| file.uses(other))
        };
        let serves_another = |file: &Candidate| {
            others.iter().any(|other| other.name == file.name) || is_a_test(file)
        };
        files.retain(|file| {
            self.named.contains(&file.name) || is_plainly_work(file) || !serves_another(file)
        });
        files
    }

    /// Files of no problem that may be the program all the same, such as `main.c` beside `sum_old.c`.
    fn rivals(&self) -> Vec<&'s Candidate<'s>> {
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
    fn replacement(&self, file: &Candidate) -> Option<&'s File> {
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
            Candidate::new(self.selector.languages, &lib.name, &lib.bytes)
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
    fn condition(&self) -> Option<Condition> {
        let differs = |file: &Candidate| {
            self.replacement(file).is_some_and(|lib| {
                !text::decode(&lib.bytes)
                    .split_whitespace()
                    .eq(file.text.split_whitespace())
            })
        };
        let is_ours = |(_, owners): &(&Candidate, &Vec<&str>)| !self.is_anothers(owners);
        let is_packed =
            |file: &HandedFile| ["rar", "7z"].contains(&&*extension(&file.name).to_lowercase());
        let hidden = self
            .unread()
            .filter(|file| is_packed(file) || self.is_misnamed_source(file));
        if let Some(hidden) = listed(hidden.map(describe)) {
            return Some(Condition {
                cause: format!("{hidden} may hold the work but cannot be graded"),
                needs_full_marks: true,
            });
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

    fn program(&self, mut choices: Vec<&'s Candidate<'s>>) -> Result<Work, String> {
        let taken = self.sources_owned(|owners| self.is_anothers(owners));
        let is_free = |file: &Candidate| taken.iter().all(|other| other.name != file.name);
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
            &(|file: &Candidate| file.is_header() || file.language.is_allowed_in(self.problem))
                as &dyn Fn(&Candidate) -> bool,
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
        let is_plainly_it = |file: &&Candidate| match self.wanted {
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
        let all: Vec<&Candidate> = self
            .sources
            .iter()
            .filter(|file| self.replacement(file).is_none())
            .collect();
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

    fn takes_outputs(&self) -> bool {
        self.selector.accept_outputs || self.problem.task.accept_outputs
    }

    fn outputs(&self, test: impl Fn(&HandedFile) -> bool) -> Option<Work> {
        let is_ours = |file: &&HandedFile| {
            self.selector
                .problems_of(self.context, &file.name, &Outline::default())
                == [&self.problem.name]
        };
        let files = self
            .files
            .iter()
            .filter(|file| extension(&file.name) == "out" && test(file));
        outputs::match_cases(self.problem, files.filter(is_ours))
    }

    /// The files that are no source, and that name no other problem.
    fn unread(&self) -> impl Iterator<Item = &'s HandedFile> {
        self.files.iter().filter(|file| {
            let is_source =
                file.path().is_some() && self.selector.languages.of_source(&file.name).is_some();
            !is_source
                && self
                    .selector
                    .problem_named_by(&file.name)
                    .is_none_or(|named| named == self.problem.name)
        })
    }

    /// `Main.java.txt`, or a program in `sum.txt`. A copy of a source that was read is none.
    fn is_misnamed_source(&self, file: &HandedFile) -> bool {
        let languages = self.selector.languages;
        let is_text = extension(&file.name).eq_ignore_ascii_case("txt");
        let text = file.source_text().filter(|_| is_text);
        is_text
            && self
                .sources
                .iter()
                .all(|source| Some(&source.text) != text.as_ref())
            && (languages.of_source(stem(&file.name)).is_some()
                || text.is_some_and(|text| is_code(languages, &text)))
    }

    /// Also what a student typed into the platform's text box.
    fn may_hold_code(&self, file: &HandedFile) -> bool {
        file.state == State::Link
            || (file.state == State::Unread
                && self.selector.languages.of_source(&file.name).is_some())
            || MAY_HOLD_CODE.contains(&&*extension(&file.name).to_lowercase())
            || self
                .selector
                .languages
                .of_source(stem(&file.name))
                .is_some()
            || self.is_misnamed_source(file)
            || ["text.html", "link.html", "onlinetext.html"].contains(&base_name(&file.name))
    }

    fn without_source(&self) -> Work {
        match self.outputs(|_| true) {
            Some(work) if self.takes_outputs() => return work,
            Some(_) => {
                return Work::Unreadable(
                    "these are outputs, not a program; only if students were allowed to hand in outputs, add --accept-outputs".into(),
                );
            }
            None => {}
        }
        let is_named = |name: &str| self.selector.problem_named_by(name).is_some();
        let stray = self.without_others_helpers(self.sources_owned(|owners| owners.is_empty()));
        let are_outputs_for = |problem| outputs::match_cases(problem, self.unread()).is_some();
        let is_named_for_us = |name: &&String| {
            self.selector.problem_named_by(base_name(name)) == Some(&self.problem.name)
        };
        let could_be_it = |file: &&HandedFile| {
            self.sources.is_empty() || is_named(&file.name) || self.may_hold_code(file)
        };

        if let Some(stray) = listed(stray.iter().map(|file| &file.name)) {
            Work::Doubtful(format!(
                "cannot tell which problem {stray} is for; {NAME_IT}"
            ))
        } else if let Some(torn) = listed(
            self.sources
                .iter()
                .map(|file| &file.name)
                .filter(is_named_for_us),
        ) {
            Work::Doubtful(format!(
                "{torn} has this problem's name, but another's class; see what it holds, and name it for its problem in overrides.csv, in a column headed `file`"
            ))
        } else if self.selector.selected.iter().any(are_outputs_for) {
            Work::Doubtful(format!(
                "cannot tell which problem these outputs are for; {NAME_IT}"
            ))
        } else if let Some(unread) = listed(self.unread().filter(could_be_it).map(describe)) {
            Work::Doubtful(format!(
                "there is no source file in a known language, only {unread}; ask for the source"
            ))
        } else {
            let passed_over = listed(
                self.unread()
                    .filter(|file| file.state != State::Skipped)
                    .map(describe),
            );
            Work::Missing(
                passed_over.map(|files| format!("no file for this problem; not read: {files}")),
            )
        }
    }
}

fn describe(file: &HandedFile) -> String {
    match file.state {
        State::Link => format!("{} (a link, not followed)", file.name),
        State::Skipped => format!("{} (taken for clutter)", file.name),
        _ => file.name.clone(),
    }
}
