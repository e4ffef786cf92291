//! The intermediate lines of a sum, an integral or a moment. The prover's normal form supplies the values.

use super::Worksheet;
use super::evaluate::{find_unevaluated, is_operator};
use super::factor::sort_positive_first;
use super::moments::write_expectation;
use super::simplify::{SIMPLIFY, distribute_factors, map_bottom_up, restore_notation, shorten_term};
use crate::explain::simplify_display;
use crate::kernel::InferenceRule;
use crate::print;
use crate::rewrite::by_powers;
use crate::rewrite::separable::{create_row_index, distribute_entry, get_entry};
use crate::term::distributions;
use crate::term::{Op, Term, TermArena, TermList};

/// Writes out densities and variances, expands logarithms, and splits operators by linearity.
pub fn push_expansions<'a>(worksheet: &mut Worksheet<'a>) {
    let terms = worksheet.terms;
    push_rewritten(worksheet, "write out the density", &|_, part| match part.op() {
        Op::Log => write_densities(terms, part),
        _ => part,
    });
    push_rewritten(worksheet, "expand the logarithm", &|_, part| match part.view() {
        (Op::Log, &[argument]) if part.is_scalar() && argument.level() > 0 => {
            expand_logarithm(terms, argument, &|factor| factor.level() > 0)
        }
        _ => part,
    });
    push_rewritten(worksheet, "bilinearity of the covariance", &|_, part| {
        split_covariance(terms, part).unwrap_or(part)
    });
    push_rewritten(worksheet, "variance from the moments", &|_, part| match part.view() {
        (Op::Covariance, &[left, right, given])
            if left.is_scalar()
                && right.is_scalar()
                && ![left, right].iter().all(|side| matches!(side.op(), Op::Symbol | Op::Apply)) =>
        {
            let expect = |operand| terms.make(Op::Expect, &[operand, given]);
            terms.sub(expect(terms.mul(&[left, right])), terms.mul(&[expect(left), expect(right)]))
        }
        _ => part,
    });
    push_rewritten(worksheet, "multiply out", &|worksheet, part| {
        map_operand(terms, part, &mut |operand, _| {
            let is_power_of_sum = |factor: &Term<'a>| {
                factor.op() == Op::Pow && factor.domain().op() == Op::Add && factor.body().integer() > Some(1)
            };
            let factors = operand.parts(Op::Mul);
            let is_product = factors.iter().filter(|factor| factor.op() == Op::Add).count() > 1
                || factors.iter().any(is_power_of_sum);
            (is_product && !operand.has(Op::Density))
                .then(|| print::order_for_display(terms, restore_notation(terms, worksheet.expand_term(operand))))
        })
        .unwrap_or(part)
    });
    push_rewritten(worksheet, "linearity", &|_, part| split_operator(terms, part).unwrap_or(part));
}

/// Writes out each entry of a vector expression under a logarithm, such as `log softmax(z)_k`.
pub fn push_entry_formulas<'a>(worksheet: &mut Worksheet<'a>) {
    let terms = worksheet.terms;
    push_rewritten(worksheet, "write out the inner product", &|_, part| match part.view() {
        (Op::MatMul, &[row, column]) if part.is_scalar() && row.op() == Op::Transpose && column.op() == Op::Log => {
            let index = create_row_index(terms, column, part);
            let logarithm = terms.make(Op::Log, &[get_entry(terms, column.body(), index)]);
            let summand = terms.mul(&[distribute_entry(terms, row.body(), index), logarithm]);
            terms.make(Op::Sum, &[terms.close(index, summand)])
        }
        _ => part,
    });
    push_rewritten(worksheet, "expand the logarithm", &|_, part| match part.view() {
        (Op::Log, &[entry])
            if entry.op() == Op::Entry && entry.domain().op() == Op::Mul && entry.domain().shape().is_column() =>
        {
            expand_logarithm(terms, distribute_entry(terms, entry.domain(), entry.args()[1]), &|_| true)
        }
        _ => part,
    });
}

