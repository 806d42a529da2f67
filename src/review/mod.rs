//! `grader review`: serves a local page on which the staff read and mark the hand-ins.
//!
//! The page has no store of its own. It shows the standing grades and the staff's files, and saves each change in those
//! files. So a spreadsheet and the page can be used side by side, and a batch gives the same grades.

mod browser;
mod change;
mod deductions;
mod guard;
mod hand_in;
mod labels;
mod mask;
mod notebook;
mod number_keys;
mod overrides;
mod parts;
mod questions;
mod rows;
mod server;
mod stamps;
mod state;
mod view;
mod watch;

use std::{
    path::PathBuf,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    thread,
    time::Duration,
};

use crate::{
    error::Result, grading::Settings, interrupt, model::Messages, review::state::ReviewState,
};

/// The arguments of `grader review`.
pub struct ReviewRequest {
    pub root: PathBuf,
    pub assignment: Option<String>,
    /// The problems to mark; all of them if empty.
    pub problems: Vec<String>,
    /// The TA whose own marks file takes the marks.
    pub marker: Option<String>,
    /// The section of the roster that each tab starts with.
    pub section: Option<String>,
    /// The share that each tab starts with, from 1, and the number of equal shares.
    pub share: Option<(usize, usize)>,
    pub hides_names: bool,
    /// The port to listen on; any free one if `None`.
    pub port: Option<u16>,
    pub opens_browser: bool,
    pub out: Option<PathBuf>,
    /// Makes the settings for grading again, once a file has been named or a time stated.
    pub settings: Box<dyn Fn() -> Settings + Send + Sync>,
}

fn locked(review: &Mutex<ReviewState>) -> MutexGuard<'_, ReviewState> {
    review.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Serves the page until Ctrl-C, and returns the closing messages. `started` gets the opening ones, with the page's
/// address.
pub fn serve(request: ReviewRequest, started: impl FnOnce(&Messages)) -> Result<Messages> {
    let review = ReviewState::open(request)?;
    let (port, opens_browser, folder) = (
        review.request.port,
        review.request.opens_browser,
        review.folder.clone(),
    );
    let mut messages = Messages {
        lines: Vec::new(),
        warnings: review.notices(),
    };
    let advice = format!(
        "Each change is saved at once, to {} and the overrides. Keep the address to yourself. Ctrl-C stops.",
        review.sheet
    );
    let review = Arc::new(Mutex::new(review));
    let is_stopped = interrupt::awaited();
    let address = server::start(port, review.clone())?;
    messages.lines = vec![format!("Open {address}"), advice];
    started(&messages);
    let _redirect_file = opens_browser.then(|| browser::open(&address, &folder));
    while !is_stopped() {
        thread::sleep(Duration::from_millis(100));
        locked(&review).publish_when_quiet();
    }
    locked(&review).close()
}
