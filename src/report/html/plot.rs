//! A prior beside the penalty that it gives, along one weight.

use super::mathml::Typesetter;
use crate::check::outcome::Penalty;
use crate::elaborate::{self, Claim, Mode, Request};
use crate::term::{Op, Role, Term, TermArena};
use crate::{refute, syntax};

/// The weight runs from -3 to 3, in steps of one over this.
const STEPS_PER_UNIT: i64 = 12;
const WIDTH: f64 = 200.0;
const HEIGHT: f64 = 90.0;

/// Empty if there is no penalty, or one of them could not be worked out.
pub(super) fn render_figure(penalties: &[Penalty], typesetter: &Typesetter) -> String {
    let total = TermArena::scope(|terms| sample_penalty(terms, penalties)).unwrap_or_default();
    if total.iter().filter(|value| value.is_finite()).count() < 2 {
        return String::new();
    }
    let minimum = total.iter().copied().fold(f64::INFINITY, f64::min);
    let penalty: Vec<f64> = total.iter().map(|value| value - minimum).collect();
    let prior: Vec<f64> = penalty.iter().map(|value| libm::exp(-value)).collect();
    let terms = penalties.iter().map(|penalty| format!("{} {}", penalty.lambda, penalty.term));
    let formula = typesetter.typeset_formula(&terms.collect::<Vec<_>>().join(" + "));
    format!(
        "<div class=\"plots\">{}{}</div><p class=\"note\">Along one weight from −3 to 3, with every other symbol at 1.</p>",
        render_curve(&prior, "prior", "prior, ∝ exp(−penalty)"),
        render_curve(&penalty, "penalty", &format!("penalty, {formula}")),
    )
}

/// The sum of the penalties in one dimension. It is not a number where it is undefined.
fn sample_penalty<'a>(terms: &'a TermArena<'a>, penalties: &[Penalty]) -> Option<Vec<f64>> {
    let read = |latex: &str| {
        let request =
            Request { givens: &[], claim: Claim::Whole(&syntax::parse_statement(latex)), wrt: &[], mode: Mode::Strict };
        Some(elaborate::elaborate(terms, &request).ok()?.standard.problem.claim)
    };
    let mut parts = Vec::new();
    for penalty in penalties {
        let (lambda, term) = (read(&penalty.lambda)?, read(&penalty.term)?);
        let symbols = term.find_all(Op::Symbol);
        let is_weight = |symbol: &&Term<'_>| symbol.shape().is_column() || symbol.role() == Some(Role::Subscripted);
        parts.push((terms.mul(&[lambda, term]), *symbols.iter().find(is_weight).or(symbols.first())?));
    }
    // Penalties on other parameters belong to other axes.
    let weight = parts.first()?.1.name();
    let total = terms.add(&parts.iter().filter(|part| part.1.name() == weight).map(|part| part.0).collect::<Vec<_>>());
    let at = |step: i64| {
        let value = |symbol: Term<'_>| {
            terms.div(terms.int(if symbol.name() == weight { step } else { STEPS_PER_UNIT }), terms.int(STEPS_PER_UNIT))
        };
        let closed = terms.map(total, &mut |part, _| match part.view() {
            (Op::Symbol, _) => Some(value(part)),
            (Op::Apply, &[head, ..]) if head.role() == Some(Role::Subscripted) => Some(value(head)),
            _ => None,
        });
        refute::estimate_value(terms, &[], closed).map_or(f64::NAN, |estimate| estimate.value)
    };
    Some((-3 * STEPS_PER_UNIT..=3 * STEPS_PER_UNIT).map(at).collect())
}

/// `values` are evenly spaced about zero, and none is negative.
fn render_curve(values: &[f64], name: &str, caption: &str) -> String {
    let finite = || values.iter().enumerate().filter(|(_, value)| value.is_finite());
    let top = finite().map(|(_, &value)| value).fold(f64::MIN_POSITIVE, f64::max);
    let step = WIDTH / (values.len() - 1) as f64;
    let points: String =
        finite().map(|(at, value)| format!("{:.1},{:.1} ", at as f64 * step, HEIGHT * (1.0 - value / top))).collect();
    format!(
        "<figure><svg viewBox=\"-2 -4 204 110\" role=\"img\" aria-label=\"The {name} along one weight\">\
         <path class=\"axis\" d=\"M0 {HEIGHT}H{WIDTH}M100 0V{HEIGHT}\"/><text x=\"100\" y=\"103\">0</text>\
         <polyline class=\"{name}\" points=\"{points}\"/></svg><figcaption>{caption}</figcaption></figure>"
    )
}
