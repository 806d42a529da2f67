//! An interface, and calls to it, written out in a student's language.

use serde_json::Value;

use super::{
    Driver,
    cpp::glue::cpp_type,
    rust::glue::{rust_name, rust_type},
};
use crate::problem::{
    calls::Call,
    interface::{Interface, Method, NON_FINITE, Parameter, Type},
};

fn joined<T>(items: &[T], show: impl Fn(&T) -> String) -> String {
    items.iter().map(show).collect::<Vec<_>>().join(", ")
}

fn quoted(driver: Driver, text: &str, quote: char) -> String {
    let escape = |c: char| match c {
        '\\' | '\n' | '\t' | '\r' => c.escape_default().to_string(),
        _ if c == quote => format!("\\{c}"),
        _ if c.is_ascii_control() && matches!(driver, Driver::Rust) => {
            format!("\\x{:02x}", c as u32)
        }
        _ if c.is_ascii_control() => format!("\\{:03o}", c as u32),
        _ => c.to_string(),
    };
    format!(
        "{quote}{}{quote}",
        text.chars().map(escape).collect::<String>()
    )
}

/// `depth` is how many arrays lie round the value.
fn literal(driver: Driver, kind: &Type, value: &Value, depth: usize) -> String {
    match (kind, value) {
        (Type::Array(inner), Value::Array(items)) => {
            let items = joined(items, |item| literal(driver, inner, item, depth + 1));
            match (driver, depth) {
                (Driver::Java, 0) => format!("new {kind}{{{items}}}"),
                (Driver::Cpp, _) => format!("{}{{{items}}}", cpp_type(kind)),
                (Driver::Python, _) => format!("[{items}]"),
                (Driver::Rust, 0) => format!("&[{items}]"),
                (Driver::Rust, _) => format!("vec![{items}]"),
                _ => format!("{{{items}}}"),
            }
        }
        (Type::Double, Value::String(word)) => {
            let spellings = match driver {
                Driver::Java => [
                    "Double.NaN",
                    "Double.POSITIVE_INFINITY",
                    "Double.NEGATIVE_INFINITY",
                ],
                Driver::Python => ["float(\"nan\")", "float(\"inf\")", "float(\"-inf\")"],
                Driver::Rust => ["f64::NAN", "f64::INFINITY", "f64::NEG_INFINITY"],
                _ => ["NAN", "INFINITY", "-INFINITY"],
            };
            spellings[NON_FINITE
                .iter()
                .position(|(known, _)| known == word)
                .unwrap_or(0)]
            .into()
        }
        (Type::Char, Value::String(text)) => quoted(driver, text, '\''),
        (_, Value::String(text)) if driver == Driver::Rust && depth > 1 => {
            format!("{}.into()", quoted(driver, text, '"'))
        }
        (_, Value::String(text)) => quoted(driver, text, '"'),
        (_, Value::Bool(truth)) if driver == Driver::Python => {
            (if *truth { "True" } else { "False" }).into()
        }
        (Type::Long, _) if driver == Driver::Java => format!("{value}L"),
        _ => value.to_string(),
    }
}

/// Statements that print `value`, an array `depth` deep.
fn cpp_printing(value: &str, depth: usize) -> String {
    let Some(inner) = depth.checked_sub(1) else {
        return format!("std::cout << {value};");
    };
    let item = cpp_printing(&format!("item{depth}"), inner);
    format!(
        "std::cout << \"[ \"; for (auto item{depth} : {value}) {{ {item} std::cout << ' '; }} std::cout << ']';"
    )
}

