//! The students' pages, as a platform takes them back in bulk, or as drafts of mails. Nothing is sent.

use std::{
    collections::BTreeMap,
    io::{Cursor, Write},
};

use zip::{ZipWriter, write::SimpleFileOptions};

use super::{Class, Make, Written, mail};
use crate::{
    class::questions,
    error::{Result, fault, usage},
    model::{IdKind, Platform, StudentResult, Told},
    report::pages::Feedback,
    text,
};

pub const FORMAT: super::Format = super::Format {
    name: "feedback",
    about: "The feedback pages, for Canvas, Moodle or Brightspace, or as drafts of mails",
    file: "feedback.zip",
    make: Make::Several(hand_back),
};

#[derive(Debug, Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Destination {
    Canvas,
    Moodle,
    Brightspace,
    /// One draft for each student
    Eml,
}

struct Route {
    platform: Platform,
    /// The page's name in the zip, from what the platform knows the hand-in by.
    entry: fn(&str) -> String,
    preface: Option<&'static str>,
    how: &'static str,
}

impl Destination {
    fn route(self) -> Option<Route> {
        Some(match self {
            // Canvas takes the first two numbers of a name for the student's and the file's.
            Self::Canvas => Route {
                platform: Platform::Canvas,
                entry: |numbers| format!("feedback_{numbers}_feedback.html"),
                preface: Some(
                    "This is a web page. If you see it as code, give the file a name that ends in .html, and open it again.",
                ),
                how: "On the assignment's page, choose Re-Upload Submissions. Canvas attaches each page to a comment under the name of the student's own file, so tell students to give it the ending .html.",
            },
            Self::Moodle => Route {
                platform: Platform::Moodle,
                entry: |participant| {
                    format!("Participant_{participant}_assignsubmission_file_feedback.html")
                },
                preface: None,
                how: "With Feedback files on in the assignment's settings, choose Upload multiple feedback files in a zip.",
            },
            Self::Brightspace => Route {
                platform: Platform::Brightspace,
                entry: |folder| format!("{folder}/feedback.html"),
                preface: None,
                how: "On the assignment's submissions, choose Add Feedback Files, and look at one student's before you publish.",
            },
            Self::Eml => return None,
        })
    }

    /// Where the hand-ins came from.
    fn of(class: &Class) -> Result<Self> {
        let is_used = |destination: &Self| {
            let mut uploads = class
                .report
                .results
                .iter()
                .filter_map(|result| result.upload.as_ref());
            uploads.any(|upload| {
                Some(upload.platform) == destination.route().map(|route| route.platform)
            })
        };
        match Vec::from_iter(
            [Self::Canvas, Self::Moodle, Self::Brightspace]
                .into_iter()
                .filter(is_used),
        )[..]
        {
            [] => Ok(Self::Eml),
            [only] => Ok(only),
            _ => Err(usage!(
                "the hand-ins came from several platforms; say where the pages go, with --to"
            )),
        }
    }
}

