//! Without an assignment, flags that are left out are those of the last batch, if that was of this class.

use std::path::{Path, PathBuf};

use super::{
    comparison,
    enrol::{Class, Student},
};
use crate::{
    course::overrides,
    model::{Id, LatePolicy, Person, Report, Status, StudentResult},
    roster,
};

#[derive(Default)]
pub struct Remembered<'r> {
    /// The standing grades, if they are of this class and have one of the batch's problems.
    standing: Option<&'r Report>,
    problems: Vec<String>,
    pub warnings: Vec<String>,
}

/// One result of each student who is not in the class.
fn absent<'r>(results: Vec<&'r StudentResult>, class: &Class) -> Vec<&'r StudentResult> {
    let known: Vec<_> = class.students.iter().map(Student::record).collect();
    let found = roster::recognise(
        &known,
        &Vec::from_iter(
            results
                .iter()
                .map(|result| (result.student.as_str(), &result.person)),
        ),
    );
    results
        .into_iter()
        .zip(found)
        .filter(|(_, found)| found.is_none())
        .map(|(result, _)| result)
        .collect()
}

impl<'r> Remembered<'r> {
    pub fn of(standing: Option<&'r Report>, problems: Vec<String>, class: &Class) -> Self {
        let mut remembered = Self {
            standing,
            problems,
            warnings: Vec::new(),
        };
        let earlier = remembered.students();
        let shared = earlier.len() - absent(earlier.clone(), class).len();
        if !comparison::is_same_class(shared, earlier.len(), class.students.len()) {
            if remembered
                .problems
                .iter()
                .any(|problem| remembered.late_policy(problem).is_some())
            {
                remembered.warnings.push("these are mostly other students than in the last batch, so its late penalty and deadline are NOT applied; give --late-penalty for this class".into());
            }
            remembered.standing = None;
        }
        remembered
    }

    fn students(&self) -> Vec<&'r StudentResult> {
        let on_our_problems = |results: &'r [StudentResult]| {
            results
                .iter()
                .find(|result| self.problems.contains(&result.problem))
        };
        self.standing
            .into_iter()
            .flat_map(Report::students)
            .filter_map(on_our_problems)
            .collect()
    }

    pub fn late_policy(&self, problem: &str) -> Option<&'r LatePolicy> {
        self.standing?.problem(problem)?.late_policy.as_ref()
    }

    pub fn roster(&self) -> Option<PathBuf> {
        self.problems
            .iter()
            .find_map(|problem| self.standing?.problem(problem)?.roster.clone())
    }

    pub fn groups(&self) -> Option<PathBuf> {
        self.problems
            .iter()
            .find_map(|problem| self.standing?.problem(problem)?.groups.clone())
    }

    pub fn overrides(&self) -> Option<PathBuf> {
        let file = self
            .problems
            .iter()
            .find_map(|problem| self.standing?.problem(problem)?.overrides.clone());
        file.filter(|path| path != Path::new(overrides::DEFAULT_FILE))
    }

    /// Stands in for a roster that is not at hand: those who handed in nothing stay, and all keep their ids.
    pub fn fill_in(&self, class: &mut Class) {
        let earlier = self.students();
        let known: Vec<_> = earlier
            .iter()
            .map(|result| (result.student.as_str(), &result.person))
            .collect();
        let found = roster::recognise(
            &known,
            &Vec::from_iter(class.students.iter().map(Student::record)),
        );
        for (student, index) in class
            .students
            .iter_mut()
            .zip(found)
            .filter_map(|(student, found)| Some((student, found?)))
        {
            student.person.name = earlier[index]
                .person
                .name
                .clone()
                .or(student.person.name.take());
            earlier[index]
                .ids()
                .into_iter()
                .for_each(|id| student.person.add_id(&student.id, id));
        }
        let missing = absent(earlier, class)
            .into_iter()
            .filter(|result| result.status == Status::Missing);
        class.students.extend(missing.map(|result| Student {
            id: result.student.clone(),
            person: Person {
                late: false,
                submitted_at: None,
                ..result.person.clone()
            },
            ..Student::default()
        }));
        class.students.sort_by(|a, b| a.id.cmp(&b.id));
    }

    /// The ids of the last batch's students who are not in this one. An override for them is no typing mistake.
    pub fn others(&self, class: &Class) -> Vec<Vec<Id>> {
        absent(self.students(), class)
            .into_iter()
            .map(StudentResult::ids)
            .collect()
    }
}
