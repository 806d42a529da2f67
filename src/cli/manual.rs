//! `grader manual`: the manual page and the docs' list of commands, both made of the same definitions as `--help`.

use std::io::{self, Write};

use clap::{Arg, Args, Command};
use clap_mangen::{
    Man,
    roff::{Roff, roman},
};

use super::{Outcome, help::commands_by_job, options::SHARED_OPTIONS};
use crate::{
    error::{Result, fault},
    ui,
};

/// Print the manual page
#[derive(Args)]
#[command(after_help = "Examples:
  grader manual | man -l -")]
pub struct Manual {
    /// Print it as Markdown
    #[arg(long)]
    markdown: bool,
}

impl Manual {
    pub fn execute(self) -> Result<Outcome> {
        let page = if self.markdown {
            markdown(super::definition())
        } else {
            page(super::definition())
                .map_err(|cause| fault!("cannot make the manual page: {cause}"))?
        };
        ui::say(page.trim_end());
        Ok(Outcome::Done)
    }
}

/// The text of `docs/reference/commands.md`. The options that several commands share are listed once.
fn markdown(mut grader: Command) -> String {
    grader.build();
    let is_shared = |arg: &&Arg| arg.get_help_heading() == Some(SHARED_OPTIONS);
    let examples = |command: &Command| {
        let text = command.get_after_help().cloned().unwrap_or_default();
        format!("\n```\n{text}\n```\n")
    };
    let mut page = format!(
        "# Commands\n\nThis page is made from `--help`, by `grader manual --markdown`.\n{}",
        examples(&grader)
    );
    let mut shared_options = String::new();
    for (job, commands) in commands_by_job(&grader) {
        page += &format!("\n## {job}\n");
        for command in commands {
            let (name, about) = (
                command.get_name(),
                command.get_about().cloned().unwrap_or_default(),
            );
            let (shared, own): (Vec<&Arg>, _) = command.get_arguments().partition(is_shared);
            page += &format!("\n### grader {name}\n\n{about}.");
            if !shared.is_empty() {
                page += " It also takes the [shared options](#shared-options).";
                shared_options = markdown_list(&shared);
            }
            page += &format!("\n{}{}", examples(command), markdown_list(&own));
        }
    }
    page + &format!("\n## {SHARED_OPTIONS}\n{shared_options}")
}

fn markdown_list(arguments: &[&Arg]) -> String {
    let shown = arguments
        .iter()
        .filter(|arg| !arg.is_hide_set() && arg.get_id() != "help");
    let entries = String::from_iter(shown.map(|arg| {
        let short = arg.get_short().map(|letter| format!("`-{letter}`, "));
        let mut help = arg.get_help().cloned().unwrap_or_default().to_string();
        if arg.get_action().takes_values() {
            let values = arg.get_possible_values();
            let names = Vec::from_iter(values.iter().map(|value| value.get_name()));
            help.extend((!names.is_empty()).then(|| format!(" [one of: {}]", names.join(", "))));
            let default = arg.get_default_values().first();
            help.extend(default.map(|value| format!(" [default: {}]", value.display())));
        }
        format!("\n- {}`{arg}`: {help}", short.unwrap_or_default())
    }));
    if entries.is_empty() {
        entries
    } else {
        entries + "\n"
    }
}

/// One page, with a section for each command.
fn page(mut grader: Command) -> io::Result<String> {
    grader.build();
    let mut page = Vec::new();
    // An empty date would be left out, and the version would take its place.
    let man = Man::new(grader.clone()).title("GRADER").date("\"\"");
    man.render_title(&mut page)?;
    man.render_name_section(&mut page)?;
    man.render_synopsis_section(&mut page)?;
    write_examples(&grader, &mut page)?;
    for command in shown(&grader) {
        write_command(command, &mut page)?;
    }
    Ok(String::from_utf8_lossy(&page).into_owned())
}

fn shown(grader: &Command) -> impl Iterator<Item = &Command> {
    grader.get_subcommands().filter(|sub| !sub.is_hide_set())
}

fn write_command(command: &Command, page: &mut Vec<u8>) -> io::Result<()> {
    let about = command.get_long_about().or(command.get_about());
    Roff::new()
        .control("SH", [format!("grader {}", command.get_name()).as_str()])
        .text([roman(about.map(ToString::to_string).unwrap_or_default())])
        .to_writer(page)?;
    let (man, mut parts) = (Man::new(command.clone()), Vec::new());
    man.render_synopsis_section(&mut parts)?;
    man.render_options_section(&mut parts)?;
    // Sections of a page of its own become subsections here.
    let parts = String::from_utf8_lossy(&parts).replace("\n.SH ", "\n.SS ");
    page.write_all(parts.as_bytes())?;
    write_examples(command, page)
}

/// Unfilled, since they would run together in one paragraph.
fn write_examples(command: &Command, page: &mut Vec<u8>) -> io::Result<()> {
    let examples = command.get_after_help().map(ToString::to_string);
    let mut roff = Roff::new();
    roff.control("PP", []).control("nf", []);
    for line in examples.unwrap_or_default().lines() {
        roff.text([roman(line)]);
    }
    roff.control("fi", []).to_writer(page)
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_docs_list_the_commands_as_they_are() {
        assert!(
            super::markdown(crate::cli::definition())
                == include_str!("../../docs/reference/commands.md"),
            "run: cargo run -- manual --markdown > docs/reference/commands.md"
        );
    }

    #[test]
    fn each_command_has_a_section_with_its_options_and_examples() {
        let grader = crate::cli::definition();
        let page = super::page(grader.clone()).unwrap().replace("\\-", "-");
        assert!(page.contains("Exit status:") && !page.contains("grader autograde"));
        for command in super::shown(&grader) {
            let name = command.get_name();
            let heading = format!("\"grader {name}\"\n");
            let mut sections = page.split("\n.SH ");
            let section = sections.find(|text| text.starts_with(&heading)).unwrap();
            assert!(section.contains(&format!("\n  grader {name}")), "{name}");
            let shown = command.get_arguments().filter(|arg| !arg.is_hide_set());
            for flag in shown.filter_map(|arg| arg.get_long()) {
                assert!(section.contains(&format!("--{flag}")), "{name} --{flag}");
            }
        }
    }
}
