//! A program's breaches of its problem's `[rules]`.

use std::collections::HashSet;

use super::{Judge, Prepared};
use crate::{
    languages::{Languages, starter},
    model::{Breach, Program, Source},
    problem::{File, Problem},
    rules::ALLOW_IMPORTS,
    text,
};

/// A larger file of the staff's is a framework, whose names no student uses.
const MAX_GIVEN_BYTES: usize = 100 << 10;
/// More lines tell a student nothing more.
const MAX_BREACHES: usize = 50;

fn without_blanks(line: &str) -> String {
    line.split_whitespace().collect()
}

/// The lines that students may have been given, without their blanks.
pub struct StarterLines {
    /// Those of `starter/`.
    given: HashSet<String>,
    /// Those that `grader starter` prints for an interface. Nothing tells whether students got that.
    generated: HashSet<String>,
}

impl StarterLines {
    fn read(problem: &Problem, languages: &Languages) -> Self {
        let lines = |text: String| Vec::from_iter(text.lines().map(without_blanks));
        let files = problem.starter_files().unwrap_or_default();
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

    /// An import that students were given is allowed. Any other breach in a starter's line is doubtful: it may be the
    /// staff's own code, or a placeholder that students were to replace.
    fn excuse(&self, found: &mut Vec<Breach>, program: &Program) {
        found.retain_mut(|breach| {
            let file = program.files.iter().find(|file| file.name == breach.file);
            let line = file.and_then(|file| file.text.lines().nth(breach.line - 1));
            let Some(line) = line.map(without_blanks) else {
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
    /// The error says why they cannot be known.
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
                    .is_some_and(|own| own.id == language.id)
        };
        let helpers = task.suite().into_iter().flat_map(|suite| {
            suite
                .files
                .iter()
                .filter(|file| !suite.framework.has_tests(file))
                .chain(&suite.stand_ins)
        });
        let given = task
            .lib
            .iter()
            .map(|lib| &lib.file)
            .chain(&task.driver)
            .chain(helpers);
        let given = given.filter(|file| is_code(&file.name) && file.bytes.len() <= MAX_GIVEN_BYTES);
        let given = Vec::from_iter(given.map(|File { name, bytes }| Source {
            name: name.clone(),
            text: text::decode(bytes),
        }));
        // Beside a suite, a hand-in may have data too. Elsewhere a source may have any ending.
        let own = Vec::from_iter(
            program
                .files
                .iter()
                .filter(|file| task.suite().is_none() || languages.of_source(&file.name).is_some())
                .cloned(),
        );
        let is_called = task.calls_students_code();
        let mut found = rules
            .breaches(vocabulary, &own, &given, is_called)
            .map_err(|file| unchecked(format!("{} is too involved", text::visible_line(file))))?;
        if !found.is_empty() {
            let lines = prepared
                .starter_lines
                .get_or_init(|| StarterLines::read(problem, languages));
            lines.excuse(&mut found, program);
        }
        if found.len() > MAX_BREACHES {
            found.sort_by_key(|breach| breach.is_doubtful);
            found.truncate(MAX_BREACHES);
        }
        Ok(found)
    }
}
