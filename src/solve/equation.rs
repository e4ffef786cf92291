//! Solves equations that are linear in a scalar, vector or matrix, quadratic in a scalar, or invertible.

use super::derivative::differentiate;
use super::factor::{Product, divide_summands, factor_sums, is_mostly_negative, sort_positive_first};
use super::simplify::{
    distribute_factors, extract_sum_factors, hide_sums, restore_notation, shorten_if_significant, shorten_term,
};
use super::{Answer, InputError, SolveError, Worksheet};
use crate::explain::{negate_term, simplify_display};
use crate::print;
use crate::rewrite::by_powers;
use crate::term::{Number, Op, Role, Term, TermList};

/// How many functions around the unknown are inverted.
const MAX_INVERSIONS: usize = 5;

/// Candidates for the roots of an equation, and for the equations on the way to them.
#[derive(Clone)]
pub struct Isolation<'a> {
    pub lines: Vec<(Term<'a>, &'static str)>,
    pub roots: Vec<Term<'a>>,
    /// The rule that gives the roots from the last line.
    pub reason: &'static str,
    /// What multiplies the unknown, if the equation is linear in a vector or matrix.
    pub coefficient: Option<Term<'a>>,
}

pub fn solve_equations<'a>(
    worksheet: &mut Worksheet<'a>,
    input: Term<'a>,
    unknowns: &[Term<'a>],
) -> Result<Answer<'a>, SolveError> {
    let equations = input.parts(Op::And);
    if equations.len() != unknowns.len() {
        return Err(InputError::EquationCountMismatch {
            equation_count: equations.len(),
            unknown_count: unknowns.len(),
        }
        .into());
    }
    worksheet.begin_chain("The equation", input);
    let &[unknown] = unknowns else { return solve_system(worksheet, equations, unknowns).map(Answer::Assignments) };
    let isolation = isolate_unknown(worksheet, input, unknown)?;
    isolation.roots.iter().for_each(|&root| worksheet.assume_defined(root));
    let terms = worksheet.terms;
    let is_solved = worksheet.search_conditions(
        |worksheet| {
            let positive = super::evaluate::list_positive_symbols(
                worksheet,
                terms.replace(input, &[(unknown, terms.zero(unknown.shape()))]),
            );
            let weights = isolation.lines.iter().flat_map(|line| by_powers(terms, line.0.domain(), unknown));
            let divisors =
                weights.flat_map(|(_, weight)| weight.parts(Op::Mul).to_vec()).filter(|weight| weight.is_scalar());
            let divisors = divisors.map(|weight| terms.make(Op::Ne, &[weight, terms.int(0)])).collect();
            vec![divisors, positive.iter().map(|condition| terms.make(Op::Ne, condition.args())).collect(), positive]
        },
        |worksheet| push_isolation(worksheet, unknown, &isolation).then_some(()),
    );
    is_solved.ok_or_else(|| {
        worksheet.report_unproved(Op::Iff, build_root_disjunction(worksheet, unknown, &isolation.roots))
    })?;
    Ok(Answer::Roots { unknown, roots: isolation.roots })
}

/// Eliminates one unknown from one equation at a time. Each line is the whole system.
pub fn solve_system<'a>(
    worksheet: &mut Worksheet<'a>,
    equations: &[Term<'a>],
    unknowns: &[Term<'a>],
) -> Result<Vec<(Term<'a>, Term<'a>)>, SolveError> {
    let terms = worksheet.terms;
    let mut system = equations.to_vec();
    for (position, &unknown) in unknowns.iter().enumerate() {
        let pivot = (position..system.len()).find_map(|row| {
            match isolate_unknown(worksheet, system[row], unknown).ok()?.roots[..] {
                [root] => Some((row, root)),
                _ => None,
            }
        });
        let (row, root) = pivot.ok_or_else(|| report_unsolved(terms.make(Op::And, &system), unknown))?;
        system.swap(position, row);
        let substitute = |side: Term<'a>| match side.contains(unknown) {
            true => shorten_term(worksheet, terms.replace(side, &[(unknown, root)])),
            false => side,
        };
        system = system
            .iter()
            .map(|equation| terms.make(Op::Eq, &[equation.domain(), equation.body()].map(substitute)))
            .collect();
        system[position] = terms.make(Op::Eq, &[unknown, root]);
        worksheet.assume_defined(root);
        worksheet.push_line(terms.make(Op::And, &system), "eliminate one unknown");
    }
    let solved = terms.make(Op::And, &system);
    match worksheet.conclude_chain(solved, "eliminate one unknown") {
        true => Ok(system.iter().map(|equation| (equation.domain(), equation.body())).collect()),
        false => Err(worksheet.report_unproved(Op::Iff, solved)),
    }
}

