//! `grammar/phrases.txt`, and the search for its phrases in prose.

use super::caveats::CaveatKind;
use super::scopes::ScopeKind;
use aho_corasick::AhoCorasick;
use serde::Deserialize;
use serde::de::{DeserializeOwned, value};
use std::sync::LazyLock;

const SOURCE: &str = include_str!("../../grammar/phrases.txt");

/// How a sentence introduces a formula.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Hash)]
#[serde(rename_all = "kebab-case")]
pub enum DiscourseRole {
    Define,
    Assume,
    Case,
    /// "For all": a case for the inline formulas that follow it, and nothing for a display.
    Universal,
    Instance,
    Condition,
    Goal,
    /// "Where we used": a known fact, which the formula before rests on.
    Citation,
    Result,
}

/// What a sentence says of all its formulas.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Marker {
    Denial,
    Equivalence,
    General,
    Approximation,
    Likelihood,
    BinaryLogarithm,
    Rewriting,
    Contrast,
    Maximised,
    Minimised,
    Same,
    Parametrisation,
    Centred,
    Identity,
    Otherwise,
    Consequence,
    Stationarity,
    OtherLogarithm,
    IntegerPart,
    Convolution,
    Complex,
    MatrixExponential,
    OtherArithmetic,
    Unnormalised,
    Reason,
    Negation,
    Release,
    Substitution,
    Variable,
    Dependence,
    Scale,
    Deviation,
    Introduction,
    LogLikelihood,
    Negative,
    PosteriorMode,
    Gradient,
    Hessian,
    Descent,
    Differentiated,
    Modified,
    Rescaled,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum WordClass {
    Copula,
    Definer,
    Definite,
    End,
    Singular,
    Subject,
    Conjunction,
    Clause,
    Abbreviation,
    Qualifier,
    Article,
    Determiner,
    Withdrawal,
    FunctionOf,
    Condition,
    Function,
    Unit,
}

