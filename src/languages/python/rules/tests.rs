//! Tables of what `[rules]` finds in Python. `rules::tests` describes the rows.

use super::VOCABULARY;
use crate::rules::tests::{allowing, banning, check};

#[test]
fn no_alias_hides_a_use() {
    #[rustfmt::skip]
    let rows = [
        ("heapq", "import heapq as h\nh.heappush(a, 1)", "1 2"),
        ("heapq.heappush", "from heapq import heappush as p, heappop\np(a, 1)\nheappop(a)", "1 2"),
        ("heapq.heappush", "from heapq import *\nheappush(a, 1)\nheappop(a)", "2"),
        ("heapq", "from heapq import *\nheappush(a, 1)\nprint(1)", "1 2"),
        ("heappush", "import heapq\nh = heapq\nh.heappush(a, 1)", "3"),
        ("sorted", "s = sorted\ns(a)\nmax(a, key=sorted)\nf'{sorted(a)}'", "1 2 3 4"),
        ("sorted", "import builtins as b\nb.sorted(a)\ngetattr(b, 'sorted')(a)\n__builtins__.sorted(a)", "2 3 4"),
        ("heapq", "__import__('heapq')\nfrom importlib import import_module as m\nm(name='heapq')", "1 3"),
        ("heapq.merge", "h = __import__('heapq')\nh.merge(a)\nframe.merge(a)", "2"),
        ("heapq.merge", "from util import *\nmerge(a)\n--- util.py\nfrom heapq import *", "2"),
        ("for while lambda global", "[x for x in a]\nwhile a: pass\nf = lambda: 1\ndef g():\n global f", "1 2 3 5"),
        ("sorted", "def f(:\n  pass\nx = sorted(a)\n", "3"),
    ];
    check(&VOCABULARY, banning, &rows);
}

#[test]
fn scopes_tell_the_students_names() {
    #[rustfmt::skip]
    let rows = [
        ("min", "import sys, datetime\nsys.float_info.min, datetime.date.min\nmin(a)", "3"),
        ("sorted", "# sorted(a)\n'sorted(a)'\nf(sorted=1)\nobj.sorted\nobj.sorted()", ""),
        ("sorted", "def g(): return sorted(a)\ndef sorted(a): return sorted(a[1:])\nsorted(a)", ""),
        ("sorted", "def f(sorted): return sorted\ndef g(a): return sorted(a)", "2"),
        ("sorted", "def f():\n while not sorted:\n  sorted = True\ndef g(sorted=sorted): pass", "4"),
        ("sorted", "class A:\n def sorted(self):\n  return sorted(self.a)\nA().sorted()", "3"),
        ("sorted", "sorted = sorted\nsorted(a)", "1 2"),
        ("sorted", "a = sorted(a)\ndef sorted(a): pass", "1"),
        ("sorted", "if False:\n def sorted(a): pass\nsorted(a)\ndef f(): sorted(a)", "3? 4?"),
        ("sorted", "if __name__ == '__main__':\n @cache\n def sorted(a): sorted(a)\n sorted(a)", ""),
        ("sorted", "def sorted(a): pass\nif x:\n def sorted(a): pass\nsorted(a)", ""),
        ("math.gcd", "from math import *\nif False:\n def gcd(a, b): pass\ngcd(1, 2)", "4?"),
        ("sorted", "[sorted for sorted in a]\n[x for sorted in sorted(a)]\nsorted(a)", "2 3"),
        ("max", "for x in a:\n if not seen or x > max:\n  max = x\nprint(max)", ""),
        ("max", "def f(a): return max(a)\nmax = f(a)", "1?"),
        ("sum", "def f():\n global sum\n sum = 0\ndef g(): return sum + 1", ""),
        ("sum min max id", "with a as (sum, b): pass\nmin, *max = a\nif (id := 1): print(sum, min, max, id)", ""),
        ("min max", "match a:\n case P(min=max): print(max)", ""),
        ("list", "def f(a: list[int]) -> list:\n return list(a)", "2"),
        ("heapq", "import heapq\nfrom heapq import push\npush(a)\n--- heapq.py\ndef push(a): pass", ""),
        ("sorted", "from util import *\nsorted(a)\n--- util.py\ndef sorted(a): pass", ""),
        ("itertools", "import itertools\n--- itertools.py\n", "1"),
    ];
    check(&VOCABULARY, banning, &rows);
}

