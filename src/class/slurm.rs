//! `grader batch --slurm`: runs this same command with `--shard` as a Slurm job array, and collects the shards from a
//! shared file system.

use std::{
    env,
    ffi::OsString,
    fs,
    path::{Path, PathBuf},
    process::Command,
    sync::{Arc, Mutex, PoisonError},
    time::{Duration, Instant},
};

use crate::{
    Report,
    cache::Key,
    error::{AtPath, Result, fault, usage},
    grading::Grading,
    interrupt,
    judge::OVERHEAD_MIB,
    model::{Event, Topic},
    text,
};

/// How often a shard is submitted before it counts as failed.
const MAX_SUBMISSIONS: usize = 3;
const FILE_INTERVAL: Duration = Duration::from_millis(200);
/// How often Slurm is asked about the job. It is long, since a whole university shares the controller.
const QUEUE_INTERVAL: Duration = Duration::from_secs(5);

/// How long to wait for reports after the job has ended. A network file system may hide a new file for a minute.
const FILE_PATIENCE: Duration = Duration::from_secs(90);

/// Each task runs `"$@"` with its own shard.
const SCRIPT: &str =
    "#!/bin/sh\ncount=$1\nshift\nexec \"$@\" --shard \"$SLURM_ARRAY_TASK_ID/$count\"\n";

/// Runs one of Slurm's commands, and returns its output.
fn slurm(command: &mut Command) -> Result<String> {
    let name = command.get_program().to_string_lossy().into_owned();
    let output = command.output().map_err(|cause| {
        fault!("cannot run {name}: {cause}; use --slurm on a cluster's login node")
    })?;
    match output.status.success() {
        true => Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned()),
        false => Err(fault!(
            "{name} failed: {}",
            String::from_utf8_lossy(&output.stderr).trim()
        )),
    }
}

/// A job that has been submitted.
#[derive(Debug, Clone, PartialEq)]
struct Job {
    id: String,
    cluster: Option<String>,
}

impl Job {
    /// Finds `id` or `id;cluster` in the output of sbatch, among whatever else a site makes it print.
    fn printed_in(output: &str) -> Option<Self> {
        output.lines().rev().find_map(|line| {
            let line = line
                .trim()
                .trim_start_matches("Submitted batch job ")
                .replace(" on cluster ", ";");
            let (id, cluster) = line
                .split_once(';')
                .map_or((&*line, None), |(id, cluster)| {
                    (id, Some(cluster.to_owned()))
                });
            id.parse::<u64>().ok().map(|_| Self {
                id: id.to_owned(),
                cluster,
            })
        })
    }

    /// Runs a Slurm command on this job, and returns its lines. Asked about a cluster, Slurm prints that cluster's name
    /// first, which is dropped.
    fn ask(&self, program: &str, arguments: &[&str]) -> Result<Vec<String>> {
        let cluster = self
            .cluster
            .iter()
            .map(|cluster| format!("--clusters={cluster}"));
        let output = slurm(
            Command::new(program)
                .args(cluster)
                .args(arguments)
                .arg(&self.id),
        )?;
        Ok(output
            .lines()
            .filter(|line| !line.starts_with("CLUSTER:"))
            .map(Into::into)
            .collect())
    }

    /// Whether Slurm knows that none of these tasks ended well, so that no report is on its way.
    fn has_lost(&self, tasks: &[usize]) -> bool {
        let states = self
            .ask(
                "squeue",
                &[
                    "--noheader",
                    "--array",
                    "--states=all",
                    "--format=%K %T",
                    "--jobs",
                ],
            )
            .unwrap_or_default();
        !states.is_empty()
            && tasks
                .iter()
                .all(|task| !states.contains(&format!("{task} COMPLETED")))
    }
}

