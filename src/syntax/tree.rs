//! The tree of a formula as it is written. Whether `f(x)` is a call or a product is left open.

use std::borrow::Cow;
use std::ops::Range;

/// Most names come from the notation table, and need no allocation.
pub type Text = Cow<'static, str>;

/// Bytes of the source. What a macro expands to has the span of its use, and its arguments their own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    pub start: usize,
    pub end: usize,
}

impl Span {
    /// The smallest span that covers both.
    pub fn to(self, other: Span) -> Span {
        Span { start: self.start.min(other.start), end: self.end.max(other.end) }
    }

    pub(super) fn len(self) -> usize {
        self.end - self.start
    }

    pub fn range(self) -> Range<usize> {
        self.start..self.end
    }
}

/// An error or a warning, at its position.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct SourceMessage {
    pub message: String,
    pub span: Span,
    pub cause: Cause,
}

/// Why a formula was not read.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Cause {
    /// The text is malformed.
    Syntax,
    /// The text is well-formed, but has no interpretation in the term language.
    Unsupported,
    /// The text has several interpretations, and a declaration must select one.
    Ambiguous,
    /// This command, with its backslash, has no definition.
    UnknownMacro(String),
}

impl SourceMessage {
    pub fn new(message: impl Into<String>, span: Span) -> Self {
        SourceMessage { message: message.into(), span, cause: Cause::Syntax }
    }

    pub fn ambiguous(message: impl Into<String>, span: Span) -> Self {
        SourceMessage { cause: Cause::Ambiguous, ..SourceMessage::new(message, span) }
    }

