//! Scores in the formats that other tools take.

mod columns;
mod gradebook;
mod single;
mod xlsx;

use std::{
    io::Write,
    path::{Path, PathBuf},
};

use crate::{
    Report, Workspace,
    class::adjust::{self, Known, Overrides},
    error::{Result, fault, suggest, usage},
    model::{Platform, Status},
    problem::Loading,
    report::Store,
    roster::Roster,
};

#[derive(Debug, Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Format {
    /// Canvas's gradebook export, filled in
    Canvas,
    /// Moodle's grading worksheet, filled in
    Moodle,
    /// A workbook of the class's scores
    Xlsx,
    /// The last `grader run`, as Gradescope's results.json
    Gradescope,
    /// The last `grader run`, as Autolab's score line
    Autolab,
}

pub struct Request<'r> {
    pub format: Format,
    pub roster: Option<PathBuf>,
    pub column: Option<String>,
    pub scale: bool,
    pub problems: Vec<String>,
    pub out: PathBuf,
    pub warn: &'r dyn Fn(&str),
}

impl Request<'_> {
    fn narrowed(&self, mut report: Report) -> Result<Report> {
        let names: Vec<&String> = report
            .problems
            .iter()
            .map(|problem| &problem.name)
            .collect();
        if let Some(name) = self.problems.iter().find(|name| !names.contains(name)) {
            return Err(usage!(
                "--problem {name}: the report has no such problem; {}",
                suggest(name, &names)
            ));
        } else if !self.problems.is_empty() {
            report
                .problems
                .retain(|problem| self.problems.contains(&problem.name));
            report
                .results
                .retain(|result| self.problems.contains(&result.problem));
        }
        Ok(report)
    }

    /// Refuses a class whose overrides have changed since its batch: its gradebook would be stale.
    fn class(&self) -> Result<Report> {
        let lack = || {
            usage!(
                "{}: there is no class.json here; run `grader batch` over all tiers and students first",
                self.out.display()
            )
        };
        let class = self.narrowed(Store::class(&self.out)?.ok_or_else(lack)?)?;
        let mut regraded = class.results.clone();
        for problem in &class.problems {
            let file = problem
                .overrides
                .clone()
                .unwrap_or(adjust::DEFAULT_FILE.into());
            if file.exists() {
                let students = class.students().map(|results| results[0].ids()).collect();
                let known = Known {
                    students,
                    problems: std::slice::from_ref(problem),
                    all_problems: None,
                    is_whole_class: false,
                };
                adjust::apply(problem, &Overrides::read(&file, known)?, &mut regraded);
                if regraded
                    .iter()
                    .zip(&class.results)
                    .any(|(now, then)| now.score != then.score)
                {
                    return Err(usage!(
                        "{} has changed since the last batch; run `grader batch` again, which takes moments",
                        file.display()
                    ));
                }
            } else if problem.overrides.is_some() {
                (self.warn)(&format!(
                    "{} is gone, but the last batch's overrides on {} still count",
                    file.display(),
                    problem.name
                ));
            }
        }
        Ok(class)
    }

    /// Both tools would turn a missing score into a zero.
    fn run(&self) -> Result<Report> {
        let path = self.out.join("report.json");
        let report = self.narrowed(Report::read(&path)?)?;
        if report.command != "run" {
            return Err(usage!(
                "{}: this is no single submission's report; run `grader run PATH` first",
                path.display()
            ));
        }
        match report.results.iter().find(|result| result.score.is_none()) {
            Some(result) if result.status == Status::Error => Err(fault!(
                "{} has no score, so nothing was written: {}",
                result.problem,
                result.note()
            )),
            Some(result) => Err(usage!(
                "{} has no score, so nothing was written: {}",
                result.problem,
                result.note()
            )),
            None => Ok(report),
        }
    }

    fn gradebook(&self, platform: Platform) -> Result<gradebook::Filled> {
        let class = self.class()?;
        let path = self
            .roster
            .as_ref()
            .ok_or_else(|| usage!("give the platform's sheet with --roster"))?;
        let roster = Roster::read(path)?;
        if path.canonicalize().ok() == self.out.join(self.file_name()).canonicalize().ok() {
            return Err(usage!(
                "{}: the export would overwrite this file; move or rename it",
                path.display()
            ));
        }
        let (column, scale) = (self.column.as_deref(), self.scale);
        let filled = gradebook::Request {
            platform,
            class: &class,
            roster: &roster,
            column,
            scale,
        }
        .fill()?;
        filled
            .warnings
            .iter()
            .for_each(|warning| (self.warn)(warning));
        Ok(filled)
    }

    /// The keys must be the same for every student, whichever problems they handed in.
    fn autolab(&self) -> Result<serde_json::Value> {
        let report = self.run()?;
        let problems = match self.problems.len() {
            0 => Workspace::select(
                Path::new(""),
                &[],
                &Loading {
                    without_cases: true,
                    ..Loading::default()
                },
            )?
            .claims
            .len(),
            chosen => chosen,
        };
        Ok(single::autolab(
            &report,
            problems.max(report.problems.len()) > 1,
        ))
    }

    fn file_name(&self) -> String {
        let ending = match self.format {
            Format::Canvas | Format::Moodle => "csv",
            Format::Xlsx => "xlsx",
            Format::Gradescope | Format::Autolab => "json",
        };
        format!("{:?}.{ending}", self.format).to_lowercase()
    }

    /// Writes the file, and returns what there is to say of it.
    pub fn write(&self) -> Result<Vec<String>> {
        let name = self.file_name();
        if matches!(self.format, Format::Gradescope | Format::Autolab) {
            // The last student's score must not stand in for this one's.
            let _ = std::fs::remove_file(self.out.join(&name));
        }
        let mut lines = Vec::new();
        let mut filled = |platform| {
            self.gradebook(platform).map(|filled| {
                lines = filled.summary;
                filled.bytes
            })
        };
        let bytes = match self.format {
            Format::Canvas => filled(Platform::Canvas)?,
            Format::Moodle => filled(Platform::Moodle)?,
            Format::Xlsx => xlsx::workbook(&self.class()?)
                .map_err(|cause| fault!("cannot make the workbook: {cause}"))?,
            Format::Gradescope => format!("{:#}\n", single::gradescope(&self.run()?)).into_bytes(),
            Format::Autolab => format!("{}\n", self.autolab()?).into_bytes(),
        };
        let mut store = Store::open(&self.out)?;
        store.add(&name, |file| file.write_all(&bytes))?;
        store.commit()?;
        lines.push(format!("Wrote {}", self.out.join(name).display()));
        if self.format == Format::Autolab {
            // Autolab reads the last line of the output.
            lines.push(String::from_utf8_lossy(&bytes).trim_end().to_owned());
        }
        Ok(lines)
    }
}
