//! Fills in the `{placeholders}` of a language's commands.

use std::collections::BTreeMap;

/// Lists the names of the placeholders in an argument. A shell's `${name}` is not one, and nor are braces round
/// anything but a name.
pub fn placeholders(word: &str) -> impl Iterator<Item = &str> {
    let openings = word
        .match_indices('{')
        .filter(|&(at, _)| !word[..at].ends_with('$'));
    let names = openings.filter_map(|(at, _)| word[at + 1..].split_once('}')?.0.split('+').next());
    names
        .filter(|name| !name.is_empty() && name.chars().all(|c| c.is_ascii_lowercase() || c == '_'))
}

/// The values of placeholders. Each is a list: an argument that is just one placeholder becomes one argument for each
/// value, and inside a longer argument the values are joined by blanks.
#[derive(Debug, Clone, Default)]
pub struct Variables(BTreeMap<String, Vec<String>>);

impl Variables {
    pub fn with(self, name: &str, value: impl ToString) -> Self {
        self.with_list(name, vec![value.to_string()])
    }

    pub fn with_list(mut self, name: &str, values: Vec<String>) -> Self {
        self.0.insert(name.to_owned(), values);
        self
    }

    /// Returns the text for a placeholder. `{memory+32}` adds to a number.
    fn value(&self, placeholder: &str) -> Option<String> {
        let Some((name, extra)) = placeholder.split_once('+') else {
            return Some(self.0.get(placeholder)?.join(" "));
        };
        Some(
            self.0
                .get(name)?
                .first()?
                .parse::<u64>()
                .ok()?
                .checked_add(extra.parse().ok()?)?
                .to_string(),
        )
    }

    /// Replaces the known placeholders in one argument. Values are not scanned again, so braces in a student's file
    /// name stay as they are.
    pub fn fill(&self, word: &str) -> String {
        let mut pieces = word.split('{');
        let mut filled = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            match piece
                .split_once('}')
                .and_then(|(name, rest)| Some((self.value(name)?, rest)))
            {
                Some((value, rest)) => filled.extend([&value, rest]),
                None => filled.extend(["{", piece]),
            }
        }
        filled
    }

    /// Fills in a whole command. `lists` are the named groups of arguments in the language's definition.
    pub fn fill_command(
        &self,
        argv: &[String],
        lists: &BTreeMap<String, Vec<String>>,
    ) -> Vec<String> {
        let fill_word = |word: &String| {
            let name = word
                .strip_prefix('{')
                .and_then(|word| word.strip_suffix('}'))
                .unwrap_or_default();
            match (lists.get(name), self.0.get(name)) {
                (Some(list), _) => list.iter().map(|word| self.fill(word)).collect(),
                (None, Some(values)) => values.clone(),
                (None, None) => vec![self.fill(word)],
            }
        };
        argv.iter().flat_map(fill_word).collect()
    }
}
