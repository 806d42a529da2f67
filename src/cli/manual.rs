//! The manual page, made of the same definitions as `--help`.

use std::io::{self, Write};

use clap::Command;
use clap_mangen::{
    Man,
    roff::{Roff, roman},
};

/// One page, with a section for each command.
pub fn page(grader: Command) -> io::Result<String> {
    let mut grader = grader.disable_help_subcommand(true);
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
    use clap::CommandFactory;

    #[test]
    fn each_command_has_a_section_with_its_options_and_examples() {
        let grader = crate::cli::Cli::command();
        let page = super::page(grader.clone()).unwrap().replace("\\-", "-");
        assert!(page.contains("Exit status: 0 done") && !page.contains("grader autograde"));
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
