//! Steps that only work something out: truth tables, small numbers, written-out sums and block matrices.

use super::probability::would_capture;
use super::{Kernel, Signs, Theorem};
use crate::term::{Number, Op, Term, TermArena, TermList};

/// The most terms of a sum or product that are written out, and the largest factorial that is worked out.
const MAX_WRITTEN_OUT: i64 = 200;

impl<'a> Kernel<'a> {
    pub fn compute(&self, term: Term<'a>) -> Option<Theorem<'a>> {
        let terms = self.terms;
        let (name, to) = match term.op() {
            op if op.is_proposition() || matches!(op, Op::Indicator | Op::If) => {
                ("logic", evaluate_logic(terms, term)?)
            }
            Op::Sum | Op::Product | Op::Integral | Op::Stack => ("write-out", write_out(terms, term)?),
            Op::Add if term.is_infinite() => ("arithmetic", only_infinity(term)?),
            Op::Expect => ("linearity", mean_of_fixed(term)?),
            Op::Entry if term.domain().op() != Op::Block => ("blocks", evaluate_entry(terms, term)?),
            Op::Norm | Op::Det if term.domain().is_zero() => ("arithmetic", terms.int(0)),
            _ if term.has(Op::Block) => ("blocks", evaluate_blocks(terms, term)?),
            _ => ("arithmetic", terms.number(&evaluate_arithmetic(term)?)),
        };
        self.spend_fuel(to.args().len() + 1)?;
        (to != term && to.shape() == term.shape()).then(|| self.built_in(name, term, to, &[]))
    }
}

fn evaluate_logic<'a>(terms: &TermArena<'a>, term: Term<'a>) -> Option<Term<'a>> {
    let truth = |holds: bool| terms.make(if holds { Op::True } else { Op::False }, &[]);
    let value =
        |proposition: Term<'a>| matches!(proposition.op(), Op::True | Op::False).then(|| proposition.op() == Op::True);
    let not = |proposition: Term<'a>| terms.make(Op::Not, &[proposition]);
    let pairwise = |op: Op, a: &[Term<'a>], b: &[Term<'a>]| {
        terms.make(Op::And, &a.iter().zip(b).map(|(&a, &b)| terms.make(op, &[a, b])).collect::<TermList>())
    };
    Some(match term.view() {
        (Op::Indicator, &[test]) => terms.int(value(test)?.into()),
        (Op::If, &[test, then, otherwise]) => [otherwise, then][usize::from(value(test)?)],
        (op @ (Op::And | Op::Or), parts) => match parts.iter().any(|&part| value(part) == Some(op == Op::Or)) {
            true => truth(op == Op::Or),
            false if op == Op::Or && parts.iter().any(|&part| parts.contains(&not(part))) => truth(true),
            false => terms.make(op, &parts.iter().copied().filter(|&part| value(part).is_none()).collect::<TermList>()),
        },
        (Op::Not, &[inner]) => match inner.view() {
            (Op::Not, &[twice]) => twice,
            (op, sides) if op.is_comparison() => terms.make(Signs::of_relation(op)?.complement().relation()?, sides),
            _ => truth(!value(inner)?),
        },
        (Op::Implies, &[_, conclusion]) if conclusion.op() == Op::True => conclusion,
        (Op::Implies, &[premise, conclusion]) => [truth(true), conclusion][usize::from(value(premise)?)],
        (Op::Iff, &[a, b]) => pairwise(Op::Implies, &[a, b], &[b, a]),
        (op, &[a, b]) if op.is_comparison() && a == b => truth(Signs::ZERO.is_subset(Signs::of_relation(op)?)),
        (Op::Le | Op::Lt, &[a, b]) if b.op() == Op::Infinity && !a.is_infinite() => truth(true),
        (Op::Le | Op::Lt, &[a, b])
            if a == terms.neg(terms.make(Op::Infinity, &[])) && (b.op() == Op::Infinity || !b.is_infinite()) =>
        {
            truth(true)
        }
        (Op::Eq, &[a, b]) if matches!(a.op(), Op::Tuple | Op::Block) && a.op() == b.op() => {
            let alike = a.index() == b.index()
                && a.args().iter().map(|part| part.shape()).eq(b.args().iter().map(|part| part.shape()));
            alike.then(|| pairwise(Op::Eq, a.args(), b.args()))?
        }
        (Op::Eq, &[a, zero]) if a.op() == Op::Block && zero.is_zero() => {
            pairwise(Op::Eq, a.args(), &a.args().iter().map(|part| terms.zero(part.shape())).collect::<TermList>())
        }
        (Op::In, &[element, set]) => unfold_membership(terms, element, set)?,
        (op, &[a, b]) => truth(Signs::of_number(&(a.number()? - b.number()?)).is_subset(Signs::of_relation(op)?)),
        _ => return None,
    })
}

/// What it means to lie in a set.
fn unfold_membership<'a>(terms: &TermArena<'a>, element: Term<'a>, set: Term<'a>) -> Option<Term<'a>> {
    let within = |element: Term<'a>, set: Term<'a>| terms.make(Op::In, &[element, set]);
    let bounds = |op: Op, low: Term<'a>, high: Term<'a>| {
        let finite = [[low, element], [element, high]]
            .into_iter()
            .zip([low, high])
            .filter(|(_, bound)| !bound.has(Op::Infinity));
        finite.map(|(pair, _)| terms.make(op, &pair)).collect::<TermList>()
    };
    let all = |parts: &[Term<'a>]| terms.make(Op::And, parts);
    let (top, bottom) = (terms.make(Op::Infinity, &[]), terms.neg(terms.make(Op::Infinity, &[])));
    let upright = |low: Term<'a>, high: Term<'a>| {
        (low == bottom || !low.has(Op::Infinity)) && (high == top || !high.has(Op::Infinity))
    };
    Some(match set.view() {
        _ if element.shape() != set.shape() => return None,
        (Op::Reals | Op::Space, _) => all(&[]),
        (Op::Integers, _) => terms.make(if element.number()?.is_integer() { Op::True } else { Op::False }, &[]),
        (Op::Range, &[low, high]) if upright(low, high) => {
            all(&[within(element, terms.make(Op::Integers, &[])), all(&bounds(Op::Le, low, high))])
        }
        // The ends of an integral's span count for nothing, so they are left out.
        (Op::Span, &[low, high]) if upright(low, high) => match low == bottom || high == top {
            true => all(&bounds(Op::Lt, low, high)),
            false => all(&[(low, high), (high, low)]
                .map(|(a, b)| terms.make(Op::Implies, &[terms.make(Op::Le, &[a, b]), all(&bounds(Op::Lt, a, b))]))),
        },
        (Op::Such, &[f]) => all(&[within(element, f.domain()), terms.apply_lambda(f, element)]),
        (Op::Finite, members) => terms
            .make(Op::Or, &members.iter().map(|&member| terms.make(Op::Eq, &[element, member])).collect::<TermList>()),
        (Op::Support, &[_, known]) => within(element, known),
        (Op::Cartesian, sets) => all(&sets
            .iter()
            .enumerate()
            .map(|(index, &set)| within(terms.make_part(element, index, set.shape()), set))
            .collect::<TermList>()),
        _ => return None,
    })
}

