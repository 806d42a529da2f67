/* Holds one text against the patterns that the grader made of the answers. */
enum { TEXT_NODE, BYTE_NODE, ALL, FIRST, MANY, NOT, NUMBER, ANY_ORDER };
typedef struct { long kind, count, *words; Text letters; } Node;

static Node *nodes;
static long furthest;
static const char *complaint;
static long match(Text text, long pattern, long at);

static long match_number(Text text, Text letters, long at) {
    double bounds[2];
    char *end;
    Text digits = copied(text.bytes + at, (long) strspn(text.bytes + at, "+-.0123456789eE"));
    double value = strtod(digits.bytes, &end);
    memcpy(bounds, letters.bytes, sizeof bounds);
    int fits = digits.size && !*end && bounds[0] <= value && value <= bounds[1];
    free(digits.bytes);
    return fits ? at + digits.size : -1;
}

static long match_any_order(Text text, const Node *node, long at) {
    long *parts = (long *) memcpy(NEW(long, node->count), node->words, node->count * sizeof(long));
    for (long done = 0; done < node->count && at >= 0; done++) {
        long next = done, end = -1;
        while (next < node->count && (end = match(text, parts[next], at)) < 0) next++;
        parts[next] = parts[done];
        at = end;
    }
    free(parts);
    return at;
}

static long match_graph(Text text, const Node *node, long at) {
    /* For each place in the text, which states have been there. */
    char **seen = NEW(char *, text.size);
    long room = 64, count = 2, *pending = NEW(long, room);
    for (pending[1] = at; count;) {
        at = pending[--count];
        long state = pending[--count];
        if (state == 1 && at == text.size) return at;
        const Node *edges = &nodes[node->words[state]];
        for (long i = 0; i < edges->count; i += 2) {
            long end = match(text, edges->words[i], at), target = edges->words[i + 1];
            if (end < 0) continue;
            if (!seen[end]) seen[end] = NEW(char, node->count / 8);
            if (seen[end][target / 8] >> target % 8 & 1) continue;
            seen[end][target / 8] |= (char) (1 << target % 8);
            if (count == room) pending = (long *) checked(realloc(pending, (room *= 2) * sizeof(long)));
            pending[count++] = target;
            pending[count++] = end;
        }
    }
    return -1;
}

/* Where the match ends, or -1. */
static long match(Text text, long pattern, long at) {
    const Node *node = &nodes[pattern];
    const long *words = node->words;
    long end = -1, size = node->letters.size;
    if (at > furthest) furthest = at;
    switch (node->kind) {
    case TEXT_NODE:
        return at + size <= text.size && !memcmp(text.bytes + at, node->letters.bytes, size) ? at + size : -1;
    case BYTE_NODE:
        end = at + words[0];
        return node->letters.bytes[end >= 0 && end < text.size ? (unsigned char) text.bytes[end] : 256] ? at + words[1] : -1;
    case ALL:
        for (long i = 0; i < node->count && at >= 0; i++) at = match(text, words[i], at);
        return at;
    case FIRST:
        for (long i = 0; i < node->count && end < 0; i++) end = match(text, words[i], at);
        return end;
    case MANY:
        while ((end = match(text, words[0], at)) > at) at = end;
        return at;
    case NOT:
        if (match(text, words[0], at) < 0) return at;
        if (size) complaint = node->letters.bytes;
        return -1;
    case NUMBER:
        return match_number(text, node->letters, at);
    case ANY_ORDER:
        return match_any_order(text, node, at);
    default:
        return match_graph(text, node, at);
    }
}

static int fits(Text text, long pattern) { return match(text, pattern, 0) == text.size; }

/* Without blanks at the lines' ends, and without empty lines at the end. */
static Text trimmed(Text text) {
    Text kept = {NEW(char, text.size), 0};
    for (long i = 0; i <= text.size; i++) {
        const char *blanks = i == text.size ? " \t\r\n" : text.bytes[i] == '\n' ? " \t\r" : "";
        while (kept.size && memchr(blanks, kept.bytes[kept.size - 1], strlen(blanks))) kept.bytes[--kept.size] = 0;
        if (i < text.size) kept.bytes[kept.size++] = text.bytes[i];
    }
    return kept;
}
