//! One formula of the catalogue, and the search for a renaming under which a view equals it.

use super::entries::{ENTRIES, Entry, Scaling, Variant};
use super::evaluation::{Override, Point, Value, generate_sample, is_close};
use super::expression::{AtomKind, Expression, Function, Operation};
use super::lowering::Reading;
use super::view::{Statement, Subject, View};
use crate::hir::predicates;
use crate::syntax::{self, Kind, Relation, Tree, queries};
use std::sync::{LazyLock, OnceLock};

/// A pattern is evaluated once for each permutation of its atoms.
pub const MAX_ATOMS: usize = 7;
/// How many more occurrences of atoms than a long pattern an equal formula may have, as `n! / (k! (n - k)!)` does.
const MAX_EXTRA_OCCURRENCES: usize = 2;
/// The points at which a renaming is confirmed.
const POINT_COUNT: usize = 4;
/// From this many operations on, a formula is rarely one edit from a pattern by coincidence.
pub const MIN_DISTINCTIVE_SIZE: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Scalar,
    Vector,
    Matrix,
    Symmetric,
}

/// For each atom of a pattern, the position of its counterpart in the `ids` of a view.
pub type Renaming = [u8; MAX_ATOMS];

pub struct Pattern {
    pub entry: &'static Entry,
    pub variant: &'static Variant,
    pub view: View,
    /// In the order of the view's `ids`.
    pub shapes: Vec<Shape>,
    /// The number of its operations.
    pub size: usize,
    /// Its fingerprint under each renaming, in ascending order.
    fingerprints: OnceLock<Vec<(f64, Renaming)>>,
}

/// The pattern of each variant of each entry, parsed on first use. It is `None` if the variant is unreadable.
static PATTERNS: LazyLock<Vec<Vec<OnceLock<Option<Pattern>>>>> =
    LazyLock::new(|| ENTRIES.iter().map(|entry| entry.variants.iter().map(|_| OnceLock::new()).collect()).collect());

impl Entry {
    pub fn iter_patterns(&'static self) -> impl Iterator<Item = &'static Pattern> {
        let variants = self.variants.iter().zip(&PATTERNS[self.index]);
        variants.filter_map(move |(variant, pattern)| pattern.get_or_init(|| Pattern::new(self, variant)).as_ref())
    }
}

fn find_shape(givens: &[Tree], stem: &str) -> Shape {
    let mut own = givens.iter().filter(|given| given.parts.first().is_some_and(|name| predicates::plain(name) == stem));
    let shape = own.next_back().map(|given| match (&given.kind, queries::single_link(given)) {
        (Kind::Property(name), _) if name.contains("symmetric") || name.contains("definite") => Shape::Symmetric,
        (_, Some((_, Relation::In, set))) if set.kind == Kind::Sup => {
            if set.parts[1].name().is_some() {
                Shape::Vector
            } else {
                Shape::Matrix
            }
        }
        _ => Shape::Scalar,
    });
    shape.unwrap_or(Shape::Scalar)
}

/// The value of `part` where the atom at each position of the `ids` of `view` has the value `get_value(position)`.
fn evaluate_part(
    view: &View,
    part: &Expression,
    change: Override<'_>,
    get_value: impl Fn(usize) -> Value,
) -> Option<Value> {
    let mut values = smallvec::SmallVec::<Value, 16>::from_iter(view.atoms.iter().map(|_| Value::from(f64::NAN)));
    view.ids.iter().enumerate().for_each(|(position, &id)| values[id] = get_value(position));
    Point::new(&values, change).evaluate(part)
}

fn evaluate_view(view: &View, change: Override<'_>, get_value: impl Fn(usize) -> Value) -> Option<Value> {
    evaluate_part(view, &view.expression, change, get_value)
}

pub fn compute_fingerprint(view: &View, part: &Expression, change: Override<'_>) -> Option<f64> {
    let value = evaluate_part(view, part, change, |position| generate_sample(position).into())?;
    value.get_scalar().filter(|scalar| scalar.is_normal())
}

impl Pattern {
    pub fn new(entry: &'static Entry, variant: &'static Variant) -> Option<Pattern> {
        let givens: Vec<Tree> = entry.givens.split(';').map(syntax::parse_statement).collect();
        let has_functions = givens.iter().any(|given| given.kind == Kind::Property("differentiable".into()));
        let tree = Some(syntax::parse_statement(variant.formula)).filter(|tree| tree.error().is_none())?;
        let (left, relation, right) = queries::single_link(&tree)?;
        let view =
            View::new(Statement { left: Some(left), relation, right }, Reading { has_functions, is_greedy: false });
        let shapes = view.ids.iter().map(|&id| find_shape(&givens, &view.atoms[id].stem)).collect();
        let size = view.expression.count_operations();
        (view.ids.len() <= MAX_ATOMS).then(|| Pattern {
            entry,
            variant,
            view,
            shapes,
            size,
            fingerprints: OnceLock::new(),
        })
    }

