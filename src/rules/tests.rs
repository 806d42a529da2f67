//! Tests of the rules that hold for all languages, and the runner of each language's tables.
//!
//! A row is a list of entries, a program, and the lines with a breach. A `?` marks a doubtful one.
//! In a program, `--- name` starts another file and `+++ name` a given one.

use std::sync::LazyLock;

use super::*;
use crate::languages::{c, cpp, java, python, rust};

pub type Row<'r> = (&'r str, &'r str, &'r str);

static C: &LazyLock<Vocabulary> = &c::rules::VOCABULARY;
static CPP: &LazyLock<Vocabulary> = &cpp::rules::VOCABULARY;
static JAVA: &LazyLock<Vocabulary> = &java::rules::VOCABULARY;
static PYTHON: &LazyLock<Vocabulary> = &python::rules::VOCABULARY;
static RUST: &LazyLock<Vocabulary> = &rust::rules::VOCABULARY;

fn list(entries: &str) -> Vec<String> {
    entries.split_whitespace().map(Into::into).collect()
}

pub fn banning(entries: &str) -> Rules {
    Rules {
        ban: list(entries),
        allow_imports: None,
    }
}

pub fn allowing(entries: &str) -> Rules {
    Rules {
        ban: Vec::new(),
        allow_imports: Some(list(entries)),
    }
}

fn breaches(vocabulary: &'static Vocabulary, rules: &Rules, program: &str) -> Vec<Breach> {
    let source = |name: &str| Source {
        name: name.into(),
        text: String::new(),
    };
    let mut all = vec![(source("main"), false)];
    for line in program.split_inclusive('\n') {
        match line.split_at_checked(4) {
            Some((mark @ ("--- " | "+++ "), name)) => {
                all.push((source(name.trim()), mark == "+++ "))
            }
            _ => all.last_mut().unwrap().0.text += line,
        }
    }
    let those = |wanted| -> Vec<_> {
        all.iter()
            .filter(|one| one.1 == wanted)
            .map(|one| one.0.clone())
            .collect()
    };
    rules
        .breaches(vocabulary, &those(false), &those(true), false)
        .unwrap()
}

#[track_caller]
pub fn check(vocabulary: &'static Vocabulary, rules: fn(&str) -> Rules, rows: &[Row]) {
    let place = |breach: &Breach| {
        let file = if breach.file == "main" {
            String::new()
        } else {
            format!("{}:", breach.file)
        };
        format!(
            "{file}{}{}",
            breach.line,
            if breach.is_doubtful { "?" } else { "" }
        )
    };
    let mut wrong = String::new();
    for (entries, program, expected) in rows {
        let found = breaches(vocabulary, &rules(entries), program);
        let found = found.iter().map(place).collect::<Vec<_>>().join(" ");
        if found != *expected {
            wrong += &format!("\n{entries}: {found:?}, not {expected:?}, in\n{program}\n");
        }
    }
    assert!(wrong.is_empty(), "{wrong}");
}

#[test]
fn a_message_names_the_use_and_the_rule() {
    for (vocabulary, rules, program, expected) in [
        (
            PYTHON,
            banning("heapq"),
            "import heapq as h; h.heappush(a, 1)",
            "uses heapq.heappush, and heapq is banned",
        ),
        (
            PYTHON,
            banning("sorted"),
            "sorted(sorted(a))",
            "uses sorted, which is banned",
        ),
        (
            PYTHON,
            banning("list.sort"),
            "a.sort()",
            "uses the method sort, and list.sort is banned",
        ),
        (
            PYTHON,
            banning("str.count"),
            "a.count(1)",
            "perhaps uses the method count, and str.count is banned",
        ),
        (
            PYTHON,
            allowing("math"),
            "import os",
            "imports os, which is not among the allowed imports",
        ),
        (
            JAVA,
            allowing(""),
            "import java.io.*;",
            "imports java.io.*, which is not among the allowed imports",
        ),
        (
            JAVA,
            banning("TreeMap"),
            "import java.util.*; class A { TreeMap m; }",
            "uses java.util.TreeMap, and TreeMap is banned",
        ),
        (
            CPP,
            banning("std.sort"),
            "void f() { sort(a, b); }",
            "uses std::sort, which is banned",
        ),
        (
            C,
            banning("cstring"),
            "int n = strlen(s);",
            "uses strlen, and cstring is banned",
        ),
        (
            C,
            banning("string.h"),
            "#include <string.h>",
            "includes <string.h>, which is banned",
        ),
        (
            RUST,
            banning("vec!"),
            "fn f() { vec![1]; }",
            "uses vec!, which is banned",
        ),
    ] {
        let messages: Vec<_> = breaches(vocabulary, &rules, program)
            .into_iter()
            .map(|one| one.message)
            .collect();
        assert_eq!(messages, [expected]);
    }
}

