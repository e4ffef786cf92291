//! The productions of `grammar/formula.ebnf` from `sum` down.

use super::braces::{is_loose_base, loose_factor, unseen_braces};
use super::limits::{DIGITS, NESTING};
use super::statement::statement;
use super::token::{Class, TIGHT_COMMA, Token, Tokens};
use super::{BigOperator, Bracket, Cause, Kind, Operator, Qualifier, Separator, Sign, SourceMessage, Span, Tree};
use nom::combinator::opt;
use nom::error::{ErrorKind, ParseError};
use nom::multi::many0;
use nom::sequence::preceded;
use nom::{Err, IResult, Input, Parser};

/// A recoverable error has no notice, so that trying an option costs nothing.
pub(super) struct SyntaxError(pub Option<Box<SourceMessage>>);

impl ParseError<Tokens<'_>> for SyntaxError {
    fn from_error_kind(_: Tokens<'_>, _: ErrorKind) -> Self {
        SyntaxError(None)
    }

    fn append(_: Tokens<'_>, _: ErrorKind, other: Self) -> Self {
        other
    }
}

pub(super) type Parsed<'t, T = Tree> = IResult<Tokens<'t>, T, SyntaxError>;

pub(super) fn fail<'t, T>(message: impl Into<String>, span: Span) -> Parsed<'t, T> {
    Err(Err::Failure(SyntaxError(Some(Box::new(SourceMessage::new(message, span))))))
}

/// Why the next token does not fit, where `expected` would.
pub(super) fn describe_unexpected(input: Tokens<'_>, expected: &str) -> SourceMessage {
    let Some(token) = input.rest.first().filter(|token| token.class != Class::Break) else {
        let end = Span { start: input.position, end: input.position };
        return SourceMessage::new(format!("expected {expected}, but the formula ends here"), end);
    };
    let text = token.text.replace('_', if token.text.len() > 1 { " " } else { "_" });
    match token.class {
        Class::Unknown if text.starts_with('\\') => {
            let source_message = SourceMessage::new(format!("unknown macro `{text}`"), token.span);
            SourceMessage { cause: Cause::UnknownMacro(text), ..source_message }
        }
        Class::Unsupported => SourceMessage::unsupported(format!("{} is not understood", token.text), token.span),
        Class::Sub | Class::Sup if expected == "an expression" => {
            SourceMessage::unsupported("a script with nothing before it is not understood", token.span)
        }
        Class::Unknown if text == "{" => SourceMessage::new("this `{` is never closed", token.span),
        Class::Unknown => SourceMessage::new(format!("unexpected `{}`", text.escape_debug()), token.span),
        _ => SourceMessage::new(format!("expected {expected}, found `{text}`"), token.span),
    }
}

pub(super) fn fail_expecting<'t, T>(input: Tokens<'t>, wanted: &str) -> Parsed<'t, T> {
    Err(Err::Failure(SyntaxError(Some(Box::new(describe_unexpected(input, wanted))))))
}

pub(super) fn token<'t>(class: Class) -> impl Fn(Tokens<'t>) -> Parsed<'t, &'t Token> {
    move |input| match input.rest.first() {
        Some(first) if first.class == class => Ok((input.take_from(1), first)),
        _ => Err(Err::Error(SyntaxError(None))),
    }
}

/// Runs `parser` one level deeper.
pub(super) fn parse_nested<'t, T>(
    input: Tokens<'t>,
    outermost: bool,
    parser: impl FnOnce(Tokens<'t>) -> Parsed<'t, T>,
) -> Parsed<'t, T> {
    if input.depth >= NESTING {
        return fail(format!("the formula is nested more than {NESTING} deep"), input.current_span());
    }
    let (rest, value) = parser(Tokens { depth: input.depth + 1, outermost, ..input })?;
    Ok((Tokens { depth: input.depth, outermost: input.outermost, ..rest }, value))
}