    pub fn is_distinctive(&self) -> bool {
        self.size >= MIN_DISTINCTIVE_SIZE
    }

    pub fn is_matrix_algebra(&self) -> bool {
        self.shapes.iter().any(|&shape| shape != Shape::Scalar)
            && !self.view.expression.contains_operation(Operation::Call(Function::Exp))
    }

    /// Whether an equal `view` with this many occurrences of atoms is written like it, and not equal by cancellation.
    pub fn has_similar_form(&self, view: &View, occurrence_count: usize) -> bool {
        let is_scalar = self.shapes.iter().all(|&shape| shape == Shape::Scalar);
        let allows_products =
            !is_scalar || self.view.has_functions || self.entry.scaling != Scaling::Exact || !self.is_distinctive();
        let own_count = self.view.expression.count_occurrences();
        let max_count = own_count + if self.is_distinctive() { MAX_EXTRA_OCCURRENCES } else { 0 };
        let has_same_quotients = view.expression.contains_operation(Operation::Divide)
            == self.view.expression.contains_operation(Operation::Divide);
        (if is_scalar {
            occurrence_count <= max_count
        } else {
            occurrence_count == own_count && (has_same_quotients || !self.is_matrix_algebra())
        }) && (allows_products || !view.expression.contains_operation(Operation::Transpose))
    }

    /// Whether `view` is of the same form, whatever its arithmetic is.
    pub fn is_comparable(&self, view: &View) -> bool {
        let is_same_subject = match (&self.view.subject, &view.subject) {
            (Subject::Name(own, _), Subject::Name(other, _)) => {
                (own.kind == AtomKind::Derivative) == (other.kind == AtomKind::Derivative)
            }
            (Subject::Name(..), Subject::Logarithm { .. }) => self.entry.scaling == Scaling::Objective,
            (Subject::Name(..), Subject::Absent) => self.is_distinctive(),
            (own, other) => matches!((own, other), (Subject::Relation, Subject::Relation)),
        };
        is_same_subject
            && self.view.ids.len() == view.ids.len()
            && self.view.has_functions == view.has_functions
            && (self.view.is_approximate || !view.is_approximate)
            && (self.entry.scaling != Scaling::Exact || !view.is_unscaled)
            && (self.is_distinctive() || !view.is_abstracted)
    }

    fn compute_fingerprints(&self) -> Vec<(f64, Renaming)> {
        let count = self.view.ids.len();
        let mut renamings: Vec<Renaming> = vec![std::array::from_fn(|position| position as u8)];
        for last in 1..count {
            for (index, other) in (0..renamings.len()).flat_map(|index| (0..last).map(move |other| (index, other))) {
                let mut renaming = renamings[index];
                renaming.swap(other, last);
                renamings.push(renaming);
            }
        }
        let samples: [f64; MAX_ATOMS] = std::array::from_fn(generate_sample);
        let compute = |renaming: Renaming| {
            let value =
                evaluate_view(&self.view, Override::None, |position| samples[usize::from(renaming[position])].into());
            Some((value?.get_scalar()?.abs(), renaming))
        };
        let mut fingerprints: Vec<_> = renamings.into_iter().filter_map(compute).collect();
        fingerprints.sort_by(|a, b| a.0.total_cmp(&b.0));
        fingerprints
    }

