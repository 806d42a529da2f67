//! `grader batch`

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
    time::Duration,
};

use clap::Args;

use super::{
    Outcome,
    late::{self, Late},
    options::{self, Shared, parse_seconds},
    slurm,
};
use crate::{
    Report,
    cache::{Key, replace_file},
    error::{AtPath, Result, suggest, usage},
    grading::Grading,
    judge::{Entry, Judge, Prepared},
    model::{ProblemInfo, Shard, StudentResult},
    report::{
        Store,
        adjust::{self, Known, Overrides},
        class, merge,
    },
    stress::Stress,
    submission::{self, Class, Directory, HandIn, Work, roster::Roster},
    text, ui,
};

fn parse_shard(text: &str) -> Result<(usize, usize), String> {
    let parsed = text
        .split_once('/')
        .and_then(|(index, count)| index.parse().ok().zip(count.parse().ok()));
    parsed
        .filter(|&(index, count)| (1..=count).contains(&index) && count <= 10_000)
        .ok_or("write I/N, with I from 1 to N, as in 2/8".into())
}

/// Grade a class
#[derive(Args)]
#[command(after_help = "Examples:
  grader batch
  grader batch submissions.zip --roster gradebook.csv --late-penalty 10% --explain
  grader batch --shard 2/8
  grader batch --slurm 8")]
pub struct Batch {
    /// A folder, or a platform's download
    #[arg(default_value = "submissions")]
    path: PathBuf,
    /// The class list, or the platform's gradebook export (CSV)
    #[arg(long, value_name = "FILE")]
    roster: Option<PathBuf>,
    /// Final scores set by hand: student,problem,points,reason [default: overrides.csv, if there is one]
    #[arg(long, value_name = "FILE")]
    overrides: Option<PathBuf>,
    #[command(flatten)]
    late: Late,
    /// Only this student (repeatable); the class's report stays as it is
    #[arg(long = "student", value_name = "ID")]
    students: Vec<String>,
    /// Put a small failing example on each failing student's feedback page
    #[arg(long)]
    explain: bool,
    /// How long --explain may search for each student
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = parse_seconds, requires = "explain")]
    explain_time: Duration,
    /// Update class.json even though this batch lacks hand-ins that it has
    #[arg(long)]
    replace_class: bool,
    /// Grade share I of N of the students, for `grader merge`
    #[arg(long, value_name = "I/N", value_parser = parse_shard)]
    shard: Option<(usize, usize)>,
    /// Grade as a Slurm job array of N shards, and merge them
    #[arg(long, value_name = "N", conflicts_with = "shard", value_parser = clap::value_parser!(u16).range(1..=1000))]
    slurm: Option<u16>,
    /// Passed on to sbatch, as in --sbatch=--partition=short (repeatable)
    #[arg(
        long,
        value_name = "OPTION",
        allow_hyphen_values = true,
        requires = "slurm"
    )]
    sbatch: Vec<String>,
    /// A Slurm task's report goes here, and nowhere else
    #[arg(long, hide = true, requires = "shard")]
    shard_into: Option<PathBuf>,
    #[command(flatten)]
    shared: Shared,
}

