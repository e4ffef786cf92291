//! Questions about a tree that need no context.

use crate::syntax::{BigOperator, Bracket, Kind, Operator, Relation, Separator, Sign, Span, Tree};
use smallvec::SmallVec;

/// Above it, `d^n` is a power of the variable `d`.
pub const MAX_DERIVATIVE_ORDER: usize = 99;

pub type Trees<'t> = SmallVec<&'t Tree, 4>;

pub const ROUND: Kind = Kind::Group(Bracket::Round, Bracket::Round);
pub const SQUARE: Kind = Kind::Group(Bracket::Square, Bracket::Square);
pub const CURLY: Kind = Kind::Group(Bracket::Curly, Bracket::Curly);
pub const INVISIBLE: Kind = Kind::Group(Bracket::Invisible, Bracket::Invisible);

pub fn make_letter(name: &str, span: Span) -> Tree {
    Tree::leaf(Kind::Letter(name.to_owned().into()), span)
}

/// Several trees as one node, or the only one.
pub fn join_trees(kind: Kind, mut parts: Vec<Tree>) -> Tree {
    match &parts[..] {
        [_] => parts.remove(0),
        _ => Tree::node(kind, parts.first().map_or_else(Span::default, |first| first.span), parts),
    }
}

pub fn list_factors(tree: &Tree) -> &[Tree] {
    if tree.kind == Kind::Product { &tree.parts } else { std::slice::from_ref(tree) }
}

pub fn is_named(tree: &Tree, name: &str) -> bool {
    tree.name() == Some(name)
}

pub fn is_number(tree: &Tree, digits: &str) -> bool {
    matches!(&tree.kind, Kind::Number(text) if text == digits)
}

pub fn strip_minus(tree: &Tree) -> Option<&Tree> {
    (tree.kind == Kind::Signed(Sign::Minus)).then(|| &tree.parts[0])
}

pub fn strip_sign(tree: &Tree) -> &Tree {
    if let Kind::Signed(_) = tree.kind { strip_sign(&tree.parts[0]) } else { tree }
}

/// Without the brackets that only group.
pub fn strip_grouping(tree: &Tree) -> &Tree {
    match &tree.parts[..] {
        [only] if [ROUND, SQUARE, INVISIBLE].contains(&tree.kind) => strip_grouping(only),
        _ => tree,
    }
}

/// What scripts, primes and factorials are attached to.
pub fn strip_scripts(tree: &Tree) -> &Tree {
    match (&tree.kind, &tree.parts[..]) {
        (Kind::Sub | Kind::Sup | Kind::Prime | Kind::Factorial, [base, ..]) => strip_scripts(base),
        (&INVISIBLE, [only]) => strip_scripts(only),
        _ => tree,
    }
}

/// The `x_k` of a run `x_1, ..., x_n`, or else the tree itself.
pub fn general_term(tree: &Tree) -> &Tree {
    tree.parts.last().filter(|_| tree.kind == Kind::Dots).unwrap_or(tree)
}

/// Whether these brackets can hold the arguments of a call.
pub fn is_arguments(tree: &Tree) -> bool {
    [ROUND, SQUARE, CURLY].contains(&tree.kind) && !tree.parts.is_empty()
}

pub fn is_transpose_mark(script: &Tree) -> bool {
    matches!(script.name(), Some("T" | "\\top" | "\\mathbf{T}")) || script.kind == Kind::Word("t".into())
}

pub fn is_separator(tree: &Tree) -> bool {
    matches!(tree.kind, Kind::Separator(_))
}

pub fn has_separator(group: &Tree, separator: Separator) -> bool {
    group.parts.iter().any(|part| part.kind == Kind::Separator(separator))
}

/// The `1:t` of `x_{1:t}`.
pub fn is_slice(script: &Tree) -> bool {
    script.kind == INVISIBLE && has_separator(script, Separator::Colon)
}

pub fn list_items(parts: &[Tree]) -> Trees<'_> {
    parts.iter().filter(|part| !is_separator(part)).collect()
}

/// The parts of a list that has no brackets, or else the tree alone.
pub fn split_list(tree: &Tree) -> &[Tree] {
    if tree.kind == INVISIBLE || tree.kind == Kind::And { &tree.parts } else { std::slice::from_ref(tree) }
}

/// The items before the first bar or semicolon, and those after it.
pub fn split_conditions(parts: &[Tree]) -> (Trees<'_>, Trees<'_>) {
    let is_bar = |part: &Tree| {
        matches!(part.kind, Kind::Separator(Separator::Bar | Separator::DoubleBar | Separator::Semicolon))
    };
    let (before, after) = parts.split_at(parts.iter().position(is_bar).unwrap_or(parts.len()));
    (list_items(before), list_items(after))
}

/// The sides of a chain of one step.
pub fn single_link(tree: &Tree) -> Option<(&Tree, Relation, &Tree)> {
    tree.links().next().filter(|_| tree.parts.len() == 3).map(|link| (link.left, link.relation, link.right))
}

pub fn any(tree: &Tree, test: &impl Fn(&Tree) -> bool) -> bool {
    test(tree) || tree.parts.iter().any(|part| any(part, test))
}

