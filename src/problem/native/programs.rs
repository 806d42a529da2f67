//! Reads the staff's code in a problem's folder: its tools, its driver, its `lib/` and its solutions.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};

use crate::{
    error::{AtPath, Result, usage},
    languages::file_kinds,
    problem::{
        Expectation, File, LibFile, Problem, Solution, Tool,
        files::{files_under, is_note_or_header, named_file, read_folder, sorted_entries},
    },
};

/// Reads the tool called `<stem>.<extension>` in the folder, if there is one, together with the headers beside it.
fn read_tool(folder: &Path, stem: &str) -> Result<Option<Tool>> {
    match &named_file(folder, stem)[..] {
        [] => Ok(None),
        [path] => Tool::read(path).and_then(with_headers).map(Some),
        [first, second, ..] => Err(usage!(
            "{} and {} could both be the {stem}; keep one",
            first.display(),
            second.display()
        )),
    }
}

/// Adds to a single-file tool the headers in its folder, such as `testlib.h`.
fn with_headers(mut tool: Tool) -> Result<Tool> {
    let files = match tool.path.parent() {
        Some(folder) if tool.path.is_file() => files_under(folder)?,
        _ => Vec::new(),
    };
    for (name, path) in files {
        if file_kinds::is_header(&name) {
            tool.files.push(File {
                name,
                bytes: fs::read(&path).reading(&path)?,
            });
        }
    }
    Ok(tool)
}

/// Reads `tools/`, `driver/`, `lib/` and `solutions/` into the problem. `expected` has the results that `[solutions]`
/// states.
pub(super) fn read_programs(
    problem: &mut Problem,
    mut expected: BTreeMap<String, Expectation>,
) -> Result<()> {
    let tools = problem.folder.join("tools");
    problem.staff_programs.generator = read_tool(&tools, "generator")?;
    problem.staff_programs.validators = read_tool(&tools, "validator")?.into_iter().collect();
    problem.staff_programs.drawer = read_tool(&tools, "draw")?;
    problem.judging.checker_tools = problem
        .judging
        .checker_tools
        .drain(..)
        .map(with_headers)
        .collect::<Result<_>>()?;
    problem
        .judging
        .checker_tools
        .extend(read_tool(&tools, "interactor")?);
    problem.task.driver = read_folder(&problem.folder.join("driver"))?;
    if !problem.task.driver.is_empty() && problem.task.interface().is_some() {
        return Err(usage!(
            "{}: a driver of your own stands in place of the [interface]; keep one",
            problem.folder.join("driver").display()
        ));
    }
    problem.task.lib = read_folder(&problem.folder.join("lib"))?
        .into_iter()
        .map(|file| LibFile {
            file,
            include: None,
        })
        .collect();

    let folder = problem.folder.join("solutions");
    let mut references = named_file(&folder, "reference");
    let is_reference = |path: &PathBuf| {
        path.file_name()
            .is_some_and(|name| name.to_string_lossy().starts_with("reference"))
    };
    references.extend(
        sorted_entries(&folder)?
            .into_iter()
            .filter(|path| path.is_dir() && is_reference(path)),
    );
    // A folder is one solution if it is a reference, or if `[solutions]` lists it.
    let whole = |(name, path): (String, PathBuf)| {
        let mut above = name.match_indices('/').map(|(end, _)| &name[..end]);
        let found = above.find(|above| {
            expected.contains_key(*above) || references.contains(&folder.join(above))
        });
        found.map_or((name.clone(), path), |above| {
            (above.to_owned(), folder.join(above))
        })
    };
    let files = files_under(&folder)?.into_iter();
    for (name, path) in BTreeMap::from_iter(
        files
            .map(whole)
            .filter(|(name, _)| !is_note_or_header(name)),
    ) {
        let expectation = expected.remove(&name).unwrap_or(Expectation::FullMarks);
        problem.staff_programs.solutions.push(Solution {
            is_reference: references.contains(&path),
            sets_time_limit: false,
            entry: None,
            tool: with_headers(Tool::read(&path)?)?,
            expectations: vec![expectation],
            name,
        });
    }
    problem.staff_programs.lost_solutions = expected.into_keys().collect();
    Ok(())
}
