//! A kernel proof as a Coq script: one `assert` for each inference.

use super::error::FragmentError;
use super::formula::{ANY, ATOM, ExportResult, Formulas, PREMISE, is_universal_set, make_term_error};
use super::library::Lemma;
use super::names::get_identifier;
use crate::kernel::{InferenceRule, Theorem, axioms::Rule};
use crate::print;
use crate::term::{Op, Term, TermList};

/// Past this, Coq takes minutes.
const MAX_ASSERTIONS: usize = 3000;

pub struct Replay<'a> {
    pub formulas: Formulas<'a>,
    pub script: String,
    pub lemmas: Vec<Lemma>,
    /// The instances of Bayes' rule that the script needs, for all values.
    pub bayes: Vec<String>,
    /// The statements that are in scope, with their names.
    proved: Vec<(String, String)>,
    count: usize,
    depth: usize,
}

/// A position in a term, and the name of the equation that rewrites it.
type RewritePosition<'a> = (Term<'a>, String);

impl<'a> Replay<'a> {
    pub fn new(formulas: Formulas<'a>) -> Self {
        let (script, lemmas, bayes, proved) = Default::default();
        Replay { formulas, script, lemmas, bayes, proved, count: 0, depth: 1 }
    }

    pub fn write_line(&mut self, text: &str) {
        self.script += &format!("{}{text}\n", "  ".repeat(self.depth));
    }

    fn make_assertion_name(&mut self) -> String {
        self.count += 1;
        format!("_{}", self.count)
    }

    fn write_assertion(&mut self, statement: String, tactic: &str) -> String {
        let name = self.make_assertion_name();
        self.write_line(&format!("assert ({name} : {statement}) by ({tactic})."));
        self.proved.push((statement, name.clone()));
        name
    }

    /// Asserts `statement` by the script that `work` writes, whose own assertions then go out of scope.
    pub fn write_block(&mut self, statement: String, work: impl FnOnce(&mut Self) -> ExportResult<()>) -> ExportResult {
        let (name, known, locals) = (self.make_assertion_name(), self.proved.len(), self.formulas.names.locals.len());
        self.write_line(&format!("assert ({name} : {statement}). {{"));
        self.depth += 1;
        work(self)?;
        self.depth -= 1;
        self.write_line("}");
        self.formulas.names.locals.truncate(locals);
        self.proved.truncate(known);
        self.proved.push((statement, name.clone()));
        Ok(name)
    }

    /// Proves the goal at hand by a theorem.
    pub fn finish_proof(&mut self, theorem: Theorem<'a>) -> ExportResult<()> {
        let name = self.replay_theorem(theorem)?;
        self.write_line(&format!("adapt {name}."));
        Ok(())
    }

    fn export_statement(&mut self, from: Term<'a>, to: Term<'a>) -> ExportResult {
        if to.op() == Op::True {
            return self.formulas.export_term(from, ANY);
        }
        let sign = if from.op().is_proposition() { "<->" } else { "=" };
        Ok(format!(
            "step ({} {sign} {})",
            self.formulas.export_term(from, PREMISE)?,
            self.formulas.export_term(to, PREMISE)?
        ))
    }

