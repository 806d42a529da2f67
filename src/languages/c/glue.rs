//! The lines that tie the driver to one interface. C converts nothing safely, so each argument is made in the type
//! that the student's own signature names.

use super::{
    CALLS_HEADER,
    snippet::{Pointed, dimensions, signature},
};
use crate::{
    build::{
        fit::Code,
        glue::{Glue, inlined},
    },
    languages::snippet::quoted,
    problem::interface::{Interface, Method, Record, Type},
    syntax::Signature,
    text::words,
};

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
const TYPE_WORDS: [&str; 9] = [
    "int", "long", "short", "char", "unsigned", "signed", "double", "float", "_Bool",
];

/// `None` for a function pointer or an array of arrays, which is no array of pointers.
fn pointed(text: &str, has_name: bool) -> Option<Pointed> {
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
    (brackets < 2 && !text.contains('(')).then(|| Pointed {
        base,
        stars: before.matches('*').count() + brackets,
    })
}

/// An expression that can be assigned to, with the stars of its type where they are known.
struct Place {
    text: String,
    stars: usize,
}

impl Place {
    fn inside(&self, index: &str) -> Option<Self> {
        Some(Self {
            text: format!("{}[{index}]", self.text),
            stars: self.stars.checked_sub(1)?,
        })
    }
}

struct Writer<'w> {
    interface: &'w Interface,
}

impl Writer<'_> {
    /// The statements that read a value into a place. `lengths` are where an array's go. `None` where it cannot fit.
    fn take(&self, kind: &Type, place: &Place, lengths: &[String]) -> Option<String> {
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
            let each = self.take(item, &place.inside(&index)?, &Vec::from_iter(row))?;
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
                self.take(inner, place, &[])?
            ),
            (Type::Optional(inner), 1) => format!(
                "{at} = 0; if (!grader_take_integer()) {{ {at} = grader_allocate(0, sizeof *{at}); {} }}",
                self.take(inner, &place.inside("0")?, &[])?
            ),
            (Type::Double, 0) => format!("GRADER_SET_NUMBER({at}, grader_take_real())"),
            (_, 0) => format!("GRADER_SET_NUMBER({at}, grader_take_integer())"),
            _ => return None,
        })
    }

    fn show(&self, kind: &Type, place: &Place, lengths: &[String]) -> Option<String> {
        let at = &place.text;
        if let Some(item) = kind.item() {
            let (index, length) = (format!("grader_i{}", lengths.len()), lengths.first()?);
            let row = Vec::from_iter(lengths.get(1).map(|rows| format!("{rows}[{index}]")));
            let each = self.show(item, &place.inside(&index)?, &row)?;
            let rows = lengths
                .get(1)
                .map(|rows| format!("grader_keep({rows}); "))
                .unwrap_or_default();
            // A null pointer is how C gives an empty array, so a null has a negative length.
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
            (Type::Optional(inner), 0) => self.show(inner, place, &[])?,
            (Type::Optional(inner), 1) => format!(
                "grader_keep({at}); if ({at}) {{ {} }} else grader_put(\"null\");",
                self.show(inner, &place.inside("0")?, &[])?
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

    /// `boxed_stars` is 1 where its boxed parts are pointers.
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
            let place = Place {
                text: format!("grader_it->{}", code.spelling(&part.name)),
                stars,
            };
            takes += &self.take(&part.kind, &place, &[])?;
            shows.push(self.show(&part.kind, &place, &[])?);
        }
        Some(format!(
            "static void *grader_take{index}(void) {{ grader_type{index} *grader_it; if (grader_take_integer()) return 0; grader_it = grader_allocate(0, sizeof *grader_it); {takes} return grader_it; }} \
             static void grader_show{index}(const void *grader_any) {{ const grader_type{index} *grader_it = grader_any; \
             if (!grader_it) grader_put(\"null\"); else if (grader_enter()) {{ {} grader_leave(); }} }}",
            shows.join(" grader_put(\",\"); ")
        ))
    }

    /// The body of a function's arm; `None` where the signature does not fit.
    fn call(&self, method: &Method, own: &Signature) -> Option<String> {
        let types = own
            .parameters
            .iter()
            .map(|text| pointed(text, true))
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
                // A table may have one number for the length of all its rows.
                let is_shared = kind.stars < dimension;
                declared += &format!(
                    "{} = 0; ",
                    Pointed {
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
            let place = Place {
                text: name,
                stars: kind.stars,
            };
            before += &self.take(&parameter.kind, &place, &lengths)?;
            if parameter.is_inout {
                after += &format!(
                    "{} grader_put(\"\\t\"); ",
                    self.show(&parameter.kind, &place, &lengths)?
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
                Pointed {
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
            own.name
        );
        let call = format!("grader_function({})", passed.join(", "));
        let rest = match &method.returns {
            None => format!("{call}; {after}"),
            Some(kind) => {
                let result = Place {
                    text: "grader_result".into(),
                    stars: pointed(&own.head, false)?.stars,
                };
                format!(
                    "{{ __typeof__({call}) grader_result = {call}; {after} {} }}",
                    self.show(kind, &result, &lengths)?
                )
            }
        };
        types
            .next()
            .is_none()
            .then(|| format!("{declared}{before} {rest}"))
    }
}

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
        // The array fails for a type that is only named.
        glue.add_choice(0, names.map(|name| format!("typedef {name} grader_type{index}; typedef grader_type{index} grader_check{index}[1];")).into());
        glue.add(&format!(
            "static void *grader_take{index}(void); static void grader_show{index}(const void *);"
        ));
    }
    for (index, record) in interface.records.iter().enumerate() {
        let lack = format!(
            "grader_misfit(\", and no struct {} with the fields {}\");",
            record.name,
            crate::text::listed(record.parts.iter().map(|part| &part.name))
        );
        let lacking = format!(
            "static void *grader_take{index}(void) {{ {lack} }} static void grader_show{index}(const void *grader_any) {{ {lack} }}"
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
        let lack = quoted(
            &code.lack(
                interface,
                method,
                &signature(&sketch, &sketch.methods[index]),
            ),
            '"',
        );
        let name = code.spelling(&method.name);
        let bodies = code
            .definitions(&name)
            .filter_map(|(_, own)| writer.call(method, own))
            .chain(["grader_misfit(\"\");".into()]);
        glue.add_choice(
            2,
            bodies
                .map(|body| format!("case {index}: grader_look_for({lack}); {{ {body} }} break;"))
                .collect(),
        );
    }
    glue.add("}\n}");
    glue
}
