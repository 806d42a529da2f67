//! `grader review`: a local page for marking. All that it knows comes from the standing grades and the staff's
//! files, and all that it is told goes into those files.

mod browser;
mod change;
mod desk;
mod guard;
mod mask;
mod rows;
mod server;
mod view;
mod watch;

use std::{
    path::PathBuf,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    thread,
    time::Duration,
};

use crate::{error::Result, grading::Settings, interrupt, model::Told};
use desk::Desk;

pub struct Request {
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

fn locked(desk: &Mutex<Desk>) -> MutexGuard<'_, Desk> {
    desk.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Serves until Ctrl-C. `started` is told the address; the result is what there is to say at the end.
pub fn serve(request: Request, started: impl FnOnce(&Told)) -> Result<Told> {
    let desk = Desk::open(request)?;
    let (port, opens_browser, folder) = (
        desk.request.port,
        desk.request.opens_browser,
        desk.folder.clone(),
    );
    let mut told = Told {
        lines: Vec::new(),
        warnings: desk.notices(),
    };
    let advice = format!(
        "Each change is saved at once, to {} and the overrides. Keep the address to yourself. Ctrl-C stops.",
        desk.sheet
    );
    let desk = Arc::new(Mutex::new(desk));
    let is_stopped = interrupt::awaited();
    let address = server::start(port, desk.clone())?;
    told.lines = vec![format!("Open {address}"), advice];
    started(&told);
    let _stepping_stone = opens_browser.then(|| browser::open(&address, &folder));
    while !is_stopped() {
        thread::sleep(Duration::from_millis(100));
        locked(&desk).publish_when_quiet();
    }
    locked(&desk).close()
}
