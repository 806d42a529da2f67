//! Which files are chosen for which problem. Nothing is built or run here.

use crate::{
    Workspace,
    cache::write_file,
    grading::selector_for,
    model::Program,
    submission::{HandIn, Named, Proof, Work, read_one},
};

type Files<'f> = &'f [(&'f str, &'f str)];

const C_MAIN: &str = "int main() { int a, b; scanf(\"%d %d\", &a, &b); printf(\"%d\", a + b); }";
const C_OTHER: &str = "int main() { int a, b; scanf(\"%d %d\", &a, &b); printf(\"%d\", a * b); }";
const C_CALLER: &str = "#include \"add.h\"\nint main() { scanf(\"\"); return add(1, 2); }";
const C_HEADER: &str = "int add(int, int);";
const C_ADD: &str = "#include \"add.h\"\nint add(int a, int b) { return a + b; }";
const C_OLD_ADD: &str = "#include \"add.h\"\nint add(int a, int b) { return a - b; }";
const PY_MAIN: &str = "print(sum(map(int, input().split())))";
const PY_OTHER: &str = "print(max(map(int, input().split())))";
const PY_CALLER: &str = "from util import add\nprint(add(*map(int, input().split())))";
const PY_ADD: &str = "def add(a, b): return a + b";
const PY_OLD_ADD: &str = "def add(a, b): return a - b";
const JAVA_CALC: &str = "class Calc { int add(int a, int b) { return Util.add(a, b); } }";
const JAVA_UTIL: &str = "class Util { static int add(int a, int b) { return a + b; } }";
const JAVA_OLD_UTIL: &str = "class Util { static int add(int a, int b) { return a - b; } }";

const SUM: Files = &[
    ("problems/sum/tier1/a.in", "1 2"),
    ("problems/sum/tier1/a.ans", "3"),
];
const PRODUCT: Files = &[
    ("problems/product/tier1/a.in", "1 2"),
    ("problems/product/tier1/a.ans", "2"),
];
const CALC_CLASS: Files = &[
    (
        "problems/adder/problem.toml",
        "[interface]\nclass = 'Calc'\nmethods = ['int add(int a, int b)']",
    ),
    ("problems/adder/tier1/a.in", "add 1 2"),
    ("problems/adder/tier1/a.ans", "3"),
];
const CALC_SUITE: Files = &[
    (
        "problems/calc/suite/test_calc.py",
        "import unittest, calc\nclass T(unittest.TestCase):\n  def test_add(self): calc.add(1, 2)",
    ),
    ("problems/calc/solutions/reference/calc.py", PY_ADD),
];

/// A workspace, and the hand-ins that are tried in it.
struct Course {
    folder: tempfile::TempDir,
    workspace: Workspace,
}

fn names(program: &Program) -> String {
    let sources = program.files.iter().map(|file| file.name.clone());
    let data = program.data.iter().map(|file| format!("+{}", file.name));
    Vec::from_iter(sources.chain(data)).join(" ")
}

/// A program is its files' names, with `+` before data. `|` separates programs that running must choose between, of
/// which the unlikely are in parentheses. `?` marks a score that needs more than a build, and `!` points that may not
/// be the student's.
fn described(work: &Work) -> String {
    match work {
        Work::Program(program) => names(program),
        Work::Choice(choice) => {
            let starts = choice.starts.iter().map(|start| {
                let conditions = start
                    .conditions
                    .iter()
                    .filter(|own| own.proof != Proof::Build);
                let mark = "?".repeat(conditions.count().min(1))
                    + if start.borrowed.is_some() { "!" } else { "" };
                match start.is_likely {
                    true => format!("{}{mark}", names(&start.programs[0])),
                    false => format!("({}{mark})", names(&start.programs[0])),
                }
            });
            Vec::from_iter(starts).join(" | ")
        }
        Work::Outputs(_) => "outputs".into(),
        Work::Missing(_) => "missing".into(),
        Work::Unreadable(_) | Work::Doubtful(_) => "ask".into(),
    }
}

impl Course {
    fn with(parts: &[Files]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        for (name, text) in parts.concat() {
            write_file(&folder.path().join(name), text.as_bytes()).unwrap();
        }
        let workspace = Workspace::open(folder.path()).unwrap();
        Self { folder, workspace }
    }

