//! Matches handed-in `.out` files with a problem's cases, for problems where students may hand in outputs instead of a
//! program.

use std::collections::BTreeMap;

use crate::{
    file_name::base_name,
    model::case_label,
    problem::Problem,
    submission::{HandedFile, Work},
};

/// Whether an output file's path, without its extension, names this case. `tier1/a` names one case, while a plain `a`
/// fits a case of that name in any tier.
fn fits(name: &str, tier: Option<usize>, case: &str) -> bool {
    let ends_in = |suffix: &str| {
        name.strip_suffix(suffix)
            .is_some_and(|rest| rest.is_empty() || rest.ends_with('/'))
    };
    let is_tier = |part: &str| {
        part == "samples"
            || part
                .strip_prefix("tier")
                .is_some_and(|n| n.parse::<u32>().is_ok())
    };
    match name.split('/').any(is_tier) {
        true => ends_in(&case_label(tier, case)),
        false => ends_in(case) || name == base_name(case),
    }
}

/// Assigns each `.out` file to its case. It returns `None` if no file fits a case, and a question for the TA if the
/// assignment is ambiguous.
pub fn match_cases<'f>(
    problem: &Problem,
    files: impl IntoIterator<Item = &'f HandedFile>,
) -> Option<Work> {
    let mut outputs = BTreeMap::new();
    for file in files {
        let (Some(name), Some(path)) = (file.name.strip_suffix(".out"), file.path()) else {
            continue;
        };
        let mut cases = problem
            .cases()
            .filter(|(tier, case)| fits(name, *tier, &case.name));
        let Some((tier, case)) = cases.next() else {
            continue;
        };
        let doubt = if cases.next().is_some() {
            format!(
                "{} fits several cases; put it in a folder such as tier1/",
                file.name
            )
        } else if outputs
            .insert((tier, case.name.clone()), path.to_owned())
            .is_some()
        {
            format!(
                "there are two outputs for {}; keep one",
                case_label(tier, &case.name)
            )
        } else {
            continue;
        };
        return Some(Work::Unreadable(doubt));
    }
    (!outputs.is_empty()).then_some(Work::Outputs(outputs))
}
