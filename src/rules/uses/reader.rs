//! Walks each syntax tree once, and turns its captures into a [`Program`]. It does not recurse, since students'
//! code may nest without end.

use std::collections::{HashMap, HashSet};

use tree_sitter::{Node, Point};

use super::{
    File, Place, Use, Used,
    captures::{self, Captures},
    program::*,
};
use crate::{rules::Vocabulary, syntax::tree};

const SCOPES: [(&str, ScopeKind); 6] = [
    ("scope.macro", ScopeKind::Macro),
    ("scope.function", ScopeKind::Function),
    ("scope.class", ScopeKind::Class),
    ("scope.module", ScopeKind::Module),
    ("scope.generic", ScopeKind::Generic),
    ("scope", ScopeKind::Block),
];

/// What a node inherits from the nodes around it.
#[derive(Clone, Copy, Default)]
pub struct Context {
    pub scope: ScopeId,
    pub scope_end: Point,
    pub class: Option<ScopeId>,
    pub is_quiet: bool,
    pub is_in_main: bool,
    /// Inside a group of imports, the index of its prefix.
    pub prefix: Option<usize>,
    pub declared_type: TermId,
    pub assignment_end: Option<Point>,
    pub loop_start: Option<Point>,
    pub branch: Option<(Point, Point)>,
}

/// The state of reading one piece of a file. Its maps and sets are keyed by node id.
pub struct Reader<'p, 't, 'n> {
    pub program: &'p mut Program<'t>,
    pub file: usize,
    pub captures: HashMap<usize, Captures<'n>>,
    pub prefixes: Vec<Vec<&'t str>>,
    text: &'t str,
    first_line: usize,
    terms: HashMap<usize, TermId>,
    calls: HashMap<usize, Call>,
    owners: HashSet<usize>,
    skips_next: bool,
}

/// Reads all files. The error is the index of one that cannot be parsed within bounds.
pub fn read<'t>(
    vocabulary: &'static Vocabulary,
    files: &'t [File<'t>],
) -> Result<Program<'t>, usize> {
    let mut program = Program::new(vocabulary, files);
    for (index, file) in files.iter().enumerate() {
        let scope = program.add_file(file);
        for (first_line, text) in &file.code.pieces {
            let tree = tree::parse(vocabulary.grammar, text).ok_or(index)?;
            let mut reader = Reader {
                program: &mut program,
                file: index,
                captures: HashMap::new(),
                prefixes: Vec::new(),
                text,
                first_line: *first_line,
                terms: HashMap::new(),
                calls: HashMap::new(),
                owners: HashSet::new(),
                skips_next: false,
            };
            reader.walk(
                tree.root_node(),
                Context {
                    scope,
                    ..Context::default()
                },
            );
        }
    }
    program.finish();
    Ok(program)
}

/// The items of a list of arguments or parameters.
pub fn items(list: Node) -> Vec<Node> {
    let mut cursor = list.walk();
    let children = list.named_children(&mut cursor);
    children.filter(|child| !child.is_extra()).collect()
}

