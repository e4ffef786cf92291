//! What the prose says of a symbol that is no premise, but forbids a default: "let $Φ$ be the feature map".

use super::discourse::Discourse;
use super::phrases::{BUILT_INS, CAVEATS, Marker, WordClass, is_built_in, is_word_of, iter_words};
use super::predicates;
use super::prose::ProseTokens;
use crate::syntax::{Bracket, Kind, Relation, Tree, queries};
use serde::Deserialize;

/// The subject of a caveat about `‖·‖`, and about the accent of a mean.
pub const NORM: &str = "norm";
const BAR: &str = "\\bar";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Hash)]
#[serde(rename_all = "kebab-case")]
pub enum CaveatKind {
    /// A name with a built-in meaning is described as something else.
    Redefined,
    /// It is described as having its built-in meaning again.
    Restored,
    /// It varies with another symbol.
    Dependent,
    /// It is described in terms of another symbol, as in "the mean of $x$", and so is no constant of a derivative.
    Described,
    /// It is computed from a sample.
    Uncertain,
    /// The members of its family are not independent.
    Correlated,
}

#[derive(Clone, Debug, Hash)]
pub struct Caveat {
    pub kind: CaveatKind,
    /// The letter of the symbol.
    pub subject: String,
    /// The letter that it depends on, if the text names one.
    pub partner: Option<String>,
}

/// A formula between its prose.
pub struct CaveatContext<'c> {
    pub statements: &'c [Tree],
    pub before: &'c ProseTokens,
    pub after: &'c ProseTokens,
    /// The prose after the list of symbols that the formula is in.
    pub predicate: &'c ProseTokens,
    pub discourse: Discourse,
    /// The statements of the formula after `predicate`.
    pub next: &'c [Tree],
    pub after_next: Option<&'c ProseTokens>,
    /// The statements of the other formulas of its sentence.
    pub neighbours: Vec<&'c Tree>,
}

/// Whether the equation of `left` and `value` replaces a built-in meaning.
pub fn redefines_built_in(left: &Tree, value: &Tree) -> bool {
    let is_replaceable = |(name, is_called)| is_called || !is_function_name(name) && name != NORM;
    let names_meaning = |node: &Tree| matches!(&node.kind, Kind::Word(word) if is_standard(left, word));
    find_built_in(left).is_some_and(is_replaceable) && !queries::any(value, &names_meaning)
}

fn is_function_name(name: &str) -> bool {
    crate::conventions::Convention::Function.contains(name) || name == "log"
}

/// The row of `[built-ins]` that `mention` is about, and whether it has arguments.
fn find_built_in(mention: &Tree) -> Option<(&str, bool)> {
    let (name, is_called) = match (&mention.kind, predicates::split_call(mention)) {
        (Kind::Group(Bracket::DoubleBar, _), _) => (NORM, false),
        (_, Some((head, _))) => (head.name()?, true),
        (Kind::Sub, _) => {
            (mention.parts[0].name().filter(|&name| name == "\\delta" && mention.parts[1].parts.len() > 1)?, false)
        }
        _ => (mention.name().filter(|&name| name != "\\delta")?, false),
    };
    is_built_in(if name.starts_with(BAR) { BAR } else { name }).then_some((name, is_called))
}

