//! Parses the YAML files of Kattis packages and Gradescope exports, with one set of options for both.

use serde::de::DeserializeOwned;

/// Parses a YAML text. The limits on its size are generous, since these files come from other tools.
pub fn parse<T: DeserializeOwned>(text: &str) -> Result<T, String> {
    let options = serde_saphyr::options! {
        strict_booleans: true,
        with_snippet: false,
        // A class's export holds every test result of every attempt.
        budget: serde_saphyr::budget! {
            max_events: 100_000_000,
            max_nodes: 50_000_000,
            max_total_scalar_bytes: 1 << 30,
        },
    };
    serde_saphyr::from_str_with_options(text, options)
        .map_err(|cause| format!("this is not valid YAML: {cause}"))
}
