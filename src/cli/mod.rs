//! The command line. Each command is a file that parses its arguments, calls the library and prints, and holds no rule
//! of grading.
//!
//! The doc comments on a command and on its arguments are the text of `--help`.

mod autograde;
mod batch;
mod clean;
mod compare;
mod doctor;
mod example;
mod export;
mod generate;
mod handout;
mod help;
mod import;
mod init;
mod manual;
mod merge;
mod new;
mod options;
mod review;
mod run;
mod show;
mod similar;
mod starter;
mod stress;
mod verify;

use std::{panic, process::ExitCode};

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::{
    error::{Error, Result, fault},
    interrupt, sandbox, ui,
};

#[derive(Parser)]
#[command(
    name = "grader",
    version,
    disable_help_subcommand = true,
    about = "Grades a class's programs in a sandbox and explains every lost point",
    after_help = "Examples:
  grader run --tier 5
  grader batch hw1.zip --assignment hw1 --roster gradebook.csv
  grader compare 102 103

Exit status:
  0    done; a batch exits with 0 whatever the scores are
  1    something failed or differed, or a batch does not count
  2    wrong usage, or a mistake in your files
  3    the grader or the machine failed
  130  interrupted; the same command goes on where it stopped"
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Run(run::Run),
    Batch(batch::Batch),
    Compare(compare::Compare),
    Similar(similar::Similar),
    Review(review::Review),
    Show(show::Show),
    Export(export::Export),
    Verify(verify::Verify),
    Stress(stress::Stress),
    Import(import::Import),
    Init(init::Init),
    New(new::New),
    Starter(starter::Starter),
    Handout(handout::Handout),
    Generate(generate::Generate),
    Merge(merge::Merge),
    Doctor(doctor::Doctor),
    Clean(clean::Clean),
    Example(example::Example),
    Help(help::Help),
    #[command(hide = true)]
    Autograde(autograde::Autograde),
    /// Print a shell's completion script
    #[command(after_help = "Examples:
  grader completions bash > ~/.local/share/bash-completion/completions/grader
  grader completions fish > ~/.config/fish/completions/grader.fish")]
    Completions {
        /// The shell to complete for
        shell: clap_complete::Shell,
    },
    Manual(manual::Manual),
}

/// The whole command line's definition, with its commands listed by job.
fn definition() -> clap::Command {
    help::with_commands_by_job(Cli::command())
}

/// The exit status of a command that ran to its end.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Outcome {
    Done = 0,
    Failed = 1,
    Fault = 3,
}

impl Outcome {
    fn new(has_fault: bool, has_failure: bool) -> Self {
        match (has_fault, has_failure) {
            (true, _) => Self::Fault,
            (_, true) => Self::Failed,
            _ => Self::Done,
        }
    }
}

fn execute(command: Command) -> Result<Outcome> {
    interrupt::listen().map_err(|cause| fault!("cannot listen for Ctrl-C: {cause}"))?;
    // Left to start by itself, it would panic where no more threads can be had.
    rayon::ThreadPoolBuilder::new()
        .build_global()
        .map_err(|cause| fault!("cannot start threads: {cause}"))?;
    match command {
        Command::Run(command) => command.execute(),
        Command::Batch(command) => command.execute(),
        Command::Compare(command) => command.execute(),
        Command::Similar(command) => command.execute(),
        Command::Review(command) => command.execute(),
        Command::Show(command) => command.execute(),
        Command::Export(command) => command.execute(),
        Command::Verify(command) => command.execute(),
        Command::Stress(command) => command.execute(),
        Command::Import(command) => command.execute(),
        Command::Init(command) => command.execute(),
        Command::New(command) => command.execute(),
        Command::Starter(command) => command.execute(),
        Command::Handout(command) => command.execute(),
        Command::Generate(command) => command.execute(),
        Command::Merge(command) => command.execute(),
        Command::Clean(command) => command.execute(),
        Command::Autograde(command) => command.execute(),
        Command::Doctor(command) => command.execute(),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "grader", &mut script);
            ui::say(String::from_utf8_lossy(&script).trim_end());
            Ok(Outcome::Done)
        }
        Command::Manual(command) => command.execute(),
        Command::Example(command) => command.execute(),
        Command::Help(command) => command.execute(),
    }
}

/// The `grader` binary's `main`.
pub fn main() -> ExitCode {
    if std::env::args_os()
        .nth(1)
        .is_some_and(|argument| argument == sandbox::LAUNCHER_ARGUMENT)
    {
        return sandbox::serve();
    }
    let arguments: Vec<_> = std::env::args_os().collect();
    let matches = definition().try_get_matches_from(&arguments);
    let command = match matches.and_then(|matches| Cli::from_arg_matches(&matches)) {
        Ok(cli) => cli.command,
        Err(error) => {
            if error.use_stderr() && arguments.get(1).is_some_and(|name| name == "run") {
                run::begin_refused(&arguments);
            }
            error.exit()
        }
    };
    let outcome = panic::catch_unwind(|| execute(command))
        .unwrap_or_else(|_| Err(fault!("this is a bug in the grader; please report it")));
    ui::point_to_help();
    interrupt::uninterrupted(|| match outcome {
        Ok(outcome) => ExitCode::from(outcome as u8),
        Err(error) => {
            let shortage = matches!(error, Error::Fault(_))
                .then(sandbox::process_shortage)
                .flatten();
            ui::error(
                error.to_string()
                    + &shortage
                        .map(|shortage| format!("\n{shortage}"))
                        .unwrap_or_default(),
            );
            ExitCode::from(if matches!(error, Error::Usage(_)) {
                2
            } else {
                3
            })
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_command_has_examples() {
        Cli::command().debug_assert();
        for command in Cli::command().get_subcommands() {
            let help = command
                .get_after_help()
                .map(ToString::to_string)
                .unwrap_or_default();
            assert!(
                help.contains(&format!("  grader {}", command.get_name())),
                "{}",
                command.get_name()
            );
        }
    }
}
