//! What `[rules]` needs to know of Java: its query, how it scopes names, and its library's well-known names.

#[cfg(test)]
mod tests;

use std::sync::LazyLock;

use regex::Regex;

use super::syntax::GRAMMAR;
use crate::rules::{Code, Table, Vocabulary};

/// The exported packages of the module `java.base`, with their public classes. They are those of JDK 17, with the
/// ones that `java.lang`, `java.util` and its streams have gained up to JDK 25.
const JAVA_BASE: &str = include_str!("java_base.txt");

/// Rewrites `import module m;`, which the grammar lacks, as `import m.*;`.
fn prepare(texts: &[&str]) -> Vec<Code> {
    static IMPORT: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"import(\s+)module(\s+[A-Za-z][A-Za-z0-9_.]*)").expect("the pattern is valid")
    });
    let rewritten = texts
        .iter()
        .map(|text| IMPORT.replace_all(text, "import$1$2.*"));
    rewritten.map(|text| Code::whole(&text)).collect()
}

pub static VOCABULARY: LazyLock<Vocabulary> = LazyLock::new(|| Vocabulary {
    query: &[include_str!("../queries/uses.scm")],
    prepare,
    has_implicit_this: true,
    prelude: Table::new(&[
        "java.lang: ArithmeticException ArrayIndexOutOfBoundsException AssertionError
               AutoCloseable Boolean Byte CharSequence Character Class ClassCastException
               ClassLoader Cloneable Comparable Deprecated Double Enum Error Exception Float
               FunctionalInterface IllegalArgumentException IllegalStateException
               IndexOutOfBoundsException Integer InterruptedException Iterable Long Math
               NullPointerException Number NumberFormatException Object Override Process
               ProcessBuilder Record Runnable Runtime RuntimeException SafeVarargs Short
               StackOverflowError StrictMath String StringBuffer StringBuilder SuppressWarnings
               System Thread ThreadLocal Throwable UnsupportedOperationException Void",
    ]),
    implicit_module: "java.lang",
    module_omitted_in_messages: "java.lang",
    allowed_module: "java.lang",
    roots: Table::new(&["com edu java javafx javax jdk net org sun"]),
    bundle: ("java.base", Table::new(&[JAVA_BASE])),
    capitalises_types: true,
    types: Table::new(&[JAVA_BASE]),
    subtypes: Table::new(&[
        "java.util.Collection: ArrayDeque ArrayList Deque HashSet LinkedHashSet LinkedList
               List NavigableSet PriorityQueue Queue Set SortedSet Stack TreeSet Vector
             java.util.List: AbstractList ArrayList CopyOnWriteArrayList LinkedList Stack Vector
             java.util.Queue: ArrayDeque Deque LinkedList PriorityQueue
             java.util.Deque: ArrayDeque LinkedList
             java.util.Set: HashSet LinkedHashSet NavigableSet SortedSet TreeSet
             java.util.HashSet: LinkedHashSet
             java.util.SortedSet: NavigableSet TreeSet
             java.util.NavigableSet: TreeSet
             java.util.Map: ConcurrentHashMap HashMap Hashtable LinkedHashMap NavigableMap
               SortedMap TreeMap
             java.util.HashMap: LinkedHashMap
             java.util.SortedMap: NavigableMap TreeMap
             java.util.NavigableMap: TreeMap",
    ]),
    methods: Table::new(&["java.util.List: sort subList
             java.lang.String: endsWith equalsIgnoreCase replace split startsWith strip substring
               toCharArray toLowerCase toUpperCase trim
             java.lang.StringBuilder: replace reverse substring
             java.util.Map: containsKey entrySet getOrDefault keySet putIfAbsent replace
             java.util.stream.Stream: distinct sorted"]),
    rare_methods: Table::new(&["Path: endsWith startsWith Pattern: split"]),
    factories: Table::new(&[
        "java.util.stream.Stream: chars codePoints doubles ints lines longs parallelStream
               splitAsStream stream tokens
             java.util.stream.IntStream: chars codePoints ints mapToInt
             java.util.stream.LongStream: longs mapToLong
             java.util.stream.DoubleStream: doubles mapToDouble",
    ]),
    // In a ban, these names mean the library's, even if a file that was given to students defines them too.
    well_known: Table::new(&[
        "Arrays BigInteger Collection Collections Map Random Scanner binarySearch max min
             reverse swap",
    ]),
    ..Vocabulary::new(&GRAMMAR)
});
