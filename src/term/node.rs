//! A term, and the questions that it can answer about itself.

use super::budget;
use super::{Number, Op, OpSet, Shape};
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use std::borrow::Cow;
use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};

/// An interned term: within one [`super::TermArena`], equal terms are the same pointer.
#[derive(Clone, Copy)]
pub struct Term<'a>(pub(super) &'a Node<'a>);

/// How a symbol is used. One letter in two roles is two symbols.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Role {
    Value,
    /// `f(x)`
    Function,
    /// `x_i`
    Subscripted,
    /// `x^{(i)}`
    Superscripted,
    Set,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Data<'a> {
    None,
    Number(&'a Number),
    Index(u32),
    Name(&'a str),
    Symbol { name: &'a str, role: Role, random: bool },
}

pub(super) struct Node<'a> {
    pub op: Op,
    pub data: Data<'a>,
    pub args: &'a [Term<'a>],
    pub shape: Shape<'a>,
    pub hash: u64,
    /// A variable's name for printing. It is no part of the term's identity.
    pub hint: &'a str,
    pub summary: Summary,
}

/// What is known of a whole term without walking it.
#[derive(Clone, Copy, Default)]
pub(super) struct Summary {
    /// A hash that is blind to which variable is which, so that opening a binder keeps the order.
    pub outline: u64,
    pub heads: OpSet,
    /// A Bloom filter of the symbols and locals.
    pub leaves: u64,
    pub size: u32,
    pub loose: u32,
    pub level: u32,
    pub depth: u16,
    pub random: bool,
    /// Whether shapes don't fit somewhere.
    pub misfit: bool,
}

impl<'a> Term<'a> {
    pub fn op(self) -> Op {
        self.0.op
    }

