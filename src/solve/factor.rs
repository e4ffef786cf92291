//! Proposes shorter arrangements of a sum: common factors, completed squares and merged logarithms.

use super::simplify::select_shortest;
use crate::explain::simplify_display;
use crate::term::{Number, Op, Term, TermArena, TermList};

/// Longer sums are left as they are: the search is cubic in their length.
const MAX_SUMMANDS: usize = 16;

/// A product as a number, powers of scalars, and a word of matrices.
#[derive(Clone)]
pub struct Product<'a> {
    pub coefficient: Number,
    pub powers: Vec<(Term<'a>, Number)>,
    pub word: Vec<Term<'a>>,
}

impl<'a> Product<'a> {
    pub fn from_term(term: Term<'a>) -> Self {
        let mut product = Product { coefficient: Number::ONE, powers: Vec::new(), word: Vec::new() };
        product.multiply_by_factor(term, &Number::ONE);
        product
    }

    fn multiply_by_factor(&mut self, factor: Term<'a>, exponent: &Number) {
        match factor.view() {
            (Op::Mul, factors) if exponent.is_integer() => {
                factors.iter().for_each(|&part| self.multiply_by_factor(part, exponent))
            }
            _ if !factor.is_scalar() => self.word.extend(factor.parts(Op::MatMul)),
            (Op::Number, _) if let Some(value) = exponent.to_i64().and_then(|power| factor.number()?.pow(power)) => {
                self.coefficient = &self.coefficient * &value;
            }
            (Op::Pow, &[base, inner]) if let Some(inner) = inner.number().filter(|_| exponent.is_integer()) => {
                self.multiply_by_factor(base, &(inner * exponent));
            }
            _ => match self.powers.iter_mut().find(|(base, _)| *base == factor) {
                Some((_, total)) => *total = &*total + exponent,
                None => self.powers.push((factor, exponent.clone())),
            },
        }
    }

    fn get_exponent(&self, base: Term<'a>) -> Number {
        self.powers.iter().find(|power| power.0 == base).map_or(Number::ZERO, |power| power.1.clone())
    }

    pub fn build_scalar(&self, terms: &'a TermArena<'a>) -> Term<'a> {
        let powers = self.powers.iter().filter(|power| !power.1.is_zero());
        let factors: TermList = powers.map(|(base, exponent)| terms.pow(*base, terms.number(exponent))).collect();
        simplify_display(terms, terms.scale(&self.coefficient, terms.mul(&factors)))
    }

    pub fn build_term(&self, terms: &'a TermArena<'a>) -> Term<'a> {
        simplify_display(terms, terms.mul(&[self.build_scalar(terms), terms.product(&self.word)]))
    }
}

/// `term / divisor`, divided summand by summand.
pub fn divide_summands<'a>(terms: &'a TermArena<'a>, term: Term<'a>, divisor: Term<'a>) -> Term<'a> {
    let divide = |&summand: &Term<'a>| Product::from_term(terms.div(summand, divisor)).build_term(terms);
    simplify_display(terms, terms.add(&term.parts(Op::Add).iter().map(divide).collect::<TermList>()))
}

/// The shortest arrangement that is found for each sum in `term`.
pub fn factor_sums<'a>(terms: &'a TermArena<'a>, term: Term<'a>) -> Term<'a> {
    let rebuilt = match term.view() {
        (op, _) if op.is_leaf() => return term,
        (Op::Lambda, _) => {
            let (local, body) = terms.open(term);
            return terms.close(local, factor_sums(terms, body));
        }
        (_, args) => terms.rebuild(term, &args.iter().map(|&arg| factor_sums(terms, arg)).collect::<TermList>()),
    };
    factor_sum(terms, simplify_display(terms, rebuilt))
}

fn factor_sum<'a>(terms: &'a TermArena<'a>, sum: Term<'a>) -> Term<'a> {
    if sum.op() != Op::Add || sum.args().len() > MAX_SUMMANDS {
        return sum;
    }
    let products: Vec<_> = sum.args().iter().map(|&summand| Product::from_term(summand)).collect();
    let mut groups = list_pair_merges(terms, sum, &products);
    groups.extend(list_common_factors(terms, sum, &products));
    let replace_group = |(positions, merged): (Vec<usize>, Term<'a>)| {
        let kept =
            sum.args().iter().enumerate().filter_map(|(position, &summand)| match positions.contains(&position) {
                true => (position == positions[0]).then_some(merged),
                false => Some(summand),
            });
        simplify_display(terms, terms.add(&kept.collect::<TermList>()))
    };
    let best = select_shortest([sum].into_iter().chain(groups.into_iter().map(replace_group))).unwrap_or(sum);
    if best == sum { sum } else { factor_sum(terms, best) }
}

