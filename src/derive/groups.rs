//! A prior on a family of vectors `w_g`, as the prior of the matrix that has them as rows.

use crate::conventions::Convention;
use crate::solve::Context;
use crate::syntax::{self, Bracket, Kind, Relation, Tree, queries};
use crate::term::Op;

/// For `p(w_g) ∝ f(‖w_g‖₂)`, declares the matrix `w` and returns its density: the product of those of its rows.
pub fn expand_group_prior(context: &mut Context<'_>, text: &str) -> Option<String> {
    let tree = syntax::parse_statement(text);
    let (left, Relation::Proportional, right) = queries::single_link(&tree)? else { return None };
    let [_, arguments] = queries::list_factors(left) else { return None };
    let [subject @ Tree { kind: Kind::Sub, parts, .. }] = &arguments.parts[..] else { return None };
    let (name, group) = (parts[0].name()?, parts[1].name().filter(|index| Convention::GroupIndex.contains(index))?);
    let is_norm = |node: &Tree| {
        matches!(node.kind, Kind::Group(Bracket::DoubleBar, _)) && matches!(&node.parts[..], [only] if only == subject)
    };
    let (mut spans, mut use_count, mut has_other_order) = (Vec::new(), 0, false);
    right.walk(&mut |node| {
        use_count += usize::from(queries::is_named(node, name));
        let has_order = node.kind == Kind::Sub && is_norm(&node.parts[0]);
        has_other_order |= has_order && queries::to_latex(&node.parts[1]) != "2";
        if (has_order || is_norm(node)) && spans.last().is_none_or(|last: &syntax::Span| last.end <= node.span.start) {
            spans.push(node.span);
        }
    });
    (!spans.is_empty() && spans.len() == use_count && !has_other_order).then_some(())?;
    context.declare_shape(name, &[Convention::GroupCount.get_names(), Convention::GroupSize.get_names()]);
    let matrix =
        context.read_expression(name).ok().filter(|matrix| matrix.op() == Op::Symbol && !matrix.shape().is_column())?;
    let [rows, columns] = [context.terms.rows(matrix), context.terms.columns(matrix)].map(crate::print::latex);
    let entry = if group == "j" { "k" } else { "j" };
    let norm = format!(r"\left(\sqrt{{\sum_{{{entry}=1}}^{{{columns}}} {name}_{{{group},{entry}}}^2}}\right)");
    let (mut density, mut position) = (String::new(), right.span.start);
    for span in spans {
        density += &format!("{}{norm}", text.get(position..span.start)?);
        position = span.end;
    }
    density += text.get(position..right.span.end)?;
    Some(format!(r"p({name}) \propto \prod_{{{group}=1}}^{{{rows}}} \left({density}\right)"))
}