    fn hand_in(&self, files: Files) -> HandIn {
        let folder = tempfile::tempdir_in(self.folder.path()).unwrap().keep();
        std::fs::create_dir(folder.join("s")).unwrap();
        for (name, text) in files {
            write_file(&folder.join("s").join(name), text.as_bytes()).unwrap();
        }
        read_one(&self.workspace.reader().unwrap(), &folder.join("s")).unwrap()
    }

    fn works(&self, files: Files, named: &[Named]) -> Vec<Work> {
        selector_for(&self.workspace).select_as_named(&self.hand_in(files), named)
    }

    /// Each row is a hand-in, and its work on each problem in the order of their names.
    #[track_caller]
    fn check(&self, rows: &[(Files, &str)]) {
        let mut misses = Vec::new();
        for (files, expected) in rows {
            let found = Vec::from_iter(self.works(files, &[]).iter().map(described)).join("; ");
            if found != *expected {
                let names = Vec::from_iter(files.iter().map(|(name, _)| name));
                misses.push(format!("{names:?}: `{found}`, not `{expected}`"));
            }
        }
        assert!(misses.is_empty(), "\n{}", misses.join("\n"));
    }
}

#[test]
fn a_file_goes_to_the_problem_that_it_names() {
    Course::with(&[PRODUCT, SUM]).check(&[
        (
            &[("HW1_Sum.sol.c", C_MAIN), ("product-1.c", C_OTHER)],
            "product-1.c; HW1_Sum.sol.c",
        ),
        (
            &[("sum/a.c", C_MAIN), ("product/src/b.c", C_OTHER)],
            "b.c; a.c",
        ),
        (&[("sum.c", C_MAIN), ("report.pdf", "")], "missing; sum.c"),
        (
            &[("sum.c", C_MAIN), ("hw2.c", C_OTHER)],
            "ask; hw2.c! | sum.c",
        ),
        (&[("sum_and_product.c", C_MAIN)], "ask; ask"),
        (
            &[("sum.c", C_MAIN), ("rest.RAR", "")],
            "ask; sum.c +rest.RAR?",
        ),
        (&[("sum.c", C_MAIN), ("product.docx", "")], "ask; sum.c"),
        (
            &[("sum.py", PY_MAIN), ("test_it.py", "import unittest, sum")],
            "missing; sum.py",
        ),
    ]);
}

#[test]
fn every_file_that_could_be_the_main_one_is_offered() {
    Course::with(&[SUM]).check(&[
        (
            &[("sum.c", C_OTHER), ("sum-1.c", C_MAIN)],
            "sum.c! | sum-1.c!",
        ),
        (
            &[("sum.c", C_MAIN), ("sum.py", PY_MAIN)],
            "sum.c! | sum.py!",
        ),
        (&[("sum.c", C_MAIN), ("backup/sum.c", C_MAIN)], "sum.c"),
        (&[("a.py", PY_MAIN), ("__init__.py", "")], "a.py"),
        (
            &[("a.py", PY_MAIN), ("test.py", PY_OTHER)],
            "a.py! | test.py!",
        ),
        (
            &[("a.py", PY_MAIN), ("test_a.py", "import a\nprint(a)")],
            "a.py | (test_a.py a.py!)",
        ),
        (
            &[("sum.py", PY_MAIN), ("main.py", "print('Hi')")],
            "sum.py | (main.py!)",
        ),
        (&[("util.c", "int one;"), ("work.7z", "")], "ask"),
        (&[(".work/main.c", C_MAIN)], "ask"),
    ]);
}

#[test]
fn the_samples_do_not_choose_between_versions_of_the_work() {
    let pair = |first, second| [(first, PY_OTHER), (second, PY_MAIN)];
    Course::with(&[SUM]).check(&[
        (&pair("sum.py", "old/sum.py"), "sum.py! | sum.py!"),
        (&pair("main.py", "old/main.py"), "main.py! | main.py!"),
        (&pair("v1/sum.py", "v2/sum.py"), "sum.py! | sum.py!"),
        (&pair("sum.py", "SumFinal.py"), "sum.py! | SumFinal.py!"),
        (&pair("hw1.py", "old.py"), "hw1.py! | old.py!"),
        (
            &[
                ("sum.py", PY_MAIN),
                ("lecture.py", "name = input()\ngreet(name)"),
            ],
            "sum.py | lecture.py!",
        ),
        (&pair("sum_v1.py", "sum_v2.py"), "sum_v1.py! | sum_v2.py!"),
        (&pair("sum_v2.py", "old/sum.py"), "sum_v2.py! | sum.py!"),
        (&pair("test.py", "sum.pyw"), "test.py +sum.pyw?"),
        (&pair("sum.py", "sum_final"), "sum.py +sum_final?"),
    ]);
}

