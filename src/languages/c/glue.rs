//! Generates the C code that reads each call's arguments, calls the student's function and prints the result.
//!
//! C converts nothing safely, so each argument is declared with the type that the student's own signature has.

use super::{
    CALLS_HEADER,
    snippet::{CType, dimensions, signature},
};
use crate::{
    build::{
        glue::{Glue, inlined},
        outlines::Code,
    },
    languages::snippet::quoted,
    problem::interface::{Interface, Method, Record, Type},
    syntax::Signature,
    text::words,
};

/// Qualifiers and storage classes, which make no difference to how a value is read.
const IGNORED: [&str; 8] = [
    "const",
    "restrict",
    "__restrict",
    "register",
    "volatile",
    "static",
    "inline",
    "extern",
];
/// Words that can end a type, and so are not a parameter's name.
const TYPE_WORDS: [&str; 9] = [
    "int", "long", "short", "char", "unsigned", "signed", "double", "float", "_Bool",
];

/// Parses the type of a parameter or a result. Returns `None` for a function pointer, and for an array of arrays, which
/// is not an array of pointers.
fn parse_type(text: &str, has_name: bool) -> Option<CType> {
    let (before, brackets) = (text.split('[').next()?, text.matches('[').count());
    let mut names =
        Vec::from_iter(words(before).filter(|word| !word.is_empty() && !IGNORED.contains(word)));
    if has_name && names.len() > 1 && names.last().is_some_and(|last| !TYPE_WORDS.contains(last)) {
        names.pop();
    }
    let base = if names.is_empty() {
        "int".into()
    } else {
        names.join(" ")
    };
    (brackets < 2 && !text.contains('(')).then(|| CType {
        base,
        stars: before.matches('*').count() + brackets,
    })
}

/// A C expression that can be assigned to, and the pointer depth of its type.
struct Lvalue {
    text: String,
    stars: usize,
}

impl Lvalue {
    /// Returns the element at `index`, if this is a pointer.
    fn inside(&self, index: &str) -> Option<Self> {
        Some(Self {
            text: format!("{}[{index}]", self.text),
            stars: self.stars.checked_sub(1)?,
        })
    }
}

/// Writes the C statements for one interface.
struct Writer<'w> {
    interface: &'w Interface,
}

