//! C's handouts, and what C++'s share with them. One program, in `self_check/`, is the self-check of both languages,
//! since it is valid in both and only starts the compiler.

use super::C;
use crate::{
    build::{stage::Staged, with_flags},
    error::Result,
    handout::{Profile, SelfCheck, Subject, Table, file, glue, staging},
    languages::built_in::{BuiltIn, SupportFiles},
    model::Source,
    problem::File,
    submission::with_checksum,
};

pub const PROFILE: Profile = Profile {
    commands: &["gcc check.c -o check", "./check"],
    needs: "It needs GCC or Clang; on Windows MinGW-w64, and there the second line is `.\\check`. That line compiles your code again each time.",
    placeholder: "/* Your code here. */\n",
    folder_module: None,
    portable_binaries: &[],
    native_binaries: &["o", "a", "so"],
    has_regex: false,
};

/// Newer compilers make errors of old-style C, which the grader takes.
const LENIENCY: &str = "-fpermissive -Wno-error=implicit-function-declaration -Wno-error=implicit-int \
    -Wno-error=int-conversion -Wno-error=return-type -Wno-error=incompatible-pointer-types";

/// C's self-check.
pub struct Check;

/// What differs between the builds of C and C++.
pub struct Dialect {
    pub driver: SupportFiles,
    /// The compiler's arguments that name the driver's standard and its source.
    pub driver_arguments: [&'static str; 2],
    pub glue_file: &'static str,
    pub read_glue: glue::Reader,
    /// Options that are left out if the problem makes errors of warnings.
    pub leniency: &'static str,
}

/// The self-check as one file of this name.
pub fn program(name: &str) -> File {
    let parts = concat!(
        include_str!("self_check/system.h"),
        include_str!("self_check/process.h"),
        include_str!("self_check/table.h"),
        include_str!("self_check/rules.h"),
        include_str!("self_check/build.h"),
    );
    let lines = include_str!("self_check/check.c").split_inclusive('\n');
    let mut lines = Vec::from_iter(lines.filter(|line| !line.starts_with("#include \"")));
    lines.insert(1, parts);
    file(name, with_checksum(&lines.concat(), "//"))
}

/// The options of the grader's own command that mean the same on any machine.
pub fn portable_options(subject: &Subject) -> Vec<String> {
    let [mut options, _] = subject.language.fixed_options();
    let portable = ["-std", "-O", "-D", "-w", "-W", "-l", "-pthread"];
    options.retain(|word| portable.iter().any(|start| word.starts_with(start)));
    options
}

/// What the check puts `before` and `after` its copies of the student's files.
fn wrappers(subject: &Subject, staged: &Staged, own: &[Source]) -> Vec<Table> {
    let wrapper = |own: &Source| Table::default().with("name", &own.name);
    if subject.staff_driver.is_empty() {
        return vec![wrapper(&own[0]).with("after", staging::appended(staged, &own[0]))];
    }
    let without_main = |own| {
        let before = wrapper(own).with("before", "#define main students_main\n#line 1\n");
        before.with("after", "\n#undef main\n")
    };
    own.iter().map(without_main).collect()
}

pub fn build(subject: &Subject, own: &[Source], dialect: &Dialect) -> Result<Table> {
    let staged = staging::stage_starter(subject, own)?;
    let (mut files, mut units) = (staging::given_files(&staged, own), staged.sources.clone());
    let (mut options, mut driver) = (portable_options(subject), Vec::new());
    if subject.flags().iter().all(|flag| !flag.contains("-Werror")) {
        options.extend(dialect.leniency.split_whitespace().map(String::from));
    }
    options.extend(["-iquote", ".", "-idirafter", ".", "-o", "program.exe"].map(String::from));
    if subject.has_calls() {
        files.extend(staging::driver_files(dialect.driver));
        driver.extend(dialect.driver_arguments);
        driver.extend([
            "-w",
            "-DGRADER_SELF_CHECK",
            "-c",
            "-o",
            "../support/calls.o",
        ]);
        units.push("../support/calls.o".into());
        options.push("-Wl,--wrap=main".into());
    }
    let is_plain_program = !subject.has_calls() && subject.staff_driver.is_empty();
    if is_plain_program {
        // Staging adds this for a starter with a `void main`, which the check deals with itself.
        units.retain(|unit| unit != "grader_main.c");
    } else {
        options.push("-Wl,--allow-multiple-definition".into());
    }
    let language = subject.language;
    Ok(glue::settings(subject, own, dialect.read_glue)?
        .with("glue_file", dialect.glue_file)
        .with_files("files", &files)
        .with_list(
            "extensions",
            language.extensions.iter().chain(&language.companions),
        )
        .with_flag("is_plain_program", is_plain_program)
        .with_list("wrappers", wrappers(subject, &staged, own))
        .with_list("driver_arguments", driver)
        .with_list("options", with_flags(options, subject.flags()))
        .with_list("units", units))
}

/// C silently passes a pointer of another type, so this adds lines that print a note where a function's types are not
/// the starter's.
fn glue_with_notes(subject: &Subject, staged: &Staged, own: &[Source]) -> Vec<glue::Line> {
    let mut lines = glue::staged_lines(subject, staged, own);
    let outlines = own.iter().map(|own| subject.language.outline(&own.text));
    let signatures = Vec::from_iter(outlines.flat_map(|outline| outline.signatures));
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
    lines
}

impl SelfCheck for Check {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    fn program(&self) -> File {
        program("check.c")
    }

    fn build(&self, subject: &Subject, own: &[Source]) -> Result<Table> {
        let dialect = Dialect {
            driver: C.support_files(),
            driver_arguments: ["-std=gnu11", "../support/calls.c"],
            glue_file: "grader_driver.h",
            read_glue: glue_with_notes,
            leniency: LENIENCY,
        };
        build(subject, own, &dialect)
    }
}
