//! Uploads that may each hold only a part of the work.

use super::{HandIn, HandedFile, Selector};
use crate::{
    file_name::{base_name, unnumbered},
    source::{Graph, SourceFile},
};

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
            SourceFile::new(self.languages, &file.name, file.source_text()?.as_bytes())
        };
        // Of each earlier file that the upload has no version of, the newest version is offered.
        let mut offered = upload.clone();
        for file in earlier.iter().rev().flat_map(|hand_in| &hand_in.files) {
            if !offered.has_version_of(file) {
                offered.files.push(file.clone());
            }
        }
        let (own, older) = offered.files.split_at(upload.files.len());
        let [own, older] =
            [own, older].map(|files| Vec::from_iter(files.iter().filter_map(source)));
        let needed = Graph::new(&older).with_needed(own.iter().collect());
        offered.files.retain(|file| {
            upload.has_version_of(file) || needed.iter().any(|helper| helper.name == file.name)
        });
        offered
    }
}