/// Summands that share a factor, with their product form. Only the largest groups are proposed.
fn list_common_factors<'a>(
    terms: &'a TermArena<'a>,
    sum: Term<'a>,
    products: &[Product<'a>],
) -> Vec<(Vec<usize>, Term<'a>)> {
    let select = |test: &dyn Fn(&Product<'a>) -> bool| (0..products.len()).filter(|&at| test(&products[at])).collect();
    let mut groups: Vec<Vec<usize>> = vec![select(&|_| true)];
    for product in products {
        for (base, exponent) in &product.powers {
            // A polynomial in Horner's form is shorter, but harder to read.
            if exponent.is_negative() || !base.op().is_leaf() {
                groups.push(select(&|other| (&other.get_exponent(*base) * exponent).is_positive()));
            }
        }
        groups.push(select(&|other| !other.word.is_empty() && other.word.first() == product.word.first()));
        groups.push(select(&|other| !other.word.is_empty() && other.word.last() == product.word.last()));
    }
    groups.retain(|group| group.len() > 1);
    groups.sort_by_key(|group| (std::cmp::Reverse(group.len()), group.clone()));
    groups.dedup();
    let extract = |group: Vec<usize>| {
        let members = group.iter().map(|&position| products[position].clone()).collect();
        Some((group, extract_common_factor(terms, members).filter(|merged| merged.shape() == sum.shape())?))
    };
    groups.into_iter().filter_map(extract).take(2).collect()
}

fn extract_common_factor<'a>(terms: &'a TermArena<'a>, mut members: Vec<Product<'a>>) -> Option<Term<'a>> {
    let first = members.first()?.clone();
    let smallest = members.iter().map(|member| member.coefficient.abs()).min()?;
    let divides_all = smallest
        .recip()
        .is_some_and(|inverse| members.iter().all(|member| (&member.coefficient * &inverse).is_integer()));
    let magnitude = if divides_all { smallest } else { Number::ONE };
    let is_negative = members.iter().all(|member| member.coefficient.is_negative());
    let coefficient = if is_negative { &Number::ZERO - &magnitude } else { magnitude };
    let mut common = Product { coefficient, powers: Vec::new(), word: Vec::new() };
    for (base, exponent) in &first.powers {
        let exponents = members.iter().map(|member| member.get_exponent(*base));
        if exponents.clone().all(|other| (&other * exponent).is_positive()) {
            common.powers.push((*base, exponents.min()?));
        }
    }
    let (mut prefix, mut suffix) = (Vec::new(), Vec::new());
    while let Some(&letter) = members[0].word.first().filter(|&end| members.iter().all(|m| m.word.first() == Some(end)))
    {
        members.iter_mut().for_each(|member| _ = member.word.remove(0));
        prefix.push(letter);
    }
    while let Some(&letter) = members[0].word.last().filter(|&end| members.iter().all(|m| m.word.last() == Some(end))) {
        members.iter_mut().for_each(|member| _ = member.word.pop());
        suffix.insert(0, letter);
    }
    let scalar = common.build_scalar(terms);
    (!scalar.is_one() || !prefix.is_empty() || !suffix.is_empty()).then_some(())?;
    if let Some(size) = members.iter().find_map(|member| member.word.first()).map(|&letter| terms.rows(letter)) {
        let empty = members.iter_mut().filter(|member| member.word.is_empty());
        empty.for_each(|member| member.word.push(terms.make(Op::Identity, &[size])));
    }
    let rest = terms.add(&members.iter().map(|member| member.build_term(terms)).collect::<TermList>());
    let rest = factor_sum(terms, sort_positive_first(terms, divide_summands(terms, rest, scalar)));
    let merged = simplify_display(terms, terms.product(&[&[scalar], &prefix[..], &[rest], &suffix].concat()));
    terms.find_mismatch(merged).is_none().then_some(merged)
}

/// Whether more than half of the summands of `sum` have a minus sign.
pub fn is_mostly_negative(sum: Term<'_>) -> bool {
    let summands = sum.parts(Op::Add);
    2 * summands.iter().filter(|&&summand| crate::print::is_negative(summand)).count() > summands.len()
}

/// `b - a` for `-a + b`.
pub fn sort_positive_first<'a>(terms: &TermArena<'a>, sum: Term<'a>) -> Term<'a> {
    let mut summands = sum.parts(Op::Add).to_vec();
    // A number that is subtracted comes last.
    summands.sort_by_key(|summand| summand.number().is_some_and(Number::is_negative));
    if let Some(position) = summands.iter().position(|&summand| !crate::print::is_negative(summand)) {
        summands[..=position].rotate_right(1);
    }
    terms.add(&summands)
}

