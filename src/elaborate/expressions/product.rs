//! Factors side by side: which are calls, and how far a function, a derivative or a slash reaches.

use super::application::is_prefix_function;
use crate::conventions::Convention;
use crate::elaborate::AmbiguityKind;
use crate::elaborate::elaborator::{Elaborated, Elaborator, reject};
use crate::syntax::queries::{self, ROUND, SQUARE, is_arguments, is_derivative, is_number, strip_scripts};
use crate::syntax::{BigOperator, Kind, Operator, Tree};
use crate::term::{Op, Term, TermList};
use num_integer::Integer;

/// A term, and the factors after those that it was read from.
pub type ParsedFactor<'a, 't> = (Term<'a>, &'t [Tree]);

fn is_function_word(factor: &Tree) -> bool {
    matches!(&strip_scripts(factor).kind, Kind::Word(word) if is_prefix_function(word))
}

fn is_list(factor: &Tree) -> bool {
    (factor.kind == ROUND || factor.kind == SQUARE)
        && (factor.parts.len() > 1 || factor.parts.iter().any(|part| part.kind == Kind::Dots))
}

/// The `A` of `A^{-1}`.
fn get_inverted(factor: &Tree) -> Option<&Tree> {
    let (Kind::Sup, [base, power]) = (&factor.kind, &factor.parts[..]) else { return None };
    queries::strip_minus(queries::strip_grouping(power)).is_some_and(|one| is_number(one, "1")).then_some(base)
}

/// Whether it is made of capitals, other than `I` and the usual ones for counts, normalisers and responses.
fn may_be_matrix(factor: &Tree) -> bool {
    let inner = strip_scripts(factor);
    match &inner.kind {
        Kind::Letter(name) => {
            queries::is_capital(name) && queries::plain_letter(name) != "I" && !Convention::ScalarFactor.contains(name)
        }
        &ROUND | Kind::Sum | Kind::Signed(_) | Kind::Product => inner.parts.iter().all(may_be_matrix),
        _ => false,
    }
}

/// `3 \frac{1}{2}`, with the fraction proper and in lowest terms.
fn may_be_mixed_number(factors: &[Tree]) -> bool {
    let whole = |tree: &Tree| if let Kind::Number(digits) = &tree.kind { digits.parse::<u32>().ok() } else { None };
    let [first, Tree { kind: Kind::Fraction, parts, .. }] = factors else { return false };
    matches!([first, &parts[0], &parts[1]].map(whole), [Some(1..), Some(a), Some(b)] if a < b && a.gcd(&b) == 1)
}