#[test]
fn c_takes_what_is_included_and_what_links() {
    let (main, header) = (("m.c", C_CALLER), ("add.h", C_HEADER));
    let test = "#include \"add.h\"\nvoid check() { assert(add(1, 2) == 3); }";
    Course::with(&[SUM]).check(&[
        (
            &[main, header, ("add.c", C_ADD), ("test_add.c", test)],
            "m.c add.c add.h",
        ),
        (
            &[main, ("add-1.h", C_HEADER), ("add-1.c", C_ADD)],
            "m.c add-1.c add.h",
        ),
        (
            &[
                ("src/m.c", C_CALLER),
                ("include/add.h", C_HEADER),
                ("lib/add.c", C_ADD),
            ],
            "src/m.c lib/add.c add.h",
        ),
        (
            &[main, header, ("add.c", C_ADD), ("old/add.c", C_OLD_ADD)],
            "m.c add.c add.h?",
        ),
        (
            &[main, header, ("v1/add.c", C_OLD_ADD), ("v2/add.c", C_ADD)],
            "ask",
        ),
        (
            &[main, header, ("src/add.c", C_ADD), ("add_old.c", C_OLD_ADD)],
            "m.c add.h add_old.c?!",
        ),
        (&[("sum.c", C_MAIN), ("old.c", C_ADD)], "sum.c"),
        (
            &[
                main,
                header,
                (
                    "add.c",
                    &format!("{C_ADD}\n#ifdef TEST\nint main() {{}}\n#endif\n"),
                ),
            ],
            "m.c add.c add.h",
        ),
    ]);
}

#[test]
fn python_takes_what_is_imported_loaded_or_started() {
    let main = ("sum.py", PY_CALLER);
    Course::with(&[SUM]).check(&[
        (
            &[
                ("hw/sum.py", PY_CALLER),
                ("hw/util.py", PY_OLD_ADD),
                ("util.py", PY_ADD),
            ],
            "sum.py util.py?!",
        ),
        (&[main, ("util-1.py", PY_ADD)], "sum.py util.py"),
        (&[main, ("lib/util.py", PY_ADD)], "sum.py util.py"),
        (
            &[
                ("sum.py", "from lib import util\ninput()"),
                ("lib/util.py", PY_ADD),
            ],
            "sum.py lib/util.py",
        ),
        (
            &[main, ("v1/util.py", PY_OLD_ADD), ("v2/util.py", PY_ADD)],
            "ask",
        ),
        (
            &[
                ("sum.py", "input(); subprocess.run(['python3', 'job.py'])"),
                ("job.py", PY_ADD),
            ],
            "sum.py job.py",
        ),
        (
            &[
                ("sum.py", "importlib.import_module('plugins.' + input())"),
                ("plugins/a.py", PY_ADD),
            ],
            "sum.py plugins/a.py",
        ),
        (
            &[("sum.py", "print(input() == 'util')"), ("util.py", PY_ADD)],
            "sum.py",
        ),
        (
            &[("main.py", "print('Hi')"), (".venv/sum.py", PY_MAIN)],
            "main.py?",
        ),
        (
            &[
                ("sum.py", "from .util import add\ninput()"),
                ("util.py", PY_ADD),
            ],
            "sum.py util.py?",
        ),
        (
            &[("sum.py", "input(open('w.txt'))"), ("w.txt", "3")],
            "sum.py +w.txt",
        ),
    ]);
}

