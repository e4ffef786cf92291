//! Terms that bind a variable, and the choice of its name.

use super::layout::{Fragment, Level, Printer, Spelling, Variable};
use crate::term::{Op, Term};

const INDEX_NAMES: [&str; 6] = ["i", "j", "k", "l", "m", "r"];
const VALUE_NAMES: [&str; 6] = ["t", "u", "v", "s", "z", "x"];

/// A lambda taken apart for printing.
struct OpenedLambda<'d> {
    variable: Fragment<'d>,
    /// What an [`Op::Such`] around the domain asks of the variable.
    constraint: Option<Fragment<'d>>,
    body: Fragment<'d>,
}

/// The set that a lambda runs over, and the lambda that narrows it.
fn split_domain<'a>(lambda: Term<'a>) -> (Term<'a>, Option<Term<'a>>) {
    match lambda.domain().view() {
        (Op::Such, &[constraint]) => (constraint.domain(), Some(constraint)),
        _ => (lambda.domain(), None),
    }
}

/// Whether a reader takes this domain for granted.
fn goes_unsaid(domain: Term<'_>) -> bool {
    match domain.view() {
        (Op::Cartesian, sets) => sets.iter().all(|&set| goes_unsaid(set)),
        (op, _) => matches!(op, Op::Reals | Op::Space | Op::Support),
    }
}

