//! Decides which problems a file of a hand-in is for, from its path and from the classes and functions that it defines.

use super::Selector;
use crate::{
    file_name::{base_name, extension, unnumbered},
    problem::{
        Pattern,
        interface::{Wanted, spellings},
    },
    source::folder_of,
    syntax::Outline,
    text::squashed,
};

/// The features by which a file is recognised as work on one problem.
#[derive(Debug, Clone)]
pub struct Claim {
    pub problem: String,
    /// The class or the functions that the problem asks for.
    pub wanted: Wanted,
    /// The names of the methods of that class, which tell apart problems that ask for the same class name.
    pub methods: Vec<String>,
    /// The names of the files that its suite needs.
    pub files: Vec<String>,
    /// The patterns in the problem's `hand_in`.
    pub hand_in: Vec<Pattern>,
}

/// Whether consecutive words of `name` spell `wanted`, ignoring case and punctuation. `hw1_Board-Game.sol.py` spells
/// `boardgame`.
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

/// The claims that pass the test.
fn claims_where<'c>(claims: &[&'c Claim], test: impl Fn(&Claim) -> bool) -> Vec<&'c Claim> {
    claims.iter().copied().filter(|claim| test(claim)).collect()
}

/// The one problem that a single path component names, by the problem's name or else by its class. Of `sum` and
/// `two_sum`, the longer wins.
fn named_by_part<'c>(part: &str, among: &[&'c Claim]) -> Option<&'c Claim> {
    let mut named = claims_where(among, |claim| names(part, &claim.problem));
    if named.is_empty() {
        named = claims_where(among, |claim| {
            claim.wanted.class().is_some_and(|class| names(part, class))
        });
    }
    let is_within = |claim: &Claim, other: &Claim| {
        other.problem.len() > claim.problem.len()
            && squashed(&other.problem).contains(&squashed(&claim.problem))
    };
    match claims_where(&named, |claim| {
        !named.iter().any(|other| is_within(claim, other))
    })[..]
    {
        [only] => Some(only),
        _ => None,
    }
}

/// The problem that a path names. The base name is tried first, then the folders, nearest first. `lab-2.py` may be for
/// `lab2`, or a platform's second copy of `lab.py`, so it names neither if both are problems.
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
    /// Whether this is the name of a problem or of a problem's class, ignoring case and punctuation.
    pub(super) fn is_problem_name(&self, name: &str) -> bool {
        let mut problem_names = self.claims.iter().flat_map(|claim| {
            claim
                .wanted
                .class()
                .into_iter()
                .chain([claim.problem.as_str()])
        });
        problem_names.any(|known| squashed(known) == squashed(name))
    }

    /// The problem of the workspace that this path names, if there is exactly one.
    pub(super) fn problem_named_by(&self, path: &str) -> Option<&str> {
        named_by(path, &Vec::from_iter(&self.claims)).map(|claim| claim.problem.as_str())
    }

    /// The names of the problems that a file is for. `context` is the folders above the hand-in.
    ///
    /// The evidence is tried in this order: the problems whose `hand_in` lists the file's name, the classes and methods
    /// that it declares, its name or folder, and last the fact that only one problem is selected.
    pub fn problems_of(&self, context: &str, name: &str, outline: &Outline) -> Vec<&str> {
        let mut all = Vec::from_iter(&self.claims);
        let (plain, in_folder) = (unnumbered(name), named_by(folder_of(name), &all));
        let stating = claims_where(&all, |claim| {
            let mut literals = claim.hand_in.iter().filter(|pattern| pattern.is_literal());
            in_folder.is_none_or(|named| named.problem == claim.problem)
                && literals.any(|pattern| pattern.split(&plain).is_some())
        });
        if !stating.is_empty() {
            all = stating;
            if let [only] = all[..] {
                return vec![&only.problem];
            }
        }
        let mut declared = claims_where(&all, |claim| {
            claim
                .wanted
                .class()
                .is_some_and(|class| outline.find(class).is_some())
        });
        // If several problems ask for the same class, such as `Solution`, the methods tell them apart.
        let defined: Vec<String> = outline
            .functions
            .iter()
            .map(|name| squashed(name))
            .collect();
        let is_distinctive = |claim: &Claim, method: &String| {
            declared.iter().all(|other| {
                other.problem == claim.problem
                    || other.wanted != claim.wanted
                    || !other.methods.contains(method)
            })
        };
        let identified = claims_where(&declared, |claim| {
            claim
                .methods
                .iter()
                .any(|method| is_distinctive(claim, method) && defined.contains(&squashed(method)))
        });
        let is_decided =
            |claim: &Claim| identified.iter().any(|other| other.wanted == claim.wanted);
        declared.retain(|claim| {
            !is_decided(claim)
                || identified
                    .iter()
                    .any(|other| other.problem == claim.problem)
        });
        let share_a_class = declared.iter().any(|claim| {
            !is_decided(claim)
                && claims_where(&declared, |other| other.wanted == claim.wanted).len() > 1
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
            outline.signatures.iter().any(|signature| {
                signature.has_body && spellings(function).contains(&signature.name)
            })
        };
        let mut served = claims_where(&among, |claim| claim.wanted.functions().iter().any(defines));
        let shares_all = |claim: &Claim, other: &Claim| {
            other.problem != claim.problem
                && claim
                    .wanted
                    .functions()
                    .iter()
                    .filter(|name| defines(name))
                    .all(|name| other.wanted.functions().contains(name))
        };
        served = claims_where(&served, |claim| {
            !served.iter().any(|other| shares_all(claim, other))
        });
        // Any program may have a helper called `gcd`, so a function takes no file from a problem of another kind.
        let needing = claims_where(&among, |claim| {
            claim
                .files
                .iter()
                .any(|needed| needed.eq_ignore_ascii_case(base_name(&unnumbered(name))))
        });
        if named.or_else(only_selected).is_none() {
            served.extend(needing);
        }
        match named.or_else(only_selected) {
            Some(claim) if served.iter().any(|other| other.problem == claim.problem) => {}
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