fn build_root_disjunction<'a>(worksheet: &Worksheet<'a>, unknown: Term<'a>, roots: &[Term<'a>]) -> Term<'a> {
    worksheet
        .terms
        .make(Op::Or, &roots.iter().map(|&root| worksheet.terms.make(Op::Eq, &[unknown, root])).collect::<TermList>())
}

/// Extends the current chain of equations to the roots.
pub fn push_isolation<'a>(worksheet: &mut Worksheet<'a>, unknown: Term<'a>, isolation: &Isolation<'a>) -> bool {
    for &(line, reason) in isolation.lines.iter().filter(|line| line.0.domain() != unknown) {
        worksheet.push_line(line, reason);
    }
    worksheet.conclude_chain(build_root_disjunction(worksheet, unknown, &isolation.roots), isolation.reason)
}

fn report_unsolved(equation: Term<'_>, unknown: Term<'_>) -> SolveError {
    SolveError::UnsolvedEquation { equation: print::plain(equation), unknown: print::plain(unknown) }
}

/// Computes the roots that the facts don't exclude. Nothing is proved.
pub fn isolate_unknown<'a>(
    worksheet: &Worksheet<'a>,
    equation: Term<'a>,
    unknown: Term<'a>,
) -> Result<Isolation<'a>, SolveError> {
    let terms = worksheet.terms;
    let difference = simplify_display(terms, terms.add(&[equation.domain(), negate_term(terms, equation.body())]));
    let isolation = match unknown.is_scalar() {
        true => difference.is_scalar().then(|| isolate_around_sums(worksheet, difference, unknown)).flatten(),
        false if difference.contains(terms.make(Op::Inverse, &[unknown])) => {
            clear_inverse(worksheet, difference, unknown)
        }
        false => isolate_array(worksheet, difference, unknown)
            .or_else(|| isolate_array(worksheet, terms.transpose(difference), unknown)),
    };
    let mut isolation = isolation.ok_or_else(|| report_unsolved(equation, unknown))?;
    let mut roots = Vec::new();
    for root in isolation.roots.iter().map(|&root| {
        if unknown.is_scalar() { shorten_term(worksheet, root) } else { shorten_if_significant(worksheet, root) }
    }) {
        let is_excluded =
            worksheet.run_calculation(equation, |stepper| stepper.is_evident(terms.make(Op::Ne, &[unknown, root])));
        roots.extend((is_excluded != Some(true) && !roots.contains(&root)).then_some(root));
    }
    isolation.roots = roots;
    Some(isolation).filter(|isolation| !isolation.roots.is_empty()).ok_or_else(|| report_unsolved(equation, unknown))
}

/// [`isolate_scalar`] with the sums over data left as they are written.
fn isolate_around_sums<'a>(
    worksheet: &Worksheet<'a>,
    difference: Term<'a>,
    unknown: Term<'a>,
) -> Option<Isolation<'a>> {
    let terms = worksheet.terms;
    let (hidden, sums) = hide_sums(terms, extract_sum_factors(terms, difference), unknown);
    let mut isolation = isolate_scalar(worksheet, hidden, unknown, MAX_INVERSIONS)?;
    let terms_to_restore = isolation.lines.iter_mut().map(|line| &mut line.0).chain(&mut isolation.roots);
    terms_to_restore.for_each(|term| *term = simplify_display(terms, terms.replace(*term, &sums)));
    Some(isolation)
}

