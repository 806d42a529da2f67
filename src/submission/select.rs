//! Decides which of a hand-in's files are for which problem. Where two could be meant, it guesses nothing.

use std::{collections::BTreeMap, fs};

use super::{
    HandIn, HandedFile, Work,
    files::State,
    sources::{self, Candidate},
};
use crate::{
    language::{Languages, base_name, extension},
    model::{MIB, case_label},
    problem::Problem,
    text,
};

const MAX_SOURCE_BYTES: u64 = MIB;
const MAX_SOURCES: usize = 500;

/// What marks a file as one problem's.
#[derive(Debug, Clone)]
pub struct Claim {
    pub problem: String,
    pub class: Option<String>,
}

pub struct Selector<'a> {
    pub languages: &'a Languages,
    /// Every problem of the workspace, so that a file for one is never graded as another.
    pub claims: Vec<Claim>,
    pub selected: &'a [Problem],
    pub accept_outputs: bool,
}

fn squashed(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// Whether some of the name's words in a row spell `wanted`: `hw1_Board-Game.sol.py` names `boardgame`.
fn names(name: &str, wanted: &str) -> bool {
    let words: Vec<String> = name.split(|c: char| !c.is_alphanumeric()).map(squashed).collect();
    let wanted = squashed(wanted);
    let spells_from = |start: usize| (start..words.len()).any(|end| words[start..=end].concat() == wanted);
    !wanted.is_empty() && (0..words.len().min(40)).any(spells_from)
}

fn listed(files: &[&str]) -> String {
    text::shorten(&files.join(", "), 200)
}

impl Selector<'_> {
    pub(super) fn is_problem_name(&self, name: &str) -> bool {
        self.claims.iter().any(|claim| {
            [Some(&claim.problem), claim.class.as_ref()]
                .into_iter()
                .flatten()
                .any(|own| squashed(own) == squashed(name))
        })
    }

    /// The file's own name is asked first, then its folders, nearest first. Of `sum` and `two_sum`, the longer wins.
    fn named_by<'c>(&self, path: &str, among: &[&'c Claim]) -> Vec<&'c Claim> {
        let file_stem = &path[..path.len() - extension(path).len()];
        for part in file_stem.rsplit('/') {
            let by_problem: Vec<&Claim> = among.iter().copied().filter(|claim| names(part, &claim.problem)).collect();
            let by_class = || {
                among
                    .iter()
                    .copied()
                    .filter(|claim| claim.class.as_ref().is_some_and(|class| names(part, class)))
                    .collect()
            };
            let mut named: Vec<&Claim> = if by_problem.is_empty() { by_class() } else { by_problem };
            let all = named.clone();
            named.retain(|claim| {
                !all.iter().any(|other| {
                    other.problem.len() > claim.problem.len()
                        && squashed(&other.problem).contains(&squashed(&claim.problem))
                })
            });
            if named.len() == 1 {
                return named;
            }
        }
        Vec::new()
    }

    fn only_selected<'c>(&self, among: &[&'c Claim]) -> Vec<&'c Claim> {
        let [only] = self.selected else { return Vec::new() };
        among.iter().copied().filter(|claim| claim.problem == only.name).collect()
    }

    /// By the class that it declares, else by its name or folder, else the only problem selected.
    fn owners(&self, context: &str, name: &str, declares: impl Fn(&str) -> bool) -> Vec<&str> {
        let mut among: Vec<&Claim> =
            self.claims.iter().filter(|claim| claim.class.as_deref().is_some_and(&declares)).collect();
        let share_a_class =
            among.iter().enumerate().any(|(i, claim)| among[..i].iter().any(|other| other.class == claim.class));
        if among.is_empty() || share_a_class {
            let pool = if among.is_empty() { self.claims.iter().collect() } else { among };
            among =
                [self.named_by(name, &pool), self.named_by(&format!("{context}/"), &pool), self.only_selected(&pool)]
                    .into_iter()
                    .find(|found| !found.is_empty())
                    .unwrap_or_default();
        }
        among.into_iter().map(|claim| claim.problem.as_str()).collect()
    }

    /// One for each selected problem.
    pub fn select(&self, hand_in: &HandIn) -> Vec<Work> {
        let mut works = self.select_among(&hand_in.files, &hand_in.context);
        if !hand_in.earlier_files.is_empty() && works.iter().any(|work| matches!(work, Work::Missing(_))) {
            for (work, earlier) in works.iter_mut().zip(self.select_among(&hand_in.earlier_files, "")) {
                if matches!(work, Work::Missing(_)) && !matches!(earlier, Work::Missing(_)) {
                    *work = Work::Doubtful(
                        "the newest attempt has no file for this problem, but an earlier one has; decide which counts"
                            .into(),
                    );
                }
            }
        }
        works
    }

    fn read_sources(&self, files: &[HandedFile]) -> Result<Vec<Candidate<'_>>, String> {
        let mut candidates = Vec::new();
        for file in files {
            let name = &file.name;
            if let State::Damaged(cause) = &file.state {
                return Err(format!("{name}: {cause}; ask for it again"));
            }
            let Some(path) = file.path().filter(|_| self.languages.of_source(name).is_some()) else { continue };
            if path.metadata().is_ok_and(|about| about.len() > MAX_SOURCE_BYTES) {
                return Err(format!(
                    "{name}: a source file may be {} MiB at most; ask for a smaller one",
                    MAX_SOURCE_BYTES / MIB
                ));
            } else if candidates.len() == MAX_SOURCES {
                return Err(format!("there are more than {MAX_SOURCES} source files; keep the student's own"));
            }
            let bytes = fs::read(path)
                .map_err(|cause| format!("{name}: it cannot be read ({cause}); check its permissions"))?;
            candidates.extend(Candidate::new(self.languages, name, &bytes));
        }
        Ok(candidates)
    }

    fn select_among(&self, files: &[HandedFile], context: &str) -> Vec<Work> {
        let all = match self.read_sources(files) {
            Ok(all) => all,
            Err(cause) => return vec![Work::Unreadable(cause); self.selected.len()],
        };
        let owners: Vec<Vec<&str>> = all
            .iter()
            .map(|file| self.owners(context, &file.name, |class| file.outline.find(class).is_some()))
            .collect();
        let owned = || all.iter().zip(&owners);
        let declares_a_class = |file: &Candidate| {
            self.claims.iter().flat_map(|claim| &claim.class).any(|class| file.outline.find(class).is_some())
        };
        // A helper, or a test, of another problem's file is no hand-in for this one.
        let serves_another = |file: &Candidate, problem: &str| {
            let mut others = owned().filter(|(_, owners)| !owners.is_empty() && !owners.contains(&problem));
            !declares_a_class(file)
                && !names(&file.name, problem)
                && others.any(|(other, _)| other.uses(file) || file.uses(other))
        };
        let work_for = |problem: &Problem| {
            let is_ours = |(file, owners): &(&Candidate, &Vec<&str>)| {
                owners.contains(&&*problem.name) && !serves_another(file, &problem.name)
            };
            let ours: Vec<&Candidate> = owned().filter(is_ours).map(|(file, _)| file).collect();
            if !ours.is_empty() {
                let is_free = |file: &Candidate| {
                    owned()
                        .any(|(own, owners)| own.name == file.name && owners.iter().all(|owner| *owner == problem.name))
                };
                return program_for(problem, ours, &all, is_free);
            }
            let stray = owned().filter(|(file, owners)| owners.is_empty() && !serves_another(file, &problem.name));
            let stray: Vec<&str> = stray.map(|(file, _)| file.name.as_str()).collect();
            self.without_source(problem, files, context, &stray, all.is_empty())
        };
        self.selected.iter().map(work_for).collect()
    }

    /// A zero is given only where nothing at all could be the work.
    fn without_source(
        &self,
        problem: &Problem,
        files: &[HandedFile],
        context: &str,
        stray: &[&str],
        has_no_source: bool,
    ) -> Work {
        let is_ours = |file: &&HandedFile| self.owners(context, &file.name, |_| false).contains(&&*problem.name);
        let outputs: Vec<&HandedFile> =
            files.iter().filter(|file| extension(&file.name) == "out").filter(is_ours).collect();
        match match_outputs(problem, &outputs) {
            Some(work) if self.accept_outputs || problem.accept_outputs => return work,
            Some(_) => {
                return Work::Unreadable(
                    "these are outputs, not a program; to grade them, add --accept-outputs".into(),
                );
            }
            None => {}
        }
        if !stray.is_empty() {
            let fix = "name the file or its folder after the problem, or choose one with --problem";
            return Work::Doubtful(format!("cannot tell which problem {} is for; {fix}", listed(stray)));
        }
        let claims: Vec<&Claim> = self.claims.iter().collect();
        let might_be_it = |file: &&HandedFile| {
            let named = self.named_by(&file.name, &claims);
            let is_closed = file.state == State::Link
                || ["rar", "7z", "xz", "bz2", "gz", "zst", "ipynb"].contains(&extension(&file.name));
            let is_source = file.path().is_some() && self.languages.of_source(&file.name).is_some();
            !is_source && named.first().map_or(has_no_source || is_closed, |claim| claim.problem == problem.name)
        };
        let describe = |file: &HandedFile| {
            if file.state == State::Link { format!("{} (a link, not followed)", file.name) } else { file.name.clone() }
        };
        let others: Vec<String> = files.iter().filter(might_be_it).map(describe).collect();
        if others.is_empty() {
            return Work::Missing(None);
        }
        let others = listed(&others.iter().map(String::as_str).collect::<Vec<_>>());
        Work::Doubtful(format!("there is no source file in a known language, only {others}; ask for the source"))
    }
}

