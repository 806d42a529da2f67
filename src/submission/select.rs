//! Decides what there is to grade of a hand-in on each problem. Where two files could be meant, it
//! guesses nothing, and it calls a problem missing only where nothing at all could be the work.

use std::fs;

use super::{
    HandIn, HandedFile, Work,
    candidate::Candidate,
    claims::{Claim, names},
    files::State,
    outputs,
    sources::{self, Goal},
};
use crate::{
    language::{Languages, base_name, extension, stem},
    model::MIB,
    problem::Problem,
    text::{self, squashed},
};

const MAX_SOURCE_BYTES: u64 = MIB;
const MAX_SOURCES: usize = 500;
/// Archives that the grader does not open, and languages that it may not know.
const MAY_HOLD_CODE: &[&str] = &[
    "rar", "7z", "xz", "bz2", "gz", "zst", "jar", "ipynb", "cs", "dart", "go", "hs", "jl", "js",
    "kt", "lua", "m", "ml", "pas", "php", "pl", "pyw", "r", "rb", "rkt", "scala", "swift", "ts",
    "zig",
];
const NAME_IT: &str = "see what it holds, and name the file or its folder after its problem";

pub struct Selector<'a> {
    pub languages: &'a Languages,
    /// Every problem of the workspace, so that a file for one is never graded as another.
    pub claims: Vec<Claim>,
    pub selected: &'a [Problem],
    pub accept_outputs: bool,
}

fn listed<S: AsRef<str>>(names: impl IntoIterator<Item = S>) -> Option<String> {
    let names: Vec<String> = names
        .into_iter()
        .map(|name| name.as_ref().to_owned())
        .collect();
    (!names.is_empty()).then(|| text::shorten(&names.join(", "), 200))
}

impl Selector<'_> {
    fn read_sources(&self, files: &[HandedFile]) -> Result<Vec<Candidate<'_>>, String> {
        let mut candidates = Vec::new();
        for file in files {
            let name = &file.name;
            if let State::Damaged(cause) = &file.state {
                return Err(format!("{name}: {cause}; ask for it again"));
            }
            let Some(path) = file
                .path()
                .filter(|_| self.languages.of_source(name).is_some())
            else {
                continue;
            };
            if path
                .metadata()
                .is_ok_and(|about| about.len() > MAX_SOURCE_BYTES)
            {
                let most = MAX_SOURCE_BYTES / MIB;
                return Err(format!(
                    "{name}: a source file may be {most} MiB at most; ask for a smaller one"
                ));
            } else if candidates.len() == MAX_SOURCES {
                return Err(format!(
                    "there are more than {MAX_SOURCES} source files; keep the student's own"
                ));
            }
            let bytes = fs::read(path).map_err(|cause| {
                format!("{name}: it cannot be read ({cause}); check its permissions")
            })?;
            candidates.extend(Candidate::new(self.languages, name, &bytes));
        }
        Ok(candidates)
    }

    /// One for each selected problem.
    pub fn select(&self, hand_in: &HandIn) -> Vec<Work> {
        let (files, context) = (&hand_in.files[..], hand_in.context.as_str());
        let sources = match self.read_sources(files) {
            Ok(sources) => sources,
            Err(cause) => return vec![Work::Unreadable(cause); self.selected.len()],
        };
        let owners: Vec<Vec<&str>> = sources
            .iter()
            .map(|file| self.problems_of(context, &file.name, |class| file.declares(class)))
            .collect();
        let search = |problem| Search {
            selector: self,
            problem,
            files,
            context,
            sources: &sources,
            owners: &owners,
        };
        self.selected
            .iter()
            .map(|problem| search(problem).work())
            .collect()
    }
}

/// One hand-in, seen from one problem.
struct Search<'s> {
    selector: &'s Selector<'s>,
    problem: &'s Problem,
    files: &'s [HandedFile],
    context: &'s str,
    sources: &'s [Candidate<'s>],
    /// The problems that each source is for.
    owners: &'s [Vec<&'s str>],
}

