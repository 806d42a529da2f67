//! How the course platforms name the entries of their bulk downloads.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::LazyLock,
};

use jiff::{Timestamp, civil::DateTime, tz::TimeZone};
use regex::Regex;
use serde::Deserialize;

use super::{HandedFile, archive, files::State};
use crate::{
    error::{Result, usage},
    language::stem,
    model::{Id, IdKind, Person, Platform},
    text::{self, pattern},
};

/// Whose an entry is.
#[derive(Debug, Clone, Default)]
pub struct Owner {
    pub id: String,
    pub person: Person,
    /// Later attempts have greater numbers.
    pub attempt: i128,
    /// Canvas's number for the file, which grows with each upload.
    pub upload: i128,
    /// The assignment, where the name tells it.
    pub title: Option<String>,
    /// The student's own name for the file; `None` for the platform's paperwork.
    pub file_name: Option<String>,
}

fn owner(id: &str, name: Option<&str>, file_name: &str) -> Owner {
    let person = Person {
        name: name.filter(|name| !name.is_empty()).map(Into::into),
        ..Person::default()
    };
    Owner {
        id: id.to_owned(),
        person,
        attempt: 0,
        upload: 0,
        title: None,
        file_name: Some(file_name.to_owned()),
    }
}

impl Owner {
    fn by(mut self, kind: IdKind) -> Self {
        self.person.add_id(&self.id, Id::new(kind, &self.id));
        self
    }
}

/// `<student>/…`, `<student>.<ext>` or `<student>.zip`.
pub fn plain(file: &HandedFile) -> Owner {
    match file.name.split_once('/') {
        Some((id, rest)) => owner(id, None, rest),
        None if file.state == State::Folder => owner(&file.name, None, ""),
        None => owner(
            archive::strip_ending(&file.name).unwrap_or(stem(&file.name)),
            None,
            &file.name,
        ),
    }
}

fn canvas(name: &str) -> Option<Owner> {
    static ANONYMOUS: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"^()(LATE_|late_)?anon_([0-9A-Za-z]{5})_(?:([0-9]+)_)?(.+)$"));
    static UPLOAD: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"^([^/]*?)_(LATE_|late_)?([0-9]+)_([0-9]+)_(.+)$"));
    static TEXT: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"^([^/]*?)_(LATE_|late_)?([0-9]+)_()((?:text|link)\.html)$"));
    let parts = [&ANONYMOUS, &UPLOAD, &TEXT]
        .into_iter()
        .find_map(|form| form.captures(name))?;
    let kind = if ANONYMOUS.is_match(name) {
        IdKind::Anonymous
    } else {
        IdKind::Canvas
    };
    let mut owner = owner(&parts[3], Some(&parts[1]), &parts[5]).by(kind);
    owner.upload = parts
        .get(4)
        .and_then(|number| number.as_str().parse().ok())
        .unwrap_or(0);
    owner.person.late = parts.get(2).is_some();
    Some(owner)
}

/// `ada_2031_03_hw.py` and `hw_2031_03_bo.py` look like Canvas's names. But there an id has one name,
/// and an attachment's number stands for one file, or for one archive and the folder made from it.
fn is_true_to_canvas(files: &[HandedFile]) -> bool {
    let (mut names, mut attachments) = (BTreeMap::new(), BTreeMap::new());
    files
        .iter()
        .filter_map(|file| Some((file, canvas(&file.name)?)))
        .all(|(file, owner)| {
            let own_name = owner.file_name.unwrap_or_default();
            let prefix = &file.name[..file.name.len() - own_name.len()];
            let upload = own_name
                .split(['/', '.'])
                .next()
                .unwrap_or_default()
                .to_owned();
            *names.entry(owner.id).or_insert(owner.person.name.clone()) == owner.person.name
                && (own_name.ends_with(".html")
                    || *attachments.entry(prefix).or_insert(upload.clone()) == upload)
        })
}

