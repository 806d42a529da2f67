//! `grader review`: a local page for marking. All that it knows comes from the standing grades and the staff's
//! files, and all that it is told goes into those files.

mod browser;
mod change;
mod guard;
mod mask;
mod rows;
mod server;
mod state;
mod view;
mod watch;

use std::{
    path::PathBuf,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    thread,
    time::Duration,
};

use crate::{error::Result, grading::Settings, interrupt, model::Told, review::state::ReviewState};

pub struct ReviewRequest {
    pub root: PathBuf,
    pub assignment: Option<String>,
    /// All, if empty.
    pub problems: Vec<String>,
    /// The TA whose own marks file takes the marks.
    pub marker: Option<String>,
    pub hides_names: bool,
    /// Any free one, if `None`.
    pub port: Option<u16>,
    pub opens_browser: bool,
    pub out: Option<PathBuf>,
    /// For grading a hand-in whose file has been named.
    pub settings: Box<dyn Fn() -> Settings + Send + Sync>,
}

fn locked(review: &Mutex<ReviewState>) -> MutexGuard<'_, ReviewState> {
    review.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Serves until Ctrl-C. `started` is told the address; the result is what there is to say at the end.
pub fn serve(request: ReviewRequest, started: impl FnOnce(&Told)) -> Result<Told> {
    let review = ReviewState::open(request)?;
    let (port, opens_browser, folder) = (
        review.request.port,
        review.request.opens_browser,
        review.folder.clone(),
    );
    let mut messages = Told {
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
