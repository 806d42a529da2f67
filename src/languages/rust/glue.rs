//! Generates the Rust code that reads each call's arguments, calls the student's code and prints the result.
//!
//! A signature does not tell which traits a type has, so each line has several alternatives, the likeliest first.

use super::snippet::{escaped, signature};
use crate::{
    build::{glue::Glue, outlines::Code},
    file_name::stem,
    languages::snippet::{angled, joined},
    problem::interface::{Interface, Method, Parameter, Record, Type, snake_case},
};

/// Writes the glue for one interface and one student's code.
struct Writer<'w> {
    interface: &'w Interface,
    code: &'w Code,
}

/// How a call's arguments get their types.
#[derive(Clone, Copy, PartialEq)]
enum Typing {
    /// The types are inferred, except that an `inout` array is a `Vec`, which can also be passed as a slice.
    Likely,
    /// All types are inferred from the student's signature.
    Inferred,
    /// The usual types are stated and passed by reference, for a generic function, which leaves them open.
    Borrowed,
    /// The usual types are stated and passed by value.
    Owned,
}

impl Writer<'_> {
    /// Names the driver's tag type for a type of the interface.
    fn driver_type(&self, kind: &Type) -> String {
        match kind {
            Type::String => "driver::Text".into(),
            Type::Array(item) | Type::List(item) | Type::Set(item) => {
                format!("driver::Array<{}>", self.driver_type(item))
            }
            Type::Map(key, value) => format!(
                "driver::Dict<{}, {}>",
                self.driver_type(key),
                self.driver_type(value)
            ),
            Type::Optional(inner) => format!("driver::Boxed<{}>", self.driver_type(inner)),
            Type::Record(name) => format!("driver::Record<{}>", self.interface.record_index(name)),
            primitive => self.rust_type(primitive),
        }
    }

    /// Writes the usual Rust type, with full paths, since the student's names may hide the prelude's.
    fn rust_type(&self, kind: &Type) -> String {
        match kind {
            Type::String => "::std::string::String".into(),
            Type::Array(item) | Type::List(item) => {
                format!("::std::vec::Vec<{}>", self.rust_type(item))
            }
            Type::Set(item) => format!("::std::collections::HashSet<{}>", self.rust_type(item)),
            Type::Map(key, value) => format!(
                "::std::collections::HashMap<{}, {}>",
                self.rust_type(key),
                self.rust_type(value)
            ),
            Type::Optional(inner) => self.rust_type(inner),
            Type::Record(name) => self.class(name),
            primitive => super::snippet::owned_type(self.interface, primitive),
        }
    }

    /// Writes the path from the crate's root to an item in the file with this index.
    fn path(&self, file: usize, scopes: &[String], name: &str) -> String {
        let file_name = &self.code.0[file].0;
        let folders = file_name
            .rsplit_once('/')
            .map_or("", |(folders, _)| folders);
        let root = self.code.0[0]
            .0
            .rsplit_once('/')
            .map_or("", |(folders, _)| folders);
        let modules = folders
            .strip_prefix(root)
            .unwrap_or(folders)
            .split('/')
            .chain([stem(file_name)])
            .filter(|part| file > 0 && !["", "mod"].contains(part));
        Vec::from_iter(
            ["crate"]
                .into_iter()
                .chain(modules)
                .chain(scopes.iter().map(String::as_str))
                .chain([name]),
        )
        .join("::")
    }

    /// Writes the path to a struct, with the types that a generic one is tested at.
    fn class(&self, name: &str) -> String {
        let Some((file, class)) = self.code.find_type(name) else {
            return format!("crate::{name}");
        };
        let is_itself = |kind: &Type| kind.has(&|inner| *inner == Type::Record(name.to_owned()));
        let types = self
            .interface
            .generics
            .iter()
            .filter(|(_, kind)| class.is_generic && !is_itself(kind));
        self.path(file, &class.scopes, name)
            + &angled(joined(types, |(_, kind)| self.rust_type(kind)))
    }

    fn has_function(&self, class: &str, function: &str) -> bool {
        self.code.signatures().any(|(_, declaration)| {
            declaration.name == function
                && declaration
                    .scopes
                    .last()
                    .is_some_and(|scope| scope == class)
        })
    }

    /// Writes the expression that reads one value from the input.
    fn read_code(&self, kind: &Type) -> String {
        format!("input.take::<{}, _>()", self.driver_type(kind))
    }

    /// Adds the two impls that read and print a record.
    fn record(&self, glue: &mut Glue, index: usize, record: &Record) {
        let Record { name, parts } = record;
        let class = self.class(name);
        let field = |part: &Parameter| escaped(&self.code.spelling(&part.name));
        let sets = parts[1..]
            .iter()
            .map(|part| format!("made.{} = {}; ", field(part), self.read_code(&part.kind)));
        let by_first = format!(
            "let mut made = Self::new({}); {}made",
            self.read_code(&parts[0].kind),
            String::from_iter(sets)
        );
        let mut bodies = vec![format!(
            "Self {{ {} }}",
            joined(parts, |part| format!(
                "{}: {}",
                field(part),
                self.read_code(&part.kind)
            ))
        )];
        bodies.push(format!(
            "Self({})",
            joined(parts, |part| self.read_code(&part.kind))
        ));
        if self.has_function(name, "new") {
            let read = String::from_iter(parts.iter().enumerate().map(|(place, part)| {
                format!("let grader_{place} = {}; ", self.read_code(&part.kind))
            }));
            bodies.insert(
                0,
                format!(
                    "{read}Self::new({})",
                    joined(self.code.order_of_parts(record, "new"), |place| format!(
                        "grader_{place}"
                    ))
                ),
            );
            bodies.insert(2, by_first);
        }
        let holds = |body| {
            format!(
                "impl driver::Holds<driver::Record<{index}>> for {class} {{ fn read(input: &mut driver::Input) -> Self {{ input.size(); {body} }} }}"
            )
        };
        glue.add_choice(
            0,
            bodies
                .into_iter()
                .map(holds)
                .chain([String::new()])
                .collect(),
        );
        let getter = |part: &Parameter| {
            let found = ["", "get_", "is_"]
                .map(|prefix| format!("{prefix}{}", snake_case(&part.name)))
                .into_iter()
                .find(|getter| self.has_function(name, getter));
            found.map_or(format!("&self.{}", field(part)), |getter| {
                format!("&self.{}()", escaped(&getter))
            })
        };
        let lists = [
            joined(parts, |part| format!("&self.{}", field(part))),
            joined(parts, getter),
            joined(0..parts.len(), |place| format!("&self.{place}")),
        ];
        let answers = |list| {
            format!(
                "impl driver::Answer for {class} {{ fn show(&self, json: &mut driver::Json) {{ json.parts(&[{list}]) }} }}"
            )
        };
        glue.add_choice(
            0,
            lists
                .into_iter()
                .map(answers)
                .chain([String::new()])
                .collect(),
        );
    }

    /// The statements that read the arguments, and how those are passed.
    fn arguments(&self, method: &Method, typing: Typing) -> (String, String) {
        let (mut read, mut passed) = (String::new(), Vec::new());
        for (place, Parameter { kind, is_inout, .. }) in method.parameters.iter().enumerate() {
            let annotation = match typing {
                Typing::Likely if *is_inout && matches!(kind, Type::Array(_) | Type::List(_)) => {
                    "::std::vec::Vec<_>".into()
                }
                Typing::Likely | Typing::Inferred => "_".into(),
                Typing::Borrowed | Typing::Owned => self.rust_type(kind),
            };
            read += &format!(
                "let mut grader_{place}: {annotation} = {}; ",
                self.read_code(kind)
            );
            let is_borrowed = typing == Typing::Borrowed && !kind.bare().is_primitive();
            passed.push(format!(
                "{}grader_{place}",
                if *is_inout {
                    "&mut "
                } else if is_borrowed {
                    "&"
                } else {
                    ""
                }
            ));
        }
        (read, passed.join(", "))
    }

    /// Lists the alternatives for making the object: `new`, a struct literal or `default`.
    fn constructor(&self, name: &str, method: &Method) -> Vec<String> {
        let class = self.class(name);
        let mut alternatives = Vec::new();
        if self.code.mentions("new") {
            for typing in [Typing::Inferred, Typing::Borrowed, Typing::Owned] {
                let (read, passed) = self.arguments(method, typing);
                alternatives.push(format!("{read}object.make(|| <{class}>::new({passed}))"));
                alternatives.extend((typing == Typing::Inferred).then(|| {
                    format!("{read}object.make(|| driver::value_of(<{class}>::new({passed})))")
                }));
            }
        }
        if method.parameters.is_empty() && !self.has_function(name, "new") {
            alternatives.splice(
                0..0,
                [
                    format!("object.make(|| {class} {{}})"),
                    format!("object.make(<{class}>::default)"),
                ],
            );
        }
        alternatives
    }

    /// Lists the alternatives for calling a method. There are none if the code never mentions it.
    fn calls(&self, method: &Method) -> Vec<String> {
        // A type that implements `Display` has `to_string` without defining it.
        let is_display = snake_case(&method.name) == "to_string"
            && !self.code.mentions(&method.name)
            && self.code.mentions("Display");
        let name = if is_display {
            "to_string".into()
        } else {
            self.code.spelling(&method.name)
        };
        let declaration = self.code.function(&name);
        let target = match &self.interface.class {
            _ if !is_display
                && !self.code.mentions(&name)
                && !self.code.mentions(&escaped(&name)) =>
            {
                return Vec::new();
            }
            Some(class)
                if self.has_function(class, &name)
                    && self.code.signatures().all(|(_, declaration)| {
                        declaration.name != name
                            || !declaration
                                .parameters
                                .first()
                                .is_some_and(|first| first.contains("self"))
                    }) =>
            {
                format!("<{}>::{}", self.class(class), escaped(&name))
            }
            Some(_) => format!("object.get().{}", escaped(&name)),
            None => declaration.map_or(
                format!("crate::{}", escaped(&name)),
                |(file, declaration)| self.path(file, &declaration.scopes, &escaped(&name)),
            ),
        };
        let changed = method
            .parameters
            .iter()
            .enumerate()
            .filter(|(_, parameter)| parameter.is_inout);
        let changed = String::from_iter(
            changed
                .map(|(place, _)| format!("driver::Json::of(&grader_{place}), \"\\t\".into(), ")),
        );
        let alternative = |typing: Typing, after: &str| {
            let (read, passed) = self.arguments(method, typing);
            let result = match method.returns {
                Some(_) => format!("driver::Json::of(&{target}({passed}){after})"),
                None => format!(
                    "{{ (&{target}({passed})).grader_check(); ::std::string::String::new() }}"
                ),
            };
            format!("{read}let grader_result = {result}; [{changed}grader_result].concat()")
        };
        let mut alternatives = Vec::from(
            [
                Typing::Likely,
                Typing::Inferred,
                Typing::Borrowed,
                Typing::Owned,
            ]
            .map(|typing| alternative(typing, "")),
        );
        if method
            .returns
            .as_ref()
            .is_some_and(|kind| kind.item().is_some())
        {
            alternatives.insert(
                2,
                alternative(
                    Typing::Likely,
                    ".into_iter().collect::<::std::vec::Vec<_>>()",
                ),
            );
        }
        alternatives
    }
}

