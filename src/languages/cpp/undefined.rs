//! Stands in for the functions that a hand-in declares and never defines, so that only the tests that call them fail.

use std::{collections::BTreeSet, fmt::Write, sync::LazyLock};

use regex::Regex;

use crate::text::pattern;

/// The size of a stand-in's virtual table, which is more than any student's class needs.
const VIRTUAL_FUNCTIONS: usize = 256;

/// The symbols that a linker says are undefined, as it spells them.
pub fn symbols(errors: &str) -> impl Iterator<Item = &str> {
    static UNDEFINED: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?m)undefined references? to [`'‘](.+)['’]( follow)?$"));
    UNDEFINED
        .captures_iter(errors)
        .filter_map(|found| Some(found.get(1)?.as_str()))
}

/// Whether a stand-in can take the place of this demangled symbol. None can for a static member's value, or for `main`.
pub fn can_stand_in(symbol: &str) -> bool {
    // A class lacks these two if its first virtual function is never defined.
    let is_of_class = symbol.starts_with("vtable for ") || symbol.starts_with("typeinfo for ");
    let is_variable = symbol.contains("::") && !symbol.contains('(');
    !["main", "__real_main"].contains(&symbol) && (is_of_class || !is_variable)
}

/// A source, valid as C and as C++, that defines these mangled symbols. Each ends the test that calls it.
pub fn staff_copies(symbols: &BTreeSet<String>) -> String {
    let mut source = String::from("#include \"suite.h\"\n");
    let is_plain = |symbol: &&String| {
        symbol
            .chars()
            .all(|c| c.is_alphanumeric() || "_$.".contains(c))
    };
    for (index, symbol) in symbols.iter().filter(is_plain).enumerate() {
        let function = format!("grader_stand_in_{index}");
        let label = format!("__asm__(\"{symbol}\")");
        let body = format!("void {function}(void) {{ grader_undefined(\"{symbol}\"); }}");
        let _ = if symbol.starts_with("_ZTV") {
            let entries = vec![function.as_str(); VIRTUAL_FUNCTIONS].join(",");
            writeln!(
                source,
                "{body}\nvoid (*{function}_table[])(void) {label} = {{{entries}}};"
            )
        } else {
            writeln!(source, "void {function}(void) {label};\n{body}")
        };
    }
    source
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_linkers_are_understood() {
        let errors = "t.cpp:6: error: undefined reference to 'mul(int, int)'\nt.c:(.text+0x1): undefined reference to `Bag::count'\nld: t.o: more undefined references to `vtable for a::B' follow\nerror: ld returned 1";
        let found = symbols(errors).map(|symbol| (symbol, can_stand_in(symbol)));
        assert_eq!(
            Vec::from_iter(found),
            [
                ("mul(int, int)", true),
                ("Bag::count", false),
                ("vtable for a::B", true)
            ]
        );
    }
}
