//! Which points are tried, in what order, and what they add up to.

use super::eval::Mode;
use super::model::{EquationStrategy, Opaque, Plan, SampleKind, Style, mix_hash};
use super::number::{EvalError, Interval};
use super::trial::{Trial, Verdict};
use super::{Counterexample, Finding};
use crate::term::{Op, Term, TermArena};

/// How many steps a search may take. A step is about one operation on numbers.
#[derive(Clone, Copy)]
pub struct Budget {
    /// For one point, and for all ordinary points under one approach to the facts.
    pub point: i64,
    /// The least and the most ordinary points at which the claim is to hold.
    expected: (usize, usize),
    /// Once the least number is reached, no more points are tried beyond this many steps.
    sufficient: i64,
    /// For unusual points, and again for edges.
    unusual: i64,
}

impl Budget {
    pub const QUICK: Budget = Budget { point: 8000, expected: (1, 2), sufficient: 600, unusual: 0 };
    pub const THOROUGH: Budget = Budget { point: 70_000, expected: (2, 4), sufficient: 4000, unusual: 6000 };

    /// A quick check that no longer search will follow.
    pub fn quick_check_within(fuel: i64) -> Budget {
        Budget { point: fuel.min(25_000), ..Budget::QUICK }
    }

    /// A long formula gets steps in proportion to its length.
    pub fn for_length(self, goal: &Goal<'_>) -> Budget {
        let length = goal.facts.iter().fold(goal.claim.size(), |sum, fact| sum.saturating_add(fact.size()));
        let extra = 4 * length.min(1 << 17) as i64;
        Budget { point: self.point + 4 * extra, unusual: self.unusual + self.unusual.signum() * 4 * extra, ..self }
    }
}

/// The least that a point may take if it needs a numerical method.
const NUMERICAL_POINT: i64 = 35_000;
/// A point that takes more steps than this is only worked out precisely if the verdict hangs on it.
const MAX_PRECISE_STEPS: i64 = 120;

const fn select_style(draw: SampleKind, least: u32, most: u32) -> Style {
    Style { draw, sizes: (least, most), widest: 6 }
}

/// Tried in turn until enough points are found. Positive numbers come first, as most formulas are defined there.
const ORDINARY: [Style; 8] = [
    select_style(SampleKind::Positive, 2, 3),
    select_style(SampleKind::Mixed, 2, 4),
    select_style(SampleKind::Fractions, 2, 4),
    select_style(SampleKind::Mixed, 1, 3),
    select_style(SampleKind::Positive, 3, 6),
    select_style(SampleKind::Round, 1, 4),
    select_style(SampleKind::Scaled(4.0), 1, 6),
    select_style(SampleKind::Negative, 2, 3),
];

const UNUSUAL: [Style; 24] = [
    select_style(SampleKind::Negative, 2, 3),
    select_style(SampleKind::Round, 1, 3),
    select_style(SampleKind::Mixed, 1, 1),
    select_style(SampleKind::Edges, 2, 3),
    select_style(SampleKind::Mixed, 3, 5),
    select_style(SampleKind::All(0.0), 1, 2),
    select_style(SampleKind::Round, 1, 2),
    select_style(SampleKind::Fractions, 3, 4),
    select_style(SampleKind::Edges, 1, 3),
    select_style(SampleKind::All(1.0), 2, 3),
    select_style(SampleKind::Scaled(4.0), 2, 4),
    select_style(SampleKind::Round, 2, 4),
    select_style(SampleKind::Mixed, 5, 7),
    select_style(SampleKind::All(-1.0), 2, 2),
    select_style(SampleKind::Scaled(1.0 / 64.0), 2, 3),
    select_style(SampleKind::Scaled(32.0), 2, 3),
    select_style(SampleKind::Mixed, 8, 14),
    select_style(SampleKind::Scaled(1024.0), 1, 3),
    select_style(SampleKind::Positive, 100, 150),
    select_style(SampleKind::All(4096.0), 2, 3),
    select_style(SampleKind::All(-4096.0), 2, 3),
    select_style(SampleKind::All(256.0), 2, 3),
    select_style(SampleKind::All(1.0 / 4096.0), 2, 3),
    select_style(SampleKind::Scaled(1_048_576.0), 1, 3),
];

