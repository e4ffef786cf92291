//! Facts that the prose states about a symbol: "the covariance matrix $V$", "$X$ is an $n × p$ matrix".

use super::phrases::{FACTS, MOMENTS, PhraseMatch, WordClass, is_word_of};
use super::predicates;
use super::prose::ProseTokens;
use crate::conventions::Convention;
use crate::syntax::{self, Kind, Relation, Separator, Tree, queries};

/// The most words of a noun phrase before its symbol.
const MAX_NOUN_LENGTH: usize = 4;

/// What a formula is to the sentence around it.
enum Mention {
    /// A symbol or a list of them, or the subject of `X ∈ S`.
    Symbol(Tree),
    /// `n × p`
    Size(Tree),
    Other,
}

fn classify_mention(statements: &[Tree]) -> Mention {
    let is_item = |tree: &Tree| predicates::is_symbol(tree) || tree.kind == Kind::Dots;
    let is_list = |tree: &Tree| {
        tree.kind == queries::INVISIBLE
            && tree.parts.len() > 1
            && tree.parts.iter().all(|part| is_item(part) || part.kind == Kind::Separator(Separator::Comma))
    };
    match statements {
        [first, _, ..] if statements.iter().all(is_item) => {
            let comma = Tree::leaf(Kind::Separator(Separator::Comma), first.span);
            let parts = statements.iter().flat_map(|item| [comma.clone(), item.clone()]).skip(1);
            Mention::Symbol(Tree::node(queries::INVISIBLE, first.span, parts.collect()))
        }
        [only] if predicates::is_symbol(only) || is_list(only) => Mention::Symbol(only.clone()),
        [only] if only.kind == Kind::Product && only.parts.len() == 3 && only.parts[1].is_times() => {
            Mention::Size(only.clone())
        }
        [only] => match only.links().next() {
            Some(link) if predicates::is_symbol(link.left) && link.relation != Relation::Equal => {
                Mention::Symbol(link.left.clone())
            }
            _ => Mention::Other,
        },
        _ => Mention::Other,
    }
}

/// A row of `[facts]` or `[moments]`, with `subject` for `A` and `partner` for `B`.
pub fn instantiate_template(template: &str, subject: &Tree, partner: Option<&Tree>) -> Option<Tree> {
    fn substitute_subject(tree: &mut Tree, subject: &Tree, partner: Option<&Tree>) -> Option<()> {
        match tree.name() {
            Some("A") => *tree = subject.clone(),
            Some("B") => *tree = partner?.clone(),
            _ => {
                tree.span = subject.span;
                tree.parts.iter_mut().try_for_each(|part| substitute_subject(part, subject, partner))?;
            }
        }
        Some(())
    }
    if let Some(property) = template.strip_prefix("A is ") {
        return Some(Tree::node(Kind::Property(property.to_owned().into()), subject.span, vec![subject.clone()]));
    }
    let mut tree = Some(syntax::parse_statement(template)).filter(|tree| tree.error().is_none())?;
    substitute_subject(&mut tree, subject, partner).map(|()| tree)
}

/// Whether a row of `[facts]` holds whatever qualifies it, as "pairwise disjoint" and "weighted function" do.
fn survives_qualifier(template: &str) -> bool {
    matches!(template, "A is matrix" | "A is vector" | "A is function" | "A is disjoint")
}

/// The symbols that "let $A$ and $B$ be any …" introduces anew, for the formula `index` of that list.
pub fn find_introduced(formulas: &[&[Tree]], prose: &[ProseTokens], index: usize, is_declared: bool) -> Option<Tree> {
    let [symbol @ Tree { kind: Kind::Letter(_), .. }] = formulas[index] else { return None };
    let mut words = prose[index + 1..].iter().take(MAX_NOUN_LENGTH).find(|after| !after.is_conjunction())?.iter();
    let copula = words.next().filter(|word| is_word_of(WordClass::Copula, word))?;
    let mut words = words.peekable();
    // "If $A$ is not symmetric"
    if words.peek().is_some_and(|word| is_word_of(WordClass::Withdrawal, word)) {
        return Some(symbol.clone());
    }
    (is_declared || is_word_of(WordClass::Definer, copula)).then_some(())?;
    let noun: Vec<&str> = words.take_while(|word| is_descriptive(word)).collect();
    // "Let $X$ be positive" adds to what is known of `X`.
    let is_new = is_word_of(WordClass::Article, noun.first()?) || FACTS.find_all(&noun.join(" ")).next().is_none();
    is_new.then(|| symbol.clone())
}

fn is_descriptive(word: &str) -> bool {
    word.starts_with(char::is_alphabetic) && !is_word_of(WordClass::End, word)
}

/// The words that end `prose`, as "design matrix" does before `$X$`.
fn get_trailing_noun(prose: &ProseTokens) -> String {
    let mut words: Vec<&str> =
        prose.iter().rev().take_while(|word| is_descriptive(word)).take(MAX_NOUN_LENGTH).collect();
    words.reverse();
    words.join(" ")
}

/// The words that open `prose` after the first `skipped_count`, and whether they reach to its end.
fn get_leading_noun(prose: &ProseTokens, skipped_count: usize) -> (String, bool) {
    let words: Vec<&str> = prose.iter().skip(skipped_count).take_while(|word| is_descriptive(word)).collect();
    (words.join(" "), prose.iter().count() == skipped_count + words.len())
}

