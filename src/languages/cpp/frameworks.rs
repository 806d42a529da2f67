//! Catch2, GoogleTest and Unity: where each is, and the one unit that holds it with our listener.

use std::path::PathBuf;

use super::Cpp;
use crate::{
    build::{
        compile::Setting,
        suite::{
            Found,
            framework::{LinePattern, TestFramework},
        },
    },
    error::{Result, fault},
    file_name::base_name,
    languages::c::frameworks::{evidence, is_any},
    problem::{File, suite::Framework},
    text,
};

/// A framework as one suite has it.
#[derive(Default)]
pub struct Parts {
    pub found: Found,
    /// Is included before each file of tests, and precompiled.
    pub opening: String,
    /// The framework's own code and our listener.
    pub unit: String,
    /// For a suite that has none.
    pub main: &'static str,
    /// The start of the names of the framework's own files, where the problem brings them.
    pub vendored: Vec<String>,
    pub libraries: Vec<String>,
}

pub static FRAMEWORKS: [TestFramework; 2] = [
    TestFramework {
        name: "Catch2",
        keys: &["catch2"],
        stored_name: "Catch2",
        endings: &["cpp", "cc", "cxx"],
        test_pattern: LinePattern::new(r"^\s*(TEMPLATE_\w*)?(TEST_CASE|SCENARIO)(_METHOD)?\s*\("),
        telltale_words: &["TEST_CASE"],
        evidence: |own, files| evidence(own, files, "catch", r"\bcatch(2/|(2|_amalgamated)?\.hpp)"),
        is_support_file: |name| {
            is_any(
                name,
                &[
                    "catch.hpp",
                    "catch_amalgamated.hpp",
                    "catch_amalgamated.cpp",
                ],
            )
        },
        system_packages: &["catch2"],
        doctor_rows: &[("Catch2", "", "")],
        runner: &Cpp,
    },
    TestFramework {
        name: "GoogleTest",
        keys: &["gtest", "googletest"],
        stored_name: "GoogleTest",
        endings: &["cpp", "cc", "cxx"],
        test_pattern: LinePattern::new(r"^\s*(TYPED_)?TEST(_F|_P)?\s*\("),
        telltale_words: &["gtest", "TEST"],
        evidence: |own, files| evidence(own, files, r"(gtest|gmock)\.h", r"(gtest|gmock)\.h"),
        is_support_file: |_| false,
        system_packages: &["libgtest-dev", "libgmock-dev"],
        doctor_rows: &[("GoogleTest", "", "")],
        runner: &Cpp,
    },
];

pub const LISTENERS: [(&str, &str); 4] = [
    ("suite.h", include_str!("../c/driver/suite.h")),
    ("grader_unity.h", include_str!("../c/driver/unity.h")),
    ("grader_catch2.hpp", include_str!("driver/catch2.hpp")),
    (
        "grader_googletest.hpp",
        include_str!("driver/googletest.hpp"),
    ),
];

struct Places<'p> {
    setting: &'p Setting<'p>,
    files: &'p [&'p File],
}

impl Places<'_> {
    fn own(&self, name: &str) -> Option<&str> {
        let found = self.files.iter().find(|file| base_name(&file.name) == name);
        found.map(|file| file.name.as_str())
    }

    fn system(&self, header: &str) -> Option<PathBuf> {
        let own = self.setting.toolchain.read.iter().map(PathBuf::as_path);
        own.filter(|folder| folder.ends_with("include"))
            .chain(["/usr/include", "/usr/local/include"].map(std::path::Path::new))
            .map(|folder| folder.join(header))
            .find(|path| path.is_file())
    }

    fn mention(&self, words: &str) -> bool {
        self.files
            .iter()
            .any(|file| memchr::memmem::find(&file.bytes, words.as_bytes()).is_some())
    }
}

fn installed(header: PathBuf) -> Found {
    let text = text::read(&header).unwrap_or_default();
    let version = text::pattern(r"Catch v([0-9.]+)|CATCH_VERSION_MAJOR (\d+)")
        .captures(&text)
        .and_then(|found| found.get(1).or(found.get(2)));
    Found {
        version: version
            .map_or("installed", |version| version.as_str())
            .into(),
        paths: vec![header],
    }
}

