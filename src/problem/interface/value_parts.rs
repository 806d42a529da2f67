//! Checks a JSON value's text part by part, without parsing it whole. A long array would take dozens of times its size
//! as a parsed value.

use std::io::Write;

use serde_json::Value;

use super::{Interface, Type};
use crate::check::values;

/// One event in the stream that a value is broken into.
pub enum ValuePart<'p> {
    /// The start of an array, a list or a record with this many items.
    Start(&'p Type, usize),
    /// The separator between two items.
    Between,
    /// The end of the array, list or record.
    End,
    /// A value that is small enough to be parsed whole, or that cannot be split.
    Whole(&'p Type, &'p Value),
}

impl ValuePart<'_> {
    /// Writes this part. All parts in order give the value's canonical spelling. Write errors are ignored, so `text`
    /// must be a writer that cannot fail.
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
    /// Like [`Self::admit`], but for JSON text. The checked value is passed to `take` part by part.
    pub fn admit_text(
        &self,
        kind: &Type,
        text: &str,
        take: &mut impl FnMut(ValuePart),
    ) -> Result<(), String> {
        self.admit_within(values::MAX_SPLITS, kind, text, take)
    }

    /// Checks a value, and splits long arrays and records into their items up to `splits` levels deep.
    fn admit_within(
        &self,
        splits: usize,
        kind: &Type,
        text: &str,
        take: &mut impl FnMut(ValuePart),
    ) -> Result<(), String> {
        if splits > 0
            && values::is_long(text)
            && let Some(items) = values::items(text)
        {
            let count = items.clone().count();
            let kind_at = |index: usize| match kind {
                Type::Array(item) | Type::List(item) => Some(&**item),
                Type::Record(_) if self.parts_of(kind).len() == count => {
                    Some(&self.parts_of(kind).get(index)?.kind)
                }
                _ => None,
            };
            if kind_at(0).is_some() {
                take(ValuePart::Start(kind, count));
                for (index, (item, kind)) in items.zip((0..).map_while(kind_at)).enumerate() {
                    if index > 0 {
                        take(ValuePart::Between);
                    }
                    self.admit_within(splits - 1, kind, item, take)?;
                }
                take(ValuePart::End);
                return Ok(());
            }
        }
        let mut value = values::read(text)?;
        self.admit(kind, &mut value)?;
        take(ValuePart::Whole(kind, &value));
        Ok(())
    }
}