/// The facts about each formula's symbol. `prose[i]` comes before `formulas[i]`, and one more follows the last.
pub fn extract_descriptions(formulas: &[&[Tree]], prose: &[ProseTokens]) -> Vec<Vec<Tree>> {
    let mentions: Vec<Mention> = formulas.iter().map(|statements| classify_mention(statements)).collect();
    let get_symbol = |index: usize| if let Mention::Symbol(tree) = mentions.get(index)? { Some(tree) } else { None };
    let get_size = |index: usize| if let Mention::Size(tree) = mentions.get(index)? { Some(tree) } else { None };
    let (mut facts, mut end) = (vec![Vec::new(); formulas.len()], 0);
    while end < mentions.len() {
        let first = end;
        end += 1;
        if get_symbol(first).is_none() {
            continue;
        }
        while get_symbol(end).is_some() && prose[end].is_conjunction() {
            end += 1;
        }
        let (before, after) = (&prose[first], &prose[end]);
        let is_conditional = after.get_first_sentence().split(' ').any(|word| is_word_of(WordClass::Condition, word));
        // Each noun phrase, with the index of the symbol that it is next to.
        let mut nouns = vec![(get_trailing_noun(before), first)];
        let mut size = first.checked_sub(1).and_then(get_size).filter(|_| {
            get_leading_noun(before, 0).1
                && before.iter().next_back().is_none_or(|word| !is_word_of(WordClass::Determiner, word))
        });
        // In "the mean of $X$ is positive" the subject is not `X`.
        let is_subject = before
            .iter()
            .next_back()
            .is_none_or(|word| is_word_of(WordClass::Clause, word) || !is_word_of(WordClass::End, word));
        if is_subject && after.iter().next().is_some_and(|word| is_word_of(WordClass::Copula, word)) {
            let (noun, is_open) = get_leading_noun(after, 1);
            nouns.push((noun, end - 1));
            // In Chinese the noun ends the clause, after its modifiers: "$k$ 是与 $S$ 相关的随机变量".
            let rest = prose.get(end + 1).and_then(|rest| rest.iter().next()).filter(|_| is_open);
            let noun = rest.and_then(|word| word.rsplit_once(['的', '阶', '维']));
            nouns.extend(noun.map(|(_, noun)| (noun.to_owned(), end - 1)));
            if let (true, Some(written), Some(rest)) = (is_open, get_size(end), prose.get(end + 1)) {
                size = Some(written);
                nouns.push((get_leading_noun(rest, 0).0, end - 1));
            }
            // "$X$ is in $R^{n × d}$"
            let is_membership = after.iter().skip(1).eq(["in"]);
            let set = formulas.get(end).and_then(|next| next.first()).filter(|set| {
                is_membership && set.kind == Kind::Sup && Convention::RealLine.contains(predicates::get_stem(set))
            });
            for (index, facts) in facts.iter_mut().enumerate().take(end).skip(first) {
                facts.extend(
                    get_symbol(index).zip(set).map(|(symbol, set)| predicates::make_chain(symbol, Relation::In, set)),
                );
            }
        } else if is_subject && after.iter().nth(1).is_some_and(|word| word == "to" || word == "up") {
            nouns.push((after.iter().take(MAX_NOUN_LENGTH).collect::<Vec<_>>().join(" "), end - 1));
        }
        for (index, subject) in (first..end).filter_map(|index| Some((index, get_symbol(index)?))) {
            let partner = get_symbol(index + 1).filter(|_| index + 1 < end);
            let is_singular =
                |noun: &str| noun.rsplit(' ').next().is_some_and(|last| is_word_of(WordClass::Singular, last));
            let own_nouns = nouns.iter().filter(|(noun, nearest)| index == *nearest || !is_singular(noun));
            let matches = own_nouns.flat_map(|(noun, _)| FACTS.find_all(noun));
            let is_stated = |found: &PhraseMatch<&str>| {
                survives_qualifier(found.value)
                    || !found.is_qualified && !(is_conditional && found.value.contains("\\perp"))
            };
            let mut templates: Vec<&str> = matches.filter(is_stated).map(|found| found.value).collect();
            templates.dedup();
            facts[index].extend(size.and_then(|size| instantiate_template(r"A \in \mathbb{R}^B", subject, Some(size))));
            facts[index]
                .extend(templates.into_iter().filter_map(|template| instantiate_template(template, subject, partner)));
        }
    }
    facts
}

/// What "with mean $θ$" and the like say of the variable that `formulas[index]` gives a distribution.
pub fn describe_moments(formulas: &[&[Tree]], prose: &[ProseTokens], index: usize) -> Vec<Tree> {
    let link = formulas[index].first().and_then(|statement| statement.links().next());
    let Some(variable) = link.filter(|link| link.relation == Relation::Follows).map(|link| link.left) else {
        return Vec::new();
    };
    let describe_next = |next: usize| {
        let [value] = formulas[next] else { return None };
        let is_short = prose[next].iter().count() <= MAX_NOUN_LENGTH && value.kind != Kind::Chain;
        let found =
            MOMENTS.find_all(prose[next].as_str()).next().filter(|_| is_short && predicates::is_symbol(variable))?;
        instantiate_template(found.value, variable, Some(&Tree::node(queries::ROUND, value.span, vec![value.clone()])))
    };
    (index + 1..formulas.len()).map_while(describe_next).collect()
}
