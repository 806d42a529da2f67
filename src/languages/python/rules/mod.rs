//! What `[rules]` needs to know of Python: its query, how it scopes names, and its library's well-known names.

#[cfg(test)]
mod tests;

use std::sync::LazyLock;

use super::syntax::GRAMMAR;
use crate::rules::{Table, Vocabulary};

const BUILTINS: &str =
    "__import__ abs aiter all anext any ascii bin bool breakpoint bytearray bytes callable chr
     classmethod compile complex delattr dict dir divmod enumerate eval exec exit filter float
     format frozenset getattr globals hasattr hash help hex id input int isinstance issubclass
     iter len list locals map max memoryview min next object oct open ord pow print property quit
     range repr reversed round set setattr slice sorted staticmethod str sum super tuple type
     vars zip __name__ __file__ ArithmeticError AssertionError AttributeError BaseException
     EOFError Exception FileNotFoundError IOError ImportError IndexError KeyError
     KeyboardInterrupt LookupError MemoryError NameError NotImplemented NotImplementedError
     OSError OverflowError RecursionError RuntimeError StopIteration SystemExit TypeError
     ValueError ZeroDivisionError";

pub static VOCABULARY: LazyLock<Vocabulary> = LazyLock::new(|| Vocabulary {
    query: &[include_str!("../queries/uses.scm")],
    files_are_modules: true,
    folder_files: Table::new(&["__init__"]),
    is_dynamic: true,
    prelude: Table::new(&["builtins: __builtins__", BUILTINS]),
    module_omitted_in_messages: "builtins",
    built_in_modules: Table::new(&["builtins itertools os sys time"]),
    synonyms: Table::new(&["builtins: builtins.__builtins__"]),
    capitalises_types: true,
    types: Table::new(&[
        "array bytearray bytes defaultdict deque dict float frozenset int list ndarray set
             str tuple Counter Deque Dict List OrderedDict Set",
    ]),
    vague_types: Table::new(&[
        "Any Callable Collection Container Iterable Iterator Mapping MutableMapping
             MutableSequence Optional Self Sequence TypeVar Union object",
    ]),
    subtypes: Table::new(&["builtins.list: List
             builtins.dict: Counter DefaultDict Dict OrderedDict defaultdict
             builtins.set: Set
             collections.deque: Deque"]),
    methods: Table::new(&[
        "builtins.list: append clear copy count extend index insert pop remove reverse sort
             builtins.str: capitalize center count endswith find format index isalnum isalpha
               isdigit islower isnumeric isspace isupper join ljust lower lstrip partition
               replace rfind rindex rjust rsplit rstrip split splitlines startswith strip
               swapcase title translate upper zfill
             re.Pattern: split
             builtins.dict: clear copy get items keys pop popitem setdefault update values
             builtins.set: add clear copy difference discard intersection issubset issuperset pop
               remove symmetric_difference union update",
    ]),
    never_methods: Table::new(&[BUILTINS]),
    limits: Table::new(&["max: datetime sys
             min: datetime sys"]),
    well_known: Table::new(&[
        "array bisect collections deque functools heapify heappop heappush heapq math queue
             random",
    ]),
    ..Vocabulary::new(&GRAMMAR)
});
