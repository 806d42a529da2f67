//! Hides whose work it is for anonymous marking, also where the student's own files and messages say so.

use regex::{Regex, RegexBuilder};
use serde_json::Value;

use crate::model::{Report, StudentResult};

pub const PLACEHOLDER: &str = "▒▒▒";
/// A match of this many letters is hidden even inside a longer word, as in `alovelace`.
const UNMISTAKABLE_LETTERS: usize = 5;

/// Replaces the names and ids of some students with a placeholder.
pub struct NameMask {
    /// Matches the ids that no other word of a program is likely to be.
    ids: Option<Regex>,
    /// Matches those ids, and each word of the names. It is for messages, which quote numbers.
    names: Option<Regex>,
    /// Matches every id, and each word of the names. It is not used on code, where `Long`, `max` or `101` may occur by
    /// chance.
    all: Option<Regex>,
}

/// Matches any of the words, and several of them run together.
fn any_of(mut words: Vec<&str>, ignores_case: bool) -> Option<Regex> {
    words.sort_by_key(|word| std::cmp::Reverse(word.len()));
    // Students often spell their names without the accents.
    let letter = |c: char| match c {
        'À'..='ɏ' | 'Ḁ'..='ỿ' => format!("(?:{c}|[a-z])"),
        _ => regex::escape(&c.to_string()),
    };
    let choices = Vec::from_iter(
        words
            .into_iter()
            .map(|word| String::from_iter(word.chars().map(letter))),
    )
    .join("|");
    if choices.is_empty() {
        return None;
    }
    RegexBuilder::new(&format!("(?:{choices})+"))
        .case_insensitive(ignores_case)
        .size_limit(usize::MAX)
        .build()
        .ok()
}

/// Replaces each match that is not inside a longer word or number. In scripts without blanks, every match is replaced.
fn masked_text(text: &str, words: Option<&Regex>) -> String {
    let joins = |a: Option<char>, b: Option<char>| {
        a.zip(b).is_some_and(|(a, b)| {
            (b.is_lowercase() && (a.is_lowercase() || a.is_uppercase()))
                || (a.is_uppercase() && b.is_uppercase())
                || (a.is_ascii_digit() && b.is_ascii_digit())
        })
    };
    let replace = |found: &regex::Captures| {
        let (word, range) = (&found[0], found.get_match().range());
        let is_inside = joins(text[..range.start].chars().next_back(), word.chars().next())
            || joins(word.chars().next_back(), text[range.end..].chars().next());
        let letters = word.chars().filter(|c| c.is_alphabetic()).count();
        if is_inside && letters < UNMISTAKABLE_LETTERS {
            word
        } else {
            PLACEHOLDER
        }
        .to_owned()
    };
    words.map_or(text.into(), |words| {
        words.replace_all(text, replace).into_owned()
    })
}

impl NameMask {
    /// `members` are the results of all who share the hand-in.
    pub fn new(members: &[&StudentResult]) -> Self {
        Self::of(members, true)
    }

    /// A mask for texts that may name anyone. It heeds letter case, since a class has many names that are also words.
    pub fn of_class(class: &Report) -> Self {
        let students = class.students().map(|results| &results[0]);
        Self::of(&Vec::from_iter(students), false)
    }

    fn of(members: &[&StudentResult], ignores_case: bool) -> Self {
        let ids = members.iter().flat_map(|member| {
            [&member.student]
                .into_iter()
                .chain(&member.person.other_ids)
        });
        let ids = Vec::from_iter(
            ids.flat_map(|id| [id.as_str(), id.split('@').next().unwrap_or_default()])
                .filter(|id| id.len() > 1),
        );
        let names = members
            .iter()
            .flat_map(|member| member.person.name.iter().chain(&member.person.group));
        let words = names
            .flat_map(|name| name.split(|c: char| !c.is_alphanumeric()))
            .filter(|word| word.len() > 1);
        let is_rare = |id: &&str| {
            id.contains(|c: char| c.is_ascii_digit())
                && (id.len() > 5 || id.len() > 2 && id.parse::<u64>().is_err())
        };
        let rare_ids = ids.iter().copied().filter(is_rare);
        Self {
            ids: any_of(rare_ids.clone().collect(), ignores_case),
            names: any_of(words.clone().chain(rare_ids).collect(), ignores_case),
            all: any_of(words.chain(ids.iter().copied()).collect(), ignores_case),
        }
    }

    /// Masks a comment, a string or a file's name.
    pub fn prose(&self, text: &str) -> String {
        masked_text(text, self.all.as_ref())
    }

    /// Masks code, in which only the rare ids are hidden.
    pub fn code(&self, text: &str) -> String {
        masked_text(text, self.ids.as_ref())
    }

    /// Masks the messages in a result's JSON. `files` has each name of a file with its masked form, and `is_message`
    /// says whether `value` is under the key of a message.
    fn messages(&self, value: &mut Value, files: &[(&str, String)], is_message: bool) {
        const KEYS: [&str; 11] = [
            "message",
            "hint",
            "compile_output",
            "debug",
            "diff",
            "file",
            "talk",
            "actual",
            "refused",
            "reason",
            "comment",
        ];
        match value {
            Value::Array(items) => {
                for item in items {
                    self.messages(item, files, is_message);
                }
            }
            Value::Object(fields) => {
                for (name, field) in fields {
                    self.messages(field, files, KEYS.contains(&name.as_str()));
                }
            }
            Value::String(text) if is_message => {
                for (name, masked) in files {
                    *text = text.replace(name, masked);
                }
                *text = masked_text(text, self.names.as_ref());
            }
            _ => {}
        }
    }

    /// A masked copy of a result. The files' own text is left for [`Self::code`] and [`Self::prose`], since the caller
    /// knows which parts are comments.
    pub fn result(&self, result: &StudentResult) -> Option<StudentResult> {
        let files = result
            .judged
            .program
            .iter()
            .flat_map(|program| &program.files)
            .chain(&result.judged.sources);
        let names = files
            .flat_map(|file| file.name.split('/'))
            .map(|name| (name, self.prose(name)));
        let names = Vec::from_iter(names.filter(|(name, masked)| name != masked));
        let mut value = serde_json::to_value(result).ok()?;
        self.messages(&mut value, &names, false);
        let mut masked: StudentResult = serde_json::from_value(value).ok()?;
        for file in masked
            .judged
            .program
            .iter_mut()
            .flat_map(|program| &mut program.files)
            .chain(&mut masked.judged.sources)
        {
            file.name = self.prose(&file.name);
        }
        Some(masked)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Points, model::Person};

    #[test]
    fn names_go_from_prose_and_stay_in_code() {
        let person = Person {
            name: Some("Long, Max José 王小明".into()),
            other_ids: vec!["101".into()],
            ..Person::default()
        };
        let mask = NameMask::new(&[&StudentResult::new(
            "b0429".into(),
            person,
            "sum",
            Points::new(1.0),
        )]);
        assert_eq!(
            mask.prose("by MaxLong (101, B0429_hw), 作者王小明: maximum along 1010"),
            "by ▒▒▒ (▒▒▒, ▒▒▒_hw), 作者▒▒▒: maximum along 1010"
        );
        assert_eq!(mask.prose("jose"), PLACEHOLDER);
        assert_eq!(mask.prose("longmax_101_sum.c"), "▒▒▒_▒▒▒_sum.c");
        assert_eq!(
            mask.code("long max = 101; b0429();"),
            "long max = 101; ▒▒▒();"
        );
    }
}
