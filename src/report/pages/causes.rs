//! Groups the cases that a result loses by their causes, so that a page explains each cause once.

use std::sync::LazyLock;

use regex::Regex;

use super::{case::CaseView, sections::Section};
use crate::{
    model::{Place, ScoringRule, Verdict},
    text,
};

const MAX_NAMED_CASES: usize = 4;

/// One reason why a result loses points, with the cases that it costs.
pub struct Cause<'r> {
    pub verdict: Verdict,
    /// What any student may be told of it.
    pub message: &'r str,
    pub place: Option<Place>,
    /// The cases, starting with one that has details to show.
    cases: Vec<CaseView<'r>>,
    /// Its share of what its tiers lose.
    pub cost: f64,
    /// Sentences on why it costs that much, where a tier does not score each case by itself.
    pub reasons: Vec<String>,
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

    /// Whether the folded cases tell anything that [`Self::names`] does not.
    pub fn has_more(&self) -> bool {
        self.cases.len() > MAX_NAMED_CASES || self.folded().iter().any(CaseView::has_details)
    }

    /// What its cases in one tier lose, where each has points of its own.
    pub fn cost_in(&self, section: &Section) -> f64 {
        let number = section.tier.map(|tier| tier.tier);
        let cases = self.cases.iter().filter(|view| view.tier == number);
        cases.map(|view| section.lost_on(view.case)).sum()
    }

    pub fn is_in(&self, section: &Section) -> bool {
        let number = section.tier.map(|tier| tier.tier);
        self.cases.iter().any(|view| view.tier == number)
    }

    /// A sentence that names its cases or tests.
    pub fn names(&self) -> String {
        let name = |view: &CaseView| match view.case.test {
            Some(_) => view.case.name.clone(),
            None => view.label(),
        };
        let mut names = Vec::new();
        for name in self.cases.iter().map(name) {
            names.extend((!names.contains(&name)).then_some(name));
        }
        let noun = if self.cases[0].case.test.is_some() {
            "test"
        } else {
            "case"
        };
        let (count, listed) = (
            names.len(),
            names[..names.len().min(MAX_NAMED_CASES)].join(", "),
        );
        match count {
            1 => format!("In the {noun} {listed}."),
            ..=MAX_NAMED_CASES => format!("In {}: {listed}.", text::count(count, noun)),
            _ => format!("In {}: {listed} and others.", text::count(count, noun)),
        }
    }

    pub fn title(&self) -> &'static str {
        match self.verdict {
            Verdict::Accepted => "only a part of the points",
            verdict => verdict.meaning(),
        }
    }
}

/// A key that is equal for cases with one cause. It leaves out amounts and a checker's figures, which differ from case
/// to case, and keeps a crash's line. Unit tests that only fail their own checks are causes of their own, since nothing
/// shows that they found the same bug.
fn kind_of(view: &CaseView) -> (Verdict, String) {
    static FIGURE: LazyLock<Regex> = LazyLock::new(|| text::pattern(r"-?\b[0-9][0-9.]*"));
    let without_parameters = view.case.name.split('[').next().unwrap_or_default();
    let message = match view.case.verdict {
        Verdict::TimeLimit | Verdict::MemoryLimit => String::new(),
        Verdict::RuntimeError if view.place().is_some() => view.hint().to_owned(),
        _ if view.case.test.is_some() => format!("{without_parameters}\n{}", view.hint()),
        Verdict::RuntimeError | Verdict::CompileError => view.hint().to_owned(),
        _ => FIGURE.replace_all(view.hint(), "").into_owned(),
    };
    (view.case.verdict, message)
}

/// Shares out what a tier loses among the causes of its lost cases. Unless each case has points of its own, the causes
/// get equal shares.
fn share_loss(section: &Section, causes: &mut [Cause]) {
    let Some(tier) = section.tier.filter(|tier| tier.score.is_some()) else {
        return;
    };
    let mut own = Vec::from_iter(causes.iter_mut().filter(|cause| cause.is_in(section)));
    let count = own.len();
    for cause in &mut own {
        if section.rule == Some(ScoringRule::Each) {
            cause.cost += cause.cost_in(section);
        } else if let Some(lost) = section.lost() {
            cause.cost += lost.value() / count as f64;
            let rule = match section.rule {
                Some(ScoringRule::Methods) if tier.message.is_some() => section.message(),
                rule => rule.map(ScoringRule::describe),
            };
            let rule = rule.map(|rule| format!(" ({rule})")).unwrap_or_default();
            let sharing = (count > 1).then(|| format!(", which {count} causes share"));
            let (number, lost, sharing) = (tier.tier, lost.rounded(), sharing.unwrap_or_default());
            cause
                .reasons
                .push(format!("Tier {number} loses {lost}{sharing}{rule}."));
        }
    }
}

fn cause(mut cases: Vec<CaseView>) -> Cause {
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
        cost: 0.0,
        reasons: Vec::new(),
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
    let mut causes = Vec::from_iter(groups.into_iter().map(|(_, cases)| cause(cases)));
    for section in sections {
        share_loss(section, &mut causes);
    }
    causes
}
