//! Gradescope's autograder. This file packs the zip that Gradescope builds it from, and [`submission`] is what the
//! grader in that zip does with one submission.

mod packages;
mod submission;
mod test_list;

use std::{
    collections::BTreeMap,
    fs,
    io::{Cursor, Write},
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
};

use elf::{ElfBytes, endian::AnyEndian};
use walkdir::WalkDir;
use zip::{ZipWriter, write::SimpleFileOptions};

use crate::{
    Workspace,
    course::{self, Course},
    course::{Assignment, Flags, is_chosen, late::Rate},
    error::{AtPath, Result, fault, refuse_all, usage},
    gradebook::open::open_course,
    grading::{Grading, Settings},
    judge::OVERHEAD_MIB,
    model::{Messages, Points, Topic, Visibility, Warning},
    problem::Problem,
    problem::suite::CourseChecker,
    text,
};

pub use submission::{check_tests, grade};

/// The staff's own script for installing things, which runs after ours.
const OWN_SETUP: &str = "gradescope-setup.sh";
const OWN_BINARY: &str = "/proc/self/exe";
/// The minor version of glibc in Gradescope's default image, Ubuntu 22.04.
const NEWEST_GLIBC: u32 = 35;

/// What to pack into the zip.
pub struct ZipRequest<'o> {
    pub root: &'o Path,
    pub assignment: Option<String>,
    pub problems: &'o [String],
    /// The `grader` to pack; the running one if `None`.
    pub binary: Option<&'o Path>,
    /// When students see the scored tests.
    pub visibility: Option<Visibility>,
    pub out: Option<&'o Path>,
}

/// The finished zip.
pub struct Packed {
    /// The assignment's reports folder, where the zip belongs.
    pub folder: PathBuf,
    pub bytes: Vec<u8>,
}

/// Refuses a binary that cannot start on Gradescope, and returns a warning for one that may not.
fn check_binary(path: &Path, bytes: &[u8]) -> Result<Option<Warning>> {
    let fix = "name the x86-64 release's binary with --binary";
    let file = ElfBytes::<AnyEndian>::minimal_parse(bytes).ok();
    let Some(file) = file.filter(|file| file.ehdr.e_machine == elf::abi::EM_X86_64) else {
        return Err(usage!(
            "{}: Gradescope runs only programs for x86-64 Linux; {fix}",
            path.display()
        ));
    };
    let section = file.section_header_by_name(".dynstr").ok().flatten();
    let names = section
        .and_then(|header| file.section_data(&header).ok())
        .map_or(&[][..], |(names, _)| names);
    let minor = |name: &[u8]| {
        str::from_utf8(name.strip_prefix(b"GLIBC_2.")?)
            .ok()?
            .split('.')
            .next()?
            .parse::<u32>()
            .ok()
    };
    let needed = names.split(|&byte| byte == 0).filter_map(minor).max();
    Ok(needed.filter(|&minor| minor > NEWEST_GLIBC).map(|minor| {
        Topic::Autograder.warning(format!("this grader needs glibc 2.{minor}, which Ubuntu 22.04 lacks; choose a newer base image on Gradescope, or {fix}"))
    }))
}

/// Joins arguments for a shell script.
fn quoted<'w>(arguments: impl IntoIterator<Item = &'w str>) -> Result<String> {
    shlex::try_join(arguments)
        .map_err(|cause| usage!("a problem's name cannot stand in a script: {cause}"))
}

/// The script that Gradescope runs once, when it builds the image.
fn setup_script(problems: &[&Problem], workspace: &Workspace) -> Result<String> {
    let has_reference = |problem: &&&Problem| {
        problem
            .staff_programs
            .solutions
            .iter()
            .any(|solution| solution.is_reference)
    };
    let proven = problems
        .iter()
        .filter(has_reference)
        .map(|problem| problem.name.as_str());
    Ok(include_str!("setup.sh")
        .replace(
            "@PACKAGES@",
            &quoted(packages::needed(problems, &workspace.languages))?,
        )
        .replace("@PYTHON_PACKAGES@", &quoted(packages::from_pypi(problems))?)
        .replace("@PROBLEMS@", &quoted(proven)?))
}

/// The script that Gradescope runs for each submission.
fn run_script(assignment: &Assignment, visibility: Visibility) -> Result<String> {
    let ignored = assignment
        .ignore_methods
        .iter()
        .flat_map(|name| ["--ignore-method", name]);
    let options = ["--visibility", visibility.word()]
        .into_iter()
        .chain(ignored)
        .chain(assignment.accept_outputs.then_some("--accept-outputs"));
    Ok(include_str!("run_autograder").replace("@OPTIONS@", &quoted(options)?))
}

