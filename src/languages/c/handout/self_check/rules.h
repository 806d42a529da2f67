/* Compares a text with the expected one, as the grader's checkers do. */

static int has_rule(Table rule, const char *name) { return !strcmp(get_string(rule, "rule"), name); }

static int read_number(Text text, double *number) {
    char *end, *digits = copied(text.bytes, text.size).bytes;
    *number = strtod(digits, &end);
    int is_number = text.size && end == digits + text.size && (long) strspn(digits, "+-.0123456789eE") == text.size;
    free(digits);
    return is_number;
}

static double larger(double a, double b) { return a > b ? a : b; }
static double magnitude(double number) { return larger(number, -number); }

static int is_close(Table rule, Text expected, Text got, int has_tolerance) {
    double wanted, given;
    if (!read_number(expected, &wanted) || !read_number(got, &given)) return 0;
    double absolute = atof(get_string(rule, "absolute")), relative = atof(get_string(rule, "relative"));
    double bound = has_tolerance ? larger(absolute, relative * magnitude(wanted)) : 0;
    double error = magnitude(wanted - given), rounding = larger(magnitude(wanted), magnitude(given)) * DBL_EPSILON;
    return error <= DBL_MAX && (error <= bound || (bound > 0 && error - rounding <= bound * (1 + 1e-12)));
}

static Texts split_tokens(Table rule, Text text) {
    Texts tokens = {NULL, 0};
    text = copied(text.bytes, text.size);
    const unsigned char *bytes = (const unsigned char *) text.bytes;
    if (has(rule, "ignores_case")) for (long i = 0; i < text.size; i++) text.bytes[i] = (char) tolower(bytes[i]);
    for (long start = 0, end = 0; start < text.size; start = end) {
        while (end < text.size && !isspace(bytes[end]) == !isspace(bytes[start])) end++;
        if (!isspace(bytes[start]) || has(rule, "exact_spaces")) push(&tokens, slice(text, start, end));
    }
    return tokens;
}

static int same_items(Table rule, Texts wanted, Texts given) {
    int is_same = wanted.count == given.count, has_tolerance = has(rule, "has_tolerance");
    for (long i = 0; is_same && i < wanted.count; i++) {
        is_same = equal(wanted.items[i], given.items[i]) || (has_tolerance && is_close(rule, wanted.items[i], given.items[i], 1));
    }
    return is_same;
}

static int line_order(const void *first, const void *second) {
    const Text *a = (const Text *) first, *b = (const Text *) second;
    return a->size != b->size ? (a->size < b->size ? -1 : 1) : memcmp(a->bytes, b->bytes, a->size);
}

static Texts sorted_lines(Text text) {
    Texts lines = split(text, "\n");
    qsort(lines.items, lines.count, sizeof(Text), line_order);
    return lines;
}

static int byte_at(Text text, long at) { return at >= 0 && at < text.size ? (unsigned char) text.bytes[at] : ' '; }

/* Whether the byte at an end of a match is part of a longer word or number. `step` is -1 at the start, 1 at the end. */
static int continues(Text text, long at, int step) {
    int edge = byte_at(text, at), next = byte_at(text, at + step), beyond = byte_at(text, at + 2 * step);
    if (isalpha(edge)) return step > 0 ? isalnum(next) : isupper(edge) ? isupper(next) : isalpha(next);
    if (!isdigit(edge)) return next == edge && ispunct(edge);
    if (isdigit(next) || ((next == '.' || next == ',') && isdigit(beyond))) return 1;
    return step > 0 ? tolower(next) == 'e' && !isalpha(beyond) : next == '-' || (next == '.' && beyond == ' ');
}

static int contains(Texts lines, Text got) {
    for (long i = 0, at = 0; i < lines.count; at += lines.items[i++].size) {
        Text line = lines.items[i];
        for (; line.size; at++) {
            if ((at = find_text(got, line, at)) < 0) return 0;
            if (!continues(got, at, -1) && !continues(got, at + line.size - 1, 1)) break;
        }
    }
    return 1;
}

static Texts split_items(Text value) {
    Texts items = {NULL, 0};
    for (long at = 1, start = 1, depth = 1, is_quoted = 0; at < value.size && value.size > 2; at++) {
        char sign = value.bytes[at];
        if (is_quoted ^= sign == '"') continue;
        depth += (sign == '[' || sign == '<') - (sign == ']' || sign == '>');
        if (depth == 0 || (depth == 1 && sign == ',')) {
            push(&items, slice(value, start, at));
            start = at + 1;
        }
    }
    return items;
}

/* In `expected`, `<>` holds items in any order, `~` marks a double, and `=` marks one without a tolerance. */
static int same_value(Table rule, Text expected, Text got) {
    char mark = expected.bytes[0];
    if (mark == '~' || mark == '=') return is_close(rule, slice(expected, 1, expected.size), got, mark == '~');
    if (mark == '{' && byte_at(got, 0) == '{' && got.size > 4) {
        return same_value(rule, slice(expected, 4, expected.size - 1), slice(got, 4, got.size - 1));
    }
    if ((mark != '[' && mark != '<') || byte_at(got, 0) != '[' || equal(expected, got)) return equal(expected, got);
    Texts wanted = split_items(expected), given = split_items(got);
    int is_same = wanted.count == given.count;
    for (long done = 0; is_same && done < wanted.count; done++) {
        long index = done, end = mark == '<' ? given.count : done + 1;
        while (index < end && !same_value(rule, wanted.items[done], given.items[index])) index++;
        if ((is_same = index < end)) given.items[index] = given.items[done];
    }
    free(wanted.items);
    free(given.items);
    return is_same;
}

/* A reply lists the classes of what was thrown. A class also goes by the last parts of its name. */
static int throws(Text names, Text got) {
    if (byte_at(got, 0) != '!') return 0;
    Texts wanted = split(names, " ");
    for (long i = 0; names.size && i < wanted.count; i++) {
        Text name = wanted.items[i];
        for (long at = 1; (at = find_text(got, name, at)) >= 0; at++) {
            if (strchr("! :", got.bytes[at - 1]) && byte_at(got, at + name.size) == ' ') return 1;
        }
    }
    return !names.size;
}

static int accepts(Table rule, Text expected, Text got) {
    if (has_rule(rule, "tokens")) return same_items(rule, split_tokens(rule, expected), split_tokens(rule, got));
    if (has_rule(rule, "unordered")) return same_items(rule, sorted_lines(expected), sorted_lines(got));
    if (has_rule(rule, "contains")) return contains(split(expected, "\n"), got);
    if (has_rule(rule, "value")) return same_value(rule, expected, got);
    if (has_rule(rule, "throws")) return throws(expected, got);
    return has_rule(rule, "any") || equal(expected, got);
}
