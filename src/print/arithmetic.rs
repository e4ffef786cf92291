//! Sums, products and powers, with the minus signs, fractions and roots that terms leave out.

use super::Style;
use super::layout::{Fragment, LeadingToken, Level, Printer, Spelling};
use crate::term::{Number, Op, Term};

const SPACE: Spelling = ["\n"; 3];
const TIGHT: Spelling = [" ", "", " "];
const DOT: Spelling = ["\n* ", "\n· ", "\n\\cdot "];

/// What a factor is divided by, if it is a reciprocal.
fn get_divisor<'a>(factor: Term<'a>) -> Option<Term<'a>> {
    match factor.view() {
        (Op::Pow, &[base, exponent]) if exponent.integer() == Some(-1) && base.is_scalar() => Some(base),
        _ => None,
    }
}

/// Whether `term` ends in a fraction.
pub(super) fn is_quotient(term: Term<'_>) -> bool {
    let last = term.parts(Op::Mul).last().copied().unwrap_or(term);
    get_divisor(last).is_some() || last.number().is_some_and(|number| !number.is_integer())
}

/// Whether `term` is written with a minus in front.
pub fn is_negative(term: Term<'_>) -> bool {
    term.parts(Op::Mul).first().and_then(|first| first.number()).is_some_and(Number::is_negative)
}

/// A factor, with what its neighbours need to know of it.
struct Factor<'d> {
    piece: Fragment<'d>,
    /// A bracket after it could be taken for its argument.
    callable: bool,
    /// In plain text it can lead a product without brackets: `1/(2 b) x`.
    may_lead: bool,
    /// A whole number, or a symbol that can follow one with no space: `2πσ²`.
    tight: bool,
}

impl<'d> Factor<'d> {
    fn new(piece: Fragment<'d>) -> Self {
        Factor { piece, callable: false, may_lead: false, tight: false }
    }
}

