//! Opens the page in the desktop's browser.

use std::{
    env,
    io::Write,
    path::Path,
    process::{Command, Stdio},
};

use tempfile::NamedTempFile;

/// Opens the address in a browser. The address holds a secret, and other users can read a command line, so it goes
/// through a redirecting file that they cannot read. That file lasts until the returned value is dropped.
pub fn open(address: &str, folder: &Path) -> Option<NamedTempFile> {
    // Without a desktop, a text browser would take over the terminal.
    ["DISPLAY", "WAYLAND_DISPLAY"]
        .iter()
        .find_map(env::var_os)?;
    let mut file = tempfile::Builder::new()
        .prefix("review-")
        .suffix(".html")
        .tempfile_in(folder)
        .ok()?;
    writeln!(file, r#"<!doctype html><meta http-equiv="refresh" content="0; url={address}"><a href="{address}">Mark the class</a>"#).ok()?;
    let mut opener = Command::new("xdg-open");
    opener
        .arg(file.path())
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    // Ctrl-C is for the grader, and must not reach a browser that this starts.
    let mut child = std::os::unix::process::CommandExt::process_group(&mut opener, 0)
        .spawn()
        .ok()?;
    std::thread::Builder::new()
        .spawn(move || child.wait())
        .ok()?;
    Some(file)
}