impl<'a> Elaborator<'a, '_> {
    pub fn elaborate_product(&mut self, mut factors: &[Tree]) -> Elaborated<Term<'a>> {
        if may_be_mixed_number(factors)
            && self.choose_alternative(AmbiguityKind::MixedNumber, &factors[0], &[false, true])
        {
            return self.elaborate_values(factors).map(|parts| self.terms.add(&parts));
        }
        self.check_function_algebra(factors);
        if let Some(result) = self.split_at_loose_operator(factors)? {
            return Ok(result);
        }
        let (terms, mut done) = (self.terms, TermList::new());
        while let Some((first, after)) = factors.split_first() {
            let Kind::Operator(operator) = first.kind else {
                let (mut term, rest) = self.elaborate_unit(factors)?;
                if rest.len() == after.len()
                    && self.starts_with_matrices(factors)
                    && !term.find_all(Op::Symbol).iter().any(|&symbol| self.is_defined(symbol))
                {
                    self.give_shape(term, false)?;
                }
                // A list before a column or a matrix is a row.
                if is_list(first)
                    && term.shape().is_column()
                    && rest
                        .first()
                        .is_some_and(|next| !next.is_times() && next.kind != Kind::Operator(Operator::Divide))
                {
                    term = terms.transpose(term);
                }
                done.push(term);
                factors = rest;
                continue;
            };
            if after.is_empty() || done.is_empty() {
                return reject("this operator lacks an operand", first);
            }
            let (next, rest) = if operator == Operator::Divide {
                self.elaborate_denominator(after)?
            } else {
                self.elaborate_unit(after)?
            };
            factors = rest;
            let last = done[done.len() - 1];
            match operator {
                Operator::Divide if done.len() == 1 => done[0] = self.elaborate_quotient(last, next, first)?,
                Operator::Divide => done.push(self.elaborate_quotient(terms.int(1), next, first)?),
                Operator::Times | Operator::Cross => {
                    // The dot between two vectors is their inner product.
                    let is_bold = |term: Term<'a>| {
                        let mut symbols =
                            term.parts(Op::Add).iter().filter_map(|&part| super::shape_inference::get_owner(part));
                        symbols.any(|symbol| queries::is_bold(symbol.name()) && !queries::is_capital(symbol.name()))
                    };
                    if is_bold(last) && is_bold(next) {
                        self.give_shape(last, false)?;
                        self.give_shape(next, false)?;
                    }
                    let before = terms.product(&done);
                    if operator == Operator::Cross && before.shape().is_column() && next.shape().is_column() {
                        return reject(
                            "the cross product is not understood: write `a · b` for an inner product",
                            first,
                        );
                    }
                    if before.shape().is_column()
                        && next.shape().is_column()
                        && !rest.first().is_some_and(|more| !matches!(more.kind, Kind::Operator(_)))
                    {
                        self.unify_shapes(terms.rows(before), terms.rows(next));
                        let inner = self.multiply_factors(&done)?;
                        done = inner.parts(Op::Mul).iter().map(|&factor| terms.transpose(factor)).collect();
                    }
                    done.push(next);
                }
                Operator::Entrywise | Operator::Circle if operator == Operator::Entrywise || !last.is_scalar() => {
                    let mut pair = [self.multiply_factors(&done)?, next];
                    self.give_shape(pair[0], false)?;
                    self.align_shapes(&mut pair)?;
                    done = TermList::from([self.make(Op::Hadamard, &pair)]);
                }
                Operator::Kronecker => {
                    let left = self.multiply_factors(&done)?;
                    done = TermList::from([self.build_kronecker_product(left, next)?]);
                }
                Operator::Circle => return reject("composition is not understood: write `f(g(x))`", first),
                _ => {
                    let dividend = self.multiply_factors(&done)?;
                    done = TermList::from([self.build_entrywise_quotient(dividend, next)?]);
                }
            }
        }
        self.multiply_factors(&done)
    }

    /// `A^{-1} B` or `B A^{-1}`: one would divide by a scalar.
    fn starts_with_matrices(&self, factors: &[Tree]) -> bool {
        let [a, b, rest @ ..] = factors else { return false };
        (get_inverted(a).is_some() || get_inverted(b).is_some())
            && may_be_matrix(a)
            && may_be_matrix(b)
            && ![a, b].iter().any(|factor| strip_scripts(factor).name().is_some_and(|name| self.is_restricted(name)))
            && get_inverted(a).unwrap_or(a) != get_inverted(b).unwrap_or(b)
            && !self.is_literal()
            && !rest
                .first()
                .is_some_and(|group| is_arguments(strip_scripts(group)) && self.is_call(b, strip_scripts(group)))
    }

    /// `a/bc` divides by `bc`, and `a/b c` by `b`.
    fn elaborate_denominator<'t>(&mut self, factors: &'t [Tree]) -> Elaborated<ParsedFactor<'a, 't>> {
        let (first, mut rest) = self.elaborate_unit(factors)?;
        let is_plain = |factor: &Tree| {
            matches!(strip_scripts(factor).kind, Kind::Letter(_) | Kind::Root) && !is_derivative(factor)
        };
        let is_closed = matches!(strip_scripts(&factors[factors.len() - rest.len() - 1]).kind, Kind::Group(..));
        let is_factor = |factor: &Tree| is_plain(factor) || strip_scripts(factor).kind == ROUND;
        if is_closed || self.is_literal() || !rest.first().is_some_and(is_factor) {
            return Ok((first, rest));
        }
        let is_glued = factors[factors.len() - rest.len() - 1].span.end >= rest[0].span.start;
        let [plain, all] = [
            rest.iter().take_while(|factor| is_plain(factor)).count(),
            rest.iter().take_while(|factor| is_factor(factor)).count(),
        ];
        let lengths = if is_glued { [plain, 0, all] } else { [0, plain, 0] };
        let left = rest.len() - self.choose_alternative(AmbiguityKind::Denominator, &factors[0], &lengths);
        let mut below = TermList::from([first]);
        while rest.len() > left {
            let (next, after) = self.elaborate_unit(rest)?;
            if !next.is_scalar() {
                break;
            }
            below.push(next);
            rest = after;
        }
        Ok((self.terms.mul(&below), rest))
    }

    /// One factor, with its arguments or its operand.
    pub fn elaborate_unit<'t>(&mut self, factors: &'t [Tree]) -> Elaborated<ParsedFactor<'a, 't>> {
        let (first, rest) = (&factors[0], &factors[1..]);
        self.run_bounded(first, |elaborator| {
            if is_derivative(first) {
                return elaborator.elaborate_derivative(first, rest);
            }
            if is_function_word(first) && !rest.is_empty() {
                return elaborator.prefix_function(first, rest);
            }
            if let Some(called) = elaborator.try_elaborate_call(first, rest)? {
                return Ok(called);
            }
            // `X'X` and `x'y`
            if first.kind == Kind::Prime
                && let Some(name) = elaborator
                    .usages
                    .name(&first.parts[0])
                    .filter(|name| !elaborator.usages.get_letter_usage(name.base).primed)
            {
                let base = elaborator.elaborate_name(&name, first)?;
                if !base.is_scalar()
                    || elaborator.has_transposing_prime(name.base) && elaborator.can_have_shape(base)
                    || rest.first().is_some_and(|next| {
                        strip_scripts(next) == strip_scripts(first) && queries::is_capital(name.base)
                    })
                {
                    return Ok((elaborator.elaborate_transpose(base)?, rest));
                }
            }
            Ok((elaborator.value(first)?, rest))
        })
    }

    /// The operand of a function or derivative that has no brackets of its own.
    pub fn elaborate_operand<'t>(&mut self, factors: &'t [Tree], is_wide: bool) -> Elaborated<ParsedFactor<'a, 't>> {
        let shortest = factors.len() - self.unit_length(factors)?;
        let until = |ends: &dyn Fn(&Tree) -> bool| {
            factors[shortest..].iter().position(ends).map_or(factors.len(), |length| shortest + length)
        };
        let is_competitor = |factor: &Tree| {
            is_derivative(factor)
                || !is_wide && is_function_word(factor) && !queries::is_named(strip_scripts(factor), "exp")
        };
        // `log 1/Z exp(x)` is the logarithm of a density.
        let is_scaled = is_wide || matches!(factors[0].kind, Kind::Fraction | Kind::Root) && !self.is_literal();
        let usual = until(&|factor| match factor.kind {
            Kind::Operator(Operator::Divide) => !is_wide && !is_number(&factors[0], "1"),
            Kind::Operator(_) => true,
            Kind::BigOperator(big) => !(is_wide || is_scaled && big == BigOperator::Product),
            _ if is_function_word(factor) && !is_scaled => true,
            _ => is_competitor(factor) || !is_wide && queries::is_named(strip_scripts(factor), "\\mathbb{E}"),
        });
        let mut longest = until(&is_competitor);
        longest -= usize::from(matches!(factors[longest - 1].kind, Kind::Operator(_)));
        let is_bracketed = is_arguments(strip_scripts(&factors[0]))
            && !(is_wide && factors[0].kind == Kind::Sup)
            && factors.get(1).is_none_or(|next| {
                strip_scripts(next).kind != strip_scripts(&factors[0]).kind || strip_scripts(next).kind == SQUARE
            });
        let is_density = !is_wide
            && matches!(factors[0].kind, Kind::Fraction | Kind::Root)
            && factors.get(shortest).is_some_and(|next| matches!(strip_scripts(next).name(), Some("e" | "exp")));
        // Nobody writes `sin 2x` for `x sin 2`, or `log ab` for `b log a`.
        let is_glued = !is_wide
            && shortest == 1
            && matches!(factors, [first, next, ..] if first.span.end == next.span.start
                && matches!(&first.kind, Kind::Number(text) | Kind::Letter(text) if !text.starts_with('\\'))
                && matches!(strip_scripts(next).kind, Kind::Letter(_)));
        let lengths = match is_bracketed && !self.is_literal() {
            true => [shortest, usual, if is_wide { longest } else { shortest }],
            false if is_wide && self.is_worked_out(factors) => [usual, usual, longest.max(usual)],
            false => [usual, if is_density || is_glued { usual } else { shortest }, longest.max(usual)],
        };
        let length = self.choose_alternative(AmbiguityKind::OperandReach, &factors[0], &lengths);
        Ok((self.elaborate_product(&factors[..length])?, &factors[length..]))
    }

    /// Whether these factors end a left side whose derivative the right side works out. To read `d/dx x eˣ` as
    /// `(d/dx x) eˣ` there would excuse a forgotten product rule.
    fn is_worked_out(&self, factors: &[Tree]) -> bool {
        self.claim.links().next().is_some_and(|link| {
            let own = queries::list_factors(link.left);
            own.len() == factors.len() + 1 && own[1..] == *factors && !queries::any(link.right, &is_derivative)
        })
    }

    /// How many factors are left after the first unit, without reading it.
    fn unit_length(&mut self, factors: &[Tree]) -> Elaborated<usize> {
        let (first, rest) = (&factors[0], &factors[1..]);
        self.run_bounded(first, |elaborator| match rest.first() {
            Some(next)
                if is_arguments(strip_scripts(next))
                    && (is_function_word(first) || elaborator.is_call(first, strip_scripts(next))) =>
            {
                Ok(rest.len() - 1)
            }
            Some(_) if is_function_word(first) || is_derivative(first) => elaborator.unit_length(rest),
            _ => Ok(rest.len()),
        })
    }

    fn prefix_function<'t>(&mut self, head: &Tree, factors: &'t [Tree]) -> Elaborated<ParsedFactor<'a, 't>> {
        let (word, next) = (strip_scripts(head).name().unwrap_or(""), &factors[0]);
        let is_log = matches!(word, "log" | "ln" | "lg");
        let group = strip_scripts(next);
        // `log(1 - p)^n` is the logarithm of a power, and `log(x)^2` the square of a logarithm.
        let is_compound = !std::ptr::eq(group, next)
            && is_log
            && !self.is_literal()
            && !next
                .parts
                .get(1)
                .is_some_and(|power| is_number(power, "2") && group.parts.iter().all(|inside| inside.parts.is_empty()));
        let is_inside = is_arguments(group)
            && next.kind == Kind::Sup
            && is_log
            && self.choose_alternative(AmbiguityKind::PowerOfCall, next, &[is_compound, !is_compound]);
        if !is_arguments(group) || is_inside || next.kind == Kind::Factorial {
            let (operand, rest) = self.elaborate_operand(factors, false)?;
            return Ok((self.apply_scripted_function(head, operand)?, rest));
        }
        let operand = match &group.parts[..] {
            [only] => self.value(only)?,
            _ => self.value(group)?,
        };
        let applied = self.apply_scripted_function(head, operand)?;
        Ok((self.elaborate_scripted(next, Some(applied))?, &factors[1..]))
    }

    /// `log_2`, `sin^2` or `tan^{-1}` at an operand.
    fn apply_scripted_function(&mut self, head: &Tree, operand: Term<'a>) -> Elaborated<Term<'a>> {
        match (&head.kind, &head.parts[..]) {
            (Kind::Sub, [log, base]) if queries::is_named(log, "log") => {
                let base = self.value(base)?;
                let log = |term| self.make(Op::Log, &[term]);
                Ok(if base.op() == Op::Exp && base.args()[0].is_one() {
                    log(operand)
                } else {
                    self.terms.div(log(operand), log(base))
                })
            }
            (Kind::Sup, [function, _]) if get_inverted(head).is_some() => {
                let inverse = format!("arc{}", function.name().unwrap_or(""));
                self.elaborate_built_in(&inverse, &[operand], head)?
                    .map_or_else(|| self.inverse_at(function, operand), Ok)
            }
            (Kind::Sup, [function, power]) => {
                let (value, power) = (self.apply_scripted_function(function, operand)?, self.value(power)?);
                self.elaborate_power(value, power, head)
            }
            (Kind::Prime, [function]) => self
                .derivative_at(operand, &mut |elaborator, point| elaborator.apply_scripted_function(function, point)),
            (Kind::Word(word), _) => self
                .elaborate_built_in(word, &[operand], head)?
                .map_or_else(|| reject("this function is not understood", head), Ok),
            _ => reject("this function is not understood", head),
        }
    }
}
