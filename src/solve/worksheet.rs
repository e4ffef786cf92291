//! The proof under construction. A line is added only if the kernel proves it as it reads back from print.

use super::softmax::name_softmax;
use super::{Answer, Context, Solution, SolveError};
use crate::explain::{describe_reason, simplify_display};
use crate::kernel;
use crate::print;
use crate::refute::{self, Effort, Finding};
use crate::rewrite::{self, Proof, Stepper};
use crate::term::{Fact, Op, Problem, Term, TermArena};
use std::rc::Rc;

#[derive(Clone)]
pub struct Step<'a> {
    /// `Eq`, `Iff` or `Proportional`.
    pub relation: Op,
    pub line: Term<'a>,
    pub reason: String,
    /// Its claim relates the previous line to this one.
    pub problem: Problem<'a>,
    pub proof: Rc<Proof<'a>>,
}

#[derive(Clone)]
pub struct Chain<'a> {
    pub title: &'static str,
    pub start: Term<'a>,
    pub steps: Vec<Step<'a>>,
    /// If the chain is the one statement `start`, its reason and proof.
    pub justification: Option<(&'static str, Rc<Proof<'a>>)>,
}

impl<'a> Chain<'a> {
    fn new(title: &'static str, start: Term<'a>) -> Self {
        Chain { title, start, steps: Vec::new(), justification: None }
    }

    fn is_empty(&self) -> bool {
        self.steps.is_empty() && self.justification.is_none()
    }
}

/// A clone is a checkpoint to backtrack to.
#[derive(Clone)]
pub struct Worksheet<'a> {
    pub terms: &'a TermArena<'a>,
    pub context: Context<'a>,
    /// The finished chains.
    chains: Vec<Chain<'a>>,
    pub chain: Chain<'a>,
    /// The problem, which is taken to be defined.
    input: Term<'a>,
    /// The facts under which candidates are computed.
    facts: Vec<Fact<'a>>,
    conditions: Vec<Term<'a>>,
}

/// The relation of a step, as the parser reads it.
pub fn format_relation(relation: Op) -> &'static str {
    match relation {
        Op::Iff => "<=>",
        Op::Proportional => "propto",
        _ => "=",
    }
}

/// A step in LaTeX.
fn format_step<'a>(terms: &'a TermArena<'a>, left: Term<'a>, relation: Op, right: Term<'a>) -> String {
    let relation = match relation {
        Op::Iff => r"\iff",
        Op::Proportional => r"\propto",
        _ => "=",
    };
    let [left, right] = [left, right].map(|side| print::latex(name_softmax(terms, side)));
    format!("{left} {relation} {right}")
}

/// The main rule among `rules` of a step between `ends`.
pub fn describe_main_rule(rules: &[&str], ends: [Term<'_>; 2]) -> String {
    describe_reason(rules, &ends, false).split("; ").next().unwrap_or_default().into()
}

/// Whether some point satisfies the facts with the claim defined. Without one, a proof is vacuous.
pub fn has_satisfying_point<'a>(terms: &'a TermArena<'a>, problem: &Problem<'a>) -> bool {
    let is_found =
        |effort| matches!(refute::search(terms, problem, effort), Finding::Held { .. } | Finding::Unsupported { .. });
    is_found(Effort::Quick) || is_found(Effort::Thorough)
}

impl<'a> Worksheet<'a> {
    pub fn new(terms: &'a TermArena<'a>, context: Context<'a>, input: Term<'a>) -> Self {
        let facts = context.read_problem(&print::latex(input)).map(|problem| problem.facts).unwrap_or_default();
        let chain = Chain::new("", input);
        Worksheet { terms, context, chains: Vec::new(), chain, input, facts, conditions: Vec::new() }
    }

    /// Every proof is about printed lines, so the first line must mean what the user's `text` does.
    pub fn check_round_trip(&self, text: &str, input: Term<'a>) -> Result<(), SolveError> {
        let printed = print::latex(input);
        let relation = if input.op().is_proposition() { "<=>" } else { "=" };
        let is_same = self.context.read_problem(&printed).is_ok_and(|problem| problem.claim == input)
            || self.prove_text(&format!("({text}) {relation} {}", print::plain(input))).is_some();
        is_same.then_some(()).ok_or_else(|| SolveError::from_unevaluated(input))
    }

