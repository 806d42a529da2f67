//! Links the objects of a C or C++ suite into a test program.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use super::{objects::REPORTER, project::Project};
use crate::{
    build::suite::words,
    error::{Result, fault},
    languages::cpp::undefined,
};

const ARCHIVE: &str = "helpers.a";
/// The option that makes the linker print mangled names, which are needed to define stand-ins.
const MANGLED: &str = "-Wl,--no-demangle";

impl Project<'_, '_> {
    /// Runs the linker once, and returns its errors if it fails. `inputs` are objects, archives and options.
    fn link_once(
        &self,
        inputs: &[PathBuf],
        program: &str,
        folder: &Path,
    ) -> Result<Option<String>> {
        let mut setting = self.suite_build.setting.clone();
        setting
            .read
            .extend(inputs.iter().filter(|input| input.is_absolute()).cloned());
        let mut command = words(["{compiler}", "{options}", "-o", program]);
        command.extend(inputs.iter().map(|input| input.display().to_string()));
        command.extend(words([
            "{support}/crash.o",
            "-Wl,--wrap=main,--wrap=mkstemp",
            "{linker}",
            "-no-pie",
            "-Wl,-rpath,{runtime}",
            "-lm",
        ]));
        command.extend(self.parts.libraries.clone());
        self.suite_build.compile(&setting, &command, folder)
    }

    /// As [`Self::link_once`], but a function that nobody defines gets a stand-in, so that only the tests that call it
    /// fail.
    pub fn link(&self, inputs: &[PathBuf], program: &str, folder: &Path) -> Result<Option<String>> {
        let Some(first_errors) = self.link_once(inputs, program, folder)? else {
            return Ok(None);
        };
        let lacking = Vec::from_iter(undefined::symbols(&first_errors));
        if lacking.is_empty() || !lacking.into_iter().all(undefined::can_stand_in) {
            return Ok(Some(first_errors));
        }
        // A long list of errors is cut short, so it may take several rounds to learn all symbols.
        let (mut symbols, mut more) = (BTreeSet::new(), vec![PathBuf::from(MANGLED)]);
        while let Some(errors) = self.link_once(&[inputs, &more].concat(), program, folder)? {
            let count = symbols.len();
            symbols.extend(undefined::symbols(&errors).map(String::from));
            if symbols.len() == count {
                return Ok(Some(first_errors));
            }
            let name = format!("{REPORTER}undefined.{}", self.ending());
            let object =
                self.shared_object(&name, undefined::staff_copies(&symbols), &["-g0"], "unit.o")?;
            more = vec![MANGLED.into(), object];
        }
        Ok(None)
    }

    /// An archive of these objects, from which a program takes only those that it needs.
    pub fn archive(&self, objects: &[PathBuf], folder: &Path) -> Result<PathBuf> {
        let mut setting = self.suite_build.setting.clone();
        setting.flags.clear();
        setting.read.extend_from_slice(objects);
        let mut command = words(["ar", "qcs", ARCHIVE]);
        command.extend(objects.iter().map(|object| object.display().to_string()));
        match self.suite_build.compile(&setting, &command, folder)? {
            None => Ok(ARCHIVE.into()),
            Some(errors) => Err(fault!("ar cannot pack the suite's helpers:\n{errors}")),
        }
    }
}
