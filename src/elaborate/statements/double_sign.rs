//! Equations with `±`: on one side it says "one of the two", and on both sides "each of the two".

use crate::elaborate::AmbiguityKind;
use crate::elaborate::elaborator::{Elaborated, Elaborator, reject};
use crate::syntax::queries;
use crate::syntax::{Kind, Link, Sign, Tree};
use crate::term::{Op, Term, TermList};

fn is_double_sign(node: &Tree) -> bool {
    matches!(node.kind, Kind::Signed(Sign::PlusMinus | Sign::MinusPlus))
}

pub fn has_double_sign(tree: &Tree) -> bool {
    queries::any(tree, &is_double_sign)
}

fn has_signed_root(tree: &Tree) -> bool {
    queries::any(tree, &|node| is_double_sign(node) && queries::any(node, &|part| part.kind == Kind::Root))
}

/// The `x` of `x_{1,2}` and `x_±`, which name both roots at once.
fn without_root_names(side: &Tree) -> &Tree {
    let (Kind::Sub, [letter, script]) = (&side.kind, &side.parts[..]) else { return side };
    let is_pair =
        matches!(&script.parts[..], [one, _, two] if queries::is_number(one, "1") && queries::is_number(two, "2"));
    if is_pair || matches!(script.name(), Some("±" | "\\pm")) { letter } else { side }
}

impl<'a> Elaborator<'a, '_> {
    pub fn with_both_signs(&mut self, link: Link<'_>) -> Elaborated<Term<'a>> {
        let Link { left, right, .. } = link;
        let is_on_both = has_double_sign(left) && has_double_sign(right);
        // The roots of an equation come in no order, but the signs of an identity must match.
        let is_crossed = is_on_both
            && has_signed_root(left)
            && has_signed_root(right)
            && self.select_alternative(AmbiguityKind::RootOrder);
        let mut both = TermList::new();
        for lower in [false, true] {
            self.lower_sign = Some(lower);
            both.push(if is_crossed {
                let left = self.value(left)?;
                self.lower_sign = Some(!lower);
                self.value(right).and_then(|right| self.make_comparison(Op::Eq, [left, right]))?
            } else {
                self.elaborate_link(Link { left: without_root_names(left), ..link })?
            });
        }
        self.lower_sign = None;
        if !is_on_both && both.iter().all(|equation| !equation.has(Op::Symbol)) && !self.is_literal() {
            return reject("this number has one value, and `±` gives two", left);
        }
        Ok(self.make(if is_on_both { Op::And } else { Op::Or }, &both))
    }
}
