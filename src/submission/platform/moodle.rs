//! Moodle: `Name_730114_assignsubmission_file/Main.java`.

use super::{Owner, owner};
use crate::model::IdKind;

pub fn owner_of(name: &str) -> Option<Owner> {
    let (who, rest) = name
        .split_once("_assignsubmission_")
        .filter(|(who, _)| !who.contains('/'))?;
    let after_plugin = rest.trim_start_matches(|c: char| c.is_ascii_alphanumeric());
    let file_name = ["_/", "/", "_"]
        .into_iter()
        .find_map(|joint| after_plugin.strip_prefix(joint))
        .unwrap_or(after_plugin);
    Some(
        match who
            .rsplit_once('_')
            .filter(|(_, id)| id.parse::<u64>().is_ok())
        {
            Some((name, id)) => Owner {
                address: Some(id.into()),
                ..owner(id, Some(name), file_name).by(IdKind::Moodle)
            },
            None => owner(who, None, file_name),
        },
    )
}
