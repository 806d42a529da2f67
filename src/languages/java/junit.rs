//! Finds JUnit and the libraries that tests use with it, and builds the harness for them.

use std::{
    collections::HashMap,
    fs,
    io::Write,
    path::{Path, PathBuf},
    sync::LazyLock,
};

use regex::Regex;

use super::libraries::{SYSTEM_JARS, holds_package};
use crate::{
    build::Reuse,
    build::{
        compile::CommandContext,
        suite::{InstalledFramework, SuiteBuild, words},
    },
    cache::Key,
    error::{AtPath, Result, fault},
    problem::File,
    text,
};

/// One jar that tests may need: a part of JUnit, or of a library that is used with it.
struct Dependency {
    /// The jar is needed if a test's source matches this pattern.
    sign: &'static str,
    /// A Java package in it, by which a problem's own copy is recognised.
    package: &'static str,
    /// The names that the installed jar may have, without `.jar`.
    jars: &'static [&'static str],
    /// Its Debian package; empty for a part that not every version needs.
    install: &'static str,
}

const JUNIT_4: &str = r"\borg\.junit\.([A-Z*]|runner|rules|experimental)|\bjunit\.framework\.";
const JUNIT_5: &str = r"\borg\.junit\.(jupiter|platform)\.|\bnet\.jqwik\.";

#[rustfmt::skip]
const DEPENDENCIES: [Dependency; 18] = [
    Dependency { sign: JUNIT_4, package: "org.junit.runners", jars: &["junit4", "junit"], install: "junit4" },
    Dependency { sign: JUNIT_4, package: "org.hamcrest", jars: &["hamcrest", "hamcrest-core", "hamcrest/hamcrest"], install: "junit4" },
    Dependency { sign: JUNIT_5, package: "org.junit.jupiter.api", jars: &["junit-jupiter-api"], install: "junit5" },
    Dependency { sign: JUNIT_5, package: "org.junit.jupiter.engine", jars: &["junit-jupiter-engine"], install: "junit5" },
    Dependency { sign: JUNIT_5, package: "org.junit.platform.commons", jars: &["junit-platform-commons"], install: "junit5" },
    Dependency { sign: JUNIT_5, package: "org.junit.platform.engine", jars: &["junit-platform-engine"], install: "junit5" },
    Dependency { sign: JUNIT_5, package: "org.junit.platform.launcher", jars: &["junit-platform-launcher"], install: "junit5" },
    Dependency { sign: JUNIT_5, package: "org.opentest4j", jars: &["opentest4j", "opentest4j/opentest4j"], install: "junit5" },
    Dependency { sign: JUNIT_5, package: "org.apiguardian", jars: &["apiguardian-api"], install: "" },
    Dependency { sign: r"\bjupiter\.params\.", package: "org.junit.jupiter.params", jars: &["junit-jupiter-params"], install: "junit5" },
    Dependency { sign: r"\borg\.hamcrest\.", package: "org.hamcrest", jars: &["hamcrest", "hamcrest-all"], install: "libhamcrest-java" },
    Dependency { sign: r"\borg\.assertj\.", package: "org.assertj.core", jars: &["assertj-core"], install: "libassertj-core-java" },
    Dependency { sign: r"\borg\.mockito\.", package: "org.mockito", jars: &["mockito-core"], install: "libmockito-java" },
    Dependency { sign: r"\borg\.mockito\.", package: "org.objenesis", jars: &["objenesis"], install: "" },
    Dependency { sign: r"\borg\.mockito\.", package: "net.bytebuddy.agent", jars: &["byte-buddy-agent"], install: "" },
    Dependency { sign: r"\borg\.(mockito|assertj)\.", package: "net.bytebuddy.dynamic", jars: &["byte-buddy"], install: "" },
    Dependency { sign: r"\bcom\.google\.common\.truth\.", package: "com.google.common.truth", jars: &["truth"], install: "libtruth-java" },
    Dependency { sign: r"\bcom\.google\.common\.", package: "com.google.common.collect", jars: &["guava"], install: "libguava-java" },
];

/// Whether any Java source matches a dependency's pattern.
fn is_used(sign: &str, files: &[&File]) -> bool {
    static SIGNS: LazyLock<HashMap<&str, Regex>> = LazyLock::new(|| {
        DEPENDENCIES
            .iter()
            .map(|part| (part.sign, text::pattern(part.sign)))
            .collect()
    });
    let mut sources = files.iter().filter(|file| file.name.ends_with(".java"));
    sources.any(|file| SIGNS[sign].is_match(&String::from_utf8_lossy(&file.bytes)))
}

/// The system's jar for each part that the tests need and the problem lacks.
pub fn find(files: &[&File]) -> Result<InstalledFramework> {
    let mut found = InstalledFramework::default();
    for part in DEPENDENCIES.iter().filter(|part| is_used(part.sign, files)) {
        if files.iter().any(|file| holds_package(file, part.package)) {
            continue;
        }
        let folders = SYSTEM_JARS
            .iter()
            .flat_map(|folder| [PathBuf::from(folder), Path::new(folder).join("junit5")]);
        let mut places = folders.flat_map(|folder| {
            part.jars
                .iter()
                .map(move |jar| folder.join(format!("{jar}.jar")))
        });
        match places.find_map(|path| path.canonicalize().ok()) {
            Some(path) if !found.paths.contains(&path) => found.paths.push(path),
            None if !part.install.is_empty() => {
                return Err(fault!(
                    "the tests need {}, which is not installed; put its {}.jar in the problem's lib/ (Debian, Ubuntu: sudo apt install {})",
                    part.package,
                    part.jars[0],
                    part.install
                ));
            }
            _ => {}
        }
    }
    found.version = found.paths.first().map_or(String::new(), |jar| {
        version_in(jar).unwrap_or("installed".into())
    });
    Ok(found)
}

