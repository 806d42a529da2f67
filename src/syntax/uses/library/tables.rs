//! Names from the standard libraries. A name that is missing here is still found wherever the code
//! spells out where it comes from.

use std::{collections::HashMap, sync::OnceLock};

/// Rows of a key and its words, indexed at first use.
pub struct Table {
    rows: &'static [(&'static str, &'static str)],
    index: OnceLock<HashMap<&'static str, Vec<&'static str>>>,
}

impl Table {
    const fn new(rows: &'static [(&'static str, &'static str)]) -> Self {
        let index = OnceLock::new();
        Self { rows, index }
    }

    pub fn keys_of(&self, word: &str) -> impl Iterator<Item = &'static str> + use<'_> {
        let index = self.index.get_or_init(|| {
            let mut index = HashMap::<_, Vec<_>>::new();
            for &(key, words) in self.rows {
                for word in words.split_whitespace() {
                    index.entry(word).or_default().push(key);
                }
            }
            index
        });
        index.get(word).into_iter().flatten().copied()
    }

    pub fn has(&self, word: &str) -> bool {
        self.keys_of(word).next().is_some()
    }
}

macro_rules! tables {
    ($($name:ident { $($($key:literal:)? [$words:literal]),+ })+) => {
        $(pub static $name: Table = Table::new(&[$((concat!($($key)?), $words)),+]);)+
    };
}