/// `c log a ± c log b` as one logarithm, and `c u² ± 2 c u v + c v²` as one square.
fn list_pair_merges<'a>(
    terms: &'a TermArena<'a>,
    sum: Term<'a>,
    products: &[Product<'a>],
) -> Vec<(Vec<usize>, Term<'a>)> {
    let mut merges = Vec::new();
    for (i, j) in (0..products.len()).flat_map(|j| (0..j).map(move |i| (i, j))).filter(|_| sum.is_scalar()) {
        merges.extend(merge_logarithms(terms, &products[i], &products[j]).map(|merged| (vec![i, j], merged)));
        let ratio = Product::from_term(terms.div(sum.args()[j], sum.args()[i]));
        for (k, &middle) in sum.args().iter().enumerate().filter(|&(k, _)| k != i && k != j) {
            if let Some(form) = merge_quadratic_form(terms, [&products[i], &products[j], &products[k]]) {
                merges.push((vec![i, j, k], form));
            }
            // The middle term is `2 r` times the first, and the last is `r²` times the first.
            let root = Product::from_term(terms.div(middle, terms.scale(&2.into(), sum.args()[i])));
            let is_square = &root.coefficient * &root.coefficient == ratio.coefficient
                && (ratio.powers.iter().chain(&root.powers))
                    .all(|&(base, _)| &root.get_exponent(base) * &2.into() == ratio.get_exponent(base));
            if is_square {
                let mut first = root.clone();
                first.coefficient = root.coefficient.denominator();
                first.powers.retain(|power| power.1.is_negative());
                first.powers.iter_mut().for_each(|power| power.1 = power.1.abs());
                let first = first.build_scalar(terms);
                let second = Product::from_term(terms.mul(&[first, root.build_scalar(terms)])).build_scalar(terms);
                let weight = divide_summands(terms, sum.args()[i], terms.pow(first, terms.int(2)));
                merges
                    .push((vec![i, j, k], terms.mul(&[weight, terms.pow(terms.add(&[first, second]), terms.int(2))])));
            }
        }
    }
    merges
}

/// `c (u ± v)ᵀ M (u ± v)` for `c uᵀ M u`, `c vᵀ M v` and `±2 c uᵀ M v`.
fn merge_quadratic_form<'a>(terms: &'a TermArena<'a>, products: [&Product<'a>; 3]) -> Option<Term<'a>> {
    let split = |product: &Product<'a>| {
        let position =
            product.powers.iter().position(|(base, exponent)| base.op() == Op::MatMul && exponent.is_one())?;
        let mut weight = product.clone();
        let [row, middle @ .., column] = weight.powers.remove(position).0.args() else { return None };
        (row.op() == Op::Transpose).then(|| (weight.build_scalar(terms), [row.body(), *column], middle))
    };
    let [(weight, [u, same_u], middle), (other_weight, [v, same_v], other_middle), (cross_weight, cross, cross_middle)] =
        [split(products[0])?, split(products[1])?, split(products[2])?];
    let sign = divide_summands(terms, cross_weight, terms.scale(&2.into(), weight));
    let is_form = (u, v, weight) == (same_u, same_v, other_weight) && middle == other_middle && middle == cross_middle;
    (is_form && (cross == [u, v] || cross == [v, u]) && matches!(sign.integer(), Some(1 | -1))).then_some(())?;
    let sum = simplify_display(terms, terms.add(&[u, terms.mul(&[sign, v])]));
    Some(terms.product(&[&[weight, terms.transpose(sum)], middle, &[sum]].concat()))
}

fn merge_logarithms<'a>(terms: &'a TermArena<'a>, first: &Product<'a>, second: &Product<'a>) -> Option<Term<'a>> {
    let split = |product: &Product<'a>| {
        let position = product.powers.iter().position(|(base, exponent)| base.op() == Op::Log && exponent.is_one())?;
        let mut weight = product.clone();
        let argument = weight.powers.remove(position).0.body();
        Some((weight.build_scalar(terms), argument))
    };
    let (first_part, second_part) = (split(first)?, split(second)?);
    let is_swapped = first.coefficient.is_negative() && second.coefficient.is_positive();
    let [(weight, argument), (other_weight, other_argument)] =
        if is_swapped { [second_part, first_part] } else { [first_part, second_part] };
    let exponent = Some(divide_summands(terms, other_weight, weight)).filter(|ratio| ratio.integer().is_some())?;
    Some(terms.mul(&[weight, terms.make(Op::Log, &[terms.mul(&[argument, terms.pow(other_argument, exponent)])])]))
}
