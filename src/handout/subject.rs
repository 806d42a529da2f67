//! The problem and the language that a handout is made for. A problem may hold files for several languages, so this
//! picks those of one.

use super::{SampleTests, SelfCheck};
use crate::{
    build::{Target, stage::is_source},
    file_name::extension,
    languages::{Language, Languages},
    problem::{File, LibFile, Problem},
};

/// One problem in one language.
pub struct Subject<'s> {
    pub problem: &'s Problem,
    pub languages: &'s Languages,
    pub language: &'s Language,
    pub check: &'static dyn SelfCheck,
    /// The files of `lib/` that are data or are in this language.
    pub lib: Vec<LibFile>,
    /// The same for `driver/`.
    pub staff_driver: Vec<File>,
}

/// The languages that have a self-check, each with it.
pub fn self_checks(all: &Languages) -> impl Iterator<Item = (&Language, &'static dyn SelfCheck)> {
    let languages = all.all().iter();
    languages.filter_map(|language| Some((language, language.built_in()?.self_check()?)))
}

fn is_binary(check: &dyn SelfCheck, name: &str) -> bool {
    let profile = check.profile();
    profile.portable_binaries.contains(&extension(name))
        || profile.native_binaries.contains(&extension(name))
}

impl<'s> Subject<'s> {
    pub fn new(
        problem: &'s Problem,
        languages: &'s Languages,
        language: &'s Language,
        check: &'static dyn SelfCheck,
    ) -> Self {
        let mut subject = Self {
            problem,
            languages,
            language,
            check,
            lib: Vec::new(),
            staff_driver: Vec::new(),
        };
        // A Kattis package has a folder of included files for each language, and `default` for the others.
        let mut folders = problem.task.lib.iter().flat_map(|lib| &lib.include);
        let takes_default = !folders.any(|folder| language.is_called(folder));
        let applies =
            |folder: &String| language.is_called(folder) || takes_default && folder == "default";
        for lib in &problem.task.lib {
            if subject.takes(&lib.file.name) && lib.include.as_ref().is_none_or(applies) {
                subject.lib.push(lib.clone());
            }
        }
        for file in &problem.task.driver {
            if subject.takes(&file.name) {
                subject.staff_driver.push(file.clone());
            }
        }
        subject
    }

    /// Whether a file is data, or is source or compiled code in this language.
    fn takes(&self, name: &str) -> bool {
        let is_data = self.languages.of_source(name).is_none()
            && !self_checks(self.languages).any(|(_, check)| is_binary(check, name));
        is_data || self.is_code(name) || is_binary(self.check, name)
    }

    /// Whether a file is a source or a header in this language.
    pub fn is_code(&self, name: &str) -> bool {
        is_source(self.language, name) || self.language.accompanies(name)
    }

    /// The files of `lib/` and `driver/`.
    pub fn given_files(&self) -> impl Iterator<Item = &File> {
        let lib = self.lib.iter().map(|lib| &lib.file);
        lib.chain(&self.staff_driver)
    }

    pub fn target(&self) -> Target<'_> {
        let mut target = Target::for_problem(self.problem);
        (target.lib, target.driver) = (&self.lib, &self.staff_driver);
        target
    }

    /// The problem's `[flags]` for this language.
    pub fn flags(&self) -> &[String] {
        self.target().stated_flags(self.language)
    }

    /// Whether a driver calls a class or functions, as opposed to running a program.
    pub fn has_calls(&self) -> bool {
        self.problem.task.interface().is_some()
    }

    /// How the suite's samples are handed out, if the problem has a suite.
    pub fn sample_tests(&self) -> Option<&'static dyn SampleTests> {
        let suite = self.problem.task.suite()?;
        self.check.sample_tests(&suite.framework)
    }
}
