//! One test case, checked and ready to run.

use std::{
    borrow::Cow,
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
    sync::Arc,
};

use super::{
    Checker, File, Problem,
    calls::{self, Call, LineError},
    interface::Interface,
    wire, with_files,
};
use crate::{
    cache::Key,
    error::{AtPath, Result, fault, usage},
    text,
};

#[derive(Debug, Clone)]
pub struct Case {
    pub name: String,
    /// The `.in` file; empty for a case made on the spot.
    pub path: PathBuf,
    /// A hash of all in the case that can change its result.
    pub key: String,
    pub script: Option<Arc<Script>>,
    pub checker: Checker,
    pub worth: Worth,
    pub args: Vec<String>,
    pub validator_args: Vec<String>,
    /// In place of `validator_args`, for the validators that it names.
    pub args_by_validator: BTreeMap<String, Vec<String>>,
    /// Put in the working folder for this case alone.
    pub files: Vec<File>,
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
}

/// The calls of a class problem's case.
#[derive(Debug, Clone)]
pub struct Script {
    pub steps: Vec<Step>,
    pub wire: Vec<u8>,
    pub flushes_each_call: bool,
}

#[derive(Debug, Clone)]
pub struct Step {
    pub line: usize,
    pub method: usize,
    /// The call, cut to a length that can be shown.
    pub shown: String,
    pub returns: bool,
}

#[derive(Debug, Clone)]
enum Content {
    Held(Arc<[u8]>),
    /// Large files are read again for each run, so that a big problem does not fill the memory.
    OnDisk {
        path: PathBuf,
        clean: Clean,
        hash: blake3::Hash,
    },
}

const MOST_HELD_BYTES: usize = 256 << 10;

type Clean = fn(Vec<u8>) -> Vec<u8>;

fn read_file(path: &Path, clean: Clean) -> Result<Vec<u8>> {
    fs::read(path).reading(path).map(clean)
}

impl Content {
    fn read(path: &Path, clean: Clean) -> Result<Self> {
        let bytes = read_file(path, clean)?;
        Ok(match bytes.len() {
            ..=MOST_HELD_BYTES => Self::Held(bytes.into()),
            _ => Self::OnDisk {
                path: path.to_owned(),
                clean,
                hash: blake3::hash(&bytes),
            },
        })
    }

    fn hash(&self) -> blake3::Hash {
        match self {
            Self::Held(bytes) => blake3::hash(bytes),
            Self::OnDisk { hash, .. } => *hash,
        }
    }

    fn bytes(&self) -> Result<Cow<'_, [u8]>> {
        match self {
            Self::Held(bytes) => Ok(Cow::Borrowed(bytes)),
            Self::OnDisk { path, clean, hash } => match read_file(path, *clean) {
                Ok(bytes) if blake3::hash(&bytes) == *hash => Ok(bytes.into()),
                _ => Err(fault!(
                    "{} changed while grading; run the command again",
                    path.display()
                )),
            },
        }
    }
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
    pub(super) fn read(problem: &Problem, name: &str, input: &Path, answer: &Path) -> Result<Self> {
        let case = if let Some(interface) = &problem.task.interface {
            let mut calls = calls::parse(interface, &text::read(input)?)
                .map_err(|errors| located(input, errors))?;
            let answers = calls::parse_answers(
                interface,
                calls.iter().map(|call| (call.line, call.method)),
                &text::read(answer)?,
            )
            .map_err(|errors| located(answer, errors))?;
            let is_kept = |call: &Call| {
                !problem
                    .judging
                    .ignored_methods
                    .contains(&interface.methods[call.method].name)
            };
            let queries = calls
                .iter()
                .filter(|call| interface.methods[call.method].returns.is_some());
            let answers: String = queries
                .zip(answers)
                .filter(|(call, _)| is_kept(call))
                .map(|(_, line)| line + "\n")
                .collect();
            calls.retain(is_kept);
            Self::from_calls(problem, interface, &calls).with_answer(answers.into_bytes())
        } else {
            let clean = problem.conventions.clean;
            Self::new(
                problem,
                Content::read(input, clean)?,
                Content::read(answer, clean)?,
                None,
            )
        };
        Ok(Self {
            name: name.to_owned(),
            path: input.to_owned(),
            ..case
        })
    }

    /// A case without an answer yet. `origin` names the input in errors.
    pub fn from_input(problem: &Problem, input: Vec<u8>, origin: &Path) -> Result<Self> {
        match &problem.task.interface {
            Some(interface) => {
                let mut calls = calls::parse(interface, &text::decode(&input))
                    .map_err(|errors| located(origin, errors))?;
                calls.retain(|call| {
                    !problem
                        .judging
                        .ignored_methods
                        .contains(&interface.methods[call.method].name)
                });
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
        let rendered: Vec<&str> = input.lines().collect();
        let implied = std::iter::repeat_n("new", calls.len() - rendered.len());
        let step = |(call, shown): (&Call, &str)| Step {
            line: call.line,
            method: call.method,
            shown: text::visible_line(text::shorten(shown, 70)),
            returns: interface.methods[call.method].returns.is_some(),
        };
        let script = Script {
            steps: calls
                .iter()
                .zip(implied.chain(rendered))
                .map(step)
                .collect(),
            wire: wire::encode(interface, calls),
            flushes_each_call: calls.len() <= wire::MOST_FLUSHED_CALLS,
        };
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
            args: Vec::new(),
            validator_args: Vec::new(),
            args_by_validator: BTreeMap::new(),
            files: Vec::new(),
            input,
            answer,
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
            .with_debug(&(&self.checker, &self.args));
        if matches!(self.checker, Checker::Program { .. }) {
            key = key.with_debug(&self.worth);
        }
        Self {
            key: with_files(key, &self.files).finish(),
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

    pub fn has_empty_input(&self) -> bool {
        matches!(&self.input, Content::Held(bytes) if bytes.is_empty())
    }

    pub fn has_empty_answer(&self) -> bool {
        matches!(&self.answer, Content::Held(bytes) if bytes.is_empty())
    }
}

impl Script {
    pub fn queries(&self) -> impl Iterator<Item = &Step> {
        self.steps.iter().filter(|step| step.returns)
    }
}

impl Step {
    pub fn place(&self) -> String {
        match self.line {
            0 => "the constructor".into(),
            line => format!("line {line}: {}", self.shown),
        }
    }
}
