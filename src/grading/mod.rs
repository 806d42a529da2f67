//! Sets up what every grading command needs: the selected problems, a sandbox and a judge.
//!
//! Some facts about a problem are known only after running its own programs, such as a derived time limit or the tests
//! of a suite. [`Grading::new`] finds those out once, before any student's code runs.

mod time_limit;

use std::path::{Path, PathBuf};

use crate::{
    Workspace,
    build::sanitize,
    error::{Error, Result, fault, refuse_all, usage},
    judge::{Entry, Judge, Options, Prepared, default_jobs},
    model::{Event, Person, Report, StudentResult, Topic, Warning},
    problem::Problem,
    sandbox::{Isolation, Sandbox},
    submission::{self, HandIn, Reader, Selector, Work},
};

/// How a command wants its grading done.
pub struct Settings {
    /// The judge's options. A `jobs` of 0 asks for the default.
    pub options: Options,
    /// The `grader` binary that starts each run.
    pub launcher: PathBuf,
    pub no_sandbox: bool,
    /// Whether students' code will run, which needs a sandbox. It is false where only the problems' own programs do.
    pub runs_students: bool,
    /// Whether a folder of `.out` files counts as a hand-in.
    pub accept_outputs: bool,
    /// Receives progress and warnings. The caller shows them, so that no grading code needs a terminal.
    pub events: Box<dyn Fn(Event) + Sync>,
}

/// A workspace that is ready to grade: its problems are complete, and its sandbox is set up.
pub struct Grading<'w> {
    pub workspace: &'w Workspace,
    /// The problems that have a selected tier, with their time limits and their suites' tests worked out.
    pub problems: Vec<Problem>,
    pub warnings: Vec<Warning>,
    /// `--jobs`, where it was given.
    pub stated_jobs: Option<usize>,
    sandbox: Sandbox,
    settings: Settings,
}

/// One student's work, sorted by problem.
pub struct StudentWork {
    pub student: String,
    /// The work for each problem, in the order of [`Grading::problems`].
    pub works: Vec<Work>,
    /// The student's results from the last batch, if the work was taken from there.
    pub standing: Vec<StudentResult>,
}

impl StudentWork {
    /// The works that are plainly for a problem, each with that problem's index.
    pub fn present(&self) -> impl Iterator<Item = (usize, &Work)> {
        self.works
            .iter()
            .enumerate()
            .filter(|(_, work)| !matches!(work, Work::Missing(_) | Work::Doubtful(_)))
    }
}

impl Settings {
    /// The settings for a caller of the library, who gets the cache and no progress display.
    pub fn for_library(launcher: &Path) -> Self {
        Self {
            options: Options {
                use_cache: true,
                ..Options::default()
            },
            launcher: launcher.to_owned(),
            no_sandbox: false,
            runs_students: true,
            accept_outputs: false,
            events: Box::new(drop),
        }
    }
}

/// A selector for all of a workspace's problems, for commands that choose files and run nothing.
pub fn selector_for(workspace: &Workspace) -> Selector<'_> {
    Selector {
        given: submission::Given::default(),
        languages: &workspace.languages,
        cache: &workspace.cache,
        claims: workspace.claims.clone(),
        selected: &workspace.problems,
        accept_outputs: false,
    }
}

/// The problems that have one of the selected tiers. With none selected, that is all of them.
fn problems_with_tiers(workspace: &Workspace, tiers: &[usize]) -> Result<Vec<Problem>> {
    let mut problems = workspace.problems.clone();
    let most_tiers = problems
        .iter()
        .map(|problem| problem.scored_tiers().count())
        .max()
        .unwrap_or(0);
    if let Some(tier) = tiers.iter().find(|&&tier| tier > most_tiers) {
        return Err(usage!(
            "--tier {tier}: there is no such tier; the tiers are 1 to {most_tiers}"
        ));
    }

    problems.retain(|problem| {
        tiers.is_empty()
            || tiers
                .iter()
                .any(|&tier| tier <= problem.scored_tiers().count())
    });
    Ok(problems)
}

/// The most memory, in MiB, that a run on this problem may take. A sanitizer needs more than the stated limit.
fn memory_for_a_run(problem: &Problem) -> u64 {
    match problem.tiers.iter().any(|tier| tier.sanitizes) {
        true => sanitize::widened(problem.allowance.limits).memory_mib,
        false => problem.allowance.limits.memory_mib,
    }
}

