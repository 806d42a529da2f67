//! Assembles a program from its main file and the helper files that the main file needs.
//!
//! A hand-in often has more than the program: tests, old versions and other problems' files. Those may not even
//! compile, so only what the source graph leads to is included.

use super::{Candidate, relative_paths::make_program};
use crate::{
    file_name::{base_name, extension, stem},
    languages::{Language, Languages, Linking},
    model::Program,
    problem::interface::{Wanted, spellings},
    source::{Files, Graph, Origin, ResolveRules, ResolvedFile, SourceFile, supplies},
    submission::RequiredResult,
    text,
};

impl SourceFile<'_> {
    /// Whether this file defines a function or a method under any spelling of that name.
    pub(super) fn defines(&self, function: &str) -> bool {
        let (names, mut signatures) = (spellings(function), self.outline.signatures.iter());
        signatures.any(|signature| signature.has_body && names.contains(&signature.name))
    }

    /// Whether this file has the class that a problem asks for, or one of the functions.
    pub(super) fn provides(&self, wanted: &Wanted) -> bool {
        wanted.class().is_some_and(|class| self.declares(class))
            || wanted.functions().iter().any(|name| self.defines(name))
    }
}

/// What the assembly of a program must know about the problem that the program is for.
pub struct Requirements<'g> {
    pub languages: &'g Languages,
    pub wanted: &'g Wanted,
    /// The staff's files that start the program, if there are any.
    pub driver: &'g [SourceFile<'g>],
    /// Returns whether a file is available, which means that it belongs to no other problem.
    pub is_free: &'g dyn Fn(&SourceFile) -> bool,
    /// The files that the TA named, which win over their other versions.
    pub named: &'g [String],
}

impl Requirements<'_> {
    /// Whether the staff's driver imports, includes or calls something in this file.
    pub fn is_driven(&self, file: &SourceFile) -> bool {
        let driver = Vec::from_iter(self.driver.iter().filter(|driver_file| {
            driver_file.language.id == file.language.id
                || driver_file.has_linker() && file.is_header()
        }));
        match file.linking() {
            Linking::Classes => file.outermost_types().any(|class| {
                driver.iter().any(|driver_file| driver_file.mentions(class))
                    && !driver.iter().any(|driver_file| driver_file.declares(class))
            }),
            _ => {
                let name = base_name(&file.unnumbered);
                let is_named = |import: &String| {
                    [name, stem(name)]
                        .iter()
                        .any(|spelling| spelling.eq_ignore_ascii_case(import))
                };
                let is_replaced = driver
                    .iter()
                    .any(|driver_file| base_name(&driver_file.name) == base_name(&file.unnumbered));
                !is_replaced
                    && driver.iter().any(|driver_file| {
                        driver_file.refers_to(file)
                            || driver_file.outline.imports.iter().any(is_named)
                    })
                    || supplies(file, &driver)
            }
        }
    }

    /// Whether `file` holds a part of the work that `entry` lacks. It then belongs in the program even though `entry`
    /// does not refer to it.
    fn needs_beside(&self, entry: &SourceFile, file: &SourceFile) -> bool {
        // Where functions live in classes, the driver looks for one in every class.
        let has_more = || {
            self.wanted
                .functions()
                .iter()
                .any(|name| file.defines(name) && !entry.defines(name))
        };
        let have_classes = [entry, file]
            .iter()
            .all(|source| source.linking() == Linking::Classes && source.origin != Origin::Given);
        let fits = entry.language.id == file.language.id || entry.has_linker() && file.is_header();
        (self.is_free)(file)
            && !entry.is_rewrite_of(file)
            && (have_classes && has_more() || fits && self.is_driven(file))
    }
}

/// The message for a TA who must choose between these files.
pub fn could_be_meant(files: &[&SourceFile]) -> String {
    let names: Vec<&str> = files.iter().map(|file| file.name.as_str()).collect();
    format!(
        "{} could each be the work",
        text::shorten(&names.join(" and "), 400)
    )
}

/// A reason to think that a program was given the wrong version of a helper file.
pub struct HelperDoubt {
    cause: String,
    /// True if the chosen helper is in its user's folder, and the other version is a file of the same name in a
    /// subfolder.
    is_slight: bool,
}

impl HelperDoubt {
    /// The most serious doubt about any helper of the program.
    pub fn most_serious(program: &[ResolvedFile]) -> Option<Self> {
        let doubts = program.iter().filter_map(|helper| {
            let (file, rival) = (helper.file, helper.rival?);
            Some(Self {
                cause: format!("{} may be the work, in place of {}", rival.name, file.name),
                is_slight: file.folder() == program[helper.user].file.folder()
                    && rival.folder().starts_with(file.folder())
                    && base_name(&rival.unnumbered) == base_name(&file.unnumbered),
            })
        });
        doubts.min_by_key(|doubt| doubt.is_slight)
    }

    /// Records the doubt on the candidate. A slight one is settled by full marks; any other leaves it without a score.
    pub fn apply(self, candidate: &mut Candidate) {
        match self.is_slight {
            true => candidate.require(RequiredResult::FullMarks, self.cause),
            false => candidate.withhold(self.cause),
        }
    }
}

