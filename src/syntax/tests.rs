use super::*;

fn names(grammar: Grammar, text: &str) -> Vec<String> {
    let outline = Outline::of(grammar, text);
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
    assert_eq!(names(Grammar::Java, java), ["C", "C.E"]);
    assert_eq!(
        names(
            Grammar::Cpp,
            "class A; template <class T> struct B {}; namespace n { class C : B<int> {}; }"
        ),
        ["B", "n.C"]
    );
    assert_eq!(
        names(
            Grammar::Python,
            "'''\nclass A:\n'''\n# class B\nclass C(object):\n  x = {}"
        ),
        ["C"]
    );
    assert_eq!(
        names(
            Grammar::Rust,
            "fn f<'a>(x: &'a str) { let c = '{'; } pub struct A;"
        ),
        ["A"]
    );
}

#[test]
fn a_java_main_knows_its_class_and_package() {
    let outline = Outline::of(
        Grammar::Java,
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
            Grammar::Java,
            "public class A { int f( { return 1 } } class B { void g() {"
        ),
        ["A", "B"]
    );
    assert_eq!(
        names(
            Grammar::Python,
            "def f(:\n  pass\nclass A\n  def g(self): pass"
        ),
        ["A"]
    );
    assert_eq!(
        names(Grammar::Rust, "fn f() { let = ; } struct A { x: }"),
        ["A"]
    );
    let cpp = "#define FOR(i) for (;;)\nnamespace a::b { struct A { void f() { FOR(i) FOR(j) x++; FOR(k) { } } };\nclass B { }; }";
    assert_eq!(names(Grammar::Cpp, cpp), ["a::b.A", "a::b.B"]);
    for main in [
        "main() {}",
        "signed main() {}",
        "int32_t main(void) { return 0",
        "auto main() -> int {}",
    ] {
        assert_eq!(
            [Grammar::C, Grammar::Cpp].map(|grammar| Outline::of(grammar, main).mains.len()),
            [1, 1],
            "{main}"
        );
    }
}

#[test]
fn imports_are_found_in_each_language() {
    let imports = |grammar, text| Vec::from_iter(Outline::of(grammar, text).imports).join(" ");
    assert_eq!(
        imports(
            Grammar::Python,
            "import a.b as z, c\nfrom d import y\nfrom . import e\n# import x\ndef f():\n  import g"
        ),
        "a b c d e g"
    );
    assert_eq!(
        imports(
            Grammar::C,
            "#include <sys/a.h>\n// #include \"x.h\"\n#ifdef X\n# include \"../b.h\"\n#endif"
        ),
        "a.h b.h"
    );
    assert_eq!(imports(Grammar::Rust, "mod a; mod x {}"), "a mod");
}

#[test]
fn the_parts_of_strings_are_found_and_comments_are_not() {
    for (grammar, text, quoted) in [
        (
            Grammar::Python,
            "'See x.py'\nopen(f'data/{n}.txt') # 'y.py'\nrun('sh go.sh')",
            ".txt|data|go.sh|sh go.sh",
        ),
        (Grammar::C, "#define F \"a.txt\"\n// \"b.txt\"", "a.txt"),
        (Grammar::Java, "class A { String b = \"/c.d\"; }", "c.d"),
        (Grammar::Rust, "fn f() { include_str!(\"../w\") }", "..|w"),
    ] {
        let found = Vec::from_iter(Outline::of(grammar, text).quoted);
        assert_eq!(found.join("|"), quoted);
    }
}

#[test]
fn only_what_the_linker_sees_is_linked() {
    let text = "int f(int); static int g() { int x; } char *h() {} extern int y; int z[3] = {1}, *w; int &A::m() {} struct B { void n() {} };";
    let outline = Outline::of(Grammar::Cpp, text);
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
        assert_eq!(Outline::of(Grammar::Python, text).runs, runs, "{text}");
    }
    assert!(
        Outline::of(Grammar::Python, "print 'a'").is_python2
            && !Outline::of(Grammar::Python, "print ('a')").is_python2
    );
}

#[test]
fn endless_nesting_is_no_danger() {
    for grammar in [
        Grammar::Java,
        Grammar::Python,
        Grammar::Cpp,
        Grammar::C,
        Grammar::Rust,
    ] {
        assert!(Outline::of(grammar, &"f({[".repeat(5_000)).has_errors);
    }
}
