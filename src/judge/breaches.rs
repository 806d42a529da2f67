//! Checks a program against its problem's `[rules]`, such as banned functions and imports.
//!
//! The `rules` module does the matching. This one gathers the student's and the staff's sources for it, and makes
//! allowance for lines that came from the starter code.

use std::collections::HashSet;

use super::{Judge, Prepared};
use crate::{
    languages::{Languages, starter},
    model::{Breach, Program, Source},
    problem::{File, Problem, notebooks::Notebooks},
    rules::ALLOW_IMPORTS,
    text,
};

/// A staff file larger than this is taken to be a framework, and is not searched for names that students may use.
const MAX_STAFF_FILE_BYTES: usize = 100 << 10;
/// The most breaches that a result lists. More would not help the student.
const MAX_BREACHES: usize = 50;

fn without_whitespace(line: &str) -> String {
    line.split_whitespace().collect()
}

/// The lines of a problem's starter code, with whitespace removed. A student is not to blame for a breach in one of
/// them.
pub struct StarterLines {
    /// The lines of the files in `starter/`.
    given: HashSet<String>,
    /// The lines that `grader starter` generates for an interface. It is not known whether students received them.
    generated: HashSet<String>,
}

impl StarterLines {
    fn read(problem: &Problem, languages: &Languages) -> Self {
        let lines = |text: String| Vec::from_iter(text.lines().map(without_whitespace));
        let mut files = problem.starter_files().unwrap_or_default();
        files.extend(
            problem
                .task
                .notebooks()
                .into_iter()
                .flat_map(Notebooks::released_scripts),
        );
        let generated = match problem.task.interface() {
            Some(_) => starter::in_every_language(problem, languages),
            None => Vec::new(),
        };
        Self {
            given: files
                .iter()
                .flat_map(|file| lines(text::decode(&file.bytes)))
                .collect(),
            generated: generated
                .into_iter()
                .flat_map(|file| lines(file.text))
                .collect(),
        }
    }

    /// Adjusts the breaches that lie in starter lines. An import that students were given is allowed, and so is
    /// removed. Any other breach is marked doubtful: it may be the staff's own code, or a placeholder that students
    /// were to replace.
    fn allow_for_starter(&self, found: &mut Vec<Breach>, program: &Program) {
        found.retain_mut(|breach| {
            let file = program.files.iter().find(|file| file.name == breach.file);
            let line = file.and_then(|file| file.text.lines().nth(breach.line - 1));
            let Some(line) = line.map(without_whitespace) else {
                return true;
            };
            let is_given = self.given.contains(&line);
            breach.is_in_starter = is_given || self.generated.contains(&line);
            breach.is_doubtful |= breach.is_in_starter;
            !(is_given && breach.rule == ALLOW_IMPORTS)
        });
    }
}

impl Judge<'_> {
    /// Returns the program's breaches of the rules, or a message that says why the rules cannot be checked.
    pub(super) fn breaches(
        &self,
        prepared: &Prepared,
        program: &Program,
    ) -> Result<Vec<Breach>, String> {
        let problem = prepared.problem;
        let Some((rules, _)) = &problem.judging.rules else {
            return Ok(Vec::new());
        };
        let (languages, task) = (self.builder.languages, &problem.task);
        let language = languages
            .get(&program.language)
            .map_err(|error| error.to_string())?;
        let unchecked =
            |cause: String| format!("the rules cannot be checked, since {cause}; read the code");
        let vocabulary = language
            .built_in()
            .map(|built_in| built_in.vocabulary())
            .ok_or_else(|| unchecked(format!("{} has no grammar here", language.name)))?;
        let is_code = |name: &str| {
            language.accompanies(name)
                || languages
                    .of_file(name)
                    .is_some_and(|found| found.id == language.id)
        };
        let helpers = task.suite().into_iter().flat_map(|suite| {
            suite
                .files
                .iter()
                .filter(|file| !suite.framework.has_tests(file))
                .chain(&suite.staff_copies)
        });
        let given = task
            .lib
            .iter()
            .map(|lib| &lib.file)
            .chain(&task.driver)
            .chain(helpers);
        let given =
            given.filter(|file| is_code(&file.name) && file.bytes.len() <= MAX_STAFF_FILE_BYTES);
        let given = Vec::from_iter(given.map(|File { name, bytes }| Source {
            name: name.clone(),
            text: text::decode(bytes),
        }));
        // A hand-in for a suite may include data files, which are left out. In any other hand-in every file is a
        // source, whatever its extension.
        let student_sources = Vec::from_iter(
            program
                .files
                .iter()
                .filter(|file| task.suite().is_none() || languages.of_source(&file.name).is_some())
                .cloned(),
        );
        let is_called = task.calls_students_code();
        let mut found = rules
            .breaches(vocabulary, &student_sources, &given, is_called)
            .map_err(|file| unchecked(format!("{} is too involved", text::visible_line(file))))?;
        super::notebooks::place_breaches(problem, program, &mut found);
        if !found.is_empty() {
            let lines = prepared
                .starter_lines
                .get_or_init(|| StarterLines::read(problem, languages));
            lines.allow_for_starter(&mut found, program);
        }
        if found.len() > MAX_BREACHES {
            found.sort_by_key(|breach| breach.is_doubtful);
            found.truncate(MAX_BREACHES);
        }
        Ok(found)
    }
}
