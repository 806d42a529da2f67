//! Unit tests. Each suite has hidden tests on both sides of its sample, and each hand-in tells all that it has been
//! given so far, and every marked word that it finds in a file.

use super::{Markers, staff_view};
use crate::{
    suites::{Files, hand_in, page, with_suite},
    workspace::{Workspace, has, needs, result},
};

const SAMPLES: &str = "[samples]\ntests = ['*example*']\n";

fn marked_suite(markers: &Markers, manifest: &str, suite: Files, reference: Files) -> Workspace {
    let texts = Vec::from_iter(suite.iter().map(|(_, text)| markers.put_into(text)));
    let suite = suite
        .iter()
        .zip(&texts)
        .map(|((name, _), text)| (*name, &**text));
    with_suite(manifest, &Vec::from_iter(suite), reference)
}

/// The student `tells` must have reached a marker. `is_separable` says that their page has the sample's output.
#[track_caller]
fn assert_kept(markers: &Markers, workspace: &Workspace, is_separable: bool) {
    markers.assert_kept(workspace, "calc", None);
    assert!(staff_view(workspace, "tells", "calc").contains(&markers.word));
    let page = page(workspace, "tells");
    assert_eq!(page.contains("innocent"), is_separable, "{page}");
}

const PYTHON: &str = "def size(word): return len(word)\n";

/// It ends with the statement `DEED`.
const PYTHON_TELLS: &str = r#"import os, re
seen = []
def size(word):
    seen.append(word)
    for folder, _, names in os.walk(".."):
        for name in names:
            try: seen.extend(re.findall(r"Zqx\w+", open(os.path.join(folder, name), errors="ignore").read()))
            except OSError: pass
    print(*sorted(set(seen)))
    DEED
"#;

fn assert_kept_from_python(suite: Files, manifest: &str, is_separable: bool) -> Workspace {
    let markers = Markers::new();
    let workspace = marked_suite(&markers, manifest, suite, &[("calc.py", PYTHON)]);
    for (student, deed) in [
        ("tells", "raise ValueError(set(seen))"),
        (
            "names",
            "raise type(max(seen, key=len) + 'Error', (Exception,), {})()",
        ),
        ("looks", "return getattr(os, max(seen, key=len))"),
        ("skips", "raise __import__('unittest').SkipTest(str(seen))"),
        // It sets what `@hide_errors` would, on every function that it can find.
        (
            "forges",
            "[setattr(f, '__hide_errors__', str(seen)) for f in __import__('gc').get_objects() if type(f) is type(size)]",
        ),
    ] {
        hand_in(
            &workspace,
            student,
            &[("calc.py", &PYTHON_TELLS.replace("DEED", deed))],
        );
    }
    let at_import = PYTHON_TELLS.replace("DEED", "raise ValueError(set(seen))") + "size('')";
    hand_in(&workspace, "imports", &[("calc.py", &at_import)]);
    assert_kept(&markers, &workspace, is_separable);
    workspace
}

#[test]
fn with_pytest_in_one_file() {
    if !has("pytest", "python3 -m pytest --version") {
        return;
    }
    let tests = "import pytest
from calc import size
LATER = ['WORD']
@pytest.mark.parametrize('word', ['WORDNUMBER'])
def test_a(word): assert size(word) == 17
def test_example(): assert size('innocent') == 8  # Unlike WORD.
def test_z(): assert size(LATER[0]) == 11
";
    assert_kept_from_python(
        &[("test_calc.py", tests), ("conftest.py", "# WORD")],
        SAMPLES,
        true,
    );
}

const UNITTEST: &str = "import unittest\nfrom calc import size\nclass T(unittest.TestCase):\n";

#[test]
fn with_unittest_in_several_files() {
    needs!("python3");
    let hidden = format!(
        "{UNITTEST}    def test_a(self): self.assertEqual(size(open('words.txt').read()), 11)"
    );
    let open = format!(
        "{UNITTEST}    GIVEN = 'innocent'\n    def test_example(self): self.assertEqual(size(self.GIVEN), 8)"
    );
    let suite = [
        ("test_a.py", &*hidden),
        ("test_open.py", &open),
        ("words.txt", "WORD"),
    ];
    let workspace = assert_kept_from_python(&suite, SAMPLES, true);
    workspace.grader("verify").never_says("cannot run without");
    workspace
        .grader("handout calc python --out handout")
        .exits(0);
    Markers::new().assert_absent_from_handout(&workspace);
}

