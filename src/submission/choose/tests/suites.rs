//! Tests of how a hand-in's files are matched with those of a suite's reference.

use super::*;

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
