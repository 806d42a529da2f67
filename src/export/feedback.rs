//! Hands the students' feedback pages back: as a zip that a platform takes in bulk, or as drafts of mails. Nothing is
//! sent.

use std::{
    collections::BTreeMap,
    io::{Cursor, Write},
    sync::LazyLock,
};

use clap::builder::PossibleValue;
use zip::{ZipWriter, write::SimpleFileOptions};

use super::{ClassExport, OutputFiles, Producer, mail};
use crate::{
    error::{Result, fault, usage},
    gradebook::questions,
    model::{Messages, StudentResult, Topic, Warning},
    platforms::{self, Platform, formats::FeedbackFormat, shared_name},
    report::pages::Feedback,
    text,
};

pub const FORMAT: super::Format = super::Format {
    name: "feedback",
    about: "The feedback pages, for Canvas, Moodle or Brightspace, or as drafts of mails",
    file: "feedback.zip",
    produce: Producer::SeveralFromClass(hand_back),
};

/// Where the feedback pages go.
#[derive(Clone, Copy)]
pub enum Destination {
    Platform(FeedbackRoute),
    /// One draft of a mail for each student.
    Mail,
}

/// A platform that takes feedback pages back, with the layout of its zip.
#[derive(Clone, Copy)]
pub struct FeedbackRoute {
    platform: &'static Platform,
    format: &'static FeedbackFormat,
}

fn routes() -> impl Iterator<Item = FeedbackRoute> {
    platforms::ALL.iter().filter_map(|&platform| {
        Some(FeedbackRoute {
            platform,
            format: platform.feedback.as_ref()?,
        })
    })
}

impl clap::ValueEnum for Destination {
    fn value_variants<'a>() -> &'a [Self] {
        static ALL: LazyLock<Vec<Destination>> = LazyLock::new(|| {
            routes()
                .map(Destination::Platform)
                .chain([Destination::Mail])
                .collect()
        });
        &ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(match self {
            Self::Platform(route) => PossibleValue::new(route.platform.name),
            Self::Mail => PossibleValue::new("eml").help("One draft for each student"),
        })
    }
}

/// The platform that the hand-ins came from, or mail if that takes no pages.
fn default_destination(class: &ClassExport) -> Result<Destination> {
    let is_used = |route: &FeedbackRoute| {
        let mut uploads = class
            .report
            .results
            .iter()
            .filter_map(|result| result.graded.upload.as_ref());
        uploads.any(|upload| upload.platform == route.platform.name)
    };
    match Vec::from_iter(routes().filter(is_used))[..] {
        [] => Ok(Destination::Mail),
        [only] => Ok(Destination::Platform(only)),
        _ => Err(usage!(
            "the hand-ins came from several platforms; say where the pages go, with --to"
        )),
    }
}

impl FeedbackRoute {
    /// Groups the students by the address that the platform takes their page under. Those who share an upload share an
    /// address, and those without one are under `None`.
    fn addresses<'c>(
        &self,
        class: &'c ClassExport,
    ) -> BTreeMap<Option<String>, Vec<&'c [StudentResult]>> {
        let upload = |results: &'c [StudentResult]| {
            let mut uploads = results
                .iter()
                .filter_map(|result| result.graded.upload.as_ref());
            uploads.find(|upload| upload.platform == self.platform.name)
        };
        let uploads = Vec::from_iter(class.report.students().filter_map(upload));
        // Moodle's worksheet also numbers those who handed in nothing. Among teams, such a number may be another team's.
        let goes_by_participant =
            self.platform.has_worksheet() && uploads.iter().all(|upload| upload.is_participants);
        let address = |results: &'c [StudentResult]| {
            if goes_by_participant {
                let mut ids = results[0].ids().into_iter();
                return Some(ids.find(|id| id.kind.is_per_assignment())?.text);
            }
            let own = shared_name(upload(results)?);
            Some(
                uploads
                    .iter()
                    .find(|first| shared_name(first) == own)?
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

    /// The one page for all who share an address. It is `None` if their own pages differ, since each would see the
    /// others' marks.
    fn page(&self, class: &ClassExport, members: &[&[StudentResult]]) -> Option<String> {
        let page = |results: &&[StudentResult]| {
            let mut page = Feedback::new(&class.report, results);
            page.preface = self.format.preface;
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

    /// Makes the zip for `students`, whose scores are settled, and warns of everyone who gets no page.
    fn zip(
        &self,
        class: &ClassExport,
        students: &[&[StudentResult]],
        messages: &mut Messages,
    ) -> Result<Vec<u8>> {
        let mut by_address = self.addresses(class);
        let unplaced = by_address.remove(&None).unwrap_or_default();
        if by_address.is_empty() {
            return Err(usage!(
                "no hand-in of the last batch has {}'s numbers for a student and an upload; grade its download as it came, with names shown, or use --to eml",
                self.platform.title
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
            let (true, Some(page)) = (members.iter().all(is_ready), self.page(class, members))
            else {
                differing.extend(members);
                continue;
            };
            if members.len() > 1 {
                sharing.extend(members);
            }
            zip.start_file(
                (self.format.entry_name)(address.as_deref().unwrap_or_default()),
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
            messages.warnings.push(Topic::NoPage.warning(format!(
                "{what}: {}",
                text::listed(
                    students
                        .iter()
                        .map(|results: &&&[StudentResult]| &results[0].student)
                )
            )));
        }
        messages.lines.push(format!(
            "{}. {}",
            text::count(pages, "page"),
            self.format.instructions
        ));
        zip.finish()
            .map(Cursor::into_inner)
            .map_err(|cause| fault!("cannot make the zip: {cause}"))
    }
}

/// The students who have a score on every problem. A page goes out only with scores that a gradebook would take.
fn settled_students<'c>(
    class: &'c ClassExport,
    messages: &mut Messages,
) -> Result<Vec<&'c [StudentResult]>> {
    let is_settled = |result: &StudentResult| result.score.is_some();
    let (ready, held): (Vec<_>, Vec<_>) = class
        .report
        .students()
        .partition(|results| results.iter().all(is_settled));
    let causes = questions::unscored(&class.report);
    if ready.is_empty() {
        return Err(usage!(
            "nobody's score is settled, so no page was written\n{}",
            Warning::joined(&causes)
        ));
    }
    messages.warnings.extend((!held.is_empty()).then(|| {
        Topic::NoPage.warning(format!(
            "NO PAGE for these, whose scores are not settled: {}",
            text::listed(held.iter().map(|results| &results[0].student))
        ))
    }));
    Ok(ready)
}

fn hand_back(class: &ClassExport, messages: &mut Messages) -> Result<OutputFiles> {
    if let Some(change) = class.gradebook().changed_comments()? {
        return Err(usage!("{change}"));
    }
    let students = settled_students(class, messages)?;
    match class
        .request
        .to
        .map_or_else(|| default_destination(class), Ok)?
    {
        Destination::Platform(route) => Ok(OutputFiles::one(
            FORMAT.file,
            route.zip(class, &students, messages)?,
        )),
        Destination::Mail => mail::drafts(class, &students, messages),
    }
}