pub(super) fn join_parts(kind: Kind, mut parts: Vec<Tree>) -> Tree {
    match &parts[..] {
        [_] => parts.remove(0),
        _ => Tree::node(kind, parts.first().map_or_else(Span::default, |first| first.span), parts),
    }
}

/// With room for most sums and products.
fn list_from(first: Tree) -> Vec<Tree> {
    let mut list = Vec::with_capacity(4);
    list.push(first);
    list
}

pub(super) fn make_missing(input: Tokens<'_>) -> Tree {
    Tree::leaf(Kind::Missing, Span { start: input.current_span().start, end: input.current_span().start })
}

pub(super) fn sum(input: Tokens<'_>) -> Parsed<'_> {
    let (mut input, first) = term(input)?;
    if !matches!(input.class(0), Some(Class::Sign(_))) {
        return Ok((input, first));
    }
    let mut terms = list_from(first);
    while let Some(Class::Sign(_)) = input.class(0) {
        let next;
        (input, next) = term(input)?;
        terms.push(next);
    }
    Ok((input, join_parts(Kind::Sum, terms)))
}

fn term(input: Tokens<'_>) -> Parsed<'_> {
    signed(input, product)
}

fn signed<'t>(input: Tokens<'t>, operand: fn(Tokens<'t>) -> Parsed<'t>) -> Parsed<'t> {
    let Some(Class::Sign(sign)) = input.class(0) else { return operand(input) };
    let (rest, inner) = parse_nested(input.take_from(1), input.outermost, |input| signed(input, operand))?;
    if sign != Sign::Plus && inner.in_braces().is_some_and(|inside| inside.kind == Kind::Sum) {
        return unseen_braces(&inner);
    }
    Ok((rest, Tree::node(Kind::Signed(sign), input.current_span(), vec![inner])))
}

fn starts_factor(input: Tokens<'_>) -> bool {
    input.class(0).is_some_and(Class::starts_operand)
}

fn product(input: Tokens<'_>) -> Parsed<'_> {
    factors(input, false)
}

/// A signed operand ends at the next `exp`, as in `\exp -a \exp -b`, but not in `\exp -t \log x`.
fn factors(input: Tokens<'_>, is_operand: bool) -> Parsed<'_> {
    let mut after_function = input.class(0) == Some(Class::Function);
    let (mut input, first) = factor(input)?;
    if !after_function && !starts_factor(input) && !matches!(input.class(0), Some(Class::Operator(_) | Class::Evaluate))
    {
        return Ok((input, first));
    }
    let (mut factors, mut evaluations) = (list_from(first), 0);
    while let Some(class) = input.class(0) {
        let next;
        (input, next) = match class {
            // `f(x) \cdot dx`
            Class::Operator(Operator::Times | Operator::Cross) if input.class(1) == Some(Class::Differential) => {
                input = input.take_from(1);
                break;
            }
            Class::Operator(operator) => {
                factors.push(Tree::leaf(Kind::Operator(operator), input.current_span()));
                input = input.take_from(1);
                after_function = input.class(0) == Some(Class::Function);
                let next;
                (input, next) = signed(input, factor)?;
                factors.push(next);
                continue;
            }
            Class::Function if is_operand && !after_function && primary(input)?.1.name() == Some("exp") => break,
            Class::Sign(_) if after_function => signed(input, |input| self::factors(input, true))?,
            Class::Evaluate if evaluations < 2 => {
                evaluations += 1;
                let marked = matches!(factors.last(), Some(Tree { kind: Kind::Group(Bracket::Invisible, _), .. }));
                let body = join_parts(Kind::Product, factors.split_off(if marked { factors.len() - 1 } else { 0 }));
                let (rest, [lower, upper]) = bounds(input.take_from(1))?;
                (rest, Tree::node(Kind::Evaluated, input.current_span(), vec![body, lower, upper]))
            }
            Class::Digit if matches!(factors.last(), Some(Tree { kind: Kind::Number(_), .. })) => {
                return fail("two numbers side by side: put an operator between them", input.current_span());
            }
            _ if class.starts_operand() => factor(input)?,
            _ => break,
        };
        after_function = class == Class::Function;
        factors.push(next);
    }
    match loose_factor(&factors) {
        Some(group) => unseen_braces(group),
        None => Ok((input, join_parts(Kind::Product, factors))),
    }
}

/// A primary with its scripts, primes and factorials.
pub(super) fn factor(input: Tokens<'_>) -> Parsed<'_> {
    let (mut input, mut tree) = primary(input)?;
    let is_mark = |mark: &&Token| matches!(mark.class, Class::Prime | Class::Factorial | Class::Sup | Class::Sub);
    for _ in 0..8 {
        let Some(mark) = input.rest.first().filter(is_mark) else { break };
        let rest = input.take_from(1);
        (input, tree) = match mark.class {
            Class::Sup | Class::Prime | Class::Factorial if is_loose_base(&tree) => return unseen_braces(&tree),
            Class::Prime => (rest, Tree::node(Kind::Prime, mark.span, vec![tree])),
            Class::Factorial => (rest, Tree::node(Kind::Factorial, mark.span, vec![tree])),
            Class::Sup if rest.class(0) == Some(Class::Prime) => {
                (rest.take_from(1), Tree::node(Kind::Prime, rest.current_span(), vec![tree]))
            }
            Class::Sup | Class::Sub => {
                let (rest, value) = script(rest)?;
                let span = Span { start: mark.span.start, end: rest.position.max(mark.span.start) };
                (rest, attach_script(tree, mark.class, value, span))
            }
            _ => break,
        };
    }
    Ok((input, tree))
}

/// The subscript goes innermost, in whichever order the scripts are written.
fn attach_script(mut base: Tree, mark: Class, mut script: Tree, span: Span) -> Tree {
    // A font around a whole inverse also covers its exponent.
    if let (Kind::Signed(_), [one]) = (&script.kind, &mut script.parts[..])
        && one.name() == Some("\\mathbf{1}")
    {
        one.kind = Kind::Number("1".into());
    }
    if mark == Class::Sub && matches!(base.kind, Kind::Sup | Kind::Prime) && base.parts[0].kind != Kind::Sub {
        let inner = base.parts.remove(0);
        base.parts.insert(0, attach_script(inner, mark, script, span));
        return Tree::node(base.kind, base.span, base.parts);
    }
    // `x^{(i)T}` and `w^{*2}` are two superscripts.
    if let (Class::Sup, Kind::Product, [first, second]) = (mark, &script.kind, &script.parts[..])
        && (first.kind == Kind::Group(Bracket::Round, Bracket::Round)
            && first.parts.len() == 1
            && first.parts[0].parts.is_empty()
            || first.name() == Some("*"))
        && (matches!(second.name(), Some("T" | "\\top")) || matches!(second.kind, Kind::Number(_)))
    {
        return attach_script(attach_script(base, mark, first.clone(), span), mark, second.clone(), span);
    }
    Tree::node(if mark == Class::Sub { Kind::Sub } else { Kind::Sup }, span, vec![base, script])
}

fn script(input: Tokens<'_>) -> Parsed<'_> {
    match (input.rest, input.class(0)) {
        ([_, next, ..], Some(Class::Sign(Sign::Minus))) if next.class.starts_operand() => signed(input, script),
        // `x^{\odot 2}` and `V^{\otimes n}`
        ([open, sign, count, close, ..], Some(Class::Open(Bracket::Invisible)))
            if matches!(sign.class, Class::Operator(Operator::Entrywise | Operator::Kronecker | Operator::Circle))
                && matches!(count.class, Class::Digit | Class::Letter)
                && close.class == Class::Close(Bracket::Invisible)
                && let (Class::Operator(operator), Ok((_, count))) = (sign.class, primary(input.take_from(2))) =>
        {
            let parts = vec![Tree::leaf(Kind::Operator(operator), sign.span), count];
            Ok((input.take_from(4), Tree::node(Kind::Product, open.span.to(close.span), parts)))
        }
        ([sign, ..], Some(Class::Sign(_) | Class::Operator(_))) => {
            Ok((input.take_from(1), Tree::leaf(Kind::Letter(sign.text.clone()), sign.span)))
        }
        ([word, ..], Some(Class::BigOperator(_) | Class::Property | Class::Relation(_))) => {
            Ok((input.take_from(1), Tree::leaf(Kind::Word(word.text.clone()), word.span)))
        }
        _ => primary(input).map(|(rest, tree)| (rest, unwrap_group(tree, Bracket::Invisible))),
    }
}

fn unwrap_group(mut tree: Tree, bracket: Bracket) -> Tree {
    if tree.kind == Kind::Group(bracket, bracket) && tree.parts.len() == 1 { tree.parts.remove(0) } else { tree }
}

/// An argument of `\frac` and its kin, where a digit stands alone.
fn argument(input: Tokens<'_>) -> Parsed<'_> {
    match input.rest {
        [digit, ..] if digit.class == Class::Digit => {
            Ok((input.take_from(1), Tree::leaf(Kind::Number(digit.text.clone()), digit.span)))
        }
        _ => primary(input).map(|(rest, tree)| (rest, unwrap_group(tree, Bracket::Invisible))),
    }
}

fn primary(input: Tokens<'_>) -> Parsed<'_> {
    let Some(first) = input.rest.first() else { return fail_expecting(input, "an expression") };
    let rest = input.take_from(1);
    let leaf = |kind| Ok((rest, Tree::leaf(kind, first.span)));
    let (rest, mut tree) = match first.class {
        Class::Letter => return leaf(Kind::Letter(first.text.clone())),
        Class::Word | Class::Function => return leaf(Kind::Word(first.text.clone())),
        Class::Qualifier(Qualifier::If) if rest.class(0) == Some(Class::Open(Bracket::Round)) => {
            return leaf(Kind::Word("if".into()));
        }
        Class::BigOperator(BigOperator::Max | BigOperator::Min) if is_call(rest) => {
            return leaf(Kind::Word(first.text.clone()));
        }
        // `dot(x, y)`
        Class::Accent if first.span.len() < first.text.len() && is_call(rest) => {
            return leaf(Kind::Word(first.text.trim_start_matches('\\').to_owned().into()));
        }
        Class::Infinity => return leaf(Kind::Infinity),
        Class::Dots => return leaf(Kind::Dots),
        Class::Digit | Class::Point => return number(input),
        Class::Open(bracket) => parse_nested(rest, false, |rest| group(rest, bracket, first))?,
        Class::BigOperator(big) => parse_nested(rest, input.outermost, |rest| big_operator(rest, big, first))?,
        Class::ClosedIntegral => parse_nested(rest, input.outermost, |rest| integral(rest, first))?,
        Class::Fraction | Class::Binomial => {
            let (rest, (above, below)) = parse_nested(rest, false, |rest| (argument, argument).parse(rest))?;
            let kind = if first.class == Class::Fraction { Kind::Fraction } else { Kind::Binomial };
            (rest, Tree::node(kind, first.span, vec![above, below]))
        }
        Class::Root => parse_nested(rest, false, |rest| root(rest, first))?,
        Class::Accent => {
            let (rest, inner) = parse_nested(rest, false, argument)?;
            (rest, apply_accent(first, unwrap_group(inner, Bracket::Round)))
        }
        Class::BeginMatrix | Class::BeginCases => parse_nested(rest, false, |rest| super::grid::grid(rest, first))?,
        _ => return fail_expecting(input, "an expression"),
    };
    tree.span = Span { start: tree.span.start.min(first.span.start), end: tree.span.end.max(rest.position) };
    Ok((rest, tree))
}

/// Whether a bracket with commas follows, as in `max(a, b)`.
fn is_call(input: Tokens<'_>) -> bool {
    let mut depth = 0;
    let mut inside = input.rest.iter().map_while(|token| {
        depth += token.class.get_depth_change();
        (depth > 0).then_some((depth, token.class))
    });
    inside.any(|found| found == (1, Class::Separator(Separator::Comma)))
}

/// Digits, perhaps with the exponent of `1.5e-3`. `2e-1` is a difference.
fn number(input: Tokens<'_>) -> Parsed<'_> {
    let (rest, mantissa) = digits(input)?;
    let is_scientific = matches!(&mantissa.kind, Kind::Number(text) if text == "1" || text.contains('.'));
    let is_glued = |tokens: &[Token]| tokens.iter().all(|token| !token.spaced);
    let (after, exponent) = match (rest.rest, rest.class(1), rest.class(2)) {
        ([e, ..], Some(Class::Digit), _) if e.text == "e" && is_glued(&rest.rest[..2]) => digits(rest.take_from(1))?,
        ([e, ..], Some(Class::Sign(_)), Some(Class::Digit))
            if e.text == "e" && is_glued(&rest.rest[..3]) && (is_scientific || &*rest.rest[2].text > "2") =>
        {
            signed(rest.take_from(1), digits)?
        }
        _ => return Ok((rest, mantissa)),
    };
    let power = join_parts(Kind::Sup, vec![Tree::leaf(Kind::Number("10".into()), exponent.span), exponent]);
    let product = join_parts(Kind::Product, vec![mantissa, power]);
    Ok((after, Tree::node(Kind::Group(Bracket::Invisible, Bracket::Invisible), product.span, vec![product])))
}

fn digits(input: Tokens<'_>) -> Parsed<'_> {
    let is_digit =
        |at: usize| input.class(at) == Some(Class::Digit) && input.rest[at].span.start <= input.rest[at - 1].span.end;
    let has_three = |at: usize| (1..4).all(|ahead| is_digit(at + ahead)) && !is_digit(at + 4);
    let is_tight = |at: usize| input.rest[at].text == TIGHT_COMMA && is_digit(at + 1);
    let is_decimal = |at: usize| is_tight(at) && (!has_three(at) || at == 1 && input.rest[0].text == "0");
    let continues = |&at: &usize| match input.class(at) {
        Some(Class::Digit) => !input.rest[at].spaced || input.class(at - 1) == Some(Class::Separator(Separator::Comma)),
        Some(Class::Point) => !input.rest[at].spaced && input.class(at + 1) == Some(Class::Digit),
        Some(Class::Separator(Separator::Comma)) => is_tight(at),
        _ => false,
    };
    let digits = &input.rest[..1 + (1..).take_while(continues).count()];
    let span = digits[0].span.to(digits[digits.len() - 1].span);
    let text = match digits {
        [digit] => digit.text.clone(),
        _ if digits.len() > DIGITS => return fail(format!("this number has more than {DIGITS} digits"), span),
        _ => {
            let texts = digits.iter().enumerate().map(|(at, digit)| if is_decimal(at) { "." } else { &*digit.text });
            texts.filter(|text| !matches!(*text, "," | TIGHT_COMMA)).collect::<String>().into()
        }
    };
    Ok((input.take_from(digits.len()), Tree::leaf(Kind::Number(text), span)))
}

fn root<'t>(input: Tokens<'t>, sign: &Token) -> Parsed<'t> {
    let (input, degree) = match input.class(0) {
        Some(Class::Open(Bracket::Square)) => {
            primary.map(|degree| Some(unwrap_group(degree, Bracket::Square))).parse(input)?
        }
        _ => (input, None),
    };
    let (input, radicand) = if sign.span.len() == "\\sqrt".len() { argument(input)? } else { primary(input)? };
    Ok((input, Tree::node(Kind::Root, sign.span, [radicand].into_iter().chain(degree).collect())))
}

/// An accent over a letter is part of its name, also in `\hat{\beta_1}`.
fn apply_accent(accent: &Token, mut inner: Tree) -> Tree {
    match &inner.kind {
        Kind::Letter(name) => inner.kind = Kind::Letter([&accent.text, "{", name, "}"].concat().into()),
        Kind::Word(name) => inner.kind = Kind::Letter([&accent.text, "{\\mathrm{", name, "}}"].concat().into()),
        Kind::Number(_) if accent.text == "\\vec" => {
            inner.kind =
                if inner.kind == Kind::Number("1".into()) { Kind::Letter("\\mathbf{1}".into()) } else { inner.kind };
        }
        Kind::Sub | Kind::Sup if accent.text != "\\bar" || inner.kind == Kind::Sub => {
            let base = apply_accent(accent, inner.parts.remove(0));
            inner.parts.insert(0, base);
        }
        _ if accent.text == "\\underline" => {
            return Tree::node(Kind::Group(Bracket::Invisible, Bracket::Invisible), accent.span, vec![inner]);
        }
        _ => return Tree::node(Kind::Accent(accent.text.clone()), accent.span, vec![inner]),
    }
    inner
}

fn group<'t>(mut input: Tokens<'t>, open: Bracket, opening: &Token) -> Parsed<'t> {
    let mut items = Vec::new();
    loop {
        let item;
        (input, item) = match input.class(0) {
            Some(Class::Close(close)) => {
                let is_interval =
                    matches!((open, close), (Bracket::Round, Bracket::Square) | (Bracket::Square, Bracket::Round));
                if open != close && !(is_interval && items.len() == 3) {
                    return fail(
                        format!("this bracket does not match the `{}` before it", opening.text),
                        input.current_span(),
                    );
                }
                return Ok((input.take_from(1), Tree::node(Kind::Group(open, close), opening.span, items)));
            }
            Some(Class::Separator(separator)) => {
                (input.take_from(1), Tree::leaf(Kind::Separator(separator), input.current_span()))
            }
            Some(infix @ (Class::Over | Class::Choose)) if !items.is_empty() => {
                let (rest, below) = parse_nested(input.take_from(1), false, |rest| group(rest, open, opening))?;
                let list = |items| join_parts(Kind::Group(Bracket::Invisible, Bracket::Invisible), items);
                let kind = if infix == Class::Over { Kind::Fraction } else { Kind::Binomial };
                let inner = Tree::node(kind, input.current_span(), vec![list(items), list(below.parts)]);
                return Ok((
                    rest,
                    if open == Bracket::Invisible { inner } else { Tree::node(below.kind, opening.span, vec![inner]) },
                ));
            }
            None | Some(Class::Break) => return fail(format!("this `{}` is never closed", opening.text), opening.span),
            _ if input.rest[0].leads_row && !items.is_empty() => {
                return fail(format!("this `{}` is never closed", opening.text), opening.span);
            }
            _ if items.last().is_some_and(|last: &Tree| !matches!(last.kind, Kind::Separator(_))) => {
                return fail_expecting(input, "a closing bracket");
            }
            // Most brackets hold a lone letter or digit.
            Some(Class::Letter | Class::Digit) if matches!(input.class(1), Some(Class::Close(_))) => primary(input)?,
            _ if is_plain_item(input.rest) => sum(input)?,
            _ => statement(input)?,
        };
        items.reserve_exact(usize::from(items.is_empty()));
        items.push(item);
    }
}

/// Whether a short item of a bracket is no statement, so that it needs none of the productions above `sum`.
fn is_plain_item(tokens: &[Token]) -> bool {
    let mut depth = 0;
    for token in tokens.iter().take(48) {
        match token.class {
            Class::Letter
            | Class::Digit
            | Class::Sub
            | Class::Sup
            | Class::Sign(_)
            | Class::Fraction
            | Class::Function => {}
            Class::Open(_) => depth += 1,
            Class::Close(_) if depth > 0 => depth -= 1,
            Class::Close(_) => return true,
            Class::Word | Class::Operator(_) | Class::Accent | Class::Root => {}
            _ => return false,
        }
    }
    false
}

fn bounds(mut input: Tokens<'_>) -> Parsed<'_, [Tree; 2]> {
    let mut bounds = [make_missing(input), make_missing(input)];
    while let Some(mark) = input.class(0).filter(|class| class.is_script()) {
        let bound = &mut bounds[usize::from(mark == Class::Sup)];
        if !bound.is_missing() {
            return fail("this operator has two such bounds", input.current_span());
        }
        (input, *bound) = script(input.take_from(1))?;
    }
    Ok((input, bounds))
}

fn big_operator<'t>(input: Tokens<'t>, big: BigOperator, sign: &Token) -> Parsed<'t> {
    let (input, [lower, upper]) = bounds(input)?;
    if let Some(unmatched) = input.rest.first().filter(|next| matches!(next.class, Class::Relation(_))) {
        return fail(
            format!("stray `{}`: the operator before it has nothing to act on", unmatched.text),
            unmatched.span,
        );
    }
    let (input, body) = term(input)?;
    Ok((input, Tree::node(Kind::BigOperator(big), sign.span, vec![lower, upper, body])))
}

fn integral<'t>(input: Tokens<'t>, sign: &Token) -> Parsed<'t> {
    let (input, [lower, upper]) = bounds(input)?;
    let differential = |input| preceded(token(Class::Differential), factor).parse(input);
    let (input, body, variable) = match opt(differential).parse(input)? {
        (rest, Some(variable)) if starts_factor(rest) => product(rest).map(|(rest, body)| (rest, body, variable))?,
        (rest, Some(variable)) => (rest, Tree::leaf(Kind::Number("1".into()), variable.span), variable),
        _ => {
            let (rest, body) = sum(input)?;
            match opt(differential).parse(rest)? {
                (rest, Some(variable)) => (rest, body, variable),
                _ => return fail_expecting(rest, "the differential"),
            }
        }
    };
    let (input, variable) = parse_measure(input, variable, &body)?;
    // `\int f dx dy` with one sign runs over both.
    let spare = |input: Tokens<'t>| match input.rest {
        [d, next, ..] if d.text == "d" && d.class != Class::Differential && next.class == Class::Letter => {
            factor(input.take_from(1))
        }
        _ => Err(Err::Error(SyntaxError(None))),
    };
    let (input, more) = many0(spare).parse(input)?;
    if more.len() > 8 {
        return fail("this integral has too many differentials", sign.span);
    }
    let over = |body, variable| {
        Tree::node(
            Kind::BigOperator(BigOperator::Integral),
            sign.span,
            vec![lower.clone(), upper.clone(), body, variable],
        )
    };
    Ok((input, [variable].into_iter().chain(more).fold(body, over)))
}

/// Makes the variable of `\int g(x) dF(x)` the call `measure(F(x))`, so that it is never the product `F x`. In
/// `\int g(x) dx (1 - p)` the bracket is a factor.
fn parse_measure<'t>(input: Tokens<'t>, variable: Tree, body: &Tree) -> Parsed<'t> {
    let is_item =
        |token: &&Token| !matches!(token.class, Class::Sign(_) | Class::Operator(_) | Class::Close(Bracket::Round));
    let length = input.rest.iter().take(40).take_while(is_item).count();
    let is_applied = input.class(0) == Some(Class::Open(Bracket::Round))
        && input.class(length) == Some(Class::Close(Bracket::Round))
        && body.span.start <= variable.span.start;
    if !is_applied {
        return Ok((input, variable));
    }
    let (rest, arguments) = primary(input)?;
    let measure = join_parts(Kind::Product, vec![variable, arguments]);
    let name = Tree::leaf(Kind::Word("measure".into()), measure.span);
    let group = Tree::node(Kind::Group(Bracket::Round, Bracket::Round), measure.span, vec![measure]);
    Ok((rest, join_parts(Kind::Product, vec![name, group])))
}