/// Whether the term has a number that is long enough to hide a gap from `f64`.
fn has_long_number(term: Term<'_>) -> bool {
    term.find_all(Op::Number).iter().filter_map(|part| part.number()).any(|number| number.bit_length() > 4)
}

/// A claim with no implication at its top, and the facts that bear on it.
pub struct Goal<'a> {
    pub facts: Vec<Term<'a>>,
    pub implied: Vec<Term<'a>>,
    pub claim: Term<'a>,
    /// See [`Plan::uses_matrix_functions`].
    pub uses_matrix_functions: bool,
}

impl<'a> Goal<'a> {
    pub fn new(facts: Vec<Term<'a>>, implied: Vec<Term<'a>>, claim: Term<'a>) -> Self {
        Goal { facts, implied, claim, uses_matrix_functions: false }
    }

    /// The goal of showing `claim` under the facts and `premises`.
    pub fn with_case(&self, premises: &[Term<'a>], claim: Term<'a>) -> Self {
        Goal { facts: [&self.facts[..], premises].concat(), implied: self.implied.clone(), claim, ..*self }
    }
}

#[derive(Default)]
pub struct Search<'a> {
    /// The steps left for this stage, and those that the last point took.
    fuel: i64,
    cost: i64,
    /// All steps so far.
    pub spent: i64,
    attempts: u64,
    is_thorough: bool,
    /// With `false`, the first point at which the claim seems to fail ends the search.
    confirms: bool,
    pub counterexample: Option<Counterexample>,
    pub held: usize,
    pub suspect: Option<&'static str>,
    /// The operation at fault at each point where the claim is undefined.
    undefined: Vec<Option<Term<'a>>>,
    is_nowhere_defined: bool,
    /// Why points that meet the facts said nothing.
    blocker: Option<EvalError>,
    /// Whether points may have been missed for want of a good model of the facts.
    is_hampered: bool,
    /// Whether a divisor could not be told from zero, or an integral, series, limit or derivative did not settle.
    may_be_undefined: bool,
    /// Whether the claim has matrices, and has held only where they are 1 × 1.
    is_narrow: Option<bool>,
    /// Whether the points cover only the case in which a stated covariance is zero.
    omits_correlation: bool,
    closer_looks: usize,
    /// Whether a point was too close to call even in precise arithmetic. Only round numbers can then help.
    is_unresolved: bool,
    /// How many points were unclear, took too many steps, and did not meet the facts.
    setbacks: usize,
    overruns: usize,
    outside: usize,
    /// Whether there is no number to choose, so that one point says all.
    is_fixed: bool,
    /// Whether the last point met the facts and gave the claim a truth value.
    is_at_a_point: bool,
}

impl<'a> Search<'a> {
    pub fn run(terms: &'a TermArena<'a>, goal: &Goal<'a>, budget: Budget, confirms: bool) -> Self {
        let budget = budget.for_length(goal);
        let is_thorough = budget.unusual > 0;
        // A thorough search follows a quick check, so it starts with other points.
        let mut search = Search { is_thorough, confirms, attempts: 1000 * u64::from(is_thorough), ..Search::default() };
        let plan = |approach| {
            let mut plan = Plan::new(terms, &goal.facts, &goal.implied, goal.claim, approach);
            plan.uses_matrix_functions = goal.uses_matrix_functions;
            plan.is_numerical |= goal.uses_matrix_functions;
            plan
        };
        let first = plan(EquationStrategy::Define);
        search.omits_correlation = first.network.omits_correlation;
        // A quick check must get far enough to see whether an integral or a series has a value.
        let point = if first.is_numerical && confirms { budget.point.max(NUMERICAL_POINT) } else { budget.point };
        search.follow_plan(terms, &first, goal, Budget { point, ..budget });
        let explores = is_thorough && search.cost < budget.sufficient && goal.facts.iter().any(|fact| fact.has(Op::Eq));
        if !search.is_settled() && if search.has_enough() { explores } else { search.fuel > 0 } {
            search.follow_plan(
                terms,
                &plan(EquationStrategy::Solve),
                goal,
                Budget { point: budget.point / 2, ..budget },
            );
        }
        if !search.is_settled() && !search.has_evidence() && search.blocker.is_none() && search.is_hampered {
            let mut opaque = Opaque::new(terms);
            let moments = goal.implied.iter().filter(|fact| fact.op() == Op::Eq);
            let facts = goal.facts.iter().chain(moments).map(|&fact| opaque.make_opaque(fact)).collect();
            let goal = Goal::new(facts, Vec::new(), opaque.make_opaque(goal.claim));
            let mut plan = Plan::new(terms, &goal.facts, &[], goal.claim, EquationStrategy::Pretend);
            opaque.functions.into_iter().for_each(|(function, range)| plan.traits_mut(function).range = Some(range));
            search.omits_correlation = false;
            search.follow_plan(terms, &plan, &goal, Budget { point: budget.point / 2, ..budget });
        }
        search
    }

