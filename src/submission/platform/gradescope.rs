//! Gradescope: `submission_88120457/`, and an index that says whose each is.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use serde::Deserialize;

use super::{GRADESCOPE_INDEX, HandedFile, Owner, owner, read_text};
use crate::{
    error::{Result, usage},
    model::{Id, IdKind},
    text,
};

/// Gradescope writes each record by itself, and Ruby ends some with a mark that would end the whole file.
fn one_document(text: &str) -> String {
    let lines = text.lines().map(|line| {
        if ["...", "---"].contains(&line.trim_end()) {
            ""
        } else {
            line
        }
    });
    Vec::from_iter(lines).join("\n")
}

pub fn owners(files: &[HandedFile], index: &HandedFile) -> Result<Vec<Vec<Owner>>> {
    #[derive(Deserialize)]
    struct Record {
        #[serde(rename = ":submitters", alias = "submitters", default)]
        submitters: Vec<Submitter>,
        #[serde(rename = ":created_at", alias = "created_at")]
        created_at: Option<String>,
    }
    #[derive(Deserialize)]
    struct Submitter {
        #[serde(rename = ":name", alias = "name")]
        name: Option<String>,
        #[serde(rename = ":sid", alias = "sid")]
        sid: Option<String>,
        #[serde(rename = ":email", alias = "email")]
        email: Option<String>,
    }
    let records: BTreeMap<String, Record> = crate::yaml::parse(&one_document(
        &read_text(index).unwrap_or_default(),
    ))
    .map_err(|cause| {
        usage!("{GRADESCOPE_INDEX}: {cause}; export the submissions from Gradescope again")
    })?;
    // Students type their own number, so two may have the same.
    let mut emails: BTreeMap<&Option<String>, BTreeSet<&Option<String>>> = BTreeMap::new();
    for submitter in records.values().flat_map(|record| &record.submitters) {
        emails
            .entry(&submitter.sid)
            .or_default()
            .insert(&submitter.email);
    }
    let ids_of = |submitter: &Submitter| -> Vec<Id> {
        let sid = submitter
            .sid
            .as_ref()
            .filter(|_| emails[&submitter.sid].len() == 1);
        let id = |kind, text: Option<&String>| {
            Some(Id::new(
                kind,
                text::visible_line(text.filter(|text| !text.is_empty())?),
            ))
        };
        let ids = Vec::from_iter(
            id(IdKind::Number, sid)
                .into_iter()
                .chain(id(IdKind::Email, submitter.email.as_ref())),
        );
        if ids.is_empty() {
            Vec::from_iter(id(IdKind::Unstated, submitter.name.as_ref()))
        } else {
            ids
        }
    };
    let owners = |file: &HandedFile| {
        let (folder, file_name) = file.name.split_once('/').unwrap_or((&file.name, ""));
        if file.name == GRADESCOPE_INDEX {
            return vec![Owner::default()];
        }
        let Some(record) = records.get(folder) else {
            return Vec::new();
        };
        let time = record.created_at.as_ref().and_then(|time| {
            time.replacen(' ', "T", 1)
                .replace(' ', "")
                .parse::<Timestamp>()
                .ok()
        });
        let member = |submitter: &Submitter| {
            let ids = ids_of(submitter);
            let mut owner = owner(
                &ids.first()?.text,
                submitter.name.as_ref().map(text::visible_line).as_deref(),
                file_name,
            );
            ids.into_iter()
                .for_each(|id| owner.person.add_id(&owner.id, id));
            (owner.attempt, owner.person.submitted_at) =
                (time.map_or(0, Timestamp::as_nanosecond), time);
            owner.address = Some(folder.into());
            Some(owner)
        };
        record.submitters.iter().filter_map(member).collect()
    };
    Ok(files.iter().map(owners).collect())
}