fn catch2(places: &Places) -> Result<Parts> {
    const LISTENER: &str = "#include \"grader_catch2.hpp\"\n";
    let mut parts = Parts {
        main: "int main(int count, char **words) { return Catch::Session().run(count, words); }\n",
        ..Parts::default()
    };
    let (second, third) = (
        places.system("catch2/catch.hpp"),
        places.system("catch2/catch_version_macros.hpp"),
    );
    let needs_third = places.mention("<catch2/catch_") || places.mention("\"catch2/catch_");
    let mut of_second = |header: String| {
        parts.opening = format!("#define CATCH_CONFIG_NO_POSIX_SIGNALS\n#include {header}\n");
        parts.unit = format!("#define CATCH_CONFIG_RUNNER\n{}{LISTENER}", parts.opening);
    };
    if let Some(header) = places.own("catch.hpp").or(places.own("catch2.hpp")) {
        of_second(format!("\"{header}\""));
        parts.vendored.push(header.into());
    } else if let Some((header, source)) = places
        .own("catch_amalgamated.hpp")
        .zip(places.own("catch_amalgamated.cpp"))
    {
        parts.opening = format!("#include \"{header}\"\n");
        parts.unit = format!(
            "#define CATCH_CONFIG_NO_POSIX_SIGNALS\n#define main catch_own_main\n#include \"{source}\"\n#undef main\n{LISTENER}"
        );
        parts.vendored = vec![header.into(), source.into()];
    } else if let Some(header) = second.filter(|_| !needs_third) {
        of_second("<catch2/catch.hpp>".into());
        parts.found = installed(header);
    } else if let Some(header) = third {
        parts.opening = format!(
            "#include <catch2/{}.hpp>\n",
            if needs_third {
                "catch_test_macros"
            } else {
                "catch_all"
            }
        );
        let headers = [
            "catch_all",
            "reporters/catch_reporter_event_listener",
            "reporters/catch_reporter_registrars",
        ];
        parts.unit =
            String::from_iter(headers.map(|name| format!("#include <catch2/{name}.hpp>\n")))
                + LISTENER;
        (parts.found, parts.libraries) = (installed(header), vec!["-lCatch2".into()]);
    } else if needs_third {
        return Err(fault!(
            "Catch2 version 3 is not installed; put its catch_amalgamated.hpp and .cpp in the problem's lib/ (Debian 13, Ubuntu 24.04: sudo apt install libcatch2-dev)"
        ));
    } else {
        return Err(fault!(
            "Catch2 is not installed; put its catch.hpp in the problem's lib/ (Debian, Ubuntu: sudo apt install catch2)"
        ));
    }
    Ok(parts)
}

fn googletest(places: &Places) -> Result<Parts> {
    let mocks = places.mention("gmock/gmock.h");
    let mut parts = Parts {
        opening: format!(
            "#include <{0}/{0}.h>\n",
            if mocks { "gmock" } else { "gtest" }
        ),
        main: match mocks {
            true => {
                "int main(int count, char **words) { testing::InitGoogleMock(&count, words); return RUN_ALL_TESTS(); }\n"
            }
            false => {
                "int main(int count, char **words) { testing::InitGoogleTest(&count, words); return RUN_ALL_TESTS(); }\n"
            }
        },
        ..Parts::default()
    };
    parts.unit = parts.opening.clone();
    for (library, package) in [("gmock", "libgmock-dev"), ("gtest", "libgtest-dev")]
        .into_iter()
        .skip(usize::from(!mocks))
    {
        if let Some(source) = places.own(&format!("{library}-all.cc")) {
            parts.unit += &format!("#include \"{source}\"\n");
            let folder = source[..source.len() - base_name(source).len()].trim_end_matches("src/");
            parts.vendored.push(if folder.is_empty() {
                source.into()
            } else {
                folder.into()
            });
        } else if let Some(header) = places.system(&format!("{library}/{library}.h")) {
            parts.found = installed(header);
            parts.libraries.push(format!("-l{library}"));
        } else {
            return Err(fault!(
                "GoogleTest's {library} is not installed; put its source folder in the problem's lib/ (Debian, Ubuntu: sudo apt install {package})"
            ));
        }
    }
    parts.unit += "#include \"grader_googletest.hpp\"\n";
    Ok(parts)
}

fn unity(places: &Places) -> Result<Parts> {
    let (header, source) = places.own("unity.h").zip(places.own("unity.c")).ok_or_else(|| {
        fault!("Unity is not here; put its unity.c, unity.h and unity_internals.h in the problem's lib/")
    })?;
    Ok(Parts {
        opening: format!("#include \"{header}\"\n"),
        unit: format!(
            "#define UnityDefaultTestRun grader_unitys_own_run\n#define UnityConcludeTest grader_unitys_own_conclusion\n#include \"{source}\"\n#include \"grader_unity.h\"\n"
        ),
        vendored: vec![header.into(), source.into()],
        ..Parts::default()
    })
}

/// The problem's own copy wins over the system's.
pub fn parts(setting: &Setting, framework: &Framework, files: &[&File]) -> Result<Parts> {
    let places = Places { setting, files };
    match framework {
        _ if framework.is("catch2") => catch2(&places),
        _ if framework.is("gtest") => googletest(&places),
        _ => unity(&places),
    }
}
