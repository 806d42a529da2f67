//! Java's handouts. The self-check in `self_check/` compiles the grader's own driver and the student's code, so it
//! needs the options of the compiler and the JVM, the sources, and a way to find the class to start from.

mod junit;

use std::collections::BTreeSet;

use super::Java;
use crate::{
    build::{StaffDriver, with_flags},
    error::Result,
    file_name::{extension, stem},
    handout::{Profile, SampleTests, SelfCheck, Subject, Table, file, staging, under},
    languages::built_in::BuiltIn,
    model::Source,
    problem::{File, interface::Wanted, suite::Framework},
    submission::with_checksum,
};

/// These give a program the encoding and the line ends that it has on Linux.
const JVM_OPTIONS: &str = "-XX:+IgnoreUnrecognizedVMOptions -XX:TieredStopAtLevel=1 -XX:StackReservedPages=0 \
    -Dstdout.encoding=UTF-8 -Dstderr.encoding=UTF-8 -Dline.separator=\n -Dgrader.selfCheck=true";
const COMPILER_OPTIONS: &str =
    "-proc:none -nowarn -Xmaxerrs 20 -XDstringConcat=inline -implicit:none -parameters";

/// Java's self-check.
pub struct Check;

fn names<'f>(files: &'f [File], wanted: &'f str) -> impl Iterator<Item = &'f str> {
    let names = files.iter().map(|file| file.name.as_str());
    names.filter(move |name| extension(name) == wanted)
}

/// The JVM's arguments, up to the class that the driver starts from.
fn jvm_arguments(subject: &Subject, class_path: &[&str]) -> Vec<String> {
    let [_, mut options] = subject.language.fixed_options();
    options.retain(|word| {
        word.starts_with("-D")
            || word.starts_with("-X") && !word.starts_with("-Xmn") && !word.contains("HugePages")
    });
    let heap = format!("-Xmx{}m", subject.problem.allowance.limits.memory_mib + 256);
    let mode = if subject.has_calls() {
        "calls"
    } else {
        "stdio"
    };
    // The driver splits the class path at colons, so it must have no drive letters.
    let class_path = format!("../{}", class_path.join(":../"));
    let driver = [
        &heap,
        "-cp",
        "../support",
        "grader.Driver",
        mode,
        &class_path,
    ];
    let options = options.iter().map(String::as_str);
    let words = JVM_OPTIONS.split(' ').chain(options).chain(driver);
    words.map(String::from).collect()
}

impl SelfCheck for Check {
    fn profile(&self) -> &'static Profile {
        &Profile {
            commands: &["java Check.java"],
            needs: "It needs a JDK, version 11 or later.",
            placeholder: "/* Your code here. */\n",
            folder_module: None,
            portable_binaries: &["jar", "class"],
            native_binaries: &[],
            has_regex: true,
        }
    }

    /// `java Check.java` reads one file, in which the imports must come first.
    fn program(&self) -> File {
        let parts = concat!(
            include_str!("self_check/Check.java"),
            include_str!("self_check/CheckBuild.java"),
            include_str!("self_check/CheckRule.java"),
            include_str!("self_check/CheckTable.java"),
        );
        let (imports, mut lines): (Vec<_>, Vec<_>) =
            parts.lines().partition(|line| line.starts_with("import "));
        lines.splice(2..2, BTreeSet::from_iter(imports));
        file(
            "Check.java",
            with_checksum(&(lines.join("\n") + "\n"), "//"),
        )
    }

    fn build(&self, subject: &Subject, own: &[Source]) -> Result<Table> {
        let staged = staging::stage_starter(subject, own)?;
        let mut driver = staging::driver_files(Java.support_files());
        driver.retain(|file| stem(&file.name) != "Compiler");
        let library = under("library", &subject.target().library_files);
        let staff = StaffDriver::in_language(subject.language, &subject.staff_driver).into_iter();
        let staff = staff.flat_map(|driver| driver.sources);
        let staff = Vec::from_iter(staff.map(|own| file(format!("build/{}", own.name), own.text)));
        let own = own.iter().map(|own| format!("build/{}", own.name));
        let mut class_path = vec!["classes"];
        class_path.extend(names(&library, "jar").chain(["library"]));
        let (entry, class) = match subject.problem.wanted() {
            _ if !staff.is_empty() => ("staff", staged.entry),
            Wanted::Class(class) => ("class", class),
            Wanted::Functions(_) => ("functions", String::new()),
            Wanted::Program => ("main", String::new()),
        };
        let options = Vec::from_iter(COMPILER_OPTIONS.split(' ').map(String::from));
        Ok(Table::default()
            .with_list("jvm_arguments", jvm_arguments(subject, &class_path))
            .with_list("class_path", class_path)
            .with_list("plain_options", &options)
            .with_list("options", with_flags(options, subject.flags()))
            .with_list("driver", names(&driver, "java"))
            .with_list("library", names(&library, "java"))
            .with_list(
                "sources",
                names(&staff, "java").map(String::from).chain(own),
            )
            .with("entry", entry)
            .with("class", class)
            .with_files("files", &[driver, library, staff].concat()))
    }

    fn default_stem(&self, subject: &Subject) -> String {
        match subject.problem.wanted() {
            Wanted::Class(class) => class,
            Wanted::Program if subject.staff_driver.is_empty() => "Main".into(),
            _ => "Solution".into(),
        }
    }

    /// Adds the jars that students were promised, but none of `suite/`, which may hold hidden tests.
    fn library(&self, subject: &Subject) -> Vec<File> {
        let mut target = subject.target();
        target.suite = None;
        let mut files = Vec::from_iter(subject.lib.iter().map(|lib| lib.file.clone()));
        for jar in super::library_files(&target) {
            if extension(&jar.name) == "jar" && !files.contains(&jar) {
                files.push(jar);
            }
        }
        files
    }

    fn is_compiled_from(&self, name: &str, source: &str) -> bool {
        extension(name) == "class" && stem(name) == stem(source)
    }

    fn sample_tests(&self, framework: &Framework) -> Option<&'static dyn SampleTests> {
        framework.is("junit").then_some(&junit::Junit)
    }
}