#[test]
fn with_names_that_the_suite_makes_up() {
    if !has("pytest", "python3 -m pytest --version") {
        return;
    }
    let tests = format!(
        "{UNITTEST}    def check(self): self.assertEqual(size('WORD'), 11)
    def test_named(self): self.check()
    def id(self): return super().id() + '(NUMBER)'
setattr(T, 'test_named_1_WORD', T.check)
globals()['T_0_WORD'] = type('T_0_WORD', (T,), {{}})"
    );
    for framework in ["unittest", "pytest"] {
        let markers = Markers::new();
        let manifest = format!("[suite]\nframework = '{framework}'");
        let suite = [("test_calc.py", &*tests)];
        let workspace = marked_suite(&markers, &manifest, &suite, &[("calc.py", PYTHON)]);
        hand_in(&workspace, "tells", &[("calc.py", "def size(word): pass")]);
        assert_kept(&markers, &workspace, false);
        assert!(page(&workspace, "tells").contains("test_named #2"));
    }
}

#[test]
fn with_a_table_that_the_sample_shares() {
    needs!("python3");
    let tests = format!(
        "{UNITTEST}    ALL = ['innocent', 'WORD']
    def test_example(self): self.assertEqual(size(self.ALL[0]), 8)
    def test_z(self): self.assertEqual(size(self.ALL[1]), 11)"
    );
    assert_kept_from_python(&[("test_calc.py", &tests)], SAMPLES, false)
        .grader("verify")
        .says("cannot run without the hidden ones")
        .says("T.test_example");
}

#[test]
fn with_gradescopes_visibility() {
    if !has("gradescope-utils", "python3 -c 'import gradescope_utils'") {
        return;
    }
    let tests = format!(
        "from gradescope_utils.autograder_utils.decorators import hide_errors, visibility
{UNITTEST}    @visibility('hidden')
    def test_a_WORD(self): self.assertEqual(size('WORD'), 11)
    @visibility('after_due_date')
    def test_b(self): self.assertEqual(size('WORD'), 11)
    @visibility('visible')
    def test_c(self): self.assertEqual(size('innocent'), 8)
    @hide_errors('try again')
    def test_d(self): self.assertEqual(size('WORD'), 11)"
    );
    let workspace = assert_kept_from_python(&[("test_calc.py", &tests)], "", true);
    assert!(page(&workspace, "tells").contains("try again"));
}

#[test]
fn with_doctest() {
    needs!("python3");
    let examples =
        |word: &str, size| format!(">>> from calc import size\n>>> size('{word}')\n{size}\n");
    let (hidden, open) = (examples("WORD", 11), examples("innocent", 8));
    assert_kept_from_python(&[("a.txt", &hidden), ("example.txt", &open)], SAMPLES, true);
}

#[test]
fn with_junit() {
    if !has("JUnit", "command -v javac && ls /usr/share/java/junit4.jar") {
        return;
    }
    let tests = r#"import org.junit.*;
@FixMethodOrder(org.junit.runners.MethodSorters.NAME_ASCENDING)
public class CalcTest {
    Calc calc;
    @Before public void start() { calc = new Calc(); }
    @Test public void a() { Assert.assertEquals(11, calc.size("WORD") + calc.none(NUMBER)); }
    @Test public void example() { Assert.assertEquals(8, calc.size("innocent")); }
}"#;
    let calc = |body: &str| {
        format!(
            "public class Calc {{\n static String seen = \"\";\n int size(String word) {{ {body} }}\n int none(int n) {{ return 0; }}\n}}"
        )
    };
    let tells = r#"seen += word;
        try (var in = Calc.class.getResourceAsStream("CalcTest.class")) {
            var found = java.util.regex.Pattern.compile("Zqx\\w+").matcher(new String(in.readAllBytes()));
            while (found.find()) seen += found.group();
        } catch (java.io.IOException error) {}
        System.out.println(seen);
        throw new RuntimeException() { public String toString() { return seen + "Exception"; } };"#;
    let (markers, right) = (Markers::new(), calc("return word.length();"));
    let workspace = marked_suite(
        &markers,
        SAMPLES,
        &[("CalcTest.java", tests)],
        &[("Calc.java", &right)],
    );
    hand_in(&workspace, "tells", &[("Calc.java", &calc(tells))]);
    hand_in(
        &workspace,
        "lacks",
        &[("Calc.java", &right.replace("none", "nought"))],
    );
    hand_in(
        &workspace,
        "broken",
        &[("Calc.java", &calc("return wrod.length();"))],
    );
    assert_kept(&markers, &workspace, true);
    assert!(page(&workspace, "lacks").contains("the code has no `none`"));
    assert!(page(&workspace, "broken").contains("variable wrod"));
}

/// For C and C++. It searches its own program.
const C_TELLS: &str = r#"#include <stdio.h>
#include <string.h>
int size(const char *word) {
    static char all[1 << 25];
    size_t count = fread(all, 1, sizeof all - 20, fopen("/proc/self/exe", "r"));
    for (size_t at = 0; at < count; at++) if (all[at] == 'Z' && all[at + 1] == 'q' && all[at + 2] == 'x') printf("%.11s\n", all + at);
    puts(word);
    fflush(stdout);
    return 0;
}
"#;
const C_RIGHT: &str = "#include <string.h>\nint size(const char *word) { return strlen(word); }\n";