/// This command's own arguments, less those that are for the submitting side.
fn task_arguments() -> Vec<OsString> {
    let mut kept = Vec::new();
    let mut arguments = env::args_os().skip(1);
    while let Some(argument) = arguments.next() {
        let text = argument.to_string_lossy();
        if text == "--slurm" || text == "--sbatch" {
            arguments.next();
        } else if !["--slurm=", "--sbatch=", "--json"]
            .iter()
            .any(|start| text.starts_with(start))
        {
            kept.push(argument);
        }
    }
    kept
}

/// The option that asks for this much memory, if some node has it. Nodes that state no memory count as having 1 MiB,
/// and a request would then wait forever.
fn memory_request(mib: u64) -> Option<String> {
    let nodes = slurm(Command::new("sinfo").args(["--noheader", "--exact", "--format=%m"])).ok()?;
    nodes
        .lines()
        .flat_map(|size| size.trim().parse::<u64>())
        .any(|size| size >= mib)
        .then(|| format!("--mem={mib}M"))
}

/// The job array that grades one batch, and the folder in which its tasks leave their reports.
struct JobArray<'r> {
    /// The batch's report without results, which a finished shard must agree with.
    expected: &'r Report,
    count: usize,
    folder: PathBuf,
    /// Whether `--jobs` was left out. A task gets one core then, and must not take the whole node's for its own.
    default_jobs: bool,
    /// The job that was submitted last, for Ctrl-C to cancel.
    job: Arc<Mutex<Option<Job>>>,
}

impl JobArray<'_> {
    fn report_path(&self, index: usize) -> PathBuf {
        self.folder.join(format!("{index}.json"))
    }

    fn unfinished(&self) -> Vec<usize> {
        // Listing the folder makes a network file system look again.
        let _ = fs::read_dir(&self.folder).map(Iterator::count);
        (1..=self.count)
            .filter(|&index| !self.report_path(index).exists())
            .collect()
    }

    fn submit(&self, indexes: &[usize], options: &[String]) -> Result<Job> {
        let list = indexes
            .iter()
            .map(usize::to_string)
            .collect::<Vec<_>>()
            .join(",");
        let script = self.folder.join("task.sh");
        fs::write(&script, SCRIPT).writing(&script)?;
        let mut sbatch = Command::new("sbatch");
        sbatch.args([
            "--parsable",
            "--job-name=grader",
            "--export=ALL",
            &format!("--array={list}"),
        ]);
        sbatch
            .arg(format!(
                "--output={}/%a.log",
                self.folder.display().to_string().replace('%', "%%")
            ))
            .args(options);
        sbatch
            .arg(script)
            .arg(self.count.to_string())
            .arg(env::current_exe().reading(Path::new("this program"))?);
        sbatch
            .args(task_arguments())
            .arg("--shard-into")
            .arg(&self.folder);
        sbatch.args(self.default_jobs.then_some("--jobs=1"));
        // In a group of its own and uninterrupted, so that a Ctrl-C always finds the id to cancel.
        std::os::unix::process::CommandExt::process_group(&mut sbatch, 0);
        interrupt::uninterrupted(|| {
            let output = slurm(&mut sbatch)?;
            let job = Job::printed_in(&output).ok_or_else(|| {
                fault!("sbatch printed no job's id, so look for the job with squeue: {output}")
            })?;
            *self.job.lock().unwrap_or_else(PoisonError::into_inner) = Some(job.clone());
            Ok(job)
        })
    }

    /// Waits until every shard has its report, or the job has ended without some.
    fn wait(&self, job: &Job, grading: &Grading) {
        grading.emit(Event::Started {
            stage: "shards",
            steps: self.count,
        });
        let (mut done, mut asked_at) = (0, Instant::now());
        while done < self.count {
            std::thread::sleep(FILE_INTERVAL);
            let now_done = self.count - self.unfinished().len();
            grading.emit(Event::Stepped(now_done.saturating_sub(done)));
            done = now_done;
            if asked_at.elapsed() >= QUEUE_INTERVAL {
                asked_at = Instant::now();
                // A controller that does not answer says nothing about the job; one that forgot it does.
                let queued = job.ask("squeue", &["--noheader", "--format=%i", "--jobs"]);
                match queued {
                    Ok(jobs) if jobs.is_empty() => break,
                    Ok(_) => {}
                    Err(error) if error.to_string().contains("Invalid job id") => break,
                    Err(error) => grading.warn(
                        Topic::Cluster
                            .warning(format!("{error}; still waiting for job {}", job.id)),
                    ),
                }
            }
        }
        let ended_at = Instant::now();
        if !self.unfinished().is_empty() && !job.has_lost(&self.unfinished()) {
            grading.emit(Event::Note(
                "The job has ended; waiting for its reports to show on this machine.".into(),
            ));
            while !self.unfinished().is_empty() && ended_at.elapsed() < FILE_PATIENCE {
                std::thread::sleep(FILE_INTERVAL);
            }
        }
        grading.emit(Event::Finished);
    }

    fn failure(&self, index: usize) -> crate::Error {
        let log = self.folder.join(format!("{index}.log"));
        let end = text::excerpt(&fs::read(&log).unwrap_or_default(), 1000);
        fault!(
            "shard {index} did not finish in {MAX_SUBMISSIONS} tries; the same command submits only what is unfinished\n{}:\n{end}",
            log.display()
        )
    }
}

