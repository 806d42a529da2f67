//! Makes a Java program's class path, and detects a build that failed because a promised library is not installed.

use std::{fs, path::Path};

use crate::{
    build::Reuse,
    build::{Builder, Target, compile::CommandContext},
    error::{Result, fault},
    file_name::base_name,
    model::Program,
    problem::{File, Library},
};

pub const SYSTEM_JARS: [&str; 2] = ["/usr/share/java", "/usr/local/share/java"];

/// The problem's jars and Java files, and the system's jar for each promised library that it lacks.
pub fn library_files(target: &Target) -> Vec<File> {
    let is_java = |name: &str| name.ends_with(".java") || name.ends_with(".class");
    let of_problem = target.lib.iter().filter(|lib| {
        lib.file.name.ends_with(".jar") || lib.include.is_none() && is_java(&lib.file.name)
    });
    let mut files: Vec<File> = of_problem.map(|lib| lib.file.clone()).collect();
    let of_suite = target.suite.iter().flat_map(|suite| &suite.files);
    files.extend(of_suite.filter(|file| file.name.ends_with(".jar")).cloned());
    for library in target.libraries {
        let system = || {
            SYSTEM_JARS
                .iter()
                .find_map(|folder| fs::read(Path::new(folder).join(base_name(&library.jar))).ok())
        };
        if !has_jar(&files, library)
            && let Some(bytes) = system()
        {
            files.push(File {
                name: base_name(&library.jar).to_owned(),
                bytes,
            });
        }
    }
    files
}

/// Whether a file is a jar with this Java package. A jar lists its entries' names uncompressed, so it is known by its
/// package under any name.
pub fn holds_package(file: &File, package: &str) -> bool {
    let folder = format!("{}/", package.replace('.', "/"));
    // A shaded copy lies deeper, under another package.
    let starts_a_name = |at: usize| !file.bytes[..at].ends_with(b"/");
    file.name.ends_with(".jar")
        && memchr::memmem::find_iter(&file.bytes, &folder).any(starts_a_name)
}

fn has_jar(files: &[File], library: &Library) -> bool {
    files
        .iter()
        .any(|file| holds_package(file, &library.package))
}

/// Returns the fault to report if a build failed, or may have, for want of a library that students were promised.
pub fn missing_library_error(
    target: &Target,
    files: &[File],
    program: &Program,
    messages: &str,
) -> Option<String> {
    let lines: Vec<&str> = messages.lines().collect();
    target.libraries.iter().filter(|library| !has_jar(files, library)).find_map(|library| {
        let package = &library.package;
        let is_unknown = |line: &str| line.ends_with("cannot find symbol") || line.ends_with("does not exist");
        let named = lines.windows(2).find(|pair| is_unknown(pair[0]) && pair.iter().any(|line| line.contains(package)));
        // Under `import package.*`, javac cannot say where an unknown class was meant to come from.
        let imports_all = program.files.iter().any(|file| file.text.contains(&format!("{package}.*")));
        let unknown_class = lines.iter().find_map(|line| {
            let words: Vec<&str> = line.split_whitespace().collect();
            let name = match words[..] {
                ["symbol:", "class" | "variable", name] | [.., "package", name, "does", "not", "exist"] => name,
                _ => return None,
            };
            (imports_all && name.starts_with(char::is_uppercase)).then(|| format!("{name}, under `import {package}.*`"))
        });
        let needed = named.map(|pair| format!("`{}`", pair[1].trim())).or(unknown_class)?;
        Some(format!(
            "{needed} needs the library {}, which students were promised and this machine lacks; put {} in {} \
             (`grader init` writes out a built-in problem)",
            library.name, library.jar, target.lib_label
        ))
    })
}

impl<'a> Builder<'a> {
    /// Compiles the Java files of `lib/` once, and sets `{libraries}` to the class path: the jars, then those classes.
    pub fn with_java_libraries(
        &self,
        mut setting: CommandContext<'a>,
        target: &Target,
    ) -> Result<CommandContext<'a>> {
        let named = |ending| {
            target
                .library_files
                .iter()
                .map(|file| file.name.clone())
                .filter(move |name| name.ends_with(ending))
        };
        let class_path = |folder: &Path| {
            let entries = named(".jar")
                .map(|jar| folder.join(jar))
                .chain([folder.to_owned()]);
            entries
                .map(|entry| entry.display().to_string())
                .collect::<Vec<_>>()
                .join(":")
        };
        if self.cache.area().to_string_lossy().contains(':') {
            return Err(fault!(
                "{}: a Java class path cannot hold a colon; rename that folder",
                self.cache.area().display()
            ));
        }
        let sources: Vec<String> = named(".java").map(|name| format!("./{name}")).collect();
        let build_command = if sources.is_empty() {
            &[][..]
        } else {
            &setting.language.build
        };
        let mut library_setting = setting.clone();
        library_setting.variables = library_setting
            .variables
            .with("libraries", class_path(Path::new(".")))
            .with_list("sources", sources);
        let folder = self.shared_folder(
            &target.lib_label,
            Reuse::Workspace,
            &library_setting,
            &target.library_files,
            build_command,
        )?;
        setting.variables = setting.variables.with("libraries", class_path(&folder));
        setting.read.push(folder);
        Ok(setting)
    }
}
