//! One test case, read from its files and checked, with the key under which its results are cached.

use std::{
    borrow::Cow,
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::Arc,
};

use super::{
    Checker, Problem, Script, Setup,
    calls::{self, Call},
    content::Content,
    interface::{Interface, Slot},
    script::{self, Source, Transcript},
    suite::Test,
    with_files,
};
use crate::{
    cache::Key,
    check::{answer_lines, values},
    error::Result,
    model::{AboutTest, MIB},
    stored_form::{StoredForm, tuple},
    text,
};

/// A test case of any kind: an input with its answer, a list of calls, or one test of a suite.
#[derive(Debug, Clone)]
pub struct Case {
    pub name: String,
    /// The `.in` file, or else the `.ans`. It is empty for a case that has no files.
    pub path: PathBuf,
    /// A hash of all in the case that can change its result.
    pub key: String,
    /// The calls, if the problem has an `[interface]`.
    pub script: Option<Arc<Script>>,
    pub checker: Checker,
    pub worth: Worth,
    pub setup: Setup,
    /// It runs under the sanitizers, where its language has them.
    pub sanitizes: bool,
    /// For a suite's case: the id by which its framework finds the test, and what reports say about it.
    pub test: Option<(String, AboutTest)>,
    /// The arguments for the input validators.
    pub validator_args: Vec<String>,
    /// Arguments that replace `validator_args` for the validators of these names.
    pub args_by_validator: BTreeMap<String, Vec<String>>,

    input: Content,
    answer: Content,
}

/// How a score that a checker gives is applied to a case.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Worth {
    /// Scores are ignored.
    Unscored,
    /// The case passes or fails as a whole. A checker that gives a partial score causes a judge error.
    AllOrNothing,
    /// The case is worth at most this many points.
    UpTo(f64),
    /// The checker must give a score.
    AsChecked,
    /// Each of its methods is right or wrong by itself.
    ByMethod,
}

fn empty_content() -> Content {
    Content::in_memory(Vec::new())
}

impl Case {
    /// Reads a case from its input and answer files. Without an `[interface]`, a missing file counts as empty.
    pub(super) fn read(problem: &Problem, name: &str, input: &Path, answer: &Path) -> Result<Self> {
        let case = if let Some(interface) = problem.task.interface() {
            let transcript = script::read(problem, interface, [input, answer])?;
            Self::from_transcript(problem, interface, transcript)
        } else {
            let content = |path: &Path| match path.symlink_metadata() {
                Ok(_) => Content::read(path, problem.conventions.clean),
                Err(_) => Ok(empty_content()),
            };
            Self::new(problem, content(input)?, content(answer)?, None)
        };
        Ok(Self {
            name: name.to_owned(),
            path: if input.exists() { input } else { answer }.to_owned(),
            ..case
        })
    }

    /// Pairs a text with this case's path, for error messages.
    fn source<'s>(&'s self, text: &'s str) -> Source<'s> {
        let path = &self.path;
        Source { text, path }
    }

    /// Makes the types in `student_view` optional wherever this case has a `null`.
    pub(super) fn note_nulls(
        &self,
        interface: &Interface,
        student_view: &mut Interface,
    ) -> Result<()> {
        let has_null = |text: &[u8]| memchr::memmem::find(text, b"null").is_some();
        let (input, answer) = (self.input()?, self.answer()?);
        if !has_null(&input) && !has_null(&answer) {
            return Ok(());
        }
        let (input, mut answers) = (String::from_utf8_lossy(&input), answer_lines(&answer));
        let note = |call: Call<&str>| {
            let parameters = &interface.methods[call.method].parameters;
            let given = (0..)
                .map(Some)
                .zip(call.arguments.iter().map(|text| text.as_bytes()));
            let answered = call.slots(interface).zip(&mut answers);
            let answered =
                answered
                    .filter(|(slot, _)| *slot != Slot::Printed)
                    .map(|(slot, text)| {
                        (
                            parameters
                                .iter()
                                .position(|parameter| slot == Slot::Changed(parameter)),
                            text,
                        )
                    });
            for (index, text) in given.chain(answered).filter(|(_, text)| has_null(text)) {
                student_view.note_nulls(
                    call.method,
                    index,
                    &values::parse(text).unwrap_or_default(),
                );
            }
            Ok(())
        };
        calls::each(interface, &input, note).map_err(|errors| self.source("").located(errors))
    }