fn push_rewritten<'a>(
    worksheet: &mut Worksheet<'a>,
    reason: &str,
    rewrite: &dyn Fn(&Worksheet<'a>, Term<'a>) -> Term<'a>,
) {
    let last = worksheet.get_last_line();
    let line = map_bottom_up(worksheet.terms, last, &mut |part| rewrite(worksheet, part));
    if line != last {
        worksheet.push_line(simplify_display(worksheet.terms, line), reason);
    }
}

/// Replaces each named density by its formula.
pub fn write_densities<'a>(terms: &'a TermArena<'a>, term: Term<'a>) -> Term<'a> {
    map_bottom_up(terms, term, &mut |part| match part.view() {
        (Op::Density, &[distribution, point]) => distributions::build_density(terms, distribution, point)
            .map_or(part, |formula| simplify_normalizers(terms, formula)),
        _ => part,
    })
}

/// `I / c` for `(c I)⁻¹`, `cⁿ` for `det(c I)`, and `1 / a` for `B(a, 1)`.
pub fn simplify_normalizers<'a>(terms: &'a TermArena<'a>, formula: Term<'a>) -> Term<'a> {
    terms.map(formula, &mut |part, _| match part.view() {
        (op @ (Op::Inverse | Op::Det), &[matrix]) => {
            let (identity, scalars) =
                matrix.parts(Op::Mul).split_last().filter(|parts| parts.0.op() == Op::Identity)?;
            Some(match (op, terms.mul(scalars)) {
                (Op::Inverse, scale) => simplify_display(terms, terms.div(*identity, scale)),
                (_, scale) if scale.is_one() => scale,
                (_, scale) => terms.pow(scale, identity.body()),
            })
        }
        (Op::Beta, &[other, one] | &[one, other]) if one.is_one() => Some(terms.recip(other)),
        _ => None,
    })
}

/// `log(argument)` as a sum, with the factors that don't vary left in one logarithm.
pub fn expand_logarithm<'a>(
    terms: &'a TermArena<'a>,
    argument: Term<'a>,
    varies: &dyn Fn(Term<'a>) -> bool,
) -> Term<'a> {
    let expanded = match argument.view() {
        (Op::Exp, &[exponent]) => exponent,
        _ if !varies(argument) => take_constant_logarithm(terms, argument),
        (Op::Mul, factors) => {
            let (varying, fixed): (TermList, TermList) = factors.iter().copied().partition(|&factor| varies(factor));
            let factors = [simplify_display(terms, terms.mul(&fixed))].into_iter().chain(varying);
            terms.add(&factors.map(|factor| expand_logarithm(terms, factor, varies)).collect::<TermList>())
        }
        (Op::Pow, &[base, exponent]) => match expand_logarithm(terms, base, varies) {
            logarithm if let Some(number) = exponent.number() => {
                terms.add(&logarithm.parts(Op::Add).iter().map(|&part| terms.scale(number, part)).collect::<TermList>())
            }
            logarithm => terms.mul(&[exponent, logarithm]),
        },
        (Op::Product, &[function]) => {
            let (index, factor) = terms.open(function);
            terms.make(Op::Sum, &[terms.close(index, expand_logarithm(terms, factor, varies))])
        }
        _ => terms.make(Op::Log, &[argument]),
    };
    simplify_display(terms, expanded)
}

/// `log(constant)`, as `-c log(a b)` if `constant` is `a^-c b^-c`.
fn take_constant_logarithm<'a>(terms: &'a TermArena<'a>, constant: Term<'a>) -> Term<'a> {
    let split = |factor: &Term<'a>| match factor.view() {
        (Op::Pow, &[base, exponent])
            if exponent.integer() == Some(-1) && base.op() == Op::Pow && base.body().integer().is_none() =>
        {
            Some((base.domain(), simplify_display(terms, terms.neg(base.body()))))
        }
        (Op::Pow, &[base, exponent]) if print::is_negative(exponent) => Some((base, exponent)),
        _ => None,
    };
    let factors = super::split_powers(terms, constant);
    let powers = factors.parts(Op::Mul).iter().map(split).collect::<Option<Vec<_>>>().unwrap_or_default();
    let is_positive_base = |&(base, exponent): &(Term<'a>, Term<'a>)| {
        exponent == powers[0].1 && (base.is_constant() || exponent.integer().is_none_or(|power| power == -1))
    };
    match powers.first().filter(|_| powers.iter().all(is_positive_base)) {
        Some(&(_, exponent)) => {
            let bases: TermList = powers.iter().map(|power| power.0).collect();
            terms.mul(&[exponent, terms.make(Op::Log, &[terms.mul(&bases)])])
        }
        None => terms.make(Op::Log, &[constant]),
    }
}