    /// Removes the current chain, so that the caller can resume it after others.
    pub fn suspend_chain(&mut self) -> Chain<'a> {
        let empty = Chain::new(self.chain.title, self.chain.start);
        std::mem::replace(&mut self.chain, empty)
    }

    pub fn begin_chain(&mut self, title: &'static str, start: Term<'a>) {
        let previous = self.suspend_chain();
        self.chains.extend((!previous.is_empty()).then_some(previous));
        self.chain = Chain::new(title, start);
    }

    /// Adds a chain that is one proved `statement`.
    pub fn push_statement(&mut self, title: &'static str, statement: Term<'a>, reason: &'static str) -> bool {
        let Some((_, proof)) = self.prove_text(&print::latex(statement)) else { return false };
        self.begin_chain(title, statement);
        self.chain.justification = Some((reason, Rc::new(proof)));
        true
    }

    pub fn count_chains(&self) -> usize {
        self.chains.len() + usize::from(!self.chain.is_empty())
    }

    /// Removes the finished chains from index `start` on that `is_kept` rejects. No chain depends on another.
    pub fn retain_chains(&mut self, start: usize, is_kept: impl FnMut(&mut Chain<'a>) -> bool) {
        let mut later = self.chains.split_off(start.min(self.chains.len()));
        later.retain_mut(is_kept);
        self.chains.extend(later);
    }

    pub fn get_conditions(&self) -> &[Term<'a>] {
        &self.conditions
    }

    pub fn get_last_line(&self) -> Term<'a> {
        self.chain.steps.last().map_or(self.chain.start, |step| step.line)
    }

    fn prove_text(&self, claim: &str) -> Option<(Problem<'a>, Proof<'a>)> {
        let problem = self.context.read_problem(claim).ok()?;
        let proof = rewrite::prove(self.terms, &problem).ok()?;
        Some((problem, proof))
    }

    fn prove_quickly(&self, claim: Term<'a>) -> bool {
        rewrite::prove_quickly(self.terms, &Problem { facts: self.facts.clone(), claim }).is_ok()
    }

    /// Adds `line` if it is proved from the last line. An empty `reason` is filled in from the rules of the proof.
    pub fn push_related(&mut self, relation: Op, line: Term<'a>, reason: &str) -> bool {
        let last = self.get_last_line();
        if print::latex(last) == print::latex(line) {
            return true;
        }
        let Some((problem, proof)) = self.prove_text(&format_step(self.terms, last, relation, line)) else {
            return false;
        };
        let reason = if reason.is_empty() { describe_main_rule(&proof.rules, [last, line]) } else { reason.into() };
        self.chain.steps.push(Step { relation, line, reason, problem, proof: Rc::new(proof) });
        true
    }

    /// [`Self::push_related`] for an equal expression or an equivalent statement.
    pub fn push_line(&mut self, line: Term<'a>, reason: &str) -> bool {
        self.push_related(if line.op().is_proposition() { Op::Iff } else { Op::Eq }, line, reason)
    }

    /// Ends the chain at `line`, and drops the lines from which the prover does not reach it.
    pub fn conclude_chain(&mut self, line: Term<'a>, reason: &str) -> bool {
        self.conclude_related(if line.op().is_proposition() { Op::Iff } else { Op::Eq }, line, reason)
    }

    pub fn conclude_related(&mut self, relation: Op, line: Term<'a>, reason: &str) -> bool {
        let steps = self.chain.steps.clone();
        let mut reason = reason;
        while !self.push_related(relation, line, reason) {
            if self.chain.steps.pop().is_none() {
                self.chain.steps = steps;
                return false;
            }
            reason = "";
        }
        true
    }

    pub fn report_unproved(&self, relation: Op, line: Term<'a>) -> SolveError {
        let [left, right] = [self.get_last_line(), line].map(print::plain);
        // The elaborator replaces a missing upper bound by a symbol that does not read back.
        let unbounded_index = line.find_all(Op::Symbol).into_iter().find_map(|symbol| {
            let index = symbol.get_counted_index()?;
            right.contains(&print::plain(symbol)).then_some(index)
        });
        if let Some(index) = unbounded_index {
            return SolveError::UnboundedIndex { index: print::name(index, print::Style::Plain) };
        }
        SolveError::Unproved { claim: format!("{left} {} {right}", format_relation(relation)) }
    }

    /// Runs `work` under the facts, with the input and `defined` taken to be defined.
    pub fn run_calculation<R>(&self, defined: Term<'a>, work: impl FnOnce(&mut Stepper<'_, 'a>) -> R) -> Option<R> {
        let terms = self.terms;
        let state = |term: Term<'a>| if term.op().is_proposition() { term } else { terms.make(Op::Eq, &[term, term]) };
        let defined = if defined.level() == 0 { defined } else { self.input };
        let claim = terms.make(Op::Eq, &[self.input, defined].map(|term| terms.make(Op::Indicator, &[state(term)])));
        Stepper::run(terms, &Problem { facts: self.facts.clone(), claim }, work)
    }

    /// The normal form of `term`, multiplied out.
    pub fn expand_term(&self, term: Term<'a>) -> Term<'a> {
        self.run_calculation(term, |stepper| stepper.expand(term)).unwrap_or(term)
    }

    pub fn proves_condition(&self, condition: Term<'a>) -> bool {
        self.run_calculation(self.input, |stepper| stepper.is_evident(condition)).unwrap_or(false)
    }

    pub fn is_false(&self, condition: Term<'a>) -> bool {
        self.proves_condition(self.terms.make(Op::Not, &[condition]))
    }

    /// The named distribution of a random symbol.
    pub fn get_distribution(&self, variable: Term<'a>) -> Option<Term<'a>> {
        let mut statements = self.facts.iter().flat_map(|fact| fact.proposition.find_all(Op::Follows));
        statements.find(|statement| statement.domain().body().contains(variable)).map(|statement| statement.args()[1])
    }

    /// The named distributions among the facts.
    pub fn list_given_distributions(&self) -> Vec<Term<'a>> {
        self.facts.iter().flat_map(|fact| fact.proposition.find_all(Op::Distribution)).collect()
    }

    /// Whether a random symbol of `term` has a named distribution.
    pub fn has_distribution(&self, term: Term<'a>) -> bool {
        term.find_all(Op::Symbol)
            .into_iter()
            .any(|symbol| symbol.is_random() && self.get_distribution(symbol).is_some())
    }

    /// Adds a fact that restricts no parameter, such as the domain of an optimisation variable.
    pub fn declare_fact(&mut self, proposition: Term<'a>) {
        self.context.add_assumption(proposition);
        self.assume_for_calculation(proposition);
    }

    /// Adds a fact that guides the computation of candidates, and that no proof may use.
    pub fn assume_for_calculation(&mut self, proposition: Term<'a>) {
        self.facts.push(Fact { proposition, source: None, implied: false });
    }

    /// Whether the facts confine `variable` to exactly the values that satisfy `conditions`.
    pub fn is_domain_of(&self, variable: Term<'a>, conditions: &[Term<'a>]) -> bool {
        let mut converse = self.clone();
        let is_restriction = |fact: &mut Fact<'a>| {
            let is_probabilistic =
                [Op::Prob, Op::Follows, Op::Expect, Op::Support].iter().any(|&op| fact.proposition.has(op));
            fact.proposition.contains(variable) && !is_probabilistic
        };
        let restrictions: Vec<_> = converse.facts.extract_if(.., is_restriction).collect();
        converse.facts.retain(|fact| !fact.proposition.contains(variable));
        conditions.iter().for_each(|&condition| converse.assume_for_calculation(condition));
        let follows = |worksheet: &Self, condition: Term<'a>| {
            worksheet.facts.iter().any(|fact| fact.proposition == condition) || worksheet.proves_condition(condition)
        };
        conditions.iter().all(|&condition| follows(self, condition))
            && restrictions.iter().all(|fact| follows(&converse, fact.proposition))
    }

    /// Adds a condition of the result, unless it already holds.
    pub fn assume_condition(&mut self, condition: Term<'a>) {
        let condition = self.terms.map(condition, &mut |part, _| {
            let is_plain = part.op() == Op::Abs && part.loose_depth() == 0 && part.is_scalar();
            (is_plain && self.proves_condition(self.terms.make(Op::Ge, &[part.body(), self.terms.int(0)])))
                .then(|| part.body())
        });
        let is_implied = |worksheet: &Self| condition.op() == Op::Ne && worksheet.prove_quickly(condition);
        if !self.conditions.contains(&condition) && !self.proves_condition(condition) && !is_implied(self) {
            self.declare_fact(condition);
            self.conditions.push(condition);
        }
    }

    /// Assumes what `value` needs to be defined.
    pub fn assume_defined(&mut self, value: Term<'a>) {
        for condition in kernel::collect_conditions(self.terms, value) {
            // `False` stands for a condition that the kernel can't state, as on the logarithm of a vector.
            if condition.proposition.level() == 0 && condition.proposition.op() != Op::False {
                self.assume_factors(simplify_display(self.terms, condition.proposition));
            }
        }
    }

    /// Assumes `condition` in its simplest form: `a ≠ 0` for `2 a² ≠ 0`, and `u < 1` for `1 - u > 0`.
    fn assume_factors(&mut self, condition: Term<'a>) {
        let terms = self.terms;
        let compare = |op, value| terms.make(op, &[value, terms.int(0)]);
        let (op @ (Op::Ne | Op::Gt), &[value, zero]) = condition.view() else {
            return self.assume_condition(condition);
        };
        if self.proves_condition(condition) || !zero.is_zero() || !value.is_scalar() {
            return self.assume_condition(condition);
        }
        let mut factors = value.parts(Op::Mul).to_vec();
        factors.retain(|&factor| !self.proves_condition(compare(Op::Gt, factor)));
        match (&factors[..], value.view()) {
            (_, (Op::Mul, _)) if op == Op::Ne || factors.len() == 1 => {
                factors.into_iter().for_each(|factor| self.assume_factors(compare(op, factor)))
            }
            (_, (Op::Pow, &[base, exponent])) if let Some(power) = exponent.integer() => {
                self.assume_factors(compare(if power % 2 == 0 { Op::Ne } else { op }, base))
            }
            (_, (Op::Abs, &[inner])) => self.assume_factors(compare(Op::Ne, inner)),
            (_, (Op::Add, &[first, second])) if print::is_negative(first) != print::is_negative(second) => {
                let [large, small] = if print::is_negative(first) { [second, first] } else { [first, second] };
                let small = simplify_display(terms, terms.neg(small));
                self.assume_condition(match large.is_constant() {
                    true => terms.make(if op == Op::Gt { Op::Lt } else { op }, &[small, large]),
                    false => terms.make(op, &[large, small]),
                })
            }
            _ => self.assume_condition(condition),
        }
    }

    /// Runs `work` with no new condition, and else under a minimal subset of the first alternative that suffices.
    pub fn search_conditions<R>(
        &mut self,
        list_alternatives: impl FnOnce(&Self) -> Vec<Vec<Term<'a>>>,
        work: impl Fn(&mut Self) -> Option<R>,
    ) -> Option<R> {
        let attempt = |conditions: &[Term<'a>]| {
            let mut worksheet = self.clone();
            conditions.iter().for_each(|&condition| worksheet.assume_condition(condition));
            let result = work(&mut worksheet)?;
            (conditions.is_empty() || worksheet.is_satisfiable()).then_some((worksheet, result))
        };
        let (worksheet, result) = attempt(&[]).or_else(|| {
            let mut alternatives = list_alternatives(self);
            for conditions in &mut alternatives {
                conditions.retain(|&condition| !self.proves_condition(condition) && !self.is_false(condition));
            }
            alternatives.dedup();
            alternatives.into_iter().filter(|conditions| !conditions.is_empty()).find_map(|mut conditions| {
                let mut best = attempt(&conditions)?;
                for index in (0..conditions.len()).rev() {
                    let fewer = [&conditions[..index], &conditions[index + 1..]].concat();
                    if let Some(found) = (!fewer.is_empty()).then(|| attempt(&fewer)).flatten() {
                        (best, conditions) = (found, fewer);
                    }
                }
                Some(best)
            })
        })?;
        *self = worksheet;
        Some(result)
    }

    /// Whether the last step has an instance under all the givens so far.
    fn is_satisfiable(&self) -> bool {
        if self.chain.justification.is_some() {
            return self
                .context
                .read_problem(&print::latex(self.chain.start))
                .is_ok_and(|problem| has_satisfying_point(self.terms, &problem));
        }
        let Some(step) = self.chain.steps.last() else { return true };
        let problem = self.context.read_problem(&format_step(self.terms, self.chain.start, step.relation, step.line));
        has_satisfying_point(self.terms, problem.as_ref().unwrap_or(&step.problem))
    }

    pub fn finish_solution(mut self, answer: Answer<'a>) -> Result<Solution<'a>, SolveError> {
        if !self.is_satisfiable() {
            return Err(SolveError::Undefined { expression: print::plain(self.input) });
        }
        if self.chains.is_empty() || !self.chain.is_empty() {
            self.chains.push(self.chain);
        }
        for chain in &mut self.chains {
            let lines = chain.steps.iter_mut().map(|step| &mut step.line).chain([&mut chain.start]);
            lines.for_each(|line| *line = name_softmax(self.terms, *line));
        }
        let answer = match answer {
            Answer::Value(value) => Answer::Value(name_softmax(self.terms, value)),
            other => other,
        };
        let stated = self.conditions.clone();
        self.conditions.retain(|weak| weak.op() != Op::Ne || !stated.contains(&self.terms.make(Op::Gt, weak.args())));
        Ok(Solution { givens: self.context.givens, conditions: self.conditions, chains: self.chains, answer })
    }
}