/// Reads a jar's version from its manifest, or else from its name.
fn version_in(jar: &Path) -> Option<String> {
    let mut archive = zip::ZipArchive::new(fs::File::open(jar).ok()?).ok()?;
    let manifest = std::io::read_to_string(archive.by_name("META-INF/MANIFEST.MF").ok()?).ok()?;
    let stated = manifest
        .lines()
        .find_map(|line| line.strip_prefix("Implementation-Version:"));
    let named = || {
        jar.file_stem()?
            .to_str()?
            .rsplit('-')
            .next()
            .filter(|last| last.starts_with(char::is_numeric))
    };
    Some(stated.or_else(named)?.trim().to_owned())
}

/// Packs the harness's classes into `harness.jar`, since the JVM archives only classes that come from jars.
fn pack(folder: &Path) -> zip::result::ZipResult<()> {
    let mut jar = zip::ZipWriter::new(fs::File::create(folder.join("harness.jar"))?);
    for entry in fs::read_dir(folder.join("grader"))?.flatten() {
        jar.start_file(
            format!("grader/{}", entry.file_name().to_string_lossy()),
            zip::write::SimpleFileOptions::default(),
        )?;
        jar.write_all(&fs::read(entry.path())?)?;
    }
    jar.finish().map(drop)
}

/// Builds the harness once for all hand-ins. Sets `{junit}`, the class path of the harness and the frameworks,
/// `{runners}` and `{archive}`.
pub fn prepare(suite_build: &mut SuiteBuild) -> Result<()> {
    let (builder, staff) = (suite_build.builder, suite_build.staff());
    let runners = [
        (JUNIT_4, "Junit4", include_str!("driver/Junit4.java")),
        (JUNIT_5, "Junit5", include_str!("driver/Junit5.java")),
    ];
    let runners = Vec::from_iter(
        runners
            .into_iter()
            .filter(|(sign, ..)| is_used(sign, &staff))
            .map(|(_, name, text)| (name, text)),
    );
    let libraries = suite_build.setting.variables.fill("{libraries}");
    let is_framework = |file: &&File| {
        DEPENDENCIES
            .iter()
            .any(|part| holds_package(file, part.package))
    };
    let problem_jars = suite_build
        .target
        .library_files
        .iter()
        .filter(is_framework)
        .filter_map(|jar| {
            libraries
                .split(':')
                .find(|entry| entry.ends_with(&format!("/{}", jar.name)))
        });
    let jars = Vec::from_iter(
        problem_jars.map(String::from).chain(
            suite_build
                .found
                .paths
                .iter()
                .map(|path| path.display().to_string()),
        ),
    )
    .join(":");
    // An installed jar's manifest may refer to other jars in its folder.
    suite_build.setting.read.extend(
        suite_build
            .found
            .paths
            .iter()
            .filter_map(|jar| jar.parent().map(Path::to_owned)),
    );
    suite_build.setting.read.dedup();

    let mut plain = CommandContext {
        flags: Vec::new(),
        ..suite_build.setting.clone()
    };
    let sources = Vec::from_iter(
        runners
            .iter()
            .copied()
            .chain([("Suite", include_str!("driver/Suite.java"))])
            .map(|(name, text)| (format!("{name}.java"), text)),
    );
    let names = Vec::from_iter(runners.iter().map(|(name, _)| *name)).join(",");
    let key = |what: &str| {
        Key::default()
            .with(&suite_build.setting.toolchain.key)
            .with_debug(&(what, &jars, &names, &suite_build.found))
    };
    plain.variables = plain.variables.with("libraries", &jars).with_list(
        "sources",
        sources.iter().map(|(name, _)| name.clone()).collect(),
    );
    let harness = builder.shared(key("harness"), Reuse::Anywhere, |folder| {
        crate::build::builder::write_files(folder, sources.iter().map(|(name, text)| (name, text.as_bytes())))?;
        match builder.compile(&plain, &plain.language.build, folder, &[])? {
            Some(errors) => Err(fault!("the harness does not build with this JUnit, which must be 4.12, 5.3 or later:\n{errors}")),
            None => pack(folder).writing(folder),
        }
    })?;
    let junit = format!("{}/harness.jar:{jars}", harness.display());
    plain.read.push(harness.clone());
    // A class data archive halves the time that JUnit takes to start. A JVM that cannot write or use it runs without.
    let archive = builder.shared(key("archive"), Reuse::Anywhere, |folder| {
        let trial_run = words([
            "{home}/bin/java",
            "{jvm}",
            "-Xmx256m",
            "-XX:ArchiveClassesAtExit=classes.jsa",
            "-cp",
            &junit,
            "grader.Suite",
            &names,
        ]);
        builder.compile(&plain, &trial_run, folder, &[]).map(drop)
    })?;
    let option = archive
        .join("classes.jsa")
        .exists()
        .then(|| format!("-XX:SharedArchiveFile={}/classes.jsa", archive.display()));
    let setting = &mut suite_build.setting;
    setting.read.extend([harness, archive]);
    setting.variables = setting
        .variables
        .clone()
        .with("junit", junit)
        .with("runners", names)
        .with_list("archive", Vec::from_iter(option));
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn truth_needs_guava() {
        let files = [
            ("A.java", "import com.google.common.truth.Truth;"),
            ("truth.jar", "com/google/common/truth/Truth.class"),
        ];
        let files = files.map(|(name, text)| File {
            name: name.into(),
            bytes: text.into(),
        });
        // This machine may have it or not.
        let outcome = match find(&files.each_ref()) {
            Ok(found) => format!("{:?}", found.paths),
            Err(error) => error.to_string(),
        };
        assert!(outcome.contains("guava"), "{outcome}");
    }
}
