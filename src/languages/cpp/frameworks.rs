//! Describes Catch2 and GoogleTest, and finds them or Unity in the problem's files or on this machine.

use std::path::PathBuf;

use super::Cpp;
use crate::{
    build::{compile::CommandContext, suite::InstalledFramework},
    error::{Result, fault},
    file_name::base_name,
    languages::{
        c::frameworks::{evidence, is_one_of},
        framework::{LinePattern, TestFramework},
    },
    problem::{File, suite::Framework},
    text,
};

/// The source text and link options with which to build one suite's framework.
#[derive(Default)]
pub struct Parts {
    pub found: InstalledFramework,
    /// The header text that is precompiled, and included before each file of tests.
    pub opening: String,
    /// The text of one source file that holds the framework's code and the grader's listener.
    pub unit: String,
    /// A `main` function, for a suite that has none.
    pub main: &'static str,
    /// The start of the names of the framework's own files, where the problem brings them.
    pub vendored: Vec<String>,
    /// The linker's options for an installed framework.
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
        evidence: |framework, files| {
            evidence(
                framework,
                files,
                "catch",
                r"\bcatch(2/|(2|_amalgamated)?\.hpp)",
            )
        },
        is_support_file: |name| {
            is_one_of(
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
        evidence: |framework, files| {
            evidence(framework, files, r"(gtest|gmock)\.h", r"(gtest|gmock)\.h")
        },
        is_support_file: |_| false,
        system_packages: &["libgtest-dev", "libgmock-dev"],
        doctor_rows: &[("GoogleTest", "", "")],
        runner: &Cpp,
    },
];

/// The grader's headers that report each framework's results, by the names under which they are included.
pub const LISTENERS: [(&str, &str); 4] = [
    ("suite.h", include_str!("../c/driver/suite.h")),
    ("grader_unity.h", include_str!("../c/driver/unity.h")),
    ("grader_catch2.hpp", include_str!("driver/catch2.hpp")),
    (
        "grader_googletest.hpp",
        include_str!("driver/googletest.hpp"),
    ),
];

/// The two places that may have a framework: the toolchain's include folders, and the problem's files.
struct FrameworkSearch<'p> {
    setting: &'p CommandContext<'p>,
    files: &'p [&'p File],
}

impl FrameworkSearch<'_> {
    /// Finds the path of the problem's file with this base name.
    fn in_problem(&self, name: &str) -> Option<&str> {
        let found = self.files.iter().find(|file| base_name(&file.name) == name);
        found.map(|file| file.name.as_str())
    }

    /// Finds an installed header.
    fn system(&self, header: &str) -> Option<PathBuf> {
        let folders = self.setting.toolchain.read.iter().map(PathBuf::as_path);
        folders
            .filter(|folder| folder.ends_with("include"))
            .chain(["/usr/include", "/usr/local/include"].map(std::path::Path::new))
            .map(|folder| folder.join(header))
            .find(|path| path.is_file())
    }

    /// Whether any of the problem's files contains this text.
    fn mentions(&self, text: &str) -> bool {
        self.files
            .iter()
            .any(|file| memchr::memmem::find(&file.bytes, text.as_bytes()).is_some())
    }
}

/// Describes an installed framework by its header, with the version if the header states one.
fn installed(header: PathBuf) -> InstalledFramework {
    let text = text::read(&header).unwrap_or_default();
    let version = text::pattern(r"Catch v([0-9.]+)|CATCH_VERSION_MAJOR (\d+)")
        .captures(&text)
        .and_then(|found| found.get(1).or(found.get(2)));
    InstalledFramework {
        version: version
            .map_or("installed", |version| version.as_str())
            .into(),
        paths: vec![header],
    }
}

/// Finds Catch2: the problem's own copy, or else the installed version 2, or else version 3.
fn catch2(search: &FrameworkSearch) -> Result<Parts> {
    const LISTENER: &str = "#include \"grader_catch2.hpp\"\n";
    let mut parts = Parts {
        main: "int main(int count, char **words) { return Catch::Session().run(count, words); }\n",
        ..Parts::default()
    };
    let (version_2, version_3) = (
        search.system("catch2/catch.hpp"),
        search.system("catch2/catch_version_macros.hpp"),
    );
    let needs_version_3 = search.mentions("<catch2/catch_") || search.mentions("\"catch2/catch_");
    let mut use_version_2 = |header: String| {
        parts.opening = format!("#define CATCH_CONFIG_NO_POSIX_SIGNALS\n#include {header}\n");
        parts.unit = format!("#define CATCH_CONFIG_RUNNER\n{}{LISTENER}", parts.opening);
    };
    if let Some(header) = search
        .in_problem("catch.hpp")
        .or(search.in_problem("catch2.hpp"))
    {
        use_version_2(format!("\"{header}\""));
        parts.vendored.push(header.into());
    } else if let Some((header, source)) = search
        .in_problem("catch_amalgamated.hpp")
        .zip(search.in_problem("catch_amalgamated.cpp"))
    {
        parts.opening = format!("#include \"{header}\"\n");
        parts.unit = format!(
            "#define CATCH_CONFIG_NO_POSIX_SIGNALS\n#define main catch_own_main\n#include \"{source}\"\n#undef main\n{LISTENER}"
        );
        parts.vendored = vec![header.into(), source.into()];
    } else if !needs_version_3 && let Some(header) = version_2 {
        use_version_2("<catch2/catch.hpp>".into());
        parts.found = installed(header);
    } else if let Some(header) = version_3 {
        parts.opening = format!(
            "#include <catch2/{}.hpp>\n",
            if needs_version_3 {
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
    } else if needs_version_3 {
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

/// Finds GoogleTest, and GoogleMock if the suite includes that.
fn googletest(search: &FrameworkSearch) -> Result<Parts> {
    let mocks = search.mentions("gmock/gmock.h");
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
        if let Some(source) = search.in_problem(&format!("{library}-all.cc")) {
            parts.unit += &format!("#include \"{source}\"\n");
            let folder = source[..source.len() - base_name(source).len()].trim_end_matches("src/");
            parts.vendored.push(if folder.is_empty() {
                source.into()
            } else {
                folder.into()
            });
        } else if let Some(header) = search.system(&format!("{library}/{library}.h")) {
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

/// Finds Unity, which the problem must supply.
fn unity(search: &FrameworkSearch) -> Result<Parts> {
    let (header, source) = search.in_problem("unity.h").zip(search.in_problem("unity.c")).ok_or_else(|| {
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

/// Finds a suite's framework. The problem's own copy wins over the system's.
pub fn parts(setting: &CommandContext, framework: &Framework, files: &[&File]) -> Result<Parts> {
    let search = FrameworkSearch { setting, files };
    match framework {
        _ if framework.is("catch2") => catch2(&search),
        _ if framework.is("gtest") => googletest(&search),
        _ => unity(&search),
    }
}
