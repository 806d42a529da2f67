//! The lines that tie the driver to one interface. `driver/calls.hpp` says what they must hold.

use super::snippet::{signature, type_with};
use crate::{
    build::{fit::Code, glue::inlined},
    languages::{
        c::CALLS_HEADER,
        snippet::{angled, joined, quoted},
    },
    problem::interface::{Interface, Method, Parameter, Record, Type},
    text::squashed,
};

pub struct Writer<'w> {
    pub interface: &'w Interface,
    pub code: &'w Code,
    /// The student's own files, which come first in the code.
    pub own_files: usize,
}

fn path(scopes: &[String], name: &str) -> String {
    scopes
        .iter()
        .map(String::as_str)
        .chain([name])
        .filter(|name| !name.is_empty())
        .map(|name| format!("::{name}"))
        .collect()
}

fn unboxed(kind: &Type) -> Type {
    kind.replaced(&|inner| Some(inner.bare().clone()).filter(Type::is_primitive))
}

impl Writer<'_> {
    fn declared(&self, kind: &Type) -> String {
        match kind {
            Type::Int | Type::Long => "Whole".into(),
            Type::Double => "Real".into(),
            Type::Boolean => "Truth".into(),
            Type::Char => "Letter".into(),
            Type::String => "Text".into(),
            Type::Array(item) | Type::List(item) | Type::Set(item) => {
                format!("Seq<{}>", self.declared(item))
            }
            Type::Map(key, value) => {
                format!("Dict<{}, {}>", self.declared(key), self.declared(value))
            }
            Type::Optional(inner) => format!("Boxed<{}>", self.declared(inner)),
            Type::Record(name) => format!("Record<{}>", self.interface.record_index(name)),
        }
    }

    /// The path to a class, with the types that a generic one is tested at.
    fn class(&self, name: &str) -> String {
        let Some((_, class)) = self.code.find_type(name) else {
            return path(&[], name);
        };
        let types = self.interface.generics.iter().filter(|_| class.is_generic);
        let is_itself = |kind: &Type| kind.has(&|inner| *inner == Type::Record(name.to_owned()));
        path(&class.scopes, name)
            + &angled(joined(
                types.filter(|(_, kind)| !is_itself(kind)),
                |(_, kind)| self.usual(kind, ""),
            ))
    }

    /// The usual C++ type, as far as `hint`, the student's own parameter, does not say otherwise.
    fn usual(&self, kind: &Type, hint: &str) -> String {
        let record = |record: &Type| {
            let name = record.to_string();
            let is_in_sight = self.code.0[..self.own_files]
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

    fn part(&self, part: &Parameter) -> String {
        let is_it = |word: &&String| {
            ["", "get", "is", "m"]
                .iter()
                .any(|prefix| squashed(word) == format!("{prefix}{}", squashed(&part.name)))
        };
        let words = std::collections::BTreeSet::from_iter(
            self.code
                .0
                .iter()
                .flat_map(|(_, outline)| &outline.words)
                .filter(is_it),
        );
        let mut words = Vec::from_iter(
            words
                .into_iter()
                .filter(|word| !super::snippet::RESERVED.split(' ').any(|own| own == *word)),
        );
        words.sort_by_key(|word| (**word != part.name, word.len()));
        let mut members = format!(
            "typedef {} Declared; typedef {} Plain;",
            self.declared(&part.kind),
            self.usual(&part.kind, "")
        );
        let ways = words
            .iter()
            .take(3)
            .flat_map(|word| [format!("record.{word}"), format!("record.{word}()")]);
        for (rank, way) in (0..=5).rev().zip(ways) {
            members += &format!(
                "\n        template <class T> static auto get(T &record, Rank<{rank}>) -> decltype(({way})) {{ return {way}; }}"
            );
        }
        let field = words.first().map_or("grader_absent", |word| word);
        format!(
            "{members}\n        static void get();\n        template <class T> static auto field(T &record) -> decltype((record.{field})) {{ return record.{field}; }}"
        )
    }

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
        let own = self
            .code
            .signatures()
            .map(|(_, own)| own)
            .filter(|own| own.name == name && own.parameters.len() >= method.parameters.len());
        let mut packs = Vec::new();
        for hints in own.map(|own| &own.parameters[..]).chain([&[][..]]) {
            let hint = |place: usize| hints.get(place).map_or("", String::as_str);
            // `#define int long long` is common.
            for is_wide in [false, true] {
                let widened = |kind: &Type| {
                    kind.replaced(&|inner| (is_wide && *inner == Type::Int).then_some(Type::Long))
                };
                let types = joined(
                    method.parameters.iter().enumerate(),
                    |(place, parameter)| {
                        self.usual(&widened(&parameter.kind), hint(place))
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

    /// `None` for a function that the student has not written.
    fn method(&self, index: usize, method: &Method) -> Option<String> {
        let class = self.interface.class.as_ref();
        let name = class
            .filter(|_| index == 0)
            .cloned()
            .unwrap_or_else(|| self.code.spelling(&method.name));
        let (address, target) = match class {
            Some(_) => (format!("C::{name}"), format!("self->{name}")),
            None if self.code.may_define(&name)
                && self.code.0[..self.own_files]
                    .iter()
                    .any(|(_, outline)| outline.words.contains(&name)) =>
            {
                let function = path(
                    self.code
                        .function(&name)
                        .map_or(&[], |(_, own)| &own.scopes),
                    &name,
                );
                (function.clone(), function)
            }
            None => return None,
        };
        let declared = joined(&method.parameters, |parameter| {
            match self.declared(&parameter.kind) {
                kind if parameter.is_inout => format!("InOut<{kind}>"),
                kind => kind,
            }
        });
        let result = method
            .returns
            .as_ref()
            .map_or("Nothing".into(), |kind| self.declared(kind));
        let types = format!(
            "typedef Pack<{declared}> Declared; typedef {result} Result; typedef Pack<{}> Usual;",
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
            let lack = quoted(&self.code.lack(interface, method, &wanted), '"');
            arms += &match self.method(index, method) {
                Some(described) => {
                    types += &described;
                    format!(
                        "    case {index}: return grader_driver::call<Method{index}>(instance, {lack});\n"
                    )
                }
                None => {
                    format!("    case {index}: grader_look_for({lack}); grader_misfit(\"\");\n")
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