impl<'d> Printer<'d> {
    pub(super) fn print_sum(&mut self, terms: &[Term<'_>]) -> Fragment<'d> {
        let mut pieces = Vec::new();
        for (position, &term) in terms.iter().enumerate() {
            pieces.push(match position > 0 && is_negative(term) {
                true => (["\n- ", "\n− ", "\n- "], self.format_magnitude(term)),
                false => (["\n+ "; 3], self.format_operand(term, Level::Sum)),
            });
        }
        self.format_row(pieces, Level::Sum)
    }

    /// A number, a power or a product of scalars.
    pub(super) fn print_product(&mut self, term: Term<'_>) -> Fragment<'d> {
        let magnitude = self.format_magnitude(term);
        if is_negative(term) {
            self.fill_template(["-#1", "−#1", "-#1"], &[magnitude], Level::Sum)
        } else {
            magnitude
        }
    }

    /// A product without its leading minus.
    fn format_magnitude(&mut self, term: Term<'_>) -> Fragment<'d> {
        let factors = term.parts(Op::Mul);
        // Each fraction takes as its numerator the run of factors since the last one.
        let (mut done, mut run) = (Vec::new(), Vec::new());
        for (position, &factor) in factors.iter().enumerate() {
            let next = factors.get(position + 1);
            // A number over a number would read back as one number.
            let numeric = run.is_empty() || run.len() == 1 && factors[position - 1].op() == Op::Number;
            if let Some(number) = factor.number() {
                let only_sign = position == 0 && factor.integer() == Some(-1);
                if !only_sign || next.is_none_or(|next| next.op() == Op::Number) {
                    run.push(self.print_number(&if position == 0 { number.abs() } else { number.clone() }));
                }
                if !number.is_integer() {
                    done.append(&mut run);
                }
            } else if let Some(divisor) = get_divisor(factor).filter(|divisor| divisor.op() != Op::Number || !numeric) {
                let numerator = match run.is_empty() {
                    true => self.format_word("1".into(), Level::Atom),
                    false => self.format_factors(std::mem::take(&mut run)),
                };
                let denominator = self.format_term(divisor);
                done.push(self.print_fraction(numerator, denominator));
            } else {
                let beside_matrix = next.is_some_and(|next| next.op() == Op::MatMul || !next.is_scalar());
                run.push(self.format_factor(factor, beside_matrix));
            }
        }
        done.append(&mut run);
        let product = self.format_factors(done);
        self.parenthesize_below(product, Level::Prefix)
    }

    fn format_factor(&mut self, term: Term<'_>, before_matrix: bool) -> Factor<'d> {
        let piece = match term.view() {
            (Op::Pow, &[base, exponent]) => self.format_power(base, exponent),
            (Op::MatMul, _) if before_matrix => self.format_operand(term, Level::Atom),
            _ => self.format_term(term),
        };
        let head = match term.view() {
            (Op::Pow | Op::Apply | Op::Entry, &[head, ..]) if head.role() != Some(crate::term::Role::Function) => head,
            _ => term,
        };
        let callable = matches!(head.op(), Op::Symbol | Op::Bound | Op::Local)
            && super::names::suggests_function(&piece.to_single_line());
        let letter = |term: Term<'_>| {
            term.op() == Op::Pi || term.op() == Op::Symbol && term.name().starts_with('\\') || term.name().len() == 1
        };
        let tight = letter(term) || term.op() == Op::Pow && letter(head) && term.body().integer().is_some();
        Factor { callable, tight, ..Factor::new(piece) }
    }

    pub(super) fn matrix_product(&mut self, factors: &[Term<'_>]) -> Fragment<'d> {
        let letter = |&factor: &Term<'_>| match factor.op() {
            Op::Mul => Factor::new(self.format_operand(factor, Level::Atom)),
            _ => self.format_factor(factor, false),
        };
        let factors = factors.iter().map(letter).collect();
        self.format_factors(factors)
    }

    fn format_factors(&self, mut factors: Vec<Factor<'d>>) -> Fragment<'d> {
        if factors.len() == 1 {
            return factors.remove(0).piece;
        }
        let (count, mut level, mut after_callable) = (factors.len(), Level::Product, false);
        // Latin letters side by side could spell a word.
        let is_latin =
            |factor: &Factor<'d>| factor.piece.to_single_line().starts_with(|first: char| first.is_ascii_alphabetic());
        let is_monomial = factors.first().is_some_and(|first| first.piece.lead == LeadingToken::Digit)
            && factors.iter().all(|factor| factor.tight)
            && factors.iter().filter(|factor| is_latin(factor)).count() <= 1;
        let (space, mut pieces) = (if is_monomial { TIGHT } else { SPACE }, Vec::new());
        for (position, Factor { piece, callable, may_lead, .. }) in factors.into_iter().enumerate() {
            // `a * 1/b` would read as `(a * 1) / b`.
            let may_end = position + 1 == count && piece.lead != LeadingToken::Digit;
            let least = if may_end || position == 0 && may_lead { Level::Prefix } else { Level::Product };
            let piece = self.parenthesize_below(piece, least);
            if position + 1 == count {
                level = level.min(piece.level);
            }
            let dot = piece.lead == LeadingToken::Digit || piece.lead == LeadingToken::Bracket && after_callable;
            after_callable = callable;
            pieces.push((if dot { DOT } else { space }, piece));
        }
        self.format_row(pieces, level)
    }

    fn print_number(&self, number: &Number) -> Factor<'d> {
        let digits = |whole: Number| self.format_word(whole.abs().to_string(), Level::Atom);
        let magnitude = match number.is_integer() {
            true => Factor { tight: true, ..Factor::new(digits(number.clone())) },
            false => self.print_fraction(digits(number.numerator()), digits(number.denominator())),
        };
        match number.is_negative() {
            true => Factor::new(self.fill_template(["-#1", "−#1", "-#1"], &[magnitude.piece], Level::Sum)),
            false => magnitude,
        }
    }

    fn print_fraction(&self, numerator: Fragment<'d>, denominator: Fragment<'d>) -> Factor<'d> {
        if self.style == Style::Latex {
            // Beside a whole number, a fraction of numbers would look like a mixed number.
            let numeric = numerator.lead == LeadingToken::Digit
                && denominator.lead == LeadingToken::Digit
                && denominator.level == Level::Atom;
            let mut piece =
                self.fill_template([r"\frac{#1}{#2}"; 3], &[numerator, denominator], Level::Factor).enlarge_brackets();
            piece.lead = if numeric { LeadingToken::Digit } else { LeadingToken::Other };
            return Factor::new(piece);
        }
        let may_lead = denominator.level < Level::Factor;
        let slash = if numerator.level == Level::Atom { "#1/#2" } else { "#1\n/ #2" };
        let parts =
            [self.parenthesize_below(numerator, Level::Product), self.parenthesize_below(denominator, Level::Factor)];
        Factor { may_lead, ..Factor::new(self.fill_template([slash; 3], &parts, Level::Prefix)) }
    }

    fn format_power(&mut self, base: Term<'_>, exponent: Term<'_>) -> Fragment<'d> {
        let base = self.format_term(base);
        if exponent.number().and_then(Number::to_small_fraction) == Some((1, 2)) {
            let root = if base.level == Level::Atom { "√#1" } else { "√(#1)" };
            return self.fill_template(["sqrt(#1)", root, r"\sqrt{#1}"], &[base.indent_continuation()], Level::Factor);
        }
        let exponent = match exponent.number() {
            Some(number) => self.format_word(number.to_string(), Level::Atom),
            None => self.format_operand(exponent, Level::Relation),
        };
        self.format_superscript(base, &exponent)
    }
}