pub fn mentions_name(tree: &Tree, name: &str) -> bool {
    any(tree, &|node| is_named(node, name))
}

/// Whether the letter occurs outside every operator that binds it.
pub fn is_free(tree: &Tree, name: &str) -> bool {
    match tree.kind {
        Kind::BigOperator(_) | Kind::Dots
            if list_variables(tree).iter().any(|variable| is_named(strip_scripts(variable), name)) =>
        {
            mentions_name(&tree.parts[1], name)
        }
        _ => is_named(tree, name) || tree.parts.iter().any(|part| is_free(part, name)),
    }
}

/// Whether the variable is free in the tree. `a` is no use of `a'`.
pub fn has_variable(tree: &Tree, variable: &Tree) -> bool {
    strip_scripts(variable).name().is_some_and(|name| is_free(tree, name))
        && (variable.kind != Kind::Prime || any(tree, &|node| node == variable))
}

/// What a big operator or a sequence binds, as far as its own bounds tell.
pub fn list_variables(big: &Tree) -> Trees<'_> {
    match &big.parts[..] {
        [_, _, _, variable] => Trees::from([variable]),
        [lower, ..] => collect_introduced(lower),
        _ => Trees::new(),
    }
}

/// The names that `i, j`, `i = 1`, `x in S`, `1 <= i <= n` or `j != i` introduce.
pub fn collect_introduced(lower: &Tree) -> Trees<'_> {
    let mut found = Trees::new();
    for item in split_list(lower).iter().take_while(|item| item.kind != Kind::Separator(Separator::Colon)) {
        let is_condition =
            |(_, relation, right): (&Tree, Relation, &Tree)| relation == Relation::Unequal && found.contains(&right);
        let named = match (&item.kind, &item.parts[..]) {
            // In `j = 1, i ≠ j` only `j` runs.
            _ if single_link(item).is_some_and(is_condition) => Trees::new(),
            (Kind::Chain, [_, _, middle @ .., _, _])
                if !middle.is_empty() && item.links().all(|link| link.relation.is_order()) =>
            {
                middle.iter().step_by(2).collect()
            }
            (Kind::Chain, [left, _, right, ..]) if matches!(left.kind, Kind::Number(_)) => Trees::from([right]),
            (Kind::Chain, [left, ..]) if matches!(left.kind, Kind::Group(Bracket::Round | Bracket::Invisible, _)) => {
                list_items(&left.parts)
            }
            (Kind::Chain, [left, ..]) => Trees::from([left]),
            (&ROUND, parts) => list_items(parts),
            _ => Trees::from([item]),
        };
        for name in named {
            if strip_scripts(name).name().is_some() && !found.contains(&name) {
                found.push(name);
            }
        }
    }
    found
}

pub fn is_optimiser(big: BigOperator) -> bool {
    matches!(big, BigOperator::ArgMax | BigOperator::ArgMin | BigOperator::Max | BigOperator::Min)
}

/// `d` or `∂`, with the order that its exponent gives.
pub fn differential_order(tree: &Tree) -> Option<usize> {
    match (&tree.kind, &tree.parts[..]) {
        (Kind::Sup, [base, Tree { kind: Kind::Number(order), .. }]) => {
            differential_order(base).and(order.parse().ok().filter(|order| (1..=MAX_DERIVATIVE_ORDER).contains(order)))
        }
        _ => matches!(tree.name(), Some("d" | "\\partial")).then_some(1),
    }
}

/// For `∂ f / ∂ x ∂ y`, the factors after each `∂` below.
pub fn derivative_variables(tree: &Tree) -> Option<SmallVec<&[Tree], 2>> {
    let (Kind::Fraction, [above, below]) = (&tree.kind, &tree.parts[..]) else { return None };
    let first = if above.kind == Kind::Sum { &above.parts[0] } else { above };
    // Some write `δ` for `∂`.
    if let ([mark, ..], [other, variable]) = (list_factors(first), list_factors(below))
        && is_named(mark, "\\delta")
        && is_named(other, "\\delta")
    {
        return Some(SmallVec::from([std::slice::from_ref(variable)]));
    }
    differential_order(&list_factors(first)[0])?;
    let (d, rest) = list_factors(below).split_first()?;
    differential_order(d)?;
    let variables: SmallVec<_, _> = rest.split(|factor| differential_order(factor).is_some()).collect();
    variables.iter().all(|variable: &&[Tree]| !variable.is_empty()).then_some(variables)
}

pub fn is_derivative(factor: &Tree) -> bool {
    is_named(strip_scripts(factor), "\\nabla") || derivative_variables(factor).is_some()
}

/// The letter without its font and accents: `w` for `\hat{\mathbf{w}}`.
pub fn plain_letter(name: &str) -> &str {
    if name.len() == 1 {
        return name;
    }
    name[name.bytes().rposition(|byte| byte == b'{').map_or(0, |brace| brace + 1)..].trim_end_matches('}')
}

