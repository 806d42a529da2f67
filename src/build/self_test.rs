//! Proves that a language works in the sandbox, before a student is blamed for a failed build or a crash.

use super::{Build, Builder, Mode, Target, compile::COMPILE};
use crate::{
    error::{Result, fault},
    languages::{Language, SelfTest},
    model::{Limits, Program, Source},
    sandbox::Ending,
    text,
};

impl Builder<'_> {
    /// Builds and runs the language's echo program in the target's environment, once. The error says what to install.
    pub fn self_test(&self, language: &Language, target: &Target) -> Result<()> {
        self.self_test_with(language, &Target::in_environment(target.environment))
    }

    /// Runs the self-test with the problem's flags too, since a mistake in those would fail every student's build.
    pub fn self_test_with(&self, language: &Language, target: &Target) -> Result<()> {
        let flags = target.stated_flags(language);
        if !flags.is_empty() {
            self.self_test(language, target)?;
        }
        let toolchain = self.toolchain_in(language, target)?;
        let Some(test) = &language.self_test else {
            return Ok(());
        };
        self.self_tests
            .get(&format!("{}{flags:?}", toolchain.key), || {
                self.sandbox.check_open(&toolchain.packages)?;
                let target = target.only_flags();
                let Err(cause) = self.run_self_test(language, test, &target) else {
                    return Ok(());
                };
                let cause = self
                    .run_self_test(language, test, &target.traced())
                    .err()
                    .unwrap_or(cause);
                let advice = match flags.is_empty() {
                    true => language.install.clone(),
                    false => format!("correct the problem's [flags], {}", flags.join(" ")),
                };
                Err(fault!(
                    "{} fails its self-test; {advice}\n{}",
                    language.name,
                    cause.trim_end()
                ))
            })
    }

    /// Builds the echo program and checks that it repeats its input. The error says what went wrong.
    fn run_self_test(
        &self,
        language: &Language,
        test: &SelfTest,
        target: &Target,
    ) -> Result<(), String> {
        let source = Source {
            name: test.file.clone(),
            text: test.source.clone(),
        };
        let program = Program::new(&language.id, vec![source]);
        let built = self.build_program(target, &program, false, false);
        let executable = match built.map_err(|error| error.to_string())? {
            Build::Ready(executable) => executable,
            Build::Rejected(errors) => return Err(errors),
        };
        let limits = Limits {
            memory_mib: 256,
            ..COMPILE
        };
        let (command, streams) = (
            executable.command(Mode::Stdio, limits, &[]),
            executable.streams(Mode::Stdio),
        );
        let run = self
            .sandbox
            .run(&command, b"echo\n", streams)
            .map_err(|error| error.to_string())?;
        match run.facts.ending {
            Ending::Exited(0) if run.stdout.trim_ascii() == b"echo" => Ok(()),
            ending => Err(format!(
                "{ending}\n{}{}",
                text::excerpt(&run.log, 1000).trim_end(),
                run.refusals.remark()
            )),
        }
    }
}
