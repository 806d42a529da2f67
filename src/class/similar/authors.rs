//! Each hand-in's files as texts to compare, sorted by problem. A group's is there once.

use std::collections::BTreeSet;

use jiff::Timestamp;
use rayon::prelude::*;

use crate::{
    class::enrol::Student,
    model::Platform,
    similarity::Text,
    submission::{HandedFile, MAX_SOURCE_BYTES, MAX_SOURCES, Reader, Selector, State},
    text,
};

/// One student, or one group under its first member's id.
pub struct Author {
    pub id: String,
    pub name: Option<String>,
    pub partners: Vec<String>,
    pub is_past: bool,
    pub submitted_at: Option<Timestamp>,
    /// Canvas gives no times, but numbers its uploads in order.
    pub upload: Option<i128>,
    /// Each with the problems that it is for.
    files: Vec<(Text, Vec<String>)>,
}

/// `None` for a file of a kind that is not compared. The error says why one that is could not be read.
pub fn read(file: &HandedFile, reader: &Reader) -> Result<Option<Text>, String> {
    let language = reader.languages.of_source(&file.name);
    let path = match &file.state {
        State::Damaged(cause) => return Err(format!("{}: {cause}", file.name)),
        State::At(path) if language.is_some() || reader.reads_any_text => path,
        _ => return Ok(None),
    };
    if path
        .metadata()
        .is_ok_and(|about| about.len() > MAX_SOURCE_BYTES)
    {
        return language.map_or(Ok(None), |_| Err(format!("{} is too large", file.name)));
    }
    let bytes = std::fs::read(path).map_err(|cause| format!("{}: {cause}", file.name))?;
    let text =
        Some(text::decode(&bytes)).filter(|text| !text.contains('\0') && !text.starts_with("%PDF"));
    Ok(text.map(|text| {
        Text::new(
            file.name.clone(),
            text,
            language.and_then(|language| language.grammar()),
        )
    }))
}

/// What the members of one group share: its name, or on Gradescope their submission's number.
fn team(student: &Student) -> Option<String> {
    let last = student.attempts.last()?;
    let number = (last.platform == Some(Platform::Gradescope))
        .then(|| format!("\0{} {}", last.hand_in.number, last.hand_in.digest()));
    student.person.group.clone().or(number)
}

impl Author {
    fn of(student: &Student, reader: &Reader, selector: &Selector) -> Option<(Self, Vec<String>)> {
        let last = student.attempts.last()?;
        // Brightspace keeps each upload apart.
        let uploads = student.attempts.iter().filter(|attempt| {
            attempt.platform == Some(Platform::Brightspace)
                && attempt.hand_in.number != last.hand_in.number
        });
        let (mut files, mut troubles, mut seen) = (Vec::new(), Vec::new(), BTreeSet::new());
        for hand_in in [&last.hand_in]
            .into_iter()
            .chain(uploads.rev().map(|attempt| &attempt.hand_in))
        {
            for file in hand_in.files.iter().filter(|file| seen.insert(&file.name)) {
                match read(file, reader) {
                    _ if files.len() == MAX_SOURCES => {
                        troubles.push(format!("it has more than {MAX_SOURCES} files"));
                        break;
                    }
                    Ok(text) => files.extend(text.map(|text| {
                        let problems = selector.problems_of(
                            &hand_in.context,
                            &text.name,
                            &text.shape.outline(),
                        );
                        (text, problems.into_iter().map(String::from).collect())
                    })),
                    Err(trouble) => troubles.push(trouble),
                }
            }
        }
        let author = Self {
            id: student.id.clone(),
            name: student.person.name.clone(),
            partners: Vec::new(),
            is_past: false,
            submitted_at: last.hand_in.person.submitted_at,
            upload: Some(last.hand_in.number)
                .filter(|&number| number > 0 && last.platform == Some(Platform::Canvas)),
            files,
        };
        Some((author, troubles))
    }

    /// `past` names the download of an earlier class.
    pub fn all_of(
        students: Vec<Student>,
        past: Option<&str>,
        reader: &Reader,
        selector: &Selector,
        warnings: &mut Vec<String>,
    ) -> Vec<Self> {
        let mut teams: Vec<(Option<String>, Student, Vec<String>)> = Vec::new();
        for student in students {
            let team = team(&student);
            match teams
                .iter_mut()
                .find(|(known, ..)| team.is_some() && *known == team)
            {
                Some((.., partners)) => partners.push(student.id),
                None => teams.push((team, student, Vec::new())),
            }
        }
        let read: Vec<_> = teams
            .into_par_iter()
            .filter_map(|(_, student, partners)| {
                Some((Self::of(&student, reader, selector)?, partners))
            })
            .collect();
        let (mut authors, mut empty) = (Vec::new(), Vec::new());
        for ((mut author, troubles), partners) in read {
            author.id.insert_str(
                0,
                &past
                    .map(|download| format!("{download}/"))
                    .unwrap_or_default(),
            );
            warnings.extend(troubles.first().map(|trouble| {
                format!("not all of {}'s hand-in was compared: {trouble}", author.id)
            }));
            empty.extend(
                (author.files.is_empty() && troubles.is_empty()).then(|| author.id.clone()),
            );
            authors.push(Self {
                partners,
                is_past: past.is_some(),
                ..author
            });
        }
        warnings.extend((!empty.is_empty()).then(|| {
            format!(
                "these hand-ins have no file that can be compared: {}",
                text::listed(empty)
            )
        }));
        authors
    }

    /// A file that names no problem is a helper for all that the hand-in has. `None` takes a hand-in that has none.
    pub fn files_for(&self, problem: Option<&str>) -> Vec<&Text> {
        let is_for = |problems: &[String]| problems.iter().any(|own| Some(own.as_str()) == problem);
        let has_work = match problem {
            Some(_) => self.files.iter().any(|(_, problems)| is_for(problems)),
            None => self.files.iter().all(|(_, problems)| problems.is_empty()),
        };
        let own = self
            .files
            .iter()
            .filter(|(_, problems)| has_work && (problems.is_empty() || is_for(problems)));
        own.map(|(text, _)| text).collect()
    }
}
