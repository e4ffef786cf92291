//! Terms as Coq text.

use super::error::FragmentError;
use super::names::{Names, get_identifier};
use super::shorten::DOT;
use crate::term::{Number, Op, Shape, Term, TermArena};
use crate::{print, term::distributions};

pub type ExportResult<T = String> = Result<T, FragmentError>;

// Coq's levels: a lower one binds tighter.
pub const ATOM: u8 = 0;
const CALL: u8 = 10;
const POWER: u8 = 30;
const PRODUCT: u8 = 40;
const SUM: u8 = 50;
const RELATION: u8 = 70;
pub const PREMISE: u8 = 90;
pub const ANY: u8 = 200;

/// Coq counts a whole exponent in unary.
const MAX_EXPONENT: u64 = 1000;

const FUNCTIONS: [(Op, &str); 10] = [
    (Op::Exp, "exp"),
    (Op::Log, "ln"),
    (Op::Abs, "Rabs"),
    (Op::Sign, "sign"),
    (Op::Sigmoid, "sigmoid"),
    (Op::Sinh, "sinh"),
    (Op::Cosh, "cosh"),
    (Op::Tanh, "tanh"),
    (Op::Max, "Rmax"),
    (Op::Min, "Rmin"),
];

const RELATIONS: [(Op, &str); 6] =
    [(Op::Eq, "="), (Op::Ne, "<>"), (Op::Lt, "<"), (Op::Le, "<="), (Op::Gt, ">"), (Op::Ge, ">=")];

pub struct Formulas<'a> {
    pub terms: &'a TermArena<'a>,
    pub names: Names<'a>,
    /// One use of each density, by its name.
    pub densities: Vec<(String, Term<'a>)>,
}

pub fn make_term_error(term: Term<'_>) -> FragmentError {
    FragmentError::Term(print::plain(term))
}

impl<'a> Formulas<'a> {
    pub fn new(terms: &'a TermArena<'a>) -> Self {
        Formulas { terms, names: Names::default(), densities: Vec::new() }
    }

    /// A closed term, in brackets if it binds more loosely than `level`.
    pub fn export_term(&mut self, term: Term<'a>, level: u8) -> ExportResult {
        let (text, term_level) = match term.op().is_proposition() {
            true => self.export_proposition(term)?,
            false => self.export_value(term)?,
        };
        Ok(if term_level > level { format!("({text})") } else { text })
    }

    /// A hypothesis if it can be stated. If not, its symbols are forgotten.
    pub fn try_export(&mut self, proposition: Term<'a>) -> Option<String> {
        let (variables, densities) = (self.names.variables.len(), self.densities.len());
        let text = self.export_term(proposition, PREMISE).ok();
        if text.is_none() {
            self.names.variables.truncate(variables);
            self.densities.truncate(densities);
        }
        text
    }

