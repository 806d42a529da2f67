//! A class's grades: gathers the hand-ins, has them judged, adjusts the scores, and decides what stands.

pub mod adjust;
mod enrol;
mod explain;
pub mod lookup;
pub mod publish;
pub mod shard;
mod slurm;

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
    time::Duration,
};

use crate::{
    Report,
    cache::{Key, replace_file},
    course::Flags,
    error::{AtPath, Result, suggest, usage},
    grading::Grading,
    judge::Entry,
    model::{ProblemInfo, Shard, StudentResult},
    report::Store,
    roster::{Directory, Roster},
    submission::{self, Class, HandIn, Work},
};
use adjust::{Known, Overrides};

#[derive(Default)]
pub struct Request {
    pub flags: Flags,
    pub students: Vec<String>,
    /// How long to search for each student's example.
    pub explain: Option<Duration>,
    pub shard: Option<(usize, usize)>,
    pub shard_into: Option<PathBuf>,
    pub slurm: Option<u16>,
    pub sbatch: Vec<String>,
    pub afresh: bool,
    pub jobs: Option<u16>,
    pub out: PathBuf,
}

impl Request {
    /// The report, and how many cases ran and were reused here.
    pub fn grade(&self, grading: &Grading) -> Result<(Report, (usize, usize))> {
        let (judge, prepared, reader, selector) = (
            grading.judge()?,
            grading.prepared(),
            grading.reader()?,
            grading.selector(),
        );
        let path = &self.flags.hand_ins;
        if !path.exists() {
            return Err(usage!(
                "{}: there is no such folder or archive; name the class's hand-ins, as in `grader batch submissions.zip`",
                path.display()
            ));
        }
        let mut class = submission::read_class(&reader, &selector, path)?;
        let mut report = grading.report("batch", Vec::new());
        if let Some(path) = &self.flags.roster {
            report.unmatched = Roster::read(path)?.apply(&mut class)?;
        }
        let overrides = self.settle_rules(grading, &class, &mut report)?;
        self.narrow(&mut class, &mut report)?;
        class
            .warnings
            .extend(adjust::late_warnings(&class.hand_ins, &report.problems));
        class
            .warnings
            .iter()
            .for_each(|warning| grading.warn(warning));
        report.warnings.append(&mut class.warnings);

        let works = judge.in_parallel(&class.hand_ins, |hand_in| selector.select(hand_in));
        if let Some((index, count)) = self.shard.or(self.slurm.map(|count| (0, count.into()))) {
            report.shard = Some(Shard {
                index,
                count,
                class: self.class_key(grading, &class, &works, &overrides),
                is_partial: report.partial,
            });
            report.partial = true;
        }
        if self.slurm.is_some() {
            let shards = slurm::grade(grading, &report, &self.sbatch, self.afresh, self.jobs)?;
            return Ok((shard::merge(shards)?, judge.tally()));
        }
        let mut entries = Vec::new();
        for (hand_in, works) in class.hand_ins.iter().zip(works) {
            if self
                .shard
                .is_none_or(|(index, count)| shard::shard_of(&hand_in.id, count) == index)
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
        if let Some(time) = self.explain {
            explain::add_examples(grading, time, &judge, &prepared, &mut report.results);
        }
        for problem in &report.problems {
            adjust::apply(problem, &overrides, &mut report.results);
        }
        if let Some((index, count)) = self.shard {
            if let Some(folder) = &self.shard_into {
                let bytes = serde_json::to_vec(&report).writing(folder)?;
                replace_file(&folder.join(format!("{index}.json")), &bytes)?;
            } else {
                let mut store = Store::open(&self.out)?;
                store.add_report(&format!("shards/{index}-of-{count}.json"), &report)?;
                store.commit()?;
            }
        }
        Ok((report, judge.tally()))
    }

    /// The late penalty and the overrides file: those given, or else those of the last batch of this class.
    fn settle_rules(
        &self,
        grading: &Grading,
        class: &Class,
        report: &mut Report,
    ) -> Result<Overrides> {
        let hand_ins = self
            .flags
            .hand_ins
            .canonicalize()
            .reading(&self.flags.hand_ins)?;
        let mut students: Vec<Vec<String>> = class.hand_ins.iter().map(HandIn::ids).collect();
        let directory = Directory::new(students.clone());
        let is_here =
            |result: &StudentResult| result.ids().iter().any(|id| !directory.find(id).is_empty());
        let earlier =
            Store::class(&self.out)?.filter(|earlier| earlier.results.iter().any(is_here));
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
            .flags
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
                    .flags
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
    fn class_key(
        &self,
        grading: &Grading,
        class: &Class,
        works: &[Vec<Work>],
        overrides: &Overrides,
    ) -> String {
        let mut key =
            Key::of_this_build().with_debug(&(grading.manner(), self.explain.is_some(), overrides));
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
}