impl<'s> Search<'s> {
    fn work(&self) -> Work {
        let name = self.problem.name.as_str();
        let mut ours =
            self.without_others_helpers(self.sources_owned(|owners| owners.contains(&name)));
        if ours.is_empty() {
            return self.without_source();
        }
        // Compilers leave an `a.out` behind.
        if self.takes_outputs()
            && self
                .outputs(|file| base_name(&file.name) != "a.out")
                .is_some()
        {
            return Work::Unreadable(
                "both a program and outputs are here, and either could be meant; keep one".into(),
            );
        }
        ours.extend(self.rivals(&ours));
        self.program(ours).unwrap_or_else(Work::Unreadable)
    }

    fn class(&self) -> Option<&'s str> {
        self.problem
            .interface
            .as_ref()
            .map(|interface| interface.class.as_str())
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
            let mut classes = self.selector.claims.iter().flat_map(|claim| &claim.class);
            // A whole program may borrow from another problem's file, or lend to it.
            let is_whole = self.class().is_none() && file.can_start() && !file.is_test(&others);
            is_whole
                || classes.any(|class| file.declares(class))
                || names(&file.name, &self.problem.name)
        };
        let is_a_test = |file: &Candidate| {
            (self.class().is_some() || file.is_test(&others))
                && others.iter().any(|other| file.uses(other))
        };
        let serves_another = |file: &Candidate| {
            others.iter().any(|other| other.name == file.name) || is_a_test(file)
        };
        files.retain(|file| is_plainly_work(file) || !serves_another(file));
        files
    }

    /// Files of no problem that may be the program all the same: `sum2.py` beside `sum.py`, or the
    /// `Main.java` that calls `Sum.java`.
    fn rivals(&self, ours: &[&Candidate]) -> Vec<&'s Candidate<'s>> {
        let need_a_start = !ours.iter().any(|file| file.can_start());
        let is_rival = |file: &&Candidate| {
            squashed(stem(&file.name)).starts_with(&squashed(&self.problem.name))
                || need_a_start && ours.iter().any(|own| file.uses(own))
        };
        let unowned = self.sources_owned(|owners| owners.is_empty() && self.class().is_none());
        unowned.into_iter().filter(is_rival).collect()
    }

    fn program(&self, choices: Vec<&'s Candidate<'s>>) -> Result<Work, String> {
        let taken = self.sources_owned(|owners| self.is_anothers(owners));
        let is_free = |file: &Candidate| taken.iter().all(|other| other.name != file.name);
        let goal = Goal {
            problem: &self.problem.name,
            class: self.class(),
            is_free: &is_free,
        };
        let entry = sources::choose_entry(choices, &goal)?;
        let (name, language) = (&entry.name, entry.language);
        if goal.class.is_some() && !language.takes_classes() {
            let only = "a class can be graded in Java, Python, C++ or Rust only";
            return Err(format!(
                "{name} is {}, and {only}; grade it by hand",
                language.name
            ));
        }
        let is_plainly_it = goal
            .class
            .map_or_else(|| entry.can_start(), |class| entry.declares(class));
        match listed(
            self.unread()
                .filter(|file| self.may_hold_code(file))
                .map(describe),
        ) {
            Some(unread) if !is_plainly_it => Err(format!(
                "{name} does not look like the work, and {unread} cannot be read; ask for the source"
            )),
            _ => sources::program(entry, self.sources, &goal).map(Work::Program),
        }
    }

    fn takes_outputs(&self) -> bool {
        self.selector.accept_outputs || self.problem.accept_outputs
    }

    fn outputs(&self, test: impl Fn(&HandedFile) -> bool) -> Option<Work> {
        let is_ours = |file: &&HandedFile| {
            self.selector
                .problems_of(self.context, &file.name, |_| false)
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

    /// Also `Main.java.txt`, and what a student typed into the platform's text box.
    fn may_hold_code(&self, file: &HandedFile) -> bool {
        file.state == State::Link
            || MAY_HOLD_CODE.contains(&&*extension(&file.name).to_lowercase())
            || self
                .selector
                .languages
                .of_source(stem(&file.name))
                .is_some()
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
                "{torn} has this problem's name, but another's class; correct the one or the other"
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
            let passed_over = listed(self.unread().map(describe));
            Work::Missing(
                passed_over.map(|files| format!("no file for this problem; not read: {files}")),
            )
        }
    }
}

fn describe(file: &HandedFile) -> String {
    if file.state == State::Link {
        format!("{} (a link, not followed)", file.name)
    } else {
        file.name.clone()
    }
}
