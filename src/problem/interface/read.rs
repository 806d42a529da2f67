//! Reads the `[interface]` table of `problem.toml`. Mistakes are recorded on the table, so that all of them are
//! reported together.

use super::{Interface, Method, Record, Type, is_identifier, types::split_generic};
use crate::section::Section;

/// The conventional names for this many type variables.
fn variables(count: usize) -> Vec<String> {
    let letters = if count == 1 { "T" } else { "KVWXYZ" };
    letters.chars().take(count).map(String::from).collect()
}

/// Parses a class such as `Deque<String>` into its name, and its type variables with the types that they are tested at.
fn class(text: &str, records: &[String]) -> Result<(String, Vec<(String, Type)>), String> {
    let (name, arguments) = split_generic(text);
    let variables = variables(arguments.len());
    if !is_identifier(name) || variables.len() < arguments.len() {
        return Err("write a name such as \"BoardGame\", or \"Deque<String>\"".into());
    }
    let typed = |(variable, text): (String, &str)| {
        let kind = Type::parse(text, records)
            .map_err(|cause| format!("name the types to test it at: {cause}"))?;
        Ok((variable, kind.boxed()))
    };
    Ok((
        name.to_owned(),
        variables
            .into_iter()
            .zip(arguments)
            .map(typed)
            .collect::<Result<_, String>>()?,
    ))
}

/// Reads `[interface.records]`. `names` are the type names that fields may use. Returns `None` if any record is
/// invalid.
fn records(table: &mut Section, names: &[String]) -> Option<Vec<Record>> {
    let keys = table.keys();
    let read = |name: String| {
        let parts = table.parsed(&name, |text| {
            match Method::parse_constructor(text, &name, names)?.parameters {
                parts if parts.is_empty() || !is_identifier(&name) => {
                    Err("write its name and its parts, as in Spot = \"(int x, int y)\"".into())
                }
                parts => Ok(parts),
            }
        })?;
        Some(Record { name, parts })
    };
    Vec::from_iter(keys.into_iter().map(read))
        .into_iter()
        .collect()
}

/// Reads the list of signatures under `key`, and marks those that `prints` names. Returns `None` if the list is
/// invalid.
fn methods(table: &mut Section, key: &str, names: &[String]) -> Option<Vec<Method>> {
    let parse = |text: &str| match key {
        "functions" => Method::parse(&text.replacen("static ", "", 1), names),
        _ => Method::parse(text, names),
    };
    let mut methods = table.parsed_list(key, parse);
    let listed = table
        .get::<toml::Value>(key, "")
        .and_then(|list| list.as_array().map(Vec::len));
    for name in table
        .texts("prints", "a list of the names of methods")
        .unwrap_or_default()
    {
        match methods.iter().position(|method| method.name == name) {
            Some(index) => methods[index].prints = true,
            None => table.complain(
                "prints",
                format!("`prints` names {name}, which is not among the {key}; correct it"),
            ),
        }
    }
    if listed.is_some_and(|listed| listed != methods.len()) {
        return None;
    } else if !methods.iter().any(Method::answers) {
        table.complain(key, format!("[interface] needs a method that returns something, has an `inout` or `prints`: {key} = [\"int size()\"]"));
        return None;
    }
    let is_repeated = |&index: &usize| {
        let spellings = methods[index].spellings();
        methods[..index]
            .iter()
            .any(|other| spellings.contains(&other.name))
    };
    if let Some(index) = (0..methods.len()).find(is_repeated) {
        table.complain(
            key,
            format!(
                "two {key} are called {}; not every language allows that",
                methods[index].name
            ),
        );
        return None;
    }
    Some(methods)
}

/// Reads the whole table. Returns `None` if it is invalid.
pub fn read(mut table: Section) -> Option<Interface> {
    let keys = table.keys();
    let has = |key: &str| keys.iter().any(|known| known == key);
    let mut records_table = table.table("records");
    let mut names = records_table
        .as_ref()
        .map(Section::keys)
        .unwrap_or_default();
    let class = table.parsed("class", |text| class(text, &names));
    let (class, generics) = class.map_or((None, Vec::new()), |(class, generics)| {
        (Some(class), generics)
    });
    names.extend(generics.iter().map(|(variable, _)| variable.clone()));
    let records = records_table
        .as_mut()
        .map_or(Some(Vec::new()), |table| records(table, &names));
    let constructor = table
        .get("constructor", "text such as \"(int h, int w)\"")
        .unwrap_or_else(|| "()".to_owned());
    let constructor =
        Method::parse_constructor(&constructor, class.as_deref().unwrap_or_default(), &names)
            .map_err(|cause| table.complain("constructor", format!("in `{constructor}`: {cause}")));
    let (key, other) = if has("functions") {
        ("functions", "methods")
    } else {
        ("methods", "functions")
    };
    let methods = methods(&mut table, key, &names);
    table.get::<toml::Value>(other, "");
    if has("functions") && ["class", "constructor", "methods"].into_iter().any(has) {
        table.complain("functions", "`functions` stands in place of `class`, `constructor` and `methods`; keep one or the other");
        return None;
    } else if !has("functions") && class.is_none() {
        if !has("class") {
            table.complain("class", "[interface] needs the class's name: class = \"BoardGame\"; or `functions` in place of `methods`");
        }
        return None;
    }
    let written = Interface {
        class,
        methods: [vec![constructor.ok()?], methods?].concat(),
        records: records?,
        generics,
        generic_methods: Vec::new(),
    };
    Some(written.with_concrete_types())
}
