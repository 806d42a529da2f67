//! The lines that tie the driver to one interface.

use crate::problem::interface::{Interface, Type};

const RUST_KEYWORDS: &str = "as async await box break const continue do dyn else enum extern false final fn for if impl in \
    let loop macro match mod move mut override priv pub ref return static struct trait true try type typeof unsafe use virtual \
    where while yield";

/// `putStone` becomes `put_stone`, and `toJSON` becomes `to_json`.
pub fn rust_name(name: &str) -> String {
    let letters: Vec<char> = name.chars().collect();
    let mut snake = String::new();
    for (index, letter) in letters.iter().enumerate() {
        let before = index
            .checked_sub(1)
            .map(|before| letters[before])
            .filter(|&before| before != '_');
        let ends_capitals = letters.get(index + 1).is_some_and(char::is_ascii_lowercase);
        if letter.is_ascii_uppercase()
            && before.is_some_and(|before| !before.is_ascii_uppercase() || ends_capitals)
        {
            snake.push('_');
        }
        snake.push(letter.to_ascii_lowercase());
    }
    if RUST_KEYWORDS.split(' ').any(|keyword| keyword == snake) {
        format!("r#{snake}")
    } else {
        snake
    }
}

fn rust_type_in(kind: &Type, container: &str) -> String {
    match kind {
        Type::Int => "i32".into(),
        Type::Long => "i64".into(),
        Type::Double => "f64".into(),
        Type::Boolean => "bool".into(),
        Type::Array(inner) => format!("{container}<{}>", rust_type_in(inner, container)),
        plain => plain.to_string(),
    }
}

pub fn rust_type(kind: &Type) -> String {
    rust_type_in(kind, "Vec")
}

/// A struct's own method wins over a trait's, so the trait stands in for those that are missing.
pub fn dispatch(interface: &Interface, class: &str) -> String {
    let (mut stand_ins, mut arms) = (String::new(), String::new());
    for (index, method) in interface.methods.iter().enumerate() {
        let name = rust_name(&method.name);
        let kinds = || method.parameters.iter().map(|parameter| &parameter.kind);
        let parameters: String = kinds()
            .map(|kind| format!("_: {}, ", rust_type(kind)))
            .collect();
        let arguments: String = kinds()
            .map(|kind| format!("input.take::<{}, _>(), ", rust_type_in(kind, "Array")))
            .collect();
        let lack = format!(
            "missing({:?})",
            format!("{} has no fn {name}, for {method}", interface.class)
        );
        // On the struct itself, not on a `&mut` to it, where the stand-in would beat a `&self` method.
        let call = format!("(*instance.as_mut().unwrap()).{name}({arguments})");
        let (head, action) = match &method.returns {
            None if method.is_constructor() => (
                format!("({parameters}) -> Self"),
                format!("instance = None; instance = Some(<{class}>::new({arguments}));"),
            ),
            None => (format!("(&mut self, {parameters})"), format!("{call};")),
            Some(_) => (
                format!("(&mut self, {parameters})"),
                format!("Answer::show(&{call}, line);"),
            ),
        };
        stand_ins += &format!("    fn {name}{head} {{ {lack} }}\n");
        arms += &format!("        {index} => {{ {action} }}\n");
    }
    format!(
        "{}\ntrait StandIns: Sized {{\n{stand_ins}}}\nimpl StandIns for {class} {{}}\n\npub fn main() -> std::io::Result<()> {{\n    \
         let mut instance: Option<{class}> = None;\n    make_calls(|method, input, line| match method {{\n{arms}        _ => {{}}\n    }})\n}}\n",
        include_str!("driver/calls.rs")
    )
}