    /// The renamings under which `view`, whose `fingerprint` with this `change` is given, equals it for scalars.
    pub fn find_renamings(&self, view: &View, change: Override<'_>, fingerprint: f64) -> Vec<Renaming> {
        let (all, magnitude) = (self.fingerprints.get_or_init(|| self.compute_fingerprints()), fingerprint.abs());
        let start = all.partition_point(|&(value, _)| value < magnitude && !is_close(value, magnitude));
        let candidates = all[start..].iter().take_while(|&&(value, _)| is_close(value, magnitude));
        let is_equal = |renaming: &Renaming| {
            (0..POINT_COUNT).all(|point| {
                let get_value = |position: usize| generate_sample(point * MAX_ATOMS + position).into();
                let expected = evaluate_view(&self.view, Override::None, |own| get_value(renaming[own].into()));
                self.is_same_value(expected, evaluate_view(view, change, get_value))
            })
        };
        candidates.map(|&(_, renaming)| renaming).filter(is_equal).collect()
    }

    /// Whether the matching `view` is the negative of what its left side suggests, as an objective may be.
    pub fn has_opposite_sign(&self, view: &View, change: Override<'_>, renaming: &Renaming) -> bool {
        let expected = evaluate_view(&self.view, Override::None, |own| generate_sample(renaming[own].into()).into());
        let values = expected.and_then(Value::get_scalar).zip(compute_fingerprint(view, &view.expression, change));
        values.is_some_and(|(a, b)| a * b < 0.0) != matches!(view.subject, Subject::Logarithm { is_negated: true })
    }

    fn is_same_value(&self, expected: Option<Value>, actual: Option<Value>) -> bool {
        let Some((expected, actual)) = expected.zip(actual) else { return false };
        let is_negated = expected.get_scalar().zip(actual.get_scalar()).is_some_and(|(a, b)| is_close(a, -b));
        expected.is_close(actual)
            || expected.is_close(actual.transpose())
            || is_negated && self.entry.scaling == Scaling::Objective
    }

    /// Whether the products also agree for matrices. The text may store each matrix or vector transposed.
    pub fn has_same_products(&self, view: &View, change: Override<'_>, renaming: &Renaming) -> bool {
        let get_value = |own: usize| {
            let shape = self.shapes[own];
            let size = match shape {
                Shape::Scalar => (1, 1),
                Shape::Vector => (2, 1),
                Shape::Matrix | Shape::Symmetric => (2, 2),
            };
            Value::from_fn(size, |row, column| {
                generate_sample(4 * own + row + column * if shape == Shape::Symmetric { 1 } else { 2 })
            })
        };
        let expected = evaluate_view(&self.view, Override::None, get_value);
        (0..1usize << self.shapes.len()).any(|transposed| {
            let get_renamed = |position: usize| {
                let own = renaming.iter().position(|&other| usize::from(other) == position).unwrap_or(0);
                if transposed >> own & 1 == 1 { get_value(own).transpose() } else { get_value(own) }
            };
            self.is_same_value(expected, evaluate_view(view, change, get_renamed))
        })
    }

    /// Each atom id of the pattern, with the id of its counterpart in `view`.
    pub fn pair_atoms(&self, view: &View, renaming: &Renaming) -> Vec<(usize, usize)> {
        self.view.ids.iter().zip(renaming).map(|(&own, &position)| (own, view.ids[usize::from(position)])).collect()
    }

    /// Whether the renaming keeps what the notation of the pattern says: which atom is the argument of the left side,
    /// which is a derivative or a divergence, and which have the same letter.
    pub fn keeps_roles(&self, view: &View, renaming: &Renaming) -> bool {
        let ids = self.pair_atoms(view, renaming);
        let mut pairs: Vec<_> = ids.iter().map(|&(own, other)| (&self.view.atoms[own], &view.atoms[other])).collect();
        let keeps_kinds = pairs.iter().all(|(own, other)| {
            own.kind == other.kind || !matches!(own.kind, AtomKind::Derivative | AtomKind::Divergence)
        });
        let mut keeps_argument = true;
        if let (Subject::Name(own, own_argument), Subject::Name(other, argument)) = (&self.view.subject, &view.subject)
        {
            pairs.push((own, other));
            let counterpart = ids.iter().find(|(own, _)| Some(*own) == *own_argument);
            keeps_argument = counterpart.is_none_or(|&(_, id)| {
                argument.is_some_and(|argument| argument == id || !view.ids.contains(&argument))
            });
        }
        let keeps_letters = pairs.iter().all(|a| pairs.iter().all(|b| a.0.stem != b.0.stem || a.1.stem == b.1.stem));
        keeps_kinds && keeps_argument && keeps_letters
    }
}