fn mean_of_fixed(mean: Term<'_>) -> Option<Term<'_>> {
    Some(mean.domain()).filter(|operand| !operand.is_random())
}

/// An entry of a matrix that is given by its entries.
fn evaluate_entry<'a>(terms: &TermArena<'a>, term: Term<'a>) -> Option<Term<'a>> {
    let &[matrix, row, column] = term.args() else { return None };
    match matrix.view() {
        (Op::Zero, _) => Some(terms.int(0)),
        (Op::Stack, &[f]) => Some(terms.make(Op::Entry, &[terms.apply_lambda(f, row), terms.int(1), column])),
        (op, &[inner]) if op.is_entrywise() => Some(terms.make(op, &[terms.make(Op::Entry, &[inner, row, column])])),
        _ => None,
    }
}

/// A bound such as `∞ - μ`.
fn only_infinity(sum: Term<'_>) -> Option<Term<'_>> {
    let mut infinite = sum.args().iter().filter(|part| part.is_infinite());
    infinite.next().copied().filter(|_| infinite.next().is_none())
}

fn evaluate_arithmetic(term: Term<'_>) -> Option<Number> {
    let first = term.args().first()?.number()?;
    let small = |number: &Number| number.to_i64().filter(|count| (0..=MAX_WRITTEN_OUT).contains(count));
    let falling =
        |top: &Number, count: i64| (0..count).fold(Number::ONE, |product, step| &product * &(top - &step.into()));
    match term.op() {
        Op::Abs => Some(first.abs()),
        Op::Floor => Some(first.floor()),
        Op::Ceil => Some(-&(-first).floor()),
        Op::Gamma => small(&(first - &Number::ONE)).map(|count| falling(&count.into(), count)),
        Op::Binomial => match term.body().number()? {
            below if below.is_integer() && below.is_negative() => Some(Number::ZERO),
            count => Some(&falling(first, small(count)?) * &falling(count, small(count)?).recip()?),
        },
        _ => None,
    }
}

fn write_out<'a>(terms: &TermArena<'a>, term: Term<'a>) -> Option<Term<'a>> {
    let (f, op) = (term.domain(), term.op());
    let set = match f.domain().view() {
        (Op::Support, &[_, known]) if op != Op::Product => known,
        _ => (op != Op::Integral).then_some(f.domain())?,
    };
    if let (Op::Image, &[members]) = set.view() {
        let index = terms.make_local(members.name(), members.domain(), term.level());
        let each = terms.close(index, terms.apply_lambda(f, terms.apply_lambda(members, index)));
        return Some(terms.make(if op == Op::Product { op } else { Op::Sum }, &[each]));
    }
    let points: Vec<Term<'a>> = match set.view() {
        (Op::Finite, members) => members.to_vec(),
        (Op::Range, &[low, high]) if low == high && !low.has(Op::Infinity) => vec![low],
        (Op::Range, &[low, high]) => {
            let (low, high) = (low.integer()?, high.integer()?);
            (high.checked_sub(low)? < MAX_WRITTEN_OUT).then(|| (low..=high).map(|index| terms.int(index)).collect())?
        }
        _ => return None,
    };
    (!points.iter().any(|&point| would_capture(f, point))).then_some(())?;
    let values: Vec<Term<'a>> = points.into_iter().map(|point| terms.apply_lambda(f, point)).collect();
    match op {
        Op::Stack => (!values.is_empty()).then(|| terms.make_blocks(1, &values)),
        Op::Product => Some(terms.product(&values)),
        _ => Some(if values.is_empty() { terms.zero(term.shape()) } else { terms.add(&values) }),
    }
}

fn evaluate_blocks<'a>(terms: &TermArena<'a>, term: Term<'a>) -> Option<Term<'a>> {
    let is_block = |part: &Term<'a>| part.op() == Op::Block;
    let grid = |rows: usize, columns: usize, cell: &dyn Fn(usize, usize) -> Term<'a>| {
        terms.make_blocks(columns, &(0..rows * columns).map(|at| cell(at / columns, at % columns)).collect::<Vec<_>>())
    };
    let size = |block: Term<'a>| (block.args().len() / block.index().max(1), block.index());
    let cell = |block: Term<'a>, row: usize, column: usize| block.args()[row * block.index() + column];
    let block = *term.args().iter().find(|part| is_block(part))?;
    let (rows, columns) =
        Some(size(block)).filter(|&(rows, columns)| rows * columns == block.args().len() && rows > 0)?;
    let square = rows == columns && (0..rows).all(|at| cell(block, at, at).shape().is_square());
    let scalars = block.args().iter().all(|part| part.is_scalar());
    match term.view() {
        (Op::Transpose, _) => Some(grid(columns, rows, &|row, column| terms.transpose(cell(block, column, row)))),
        (Op::Mul, factors) => Some(grid(rows, columns, &|row, column| {
            terms.mul(
                &factors
                    .iter()
                    .map(|&factor| if factor == block { cell(block, row, column) } else { factor })
                    .collect::<TermList>(),
            )
        })),
        (Op::Add, parts) => {
            let alike = |other: &Term<'a>| {
                is_block(other)
                    && size(*other) == (rows, columns)
                    && other.args().iter().zip(block.args()).all(|(a, b)| a.shape() == b.shape())
            };
            let is_identity =
                |other: &Term<'a>| square && other.parts(Op::Mul).last().is_some_and(|last| last.op() == Op::Identity);
            let (summed, mut rest): (TermList, TermList) =
                parts.iter().copied().partition(|other| alike(other) || is_identity(other));
            let piece =
                |other: Term<'a>, row: usize, column: usize| match (other.parts(Op::Mul), cell(block, row, column)) {
                    _ if is_block(&other) => cell(other, row, column),
                    ([scalars @ .., _], like) if row == column => {
                        terms.mul(&[terms.mul(scalars), terms.make(Op::Identity, &[terms.rows(like)])])
                    }
                    (_, like) => terms.zero(like.shape()),
                };
            rest.push(grid(rows, columns, &|row, column| {
                terms.add(&summed.iter().map(|&other| piece(other, row, column)).collect::<TermList>())
            }));
            (summed.len() > 1).then(|| terms.add(&rest))
        }
        (Op::MatMul, &[a, b]) => {
            // A plain matrix counts as one block.
            let shape = |side: Term<'a>| if is_block(&side) { size(side) } else { (1, 1) };
            let at = |side: Term<'a>, row: usize, column: usize| {
                if is_block(&side) { cell(side, row, column) } else { side }
            };
            let ((rows, inner), (other, columns)) = (shape(a), shape(b));
            let fits = inner == other && (0..inner).all(|k| terms.columns(at(a, 0, k)) == terms.rows(at(b, k, 0)));
            fits.then(|| {
                grid(rows, columns, &|row, column| {
                    terms.add(
                        &(0..inner).map(|k| terms.product(&[at(a, row, k), at(b, k, column)])).collect::<TermList>(),
                    )
                })
            })
        }
        (Op::Trace, _) if square => {
            Some(terms.add(&(0..rows).map(|at| terms.make(Op::Trace, &[cell(block, at, at)])).collect::<TermList>()))
        }
        (Op::Entry, &[_, row, column]) if scalars => {
            let location = |index: Term<'a>, count: usize| {
                usize::try_from(index.integer()?).ok()?.checked_sub(1).filter(|&at| at < count)
            };
            Some(cell(block, location(row, rows)?, location(column, columns)?))
        }
        (op @ (Op::Det | Op::Inverse), _) if square && scalars && rows <= 4 => {
            let cofactor = |row: usize, column: usize| {
                let minor = grid(rows - 1, rows - 1, &|r, c| {
                    cell(block, r + usize::from(r >= row), c + usize::from(c >= column))
                });
                terms.mul(&[
                    terms.int(if (row + column).is_multiple_of(2) { 1 } else { -1 }),
                    terms.make(Op::Det, &[minor]),
                ])
            };
            let determinant =
                terms.add(&(0..rows).map(|at| terms.mul(&[cell(block, 0, at), cofactor(0, at)])).collect::<TermList>());
            Some(if op == Op::Det {
                determinant
            } else {
                grid(rows, rows, &|row, column| terms.div(cofactor(column, row), determinant))
            })
        }
        _ => None,
    }
}