impl<'w> Grading<'w> {
    /// Sets up the sandbox and completes the problems. It fails if students' code would run unconfined without
    /// `--no-sandbox`.
    pub fn new(workspace: &'w Workspace, mut settings: Settings) -> Result<Self> {
        let problems = problems_with_tiers(workspace, &settings.options.tiers)?;
        let unfinished = problems
            .iter()
            .filter_map(|problem| problem.staff_programs.unfinished.clone());
        if settings.runs_students {
            refuse_all(unfinished.collect())?;
        }
        let stated_jobs = Some(settings.options.jobs).filter(|&jobs| jobs > 0);
        if stated_jobs.is_none() {
            settings.options.jobs =
                default_jobs(problems.iter().map(memory_for_a_run).max().unwrap_or(0));
        }
        let sandbox = Sandbox::new(&settings.launcher, !settings.no_sandbox, &workspace.cache)?;
        sandbox.keep_from_programs(workspace.staff_folders())?;
        let mut warnings: Vec<Warning> = problems
            .iter()
            .flat_map(|problem| problem.warnings.clone())
            .collect();
        if let Isolation::Unconfined(reason) = sandbox.isolation() {
            if settings.runs_students && !settings.no_sandbox {
                return Err(fault!(
                    "students' code cannot be confined here: {reason}; {}, or, if you trust the code with all your files, add --no-sandbox",
                    Isolation::HOW_TO_GET_ONE
                ));
            }
            warnings.push(
                Topic::NoSandbox.warning(format!("programs run WITHOUT a sandbox ({reason})")),
            );
        }
        let mut grading = Self {
            workspace,
            problems: Vec::new(),
            warnings,
            stated_jobs,
            sandbox,
            settings,
        };
        let environments = Vec::from_iter(
            problems
                .iter()
                .flat_map(|problem| &problem.task.environment),
        );
        if !environments.is_empty() {
            // A failure is kept, and becomes the judge error of every result that needs the environment.
            let judge = grading.judge_with(grading.staff_options())?;
            judge.stage("installing the environment", &environments, |environment| {
                drop(environment.installed())
            });
        }
        for mut problem in problems {
            grading.settle_time_limit(&mut problem)?;
            if problem.task.suite().is_some() {
                let listed = grading
                    .judge_with(grading.staff_options())?
                    .list_tests(&problem);
                match listed {
                    Ok(listing) => grading.warnings.extend(problem.take_tests(&listing)?),
                    Err(fault @ Error::Fault(_)) => problem.fail_suite(fault),
                    Err(refusal) => return Err(refusal),
                }
            }
            grading.problems.push(problem);
        }
        grading
            .warnings
            .iter()
            .for_each(|warning| grading.warn(warning.clone()));
        Ok(grading)
    }

    /// The options for runs of a problem's own programs, which ignore the command's choice of tiers.
    fn staff_options(&self) -> Options {
        Options {
            jobs: self.settings.options.jobs,
            ..Options::default()
        }
    }