    /// Leaves the trial at a point that meets the facts, if it can one where the claim fails. Else gives the steps
    /// taken.
    pub fn move_to_a_point(trial: &mut Trial<'a, '_>, budget: Budget) -> Result<(), i64> {
        let mut search = Search::default();
        search.try_ordinary_points(trial, budget);
        if search.is_at_a_point { Ok(()) } else { Err(search.spent) }
    }

    fn follow_plan(&mut self, terms: &'a TermArena<'a>, plan: &Plan<'a>, goal: &Goal<'a>, budget: Budget) {
        let (mut trial, had_evidence) = (Trial::new(terms, plan, goal.claim, budget.point), self.has_enough());
        if !had_evidence {
            self.try_ordinary_points(&mut trial, budget);
        }
        let is_new = !had_evidence || !trial.equations.is_empty();
        if self.is_thorough && self.has_evidence() && is_new && !self.is_futile(plan) && self.cost < 2 * budget.unusual
        {
            self.fuel = budget.unusual;
            self.try_unusual_points(&mut trial);
            self.fuel = budget.unusual;
            self.try_boundary_points(&mut trial, goal);
        }
        if !self.has_evidence() && !self.is_settled() {
            if self.blocker.is_none() && !trial.equations.is_empty() {
                self.try_degenerate_points(&mut trial);
            }
            self.is_hampered |= plan.has_hard_equations();
            self.is_nowhere_defined |= super::undefined::is_certain(&mut trial, &self.undefined);
        }
    }

    fn is_settled(&self) -> bool {
        let is_stuck = matches!(self.blocker, Some(EvalError::Unsupported(_))) && self.held == 0;
        self.counterexample.is_some() || self.is_nowhere_defined || is_stuck || !self.confirms && self.suspect.is_some()
    }

    fn is_over(&self) -> bool {
        self.fuel <= 0 || self.is_settled()
    }

    /// Whether the claim can no longer be tested, and can't be refuted under this plan either.
    fn is_futile(&self, plan: &Plan<'a>) -> bool {
        self.suspect.is_some() && plan.left_out.is_some()
    }

    /// A thorough search wants a second point, if there is one.
    fn has_enough(&self) -> bool {
        self.has_evidence() && !(self.is_thorough && self.held == 1 && !self.is_fixed && self.suspect.is_none())
    }

    fn has_evidence(&self) -> bool {
        self.held > 0 || self.suspect.is_some()
    }

