//! The productions of `grammar/formula.ebnf` from `formula` down to `side`, and recovery from errors.

use super::expression::{
    Parsed, SyntaxError, describe_unexpected, fail, join_parts, make_missing, parse_nested, sum, token,
};
use super::token::{Class, Tokens};
use super::{Bracket, Kind, Qualifier, Relation, Separator, Span, Tree};
use nom::branch::alt;
use nom::combinator::opt;
use nom::multi::many0;
use nom::sequence::preceded;
use nom::{Err, Input, Parser};

const COMMA: Class = Class::Separator(Separator::Comma);
const LIST: Kind = Kind::Group(Bracket::Invisible, Bracket::Invisible);

pub(super) fn formula(mut input: Tokens<'_>) -> Vec<Tree> {
    let mut statements: Vec<Tree> = Vec::new();
    while let Some(class) = input.class(0) {
        if matches!(
            class,
            Class::Break | Class::Separator(_) | Class::And | Class::Otherwise | Class::Qualifier(Qualifier::Where)
        ) {
            input = input.take_from(1);
            continue;
        }
        let tree;
        (input, tree) = match statement(input) {
            Ok((rest, tree)) if rest.input_len() < input.input_len() => (rest, tree),
            Ok((rest, _)) => {
                recover_from_error(input, SyntaxError(Some(Box::new(describe_unexpected(rest, "a statement")))))
            }
            Err(Err::Error(error) | Err::Failure(error)) => recover_from_error(input, error),
            Err(Err::Incomplete(_)) => recover_from_error(input, SyntaxError(None)),
        };
        for tree in if tree.kind == Kind::And { tree.parts } else { vec![tree] } {
            match statements.pop_if(|last| is_range(&tree) && !is_range(last) && count_qualifiers(last) < 8) {
                Some(last) => statements.push(join_parts(Kind::Qualified(Qualifier::For), vec![last, tree])),
                None => statements.push(tree),
            }
        }
    }
    statements
}

fn count_qualifiers(tree: &Tree) -> usize {
    if let Kind::Qualified(_) = tree.kind { 1 + count_qualifiers(&tree.parts[0]) } else { 0 }
}

/// `i = 1, ..., n`
fn is_range(tree: &Tree) -> bool {
    tree.links().any(|link| {
        link.relation == Relation::Equal
            && link.right.kind == LIST
            && link.right.parts.iter().any(|item| item.kind == Kind::Dots)
    })
}

/// Skips to where the next side starts, and makes what was skipped an error node.
fn recover_from_error(input: Tokens<'_>, error: SyntaxError) -> (Tokens<'_>, Tree) {
    let source_message = error.0.unwrap_or_else(|| Box::new(describe_unexpected(input, "an expression")));
    let mut depth = 0;
    let length = input.rest.iter().enumerate().position(|(index, token)| {
        depth += token.class.get_depth_change();
        let is_past = index > 0 && token.span.start > source_message.span.start
            || token.span.start == source_message.span.start
                && index > 0
                && !source_message.message.starts_with("stray");
        token.class == Class::Break && index > 0
            || is_past && matches!(token.class, Class::Relation(_)) && (depth <= 0 || token.leads_row)
    });
    let rest = input.take_from(length.unwrap_or(input.input_len()));
    let span = Span { start: input.current_span().start, end: rest.position.max(input.current_span().start) };
    (rest, Tree::leaf(Kind::Error(source_message), span))
}

pub(super) fn statement(input: Tokens<'_>) -> Parsed<'_> {
    // `if(test, a, b)` is a call.
    let is_call = input.class(1) == Some(Class::Open(Bracket::Round));
    if let Some(Class::Qualifier(qualifier)) = input.class(0)
        && (qualifier == Qualifier::For || qualifier == Qualifier::If && input.outermost && !is_call)
    {
        return parse_nested(input.take_from(1), input.outermost, |input| quantified(input, qualifier));
    }
    let (mut input, mut tree) = implication(input)?;
    while let Some(Class::Qualifier(qualifier)) = input.class(0) {
        if count_qualifiers(&tree) == 8 {
            return fail("this statement has too many clauses", input.current_span());
        }
        let condition;
        (input, condition) = implication(input.take_from(1))?;
        tree = join_parts(Kind::Qualified(qualifier), vec![tree, condition]);
    }
    Ok((input, tree))
}

/// What follows a leading `∀` or "if": `x, y in S: statement`.
fn quantified(input: Tokens<'_>, qualifier: Qualifier) -> Parsed<'_> {
    let is_end = |class| matches!(class, Class::Separator(Separator::Colon) | Class::Break);
    let has_colon = input.rest.iter().take(40).any(|token| is_end(token.class));
    let (rest, condition) =
        if has_colon && input.outermost { conjunction(input)? } else { parse_nested(input, false, chain)? };
    let ends = rest.class(0).is_some_and(|class| is_end(class) || class == COMMA);
    let (rest, body) = statement(rest.take_from(usize::from(ends)))?;
    Ok((rest, join_parts(Kind::Qualified(qualifier), vec![body, condition])))
}

/// Operands with relations between them, of which the first or last may be missing.
fn related<'t>(
    mut input: Tokens<'t>,
    connective: bool,
    operand: impl Fn(Tokens<'t>, bool) -> Parsed<'t>,
) -> Parsed<'t> {
    let relation = |input: Tokens<'_>| match input.class(0) {
        Some(Class::Relation(relation)) if relation.is_connective() == connective => Some(relation),
        _ => None,
    };
    let first;
    (input, first) = if relation(input).is_some() { (input, make_missing(input)) } else { operand(input, true)? };
    if relation(input).is_none() {
        return Ok((input, first));
    }
    let span = if first.is_missing() { input.current_span() } else { first.span };
    let mut parts = vec![first];
    while let Some(relation) = relation(input) {
        parts.push(Tree::leaf(Kind::Relation(relation), input.current_span()));
        input = input.take_from(1);
        let next;
        (input, next) = match input.class(0) {
            None | Some(Class::Break) => (input, make_missing(input)),
            _ => operand(input, false)?,
        };
        parts.push(next);
    }
    Ok((input, Tree::node(Kind::Chain, span, parts)))
}