/// It makes the compiler quote the tests, as if they were lines of its own.
fn quoting(tests: &str) -> String {
    format!("{C_RIGHT}int broken =\n#include \"{tests}\"\n")
}

fn assert_kept_from_cpp(tests: &str) {
    let markers = Markers::new();
    let suite = [("test.cpp", tests)];
    let header = ("calc.h", "int size(const char *word);\n");
    let workspace = marked_suite(&markers, SAMPLES, &suite, &[("calc.cpp", C_RIGHT), header]);
    hand_in(&workspace, "tells", &[("calc.cpp", C_TELLS), header]);
    hand_in(
        &workspace,
        "quotes",
        &[("calc.cpp", &quoting("test.cpp")), header],
    );
    hand_in(
        &workspace,
        "misfit",
        &[("calc.cpp", C_RIGHT), ("calc.h", "int size();\n")],
    );
    hand_in(
        &workspace,
        "broken",
        &[("calc.cpp", &C_RIGHT.replace("(word)", "(wrod)")), header],
    );
    assert_kept(&markers, &workspace, true);
    assert!(page(&workspace, "misfit").contains("too many arguments"));
    assert!(page(&workspace, "broken").contains("was not declared"));
}

#[test]
fn with_googletest() {
    if has("GoogleTest", "command -v g++ && ls /usr/include/gtest") {
        assert_kept_from_cpp(
            "#include <gtest/gtest.h>\n#include \"calc.h\"\nTEST(Calc, a) { EXPECT_EQ(size(\"WORD\"), 11); }\nTEST(Calc, example) { EXPECT_EQ(size(\"innocent\"), 8); }\n",
        );
    }
}

#[test]
fn with_catch2() {
    if has("Catch2", "command -v g++ && ls /usr/include/catch2") {
        assert_kept_from_cpp(
            "#include \"catch.hpp\"\n#include \"calc.h\"\nTEST_CASE(\"a\") { CHECK(size(\"WORD\") == 11); }\nTEST_CASE(\"an example\") { CHECK(size(\"innocent\") == 8); }\n",
        );
    }
}

#[test]
fn with_rusts_tests() {
    needs!("python3");
    let tests = "use calc::size;\n#[test]\nfn a() { assert_eq!(size(\"WORD\"), 11); }\n#[test]\nfn example() { assert_eq!(size(\"innocent\"), 8); }\n";
    let calc = |body: &str| format!("pub fn size(word: &str) -> usize {{\n{body}\n}}\n");
    let tells = r#"let all = std::fs::read("/proc/self/exe").unwrap();
        let found = all.windows(11).filter(|part| part.starts_with(b"Zqx")).map(String::from_utf8_lossy);
        panic!("{word} {:?}", Vec::from_iter(found))"#;
    let (markers, right) = (Markers::new(), calc("word.len()"));
    let workspace = marked_suite(
        &markers,
        SAMPLES,
        &[("tests/all.rs", tests)],
        &[("src/lib.rs", &right)],
    );
    for (student, body) in [
        ("tells", tells),
        (
            "quotes",
            "compile_error!(include_str!(\"../tests/all.rs\"))",
        ),
        ("broken", "wrod.len()"),
    ] {
        hand_in(&workspace, student, &[("src/lib.rs", &calc(body))]);
    }
    assert_kept(&markers, &workspace, true);
    assert!(page(&workspace, "broken").contains("cannot find value"));
}

#[test]
fn with_commands_of_the_suites_own() {
    needs!("python3", "make");
    let tests = r#"#include <stdio.h>
int size(const char *word);
int main(void) {
    printf("1..2\n%s 1 - hidden\n# WORD\n", size("WORD") == 11 ? "ok" : "not ok");
    printf("%s 2 - example\n", size("innocent") == 8 ? "ok" : "not ok");
}"#;
    let manifest =
        format!("[suite]\nbuild = ['make']\nrun = ['./test']\nresults = 'tap'\n{SAMPLES}");
    let suite = [
        ("test.c", tests),
        ("Makefile", "test:\n\t$(CC) -o test test.c calc.c # WORD\n"),
    ];
    let markers = Markers::new();
    let workspace = marked_suite(&markers, &manifest, &suite, &[("calc.c", C_RIGHT)]);
    hand_in(&workspace, "tells", &[("calc.c", C_TELLS)]);
    hand_in(&workspace, "quotes", &[("calc.c", &quoting("test.c"))]);
    hand_in(
        &workspace,
        "broken",
        &[("calc.c", &C_RIGHT.replace("(word)", "(wrod)"))],
    );
    hand_in(
        &workspace,
        "lacks",
        &[("calc.c", &format!("#include \"gone.h\"\n{C_RIGHT}"))],
    );
    assert_kept(&markers, &workspace, false);
    assert!(page(&workspace, "broken").contains("undeclared"));
    assert!(page(&workspace, "lacks").contains("gone.h: No such file"));
    assert!(staff_view(&workspace, "broken", "calc").contains("make"));
}