/// The zip, as it is being written in memory.
struct Archive(ZipWriter<Cursor<Vec<u8>>>);

impl Archive {
    fn add(&mut self, name: &str, bytes: &[u8], is_program: bool) -> Result<()> {
        let options = SimpleFileOptions::default()
            .compression_level(Some(1))
            .unix_permissions(if is_program { 0o755 } else { 0o644 });
        let added = self
            .0
            .start_file(name, options)
            .and_then(|()| Ok(self.0.write_all(bytes)?));
        added.map_err(|cause| fault!("{name}: cannot put it in the zip: {cause}"))
    }

    /// Adds the programs that install the problems' environments, and the course's own environment with its lock file.
    /// A problem's lies in its folder.
    fn add_environments(&mut self, course: &Course, problems: &[&Problem]) -> Result<()> {
        let mut files = BTreeMap::new();
        for problem in problems {
            let Some(environment) = &problem.task.environment else {
                continue;
            };
            environment.installed()?;
            let (installer, lock) = (environment.installer()?, environment.lock_path());
            files.insert(
                format!("bin/{}", environment.kind.installer()),
                fs::read(&installer).reading(&installer)?,
            );
            let is_in = |folder: &Path| {
                environment
                    .path
                    .strip_prefix(folder)
                    .is_ok_and(|inner| !inner.starts_with(".."))
            };
            if course
                .environment
                .as_ref()
                .is_some_and(|file| course.root.join(file) == environment.path)
            {
                let name = |path: &Path| {
                    path.file_name()
                        .unwrap_or_default()
                        .to_string_lossy()
                        .into_owned()
                };
                let setting = format!(
                    "environment = {}\n",
                    toml::Value::from(name(&environment.path))
                );
                files.insert(format!("course/{}", course::FILE), setting.into());
                for path in [&environment.path, &lock] {
                    files.insert(
                        format!("course/{}", name(path)),
                        fs::read(path).reading(path)?,
                    );
                }
            } else if !is_in(&problem.folder) {
                return Err(usage!(
                    "{}: its environment lies outside its folder, and would be missing on Gradescope; move it there, or name it in {}",
                    problem.name,
                    course::FILE
                ));
            }
        }
        files
            .iter()
            .try_for_each(|(name, bytes)| self.add(name, bytes, name.starts_with("bin/")))
    }

    /// Adds a folder under `name`. Links are followed, since their targets will not exist on Gradescope.
    fn add_folder(&mut self, name: &str, folder: &Path) -> Result<()> {
        let entries = WalkDir::new(folder)
            .follow_links(true)
            .sort_by_file_name()
            .into_iter();
        for entry in entries.filter_entry(|entry| entry.file_name() != ".git") {
            let entry = entry.reading(folder)?;
            let (path, about) = (entry.path(), entry.path().metadata().reading(entry.path())?);
            let inner = Path::new(name).join(path.strip_prefix(folder).unwrap_or(path));
            let inner = inner
                .to_str()
                .ok_or("its name is not UTF-8")
                .reading(path)?;
            match about.is_dir() {
                true => self
                    .0
                    .add_directory(inner, SimpleFileOptions::default())
                    .writing(path)?,
                false => self.add(
                    inner,
                    &fs::read(path).reading(path)?,
                    about.mode() & 0o100 != 0,
                )?,
            }
        }
        Ok(())
    }
}

/// Tells the TA what to set on Gradescope, and what the autograder leaves out.
fn add_advice(problems: &[&Problem], assignment: &Assignment, messages: &mut Messages) {
    let points: Points = problems
        .iter()
        .flat_map(|problem| problem.scored_tiers())
        .map(|tier| Points::new(tier.points))
        .sum();
    let memory = problems
        .iter()
        .map(|problem| problem.allowance.limits.memory_mib)
        .max()
        .unwrap_or(0)
        + OVERHEAD_MIB;
    messages.lines.push(format!(
        "It grades {}. On Gradescope, set the autograder's points to {points}, and give its container {memory} MiB of memory or more.",
        text::listed(problems.iter().map(|problem| &problem.name))
    ));
    messages.lines.push(format!("It installs the languages, but no package such as numpy; put such commands in {OWN_SETUP}. It holds the answers, so keep it from students."));
    let rubrics = problems
        .iter()
        .filter_map(|problem| problem.info(|_| true).rubric_left_out());
    messages.warnings.extend(
        rubrics.map(|note| {
            Topic::Autograder.warning(format!("{note} Turn on manual grading for that."))
        }),
    );
    messages
        .warnings
        .extend((assignment.late.rate != Rate::None).then(|| {
            Topic::Autograder.warning(
                "it takes off nothing for lateness; set the deadline and any penalty on Gradescope",
            )
        }));
}

