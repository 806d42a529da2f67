//! `grader similar`: gathers a class and earlier ones, has their work compared, and adds what else is known of each pair.

mod authors;
mod evidence;

use std::path::{Path, PathBuf};

use crate::{
    Workspace,
    course::{Assignment, Course, Flags},
    error::{Result, usage},
    gradebook::{
        inputs,
        open::{AssignmentGrades, open_course},
    },
    grading::selector_for,
    languages::starter,
    model::{REPORT_FORMAT, Similar, SimilarOn, SimilarPair, Source, Topic, Warning},
    problem::{Loading, Problem, interface::spellings},
    similarity::{Comparison, Given, Text, Work, clusters},
    submission::{self, Reader, Selector},
    text,
};
use authors::Author;
use evidence::ClassMistakes;

/// Without `--min`, so many pairs are listed for each problem beside the flagged ones, if they have this similarity.
const USUAL_PAIRS: (usize, f32) = (20, 0.25);
/// For each problem, so many pairs are shown side by side.
const MAX_SHOWN: usize = 100;

/// The arguments of `grader similar`.
pub struct SimilarRequest {
    pub flags: Flags,
    /// The downloads of earlier classes.
    pub past: Vec<PathBuf>,
    pub starters: Vec<PathBuf>,
    pub all_files: bool,
    /// The similarity from which every pair is listed, if `--min` was given.
    pub least: Option<f32>,
    pub out: Option<PathBuf>,
}

/// Rounds to four decimals. Three would make ties of pairs that differ.
fn rounded(share: f32) -> f64 {
    (f64::from(share) * 1e4).round() / 1e4
}

/// The code that every student was given with the problem, which does not count as a match.
fn files_given(workspace: &Workspace, problem: &Problem) -> Result<Vec<Text>> {
    let text = |Source { name, text }| {
        let grammar = workspace
            .languages
            .of_source(&name)
            .and_then(|language| language.grammar());
        Text::new(name, text, grammar)
    };
    Ok(starter::given_to_all(problem, &workspace.languages)?
        .into_iter()
        .map(text)
        .collect())
}

/// The names by which the problem calls into a hand-in.
fn entry_points(problem: &Problem) -> Vec<String> {
    let task = &problem.task;
    let methods = task
        .interface()
        .into_iter()
        .flat_map(|interface| &interface.methods);
    let mut entry_points = Vec::from_iter(methods.flat_map(|method| spellings(&method.name)));
    entry_points.extend(problem.wanted().class().map(String::from));
    let drivers = task
        .driver
        .iter()
        .map(|file| String::from_utf8_lossy(&file.bytes));
    for caller in drivers.chain(
        task.suite()
            .into_iter()
            .flat_map(|suite| suite.test_texts().map(|(_, text)| text)),
    ) {
        entry_points.extend(text::words(&caller).map(String::from));
    }
    // A notebook's functions are called by its tests, of which otter's are no cells.
    for file in task
        .notebooks()
        .iter()
        .flat_map(|notebooks| &notebooks.private)
    {
        let text = String::from_utf8_lossy(&file.bytes).replace("\\n", " ");
        entry_points.extend(text::words(&text).map(String::from));
    }
    entry_points
}

