//! For `check/java/CheckBuild.java`: the JVM's words, the compiler's, the sources and the class to start from.

use super::{staged, support};
use crate::{
    build::{StaffDriver, with_flags},
    error::Result,
    handout::{Subject, file, plan::Data, under},
    model::Source,
    problem::{File, interface::Wanted},
};

const CHANGES: [(&str, &str); 2] = [
    (r#""/proc/self/fd/3""#, r#""../replies""#),
    (
        r"arguments = java\.util\.Arrays\.copyOfRange\(.*",
        r#"arguments = new String(new FileInputStream("../arguments").readAllBytes(), StandardCharsets.UTF_8).split("\0", -1);
        arguments = java.util.Arrays.copyOf(arguments, arguments.length - 1);"#,
    ),
];

/// With the encoding and the line ends that Linux gives a program.
const JVM: [&str; 6] = [
    "-XX:+IgnoreUnrecognizedVMOptions",
    "-XX:TieredStopAtLevel=1",
    "-XX:StackReservedPages=0",
    "-Dstdout.encoding=UTF-8",
    "-Dstderr.encoding=UTF-8",
    "-Dline.separator=\n",
];
const JAVAC: [&str; 7] = [
    "-proc:none",
    "-nowarn",
    "-Xmaxerrs",
    "20",
    "-XDstringConcat=inline",
    "-implicit:none",
    "-parameters",
];

fn named<'f>(files: &'f [File], ending: &'f str) -> impl Iterator<Item = &'f str> {
    files
        .iter()
        .map(|file| file.name.as_str())
        .filter(move |name| name.ends_with(ending))
}

pub fn program(subject: &Subject, own: &[Source]) -> Result<(Vec<File>, Data)> {
    let (target, staged) = (subject.target(), staged(subject, own)?);
    let mut support = support(subject, "Driver.java", &CHANGES)?;
    support.retain(|file| !file.name.ends_with("Compiler.java"));
    let library = under("library", &target.java_files);
    let staffs = StaffDriver::of(subject.language, &subject.staff_driver)
        .into_iter()
        .flat_map(|driver| driver.sources);
    let staffs =
        Vec::from_iter(staffs.map(|source| file(format!("build/{}", source.name), source.text)));
    let sources = named(&staffs, "")
        .map(String::from)
        .chain(own.iter().map(|own| format!("build/{}", own.name)));
    let class_path = Vec::from_iter(
        ["classes"]
            .into_iter()
            .chain(named(&library, ".jar"))
            .chain(["library"]),
    );

    let [_, mut jvm] = subject.language.fixed_options();
    jvm.retain(|word| {
        word.starts_with("-D")
            || word.starts_with("-X") && !word.starts_with("-Xmn") && !word.contains("HugePages")
    });
    jvm.splice(0..0, JVM.map(String::from));
    let heap = format!("-Xmx{}m", subject.problem.allowance.limits.memory_mib + 256);
    let mode = if target.interface.is_some() {
        "calls"
    } else {
        "stdio"
    };
    // The driver splits these at colons, which a drive's letter has too.
    let places = Vec::from_iter(class_path.iter().map(|place| format!("../{place}"))).join(":");
    jvm.extend([&heap, "-cp", "../support", "grader.Driver", mode, &places].map(String::from));

    let (wanted, name) = match subject.problem.wanted() {
        _ if !staffs.is_empty() => (0, staged.entry),
        Wanted::Class(class) => (1, class),
        Wanted::Functions(_) => (2, String::new()),
        Wanted::Program => (3, String::new()),
    };
    let (mut steps, flagged) = (
        Data::default(),
        with_flags(
            JAVAC.map(String::from).into(),
            target.stated_flags(subject.language),
        ),
    );
    steps
        .texts(jvm)
        .texts(JAVAC)
        .texts(flagged)
        .texts(named(&support, ""))
        .texts(named(&library, ".java"));
    steps
        .texts(sources)
        .texts(class_path)
        .word(wanted)
        .text(name);
    Ok(([support, library, staffs].concat(), steps))
}
