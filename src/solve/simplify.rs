//! Chooses the shortest of several equal forms of a term.

use super::Worksheet;
use super::factor::{Product, factor_sums, is_mostly_negative, sort_positive_first};
use crate::explain::{negate_term, simplify_display};
use crate::print;
use crate::term::{Number, Op, Term, TermArena, TermList};

/// The reason of a line that only has a shorter form.
pub const SIMPLIFY: &str = "simplify";
/// How many of the shortest forms are passed to the prover.
const MAX_ATTEMPTS: usize = 3;

/// A new form of a sum must save its length divided by this.
const MIN_SAVING_DIVISOR: usize = 6;
/// What a fraction inside a fraction adds to the length of a form.
const STACKED_FRACTION_LENGTH: usize = 12;

/// The printed length. A leaf or an operator counts as one, so that the spelling of a name does not matter.
fn measure_length(term: Term<'_>) -> usize {
    let arguments: usize = term.visit_args().iter().map(|&arg| measure_length(arg)).sum();
    match term.view() {
        (Op::Number, _) if term.integer() == Some(-1) => 1,
        (Op::Number, _) if term.integer().is_none() => 3,
        (op, _) if op.is_leaf() => 2,
        (Op::Mul, factors) if is_fraction(term) => {
            let sums = factors.iter().map(|&factor| if factor.op() == Op::Pow { factor.domain() } else { factor });
            let is_stacked = |sum: &Term<'_>| sum.op() == Op::Add && sum.args().iter().any(|&part| is_fraction(part));
            arguments + STACKED_FRACTION_LENGTH * sums.filter(is_stacked).count()
        }
        (Op::Mul, &[sign, sum]) if sign.integer() == Some(-1) && sum.op() == Op::Add => arguments + 3,
        (Op::Mul | Op::MatMul, _) => arguments,
        (Op::Add, summands) => arguments + summands.len() + usize::from(print::is_negative(summands[0])),
        (Op::Pow | Op::Transpose, _) => arguments + 1,
        (op, _) if (Op::Sin..=Op::Arctan).contains(&op) && term.is_constant() && term.loose_depth() == 0 => {
            3 * arguments + 3
        }
        _ => arguments + 3,
    }
}

fn is_fraction(term: Term<'_>) -> bool {
    term.parts(Op::Mul).iter().any(|factor| match factor.view() {
        (Op::Pow, &[_, exponent]) => exponent.number().is_some_and(Number::is_negative),
        _ => factor.number().is_some_and(|number| !number.is_integer()),
    })
}

/// The first of the shortest.
pub fn select_shortest<'a>(forms: impl Iterator<Item = Term<'a>>) -> Option<Term<'a>> {
    forms.min_by_key(|&form| measure_length(form))
}

/// Forms of `term`, shortest first. They are candidates: none is proved.
pub fn list_forms<'a>(worksheet: &Worksheet<'a>, term: Term<'a>) -> Vec<Term<'a>> {
    let terms = worksheet.terms;
    let (hidden, sums) = hide_sums(terms, term, terms.make(Op::Infinity, &[]));
    let normal = worksheet.run_calculation(term, |stepper| {
        // Only a scalar can be written as one fraction.
        let fraction = term.is_scalar().then(|| stepper.simplify(term));
        let around_sums = (hidden != term && term.is_scalar()).then(|| terms.replace(stepper.simplify(hidden), &sums));
        fraction
            .into_iter()
            .chain([stepper.expand(term), stepper.reduce(term, false)])
            .chain(around_sums)
            .chain((term.is_scalar() && term.has(Op::Diagonal)).then(|| stepper.expand_entries(term)))
            .chain((term.has(Op::Gamma) && !term.has(Op::Lambda)).then(|| stepper.evaluate(term)))
            .collect::<Vec<_>>()
    });
    let restored =
        normal.into_iter().flatten().map(|form| print::order_for_display(terms, restore_notation(terms, form)));
    let bases = [
        restore_notation(terms, extract_sum_factors(terms, term)),
        distribute_factors(terms, restore_notation(terms, term)),
    ]
    .into_iter()
    .chain(restored)
    .chain(term.has(Op::Sigmoid).then(|| expand_summands(worksheet, term)));
    let mut forms = Vec::new();
    for base in bases.map(|base| simplify_display(terms, base)) {
        for form in [base, factor_sums(terms, base)].map(|form| order_signs(terms, form)) {
            forms.extend((form.shape() == term.shape() && !forms.contains(&form)).then_some(form));
        }
    }
    forms.sort_by_cached_key(|&form| measure_length(form));
    forms
}

