//! Hands out the samples of Catch2 and GoogleTest. Students build them with their code into one program, by plain
//! compiler commands, since the suite's Makefile would name the hidden tests.

use std::collections::BTreeSet;

use crate::{
    build::{stage::is_source, with_flags},
    file_name::{base_name, extension},
    handout::{Instructions, Runner, SampleTests, Subject, file, quoted_words, suite::SampleFiles},
    languages::c::handout::portable_options,
    model::Source,
    problem::{File, suite::Test},
    text,
};

/// The samples of a Catch2 suite.
pub struct Catch2;

/// The samples of a GoogleTest suite.
pub struct GoogleTest;

/// How a framework is linked into the program of samples.
struct Linking {
    /// The text of a source with the framework's `main`.
    main: String,
    libraries: &'static [&'static str],
    /// What students must have installed.
    needs: &'static str,
}

/// Whether a file belongs to a copy of either framework.
fn is_framework(name: &str) -> bool {
    ["gtest", "gmock", "googletest", "googlemock"]
        .iter()
        .any(|word| name.contains(&format!("{word}/")))
        || ["gtest-", "gmock-"]
            .iter()
            .any(|start| base_name(name).starts_with(start))
        || Catch2.is_support(&file(name, ""))
}

fn mention(files: &SampleFiles, pattern: &str) -> bool {
    let (pattern, mut tests) = (text::pattern(pattern), files.tests.iter());
    tests.any(|file| pattern.is_match(&text::decode(&file.bytes)))
}

fn commands(subject: &Subject, own: &[Source], files: &SampleFiles, linking: &Linking) -> Runner {
    let own = Vec::from_iter(own.iter().map(|own| file(&own.name, &*own.text)));
    let all = own.iter().chain(subject.given_files()).chain(&files.tests);
    let all =
        Vec::from_iter(all.filter(|own| subject.is_code(&own.name) && !is_framework(&own.name)));
    let outlines = all
        .iter()
        .map(|own| subject.language.outline(&text::decode(&own.bytes)));
    let included = BTreeSet::from_iter(outlines.flat_map(|outline| outline.imports));
    let is_unit =
        |name: &&str| is_source(subject.language, name) && !included.contains(base_name(name));
    let units = all.iter().map(|own| own.name.as_str()).filter(is_unit);

    let headers = all.iter().copied().chain(&files.support);
    let folders =
        headers.filter_map(|own| Some(format!("-iquote{}", own.name.rsplit_once('/')?.0)));
    let mut options = with_flags(portable_options(subject), subject.flags());
    // Optimising a framework takes longer than the samples run.
    options.retain(|word| !word.starts_with("-O"));
    options.push("-I.".into());
    options.extend(BTreeSet::from_iter(folders));
    let compiler = format!("g++ {}", quoted_words(options.iter().map(String::as_str)));
    let link = quoted_words(units.chain(linking.libraries.iter().copied()));

    let mut notes = format!(
        "It needs {}. Add any further source files of yours to the line that builds `samples`.",
        linking.needs
    );
    let (mut commands, mut generated) = (Vec::new(), Vec::new());
    if mention(files, r"\bCATCH_CONFIG_(MAIN|RUNNER)\b|\bint\s+main\s*\(") {
        commands.push(format!("{compiler} {link} -o samples"));
    } else {
        generated.push(file("samples_main.cpp", &*linking.main));
        notes += " The first line is needed only once.";
        commands.push(format!("{compiler} -c samples_main.cpp"));
        // The student's own `main` must not take the place of the framework's.
        commands.push(format!(
            "{compiler} -Dmain=unused_main samples_main.o {link} -o samples"
        ));
    }
    commands.push("./samples".into());
    Runner::Framework(Instructions { commands, notes }, generated)
}