pub fn collect_caveats(context: &CaveatContext<'_>) -> Vec<Caveat> {
    let [statement] = context.statements else { return Vec::new() };
    let mut caveats = Vec::new();
    let mut add = |kind, subject: &str, partner: Option<&str>| {
        caveats.push(Caveat { kind, subject: subject.to_owned(), partner: partner.map(str::to_owned) });
    };
    match queries::single_link(statement.unqualified()) {
        Some((left, Relation::Equal, right)) => match predicates::split_call(right) {
            // `h = h(w)`
            Some((head, group)) if head == left => predicates::collect_letters(group)
                .into_iter()
                .for_each(|letter| add(CaveatKind::Dependent, predicates::get_stem(left), Some(letter))),
            _ if matches!(left.kind, Kind::Group(Bracket::DoubleBar, _))
                && context.discourse.cue == Some(super::DiscourseRole::Define)
                && !queries::any(right, &|node| node.kind == Kind::Root || queries::is_number(node, "2")) =>
            {
                add(CaveatKind::Redefined, NORM, None)
            }
            // `σ = \tanh`
            _ if matches!(queries::strip_scripts(right).kind, Kind::Word(_))
                && predicates::is_symbol(right)
                && !is_standard(left, &queries::to_latex(right).to_lowercase()) =>
            {
                find_built_in(left).into_iter().for_each(|(name, _)| add(CaveatKind::Redefined, name, None));
            }
            _ => {}
        },
        Some((left, Relation::Follows, _)) if left.kind == Kind::Sub && is_correlated(left, context) => {
            add(CaveatKind::Correlated, predicates::get_stem(left), None);
        }
        Some(_) => {}
        None => {
            if let Some(((name, _), kind)) = find_built_in(statement).zip(classify_description(statement, context)) {
                add(kind, name, None);
            }
            if predicates::is_symbol(statement) {
                let clause = context.predicate.get_first_sentence();
                let clause = clause.split(super::prose::PAUSE).next().unwrap_or_default().trim();
                let is_described =
                    context.predicate.iter().next().is_some_and(|word| is_word_of(WordClass::Copula, word));
                let noun = context.before.iter().next_back().unwrap_or_default();
                let is_open = clause == context.predicate.as_str();
                let partner = context
                    .next
                    .first()
                    .filter(|next| is_open && predicates::is_symbol(next))
                    .map(predicates::get_stem);
                let is_function_of = context
                    .after_next
                    .is_some_and(|rest| iter_words(WordClass::FunctionOf).any(|word| rest.as_str().starts_with(word)));
                if is_described && partner.is_some() && is_function_of {
                    add(CaveatKind::Dependent, predicates::get_stem(statement), partner);
                }
                let is_definite =
                    context.predicate.iter().nth(1).is_some_and(|word| is_word_of(WordClass::Definite, word));
                if is_described && is_definite && is_open {
                    let operands = context.next.iter().filter(|next| next.links().next().is_none());
                    for letter in operands.flat_map(predicates::collect_letters) {
                        add(CaveatKind::Described, predicates::get_stem(statement), Some(letter));
                    }
                }
                let is_anchored = |found: &super::phrases::PhraseMatch<CaveatKind>| is_described || found.is_anchored;
                for found in CAVEATS.find_all(clause).filter(is_anchored).chain(CAVEATS.find_all(noun)) {
                    add(
                        found.value,
                        predicates::get_stem(statement),
                        partner.filter(|_| found.value == CaveatKind::Dependent),
                    );
                }
            }
        }
    }
    caveats
}

fn is_standard(mention: &Tree, description: &str) -> bool {
    let Some((name, _)) = find_built_in(mention) else { return true };
    let row = if name.starts_with(BAR) { BAR } else { name };
    name != "log" && BUILT_INS.find_all(description).any(|found| found.value == row && !found.is_qualified)
        || name == "log" && matches!(description, "ln" | "\\ln")
}

/// What "is the …" or "denotes a …" after a built-in name says of its meaning.
fn classify_description(mention: &Tree, context: &CaveatContext<'_>) -> Option<CaveatKind> {
    let ((name, is_called), description) = (find_built_in(mention)?, context.after.get_first_sentence());
    let mut words = description.split(' ');
    words.next().filter(|word| is_word_of(WordClass::Copula, word))?;
    words.next().filter(|word| is_word_of(WordClass::Article, word) || !word.is_ascii())?;
    // A bare `σ` that is described as a number is another symbol than `σ(·)`.
    let is_function = || iter_words(WordClass::Function).any(|word| description.contains(word));
    (name != "log" && (is_called || !is_function_name(name) || is_function())).then_some(())?;
    // "The $\ell_2$ norm"
    let has_order_two = name == NORM
        && description == context.after.as_str()
        && context.next.iter().any(|next| queries::any(next, &|node| queries::is_number(node, "2")));
    let sentence = format!("{} {description}", context.before.get_last_sentence());
    Some(if has_order_two || is_standard(mention, &sentence) { CaveatKind::Restored } else { CaveatKind::Redefined })
}

/// Whether the sentence that gives `member` a distribution says that it depends on the other members.
fn is_correlated(member: &Tree, context: &CaveatContext<'_>) -> bool {
    let is_member = |node: &Tree| node.kind == Kind::Sub && node.parts[0] == member.parts[0];
    let relates_members = |tree: &&Tree| {
        tree.links().next().is_some_and(|link| {
            let has_moment = predicates::split_call(link.left).is_some_and(|(head, _)| predicates::is_moment(head));
            link.relation == Relation::Equal
                && !predicates::is_zero(link.right)
                && queries::any(tree, &|node| is_member(node) && node != member)
                && (has_moment || is_member(link.left))
        })
    };
    // `Y_i = X + ε_i` beside a distribution of `X`.
    let is_random = |letter: &str| {
        let mut links = context.neighbours.iter().filter_map(|tree| tree.links().next());
        links.any(|link| link.relation == Relation::Follows && link.left.name() == Some(letter))
    };
    let shares_term = |tree: &&Tree| {
        queries::single_link(tree).is_some_and(|(left, _, right)| {
            is_member(left) && predicates::collect_letters(right).into_iter().any(is_random)
        })
    };
    context.discourse.markers.contains(Marker::Dependence)
        || context.neighbours.iter().any(|tree| relates_members(tree) || shares_term(tree))
}