impl Writer<'_> {
    /// Writes the statements that read a value into `place`. `lengths` are the variables for an array's lengths.
    /// Returns `None` if the C type cannot hold the value.
    fn read_code(&self, kind: &Type, place: &Lvalue, lengths: &[String]) -> Option<String> {
        let at = &place.text;
        if let Some(item) = kind.item() {
            let (index, length) = (format!("grader_i{}", lengths.len()), lengths.first()?);
            let rows = lengths.get(1).map(|rows| {
                (
                    format!("{rows} = grader_allocate({length}, sizeof *{rows});"),
                    format!("{rows}[{index}]"),
                )
            });
            let (make_rows, row) = rows.unzip();
            let each = self.read_code(item, &place.inside(&index)?, &Vec::from_iter(row))?;
            return Some(format!(
                "{length} = 0; {at} = 0; if (!grader_take_null()) {{ long long {index}; {length} = grader_take_integer(); {at} = grader_allocate({length}, sizeof *{at}); {} \
                 for ({index} = 0; {index} < (long long) {length}; {index}++) {{ {each} }} }}",
                make_rows.unwrap_or_default()
            ));
        }
        Some(match (kind, place.stars) {
            (Type::String, 0 | 1) => format!("GRADER_SET_TEXT({at})"),
            (Type::Record(name), 0 | 1) => format!(
                "GRADER_SET_RECORD({at}, grader_type{0}, grader_take{0})",
                self.interface.record_index(name)
            ),
            (Type::Optional(inner), 0) => format!(
                "if (grader_take_integer()) grader_misfit(\", which cannot take a null\"); {}",
                self.read_code(inner, place, &[])?
            ),
            (Type::Optional(inner), 1) => format!(
                "{at} = 0; if (!grader_take_integer()) {{ {at} = grader_allocate(0, sizeof *{at}); {} }}",
                self.read_code(inner, &place.inside("0")?, &[])?
            ),
            (Type::Double, 0) => format!("GRADER_SET_NUMBER({at}, grader_take_real())"),
            (_, 0) => format!("GRADER_SET_NUMBER({at}, grader_take_integer())"),
            _ => return None,
        })
    }

    /// Writes the statements that print the value in `place` as JSON. Returns `None` if the C type does not fit.
    fn print_code(&self, kind: &Type, place: &Lvalue, lengths: &[String]) -> Option<String> {
        let at = &place.text;
        if let Some(item) = kind.item() {
            let (index, length) = (format!("grader_i{}", lengths.len()), lengths.first()?);
            let row = Vec::from_iter(lengths.get(1).map(|rows| format!("{rows}[{index}]")));
            let each = self.print_code(item, &place.inside(&index)?, &row)?;
            let rows = lengths
                .get(1)
                .map(|rows| format!("grader_keep({rows}); "))
                .unwrap_or_default();
            // In C a null pointer is an empty array, so a negative length stands for JSON's null.
            return Some(format!(
                "grader_keep({at}); {rows}if ((long long) {length} < 0) grader_put(\"null\"); else {{ long long {index}; grader_put(\"[\"); \
                 for ({index} = 0; {index} < (long long) {length}; {index}++) {{ grader_put({index} ? \",\" : \"\"); {each} }} grader_put(\"]\"); }}"
            ));
        }
        let number =
            |shown: String| format!("if (!GRADER_IS_NUMBER({at})) grader_misfit(\"\"); {shown}");
        Some(match (kind, place.stars) {
            (Type::String, 0 | 1) => format!(
                "if (sizeof ({at})[0] != 1) grader_misfit(\"\"); grader_show_text((const char *) {at}, -1);"
            ),
            (Type::Record(name), 0 | 1) => format!(
                "GRADER_SHOW_RECORD({at}, grader_type{0}, grader_show{0})",
                self.interface.record_index(name)
            ),
            (Type::Optional(inner), 0) => self.print_code(inner, place, &[])?,
            (Type::Optional(inner), 1) => format!(
                "grader_keep({at}); if ({at}) {{ {} }} else grader_put(\"null\");",
                self.print_code(inner, &place.inside("0")?, &[])?
            ),
            (Type::Boolean, 0) => number(format!("grader_put({at} ? \"true\" : \"false\");")),
            (Type::Char, 0) => number(format!(
                "{{ char grader_letter = {at}; grader_show_text(&grader_letter, 1); }}"
            )),
            (Type::Double, 0) => number(format!("grader_show_real({at});")),
            (_, 0) => number(format!(
                "if ({at} == (long long) {at}) grader_show_integer({at}); else grader_show_real({at});"
            )),
            _ => return None,
        })
    }

    /// Writes the functions that read and print a record. `boxed_stars` is 1 if its optional parts are pointers, and
    /// else 0.
    fn record(
        &self,
        index: usize,
        record: &Record,
        code: &Code,
        boxed_stars: usize,
    ) -> Option<String> {
        let (mut takes, mut shows) = (String::new(), Vec::new());
        for part in &record.parts {
            let stars = if matches!(part.kind, Type::Optional(_)) {
                boxed_stars
            } else {
                0
            };
            let place = Lvalue {
                text: format!("grader_it->{}", code.spelling(&part.name)),
                stars,
            };
            takes += &self.read_code(&part.kind, &place, &[])?;
            shows.push(self.print_code(&part.kind, &place, &[])?);
        }
        Some(format!(
            "static void *grader_take{index}(void) {{ grader_type{index} *grader_it; if (grader_take_integer()) return 0; grader_it = grader_allocate(0, sizeof *grader_it); {takes} return grader_it; }} \
             static void grader_show{index}(const void *grader_any) {{ const grader_type{index} *grader_it = grader_any; \
             if (!grader_it) grader_put(\"null\"); else if (grader_enter()) {{ {} grader_leave(); }} }}",
            shows.join(" grader_put(\",\"); ")
        ))
    }

    /// Writes the body of the `case` that calls one function. Returns `None` if the student's declaration does not fit.
    fn call(&self, method: &Method, declaration: &Signature) -> Option<String> {
        let types = declaration
            .parameters
            .iter()
            .map(|text| parse_type(text, true))
            .collect::<Option<Vec<_>>>()?;
        let mut types = types
            .into_iter()
            .enumerate()
            .map(|(index, kind)| (format!("grader_{index}"), kind));
        let (mut declared, mut before, mut after, mut passed) =
            (String::new(), String::new(), String::new(), Vec::new());
        for parameter in &method.parameters {
            let (name, kind) = types.next()?;
            declared += &format!("{}; ", kind.named(&name));
            passed.push(name.clone());
            let mut lengths = Vec::new();
            for dimension in 0..dimensions(&parameter.kind) {
                let (name, kind) = types.next().filter(|(_, kind)| kind.stars <= dimension)?;
                // A two-dimensional array may take one length for all its rows.
                let is_shared = kind.stars < dimension;
                declared += &format!(
                    "{} = 0; ",
                    CType {
                        stars: dimension,
                        ..kind
                    }
                    .named(&name)
                );
                passed.push(if is_shared {
                    format!("{name}[0]")
                } else {
                    name.clone()
                });
                lengths.push(name);
            }
            let place = Lvalue {
                text: name,
                stars: kind.stars,
            };
            before += &self.read_code(&parameter.kind, &place, &lengths)?;
            if parameter.is_inout {
                after += &format!(
                    "{} grader_put(\"\\t\"); ",
                    self.print_code(&parameter.kind, &place, &lengths)?
                );
            }
        }
        let mut lengths = Vec::new();
        for dimension in 0..method.returns.as_ref().map_or(0, dimensions) {
            let (name, kind) = types
                .next()
                .filter(|(_, kind)| kind.stars == dimension + 1)?;
            declared += &format!(
                "{} = 0; ",
                CType {
                    stars: dimension,
                    ..kind
                }
                .named(&name)
            );
            passed.push(format!("&{name}"));
            lengths.push(name);
        }
        // Through a pointer, or the compiler would put its own strlen in place of the student's.
        declared += &format!(
            "__typeof__({0}) *volatile grader_function = {0}; ",
            declaration.name
        );
        let call = format!("grader_function({})", passed.join(", "));
        let rest = match &method.returns {
            None => format!("{call}; {after}"),
            Some(kind) => {
                let result = Lvalue {
                    text: "grader_result".into(),
                    stars: parse_type(&declaration.head, false)?.stars,
                };
                format!(
                    "{{ __typeof__({call}) grader_result = {call}; {after} {} }}",
                    self.print_code(kind, &result, &lengths)?
                )
            }
        };
        types
            .next()
            .is_none()
            .then(|| format!("{declared}{before} {rest}"))
    }
}