#[test]
fn breaches_are_in_order_and_keep_the_entry_as_written() {
    let rules = Rules {
        allow_imports: Some(Vec::new()),
        ..banning("os.* for")
    };
    let found = breaches(
        PYTHON,
        &rules,
        "--- b.py\nimport os\n--- a.py\n\nfor i in x: pass",
    );
    let found: Vec<_> = found
        .iter()
        .map(|one| (&*one.file, one.line, &*one.rule))
        .collect();
    assert_eq!(
        found,
        [
            ("a.py", 2, "for"),
            ("b.py", 1, "allow_imports"),
            ("b.py", 1, "os.*")
        ]
    );
}

#[test]
fn an_entry_that_cannot_match_is_told_what_to_be() {
    for entry in list(
        "sorted .sort java.util.* std::sort ::printf <map> string.h bits/stdc++.h println! for",
    ) {
        assert_eq!(Rules::check_entry(&entry), Ok(()));
    }
    for (entry, advice) in [
        ("sorted()", r#"write "sorted""#),
        (".sort()", r#"write ".sort""#),
        ("import heapq", r#"write "heapq""#),
        ("import java.util.*;", r#"write "java.util.*""#),
        ("from heapq import merge", r#"write "heapq.merge""#),
        ("#include <map>", r#"write "<map>""#),
        ("std::map<int, int>", r#"write "std::map""#),
        ("a, b", r#"write "a", "b""#),
        ("", "one in each string"),
        ("*", "one in each string"),
        ("sort*", "one in each string"),
        ("for loops", "one in each string"),
    ] {
        let error = Rules::check_entry(entry).unwrap_err();
        assert!(error.contains(advice), "{error}");
    }
}

#[test]
fn code_that_is_cut_anywhere_is_read() {
    let program = "#define S(é) R\"x(\n#if 0\nimport a.b as c; use a::{self, b::*}; class A<T> extends A { \
                   def f(x, *y): '\\é' /* int (*g)(int) = a->b::c<d>(1); m!(x.y::<z>()) \"\\";
    let rules = Rules {
        allow_imports: Some(Vec::new()),
        ..banning("a .b <c> y!")
    };
    for vocabulary in crate::languages::BUILT_IN
        .iter()
        .map(|own| own.vocabulary())
    {
        for (at, _) in program.char_indices() {
            breaches(vocabulary, &rules, &program[..at]);
            breaches(vocabulary, &rules, &program[at..]);
        }
    }
}

#[test]
fn deep_nesting_and_long_chains_hide_nothing() {
    let times = |text: &str| text.repeat(20_000);
    let blocks = format!("{} a.sort(); {}", times("{ x; "), times("}"));
    let chain = format!("a{}.sort();", times(".b()"));
    for (vocabulary, program) in [
        (
            PYTHON,
            format!("{}a.sort(){}", times("(lambda: "), times(")")),
        ),
        (PYTHON, chain.clone()),
        (JAVA, format!("class A {{ void f() {blocks} }}")),
        (JAVA, format!("class A {{ void f() {{ {chain} }} }}")),
        (CPP, format!("void f() {blocks}")),
        (RUST, format!("fn f() {blocks}")),
        (RUST, format!("fn f() {{ m!{blocks} }}")),
        (
            RUST,
            format!("fn f() {{ {} a.sort(); }}", times("let a = a;")),
        ),
    ] {
        assert_eq!(
            breaches(vocabulary, &banning("sort"), &program).len(),
            1,
            "{}",
            &program[..40]
        );
    }
}

#[test]
fn a_file_that_takes_too_much_work_is_named() {
    let text = (0..3000)
        .map(|n| format!("from m{n} import *\nx{n}()\n"))
        .collect();
    let files = [Source {
        name: "a.py".into(),
        text,
    }];
    assert_eq!(
        banning("x").breaches(PYTHON, &files, &[], false),
        Err("a.py".into())
    );
}

#[test]
fn a_main_block_is_doubtful_where_the_staffs_code_calls_the_students() {
    let files = [Source {
        name: "a.py".into(),
        text: "sorted(a)\nif __name__ == '__main__':\n    sorted(a)\n".into(),
    }];
    for is_called in [false, true] {
        let found = banning("sorted")
            .breaches(PYTHON, &files, &[], is_called)
            .unwrap();
        let doubts = Vec::from_iter(found.iter().map(|breach| breach.is_doubtful));
        assert_eq!(doubts, [false, is_called]);
    }
}

#[test]
fn the_reference_describes_every_capture_of_every_query() {
    let reference = include_str!("uses/mod.rs");
    for vocabulary in crate::languages::BUILT_IN
        .iter()
        .map(|own| own.vocabulary())
    {
        for name in vocabulary.compiled_query().capture_names() {
            assert!(
                name.starts_with('_') || reference.contains(&format!("`@{name}`")),
                "{name}"
            );
        }
    }
}