/// The workspace's problems, with the tests of their suites listed. Only a run of the reference tells those tests and
/// their weights.
fn with_tests(workspace: &Workspace) -> Result<Vec<Problem>> {
    let mut problems = workspace.problems.iter();
    if problems.all(|problem| problem.task.suite().is_none() && problem.task.environment.is_none())
    {
        return Ok(workspace.problems.clone());
    }
    let settings = Settings {
        runs_students: false,
        ..Settings::for_library(Path::new(OWN_BINARY))
    };
    Ok(Grading::new(workspace, settings)?.problems)
}

/// A message if the suite is an autograder. It needs `/autograder` for itself, so it cannot run inside another.
fn own_autograder(problem: &Problem) -> Option<String> {
    let checker = problem.task.suite()?.framework.course_checker()?;
    (*checker == CourseChecker::Gradescope).then(|| {
        format!(
            "{}: its suite/ is a Gradescope autograder already; upload that, or name the `framework` of its tests under [suite]",
            problem.name
        )
    })
}

/// A message if a suite comes with a Gradescope runner that holds results back from students. We do not run that
/// script, so its setting would be lost unnoticed.
fn runners_visibility(problem: &Problem) -> Option<String> {
    let setting = crate::text::pattern(r#"\bvisibility\s*=\s*["'](hidden|after_\w+)"#);
    problem.task.suite()?.files.iter().find_map(|file| {
        let text = crate::text::decode(&file.bytes);
        if !text.contains("JSONTestRunner") {
            return None;
        }
        let found = setting.captures(&text)?;
        Some(format!(
            "{}: suite/{} shows results as `{}`, and is not run; add --visibility {2}, or another",
            problem.name, file.name, &found[1]
        ))
    })
}

impl ZipRequest<'_> {
    /// Packs the grader, the scripts and the assignment's problems.
    pub fn pack(self, messages: &mut Messages) -> Result<Packed> {
        let course = open_course(self.root, self.out)?;
        let flags = Flags {
            assignment: self.assignment,
            problems: self.problems.to_vec(),
            ..Flags::default()
        };
        let assignment = course.find(&flags.query())?;
        let mut workspace = Workspace::of_assignment(&course, &assignment, None)?;
        (workspace.problems).retain(|problem| is_chosen(self.problems, &problem.name));
        refuse_all(
            workspace
                .problems
                .iter()
                .filter_map(own_autograder)
                .collect(),
        )?;
        let listed = with_tests(&workspace)?;
        let problems = Vec::from_iter(&listed);
        refuse_all(
            problems
                .iter()
                .filter_map(|problem| problem.staff_programs.unfinished.clone())
                .collect(),
        )?;
        if self.visibility.is_none() {
            refuse_all(listed.iter().filter_map(runners_visibility).collect())?;
        }
        let binary_path = self.binary.unwrap_or(Path::new(OWN_BINARY));
        let binary = fs::read(binary_path).reading(binary_path)?;
        messages
            .warnings
            .extend(check_binary(binary_path, &binary)?);

        let mut archive = Archive(ZipWriter::new(Cursor::default()));
        archive.add(
            "setup.sh",
            setup_script(&problems, &workspace)?.as_bytes(),
            true,
        )?;
        archive.add(
            "run_autograder",
            run_script(&assignment, self.visibility.unwrap_or(Visibility::Visible))?.as_bytes(),
            true,
        )?;
        archive.add("grader", &binary, true)?;
        let tests = test_list::text_of(&listed)?;
        archive.add(
            &format!("course/{}", test_list::FILE),
            tests.as_bytes(),
            false,
        )?;
        if self.root.join(OWN_SETUP).exists() {
            archive.add(
                OWN_SETUP,
                text::read(&self.root.join(OWN_SETUP))?.as_bytes(),
                true,
            )?;
        }
        archive.add_environments(&course, &problems)?;
        for problem in &problems {
            archive.add_folder(
                &format!("course/problems/{}", problem.name),
                &problem.folder,
            )?;
        }
        if self.root.join("languages").is_dir() {
            archive.add_folder("course/languages", &self.root.join("languages"))?;
        }
        add_advice(&problems, &assignment, messages);
        let bytes = archive
            .0
            .finish()
            .map_err(|cause| fault!("cannot make the zip: {cause}"))?;
        Ok(Packed {
            folder: course.reports(&assignment.name, self.out),
            bytes: bytes.into_inner(),
        })
    }
}
