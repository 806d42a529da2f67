//! The commands of the README and the tutorial work as they are shown, and every link in the docs leads somewhere.

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};
use walkdir::WalkDir;

use crate::{
    browser::Browser,
    review::server::Server,
    run::assert_the_examples_get_what_their_names_promise,
    workspace::{Ran, Workspace, needs, repository},
};

/// The parts of a Markdown page that the tests look at.
#[derive(Default)]
struct Page {
    /// Each fenced block's language and text.
    blocks: Vec<(String, String)>,
    links: Vec<String>,
    /// The headings, as GitHub spells them in a link.
    anchors: Vec<String>,
}

impl Page {
    fn read(path: &Path) -> Self {
        let markdown = fs::read_to_string(path).unwrap();
        let (mut page, mut text, mut language) = (Self::default(), String::new(), String::new());
        for event in Parser::new_ext(&markdown, Options::ENABLE_TABLES) {
            match event {
                Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                    page.links.push(dest_url.into_string());
                }
                Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(name))) => {
                    (language, text) = (name.into_string(), String::new());
                }
                Event::Start(Tag::Heading { .. }) => text.clear(),
                Event::Text(more) | Event::Code(more) => text += &more,
                Event::End(TagEnd::CodeBlock) => page.blocks.push((language.clone(), text.clone())),
                Event::End(TagEnd::Heading(_)) => {
                    let is_kept = |c: char| c.is_alphanumeric() || "-_".contains(c);
                    let words = text.to_lowercase().replace(' ', "-");
                    page.anchors.push(words.replace(|c| !is_kept(c), ""));
                }
                _ => {}
            }
        }
        page
    }

    /// Gives each line of each `sh` block to `run`. A `text` block must be a part of the last command's output.
    fn follow(&self, mut run: impl FnMut(&str) -> String) {
        let mut output = String::new();
        for (language, text) in &self.blocks {
            match language.as_str() {
                "sh" => text.lines().for_each(|line| {
                    output = run(line.split(" #").next().unwrap().trim());
                }),
                "text" => assert!(output.contains(text), "{text}\nis not in\n{output}"),
                other => panic!("a block of `{other}` would go unchecked"),
            }
        }
    }
}

#[test]
fn the_readmes_commands_work() {
    needs!("javac", "g++", "python3");
    let workspace = Workspace::new();
    workspace.copy("submissions", "submissions");
    let mut commands = Vec::new();
    Page::read(&repository("README.md")).follow(|line| {
        commands.push(line.to_owned());
        // That command is what runs this test.
        if line == "cargo test" {
            return String::new();
        }
        let arguments = line.strip_prefix("cargo run --release -- ");
        let arguments = arguments.or(line.strip_prefix("grader ")).expect(line);
        let differs = arguments.starts_with("compare");
        workspace.grader(arguments).exits(differs.into()).stdout
    });
    assert_eq!(commands[0], "cargo run --release -- run --tier 5");
    assert_the_examples_get_what_their_names_promise(&workspace);
}

/// Does on the marking page what the tutorial's numbered list says.
fn mark_as_the_tutorial_says(workspace: &Workspace) -> Ran {
    let (mut browser, server) = (Browser::new(workspace), Server::start(workspace, ""));
    browser.open(&server.address);
    browser.keys("a1af");
    assert_eq!(browser.texts("#files label")[1].trim(), "median_final.py");
    browser.click("#files label:last-child input");
    browser.press("Grade it");
    browser.wait_for("!all('dialog[open]').length");
    browser.keys("aa");
    server.stop()
}

#[test]
fn the_tutorial_ends_with_the_gradebook_that_it_shows() {
    needs!("python3", "chromium");
    let workspace = Workspace::new();
    let shell = |line: &str| {
        let mut command = Command::new("sh");
        command.args(["-c", line]).current_dir(workspace.path(""));
        Ran::from(command.output().unwrap())
    };
    Page::read(&repository("docs/tutorial.md")).follow(|line| {
        let ran = match line.split_once(' ').expect(line) {
            ("grader", "review") => mark_as_the_tutorial_says(&workspace),
            ("grader", arguments) => workspace.grader(arguments),
            // Commands always run in the workspace, so the folder's files come there instead.
            ("cd", folder) => shell(&format!("mv {folder}/* .")),
            _ => shell(line),
        };
        ran.exits(0).stdout
    });
    assert!(workspace.read("reports/hw1/canvas.csv").contains("90.00"));
    assert!(workspace.path("reports/hw1/feedback.zip").is_file());
    let page = workspace.read("reports/hw1/feedback/102.html");
    assert!(page.contains("Unclear names"));
}

#[test]
fn every_link_leads_somewhere_and_the_readme_leads_to_every_page() {
    let is_markdown = |path: &PathBuf| path.extension().is_some_and(|ending| ending == "md");
    let files = WalkDir::new(repository("docs")).into_iter();
    let files = files.map(|entry| entry.unwrap().path().canonicalize().unwrap());
    let manual = BTreeSet::from_iter(files.filter(is_markdown));
    let others = ["README.md", "CHANGELOG.md", "reports/README.md"].map(repository);
    let (mut broken, mut in_readme) = (Vec::new(), BTreeSet::new());
    for path in manual.iter().chain(&others) {
        let links = Page::read(path).links;
        for link in links.iter().filter(|link| !link.starts_with("https://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = match file {
                "" => path.canonicalize(),
                _ => path.with_file_name(file).canonicalize(),
            };
            let has_anchor = |target: &PathBuf| {
                anchor.is_empty() || Page::read(target).anchors.contains(&anchor.to_owned())
            };
            match target.ok().filter(has_anchor) {
                Some(target) if *path == others[0] => drop(in_readme.insert(target)),
                Some(_) => {}
                None => broken.push(format!("{}: {link}", path.display())),
            }
        }
    }
    assert_eq!(broken, [""; 0]);
    let unlisted = Vec::from_iter(manual.difference(&in_readme));
    assert!(unlisted.is_empty(), "{unlisted:?}");
}