impl<'d> Printer<'d> {
    fn get_variable(&self, index: usize) -> Option<&Variable<'d>> {
        self.scope.iter().rev().nth(index)
    }

    /// The LaTeX name of a symbol, a variable or a part of one.
    pub(super) fn name_of<'t>(&'t self, term: Term<'t>) -> Option<&'t str> {
        match (term.op(), term.args().first().map(|tuple| (tuple.op(), tuple))) {
            (Op::Symbol | Op::Local, _) => Some(term.name()),
            (Op::Bound, _) => Some(self.get_variable(term.index())?.names.first()?),
            (Op::Part, Some((Op::Bound, tuple))) => Some(self.get_variable(tuple.index())?.names.get(term.index())?),
            (Op::Part, Some((Op::Local, tuple))) => tuple.name().split(';').nth(term.index()),
            _ => None,
        }
    }

    /// A `Bound` or a `Part`.
    pub(super) fn format_bound(&mut self, term: Term<'_>) -> Fragment<'d> {
        match (term.view(), self.name_of(term)) {
            ((Op::Part, _), Some(name)) => self.symbol(name),
            ((Op::Part, &[tuple]), None) => {
                let tuple = self.format_term(tuple);
                self.format_subscript(tuple, &self.format_word((term.index() + 1).to_string(), Level::Atom))
            }
            _ => match self.get_variable(term.index()) {
                Some(Variable { names, piece }) if names.len() > 1 => {
                    self.parenthesize_below(piece.clone(), Level::Atom)
                }
                Some(variable) => variable.piece.clone(),
                None => self.format_word(format!("?{}", term.index()), Level::Atom),
            },
        }
    }

    /// The names that the variable of these lambdas would hide.
    fn names_in_use(&self, lambdas: &[Term<'_>]) -> Vec<String> {
        let mut names = Vec::new();
        for lambda in lambdas {
            let mut note = |term: Term<'_>| {
                if matches!(term.op(), Op::Symbol | Op::Local) {
                    names.extend(term.name().split(';').map(String::from));
                }
                true
            };
            lambda.walk(&mut note);
            for index in (0..lambda.loose_depth()).filter(|&index| lambda.mentions_bound(index)) {
                names.extend(self.get_variable(index).into_iter().flat_map(|variable| variable.names.clone()));
            }
        }
        names
    }

    /// One variable for lambdas over one domain, named as the author did unless that would capture something.
    fn fresh_variable(&mut self, lambdas: &[Term<'_>]) -> Variable<'d> {
        let mut taken = self.names_in_use(lambdas);
        let domain = split_domain(lambdas[0]).0;
        let (hint, count) = match domain.view() {
            (Op::Support, &[label, ..]) if label.args().is_empty() => (label.name(), 1),
            (Op::Cartesian, sets) => (lambdas[0].name(), sets.len()),
            _ => (lambdas[0].name(), 1),
        };
        let spare = if matches!(domain.op(), Op::Range | Op::Integers) { INDEX_NAMES } else { VALUE_NAMES };
        // An index that hides an enclosing one is legal, but misleads.
        if domain.op() == Op::Range {
            taken.extend(self.scope.iter().flat_map(|variable| variable.names.clone()));
        }
        let hint = self.first_name.take().unwrap_or_else(|| hint.into());
        let (mut names, mut hints) = (Vec::new(), hint.split(';'));
        for _ in 0..count {
            let hint = hints.next().filter(|hint| !hint.is_empty()).map(String::from);
            let numbered = (1..).map(|number| format!("{}_{{{number}}}", spare[0]));
            let name =
                hint.into_iter().chain(spare.map(String::from)).chain(numbered).find(|name| !taken.contains(name));
            taken.extend(name.clone());
            names.extend(name);
        }
        Variable { piece: self.join_with_commas(names.iter().map(|name| self.symbol(name)).collect()), names }
    }

    /// The bodies of `lambdas`, each with `variable` for its own.
    fn format_bodies(&mut self, variable: Variable<'d>, lambdas: &[Term<'_>]) -> (Fragment<'d>, Vec<Fragment<'d>>) {
        let piece = variable.piece.clone();
        self.scope.push(variable);
        let bodies = lambdas.iter().map(|lambda| self.format_term(lambda.body())).collect();
        self.scope.pop();
        (piece, bodies)
    }

    fn open_lambda(&mut self, lambda: Term<'_>) -> OpenedLambda<'d> {
        let lambdas: Vec<_> = [lambda].into_iter().chain(split_domain(lambda).1).collect();
        let variable = self.fresh_variable(&lambdas);
        let (variable, mut bodies) = self.format_bodies(variable, &lambdas);
        OpenedLambda { variable, body: bodies.remove(0), constraint: bodies.pop() }
    }

    /// `x ∈ S`, or only `x`.
    fn format_membership(&mut self, variable: Fragment<'d>, domain: Term<'_>, always: bool) -> Fragment<'d> {
        if goes_unsaid(domain) && !always {
            return variable;
        }
        let set = self.format_term(domain);
        self.fill_template(
            ["#1 in #2", "#1 ∈ #2", r"#1 \in #2"],
            &[self.parenthesize_below(variable, Level::Atom), set],
            Level::Relation,
        )
    }

    /// `sign_{below, constraint}`
    fn format_underscript(
        &self,
        sign: Spelling,
        below: Fragment<'d>,
        constraint: Option<Fragment<'d>>,
        joint: Spelling,
    ) -> Fragment<'d> {
        let below = self.join_fragments([below].into_iter().chain(constraint).collect(), joint, Level::Atom);
        self.format_subscript(self.fill_template(sign, &[], Level::Atom), &below)
    }

    /// An operator before its operand, which needs at least this level.
    fn format_prefix(&self, operator: Fragment<'d>, body: Fragment<'d>, level: Level) -> Fragment<'d> {
        let body = match body.level < level {
            true => self.fill_template(["(#1)", "(#1)", r"\left[#1\right]"], &[body], Level::Atom),
            false => body,
        };
        self.fill_template(["#1 #2"; 3], &[operator, body], level)
    }

    pub(super) fn format_binder(&mut self, term: Term<'_>) -> Option<Fragment<'d>> {
        if term.op() == Op::Lambda {
            let OpenedLambda { variable, body, .. } = self.open_lambda(term);
            return Some(self.fill_template(
                ["#1 -> #2", "#1 ↦ #2", r"#1 \mapsto #2"],
                &[variable, body],
                Level::Statement,
            ));
        }
        let lambda = term.args().first().copied().filter(|first| first.op() == Op::Lambda)?;
        // Plain text is read as the .deriv files write it. On a page, brackets show how far the objective reaches.
        let reach = if self.style == super::Style::Latex { Level::Prefix } else { Level::Optimiser };
        Some(match term.view() {
            (Op::Sum, _) => self.big_operator(["sum", "∑", r"\sum"], lambda),
            (Op::Product, _) => self.big_operator(["prod", "∏", r"\prod"], lambda),
            (Op::Integral, _) => self.format_integral(lambda),
            (Op::Derivative, &[_, point]) => self.format_derivative(lambda, point),
            (Op::Limit, &[_, point]) => {
                let (OpenedLambda { variable, body, .. }, point) = (self.open_lambda(lambda), self.format_term(point));
                let below =
                    self.fill_template(["#1 -> #2", "#1 → #2", r"#1 \to #2"], &[variable, point], Level::Relation);
                self.format_prefix(
                    self.format_underscript(["lim", "lim", r"\lim"], below, None, [""; 3]),
                    body,
                    Level::Prefix,
                )
            }
            (Op::ArgMax, _) => self.format_optimiser(["argmax", "argmax", r"\operatorname*{arg\,max}"], lambda, reach),
            (Op::ArgMin, _) => self.format_optimiser(["argmin", "argmin", r"\operatorname*{arg\,min}"], lambda, reach),
            (Op::Supremum, _) => self.format_optimiser(["max", "max", r"\max"], lambda, Level::Prefix),
            (Op::Infimum, _) => self.format_optimiser(["min", "min", r"\min"], lambda, Level::Prefix),
            (Op::Proportional, &[f, g]) => {
                self.format_comparison(["#1\npropto #2", "#1\n∝ #2", "#1\n\\propto #2"], f, g)
            }
            (Op::UpToConstant, &[f, g]) => {
                self.format_comparison(["#1\n= #2 + const", "#1\n= #2 + const", "#1\n= #2 + \\text{const}"], f, g)
            }
            (op, _) => self.format_ranging(op, lambda)?,
        })
    }

    /// The binders that are a template around `x ∈ S` and a body.
    fn format_ranging(&mut self, op: Op, lambda: Term<'_>) -> Option<Fragment<'d>> {
        let (spelling, level) = match op {
            Op::Such => (["{#1 : #2}", "{#1 : #2}", r"\left\{#1 : #2\right\}"], Level::Atom),
            Op::Image => (["{#2 : #1}", "{#2 : #1}", r"\left\{#2 : #1\right\}"], Level::Atom),
            Op::Stack => (["[#2 : #1]", "[#2 : #1]", r"\left[#2 : #1\right]"], Level::Atom),
            Op::ForAll => (["#2 for all #1", "#2 for all #1", r"#2 \text{ for all } #1"], Level::Statement),
            Op::Convex => (["#2 convex in #1", "#2 convex in #1", r"#2 \text{ convex in } #1"], Level::Statement),
            _ => return None,
        };
        let OpenedLambda { variable, constraint, body } = self.open_lambda(lambda);
        let member = self.format_membership(variable, split_domain(lambda).0, op == Op::Such);
        Some(self.fill_template(
            spelling,
            &[self.join_with_commas([member].into_iter().chain(constraint).collect()), body],
            level,
        ))
    }

    /// A column over `1..n`, as its first and last entries, or as the vector of ones.
    pub(super) fn format_column(&mut self, lambda: Term<'_>) -> Fragment<'d> {
        let [first, last] = [lambda.domain().domain(), lambda.domain().body()].map(|end| self.format_term(end));
        if lambda.body().is_one() {
            return self.format_subscript(self.fill_template(["𝟏", "𝟏", r"\mathbf{1}"], &[], Level::Atom), &last);
        }
        let ends =
            [first, last].map(|piece| self.format_bodies(Variable { names: Vec::new(), piece }, &[lambda]).1).concat();
        self.fill_template(
            ["(#1, ..., #2)^T", "(#1, …, #2)ᵀ", r"\left(#1, \dots, #2\right)^\top"],
            &ends,
            Level::Raised,
        )
    }

    fn format_comparison(&mut self, spelling: Spelling, f: Term<'_>, g: Term<'_>) -> Fragment<'d> {
        let variable = self.fresh_variable(&[f, g]);
        let (_, sides) = self.format_bodies(variable, &[f, g]);
        let sides: Vec<_> = sides.into_iter().map(|side| self.parenthesize_below(side, Level::Sum)).collect();
        self.fill_template(spelling, &sides, Level::Relation)
    }

    fn big_operator(&mut self, sign: Spelling, lambda: Term<'_>) -> Fragment<'d> {
        let (OpenedLambda { variable, constraint, body }, domain) = (self.open_lambda(lambda), split_domain(lambda).0);
        let operator = match domain.view() {
            // The reader made up this name for a bound that the author left out.
            (Op::Range, &[_, high]) if high.get_counted_index().is_some() => {
                self.format_underscript(sign, variable, constraint, [", "; 3])
            }
            (Op::Range, &[low, high]) => {
                let (low, high) = (self.format_term(low), self.format_term(high));
                let below = self.fill_template(["#1=#2"; 3], &[variable, low], Level::Relation);
                self.limit_above(self.format_underscript(sign, below, constraint, [", "; 3]), &high)
            }
            _ => {
                let below = self.format_membership(variable, domain, false);
                self.format_underscript(sign, below, constraint, [", "; 3])
            }
        };
        // A product ends at a multiplication sign, or at the next big operator.
        let is_big = |factor: &Term<'_>| {
            matches!(factor.op(), Op::Sum | Op::Product | Op::Integral) || factor.op().is_optimiser()
        };
        let has_dot = || ["* ", "· ", r"\cdot"].iter().any(|dot| body.to_single_line().contains(dot));
        let is_cut = sign[0] == "prod" && (has_dot() || lambda.body().parts(Op::Mul).iter().skip(1).any(is_big));
        let body = if is_cut { self.parenthesize_below(body, Level::Factor) } else { body };
        self.format_prefix(operator, body, Level::Prefix).enlarge_brackets()
    }

    fn format_integral(&mut self, lambda: Term<'_>) -> Fragment<'d> {
        let sign = self.fill_template(["int", "∫", r"\int"], &[], Level::Atom);
        let operator = match lambda.domain().view() {
            (Op::Span, &[from, to]) => {
                let (from, to) = (self.format_term(from), self.format_term(to));
                self.limit_above(self.format_subscript(sign, &from), &to)
            }
            (Op::Support, _) => sign,
            _ => {
                let set = self.format_term(lambda.domain());
                self.format_subscript(sign, &set)
            }
        };
        let OpenedLambda { variable, body, .. } = self.open_lambda(lambda);
        let parts = [self.format_prefix(operator, body, Level::Prefix), variable];
        self.fill_template(["#1 d#2", "#1 d#2", r"#1 \, \mathrm{d}#2"], &parts, Level::Prefix).enlarge_brackets()
    }

    fn format_optimiser(&mut self, sign: Spelling, lambda: Term<'_>, least: Level) -> Fragment<'d> {
        let OpenedLambda { variable, constraint, body } = self.open_lambda(lambda);
        let below = self.format_membership(variable, split_domain(lambda).0, false);
        let operator = self.format_underscript(sign, below, constraint, [" : "; 3]);
        self.format_prefix(operator, body, least).with_level(Level::Optimiser)
    }

    fn format_derivative(&mut self, lambda: Term<'_>, point: Term<'_>) -> Fragment<'d> {
        let at = self.format_term(point);
        // `d/dx f(x)` is the derivative at x, and is true to the term only if x is not in f for another reason.
        let apart = match point.op() {
            Op::Bound => !lambda.mentions_bound(point.index()),
            Op::Symbol | Op::Local => !lambda.contains(point),
            _ => {
                self.root_name(point).is_some_and(|root| !self.names_in_use(&[lambda]).iter().any(|name| name == root))
            }
        };
        if let (Op::Apply, &[function, argument]) = lambda.body().view()
            && (function.role(), argument.op(), argument.index()) == (Some(crate::term::Role::Function), Op::Bound, 0)
            && !apart
            && lambda.is_scalar()
            && point.is_scalar()
            && function.name().len() == 1
        {
            let name = self.format_term(function);
            return self.format_call(self.fill_template(["#1'", "#1′", "#1'"], &[name], Level::Atom), at);
        }
        let variable = match apart {
            true => {
                Variable { names: self.root_name(point).map(String::from).into_iter().collect(), piece: at.clone() }
            }
            false => self.fresh_variable(&[lambda]),
        };
        let (variable, mut bodies) = self.format_bodies(variable, &[lambda]);
        let operator = match lambda.is_scalar() && !point.is_scalar() {
            true => self.format_underscript(["grad", "∇", r"\nabla"], variable.clone(), None, [""; 3]),
            false => {
                let spelling = ["partial/partial #1", "∂/∂#1", r"\frac{\partial}{\partial #1}"];
                self.fill_template(spelling, std::slice::from_ref(&variable), Level::Atom).enlarge_brackets()
            }
        };
        let body = self.parenthesize_below(bodies.remove(0), Level::Factor);
        let derivative = self.format_prefix(operator, body, Level::Prefix);
        if apart {
            return derivative;
        }
        let bar = self.fill_template(["[#1]", "[#1]", r"\left[#1\right]"], &[derivative], Level::Atom);
        self.format_subscript(bar, &self.fill_template(["#1 = #2"; 3], &[variable, at], Level::Relation))
            .with_level(Level::Factor)
    }

    /// The name of a variable, or of the family or vector that it is a member of.
    pub(super) fn root_name<'t>(&'t self, term: Term<'t>) -> Option<&'t str> {
        match term.view() {
            (Op::Apply, &[head, ..]) if head.role() == Some(crate::term::Role::Function) => None,
            (Op::Apply | Op::Entry, &[head, ..]) => self.root_name(head),
            _ => self.name_of(term),
        }
    }

    /// An operator's upper limit, which stays a script in Unicode so that it is not taken for a power.
    fn limit_above(&self, operator: Fragment<'d>, limit: &Fragment<'d>) -> Fragment<'d> {
        let script = super::names::format_marked('^', &limit.to_single_line());
        self.fill_template(["#1#2"; 3], &[operator, self.format_word(script, Level::Atom)], Level::Atom)
    }
}