/// `term` with a placeholder symbol for each sum, or inner product of sums, that is free of `variable`, and the
/// substitution that undoes this.
pub fn hide_sums<'a>(
    terms: &TermArena<'a>,
    term: Term<'a>,
    variable: Term<'a>,
) -> (Term<'a>, Vec<(Term<'a>, Term<'a>)>) {
    let mut sums = term.find_all(Op::Sum);
    sums.extend(
        term.find_all(Op::MatMul).into_iter().filter(|word| word.args().iter().any(|letter| letter.op() == Op::Add)),
    );
    sums.retain(|sum| !sum.contains(variable));
    hide_subterms(terms, term, sums)
}

fn hide_subterms<'a>(
    terms: &TermArena<'a>,
    term: Term<'a>,
    mut subterms: Vec<Term<'a>>,
) -> (Term<'a>, Vec<(Term<'a>, Term<'a>)>) {
    subterms.retain(|subterm| subterm.loose_depth() == 0 && subterm.is_scalar());
    let create_placeholder = |subterm: Term<'a>| (subterm, terms.scalar(&format!("\\#{}", subterm.fingerprint())));
    let pairs: Vec<_> = subterms.into_iter().map(create_placeholder).collect();
    (terms.replace(term, &pairs), pairs.into_iter().map(|(subterm, placeholder)| (placeholder, subterm)).collect())
}

/// The normal form of `term`, except that a sum without `variable`, such as a sum of squares, stays as it is written.
pub fn expand_around_sums<'a>(worksheet: &Worksheet<'a>, term: Term<'a>, variable: Term<'a>) -> Term<'a> {
    let (hidden, sums) = hide_sums(worksheet.terms, term, variable);
    worksheet.terms.replace(worksheet.expand_term(hidden), &sums)
}

pub fn shorten_term<'a>(worksheet: &Worksheet<'a>, term: Term<'a>) -> Term<'a> {
    list_forms(worksheet, term).first().copied().unwrap_or(term)
}

/// `term` itself, unless another form is much shorter.
pub fn shorten_if_significant<'a>(worksheet: &Worksheet<'a>, term: Term<'a>) -> Term<'a> {
    let limit = measure_length(term) - measure_length(term) / MIN_SAVING_DIVISOR;
    Some(shorten_term(worksheet, term)).filter(|&form| measure_length(form) < limit).unwrap_or(term)
}

/// `term` with the summand of each sum multiplied out, and its sigmoids left as they are.
fn expand_summands<'a>(worksheet: &Worksheet<'a>, term: Term<'a>) -> Term<'a> {
    let terms = worksheet.terms;
    map_bottom_up(terms, term, &mut |part| {
        let (Op::Sum, &[function]) = part.view() else { return part };
        let (index, summand) = terms.open(function);
        let (hidden, calls) = hide_subterms(terms, summand, summand.find_all(Op::Sigmoid));
        terms.make(Op::Sum, &[terms.close(index, terms.replace(worksheet.expand_term(hidden), &calls))])
    })
}

/// Adds a line with the shortest provable form of the last one.
pub fn push_simplified(worksheet: &mut Worksheet<'_>) {
    let last = worksheet.get_last_line();
    // A sum that is only rearranged gets no line.
    let min_saving = match last.op() {
        Op::Add => measure_length(last) / MIN_SAVING_DIVISOR,
        _ => 2 * usize::from(last.has(Op::Sum)),
    };
    let limit = measure_length(last).saturating_sub(min_saving);
    let shorter = list_forms(worksheet, last).into_iter().filter(|&form| measure_length(form) < limit);
    _ = shorter.take(MAX_ATTEMPTS).any(|form| worksheet.push_line(form, SIMPLIFY));
}

/// Applies `rewrite` to each subterm, children first, with binders opened.
pub fn map_bottom_up<'a>(
    terms: &TermArena<'a>,
    term: Term<'a>,
    rewrite: &mut dyn FnMut(Term<'a>) -> Term<'a>,
) -> Term<'a> {
    match term.op() {
        op if op.is_leaf() => term,
        Op::Lambda => {
            let (local, body) = terms.open(term);
            terms.close(local, map_bottom_up(terms, body, rewrite))
        }
        _ => {
            let args: TermList = term.visit_args().iter().map(|&arg| map_bottom_up(terms, arg, rewrite)).collect();
            rewrite(terms.rebuild(term, &args))
        }
    }
}

