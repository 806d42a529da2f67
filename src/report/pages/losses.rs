//! Sorts the cases that a result loses by their causes, so that each cause is told once.

use super::{case::CaseView, sections::Section};
use crate::model::{Place, Points, Verdict};

pub struct Cause<'r> {
    pub verdict: Verdict,
    /// What any student may be told of it.
    pub message: &'r str,
    pub place: Option<Place>,
    /// The one that shows most comes first.
    cases: Vec<CaseView<'r>>,
    /// How many of each tier's cases they are, and what those tiers lose.
    pub reach: String,
}

impl Cause<'_> {
    /// A hidden case adds only its name.
    pub fn in_sight(&self) -> Option<&CaseView<'_>> {
        self.cases.first().filter(|first| first.has_details())
    }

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

/// Equal for cases with one cause. Amounts and a checker's figures differ from case to case; a crash's line does not.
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

/// In the order in which the cases meet them.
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
