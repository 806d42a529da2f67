//! Finds the units of a work, such as functions and classes, that can be reached from its entry points.
//!
//! Only those are compared, so pasted code that is never used can neither hide a copy nor look like one.

use foldhash::{HashMap, HashSet};

use super::{Given, Work};
use crate::syntax::shape::{CodeUnit, Role, hash};

/// The hashed names of the entry points: those that the problem states, and those that most works define.
pub fn entries(works: &[Work], given: &Given) -> HashSet<u32> {
    const LEAST_WORKS: usize = 5;
    let mut counts: HashMap<u32, usize> = HashMap::default();
    for work in works {
        let units = work.files.iter().flat_map(|file| &file.shape.0[1..]);
        for name in HashSet::<u32>::from_iter(units.map(|unit| hash(&unit.name))) {
            *counts.entry(name).or_default() += 1;
        }
    }
    let common = counts
        .into_iter()
        .filter(|&(_, count)| count >= LEAST_WORKS && count * 3 >= works.len() * 2);
    let stated = given
        .entries
        .iter()
        .map(String::as_str)
        .chain(["main"])
        .map(hash);
    common.map(|(name, _)| name).chain(stated).collect()
}

/// Lists the reachable units of a work, each with the index of its file.
pub fn units<'w>(work: &Work<'w>, entries: &HashSet<u32>) -> Vec<(usize, &'w CodeUnit)> {
    // Each with the index of its enclosing unit in this list.
    let mut all: Vec<(usize, &CodeUnit, usize)> = Vec::new();
    for (file, text) in work.files.iter().enumerate() {
        let start = all.len();
        all.extend(
            text.shape
                .0
                .iter()
                .map(|unit| (file, unit, start + unit.within)),
        );
    }
    let (mut by_name, mut inner) = (
        HashMap::<u32, Vec<usize>>::default(),
        vec![Vec::new(); all.len()],
    );
    for (index, &(_, unit, outer)) in all
        .iter()
        .enumerate()
        .filter(|(_, (_, unit, _))| !unit.name.is_empty())
    {
        by_name.entry(hash(&unit.name)).or_default().push(index);
        inner[outer].push(index);
    }
    let is_entry = |unit: &CodeUnit| unit.name.is_empty() || entries.contains(&hash(&unit.name));
    let (mut is_named, mut is_live) = (vec![false; all.len()], vec![false; all.len()]);
    let mut open = Vec::from_iter((0..all.len()).filter(|&index| is_entry(all[index].1)));
    while let Some(index) = open.pop() {
        if std::mem::replace(&mut is_live[index], true) {
            continue;
        }
        let (_, unit, outer) = all[index];
        open.push(outer);
        open.extend(
            inner[index]
                .iter()
                .filter(|&&inner| is_named[inner] || all[inner].1.is_implicit),
        );
        let used = unit
            .tokens
            .iter()
            .filter(|token| matches!(token.role, Role::Called | Role::Named));
        for named in used
            .filter_map(|token| by_name.remove(&token.hash))
            .flatten()
        {
            // A method lives only if its class does.
            is_named[named] = true;
            open.extend(is_live[all[named].2].then_some(named));
        }
    }
    let size = |is_counted: &dyn Fn(usize) -> bool| {
        (0..all.len())
            .filter(|&index| is_counted(index))
            .map(|index| all[index].1.tokens.len())
            .sum::<usize>()
    };
    // With next to nothing in use, it is a library whose callers are not here.
    let has_no_start = !(0..all.len())
        .any(|index| is_live[index] && !all[index].1.is_type && !all[index].1.name.is_empty())
        && size(&|index| is_live[index]) * 4 < size(&|_| true);
    let kept = all
        .iter()
        .zip(is_live)
        .filter(|(_, is_live)| *is_live || has_no_start);
    kept.map(|(&(file, unit, _), _)| (file, unit)).collect()
}