impl Route {
    /// The students by what the platform takes their page under. Those who share an upload share a page.
    fn addresses<'c>(
        &self,
        class: &'c Class,
    ) -> BTreeMap<Option<String>, Vec<&'c [StudentResult]>> {
        let upload = |results: &'c [StudentResult]| {
            let mut uploads = results.iter().filter_map(|result| result.upload.as_ref());
            uploads.find(|upload| upload.platform == self.platform)
        };
        let uploads = Vec::from_iter(class.report.students().filter_map(upload));
        // Moodle's worksheet also numbers those who handed in nothing. Among teams, such a number may be another team's.
        let goes_by_participant = self.platform == Platform::Moodle
            && uploads.iter().all(|upload| upload.is_participants);
        let address = |results: &'c [StudentResult]| {
            if goes_by_participant {
                let mut ids = results[0].ids().into_iter();
                return Some(ids.find(|id| id.kind == IdKind::Moodle)?.text);
            }
            let own = upload(results)?.shared_name();
            Some(
                uploads
                    .iter()
                    .find(|first| first.shared_name() == own)?
                    .name
                    .clone(),
            )
        };
        let mut addresses: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for results in class.report.students() {
            addresses.entry(address(results)).or_default().push(results);
        }
        addresses
    }

    /// `None` where those who share a hand-in have pages that differ, which all of them would get.
    fn page(&self, class: &Class, members: &[&[StudentResult]]) -> Option<String> {
        let page = |results: &&[StudentResult]| {
            let mut page = Feedback::new(&class.report, results);
            page.preface = self.preface;
            if members.len() > 1 {
                (page.whom, page.name) = (
                    results[0].person.group.as_deref().unwrap_or("your group"),
                    None,
                );
            }
            page.to_string()
        };
        let first = page(&members[0]);
        members[1..]
            .iter()
            .all(|results| page(results) == first)
            .then_some(first)
    }

    fn zip(
        &self,
        class: &Class,
        students: &[&[StudentResult]],
        told: &mut Told,
    ) -> Result<Vec<u8>> {
        let mut by_address = self.addresses(class);
        let unplaced = by_address.remove(&None).unwrap_or_default();
        if by_address.is_empty() {
            return Err(usage!(
                "no hand-in of the last batch bears {:?}'s numbers for a student and an upload; grade its download as it came, with names shown, or use --to eml",
                self.platform
            ));
        }
        let (mut zip, mut differing, mut sharing, mut pages) = (
            ZipWriter::new(Cursor::new(Vec::new())),
            Vec::new(),
            Vec::new(),
            0,
        );
        let is_ready = |results: &&[StudentResult]| {
            students
                .iter()
                .any(|ready| ready[0].student == results[0].student)
        };
        for (address, members) in by_address
            .iter()
            .filter(|(_, members)| members.iter().any(is_ready))
        {
            let Some(page) = self
                .page(class, members)
                .filter(|_| members.iter().all(is_ready))
            else {
                differing.extend(members);
                continue;
            };
            sharing.extend(members.iter().filter(|_| members.len() > 1));
            zip.start_file(
                (self.entry)(address.as_deref().unwrap_or_default()),
                SimpleFileOptions::default(),
            )
            .and_then(|()| Ok(zip.write_all(page.as_bytes())?))
            .map_err(|cause| fault!("cannot make the zip: {cause}"))?;
            pages += 1;
        }
        let findings = [
            (
                sharing,
                "these share a hand-in, and so one page; it reaches all of them only if the platform knows their group",
            ),
            (
                differing,
                "NO PAGE for these, who share a hand-in but not their marks or scores; use --to eml",
            ),
            (
                unplaced.iter().collect(),
                "NO PAGE for these, who have no upload on the platform to attach it to; use --to eml",
            ),
        ];
        for (students, what) in findings
            .into_iter()
            .filter(|(students, _)| !students.is_empty())
        {
            told.warnings.push(format!(
                "{what}: {}",
                text::listed(
                    students
                        .iter()
                        .map(|results: &&&[StudentResult]| &results[0].student)
                )
            ));
        }
        told.lines
            .push(format!("{}. {}", text::count(pages, "page"), self.how));
        zip.finish()
            .map(Cursor::into_inner)
            .map_err(|cause| fault!("cannot make the zip: {cause}"))
    }
}

/// A page goes out only with scores that a gradebook would take.
fn settled<'c>(class: &'c Class, told: &mut Told) -> Result<Vec<&'c [StudentResult]>> {
    let is_settled = |result: &StudentResult| result.score.is_some();
    let (ready, held): (Vec<_>, Vec<_>) = class
        .report
        .students()
        .partition(|results| results.iter().all(is_settled));
    let causes = questions::unscored(&class.report);
    if ready.is_empty() {
        return Err(usage!(
            "nobody's score is settled, so no page was written\n{}",
            causes.join("\n")
        ));
    }
    told.warnings.extend((!held.is_empty()).then(|| {
        format!(
            "NO PAGE for these, whose scores are not settled: {}",
            text::listed(held.iter().map(|results| &results[0].student))
        )
    }));
    Ok(ready)
}

fn hand_back(class: &Class, told: &mut Told) -> Result<Written> {
    if let Some(change) = class.standing().changed_comments()? {
        return Err(usage!("{change}"));
    }
    let students = settled(class, told)?;
    match class
        .request
        .to
        .map_or_else(|| Destination::of(class), Ok)?
        .route()
    {
        Some(route) => Ok(Written::one(
            FORMAT.file,
            route.zip(class, &students, told)?,
        )),
        None => mail::drafts(class, &students, told),
    }
}