/// Whether `file` is a compilation unit that nothing includes, but that the linker may need. `chosen` is the program so
/// far, with its main file first.
fn is_linked_unit(
    file: &SourceFile,
    chosen: &[&SourceFile],
    all: &[&SourceFile],
    requirements: &Requirements,
    inclusion: Inclusion,
) -> bool {
    let entry = chosen[0];
    if !file.has_linker() || file.is_header() || file.language.id != entry.language.id {
        return false;
    }
    let defines_methods = requirements
        .wanted
        .class()
        .is_some_and(|class| file.text.contains(&format!("{class}::")));
    let has_own_purpose = !file.outline.mains.is_empty() && !defines_methods || file.is_test(all);
    let implements = |header: &&SourceFile| {
        header.is_header()
            && file.imports(header)
            && (file.folder() == header.folder() || (requirements.is_free)(file))
    };
    let is_in_reach = inclusion == Inclusion::Needed || file.folder() == entry.folder();
    let lies_beside =
        || requirements.wanted.class().is_none() && is_in_reach && (requirements.is_free)(file);
    !has_own_purpose && (chosen.iter().any(implements) || lies_beside())
}

/// Whether the compiler may need `file` although nothing names it, as Kotlin's may. This applies only to languages
/// without a grammar, whose references we cannot read.
fn may_be_compiled_along(
    file: &SourceFile,
    entry: &SourceFile,
    requirements: &Requirements,
) -> bool {
    entry.language.grammar().is_none()
        && file.language.id == entry.language.id
        && file.folder() == entry.folder()
        && !file.is_named_as_test()
        && (requirements.is_free)(file)
}

/// How many of the files around the main file go into the program.
#[derive(Clone, Copy, PartialEq)]
enum Inclusion {
    /// Only those that the source graph shows to be needed.
    Needed,
    /// Also those that merely could be linked or compiled with it.
    All,
}

/// Collects the files of the program that starts in `entry`, and any doubt about its helpers. It fails if nothing
/// decides between two versions of a helper.
fn collect_files<'c>(
    entry: &'c SourceFile<'c>,
    graph: &Graph<'c>,
    requirements: &Requirements,
    inclusion: Inclusion,
) -> Result<(Files<'c>, Option<HelperDoubt>), String> {
    let may_link = |file: &SourceFile, chosen: &[&SourceFile]| {
        is_linked_unit(file, chosen, &graph.files, requirements, inclusion)
    };
    let rules = ResolveRules {
        preferred: requirements.named,
        is_free: requirements.is_free,
        may_link: &may_link,
        belongs: &|file, chosen| {
            let is_in_reach =
                || may_link(file, chosen) || may_be_compiled_along(file, entry, requirements);
            requirements.needs_beside(entry, file) || inclusion == Inclusion::All && is_in_reach()
        },
    };
    match graph.resolve(&[entry], &rules) {
        Ok(program) => {
            let files = Graph::new(program.iter().map(|helper| helper.file));
            let files = match entry.language.grammar() {
                Some(_) => files.files,
                None => files.users_first(),
            };
            Ok((files, HelperDoubt::most_serious(&program)))
        }
        Err(versions) => Err(could_be_meant(&versions)),
    }
}

/// Returns `entry` and every file that it needs.
pub fn sources_of<'c>(
    entry: &'c SourceFile<'c>,
    graph: &Graph<'c>,
    requirements: &Requirements,
) -> Result<Files<'c>, String> {
    collect_files(entry, graph, requirements, Inclusion::Needed).map(|(files, _)| files)
}

/// The language that a file may really be written in, where its extension misleads.
fn other_language<'l>(file: &SourceFile, requirements: &Requirements<'l>) -> Option<&'l Language> {
    let id = file
        .language
        .built_in()?
        .other_language_of(file, requirements.wanted)?;
    requirements
        .languages
        .all()
        .iter()
        .find(|language| language.is_based_on(id))
}

/// Makes the candidate whose main file is `entry`. Its first program has exactly the needed files. The others are
/// fallbacks in case that does not build: with one doubtful file less, with more files, or in another language.
pub fn candidate<'a>(
    entry: &'a SourceFile<'a>,
    all: &Graph<'a>,
    requirements: &Requirements,
) -> Result<Candidate<'a>, String> {
    const MAX_LEFT_OUT: usize = 4;
    let (files, doubt) = collect_files(entry, all, requirements, Inclusion::Needed)?;
    if let Some(unused) = requirements
        .named
        .iter()
        .find(|name| files.iter().all(|file| file.name != **name))
    {
        return Err(format!(
            "the overrides name {unused} too, which {} does not use",
            entry.name
        ));
    }
    let mut programs = vec![make_program(&files)];
    // A file may have been included only because of a coincidence of names.
    let may_be_stray = |file: &&&SourceFile| match entry.linking() {
        Linking::Classes => {
            file.outline.has_errors
                || file.folder() != entry.folder()
                || !files.iter().any(|user| user.imports(file))
        }
        Linking::Words | Linking::Packages => true,
        _ => file.has_linker() && !files.iter().any(|user| user.imports(file)),
    };
    for stray in files[1..].iter().filter(may_be_stray).take(MAX_LEFT_OUT) {
        programs.push(make_program(&Vec::from_iter(
            files.iter().copied().filter(|file| file.name != stray.name),
        )));
    }
    // The staff's files, or a macro, may call what the student's own do not name.
    programs.extend(
        collect_files(entry, all, requirements, Inclusion::All)
            .ok()
            .filter(|(more, _)| more.len() > files.len())
            .map(|(more, _)| make_program(&more)),
    );
    if requirements.driver.is_empty()
        && let Some(language) = other_language(entry, requirements)
    {
        let mut other = Program {
            language: language.id.clone(),
            ..programs[0].clone()
        };
        for file in other
            .files
            .iter_mut()
            .filter(|file| extension(&file.name) == extension(&entry.name))
        {
            file.name = format!(
                "{}{}",
                &file.name[..file.name.len() - extension(&entry.name).len()],
                language.extensions[0]
            );
        }
        programs.push(other);
    }
    let mut candidate = Candidate::new(files, programs);
    if let Some(doubt) = doubt {
        doubt.apply(&mut candidate);
    }
    Ok(candidate)
}