    pub fn unsupported(message: impl Into<String>, span: Span) -> Self {
        SourceMessage { cause: Cause::Unsupported, ..SourceMessage::new(message, span) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Relation {
    Equal,
    /// `:=`, `\triangleq`, `\equiv`
    Defined,
    /// `\overset{!}{=}`: the sides are set equal.
    Demanded,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Proportional,
    /// `\overset{c}{=}`
    UpToConstant,
    Approximate,
    /// `\sim`
    Follows,
    In,
    NotIn,
    Subset,
    /// `\succ`
    Succeeds,
    SucceedsOrEqual,
    Independent,
    /// `\to`
    Tends,
    /// `\leftarrow`
    Assigned,
    /// Any other, such as `\ll` or `\mapsto`.
    Other,
    Implies,
    ImpliedBy,
    Iff,
}

impl Relation {
    /// Whether it joins statements rather than values.
    pub fn is_connective(self) -> bool {
        matches!(self, Relation::Implies | Relation::ImpliedBy | Relation::Iff)
    }

    pub fn is_order(self) -> bool {
        matches!(self, Relation::Less | Relation::AtMost | Relation::Greater | Relation::AtLeast)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sign {
    Plus,
    Minus,
    PlusMinus,
    MinusPlus,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operator {
    Times,
    /// `\times`, which is `Times` except between two vectors.
    Cross,
    Divide,
    /// `\odot`
    Entrywise,
    /// `\circ`
    Circle,
    Kronecker,
    /// `\oplus`
    DirectSum,
    /// `\oslash`
    EntrywiseQuotient,
    Intersection,
    Union,
    Without,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Bracket {
    Round,
    Square,
    Curly,
    Angle,
    Floor,
    Ceiling,
    Bar,
    DoubleBar,
    /// TeX's own `{ }`.
    Invisible,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Separator {
    Comma,
    Semicolon,
    Colon,
    Bar,
    DoubleBar,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BigOperator {
    Sum,
    Product,
    Integral,
    Limit,
    ArgMax,
    ArgMin,
    Max,
    Min,
    Union,
    Intersection,
    DirectSum,
    Kronecker,
    UpperLimit,
    LowerLimit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Qualifier {
    /// `for all`, `for`, `\forall`, or a trailing `i = 1, ..., n`.
    For,
    If,
    /// `where`, `with`
    Where,
}

/// What a node is, with its parts in `[ ]`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// Digits, perhaps with a point.
    Number(Text),
    /// One letter in LaTeX, with its font and accents: `x`, `\alpha`, `\hat{\mathbf{w}}`, `\partial`, `*`.
    Letter(Text),
    /// An upright name: `log` for `\log`, `E` for `\mathrm{E}`, `loss`.
    Word(Text),
    Infinity,
    Dots,
    /// An absent bound, or the absent side of a chain that starts or ends with a relation.
    Missing,
    /// A side that can't be read. The node spans the side, and the notice the error.
    Error(Box<SourceMessage>),

    /// `[terms..]`, each after the first a `Signed`.
    Sum,
    /// `[term]`. The span includes the sign.
    Signed(Sign),
    /// `[factors..]`, with a [`Kind::Operator`] between two where one is written. `\log x` and `f(x)` are products.
    Product,
    Operator(Operator),
    /// `[numerator, denominator]`
    Fraction,
    /// `[radicand]` or `[radicand, degree]`
    Root,
    /// `[n, k]`
    Binomial,
    /// `[base, script]`. With both scripts, the `Sub` is the base of the `Sup`. A word that is the value of an index,
    /// and no label, is in round brackets.
    Sub,
    /// `[base, script]`
    Sup,
    /// `[base]`
    Prime,
    /// `[operand]`
    Factorial,
    /// `[operand]`: an accent over more than a letter.
    Accent(Text),
    /// `[items..]`, with a [`Kind::Separator`] between two. The opening and the closing bracket.
    Group(Bracket, Bracket),
    Separator(Separator),
    /// `[lower, upper, body]`, and for an integral also `[.., variable]`. The body is the rest of the product,
    /// or reaches to the differential. The variable of `dF(x)` is the call `measure(F(x))`.
    BigOperator(BigOperator),
    /// `[body, lower, upper]`: `body |_lower^upper`
    Evaluated,
    /// `[cells..]`, this many to a row. A blank cell is `Missing`.
    Matrix(usize),
    /// `[value, condition, ..]`. The condition of "otherwise" is `Missing`.
    Cases,
    /// `[side, constraints..]`: `s.t.`
    Constrained,

    /// `[side, relation, side, ..]`. The sides of connectives are statements.
    Chain,
    Relation(Relation),
    /// `[subject]` or `[subject, variable]`: `X random`, `A positive definite`, `f(x) convex in x`, `n \text{ is
    /// even}`.
    Property(Text),
    And,
    Or,
    Not,
    /// `[witness]` or `[witness, statement]`
    Exists,
    /// `[statement, condition]`
    Qualified(Qualifier),
}

#[derive(Clone, Debug)]
pub struct Tree {
    pub kind: Kind,
    pub span: Span,
    pub parts: Vec<Tree>,
}

/// One step of a chain.
#[derive(Clone, Copy, Debug)]
pub struct Link<'t> {
    pub left: &'t Tree,
    pub relation: Relation,
    pub relation_span: Span,
    pub right: &'t Tree,
}

impl Tree {
    pub fn leaf(kind: Kind, span: Span) -> Tree {
        Tree { kind, span, parts: Vec::new() }
    }

    /// A node that spans `span` and all its parts.
    pub fn node(kind: Kind, span: Span, parts: Vec<Tree>) -> Tree {
        let written = parts.iter().filter(|part| !part.is_missing());
        Tree { kind, span: written.fold(span, |span, part| span.to(part.span)), parts }
    }

    pub fn is_missing(&self) -> bool {
        self.kind == Kind::Missing
    }

    /// The one thing that these braces hold.
    pub fn in_braces(&self) -> Option<&Tree> {
        if let (Kind::Group(Bracket::Invisible, _), [only]) = (&self.kind, &self.parts[..]) { Some(only) } else { None }
    }

    /// Whether this is a written multiplication sign.
    pub fn is_times(&self) -> bool {
        matches!(self.kind, Kind::Operator(Operator::Times | Operator::Cross))
    }

    /// Visits every node, parents first.
    pub fn walk<'t>(&'t self, visit: &mut impl FnMut(&'t Tree)) {
        visit(self);
        self.parts.iter().for_each(|part| part.walk(visit));
    }

    /// The text of a letter or word.
    pub fn name(&self) -> Option<&str> {
        match &self.kind {
            Kind::Letter(name) | Kind::Word(name) => Some(name),
            _ => None,
        }
    }

    /// The first error in the tree.
    pub fn error(&self) -> Option<&SourceMessage> {
        match &self.kind {
            Kind::Error(source_message) => Some(source_message),
            _ => self.parts.iter().find_map(Tree::error),
        }
    }

    /// The statement without its `for`, `if` and `where` clauses.
    pub fn unqualified(&self) -> &Tree {
        match (&self.kind, &self.parts[..]) {
            (Kind::Qualified(_), [statement, _]) => statement.unqualified(),
            _ => self,
        }
    }

    /// The steps of a chain. Other trees have none.
    pub fn links(&self) -> impl Iterator<Item = Link<'_>> {
        let parts = if self.kind == Kind::Chain { &self.parts[..] } else { &[] };
        parts.windows(3).step_by(2).filter_map(|three| match three[1].kind {
            Kind::Relation(relation) => {
                Some(Link { left: &three[0], relation, relation_span: three[1].span, right: &three[2] })
            }
            _ => None,
        })
    }
}

/// Trees are equal if they differ only in their spans.
impl PartialEq for Tree {
    fn eq(&self, other: &Tree) -> bool {
        self.kind == other.kind && self.parts == other.parts
    }
}

/// A side note: `& (S = S^\top)`, `\quad \text{since } x > 0`, or the `(a)` of `\overset{(a)}{=}`.
#[derive(Clone, Debug)]
pub struct Annotation {
    /// It lies after the side that it annotates, or on the relation before that side.
    pub span: Span,
    /// The relations and properties in the note. None has an error node or a missing side.
    pub statements: Vec<Tree>,
    /// Whether the note may state a hypothesis that `statements` lacks, as "because labels are 0 or 1" does and
    /// "by expansion" does not. A counterexample to such a row is no evidence of an error.
    pub has_unparsed_condition: bool,
}

/// All that one display or inline formula holds.
#[derive(Clone, Debug, Default)]
pub struct Formula {
    /// One for each row, or for each part between commas, `\quad` or "and", unless it continues a chain. Rows that
    /// start with `\Rightarrow` make one chain of connectives. A statement may be a bare expression.
    pub statements: Vec<Tree>,
    /// The texts of `\tag`, `\label` and references, and of the notes on relations.
    pub remarks: Vec<(String, Span)>,
    /// The side notes of the rows, in source order.
    pub annotations: Vec<Annotation>,
    pub warnings: Vec<SourceMessage>,
}

impl Formula {
    /// All statements as one: the only one, their `And`, or an error if there is none.
    pub fn into_tree(mut self) -> Tree {
        let span = self.statements.first().map_or_else(Span::default, |first| first.span);
        match self.statements.len() {
            0 => Tree::leaf(Kind::Error(Box::new(SourceMessage::new("the formula is empty", span))), span),
            1 => self.statements.remove(0),
            _ => Tree::node(Kind::And, span, self.statements),
        }
    }
}

/// The bare structure, as an s-expression.
impl std::fmt::Display for Tree {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match &self.kind {
            Kind::Number(text) | Kind::Letter(text) => return write!(out, "{text}"),
            Kind::Word(text) => return write!(out, "'{text}'"),
            Kind::Error(source_message) => return write!(out, "<{}>", source_message.message),
            Kind::Relation(relation) => return write!(out, "{relation:?}"),
            Kind::Separator(separator) => return write!(out, "{separator:?}"),
            Kind::Operator(operator) => return write!(out, "{operator:?}"),
            kind if self.parts.is_empty() => return write!(out, "{kind:?}"),
            Kind::Group(open, _) => write!(out, "({open:?}")?,
            Kind::Signed(sign) => write!(out, "({sign:?}")?,
            kind => write!(out, "({kind:?}")?,
        }
        self.parts.iter().try_for_each(|part| write!(out, " {part}"))?;
        write!(out, ")")
    }
}
