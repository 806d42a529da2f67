//! Turns a notebook's file into the script that stands for it, in the language whose ending `.ipynb` is.

use super::file_kinds;
use crate::{
    cache::Key,
    model::MIB,
    notebook::{Cell, Notebook, script},
};

/// The most code and Markdown that a notebook may have, without its outputs.
const MAX_SCRIPT_BYTES: u64 = 2 * MIB;

/// The script of some cells. `hash` names the file that they are from.
pub fn script_of_cells(name: &str, hash: &str, cells: &[Cell]) -> String {
    let built_in = file_kinds::language_of(name).and_then(|language| language.built_in());
    script::write(hash, cells, |source| {
        built_in.map_or_else(Vec::new, |built_in| built_in.cell_as_code(source))
    })
}

/// Fails if a notebook states a kernel for another language than the one that runs notebooks.
pub fn check_kernel(name: &str, notebook: &Notebook) -> Result<(), String> {
    let own = file_kinds::language_of(name).map_or("", |language| &language.name);
    match notebook.language() {
        Some(stated) if !stated.to_lowercase().contains(&own.to_lowercase()) => {
            let stated = crate::text::shorten(stated, 40);
            Err(format!(
                "its kernel is for {stated}, and only {own} notebooks are graded"
            ))
        }
        _ => Ok(()),
    }
}

/// The hash by which a script names its notebook's file.
pub fn hash_of(bytes: &[u8]) -> String {
    Key::default().with(bytes).finish()
}

/// The script of a notebook's file. The error names what is wrong with the file.
pub fn script_of(name: &str, bytes: &[u8]) -> Result<String, String> {
    let notebook = Notebook::read(bytes)?;
    check_kernel(name, &notebook)?;
    let script = script_of_cells(name, &hash_of(bytes), &notebook.cells);
    if script.len() as u64 > MAX_SCRIPT_BYTES {
        return Err(format!(
            "a notebook's code and Markdown may be {} MiB at most",
            MAX_SCRIPT_BYTES / MIB
        ));
    }
    Ok(script)
}
