//! The arena that interns terms.

use super::budget::{self, ExceededLimit, MAX_TERM_DEPTH, cost};
use super::node::{Data, Node, Summary};
use super::{Number, Op, OpSet, Role, Shape, Term};
use bumpalo::Bump;
use hashbrown::HashTable;
use rustc_hash::FxHasher;
use std::cell::{Cell, RefCell};
use std::hash::{Hash, Hasher};

/// Makes terms, and owns them until its scope ends.
pub struct TermArena<'a> {
    bump: &'a Bump,
    numbers: &'a typed_arena::Arena<Number>,
    table: &'a RefCell<HashTable<&'a Node<'a>>>,
    used_bytes: Cell<usize>,
    /// The integers from -1 up, which are asked for all the time.
    small: [Cell<Option<Term<'a>>>; 4],
    /// Some lambdas that were opened lately, each with its local and body.
    pub(super) opened: [Cell<Option<[Term<'a>; 3]>>; 32],
}

/// Frees the table, also during unwinding. It points into the arena that holds it, so it can't be dropped in place.
struct TableGuard<'a>(&'a RefCell<HashTable<&'a Node<'a>>>);

impl Drop for TableGuard<'_> {
    fn drop(&mut self) {
        drop(self.0.take());
    }
}

impl TermArena<'_> {
    /// Runs `work` with a fresh arena, and frees all its terms at once.
    pub fn scope<R>(work: impl for<'a> FnOnce(&'a TermArena<'a>) -> R) -> R {
        let (bump, numbers) = (Bump::with_capacity(1 << 19), typed_arena::Arena::new());
        let terms = TermArena::new(&bump, &numbers, 800);
        let _table_guard = TableGuard(terms.table);
        work(&terms)
    }

    /// An arena that is never freed, for the data in `grammar/`. Its terms are `Sync`, and equal no
    /// term of another arena until they are imported there.
    pub fn permanent() -> &'static TermArena<'static> {
        let numbers = typed_arena::Arena::with_capacity(4);
        Box::leak(Box::new(TermArena::new(Box::leak(Box::default()), Box::leak(Box::new(numbers)), 28)))
    }
}

impl<'a> TermArena<'a> {
    fn new(bump: &'a Bump, numbers: &'a typed_arena::Arena<Number>, room: usize) -> Self {
        let table = bump.alloc(RefCell::new(HashTable::with_capacity(room)));
        TermArena {
            bump,
            numbers,
            table,
            used_bytes: Cell::new(0),
            small: Default::default(),
            opened: Default::default(),
        }
    }

    fn reserve_bytes(&self, byte_count: usize) {
        budget::charge(byte_count as u64);
        budget::check_arena_size(self.used_bytes.get() + byte_count);
        self.used_bytes.update(|used_bytes| used_bytes + byte_count);
    }