#[test]
fn a_class_is_found_by_what_declares_it() {
    let (calc, util) = (("Calc.java", JAVA_CALC), ("Util.java", JAVA_UTIL));
    let test = "import org.junit.Test; class CalcTest { Calc calc; }";
    Course::with(&[CALC_CLASS, SUM]).check(&[
        (
            &[("hw.java", JAVA_CALC), util, ("CalcTest.java", test)],
            "hw.java Util.java; missing",
        ),
        (
            &[calc, util, ("UtilNew.java", JAVA_OLD_UTIL)],
            "ask; missing",
        ),
        (
            &[
                ("Calc.java", "class Calc { String name = \"Util\"; }"),
                util,
            ],
            "Calc.java; ask",
        ),
        (&[("sum.java", JAVA_CALC), util], "sum.java Util.java; ask"),
        (
            &[
                ("Calc.h", "class Calc { public: int add(int, int); };"),
                (
                    "Calc.cpp",
                    "#include \"Calc.h\"\nint Calc::add(int, int) {}",
                ),
            ],
            "Calc.h Calc.cpp; missing",
        ),
    ]);
}

#[test]
fn a_driver_gets_the_module_that_it_imports() {
    Course::with(&[SUM, &[("problems/sum/driver/main.py", PY_CALLER)]]).check(&[
        (
            &[("src/util.py", PY_ADD), ("main.py", "print(0)")],
            "util.py",
        ),
        (&[("hw.py", PY_ADD), ("main.py", PY_CALLER)], "hw.py"),
        (
            &[("util.py", PY_OLD_ADD), ("final.py", PY_ADD)],
            "util.py | (final.py!)",
        ),
        (&[("util.rs", "pub fn add() {}")], "ask"),
    ]);
}

#[test]
fn a_suite_gets_the_files_under_the_references_names() {
    let helped = ("calc.py", "from parts.sums import *");
    Course::with(&[CALC_SUITE]).check(&[
        (&[("hw/src/Calc.py", PY_ADD)], "calc.py"),
        (&[("homework.py", PY_ADD)], "calc.py"),
        (
            &[helped, ("parts/sums.py", PY_ADD)],
            "calc.py parts/sums.py",
        ),
        (&[("calc.py", PY_OLD_ADD), ("final.py", PY_ADD)], "calc.py?"),
        (
            &[("a/calc.py", PY_OLD_ADD), ("b/calc.py", PY_ADD)],
            "calc.py?! | calc.py?!",
        ),
        (&[("Calc.java", "class Calc {}")], "ask"),
        (
            &[
                ("calc.py", "from impl.calc import add"),
                ("impl/calc.py", PY_ADD),
            ],
            "calc.py impl/calc.py",
        ),
        (
            &[("calc.py", "from random import add"), ("random.py", PY_ADD)],
            "calc.py random.py?",
        ),
        (
            &[
                ("calc.py", "open(f'{level}.json')"),
                ("one.json", "1"),
                ("notes.txt", ""),
            ],
            "calc.py one.json +notes.txt",
        ),
    ]);
}

#[test]
fn a_notebook_may_hold_the_work() {
    Course::with(&[SUM]).check(&[
        (
            &[("sum.py", PY_MAIN), ("sum_final.ipynb", "{}")],
            "sum.py +sum_final.ipynb?",
        ),
        (
            &[("sum.py", PY_MAIN), ("notes.ipynb", "{}")],
            "sum.py +notes.ipynb?",
        ),
    ]);
}

#[test]
fn a_suite_finds_a_helper_where_the_students_import_looks() {
    let suite: Files = &[
        (
            "problems/shop/suite/test_cart.py",
            "from shop.cart import add\ndef test_add(): add(1, 2)",
        ),
        ("problems/shop/solutions/reference/shop/__init__.py", ""),
        ("problems/shop/solutions/reference/shop/cart.py", PY_ADD),
    ];
    let (bare, in_package) = ("from util import add", "from shop.util import add");
    let (cart, util) = (("shop/cart.py", bare), ("util.py", PY_ADD));
    let adds_folder = &format!("sys.path.append(dirname(__file__) + '/../lib')\n{bare}");
    Course::with(&[suite]).check(&[
        (&[cart, util], "shop/cart.py util.py"),
        (
            &[("hw/shop/cart.py", bare), ("hw/util.py", PY_ADD)],
            "shop/cart.py util.py",
        ),
        (&[cart, ("lib/util.py", PY_ADD)], "shop/cart.py util.py"),
        (
            &[(cart.0, adds_folder), ("lib/util.py", PY_ADD)],
            "shop/cart.py lib/util.py",
        ),
        (&[("cart.py", bare), util], "shop/cart.py util.py"),
        (
            &[("cart.py", in_package), util],
            "shop/cart.py shop/util.py",
        ),
        (
            &[
                (cart.0, "from .types import add"),
                ("shop/types.py", PY_ADD),
            ],
            "shop/cart.py shop/types.py",
        ),
        (
            &[(cart.0, PY_ADD), ("old/cart.py", PY_OLD_ADD)],
            "shop/cart.py?!",
        ),
        (
            &[(cart.0, PY_ADD), ("cart.py", "from shop.cart import add")],
            "shop/cart.py?",
        ),
    ]);
}