fn moodle(name: &str) -> Option<Owner> {
    let (who, rest) = name
        .split_once("_assignsubmission_")
        .filter(|(who, _)| !who.contains('/'))?;
    let after_plugin = rest.trim_start_matches(|c: char| c.is_ascii_alphanumeric());
    let file_name = ["_/", "/", "_"]
        .into_iter()
        .find_map(|joint| after_plugin.strip_prefix(joint))
        .unwrap_or(after_plugin);
    Some(
        match who
            .rsplit_once('_')
            .filter(|(_, id)| id.parse::<u64>().is_ok())
        {
            Some((name, id)) => owner(id, Some(name), file_name).by(IdKind::Moodle),
            None => owner(who, None, file_name),
        },
    )
}

fn read_text(file: &HandedFile) -> Option<String> {
    text::read(file.path()?).ok()
}

/// Both the assignment's title and the username may hold underscores; the receipt tells them apart.
fn blackboard(files: &[HandedFile], zone: &TimeZone) -> Vec<Vec<Owner>> {
    static ATTEMPT: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"^([^/]+?)_attempt_([0-9]{4}(?:-[0-9]{2}){5})(?:_(.+)|\.txt)$"));
    static NAME_LINE: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"^[^:：\n]*[:：] *(.*?) *\(([^()\n]+)\) *\n"));
    let parsed: Vec<_> = files
        .iter()
        .map(|file| ATTEMPT.captures(&file.name))
        .collect();
    let mut receipts: BTreeMap<&str, (String, String)> = BTreeMap::new();
    let mut prefixes = BTreeSet::new();
    for (file, parts) in files.iter().zip(&parsed) {
        let Some(prefix) = parts
            .as_ref()
            .and_then(|parts| parts.get(1))
            .map(|prefix| prefix.as_str())
        else {
            continue;
        };
        prefixes.insert(prefix);
        let receipt = parts
            .as_ref()
            .filter(|parts| parts.get(3).is_none())
            .and_then(|_| read_text(file))
            .unwrap_or_default();
        if let Some(line) = NAME_LINE
            .captures(&receipt)
            .filter(|line| prefix.ends_with(&format!("_{}", &line[2])))
        {
            receipts.insert(prefix, (text::visible_line(&line[1]), line[2].to_owned()));
        }
    }
    // Without any receipt, the title is what all entries share.
    let title_length = receipts
        .iter()
        .next()
        .map(|(prefix, (_, id))| prefix.len() - id.len())
        .or_else(|| {
            let (first, last) = (prefixes.first()?, prefixes.last()?);
            let shared =
                &first.as_bytes()[..crate::check::common_prefix(first.as_bytes(), last.as_bytes())];
            Some(shared.iter().rposition(|&byte| byte == b'_')? + 1)
        });
    let owner_of = |parts: &regex::Captures| {
        let mut owner = match receipts.get(&parts[1]) {
            Some((name, id)) => owner(id, Some(name), ""),
            None => owner(parts[1].get(title_length.unwrap_or(0)..)?, None, ""),
        };
        let time = zone
            .to_timestamp(DateTime::strptime("%Y-%m-%d-%H-%M-%S", &parts[2]).ok()?)
            .ok()?;
        (owner.attempt, owner.person.submitted_at) = (time.as_nanosecond(), Some(time));
        owner.file_name = parts.get(3).map(|name| name.as_str().to_owned());
        owner.title = parts[1]
            .strip_suffix(&owner.id)
            .map(|title| title.trim_end_matches('_').to_owned());
        Some(owner.by(IdKind::Login))
    };
    parsed
        .iter()
        .map(|parts| parts.as_ref().and_then(owner_of).into_iter().collect())
        .collect()
}