    fn try_ordinary_points(&mut self, trial: &mut Trial<'a, '_>, budget: Budget) {
        let (plan, (least, most)) = (trial.eval.plan, budget.expected);
        let is_closed = !trial.claim.has(Op::Symbol) && !trial.claim.has(Op::Local) && plan.checks.is_empty();
        // After one point that takes all its steps, a thorough search can afford a smaller one.
        let fuel = budget.point + if self.is_thorough { budget.point / 8 } else { 0 };
        self.fuel = fuel;
        for (round, &style) in ORDINARY.iter().cycle().take(if is_closed { 1 } else { 12 * most }).enumerate() {
            let uses_width =
                self.is_thorough && plan.is_costly && self.held == 2 && self.overruns == 0 && trial.has_sizes();
            let is_sufficient = self.held >= least
                && !uses_width
                && (fuel - self.fuel >= budget.sufficient || plan.is_costly && least == 1);
            let is_done = self.held >= most || is_sufficient || self.has_evidence() && round >= 4 * most;
            let is_hopeless = round >= 6 && fuel - self.fuel > fuel / 4 && self.held == 0;
            if self.is_over() || self.is_futile(plan) || is_done || is_hopeless {
                break;
            }
            let style = if self.is_unresolved { Style { draw: SampleKind::Round, ..style } } else { style };
            trial.at_random = round >= 4;
            trial.quota = budget.point.min(self.fuel.max(budget.point / 4));
            self.try_point(trial, style);
        }
    }

    /// Equations between matrices that the solver can't meet often hold for 1 × 1 matrices, which test too little.
    fn try_degenerate_points(&mut self, trial: &mut Trial<'a, '_>) {
        if !trial.has_sizes() {
            return;
        }
        (trial.at_random, trial.quota) = (false, 1000);
        for draw in [SampleKind::All(1.0), SampleKind::Positive, SampleKind::Mixed] {
            if !self.is_settled() && self.try_point(trial, select_style(draw, 1, 1)) == Verdict::Holds {
                (self.held, self.blocker) =
                    (0, Some(EvalError::Unsupported("these equations between larger matrices")));
            }
        }
    }

    fn try_unusual_points(&mut self, trial: &mut Trial<'a, '_>) {
        let plan = trial.eval.plan;
        (trial.at_random, trial.quota) = (true, 2 * self.fuel);
        // A gap too small for `f64` shows at any point.
        let is_cheap = self.cost <= MAX_PRECISE_STEPS || trial.eval.assignment.cells.is_empty();
        if !plan.is_costly && (is_cheap || has_long_number(trial.claim)) {
            let holds =
                ORDINARY[..4].iter().any(|&style| !self.is_over() && self.try_point(trial, style) == Verdict::Holds);
            if holds && !trial.is_certain && !trial.eval.notes.numerical {
                let fuel = self.fuel;
                self.run_metered(trial, |search, trial| search.record_verdict(trial, Verdict::TooClose));
                self.fuel = fuel;
            }
        }
        if trial.eval.assignment.cells.is_empty() {
            return;
        }
        let is_extreme = |style: &Style| {
            style.sizes.0 > 3
                || matches!(style.draw, SampleKind::Scaled(x) | SampleKind::All(x) if ![0.0, 1.0, 4.0].contains(&x.abs()))
        };
        let has_exponent = trial.eval.assignment.cells.iter().any(|cell| cell.allowed.is_exponent);
        let powers =
            std::iter::repeat_n(select_style(SampleKind::Powers, 1, 2), if has_exponent && is_cheap { 16 } else { 0 });
        let round = std::iter::repeat_n(select_style(SampleKind::Round, 1, 2), if self.is_unresolved { 12 } else { 0 });
        let rounds = if trial.claim.op() == Op::Eq && trial.equations.is_empty() {
            1
        } else if self.cost < MAX_PRECISE_STEPS / 3 {
            4
        } else {
            2
        };
        for style in
            powers.chain(round).chain(UNUSUAL.repeat(rounds)).filter(|style| !plan.is_numerical || !is_extreme(style))
        {
            if !self.is_over() && self.try_point(trial, style) == Verdict::Outside && !self.is_over() {
                self.try_point(trial, style);
            }
        }
    }

    fn try_boundary_points(&mut self, trial: &mut Trial<'a, '_>, goal: &Goal<'a>) {
        if trial.eval.plan.is_costly || trial.eval.assignment.cells.is_empty() || self.is_over() {
            return;
        }
        let edges = super::boundary_values::find_boundary_equations(trial.eval.terms, goal);
        for &style in &ORDINARY[..4] {
            edges.iter().for_each(|&edge| self.at_edge(trial, edge, style));
        }
    }

