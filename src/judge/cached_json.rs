//! Keeps a value that is expensive to compute, such as the list of a suite's tests, as a JSON file in the cache.

use std::fs;

use serde::{Serialize, de::DeserializeOwned};

use super::Judge;
use crate::{
    cache::{Key, write_file},
    error::{AtPath, Result},
};

impl Judge<'_> {
    /// Returns the value in the file `name` of the cache's folder for `key`. If there is no such folder yet, the value
    /// is computed and stored first.
    pub(super) fn cached_json<T: Serialize + DeserializeOwned>(
        &self,
        key: Key,
        name: &str,
        compute: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let folder = self.cache.folder(&key.finish(), true, |folder| {
            let json = serde_json::to_vec(&compute()?).writing(folder)?;
            write_file(&folder.join(name), &json)
        })?;
        let json = fs::read(folder.join(name)).writing(&folder)?;
        serde_json::from_slice(&json).writing(&folder)
    }
}