tables! {
    PYTHON_BUILTINS {
        ["__import__ abs aiter all anext any ascii bin bool breakpoint bytearray bytes callable chr
          classmethod compile complex delattr dict dir divmod enumerate eval exec exit filter float format
          frozenset getattr globals hasattr hash help hex id input int isinstance issubclass iter len list
          locals map max memoryview min next object oct open ord pow print property quit range repr reversed
          round set setattr slice sorted staticmethod str sum super tuple type vars zip __name__ __file__
          ArithmeticError AssertionError AttributeError BaseException EOFError Exception FileNotFoundError
          IOError ImportError IndexError KeyError KeyboardInterrupt LookupError MemoryError NameError
          NotImplemented NotImplementedError OSError OverflowError RecursionError RuntimeError StopIteration
          SystemExit TypeError ValueError ZeroDivisionError"]
    }
    PYTHON_TYPES {
        ["array bytearray bytes defaultdict deque dict float frozenset int list ndarray set str tuple"]
    }
    PYTHON_COMMON {
        ["bisect collections functools heapify heappop heappush heapq math queue random"]
    }
    PYTHON_METHODS {
        "builtins.list": ["append clear copy count extend index insert pop remove reverse sort"],
        "builtins.str": ["capitalize center count endswith find format index isalnum isalpha isdigit islower
          isnumeric isspace isupper join ljust lower lstrip partition replace rfind rindex rjust rsplit rstrip
          split splitlines startswith strip swapcase title translate upper zfill"],
        "re.Pattern": ["split"],
        "builtins.dict": ["clear copy get items keys pop popitem setdefault update values"],
        "builtins.set": ["add clear copy difference discard intersection issubset issuperset pop remove
          symmetric_difference union update"]
    }
    PYTHON_SUBTYPES {
        "builtins.list": ["List"],
        "builtins.dict": ["Counter DefaultDict Dict OrderedDict defaultdict"],
        "builtins.set": ["Set"],
        "collections.deque": ["Deque"]
    }

    JAVA_LANG {
        ["ArithmeticException ArrayIndexOutOfBoundsException AssertionError AutoCloseable Boolean Byte
          CharSequence Character Class ClassCastException ClassLoader Cloneable Comparable Deprecated Double
          Enum Error Exception Float FunctionalInterface IllegalArgumentException IllegalStateException
          IndexOutOfBoundsException Integer InterruptedException Iterable Long Math NullPointerException Number
          NumberFormatException Object Override Process ProcessBuilder Record Runnable Runtime RuntimeException
          SafeVarargs Short StackOverflowError StrictMath String StringBuffer StringBuilder SuppressWarnings
          System Thread ThreadLocal Throwable UnsupportedOperationException Void"]
    }
    JAVA_COMMON {
        ["Arrays BigInteger Collection Collections Map Random Scanner binarySearch max min reverse swap"]
    }
    JAVA_METHODS {
        "java.util.List": ["sort subList"],
        "java.lang.String": ["endsWith equalsIgnoreCase replace split startsWith strip substring toCharArray
          toLowerCase toUpperCase trim"],
        "java.lang.StringBuilder": ["replace reverse substring"],
        "java.util.Map": ["containsKey entrySet getOrDefault keySet putIfAbsent replace"],
        "java.util.stream.Stream": ["distinct sorted"]
    }
    JAVA_SUBTYPES {
        "java.util.Collection": ["ArrayDeque ArrayList Deque HashSet LinkedHashSet LinkedList List NavigableSet
          PriorityQueue Queue Set SortedSet Stack TreeSet Vector"],
        "java.util.List": ["AbstractList ArrayList CopyOnWriteArrayList LinkedList Stack Vector"],
        "java.util.Queue": ["ArrayDeque Deque LinkedList PriorityQueue"],
        "java.util.Deque": ["ArrayDeque LinkedList"],
        "java.util.Set": ["HashSet LinkedHashSet NavigableSet SortedSet TreeSet"],
        "java.util.HashSet": ["LinkedHashSet"],
        "java.util.SortedSet": ["NavigableSet TreeSet"],
        "java.util.NavigableSet": ["TreeSet"],
        "java.util.Map": ["ConcurrentHashMap HashMap Hashtable LinkedHashMap NavigableMap SortedMap TreeMap"],
        "java.util.HashMap": ["LinkedHashMap"],
        "java.util.SortedMap": ["NavigableMap TreeMap"],
        "java.util.NavigableMap": ["TreeMap"]
    }
    JAVA_GIVES_STRING {
        ["nextLine nextToken readLine strip substring toLowerCase toString toUpperCase trim"]
    }
    JAVA_GIVES_STREAM {
        "java.util.stream.Stream": ["chars codePoints doubles ints lines longs parallelStream splitAsStream
          stream tokens"],
        "java.util.stream.IntStream": ["chars codePoints ints mapToInt"],
        "java.util.stream.LongStream": ["longs mapToLong"],
        "java.util.stream.DoubleStream": ["doubles mapToDouble"]
    }
    JAVA_GIVES_ELEMENT {
        ["computeIfAbsent get getFirst getLast getOrDefault peek poll pop"]
    }

    C_HEADERS {
        ["assert ctype errno fenv float inttypes limits locale math setjmp signal stdarg stdbool stddef stdint
          stdio stdlib string time uchar wchar wctype"]
    }
    CPP_TYPES {
        ["array bitset deque forward_list list map multimap multiset pair priority_queue queue set stack string
          string_view stringstream unordered_map unordered_set vector"]
    }
    CPP_HAS_LIMITS {
        ["default_random_engine duration hours microseconds milliseconds minstd_rand minutes mt19937 mt19937_64
          nanoseconds numeric_limits random_device seconds time_point"]
    }
    CPP_METHODS {
        "std.list": ["sort splice"],
        "std.string": ["c_str rfind substr"]
    }
    HEADERS {
        "algorithm": ["adjacent_find all_of any_of binary_search clamp copy copy_if copy_n count count_if equal
          equal_range fill fill_n find find_if find_if_not for_each generate includes inplace_merge is_heap
          is_permutation is_sorted lexicographical_compare lower_bound make_heap max max_element merge min
          min_element minmax minmax_element mismatch next_permutation none_of nth_element partial_sort
          partial_sort_copy partition pop_heap prev_permutation push_heap remove_if replace replace_if reverse
          reverse_copy rotate search set_difference set_intersection set_union shuffle sort sort_heap
          stable_partition stable_sort transform unique upper_bound"],
        "numeric": ["accumulate adjacent_difference gcd inner_product iota lcm partial_sum reduce"],
        "bitset": ["bitset"],
        "deque": ["deque"],
        "forward_list": ["forward_list"],
        "iostream": ["cerr cin cout"],
        "list": ["list"],
        "map": ["map multimap"],
        "queue": ["priority_queue queue"],
        "regex": ["regex regex_match regex_replace regex_search"],
        "set": ["multiset set"],
        "sstream": ["istringstream ostringstream stringstream"],
        "stack": ["stack"],
        "string": ["stod stoi stol stoll string to_string"],
        "unordered_map": ["unordered_map unordered_multimap"],
        "unordered_set": ["unordered_multiset unordered_set"],
        "vector": ["vector"],
        "ctype.h": ["isalnum isalpha isdigit islower ispunct isspace isupper isxdigit tolower toupper"],
        "math.h": ["acos asin atan atan2 cbrt ceil cos exp fabs floor fmod hypot log log10 log2 pow powf powl
          round sin sqrt sqrtf sqrtl tan trunc"],
        "stdio.h": ["fclose fgetc fgets fopen fprintf fputc fputs fread freopen fscanf fwrite getchar gets printf
          putchar puts scanf snprintf sprintf sscanf"],
        "stdlib.h": ["atof atoi atol atoll bsearch calloc exit free malloc qsort rand realloc srand strtod strtol
          strtoll strtoul system"],
        "string.h": ["memchr memcmp memcpy memmove memset strcat strchr strcmp strcpy strcspn strdup strlen
          strncat strncmp strncpy strndup strnlen strpbrk strrchr strspn strstr strtok"]
    }

    RUST_PRIMITIVES {
        ["bool char f32 f64 i8 i16 i32 i64 i128 isize str u8 u16 u32 u64 u128 usize"]
    }
    RUST_PRELUDE {
        "std.boxed": ["Box"],
        "std.clone": ["Clone"],
        "std.cmp": ["Eq Ord PartialEq PartialOrd"],
        "std.convert": ["AsMut AsRef From Into TryFrom TryInto"],
        "std.default": ["Default"],
        "std.iter": ["DoubleEndedIterator ExactSizeIterator Extend FromIterator IntoIterator Iterator"],
        "std.marker": ["Copy Send Sized Sync"],
        "std.mem": ["drop size_of"],
        "std.ops": ["Drop Fn FnMut FnOnce"],
        "std.option": ["None Option Some"],
        "std.result": ["Err Ok Result"],
        "std.string": ["String ToString"],
        "std.vec": ["Vec"]
    }
    RUST_COMMON {
        ["BTreeMap BTreeSet BinaryHeap HashMap HashSet LinkedList VecDeque max min swap"]
    }
    RUST_POINTERS {
        ["Arc Box Cow MutexGuard Pin Rc Ref RefMut"]
    }
    RUST_METHODS {
        "std.slice": ["binary_search binary_search_by reverse select_nth_unstable sort sort_by sort_by_cached_key
          sort_by_key sort_unstable sort_unstable_by sort_unstable_by_key"],
        "std.vec.Vec": ["dedup"],
        "std.str": ["chars parse split_whitespace to_lowercase to_uppercase trim"],
        "std.iter.Iterator": ["collect enumerate fold product rev sum"]
    }
    RUST_SUBTYPES {
        "std.slice": ["Vec"],
        "std.vec.Vec": ["slice"],
        "std.str": ["String"],
        "std.string.String": ["str"]
    }
}