/// The roots of `difference = 0`.
fn isolate_scalar<'a>(
    worksheet: &Worksheet<'a>,
    difference: Term<'a>,
    unknown: Term<'a>,
    depth: usize,
) -> Option<Isolation<'a>> {
    let (terms, depth) = (worksheet.terms, depth.checked_sub(1)?);
    let is_function = |key: Term<'a>| {
        key == unknown
            || key.op().is_entrywise()
            || key.op() == Op::Pow && !key.body().number().is_some_and(|power| power.is_negative())
    };
    for written in [distribute_factors(terms, difference), factor_sums(terms, difference)] {
        let groups = by_powers(terms, written, unknown);
        if groups.iter().all(|&(key, _)| key.is_one() || is_function(key))
            && let Some(isolation) = isolate_single_key(worksheet, &groups, unknown, depth)
        {
            return Some(isolation);
        }
    }
    let fraction = worksheet.run_calculation(difference, |stepper| stepper.simplify(difference))?;
    let mut factors = Product::from_term(fraction).powers;
    factors.retain(|(base, exponent)| {
        let is_nonzero = || {
            worksheet
                .run_calculation(difference, |stepper| stepper.is_evident(terms.make(Op::Ne, &[*base, terms.int(0)])))
        };
        base.contains(unknown) && exponent.is_positive() && is_nonzero() != Some(true)
    });
    let solve_factor = |factor: Term<'a>| {
        let groups = by_powers(terms, worksheet.expand_term(factor), unknown);
        isolate_single_key(worksheet, &groups, unknown, depth).or_else(|| solve_quadratic(worksheet, &groups, unknown))
    };
    if let [(factor, _)] = factors[..] {
        let mut isolation = solve_factor(factor)?;
        let has_fraction = difference
            .find_all(Op::Pow)
            .iter()
            .any(|power| power.contains(unknown) && print::is_negative(power.body()));
        isolation.lines.iter_mut().take(usize::from(has_fraction)).for_each(|line| line.1 = "clear the denominators");
        return Some(isolation);
    }
    let roots = factors.iter().map(|factor| Some(solve_factor(factor.0)?.roots)).collect::<Option<Vec<_>>>()?.concat();
    let lines = vec![(terms.make(Op::Eq, &[print::order_for_display(terms, fraction), terms.int(0)]), "factorise")];
    Some(Isolation { lines, roots, reason: "one of the factors is zero", coefficient: None })
}

/// Solves `a g(x) + b = 0`, given as the `groups` of [`by_powers`].
fn isolate_single_key<'a>(
    worksheet: &Worksheet<'a>,
    groups: &[(Term<'a>, Term<'a>)],
    unknown: Term<'a>,
    depth: usize,
) -> Option<Isolation<'a>> {
    let terms = worksheet.terms;
    let (varying, fixed): (Vec<_>, Vec<_>) = groups.iter().copied().partition(|group| group.0.contains(unknown));
    let (key, weight, right) = match (&varying[..], &fixed[..]) {
        (&[(key, weight)], _) => (key, weight, fixed.first().map_or(terms.int(0), |group| negate_term(terms, group.1))),
        (&[(first, weight), (second, other)], []) if first.op() == Op::Exp && second.op() == Op::Exp => {
            (worksheet.expand_term(terms.div(first, second)), weight, negate_term(terms, other))
        }
        _ => return None,
    };
    // The weight gets whole coefficients, most of them positive.
    let coefficients: Vec<_> = weight.parts(Op::Add).iter().map(|&part| Product::from_term(part).coefficient).collect();
    let scale = terms.number(&coefficients.iter().map(Number::denominator).max()?);
    let divisor = terms.recip(if is_mostly_negative(weight) { terms.neg(scale) } else { scale });
    let [weight, right] = [weight, right].map(|side| shorten_term(worksheet, divide_summands(terms, side, divisor)));
    let collected = terms.make(Op::Eq, &[simplify_display(terms, terms.mul(&[weight, key])), right]);
    let value = shorten_term(worksheet, terms.div(right, weight));
    let mut lines = vec![(collected, "collect the terms")];
    if key == unknown {
        let reason = if weight.is_one() { "rearrange" } else { "divide by the coefficient" };
        return Some(Isolation { lines, roots: vec![value], reason, coefficient: None });
    }
    let (inner, values, reason) = invert_function(worksheet, key, value, unknown)?;
    let solve_branch =
        |&value: &Term<'a>| isolate_scalar(worksheet, simplify_display(terms, terms.sub(inner, value)), unknown, depth);
    let branches = values.iter().map(solve_branch).collect::<Option<Vec<_>>>()?;
    let roots = branches.iter().flat_map(|branch| branch.roots.clone()).collect();
    if let ([branch], false) = (&branches[..], inner == unknown) {
        lines.push((terms.make(Op::Eq, &[inner, shorten_term(worksheet, values[0])]), reason));
        lines.extend(&branch.lines);
        return Some(Isolation { lines, roots, ..*branch });
    }
    Some(Isolation { lines, roots, reason, coefficient: None })
}

