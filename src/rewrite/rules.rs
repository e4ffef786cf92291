//! Applying the rule set: by matching, or by name with values that a strategy worked out.

use super::matcher::{Matcher, Values, may_match};
use super::prover::{Prover, Step};
use crate::kernel::Theorem;
use crate::kernel::axioms::{self, Rule, RuleKind, Statement};
use crate::term::{Op, Term};

/// False only if the rule can't match `term`. Most rules fail here, and many before they are even unpacked.
#[inline]
fn may_rewrite(rule: &Rule, term: Term<'_>) -> bool {
    may_match(rule.heads, term) && rule.statement().is_some_and(|statement| is_near(statement, statement.from, term))
}

/// Whether the heads agree all the way down. It binds no metavariable, and so takes a fraction of the time of matching.
fn is_near(statement: &Statement, pattern: Term<'_>, term: Term<'_>) -> bool {
    match pattern.view() {
        (Op::Metavariable, _) => statement.metavariables[pattern.index()].takes_head(term.op()),
        (Op::Number, _) => pattern.number() == term.number(),
        (op @ (Op::Add | Op::Mul), [a, b]) if a.op() == Op::Metavariable && b.op() == Op::Metavariable => {
            term.op() == op
        }
        (Op::Apply, _) => true,
        (op, parts) if op.is_commutative() => {
            let rigid = || parts.iter().filter(|part| !matches!(part.op(), Op::Metavariable | Op::Apply | Op::Number));
            let is_selected = |&&arg: &&Term<'_>| rigid().any(|&part| is_near(statement, part, arg));
            term.parts(op).iter().filter(is_selected).count() >= rigid().count()
        }
        (Op::MatMul, _) => term.op() == Op::MatMul,
        (op, parts) => {
            op == term.op() && parts.iter().zip(term.args()).all(|(&part, &arg)| is_near(statement, part, arg))
        }
    }
}

impl<'k, 'a> Prover<'k, 'a> {
    /// The first rule of this kind that rewrites `term`.
    pub fn by_rules(&mut self, usage: RuleKind, term: Term<'a>) -> Option<Theorem<'a>> {
        axioms::find_by_heading(usage, term.op())
            .iter()
            .find_map(|rule| self.by_rule(rule, term, &mut Self::prove_goal))
    }

    /// Rewrites `term` by the rule with this name.
    pub fn by_name(&mut self, name: &str, term: Term<'a>) -> Option<Theorem<'a>> {
        self.by_rule(axioms::find_by_name(name)?, term, &mut Self::prove_goal)
    }

    /// Rewrites `term`, or a part of it if it is a sum or product, proving conditions with `discharger`.
    #[inline]
    pub fn by_rule(
        &mut self,
        rule: &'static Rule,
        term: Term<'a>,
        discharger: Step<'_, 'k, 'a>,
    ) -> Option<Theorem<'a>> {
        may_rewrite(rule, term).then(|| self.by_matching(rule, term, discharger))?
    }

    fn by_matching(
        &mut self,
        rule: &'static Rule,
        term: Term<'a>,
        discharger: Step<'_, 'k, 'a>,
    ) -> Option<Theorem<'a>> {
        let kernel = self.kernel;
        self.find_instance(rule, rule.statement()?.from, term, &[], discharger).and_then(|instance| {
            match kernel.rearrange(term, instance.from()) {
                Some(arranged) => kernel.compose(arranged, instance),
                None => kernel.rewrite_parts(term, instance),
            }
        })
    }

    /// The first instance of a rule in which `pattern`, a part of its statement, matches `term`.
    pub fn find_instance(
        &mut self,
        rule: &'static Rule,
        pattern: Term<'static>,
        term: Term<'a>,
        chosen: &[(&str, Term<'a>)],
        discharger: Step<'_, 'k, 'a>,
    ) -> Option<Theorem<'a>> {
        let (kernel, terms, statement) = (self.kernel, self.terms, rule.statement()?);
        may_match(pattern.heads(), term).then_some(())?;
        let fit = |index: usize, value: Term<'a>, values: &mut Values<'a>| {
            statement.bind_metavariable(terms, index, value, values)
        };
        let mut result = None;
        Matcher { terms, fit: &fit }.find_matches(pattern, term, statement.metavariables.len(), &mut |values| {
            let mut values = values.clone();
            for (metavariable, value) in statement.metavariables.iter().zip(&mut values) {
                *value = chosen.iter().find(|(name, _)| *name == metavariable.name).map(|&(_, value)| value).or(*value);
            }
            result = kernel
                .spend_fuel(2)
                .and_then(|()| kernel.instantiate_rule(rule, &values, &mut |condition| discharger(self, condition)));
            result.is_some() || kernel.fuel() == 0
        });
        result
    }

    /// The instance of a named rule with these values.
    pub fn instantiate_named_rule(
        &mut self,
        name: &str,
        values: &[(&str, Term<'a>)],
        discharger: Step<'_, 'k, 'a>,
    ) -> Option<Theorem<'a>> {
        let (kernel, rule) = (self.kernel, axioms::find_by_name(name)?);
        let value = |metavariable: &axioms::Metavariable| {
            values.iter().find(|(name, _)| *name == metavariable.name).map(|&(_, value)| value)
        };
        let values: Values<'a> = rule.statement()?.metavariables.iter().map(value).collect();
        kernel.spend_fuel(2)?;
        kernel.instantiate_rule(rule, &values, &mut |condition| discharger(self, condition))
    }

    /// Matches a named rule against `term`, with values for the variables that this leaves open.
    pub fn apply_named_rule(
        &mut self,
        name: &str,
        term: Term<'a>,
        chosen: &[(&str, Term<'a>)],
        discharger: Step<'_, 'k, 'a>,
    ) -> Option<Theorem<'a>> {
        let rule = axioms::find_by_name(name)?;
        let instance = self.find_instance(rule, rule.statement()?.from, term, chosen, discharger)?;
        self.kernel.compose(self.kernel.rearrange(term, instance.from())?, instance)
    }

    /// Rewrites `term` by an instance whose left side has the same head and provably equal arguments.
    pub fn apply_rule_backwards(
        &mut self,
        term: Term<'a>,
        name: &str,
        values: &[(&str, Term<'a>)],
    ) -> Option<Theorem<'a>> {
        self.recognise_by(term, name, values, &mut Self::prove_side_condition)
    }

    pub fn recognise_by(
        &mut self,
        term: Term<'a>,
        name: &str,
        values: &[(&str, Term<'a>)],
        discharger: Step<'_, 'k, 'a>,
    ) -> Option<Theorem<'a>> {
        let instance = self.instantiate_named_rule(name, values, discharger)?;
        let kernel = self.kernel;
        let same = kernel.rearrange(term, instance.from()).or_else(|| {
            let alike =
                kernel.prove_by_congruence(term, instance.from(), &mut |claim| self.prove_by_normal_form(claim))?;
            self.as_step(alike)
        })?;
        kernel.compose(same, instance)
    }

    /// A proof of `a = b` as a way to rewrite `a`.
    pub fn as_step(&mut self, truth: Theorem<'a>) -> Option<Theorem<'a>> {
        let (Op::Eq, &[a, b]) = truth.from().view() else { return None };
        self.instantiate_named_rule("substitute", &[("a", a), ("b", b)], &mut |prover, claim| {
            if claim == truth.from() { Some(truth) } else { prover.prove_goal(claim) }
        })
    }
}
