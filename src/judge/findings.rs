//! What a search has found out about a program, kept so that it is searched once: for all its copies, and for later batches.

use serde::{Serialize, de::DeserializeOwned};

use super::{Judge, OwnName, Prepared};
use crate::{
    cache::{Key, Memo},
    error::Result,
    model::Program,
};

pub struct Finding<T> {
    pub value: T,
    /// False where the machine may have had a part in it, so that the next batch searches again.
    pub is_lasting: bool,
}

/// The answers to one kind of question.
pub struct Findings<T> {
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

    /// `question` covers all that the answer depends on, but for what the program's results do.
    pub fn get<'a>(
        &self,
        (judge, prepared): (&Judge<'a>, &Prepared<'a>),
        program: &Program,
        question: Key,
        search: impl FnOnce() -> Result<Finding<T>>,
    ) -> Result<T> {
        let nameless = OwnName::find(program, prepared.problem).nameless(program);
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