/// Each shard's report. Those that an earlier, interrupted command finished are not graded again.
pub fn grade(
    grading: &Grading,
    expected: &Report,
    sbatch: &[String],
) -> Result<Vec<(PathBuf, Report)>> {
    let shard = expected
        .shard
        .as_ref()
        .ok_or_else(|| usage!("--slurm needs a number of shards"))?;
    let (afresh, jobs) = (!grading.uses_cache(), grading.stated_jobs);
    let key = Key::default()
        .with_debug(&(shard, &expected.problems, afresh))
        .finish();
    let folder = grading.workspace.cache.root().join("slurm").join(key);
    fs::create_dir_all(&folder).writing(&folder)?;
    let (default_jobs, jobs) = (jobs.is_none(), jobs.unwrap_or(1) as u64);
    let memory = grading
        .problems
        .iter()
        .map(|problem| problem.allowance.limits.memory_mib)
        .max()
        .unwrap_or(0);
    let mut options = vec![format!("--cpus-per-task={jobs}")];
    if !sbatch.iter().any(|option| option.starts_with("--mem")) {
        options.extend(memory_request(
            jobs * (memory + OVERHEAD_MIB) + OVERHEAD_MIB,
        ));
    }
    options.extend_from_slice(sbatch);
    let array = JobArray {
        expected,
        count: shard.count,
        folder,
        default_jobs,
        job: Arc::default(),
    };
    let job = array.job.clone();
    interrupt::on_interrupt(move || {
        drop(
            job.lock()
                .map(|job| job.as_ref().map(|job| job.ask("scancel", &[]))),
        )
    });

    for _ in 0..MAX_SUBMISSIONS {
        let unfinished = array.unfinished();
        if !unfinished.is_empty() {
            let job = array.submit(&unfinished, &options)?;
            grading.emit(Event::Note(format!(
                "Submitted {} of {} shards as Slurm job {}.",
                unfinished.len(),
                array.count,
                job.id
            )));
            array.wait(&job, grading);
        }
    }
    if let Some(&index) = array.unfinished().first() {
        return Err(array.failure(index));
    }
    let shards: Result<Vec<_>> = (1..=array.count)
        .map(|index| array.report_path(index))
        .map(|path| Ok((path.clone(), Report::read(&path)?)))
        .collect();
    let _ = fs::remove_dir_all(&array.folder);
    let class_of = |report: &Report| report.shard.as_ref().map(|shard| shard.class.clone());
    match shards?
        .into_iter()
        .partition::<Vec<_>, _>(|(_, report)| class_of(report) == class_of(array.expected))
    {
        (shards, changed) if changed.is_empty() => Ok(shards),
        _ => Err(fault!(
            "the hand-ins changed while the shards were waiting; run the command again"
        )),
    }
}
