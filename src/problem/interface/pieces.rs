//! Checks a value's text piece by piece, since a long array takes dozens of times its size once it is read whole.

use std::io::Write;

use serde_json::Value;

use super::{Interface, Type};
use crate::check::values;

pub enum Piece<'p> {
    /// Opens an array, a list or a record, with so many items.
    Start(&'p Type, usize),
    Between,
    End,
    Whole(&'p Type, &'p Value),
}

impl Piece<'_> {
    /// All pieces together give a value's one spelling. `text` is one that cannot fail.
    pub fn spell(&self, text: &mut impl Write) {
        let _ = match self {
            Self::Start(..) => text.write_all(b"["),
            Self::Between => text.write_all(b","),
            Self::End => text.write_all(b"]"),
            Self::Whole(_, value) => serde_json::to_writer(text, value).map_err(Into::into),
        };
    }
}

impl Interface {
    /// As [`Self::admit`], for a text that is JSON.
    pub fn admit_text(
        &self,
        kind: &Type,
        text: &str,
        take: &mut impl FnMut(Piece),
    ) -> Result<(), String> {
        self.admit_within(values::MAX_SPLITS, kind, text, take)
    }

    fn admit_within(
        &self,
        splits: usize,
        kind: &Type,
        text: &str,
        take: &mut impl FnMut(Piece),
    ) -> Result<(), String> {
        if let Some(items) = values::items(text).filter(|_| splits > 0 && values::is_long(text)) {
            let count = items.clone().count();
            let kind_at = |index: usize| match kind {
                Type::Array(item) | Type::List(item) => Some(&**item),
                Type::Record(_) if self.parts_of(kind).len() == count => {
                    Some(&self.parts_of(kind).get(index)?.kind)
                }
                _ => None,
            };
            if kind_at(0).is_some() {
                take(Piece::Start(kind, count));
                for (index, (item, kind)) in items.zip((0..).map_while(kind_at)).enumerate() {
                    if index > 0 {
                        take(Piece::Between);
                    }
                    self.admit_within(splits - 1, kind, item, take)?;
                }
                take(Piece::End);
                return Ok(());
            }
        }
        let mut value = values::read(text)?;
        self.admit(kind, &mut value)?;
        take(Piece::Whole(kind, &value));
        Ok(())
    }
}
