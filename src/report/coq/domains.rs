//! Optimisers, `∝` and `+ const` range over the points where they are defined. A theorem must name those points.

use crate::kernel::collect_conditions;
use crate::rewrite;
use crate::term::{Op, Problem, Term, TermArena};

/// The problem with each such domain narrowed by the conditions that don't hold all over it.
pub fn make_domains_explicit<'a>(terms: &'a TermArena<'a>, problem: &Problem<'a>) -> Problem<'a> {
    let holds = |claim| rewrite::prove(terms, &Problem { facts: problem.facts.clone(), claim }).is_ok();
    let claim = terms.map(problem.claim, &mut |part, _| {
        let ranges = matches!(part.op(), Op::ArgMax | Op::ArgMin | Op::Proportional | Op::UpToConstant);
        let first = (ranges && part.loose_depth() == 0).then(|| part.domain())?;
        let local = terms.make_local(first.name(), first.domain(), part.level());
        let is_open = |condition: &Term<'a>| {
            let everywhere = || terms.make(Op::ForAll, &[terms.close(local, *condition)]);
            condition.contains(local) && !condition.has(Op::Prob) && !holds(everywhere())
        };
        let all = part.args().iter().flat_map(|&f| collect_conditions(terms, terms.apply_lambda(f, local)));
        let open: Vec<_> = all.filter(|it| it.necessary).map(|it| it.proposition).filter(is_open).collect();
        let domain =
            (!open.is_empty()).then(|| terms.make(Op::Such, &[terms.close(local, terms.make(Op::And, &open))]))?;
        let narrowed: Vec<_> = part.args().iter().map(|f| terms.raw_lambda(f.name(), domain, f.body())).collect();
        Some(terms.rebuild(part, &narrowed))
    });
    Problem { facts: problem.facts.clone(), claim }
}