fn program_for(
    problem: &Problem,
    ours: Vec<&Candidate>,
    all: &[Candidate],
    is_free: impl Fn(&Candidate) -> bool,
) -> Work {
    let class = problem.interface.as_ref().map(|interface| interface.class.as_str());
    let declares = |file: &&Candidate| class.is_some_and(|class| file.outline.find(class).is_some());
    let declaring: Vec<&Candidate> = ours.iter().copied().filter(declares).collect();
    let is_declared = !declaring.is_empty();
    let files = sources::choose_entry(if is_declared { declaring } else { ours }, is_declared)
        .and_then(|entry| sources::gather(entry, all, class, is_free));
    match files {
        Err(names) => Work::Unreadable(sources::could_be_meant(&names)),
        Ok(files) if class.is_some() && !files[0].language.takes_classes() => Work::Unreadable(format!(
            "{} is {}, and a class can be graded in Java, Python, C++ or Rust only; grade it by hand",
            files[0].name, files[0].language.name
        )),
        Ok(files) => Work::Program(sources::program(&files)),
    }
}

/// `tier1/a.out`, or a plain `a.out` where no other tier has a case of that name. `None` if no file is a case's.
fn match_outputs(problem: &Problem, files: &[&HandedFile]) -> Option<Work> {
    let mut outputs = BTreeMap::new();
    for file in files {
        let (name, Some(path)) = (file.name.trim_end_matches(".out"), file.path()) else { continue };
        let ends_in =
            |suffix: &str| name.strip_suffix(suffix).is_some_and(|rest| rest.is_empty() || rest.ends_with('/'));
        let names_a_tier = name
            .split('/')
            .any(|part| part == "samples" || part.strip_prefix("tier").is_some_and(|n| n.parse::<u32>().is_ok()));
        let fits = |tier, case: &str| {
            if names_a_tier { ends_in(&case_label(tier, case)) } else { ends_in(case) || name == base_name(case) }
        };
        let cases: Vec<_> = problem
            .cases()
            .filter(|(tier, case)| fits(*tier, &case.name))
            .map(|(tier, case)| (tier, case.name.clone()))
            .collect();
        match &cases[..] {
            [] => {}
            [case] => {
                if outputs.insert(case.clone(), path.to_owned()).is_some() {
                    return Some(Work::Unreadable(format!(
                        "there are two outputs for {}; keep one",
                        case_label(case.0, &case.1)
                    )));
                }
            }
            _ => {
                return Some(Work::Unreadable(format!(
                    "{} fits several cases; put it in a folder such as tier1/",
                    file.name
                )));
            }
        }
    }
    (!outputs.is_empty()).then_some(Work::Outputs(outputs))
}