    fn judge_with(&self, options: Options) -> Result<Judge<'_>> {
        let Workspace {
            root,
            cache,
            languages,
            problems,
            ..
        } = self.workspace;
        Judge::new(
            &self.sandbox,
            cache,
            languages,
            crate::workspace::private_folders(root, problems),
            options,
            &*self.settings.events,
        )
    }

    /// Hides more paths from the programs that run. Hand-ins and reports need this, since they may lie outside the
    /// workspace.
    pub fn keep_from_programs(&self, paths: impl IntoIterator<Item = PathBuf>) -> Result<()> {
        self.sandbox
            .keep_from_programs(paths.into_iter().map(|path| self.workspace.root.join(path)))
    }

    /// Passes an event on to the command's display.
    pub fn emit(&self, event: Event) {
        (self.settings.events)(event);
    }

    pub fn warn(&self, warning: Warning) {
        self.emit(Event::Warning(warning));
    }

    /// The settings that the shards of one batch must agree on.
    pub fn shard_settings(&self) -> [bool; 3] {
        let options = &self.settings.options;
        [
            options.all_cases,
            options.strict_isolation,
            self.settings.no_sandbox,
        ]
    }

    pub fn uses_cache(&self) -> bool {
        self.settings.options.use_cache
    }

    pub fn judge(&self) -> Result<Judge<'_>> {
        self.judge_with(self.settings.options.clone())
    }

    pub fn prepared(&self) -> Vec<Prepared<'_>> {
        self.problems.iter().map(Prepared::new).collect()
    }

    pub fn reader(&self) -> Result<Reader<'w>> {
        self.workspace.reader()
    }

    pub fn selector(&self) -> Selector<'_> {
        Selector {
            selected: &self.problems,
            accept_outputs: self.settings.accept_outputs,
            ..selector_for(self.workspace)
        }
    }

    /// Chooses the hand-in's files for each problem.
    pub fn select_work(&self, hand_in: &HandIn) -> StudentWork {
        StudentWork {
            student: hand_in.id.clone(),
            works: self.selector().select(hand_in),
            standing: Vec::new(),
        }
    }

    /// The reference solutions, as if one student had handed them in.
    pub fn reference_work(&self, judge: &Judge) -> Result<StudentWork> {
        let works = self
            .problems
            .iter()
            .map(|problem| judge.reference_program(problem).map(Work::Program));
        Ok(StudentWork {
            student: "reference".into(),
            works: works.collect::<Result<_>>()?,
            standing: Vec::new(),
        })
    }

    /// As [`Self::handed`], but refuses a hand-in that has nothing to grade.
    pub fn require_work(&self, hand_in: &HandIn, path: &Path) -> Result<StudentWork> {
        let handed = self.select_work(hand_in);
        self.refuse_empty(&handed, &path.display().to_string())
            .map(|()| handed)
    }

    /// Fails if the work has nothing to grade. `name` is what the message calls it.
    pub fn refuse_empty(&self, handed: &StudentWork, name: &str) -> Result<()> {
        if handed.present().next().is_some() {
            return Ok(());
        }
        let names: Vec<&str> = self
            .problems
            .iter()
            .map(|problem| problem.name.as_str())
            .collect();
        let doubt = handed.works.iter().find_map(|work| {
            if let Work::Doubtful(doubt) = work {
                Some(doubt.clone())
            } else {
                None
            }
        });
        Err(usage!(
            "{name}: {}",
            doubt.unwrap_or_else(|| format!("there is no file here for {}", names.join(" or ")))
        ))
    }

    /// Wraps results in a report that describes the problems and the isolation. A batch lists every problem, and other
    /// commands only those with a result.
    pub fn report(&self, command: &str, results: Vec<StudentResult>) -> Report {
        let options = &self.settings.options;
        let is_used = |problem: &&Problem| {
            command == "batch" || results.iter().any(|result| result.problem == problem.name)
        };
        Report {
            isolation: self.sandbox.isolation().to_string(),
            partial: self
                .problems
                .iter()
                .flat_map(Problem::scored_tiers)
                .any(|tier| !options.selects(tier.number)),
            problems: self
                .problems
                .iter()
                .filter(is_used)
                .map(|problem| problem.info(|tier| options.selects(tier)))
                .collect(),
            warnings: self.warnings.clone(),
            ..Report::new(command, results)
        }
    }

    /// Grades one student's work. A problem for which there is no file is left out. One that some file might be for
    /// gets no score, as in a batch.
    pub fn run<'a>(&'a self, judge: &Judge<'a>, handed: &StudentWork) -> Result<Report> {
        self.refuse_empty(handed, &handed.student)?;
        let prepared = self.prepared();
        let works = || {
            prepared
                .iter()
                .zip(&handed.works)
                .filter(|(_, work)| !matches!(work, Work::Missing(_)))
        };
        let entries = works().map(|(prepared, work)| Entry {
            student: handed.student.clone(),
            person: Person::default(),
            prepared,
            work: work.clone(),
        });
        let mut report = self.report("run", judge.grade(entries.collect()));
        for (prepared, work) in works() {
            if let Work::Doubtful(doubt) = work {
                report.warnings.push(
                    Topic::NotGraded
                        .warning(format!("{} was not graded: {doubt}", prepared.problem.name)),
                );
            }
        }
        Ok(report)
    }
}