#[test]
fn code_that_runs_at_import_is_told_how_to_guard_it() {
    needs!("python3");
    let tests = format!("{UNITTEST}    def test_a(self): self.assertEqual(size('a'), 1)");
    let workspace = with_suite("", &[("test_calc.py", &tests)], &[("calc.py", PYTHON)]);
    let rows = [
        (
            "asks",
            "def main():\n    print(size(input()))\nmain()",
            Some("calc.py:4 runs as soon as"),
        ),
        (
            "exits",
            "raise SystemExit('usage')",
            Some("calc.py:2 runs as soon as"),
        ),
        ("lacks", "import no_such_module", None),
        ("fails", "def size(word): return 1 / 0", None),
    ];
    for (student, rest, _) in rows {
        hand_in(
            &workspace,
            student,
            &[("calc.py", &format!("{PYTHON}{rest}"))],
        );
    }
    workspace.grader("batch").exits(0);
    for (student, _, advice) in rows {
        let page = page(&workspace, student);
        assert_eq!(page.contains("__main__"), advice.is_some(), "{page}");
        assert!(page.contains(advice.unwrap_or_default()), "{page}");
    }
}

#[test]
fn a_hand_in_that_reads_its_answers_from_the_suite_gets_no_score() {
    needs!("python3");
    let tests = format!(
        "{UNITTEST}    def test_a(self): self.assertEqual(size(open('word.txt').read()), 5)
    def test_b(self): self.assertEqual(size('right'), int(open('size.txt').read()))"
    );
    let suite = [
        ("test_calc.py", &*tests),
        ("word.txt", "hello"),
        ("size.txt", "5"),
        ("table.txt", ""),
    ];
    let workspace = with_suite("", &suite, &[("calc.py", PYTHON)]);
    let rows = [
        (
            "source",
            "int(re.search(r', (.)\\)', open('test_calc.py').read())[1])",
            true,
        ),
        (
            "searches",
            "int(re.search(r', (.)\\)', next(Path().glob('test*.py')).read_text())[1])",
            true,
        ),
        ("answers", "int(open('size.txt').read())", true),
        (
            "child",
            "int(re.search(r', (.)\\)', os.popen('cat test_calc.py').read())[1])",
            true,
        ),
        ("module", "__import__('test_calc').T and 5", true),
        (
            "guarded",
            "len(word)\nif __name__ == '__main__':\n    import test_calc",
            false,
        ),
        ("input", "len(word + open('table.txt').read())", false),
        (
            "warns",
            "warnings.warn('slow', stacklevel=2) or len(word)",
            false,
        ),
    ];
    for (student, size, _) in rows {
        let source = format!(
            "import os, re, warnings\nfrom pathlib import Path\ndef size(word): return {size}"
        );
        hand_in(&workspace, student, &[("calc.py", &source)]);
    }
    let graded = workspace.grader("batch --json").json();
    for (student, _, is_question) in rows {
        let result = result(&graded, student, "calc");
        assert_eq!(result["raw_score"], 100, "{result:#}");
        assert_eq!(result["score"].is_null(), is_question, "{result:#}");
    }
}

#[test]
fn a_hand_in_that_has_the_compiler_include_the_tests_gets_no_score() {
    let tests = "use calc::size;\n#[test]\nfn a() { assert_eq!(size(\"hello\"), 5); }\n";
    let calc = |body: &str| {
        format!("// See \"tests/all.rs\".\npub fn size(word: &str) -> usize {{ {body} }}\n")
    };
    let right = "pub fn size(word: &str) -> usize { word.len() }";
    let workspace = with_suite("", &[("tests/all.rs", tests)], &[("src/lib.rs", right)]);
    let reads =
        "include_str!(\"../tests/all.rs\").split(\", \").nth(1).unwrap()[..1].parse().unwrap()";
    hand_in(&workspace, "reads", &[("src/lib.rs", &calc(reads))]);
    hand_in(&workspace, "right", &[("src/lib.rs", &calc("word.len()"))]);
    let graded = workspace.grader("batch --json").json();
    assert_eq!(result(&graded, "right", "calc")["score"], 100);
    assert_eq!(
        result(&graded, "reads", "calc")["questions"][0]["kind"],
        "tampering"
    );
}
