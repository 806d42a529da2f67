//! The lines that tie the driver to one interface.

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
pub fn dispatch(interface: &Interface, class: &str) -> String {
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
        include_str!("driver/calls.hpp")
    )
}
