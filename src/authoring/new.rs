//! A small working problem to start from.

use std::path::Path;

use crate::{
    cache::write_file,
    error::{Result, usage},
    model::Told,
    problem::interface::is_identifier,
};

macro_rules! templates {
    ($kind:literal: $($name:literal),*) => { [$(($name, include_str!(concat!("new/", $kind, "/", $name)))),*] };
}

const STDIO: [(&str, &str); 7] = templates!("stdio": "problem.toml", "statement.md", "samples/example.in",
    "solutions/reference.py", "solutions/wrong/starts_at_zero.py", "tools/generator.py", "tools/validator.py");
const CLASS: [(&str, &str); 7] = templates!("class": "problem.toml", "statement.md", "samples/example.in",
    "solutions/reference.py", "solutions/wrong/starts_at_zero.py", "tools/generator.py", "tools/validator.py");

fn camel_case(name: &str) -> String {
    let capitalised = |word: &str| {
        word.chars()
            .take(1)
            .map(|c| c.to_ascii_uppercase())
            .chain(word.chars().skip(1))
            .collect::<String>()
    };
    name.split(['-', '_']).map(capitalised).collect()
}

/// `class` is `Some(None)` for a class that is named after the problem.
pub fn write_problem(name: &str, class: Option<Option<String>>) -> Result<Told> {
    let mut told = Told::default();
    if name.len() > 100
        || !name.starts_with(|c: char| c.is_alphanumeric())
        || !name
            .chars()
            .all(|c| c.is_alphanumeric() || "-_".contains(c))
    {
        return Err(usage!(
            "`{name}` is no problem name; use letters, digits, - and _, as in two-sum"
        ));
    }
    let class = class.map(|class| class.unwrap_or_else(|| camel_case(name)));
    if let Some(class) = class.as_ref().filter(|class| !is_identifier(class)) {
        return Err(usage!(
            "`{class}` is no class name; give one such as --class TwoSum"
        ));
    }
    let folder = Path::new("problems").join(name);
    if folder.symlink_metadata().is_ok() {
        return Err(usage!(
            "{} is there already; choose another name",
            folder.display()
        ));
    } else if !Path::new("problems").exists() {
        told.warnings.push(
                "With a problems/ folder, the built-in problems no longer serve; `grader init` adds them to it.".into(),
            );
    }
    for (file, text) in if class.is_some() { CLASS } else { STDIO } {
        let text = text
            .replace("TemplateClass", class.as_deref().unwrap_or_default())
            .replace("template-name", name);
        write_file(&folder.join(file), text.as_bytes())?;
    }
    told.lines.push(format!("Wrote {}", folder.display()));
    Ok(told)
}