impl Batch {
    pub fn execute(self) -> Result<Outcome> {
        let workspace = self.shared.workspace()?;
        // With Slurm, students' code runs on the nodes, which check for themselves.
        let grading = self.shared.grading(&workspace, self.slurm.is_none())?;
        if self.shard_into.is_none() {
            self.shared.check_out()?;
        }
        let (judge, prepared, reader, selector) = (
            grading.judge()?,
            grading.prepared(),
            grading.reader()?,
            grading.selector(),
        );
        if !self.path.exists() {
            return Err(usage!(
                "{}: there is no such folder or archive; name the class's hand-ins, as in `grader batch submissions.zip`",
                self.path.display()
            ));
        }
        let mut class = submission::read_class(&reader, &selector, &self.path)?;
        let mut report = grading.report("batch", Vec::new());
        if let Some(path) = &self.roster {
            report.unmatched = Roster::read(path)?.apply(&mut class)?;
        }
        let overrides = self.settle_rules(&grading, &class, &mut report)?;
        self.narrow(&mut class, &mut report)?;
        class
            .warnings
            .extend(late::warnings(&class.hand_ins, &report.problems));
        class.warnings.iter().for_each(ui::warn);
        report.warnings.append(&mut class.warnings);

        let works = judge.in_parallel(&class.hand_ins, |hand_in| selector.select(hand_in));
        if let Some((index, count)) = self.shard.or(self.slurm.map(|count| (0, count.into()))) {
            report.shard = Some(Shard {
                index,
                count,
                class: self.class_key(&class, &works, &overrides),
                is_partial: report.partial,
            });
            report.partial = true;
        }
        if self.slurm.is_some() {
            let mut merged = merge::merge(slurm::grade(
                &grading,
                &report,
                &self.sbatch,
                self.shared.no_cache,
                self.shared.jobs,
            )?)?;
            return publish(
                &mut merged,
                &self.shared.out,
                self.shared.json,
                self.replace_class,
                "",
            );
        }
        let mut entries = Vec::new();
        for (hand_in, works) in class.hand_ins.iter().zip(works) {
            if self
                .shard
                .is_none_or(|(index, count)| merge::shard_of(&hand_in.id, count) == index)
            {
                let entry = |(prepared, work)| Entry {
                    student: hand_in.id.clone(),
                    person: hand_in.person.clone(),
                    prepared,
                    work,
                };
                entries.extend(prepared.iter().zip(works).map(entry));
            }
        }
        report.results = judge.grade(entries);
        if self.explain {
            self.add_examples(&judge, &prepared, &mut report.results);
        }
        for problem in &report.problems {
            adjust::apply(problem, &overrides, &mut report.results);
        }
        if let Some((index, count)) = self.shard {
            if let Some(folder) = &self.shard_into {
                let bytes = serde_json::to_vec(&report).writing(folder)?;
                return replace_file(&folder.join(format!("{index}.json")), &bytes)
                    .map(|()| Outcome::of(report.has_fault(), false));
            }
            let mut store = Store::open(&self.shared.out)?;
            store.add_report(&format!("shards/{index}-of-{count}.json"), &report)?;
            store.commit()?;
        }
        publish(
            &mut report,
            &self.shared.out,
            self.shared.json,
            self.replace_class,
            &format!("{} ", options::tally(&judge)),
        )
    }

    /// The late penalty and the overrides file: those given, or else those of the last batch of this class.
    fn settle_rules(
        &self,
        grading: &Grading,
        class: &Class,
        report: &mut Report,
    ) -> Result<Overrides> {
        let hand_ins = self.path.canonicalize().reading(&self.path)?;
        let mut students: Vec<Vec<String>> = class.hand_ins.iter().map(HandIn::ids).collect();
        let directory = Directory::new(students.clone());
        let is_here =
            |result: &StudentResult| result.ids().iter().any(|id| !directory.find(id).is_empty());
        let earlier =
            Store::class(&self.shared.out)?.filter(|earlier| earlier.results.iter().any(is_here));
        let before = |problem: &ProblemInfo| {
            earlier
                .as_ref()
                .and_then(|earlier| earlier.problem(&problem.name))
        };
        let remembered = report
            .problems
            .iter()
            .find_map(|problem| before(problem)?.overrides.clone())
            .filter(|path| path != Path::new(adjust::DEFAULT_FILE));
        let file = self
            .overrides
            .clone()
            .or(remembered)
            .or_else(|| Some(PathBuf::from(adjust::DEFAULT_FILE)).filter(|path| path.exists()));
        // Both are in points of the whole problem, so they mean nothing for some of its tiers.
        let has_all_tiers = !report.partial;
        for problem in &mut report.problems {
            problem.hand_ins = Some(hand_ins.to_string_lossy().as_ref().into());
            if has_all_tiers {
                problem.late_policy = self
                    .late
                    .policy(before(problem).and_then(|before| before.late_policy.as_ref()));
                problem.overrides = file.clone();
                problem.late_policy.iter().try_for_each(|policy| {
                    policy.check(class.hand_ins.iter().map(|hand_in| &hand_in.person))
                })?;
            }
        }
        let Some(file) = file.filter(|_| has_all_tiers) else {
            return Ok(Overrides::default());
        };
        let absent = earlier
            .iter()
            .flat_map(|earlier| earlier.students())
            .filter(|results| !is_here(&results[0]));
        students.extend(absent.map(|results| results[0].ids()));
        let all_problems = Some(
            grading
                .workspace
                .claims
                .iter()
                .map(|claim| claim.problem.as_str())
                .collect(),
        );
        Overrides::read(
            &file,
            Known {
                students,
                problems: &report.problems,
                all_problems,
                is_whole_class: !class.is_one_student,
            },
        )
    }

