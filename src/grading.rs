//! Joins a workspace, a sandbox and a judge: what every grading command starts with.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use crate::{
    Workspace,
    error::{Result, fault, usage},
    judge::{Entry, Judge, Options, Prepared, default_jobs},
    model::{Event, Person, REPORT_FORMAT, Report, Status, StudentResult, Verdict},
    problem::{Problem, TimeRule},
    sandbox::{Isolation, Sandbox},
    submission::{self, HandIn, Reader, Selector, Work},
};

/// How long a package's own solutions may take while its time limit is being worked out.
const DERIVING_LIMIT: Duration = Duration::from_secs(60);

pub struct Settings {
    /// `jobs` is 0 for the default.
    pub options: Options,
    pub launcher: PathBuf,
    pub no_sandbox: bool,
    /// False where only the problems' own programs run.
    pub runs_students: bool,
    pub accept_outputs: bool,
    pub events: Box<dyn Fn(Event) + Sync>,
}

pub struct Grading<'w> {
    pub workspace: &'w Workspace,
    /// Those with a selected tier, their time limits settled.
    pub problems: Vec<Problem>,
    pub warnings: Vec<String>,
    sandbox: Sandbox,
    settings: Settings,
}

impl<'w> Grading<'w> {
    pub fn new(workspace: &'w Workspace, mut settings: Settings) -> Result<Self> {
        let mut problems = workspace.problems.clone();
        let most_tiers = problems.iter().map(|problem| problem.tiers.len()).max().unwrap_or(0);
        if let Some(tier) = settings.options.tiers.iter().find(|&&tier| tier > most_tiers) {
            return Err(usage!("--tier {tier}: there is no such tier; the tiers are 1 to {most_tiers}"));
        }
        let tiers = &settings.options.tiers;
        problems.retain(|problem| tiers.is_empty() || tiers.iter().any(|&tier| tier <= problem.tiers.len()));
        if settings.options.jobs == 0 {
            settings.options.jobs =
                default_jobs(problems.iter().map(|problem| problem.limits.memory_mib).max().unwrap_or(0));
        }
        let sandbox = Sandbox::new(&settings.launcher, !settings.no_sandbox)?;
        let mut warnings: Vec<String> = problems.iter().flat_map(|problem| problem.warnings.clone()).collect();
        if let Isolation::Unconfined(reason) = sandbox.isolation() {
            if settings.runs_students && !settings.no_sandbox {
                return Err(fault!(
                    "students' code cannot be confined here: {reason}; use Linux 5.13 or later with Landlock on, or, if you \
                     trust the code with all your files, add --no-sandbox"
                ));
            }
            warnings.push(format!("programs run WITHOUT a sandbox ({reason})"));
        }
        let mut grading = Self { workspace, problems: Vec::new(), warnings, sandbox, settings };
        for mut problem in problems {
            if let Some(rule) = problem.derive_time.take() {
                problem.limits.time = DERIVING_LIMIT;
                // Loaded without its cases, it has nothing to be timed on.
                if !problem.tiers.is_empty() {
                    problem.limits.time = grading.derive_time_limit(&problem, rule)?;
                }
            }
            grading.problems.push(problem);
        }
        Ok(grading)
    }

