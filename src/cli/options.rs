//! The options that the grading commands share.

use std::{
    io::{BufWriter, Write},
    path::{Path, PathBuf},
    time::Duration,
};

use clap::Args;

use crate::{
    Report, Workspace,
    class::lookup::WorkFinder,
    course::{Flags, REPORTS},
    error::Result,
    grading::{Grading, Settings},
    judge::{Judge, Options},
    report::Store,
    text,
    ui::{self, progress::Progress},
};

/// The tiers that one `--tier` names.
#[derive(Debug, Clone, Default)]
pub struct Tiers(Vec<usize>);

pub fn parse_tiers(text: &str) -> Result<Tiers, String> {
    let number = |text: &str| {
        text.trim()
            .parse()
            .ok()
            .filter(|number| (1..1000).contains(number))
    };
    let range = |part: &str| {
        let (first, last) = part.split_once('-').unwrap_or((part, part));
        Some(number(first)?..=number(last)?).filter(|range| !range.is_empty())
    };
    let ranges: Option<Vec<_>> = text.split(',').map(range).collect();
    Ok(Tiers(
        ranges
            .ok_or("tiers count from 1; write one, as in 5, or a range, as in 1-3")?
            .into_iter()
            .flatten()
            .collect(),
    ))
}

pub fn parse_seconds(text: &str) -> Result<Duration, String> {
    let seconds = text
        .trim_end_matches('s')
        .parse()
        .ok()
        .filter(|seconds| (0.01..=3600.0).contains(seconds));
    seconds
        .map(Duration::from_secs_f64)
        .ok_or("write a number of seconds from 0.01 to 3600".into())
}

/// The heading under which `--help` lists [`SharedOptions`].
pub const SHARED_OPTIONS: &str = "Shared options";

#[derive(Debug, Clone, Default, Args)]
#[command(next_help_heading = SHARED_OPTIONS)]
pub struct SharedOptions {
    /// Only this problem (repeatable; all by default)
    #[arg(long = "problem", short, value_name = "NAME")]
    pub problems: Vec<String>,
    /// Only this tier (repeatable; also a range such as 1-3)
    #[arg(long = "tier", short, value_name = "N", value_parser = parse_tiers)]
    pub tiers: Vec<Tiers>,
    /// How many programs run at once [default: what cores and memory allow]
    #[arg(long, short, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=512))]
    pub jobs: Option<u16>,
    /// Print the report as JSON, and nothing else, on standard output
    #[arg(long)]
    pub json: bool,
    /// Where the reports go [default: reports, or reports/NAME for an assignment]
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Build and run everything again, without the cache
    #[arg(long)]
    pub no_cache: bool,
    /// Run a tier's other cases after a timeout too
    #[arg(long)]
    pub all_cases: bool,
    /// Seconds for each case, in place of the problem's own
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
    pub time_limit: Option<Duration>,
    /// Leave out the calls to a method, and their answers (repeatable)
    #[arg(long = "ignore-method", value_name = "NAME")]
    pub ignored_methods: Vec<String>,
    /// Grade a folder of .out files as a hand-in
    #[arg(long)]
    pub accept_outputs: bool,
    /// Start a new Java or Python process for every case
    #[arg(long)]
    pub strict_isolation: bool,
    /// Run code without the sandbox, where it can do all that you can
    #[arg(long)]
    pub no_sandbox: bool,
}

/// The path of this very binary, which works even if the file has been replaced since it started.
pub const LAUNCHER: &str = "/proc/self/exe";

impl SharedOptions {
    pub fn workspace(&self) -> Result<Workspace> {
        self.scope(None, &[])?.workspace()
    }

    pub fn flags(&self, assignment: Option<String>) -> Flags {
        Flags {
            assignment,
            problems: self.problems.clone(),
            ignore_methods: self.ignored_methods.clone(),
            accept_outputs: self.accept_outputs,
            time_limit: self.time_limit,
            ..Flags::default()
        }
    }

    /// The finder of the work that `arguments` name, which are paths or students.
    pub fn scope(&self, assignment: Option<String>, arguments: &[&Path]) -> Result<WorkFinder> {
        WorkFinder::new(
            Path::new(""),
            arguments,
            self.flags(assignment),
            self.out.as_deref(),
        )
    }

    pub fn settings(&self, runs_students: bool) -> Settings {
        let progress = Progress::default();
        Settings {
            options: Options {
                jobs: self.jobs.unwrap_or(0).into(),
                tiers: self
                    .tiers
                    .iter()
                    .flat_map(|tiers| tiers.0.clone())
                    .collect(),
                use_cache: !self.no_cache,
                all_cases: self.all_cases,
                strict_isolation: self.strict_isolation,
            },
            launcher: LAUNCHER.into(),
            no_sandbox: self.no_sandbox,
            runs_students,
            accept_outputs: self.accept_outputs,
            events: Box::new(move |event| progress.show(event)),
        }
    }

    pub fn grading<'w>(
        &self,
        workspace: &'w Workspace,
        runs_students: bool,
    ) -> Result<Grading<'w>> {
        Grading::new(workspace, self.settings(runs_students))
    }

    pub fn out(&self) -> &Path {
        self.out.as_deref().unwrap_or(Path::new(REPORTS))
    }

    /// Fails if the reports folder cannot be written, so that this shows before the grading and not after it.
    pub fn check_out(&self) -> Result<()> {
        Store::open(self.out()).map(drop)
    }

    /// Writes `report.json`, and prints the report as JSON or else the text from `for_people`.
    pub fn save_and_print(
        &self,
        report: &Report,
        judge: &Judge,
        for_people: impl FnOnce() -> String,
    ) -> Result<()> {
        let mut store = Store::open(self.out())?;
        store.add_report(report)?;
        store.commit()?;
        print(self.json, report, || {
            format!(
                "{}\n{} Report: {}",
                for_people(),
                tally(judge.tally()),
                self.out().join("report.json").display()
            )
        });
        Ok(())
    }
}

/// Prints a report as JSON, or else the text from `for_people`.
pub fn print(as_json: bool, report: &impl serde::Serialize, for_people: impl FnOnce() -> String) {
    if as_json {
        let mut stdout = BufWriter::new(std::io::stdout().lock());
        let _ = serde_json::to_writer(&mut stdout, report).map(|()| writeln!(stdout));
    } else {
        ui::say(for_people());
    }
}

/// The sentence on how many cases ran, and how many came from the cache.
pub fn tally((ran, reused): (usize, usize)) -> String {
    format!(
        "Ran {}{}.",
        text::count(ran, "case"),
        if reused > 0 {
            format!(", and took {reused} from the cache")
        } else {
            String::new()
        }
    )
}
