//! For `check/c/build.h`, in C and in C++: rewrites, glue, the compiler's words and the files that it is given.

use std::collections::BTreeSet;

use super::{
    PROGRAM, Rewrite, appended, given_in,
    glue::{self, Glue, Line},
    put_rewrite, staged, support,
};
use crate::{
    build::{stage::Staged, with_flags},
    error::Result,
    handout::{Subject, file, patterns::Patterns, plan::Data},
    languages::Driver,
    model::Source,
    problem::File,
    text,
};

const CPP_GLUE: &str = "grader_driver.hpp";

const CHANGES: [(&str, &str); 6] = [
    (r"#include <(sys/mman|sys/syscall|unistd)\.h>\n", ""),
    // Only ELF lets a weak function be absent.
    (
        r"__attribute__\(\(weak\)\) void (\w+)\(",
        "static void (*$1)(",
    ),
    (r"(?s)__attribute__\(\(constructor\(102\)\)\).*?\n\}\n", ""),
    (
        r"int __wrap_main\(void\) \{",
        "$0\n    input = portable_input();",
    ),
    (r"syscall\(SYS_write, ", "portable_write("),
    // Windows takes no size of 0, and knows no lines.
    (r"_IOLBF, 0", "_IONBF, 0"),
];

/// `void main()` leaves any status behind, so another `main` calls it.
const VOID_MAIN: &[(&str, &str)] = &[(
    "void main(",
    "void students_main(); int main(int count, char **words) { students_main(count, words); return 0; } void students_main(",
)];

/// Newer compilers make errors of old-style C, which the grader takes.
const LENIENCY: [&str; 6] = [
    "-fpermissive",
    "-Wno-error=implicit-function-declaration",
    "-Wno-error=implicit-int",
    "-Wno-error=int-conversion",
    "-Wno-error=return-type",
    "-Wno-error=incompatible-pointer-types",
];

/// C passes a pointer of another type without a word, so the glue says where it may have.
fn c_lines(
    subject: &Subject,
    staged: &Staged,
    own: &[Source],
) -> Result<(&'static str, Vec<Line>)> {
    let (file, mut lines) = glue::choices(staged);
    let signatures = Vec::from_iter(
        own.iter()
            .flat_map(|own| subject.language.outline(&own.text).signatures),
    );
    lines.push((0, vec!["void grader_note(const char *);".into()]));
    for (index, name) in staged.spellings.iter().enumerate().skip(1) {
        let note = signatures.iter().find(|own| own.name == *name).map(|own| {
            format!(
                "typedef {} grader_usual{index}({}); __attribute__((constructor)) static void grader_compare{index}(void) {{ \
                 if (!GRADER_IS({name}, grader_usual{index})) grader_note(\"{name} has other types than in the starter, by which this check calls it\\n\"); }}",
                own.head.replace("static ", ""),
                own.parameters.join(", ")
            )
        });
        lines.push((2, note.into_iter().chain([String::new()]).collect()));
    }
    Ok((file, lines))
}

/// Any word of the glue may be a macro of the student's, as in `#define int long long`.
fn cpp_lines(_: &Subject, staged: &Staged, _: &[Source]) -> Result<(&'static str, Vec<Line>)> {
    let glue = String::from_utf8_lossy(staged.files.get(CPP_GLUE).map_or(&[], Vec::as_slice));
    let code =
        text::pattern(r#"//.*|/\*(?s:.*?)\*/|"(?:[^"\\]|\\.)*"|(?m:^#.*)"#).replace_all(&glue, " ");
    let plain =
        text::words(&code).filter(|word| word.starts_with(|c: char| c.is_ascii_alphabetic()));
    let words = BTreeSet::from_iter(plain.chain(["min", "max", "float", "short", "signed"]));
    let undefined = String::from_iter(words.iter().map(|word| format!("#undef {word}\n")));
    // C++ has one way for each line, so lines need not keep their numbers.
    let lines = [undefined]
        .into_iter()
        .chain(glue.lines().map(String::from));
    Ok((CPP_GLUE, lines.map(|line| (0, vec![line])).collect()))
}

fn rewrites(subject: &Subject, staged: &Staged, own: &[Source]) -> Vec<Rewrite> {
    let name = own[0].name.clone();
    if !subject.staff_driver.is_empty() {
        let without_main = |own: &Source| Rewrite {
            name: own.name.clone(),
            before: "#define main students_main\n#line 1\n",
            after: "\n#undef main\n".into(),
            changes: &[],
        };
        own.iter().map(without_main).collect()
    } else if subject.problem.task.interface.is_none() && subject.driver == Driver::C {
        vec![Rewrite {
            name,
            changes: VOID_MAIN,
            ..Rewrite::default()
        }]
    } else {
        vec![Rewrite {
            name,
            after: appended(staged, &own[0]),
            ..Rewrite::default()
        }]
    }
}

pub fn program(
    subject: &Subject,
    own: &[Source],
    patterns: &mut Patterns,
) -> Result<(Vec<File>, Data)> {
    let (staged, is_c) = (staged(subject, own)?, subject.driver == Driver::C);
    let glue = Glue::of(
        subject,
        own,
        patterns,
        if is_c { c_lines } else { cpp_lines },
    )?;
    let (mut given, mut units) = (given_in(&staged, own), staged.sources.clone());
    given.retain(|file| !file.name.ends_with(CPP_GLUE));

    let [mut options, _] = subject.language.fixed_options();
    options.retain(|word| {
        ["-std", "-O", "-D", "-w", "-W", "-l", "-pthread"]
            .iter()
            .any(|start| word.starts_with(start))
    });
    let flags = subject.target().stated_flags(subject.language).to_vec();
    options.extend(
        LENIENCY
            .iter()
            .filter(|_| is_c && flags.iter().all(|flag| !flag.contains("-Werror")))
            .map(|word| word.to_string()),
    );
    options.extend(["-iquote", ".", "-idirafter", ".", "-o", PROGRAM].map(String::from));
    let mut calls = Vec::new();
    if subject.problem.task.interface.is_some() {
        given.extend(support(subject, "calls.c", &CHANGES)?);
        given.push(file(
            "support/portable.h",
            include_str!("../check/c/portable.h"),
        ));
        let [standard, source] = if is_c {
            ["-std=gnu11", "../support/calls.c"]
        } else {
            ["-std=gnu++11", "../support/calls.cpp"]
        };
        calls = vec![
            standard,
            "-w",
            "-include",
            "../support/portable.h",
            "-c",
            source,
            "-o",
            "../support/calls.o",
        ];
        units.push("../support/calls.o".into());
        options.push("-Wl,--wrap=main".into());
    } else if subject.staff_driver.is_empty() {
        // It is the staging's own answer to a `void main`.
        units.retain(|unit| unit != "grader_main.c");
    }
    if !calls.is_empty() || !subject.staff_driver.is_empty() {
        options.push("-Wl,--allow-multiple-definition".into());
    }
    let mut steps = Data::default();
    glue.put(steps.list(&rewrites(subject, &staged, own), put_rewrite));
    steps
        .texts(calls)
        .texts(with_flags(options, &flags))
        .texts(units)
        .word(patterns.holding_function("main"));
    Ok((given, steps))
}