    /// Tries a point at which `edge` holds too, and points just to each side of it.
    fn at_edge(&mut self, trial: &mut Trial<'a, '_>, edge: Term<'a>, style: Style) {
        if self.is_over() {
            return;
        }
        trial.equations.push(edge);
        trial.solution.cells.clear();
        self.try_point(trial, style);
        trial.equations.pop();
        let (Some(&cell), values) = (trial.solution.cells.last(), trial.eval.assignment.collect_values()) else {
            return;
        };
        let Some(centre) = values.get(cell).map(|value| value.midpoint()) else { return };
        for perturbation in [1.0 / 1024.0, -1.0 / 1024.0, 1e-7, -1e-7] {
            trial.eval.assignment.restore_values(&values);
            let (cell, moved) = (&mut trial.eval.assignment.cells[cell], centre + perturbation * (1.0 + centre.abs()));
            if !self.is_over() && cell.allowed.admits_value(moved) {
                cell.value = Interval::point(moved);
                self.run_metered(trial, |search, trial| {
                    let verdict = trial.solve_and_judge(Mode::Rough);
                    search.record_verdict(trial, verdict)
                });
            }
        }
    }

    fn run_metered<T>(
        &mut self,
        trial: &mut Trial<'a, '_>,
        work: impl FnOnce(&mut Self, &mut Trial<'a, '_>) -> T,
    ) -> T {
        trial.reset_fuel();
        let result = work(self, trial);
        self.fuel -= trial.get_spent_fuel() + 20;
        self.spent += trial.get_spent_fuel() + 20;
        result
    }

    fn try_point(&mut self, trial: &mut Trial<'a, '_>, mut style: Style) -> Verdict {
        if trial.eval.plan.is_costly {
            // Most mistakes show in one dimension, where quadrature and optimisation take the fewest steps.
            let is_small = self.held < 2 || self.overruns > 0;
            style.sizes = if self.held + self.setbacks == 0 || self.overruns > 0 { (2, 2) } else { (3, 3) };
            style.widest = if is_small && self.outside < 2 { 1 } else { 2 };
        }
        if !trial.equations.is_empty() {
            style.widest = style.widest.min(if self.held == 0 && self.cost > 1000 { 2 } else { 3 });
        }
        self.attempts += 1;
        trial.eval.assignment.reset_point(mix_hash(trial.claim.fingerprint(), self.attempts), style);
        (trial.eval.salt, trial.eval.notes.indices) = (self.attempts, None);
        self.run_metered(trial, |search, trial| {
            let verdict = trial.solve_and_judge(Mode::Rough);
            search.cost = trial.get_spent_fuel();
            search.record_verdict(trial, verdict)
        })
    }

    /// Whether precise arithmetic may decide the point, at a cost that is worth it.
    fn deserves_closer_look(&self, trial: &Trial<'a, '_>, verdict: Verdict) -> bool {
        let is_extreme = matches!(trial.eval.assignment.style.draw, SampleKind::Scaled(_) | SampleKind::All(_));
        let most = match verdict {
            _ if trial.eval.notes.numerical || trial.left_out.is_some() => 0,
            Verdict::Suspect => 12,
            Verdict::TooClose
                if matches!(trial.eval.assignment.style.draw, SampleKind::Round | SampleKind::All(1.0)) =>
            {
                16
            }
            Verdict::TooClose if !is_extreme || self.held == 0 => {
                if self.is_unresolved {
                    0
                } else {
                    12
                }
            }
            // Another point is the cheaper cure for a matrix that happens to be singular.
            Verdict::Faulty(EvalError::Unsure) if self.held == 0 => {
                12 * usize::from(self.setbacks >= 3 || trial.eval.assignment.cells.is_empty())
            }
            Verdict::TooClose | Verdict::Faulty(EvalError::Unsure)
                if self.is_thorough && self.cost <= MAX_PRECISE_STEPS =>
            {
                3
            }
            _ => 0,
        };
        self.closer_looks < most
    }

