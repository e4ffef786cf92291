//! Densities, expectations, distributions and independence.

use super::layout::{Fragment, Level, Printer};
use crate::term::{Op, Term};

impl<'d> Printer<'d> {
    pub(super) fn format_probability(&mut self, term: Term<'_>) -> Option<Fragment<'d>> {
        Some(match term.view() {
            (Op::Label, []) => self.symbol(&term.get_display_name()),
            (Op::Label, indices) => self.format_indexed(self.symbol(term.name()), indices),
            (Op::At, &[label, value]) => self.format_event(label, value),
            (Op::Events, events) => self.format_list(events),
            (Op::Support, &[_, set]) => self.format_term(set),
            (Op::Support, &[label]) => self.format_around(
                ["supp(#1)", "supp(#1)", r"\operatorname{supp}\left(#1\right)"],
                &[label],
                Level::Lowered,
            ),
            (Op::Prob, &[measure, events, conditions]) => {
                let (measure, events) = (self.format_term(measure), self.format_term(events));
                let arguments = self.format_conditions(events, conditions);
                self.format_call(measure, arguments)
            }
            (Op::Expect, &[body, conditions]) => {
                let (spelling, body) = match body.view() {
                    (Op::Indicator, &[event]) => (["P(#1)", "P(#1)", r"\Pr\left(#1\right)"], event),
                    _ => (["E[#1]", "𝔼[#1]", r"\mathbb{E}\left[#1\right]"], body),
                };
                let body = self.format_term(body);
                let inside = self.format_conditions(body, conditions);
                self.fill_template(spelling, &[inside.indent_continuation()], Level::Lowered)
            }
            (Op::Covariance, &[a, b, conditions]) => {
                let (spelling, operands) = match a == b {
                    true => (["Var(#1)", "Var(#1)", r"\operatorname{Var}\left(#1\right)"], self.format_list(&[a])),
                    false => (["Cov(#1)", "Cov(#1)", r"\operatorname{Cov}\left(#1\right)"], self.format_list(&[a, b])),
                };
                let inside = self.format_conditions(operands, conditions);
                self.fill_template(spelling, &[inside], Level::Lowered)
            }
            (Op::Distribution, parameters) => {
                let parameters = self.format_list(parameters);
                self.format_call(self.distribution_name(term), parameters)
            }
            (Op::Density, &[distribution, point]) => {
                let parts = [self.format_term(point), self.format_list(distribution.args())];
                self.format_call(
                    self.distribution_name(distribution),
                    self.fill_template(["#1; #2"; 3], &parts, Level::Statement),
                )
            }
            (Op::Follows, &[event, distribution, conditions]) => {
                let event = self.format_term(event);
                let parts = [self.format_conditions(event, conditions), self.format_term(distribution)];
                self.fill_template(["#1 ~ #2", "#1 ∼ #2", r"#1 \sim #2"], &parts, Level::Relation)
            }
            (Op::Independent, &[a, b, conditions]) => {
                let parts = [self.format_operand(a, Level::Relation), self.format_operand(b, Level::Relation)];
                let pair =
                    self.fill_template(["#1 independent of #2", "#1 ⊥ #2", r"#1 \perp #2"], &parts, Level::Relation);
                self.format_conditions(pair, conditions)
            }
            _ => return None,
        })
    }

    fn distribution_name(&self, distribution: Term<'_>) -> Fragment<'d> {
        let name = distribution.name().trim_start_matches("Multivariate");
        let latex = if name == "Normal" { r"\mathcal{N}" } else { r"\mathrm{#1}" };
        self.fill_template(["#1", "#1", latex], &[self.format_word(name.into(), Level::Atom)], Level::Atom)
    }

    /// `a | conditions`
    fn format_conditions(&mut self, piece: Fragment<'d>, conditions: Term<'_>) -> Fragment<'d> {
        if conditions.op() == Op::Events && conditions.args().is_empty() {
            return piece;
        }
        let conditions = self.format_term(conditions);
        self.fill_template(["#1 | #2", "#1 | #2", r"#1 \mid #2"], &[piece, conditions], Level::Relation)
    }

    /// `x` where the value goes by the variable's own name, and else `X = x`.
    fn format_event<'a>(&mut self, label: Term<'a>, value: Term<'a>) -> Fragment<'d> {
        let indices = match value.view() {
            (Op::Entry, &[vector, ref indices @ ..]) if vector.shape().is_column() => &indices[..1],
            (Op::Apply | Op::Entry, [_, indices @ ..]) => indices,
            _ => &[],
        };
        let piece = self.format_term(value);
        let is_own_label = label.get_expression_symbols().is_some_and(|symbols| {
            value.find_all(Op::Symbol).into_iter().map(Term::name).collect::<Vec<_>>().join(",") == symbols
        });
        if is_own_label || self.root_name(value) == Some(label.name()) && indices == label.args() {
            return piece;
        }
        let label = self.format_term(label);
        if label.to_single_line() == piece.to_single_line() {
            piece
        } else {
            self.fill_template(["#1 = #2"; 3], &[label, piece], Level::Relation)
        }
    }
}
