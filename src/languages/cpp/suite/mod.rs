//! Builds a hand-in with a C or C++ test suite.
//!
//! [`project`] gathers the files, [`objects`] compiles each source, and [`link`] joins the objects into one test
//! program for each of the staff's `main` functions. A file of tests that does not compile costs only its own tests.

mod link;
mod objects;
mod project;

use std::path::Path;

use super::{Cpp, frameworks};
use crate::{
    build::{
        Builder,
        compile::CommandContext,
        suite::{InstalledFramework, Launch, SuiteBuild, SuiteOutput},
    },
    error::Result,
    file_name::base_name,
    languages::{
        c::frameworks::unreported_tests,
        framework::{Runner, without_brackets},
    },
    problem::{
        File,
        suite::{Framework, Suite},
    },
    text,
};
use project::Project;

impl Runner for Cpp {
    fn find(
        &self,
        _: &Builder,
        setting: &CommandContext,
        framework: &Framework,
        files: &[&File],
    ) -> Result<InstalledFramework> {
        Ok(frameworks::parts(setting, framework, files)?.found)
    }

    fn unreported_tests(&self, suite: &Suite, reported: &[&str]) -> Vec<String> {
        let in_file = |file| unreported_tests(&suite.framework, file, reported);
        suite.files.iter().flat_map(in_file).collect()
    }

    /// GoogleTest puts a parameter after the last `/` of a name.
    fn without_parameters<'n>(&self, framework: &Framework, name: &'n str) -> &'n str {
        match name.rsplit_once('/') {
            _ if !framework.is("gtest") => without_brackets(name),
            Some((start, last)) if !last.contains('.') => start,
            _ => name,
        }
    }

    /// Takes Unity's macros and the language standard from the suite's Makefile. The problem's `[flags]` win over them.
    fn prepare(&self, suite_build: &mut SuiteBuild) -> Result<()> {
        let is_makefile = |file: &&File| {
            suite_build.suite.framework.is("unity")
                && base_name(&file.name).eq_ignore_ascii_case("makefile")
        };
        let text = String::from_iter(
            suite_build
                .suite
                .files
                .iter()
                .filter(is_makefile)
                .map(|file| text::decode(&file.bytes)),
        );
        let stated = text
            .lines()
            .flat_map(|line| line.split('#').take(1))
            .flat_map(str::split_whitespace);
        let stated = stated.filter(|word| {
            (word.starts_with("-DUNITY_") || word.starts_with("-std="))
                && !word.contains(['$', '+'])
        });
        suite_build
            .setting
            .flags
            .splice(0..0, stated.map(String::from));
        Ok(())
    }

    fn build(&self, suite_build: &SuiteBuild, folder: &Path) -> Result<SuiteOutput> {
        let mut project = Project::new(suite_build)?;
        let (embedded, mut main) = project.embed_mains();
        let is_students = |name: &str| suite_build.own.iter().any(|file| file.name == name);
        let mut units = project.units();
        units.retain(|name| embedded.iter().all(|main| main != name));
        // The linker keeps the first copy of a template, so the student's optimised objects go first.
        units.sort_by_key(|name| !is_students(name));
        // Any of the staff's files that uses the framework may have tests, however they are made.
        let (mut common, mut with_tests, mut programs) = (Vec::new(), Vec::new(), Vec::new());
        let mut built = SuiteOutput::default();
        for name in units {
            let may_have_tests = !is_students(name) && project.uses_framework(name);
            match project.object(name)? {
                Ok(object) if project.mains.iter().any(|main| main == name) => {
                    programs.push((name, Some(object)))
                }
                Ok(object) if may_have_tests => with_tests.push(object),
                Ok(object) => common.push(object),
                Err(errors) if may_have_tests => {
                    built.unbuilt.push(suite_build.unbuilt(name, errors))
                }
                Err(errors) => return Ok(suite_build.rejected(errors)),
            }
        }
        // The first program also gets the tests of the files without a `main`. If the staff's `main` does not build,
        // the grader's may take its place.
        let first = project.mains.first().map_or("", String::as_str);
        let has_others = !with_tests.is_empty() && !project.parts.main.is_empty();
        if programs.iter().all(|(name, _)| *name != first)
            && (has_others || built.unbuilt.is_empty() || !embedded.is_empty())
        {
            programs.push((first, None));
        }
        if embedded.is_empty() {
            main = project.parts.main.into();
        }
        let mut archive = None;
        for (number, (start, object)) in programs.into_iter().enumerate() {
            let framework = project.framework(if object.is_some() { "" } else { &main })?;
            let mut inputs = common.clone();
            inputs.extend(object);
            if start == first {
                inputs.extend_from_slice(&with_tests);
            } else if !with_tests.is_empty() {
                if archive.is_none() {
                    archive = Some(project.archive(&with_tests, folder)?);
                }
                inputs.extend(archive.clone());
            }
            inputs.extend(framework);
            // A crash's lines are looked up in `program`.
            let (program, file) = match project.mains.len() {
                2.. => (format!("tests{number}"), start),
                _ => ("program".into(), ""),
            };
            match project.link(&inputs, &program, folder)? {
                Some(errors) => built.unbuilt.push(suite_build.unbuilt(file, errors)),
                None => built.launches.push(Launch {
                    file: file.into(),
                    words: vec![format!("{{dir}}/{program}")],
                }),
            }
        }
        Ok(built)
    }
}
