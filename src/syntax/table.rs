//! `grammar/notation.table` and `grammar/symbols.table`: what each spelling stands for.

use super::scan::intern_ascii;
use super::token::{Class, Side};
use super::{BigOperator, Bracket, Operator, Qualifier, Relation, Separator, Sign};
use rustc_hash::FxHashMap;
use std::sync::LazyLock;

const SOURCE: &str = include_str!("../../grammar/notation.table");
const SYMBOLS_SOURCE: &str = include_str!("../../grammar/symbols.table");

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Font {
    Italic,
    Upright,
    Bold,
    Calligraphic,
    Blackboard,
    Fraktur,
}

/// What the lexer does with a spelling.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Action {
    Emit(Class),
    /// Reads one argument, in this font if there is one.
    Font(Option<Font>),
    Switch(Font),
    Text,
    Sized(Side),
    Ignore,
    /// A space of about a third of a gap.
    Space,
    /// Its argument is a side note.
    Note,
    DropArgument,
    Tag,
    Brace,
    Overset,
    Underset,
    Begin,
    End,
    Negate,
    /// With this many arguments.
    Macro(usize),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Entry {
    pub action: Action,
    /// The standard spelling, or a macro's body.
    pub text: &'static str,
}

type Table = FxHashMap<&'static str, Entry>;

static TABLE: LazyLock<Table> = LazyLock::new(|| load_table(SOURCE));
/// Most runs need none of these, and so do not pay for hashing them.
static SYMBOLS: LazyLock<Table> = LazyLock::new(|| load_table(SYMBOLS_SOURCE));

fn load_table(source: &'static str) -> Table {
    let mut table = FxHashMap::with_capacity_and_hasher(1024, Default::default());
    for line in source.lines().filter(|line| !line.starts_with('#')) {
        let mut words = line.split_ascii_whitespace();
        let Some(class) = words.next() else { continue };
        if class == "macro" {
            if let (Some(name), Some(count), Some(text)) = (words.next(), words.next(), words.next()) {
                table.insert(name, Entry { action: Action::Macro(count.parse().unwrap_or(0)), text });
            }
            continue;
        }
        let (action, mut text) = (parse_action(class), "");
        for word in words {
            let is_letter = class == "letters" && word.starts_with('\\');
            let has_own_text =
                matches!(class, "functions" | "words" | "properties" | "symbols" | "accents" | "unsupported");
            if text.is_empty() || is_letter || has_own_text {
                text = word;
            }
            table.entry(if is_letter { &word[1..] } else { word }).or_insert(Entry { action, text });
        }
    }
    table
}

/// Most spellings are one character.
static BY_BYTE: LazyLock<[Option<Entry>; 128]> = LazyLock::new(|| {
    std::array::from_fn(|byte| TABLE.get(intern_ascii(byte as u32)).copied().filter(|_| (0x21..0x7f).contains(&byte)))
});

pub(super) fn lookup(spelling: &str) -> Option<Entry> {
    let may_be_symbol = spelling.starts_with('\\') || !spelling.is_ascii();
    lookup_common(spelling).or_else(|| may_be_symbol.then(|| SYMBOLS.get(spelling).copied())?)
}

/// Looks in `notation.table` alone. A command falls back on the bare word of its name.
pub(super) fn lookup_common(spelling: &str) -> Option<Entry> {
    if let &[byte] = spelling.as_bytes() {
        return *BY_BYTE.get(usize::from(byte))?;
    }
    let bare = || spelling.strip_prefix('\\').filter(|name| name.len() > 1).and_then(|name| TABLE.get(name));
    TABLE.get(spelling).or_else(bare).copied()
}

/// The Unicode character for a letter's plain name: `α` for `alpha`.
pub fn letter_character(name: &str) -> Option<&'static str> {
    let lines = SOURCE.lines().filter_map(|line| line.strip_prefix("letters "));
    let mut words = lines.flat_map(str::split_ascii_whitespace);
    words.find(|word| word.strip_prefix('\\') == Some(name)).and(words.next())
}

