//! Saves the cases that `stress --class --save` found. A tier gets only cases that its validator accepts, since an
//! invalid case would cost students points.

use std::path::{Path, PathBuf};

use crate::{
    class::plan::Plan,
    error::{Result, usage},
    model::{Topic, Warning},
    problem::Problem,
    stress::{
        class::{Catch, ClassSearch},
        search::save,
    },
    text,
};

const ELSEWHERE: &str = "name a folder outside the problem after --save, and read the cases there";

/// Chooses a folder for each new case, and writes it there.
pub struct CaseSaver<'s> {
    pub plan: &'s Plan,
    pub problems: &'s [Problem],
    /// The folder after `--save`. Without one, each case goes to the last tier that takes it.
    pub named: Option<&'s Path>,
}

impl CaseSaver<'_> {
    fn is_within(&self, folder: &Path, outer: &Path) -> bool {
        let folder = self.plan.course.root.join(folder);
        folder
            .ancestors()
            .any(|above| self.plan.course.is_same_file(above, outer))
    }

    fn folder_for(&self, problem: &Problem, case: &Catch) -> Result<PathBuf> {
        let of_tier = |tier: &usize| problem.folder.join(format!("tier{tier}"));
        let cause = if problem.staff_programs.validators.is_empty() {
            "it has no validator to tell that a case fits a tier"
        } else {
            "a case does not fit the tier, as its validator says"
        };
        let refusal = || {
            usage!(
                "--save: nothing was saved for {}, since {cause}; {ELSEWHERE}",
                problem.name
            )
        };
        let Some(named) = self.named else {
            return match case.tiers.last() {
                Some(last) if !problem.conventions.is_imported => Ok(of_tier(last)),
                _ => Err(refusal()),
            };
        };
        let mut taking = case
            .tiers
            .iter()
            .map(of_tier)
            .chain([problem.folder.join("samples")]);
        let is_in_a_problem = self
            .problems
            .iter()
            .any(|any| self.is_within(named, &any.folder));
        if is_in_a_problem && !taking.any(|folder| self.is_within(named, &folder)) {
            return Err(refusal());
        }
        Ok(named.to_owned())
    }

    /// Refuses a folder that holds hand-ins, and one folder for several problems' cases.
    fn check_named(&self, searches: &[ClassSearch]) -> Result<()> {
        let Some(named) = self.named else {
            return Ok(());
        };
        let assignments = self
            .plan
            .course
            .assignments
            .iter()
            .chain([&self.plan.assignment]);
        if assignments
            .flat_map(|assignment| &assignment.hand_ins)
            .any(|class| self.is_within(named, class))
        {
            return Err(usage!(
                "--save {}: that folder holds hand-ins; put the class before --save",
                named.display()
            ));
        }
        if searches
            .iter()
            .filter(|search| !search.cases.is_empty())
            .count()
            > 1
        {
            return Err(usage!(
                "--save: these are several problems' cases; name one with --problem, or leave out the folder"
            ));
        }
        Ok(())
    }

    fn warning_about_others(&self, problem: &str) -> Option<Warning> {
        let others = self
            .plan
            .course
            .having(problem)
            .filter(|other| other.name != self.plan.assignment.name);
        let names = Vec::from_iter(others.map(|other| &other.name));
        (!names.is_empty()).then(|| Topic::NewCases.warning(format!("{problem} is used in {} too, whose next batch may move scores that are not listed here", text::listed(names))))
    }

    /// Saves all the cases, or none if one of them has no place. Returns warnings.
    pub fn save(&self, searches: &mut [ClassSearch]) -> Result<Vec<Warning>> {
        self.check_named(searches)?;
        let (mut places, mut warnings) = (Vec::new(), Vec::new());
        for search in searches {
            let Some(problem) = self
                .problems
                .iter()
                .find(|problem| problem.name == search.problem)
            else {
                continue;
            };
            let is_tested = !search.cases.is_empty()
                && self
                    .named
                    .is_none_or(|named| self.is_within(named, &problem.folder));
            if is_tested {
                warnings.extend(self.warning_about_others(&problem.name));
            }
            for case in &mut search.cases {
                places.push((self.folder_for(problem, case)?, problem, case));
            }
        }
        for (folder, problem, case) in places {
            case.saved = Some(save(&folder, &problem.name, [&case.input, &case.answer])?);
        }
        Ok(warnings)
    }
}