#[test]
fn files_of_one_name_are_told_apart_by_their_paths() {
    let suite: Files = &[
        (
            "problems/shop/suite/test_models.py",
            "import users.models, orders.models\ndef test_it(): pass",
        ),
        ("problems/shop/solutions/reference/orders/models.py", PY_ADD),
        (
            "problems/shop/solutions/reference/users/models.py",
            PY_OLD_ADD,
        ),
    ];
    let (orders, users) = (
        ("orders/models.py", PY_ADD),
        ("users/models.py", PY_OLD_ADD),
    );
    let both = "orders/models.py users/models.py";
    let course = Course::with(&[suite]);
    course.check(&[
        (&[orders, users], both),
        (&[users], "users/models.py"),
        (&[("models.py", PY_ADD)], "orders/models.py?"),
        (
            &[
                (orders.0, "from orders.util import add"),
                (users.0, "from users.util import add"),
                ("orders/util.py", PY_ADD),
                ("users/util.py", PY_OLD_ADD),
            ],
            "orders/models.py users/models.py orders/util.py users/util.py",
        ),
    ]);
    for files in [orders.0, users.0] {
        let named = Named {
            problem: "shop",
            files,
        };
        assert_eq!(
            described(&course.works(&[orders, users], &[named])[0]),
            both
        );
    }
}

#[test]
fn the_named_files_are_graded() {
    let course = Course::with(&[SUM]);
    let files = &[
        ("a.py", PY_CALLER),
        ("b.py", PY_OTHER),
        ("v1/util.py", PY_OLD_ADD),
        ("v2/util.py", PY_ADD),
    ];
    for (named, expected) in [
        ("b.py", "b.py"),
        ("a.py", "ask"),
        ("a.py; v2/util.py", "a.py util.py"),
        ("b.py; v2/util.py", "ask"),
    ] {
        let named = Named {
            problem: "sum",
            files: named,
        };
        assert_eq!(described(&course.works(files, &[named])[0]), expected);
    }
}

#[test]
fn given_code_never_stands_in_for_the_students_file() {
    let demo = ("examples/demo.py", PY_MAIN);
    let (stub, caller) = (("sum.py", "print(input())"), ("main.py", PY_CALLER));
    let stub_helper = ("util.py", "def add(a, b): pass");
    let starter: Files = &[
        ("problems/sum/starter/examples/demo.py", demo.1),
        ("problems/sum/starter/sum.py", stub.1),
        ("problems/sum/starter/main.py", caller.1),
        ("problems/sum/starter/util.py", stub_helper.1),
    ];
    let edited = &format!("{PY_MAIN}\nprint()");
    let commented = &format!("# By me\n{PY_MAIN}");
    Course::with(&[SUM, starter]).check(&[
        (&[demo, ("sum.py", PY_OTHER)], "sum.py"),
        (&[("a.py", commented), ("b.py", PY_OTHER)], "b.py"),
        (&[demo, ("sum.py", "# To do")], "sum.py"),
        (&[demo, ("sum.py", "print(input()")], "sum.py"),
        (&[demo, stub, ("mine.py", PY_OTHER)], "mine.py"),
        (&[demo, stub], "missing"),
        (
            &[(demo.0, edited), ("sum.py", PY_OTHER)],
            "sum.py! | demo.py!",
        ),
        (&[demo], "demo.py!"),
        (&[stub, ("sum.ipynb", "{}")], "ask"),
        (&[stub, ("notes.py", PY_ADD)], "notes.py?"),
        (&[demo, caller, ("util.py", PY_ADD)], "main.py util.py"),
        (
            &[caller, stub_helper, ("util (1).py", PY_ADD)],
            "main.py util.py",
        ),
        (&[caller, stub_helper, ("src/util.py", PY_ADD)], "util.py?"),
        (
            &[caller, ("util.py", PY_ADD), ("sum.py", PY_OTHER)],
            "sum.py | main.py util.py!",
        ),
        (
            &[
                ("a.py", "import util\ninput()"),
                stub_helper,
                ("src/util.py", PY_ADD),
            ],
            "a.py util.py?!",
        ),
    ]);
}