/// Generates the glue for an interface and the student's code.
pub fn write(interface: &Interface, code: &Code) -> Glue {
    let (writer, sketch, mut glue) = (
        Writer { interface },
        interface.sketch(),
        Glue::new("grader_driver.h"),
    );
    let driver =
        inlined(include_str!("driver/glue.h")).replacen("\n\n", &format!("\n{CALLS_HEADER}\n"), 1);
    let macros = code.0.iter().flat_map(|(_, outline)| &outline.macros);
    for name in macros.filter(|name| words(&driver).any(|word| word == *name)) {
        glue.add(&format!("#undef {name}"));
    }
    glue.add(&driver);
    for (index, Record { name, .. }) in interface.records.iter().enumerate() {
        let names = [
            format!("struct {name}"),
            name.clone(),
            format!("struct {}", name.to_lowercase()),
            format!("{}_t", name.to_lowercase()),
            "char".into(),
        ];
        // Declaring an array rejects a struct that is only named and never defined.
        glue.add_choice(0, names.map(|name| format!("typedef {name} grader_type{index}; typedef grader_type{index} grader_check{index}[1];")).into());
        glue.add(&format!(
            "static void *grader_take{index}(void); static void grader_show{index}(const void *);"
        ));
    }
    for (index, record) in interface.records.iter().enumerate() {
        let message = format!(
            "grader_misfit(\", and no struct {} with the fields {}\");",
            record.name,
            crate::text::listed(record.parts.iter().map(|part| &part.name))
        );
        let lacking = format!(
            "static void *grader_take{index}(void) {{ {message} }} static void grader_show{index}(const void *grader_any) {{ {message} }}"
        );
        glue.add_choice(
            1,
            [1, 0]
                .into_iter()
                .filter_map(|stars| writer.record(index, record, code, stars))
                .chain([lacking])
                .collect(),
        );
    }
    glue.add("void grader_dispatch(long long grader_method) {\nswitch (grader_method) {");
    for (index, method) in interface.methods.iter().enumerate().skip(1) {
        let message = quoted(
            &code.describe_missing(
                interface,
                method,
                &signature(&sketch, &sketch.methods[index]),
            ),
            '"',
        );
        let name = code.spelling(&method.name);
        let bodies = code
            .definitions(&name)
            .filter_map(|(_, declaration)| writer.call(method, declaration))
            .chain(["grader_misfit(\"\");".into()]);
        glue.add_choice(
            2,
            bodies
                .map(|body| {
                    format!("case {index}: grader_look_for({message}); {{ {body} }} break;")
                })
                .collect(),
        );
    }
    glue.add("}\n}");
    glue
}
