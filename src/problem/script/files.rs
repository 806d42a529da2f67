//! Reads the `.in` and `.ans` files of a case with calls, using the cache.
//!
//! Parsing a large case is slow. Once its files have been found valid, a summary is cached, and later loads only hash
//! the files. They are parsed again when a program must run on them.

use std::{
    fs::{self, File},
    path::{Path, PathBuf},
    sync::Arc,
};

use serde::{Deserialize, Serialize};

use super::{CallSummary, Source, Transcript, transcribe};
use crate::{
    cache::{Cache, Key},
    error::{AtPath, Error, Result},
    problem::{
        Problem,
        content::{Content, Digest, changed_file_fault, lock_for_large_load, size_within},
        interface::Interface,
    },
    text,
};

/// The size limit for each file. A driver's form of the calls can be eight times as large, and each running case has
/// one.
const MAX_FILE_MIB: u64 = 256;
const SUMMARY: &str = "summary";

/// What is cached about a valid case: enough to make its [`Transcript`] without parsing.
#[derive(Serialize, Deserialize)]
struct Summary {
    outline: CallSummary,
    digests: [Digest; 4],
}

/// The paths of a case's input and answer, and everything else that its parsed form depends on.
struct CaseFiles {
    interface: Interface,
    ignored: Vec<usize>,
    cache: Arc<Cache>,
    paths: [PathBuf; 2],
}

impl CaseFiles {
    /// The total size of the two files. It fails if either is too large.
    fn size(&self) -> Result<u64> {
        let sizes = self.paths.iter();
        sizes.map(|path| size_within(path, MAX_FILE_MIB)).sum()
    }

    /// The cache key for files with these hashes.
    fn key(&self, hashes: [blake3::Hash; 2]) -> String {
        Key::for_this_build()
            .with_debug(&(&self.interface, &self.ignored, hashes))
            .finish()
    }

    /// The cache key for the files as they are now.
    fn current_key(&self) -> Result<String> {
        let hash = |path: &Path| {
            File::open(path)
                .and_then(|file| Ok(blake3::Hasher::new().update_reader(file)?.finalize()))
                .reading(path)
        };
        self.size()?;
        Ok(self.key([hash(&self.paths[0])?, hash(&self.paths[1])?]))
    }

    /// Parses the files. It also returns the key of the bytes that were read, since the files may change at any time.
    fn parse(&self) -> Result<(String, Transcript)> {
        let _lock = lock_for_large_load(self.size()?);
        let read = |path: &Path| {
            let bytes = fs::read(path).reading(path)?;
            Ok::<_, Error>((blake3::hash(&bytes), text::decode_owned(bytes)))
        };
        let [input, answer] = [read(&self.paths[0])?, read(&self.paths[1])?];
        let source = |text, index: usize| Source {
            text,
            path: &self.paths[index],
        };
        let transcript = transcribe(
            &self.interface,
            &self.cache,
            source(&input.1, 0),
            Some(source(&answer.1, 1)),
            |call| !self.ignored.contains(&call.method),
        )?;
        Ok((self.key([input.0, answer.0]), transcript))
    }
}

/// Reads a case from the paths of its input and its answer. If its summary is cached, parsing is put off until the
/// content is needed.
pub fn read(problem: &Problem, interface: &Interface, paths: [&Path; 2]) -> Result<Transcript> {
    let files = CaseFiles {
        interface: interface.clone(),
        ignored: problem.ignored(interface),
        cache: problem.cache.clone(),
        paths: paths.map(Path::to_owned),
    };
    let key = files.current_key()?;
    let Some(Summary { outline, digests }) = problem.cache.results(&key).remove(SUMMARY) else {
        let (key, Transcript { outline, forms }) = files.parse()?;
        let digests = forms.each_ref().map(|form| form.digest.clone());
        let summary = Summary { outline, digests };
        problem.cache.remember(&key, SUMMARY, &summary);
        let outline = summary.outline;
        return Ok(Transcript { outline, forms });
    };
    let make = move || match files.parse() {
        Ok((now, transcript)) if now == key => Ok(transcript.forms),
        Err(fault @ Error::Fault(_)) => Err(fault),
        _ => Err(changed_file_fault(&files.paths[0])),
    };
    let forms = Content::later(digests, make);
    Ok(Transcript { outline, forms })
}