#[test]
fn a_given_helper_in_c_does_not_fill_in_for_the_students() {
    let (main, header) = (("m.c", C_CALLER), ("add.h", C_HEADER));
    let demo = ("examples/demo.c", C_ADD);
    let starter: Files = &[
        ("problems/sum/starter/m.c", main.1),
        ("problems/sum/starter/examples/demo.c", demo.1),
    ];
    let (own_main, misspelt) = (
        &format!("int x;\n{C_CALLER}"),
        "int ad(int a) { return a; }",
    );
    Course::with(&[SUM, starter]).check(&[
        (
            &[main, header, demo, ("add.c", C_OLD_ADD)],
            "m.c add.c add.h",
        ),
        (
            &[("m.c", own_main), header, demo, ("add.c", misspelt)],
            "m.c add.h examples/demo.c?!",
        ),
    ]);
}

#[test]
fn a_suite_is_run_on_the_students_version_of_a_given_file() {
    let (stub, demo) = (
        ("calc.py", "def add(a, b): pass"),
        ("examples/calc.py", PY_ADD),
    );
    let starter: Files = &[
        ("problems/calc/starter/calc.py", stub.1),
        ("problems/calc/starter/examples/calc.py", demo.1),
    ];
    let course = Course::with(&[CALC_SUITE, starter]);
    for (files, text) in [
        ([demo, ("calc.py", PY_OLD_ADD)], PY_OLD_ADD),
        ([demo, ("calc.py", "")], ""),
        ([stub, ("mine.py", PY_OLD_ADD)], PY_OLD_ADD),
    ] {
        match &course.works(&files, &[])[0] {
            Work::Program(program) => assert_eq!(program.files[0].text, text),
            other => panic!("{other:?}"),
        }
    }
    course.check(&[(&[stub, demo], "missing"), (&[demo], "calc.py!")]);
}

#[test]
fn a_source_that_no_problem_uses_makes_a_lacking_one_a_question() {
    let first = ("sum/p1.py", PY_MAIN);
    let starter: Files = &[("problems/product/starter/product.py", "print(input())")];
    Course::with(&[PRODUCT, SUM, starter]).check(&[
        (&[first, ("sum/p2.py", PY_OTHER)], "ask; p1.py! | p2.py!"),
        (&[first, ("sum/p2.py", PY_ADD)], "ask; p1.py"),
        (&[first, ("sum/p2.kt", "")], "ask; p1.py +p2.kt +sum/p2.kt"),
        (
            &[
                first,
                ("sum/p2.py", PY_OTHER),
                ("product.py", "print(input())"),
            ],
            "ask; p1.py! | p2.py!",
        ),
        (&[first, ("sum/copy.py", PY_MAIN)], "missing; p1.py"),
        (&[first, ("sum/empty.py", "")], "missing; p1.py"),
        (
            &[("sum/p1.py", PY_CALLER), ("sum/util.py", PY_ADD)],
            "missing; p1.py util.py",
        ),
    ]);
}

#[test]
fn a_language_without_a_grammar_takes_the_files_that_are_named() {
    let ocaml: Files = &[("languages/ocaml.toml", "extensions = ['ml']\nrun = ['./a']")];
    let (main, utils) = (
        ("sum.ml", "Io.print (Utils.add 1 2)"),
        ("utils.ml", "let add = Io.plus"),
    );
    let io = ("io.ml", "let print = print_int");
    Course::with(&[SUM, ocaml]).check(&[
        (&[main, utils], "sum.ml utils.ml | (utils.ml)"),
        (
            &[main, utils, io],
            "sum.ml utils.ml io.ml | (io.ml) | (utils.ml io.ml)",
        ),
    ]);
}