    fn narrow(&self, class: &mut Class, report: &mut Report) -> Result<()> {
        let directory = Directory::new(class.hand_ins.iter().map(HandIn::ids).collect());
        let mut wanted = BTreeSet::new();
        for id in &self.students {
            let [index] = directory.find(id)[..] else {
                let ids: Vec<&String> = class.hand_ins.iter().map(|hand_in| &hand_in.id).collect();
                return Err(usage!(
                    "--student {id}: no single student has this id; {}",
                    suggest(id, &ids)
                ));
            };
            wanted.insert(class.hand_ins[index].id.clone());
        }
        class.hand_ins.retain(|hand_in| {
            (wanted.is_empty() || wanted.contains(&hand_in.id))
                && !(class.is_one_student && hand_in.files.is_empty())
        });
        report.partial |= !wanted.is_empty() || class.is_one_student;
        Ok(())
    }

    /// All that the shards of one batch must agree on, beside the problems.
    fn class_key(&self, class: &Class, works: &[Vec<Work>], overrides: &Overrides) -> String {
        let Shared {
            all_cases,
            strict_isolation,
            no_sandbox,
            ..
        } = self.shared;
        let mut key = Key::of_this_build().with_debug(&(
            all_cases,
            strict_isolation,
            no_sandbox,
            self.explain,
            overrides,
        ));
        for (hand_in, works) in class.hand_ins.iter().zip(works) {
            key = works.iter().fold(
                key.with_debug(&(&hand_in.id, &hand_in.person)),
                |key, work| match work {
                    Work::Outputs(outputs) => outputs.iter().fold(key, |key, (case, path)| {
                        key.with_debug(case)
                            .with(std::fs::read(path).unwrap_or_default())
                    }),
                    other => key.with_debug(other),
                },
            );
        }
        key.finish()
    }

    /// An example is a help, not a grade: where none can be made, the scores stand and a warning says so.
    fn add_examples<'a>(
        &self,
        judge: &Judge<'a>,
        prepared: &[Prepared<'a>],
        results: &mut [StudentResult],
    ) {
        let has_failed =
            |result: &StudentResult| result.cases().any(|(_, case)| case.verdict.is_failure());
        let failing: Vec<&mut StudentResult> = results
            .iter_mut()
            .filter(|result| has_failed(result))
            .collect();
        let is_needed = |prepared: &&Prepared| {
            failing
                .iter()
                .any(|result| result.problem == prepared.problem.name)
        };
        let ready = |prepared| {
            Stress::new(judge, prepared)
                .map_err(|error| ui::warn(format!("--explain: {error}")))
                .ok()
        };
        let searches: Vec<_> = prepared
            .iter()
            .filter(is_needed)
            .filter_map(|prepared| Some((&prepared.problem.name, ready(prepared)?)))
            .collect();
        let examples = judge.stage("explaining", &failing, |result| {
            let share = self.explain_time
                / failing
                    .iter()
                    .filter(|other| other.student == result.student)
                    .count() as u32;
            searches
                .iter()
                .find(|(name, _)| **name == result.problem)
                .map_or(Ok(None), |(_, search)| search.explain(result, share))
        });
        let lacking = examples
            .iter()
            .filter(|example| matches!(example, Ok(None)))
            .count();
        if lacking > 0 {
            let all = text::count(failing.len(), "failing result");
            ui::warn(format!(
                "--explain has no small example for {lacking} of {all}; more --explain-time may find some"
            ));
        }
        for (result, example) in failing.into_iter().zip(examples) {
            result.example = example
                .inspect_err(|error| {
                    ui::warn(format!("--explain, for {}: {error}", result.student))
                })
                .unwrap_or_default();
        }
    }
}

/// Writes a class's report and pages, and tells the TA of them.
pub fn publish(
    report: &mut Report,
    out: &Path,
    as_json: bool,
    replaces: bool,
    tally: &str,
) -> Result<Outcome> {
    let published = class::publish(out, report, replaces)?;
    let page = out.join(if report.partial {
        "partial/index.html"
    } else {
        "index.html"
    });
    let kind = if report.partial {
        "This partial batch reaches no gradebook. "
    } else {
        ""
    };
    options::print(as_json, report, || {
        format!(
            "{}\n{tally}{kind}Open {}",
            ui::results::class(report, &published.moved),
            page.display()
        )
    });
    published
        .notes
        .iter()
        .chain(&ui::results::attention(report))
        .for_each(ui::warn);
    Ok(Outcome::of(report.has_fault(), false))
}
