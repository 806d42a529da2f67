//! Progress on standard error: a bar on a terminal, and a plain line now and then in a file.

use std::{
    io::{IsTerminal, stderr},
    sync::{Mutex, PoisonError},
    time::{Duration, Instant},
};

use indicatif::{ProgressBar, ProgressStyle};

use crate::model::Event;

const PLAIN_INTERVAL: Duration = Duration::from_secs(2);

/// The stage that is running.
struct Stage {
    bar: ProgressBar,
    /// When the last plain line was printed.
    said_at: Instant,
}

/// The display of one command's events. Any thread may send it one.
#[derive(Default)]
pub struct Progress(Mutex<Option<Stage>>);

impl Progress {
    pub fn show(&self, event: Event) {
        let mut current = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        match (event, current.as_mut()) {
            (Event::Note(text), _) => super::note(text),
            (Event::Warning(warning), _) => super::warn(&warning),
            (Event::Started { stage, steps }, _) if steps > 0 => {
                let bar = if stderr().is_terminal() {
                    ProgressBar::new(steps as u64)
                } else {
                    ProgressBar::hidden()
                };
                let look = ProgressStyle::with_template(
                    "{msg:10} {wide_bar:.cyan/dim} {pos}/{len} {elapsed}",
                );
                bar.set_style(look.unwrap_or_else(|_| ProgressStyle::default_bar()));
                bar.set_length(steps as u64);
                bar.set_message(stage);
                *current = Some(Stage {
                    bar,
                    said_at: Instant::now(),
                });
            }
            (Event::Stepped(steps), Some(Stage { bar, said_at })) => {
                bar.inc(steps as u64);
                if bar.is_hidden() && said_at.elapsed() >= PLAIN_INTERVAL {
                    super::note(format!(
                        "{} {}/{}",
                        bar.message(),
                        bar.position(),
                        bar.length().unwrap_or(0)
                    ));
                    *said_at = Instant::now();
                }
            }
            (Event::Finished, Some(Stage { bar, .. })) => {
                bar.finish_and_clear();
                *current = None;
            }
            _ => {}
        }
    }
}
