//! Handles a problem's `driver/`: the staff's own main program, which calls the student's code.
//!
//! The driver imports the student's files by fixed names, so those files are renamed to match.

use super::{
    Target,
    stage::{Staged, is_source},
};
use crate::{
    file_name::{base_name, extension, stem, unnumbered},
    languages::{Language, Linking},
    model::Source,
    problem::File,
    text,
};

/// The files of a problem's `driver/` that are in one language.
pub struct StaffDriver<'d> {
    language: &'d Language,
    /// Its sources and headers, with the main file first. Their names are relative to that file's folder.
    pub sources: Vec<Source>,
    /// How many of the sources could be the main file. The problem is refused unless exactly one could.
    pub starts: usize,
}

impl<'d> StaffDriver<'d> {
    /// Picks the driver's files in this language, and finds the main one. Returns `None` if there is no source.
    pub fn in_language(language: &'d Language, files: &[File]) -> Option<Self> {
        let is_in_language = |file: &&File| {
            language
                .extensions
                .iter()
                .any(|known| known == extension(&file.name))
                || language.accompanies(&file.name)
        };
        let mut sources = Vec::from_iter(files.iter().filter(is_in_language).map(|file| Source {
            name: file.name.clone(),
            text: text::decode(&file.bytes),
        }));
        let outlines = Vec::from_iter(sources.iter().map(|source| language.outline(&source.text)));
        let units = Vec::from_iter(
            (0..sources.len()).filter(|&index| is_source(language, &sources[index].name)),
        );
        let could_start = |&index: &usize| match language.grammar() {
            Some(_) if language.is_script() => {
                let name = &sources[index].name;
                let mut imports = outlines.iter().flat_map(|other| &other.imports);
                imports.all(|import| import != stem(name) && import != base_name(name))
            }
            Some(_) => !outlines[index].mains.is_empty(),
            None => units.len() == 1 || stem(&sources[index].name) == "main",
        };
        let starts = Vec::from_iter(units.iter().copied().filter(could_start));
        sources.swap(0, *starts.first().or(units.first())?);
        let folder =
            sources[0].name[..sources[0].name.len() - base_name(&sources[0].name).len()].to_owned();
        for source in &mut sources {
            source.name = source
                .name
                .strip_prefix(&folder)
                .unwrap_or(&source.name)
                .to_owned();
        }
        Some(Self {
            language,
            sources,
            starts: starts.len(),
        })
    }

    /// Lists the files that the student must supply: those that the driver imports or includes, and that neither it nor
    /// the problem's `lib/` has.
    pub fn expected_files(&self, target: &Target) -> Vec<String> {
        let mut expected = Vec::new();
        for source in &self.sources {
            let file_of = |import: String| {
                let is_library = target
                    .libraries
                    .iter()
                    .any(|library| library.package == import);
                if is_library {
                    return None;
                }
                (self.language.modules().imported_file)(&source.text, &import)
            };
            expected.extend(
                self.language
                    .outline(&source.text)
                    .imports
                    .into_iter()
                    .filter_map(file_of),
            );
        }
        let given = self
            .sources
            .iter()
            .map(|source| &source.name)
            .chain(target.lib.iter().map(|lib| &lib.file.name));
        let given = Vec::from_iter(given.map(|name| base_name(name)));
        expected.retain(|name| !given.contains(&name.as_str()));
        expected.sort();
        expected.dedup();
        expected
    }

    /// Puts the driver's sources before the student's, and returns how many they are. The student's files are renamed
    /// to the names that the driver imports, and moved out of the way where they clash with its own.
    pub fn prepend_to(
        self,
        target: &Target,
        student_sources: &mut Vec<Source>,
        staged: &mut Staged,
    ) -> usize {
        let mut missing = self.expected_files(target);
        // The student's files lie beside the driver, under the names that it knows.
        let mut aliases = Vec::new();
        for source in student_sources.iter_mut() {
            if let Some(index) = missing
                .iter()
                .position(|name| name.eq_ignore_ascii_case(base_name(&unnumbered(&source.name))))
            {
                let known = missing.remove(index);
                // The student's other files include it by its own name.
                if self.language.accompanies(&known)
                    && known != source.name
                    && let Some(text) = (self.language.modules().alias)(&source.name)
                {
                    aliases.push(Source { name: known, text });
                } else {
                    source.name = known;
                }
            }
        }
        let is_aliased = aliases.iter().any(|alias| {
            alias
                .text
                .contains(&format!("\"{}\"", student_sources[0].name))
        });
        student_sources.append(&mut aliases);
        let clashes_with_driver = |name: &str| {
            self.sources
                .iter()
                .any(|driver_source| driver_source.name == base_name(&unnumbered(name)))
        };
        let expected = self.expected_files(target);
        let is_expected = is_aliased || expected.contains(&student_sources[0].name);
        match &missing[..] {
            [only] if !is_expected && !student_sources[0].text.contains(&format!("\"{only}\"")) => {
                student_sources[0].name = only.clone()
            }
            _ if clashes_with_driver(&student_sources[0].name) => {
                student_sources[0].name =
                    format!("students_{}", base_name(&student_sources[0].name))
            }
            _ => {}
        }
        // The driver includes these files, so a `main` in one would be defined twice. It is renamed.
        for source in student_sources.iter_mut().filter(|source| {
            self.language.linking() == Linking::Headers && expected.contains(&source.name)
        }) {
            for main in self.language.outline(&source.text).mains.iter().rev() {
                source.text.insert_str(main.offset, "students_");
            }
        }
        // A clashing file is dropped, except in a language of classes, which removes only the clashing classes later.
        student_sources.retain(|source| {
            !clashes_with_driver(&source.name) || self.language.linking() == Linking::Classes
        });
        staged.driver_names = self
            .sources
            .iter()
            .map(|source| source.name.clone())
            .collect();
        let data = target.driver.iter().filter(|file| {
            !is_source(self.language, &file.name) && !self.language.accompanies(&file.name)
        });
        staged
            .files
            .extend(data.map(|file| (file.name.clone(), file.bytes.clone())));
        let count = self.sources.len();
        student_sources.splice(0..0, self.sources);
        count
    }
}
