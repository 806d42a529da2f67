//! Generates the C++ code that describes one interface to the driver's templates, which then read the arguments and
//! call the student's code. `driver/calls.hpp` says what it must contain.

use super::snippet::{signature, type_with};
use crate::{
    build::{glue::inlined, outlines::Code},
    languages::{
        c::CALLS_HEADER,
        snippet::{angled, joined, quoted},
    },
    problem::interface::{Interface, Method, Parameter, Record, Type},
    text::squashed,
};

/// Writes the glue for one interface and one student's code.
pub struct Writer<'w> {
    pub interface: &'w Interface,
    pub code: &'w Code,
    /// How many of the first files in `code` are the student's.
    pub student_file_count: usize,
}

/// Writes a fully qualified name, such as `::shapes::Point`.
fn path(scopes: &[String], name: &str) -> String {
    scopes
        .iter()
        .map(String::as_str)
        .chain([name])
        .filter(|name| !name.is_empty())
        .map(|name| format!("::{name}"))
        .collect()
}

/// Makes each optional primitive inside a type a plain one.
fn unboxed(kind: &Type) -> Type {
    kind.replaced(&|inner| Some(inner.bare().clone()).filter(Type::is_primitive))
}

impl Writer<'_> {
    /// Names the driver's tag type for a type of the interface, such as `Seq<Whole>`.
    fn driver_type(&self, kind: &Type) -> String {
        match kind {
            Type::Int | Type::Long => "Whole".into(),
            Type::Double => "Real".into(),
            Type::Boolean => "Truth".into(),
            Type::Char => "Letter".into(),
            Type::String => "Text".into(),
            Type::Array(item) | Type::List(item) | Type::Set(item) => {
                format!("Seq<{}>", self.driver_type(item))
            }
            Type::Map(key, value) => {
                format!(
                    "Dict<{}, {}>",
                    self.driver_type(key),
                    self.driver_type(value)
                )
            }
            Type::Optional(inner) => format!("Boxed<{}>", self.driver_type(inner)),
            Type::Record(name) => format!("Record<{}>", self.interface.record_index(name)),
        }
    }

    /// The path to a class, with the types that a generic one is tested at.
    fn class(&self, name: &str) -> String {
        let Some((_, class)) = self.code.find_type(name) else {
            return path(&[], name);
        };
        let types = self.interface.generics.iter();
        let is_itself = |kind: &Type| kind.has(&|inner| *inner == Type::Record(name.to_owned()));
        path(&class.scopes, name)
            + &angled(joined(
                types.filter(|(_, kind)| class.is_generic && !is_itself(kind)),
                |(_, kind)| self.cpp_type(kind, ""),
            ))
    }

    /// Writes the usual C++ type for a type of the interface. `hint` is the student's own parameter, whose choice of
    /// pointer, optional or unordered container is followed.
    fn cpp_type(&self, kind: &Type, hint: &str) -> String {
        let record = |record: &Type| {
            let name = record.to_string();
            let is_in_sight = self.code.0[..self.student_file_count]
                .iter()
                .any(|(_, outline)| outline.words.contains(&name));
            let can_be_named = self.code.find_type(&name).is_some_and(|(_, class)| {
                class
                    .scopes
                    .iter()
                    .all(|scope| self.code.find_type(scope).is_none())
                    && (!class.is_generic || !self.interface.generics.is_empty())
            });
            let star = if hint.contains('*') || hint.is_empty() && self.interface.is_linked(record)
            {
                " *"
            } else {
                ""
            };
            match ["shared_ptr", "unique_ptr"]
                .into_iter()
                .find(|pointer| hint.contains(pointer))
            {
                _ if !is_in_sight || !can_be_named => "Nothing".into(),
                Some(pointer) => format!("std::{pointer}<{}>", self.class(&name)),
                None => self.class(&name) + star,
            }
        };
        let plain = type_with(
            &if hint.contains("<optional") || hint.contains("<std::optional") {
                kind.clone()
            } else {
                unboxed(kind)
            },
            &record,
        );
        let is_optional = hint
            .split('<')
            .next()
            .is_some_and(|outer| outer.ends_with("optional"))
            && !plain.starts_with("std::optional");
        let plain = if is_optional {
            format!("std::optional<{plain}>")
        } else {
            plain
        };
        let unordered = ["set", "map"]
            .into_iter()
            .filter(|name| hint.contains(&format!("unordered_{name}")));
        unordered.fold(plain, |plain, name| {
            plain.replace(&format!("std::{name}<"), &format!("std::unordered_{name}<"))
        })
    }

    /// Writes the members that reach one part of a record, through a field or a getter with a similar name.
    fn part(&self, part: &Parameter) -> String {
        let names_part = |word: &&String| {
            ["", "get", "is", "m"]
                .iter()
                .any(|prefix| squashed(word) == format!("{prefix}{}", squashed(&part.name)))
        };
        let accessors = std::collections::BTreeSet::from_iter(
            self.code
                .0
                .iter()
                .flat_map(|(_, outline)| &outline.words)
                .filter(names_part),
        );
        let mut accessors = Vec::from_iter(accessors.into_iter().filter(|word| {
            !super::snippet::RESERVED
                .split(' ')
                .any(|keyword| keyword == *word)
        }));
        accessors.sort_by_key(|word| (**word != part.name, word.len()));
        let mut members = format!(
            "typedef {} Declared; typedef {} Plain;",
            self.driver_type(&part.kind),
            self.cpp_type(&part.kind, "")
        );
        let alternatives = accessors
            .iter()
            .take(3)
            .flat_map(|word| [format!("record.{word}"), format!("record.{word}()")]);
        for (rank, way) in (0..=5).rev().zip(alternatives) {
            members += &format!(
                "\n        template <class T> static auto get(T &record, Rank<{rank}>) -> decltype(({way})) {{ return {way}; }}"
            );
        }
        let field = accessors.first().map_or("grader_absent", |word| word);
        format!(
            "{members}\n        static void get();\n        template <class T> static auto field(T &record) -> decltype((record.{field})) {{ return record.{field}; }}"
        )
    }

    /// Writes the specialisation that tells the driver how to make and read one record.
    fn record(&self, (index, record): (usize, &Record)) -> String {
        let parts = record.parts.iter().enumerate().map(|(place, part)| {
            format!(
                "    struct Part{place} {{\n        {}\n    }};\n",
                self.part(part)
            )
        });
        let all = joined(0..record.parts.len(), |place| format!("Part{place}"));
        let [types, taken] = ["class V#", "V# &&v#"].map(|form| {
            joined(0..record.parts.len(), |place| {
                form.replace('#', &place.to_string())
            })
        });
        let made = format!(
            "new T({})",
            joined(
                self.code.order_of_parts(record, &record.name),
                |place| format!("static_cast<V{place} &&>(v{place})")
            )
        );
        let make = format!(
            "    template <class T, {types}> static auto make(As<T>, {taken}) -> decltype({made}) {{ return {made}; }}\n"
        );
        format!(
            "template <> struct Record<{index}> {{\n{}{make}    typedef Pack<{all}> Parts;\n}};\n",
            String::from_iter(parts)
        )
    }

    /// The parameter types to try where the method has no single address.
    fn usual_packs(&self, method: &Method, name: &str) -> String {
        let declaration = self
            .code
            .signatures()
            .map(|(_, declaration)| declaration)
            .filter(|declaration| {
                declaration.name == name && declaration.parameters.len() >= method.parameters.len()
            });
        let mut packs = Vec::new();
        for hints in declaration
            .map(|declaration| &declaration.parameters[..])
            .chain([&[][..]])
        {
            let hint = |place: usize| hints.get(place).map_or("", String::as_str);
            // `#define int long long` is common.
            for is_wide in [false, true] {
                let widened = |kind: &Type| {
                    kind.replaced(&|inner| (is_wide && *inner == Type::Int).then_some(Type::Long))
                };
                let types = joined(
                    method.parameters.iter().enumerate(),
                    |(place, parameter)| {
                        self.cpp_type(&widened(&parameter.kind), hint(place))
                            + if hint(place).contains("&&")
                                || hint(place).contains("unique_ptr") && !hint(place).contains('&')
                            {
                                " &&"
                            } else {
                                " &"
                            }
                    },
                );
                packs.push(format!("Pack<{types}>"));
            }
        }
        packs.dedup();
        packs.join(", ")
    }

    /// Writes the struct that describes and calls one method. Returns `None` for a function that the student has not
    /// written.
    fn method(&self, index: usize, method: &Method) -> Option<String> {
        let class = self.interface.class.as_ref();
        let name = match class {
            Some(class) if index == 0 => class.clone(),
            _ => self.code.spelling(&method.name),
        };
        let (address, target) = match class {
            Some(_) => (format!("C::{name}"), format!("self->{name}")),
            None if self.code.may_define(&name)
                && self.code.0[..self.student_file_count]
                    .iter()
                    .any(|(_, outline)| outline.words.contains(&name)) =>
            {
                let function = path(
                    self.code
                        .function(&name)
                        .map_or(&[], |(_, declaration)| &declaration.scopes),
                    &name,
                );
                (function.clone(), function)
            }
            None => return None,
        };
        let parameter_types = joined(&method.parameters, |parameter| {
            match self.driver_type(&parameter.kind) {
                kind if parameter.is_inout => format!("InOut<{kind}>"),
                kind => kind,
            }
        });
        let result = method
            .returns
            .as_ref()
            .map_or("Nothing".into(), |kind| self.driver_type(kind));
        let types = format!(
            "typedef Pack<{parameter_types}> Declared; typedef {result} Result; typedef Pack<{}> Usual;",
            self.usual_packs(method, &name)
        );
        let call = format!("{target}(static_cast<A &&>(arguments)...)");
        Some(if index == 0 {
            format!("struct Method0 : Constructor {{ {types} }};\n")
        } else {
            format!(
                "struct Method{index} {{\n    {types}\n    template <class C> static auto address(C *self) -> decltype(grader_driver::parameters(self, &{address}));\n    \
                 template <class C, class... A> static auto call(C *self, A &&...arguments) -> decltype({call}) {{ return {call}; }}\n}};\n"
            )
        })
    }

    /// Returns the whole glue: the driver's headers, the descriptions, and the function that dispatches calls.
    pub fn text(&self) -> String {
        let (interface, sketch) = (self.interface, self.interface.sketch());
        let mut types = String::from_iter(
            interface
                .records
                .iter()
                .enumerate()
                .map(|record| self.record(record)),
        );
        let mut arms = String::new();
        for (index, method) in interface
            .methods
            .iter()
            .enumerate()
            .skip(usize::from(interface.class.is_none()))
        {
            let wanted = signature(&sketch, &sketch.methods[index]);
            let wanted = if interface.class.is_some() {
                format!("public {wanted}")
            } else {
                wanted
            };
            let message = quoted(&self.code.describe_missing(interface, method, &wanted), '"');
            arms += &match self.method(index, method) {
                Some(described) => {
                    types += &described;
                    format!(
                        "    case {index}: return grader_driver::call<Method{index}>(instance, {message});\n"
                    )
                }
                None => {
                    format!("    case {index}: grader_look_for({message}); grader_misfit(\"\");\n")
                }
            };
        }
        let class = interface
            .class
            .as_ref()
            .map_or("Nothing".into(), |class| self.class(class));
        let all = format!(
            "{types}static {class} *instance;\n\nstatic void dispatch(long long method) {{\n    switch (method) {{\n{arms}    default: destroy(instance, Best()), instance = nullptr;\n    }}\n}}\n"
        );
        // Each header costs time in every build.
        let headers = [
            "string",
            "set",
            "map",
            "unordered_set",
            "unordered_map",
            "optional",
        ]
        .into_iter()
        .filter(|header| all.contains(&format!("std::{header}")));
        let includes = String::from_iter(headers.map(|header| format!("#include <{header}>\n")));
        let driver = [
            CALLS_HEADER,
            include_str!("driver/values.hpp"),
            include_str!("driver/calls.hpp"),
        ]
        .map(inlined)
        .concat();
        format!(
            "{includes}{driver}\nnamespace grader_driver {{\n{all}}}\n\nvoid grader_dispatch(long long method) {{ grader_driver::dispatch(method); }}\n"
        )
    }
}