#[test]
fn stated_files_are_taken_and_no_others() {
    let manifest = "hand_in = ['m.c', 'add.c', 'add.h', 'queries/*.sql']";
    let stated: Files = &[
        ("problems/sum/problem.toml", manifest),
        ("problems/sum/starter/add.c", C_OLD_ADD),
    ];
    let (main, header, add) = (("m.c", C_CALLER), ("add.h", C_HEADER), ("add.c", C_ADD));
    let query = ("queries/1.sql", "select 1");
    let whole = "m.c add.c add.h +queries/1.sql";
    Course::with(&[SUM, stated]).check(&[
        (&[main, header, add, query], whole),
        (
            &[main, header, add, query, ("sum.c", C_MAIN), ("w.txt", "")],
            whole,
        ),
        (&[main, header, ("add-1.c", C_ADD), query], whole),
        (
            &[
                main,
                header,
                ("add.c", C_OLD_ADD),
                ("src/add.c", C_ADD),
                query,
            ],
            whole,
        ),
        (
            &[("hw/m.c", C_MAIN), ("hw/queries/1.sql", "1")],
            "m.c +queries/1.sql",
        ),
        (&[main, header, add], "m.c add.c add.h"),
        (
            &[main, header, add, ("1.sql", "select 1")],
            "m.c add.c add.h?",
        ),
        (&[main, header, ("plus.c", C_ADD)], "m.c add.h?"),
        (&[("m.c", C_MAIN), ("old/m.c", C_OTHER)], "m.c?"),
        (&[("a/m.c", C_MAIN), ("b/m.c", C_OTHER)], "ask"),
        (&[("m.c", C_MAIN), ("m-1.c", C_OTHER)], "ask"),
        (&[("sum.c", C_MAIN)], "ask"),
        (&[("add.c", C_OLD_ADD)], "add.c!"),
        (&[], "missing"),
    ]);
}

#[test]
fn a_glob_gives_a_suite_no_tests_and_asks_about_a_misnamed_file() {
    let stated: Files = &[("problems/calc/problem.toml", "hand_in = ['*.py']")];
    let calc = ("calc.py", PY_ADD);
    Course::with(&[CALC_SUITE, stated]).check(&[
        (&[calc, ("util.py", PY_OLD_ADD)], "calc.py util.py"),
        (
            &[calc, ("conftest.py", "a = 1"), ("test_calc.py", "b = 1")],
            "calc.py",
        ),
        (&[("Calc.py", PY_ADD)], "Calc.py?"),
    ]);
}

#[test]
fn problems_that_state_their_files_take_none_of_each_others() {
    let stated: Files = &[
        (
            "problems/product/problem.toml",
            "hand_in = ['b.py', 'main.py']",
        ),
        ("problems/sum/problem.toml", "hand_in = ['a.py', 'main.py']"),
    ];
    let course = Course::with(&[PRODUCT, SUM, stated]);
    course.check(&[
        (&[("a.py", PY_MAIN), ("b.py", PY_OTHER)], "b.py; a.py"),
        (&[("a.py", PY_MAIN)], "missing; a.py"),
        (&[("sum/main.py", PY_MAIN)], "missing; main.py"),
        (&[("a.py", PY_MAIN), ("c.py", PY_OTHER)], "ask; a.py?"),
    ]);
    let named = Named {
        problem: "sum",
        files: "A.py",
    };
    let works = course.works(&[("A.py", PY_MAIN)], &[named]);
    assert_eq!(described(&works[1]), "a.py");
}

#[test]
fn a_file_that_is_left_out_may_still_be_a_part_of_the_work() {
    let stating = [
        ("problems/sum/problem.toml", "hand_in = ['sum.py']"),
        ("problems/product/problem.toml", "hand_in = ['util.py']"),
    ];
    Course::with(&[SUM, PRODUCT, &stating]).check(&[
        (
            &[("sum.py", PY_CALLER), ("util.py", PY_ADD)],
            "util.py; sum.py?",
        ),
        (
            &[("sum.py", PY_OTHER), ("sum 2.py", PY_MAIN)],
            "ask; sum.py?",
        ),
    ]);
    let class = "class Calc:\n  def add(self, a, b): return a + b";
    let in_package = format!("from .util import add\n{class}");
    let two_up = format!("from src.app.util import add\n{class}");
    Course::with(&[CALC_CLASS]).check(&[
        (
            &[("calc.py", "class Mine: pass"), ("lecture/demo.py", class)],
            "demo.py?!",
        ),
        (
            &[("pkg/calc.py", &in_package), ("pkg/util.py", PY_ADD)],
            "calc.py util.py?",
        ),
        (
            &[("src/app/calc.py", &two_up), ("src/app/util.py", PY_ADD)],
            "calc.py util.py app.py?",
        ),
    ]);
    let stated = [
        (
            "problems/calc/problem.toml",
            "hand_in = ['calc.js']\n[suite]\nrun = ['node']\nresults = 'tap'",
        ),
        ("problems/calc/suite/test.js", ""),
        ("problems/calc/solutions/reference/calc.js", "1"),
    ];
    Course::with(&[&stated]).check(&[(&[("calc.js", "2")], "calc.js")]);
}

