//! What `[rules]` needs to know of the language.

use crate::{rules::Vocabulary, syntax::legacy::Grammar};

pub static VOCABULARY: Vocabulary = Vocabulary {
    grammar: Grammar::Java,
};