fn implication(input: Tokens<'_>) -> Parsed<'_> {
    related(input, true, |input, _| disjunction(input))
}

fn gather_operands(kind: Kind, first: Tree, mut more: Vec<Tree>) -> Tree {
    if more.is_empty() {
        return first;
    }
    more.insert(0, first);
    join_parts(kind, more)
}

fn disjunction(input: Tokens<'_>) -> Parsed<'_> {
    let (input, first) = conjunction(input)?;
    if input.class(0) != Some(Class::Or) {
        return Ok((input, first));
    }
    many0(preceded(token(Class::Or), conjunction))
        .parse(input)
        .map(|(rest, more)| (rest, gather_operands(Kind::Or, first, more)))
}

fn conjunction(input: Tokens<'_>) -> Parsed<'_> {
    let (input, first) = negation(input)?;
    if !matches!(input.class(0), Some(Class::And | COMMA)) {
        return Ok((input, first));
    }
    let comma = token(if input.outermost { COMMA } else { Class::And });
    many0(preceded(alt((token(Class::And), comma)), negation))
        .parse(input)
        .map(|(rest, more)| (rest, gather_operands(Kind::And, first, more)))
}

/// What follows `∃`. Outside brackets the statement about the witness is the next one.
fn existential(input: Tokens<'_>, sign: Span) -> Parsed<'_> {
    let (rest, witness) = parse_nested(input, false, related_sums)?;
    let has_body = matches!(rest.class(0), Some(Class::Separator(_) | Class::SubjectTo));
    if !has_body || input.outermost {
        let rest = rest.take_from(usize::from(rest.class(0) == Some(Class::SubjectTo)));
        return Ok((rest, Tree::node(Kind::Exists, sign, vec![witness])));
    }
    let (rest, body) = parse_nested(rest.take_from(1), false, statement)?;
    Ok((rest, Tree::node(Kind::Exists, sign, vec![witness, body])))
}

fn related_sums(input: Tokens<'_>) -> Parsed<'_> {
    related(input, false, |input, _| sum(input))
}

fn negation(input: Tokens<'_>) -> Parsed<'_> {
    if input.class(0) == Some(Class::Exists) {
        return existential(input.take_from(1), input.current_span());
    }
    match opt(token(Class::Not)).parse(input)? {
        (rest, Some(not)) => parse_nested(rest, input.outermost, negation)
            .map(|(rest, inner)| (rest, Tree::node(Kind::Not, not.span, vec![inner]))),
        _ => chain(input),
    }
}

fn chain(input: Tokens<'_>) -> Parsed<'_> {
    if let [property, ..] = input.rest
        && property.class == Class::Property
    {
        return Ok((input.take_from(1), Tree::leaf(Kind::Property(property.text.clone()), property.span)));
    }
    let (input, subject) = related(input, false, recovering_side)?;
    if input.class(0) != Some(Class::Property) {
        return Ok((input, subject));
    }
    let (input, properties) = many0(token(Class::Property)).parse(input)?;
    let Some(last) = properties.last() else { return Ok((input, subject)) };
    let (input, subject) =
        if last.text == "iid" { iid_distribution(input, subject, last.span)? } else { (input, subject) };
    let (input, variable) = opt(preceded(token(Class::Relation(Relation::In)), sum)).parse(input)?;
    // `A in R^{n x n} symmetric` says two things.
    let named = subject.links().next().map_or(&subject, |link| link.left);
    let said = properties.iter().take(4).map(|property| {
        Tree::node(
            Kind::Property(property.text.clone()),
            last.span,
            [named.clone()].into_iter().chain(variable.clone()).collect(),
        )
    });
    let said = (subject.kind == Kind::Chain).then(|| subject.clone()).into_iter().chain(said).collect();
    Ok((input, join_parts(Kind::And, said)))
}

/// The distribution after `iid`, if there is one, as `subject ~ distribution`.
fn iid_distribution(input: Tokens<'_>, subject: Tree, iid_span: Span) -> Parsed<'_> {
    let rest = input.take_from(usize::from(input.class(0) == Some(Class::Relation(Relation::Follows))));
    if subject.kind == Kind::Chain || !matches!(rest.class(0), Some(Class::Word | Class::Letter | Class::Function)) {
        return Ok((input, subject));
    }
    let (rest, distribution) = sum(rest)?;
    Ok((
        rest,
        join_parts(Kind::Chain, vec![subject, Tree::leaf(Kind::Relation(Relation::Follows), iid_span), distribution]),
    ))
}

fn recovering_side(input: Tokens<'_>, is_first: bool) -> Parsed<'_> {
    if !input.outermost {
        return constrained(input, is_first);
    }
    let may_follow = |class| {
        matches!(class, Class::Relation(_) | Class::Break | Class::Separator(_) | Class::Qualifier(_) | Class::Property)
            || matches!(class, Class::And | Class::Or | Class::Otherwise | Class::Exists)
    };
    Ok(match constrained(input, is_first) {
        Ok((rest, side)) if rest.class(0).is_none_or(may_follow) => (rest, side),
        Ok((rest, _)) => recover_from_error(
            input,
            SyntaxError(Some(Box::new(describe_unexpected(rest, "an operator or a relation")))),
        ),
        Err(Err::Error(error) | Err::Failure(error)) => recover_from_error(input, error),
        Err(Err::Incomplete(_)) => recover_from_error(input, SyntaxError(None)),
    })
}

/// A side with its `s.t.` clause. Each constraint has one relation, or two inequalities.
fn constrained(input: Tokens<'_>, is_first: bool) -> Parsed<'_> {
    let (mut input, side) = side(input, is_first)?;
    if input.class(0) != Some(Class::SubjectTo) {
        return Ok((input, side));
    }
    let mut parts = vec![side];
    while matches!(input.class(0), Some(Class::SubjectTo | Class::And | Class::Break | COMMA)) {
        let (mut rest, left) = sum(input.take_from(1))?;
        let mut constraint = vec![left];
        while let Some(Class::Relation(relation)) = rest.class(0) {
            if relation.is_connective() || constraint.len() > 1 && !relation.is_order() {
                break;
            }
            constraint.push(Tree::leaf(Kind::Relation(relation), rest.current_span()));
            let right;
            (rest, right) = self::side(rest.take_from(1), false)?;
            constraint.push(right);
        }
        let constraint = join_parts(Kind::Chain, constraint);
        match parts.len() > 1 && is_range(&constraint) && parts.last().is_some_and(|last| count_qualifiers(last) < 8) {
            true => parts.pop().into_iter().for_each(|last| {
                parts.push(join_parts(Kind::Qualified(Qualifier::For), vec![last, constraint.clone()]))
            }),
            false => parts.push(constraint),
        }
        input = rest;
    }
    Ok((input, join_parts(Kind::Constrained, parts)))
}

/// Outside brackets a side may be a list: `a, b > 0`, `y | x ~ Law`, `i = 1, ..., n`.
fn side(input: Tokens<'_>, is_first: bool) -> Parsed<'_> {
    let (mut input, first) = sum(input)?;
    if !input.outermost {
        return Ok((input, first));
    }
    let mut more: Vec<Tree> = Vec::new();
    while let Some(Class::Separator(separator @ (Separator::Comma | Separator::Bar))) = input.class(0) {
        let after_dots = more.last().is_some_and(|last| last.kind == Kind::Dots);
        if separator == Separator::Comma && !is_first && !after_dots && starts_statement(input.take_from(1)) {
            break;
        }
        more.push(Tree::leaf(Kind::Separator(separator), input.current_span()));
        let mut item;
        (input, item) = sum(input.take_from(1))?;
        // The condition of `X | Y = y ~ Law`
        if separator == Separator::Bar
            && input.class(0) == Some(Class::Relation(Relation::Equal))
            && let Ok((rest, value)) = sum(input.take_from(1))
            && rest.class(0) == Some(Class::Relation(Relation::Follows))
        {
            item = join_parts(
                Kind::Chain,
                vec![item, Tree::leaf(Kind::Relation(Relation::Equal), input.current_span()), value],
            );
            input = rest;
        }
        more.push(item);
    }
    Ok((input, gather_operands(LIST, first, more)))
}

/// Whether a relation comes before any dots or the end of the statement.
fn starts_statement(input: Tokens<'_>) -> bool {
    let mut depth = 0;
    for token in input.rest.iter().take(400) {
        depth += token.class.get_depth_change();
        match token.class {
            _ if depth > 0 => {}
            Class::Relation(relation) => return !relation.is_connective(),
            Class::Property | Class::Not | Class::Exists => return true,
            Class::Dots | Class::Break | Class::And | Class::Or | Class::Qualifier(_) => break,
            _ => {}
        }
    }
    false
}
