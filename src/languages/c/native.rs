//! What C and C++ have in common: linking the driver, the leak check, and the errors of GCC that are not the student's.

use crate::{
    build::Reuse,
    build::{Builder, Target, compile::CommandContext},
    error::Result,
    problem::File,
    source::SourceFile,
};

/// A program that leaks one block for each argument, to test the sanitizers with.
pub const LEAKING_PROGRAM: &str = "#include <stdlib.h>\nint main(int count, char **words) { while (--count) words[0] = (char *) malloc(9); return 0; }\n";

/// Adds `{driver_link}`. With the sanitizers it adds the object that their flags name, without which the leak check
/// misses many leaks.
pub fn prepare<'a>(
    builder: &Builder<'a>,
    mut setting: CommandContext<'a>,
    target: &Target,
) -> Result<CommandContext<'a>> {
    let link = match target.interface {
        Some(_) => vec![
            setting.variables.fill("{support}/calls.o"),
            "-Wl,--wrap=main,--allow-multiple-definition".into(),
        ],
        // The staff's files come first, and so win.
        None => Vec::from_iter(
            (!target.driver.is_empty()).then(|| "-Wl,--allow-multiple-definition".into()),
        ),
    };
    setting.variables = setting.variables.with_list("driver_link", link);
    if !target.sanitizes(setting.language) {
        return Ok(setting);
    }
    let source = File {
        name: "stale_pointers.c".into(),
        bytes: include_str!("driver/stale_pointers.c").into(),
    };
    let build = ["{compiler}", "-O1", "-fPIC", "-c", "-xc", &source.name].map(String::from);
    let folder = builder.shared_folder(
        "the leak check's support",
        Reuse::Anywhere,
        &setting,
        &[source],
        &build,
    )?;
    Ok(setting.with_folder("leak_support", folder))
}

/// Returns the fault to report if a build failed for want of GMP, which a Kattis package may offer and no built-in
/// language links.
pub fn lacking_gmp(target: &Target, messages: &str) -> Option<String> {
    let is_offered = target.libraries.iter().any(|library| library.name == "GMP");
    let is_lacking = ["gmp.h: No such", "gmpxx.h: No such", "__gmp"]
        .iter()
        .any(|sign| messages.contains(sign));
    (is_offered && is_lacking).then(|| "students were promised GMP; install it, and add -lgmpxx and -lgmp to the build in a copy of the language's file under languages/".into())
}

/// Whether a file includes a header that only C++ has.
pub fn includes_cpp(file: &SourceFile) -> bool {
    let mut headers = file.outline.imports.iter();
    headers.any(|header| !header.contains('.') || header == "stdc++.h")
}
