//! Explains a crashed run: checks that the machine is not at fault, and writes the message and the student's hint.

use super::{Attempt, Job};
use crate::{
    build::crash::Crash,
    error::{Result, fault},
    model::{CaseResult, Hint, Limits, SourceLine, Verdict},
    sandbox::{Isolation, Streams},
    text,
};

impl Job<'_, '_> {
    /// Returns a fault if the machine may have caused a crash, because it lacks a library that students were promised
    /// or fails the language's self-test.
    pub(super) fn rule_out_machine_fault(&self, crash: &Crash) -> Result<()> {
        let modules = self.executable.language.modules();
        let missing = modules.missing_import(&crash.words);
        let mut libraries = self.prepared.problem.task.libraries.iter();
        if let Some(library) = libraries.find(|library| missing == Some(&library.package)) {
            return Err(fault!(
                "students were promised {}, and this machine lacks it; install it",
                library.name
            ));
        }
        self.judge
            .builder
            .self_test(self.executable.language, &self.prepared.target)
    }

    /// Adds what the sandbox refused to a failed attempt. Under namespaces a refused file simply does not exist, so the
    /// case must run again with tracing. That is worth the time for a crash, and for a wrong answer in a language that
    /// the course defined itself.
    pub(super) fn with_refusals(self, mut attempt: Attempt) -> Attempt {
        let is_worth_it = match attempt.result.verdict {
            Verdict::RuntimeError => true,
            Verdict::WrongAnswer => self.executable.language.built_in().is_none(),
            _ => false,
        };
        let traced = Job {
            is_traced: true,
            ..self
        };
        if is_worth_it
            && matches!(self.judge.sandbox.isolation(), Isolation::Namespaces { .. })
            && let Ok(run) = traced.run()
        {
            if let Some(environment_fault) = &run.environment_fault {
                attempt = Attempt::fault(self.case, environment_fault);
            }
            attempt.result.refused = run.refusals.list();
        }
        attempt
    }

    /// Runs the language's `locate` command, which maps code addresses to source lines, and returns its output.
    /// `program` names the binary if the build made several.
    pub(super) fn locate(
        &self,
        limits: Limits,
        program: Option<&str>,
        addresses: &[String],
    ) -> Option<String> {
        addresses.first()?;
        let command = self.executable.locator(limits, program, addresses)?;
        let streams = Streams {
            merged: false,
            side: false,
        };
        let located = self.judge.sandbox.run(&command, &[], streams).ok()?;
        Some(String::from_utf8_lossy(&located.stdout).into_owned())
    }

    /// Returns the result of a crash, with the runtime's error message and source lines. `ending` is the result that
    /// was decided from the exit status or signal alone.
    pub(super) fn describe_crash(&self, crash: &Crash, ending: CaseResult) -> CaseResult {
        let (executable, limits) = (self.executable, self.limits());
        if crash.is_sanitizer_report {
            return CaseResult::hinted(ending.verdict, Hint::known_to_student(&crash.words));
        }
        let mut message = if crash.words.is_empty() {
            ending.message
        } else {
            text::excerpt(crash.words.as_bytes(), 1500)
        };
        if let Some(located) = self.locate(limits, None, &crash.addresses) {
            let mut places = Vec::from_iter(SourceLine::all_in(&located, &executable.sources));
            places.dedup();
            message.extend(places.iter().take(6).map(|place| format!("\nat {place}")));
        }
        let interface = self.prepared.problem.task.interface();
        let missing =
            interface.and_then(|interface| executable.missing_part(interface, &crash.words));
        let class = executable.exception_class(&crash.words).map(Hint::from);
        let is_undefined = crash.words.ends_with(" is declared and never defined");
        let undefined =
            is_undefined.then(|| "it needs a function that is declared and never defined".into());
        let what = undefined.or(class).or(ending.hint);
        CaseResult {
            hint: missing.or(what.map(|what| what.at(executable.first_place(&message)))),
            ..CaseResult::new("", ending.verdict, message)
        }
    }
}