/// Compares all hand-ins on one problem, or with `None` those that are for no problem, and adds the pairs to `found`.
fn compare_on(
    problem: Option<&Problem>,
    authors: &[Author],
    given: &Given,
    request: &SimilarRequest,
    mistakes: &ClassMistakes,
    found: &mut Similar,
) {
    let name = problem.map(|problem| problem.name.clone());
    let with_work = authors.iter().map(|author| {
        (
            author,
            Work {
                files: author.files_for(name.as_deref()),
                is_past: author.is_past,
                group: author.group.as_deref(),
            },
        )
    });
    let (with_work, without): (Vec<_>, Vec<_>) =
        with_work.partition(|(_, work)| !work.files.is_empty());
    let (authors, works): (Vec<&Author>, Vec<Work>) = with_work.into_iter().unzip();
    let hand_ins = works.iter().filter(|work| !work.is_past).count();
    if hand_ins == 0 {
        return;
    }
    let prefix = name
        .as_ref()
        .map(|name| format!("{name}: "))
        .unwrap_or_default();
    let left_out = Vec::from_iter(
        without
            .iter()
            .filter(|(author, _)| !author.is_past)
            .map(|(author, _)| author.label()),
    );
    if name.is_some() && !left_out.is_empty() {
        found.warnings.push(Topic::NotCompared.warning(format!(
            "{prefix}no file was found for it, and so none compared, from {}",
            text::listed(left_out)
        )));
    }
    let comparison = Comparison::of(&works, given, request.least.unwrap_or(USUAL_PAIRS.1));
    let (mut others, mut shown) = (0, 0);
    for pair in &comparison.pairs {
        others += usize::from(!pair.is_flagged);
        if !pair.is_flagged && request.least.is_none() && others > USUAL_PAIRS.0 {
            continue;
        }
        let is_shown = shown < MAX_SHOWN && (pair.is_flagged || others <= USUAL_PAIRS.0);
        shown += usize::from(is_shown);
        let sides = pair.works.map(|work| (authors[work], &works[work]));
        found.pairs.push(SimilarPair {
            problem: name.clone(),
            students: sides.map(|(author, _)| author.id.clone()),
            // The score never quite reaches 1, since every work has some weight that matches nothing.
            similarity: match sides[0].1.is_identical_to(sides[1].1) && pair.similarity > 0.0 {
                true => 1.0,
                false => rounded(pair.similarity),
            },
            flagged: pair.is_flagged,
            evidence: is_shown.then(|| {
                Box::new(mistakes.evidence(
                    name.as_deref(),
                    sides,
                    &comparison.tiles(pair),
                    comparison.starter_in(pair),
                ))
            }),
        });
    }
    let excused = comparison
        .pairs
        .iter()
        .filter(|pair| !pair.is_flagged && pair.similarity >= comparison.threshold)
        .count();
    let causes = "The task may be small, or they were given code that --starter should name, or they have one source";
    if comparison.is_mostly_alike() {
        found.warnings.push(Topic::ManyAlike.warning(format!(
            "{prefix}most hand-ins have a close match, so a copy may not stand out. {causes}"
        )));
    } else if excused > 0 {
        found.warnings.push(Topic::ManyAlike.warning(format!("{prefix}{} very alike but not flagged, since what is shared is short or many have it. {causes}", text::count(excused, "pair"))));
    }
    let ids = |cluster: Vec<usize>| {
        cluster
            .into_iter()
            .map(|work| authors[work].id.clone())
            .collect()
    };
    found.problems.push(SimilarOn {
        problem: name,
        hand_ins,
        past_hand_ins: works.len() - hand_ins,
        threshold: rounded(comparison.threshold),
        closest: comparison.closest.into(),
        clusters: clusters(&comparison.pairs).into_iter().map(ids).collect(),
    });
}

/// The files that `--starter` names.
fn read_starters(root: &Path, request: &SimilarRequest, reader: &Reader) -> Result<Vec<Text>> {
    let mut starters = Vec::new();
    for path in &request.starters {
        let before = starters.len();
        starters.extend(
            submission::read_one(reader, &root.join(path))?
                .files
                .iter()
                .flat_map(|file| authors::read(file, reader))
                .flatten(),
        );
        if starters.len() == before {
            return Err(usage!(
                "--starter {}: there is no source file here; name the code that everyone was given",
                path.display()
            ));
        }
    }
    Ok(starters)
}

