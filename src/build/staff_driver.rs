//! The files in a problem's `driver/`, which start a student's program.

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

/// One language's part of it.
pub struct StaffDriver<'d> {
    language: &'d Language,
    /// Its sources and headers, named from the start's folder. The start comes first.
    pub sources: Vec<Source>,
    /// How many of them could be the start; the problem is refused unless that is one.
    pub starts: usize,
}

impl<'d> StaffDriver<'d> {
    /// `None` where it has no source in this language.
    pub fn in_language(language: &'d Language, files: &[File]) -> Option<Self> {
        let is_ours = |file: &&File| {
            language
                .extensions
                .iter()
                .any(|own| own == extension(&file.name))
                || language.accompanies(&file.name)
        };
        let mut sources = Vec::from_iter(files.iter().filter(is_ours).map(|file| Source {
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

    /// The files that it imports or includes, and that neither it nor the problem's `lib/` has: the student's.
    pub fn expected_files(&self, target: &Target) -> Vec<String> {
        let mut expected = Vec::new();
        for source in &self.sources {
            let file_of = |import: String| {
                let is_library = target
                    .libraries
                    .iter()
                    .any(|library| library.package == import);
                (self.language.modules().imported_file)(&source.text, &import)
                    .filter(|_| !is_library)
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

    /// Puts its files before the student's, and says how many they are.
    pub fn take_the_lead(
        self,
        target: &Target,
        own: &mut Vec<Source>,
        staged: &mut Staged,
    ) -> usize {
        let mut lacking = self.expected_files(target);
        // The student's files lie beside the driver, under the names that it knows.
        let mut aliases = Vec::new();
        for source in own.iter_mut() {
            if let Some(index) = lacking
                .iter()
                .position(|name| name.eq_ignore_ascii_case(base_name(&unnumbered(&source.name))))
            {
                let known = lacking.remove(index);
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
        let is_aliased = aliases
            .iter()
            .any(|alias| alias.text.contains(&format!("\"{}\"", own[0].name)));
        own.append(&mut aliases);
        let is_taken = |name: &str| {
            self.sources
                .iter()
                .any(|ours| ours.name == base_name(&unnumbered(name)))
        };
        let expected = self.expected_files(target);
        let is_expected = is_aliased || expected.contains(&own[0].name);
        match &lacking[..] {
            [only] if !is_expected && !own[0].text.contains(&format!("\"{only}\"")) => {
                own[0].name = only.clone()
            }
            _ if is_taken(&own[0].name) => {
                own[0].name = format!("students_{}", base_name(&own[0].name))
            }
            _ => {}
        }
        // An included file's `main` would stand beside the driver's, where no linker chooses.
        for source in own.iter_mut().filter(|source| {
            self.language.linking() == Linking::Headers && expected.contains(&source.name)
        }) {
            for main in self.language.outline(&source.text).mains.iter().rev() {
                source.text.insert_str(main.offset, "students_");
            }
        }
        // Where files are found by their classes, those give way one by one.
        own.retain(|source| !is_taken(&source.name) || self.language.linking() == Linking::Classes);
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
        own.splice(0..0, self.sources);
        count
    }
}