    fn record_verdict(&mut self, trial: &mut Trial<'a, '_>, mut verdict: Verdict) -> Verdict {
        if self.deserves_closer_look(trial, verdict) {
            self.closer_looks += 1;
            verdict = match trial.look_closer() {
                Verdict::Faulty(EvalError::Budget) => verdict,
                closer => closer,
            };
            self.is_unresolved |= verdict == Verdict::TooClose;
        }
        self.is_at_a_point = matches!(verdict, Verdict::Holds | Verdict::Fails | Verdict::Suspect);
        match verdict {
            Verdict::Holds => {
                (self.held, self.is_fixed) = (self.held + 1, trial.eval.assignment.cells.is_empty());
                self.is_narrow = Some(self.is_narrow != Some(false) && trial.has_only_tiny_matrices());
            }
            Verdict::Fails if self.confirms => {
                self.counterexample = super::shrink::build_counterexample(trial);
                self.suspect = (self.held == 0)
                    .then_some("a point where it seems to fail could not be confirmed")
                    .or(self.suspect);
            }
            Verdict::Fails | Verdict::Suspect => {
                self.suspect = Some(trial.left_out.unwrap_or("a point where it seems to fail could not be confirmed"));
            }
            Verdict::Faulty(EvalError::Undefined) => self.undefined.push(trial.eval.notes.blame),
            Verdict::Faulty(error) => {
                self.setbacks += usize::from(error == EvalError::Unsure);
                self.overruns += usize::from(error == EvalError::Budget);
                let failing_item = trial.eval.notes.uncertain.filter(|_| error == EvalError::Unsure);
                self.may_be_undefined |= failing_item.is_some_and(|term| !term.op().is_optimiser());
                self.blocker = self.blocker.filter(|_| !matches!(error, EvalError::Unsupported(_))).or(Some(error));
            }
            Verdict::TooClose => self.blocker = self.blocker.or(Some(EvalError::Unsure)),
            Verdict::Outside => {
                self.overruns += usize::from(trial.eval.fuel <= 0);
                self.outside += usize::from(trial.eval.fuel > 0);
                let is_too_costly = trial.eval.fuel <= 0 && trial.quota >= Budget::THOROUGH.point;
                self.is_hampered |= is_too_costly || trial.eval.notes.numerical;
            }
        }
        verdict
    }

    pub fn build_finding(self) -> Finding {
        let unsupported = |reason: &str| Finding::Unsupported { reason: reason.into(), satisfiable: true };
        match (self.counterexample, self.suspect, self.blocker) {
            (Some(counterexample), ..) => Finding::Refuted(counterexample),
            (_, Some(reason), _) if reason.starts_with("a point") => unsupported(reason),
            (_, Some(reason), _) => unsupported(&format!("the search can't take into account {reason}")),
            _ if self.held > 0 && self.omits_correlation => {
                unsupported("variables with named distributions could only be sampled as uncorrelated")
            }
            _ if self.held == 1 && self.is_thorough && !self.is_fixed => unsupported("only one point could be decided"),
            _ if self.held > 0 && self.is_thorough && self.is_narrow == Some(true) => {
                unsupported("only 1 × 1 matrices could be tried")
            }
            _ if self.held > 0 => Finding::Held { samples: self.held },
            _ if self.is_nowhere_defined => Finding::Undefined,
            (.., Some(EvalError::Unsupported(what))) => unsupported(&format!("the search can't evaluate {what}")),
            _ if self.may_be_undefined => Finding::Unsupported {
                reason: "a side may be undefined: a divisor can't be told from zero, or a sum, integral, limit or derivative does not settle".into(),
                satisfiable: false,
            },
            (.., Some(EvalError::Budget)) => unsupported("the budget of steps for a search was spent"),
            (.., Some(EvalError::Circular)) => unsupported("the definitions are circular or nest too deeply"),
            (.., Some(_)) if self.undefined.is_empty() => unsupported("no value could be computed accurately enough"),
            _ => Finding::NoPoint,
        }
    }
}
