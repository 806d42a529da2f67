//! Finds the function and line in which a timed-out program spent most of its time, from samples of its call stack.
//!
//! A wrong hint would mislead the student, so no place is named unless it clearly dominates.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::RangeInclusive,
};

use crate::{
    build::stacks::Place,
    file_name::base_name,
    model::{Hint, Source, SourceLine},
    syntax::{Grammar, Scope, scopes},
    text,
};

/// A function is named only if it is in this percentage of all samples. With 40 samples, a function that takes half of
/// the time reaches this once in a hundred runs.
const FUNCTIONS_PERCENT: usize = 70;
/// A line or loop is named only if it has this percentage of its function's samples. The lines of a tight loop share
/// the samples by chance, and then the loop is named.
const LINES_PERCENT: usize = 85;

/// The samples that pass through one function, or through a file's top-level code.
#[derive(Default)]
struct FunctionSamples {
    /// For each sample, the line that the function was at.
    lines: Vec<usize>,
    /// For each sample, how many of the student's stack frames were deeper than the function's.
    distances: Vec<usize>,
}

impl FunctionSamples {
    /// Returns the line that most samples share, or else the first line of the innermost loop that holds most of them.
    fn line(&self, scopes: &[Scope]) -> Option<usize> {
        let holds_enough = |lines: &RangeInclusive<usize>| {
            let held = self.lines.iter().filter(|line| lines.contains(line));
            held.count() * 100 >= self.lines.len() * LINES_PERCENT
        };
        let loops = scopes.iter().rev().filter(|scope| scope.function.is_none());
        (self.lines.iter().map(|&line| line..=line))
            .chain(loops.map(|scope| scope.lines.clone()))
            .find(holds_enough)
            .map(|lines| *lines.start())
    }
}

/// Returns a hint such as "count at sum.py:12", which names the innermost function that most samples pass through, and
/// its line or loop. Each stack lists its innermost frame first.
pub fn hotspot(
    grammar: &'static Grammar,
    sources: &[Source],
    stacks: &[Vec<Place>],
) -> Option<Hint> {
    let scopes = Vec::from_iter(sources.iter().map(|source| scopes(grammar, &source.text)));
    let mut functions = BTreeMap::<(usize, Option<usize>), FunctionSamples>::new();
    for stack in stacks {
        let mut seen = BTreeSet::new();
        for (distance, &Place { file, line }) in stack.iter().enumerate() {
            let holds = |scope: &Scope| scope.function.is_some() && scope.lines.contains(&line);
            let function = (file, scopes.get(file)?.iter().rposition(holds));
            if seen.insert(function) {
                let samples = functions.entry(function).or_default();
                samples.lines.push(line);
                samples.distances.push(distance);
            }
        }
    }
    let is_most = |count: usize| count * 100 >= stacks.len() * FUNCTIONS_PERCENT;
    let ((file, function), samples) = functions
        .into_iter()
        .filter(|(_, samples)| is_most(samples.lines.len()))
        .min_by_key(|(_, samples)| samples.distances.iter().sum::<usize>())?;
    let function = function.map(|index| &scopes[file][index]);
    // A function that only calls others, such as `main`, is named only if one of its lines or loops dominates.
    let does_the_work = is_most(
        samples
            .distances
            .iter()
            .filter(|&&distance| distance == 0)
            .count(),
    );
    let whole = if does_the_work { function } else { None };
    let line = samples
        .line(&scopes[file])
        .or(whole.map(|scope| *scope.lines.start()))?;
    let name = function.and_then(|scope| scope.function.as_deref());
    let name = text::shorten(&text::visible_line(name.unwrap_or("the code")), 80);
    let line = SourceLine::new(sources, base_name(&sources[file].name), line)?;
    Some(Hint::known_to_student(name).at(Some(line)))
}

#[cfg(test)]
mod tests {
    use super::*;

    const PYTHON: &str = "def count(a):\n    n = 0\n    for x in a:\n        for y in a:\n            n += x < y\n    return n\ndef other():\n    pass\ncount([])\nother()\n";

    /// Returns the hint for `hits`, which gives each line with its number of samples. Line 0 stands for code that is
    /// not the student's.
    fn hint_for(grammar: &'static Grammar, text: &str, hits: &[(usize, usize)]) -> Option<String> {
        let place = |line| Vec::from_iter((line > 0).then_some(Place { file: 0, line }));
        let places = Vec::from_iter(
            hits.iter()
                .flat_map(|&(line, count)| vec![place(line); count]),
        );
        hotspot(
            grammar,
            &[Source {
                name: "src/a".into(),
                text: text.into(),
            }],
            &places,
        )
        .map(|hint| hint.as_str().to_owned())
    }

    #[test]
    fn the_narrowest_place_that_dominates_is_named() {
        let hint_for = |hits| {
            hint_for(&crate::languages::python::syntax::GRAMMAR, PYTHON, hits).unwrap_or_default()
        };
        assert_eq!(hint_for(&[(5, 30), (4, 2)]), "count at a:5");
        assert_eq!(hint_for(&[(5, 20), (4, 12)]), "count at a:4");
        assert_eq!(hint_for(&[(5, 20), (3, 12)]), "count at a:3");
        assert_eq!(hint_for(&[(5, 20), (2, 12)]), "count at a:1");
        assert_eq!(hint_for(&[(9, 32)]), "the code at a:9");
    }

    #[test]
    fn nothing_is_said_where_no_place_dominates() {
        for hits in [
            &[(5, 20), (8, 12)][..],
            &[(5, 20), (0, 12)],
            &[(98765, 32)],
            &[(9, 16), (10, 16)],
            &[],
        ] {
            assert_eq!(
                hint_for(&crate::languages::python::syntax::GRAMMAR, PYTHON, hits),
                None,
                "{hits:?}"
            );
        }
    }

    #[test]
    fn time_that_helpers_share_goes_to_the_loop_that_calls_them() {
        let text = "def a(): pass\ndef b(): pass\ndef f():\n    while 1:\n        a()\n        b()\n    b()\nf()\n";
        let sources = [Source {
            name: "a".into(),
            text: text.into(),
        }];
        let hint_for = |stacks: [[usize; 3]; 2]| {
            let stacks = stacks.map(|lines| lines.map(|line| Place { file: 0, line }).to_vec());
            hotspot(
                &crate::languages::python::syntax::GRAMMAR,
                &sources,
                &stacks,
            )
            .map(|hint| hint.as_str().to_owned())
        };
        assert_eq!(
            hint_for([[1, 5, 8], [2, 6, 8]]).as_deref(),
            Some("f at a:4")
        );
        assert_eq!(
            hint_for([[2, 6, 8], [2, 7, 8]]).as_deref(),
            Some("b at a:2")
        );
        assert_eq!(hint_for([[1, 5, 8], [2, 7, 8]]), None);
    }

    #[test]
    fn a_function_is_named_as_its_source_has_it() {
        for (grammar, text, name) in [
            (
                &crate::languages::c::syntax::GRAMMAR,
                "char **split(void) {\n}",
                "split",
            ),
            (
                &crate::languages::cpp::syntax::GRAMMAR,
                "int &Heap::top() const {\n}",
                "Heap::top",
            ),
            (
                &crate::languages::java::syntax::GRAMMAR,
                "class Heap { Heap() {\n} }",
                "Heap",
            ),
            (
                &crate::languages::rust::syntax::GRAMMAR,
                "impl Heap { fn top(&self) {\n} }",
                "top",
            ),
        ] {
            assert_eq!(
                hint_for(grammar, text, &[(2, 32)]),
                Some(format!("{name} at a:2"))
            );
        }
    }
}
