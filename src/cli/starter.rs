//! `grader starter`

use std::path::Path;

use clap::Args;

use super::Outcome;
use crate::{
    Workspace,
    error::{Result, suggest, usage},
    language::{Language, snippet},
    problem::Loading,
    ui,
};

/// Print the empty class that students start from
#[derive(Args)]
#[command(after_help = "Examples:
  grader starter boardgame java > BoardGame.java
  grader starter diamond python")]
pub struct Starter {
    /// The problem
    name: String,
    /// java, python, cpp or rust; also c, for a stdin/stdout problem
    #[arg(value_name = "LANG")]
    language: String,
}

impl Starter {
    pub fn execute(self) -> Result<Outcome> {
        let workspace = Workspace::select(
            Path::new(""),
            &[self.name],
            &Loading {
                without_cases: true,
                ..Loading::default()
            },
        )?;
        let interface = workspace.problems[0].interface.as_ref();
        let fits = |language: &&Language| {
            language.driver.is_some() && (interface.is_none() || language.takes_classes())
        };
        let languages: Vec<&Language> = workspace.languages.all().iter().filter(fits).collect();
        let named = languages.iter().find(|language| {
            language.is_called(&self.language) || language.extensions.contains(&self.language)
        });
        let Some(driver) = named.and_then(|language| language.driver) else {
            let ids: Vec<&String> = languages.iter().map(|language| &language.id).collect();
            return Err(usage!(
                "there is no starter in `{}` for this problem; {}",
                self.language,
                suggest(&self.language, &ids)
            ));
        };
        ui::say(
            interface
                .map_or_else(
                    || snippet::empty_program(driver).into(),
                    |interface| snippet::starter(driver, interface),
                )
                .trim_end(),
        );
        Ok(Outcome::Done)
    }
}