/// Starts each sum with a positive summand, and absorbs a leading minus into a difference or a logarithm.
fn order_signs<'a>(terms: &'a TermArena<'a>, term: Term<'a>) -> Term<'a> {
    let negate = |sum: Term<'a>| {
        let is_difference = sum.op() == Op::Add && sum.args().iter().any(|&summand| print::is_negative(summand));
        (is_difference && sum.is_scalar())
            .then(|| sort_positive_first(terms, simplify_display(terms, negate_term(terms, sum))))
    };
    let absorb_sign = |factor: Term<'a>| match factor.view() {
        (Op::Pow, &[base, exponent]) if exponent.integer() == Some(-1) => Some(terms.recip(negate(base)?)),
        (Op::Log, &[ratio]) if is_fraction(ratio) => Some(terms.make(Op::Log, &[terms.recip(ratio)])),
        _ => negate(factor),
    };
    let absorb = |product: Term<'a>| {
        let mut factors = product.parts(Op::Mul).to_vec();
        let found = factors.iter().enumerate().find_map(|(position, &factor)| Some((position, absorb_sign(factor)?)));
        let (position, factor) = found.filter(|_| print::is_negative(product))?;
        factors[position] = factor;
        Some(simplify_display(terms, terms.neg(terms.mul(&factors))))
    };
    let ordered = map_bottom_up(terms, term, &mut |part| sort_positive_first(terms, part));
    let ordered = absorb(ordered).unwrap_or(ordered);
    // A quotient of two sums that are mostly negative has both negated.
    let get_base = |factor: Term<'a>| if factor.op() == Op::Pow { factor.domain() } else { factor };
    let is_flipped = |&factor: &Term<'a>| is_mostly_negative(get_base(factor)) && absorb_sign(factor).is_some();
    let (flipped, kept): (TermList, TermList) = ordered.parts(Op::Mul).iter().copied().partition(is_flipped);
    match flipped.len() {
        2 => simplify_display(
            terms,
            terms.mul(&flipped.into_iter().filter_map(absorb_sign).chain(kept).collect::<TermList>()),
        ),
        _ => ordered,
    }
}

/// Moves the summands that share a symbol with `model` to the front of each sum.
pub fn sort_by_shared_symbols<'a>(terms: &'a TermArena<'a>, term: Term<'a>, model: Term<'a>) -> Term<'a> {
    let symbols = model.find_all(Op::Symbol);
    map_bottom_up(terms, term, &mut |part| {
        let mut summands = part.parts(Op::Add).to_vec();
        summands.sort_by_key(|&summand| {
            (print::is_negative(summand), !symbols.iter().any(|&symbol| summand.contains(symbol)))
        });
        terms.add(&summands)
    })
}

/// Takes the factors that are free of its index out of each sum, and counts a sum of equal terms.
pub fn extract_sum_factors<'a>(terms: &'a TermArena<'a>, term: Term<'a>) -> Term<'a> {
    let extracted = map_bottom_up(terms, term, &mut |part| {
        let (Op::Sum, &[function]) = part.view() else { return part };
        let (index, body) = terms.open(function);
        let product = Product::from_term(body);
        let powers = product.powers.iter().map(|(base, exponent)| terms.pow(*base, terms.number(exponent)));
        let (varying, fixed): (TermList, TermList) = powers.partition(|factor| factor.contains(index));
        let rest = terms.mul(&[terms.mul(&varying), terms.product(&product.word)]);
        let sum = match index.domain().view() {
            (Op::Range, &[low, high]) if low.is_one() && !rest.contains(index) && !high.is_infinite() => {
                terms.mul(&[high, rest])
            }
            _ => terms.make(Op::Sum, &[terms.close(index, rest)]),
        };
        terms.scale(&product.coefficient, terms.mul(&[terms.mul(&fixed), sum]))
    });
    simplify_display(terms, extracted)
}

/// `(a b)^c` as `a^c b^c` in the outermost product. The factors of a density are positive.
pub fn split_powers<'a>(terms: &'a TermArena<'a>, term: Term<'a>) -> Term<'a> {
    match term.view() {
        (Op::Mul, factors) => {
            terms.mul(&factors.iter().map(|&factor| split_powers(terms, factor)).collect::<TermList>())
        }
        (Op::Pow, &[base, exponent]) if base.op() == Op::Mul => split_powers(
            terms,
            terms.mul(&base.args().iter().map(|&factor| terms.pow(factor, exponent)).collect::<TermList>()),
        ),
        (Op::Pow, &[base, outer])
            if base.op() == Op::Pow
                && let Some(number) = outer.number()
                && base.body().integer() != Some(2) =>
        {
            split_powers(terms, terms.pow(base.domain(), terms.scale(number, base.body())))
        }
        _ => term,
    }
}

/// `A` for each `(A⁻¹)⁻¹`.
pub fn cancel_inverses<'a>(terms: &TermArena<'a>, term: Term<'a>) -> Term<'a> {
    map_bottom_up(terms, term, &mut |part| match part.view() {
        (Op::Inverse, &[inner]) if inner.op() == Op::Inverse => inner.body(),
        _ => part,
    })
}