/// Generates the glue for an interface and the student's code.
pub fn write(interface: &Interface, code: &Code) -> Glue {
    let (writer, sketch, mut glue) = (
        Writer { interface, code },
        interface.sketch(),
        Glue::new("grader_driver.rs"),
    );
    glue.add(include_str!("driver/calls.rs"));
    // The student's traits must be in scope, and their names must not reach the driver.
    glue.add("mod arms {\nuse crate::*;\nuse crate::grader_driver::{self as driver, MayHaveFailed as _, Succeeded as _};");
    interface
        .records
        .iter()
        .enumerate()
        .for_each(|(index, record)| writer.record(&mut glue, index, record));
    let class = interface
        .class
        .as_ref()
        .map_or("()".into(), |class| writer.class(class));
    for (index, method) in interface.methods.iter().enumerate() {
        let mut bodies = match &interface.class {
            Some(class) if index == 0 => writer.constructor(class, method),
            None if index == 0 => vec!["object.make(|| ())".into()],
            _ => writer.calls(method),
        };
        bodies.push(format!(
            "driver::misfit({:?})",
            code.describe_missing(
                interface,
                method,
                &signature(&sketch, &sketch.methods[index])
            )
        ));
        let arm = |body| {
            format!(
                "pub(super) fn grader_arm{index}(object: &mut driver::Object<{class}>, input: &mut driver::Input) -> ::std::string::String {{ {body} }}"
            )
        };
        glue.add_choice(1, bodies.into_iter().map(arm).collect());
    }
    let arms = joined(0..interface.methods.len(), |index| {
        format!("arms::grader_arm{index}")
    });
    glue.add(&format!(
        "}}\npub fn main() -> std::io::Result<()> {{ make_calls(&[{arms}]) }}"
    ));
    // Rust imports no `main` before 1.79. As a macro's, this one stands on no line of the student's in a call stack.
    glue.add("macro_rules! grader_main { () => { fn main() -> ::std::io::Result<()> { grader_driver::main() } } }");
    glue
}
