//! Finds a hand-in's notebooks for nbgrader's or otter's assignment. A notebook is known by its cells, since students
//! and platforms rename files.

use std::collections::HashSet;

use super::{
    Candidate, Found, Search, listed,
    suite::{describe_replaced, language_of},
};
use crate::{
    file_name::{base_name, unnumbered},
    model::{Program, Source},
    notebook::{Alignment, Cell, Template, is_notebook, script::Script},
    problem::{notebooks::Notebooks, suite::Suite},
    source::{Graph, SourceFile},
    submission::{RequiredResult, Work},
};

/// A notebook with a smaller share of the staff's cells may be for another assignment.
const LEAST_LIKENESS: f64 = 1.0 / 3.0;

/// One of the hand-in's notebooks.
struct HandedNotebook<'s> {
    file: &'s SourceFile<'s>,
    cells: Vec<Cell>,
}

impl HandedNotebook<'_> {
    /// How well it fits a notebook of the staff's: first by its cells, and then by its name.
    fn fit(&self, template: &Template) -> (f64, bool) {
        let has_name = unnumbered(base_name(&self.file.name)).eq_ignore_ascii_case(&template.name);
        (Alignment::new(template, &self.cells).likeness(), has_name)
    }

    fn has_the_text_of(&self, other: &Self) -> bool {
        let [own, others] =
            [self, other].map(|notebook| notebook.cells.iter().map(|cell| &cell.source));
        own.eq(others)
    }
}

/// Whether a magic or a shell command of the notebook has a module's name, as `%run utils` does.
fn is_named_in_magic(module: &SourceFile, notebook: &SourceFile) -> bool {
    let cells = Script::read(&notebook.text).unwrap_or_default().cells;
    let code = cells.iter().filter(|cell| cell.has_code());
    let script_lines = HashSet::<&str>::from_iter(notebook.text.lines());
    let mut magics = code
        .flat_map(|cell| cell.source.lines())
        .filter(|line| !script_lines.contains(line));
    !is_notebook(&module.name) && magics.any(|line| line.contains(module.module()))
}

/// Keeps the items that pass the test, unless none does.
fn prefer<T>(items: &mut Vec<T>, test: impl Fn(&T) -> bool) {
    if items.iter().any(&test) {
        items.retain(test);
    }
}

impl<'s> Search<'s> {
    /// The notebooks that could each be the student's version of this one of the staff's.
    fn versions_of<'n>(
        &self,
        template: &Template,
        handed: &'n [HandedNotebook<'s>],
    ) -> Vec<&'n HandedNotebook<'s>> {
        let problems = self
            .selector
            .selected
            .iter()
            .filter_map(|problem| problem.task.notebooks());
        let rivals = Vec::from_iter(problems.flat_map(|notebooks| &notebooks.templates));
        let available = self.available_sources();
        let mut versions = Vec::from_iter(handed.iter().filter(|notebook| {
            let fit = notebook.fit(template);
            let is_plainly_it =
                fit.0 > 1.0 - LEAST_LIKENESS && !self.names_other_problem(notebook.file.folder());
            (available.contains(&notebook.file) || is_plainly_it)
                && rivals
                    .iter()
                    .all(|rival| std::ptr::eq(*rival, template) || notebook.fit(rival) <= fit)
        }));
        prefer(&mut versions, |notebook| {
            self.named.contains(&notebook.file.name)
        });
        prefer(&mut versions, |notebook| available.contains(&notebook.file));
        prefer(&mut versions, |notebook| {
            Alignment::new(template, &notebook.cells).has_work()
        });
        prefer(&mut versions, |notebook| {
            notebook.fit(template).0 >= LEAST_LIKENESS
        });
        let mut distinct = Vec::<&HandedNotebook>::new();
        for notebook in versions {
            if distinct
                .iter()
                .all(|other| !other.has_the_text_of(notebook))
            {
                distinct.push(notebook);
            }
        }
        distinct
    }

    /// Adds the modules that the notebooks import or run to their candidate.
    fn add_modules(&self, suite: &'s Suite, candidate: &mut Candidate<'s>) {
        let (notebooks, graph) = (
            candidate.sources.clone(),
            Graph::new(&self.contents.sources),
        );
        let root = notebooks[0].folder();
        let started = graph.select(|module| {
            notebooks
                .iter()
                .any(|notebook| is_named_in_magic(module, notebook))
        });
        let needed = graph.with_needed([notebooks.clone(), started].concat());
        for module in needed.into_iter().filter(|file| !is_notebook(&file.name)) {
            if self.is_edited_staff_file(suite, module, &notebooks) {
                candidate.require(RequiredResult::FullMarks, describe_replaced(&module.name));
            } else if self.staff_replacement(suite, &module.name).is_none() {
                let name = module
                    .unnumbered
                    .strip_prefix(root)
                    .unwrap_or(base_name(&module.unnumbered));
                candidate.start.programs[0].files.push(Source {
                    name: name.to_owned(),
                    text: module.text.clone(),
                });
                candidate.sources.push(module);
            }
        }
    }

    /// Finds the one candidate for an assignment of notebooks, or else a question.
    pub(super) fn find_notebooks(&self, suite: &'s Suite, notebooks: &Notebooks) -> Found<'s> {
        let read = |file: &'s SourceFile<'s>| {
            Some(HandedNotebook {
                file,
                cells: Script::read(&file.text)?.cells,
            })
        };
        let handed = Vec::from_iter(self.contents.sources.iter().filter_map(read));
        let (mut sources, mut files, mut doubts) = (Vec::new(), Vec::new(), Vec::new());
        let mut is_lacking = false;
        for template in &notebooks.templates {
            match self.versions_of(template, &handed)[..] {
                [] => is_lacking = true,
                [only] => {
                    if only.fit(template).0 < LEAST_LIKENESS
                        && !self.named.contains(&only.file.name)
                    {
                        doubts.push(format!(
                            "{} has few of the cells of {}, so it may be for another assignment",
                            only.file.name, template.name
                        ));
                    }
                    is_lacking |= !Alignment::new(template, &only.cells).has_work();
                    sources.push(only.file);
                    files.push(Source {
                        name: template.name.clone(),
                        text: only.file.text.clone(),
                    });
                }
                ref several => {
                    let names =
                        crate::text::listed(several.iter().map(|notebook| &notebook.file.name));
                    return Found::Settled(Work::Doubtful(format!(
                        "{names} could each be the work as {}",
                        template.name
                    )));
                }
            }
        }
        if sources.is_empty() {
            let damaged = self
                .other_files()
                .find_map(|other| Some((&other.file.name, other.damage.as_ref()?)));
            return match damaged {
                Some((name, cause)) => Found::Settled(Work::Unreadable(format!(
                    "{name}: {cause}; ask for it again"
                ))),
                None => Found::Candidates(Vec::new()),
            };
        }
        let mut candidate = Candidate::new(
            sources,
            vec![Program::new(
                &language_of(self.selector.languages, suite),
                files,
            )],
        );
        self.add_modules(suite, &mut candidate);
        let mut unused = self.available_sources();
        unused.retain(|file| file.origin.is_work() && !candidate.sources.contains(file));
        if is_lacking && let Some(unused) = listed(unused.iter().map(|file| &file.name)) {
            doubts.push(format!(
                "a notebook is missing or untouched, so the work may be in {unused}"
            ));
        }
        for doubt in doubts {
            candidate.require(RequiredResult::FullMarks, doubt);
        }
        let mut candidates = vec![candidate];
        if self.named.is_empty() {
            self.doubt_ungradable_code(&mut candidates);
        }
        Found::Candidates(candidates)
    }
}