#[test]
fn a_file_that_only_shares_a_word_with_the_code_does_not_decide_the_score() {
    let uses = |import| format!("{import}\nclass Calc {{ Stack<Integer> all; }}");
    let old = ("lab2/Stack.java", "class Stack {}");
    Course::with(&[CALC_CLASS]).check(&[
        (
            &[("hw/Calc.java", &uses("import java.util.Stack;")), old],
            "Calc.java",
        ),
        (
            &[("hw/Calc.java", &uses("import java.util.*;")), old],
            "hw/Calc.java lab2/Stack.java?",
        ),
    ]);
    Course::with(&[SUM]).check(&[(
        &[("sum.py", "input('see add.py')"), ("add.py", PY_ADD)],
        "sum.py",
    )]);
}

#[test]
fn a_stated_pattern_takes_no_test_and_no_other_problems_program() {
    let stating = |pattern| {
        ["problems/sum/problem.toml", "problems/product/problem.toml"].map(|file| (file, pattern))
    };
    let test = ("test_sum.py", "import unittest");
    Course::with(&[SUM, PRODUCT, &stating("hand_in = ['*.py']")]).check(&[
        (
            &[("sum.py", PY_MAIN), ("product.py", PY_OTHER), test],
            "product.py sum.py; sum.py product.py",
        ),
        (&[("sum.py", PY_MAIN)], "sum.py?!; sum.py"),
    ]);
    Course::with(&[SUM, PRODUCT, &stating("hand_in = ['main.py']")]).check(&[
        (&[("main.py", PY_MAIN)], "main.py?!; main.py?!"),
        (
            &[("sum/main.py", PY_MAIN), ("product/main.py", PY_OTHER)],
            "main.py; main.py",
        ),
    ]);
}

#[test]
fn a_copy_in_another_folder_earns_nothing_beside_a_version_that_is_broken() {
    let broken = "def add(xs):\n    return sum(xs\nprint(add(input()))";
    let uncalled = "def main():\n    pass";
    Course::with(&[SUM]).check(&[
        (
            &[("main.py", broken), ("old/main.py", PY_MAIN)],
            "main.py! | (main.py!)",
        ),
        (
            &[("main.py", uncalled), ("old/draft.py", PY_MAIN)],
            "draft.py!",
        ),
        (
            &[("main.py", PY_MAIN), ("old/draft.py", uncalled)],
            "main.py",
        ),
    ]);
    let calc = "class Calc { int add(int a, int b) { return a + b; } }";
    let typo = calc.replace("class", "public clas");
    Course::with(&[CALC_CLASS]).check(&[
        (
            &[("src/Calc.java", &typo), ("backup/Calc.java", calc)],
            "Calc.java!",
        ),
        (&[("Calc.java", ""), ("old/Calc.java", calc)], "Calc.java!"),
    ]);
    Course::with(&[CALC_SUITE]).check(&[(
        &[("calc_final.py", PY_OLD_ADD), ("old/calc.py", PY_ADD)],
        "calc.py?!",
    )]);
}

#[test]
fn the_starter_supplies_a_file_that_only_the_tests_import() {
    let more: Files = &[
        (
            "problems/calc/suite/test_tax.py",
            "import unittest, tax\nclass T(unittest.TestCase):\n  def test_rate(self): tax.rate()",
        ),
        (
            "problems/calc/solutions/reference/tax.py",
            "def rate(): return 1",
        ),
        ("problems/calc/starter/tax.py", "def rate(): pass"),
    ];
    Course::with(&[CALC_SUITE, more]).check(&[(&[("calc.py", PY_ADD)], "calc.py tax.py")]);
}