fn parse_action(class: &str) -> Action {
    match class {
        "bold" => Action::Font(Some(Font::Bold)),
        "calligraphic" => Action::Font(Some(Font::Calligraphic)),
        "blackboard" => Action::Font(Some(Font::Blackboard)),
        "fraktur" => Action::Font(Some(Font::Fraktur)),
        "upright" => Action::Font(Some(Font::Upright)),
        "same-font" => Action::Font(None),
        "to-bold" => Action::Switch(Font::Bold),
        "to-calligraphic" => Action::Switch(Font::Calligraphic),
        "to-upright" => Action::Switch(Font::Upright),
        "text" => Action::Text,
        "left" => Action::Sized(Side::Left),
        "right" => Action::Sized(Side::Right),
        "ignored" => Action::Ignore,
        "space" => Action::Space,
        "note" => Action::Note,
        "dropped" => Action::DropArgument,
        "tag" => Action::Tag,
        "brace" => Action::Brace,
        "overset" => Action::Overset,
        "underset" => Action::Underset,
        "begin" => Action::Begin,
        "end" => Action::End,
        "negated" => Action::Negate,
        _ => Action::Emit(parse_relation(class).map_or_else(|| token_class(class), Class::Relation)),
    }
}

fn parse_relation(class: &str) -> Option<Relation> {
    Some(match class {
        "equal" => Relation::Equal,
        "defined" => Relation::Defined,
        "unequal" => Relation::Unequal,
        "less" => Relation::Less,
        "at-most" => Relation::AtMost,
        "greater" => Relation::Greater,
        "at-least" => Relation::AtLeast,
        "proportional" => Relation::Proportional,
        "approximate" => Relation::Approximate,
        "follows" => Relation::Follows,
        "in" => Relation::In,
        "not-in" => Relation::NotIn,
        "subset" => Relation::Subset,
        "succeeds" => Relation::Succeeds,
        "succeeds-or-equal" => Relation::SucceedsOrEqual,
        "independent" => Relation::Independent,
        "tends" => Relation::Tends,
        "assigned" => Relation::Assigned,
        "other" => Relation::Other,
        "implies" => Relation::Implies,
        "implied-by" => Relation::ImpliedBy,
        "iff" => Relation::Iff,
        _ => return None,
    })
}