    fn export_terms(&mut self, parts: &[Term<'a>], level: u8) -> ExportResult<Vec<String>> {
        parts.iter().map(|&part| self.export_term(part, level)).collect()
    }

    fn export_call(&mut self, head: &str, args: &[Term<'a>]) -> ExportResult<(String, u8)> {
        Ok((format!("{head} {}", self.export_terms(args, ATOM)?.join(" ")), CALL))
    }

    fn export_value(&mut self, term: Term<'a>) -> ExportResult<(String, u8)> {
        if let Some(number) = term.number() {
            let level = if number.is_negative() || !number.is_integer() { PRODUCT } else { ATOM };
            return Ok((number.to_string().replace('/', " / "), level));
        }
        let sort = self.export_sort(term)?;
        if let Some((_, name)) = FUNCTIONS.iter().find(|(op, _)| *op == term.op() && term.is_scalar()) {
            return self.export_call(name, term.args());
        }
        match term.view() {
            (Op::Pi, _) => Ok(("PI".into(), ATOM)),
            (Op::Zero, _) => Ok(("zero".into(), ATOM)),
            (Op::Local, _) => Ok((self.names.name_local(term).ok_or_else(|| make_term_error(term))?.clone(), ATOM)),
            (Op::Symbol, _) => Ok((self.names.name_variable(term, get_identifier(term), sort), ATOM)),
            (Op::Apply, _) => self.export_application(term),
            (Op::Part, &[tuple]) => {
                let rest = (0..term.index()).fold(self.export_term(tuple, ATOM)?, |rest, _| format!("(snd {rest})"));
                Ok((format!("fst {rest}"), CALL))
            }
            (Op::Add | Op::Mul, parts) if !term.is_scalar() => self.export_combination(term.op(), parts),
            (Op::Add, parts) => self.export_sum(parts),
            (Op::Mul, factors) => self.export_product(factors),
            (Op::Pow, &[base, exponent]) => self.export_power(base, exponent),
            (Op::Transpose, &[vector]) => self.export_value(vector),
            (Op::MatMul, &[row, column]) if term.is_scalar() => {
                self.export_call("dot", &[self.terms.rows(column), row, column])
            }
            (Op::Norm, &[vector, order]) if vector.shape().is_column() && !order.is_zero() => {
                self.export_call("norm", &[order, self.terms.rows(vector), vector])
            }
            (Op::Entry, &[vector, row, column]) => {
                let head = self.export_term(vector, CALL)?;
                self.export_call(&head, &[if vector.shape().is_column() { row } else { column }])
            }
            (Op::Range, bounds) => self.export_call("range", bounds),
            (Op::Lambda, _) => self.bind_lambda(term, |this, name, local, body| {
                Ok((format!("fun {name} : {} => {}", this.export_sort(local)?, this.export_term(body, ANY)?), ANY))
            }),
            (op @ (Op::Sum | Op::Product), &[f]) if term.is_scalar() && f.domain().op() == Op::Range => {
                self.export_call(if op == Op::Sum { "sum" } else { "product" }, &[f.domain(), f])
            }
            (Op::ArgMax, bodies) => self.export_over_domain("argmax", bodies),
            (Op::ArgMin, bodies) => self.export_over_domain("argmin", bodies),
            (Op::Prob, _) => self.export_density(term),
            (Op::Density, &[distribution, point]) => {
                let has_full_support = distributions::support_conditions(self.terms, distribution, point)
                    .is_some_and(|all| all.is_empty());
                self.export_value(
                    distributions::build_density(self.terms, distribution, point)
                        .filter(|_| has_full_support)
                        .ok_or_else(|| make_term_error(term))?,
                )
            }
            _ => Err(make_term_error(term)),
        }
    }

    /// The Coq type of a value, or of a set's elements.
    pub fn export_sort(&self, term: Term<'a>) -> ExportResult {
        match (term.view(), term.shape()) {
            ((Op::Local | Op::Lambda, &[set, ..]), _) => self.export_sort(set),
            ((Op::Such, &[f]), _) => self.export_sort(f),
            ((Op::ArgMax | Op::ArgMin, &[f]), _) => Ok(format!("({} -> Prop)", self.export_sort(f)?)),
            ((Op::Cartesian, sets), _) => sets
                .iter()
                .rev()
                .try_fold("unit".into(), |rest, &set| Ok(format!("({} * {rest})", self.export_sort(set)?))),
            _ if term.is_random() => Err(make_term_error(term)),
            (_, Shape::Scalar) => Ok("R".into()),
            (_, shape) if shape.is_column() || shape.is_row() => Ok("vector".into()),
            _ => Err(FragmentError::Matrix(print::plain(term))),
        }
    }

    fn export_function_sort(&self, args: &[Term<'a>], result: Term<'a>) -> ExportResult {
        Ok(args
            .iter()
            .chain([&result])
            .map(|&part| self.export_sort(part))
            .collect::<ExportResult<Vec<_>>>()?
            .join(" -> "))
    }

    fn export_application(&mut self, term: Term<'a>) -> ExportResult<(String, u8)> {
        let (mut head, mut args) = (term, Vec::new());
        while let (Op::Apply, [inner, rest @ ..]) = head.view() {
            (head, args) = (*inner, [rest, &args].concat());
        }
        if head.name() == DOT {
            return self.export_call("dot", &[&[self.terms.rows(term.body())], &args[..]].concat());
        }
        if head.op() != Op::Symbol {
            return Err(make_term_error(term));
        }
        let name = self.names.name_variable(head, get_identifier(head), self.export_function_sort(&args, term)?);
        self.export_call(&name, &args)
    }

    /// `p(w | D)` is the function `p_w_given_D`.
    fn export_density(&mut self, term: Term<'a>) -> ExportResult<(String, u8)> {
        let (measure, mut args) = (term.domain(), Vec::new());
        let mut words = vec![get_identifier(measure)];
        for (position, events) in term.args()[1..].iter().enumerate() {
            let mut events = events.args().to_vec();
            events.sort_by_key(|event| event.domain().name());
            words.extend((position == 1 && !events.is_empty()).then(|| "given".into()));
            for event in events {
                let (Op::At, &[label, value]) = event.view() else { return Err(make_term_error(term)) };
                words.push(get_identifier(label) + &"_i".repeat(label.args().len()));
                args.extend(label.args().iter().chain([&value]));
            }
        }
        if !measure.args().is_empty() {
            return Err(make_term_error(term));
        }
        let name = self.names.name_variable(measure, words.join("_"), self.export_function_sort(&args, term)?);
        if self.densities.iter().all(|(known, _)| *known != name) {
            self.densities.push((name.clone(), term));
        }
        self.export_call(&name, &args)
    }

    /// A statement about densities, with a variable for each of their values and indices.
    pub fn export_universal(&mut self, statement: Term<'a>) -> ExportResult {
        let (terms, outer) = (self.terms, std::mem::take(&mut self.names.locals));
        let mut create_local = |hint: &str, like: Term<'a>| {
            let local = terms.make_local(hint, like, statement.level() + self.names.locals.len());
            self.names.locals.push((local, self.names.make_fresh_name(hint)));
            local
        };
        let generalize_event = |event: Term<'a>| {
            let label = event.domain();
            let indices: Vec<_> = label.args().iter().map(|&index| create_local("i", index)).collect();
            (
                event,
                terms.make(
                    Op::At,
                    &[terms.rebuild(label, &indices), create_local(&get_identifier(label), event.body())],
                ),
            )
        };
        let pairs: Vec<_> = statement.find_all(Op::At).into_iter().map(generalize_event).collect();
        let body = self.export_term(terms.replace(statement, &pairs), ANY);
        let locals = std::mem::replace(&mut self.names.locals, outer);
        let names: Vec<_> = locals.into_iter().map(|(_, name)| name).collect();
        Ok(format!("(forall {}, {})", names.join(" "), body?))
    }

    fn export_combination(&mut self, op: Op, parts: &[Term<'a>]) -> ExportResult<(String, u8)> {
        let (scalars, vectors): (Vec<_>, Vec<_>) = parts.iter().partition(|part| part.is_scalar());
        match (op, &vectors[..]) {
            (Op::Mul, &[vector]) => self.export_call("scale", &[self.terms.mul(&scalars), vector]),
            (Op::Add, [rest @ .., last]) => self.export_call("add", &[self.terms.add(rest), *last]),
            _ => Err(make_term_error(self.terms.make(op, parts))),
        }
    }

    fn export_sum(&mut self, parts: &[Term<'a>]) -> ExportResult<(String, u8)> {
        let mut text = self.export_term(parts[0], SUM)?;
        for &part in &parts[1..] {
            text += &match part.parts(Op::Mul)[0].number().is_some_and(Number::is_negative) {
                true => format!(" - {}", self.export_term(self.terms.neg(part), PRODUCT)?),
                false => format!(" + {}", self.export_term(part, PRODUCT)?),
            };
        }
        Ok((text, SUM))
    }

    fn export_product(&mut self, factors: &[Term<'a>]) -> ExportResult<(String, u8)> {
        if factors.len() > 1 && factors[0].integer() == Some(-1) {
            return Ok((format!("- {}", self.export_term(self.terms.mul(&factors[1..]), POWER)?), PRODUCT));
        }
        let mut text = String::new();
        for &factor in factors {
            text = match factor.view() {
                (Op::Pow, &[base, exponent]) if exponent.number().is_some_and(Number::is_negative) => {
                    let power = self.terms.neg(exponent);
                    let divisor = if power.is_one() { base } else { self.terms.pow(base, power) };
                    format!("{} / {}", if text.is_empty() { "1" } else { &text }, self.export_term(divisor, POWER)?)
                }
                _ if text.is_empty() => self.export_term(factor, PRODUCT)?,
                _ => format!("{text} * {}", self.export_term(factor, POWER)?),
            };
        }
        Ok((text, PRODUCT))
    }

    fn export_power(&mut self, base: Term<'a>, exponent: Term<'a>) -> ExportResult<(String, u8)> {
        let (terms, Some(number)) = (self.terms, exponent.number()) else {
            return self.export_call("power", &[base, exponent]);
        };
        match number.to_small_fraction().filter(|(count, _)| count.unsigned_abs() <= MAX_EXPONENT) {
            Some((..=-1, 1 | 2)) => self.export_product(&[terms.pow(base, exponent)]),
            Some((count, 1)) => Ok((format!("{} ^ {count}", self.export_term(base, CALL)?), POWER)),
            Some((1, 2)) => self.export_call("sqrt", &[base]),
            Some((count, 2)) => self.export_power(terms.sqrt(base), terms.int(count)),
            _ => Err(FragmentError::Exponent(print::plain(exponent))),
        }
    }

    /// Runs `work` on a lambda's variable, by name and as a local, and on its body.
    fn bind_lambda<T>(&mut self, lambda: Term<'a>, work: impl FnOnce(&mut Self, &str, Term<'a>, Term<'a>) -> T) -> T {
        let ((local, body), name) = (self.terms.open(lambda), self.names.make_fresh_name(&get_identifier(lambda)));
        self.names.locals.push((local, name.clone()));
        let result = work(self, &name, local, body);
        self.names.locals.pop();
        result
    }

    fn export_over_domain(&mut self, head: &str, bodies: &[Term<'a>]) -> ExportResult<(String, u8)> {
        let domain = self.export_predicate(bodies[0].domain())?;
        self.export_call(&format!("{head} {domain}"), bodies)
    }

    /// A set as the function that tells its elements.
    pub fn export_predicate(&mut self, set: Term<'a>) -> ExportResult {
        if is_universal_set(set) {
            return Ok("anywhere".into());
        }
        let element = self.terms.make_local("x", set, 0);
        self.export_term(self.terms.close(element, self.terms.make(Op::In, &[element, set])), ATOM)
    }

    fn export_proposition(&mut self, term: Term<'a>) -> ExportResult<(String, u8)> {
        let terms = self.terms;
        let join_operands = |this: &mut Self, sign: &str, inner, term_level| {
            Ok((this.export_terms(term.args(), inner)?.join(sign), term_level))
        };
        if let Some((_, sign)) = RELATIONS.iter().find(|(op, _)| *op == term.op()) {
            let sort = self.export_sort(term.domain())?;
            let is_comparable = sort != "vector" && sort == self.export_sort(term.body())?;
            return if is_comparable {
                join_operands(self, &format!(" {sign} "), SUM, RELATION)
            } else {
                Err(make_term_error(term))
            };
        }
        match term.view() {
            (Op::True, _) => Ok(("True".into(), ATOM)),
            (Op::False, _) => Ok(("False".into(), ATOM)),
            (Op::And, _) => join_operands(self, " /\\ ", RELATION, PREMISE),
            (Op::Or, _) => join_operands(self, " \\/ ", RELATION, PREMISE),
            (Op::Implies, _) => join_operands(self, " -> ", PREMISE, ANY),
            (Op::Iff, _) => join_operands(self, " <-> ", PREMISE, ANY),
            (Op::Not, inner) => self.export_call("not", inner),
            (Op::Proportional, sides) => self.export_over_domain("proportional", sides),
            (Op::UpToConstant, sides) => self.export_over_domain("differ_by_constant", sides),
            (Op::ForAll, &[f]) => self.bind_lambda(f, |this, name, local, body| {
                let member = terms.make(Op::In, &[local, f.domain()]);
                let guard = if is_universal_set(f.domain()) {
                    String::new()
                } else {
                    this.export_term(member, PREMISE)? + " -> "
                };
                Ok((
                    format!("forall {name} : {}, {guard}{}", this.export_sort(local)?, this.export_term(body, ANY)?),
                    ANY,
                ))
            }),
            (Op::In, &[element, set]) => match set.view() {
                _ if is_universal_set(set) => Ok(("True".into(), ATOM)),
                (Op::Integers, _) => self.export_call("integer", &[element]),
                (Op::Range, _) => self.export_call("among", &[element, set]),
                (Op::Such, &[f]) if is_universal_set(f.domain()) => {
                    self.export_proposition(terms.apply_lambda(f, element))
                }
                (Op::Finite, members) => {
                    let options: Vec<_> =
                        members.iter().map(|&member| terms.make(Op::Eq, &[element, member])).collect();
                    self.export_proposition(terms.make(Op::Or, &options))
                }
                _ => Err(make_term_error(term)),
            },
            _ => Err(make_term_error(term)),
        }
    }
}

pub fn is_universal_set(set: Term<'_>) -> bool {
    match set.view() {
        (Op::Cartesian, sets) => sets.iter().all(|&set| is_universal_set(set)),
        (Op::Support, &[_, known]) => is_universal_set(known),
        (op, _) => matches!(op, Op::Reals | Op::Space | Op::Support),
    }
}
