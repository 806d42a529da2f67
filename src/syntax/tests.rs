//! Tests of what is read from source code in each built-in language.

use super::*;

fn names(grammar: &'static Grammar, text: &str) -> Vec<String> {
    let outline = Outline::parse(grammar, text);
    outline
        .types
        .iter()
        .map(|declared| {
            [&declared.scopes[..], std::slice::from_ref(&declared.name)]
                .concat()
                .join(".")
        })
        .collect()
}

#[test]
fn comments_strings_and_forward_declarations_declare_nothing() {
    let java = "// class A {\n/* class B { */ class C { char q = '\"'; String s = \"class D {\"; static class E {} }";
    assert_eq!(
        names(&crate::languages::java::syntax::GRAMMAR, java),
        ["C", "C.E"]
    );
    assert_eq!(
        names(
            &crate::languages::cpp::syntax::GRAMMAR,
            "class A; template <class T> struct B {}; namespace n { class C : B<int> {}; }"
        ),
        ["B", "n.C"]
    );
    assert_eq!(
        names(
            &crate::languages::python::syntax::GRAMMAR,
            "'''\nclass A:\n'''\n# class B\nclass C(object):\n  x = {}"
        ),
        ["C"]
    );
    assert_eq!(
        names(
            &crate::languages::rust::syntax::GRAMMAR,
            "fn f<'a>(x: &'a str) { let c = '{'; } pub struct A;"
        ),
        ["A"]
    );
}

#[test]
fn a_java_main_knows_its_class_and_package() {
    let outline = Outline::parse(
        &crate::languages::java::syntax::GRAMMAR,
        "package a.b; class U {} public final class M { static void main(String[] a) {} }",
    );
    assert_eq!(outline.package, ["a", "b"]);
    assert_eq!(outline.mains[0].scopes, ["M"]);
    assert_eq!(
        outline
            .types
            .iter()
            .map(|declared| declared.is_public)
            .collect::<Vec<_>>(),
        [false, true]
    );
}

#[test]
fn broken_code_and_macros_leave_the_declarations_in_their_places() {
    assert_eq!(
        names(
            &crate::languages::java::syntax::GRAMMAR,
            "public class A { int f( { return 1 } } class B { void g() {"
        ),
        ["A", "B"]
    );
    assert_eq!(
        names(
            &crate::languages::python::syntax::GRAMMAR,
            "def f(:\n  pass\nclass A\n  def g(self): pass"
        ),
        ["A"]
    );
    assert_eq!(
        names(
            &crate::languages::rust::syntax::GRAMMAR,
            "fn f() { let = ; } struct A { x: }"
        ),
        ["A"]
    );
    let cpp = "#define FOR(i) for (;;)\nnamespace a::b { struct A { void f() { FOR(i) FOR(j) x++; FOR(k) { } } };\nclass B { }; }";
    assert_eq!(
        names(&crate::languages::cpp::syntax::GRAMMAR, cpp),
        ["a::b.A", "a::b.B"]
    );
    for main in [
        "main() {}",
        "signed main() {}",
        "int32_t main(void) { return 0",
        "auto main() -> int {}",
    ] {
        assert_eq!(
            [
                &crate::languages::c::syntax::GRAMMAR,
                &crate::languages::cpp::syntax::GRAMMAR
            ]
            .map(|grammar| Outline::parse(grammar, main).mains.len()),
            [1, 1],
            "{main}"
        );
    }
}

#[test]
fn imports_are_found_in_each_language() {
    let imports = |grammar, text| Vec::from_iter(Outline::parse(grammar, text).imports).join(" ");
    assert_eq!(
        imports(
            &crate::languages::python::syntax::GRAMMAR,
            "import a.b as z, c\nfrom d import y\nfrom . import e\n# import x\ndef f():\n  import g"
        ),
        "a b c d e g"
    );
    assert_eq!(
        imports(
            &crate::languages::c::syntax::GRAMMAR,
            "#include <sys/a.h>\n// #include \"x.h\"\n#ifdef X\n# include \"../b.h\"\n#endif"
        ),
        "a.h b.h"
    );
    assert_eq!(
        imports(&crate::languages::rust::syntax::GRAMMAR, "mod a; mod x {}"),
        "a"
    );
}

#[test]
fn the_parts_of_strings_are_found_and_comments_are_not() {
    for (grammar, text, quoted) in [
        (
            &crate::languages::python::syntax::GRAMMAR,
            "'See x.py'\nopen(f'data/{n}.txt') # 'y.py'\nrun('sh go.sh')",
            ".txt|data|go.sh|sh go.sh",
        ),
        (
            &crate::languages::c::syntax::GRAMMAR,
            "#define F \"a.txt\"\n// \"b.txt\"",
            "a.txt",
        ),
        (
            &crate::languages::java::syntax::GRAMMAR,
            "class A { String b = \"/c.d\"; }",
            "c.d",
        ),
        (
            &crate::languages::rust::syntax::GRAMMAR,
            "fn f() { include_str!(\"../w\") }",
            "..|w",
        ),
    ] {
        let found = Vec::from_iter(Outline::parse(grammar, text).quoted);
        assert_eq!(found.join("|"), quoted);
    }
}

#[test]
fn only_what_the_linker_sees_is_linked() {
    let text = "int f(int); static int g() { int x; } char *h() {} extern int y; int z[3] = {1}, *w; int &A::m() {} struct B { void n() {} };";
    let outline = Outline::parse(&crate::languages::cpp::syntax::GRAMMAR, text);
    assert_eq!(Vec::from_iter(outline.linked_functions), ["A::m", "h"]);
    assert_eq!(Vec::from_iter(outline.linked_variables), ["w", "z"]);
    assert_eq!(Vec::from_iter(outline.functions), ["f", "g", "h", "m", "n"]);
}

#[test]
fn a_python_file_runs_if_it_does_more_than_define() {
    let table = [
        ("'Doc'\nimport a\nx = dict()\ndef f(): print(1)", false),
        ("print(1)", true),
        ("if __name__ == '__main__':\n  pass", true),
    ];
    for (text, runs) in table {
        assert_eq!(
            Outline::parse(&crate::languages::python::syntax::GRAMMAR, text).runs,
            runs,
            "{text}"
        );
    }
    assert!(
        Outline::parse(&crate::languages::python::syntax::GRAMMAR, "print 'a'").is_obsolete
            && !Outline::parse(&crate::languages::python::syntax::GRAMMAR, "print ('a')")
                .is_obsolete
    );
}

#[test]
fn endless_nesting_is_no_danger() {
    for grammar in [
        &crate::languages::java::syntax::GRAMMAR,
        &crate::languages::python::syntax::GRAMMAR,
        &crate::languages::cpp::syntax::GRAMMAR,
        &crate::languages::c::syntax::GRAMMAR,
        &crate::languages::rust::syntax::GRAMMAR,
    ] {
        assert!(Outline::parse(grammar, &"f({[".repeat(5_000)).has_errors);
    }
}

#[test]
fn each_query_compiles_and_uses_only_known_captures() {
    for grammar in crate::languages::BUILT_IN
        .iter()
        .map(|language| language.grammar())
    {
        for name in grammar.structure.compiled(grammar).capture_names() {
            assert!(
                name.starts_with('_') || Capture::named(name).is_some(),
                "@{name} in {grammar:?}"
            );
        }
        assert!(
            grammar
                .highlights
                .compiled(grammar)
                .capture_names()
                .contains(&"comment")
        );
    }
}