    pub fn args(self) -> &'a [Term<'a>] {
        self.0.args
    }

    /// The arguments, charged to the budget. A traversal of a term with shared subterms can take exponential time.
    #[inline]
    pub fn visit_args(self) -> &'a [Term<'a>] {
        budget::charge_scan(self.0.args.len());
        self.0.args
    }

    /// The head and arguments, to match on.
    pub fn view(self) -> (Op, &'a [Term<'a>]) {
        (self.0.op, self.0.args)
    }

    /// The arguments of an `op`, or else this term alone: the terms of a sum, the factors of a product.
    pub fn parts(&self, op: Op) -> &[Term<'a>] {
        if self.op() == op { self.args() } else { std::slice::from_ref(self) }
    }

    pub fn shape(self) -> Shape<'a> {
        self.0.shape
    }

    pub fn is_scalar(self) -> bool {
        self.0.shape == Shape::Scalar
    }

    pub fn number(self) -> Option<&'a Number> {
        match self.0.data {
            Data::Number(number) => Some(number),
            _ => None,
        }
    }

    pub fn integer(self) -> Option<i64> {
        self.number()?.to_i64()
    }

    /// Whether this is the number zero or a zero matrix.
    pub fn is_zero(self) -> bool {
        self.op() == Op::Zero || self.integer() == Some(0)
    }

    /// Whether this is `∞`, or arithmetic on it.
    pub fn is_infinite(self) -> bool {
        self.has(Op::Infinity)
            && (self.op() == Op::Infinity
                || matches!(self.op(), Op::Add | Op::Mul | Op::Pow)
                    && self.visit_args().iter().any(|arg| arg.is_infinite()))
    }

    pub fn is_one(self) -> bool {
        self.integer() == Some(1)
    }

    /// In LaTeX, the name of a symbol, label or distribution, or of a lambda's or local's variable (the parts
    /// of a tuple are joined by `;`).
    pub fn name(self) -> &'a str {
        match self.0.data {
            Data::Name(name) | Data::Symbol { name, .. } => name,
            _ => self.0.hint,
        }
    }

    /// For the label of an expression, the symbols in it. Such a label's name ends in `\#` and a hash.
    pub fn get_expression_symbols(self) -> Option<&'a str> {
        let (symbols, hash) = self.name().rsplit_once("\\#")?;
        hash.parse::<u64>().is_ok().then_some(symbols)
    }

    /// The index whose missing upper bound this symbol stands for. See [`TermArena::make_implicit_count`].
    ///
    /// [`TermArena::make_implicit_count`]: super::TermArena::make_implicit_count
    pub fn get_counted_index(self) -> Option<&'a str> {
        (self.op() == Op::Symbol).then(|| self.name().strip_prefix(r"\mathrm{count}_{")?.strip_suffix('}'))?
    }

    /// The name without any hash in it.
    pub fn get_display_name(self) -> Cow<'a, str> {
        self.get_expression_symbols()
            .map_or(self.name().into(), |symbols| format!("\\mathrm{{expr}}({symbols})").into())
    }

    pub fn role(self) -> Option<Role> {
        match self.0.data {
            Data::Symbol { role, .. } => Some(role),
            _ => None,
        }
    }

    /// The number that a `Bound`, `Local`, `Metavariable`, `Part` or `Block` carries.
    pub fn index(self) -> usize {
        match self.0.data {
            Data::Index(index) => index as usize,
            _ => 0,
        }
    }

    /// The domain of a lambda or local.
    pub fn domain(self) -> Term<'a> {
        self.args().first().copied().unwrap_or(self)
    }

    /// The body of a lambda, in which its variable is `Bound` 0.
    pub fn body(self) -> Term<'a> {
        self.args().last().copied().unwrap_or(self)
    }

    /// The number of nodes, with shared ones counted each time.
    pub fn size(self) -> usize {
        self.0.summary.size as usize
    }

    /// A hash of the content that is the same on every run.
    pub fn fingerprint(self) -> u64 {
        self.0.hash
    }

    /// Whether a random symbol occurs outside every expectation.
    pub fn is_random(self) -> bool {
        self.0.summary.random
    }

    /// How many enclosing lambdas the term reaches into: 0 for a closed term.
    pub fn loose_depth(self) -> usize {
        self.0.summary.loose as usize
    }

    /// The highest index of a local in the term, or 0.
    pub fn level(self) -> usize {
        self.0.summary.level as usize
    }

    /// Whether `op` occurs anywhere in the term.
    pub fn has(self, op: Op) -> bool {
        self.heads().has(op)
    }

    /// False only if `part` does not occur in the term.
    pub fn may_contain(self, part: Term<'a>) -> bool {
        let (whole, part) = (&self.0.summary, &part.0.summary);
        whole.size >= part.size && part.leaves & !whole.leaves == 0 && part.heads.is_subset(whole.heads)
    }

    /// The heads that occur anywhere in the term.
    pub fn heads(self) -> OpSet {
        self.0.summary.heads
    }

    /// False only if the two terms have no symbol or local in common.
    pub fn may_overlap(self, other: Term<'a>) -> bool {
        self.0.summary.leaves & other.0.summary.leaves != 0
    }

    /// False only if one term has a symbol or local that the other lacks.
    pub fn may_share_all(self, other: Term<'a>) -> bool {
        self.0.summary.leaves == other.0.summary.leaves
    }

    /// Whether the term has no symbol and no local.
    pub fn is_constant(self) -> bool {
        self.0.summary.leaves == 0
    }

    pub fn contains(self, part: Term<'a>) -> bool {
        self == part || self.may_contain(part) && self.visit_args().iter().any(|arg| arg.contains(part))
    }

    /// Whether the variable of the `index`-th enclosing lambda occurs in the term.
    pub fn mentions_bound(self, index: usize) -> bool {
        self.loose_depth() > index
            && match (self.op(), self.visit_args()) {
                (Op::Bound, _) => self.index() == index,
                (Op::Lambda, &[domain, body]) => domain.mentions_bound(index) || body.mentions_bound(index + 1),
                (_, args) => args.iter().any(|arg| arg.mentions_bound(index)),
            }
    }

    /// Visits each distinct subterm once, parents first, going deeper where `visit` says so.
    pub fn walk(self, visit: &mut impl FnMut(Term<'a>) -> bool) {
        self.walk_on(&mut TermSet::default(), &|_| true, visit);
    }

    fn walk_on(
        self,
        seen: &mut TermSet<'a>,
        expected: &impl Fn(Term<'a>) -> bool,
        visit: &mut impl FnMut(Term<'a>) -> bool,
    ) {
        if seen.insert(self) && visit(self) {
            self.visit_args().iter().filter(|&&arg| expected(arg)).for_each(|arg| arg.walk_on(seen, expected, visit));
        }
    }

    /// The distinct subterms with this head, in reading order. Under a lambda they may be open.
    #[inline]
    pub fn find_all(self, op: Op) -> Vec<Term<'a>> {
        if self.has(op) { self.collect_all(op) } else { Vec::new() }
    }

    fn collect_all(self, op: Op) -> Vec<Term<'a>> {
        let mut found = Vec::new();
        self.walk_on(&mut TermSet::default(), &|term| term.has(op), &mut |term| {
            if term.op() == op {
                found.push(term);
            }
            true
        });
        found
    }
}

