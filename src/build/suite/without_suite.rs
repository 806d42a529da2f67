//! Builds a hand-in without its problem's suite. The errors of such a build cannot quote a hidden test, so students may
//! read them.

use crate::{
    build::{Build, Builder, Target},
    error::Result,
    file_name::base_name,
    model::{Program, Source},
    text,
};

impl<'a> Builder<'a> {
    /// Builds it as a plain program, with the staff's headers that it lacks and, if it has none, an empty `main`.
    pub fn build_without_suite(
        &self,
        target: &Target,
        program: &Program,
        uses_cache: bool,
    ) -> Result<Build<'a>> {
        let (language, mut standalone) = (self.languages.get(&program.language)?, program.clone());
        for header in target.suite.iter().flat_map(|suite| &suite.staff_copies) {
            let is_handed_in = |file: &Source| base_name(&file.name) == base_name(&header.name);
            if language.accompanies(&header.name) && !program.files.iter().any(is_handed_in) {
                standalone.files.push(Source {
                    name: header.name.clone(),
                    text: text::decode(&header.bytes),
                });
            }
        }
        let has_main = |file: &Source| !language.outline(&file.text).mains.is_empty();
        if let Some(built_in) = language.built_in()
            && !program.files.iter().any(has_main)
        {
            built_in.add_empty_main(&mut standalone.files);
        }
        let mut target = target.clone();
        target.suite = None;
        target.key += " without its suite";
        self.build(&target, &standalone, uses_cache)
    }
}
