//! Reads the `[[rubric]]` tables of `problem.toml`, and edits their deductions for the marking page.

use std::path::{Path, PathBuf};

use toml_edit::{ArrayOfTables, DocumentMut, InlineTable, Item, Table, TableLike, Value, value};

use crate::{
    cache::replace_text_file,
    error::{Result, refuse_all, usage},
    model::{Deduction, Points, RubricItem},
    section::{Document, Section},
    text,
};

const MAX_NAME_CHARS: usize = 300;

/// The path of the `problem.toml` in a problem's folder.
pub fn file_in(folder: &Path) -> PathBuf {
    folder.join("problem.toml")
}

fn text_in(folder: &Path) -> Result<String> {
    match file_in(folder) {
        path if path.exists() => text::read(&path),
        _ => Ok(String::new()),
    }
}

fn is_name(name: &str) -> bool {
    name.contains(char::is_alphanumeric) && !name.contains(char::is_control)
}

/// Refuses a name that a further deduction of the item cannot have.
pub fn check_deduction_name(item: &RubricItem, name: &str) -> Result<(), String> {
    if !is_name(name) || name.chars().count() > MAX_NAME_CHARS {
        return Err(format!(
            "a deduction needs a name that says what is wrong, on one line and in up to {MAX_NAME_CHARS} characters"
        ));
    }
    match item.deduction(name) {
        Some(other) => Err(format!(
            "{} has a deduction “{}” already",
            item.name, other.name
        )),
        None => Ok(()),
    }
}

fn read_deductions(mut table: Section, item: &mut RubricItem) {
    for name in table.keys_as_written() {
        let wanted = "the points that it takes off, without a sign, as in \"Magic number\" = 2";
        let points = table.get_if(&name, wanted, |points| (0.0..=1e6).contains(points));
        match check_deduction_name(item, &name) {
            Err(cause) => table.complain(&name, cause),
            Ok(()) => item.deductions.extend(points.map(|points| Deduction {
                name: name.trim().to_owned(),
                points: Points::new(points),
            })),
        }
    }
}

/// Reads the `[[rubric]]` tables. An item with deductions may leave its points to a notebook, and is worth 0 until the
/// notebook has been read.
pub(super) fn read(root: &mut Section) -> Vec<RubricItem> {
    let mut items: Vec<RubricItem> = Vec::new();
    for mut table in root.tables("rubric") {
        let name = table.get_if("name", "text in quotes, on one line", |name: &String| {
            is_name(name)
        });
        let points = table.get_if("points", "a number above 0, up to 1000000", |points| {
            (1e-4..=1e6).contains(points)
        });
        let deductions = table.table("deductions");
        let has = |key: &str| table.keys().contains(&key.into());
        if !has("name") || !(has("points") || has("deductions")) {
            table.complain("name", NEEDS_BOTH);
        }
        let mut item = RubricItem {
            name: name.unwrap_or_default().trim().to_owned(),
            max_score: Points::new(points.unwrap_or_default()),
            deductions: Vec::new(),
        };
        if let Some(deductions) = deductions {
            read_deductions(deductions, &mut item);
        }
        if items.iter().any(|other| other.is_called(&item.name)) {
            let cause = format!("another item is called {} too", item.name);
            table.complain("name", format!("{cause}; give each its own name"));
        }
        items.extend((!item.name.is_empty()).then_some(item));
    }
    items
}

const NEEDS_BOTH: &str = "a [[rubric]] needs both, as in name = \"Style\" and points = 20";

/// Refuses an item that got its points neither from `problem.toml` nor from a notebook.
pub(super) fn check_points(folder: &Path, items: &[RubricItem]) -> Result<()> {
    let path = file_in(folder);
    let lacking = items.iter().filter(|item| item.max_score.value() == 0.0);
    let finding = |item: &RubricItem| {
        format!(
            "{}: {} has no points; {NEEDS_BOTH}",
            path.display(),
            item.name
        )
    };
    refuse_all(lacking.map(finding).collect())
}

/// Gives the items the deductions that the `problem.toml` in `folder` has now. It reads nothing else of the problem.
pub fn refresh_deductions(folder: &Path, items: &mut [RubricItem]) -> Result<()> {
    let (path, source) = (file_in(folder), text_in(folder)?);
    let document = Document::new(&path, &source);
    let mut root = document.root()?;
    let stated = read(&mut root);
    refuse_all(document.findings())?;
    for item in items {
        let own = stated.iter().find(|own| own.is_called(&item.name));
        item.deductions = own.map(|own| own.deductions.clone()).unwrap_or_default();
    }
    Ok(())
}