    /// Returns a copy of this case without these methods' queries. A query is a call that has an answer or must throw.
    /// The other calls keep their line numbers.
    pub fn without_queries(
        &self,
        problem: &Problem,
        interface: &Interface,
        methods: &[usize],
    ) -> Result<Self> {
        let steps = self.script.as_deref().map(Script::steps).transpose()?;
        let mut steps = steps.iter().flat_map(|steps| steps.iter());
        let keep = |call: &mut Call<&str>| {
            call.line = steps.next().map_or(call.line, |step| step.line);
            !call.is_query(interface) || !methods.contains(&call.method)
        };
        let texts = [self.input()?, self.answer()?];
        let [input, answer] = texts.each_ref().map(|text| String::from_utf8_lossy(text));
        let (input, answer) = (self.source(&input), Some(self.source(&answer)));
        let transcript = script::transcribe(interface, &problem.cache, input, answer, keep)?;
        Ok(Self {
            name: self.name.clone(),
            setup: self.setup.clone(),
            sanitizes: self.sanitizes,
            ..Self::from_transcript(problem, interface, transcript)
        })
    }

    /// Makes a case that has no answer yet. `origin` names the input in errors.
    pub fn from_input(problem: &Problem, input: Vec<u8>, origin: &Path) -> Result<Self> {
        let Some(interface) = problem.task.interface() else {
            let input = Content::in_memory(text::clean_case_file(input));
            return Ok(Self::new(problem, input, empty_content(), None));
        };
        let (text, ignored) = (&text::decode_owned(input), problem.ignored(interface));
        let input = Source { text, path: origin };
        let keep = |call: &mut Call<&str>| !ignored.contains(&call.method);
        let transcript = script::transcribe(interface, &problem.cache, input, None, keep)?;
        Ok(Self::from_transcript(problem, interface, transcript))
    }

    fn from_transcript(problem: &Problem, interface: &Interface, transcript: Transcript) -> Self {
        let (script, [input, answer]) = transcript.into_parts(interface);
        Self::new(problem, input, answer, Some(script.into()))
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

    /// Makes the case for one test of a suite.
    pub(super) fn from_test(
        problem: &Problem,
        test: &Test,
        about: AboutTest,
        sanitizes: bool,
    ) -> Self {
        Self {
            name: test.name.clone(),
            key: Key::default()
                .with_debug(&(&test.id, about.points, about.scale, sanitizes))
                .finish(),
            sanitizes,
            test: Some((test.id.clone(), about)),
            ..Self::new(problem, empty_content(), empty_content(), None)
        }
    }

    pub fn with_answer(self, answer: Vec<u8>) -> Self {
        Self {
            answer: Content::in_memory(answer),
            ..self
        }
    }

    /// Computes the case's cache key. Call it last, once every other field is set.
    pub(super) fn with_key(self) -> Self {
        let files = match &self.script {
            Some(script) => script.key.clone(),
            None => Key::default()
                .with(self.input.digest.hash)
                .with(self.answer.digest.hash)
                // Stored fingerprints were made with an empty part here.
                .with(""),
        };
        let mut key = files.with(tuple(&[&self.checker, &self.setup.args]));
        if matches!(self.checker, Checker::Program { .. }) || self.worth == Worth::ByMethod {
            key = key.with(self.worth.stored_form());
        }
        if self.sanitizes {
            key = key.with("sanitize");
        }
        Self {
            key: self
                .setup
                .add_expectations_to_key(with_files(key, &self.setup.files))
                .finish(),
            ..self
        }
    }

    /// The input in the canonical form that tools read.
    pub fn input(&self) -> Result<Cow<'_, [u8]>> {
        self.input.bytes()
    }

    pub fn answer(&self) -> Result<Cow<'_, [u8]>> {
        self.answer.bytes()
    }

    /// The beginnings of the input and of the answer, safe to show.
    pub fn openings(&self) -> [String; 2] {
        [&self.input, &self.answer].map(|content| content.digest.opening.clone())
    }

    /// The output limit for this case: the `stated` one, raised if a right answer might not fit in it.
    pub fn output_mib(&self, stated: u64) -> u64 {
        let files = self.setup.writes.iter().map(|file| file.bytes.len());
        let answer = self.answer.digest.length + files.sum::<usize>();
        let room = match &self.script {
            // A double that takes 2 bytes in the answer, as `0,` does, may take 25 in a driver's output. Each call also
            // needs room for the class names of an exception.
            Some(script) => 13 * answer + 128 * script.calls,
            // For blanks and line ends that a checker lets pass.
            None => 2 * answer,
        };
        stated.max((room as u64).div_ceil(MIB))
    }

    pub fn has_empty_input(&self) -> bool {
        self.input.digest.length == 0
    }

    pub fn has_empty_answer(&self) -> bool {
        self.answer.digest.length == 0
    }
}
