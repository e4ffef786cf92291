//! A claim as two sides that can be rewritten, under whatever binds them.

use super::simplify_display;
use crate::print;
use crate::term::{Op, Term, TermArena};

#[derive(Clone)]
pub struct Sides<'a> {
    pub ends: [Term<'a>; 2],
    pub relation: Op,
    /// The variables of the quantifiers around the claim, outermost first.
    quantified: Vec<Term<'a>>,
    /// The variable of `∝` or `+ C`.
    variable: Option<Term<'a>>,
}

/// A relation in Unicode and in LaTeX.
pub fn spell_relation(relation: Op) -> Option<[&'static str; 2]> {
    Some(match relation {
        Op::Eq => ["=", "="],
        Op::Ne => ["≠", r"\ne"],
        Op::Lt => ["<", "<"],
        Op::Le => ["≤", r"\le"],
        Op::Gt => [">", ">"],
        Op::Ge => ["≥", r"\ge"],
        Op::Proportional => ["∝", r"\propto"],
        Op::UpToConstant => ["= const +", r"= \text{const} +"],
        Op::Implies => ["⟹", r"\implies"],
        Op::Iff => ["⟺", r"\iff"],
        _ => return None,
    })
}

/// Whether two terms differ only in their order and in what [`neat`] removes.
pub fn look_alike<'a>(terms: &'a TermArena<'a>, a: Term<'a>, b: Term<'a>) -> bool {
    print::order_for_display(terms, simplify_display(terms, a))
        == print::order_for_display(terms, simplify_display(terms, b))
}

impl<'a> Sides<'a> {
    pub fn of(terms: &TermArena<'a>, mut claim: Term<'a>) -> Option<Self> {
        let mut quantified = Vec::new();
        while let (Op::ForAll, &[each]) = claim.view() {
            let (local, body) = terms.open(each);
            quantified.push(local);
            claim = body;
        }
        let (relation, &[left, right]) = claim.view() else { return None };
        spell_relation(relation)?;
        let variable = (left.op() == Op::Lambda).then(|| terms.make_local(left.name(), left.domain(), claim.level()));
        let ends = [left, right].map(|side| variable.map_or(side, |variable| terms.apply_lambda(side, variable)));
        Some(Sides { ends, relation, quantified, variable })
    }

    /// The relation between two forms of one side.
    pub fn get_equivalence(&self) -> Op {
        if self.ends[0].op().is_proposition() { Op::Iff } else { Op::Eq }
    }

    pub fn build_claim(&self, terms: &TermArena<'a>) -> Term<'a> {
        let ends = self.ends.map(|end| self.variable.map_or(end, |variable| terms.close(variable, end)));
        for_all(terms, self.quantified.iter(), terms.make(self.relation, &ends))
    }

    /// If both sides are the same optimiser over the same set, that their objectives are equal.
    pub fn strip_optimisers(&self, terms: &TermArena<'a>) -> Option<Self> {
        let [left, right] = self.ends;
        let is_alike = left.op().is_optimiser() && left.op() == right.op() && self.variable.is_none();
        (is_alike && left.domain().domain() == right.domain().domain()).then_some(())?;
        let local = terms.make_local(left.domain().name(), left.domain().domain(), self.build_claim(terms).level());
        let quantified = self.quantified.iter().copied().chain([local]).collect();
        Some(Sides { ends: self.ends.map(|end| terms.apply_lambda(end.domain(), local)), quantified, ..*self })
    }

    /// What a reader compares: the claim, less the terms that both sides have.
    pub fn find_differences(&self, terms: &TermArena<'a>) -> Vec<Term<'a>> {
        let [left, right] = self.strip_optimisers(terms).map_or(self.ends, |inner| inner.ends);
        if self.relation != Op::Eq {
            return vec![self.build_claim(terms)];
        }
        let own = |side: Term<'a>, other: Term<'a>| -> Vec<_> {
            side.parts(Op::Add).iter().copied().filter(|part| !other.parts(Op::Add).contains(part)).collect()
        };
        [own(left, right), own(right, left)].concat()
    }

    /// That two forms of one side are the same.
    pub fn build_link(&self, terms: &TermArena<'a>, old: Term<'a>, new: Term<'a>) -> Term<'a> {
        for_all(terms, self.quantified.iter().chain(&self.variable), terms.make(self.get_equivalence(), &[old, new]))
    }
}

fn for_all<'l, 'a: 'l>(
    terms: &TermArena<'a>,
    locals: impl DoubleEndedIterator<Item = &'l Term<'a>>,
    body: Term<'a>,
) -> Term<'a> {
    locals.rev().fold(body, |body, &local| terms.make(Op::ForAll, &[terms.close(local, body)]))
}