/// Lines for a student's `main` that make the calls and print each result beside the right one.
pub fn calls(driver: Driver, interface: &Interface, calls: &[Call], answers: &[&str]) -> String {
    let class = &interface.class;
    let mut answers = answers.iter();
    let mut lines = String::from(if driver == Driver::Cpp {
        "std::cout << std::boolalpha;\n"
    } else {
        ""
    });
    let returns_double = |call: &Call| {
        interface.methods[call.method]
            .returns
            .as_ref()
            .map(Type::scalar)
            == Some(&Type::Double)
    };
    if driver == Driver::Cpp && calls.iter().any(returns_double) {
        lines += "std::cout.precision(17);\n";
    }
    for (index, call) in calls.iter().enumerate() {
        let method = &interface.methods[call.method];
        let typed: Vec<_> = method.parameters.iter().zip(&call.arguments).collect();
        let arguments = joined(&typed, |(parameter, value)| {
            literal(driver, &parameter.kind, value, 0)
        });
        let name = if driver == Driver::Rust {
            rust_name(&method.name)
        } else {
            method.name.clone()
        };
        let made = format!("it.{name}({arguments})");
        let declared = |words: &str| {
            if index == 0 {
                format!("{words} ")
            } else {
                String::new()
            }
        };
        let depth = method
            .returns
            .as_ref()
            .map_or(0, |kind| kind.to_string().matches("[]").count());
        let line = match (driver, method.is_constructor(), method.returns.is_some()) {
            (Driver::Java, true, _) => format!("{}it = new {class}({arguments});", declared(class)),
            (Driver::Python, true, _) => format!("it = {class}({arguments})"),
            (Driver::Rust, true, _) => {
                format!("{}it = {class}::new({arguments});", declared("let mut"))
            }
            (_, true, _) => format!("{}it = {class}({arguments});", declared("auto")),
            (Driver::Python, _, false) => made,
            (_, _, false) => format!("{made};"),
            (Driver::Java, ..) => match depth {
                0 => format!("System.out.println({made});"),
                1 => format!("System.out.println(java.util.Arrays.toString({made}));"),
                _ => format!("System.out.println(java.util.Arrays.deepToString({made}));"),
            },
            (Driver::Python, ..) => format!("print({made})"),
            (Driver::Rust, ..) => format!("println!(\"{{:?}}\", {made});"),
            _ => format!("{} std::cout << '\\n';", cpp_printing(&made, depth)),
        };
        let expected = method
            .returns
            .as_ref()
            .and_then(|_| answers.next())
            .map(|&answer| match (driver, answer) {
                (Driver::Python, "true") => "  # expected True".into(),
                (Driver::Python, "false") => "  # expected False".into(),
                (Driver::Python, _) => format!("  # expected {answer}"),
                _ => format!("  // expected {answer}"),
            });
        lines += &format!("{line}{}\n", expected.unwrap_or_default());
    }
    lines
}

fn python_type(kind: &Type) -> String {
    match kind {
        Type::Int | Type::Long => "int".into(),
        Type::Double => "float".into(),
        Type::Boolean => "bool".into(),
        Type::Char | Type::String => "str".into(),
        Type::Array(inner) => format!("list[{}]", python_type(inner)),
    }
}

/// Words that are names in Java, as in an interface, and not in this language. Rust has `r#` for most.
pub fn is_reserved(driver: Driver, name: &str) -> bool {
    let words = match driver {
        Driver::Python => {
            "False None True and as async await def del elif except from global in is lambda nonlocal not or pass \
             raise self with yield"
        }
        Driver::Rust => "crate self super _",
        Driver::Cpp | Driver::C => {
            "and asm auto bool compl concept constexpr decltype delete explicit export extern friend inline \
             mutable namespace not nullptr operator or register requires signed sizeof struct template typedef \
             typeid typename union unsigned using virtual xor"
        }
        Driver::Java => "",
    };
    words.split_whitespace().any(|word| word == name)
}

fn parameter(driver: Driver, Parameter { name, kind }: &Parameter) -> String {
    let name = &if is_reserved(driver, name) {
        format!("{name}_")
    } else {
        name.clone()
    };
    match (driver, kind) {
        (Driver::Java, _) => format!("{kind} {name}"),
        (Driver::Python, _) => format!("{name}: {}", python_type(kind)),
        (Driver::Rust, Type::String) => format!("{}: &str", rust_name(name)),
        (Driver::Rust, Type::Array(inner)) if **inner == Type::String => {
            format!("{}: &[&str]", rust_name(name))
        }
        (Driver::Rust, Type::Array(inner)) => {
            format!("{}: &[{}]", rust_name(name), rust_type(inner))
        }
        (Driver::Rust, _) => format!("{}: {}", rust_name(name), rust_type(kind)),
        (_, Type::String | Type::Array(_)) => format!("const {} &{name}", cpp_type(kind)),
        _ => format!("{} {name}", cpp_type(kind)),
    }
}

