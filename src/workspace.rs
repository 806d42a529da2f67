//! Loads the folder that the grader works in: its problems, its languages and its cache.

use std::{
    fs::{self, File},
    io::Read,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use flate2::read::GzDecoder;

use crate::{
    cache::{Cache, Key},
    course::{Assignment, Course, REPORTS},
    error::{AtPath, Error, Result, fault, refuse_all, suggest, usage},
    file_name::{extension, stem},
    languages::Languages,
    model::MIB,
    problem::Environment,
    problem::{self, Loading, Problem},
    submission::{Claim, Reader},
};

const BUILT_IN: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/problems.tar.gz"));
const MAX_PACKAGE_MIB: u64 = 8192;

/// A folder with a `problems/` in it, loaded. Without that folder, the built-in problems are used.
pub struct Workspace {
    pub(crate) root: PathBuf,
    pub(crate) cache: Arc<Cache>,
    pub(crate) languages: Languages,
    /// The selected problems, ordered by name.
    pub(crate) problems: Vec<Problem>,
    /// What each problem expects of a hand-in. Problems that are not selected are here too, so that their files are not
    /// taken for a selected one's.
    pub(crate) claims: Vec<Claim>,
}

/// The files of the built-in problems, named from `problems/` down.
pub(crate) fn built_in_files() -> Result<Vec<problem::File>> {
    packed_files(BUILT_IN)
}

/// The files of an archive that `build.rs` has packed into the binary.
pub(crate) fn packed_files(packed: &[u8]) -> Result<Vec<problem::File>> {
    let read = |entry: std::io::Result<tar::Entry<_>>| {
        let (mut entry, mut bytes) = (entry?, Vec::new());
        entry.read_to_end(&mut bytes)?;
        Ok(problem::File {
            name: entry.path()?.display().to_string(),
            bytes,
        })
    };
    let mut archive = tar::Archive::new(GzDecoder::new(packed));
    let files = archive
        .entries()
        .and_then(|entries| entries.map(read).collect::<std::io::Result<_>>());
    files.map_err(|cause| {
        fault!("the built-in files are damaged: {cause}; install the grader again")
    })
}

/// Unpacks a zipped package into the cache, under the name that its file has.
fn unpack_package(cache: &Cache, name: &str, path: &Path) -> Result<PathBuf> {
    let hash = File::open(path)
        .and_then(|file| Ok(blake3::Hasher::new().update_reader(file)?.finalize()))
        .reading(path)?;
    let folder = cache.folder(&Key::default().with(name).with(hash.as_bytes()).finish(), true, |folder| {
        let broken = |cause| {
            usage!("{}: this package cannot be unpacked: {cause}; put its folder in problems/ instead", path.display())
        };
        let mut archive = zip::ZipArchive::new(File::open(path).reading(path)?).map_err(broken)?;
        if archive.decompressed_size().is_some_and(|size| size > (MAX_PACKAGE_MIB * MIB).into()) {
            return Err(usage!(
                "{}: it unpacks to more than {MAX_PACKAGE_MIB} MiB; put its folder in problems/ instead",
                path.display()
            ));
        }
        archive.extract_unwrapped_root_dir(folder.join(name), zip::read::root_dir_common_filter).map_err(broken)
    })?;
    Ok(folder.join(name))
}

/// Each problem's name, and its folder or archive.
fn find_problems(root: &Path, cache: &Cache) -> Result<Vec<(String, PathBuf)>> {
    let mut folder = root.join("problems");
    if !folder.exists() {
        folder = cache.folder(env!("GRADER_PROBLEMS"), true, |folder| {
            built_in_files()?.iter().try_for_each(|file| {
                crate::cache::write_file(&folder.join(&file.name), &file.bytes)
            })
        })?;
    }
    let mut found = Vec::new();
    for entry in fs::read_dir(&folder).reading(&folder)?.flatten() {
        let (name, path) = (
            entry.file_name().to_string_lossy().into_owned(),
            entry.path(),
        );
        if name.starts_with('.') || name == "__MACOSX" {
            continue;
        } else if path.is_dir() {
            found.push((name, path));
        } else if ["zip", "kpp"].contains(&extension(&name)) && !folder.join(stem(&name)).is_dir() {
            found.push((stem(&name).to_owned(), path));
        }
    }
    found.sort();
    if let Some([(name, first), (_, second)]) = found.windows(2).find(|pair| pair[0].0 == pair[1].0)
    {
        return Err(usage!(
            "{} and {} could both be {name}; keep one",
            first.display(),
            second.display()
        ));
    } else if found.is_empty() {
        return Err(usage!(
            "{}: there is no problem here; make one with `grader new NAME`, or `grader init`",
            folder.display()
        ));
    }
    Ok(found)
}

/// Refuses to ignore a method that is no query of any of the problems.
fn check_ignored_methods(problems: &[Problem], loading: &Loading) -> Result<()> {
    let interfaces = problems.iter().flat_map(|problem| problem.task.interface());
    let queries: Vec<&String> = interfaces
        .flat_map(|interface| interface.queries())
        .map(|method| &method.name)
        .collect();
    if let Some(name) = loading
        .ignored_methods
        .iter()
        .find(|name| !queries.contains(name))
    {
        return Err(usage!(
            "{}cannot ignore {name}: only a method that returns something can be left out; {}",
            loading.ignored_at,
            suggest(name, &queries)
        ));
    }
    Ok(())
}

impl Workspace {
    /// Loads all problems of the workspace at `root`, and lists all that is wrong with them in one go.
    pub fn open(root: &Path) -> Result<Self> {
        Self::select(root, &[], &Loading::default())
    }

    /// Opens only the cache and the languages.
    pub(crate) fn without_problems(root: &Path) -> Result<Self> {
        Ok(Self {
            root: root.to_owned(),
            cache: Cache::open(root)?.into(),
            languages: Languages::load(&root.join("languages"))?,
            problems: Vec::new(),
            claims: Vec::new(),
        })
    }

    /// Loads the problems with these names, or all of them if `names` is empty.
    pub(crate) fn select(root: &Path, names: &[String], loading: &Loading) -> Result<Self> {
        let Self {
            cache, languages, ..
        } = Self::without_problems(root)?;
        let found = find_problems(root, &cache)?;
        let known: Vec<&String> = found.iter().map(|(name, _)| name).collect();
        let names: Vec<&str> = names
            .iter()
            .map(|name| name.trim_start_matches("problems/").trim_end_matches('/'))
            .collect();
        let unknown = names
            .iter()
            .filter(|name| known.iter().all(|known| known != *name));
        refuse_all(
            unknown
                .map(|name| {
                    format!(
                        "{}there is no problem called {name} in problems/; {}",
                        loading.problems_at,
                        suggest(name, &known)
                    )
                })
                .collect(),
        )?;

        let (mut problems, mut findings) = (Vec::new(), Vec::new());
        for (name, path) in found
            .iter()
            .filter(|(name, _)| names.is_empty() || names.contains(&name.as_str()))
        {
            let folder = if path.is_dir() {
                Ok(path.clone())
            } else {
                unpack_package(&cache, name, path)
            };
            match folder.and_then(|folder| Problem::load(&folder, loading, &cache)) {
                Ok(problem) => problems.push(problem),
                Err(Error::Usage(finding)) => findings.push(finding),
                Err(fault) => return Err(fault),
            }
        }
        if let Some(file) = Course::read(root)?.environment {
            let environment = Environment::read(root.join(file))?;
            for problem in &mut problems {
                problem
                    .task
                    .environment
                    .get_or_insert_with(|| environment.clone());
            }
        }
        findings.extend(
            problems
                .iter()
                .flat_map(|problem| languages.findings_on(problem)),
        );
        refuse_all(findings)?;
        check_ignored_methods(&problems, loading)?;
        let claims = found
            .into_iter()
            .map(|(problem, path)| {
                let (wanted, methods) = Problem::wanted_in(&path);
                Claim {
                    files: problem::suite::expected_names(&path),
                    hand_in: Problem::hand_in_of(&path),
                    problem,
                    wanted,
                    methods,
                }
            })
            .collect();
        Ok(Self {
            root: root.to_owned(),
            cache,
            languages,
            problems,
            claims,
        })
    }

    /// The workspace with one assignment's problems, loaded under that assignment's rules.
    pub(crate) fn of_assignment(
        course: &Course,
        assignment: &Assignment,
        time_limit: Option<Duration>,
    ) -> Result<Self> {
        let loading = Loading {
            without_cases: false,
            ignored_methods: assignment.ignore_methods.clone(),
            time_limit,
            problems_at: assignment.at("problems"),
            ignored_at: assignment.at("ignore_methods"),
        };
        let mut workspace = Self::select(&course.root, &assignment.problems, &loading)?;
        if assignment.problems.is_empty() {
            let own = course.unassigned(
                workspace
                    .problems
                    .iter()
                    .map(|problem| problem.name.clone()),
            );
            workspace
                .problems
                .retain(|problem| own.contains(&problem.name));
        }
        Ok(workspace)
    }

    /// A reader of hand-ins, with a scratch folder for what it unpacks.
    pub(crate) fn reader(&self) -> Result<Reader<'_>> {
        Ok(Reader {
            languages: &self.languages,
            scratch: self.cache.temporary()?,
            zone: jiff::tz::TimeZone::system(),
            reads_any_text: false,
            stated: self
                .problems
                .iter()
                .flat_map(|problem| &problem.task.hand_in)
                .collect(),
        })
    }

    /// The places that hold answers, hand-ins and reports, including those that links lead to. The iterator is lazy,
    /// since only some kinds of sandbox need the list.
    pub(crate) fn staff_folders(&self) -> impl Iterator<Item = PathBuf> {
        let all = || {
            let own = [".", ".grader", "submissions", REPORTS].map(|name| self.root.join(name));
            let walk = walkdir::WalkDir::new(self.root.join("problems")).follow_links(true);
            let links = walk
                .into_iter()
                .flatten()
                .map(|entry| entry.into_path())
                .filter(|path| path.is_symlink());
            // A library may be linked from where the system keeps it.
            let links = links.filter(|link| {
                link.canonicalize()
                    .is_ok_and(|real| !real.starts_with("/usr"))
            });
            let assignments = Course::read(&self.root).unwrap_or_default().assignments;
            let downloads = assignments
                .into_iter()
                .flat_map(|assignment| assignment.hand_ins);
            Vec::from_iter(
                own.into_iter()
                    .chain(links)
                    .chain(downloads.map(|path| self.root.join(path))),
            )
        };
        std::iter::once_with(all).flatten()
    }

    /// Fails if a problem has no folder of its own to write into, because it is built in or an archive.
    pub(crate) fn refuse_built_in(&self) -> Result<()> {
        match self
            .problems
            .iter()
            .find(|problem| problem.folder.starts_with(self.cache.root()))
        {
            Some(_) if !self.root.join("problems").exists() => Err(usage!(
                "the built-in problems cannot be changed; write them out with `grader init`"
            )),
            Some(problem) => Err(usage!(
                "problems/{} is an archive, which cannot be changed; unpack it",
                problem.name
            )),
            None => Ok(()),
        }
    }
}

/// The folders that no program may be able to read.
pub(crate) fn private_folders(root: &Path, problems: &[Problem]) -> Vec<PathBuf> {
    let problems = problems.iter().map(|problem| problem.folder.clone());
    [root.join(".")]
        .into_iter()
        .chain(std::env::home_dir())
        .chain(problems)
        .flat_map(fs::canonicalize)
        .collect()
}
