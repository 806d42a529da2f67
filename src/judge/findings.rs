//! A cache for the results of expensive searches on a program, such as the search for a small failing input.
//!
//! Each search runs once for all identical programs, and its result is kept on disk for later batches.

use serde::{Serialize, de::DeserializeOwned};

use super::{IrrelevantFileName, Judge, Prepared};
use crate::{
    cache::{Key, Memo},
    error::Result,
    model::Program,
};

/// The result of one search.
pub struct Finding<T> {
    pub value: T,
    /// Whether the value may be kept on disk. It is false if the machine may have affected it, so that the next batch
    /// searches again.
    pub is_lasting: bool,
}

/// The cached results of one kind of search.
pub struct Findings<T> {
    /// The name of the kind of search, which is part of the cache key.
    kind: &'static str,
    known: Memo<T>,
}

impl<T: Clone + Serialize + DeserializeOwned> Findings<T> {
    pub fn new(kind: &'static str) -> Self {
        Self {
            kind,
            known: Memo::new(),
        }
    }

    /// Returns the cached result for this program, or else runs `search`. `question` must cover everything that the
    /// result depends on, apart from what the key of the program's case results already covers.
    pub fn get<'a>(
        &self,
        (judge, prepared): (&Judge<'a>, &Prepared<'a>),
        program: &Program,
        question: Key,
        search: impl FnOnce() -> Result<Finding<T>>,
    ) -> Result<T> {
        let nameless =
            IrrelevantFileName::find(program, prepared.problem).with_placeholder(program);
        let file = Key::for_this_build()
            .with(self.kind)
            .with(judge.results_key(prepared, &nameless)?)
            .finish();
        let question = question.finish();
        self.known.get(&format!("{file}{question}"), || {
            if judge.options.use_cache
                && let Some(value) = judge.cache.results(&file).remove(&question)
            {
                return Ok(value);
            }
            let Finding { value, is_lasting } = search()?;
            if is_lasting {
                judge.cache.remember(&file, &question, &value);
            }
            Ok(value)
        })
    }
}
