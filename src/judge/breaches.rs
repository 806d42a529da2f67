//! A program's breaches of its problem's `[rules]`.

use super::Judge;
use crate::{
    model::{Breach, Program, Source},
    problem::{File, Problem},
    text,
};

/// A larger file of the staff's is a framework, whose names no student uses.
const MOST_GIVEN_BYTES: usize = 100 << 10;
/// More lines tell a student nothing more.
const MOST_BREACHES: usize = 50;

impl Judge<'_> {
    /// The error says why they cannot be known.
    pub(super) fn breaches(
        &self,
        problem: &Problem,
        program: &Program,
    ) -> Result<Vec<Breach>, String> {
        let Some((rules, _)) = &problem.judging.rules else {
            return Ok(Vec::new());
        };
        let (languages, task) = (self.builder.languages, &problem.task);
        let language = languages
            .get(&program.language)
            .map_err(|error| error.to_string())?;
        let unchecked =
            |cause: String| format!("the rules cannot be checked, since {cause}; read the code");
        let grammar = language
            .grammar()
            .ok_or_else(|| unchecked(format!("{} has no grammar here", language.name)))?;
        let is_code = |name: &str| {
            language.accompanies(name)
                || languages
                    .of_file(name)
                    .is_some_and(|own| own.id == language.id)
        };
        let helpers = task.suite.iter().flat_map(|suite| {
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
        let given =
            given.filter(|file| is_code(&file.name) && file.bytes.len() <= MOST_GIVEN_BYTES);
        let given = Vec::from_iter(given.map(|File { name, bytes }| Source {
            name: name.clone(),
            text: text::decode(bytes),
        }));
        // Beside a suite, a hand-in may have data too. Elsewhere a source may have any ending.
        let own = Vec::from_iter(
            program
                .files
                .iter()
                .filter(|file| task.suite.is_none() || languages.of_source(&file.name).is_some())
                .cloned(),
        );
        let mut found = rules
            .breaches(grammar, &own, &given)
            .map_err(|file| unchecked(format!("{} is too involved", text::visible_line(file))))?;
        if found.len() > MOST_BREACHES {
            found.sort_by_key(|breach| breach.is_doubtful);
            found.truncate(MOST_BREACHES);
        }
        Ok(found)
    }
}
