//! `grammar/vocabulary.table` and `grammar/environments.table`: words by class.

use rustc_hash::FxHashSet;
use std::sync::LazyLock;

const VOCABULARY: &str = include_str!("../../grammar/vocabulary.table");
const ENVIRONMENTS: &str = include_str!("../../grammar/environments.table");

/// Pairs of a class and a word.
type WordClasses = FxHashSet<(&'static str, &'static str)>;

fn load_classes(source: &'static str) -> WordClasses {
    let lines = source.lines().filter(|line| !line.starts_with('#')).filter_map(|line| line.split_once(' '));
    lines.flat_map(|(class, words)| words.split_ascii_whitespace().map(move |word| (class, word))).collect()
}

static WORDS: LazyLock<WordClasses> = LazyLock::new(|| load_classes(VOCABULARY));
static ENVIRONMENT_NAMES: LazyLock<WordClasses> = LazyLock::new(|| load_classes(ENVIRONMENTS));

/// A class of `vocabulary.table`, which describes each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum WordClass {
    Reason,
    Citation,
    Sequel,
    Filler,
    Modifier,
    Method,
    Hypothesis,
    Distribution,
    ScriptedDistribution,
    Count,
}

impl WordClass {
    fn get_name(self) -> &'static str {
        match self {
            WordClass::Reason => "reason",
            WordClass::Citation => "citation",
            WordClass::Sequel => "sequel",
            WordClass::Filler => "filler",
            WordClass::Modifier => "modifier",
            WordClass::Method => "method",
            WordClass::Hypothesis => "hypothesis",
            WordClass::Distribution => "distribution",
            WordClass::ScriptedDistribution => "scripted-distribution",
            WordClass::Count => "count",
        }
    }

    pub fn contains(self, word: &str) -> bool {
        WORDS.contains(&(self.get_name(), word))
    }
}

/// Whether `word` joins a note or a statement to what precedes it.
pub(super) fn is_connective(word: &str) -> bool {
    introduces_note(word) || WordClass::Sequel.contains(word)
}

/// Whether the mathematics after `word` is a premise of the row.
pub(super) fn introduces_note(word: &str) -> bool {
    WordClass::Reason.contains(word) || WordClass::Citation.contains(word)
}

/// The words of `text` in lower case, without punctuation, numbers and commands.
pub(super) fn split_words(text: &str) -> Vec<String> {
    let chunks = text.split(|character: char| !character.is_alphanumeric() && !matches!(character, '.' | '\\' | '\''));
    let words = chunks.map(|chunk| chunk.trim_end_matches("'s").trim_matches(['.', '\'']));
    words.filter(|word| word.starts_with(char::is_alphabetic)).map(str::to_lowercase).collect()
}

pub(super) fn has_environment_class(name: &str, class: &str) -> bool {
    ENVIRONMENT_NAMES.contains(&(class, name))
}

#[test]
fn every_word_has_a_known_class_and_can_match() {
    use WordClass::*;
    for &(class, word) in WORDS.iter() {
        let is_text =
            [Reason, Citation, Sequel, Filler, Modifier, Method, Hypothesis].map(WordClass::get_name).contains(&class);
        let is_name = [Distribution, ScriptedDistribution, Count].map(WordClass::get_name).contains(&class);
        assert!(is_name || is_text && split_words(word) == [word], "{class} {word}");
    }
    let classes = "round square bar double-bar matrix array cases unsupported position options argument";
    for (class, name) in ENVIRONMENT_NAMES.iter() {
        assert!(classes.split(' ').any(|known| known == *class) && !name.ends_with('*'), "{class} {name}");
    }
}