    fn judge_with(&self, options: Options) -> Result<Judge<'_>> {
        let Workspace { root, cache, languages, problems, .. } = self.workspace;
        Judge::new(
            &self.sandbox,
            cache,
            languages,
            crate::workspace::private_folders(root, problems),
            options,
            &*self.settings.events,
        )
    }

    pub fn judge(&self) -> Result<Judge<'_>> {
        self.judge_with(self.settings.options.clone())
    }

    pub fn prepared(&self) -> Vec<Prepared<'_>> {
        self.problems.iter().map(Prepared::new).collect()
    }

    /// The runs are always cached, so that the limit is the same from one command to the next.
    fn derive_time_limit(&self, problem: &Problem, rule: TimeRule) -> Result<Duration> {
        let options = Options { jobs: self.settings.options.jobs, use_cache: true, ..Options::default() };
        let (judge, prepared) = (self.judge_with(options)?, Prepared::new(problem));
        let programs = problem
            .solutions
            .iter()
            .filter(|solution| solution.sets_time_limit)
            .flat_map(|solution| judge.program_of(problem, solution));
        let entry = |program| Entry {
            student: String::new(),
            person: Person::default(),
            prepared: &prepared,
            work: Work::Program(program),
        };
        let results = judge.grade(programs.filter(|program| judge.can_run(program)).map(entry).collect());
        let (place, fix) = (problem.folder.display(), "put a number of seconds in .timelimit, or give --time-limit");
        if let Some(failed) = results.iter().find(|result| result.status == Status::Error) {
            return Err(fault!(
                "{place}: the time limit cannot be worked out: {}",
                failed.message.as_deref().unwrap_or_default()
            ));
        } else if !results.iter().any(StudentResult::is_flawless) {
            return Err(usage!(
                "{place}: there is no time limit, and no accepted solution that passes here to derive it from; {fix}"
            ));
        }
        let finished =
            results.iter().flat_map(StudentResult::cases).filter(|(_, case)| case.verdict != Verdict::TimeLimit);
        let slowest = finished.filter_map(|(_, case)| case.time_ms).max().unwrap_or(0) as f64 / 1000.0;
        Ok(Duration::from_secs_f64((slowest * rule.multiplier / rule.resolution).ceil().max(1.0) * rule.resolution))
    }

    pub fn reader(&self) -> Result<Reader<'w>> {
        Ok(Reader { languages: &self.workspace.languages, scratch: self.workspace.cache.temporary()? })
    }

    pub fn selector(&self) -> Selector<'_> {
        let Workspace { languages, claims, .. } = self.workspace;
        Selector {
            languages,
            claims: claims.clone(),
            selected: &self.problems,
            accept_outputs: self.settings.accept_outputs,
        }
    }

    /// The problems that a hand-in has files for, by their index, each with its work.
    pub fn works_in(&self, hand_in: &HandIn, path: &Path) -> Result<Vec<(usize, Work)>> {
        let works = self.selector().select(hand_in);
        let doubt =
            works.iter().find_map(|work| if let Work::Doubtful(doubt) = work { Some(doubt.clone()) } else { None });
        let found: Vec<_> = works
            .into_iter()
            .enumerate()
            .filter(|(_, work)| !matches!(work, Work::Missing(_) | Work::Doubtful(_)))
            .collect();
        let names: Vec<&str> = self.problems.iter().map(|problem| problem.name.as_str()).collect();
        match found.is_empty() {
            true => Err(usage!(
                "{}: {}",
                path.display(),
                doubt.unwrap_or(format!("there is no file here for {}", names.join(" or ")))
            )),
            false => Ok(found),
        }
    }

    pub fn report(&self, command: &str, results: Vec<StudentResult>) -> Report {
        let options = &self.settings.options;
        let is_used =
            |problem: &&Problem| command == "batch" || results.iter().any(|result| result.problem == problem.name);
        Report {
            format: REPORT_FORMAT,
            grader: env!("CARGO_PKG_VERSION").into(),
            command: command.into(),
            isolation: self.sandbox.isolation().to_string(),
            partial: self.problems.iter().flat_map(|problem| &problem.tiers).any(|tier| !options.selects(tier.number)),
            shard: None,
            problems: self
                .problems
                .iter()
                .filter(is_used)
                .map(|problem| problem.info(|tier| options.selects(tier)))
                .collect(),
            unmatched: Vec::new(),
            warnings: self.warnings.clone(),
            differences: None,
            findings: None,
            results,
        }
    }

    /// Grades one hand-in, or else the reference solutions.
    pub fn run<'a>(&'a self, judge: &Judge<'a>, path: Option<&Path>) -> Result<Report> {
        let (prepared, reader) = (self.prepared(), self.reader()?);
        let (student, works) = match path {
            Some(path) => {
                let hand_in = submission::read_one(&reader, path)?;
                (hand_in.id.clone(), self.works_in(&hand_in, path)?)
            }
            None => {
                let references =
                    self.problems.iter().map(|problem| judge.reference_program(problem).map(Work::Program));
                ("reference".to_owned(), references.collect::<Result<Vec<_>>>()?.into_iter().enumerate().collect())
            }
        };
        let entry = |(index, work): (usize, Work)| Entry {
            student: student.clone(),
            person: Person::default(),
            prepared: &prepared[index],
            work,
        };
        Ok(self.report("run", judge.grade(works.into_iter().map(entry).collect())))
    }
}

impl Workspace {
    /// Grades one hand-in (a file, a folder or an archive) on each problem that it has files for.
    /// `launcher` is the path of a `grader` binary of this version, which starts the runs.
    pub fn grade(&self, hand_in: &Path, launcher: &Path) -> Result<Report> {
        let settings = Settings {
            options: Options { use_cache: true, ..Options::default() },
            launcher: launcher.to_owned(),
            no_sandbox: false,
            runs_students: true,
            accept_outputs: false,
            events: Box::new(drop),
        };
        let grading = Grading::new(self, settings)?;
        grading.run(&grading.judge()?, Some(hand_in))
    }
}