fn token_class(class: &str) -> Class {
    let bracket = |name| match name {
        "round" => Bracket::Round,
        "square" => Bracket::Square,
        "curly" => Bracket::Curly,
        "angle" => Bracket::Angle,
        "floor" => Bracket::Floor,
        _ => Bracket::Ceiling,
    };
    match class {
        "letter" | "letters" | "symbols" => Class::Letter,
        "infinity" => Class::Infinity,
        "dots" => Class::Dots,
        "functions" => Class::Function,
        "words" => Class::Word,
        "sum" => Class::BigOperator(BigOperator::Sum),
        "product" => Class::BigOperator(BigOperator::Product),
        "integral" => Class::BigOperator(BigOperator::Integral),
        "big-union" => Class::BigOperator(BigOperator::Union),
        "big-intersection" => Class::BigOperator(BigOperator::Intersection),
        "big-direct-sum" => Class::BigOperator(BigOperator::DirectSum),
        "big-kronecker" => Class::BigOperator(BigOperator::Kronecker),
        "upper-limit" => Class::BigOperator(BigOperator::UpperLimit),
        "lower-limit" => Class::BigOperator(BigOperator::LowerLimit),
        "direct-sum" => Class::Operator(Operator::DirectSum),
        "entrywise-quotient" => Class::Operator(Operator::EntrywiseQuotient),
        "exists" => Class::Exists,
        "limit" => Class::BigOperator(BigOperator::Limit),
        "argmax" => Class::BigOperator(BigOperator::ArgMax),
        "argmin" => Class::BigOperator(BigOperator::ArgMin),
        "max" => Class::BigOperator(BigOperator::Max),
        "min" => Class::BigOperator(BigOperator::Min),
        "plus" => Class::Sign(Sign::Plus),
        "minus" => Class::Sign(Sign::Minus),
        "plus-minus" => Class::Sign(Sign::PlusMinus),
        "minus-plus" => Class::Sign(Sign::MinusPlus),
        "times" => Class::Operator(Operator::Times),
        "cross" => Class::Operator(Operator::Cross),
        "divide" => Class::Operator(Operator::Divide),
        "entrywise" => Class::Operator(Operator::Entrywise),
        "circle" => Class::Operator(Operator::Circle),
        "kronecker" => Class::Operator(Operator::Kronecker),
        "intersection" => Class::Operator(Operator::Intersection),
        "union" => Class::Operator(Operator::Union),
        "without" => Class::Operator(Operator::Without),
        "point" => Class::Point,
        "factorial" => Class::Factorial,
        "prime" => Class::Prime,
        "sub" => Class::Sub,
        "sup" => Class::Sup,
        "and" => Class::And,
        "or" => Class::Or,
        "not" => Class::Not,
        "for" => Class::Qualifier(Qualifier::For),
        "if" => Class::Qualifier(Qualifier::If),
        "where" => Class::Qualifier(Qualifier::Where),
        "otherwise" => Class::Otherwise,
        "subject-to" => Class::SubjectTo,
        "property" | "properties" => Class::Property,
        "bar" => Class::Bar(Bracket::Bar, Side::Either),
        "double-bar" => Class::Bar(Bracket::DoubleBar, Side::Either),
        "comma" => Class::Separator(Separator::Comma),
        "semicolon" => Class::Separator(Separator::Semicolon),
        "colon" => Class::Separator(Separator::Colon),
        "row" => Class::Row,
        "cell" => Class::Cell,
        "gap" => Class::Gap,
        "fraction" => Class::Fraction,
        "root" => Class::Root,
        "binomial" => Class::Binomial,
        "over" => Class::Over,
        "choose" => Class::Choose,
        "accent" | "accents" => Class::Accent,
        "unsupported" => Class::Unsupported,
        _ => match class.split_once('-') {
            Some(("open", name)) => Class::Open(bracket(name)),
            Some(("close", name)) => Class::Close(bracket(name)),
            _ => Class::Unknown,
        },
    }
}

#[test]
fn every_class_in_the_table_is_known() {
    for (spelling, entry) in TABLE.iter().chain(SYMBOLS.iter()) {
        assert_ne!(entry.action, Action::Emit(Class::Unknown), "{spelling}");
    }
}

#[test]
fn no_symbol_is_hidden_by_a_different_common_spelling() {
    for (spelling, entry) in SYMBOLS.iter() {
        assert!(lookup_common(spelling).is_none_or(|common| common.action == entry.action), "{spelling}");
    }
}

/// The shortest command that the tables give for a relation, an operator or a connective.
pub(super) fn get_spelling(kind: &super::Kind) -> &'static str {
    use super::Kind;
    let class = match *kind {
        Kind::Relation(relation) => Class::Relation(relation),
        Kind::Operator(operator) => Class::Operator(operator),
        Kind::BigOperator(big) => Class::BigOperator(big),
        Kind::Qualified(qualifier) => Class::Qualifier(qualifier),
        Kind::And => Class::And,
        Kind::Or => Class::Or,
        Kind::Not => Class::Not,
        Kind::Exists => Class::Exists,
        Kind::Binomial => Class::Binomial,
        _ => return "\\cdot",
    };
    let entries = TABLE
        .iter()
        .chain(SYMBOLS.iter())
        .filter(|(_, entry)| matches!(entry.action, Action::Emit(own) if own == class));
    let spellings = entries.map(|(&spelling, _)| spelling);
    spellings.min_by_key(|spelling| (!spelling.starts_with('\\'), spelling.len(), *spelling)).unwrap_or("\\cdot")
}