/// The item's table of deductions, which is added if there is none. So is the item, since it may be a notebook's.
fn deductions_of<'d>(
    document: &'d mut DocumentMut,
    item: &RubricItem,
) -> Option<&'d mut dyn TableLike> {
    let is_the_item = |table: &dyn TableLike| {
        let name = table.get("name").and_then(Item::as_str);
        name.is_some_and(|name| item.is_called(name))
    };
    let rubric = document
        .entry("rubric")
        .or_insert(ArrayOfTables::new().into());
    if !rubric.is_array_of_tables() {
        *rubric = std::mem::take(rubric).into_array_of_tables().ok()?.into();
    }
    let tables = rubric.as_array_of_tables_mut()?;
    if !tables.iter().any(|table| is_the_item(table)) {
        tables.push(Table::from_iter([("name", item.name.as_str())]));
    }
    let table = tables.iter_mut().find(|table| is_the_item(*table))?;
    let deductions = table.entry("deductions");
    deductions
        .or_insert(value(InlineTable::new()))
        .as_table_like_mut()
}

/// The text of a `problem.toml` in which `new` takes the place of the item's deduction `old`.
fn edited(
    source: &str,
    item: &RubricItem,
    old: Option<&str>,
    new: Option<&Deduction>,
) -> Option<String> {
    let mut document: DocumentMut = source.parse().ok()?;
    let table = deductions_of(&mut document, item)?;
    let new = new.map(|Deduction { name, points }| {
        let number = points.to_string().parse::<Value>().ok();
        (toml_edit::Key::new(name), number.map(Item::Value))
    });
    let mut entries = Vec::new();
    for (name, points) in table.iter() {
        let key = table.key(name)?.clone();
        match (Some(name.trim()) == old, new.clone()) {
            (false, _) => entries.push((key, points.clone())),
            (true, Some((new_key, mut number))) => {
                // The comments around the entry stay with it.
                *number.as_mut()?.as_value_mut()?.decor_mut() = points.as_value()?.decor().clone();
                entries.push((new_key.with_leaf_decor(key.leaf_decor().clone()), number?));
            }
            (true, None) => {}
        }
    }
    if let (None, Some((key, number))) = (old, new) {
        entries.push((key, number?));
    }
    table.clear();
    for (key, mut points) in entries {
        let decor = points.as_value_mut()?.decor_mut();
        // Without a comment after it, an entry takes the spacing that suits its new place.
        if matches!(decor.suffix().and_then(|end| end.as_str()), Some("" | " ")) {
            decor.clear();
        }
        table.entry_format(&key).or_insert(points);
    }
    Some(document.to_string())
}

/// Puts `new` in the place of the item's deduction `old`, in the `problem.toml` in `folder`. Without `old` it adds a
/// deduction, and without `new` it removes one. The file's comments and layout stay.
pub fn replace_deduction(
    folder: &Path,
    item: &RubricItem,
    old: Option<&str>,
    new: Option<&Deduction>,
) -> Result<()> {
    let path = file_in(folder);
    let text = edited(&text_in(folder)?, item, old, new).ok_or_else(|| {
        usage!(
            "{}: the grader cannot edit it as it is laid out; give each item a heading of its own, [[rubric]]",
            path.display()
        )
    })?;
    replace_text_file(&path, text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_edit_keeps_the_order_the_comments_and_the_layout() {
        let item = RubricItem {
            name: "Style".into(),
            max_score: Points::new(20.0),
            deductions: Vec::new(),
        };
        let new = Deduction {
            name: "Dead \"code\"".into(),
            points: Points::new(2.5),
        };
        let head = "[[rubric]] # mine\nname = \"style\"\n";
        for (before, old, new, after) in [
            (
                "",
                None,
                Some(&new),
                "deductions = { 'Dead \"code\"' = 2.5 }\n",
            ),
            (
                "deductions = { b = 1 }\n",
                None,
                Some(&new),
                "deductions = { b = 1, 'Dead \"code\"' = 2.5 }\n",
            ),
            (
                "[rubric.deductions]\n# why\nb = 1 # once\na = 2\n",
                Some("b"),
                Some(&new),
                "[rubric.deductions]\n# why\n'Dead \"code\"' = 2.5 # once\na = 2\n",
            ),
            (
                "deductions = { b = 1, a = 2 }\n",
                Some("a"),
                None,
                "deductions = { b = 1 }\n",
            ),
        ] {
            let text = edited(&format!("{head}{before}"), &item, old, new);
            assert_eq!(text.unwrap(), format!("{head}{after}"));
        }
    }
}
