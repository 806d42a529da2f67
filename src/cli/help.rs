//! `grader help`: the list of commands by job, each command's options, and the entries of the troubleshooting page.

use std::sync::LazyLock;

use clap::{Args, Command, builder::StyledStr};
use regex::Regex;

use super::Outcome;
use crate::{
    error::{Result, suggest, usage},
    text::pattern,
    ui,
};

/// Each job's title, and its commands in the order in which a TA meets them.
const JOBS: [(&str, &str); 4] = [
    ("Grade a class", "batch review show export similar merge"),
    ("Look at one hand-in", "run compare stress"),
    (
        "Set up a problem",
        "new generate verify starter handout import init",
    ),
    (
        "Get started and get help",
        "example doctor help clean completions manual",
    ),
];

const TROUBLESHOOTING: &str = include_str!("../../docs/troubleshooting.md");

/// Show a command's options, or explain a warning
#[derive(Args)]
#[command(after_help = "Examples:
  grader help batch
  grader help which-file")]
pub struct Help {
    /// A command, or the name in brackets at the start of a warning
    name: Option<String>,
}

impl Help {
    pub fn execute(self) -> Result<Outcome> {
        let mut grader = super::definition();
        grader.build();
        let name = self.name.unwrap_or_default().to_lowercase();
        let name = name.trim_matches(['[', ']']);
        let text = if name.is_empty() {
            grader.render_help().to_string()
        } else if let Some(command) = grader.find_subcommand_mut(name) {
            command.render_long_help().to_string()
        } else if let Some((_, entry)) = entries().find(|(own, _)| *own == name) {
            without_markup(entry)
        } else {
            let commands = JOBS.iter().flat_map(|(_, names)| names.split(' '));
            let names = Vec::from_iter(commands.chain(entries().map(|(name, _)| name)));
            return Err(usage!(
                "there is no command or warning called `{name}`; {}",
                suggest(name, &names)
            ));
        };
        ui::say(text.trim());
        Ok(Outcome::Done)
    }
}

/// Each job's title, and its commands.
pub fn commands_by_job(grader: &Command) -> impl Iterator<Item = (&'static str, Vec<&Command>)> {
    JOBS.into_iter().map(|(title, names)| {
        let commands = names
            .split(' ')
            .filter_map(|name| grader.find_subcommand(name));
        (title, commands.collect())
    })
}

/// Makes `grader --help` list the commands under their jobs. clap itself has only one heading for all of them.
pub fn with_commands_by_job(grader: Command) -> Command {
    let (heading, literal) = (
        grader.get_styles().get_header(),
        grader.get_styles().get_literal(),
    );
    let mut template = String::from("{about}\n\n{usage-heading} {usage}\n");
    for (title, commands) in commands_by_job(&grader) {
        template += &format!("\n{heading}{title}:{heading:#}\n");
        for command in commands {
            let (name, about) = (
                command.get_name(),
                command.get_about().cloned().unwrap_or_default(),
            );
            template += &format!("  {literal}{name:13}{literal:#}{about}\n");
        }
    }
    template += &format!("\n{heading}Options:{heading:#}\n{{options}}{{after-help}}");
    grader.help_template(StyledStr::from(template))
}

/// Each entry of the troubleshooting page, as its name and its text.
fn entries() -> impl Iterator<Item = (&'static str, &'static str)> {
    let sections = TROUBLESHOOTING.split("\n#");
    sections.filter_map(|section| section.strip_prefix("## ")?.split_once('\n'))
}

/// An entry's Markdown as plain text. A link becomes its words and the page's path.
fn without_markup(entry: &str) -> String {
    static LINK: LazyLock<Regex> = LazyLock::new(|| pattern(r"\[([^\]]+)\]\((#?)([^)]+)\)"));
    let text = LINK.replace_all(entry, |link: &regex::Captures| match &link[2] {
        "#" => format!("{} (grader help {})", &link[1], &link[3]),
        _ => format!("{} (docs/{})", &link[1], &link[3]),
    });
    text.replace("**", "")
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::model::{QuestionKind, Topic};

    /// The names of an enum's variants, which serde lists when it meets an unknown one.
    fn variants<T: serde::de::DeserializeOwned>() -> Vec<String> {
        let error = serde_json::from_str::<T>("\"?\"")
            .err()
            .unwrap()
            .to_string();
        Vec::from_iter(error.split('`').skip(3).step_by(2).map(String::from))
    }

    #[test]
    fn every_question_and_warning_has_one_entry_of_the_same_form() {
        let mut wanted = [variants::<QuestionKind>(), variants::<Topic>()].concat();
        let mut names = Vec::from_iter(entries().map(|(name, _)| name));
        wanted.sort();
        names.sort();
        assert_eq!(names, wanted);
        for (name, entry) in entries() {
            assert!(
                super::super::definition().find_subcommand(name).is_none(),
                "{name}"
            );
            for part in ["**You see:** ", "**Why:** ", "**Do:** "] {
                assert!(entry.contains(part), "{name} lacks {part}");
            }
        }
    }

    #[test]
    fn every_command_is_listed_under_a_job() {
        let grader = super::super::definition();
        let shown = grader
            .get_subcommands()
            .filter(|command| !command.is_hide_set());
        let listed = commands_by_job(&grader).flat_map(|(_, commands)| commands);
        assert_eq!(
            BTreeSet::from_iter(listed.map(Command::get_name)),
            BTreeSet::from_iter(shown.map(Command::get_name))
        );
    }
}
