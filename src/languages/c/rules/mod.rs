//! What `[rules]` needs to know of C: its query, how it scopes names, and its library's well-known names.

mod conditions;
pub mod preprocessor;
#[cfg(test)]
mod tests;

use std::sync::LazyLock;

use super::syntax::GRAMMAR;
use crate::rules::{Table, Vocabulary};

pub const QUERY: &str = include_str!("../queries/uses.scm");

pub const HEADERS: &str =
    "ctype.h: isalnum isalpha isdigit islower ispunct isspace isupper isxdigit tolower toupper
     math.h: acos asin atan atan2 cbrt ceil cos exp fabs floor fmod hypot log log10 log2 pow powf
       powl round sin sqrt sqrtf sqrtl tan trunc
     stdio.h: fclose fgetc fgets fopen fprintf fputc fputs fread freopen fscanf fwrite getchar
       gets printf putchar puts scanf snprintf sprintf sscanf
     stdlib.h: atof atoi atol atoll bsearch calloc exit free malloc qsort rand realloc srand
       strtod strtol strtoll strtoul system
     string.h: memchr memcmp memcpy memmove memset strcat strchr strcmp strcpy strcspn strdup
       strlen strncat strncmp strncpy strndup strnlen strpbrk strrchr strspn strstr strtok";

/// What C++ calls the headers of C.
pub const HEADER_SYNONYMS: &str =
    "assert.h: cassert ctype.h: cctype errno.h: cerrno fenv.h: cfenv float.h: cfloat
     inttypes.h: cinttypes limits.h: climits locale.h: clocale math.h: cmath setjmp.h: csetjmp
     signal.h: csignal stdarg.h: cstdarg stdbool.h: cstdbool stddef.h: cstddef stdint.h: cstdint
     stdio.h: cstdio stdlib.h: cstdlib string.h: cstring time.h: ctime uchar.h: cuchar
     wchar.h: cwchar wctype.h: cwctype";

pub static VOCABULARY: LazyLock<Vocabulary> = LazyLock::new(|| Vocabulary {
    query: &[QUERY],
    prepare: preprocessor::prepare,
    separator: "::",
    has_headers: true,
    implicit_module: "std",
    roots: Table::new(&["std"]),
    intrinsic_prefix: "__builtin_",
    header_synonyms: Table::new(&[HEADER_SYNONYMS]),
    headers: Table::new(&[HEADERS]),
    ..Vocabulary::new(&GRAMMAR)
});