fn autolab(name: &str) -> Option<Owner> {
    const EMAIL: &str = r"(?<email>[^@/]+@[^@/_]+)";
    static USUAL: LazyLock<Regex> =
        LazyLock::new(|| pattern(&format!(r"^{EMAIL}[_/](?<version>[0-9]+)_(?<file>.+)$")));
    // A hand-in name with an underscore moves the version to the front.
    static MOVED: LazyLock<Regex> =
        LazyLock::new(|| pattern(&format!(r"^(?<version>[0-9]+)_{EMAIL}_(?<file>.+)$")));
    if name.starts_with("archive/") || crate::language::base_name(name).starts_with("annotated_") {
        return Some(Owner::default());
    }
    let parts = USUAL.captures(name).or_else(|| MOVED.captures(name))?;
    let mut owner = owner(&parts["email"], None, &parts["file"]).by(IdKind::Email);
    // The old layout's files get the email twice.
    let twice = parts["file"]
        .split_once('@')
        .and_then(|(_, rest)| rest.split_once('_'));
    owner.file_name = Some(twice.map_or(&parts["file"], |(_, file)| file).to_owned())
        .filter(|file| !file.ends_with("autograde.txt"));
    owner.attempt = parts["version"].parse().ok()?;
    Some(owner)
}

/// `ada@uni_ada@uni_3_handin.py` is `ada@uni_3_handin.py`.
fn without_doubled_email(name: &str) -> &str {
    let end = name
        .find('@')
        .and_then(|at| Some(at + name[at..].find('_')? + 1));
    end.filter(|&end| name[end..].starts_with(&name[..end]))
        .map_or(name, |end| &name[end..])
}

pub const GRADESCOPE_INDEX: &str = "submission_metadata.yml";

fn gradescope(files: &[HandedFile], index: &HandedFile) -> Result<Vec<Vec<Owner>>> {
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
    let records: BTreeMap<String, Record> =
        crate::yaml::parse(&read_text(index).unwrap_or_default()).map_err(|cause| {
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
            Some(owner)
        };
        record.submitters.iter().filter_map(member).collect()
    };
    Ok(files.iter().map(owners).collect())
}

/// The platform that named most of the entries, and each entry's owners (several for a group).
pub fn recognise(
    files: &[HandedFile],
    zone: &TimeZone,
) -> Result<Option<(Platform, Vec<Vec<Owner>>)>> {
    if let Some(index) = files.iter().find(|file| file.name == GRADESCOPE_INDEX) {
        return Ok(Some((Platform::Gradescope, gradescope(files, index)?)));
    }
    let by_name = |parse: fn(&str) -> Option<Owner>| -> Vec<Vec<Owner>> {
        files
            .iter()
            .map(|file| parse(&file.name).into_iter().collect())
            .collect()
    };
    // Canvas's naming is the loosest, so it comes last.
    for platform in [
        Platform::Moodle,
        Platform::Blackboard,
        Platform::Autolab,
        Platform::Canvas,
    ] {
        let owners = match platform {
            Platform::Moodle => by_name(moodle),
            Platform::Blackboard => blackboard(files, zone),
            Platform::Autolab => by_name(|name| autolab(without_doubled_email(name))),
            _ => by_name(canvas),
        };
        let work = || {
            files
                .iter()
                .zip(&owners)
                .filter(|(file, _)| file.state != State::Folder && !is_paperwork(&file.name))
        };
        let named: Vec<&Owner> = work().flat_map(|(_, owners)| owners).collect();
        let names_most =
            named.iter().any(|owner| !owner.id.is_empty()) && named.len() * 2 >= work().count();
        if names_most && (platform != Platform::Canvas || is_true_to_canvas(files)) {
            return Ok(Some((platform, owners)));
        }
    }
    Ok(None)
}

/// A TA's own file at the top of the class's folder.
pub fn is_paperwork(name: &str) -> bool {
    let lower = name.to_lowercase();
    let endings = [".csv", ".tsv", ".xlsx", ".md", ".json", ".toml", ".yml"];
    !name.contains('/')
        && (stem(&lower) == "readme"
            || lower == "index.html"
            || endings.iter().any(|ending| lower.ends_with(ending)))
}