impl<'t, 'n> Reader<'_, 't, 'n> {
    fn walk(&mut self, root: Node<'n>, top: Context) {
        let query = self.program.vocabulary.compiled_query();
        let (mut cursor, mut contexts) = (root.walk(), Vec::new());
        loop {
            let node = cursor.node();
            if contexts.len() % captures::LEVELS == 0 {
                captures::gather(query, node, self.text, &mut self.captures);
            }
            let inner = self.enter(node, contexts.last().copied().unwrap_or(top));
            if let Some(inner) = inner
                && cursor.goto_first_child()
            {
                contexts.push(inner);
                continue;
            }
            loop {
                self.program
                    .order
                    .extend(self.terms.get(&cursor.node().id()));
                if cursor.goto_next_sibling() {
                    break;
                }
                if !cursor.goto_parent() {
                    return;
                }
                contexts.pop();
                self.skips_next = false;
            }
        }
    }

    pub fn text(&self, node: Node) -> &'t str {
        tree::text_of(node, self.text)
    }

    pub fn point(&self, in_piece: Point) -> Point {
        Point::new(in_piece.row + self.first_line, in_piece.column)
    }

    pub fn place(&self, node: Node, context: Context) -> Place {
        Place {
            file: self.file,
            point: self.point(node.start_position()),
            is_in_main: context.is_in_main,
        }
    }

    pub fn is_tagged(&self, node: Node, tag: &str) -> bool {
        self.captures
            .get(&node.id())
            .is_some_and(|captures| captures.has(tag))
    }

    /// The term of a node, which is filled in when the walk reaches the node.
    pub fn term(&mut self, node: Option<Node>) -> TermId {
        let Some(node) = node else { return UNKNOWN };
        *self.terms.entry(node.id()).or_insert_with(|| {
            self.program.terms.push(Term::Unknown);
            self.program.terms.len() - 1
        })
    }

    pub fn add_use(&mut self, node: Node, context: Context, used: Used<'t>) {
        let place = self.place(node, context);
        self.program.plain_uses.push(Use {
            place,
            used,
            is_doubtful: false,
        });
    }

    /// Reads one node, and returns the context of its children unless they are skipped.
    fn enter(&mut self, node: Node<'n>, mut context: Context) -> Option<Context> {
        let captures = self.captures.remove(&node.id()).unwrap_or_default();
        let is_skipped = self.skips_next || captures.has("skip") || captures.has("skip.next");
        self.skips_next &= node.is_extra() || captures.has("attribute");
        self.skips_next |= captures.has("skip.next");
        if is_skipped || node.is_missing() {
            let module = captures
                .part("file")
                .map(|name| (self.file, self.text(name)));
            self.program.skipped_modules.extend(module);
            return None;
        }
        if captures.has("outside") {
            context.scope = self.program.scopes[context.scope].parent;
        }
        context.is_quiet |= captures.has("quiet");
        context.is_in_main |= captures.has("main");
        if captures.has("base") {
            let base = self.term(Some(node));
            self.program.scopes[context.class.unwrap_or(context.scope)]
                .bases
                .push(base);
        }
        self.keyword(node, &captures, context);
        let term = match self.import(node, &captures, &mut context) {
            Some(import) => Some(Term::Same(import)),
            None if context.prefix.is_some() || captures.has("ignore") => None,
            None if self.define(node, &captures, context) => None,
            None => self.expression(node, &captures, context),
        };
        if let Some(term) = term {
            let id = self.term(Some(node));
            self.program.terms[id] = term;
        }
        Some(self.inner_context(node, &captures, context))
    }

    fn inner_context(&mut self, node: Node, captures: &Captures, mut context: Context) -> Context {
        let is_prototype = captures.has("signature")
            && !matches!(
                self.program.scopes[context.scope].kind,
                ScopeKind::Function | ScopeKind::Macro
            );
        if let Some(kind) = captures
            .choose(&SCOPES)
            .or(is_prototype.then_some(ScopeKind::Block))
        {
            let scope = self.program.add_scope(kind, context.scope);
            self.program.scopes[scope].owner =
                captures.part("owner").map(|owner| self.term(Some(owner)));
            if kind == ScopeKind::Class
                && let Some(base) = captures.part("type")
            {
                let base = self.term(Some(base));
                self.program.scopes[scope].bases.push(base);
            }
            context = Context {
                scope,
                scope_end: self.point(node.end_position()),
                class: if kind == ScopeKind::Class {
                    Some(scope)
                } else {
                    context.class
                },
                declared_type: UNKNOWN,
                assignment_end: None,
                loop_start: None,
                ..context
            };
        }
        let (start, end) = (
            self.point(node.start_position()),
            self.point(node.end_position()),
        );
        if captures.has("declaration") {
            context.declared_type = self.term(captures.part("type"));
        }
        if captures.has("assignment") {
            context.assignment_end = Some(end);
        }
        if captures.has("loop") {
            context.loop_start.get_or_insert(start);
        }
        if captures.has("branch") {
            context.branch = Some((start, end));
        }
        context
    }

    fn keyword(&mut self, node: Node, captures: &Captures, context: Context) {
        let is_word = !node.is_named() && node.kind().starts_with(char::is_alphabetic);
        if (is_word || captures.has("keyword")) && !captures.has("ignore") && !context.is_quiet {
            let word = captures.setting("keyword").unwrap_or(self.text(node));
            self.add_use(node, context, Used::Keyword(word));
        }
    }

    pub fn mention(&mut self, node: Node, captures: &Captures, context: Context) -> Mention<'t> {
        let call = self.calls.remove(&node.id());
        let plain = if call.is_some() { CALL } else { VALUE };
        let namespaces = captures.choose(&[
            ("name.macro", MACRO),
            ("member", plain | TYPE),
            ("member.value", plain),
            ("name.type", TYPE),
            ("name.any", plain | TYPE),
        ]);
        Mention {
            name: self.text(node),
            place: self.place(node, context),
            scope: context.scope,
            namespaces: namespaces.unwrap_or(plain),
            call,
            is_owner: self.owners.contains(&node.id()) || captures.has("qualifier"),
            is_quiet: context.is_quiet,
            through: captures
                .setting("through")
                .map(|names| (self.term(captures.part("callee")), names)),
        }
    }

    fn expression(
        &mut self,
        node: Node,
        captures: &Captures,
        context: Context,
    ) -> Option<Term<'t>> {
        let value = captures.part("value");
        // What is done with an expression is done with the name that it stands for.
        if let Some(value) = value
            && (captures.has("same") || captures.has("call"))
        {
            let call = self.calls.remove(&node.id());
            self.calls.extend(call.map(|call| (value.id(), call)));
            if self.owners.contains(&node.id()) || captures.has("qualifier") {
                self.owners.insert(value.id());
            }
        }
        if captures.has("call")
            && let Some(callee) = captures.part("callee")
        {
            let list = captures.part("arguments").map(items);
            let list = list.filter(|all| !all.iter().any(|one| self.is_tagged(*one, "rest")));
            let arguments = list.map(|all| all.len());
            let range = captures.setting("range");
            self.calls.insert(callee.id(), Call { arguments, range });
        }
        let is_on_value = captures.has("member.value") && !captures.has("member");
        Some(if captures.has("this") {
            Term::This(context.scope)
        } else if captures.has("super") {
            Term::Super(context.class?)
        } else if captures.has("null") {
            Term::Null
        } else if captures.has("instance") {
            match captures.setting("type") {
                Some(name) => Term::Literal(name),
                None => Term::Instance(self.term(captures.part("type"))),
            }
        } else if is_on_value || captures.has("member") {
            let owner = self.term(captures.part("owner"));
            Term::Member {
                owner,
                mention: self.mention(node, captures, context),
                is_on_value,
            }
        } else if captures.has("name") || captures.has("name.type") || captures.has("name.macro") {
            Term::Name(self.mention(node, captures, context))
        } else if captures.has("call") {
            Term::Call {
                callee: self.term(captures.part("callee")),
                result: self.term(value),
            }
        } else if captures.has("same") {
            Term::Same(self.term(value))
        } else {
            return None;
        })
    }
}