pub fn is_capital(name: &str) -> bool {
    let letter = plain_letter(&name[..name.bytes().position(|byte| matches!(byte, b'_' | b'^')).unwrap_or(name.len())]);
    letter.trim_start_matches('\\').starts_with(|first: char| first.is_ascii_uppercase())
}

pub fn is_greek(name: &str) -> bool {
    plain_letter(name).starts_with('\\')
}

pub fn is_bold(name: &str) -> bool {
    name.len() > 4 && ["\\mathbf", "\\boldsymbol", "\\vec"].iter().any(|font| name.contains(font))
}

/// The spellings that a whole may have when its entries are spelled `name`.
pub fn list_whole_spellings(name: &str) -> [String; 3] {
    let letter = plain_letter(name);
    let bold = if is_greek(name) { "\\boldsymbol" } else { "\\mathbf" };
    let start = name.len() - name.bytes().rev().take_while(|&byte| byte == b'}').count() - letter.len();
    let dressed = |font: &str| [&name[..start], font, "{", letter, "}", &name[start + letter.len()..]].concat();
    [name.to_owned(), dressed(bold), dressed("\\vec")]
}

/// The tree as LaTeX, for use in a name.
pub fn write_latex(tree: &Tree, out: &mut String) {
    let parts = |out: &mut String| tree.parts.iter().for_each(|part| write_latex(part, out));
    let mut around = |before: &str, after: &str| {
        *out += before;
        parts(out);
        *out += after;
    };
    match &tree.kind {
        Kind::Word(word) if word.len() > 1 => {
            around(&format!("\\mathrm{{{}}}", word.replace(['\\', '{', '}', '$', '_', '^', ';'], "")), "")
        }
        Kind::Number(text) | Kind::Letter(text) | Kind::Word(text) => {
            let command = out.trim_end_matches(|letter: char| letter.is_ascii_alphabetic());
            let follows_command =
                command.ends_with('\\') && text.starts_with(|first: char| first.is_ascii_alphabetic());
            *out += if follows_command { " " } else { "" };
            *out += text;
        }
        Kind::Sub | Kind::Sup | Kind::Fraction => {
            write_latex(&tree.parts[0], out);
            *out += if tree.kind == Kind::Sub {
                "_{"
            } else if tree.kind == Kind::Sup {
                "^{"
            } else {
                "/{"
            };
            write_latex(&tree.parts[1], out);
            *out += "}";
        }
        Kind::Signed(sign) => around(if *sign == Sign::Plus { "+" } else { "-" }, ""),
        Kind::Prime => around("", "'"),
        Kind::Accent(accent) => around(&format!("{accent}{{"), "}"),
        Kind::Group(Bracket::Invisible, _) | Kind::Sum | Kind::Product | Kind::Chain | Kind::Missing => around("", ""),
        Kind::Group(Bracket::Bar, _) => around("|", "|"),
        Kind::Group(Bracket::Curly, _) => around("\\{", "\\}"),
        Kind::Group(open, close) => {
            around(if *open == Bracket::Square { "[" } else { "(" }, if *close == Bracket::Square { "]" } else { ")" })
        }
        Kind::Dots => around("\\ldots ", ""),
        Kind::Relation(Relation::Greater) => around(">", ""),
        Kind::Relation(Relation::AtMost) => around("\\le ", ""),
        Kind::Relation(Relation::AtLeast) => around("\\ge ", ""),
        Kind::Relation(Relation::Unequal) => around("\\ne ", ""),
        Kind::Relation(Relation::Tends) => around("\\to ", ""),
        Kind::Relation(Relation::Assigned) => around("\\leftarrow ", ""),
        Kind::Relation(Relation::In) => around("\\in ", ""),
        Kind::Relation(Relation::Follows) => around("\\sim ", ""),
        Kind::Operator(Operator::Without) => around("\\setminus ", ""),
        Kind::Operator(Operator::Union) => around("\\cup ", ""),
        Kind::Operator(Operator::Intersection) => around("\\cap ", ""),
        Kind::Separator(Separator::Bar | Separator::DoubleBar) => around("|", ""),
        Kind::Separator(Separator::Colon) => around(":", ""),
        Kind::Separator(_) => around(",", ""),
        Kind::Operator(Operator::Divide) => around("/", ""),
        Kind::Operator(Operator::Times | Operator::Cross) => around("\\cdot ", ""),
        Kind::Relation(Relation::Equal) => around("=", ""),
        Kind::Relation(Relation::Less) => around("<", ""),
        Kind::Infinity => around("\\infty", ""),
        Kind::Factorial => around("", "!"),
        Kind::Root => around("\\sqrt{", "}"),
        other => {
            // The commands of the table keep two kinds apart, and a reader knows them.
            *out += super::table::get_spelling(other);
            *out += " ";
            if !tree.parts.is_empty() {
                *out += "(";
                tree.parts.iter().filter(|part| !part.is_missing()).enumerate().for_each(|(index, part)| {
                    *out += if index > 0 { "," } else { "" };
                    write_latex(part, out);
                });
                *out += ")";
            }
        }
    }
}

pub fn to_latex(tree: &Tree) -> String {
    let mut text = String::new();
    write_latex(tree, &mut text);
    text
}