/// A set of terms that needs no allocation while it is small, as it is in most walks.
struct TermSet<'a> {
    slots: [Option<Term<'a>>; 128],
    overflow: FxHashSet<Term<'a>>,
}

impl Default for TermSet<'_> {
    fn default() -> Self {
        TermSet { slots: [None; 128], overflow: FxHashSet::default() }
    }
}

impl<'a> TermSet<'a> {
    /// Whether the term is new.
    #[inline]
    fn insert(&mut self, term: Term<'a>) -> bool {
        for shift in [0, 7, 14] {
            match &mut self.slots[(term.0.hash >> shift) as usize % 128] {
                Some(other) if *other == term => return false,
                Some(_) => {}
                free => return free.replace(term).is_none(),
            }
        }
        self.overflow.insert(term)
    }
}

impl PartialEq for Term<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for Term<'_> {}

impl Hash for Term<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.0.hash);
    }
}

/// An arbitrary order that is the same on every run, and that opening or closing a binder keeps.
impl Ord for Term<'_> {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        match self.0.summary.outline.cmp(&other.0.summary.outline) {
            Ordering::Equal if self != other => break_tie(self.0, other.0),
            order => order,
        }
    }
}

#[inline(never)]
fn break_tie<'a>(a: &Node<'a>, b: &Node<'a>) -> Ordering {
    match (a.op, b.op) {
        // Outer variables come first.
        (Op::Local, Op::Bound) => Ordering::Less,
        (Op::Bound, Op::Local) => Ordering::Greater,
        (Op::Bound, Op::Bound) => (b.data, a.shape).cmp(&(a.data, b.shape)),
        _ => (a.op, a.data, a.args, a.shape).cmp(&(b.op, b.data, b.args, b.shape)),
    }
}

impl PartialOrd for Term<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// The bare structure, as an s-expression.
impl fmt::Debug for Term<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.op(), self.0.data) {
            (_, Data::Number(number)) => return write!(out, "{number}"),
            (_, Data::Symbol { name, .. }) => return write!(out, "{name}"),
            (Op::Bound, _) => return write!(out, "#{}", self.index()),
            (Op::Local, _) => return write!(out, "{}@{}", self.name(), self.index()),
            (Op::Metavariable, _) => return write!(out, "?{}", self.index()),
            (op, Data::None) if self.args().is_empty() => return write!(out, "{op:?}"),
            (op, Data::Name(name)) => write!(out, "({op:?}:{name}")?,
            (op, Data::Index(index)) => write!(out, "({op:?}:{index}")?,
            (op, Data::None) => write!(out, "({op:?}")?,
        }
        self.args().iter().try_for_each(|arg| write!(out, " {arg:?}"))?;
        write!(out, ")")
    }
}
