//! Which problem a file is for.

use super::Selector;
use crate::{
    file_name::{base_name, extension, unnumbered},
    problem::{
        Pattern,
        interface::{Wanted, spellings},
    },
    syntax::Outline,
    text::squashed,
};

/// What marks a file as one problem's.
#[derive(Debug, Clone)]
pub struct Claim {
    pub problem: String,
    pub wanted: Wanted,
    pub methods: Vec<String>,
    /// The names of the files that its suite needs.
    pub files: Vec<String>,
    /// The files that it states.
    pub hand_in: Vec<Pattern>,
}

/// Whether some of the name's words in a row spell `wanted`: `hw1_Board-Game.sol.py` names `boardgame`.
pub fn names(name: &str, wanted: &str) -> bool {
    const MAX_WORDS: usize = 40;
    let words: Vec<String> = name
        .split(|c: char| !c.is_alphanumeric())
        .take(MAX_WORDS)
        .map(squashed)
        .collect();
    let wanted = squashed(wanted);
    let spells_from =
        |start: usize| (start..words.len()).any(|end| words[start..=end].concat() == wanted);
    !wanted.is_empty() && (0..words.len()).any(spells_from)
}

fn those<'c>(claims: &[&'c Claim], test: impl Fn(&Claim) -> bool) -> Vec<&'c Claim> {
    claims.iter().copied().filter(|claim| test(claim)).collect()
}

/// The one problem that a file's or a folder's name tells. Of `sum` and `two_sum`, the longer wins.
fn named_by_part<'c>(part: &str, among: &[&'c Claim]) -> Option<&'c Claim> {
    let mut named = those(among, |claim| names(part, &claim.problem));
    if named.is_empty() {
        named = those(among, |claim| {
            claim.wanted.class().is_some_and(|class| names(part, class))
        });
    }
    let is_within = |claim: &Claim, other: &Claim| {
        other.problem.len() > claim.problem.len()
            && squashed(&other.problem).contains(&squashed(&claim.problem))
    };
    match those(&named, |claim| {
        !named.iter().any(|other| is_within(claim, other))
    })[..]
    {
        [only] => Some(only),
        _ => None,
    }
}

/// The file's own name is asked first, then its folders, nearest first. `lab-2.py` may be for `lab2`, or a platform's
/// second copy of `lab.py`, so it names neither where both are problems.
fn named_by<'c>(path: &str, among: &[&'c Claim]) -> Option<&'c Claim> {
    let by_parts = |path: &str| {
        let mut parts = path[..path.len() - extension(path).len()].rsplit('/');
        parts.find_map(|part| named_by_part(part, among))
    };
    let named = by_parts(path)?;
    let is_another = |other: &Claim| other.problem != named.problem;
    let is_sure =
        path.contains(&named.problem) || !by_parts(&unnumbered(path)).is_some_and(is_another);
    is_sure.then_some(named)
}

impl Selector<'_> {
    pub(super) fn is_problem_name(&self, name: &str) -> bool {
        let mut own_names = self.claims.iter().flat_map(|claim| {
            claim
                .wanted
                .class()
                .into_iter()
                .chain([claim.problem.as_str()])
        });
        own_names.any(|own| squashed(own) == squashed(name))
    }

    pub(super) fn problem_named_by(&self, path: &str) -> Option<&str> {
        named_by(path, &Vec::from_iter(&self.claims)).map(|claim| claim.problem.as_str())
    }

    /// By the problems that state its name, else by the classes and methods that it declares, else by its name or folder, else the only problem selected.
    pub fn problems_of(&self, context: &str, name: &str, outline: &Outline) -> Vec<&str> {
        let mut all = Vec::from_iter(&self.claims);
        let (plain, in_folder) = (
            unnumbered(name),
            named_by(&name[..name.len() - base_name(name).len()], &all),
        );
        let stating = those(&all, |claim| {
            let mut literals = claim.hand_in.iter().filter(|own| own.is_literal());
            in_folder.is_none_or(|named| named.problem == claim.problem)
                && literals.any(|own| own.split(&plain).is_some())
        });
        if !stating.is_empty() {
            all = stating;
            if let [only] = all[..] {
                return vec![&only.problem];
            }
        }
        let mut declared = those(&all, |claim| {
            claim
                .wanted
                .class()
                .is_some_and(|class| outline.find(class).is_some())
        });
        // Of problems that ask for one class, such as `Solution`, its methods tell.
        let own: Vec<String> = outline
            .functions
            .iter()
            .map(|name| squashed(name))
            .collect();
        let is_its_own = |claim: &Claim, method: &String| {
            declared.iter().all(|other| {
                other.problem == claim.problem
                    || other.wanted != claim.wanted
                    || !other.methods.contains(method)
            })
        };
        let told = those(&declared, |claim| {
            claim
                .methods
                .iter()
                .any(|method| is_its_own(claim, method) && own.contains(&squashed(method)))
        });
        let is_told_apart = |claim: &Claim| told.iter().any(|other| other.wanted == claim.wanted);
        declared.retain(|claim| {
            !is_told_apart(claim) || told.iter().any(|other| other.problem == claim.problem)
        });
        let share_a_class = declared.iter().any(|claim| {
            !is_told_apart(claim)
                && those(&declared, |other| other.wanted == claim.wanted).len() > 1
        });
        if !declared.is_empty() && !share_a_class {
            return declared
                .into_iter()
                .map(|claim| claim.problem.as_str())
                .collect();
        }
        let among = if declared.is_empty() { all } else { declared };
        let only_selected = || match self.selected {
            [only] => among
                .iter()
                .copied()
                .find(|claim| claim.problem == only.name),
            _ => None,
        };
        let named = named_by(name, &among).or_else(|| named_by(&format!("{context}/"), &among));
        let defines = |function: &String| {
            outline
                .signatures
                .iter()
                .any(|own| own.has_body && spellings(function).contains(&own.name))
        };
        let mut served = those(&among, |claim| claim.wanted.functions().iter().any(defines));
        let shares_all = |claim: &Claim, other: &Claim| {
            other.problem != claim.problem
                && claim
                    .wanted
                    .functions()
                    .iter()
                    .filter(|name| defines(name))
                    .all(|name| other.wanted.functions().contains(name))
        };
        served = those(&served, |claim| {
            !served.iter().any(|other| shares_all(claim, other))
        });
        // Any program may have a helper called `gcd`, so a function takes no file from a problem of another kind.
        let needing = those(&among, |claim| {
            claim
                .files
                .iter()
                .any(|own| own.eq_ignore_ascii_case(base_name(&unnumbered(name))))
        });
        if named.or_else(only_selected).is_none() {
            served.extend(needing);
        }
        match named.or_else(only_selected) {
            Some(claim) if served.iter().any(|own| own.problem == claim.problem) => {}
            Some(claim)
                if named.is_some() || claim.wanted.functions().is_empty() || served.is_empty() =>
            {
                served = vec![claim]
            }
            _ => {}
        }
        served
            .into_iter()
            .map(|claim| claim.problem.as_str())
            .collect()
    }
}