    /// The name of an assertion of the theorem.
    fn replay_theorem(&mut self, theorem: Theorem<'a>) -> ExportResult {
        let (from, to, premises) = (theorem.from(), theorem.to(), theorem.premises());
        let statement = self.export_statement(from, to)?;
        if let Some((_, name)) = self.proved.iter().find(|(known, _)| *known == statement) {
            return Ok(name.clone());
        }
        if self.count > MAX_ASSERTIONS {
            return Err(FragmentError::TooManyInferences { max_count: MAX_ASSERTIONS });
        }
        if self.formulas.export_term(from, ANY)? == self.formulas.export_term(to, ANY)? {
            return Ok(self.write_assertion(statement, "trivially"));
        }
        let tactic = match theorem.reason() {
            InferenceRule::Given(_) | InferenceRule::Defined | InferenceRule::Assumed => "side".into(),
            InferenceRule::Transitivity if !from.op().is_proposition() => {
                format!("exact (eq_trans {})", self.replay_premises(premises)?.join(" "))
            }
            InferenceRule::Transitivity if to.op() == Op::True && !premises[0].is_truth() => {
                format!("exact (proj2 {})", self.replay_premises(premises)?.join(" "))
            }
            InferenceRule::Transitivity => format!("exact (iff_trans {})", self.replay_premises(premises)?.join(" ")),
            InferenceRule::Logic("forward") if premises[1].to().op() != Op::True => {
                format!("exact (proj1 {} {})", self.replay_theorem(premises[1])?, self.replay_theorem(premises[0])?)
            }
            InferenceRule::Congruence | InferenceRule::Within
                if from.op().is_proposition() && from.domain().op().is_proposition() =>
            {
                self.replay_logic(premises)?
            }
            InferenceRule::Logic("defined" | "forward" | "conjunct" | "cases" | "contradiction") => {
                self.replay_logic(premises)?
            }
            InferenceRule::Logic("symmetry" | "equation") if from.op().is_proposition() => {
                self.replay_logic(&premises[..1])?
            }
            InferenceRule::Logic("symmetry" | "equation") => {
                format!("either_way {}", self.replay_theorem(premises[0])?)
            }
            InferenceRule::Congruence if from.domain().op() == Op::Lambda => {
                self.replay_under_binder(from, premises)?
            }
            InferenceRule::Congruence => return self.replay_congruence(theorem, statement),
            InferenceRule::Within => self.replay_subterm(from, premises[0])?,
            InferenceRule::Logic("identify") => self.replay_identification(from, premises[0])?,
            InferenceRule::Logic("alike") => self.replay_rearrangement(from, premises)?,
            InferenceRule::Logic("specialise") => {
                let value = self.formulas.export_term(premises[1].from().domain(), ATOM)?;
                format!("adapt ({} {value})", self.replay_premises(premises)?[0])
            }
            InferenceRule::Logic("generalise") => {
                return self.replay_generalization(statement, self.formulas.terms.open(from.body()).0, premises[0]);
            }
            InferenceRule::Logic("implication") => {
                return self.write_block(statement, |this| {
                    this.write_line("intro.");
                    this.finish_proof(premises[0])
                });
            }
            InferenceRule::Rule(rule, values) => self.replay_rule(rule, values, premises)?,
            InferenceRule::BuiltIn(name) => self.replay_built_in(name, theorem)?,
            _ => return Err(FragmentError::Inference { from: print::plain(from), to: print::plain(to) }),
        };
        Ok(self.write_assertion(statement, &tactic))
    }

    fn replay_premises(&mut self, premises: &[Theorem<'a>]) -> ExportResult<Vec<String>> {
        premises.iter().map(|&premise| self.replay_theorem(premise)).collect()
    }

    fn replay_logic(&mut self, premises: &[Theorem<'a>]) -> ExportResult {
        Ok(format!("generalize {}; logic", self.replay_premises(premises)?.join(", ")))
    }

    fn replay_generalization(&mut self, statement: String, local: Term<'a>, body: Theorem<'a>) -> ExportResult {
        self.write_block(statement, |this| {
            let name = format!("{}{}", this.make_assertion_name(), get_identifier(local));
            this.write_line(&format!("intros {name}{}.", if is_universal_set(local.domain()) { "" } else { " ?" }));
            this.formulas.names.locals.push((local, name));
            this.finish_proof(body)
        })
    }

    /// A binder whose bodies or range are rewritten.
    fn replay_under_binder(&mut self, binder: Term<'a>, premises: &[Theorem<'a>]) -> ExportResult {
        let (terms, mut tactics, mut bodies) = (self.formulas.terms, Vec::new(), Vec::new());
        match (binder.args().len(), premises[0].reason(), premises[0].premises()) {
            (1, InferenceRule::BuiltIn("algebra"), _) => return Ok("algebra".into()),
            (1, InferenceRule::Transitivity, &[first, second]) => {
                let middle = self.formulas.export_term(terms.rebuild(binder, &[first.to()]), ATOM)?;
                let (first, second) =
                    (self.replay_under_binder(binder, &[first])?, self.replay_under_binder(binder, &[second])?);
                return Ok(format!("unfold step; transitivity {middle}; [{first} | {second}]"));
            }
            _ => {}
        }
        for &premise in premises.iter().filter(|premise| premise.from().op() == Op::Lambda && premise.is_change()) {
            let (InferenceRule::Under(local), &[domain, body]) = (premise.reason(), premise.premises()) else {
                return Err(FragmentError::Congruence(print::plain(premise.from())));
            };
            if domain.is_change() {
                tactics.push(format!("same_range {}", self.replay_theorem(domain)?));
            }
            let op = if body.from().op().is_proposition() { Op::Iff } else { Op::Eq };
            let each = terms.make(Op::ForAll, &[terms.close(local, terms.make(op, &[body.from(), body.to()]))]);
            let statement = format!("step ({})", self.formulas.export_term(each, ANY)?);
            bodies.push(self.replay_generalization(statement, local, body)?);
        }
        tactics.push(format!("pointwise {} {}", bodies[0], bodies[bodies.len() - 1]));
        Ok(tactics.join("; "))
    }

    fn make_rewrite_position(
        &mut self,
        like: Term<'a>,
        equation: Theorem<'a>,
        positions: &mut Vec<RewritePosition<'a>>,
    ) -> ExportResult<Term<'a>> {
        let (terms, name) = (self.formulas.terms, self.replay_theorem(equation)?);
        // No proof opens this many binders, so the local is new.
        let local = terms.make_local("x", like, MAX_ASSERTIONS + positions.len());
        positions.push((local, name));
        Ok(local)
    }

