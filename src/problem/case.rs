//! One test case, checked and ready to run.

use std::{
    borrow::Cow,
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::Arc,
};

use super::{
    Checker, Problem, Script, Setup,
    calls::{self, Call, LineError},
    content::Content,
    interface::Interface,
    suite::Test,
    with_files,
};
use crate::{
    cache::Key,
    error::{Result, usage},
    model::AboutTest,
    text,
};

#[derive(Debug, Clone)]
pub struct Case {
    pub name: String,
    /// The `.in` file, or else the `.ans`; empty for a case made on the spot.
    pub path: PathBuf,
    /// A hash of all in the case that can change its result.
    pub key: String,
    pub script: Option<Arc<Script>>,
    pub checker: Checker,
    pub worth: Worth,
    pub setup: Setup,
    /// It runs under the sanitizers, where its language has them.
    pub sanitizes: bool,
    /// For a suite's case: what its framework finds it by, and what reports say of it.
    pub test: Option<(String, AboutTest)>,
    pub validator_args: Vec<String>,
    /// In place of `validator_args`, for the validators that it names.
    pub args_by_validator: BTreeMap<String, Vec<String>>,

    input: Content,
    answer: Content,
}

/// What a checker's score means for a case.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Worth {
    /// Scores are ignored.
    Unscored,
    /// Anything short of a full score is the checker's fault.
    AllOrNothing,
    UpTo(f64),
    /// The checker must give a score.
    AsChecked,
    /// Each of its methods is right or wrong by itself.
    ByMethod,
}

fn located(path: &Path, errors: Vec<LineError>) -> crate::error::Error {
    const MOST_LISTED: usize = 5;
    let mut lines: Vec<String> = errors
        .iter()
        .take(MOST_LISTED)
        .map(|(line, cause)| format!("{}:{line}: {cause}", path.display()))
        .collect();
    if errors.len() > MOST_LISTED {
        lines.push(format!(
            "{}: and {} more",
            path.display(),
            text::count(errors.len() - MOST_LISTED, "bad line")
        ));
    }
    usage!("{}", lines.join("\n"))
}

impl Case {
    /// A file that is not there counts as empty.
    pub(super) fn read(problem: &Problem, name: &str, input: &Path, answer: &Path) -> Result<Self> {
        let case = if let Some(interface) = &problem.task.interface {
            let calls = calls::parse(interface, &text::read(input)?)
                .map_err(|errors| located(input, errors))?;
            let answers = calls::parse_answers(
                interface,
                calls::slots_of(interface, &calls),
                &text::read(answer)?,
            )
            .map_err(|errors| located(answer, errors))?;
            Self::keeping(problem, interface, calls, answers, |call| {
                !problem.ignores(call)
            })
        } else {
            let content = |path: &Path| match path.symlink_metadata() {
                Ok(_) => Content::read(path, problem.conventions.clean),
                Err(_) => Ok(Content::Held(Arc::default())),
            };
            Self::new(problem, content(input)?, content(answer)?, None)
        };
        Ok(Self {
            name: name.to_owned(),
            path: if input.exists() { input } else { answer }.to_owned(),
            ..case
        })
    }

    fn keeping(
        problem: &Problem,
        interface: &Interface,
        mut calls: Vec<Call>,
        answers: Vec<String>,
        is_kept: impl Fn(&Call) -> bool,
    ) -> Self {
        let of_slots = calls
            .iter()
            .flat_map(|call| call.slots(interface).map(move |_| call));
        let kept = of_slots.zip(answers).filter(|(call, _)| is_kept(call));
        let answers = String::from_iter(kept.map(|(_, line)| line + "\n"));
        calls.retain(is_kept);
        Self::from_calls(problem, interface, &calls).with_answer(answers.into_bytes())
    }

    /// Its calls, under their lines in its file; none for a program's case.
    pub fn calls(&self, interface: &Interface) -> Result<Vec<Call>> {
        let Some(script) = &self.script else {
            return Ok(Vec::new());
        };
        let mut calls = calls::parse(interface, &String::from_utf8_lossy(&self.input()?))
            .map_err(|errors| located(&self.path, errors))?;
        calls
            .iter_mut()
            .zip(&script.steps)
            .for_each(|(call, step)| call.line = step.line);
        Ok(calls)
    }