#[test]
fn a_method_goes_by_its_receiver() {
    #[rustfmt::skip]
    let rows = [
        ("sort list.sort .sort", "xs.sort()", "1 1 1"),
        ("list.sort .sort", "f = xs.sort\nlist.sort(xs)", "1? 1? 2 2"),
        ("sort", "xs = [1]\nf = xs.sort\nsort = xs.sort", "2 3"),
        ("sort", "class A(list):\n def f(self): return self.sort\nclass B(Base):\n def f(self): return self.sort", "2 4?"),
        ("sort", "from collections import namedtuple\nP = namedtuple('P', 'sort max')\nprint(P(1, 1).sort)", "3?"),
        ("sort max", "import argparse\no = argparse.Namespace(sort=1, max=1)\nprint(o.sort, o.max)", "3?"),
        ("sort", "class A:\n def sort(self): self.sort()\na = A()\na.sort()\ndef f(b: A): b.sort()", ""),
        ("sort",
         "class A:\n def __init__(self): self.a = []\n def sort(self): self.a.sort()\ndef f(x): x.sort()",
         "3 4?"),
        ("list.sort",
         "class A(list):\n def f(self): self.sort()\nclass B(list):\n def sort(self): super().sort()",
         "2 4"),
        ("sort", "class A:\n def f(self): self.sort()\nclass B(A):\n def sort(self): pass", ""),
        ("sort count", "class A:\n def f(self): self.sort = self.count = 1\nprint(x.sort, x.count)", ""),
        ("str.count", "[1].count(1)\ninput().count('a')\nx.count(1)", "2 3?"),
    ];
    check(&VOCABULARY, banning, &rows);
}

#[test]
fn given_files_are_banned_only_by_name() {
    #[rustfmt::skip]
    let rows = [
        ("heapq sorted",
         "from lib import *\nsorted(a)\npush(a)\n+++ lib.py\nimport heapq\npush = heapq.heappush\ndef sorted(a): pass",
         ""),
        ("lib.solve", "import lib\nlib.solve()\nlib.other()\n+++ lib.py\ndef solve(): pass\ndef other(): pass", "2"),
        ("lib", "import lib\n+++ lib.py\n", "1"),
        ("heapq", "from lib import heapq\n+++ lib.py\nimport heapq", "1"),
    ];
    check(&VOCABULARY, banning, &rows);
}

#[test]
fn only_listed_imports_are_allowed() {
    #[rustfmt::skip]
    let rows = [
        ("math",
         "from __future__ import annotations\nimport math, os\nfrom math import *\nfrom sys import argv",
         "2 4"),
        ("os.path random", "from os import path\nimport os.path\nimport os\nimport numpy.random", "3 4"),
        ("",
         "import a, b, p.c\nfrom . import a\n__import__('a')\n__import__('os')\n--- a.py\n--- p/c.py\n+++ b.py\nimport os",
         "4"),
    ];
    check(&VOCABULARY, allowing, &rows);
}

#[test]
fn each_way_to_bind_a_name_is_followed() {
    #[rustfmt::skip]
    let rows = [
        ("max min sum id",
         "with a as max: print(max)\ntry: pass\nexcept E as min: print(min)\nf = lambda *sum, **id: (sum, id)",
         ""),
        ("max min",
         "def f(a):\n for i, (max, min) in a: print(max, min)\nprint([max + min for i, (max, min) in a])",
         ""),
        ("max", "def f(a, *, max: int = 0): return max\ndef g(a):\n return [max(r) for r in a]", "3"),
        ("sorted", "def f(self):\n self.sorted = sorted(a)", "2"),
        ("sort",
         "class A:\n def __init__(self): self.next = None\n def sort(self):\n  self.next = A()\n  self.next.sort()",
         ""),
        ("sort",
         "import util\nutil.sort(a)\nfrom p.q import sort\nsort(a)\n--- util.py\ndef sort(a): pass\n--- p/q.py\ndef sort(a): pass",
         ""),
        ("sort", "class A:\n @staticmethod\n def sort(a): pass\nA.sort(x)\nb = input().split()\nb.sort()", "6?"),
        ("heapq.merge", "import heapq\nh, n = heapq, 1\nh.merge(a)", "3"),
        ("sys.stdin import", "import sys\nsys.stdin = f", "1 2"),
        ("sorted", "if False:\n sorted = f\nsorted(a)\nprint(sorted)", "3?"),
        ("sorted", "from helper import *\nsorted(a)", "2"),
    ];
    check(&VOCABULARY, banning, &rows);
}

#[test]
fn an_annotation_in_quotes_makes_no_string_of_a_value() {
    check(
        &VOCABULARY,
        banning,
        &[("list.sort", "def f(x: 'list[int]'):\n x.sort()", "2")],
    );
}
