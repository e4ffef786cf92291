//! The tokens of a side note to an [`Annotation`]: its statements, and whether it says more than they do.

use super::token::{Class, Token};
use super::tree::Annotation;
use super::vocabulary::{WordClass, introduces_note, is_connective, split_words};
use super::{Bracket, Formula, Kind, Tree};

/// `None` if there are no `tokens`.
pub(super) fn build_annotation(tokens: &[Token]) -> Option<Annotation> {
    let span = tokens.first()?.span.to(tokens.last()?.span);
    let (mut words, mut statements, mut has_unparsed_math) = (Vec::<String>::new(), Vec::new(), false);
    let mut rest = strip_brackets(tokens);
    while let Some(first) = rest.first() {
        if is_text(first) || matches!(first.class, Class::Qualifier(_) | Class::And | Class::Gap | Class::Cell) {
            // The standard spelling of "for" is `∀`.
            words.extend(split_words(if first.text == "∀" { "for" } else { &first.text }));
            rest = &rest[1..];
            continue;
        }
        let math;
        (math, rest) = rest.split_at(rest.iter().position(is_text).unwrap_or(rest.len()));
        // Other words around a relation may change what it says: "since the mean of x = 0", "x > 0 is false".
        let is_introduced = words.last().is_none_or(|word| introduces_note(word) || word == "and");
        let is_complete = rest
            .first()
            .and_then(|next| split_words(&next.text).into_iter().next())
            .is_none_or(|word| is_connective(&word));
        match parse_statements(strip_brackets(math)).filter(|_| is_introduced && is_complete) {
            Some(parsed) => statements.extend(parsed),
            None => has_unparsed_math |= !is_label(math),
        }
    }
    let has_class = |class: WordClass| words.iter().any(|word| class.contains(word));
    let is_content = |word: &String| !is_connective(word) && !WordClass::Filler.contains(word) && !is_label_word(word);
    let has_remainder = has_unparsed_math || words.iter().any(is_content);
    let has_unparsed_condition = has_class(WordClass::Hypothesis)
        || has_remainder && (has_class(WordClass::Reason) || !has_class(WordClass::Method));
    Some(Annotation { span, statements, has_unparsed_condition })
}

fn is_text(token: &Token) -> bool {
    let word = || token.text.to_lowercase();
    let is_prose = || {
        is_connective(&word()) || [WordClass::Method, WordClass::Hypothesis].iter().any(|class| class.contains(&word()))
    };
    token.class == Class::Remark || token.class == Class::Word && token.text.len() > 1 && is_prose()
}

/// Without the spacing and punctuation at the end, a pair of brackets around all, or a closing bracket whose
/// opening one is inside a remark.
fn strip_brackets(tokens: &[Token]) -> &[Token] {
    let is_printed =
        |token: &Token| token.class == Class::Remark || !token.class.is_spacing() && !token.class.is_punctuation();
    let tokens = &tokens[..tokens.iter().rposition(is_printed).map_or(0, |last| last + 1)];
    let mut depth = 0;
    let first_close = tokens.iter().position(|token| {
        depth += token.class.get_depth_change();
        depth <= 0
    });
    let is_enclosed = first_close.is_some_and(|close| close + 1 == tokens.len());
    match tokens {
        [open, inner @ .., _] if is_enclosed && matches!(open.class, Class::Open(Bracket::Round | Bracket::Square)) => {
            inner
        }
        [inner @ .., close]
            if close.class.get_depth_change() < 0
                && tokens.iter().map(|token| token.class.get_depth_change()).sum::<isize>() < 0 =>
        {
            inner
        }
        _ => tokens,
    }
}

/// `None` unless all of `tokens` are complete statements.
fn parse_statements(tokens: &[Token]) -> Option<Vec<Tree>> {
    let is_statement = |tree: &Tree| {
        let is_complete = match tree.unqualified().kind {
            Kind::Chain => !tree.unqualified().parts.iter().any(is_fragment),
            Kind::Property(_) => !tree.unqualified().parts.is_empty(),
            ref kind => matches!(kind, Kind::Or | Kind::Not),
        };
        is_complete && tree.error().is_none()
    };
    let position = tokens.first()?.span.start;
    let tokens = super::marks::resolve_marks(tokens.to_vec());
    let statements = super::parse_tokens(tokens, position, true, &mut Formula::default());
    (!statements.is_empty() && statements.iter().all(is_statement)).then_some(statements)
}

/// Whether `side` is absent, elided, or a list such as `e^x, y` whose comma more likely ends a phrase.
fn is_fragment(side: &Tree) -> bool {
    let is_list = matches!(side.kind, Kind::Group(Bracket::Invisible, _)) && side.parts.len() > 1;
    matches!(side.kind, Kind::Missing | Kind::Dots)
        || is_list && side.parts.iter().any(|item| !item.parts.is_empty() && item.kind != Kind::Sub)
}

/// Whether `tokens` only number or mark a row: `(3.1)`, `(a)`, `(ii)`, `(*)`.
fn is_label(tokens: &[Token]) -> bool {
    let is_mark = |token: &&Token| {
        matches!(token.class, Class::Digit | Class::Open(_) | Class::Close(_) | Class::Prime)
            || token.class.is_punctuation()
            || token.class.is_spacing()
            || matches!(&*token.text, "*" | "^" | "\\dagger" | "\\ddagger")
    };
    let name: String = tokens.iter().filter(|token| !is_mark(token)).map(|token| &*token.text).collect();
    name.is_empty() || is_label_word(&name)
}

/// A single letter or a Roman numeral.
fn is_label_word(word: &str) -> bool {
    word.bytes().all(|byte| byte.is_ascii_alphabetic())
        && (word.len() == 1 || word.bytes().all(|byte| b"ivxIVX".contains(&byte)))
}
