//! The few lines that tie the C++ and Rust drivers to one interface. Java and Python need none.

use crate::problem::interface::{Interface, Method, Type};

pub fn cpp_type(kind: &Type) -> String {
    match kind {
        Type::Long => "long long".into(),
        Type::Boolean => "bool".into(),
        Type::String => "std::string".into(),
        Type::Array(inner) => format!("std::vector<{}>", cpp_type(inner)),
        plain => plain.to_string(),
    }
}

/// `class` is the path to the student's class.
pub fn cpp(interface: &Interface, class: &str) -> String {
    let arm = |(index, method): (usize, &Method)| {
        let mut kinds = vec![method.returns.as_ref().map_or("void".into(), cpp_type)];
        kinds.extend(
            method
                .parameters
                .iter()
                .map(|parameter| cpp_type(&parameter.kind)),
        );
        let call = format!("self->{}(arguments...)", method.name);
        let (caller, declared) = if method.is_constructor() {
            ("Construct{}".into(), interface.class.clone())
        } else {
            let lambda = format!(
                "[](auto *self, auto &...arguments) -> decltype({call}) {{ return {call}; }}"
            );
            (lambda, format!("{} {}", kinds[0], method.name))
        };
        let lack = format!(
            "{} has no public {declared}({})",
            interface.class,
            kinds[1..].join(", ")
        );
        format!(
            "    case {index}: return call_if_present<{class}, {}>(instance, {lack:?}, {caller});\n",
            kinds.join(", ")
        )
    };
    let arms: String = interface.methods.iter().enumerate().map(arm).collect();
    let mut kinds = interface.methods.iter().flat_map(|method| {
        method
            .parameters
            .iter()
            .map(|parameter| &parameter.kind)
            .chain(&method.returns)
    });
    let include = if kinds.any(|kind| *kind.scalar() == Type::String) {
        "#include <string>\n"
    } else {
        ""
    };
    format!(
        "{include}{}\nvoid grader_driver::dispatch(long long method) {{\n    static {class} *instance;\n    \
         switch (method) {{\n{arms}    }}\n}}\n",
        include_str!("drivers/calls.hpp")
    )
}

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
pub fn rust(interface: &Interface, class: &str) -> String {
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
        include_str!("drivers/calls.rs")
    )
}