/// Multiplies scalar factors into a sum, and leaves powers and functions as they are.
pub fn distribute_factors<'a>(terms: &'a TermArena<'a>, term: Term<'a>) -> Term<'a> {
    let distribute = |&summand: &Term<'a>| {
        let factors = summand.parts(Op::Mul);
        let Some(position) = factors.iter().rposition(|factor| factor.op() == Op::Add) else { return summand };
        let multiply =
            |&inner: &Term<'a>| terms.mul(&[&factors[..position], &[inner], &factors[position + 1..]].concat());
        let parts: TermList = factors[position].args().iter().map(multiply).collect();
        distribute_factors(terms, simplify_display(terms, terms.add(&parts)))
    };
    simplify_display(terms, terms.add(&term.parts(Op::Add).iter().map(distribute).collect::<TermList>()))
}

/// Undoes what the normal form does to powers and norms, and merges powers of one base.
pub fn restore_notation<'a>(terms: &'a TermArena<'a>, term: Term<'a>) -> Term<'a> {
    map_bottom_up(terms, term, &mut |part| match part.view() {
        (Op::Exp, &[exponent]) if part.is_scalar() && simplify_display(terms, exponent).is_zero() => terms.int(1),
        (Op::Exp, &[exponent]) if part.is_scalar() && exponent.has(Op::Log) => restore_powers(terms, exponent),
        (Op::Pow, &[base, exponent])
            if let (Op::MatMul, &[row, column]) = base.view()
                && row == terms.transpose(column)
                && let Some(number) = exponent.number().filter(|number| !number.is_integer()) =>
        {
            terms.pow(terms.make(Op::Norm, &[column, terms.int(2)]), terms.number(&(number * &2.into())))
        }
        (Op::Mul, _) => merge_powers(terms, Product::from_term(part)),
        (Op::Transpose, &[inner]) if inner.op() == Op::Mul => super::derivative::transpose_term(terms, inner),
        _ => part,
    })
}

/// `a^(n + 1)` for `a a^n`, and `√(a b)` for `√a √b`.
fn merge_powers<'a>(terms: &'a TermArena<'a>, mut product: Product<'a>) -> Term<'a> {
    for position in 0..product.powers.len() {
        let (power, multiplicity) = product.powers[position].clone();
        let is_base =
            |other: &(Term<'a>, Number)| power.op() == Op::Pow && multiplicity.is_one() && other.0 == power.domain();
        if let Some(other) = product.powers.iter().position(is_base) {
            let offset = std::mem::replace(&mut product.powers[other].1, Number::ZERO);
            product.powers[position].0 = terms.pow(power.domain(), terms.add(&[power.body(), terms.number(&offset)]));
        }
    }
    let is_root = |power: &(Term<'a>, Number)| matches!(power.1.to_small_fraction(), Some((1 | -1, 2)));
    if product.powers.iter().filter(|power| is_root(power)).count() > 1 {
        let roots = product.powers.extract_if(.., |power| is_root(power));
        let radicand: TermList = roots.map(|(base, half)| terms.pow(base, terms.number(&half.numerator()))).collect();
        product.powers.push((terms.sqrt(terms.mul(&radicand)), Number::ONE));
    }
    product.build_term(terms)
}

/// `exp(exponent)`, with each `c log a` in `exponent` taken out as `a^c`.
pub fn restore_powers<'a>(terms: &'a TermArena<'a>, exponent: Term<'a>) -> Term<'a> {
    let (mut powers, mut rest): (Vec<(Term<'a>, TermList<'a>)>, _) = (Vec::new(), TermList::new());
    for &summand in exponent.parts(Op::Add) {
        let factors = summand.parts(Op::Mul);
        let Some(position) = factors.iter().rposition(|factor| factor.op() == Op::Log) else {
            rest.push(summand);
            continue;
        };
        let (base, weight) = (factors[position].body(), terms.mul(&super::derivative::remove_at(factors, position)));
        match powers.iter_mut().find(|power| power.0 == base) {
            Some((_, weights)) => weights.push(weight),
            None => powers.push((base, TermList::from([weight]))),
        }
    }
    let raise =
        |(base, weights): (Term<'a>, TermList<'a>)| terms.pow(base, sort_positive_first(terms, terms.add(&weights)));
    let exponential = (!rest.is_empty()).then(|| terms.make(Op::Exp, &[terms.add(&rest)]));
    terms.mul(&powers.into_iter().map(raise).chain(exponential).collect::<TermList>())
}
