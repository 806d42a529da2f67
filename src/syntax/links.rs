//! Fills in the parts of an outline that tie a file to other files: its imports, its strings, and the symbols that it
//! gives the linker.

use tree_sitter::Node;

use super::{Capture, Outline, Parsed, tree::Visit};
use crate::text::words;

/// Adds the functions and variables of a definition that other files can link to.
fn add_linked_symbols(outline: &mut Outline, parsed: &Parsed, definition: Node) {
    let is_function = parsed.is(definition, Capture::Function);
    for declarator in definition.children_by_field_name("declarator", &mut definition.walk()) {
        let (name, has_parameters) = parsed.declared(declarator);
        let name = parsed.text_of(name).replace(char::is_whitespace, "");
        if is_function {
            outline.linked_functions.insert(name);
        } else if !has_parameters {
            outline.linked_variables.insert(name);
        }
    }
}

/// Adds to the outline whatever the visited node's captures show.
pub fn add_to_outline(outline: &mut Outline, parsed: &Parsed, visit: Visit) {
    let Visit {
        node,
        captures,
        above,
        ..
    } = visit;
    let text = || parsed.text_of(node);
    let node_words = || words(text()).map(String::from);
    outline.has_relative_import |= captures.has(Capture::ImportRelative);
    outline.imports_at_run_time |= captures.has(Capture::ImportDynamic);
    outline.is_excluded |= captures.has(Capture::Excluded);
    outline.is_obsolete |= captures.has(Capture::Obsolete);
    outline.runs |= captures.has_any([Capture::Runs, Capture::Obsolete]);
    if captures.has(Capture::String) && !above.has(Capture::Docstring) {
        outline.add_string(text());
    }
    if captures.has(Capture::Package) {
        outline.package = node_words().collect();
    }
    if captures.has(Capture::Import) {
        outline.imports.extend(node_words());
    }
    if captures.has(Capture::ImportPath) {
        let path = text().trim_matches(['"', '\'', '`', '<', '>']);
        outline
            .imports
            .extend(path.rsplit(['/', '\\']).next().map(String::from));
    }
    if captures.has(Capture::ImportLibrary) {
        outline.library_names.insert(text().to_owned());
    }
    if captures.has(Capture::Macro) {
        let name = parsed.name_of(node);
        outline
            .macros
            .extend(name.map(|name| parsed.text_of(name).to_owned()));
    }
    if captures.has(Capture::Unparsed) && above.has(Capture::Macro) {
        outline.words.extend(node_words());
    }
    if captures.has(Capture::FunctionName) {
        let name = parsed.text_of(parsed.declared(node).0);
        outline
            .functions
            .extend(words(name).last().map(String::from));
    }
    if captures.has(Capture::Linked)
        && !captures.has(Capture::Private)
        && !above.has(Capture::Local)
    {
        add_linked_symbols(outline, parsed, node);
    }
}