impl SampleTests for Catch2 {
    fn declared_tests(&self, source: &str) -> Vec<String> {
        let test = text::pattern(r#"\b\w*(TEST_CASE|SCENARIO)\w*\s*\([^"()]*"((?:[^"\\]|\\.)*)""#);
        let name = |found: regex::Captures| {
            let start = if &found[1] == "SCENARIO" {
                "Scenario: "
            } else {
                ""
            };
            format!("{start}{}", found[2].replace("\\\"", "\""))
        };
        test.captures_iter(source).map(name).collect()
    }

    /// The name of a templated test ends with a dash and its type.
    fn name_in(&self, file: &File, test: &Test) -> Option<String> {
        if self.is_support(file) {
            return None;
        }
        let mut declared = self.declared_tests(&text::decode(&file.bytes));
        declared.retain(|name| test.name == *name || test.name.starts_with(&format!("{name} - ")));
        declared.into_iter().max_by_key(String::len)
    }

    fn is_support(&self, file: &File) -> bool {
        let names = [
            "catch.hpp",
            "catch2.hpp",
            "catch_amalgamated.hpp",
            "catch_amalgamated.cpp",
        ];
        names.contains(&base_name(&file.name))
    }

    fn runner(&self, subject: &Subject, own: &[Source], files: &SampleFiles) -> Runner {
        let copies = subject.given_files().chain(&files.support);
        let copy = copies
            .filter(|own| self.is_support(own))
            .min_by_key(|own| extension(&own.name));
        let mut linking = Linking {
            main: "#define CATCH_CONFIG_MAIN\n#include <catch2/catch.hpp>\n".into(),
            libraries: &[],
            needs: "GCC or Clang, and Catch2 version 2",
        };
        if let Some(copy) = copy {
            linking.main = format!("#define CATCH_CONFIG_MAIN\n#include \"{}\"\n", copy.name);
            linking.needs = "GCC or Clang";
        } else if mention(files, r#"["<]catch2/catch_"#) {
            linking = Linking {
                main: "#include <catch2/catch_session.hpp>\n\nint main(int argc, char **argv) { return Catch::Session().run(argc, argv); }\n".into(),
                libraries: &["-lCatch2"],
                needs: "GCC or Clang, and Catch2 version 3",
            };
        }
        commands(subject, own, files, &linking)
    }
}

impl SampleTests for GoogleTest {
    fn declared_tests(&self, source: &str) -> Vec<String> {
        let test = text::pattern(r"\b(?:TYPED_)?TEST(?:_[FP])?\s*\(\s*(\w+)\s*,\s*(\w+)");
        let found = test.captures_iter(source);
        found
            .map(|found| format!("{}.{}", &found[1], &found[2]))
            .collect()
    }

    /// A parameterised test has more in its name, as in `Small/Calc.Adds/0`.
    fn name_in(&self, file: &File, test: &Test) -> Option<String> {
        let (suite, name) = test.name.split_once('.')?;
        let name = name.split(['/', '[', ' ']).next()?;
        let declared = self.declared_tests(&text::decode(&file.bytes));
        let mut names = suite
            .split(['/', ':'])
            .map(|suite| format!("{suite}.{name}"));
        names.find(|name| declared.contains(name))
    }

    fn runner(&self, subject: &Subject, own: &[Source], files: &SampleFiles) -> Runner {
        let (header, product, libraries): (_, _, &[_]) = match mention(files, r"gmock\.h") {
            true => ("gmock/gmock.h", "Mock", &["-lgmock", "-lgtest"]),
            false => ("gtest/gtest.h", "Test", &["-lgtest"]),
        };
        let linking = Linking {
            main: format!(
                "#include <{header}>\n\nint main(int argc, char **argv) {{\n    testing::InitGoogle{product}(&argc, argv);\n    return RUN_ALL_TESTS();\n}}\n"
            ),
            libraries,
            needs: "GCC or Clang, and GoogleTest",
        };
        commands(subject, own, files, &linking)
    }
}
