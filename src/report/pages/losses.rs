//! Groups the cases that a result loses by their causes, so that a page explains each cause once.

use super::{case::CaseView, sections::Section};
use crate::model::{Place, Points, Verdict};

/// One reason why a result loses points, with the cases that it costs.
pub struct Cause<'r> {
    pub verdict: Verdict,
    /// What any student may be told of it.
    pub message: &'r str,
    pub place: Option<Place>,
    /// The cases, starting with one that has details to show.
    cases: Vec<CaseView<'r>>,
    /// A sentence on how many of each tier's cases these are, and what those tiers lose.
    pub reach: String,
}

impl Cause<'_> {
    /// The case to show in full. There is none if all are hidden, since those have only their names to show.
    pub fn in_sight(&self) -> Option<&CaseView<'_>> {
        self.cases.first().filter(|first| first.has_details())
    }

    /// The other cases, which are a click away.
    pub fn folded(&self) -> &[CaseView<'_>] {
        &self.cases[usize::from(self.in_sight().is_some())..]
    }

    pub fn title(&self) -> &'static str {
        match self.verdict {
            Verdict::Accepted => "only a part of the points",
            verdict => verdict.meaning(),
        }
    }
}

/// A key that is equal for cases with one cause. It leaves out amounts and a checker's figures, which differ from case
/// to case, and keeps a crash's line.
fn kind_of(view: &CaseView) -> (Verdict, String) {
    let message = match view.case.verdict {
        Verdict::TimeLimit | Verdict::MemoryLimit => String::new(),
        Verdict::RuntimeError | Verdict::CompileError => view.hint().to_owned(),
        _ => view
            .hint()
            .replace(|c: char| c.is_ascii_digit() || "-.".contains(c), ""),
    };
    (view.case.verdict, message)
}

fn reach(cases: &[CaseView], sections: &[Section]) -> String {
    let count = |section: &Section| {
        let number = section.tier.map(|tier| tier.tier);
        cases.iter().filter(|view| view.tier == number).count()
    };
    let hit = Vec::from_iter(sections.iter().filter(|section| count(section) > 0));
    let part = |section: &&Section| {
        let place = section
            .tier
            .map_or("the samples".into(), |tier| format!("tier {}", tier.tier));
        format!("{} of {} in {place}", count(section), section.cases.len())
    };
    let losses = Vec::from_iter(hit.iter().filter_map(|section| section.lost()));
    let cost = match losses[..] {
        [] => String::new(),
        [lost] => format!(" That tier loses {lost} points."),
        _ => format!(
            " Those tiers lose {} points.",
            losses.into_iter().sum::<Points>()
        ),
    };
    format!(
        "Cases: {}.{cost}",
        Vec::from_iter(hit.iter().map(part)).join(", ")
    )
}

fn cause<'r>(mut cases: Vec<CaseView<'r>>, sections: &[Section]) -> Cause<'r> {
    let placed = cases
        .iter()
        .find_map(|view| Some((view.hint(), view.place()?)));
    let message = placed.map_or(cases[0].hint(), |(message, _)| message);
    cases.sort_by_key(|view| !view.has_details());
    cases.iter_mut().for_each(|view| view.heading = message);
    Cause {
        verdict: cases[0].case.verdict,
        message,
        place: placed.map(|(_, place)| place),
        reach: reach(&cases, sections),
        cases,
    }
}

/// The causes, in the order of their first cases.
pub fn causes<'r>(sections: &[Section<'r>]) -> Vec<Cause<'r>> {
    let mut groups: Vec<(_, Vec<CaseView>)> = Vec::new();
    for section in sections {
        for view in section
            .cases
            .iter()
            .filter(|view| view.case.has_failed() || section.is_cut_short(view.case))
        {
            let kind = kind_of(view);
            match groups.iter_mut().find(|(known, _)| *known == kind) {
                Some((_, cases)) => cases.push(*view),
                None => groups.push((kind, vec![*view])),
            }
        }
    }
    groups
        .into_iter()
        .map(|(_, cases)| cause(cases, sections))
        .collect()
}
