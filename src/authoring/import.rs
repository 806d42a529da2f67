//! Imports a course's JSON test file as cases of a problem with an interface.

use std::{
    fs,
    path::{Path, PathBuf},
};

use crate::{
    Workspace,
    cache::replace_file,
    error::{Result, refuse_all, usage},
    model::{Messages, Topic},
    problem::{
        Loading, Problem,
        course_json::{self, ImportedTier},
    },
    text,
};

/// The options of an import.
pub struct Request {
    pub file: PathBuf,
    pub problem: String,
    /// The only tier to import, which is also the tier of cases that the file gives none.
    pub tier: Option<u16>,
    /// Whether to replace case files that exist and differ.
    pub force: bool,
}

/// The `[[tier]]` entries that problem.toml lacks for these tiers. Points that it has are never changed.
fn new_tier_entries(
    problem: &Problem,
    manifest: &str,
    tiers: &[ImportedTier],
    told: &mut Messages,
) -> Result<String> {
    let declares_tiers = manifest
        .parse::<toml::Table>()
        .is_ok_and(|table| table.contains_key("tier"));
    let starts_declaring =
        problem.tiers.is_empty() && tiers.iter().any(|tier| tier.points.is_some());
    let (mut entries, mut last) = (String::new(), problem.tiers.len());
    for (number, points) in tiers
        .iter()
        .filter_map(|tier| Some((tier.number?, tier.points)))
    {
        if number > last + 1 {
            return Err(usage!(
                "{} has {}, so tier {number} would leave a gap; import tier {} first",
                problem.name,
                text::count(last, "tier"),
                last + 1
            ));
        } else if number > last && (declares_tiers || starts_declaring) {
            let lack = || {
                usage!(
                    "{}/problem.toml: add a [[tier]] with its points for tier {number} first",
                    problem.folder.display()
                )
            };
            entries += &match points {
                Some(points) => format!("\n[[tier]]\npoints = {points}\n"),
                None if declares_tiers => return Err(lack()),
                None => "\n[[tier]]\n".to_owned(),
            };
        } else if let Some(points) = points.filter(|&points| {
            problem
                .tiers
                .get(number - 1)
                .is_none_or(|own| own.points != points)
        }) {
            told.warnings.push(Topic::ImportedCases.warning(format!(
                "the file gives tier {number} {points} points, which problem.toml does not; it is left as it is"
            )));
        }
        last = last.max(number);
    }
    if format!("{manifest}{entries}")
        .parse::<toml::Table>()
        .is_err()
    {
        return Err(usage!(
            "{}/problem.toml: no [[tier]] can follow `tier = […]`; add the new tiers to it first",
            problem.folder.display()
        ));
    }
    Ok(entries)
}

impl Request {
    /// Writes the cases, and adds any new tiers to `problem.toml`. It checks for conflicts before it writes anything.
    pub fn import(self) -> Result<Messages> {
        let mut told = Messages::default();
        let loading = Loading {
            without_cases: true,
            ..Loading::default()
        };
        let workspace =
            Workspace::select(Path::new(""), std::slice::from_ref(&self.problem), &loading)?;
        workspace.refuse_built_in()?;
        let problem = &workspace.problems[0];
        let manifest_path = problem.folder.join("problem.toml");
        let interface = problem.task.interface().ok_or_else(|| {
            usage!(
                "{}: importing calls needs an [interface]; add one",
                manifest_path.display()
            )
        })?;
        let mut tiers = course_json::read(interface, &self.file)?;
        if let Some(wanted) = self.tier.map(usize::from) {
            tiers.retain_mut(|tier| *tier.number.get_or_insert(wanted) == wanted);
            if tiers.is_empty() {
                return Err(usage!(
                    "{}: it has no tier {wanted}; leave out --tier to take all",
                    self.file.display()
                ));
            }
        }
        let manifest = text::read(&manifest_path)?;
        let entries = new_tier_entries(problem, &manifest, &tiers, &mut told)?;

        let stem = self.file.file_stem().unwrap_or_default().to_string_lossy();
        let folder_of = |tier: &ImportedTier| {
            problem.folder.join(
                tier.number
                    .map_or("samples".into(), |number| format!("tier{number}")),
            )
        };
        let mut files = Vec::new();
        for tier in &tiers {
            for (number, (input, answer)) in (1..).zip(&tier.cases) {
                let path = |ending| {
                    folder_of(tier).join(format!(
                        "{}-{number:02}.{ending}",
                        stem.trim_start_matches('.')
                    ))
                };
                files.extend(answer.as_ref().map(|answer| (path("ans"), answer)));
                files.push((path("in"), input));
            }
        }
        let is_taken = |(path, text): &&(PathBuf, &String)| {
            !self.force && path.exists() && fs::read(path).ok().as_deref() != Some(text.as_bytes())
        };
        refuse_all(
            files
                .iter()
                .filter(is_taken)
                .map(|(path, _)| {
                    format!(
                        "{} is there already, and differs; add --force to replace it",
                        path.display()
                    )
                })
                .collect(),
        )?;
        files
            .iter()
            .try_for_each(|(path, text)| replace_file(path, text.as_bytes()))?;
        if !entries.is_empty() {
            replace_file(&manifest_path, (manifest + &entries).as_bytes())?;
            told.lines.push(format!(
                "Added the new tiers to {}",
                manifest_path.display()
            ));
        }
        for tier in &tiers {
            let answers = tier
                .cases
                .iter()
                .flat_map(|(_, answers)| answers)
                .map(|answers| answers.lines().count())
                .sum();
            told.lines.push(format!(
                "{}: {} with {}",
                folder_of(tier).display(),
                text::count(tier.cases.len(), "case"),
                text::count(answers, "answer")
            ));
            if tier.number.is_none() {
                told.warnings.push(
                    Topic::ImportedCases.warning("the file has no tiers, so its cases are samples: shown to students and never scored; --tier N makes them count"),
                );
            }
        }
        if tiers
            .iter()
            .flat_map(|tier| &tier.cases)
            .any(|(_, answer)| answer.is_none())
        {
            told.warnings.push(Topic::ImportedCases.warning(format!("some cases have no \"answer\"; let the reference write those with `grader generate --problem {}`", problem.name)));
        }
        told.lines.push(format!(
            "Check them with: grader verify --problem {}",
            problem.name
        ));
        Ok(told)
    }
}