/// The class's hand-ins, followed by those in the downloads of earlier classes.
fn read_authors(
    (course, assignment): (&Course, &Assignment),
    past: &[PathBuf],
    reader: &Reader,
    selector: &Selector,
    warnings: &mut Vec<Warning>,
) -> Result<Vec<Author>> {
    let downloads = inputs::read_downloads(course, assignment, reader, selector)?;
    let mut roster = inputs::read_roster(course, assignment)?;
    let class = super::enrol::enrol(&downloads, roster.as_mut())?;
    let mut authors = Author::read_all(class.students, None, reader, selector, warnings);
    for path in past {
        if course.lists(&assignment.hand_ins, path) {
            return Err(usage!(
                "--past {}: that is this class; name an earlier one's download",
                path.display()
            ));
        }
        let download = submission::read_class(reader, selector, &course.root.join(path))?;
        let students = super::enrol::enrol(std::slice::from_ref(&download), None)?.students;
        authors.extend(Author::read_all(
            students,
            Some(&download.name),
            reader,
            selector,
            warnings,
        ));
    }
    Ok(authors)
}

/// The assignment that the command line means, with its grades if it has any.
fn open_assignment(root: &Path, request: &SimilarRequest) -> Result<AssignmentGrades> {
    let (flags, out) = (&request.flags, request.out.as_deref());
    let course = open_course(root, out)?;
    let stated = match course.find(&flags.query()) {
        // Hand-ins of no assignment can be compared too.
        Err(_) if flags.assignment.is_none() && !flags.hand_ins.is_empty() => {
            let mut blank = course.blank_default();
            blank.problems = flags.problems.clone();
            blank
        }
        found => found?,
    };
    let (assignment, _) = flags.laid_over(&course, &stated);
    AssignmentGrades::load(course, assignment, out)
}

/// Compares the class's hand-ins. Returns what it found, and the folder that the files belong in. It runs nothing, and
/// changes no grade.
pub fn find(root: &Path, request: &SimilarRequest) -> Result<(Similar, PathBuf)> {
    let flags = &request.flags;
    let AssignmentGrades {
        course,
        assignment,
        folder: out,
        class: standing,
    } = open_assignment(root, request)?;
    let workspace = match request.all_files {
        true => Workspace::without_problems(root)?,
        false => Workspace::select(
            root,
            &assignment.problems,
            &Loading {
                without_cases: true,
                ..Loading::default()
            },
        )?,
    };
    let reader = Reader {
        zone: assignment.late.zone.clone(),
        reads_any_text: request.all_files,
        ..workspace.reader()?
    };
    let selector = selector_for(&workspace);
    let mut found = Similar {
        format: REPORT_FORMAT,
        ..Similar::default()
    };

    let authors = read_authors(
        (&course, &assignment),
        &request.past,
        &reader,
        &selector,
        &mut found.warnings,
    )?;
    found.labels = authors
        .iter()
        .map(|author| (author.id.clone(), author.label()))
        .collect();
    let starters = read_starters(root, request, &reader)?;

    let is_graded = |class: &&crate::Report| {
        class.problems.iter().any(|graded| {
            assignment
                .hand_ins
                .iter()
                .all(|path| course.lists(&graded.downloads(), path))
        })
    };
    let mistakes = ClassMistakes::new(standing.as_ref().filter(is_graded));
    for problem in workspace
        .problems
        .iter()
        .filter(|problem| crate::course::is_chosen(&flags.problems, &problem.name))
        .map(Some)
        .chain([None])
    {
        let own = problem.map_or(Ok(Vec::new()), |problem| files_given(&workspace, problem))?;
        let given = Given {
            files: own.iter().chain(&starters).collect(),
            entries: problem.map(entry_points).unwrap_or_default(),
        };
        compare_on(problem, &authors, &given, request, &mistakes, &mut found);
    }
    if found
        .problems
        .iter()
        .all(|on| on.hand_ins + on.past_hand_ins < 2)
    {
        let more = if request.all_files {
            ""
        } else {
            ", or add --all-files to compare any text"
        };
        return Err(usage!(
            "there are no two hand-ins with source files for one problem; name the class's folder or download{more}"
        ));
    }
    found
        .pairs
        .sort_by(|a, b| b.similarity.total_cmp(&a.similarity));
    Ok((found, out))
}
