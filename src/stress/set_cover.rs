//! Chooses the fewest cases that together catch every hand-in that any case catches.
//!
//! This is the set cover problem. A greedy choice comes first, and a bounded exact search then tries to improve on it.

use std::collections::BTreeSet;

/// The work after which the exact search gives up, and the best choice so far stands.
const MAX_STEPS: usize = 200_000;

/// The hand-ins that one case catches, by their indexes.
type Caught = BTreeSet<usize>;

fn greedy(cases: &[Caught], mut left: Caught) -> Vec<usize> {
    let mut chosen = Vec::new();
    while !left.is_empty()
        && let Some(best) = (0..cases.len())
            .rev()
            .max_by_key(|&case| (&cases[case] & &left).len())
    {
        left = &left - &cases[best];
        chosen.push(best);
    }
    chosen
}

/// Looks for at most `max_cases` cases that catch all of `left`. It branches on the hand-in that the fewest cases
/// catch, since one of those must be chosen.
fn cover_within(
    cases: &[Caught],
    left: &Caught,
    max_cases: usize,
    steps: &mut usize,
) -> Option<Vec<usize>> {
    let against = |hand_in: &usize| {
        Vec::from_iter((0..cases.len()).filter(|&case| cases[case].contains(hand_in)))
    };
    let Some(options) = left.iter().map(against).min_by_key(Vec::len) else {
        return Some(Vec::new());
    };
    *steps = steps.checked_sub(left.len())?;
    let max_cases = max_cases.checked_sub(1)?;
    options.into_iter().find_map(|case| {
        Some(
            [
                cover_within(cases, &(left - &cases[case]), max_cases, steps)?,
                vec![case],
            ]
            .concat(),
        )
    })
}

/// Returns the indexes of the chosen cases, in order. Of two equally good cases, the earlier is taken.
pub fn smallest_cover(cases: &[Caught]) -> Vec<usize> {
    let all = Caught::from_iter(cases.iter().flatten().copied());
    let (mut best, mut steps) = (greedy(cases, all.clone()), MAX_STEPS);
    while let Some(better) = best
        .len()
        .checked_sub(1)
        .and_then(|max_cases| cover_within(cases, &all, max_cases, &mut steps))
    {
        best = better;
    }
    best.sort_unstable();
    best
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_case_that_catches_most_need_not_be_among_the_fewest() {
        let cases = [&[1, 2, 3, 4][..], &[1, 2, 5], &[3, 4, 6], &[1, 2, 5]]
            .map(|caught| Caught::from_iter(caught.iter().copied()));
        assert_eq!(smallest_cover(&cases), [1, 2]);
        assert_eq!(smallest_cover(&[]), [0; 0]);
    }
}