/// From `f(u) = value`: `u`, its possible values, and the rule.
fn invert_function<'a>(
    worksheet: &Worksheet<'a>,
    call: Term<'a>,
    value: Term<'a>,
    unknown: Term<'a>,
) -> Option<(Term<'a>, Vec<Term<'a>>, &'static str)> {
    let terms = worksheet.terms;
    let log = |argument| terms.make(Op::Log, &[argument]);
    let with_signs =
        |inner: Term<'a>, root| match worksheet.proves_condition(terms.make(Op::Ge, &[inner, terms.int(0)])) {
            true => vec![root],
            false => vec![root, terms.neg(root)],
        };
    Some(match call.view() {
        (Op::Exp, &[inner]) => (inner, vec![log(value)], "take logarithms"),
        (Op::Log, &[inner]) => (inner, vec![terms.make(Op::Exp, &[value])], "exponentiate"),
        (Op::Sigmoid, &[inner]) => {
            (inner, vec![log(terms.div(value, terms.sub(terms.int(1), value)))], "invert the sigmoid")
        }
        (Op::Abs, &[inner]) => (inner, with_signs(inner, value), "either sign"),
        (Op::Pow, &[base, exponent]) if !base.contains(unknown) => {
            (exponent, vec![terms.div(log(value), log(base))], "take logarithms")
        }
        (Op::Pow, &[base, exponent]) if !exponent.contains(unknown) => {
            let root = if value.is_zero() { value } else { terms.pow(value, terms.div(terms.int(1), exponent)) };
            let is_even = exponent.number().is_some_and(|number| number.has_even_numerator());
            (base, if is_even { with_signs(base, root) } else { vec![root] }, "invert the power")
        }
        _ => return None,
    })
}

fn solve_quadratic<'a>(
    worksheet: &Worksheet<'a>,
    groups: &[(Term<'a>, Term<'a>)],
    unknown: Term<'a>,
) -> Option<Isolation<'a>> {
    let terms = worksheet.terms;
    let keys = [terms.pow(unknown, terms.int(2)), unknown, terms.int(1)];
    groups.iter().all(|group| keys.contains(&group.0)).then_some(())?;
    let [a, b, c] = keys.map(|key| groups.iter().find(|group| group.0 == key).map_or(terms.int(0), |group| group.1));
    let discriminant = shorten_term(worksheet, terms.sub(terms.mul(&[b, b]), terms.mul(&[terms.int(4), a, c])));
    (!a.is_zero() && !worksheet.proves_condition(terms.make(Op::Lt, &[discriminant, terms.int(0)]))).then_some(())?;
    let root = terms.sqrt(discriminant);
    let roots = [root, terms.neg(root)].map(|root| terms.div(terms.sub(root, b), terms.scale(&2.into(), a)));
    Some(Isolation { lines: Vec::new(), roots: roots.to_vec(), reason: "quadratic formula", coefficient: None })
}

/// Multiplies an equation in `X⁻¹` by `X`, on one side or on both, so that it is linear in `X`.
fn clear_inverse<'a>(worksheet: &Worksheet<'a>, difference: Term<'a>, unknown: Term<'a>) -> Option<Isolation<'a>> {
    let (terms, one) = (worksheet.terms, worksheet.terms.int(1));
    // A scatter matrix stays as it is written.
    let (mut hidden, mut restored) = (Vec::new(), Vec::new());
    for sum in difference.find_all(Op::Sum).into_iter().filter(|sum| sum.loose_depth() == 0 && !sum.contains(unknown)) {
        let placeholder = terms.symbol(&format!("\\#{}", sum.fingerprint()), Role::Value, sum.shape(), false);
        let is_symmetric =
            sum.shape().is_square() && worksheet.expand_term(terms.sub(terms.transpose(sum), sum)).is_zero();
        hidden
            .extend(is_symmetric.then(|| (terms.transpose(sum), placeholder)).into_iter().chain([(sum, placeholder)]));
        restored.push((placeholder, sum));
    }
    let difference = terms.replace(difference, &hidden);
    let differences = [difference, terms.transpose(difference)].into_iter();
    let mut products =
        differences.flat_map(|middle| [[unknown, middle, one], [one, middle, unknown], [unknown, middle, unknown]]);
    let mut isolation = products.find_map(|factors| {
        let product = Some(terms.product(&factors)).filter(|&product| terms.find_mismatch(product).is_none())?;
        let cleared =
            Some(worksheet.expand_term(product)).filter(|term| !term.contains(terms.make(Op::Inverse, &[unknown])))?;
        isolate_array(worksheet, cleared, unknown)
    })?;
    isolation.lines.iter_mut().for_each(|line| line.1 = "multiply by the unknown");
    let parts = isolation.lines.iter_mut().map(|line| &mut line.0).chain(&mut isolation.roots);
    parts.for_each(|term| *term = terms.replace(*term, &restored));
    Some(isolation)
}