    /// Rewrites each position of `context` by its equation.
    fn fill_context(&mut self, context: Term<'a>, positions: &[RewritePosition<'a>]) -> ExportResult {
        let function = positions.iter().rev().fold(context, |body, &(local, _)| self.formulas.terms.close(local, body));
        let start = format!("(eq_refl {})", self.formulas.export_term(function, ATOM)?);
        Ok(format!(
            "in_context {}",
            positions.iter().fold(start, |proof, (_, name)| format!("(at_equal {proof} {name})"))
        ))
    }

    /// The left side of a congruence, with a position for each value that changes.
    fn build_context(
        &mut self,
        theorem: Theorem<'a>,
        positions: &mut Vec<RewritePosition<'a>>,
    ) -> ExportResult<Term<'a>> {
        let mut args = TermList::new();
        for (&arg, &premise) in theorem.from().args().iter().zip(theorem.premises()) {
            let is_value =
                !matches!(arg.op(), Op::Events | Op::At | Op::Label | Op::Distribution | Op::Range | Op::Finite);
            args.push(match premise.reason() {
                _ if !premise.is_change() => arg,
                _ if is_value => self.make_rewrite_position(arg, premise, positions)?,
                InferenceRule::Congruence => self.build_context(premise, positions)?,
                InferenceRule::BuiltIn("algebra") if arg.op() == Op::Events => arg,
                _ => return Err(FragmentError::Congruence(print::plain(arg))),
            });
        }
        Ok(self.formulas.terms.rebuild(theorem.from(), &args))
    }

    fn replay_congruence(&mut self, theorem: Theorem<'a>, statement: String) -> ExportResult {
        let (mut positions, first) = (Vec::new(), theorem.premises()[0]);
        let context = self.build_context(theorem, &mut positions)?;
        // The kernel knows that a rewritten term is still defined; Coq must be shown.
        let sign = match theorem.from().view() {
            (Op::Log, _) => Some("Rgt"),
            (Op::Pow, &[_, exponent]) => exponent.number().and_then(|power| match power.is_integer() {
                true => power.is_negative().then_some("(fun a b : R => a <> b)"),
                false => Some(if power.is_negative() { "Rgt" } else { "Rge" }),
            }),
            _ => None,
        };
        if let Some(sign) = sign.filter(|_| first.is_change() && !first.to().is_constant()) {
            self.write_line(&format!("keep_sign {sign} {}.", positions[0].1));
        }
        let tactic = self.fill_context(context, &positions)?;
        Ok(self.write_assertion(statement, &tactic))
    }

    fn replay_subterm(&mut self, whole: Term<'a>, step: Theorem<'a>) -> ExportResult {
        let (mut positions, mut rest, from) = (Vec::new(), whole.args().to_vec(), step.from());
        for part in from.parts(whole.op()) {
            rest.remove(rest.iter().position(|other| other == part).ok_or_else(|| make_term_error(whole))?);
        }
        rest.insert(0, self.make_rewrite_position(from, step, &mut positions)?);
        self.fill_context(self.formulas.terms.make(whole.op(), &rest), &positions)
    }

    fn replay_identification(&mut self, whole: Term<'a>, equation: Theorem<'a>) -> ExportResult {
        let (mut positions, old) = (Vec::new(), equation.from().domain());
        let position = self.make_rewrite_position(old, equation, &mut positions)?;
        self.fill_context(self.formulas.terms.replace(whole, &[(old, position)]), &positions)
    }

    fn replay_rearrangement(&mut self, equation: Term<'a>, premises: &[Theorem<'a>]) -> ExportResult {
        let (left, right, mut positions) = (equation.domain(), equation.body(), Vec::new());
        if left.domain().op() == Op::Lambda {
            return Ok(format!("pointwise {0} {0}", self.replay_theorem(premises[0])?));
        }
        let mut args = TermList::from(left.args());
        let changed = args.iter_mut().zip(right.args()).filter(|(old, new)| *old != *new);
        for ((arg, _), &premise) in changed.zip(premises) {
            *arg = self.make_rewrite_position(*arg, premise, &mut positions)?;
        }
        self.fill_context(self.formulas.terms.rebuild(left, &args), &positions)
    }

    fn replay_rule(&mut self, rule: &Rule, values: &[Option<Term<'a>>], premises: &[Theorem<'a>]) -> ExportResult {
        let missing = || FragmentError::Rule(rule.name.to_string());
        let lemma = Lemma::iter_all().find(|lemma| lemma.get_rule_name() == rule.name).ok_or_else(missing)?;
        let statement = rule.statement().ok_or_else(missing)?;
        let value = |variable: &str| {
            values[statement.metavariables.iter().position(|metavariable| metavariable.name == variable)?]
        };
        let mut instance = lemma.name.to_string();
        for variable in lemma.iter_variables() {
            // The function that a rule matches does not know the set that it ranges over.
            let value = match (value(variable).ok_or_else(missing)?, value("S")) {
                (f, Some(set)) if f.op() == Op::Lambda => self.formulas.terms.raw_lambda("x", set, f.body()),
                (value, _) => value,
            };
            instance += " ";
            instance += &match lemma.takes_predicates() && matches!(variable, "S" | "U") {
                true => self.formulas.export_predicate(value)?,
                false => self.formulas.export_term(value, ATOM)?,
            };
        }
        if !self.lemmas.contains(&lemma) {
            self.lemmas.push(lemma);
        }
        let conditions = self.replay_premises(&premises[..statement.conditions.len()])?;
        Ok(format!(
            "by_rule ({instance}) ({}tt{})",
            conditions.iter().map(|name| format!("{name}, (")).collect::<String>(),
            ")".repeat(conditions.len())
        ))
    }

    fn replay_built_in(&mut self, name: &str, theorem: Theorem<'a>) -> ExportResult {
        let tactic = match name {
            "algebra" => "algebra",
            "arithmetic" | "blocks" => "arithmetic",
            "sign" | "logic" => "settle",
            "linearity" => "linearity",
            "swap" => "apply sum_swap",
            "write-out" => "write_out",
            "density" => "side",
            "bayes" => {
                self.assume_bayes(theorem)?;
                "hypothesis"
            }
            _ => return Err(FragmentError::Rule(name.into())),
        };
        self.replay_premises(theorem.premises())?;
        Ok(tactic.into())
    }

    /// Adds an instance of `p(a | b) = p(a, b) / p(b)` to the hypotheses, for all values of `a` and `b`.
    fn assume_bayes(&mut self, theorem: Theorem<'a>) -> ExportResult<()> {
        let terms = self.formulas.terms;
        let equation = terms.make(Op::Eq, &[theorem.from(), theorem.to()]);
        let rule = self.formulas.export_universal(equation)?;
        if !self.bayes.contains(&rule) {
            self.bayes.push(rule);
        }
        Ok(())
    }
}
