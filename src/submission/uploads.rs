//! Uploads that may each hold only a part of the work.

use super::{HandIn, HandedFile, Selector, candidate::Candidate};
use crate::file_name::{base_name, unnumbered};

impl HandIn {
    fn has_version_of(&self, other: &HandedFile) -> bool {
        let plain = |file: &HandedFile| unnumbered(base_name(&file.name));
        self.files.iter().any(|own| plain(own) == plain(other))
    }

    /// Whether it has a new version of none of the other's files.
    pub fn only_adds_to(&self, earlier: &Self) -> bool {
        !earlier.files.iter().any(|file| self.has_version_of(file))
    }
}

impl Selector<'_> {
    /// A helper may have come before the file that needs it. `earlier` has the oldest first.
    pub fn with_earlier_helpers(&self, upload: &HandIn, earlier: &[&HandIn]) -> HandIn {
        let source = |file: &HandedFile| {
            Candidate::new(self.languages, &file.name, file.source_text()?.as_bytes())
        };
        let newest_first = earlier.iter().rev().flat_map(|hand_in| &hand_in.files);
        let helpers = Vec::from_iter(newest_first.filter_map(|file| Some((file, source(file)?))));
        let (mut whole, mut looked_at) = (upload.clone(), 0);
        while let Some(user) = whole.files.get(looked_at).map(source) {
            looked_at += 1;
            let Some(user) = user else { continue };
            for (file, helper) in &helpers {
                let is_linked = user.is_c_family()
                    && helper.lacks_main()
                    && helper.outline.linked_functions.iter().any(|name| {
                        crate::text::words(name).all(|word| user.mentions(word))
                            && !user.outline.linked_functions.contains(name)
                    });
                if (user.uses(helper) || is_linked) && !whole.has_version_of(file) {
                    whole.files.push((*file).clone());
                }
            }
        }
        whole
    }
}