/// A sum, integral or expectation with `rewrite(operand, variable)` as its operand.
fn map_operand<'a>(
    terms: &TermArena<'a>,
    operator: Term<'a>,
    rewrite: &mut dyn FnMut(Term<'a>, Option<Term<'a>>) -> Option<Term<'a>>,
) -> Option<Term<'a>> {
    match operator.view() {
        (Op::Expect, &[operand, given]) => Some(terms.make(Op::Expect, &[rewrite(operand, None)?, given])),
        (op @ (Op::Sum | Op::Integral), &[function]) => {
            let (variable, operand) = terms.open(function);
            Some(terms.make(op, &[terms.close(variable, rewrite(operand, Some(variable))?)]))
        }
        _ => None,
    }
}

/// The random factors of each summand, with its constant factors.
fn split_random_factors<'a>(terms: &TermArena<'a>, sum: Term<'a>) -> Vec<(Term<'a>, Term<'a>)> {
    let split = |summand: &Term<'a>| {
        let (random, fixed): (TermList, TermList) =
            summand.parts(Op::Mul).iter().copied().partition(|factor| factor.is_random());
        (terms.mul(&random), terms.mul(&fixed))
    };
    sum.parts(Op::Add).iter().map(split).collect()
}

/// A covariance of two scalar sums as a sum of covariances.
fn split_covariance<'a>(terms: &'a TermArena<'a>, covariance: Term<'a>) -> Option<Term<'a>> {
    let (Op::Covariance, &[left, right, given]) = covariance.view() else { return None };
    (left.is_scalar() && right.is_scalar()).then_some(())?;
    let [left, right] = [left, right].map(|side| split_random_factors(terms, distribute_factors(terms, side)));
    let mut summands = TermList::new();
    for (&(first, a), &(second, b)) in left.iter().flat_map(|first| right.iter().map(move |second| (first, second))) {
        let is_swapped = left
            .iter()
            .position(|part| part.0 == second)
            .zip(left.iter().position(|part| part.0 == first))
            .is_some_and(|(i, j)| i < j);
        let [first, second] = if is_swapped { [second, first] } else { [first, second] };
        summands.extend(
            (first.is_random() && second.is_random())
                .then(|| terms.mul(&[a, b, terms.make(Op::Covariance, &[first, second, given])])),
        );
    }
    Some(simplify_display(terms, terms.add(&summands)))
}

/// One operator for each summand of the operand, with constant factors outside.
fn split_operator<'a>(terms: &'a TermArena<'a>, operator: Term<'a>) -> Option<Term<'a>> {
    let mut groups = Vec::new();
    map_operand(terms, operator, &mut |operand, variable| {
        let distributed = distribute_factors(terms, operand);
        groups = match variable {
            Some(variable) => by_powers(terms, distributed, variable),
            None => split_random_factors(terms, distributed),
        };
        Some(operand)
    })?;
    let apply =
        |&(operand, weight): &(Term<'a>, Term<'a>)| match operand.view() {
            _ if operand.is_one() && operator.op() == Op::Expect => Some(weight),
            (Op::Density, &[distribution, _])
                if distributions::build_support(terms, distribution) == Some(operator.domain().domain()) =>
            {
                Some(weight)
            }
            _ => Some(terms.product(&[
                sort_positive_first(terms, weight),
                map_operand(terms, operator, &mut |_, _| Some(operand))?,
            ])),
        };
    (groups.len() > 1).then_some(())?;
    Some(terms.add(&groups.iter().map(apply).collect::<Option<TermList>>()?))
}

