//! The capture names that a language's `queries/syntax.scm` may use.
//!
//! Each grammar has node kinds of its own. The query maps them to these captures, so that shared code needs to know no
//! grammar.

/// The role of a syntax node, as a query marks it. A node may have several. A capture whose name starts with `_` only
/// serves a predicate, and has no variant here.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Capture {
    /// `@comment`: a comment.
    Comment,
    /// `@docstring`: a statement that is only documentation.
    Docstring,
    /// `@text`: a string or character literal. Where a string may hold code, it is each run of plain text in it.
    Text,
    /// `@quote`: the quotation marks round such runs.
    Quote,
    /// `@string`: text that may hold the name of a file.
    String,
    /// `@literal`: any literal with a value of its own: text or a number.
    Literal,
    /// `@unparsed`: code that the grammar leaves as text, such as a macro's body.
    Unparsed,
    /// `@package`: the name of the file's package.
    Package,
    /// `@import.statement`: a whole statement that imports something, or that states the file's package.
    ImportStatement,
    /// `@import`: a dotted name of an imported module. Each word of it counts.
    Import,
    /// `@import.path`: the path of an imported file, in quotes or brackets. Its last part counts.
    ImportPath,
    /// `@import.library`: a name that is imported from the standard library, and so hides one of the student's.
    ImportLibrary,
    /// `@import.relative`: an import that starts from the file's own package.
    ImportRelative,
    /// `@import.dynamic`: a call that imports a module by a name in a string.
    ImportDynamic,
    /// `@runs`: a statement at the top of a script that does more than define something.
    Runs,
    /// `@obsolete`: a statement that only an older version of the language has.
    Obsolete,
    /// `@excluded`: a mark that keeps the file out of its package.
    Excluded,
    /// `@conditional`: a block that may be left out of a build.
    Conditional,
    /// `@type`: the definition of a class or another type, with a field `name`.
    Type,
    /// `@members`: a block that adds methods to the type in its field `type`.
    Members,
    /// `@namespace`: a namespace or an inline module, with a field `name`.
    Namespace,
    /// `@function`: the definition of a function or a method. Its field `name` or `declarator` has its name.
    Function,
    /// `@constructor`: a constructor that is not written as a method.
    Constructor,
    /// `@function.name`: the name of a function where it is declared or defined.
    FunctionName,
    /// `@signature`: a function's node that has the field `parameters`.
    Signature,
    /// `@implicit`: a function that runs without being called by name, such as an operator or an override.
    Implicit,
    /// `@macro`: the definition of a macro, with a field `name`.
    Macro,
    /// `@declarator`: a node that wraps a declared name, as `*name` does.
    Declarator,
    /// `@loop`: a loop.
    Loop,
    /// `@linked`: a definition that the linker sees, unless it is also `@private` or lies in a `@local` block.
    Linked,
    /// `@private`: a definition that other files cannot link to.
    Private,
    /// `@local`: a block whose declarations are not the file's own.
    Local,
    /// `@ignored`: code that tells nothing of where a program was copied from, such as a modifier.
    Ignored,
    /// `@binding`: a node whose names get their meaning there, where its field does not tell that.
    Binding,
    /// `@reference`: a node whose field `name` only refers to something.
    Reference,
    /// `@container`: a class, a module or a group that holds tests.
    Container,
    /// `@container.body`: the block in which a container has its tests.
    ContainerBody,
    /// `@attribute`: an attribute or a decorator that stands apart from the item that it belongs to.
    Attribute,
    /// `@test`: a test that a macro or a call makes.
    Test,
    /// `@test.name`: such a test's name.
    TestName,
    /// `@test.body`: a block that is the body of the test before it.
    TestBody,
}

impl Capture {
    /// The capture that a query calls `@name`.
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "comment" => Self::Comment,
            "docstring" => Self::Docstring,
            "text" => Self::Text,
            "quote" => Self::Quote,
            "string" => Self::String,
            "literal" => Self::Literal,
            "unparsed" => Self::Unparsed,
            "package" => Self::Package,
            "import.statement" => Self::ImportStatement,
            "import" => Self::Import,
            "import.path" => Self::ImportPath,
            "import.library" => Self::ImportLibrary,
            "import.relative" => Self::ImportRelative,
            "import.dynamic" => Self::ImportDynamic,
            "runs" => Self::Runs,
            "excluded" => Self::Excluded,
            "obsolete" => Self::Obsolete,
            "conditional" => Self::Conditional,
            "type" => Self::Type,
            "members" => Self::Members,
            "namespace" => Self::Namespace,
            "function" => Self::Function,
            "constructor" => Self::Constructor,
            "function.name" => Self::FunctionName,
            "signature" => Self::Signature,
            "implicit" => Self::Implicit,
            "macro" => Self::Macro,
            "declarator" => Self::Declarator,
            "loop" => Self::Loop,
            "linked" => Self::Linked,
            "private" => Self::Private,
            "local" => Self::Local,
            "ignored" => Self::Ignored,
            "binding" => Self::Binding,
            "reference" => Self::Reference,
            "container" => Self::Container,
            "container.body" => Self::ContainerBody,
            "attribute" => Self::Attribute,
            "test" => Self::Test,
            "test.name" => Self::TestName,
            "test.body" => Self::TestBody,
            _ => return None,
        })
    }
}

/// A set of captures, with one bit for each.
#[derive(Debug, Clone, Copy, Default)]
pub struct Captures(u64);

impl Captures {
    pub fn has(self, capture: Capture) -> bool {
        self.0 & (1 << capture as u32) != 0
    }

    pub fn has_any<const N: usize>(self, captures: [Capture; N]) -> bool {
        captures.into_iter().any(|capture| self.has(capture))
    }

    pub fn insert(&mut self, capture: Capture) {
        self.0 |= 1 << capture as u32;
    }

    pub fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}