/// Solves `L X R = B` for `X`, where at most one of `L` and `R` is a sum.
fn isolate_array<'a>(worksheet: &Worksheet<'a>, difference: Term<'a>, unknown: Term<'a>) -> Option<Isolation<'a>> {
    let terms = worksheet.terms;
    let expanded = worksheet.expand_term(difference);
    let (varying, fixed): (TermList, TermList) =
        expanded.parts(Op::Add).iter().copied().partition(|part| part.contains(unknown));
    let constant =
        if fixed.is_empty() { terms.zero(difference.shape()) } else { negate_term(terms, terms.add(&fixed)) };
    let (left, right) = split_linear_map(worksheet, &varying, unknown).or_else(|| {
        let jacobian = worksheet.expand_term(differentiate(terms, terms.add(&varying), unknown));
        (unknown.shape().is_column() && !jacobian.contains(unknown)).then_some((jacobian, terms.int(1)))
    })?;
    [left, right].iter().all(|side| side.is_scalar() || side.shape().is_square()).then_some(())?;
    // The longest summand gets the coefficient 1, as in `XᵀX + λ I`.
    let main = if left.is_scalar() && !right.is_scalar() { right } else { left };
    let longest = main
        .parts(Op::Add)
        .iter()
        .map(|&part| Product::from_term(part))
        .max_by_key(|part| (terms.product(&part.word).size(), part.powers.is_empty()))?;
    let scale = if main.is_scalar() { terms.number(&longest.coefficient) } else { longest.build_scalar(terms) };
    let normalize = |term: Term<'a>| {
        let mut summands = divide_summands(terms, restore_notation(terms, term), scale).parts(Op::Add).to_vec();
        summands.sort_by_key(|&summand| summand.has(Op::Identity));
        sort_positive_first(terms, terms.add(&summands))
    };
    let (left, right) = if main == left { (normalize(left), right) } else { (left, normalize(right)) };
    let constant = factor_sums(terms, normalize(constant));
    let invert = |side: Term<'a>| match side.view() {
        (Op::Inverse, &[matrix]) => matrix,
        _ => terms.make(Op::Inverse, &[side]),
    };
    let root = simplify_display(terms, terms.product(&[invert(left), constant, invert(right)]));
    let collected = terms.make(Op::Eq, &[simplify_display(terms, terms.product(&[left, unknown, right])), constant]);
    let reason = if main.is_scalar() { "divide by the coefficient" } else { "multiply by the inverse" };
    let coefficient = Some(if main.is_scalar() || right.is_scalar() { left } else { right });
    Some(Isolation { lines: vec![(collected, "collect the terms")], roots: vec![root], reason, coefficient })
}

/// `L` and `R` such that the `summands` add up to `L unknown R`.
fn split_linear_map<'a>(
    worksheet: &Worksheet<'a>,
    summands: &[Term<'a>],
    unknown: Term<'a>,
) -> Option<(Term<'a>, Term<'a>)> {
    let terms = worksheet.terms;
    let split = |&summand: &Term<'a>| {
        let product = Product::from_term(summand);
        let position = product.word.iter().position(|&letter| letter == unknown)?;
        let parts = [
            product.build_scalar(terms),
            terms.product(&product.word[..position]),
            terms.product(&product.word[position + 1..]),
        ];
        parts.iter().all(|part| !part.contains(unknown)).then_some(parts)
    };
    let parts = summands.iter().map(split).collect::<Option<Vec<_>>>()?;
    let &[_, first_left, first_right] = parts.first()?;
    let add_side = |side: usize, size: Term<'a>| {
        let has_matrix = parts.iter().any(|part| !part[side].is_scalar());
        let pad =
            |word: Term<'a>| if has_matrix && word.is_scalar() { terms.make(Op::Identity, &[size]) } else { word };
        simplify_display(
            terms,
            terms.add(&parts.iter().map(|part| terms.mul(&[part[0], pad(part[side])])).collect::<TermList>()),
        )
    };
    let share_left = parts.iter().all(|part| part[1] == first_left);
    match parts.iter().all(|part| part[2] == first_right) {
        true if !(share_left && first_left.is_scalar() && !first_right.is_scalar()) => {
            Some((add_side(1, terms.rows(unknown)), first_right))
        }
        _ => share_left.then(|| (first_left, add_side(2, terms.columns(unknown)))),
    }
}