fn empty_method(driver: Driver, class: &str, method: &Method) -> String {
    let (name, returns) = (&method.name, method.returns.as_ref());
    let parameters = joined(&method.parameters, |declared| parameter(driver, declared));
    let after = |receiver: &str| {
        if parameters.is_empty() {
            receiver.to_owned()
        } else {
            format!("{receiver}, {parameters}")
        }
    };
    let body = |statement: &str| format!("{{\n        {statement}\n    }}");
    let (todo, unwritten) = (
        body("// Your code here."),
        format!("\"{name} is not written yet\""),
    );
    match (driver, method.is_constructor(), returns) {
        (Driver::Java, true, _) => format!("public {class}({parameters}) {todo}"),
        (Driver::Java, _, None) => format!("public {method} {todo}"),
        (Driver::Java, ..) => {
            format!(
                "public {method} {}",
                body(&format!(
                    "throw new UnsupportedOperationException({unwritten});"
                ))
            )
        }
        (Driver::Python, true, _) => {
            format!("def __init__({}) -> None:\n        pass", after("self"))
        }
        (Driver::Python, _, None) => {
            format!("def {name}({}) -> None:\n        pass", after("self"))
        }
        (Driver::Python, _, Some(kind)) => {
            format!(
                "def {name}({}) -> {}:\n        raise NotImplementedError({unwritten})",
                after("self"),
                python_type(kind)
            )
        }
        (Driver::Rust, true, _) => format!("pub fn new({parameters}) -> Self {}", body("Self {}")),
        (Driver::Rust, _, None) => {
            format!("pub fn {}({}) {todo}", rust_name(name), after("&mut self"))
        }
        (Driver::Rust, _, Some(kind)) => {
            format!(
                "pub fn {}({}) -> {} {}",
                rust_name(name),
                after("&mut self"),
                rust_type(kind),
                body("todo!()")
            )
        }
        (_, true, _) => format!("{class}({parameters}) {todo}"),
        (_, _, None) => format!("void {name}({parameters}) {todo}"),
        (_, _, Some(kind)) => format!(
            "{} {name}({parameters}) {}",
            cpp_type(kind),
            body(&format!("throw std::logic_error({unwritten});"))
        ),
    }
}

/// The empty class that students start from. It builds as it is.
pub fn starter(driver: Driver, interface: &Interface) -> String {
    let class = &interface.class;
    let methods: Vec<String> = interface
        .methods
        .iter()
        .map(|method| format!("    {}\n", empty_method(driver, class, method)))
        .collect();
    let methods = methods.join("\n");
    match driver {
        Driver::Java => format!("public class {class} {{\n{methods}}}\n"),
        Driver::Python => {
            format!("from __future__ import annotations\n\n\nclass {class}:\n{methods}")
        }
        Driver::Rust => format!("pub struct {class} {{}}\n\nimpl {class} {{\n{methods}}}\n"),
        Driver::Cpp | Driver::C => {
            format!(
                "#include <stdexcept>\n#include <string>\n#include <vector>\n\nclass {class} {{\npublic:\n{methods}}};\n"
            )
        }
    }
}

/// The empty program for a stdin/stdout problem.
pub fn empty_program(driver: Driver) -> &'static str {
    match driver {
        Driver::Java => {
            "import java.util.Scanner;\n\npublic class Main {\n    public static void main(String[] args) {\n        \
             Scanner in = new Scanner(System.in);\n    }\n}\n"
        }
        Driver::Python => "import sys\n\nwords = sys.stdin.read().split()\n",
        Driver::Cpp => "#include <iostream>\n\nint main() {\n}\n",
        Driver::C => "#include <stdio.h>\n\nint main(void) {\n    return 0;\n}\n",
        Driver::Rust => {
            "fn main() {\n    let input = std::io::read_to_string(std::io::stdin()).unwrap();\n}\n"
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn interface(method: &str) -> Interface {
        let methods = vec![
            Method::parse_constructor("()", "A").unwrap(),
            Method::parse(method).unwrap(),
        ];
        Interface {
            class: "A".into(),
            methods,
        }
    }

    #[test]
    fn a_starter_renames_reserved_parameters() {
        let interface = interface("int span(int from, int self, int union)");
        assert!(
            starter(Driver::Python, &interface)
                .contains("(self, from_: int, self_: int, union: int)")
        );
        assert!(starter(Driver::Cpp, &interface).contains("(int from, int self, int union_)"));
        assert!(starter(Driver::Rust, &interface).contains("from: i32, self_: i32"));
    }

    #[test]
    fn an_array_is_printed_at_its_own_depth() {
        let made = [0, 1].map(|method| Call {
            line: 0,
            method,
            arguments: Vec::new(),
        });
        let shown = |driver, method| calls(driver, &interface(method), &made, &["[]"]);
        assert!(shown(Driver::Java, "int[] f()").contains("Arrays.toString(it.f())"));
        assert!(shown(Driver::Java, "int[][] f()").contains("Arrays.deepToString(it.f())"));
        let cpp = shown(Driver::Cpp, "double[][] f()");
        assert!(
            cpp.contains("precision(17)")
                && cpp.contains("for (auto item1 : item2) { std::cout << item1;")
        );
    }
}