    /// Keeps values for as long as the terms.
    #[inline]
    pub fn allocate_slice<T: Copy>(&self, values: &[T]) -> &'a [T] {
        self.reserve_bytes(size_of_val(values));
        if values.is_empty() { &[] } else { self.bump.alloc_slice_copy(values) }
    }

    #[inline]
    pub fn number(&self, number: &Number) -> Term<'a> {
        let slot = number.to_i64().and_then(|n| self.small.get(usize::try_from(n.checked_add(1)?).ok()?));
        slot.and_then(Cell::get).unwrap_or_else(|| self.new_number(number, slot))
    }

    fn new_number(&self, number: &Number, slot: Option<&Cell<Option<Term<'a>>>>) -> Term<'a> {
        let term = self.intern(Op::Number, Data::Number(number), &[], Some(Shape::Scalar), "");
        slot.inspect(|slot| slot.set(Some(term)));
        term
    }

    /// `name` is LaTeX, with any accents and fixed scripts: `\hat{\beta}_{0}`.
    pub fn symbol(&self, name: &str, role: Role, shape: Shape<'a>, random: bool) -> Term<'a> {
        self.intern(Op::Symbol, Data::Symbol { name, role, random }, &[], Some(shape), "")
    }

    /// A `Bound` or a `Metavariable`.
    pub fn make_variable(&self, op: Op, index: usize, shape: Shape<'a>) -> Term<'a> {
        self.intern(op, Data::Index(index as u32), &[], Some(shape), "")
    }

    /// A `Label` or a `Distribution`.
    pub fn make_named(&self, op: Op, name: &str, args: &[Term<'a>]) -> Term<'a> {
        self.intern(op, Data::Name(name), args, None, "")
    }

    /// Blocks row by row, `width` to a row.
    pub fn make_blocks(&self, width: usize, blocks: &[Term<'a>]) -> Term<'a> {
        match blocks {
            &[only] => only,
            _ => self.intern(Op::Block, Data::Index(width as u32), blocks, None, ""),
        }
    }

    /// The `index`-th part of a tuple, which has this shape.
    pub fn make_part(&self, tuple: Term<'a>, index: usize, shape: Shape<'a>) -> Term<'a> {
        match tuple.view() {
            (Op::Tuple, parts) if index < parts.len() => parts[index],
            _ => self.intern(Op::Part, Data::Index(index as u32), &[tuple], Some(shape), ""),
        }
    }

    /// Finds or adds a node. Leaves bring their shape; all other shapes follow from the arguments.
    #[inline(always)]
    pub(super) fn intern(
        &self,
        op: Op,
        data: Data<'_>,
        args: &[Term<'a>],
        shape: Option<Shape<'a>>,
        hint: &str,
    ) -> Term<'a> {
        budget::charge(cost::NODE_LOOKUP + cost::NODE_VISIT * args.len() as u64);
        let head = hash_head(op, data);
        let hash = args.iter().fold(mix_hash(head, 0), |hash, arg| mix_hash(hash, arg.0.hash));
        // Unlike `find`, a loop has its comparison inlined.
        for &node in self.table.borrow().iter_hash(hash) {
            if node.hash == hash
                && node.op == op
                && node.args == args
                && (matches!((data, node.data), (Data::None, Data::None)) || data == node.data)
                && shape.is_none_or(|shape| shape == node.shape)
            {
                return Term(node);
            }
        }
        Term(self.new_node(op, data, args, shape, hint, [head, hash]))
    }

    #[inline(never)]
    fn new_node(
        &self,
        op: Op,
        data: Data<'_>,
        args: &[Term<'a>],
        shape: Option<Shape<'a>>,
        hint: &str,
        [head, hash]: [u64; 2],
    ) -> &'a Node<'a> {
        let number_bytes = if let Data::Number(number) = data { number.bit_length() as usize / 4 } else { 0 };
        // The table takes up to three words for each node.
        self.reserve_bytes(size_of::<Node>() + size_of::<[usize; 3]>() + size_of_val(args) + number_bytes);
        let data = match data {
            Data::None => Data::None,
            Data::Index(index) => Data::Index(index),
            Data::Number(number) => Data::Number(self.numbers.alloc(number.clone())),
            Data::Name(name) => Data::Name(self.bump.alloc_str(name)),
            Data::Symbol { name, role, random } => Data::Symbol { name: self.bump.alloc_str(name), role, random },
        };
        let index = if let Data::Index(index) = data { index } else { 0 };
        let mut summary = compute_summary(op, data, args, head);
        if summary.depth > MAX_TERM_DEPTH {
            ExceededLimit::TermDepth.unwind();
        }
        let has_matrix = args.iter().any(|arg| !arg.is_scalar());
        let shape = shape.or((!has_matrix && (Op::Add..Op::MatMul).contains(&op)).then_some(Shape::Scalar));
        summary.misfit |= has_matrix && self.find_shape_conflict(op, index as usize, args).is_some();
        let node: &'a Node<'a> = self.bump.alloc(Node {
            op,
            data,
            args: self.bump.alloc_slice_fill_with(args.len(), |position| args[position]),
            shape: shape.unwrap_or_else(|| self.infer_shape(op, index as usize, args)),
            hash,
            hint: if hint.is_empty() { "" } else { self.bump.alloc_str(hint) },
            summary,
        });
        self.table.borrow_mut().insert_unique(hash, node, |node| node.hash);
        node
    }
}

/// Spelled out, so that it comes to a few instructions where the kind of data is known.
#[inline(always)]
fn hash_head(op: Op, data: Data<'_>) -> u64 {
    let mut hasher = FxHasher::default();
    (op, std::mem::discriminant(&data)).hash(&mut hasher);
    match data {
        Data::None => {}
        Data::Number(number) => number.hash(&mut hasher),
        Data::Index(index) => index.hash(&mut hasher),
        Data::Name(name) => name.hash(&mut hasher),
        Data::Symbol { name, role, random } => (name, role, random).hash(&mut hasher),
    }
    hasher.finish()
}

fn mix_hash(hash: u64, word: u64) -> u64 {
    (hash.rotate_left(23) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29)
}

fn compute_summary(op: Op, data: Data<'_>, args: &[Term<'_>], head: u64) -> Summary {
    let mut all = Summary { outline: head, size: 1, heads: OpSet::of(&[op]), ..Summary::default() };
    for Term(Node { summary: part, .. }) in args {
        all.outline = mix_hash(all.outline, part.outline);
        all.heads = all.heads.union(part.heads);
        all.leaves |= part.leaves;
        all.size = all.size.saturating_add(part.size);
        all.loose = all.loose.max(part.loose);
        all.level = all.level.max(part.level);
        all.depth = all.depth.max(part.depth + 1);
        all.misfit |= part.misfit;
        all.random |= part.random;
    }
    match (op, data) {
        (Op::Lambda, _) if let [domain, body] = args => {
            all.loose = domain.0.summary.loose.max(body.0.summary.loose.saturating_sub(1))
        }
        // All but the last argument are averaged.
        (Op::Expect | Op::Covariance, _) => all.random = args.last().is_some_and(|last| last.is_random()),
        (Op::Symbol, Data::Symbol { random, .. }) => (all.leaves, all.random) = (1 << (mix_hash(head, 1) % 56), random),
        (Op::Bound, Data::Index(index)) => (all.outline, all.loose) = (0, index + 1),
        (Op::Local, Data::Index(index)) => {
            all.leaves |= 1 << (56 + index % 8);
            (all.outline, all.level) = (0, all.level.max(index));
        }
        _ => {}
    }
    all
}