/// The rows of one section of the table.
pub struct PhraseTable<T> {
    /// Each phrase, with the value of its row.
    phrases: Vec<(&'static str, T)>,
    /// It has a pattern for each phrase. It is `None` only if the patterns exceed the limits of the automaton.
    automaton: Option<AhoCorasick>,
}

/// One occurrence of a phrase.
pub struct PhraseMatch<T> {
    pub value: T,
    pub end: usize,
    /// A word such as "conditionally" or "skew" stands before it.
    pub is_qualified: bool,
    /// The phrase starts with `^` or `$`.
    pub is_anchored: bool,
    /// The phrase ends in `$`.
    pub is_adjacent: bool,
}

fn read_section(section: &str) -> impl Iterator<Item = (&'static str, &'static str)> {
    let lines = SOURCE.lines().skip_while(move |line| line.trim_matches(['[', ']']) != section).skip(1);
    let rows = lines.take_while(|line| !line.starts_with('[')).filter(|line| !line.starts_with("//"));
    rows.filter_map(|line| line.split_once(": "))
        .flat_map(|(name, phrases)| phrases.split(", ").map(move |phrase| (phrase, name)))
}

fn parse_variant<T: DeserializeOwned>(name: &str) -> Option<T> {
    T::deserialize(value::StrDeserializer::<value::Error>::new(name)).ok()
}

fn get_stem(phrase: &str) -> &str {
    phrase.trim_matches(['^', '$', '*', ' '])
}

fn ends_in_qualifier(text: &str) -> bool {
    iter_words(WordClass::Qualifier).any(|word| {
        text.strip_suffix(word).is_some_and(|rest| !word.is_ascii() || rest.is_empty() || rest.ends_with(' '))
    })
}

impl<T: Copy> PhraseTable<T> {
    fn new(section: &str, parse_name: impl Fn(&'static str) -> Option<T>) -> Self {
        let phrases: Vec<_> =
            read_section(section).filter_map(|(phrase, name)| Some((phrase, parse_name(name)?))).collect();
        let automaton = AhoCorasick::new(phrases.iter().map(|(phrase, _)| get_stem(phrase))).ok();
        PhraseTable { phrases, automaton }
    }

    /// The phrases in `text`, in the order of their ends. A formula follows `text`.
    pub fn find_all<'t>(&'t self, text: &'t str) -> impl Iterator<Item = PhraseMatch<T>> + 't {
        let matches = self.automaton.iter().flat_map(move |automaton| automaton.find_overlapping_iter(text));
        matches.filter_map(move |found| {
            let (phrase, value) = self.phrases[found.pattern().as_usize()];
            let (before, after) = (&text[..found.start()], &text[found.end()..]);
            // Chinese has no spaces between words.
            let is_word = !get_stem(phrase).is_ascii()
                || (before.is_empty() || before.ends_with(' '))
                    && (phrase.ends_with('*') || after.is_empty() || after.starts_with(' '));
            let is_adjacent = phrase.ends_with('$');
            let is_anchored = !phrase.starts_with(['^', '$']) || !before.contains(char::is_alphabetic);
            (is_word && is_anchored && (!is_adjacent || after.is_empty())).then(|| PhraseMatch {
                value,
                is_qualified: ends_in_qualifier(before.trim_end()),
                end: found.end(),
                is_adjacent,
                is_anchored: phrase.starts_with(['^', '$']),
            })
        })
    }

    /// The value of the row that has exactly this phrase.
    pub fn get(&self, word: &str) -> Option<T> {
        self.phrases.iter().find(|(phrase, _)| *phrase == word).map(|&(_, value)| value)
    }
}

pub static CUES: LazyLock<PhraseTable<DiscourseRole>> = LazyLock::new(|| PhraseTable::new("cues", parse_variant));
pub static MARKERS: LazyLock<PhraseTable<Marker>> = LazyLock::new(|| PhraseTable::new("markers", parse_variant));
pub static SCOPES: LazyLock<PhraseTable<ScopeKind>> = LazyLock::new(|| PhraseTable::new("scopes", parse_variant));
/// The values of these two are formulas in `A` and `B`.
pub static FACTS: LazyLock<PhraseTable<&str>> = LazyLock::new(|| PhraseTable::new("facts", Some));
pub static MOMENTS: LazyLock<PhraseTable<&str>> = LazyLock::new(|| PhraseTable::new("moments", Some));

pub static CAVEATS: LazyLock<PhraseTable<CaveatKind>> = LazyLock::new(|| PhraseTable::new("caveats", parse_variant));
/// Its values are the names.
pub static BUILT_INS: LazyLock<PhraseTable<&str>> = LazyLock::new(|| PhraseTable::new("built-ins", Some));

/// Whether a row of `[built-ins]` is about `name`.
pub fn is_built_in(name: &str) -> bool {
    BUILT_INS.phrases.iter().any(|&(_, own)| own == name)
}

pub fn is_word_of(class: WordClass, word: &str) -> bool {
    iter_words(class).any(|own| own == word)
}

pub fn iter_words(class: WordClass) -> impl Iterator<Item = &'static str> {
    static WORDS: LazyLock<Vec<(&str, Option<WordClass>)>> =
        LazyLock::new(|| read_section("grammar").map(|(word, name)| (word, parse_variant(name))).collect());
    WORDS.iter().filter(move |entry| entry.1 == Some(class)).map(|entry| entry.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assert_rows_are_known<T: DeserializeOwned>(section: &str) {
        assert!(read_section(section).count() > 0, "{section}");
        read_section(section).for_each(|(_, name)| assert!(parse_variant::<T>(name).is_some(), "{name}"));
    }

    #[test]
    fn every_row_has_a_known_name() {
        assert_rows_are_known::<DiscourseRole>("cues");
        assert_rows_are_known::<Marker>("markers");
        assert_rows_are_known::<ScopeKind>("scopes");
        assert_rows_are_known::<WordClass>("grammar");
        assert_rows_are_known::<CaveatKind>("caveats");
    }

    #[test]
    fn every_fact_is_a_formula() {
        for (_, template) in read_section("facts").chain(read_section("moments")) {
            let symbol = crate::syntax::parse_statement("x");
            assert!(
                super::super::descriptions::instantiate_template(template, &symbol, Some(&symbol)).is_some(),
                "{template}"
            );
        }
    }

    #[test]
    fn phrases_match_whole_words_and_respect_anchors() {
        let find_cues = |text| CUES.find_all(text).map(|found| found.value).collect::<Vec<_>>();
        assert_eq!(find_cues("the letter is special"), []);
        assert_eq!(find_cues("we defined it for"), [DiscourseRole::Define, DiscourseRole::Case]);
        assert_eq!(find_cues("for this"), []);
        assert_eq!(MARKERS.find_all("then").count(), 1);
        assert_eq!(MARKERS.find_all("it is then").count(), 0);
    }
}
