//! Precompiles the headers that several programs include at their top, which is most of the time of a small build.
//!
//! A program gets only the headers that it asked for, in its own order, so that a missing `#include` still fails.

use std::{cmp::Reverse, collections::BTreeMap, path::PathBuf, sync::LazyLock};

use regex::Regex;
use serde::Deserialize;

use super::Reuse;
use super::{Builder, compile::CommandContext, stage::Staged, support::shared_key};
use crate::{error::Result, languages::Language, problem::File, text::pattern};

/// How many lists of headers are precompiled at most. Each takes up to 125 MB of the cache.
const MAX_PREFIXES: usize = 4;
const MAX_HEADERS: usize = 30;

/// The `[precompile]` table of a language's definition.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Precompile {
    /// The umbrella header, which includes all others, such as `bits/stdc++.h`.
    header: String,
    /// The command that precompiles headers.
    build: Vec<String>,
}

/// The first few system headers that a source includes, in order.
pub type IncludePrefix = Vec<String>;

/// The system's headers that a source includes before anything else but comments.
fn leading_includes(source: &str) -> IncludePrefix {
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
    pub fn has_umbrella_header(&self, prefix: &IncludePrefix) -> bool {
        prefix.contains(&self.header)
    }

    /// Lists the prefixes that are safe to precompile for this build: the umbrella header if a file names it, and
    /// otherwise each run of headers that all its sources start with.
    pub fn prefixes(&self, staged: &Staged) -> Vec<IncludePrefix> {
        let sources = staged.sources.iter().map(|name| {
            let bytes = staged.files.get(name);
            leading_includes(
                &bytes.map_or_else(Default::default, |bytes| String::from_utf8_lossy(bytes)),
            )
        });
        let sources = Vec::from_iter(sources);
        // One header alone is safe for any source, since it stands only for itself.
        let mut texts = staged.files.values();
        let uses_umbrella =
            texts.any(|text| memchr::memmem::find(text, self.header.as_bytes()).is_some());
        let can_name_others = self.build.iter().any(|word| word.contains("{header}"));
        let first = if can_name_others && !uses_umbrella {
            sources.first()
        } else {
            None
        };
        let starts = first
            .into_iter()
            .flat_map(|first| (1..=first.len()).map(|end| &first[..end]));
        starts
            .filter(|start| sources.iter().all(|source| source.starts_with(start)))
            .map(<[String]>::to_vec)
            .chain(uses_umbrella.then(|| vec![self.header.clone()]))
            .collect()
    }
}

/// Picks the prefixes that save the most work, given each program's usable ones. A prefix must serve at least
/// `min_programs` programs that no earlier choice serves.
pub fn choose(
    mut programs: Vec<&[IncludePrefix]>,
    min_programs: impl Fn(&IncludePrefix) -> usize,
) -> Vec<IncludePrefix> {
    let best = || {
        let mut users = BTreeMap::new();
        for prefix in programs.iter().copied().flatten() {
            *users.entry(prefix).or_insert(0) += 1;
        }
        let worthy = users
            .into_iter()
            .filter(|&(prefix, count)| count >= min_programs(prefix));
        let (best, _) = worthy.min_by_key(|(prefix, count)| Reverse(count * prefix.len()))?;
        programs.retain(|prefixes| !prefixes.contains(best));
        Some(best.clone())
    };
    std::iter::from_fn(best).take(MAX_PREFIXES).collect()
}

/// Makes the files to precompile a prefix from: `all.h` includes every header. The result goes under the first header's
/// name, and a file of that name forwards to the real header in case the compiler cannot use the result.
fn header_files(prefix: &IncludePrefix) -> [File; 2] {
    let first = &prefix[0];
    let all = prefix.iter().map(|header| format!("#include <{header}>\n"));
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
    /// Whether the cache already has this prefix.
    pub fn has_precompiled(&self, language: &Language, prefix: &IncludePrefix) -> bool {
        self.toolchain(language).is_ok_and(|toolchain| {
            let key = shared_key(&toolchain, &prefix[0], &header_files(prefix));
            self.cache.has_folder(&key.finish())
        })
    }

    /// Returns the cache folder with this prefix, and precompiles it on the first call.
    pub fn precompiled(
        &self,
        setting: &CommandContext,
        precompile: &Precompile,
        prefix: &IncludePrefix,
    ) -> Result<PathBuf> {
        let mut setting = setting.clone();
        setting.variables = setting.variables.with("header", &prefix[0]);
        self.shared_folder(
            &prefix[0],
            Reuse::Anywhere,
            &setting,
            &header_files(prefix),
            &precompile.build,
        )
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
            assert_eq!(leading_includes(source).join(" "), headers, "{source}");
        }
    }

    #[test]
    fn an_opening_is_chosen_only_for_enough_programs_of_its_own() {
        let starts = |headers: &str| {
            let all = Vec::from_iter(headers.split(' ').map(String::from));
            Vec::from_iter((1..=all.len()).map(|end| all[..end].to_vec()))
        };
        let programs = ["a b c", "a b c", "a b c", "a d", "a e", "f"].map(starts);
        let chosen = |min_programs| {
            choose(programs.iter().map(Vec::as_slice).collect(), |_| {
                min_programs
            })
        };
        assert_eq!(chosen(2), [vec!["a", "b", "c"], vec!["a"]]);
        assert_eq!(chosen(4), [vec!["a"]]);
    }
}
