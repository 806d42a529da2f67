use super::*;

/// In each language: a function, the same in disguise with unused code, and another way to do it.
const SOURCES: [(&Grammar, [&str; 3]); 5] = [
    (
        &crate::languages::python::syntax::GRAMMAR,
        [
            "def best(xs):\n    top = xs[0]\n    for x in xs:\n        if x > top and x % 2 == 0:\n            top = x\n    return top * len(xs)\nprint(best([int(w) for w in input().split()]))\n",
            "import os\ndef spare(q):\n    while q: q = q // 7 - 1\n\ndef f(all: list) -> int:\n    \"\"\"Mine.\"\"\"\n    m = all[0]  # first\n    for v in all:\n        if v > m and v % 2 == 0: m = v\n    return m * len(all)\n\nprint(f([int(s) for s in input().split()]))\n",
            "xs = sorted(map(int, input().split()))\nwhile xs and xs[-1] & 1:\n    xs.pop()\nprint(xs[-1] if xs else 0)\n",
        ],
    ),
    (
        &crate::languages::java::syntax::GRAMMAR,
        [
            "class A { static int sum(int[] a) { int s = 0; for (int i = 0; i < a.length; i++) s += a[i] * 3; return s; } public static void main(String[] x) { System.out.println(sum(new int[] {x.length, 2})); } }",
            "import java.util.*; public class B { public static void main(String[] args) { System.out.println(total(new int[] {args.length, 2})); }\n /** Adds. */ private static int total(final int[] v) { int t = 0; for (int k = 0; k < v.length; k++) { t += v[k] * 3; } return t; } void spare(long z) { while (z > 9) z /= 4; } }",
            "class C { public static void main(String[] x) { System.out.print(java.util.stream.IntStream.of(x.length, 2).map(n -> 3 * n).sum()); } }",
        ],
    ),
    (
        &crate::languages::c::syntax::GRAMMAR,
        [
            "int gcd(int a, int b) { while (b) { int r = a % b; a = b; b = r; } return a; }\nint main() { int a, b; scanf(\"%d %d\", &a, &b); printf(\"%d\", gcd(a, b)); }",
            "#include <stdio.h>\n#define SPARE(x) ((x) * (x) + 17)\nstatic int f(const int p, int q) {\n while (q) { int t = p % q; p = q; q = t; } /* Euclid */ return p; }\nint main() { int m, n; scanf(\"%d %d\", &m, &n); printf(\"%d\", f(m, n)); }",
            "int main() { long n[2], d; for (d = 0; d < 2; ) scanf(\"%ld\", n + d++); for (d = *n; *n % d || n[1] % d; d--); return !printf(\"%ld\", d); }",
        ],
    ),
    (
        &crate::languages::cpp::syntax::GRAMMAR,
        [
            "struct S { std::vector<int> v; void add(int x) { if (v.empty() || v.back() < x) v.push_back(x); } }; int main() { S s; for (int x; std::cin >> x;) s.add(x); std::cout << s.v.size(); }",
            "using namespace std; struct T { vector<int> size; int spare() { return 3 * 14 - 1; } void put(int n) { if (size.empty() || size.back() < n) { size.push_back(n); } } }; int main() { T t; for (int n; cin >> n;) t.put(n); cout << t.size.size(); }",
            "int main() { long top = -1, count = 0, next; while (scanf(\"%ld\", &next) == 1) count += next > top ? top = next, 1 : 0; printf(\"%ld\", count); }",
        ],
    ),
    (
        &crate::languages::rust::syntax::GRAMMAR,
        [
            "fn steps(mut n: u64) -> u32 { let mut c = 0; while n != 1 { n = if n % 2 == 0 { n / 2 } else { 3 * n + 1 }; c += 1; } c } fn main() { println!(\"{}\", steps(27)); }",
            "fn main() { println!(\"{}\", go(27)); }\n#[inline] pub fn go(mut x: u64) -> u32 { let mut k = 0; // count\n while x != 1 { x = if x % 2 == 0 { x / 2 } else { 3 * x + 1 }; k += 1; } k } fn spare(a: i8) -> i8 { a ^ 5 }",
            "fn main() { let all = std::iter::successors(Some(27u64), |&n| (n > 1).then(|| [n >> 1, n * 3 + 1][n as usize & 1])); print!(\"{}\", all.count() - 1) }",
        ],
    ),
];

fn text(grammar: &'static Grammar, source: &str) -> Text {
    Text::new(String::new(), source.into(), Some(grammar))
}

fn kinds(files: &[Text], given: &[Text]) -> Vec<Vec<u32>> {
    let (work, given) = (
        Work {
            files: files.iter().collect(),
            ..Work::default()
        },
        Given {
            files: given.iter().collect(),
            entries: Vec::new(),
        },
    );
    let tokens = Tokens::new(
        &work,
        &reachability::entries(&[], &given),
        &kgrams::starter_kgrams(&given),
    );
    let mut pieces = Vec::from_iter(tokens.stretches.iter().map(|stretch| {
        Vec::from_iter(
            tokens.all[stretch.tokens.clone()]
                .iter()
                .map(|token| token.kind),
        )
    }));
    pieces.sort();
    pieces
}

#[test]
fn a_disguise_changes_no_token() {
    for (grammar, sources) in SOURCES {
        let [original, disguised, other] =
            sources.map(|source| kinds(&[text(grammar, source)], &[]));
        assert_eq!(original, disguised, "{grammar:?}");
        assert_ne!(original, other, "{grammar:?}");
    }
}

#[test]
fn split_files_are_one_work_and_given_code_is_none_of_it() {
    let (grammar, [whole, ..]) = SOURCES[2];
    let (helper, main) = whole.split_once('\n').unwrap();
    let [whole, helper, main] = [whole, helper, main].map(|source| [text(grammar, source)]);
    let lengths = |pieces: Vec<Vec<u32>>| Vec::from_iter(pieces.iter().map(Vec::len));
    assert_eq!(lengths(kinds(&whole, &helper)), lengths(kinds(&main, &[])));
    assert_eq!(
        kinds(&Vec::from_iter(main.into_iter().chain(helper)), &[]),
        kinds(&whole, &[])
    );
}

#[test]
fn broken_code_is_compared_and_its_parts_are_marked() {
    let (grammar, [original, disguised, other]) = SOURCES[1];
    let texts = [original, other, &disguised.replace("return t;", "return t")]
        .map(|source| text(grammar, source));
    let works = Vec::from_iter(texts.iter().map(|text| Work {
        files: vec![text],
        ..Work::default()
    }));
    let comparison = Comparison::of(&works, &Given::default(), 0.0);
    let [copy, second, _] = comparison.pairs[..] else {
        panic!()
    };
    assert!(
        copy.works == [0, 2] && copy.similarity > 0.8 && second.similarity < 0.4,
        "{:?}",
        comparison.pairs
    );
    let [own, copied] = &comparison.tiles(&copy)[0];
    assert!(
        texts[0].text[own.bytes.clone()].starts_with("int sum(")
            && texts[2].text[copied.bytes.clone()].starts_with("int total(")
    );
}
