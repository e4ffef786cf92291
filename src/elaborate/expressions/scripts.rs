//! What a script does to a term: powers, transposes, norms and evaluation.

use crate::conventions::Convention;
use crate::elaborate::elaborator::{Elaborated, Elaborator, reject};
use crate::elaborate::trees::name::Name;
use crate::syntax::queries::{self, SQUARE, Trees, is_named, is_transpose_mark, strip_minus, strip_scripts};
use crate::syntax::{Bracket, Kind, Operator, Tree};
use crate::term::{Op, Shape, Term};

impl<'a> Elaborator<'a, '_> {
    /// A term with scripts that are no part of a name. `inner` stands for its core, if that has been read.
    pub fn elaborate_scripted(&mut self, tree: &Tree, inner: Option<Term<'a>>) -> Elaborated<Term<'a>> {
        let terms = self.terms;
        let operand = |elaborator: &mut Self, base: &Tree| match inner {
            Some(_) => elaborator.elaborate_scripted(base, inner),
            None => elaborator.value(base),
        };
        match (&tree.kind, &tree.parts[..], inner) {
            (Kind::Factorial, [base], _) if base.kind == Kind::Factorial => {
                reject("the double factorial is not understood", tree)
            }
            (Kind::Factorial, [base], _) => operand(self, base).map(|base| self.make(Op::Factorial, &[base])),
            (Kind::Prime, [base], _) => operand(self, base).and_then(|base| self.elaborate_primed(base, tree)),
            (Kind::Sup, [base, upper], None)
                if base.kind == Kind::Sub && base.parts[0].kind == SQUARE && self.is_evaluation(base, upper) =>
            {
                self.elaborate_evaluation(&base.parts[0], &base.parts[1], upper)
            }
            (Kind::Sup, [base, k], None)
                if let Some(name) = self.usages.name(base)
                    && let Some(n) = name.sub
                    && self.is_combinations(&name) =>
            {
                self.elaborate_values([n, k]).map(|pair| self.make(Op::Binomial, &pair))
            }
            (Kind::Sup, [base, script], _) => {
                if is_transpose_mark(queries::strip_sign(script)) {
                    let is_list = inner.is_none()
                        && matches!(base.kind, Kind::Group(..))
                        && (base.parts.len() > 1 || base.parts.iter().any(|part| part.kind == Kind::Dots));
                    let base = operand(self, base)?;
                    if !(queries::strip_sign(script).kind == Kind::Letter("T".into()) && self.is_power_base(base)) {
                        // A list of numbers is a column with or without the mark.
                        let transposed =
                            if is_list && base.shape().is_column() { base } else { self.elaborate_transpose(base)? };
                        return if strip_minus(script).is_some() {
                            self.elaborate_power(transposed, terms.int(-1), tree)
                        } else {
                            Ok(transposed)
                        };
                    }
                }
                if let (Kind::Product, [operator @ Tree { kind: Kind::Operator(_), .. }, count]) =
                    (&script.kind, &script.parts[..])
                {
                    let (base, count) = (operand(self, base)?, self.value(count)?);
                    if operator.kind == Kind::Operator(Operator::Entrywise) && count.integer() == Some(2) {
                        self.give_shape(base, false)?;
                        return Ok(self.make(Op::Hadamard, &[base, base]));
                    }
                    let power = Kind::Letter(format!("\\cdot^{{{}}}", queries::to_latex(operator).trim()).into());
                    return Ok(self.apply_operator(&power, "a power under another product", &[base, count]));
                }
                // Beside an error term `e`, only a whole power is of that term.
                if is_named(base, "e")
                    && inner.is_none()
                    && self.usages.has_error_term
                    && !matches!(script.kind, Kind::Number(_))
                {
                    return self.value(script).map(|exponent| self.make(Op::Exp, &[exponent]));
                }
                let is_ring = matches!(script.name(), Some("∘" | "\\circ"));
                if is_ring && matches!(base.kind, Kind::Number(_)) {
                    return Ok(terms.div(terms.mul(&[self.value(base)?, self.make(Op::Pi, &[])]), terms.int(180)));
                }
                if matches!(script.name(), Some("+" | "\\dagger")) {
                    let base = operand(self, base)?;
                    match base.shape() {
                        Shape::Scalar if is_named(script, "+") => {
                            self.uninterpreted.get_or_insert("a superscript plus");
                            return Ok(self.make(Op::Max, &[base, terms.int(0)]));
                        }
                        Shape::Matrix(..) if !base.shape().is_column() => return Ok(self.build_pseudoinverse(base)),
                        _ => {}
                    }
                }
                if is_ring || matches!(script.name(), Some("+" | "\\dagger" | "*" | "-")) {
                    return reject("this superscript is not understood", script);
                }
                let (base, exponent) = (operand(self, base)?, self.value(script)?);
                self.elaborate_power(base, exponent, tree)
            }
            (Kind::Sub, [base, script], _) => match (&base.kind, &base.parts[..], inner) {
                (Kind::Group(Bracket::DoubleBar | Bracket::Bar, _), [inside], None) => {
                    self.build_norm(inside, Some(script))
                }
                (Kind::Group(Bracket::Angle, _), [inside], None) => self.mean_under(script, inside, &[]),
                (&SQUARE, _, None) if script.kind == Kind::Chain => {
                    self.elaborate_evaluation(base, script, &Tree::leaf(Kind::Missing, tree.span))
                }
                (Kind::Number(digits), _, None) if digits == "1" => self.value(script).map(|size| self.make_ones(size)),
                (Kind::Number(digits), _, None) if digits == "0" => {
                    let sizes = self.elaborate_values(Name { sub: Some(script), ..Name::BLANK }.subscripts())?;
                    if sizes.is_empty() {
                        return reject("this subscript is not understood", script);
                    }
                    Ok(self.make(Op::Zero, &[sizes[0], sizes.get(1).copied().unwrap_or(terms.int(1))]))
                }
                _ if is_named(script, "+") => operand(self, base).map(|base| self.make(Op::Max, &[base, terms.int(0)])),
                _ => {
                    let (whole, name) = (operand(self, base)?, Name { sub: Some(script), ..Name::BLANK });
                    let mut indices = self.two_digits(&name, !whole.shape().is_column()).unwrap_or_default();
                    for item in if indices.is_empty() { name.subscripts() } else { Trees::new() } {
                        indices.push(self.index(item, ("", 0, 0))?);
                    }
                    self.give_shape(whole, indices.len() == 2)?;
                    match !whole.is_scalar()
                        && indices.len() == if whole.shape().is_column() || whole.shape().is_row() { 1 } else { 2 }
                    {
                        true => Ok(self.entry_of(
                            whole,
                            &indices,
                            (strip_scripts(base).name().unwrap_or(""), indices.len()),
                        )),
                        false => reject("this subscript is not understood", script),
                    }
                }
            },
            (&queries::INVISIBLE, [only], Some(_)) => self.elaborate_scripted(only, inner),
            (.., Some(inner)) => Ok(inner),
            _ => self.value(tree),
        }
    }

    /// Whether `base^T` is a power. Nobody transposes a scalar, unless it is a product of arrays.
    fn is_power_base(&self, base: Term<'a>) -> bool {
        let exponent = self.usages.get_letter_usage("T");
        let has_arrays = || base.find_all(Op::Symbol).iter().any(|symbol| !symbol.is_scalar());
        let is_coefficient = || base.op() == Op::Symbol && Convention::PowerBase.contains(base.name());
        base.is_scalar()
            && (exponent.size
                || !self.can_have_shape(base)
                    && (exponent.value || !self.is_literal() && !has_arrays() && self.is_numeric(base))
                || is_coefficient() && exponent.value)
    }

    /// Whether a scalar is one by its form or by a declared sign, and not only for want of a shape.
    fn is_numeric(&self, term: Term<'a>) -> bool {
        match term.view() {
            (Op::Symbol, _) => self.is_restricted(term.name()) || self.usages.get_letter_usage(term.name()).scalar,
            (Op::Add | Op::Mul, parts) => parts.iter().any(|&part| self.is_numeric(part)),
            (op, _) => term.is_constant() || op == Op::Pow,
        }
    }

    /// Whether `[...]_a^b` has bounds, and not an index and a power.
    fn is_evaluation(&self, base: &Tree, upper: &Tree) -> bool {
        let lower = &base.parts[1];
        !is_transpose_mark(upper)
            && !queries::any(lower, &|node| node.name().is_some_and(|name| self.usages.is_index_letter(name)))
    }

    pub fn elaborate_power(&mut self, base: Term<'a>, exponent: Term<'a>, at: &Tree) -> Elaborated<Term<'a>> {
        let terms = self.terms;
        if base.op() == Op::Exp && base.args()[0].is_one() {
            return Ok(self.make(Op::Exp, &[exponent]));
        }
        if base.is_scalar() {
            return Ok(terms.pow(base, exponent));
        }
        if base.shape().is_column() && exponent.integer() == Some(2) {
            return Ok(terms.product(&[terms.transpose(base), base]));
        }
        // A vector has no other power, so the superscript is an index or acts on each entry.
        if base.shape().is_column() && exponent.is_scalar() && !self.is_literal() {
            return Ok(self.apply_uninterpreted(
                ("power", "a superscript on a vector"),
                &[base, exponent],
                base.shape(),
            ));
        }
        let base = self.require_square(base)?;
        match exponent.number() {
            _ if base.shape().is_column() => reject("a power of a vector is not understood", at),
            Some(number) if !number.is_integer() => Ok(self.build_matrix_power(base, exponent)),
            Some(number) if number.is_negative() => {
                let inverse = self.make(Op::Inverse, &[base]);
                Ok(if number.abs().is_one() { inverse } else { terms.pow(inverse, terms.neg(exponent)) })
            }
            _ => Ok(terms.pow(base, exponent)),
        }
    }
}