    /// The same case without the queries of these methods.
    pub fn without_queries(
        &self,
        problem: &Problem,
        interface: &Interface,
        methods: &[usize],
    ) -> Result<Self> {
        let answers = String::from_utf8_lossy(&self.answer()?)
            .lines()
            .map(Into::into)
            .collect();
        let is_kept = |call: &Call| !call.is_query(interface) || !methods.contains(&call.method);
        let calls = self.calls(interface)?;
        Ok(Self {
            name: self.name.clone(),
            setup: self.setup.clone(),
            sanitizes: self.sanitizes,
            ..Self::keeping(problem, interface, calls, answers, is_kept)
        })
    }

    /// A case without an answer yet. `origin` names the input in errors.
    pub fn from_input(problem: &Problem, input: Vec<u8>, origin: &Path) -> Result<Self> {
        match &problem.task.interface {
            Some(interface) => {
                let mut calls = calls::parse(interface, &text::decode(&input))
                    .map_err(|errors| located(origin, errors))?;
                calls.retain(|call| !problem.ignores(call));
                Ok(Self::from_calls(problem, interface, &calls))
            }
            None => Ok(Self::new(
                problem,
                Content::Held(text::clean_case_file(input).into()),
                Content::Held(Arc::default()),
                None,
            )),
        }
    }

    pub fn from_calls(problem: &Problem, interface: &Interface, calls: &[Call]) -> Self {
        let input = calls::render(interface, calls);
        let script = Script::new(interface, calls, &input);
        Self::new(
            problem,
            Content::Held(input.into_bytes().into()),
            Content::Held(Arc::default()),
            Some(script.into()),
        )
    }

    fn new(
        problem: &Problem,
        input: Content,
        answer: Content,
        script: Option<Arc<Script>>,
    ) -> Self {
        Self {
            name: "example".into(),
            path: PathBuf::new(),
            key: String::new(),
            script,
            checker: problem.judging.checker.clone(),
            worth: Worth::Unscored,
            setup: Setup::default(),
            sanitizes: false,
            test: None,
            validator_args: Vec::new(),
            args_by_validator: BTreeMap::new(),

            input,
            answer,
        }
    }

    pub(super) fn of_test(
        problem: &Problem,
        test: &Test,
        about: AboutTest,
        sanitizes: bool,
    ) -> Self {
        let nothing = || Content::Held(Arc::default());
        Self {
            name: test.name.clone(),
            key: Key::default()
                .with_debug(&(&test.id, about.points, sanitizes))
                .finish(),
            sanitizes,
            test: Some((test.id.clone(), about)),
            ..Self::new(problem, nothing(), nothing(), None)
        }
    }

    pub fn with_answer(self, answer: Vec<u8>) -> Self {
        Self {
            answer: Content::Held(answer.into()),
            ..self
        }
    }

    /// Sets the key, once nothing else is left to set.
    pub(super) fn sealed(self) -> Self {
        let mut key = Key::default()
            .with(self.input.hash().as_bytes())
            .with(self.answer.hash().as_bytes());
        // Messages quote line numbers, which a new comment moves.
        let lines = self
            .script
            .iter()
            .flat_map(|script| &script.steps)
            .flat_map(|step| step.line.to_le_bytes());
        key = key
            .with(lines.collect::<Vec<u8>>())
            .with_debug(&(&self.checker, &self.setup.args));
        if matches!(self.checker, Checker::Program { .. }) || self.worth == Worth::ByMethod {
            key = key.with_debug(&self.worth);
        }
        if self.sanitizes {
            key = key.with("sanitize");
        }
        Self {
            key: self
                .setup
                .with_demands(with_files(key, &self.setup.files))
                .finish(),
            ..self
        }
    }

    /// As tools read it.
    pub fn input(&self) -> Result<Cow<'_, [u8]>> {
        self.input.bytes()
    }

    pub fn answer(&self) -> Result<Cow<'_, [u8]>> {
        self.answer.bytes()
    }

    /// How its input and its answer start.
    pub fn openings(&self) -> [String; 2] {
        [&self.input, &self.answer].map(Content::opening)
    }

    pub fn has_empty_input(&self) -> bool {
        matches!(&self.input, Content::Held(bytes) if bytes.is_empty())
    }

    pub fn has_empty_answer(&self) -> bool {
        matches!(&self.answer, Content::Held(bytes) if bytes.is_empty())
    }
}