/// A candidate for the closed form of `term`.
pub fn compute_value<'a>(worksheet: &Worksheet<'a>, term: Term<'a>) -> Option<Term<'a>> {
    let terms = worksheet.terms;
    let evaluate = |term: Term<'a>| {
        worksheet.run_calculation(term, |stepper| {
            // The normal form takes binomial coefficients apart.
            let summed = term.has(Op::Binomial).then(|| stepper.apply(term, &["binomial-theorem"])).flatten();
            stepper.evaluate(summed.map_or(term, |proof| proof.theorem.to()))
        })
    };
    let mut value = evaluate(term)?;
    if value.has(Op::Expect) {
        value = evaluate(map_bottom_up(terms, value, &mut |part| write_expectation(worksheet, part).unwrap_or(part)))?;
    }
    find_unevaluated(worksheet, value).is_none().then(|| print::order_for_display(terms, value))
}

/// `Σ_i log p_{x_i}` as `Σ_j (Σ_i 1[x_i = j]) log p_j`, and likewise for any function of a selected entry.
pub fn count_selections<'a>(terms: &'a TermArena<'a>, term: Term<'a>) -> Term<'a> {
    map_bottom_up(terms, term, &mut |part| {
        let (Op::Sum, &[function]) = part.view() else { return part };
        let (draw, body) = terms.open(function);
        let is_selected =
            |entry: &Term<'a>| entry.loose_depth() == 0 && entry.args()[1] != draw && entry.args()[1].contains(draw);
        let Some(entry) = body.find_all(Op::Entry).into_iter().find(is_selected) else { return part };
        let (selector, index) = (entry.args()[1], create_row_index(terms, entry.domain(), body));
        let summand = terms.replace(body, &[(selector, index)]);
        let is_chosen = terms.make(Op::Indicator, &[terms.make(Op::Eq, &[selector, index])]);
        let count = terms.make(Op::Sum, &[terms.close(draw, is_chosen)]);
        if summand.contains(draw) {
            part
        } else {
            terms.make(Op::Sum, &[terms.close(index, terms.mul(&[count, summand]))])
        }
    })
}

/// Replaces each operator by its value, and leaves the arithmetic around it as it is.
pub fn push_values<'a>(worksheet: &mut Worksheet<'a>) {
    let (terms, last) = (worksheet.terms, worksheet.get_last_line());
    let line = terms.map(last, &mut |part, _| {
        (part.loose_depth() == 0 && (is_operator(part) || part.op() == Op::Density)).then_some(())?;
        find_unevaluated(worksheet, part)?;
        Some(compute_value(worksheet, part).map_or(part, |value| shorten_term(worksheet, value)))
    });
    let is_moment =
        last.has(Op::Density) && last.op() != Op::Density && !is_operator(last) || worksheet.has_distribution(last);
    let (is_changed, line) = (line != last, simplify_display(terms, line));
    if !is_changed || !worksheet.push_line(line, if is_moment { "moments of the distribution" } else { "" }) {
        return;
    }
    if is_operator(last) {
        insert_main_rule(worksheet, last, line);
    }
}

/// Splits the last step, from `operator` to `value`, at the rule of its proof that removed the operator.
fn insert_main_rule<'a>(worksheet: &mut Worksheet<'a>, operator: Term<'a>, value: Term<'a>) {
    let terms = worksheet.terms;
    let mut split = worksheet.clone();
    let Some(step) = split.chain.steps.pop() else { return };
    let mut main_rule = None;
    step.proof.theorem.walk(&mut |inference| {
        if let InferenceRule::Rule(rule, _) = inference.reason()
            && inference.from().op() == operator.op()
            && inference.from().level() == 0
            && rule.name != "substitute"
        {
            main_rule = main_rule.or(Some((rule.name, inference.to())));
        }
    });
    let Some((name, result)) = main_rule else { return };
    let reason = super::worksheet::describe_main_rule(&[name], [operator, result]);
    let result = simplify_display(terms, restore_notation(terms, result));
    if split.push_line(result, &reason) && split.push_line(value, if result.has(operator.op()) { "" } else { SIMPLIFY })
    {
        *worksheet = split;
    }
}
