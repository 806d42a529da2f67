//! Precompiles the `#include` lines that several programs open with. Each gets just the headers that it asked for.

use std::{cmp::Reverse, collections::BTreeMap, path::PathBuf, sync::LazyLock};

use regex::Regex;
use serde::Deserialize;

use super::{Builder, compile::Setting, stage::Staged, support::shared_key};
use crate::{error::Result, languages::Language, problem::File, text::pattern};

/// Each takes up to 125 MB of the cache.
const MAX_OPENINGS: usize = 4;
const MAX_HEADERS: usize = 30;

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Precompile {
    /// It holds all others.
    header: String,
    build: Vec<String>,
}

/// Headers, in order.
pub type Opening = Vec<String>;

/// The system's headers that a source includes before anything else but comments.
fn opening_of(source: &str) -> Opening {
    static FIRST: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"\A(?:\s|//[^\n\\]*\n|/\*[^*\\]*\*+(?:[^/*\\][^*\\]*\*+)*/)*#[ \t]*include[ \t]*<((?:[a-z]+/)?[a-z_0-9+]+(?:\.h)?)>",
        )
    });
    let mut rest = source;
    let headers = std::iter::from_fn(|| {
        let found = FIRST.captures(rest)?;
        rest = &rest[found[0].len()..];
        Some(found[1].to_owned())
    });
    headers.take(MAX_HEADERS).collect()
}

impl Precompile {
    pub fn is_whole(&self, opening: &Opening) -> bool {
        opening.contains(&self.header)
    }

    /// Those that a build may be given.
    pub fn openings(&self, staged: &Staged) -> Vec<Opening> {
        let sources = staged.sources.iter().map(|name| {
            let bytes = staged.files.get(name);
            opening_of(&bytes.map_or_else(Default::default, |bytes| String::from_utf8_lossy(bytes)))
        });
        let sources = Vec::from_iter(sources);
        // One header alone is safe for any source, since it stands only for itself.
        let mut texts = staged.files.values();
        let has_whole =
            texts.any(|text| memchr::memmem::find(text, self.header.as_bytes()).is_some());
        let can_name_others = self.build.iter().any(|word| word.contains("{header}"));
        let first = sources.first().filter(|_| can_name_others && !has_whole);
        let starts = first
            .into_iter()
            .flat_map(|first| (1..=first.len()).map(|end| &first[..end]));
        starts
            .filter(|start| sources.iter().all(|source| source.starts_with(start)))
            .map(<[String]>::to_vec)
            .chain(has_whole.then(|| vec![self.header.clone()]))
            .collect()
    }
}

/// From each program's openings, those that save the most, each for at least `fewest` programs that no earlier one serves.
pub fn choose(mut programs: Vec<&[Opening]>, fewest: impl Fn(&Opening) -> usize) -> Vec<Opening> {
    let best = || {
        let mut users = BTreeMap::new();
        for opening in programs.iter().copied().flatten() {
            *users.entry(opening).or_insert(0) += 1;
        }
        let worthy = users
            .into_iter()
            .filter(|&(opening, count)| count >= fewest(opening));
        let (best, _) = worthy.min_by_key(|(opening, count)| Reverse(count * opening.len()))?;
        programs.retain(|openings| !openings.contains(best));
        Some(best.clone())
    };
    std::iter::from_fn(best).take(MAX_OPENINGS).collect()
}

/// In a folder of these, the first of the headers stands for them all.
fn files_of(opening: &Opening) -> [File; 2] {
    let first = &opening[0];
    let all = opening
        .iter()
        .map(|header| format!("#include <{header}>\n"));
    let files = [
        ("all.h", all.collect()),
        (first, format!("#include_next <{first}>\n")),
    ];
    files.map(|(name, text): (&str, String)| File {
        name: name.to_owned(),
        bytes: text.into(),
    })
}

impl Builder<'_> {
    pub fn has_precompiled(&self, language: &Language, opening: &Opening) -> bool {
        self.toolchain(language).is_ok_and(|toolchain| {
            let key = shared_key(&toolchain, &opening[0], &files_of(opening));
            self.cache.has_folder(&key.finish())
        })
    }

    pub fn precompiled(
        &self,
        setting: &Setting,
        how: &Precompile,
        opening: &Opening,
    ) -> Result<PathBuf> {
        let mut setting = setting.clone();
        setting.variables = setting.variables.with("header", &opening[0]);
        self.shared_folder(&opening[0], &setting, &files_of(opening), &how.build)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_opening_ends_where_anything_could_change_a_header() {
        for (source, headers) in [
            (
                "// a\n/* b * c **/ #include<map> // d\n\n # include <sys/time.h>\nint a;",
                "map sys/time.h",
            ),
            ("#include <map>\n#define int long\n#include <set>\n", "map"),
            (
                "#include <map>\n#include \"own.h\"\n#include <set>\n",
                "map",
            ),
            (
                "#include <map>\n/* a */ int b; /* c */\n#include <set>\n",
                "map",
            ),
            ("#include <map>\n// a \\\n#include <set>\n", "map"),
            ("#if 0\n#include <map>\n#endif\n", ""),
            ("/*\n#include <map>\n*/", ""),
            ("#include <../map>\n", ""),
        ] {
            assert_eq!(opening_of(source).join(" "), headers, "{source}");
        }
    }

    #[test]
    fn an_opening_is_chosen_only_for_enough_programs_of_its_own() {
        let starts = |headers: &str| {
            let all = Vec::from_iter(headers.split(' ').map(String::from));
            Vec::from_iter((1..=all.len()).map(|end| all[..end].to_vec()))
        };
        let programs = ["a b c", "a b c", "a b c", "a d", "a e", "f"].map(starts);
        let chosen = |fewest| choose(programs.iter().map(Vec::as_slice).collect(), |_| fewest);
        assert_eq!(chosen(2), [vec!["a", "b", "c"], vec!["a"]]);
        assert_eq!(chosen(4), [vec!["a"]]);
    }
}
