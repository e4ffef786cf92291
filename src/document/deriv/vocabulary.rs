//! `grammar/derivation.words`: the keywords of `.deriv` files, and the words that start a remark.

use super::Keyword;
use std::sync::LazyLock;

const SOURCE: &str = include_str!("../../../grammar/derivation.words");

/// A phrase in a fact, and the formula text that it stands for.
pub struct Replacement {
    pub phrase: String,
    pub text: String,
    pub is_ending: bool,
}

#[derive(Default)]
struct Vocabulary {
    /// `None` introduces an ordinary row.
    keywords: Vec<(String, Option<Keyword>)>,
    clause_words: Vec<String>,
    connective_words: Vec<String>,
    remark_words: Vec<String>,
    replacements: Vec<Replacement>,
}

static VOCABULARY: LazyLock<Vocabulary> = LazyLock::new(|| {
    let mut vocabulary = Vocabulary::default();
    for (class, spellings) in SOURCE.lines().filter_map(|line| line.split_once(' ')) {
        let mut spellings = spellings.split(' ').map(|spelling| spelling.replace('_', " "));
        match class {
            "clause" => vocabulary.clause_words.extend(spellings),
            "connective" => vocabulary.connective_words.extend(spellings),
            "remark" => vocabulary.remark_words.extend(spellings),
            "replace" | "ending" => vocabulary.replacements.extend(
                (spellings.next().zip(spellings.next())).map(|(phrase, text)| Replacement {
                    phrase,
                    text,
                    is_ending: class == "ending",
                }),
            ),
            _ if let Some(keyword) = parse_keyword_class(class) => {
                vocabulary.keywords.extend(spellings.map(|spelling| (spelling, keyword)));
            }
            _ => {}
        }
    }
    vocabulary
});

fn parse_keyword_class(class: &str) -> Option<Option<Keyword>> {
    Some(match class {
        "given" => Some(Keyword::Given),
        "let" => Some(Keyword::Let),
        "where" => Some(Keyword::Where),
        "wrt" => Some(Keyword::Wrt),
        "derivation" => Some(Keyword::Derivation),
        "expect" => Some(Keyword::Expect),
        "row" => None,
        _ => return None,
    })
}

/// The keyword that `line` starts with, and the text after it.
pub fn split_keyword(line: &str) -> (Option<Keyword>, &str) {
    let matches = VOCABULARY.keywords.iter().filter_map(|(spelling, keyword)| {
        let (start, rest) = line.split_at_checked(spelling.len())?;
        let is_word = start.eq_ignore_ascii_case(spelling) && (rest.is_empty() || rest.starts_with([' ', '\t', ':']));
        // In `set = 1` and `goal + 1` the word is a name.
        let is_operand = !rest.starts_with(':') && rest.trim_start().starts_with(['=', '+', '*', '/', '<', '>']);
        (is_word && !is_operand).then(|| (*keyword, rest.trim_start().trim_start_matches(':').trim_start()))
    });
    matches.min_by_key(|(_, rest)| rest.len()).unwrap_or((None, line))
}

pub fn is_clause_word(word: &str) -> bool {
    VOCABULARY.clause_words.iter().any(|spelling| spelling == word)
}

pub fn is_connective_word(word: &str) -> bool {
    VOCABULARY.connective_words.iter().any(|spelling| spelling.eq_ignore_ascii_case(word))
}

pub fn is_remark_word(word: &str) -> bool {
    is_connective_word(word) || VOCABULARY.remark_words.iter().any(|spelling| spelling.eq_ignore_ascii_case(word))
}

pub fn get_replacements() -> &'static [Replacement] {
    &VOCABULARY.replacements
}

#[test]
fn every_line_has_a_known_class_and_every_replacement_fits() {
    for line in SOURCE.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let class = line.split(' ').next().unwrap();
        assert!(
            parse_keyword_class(class).is_some()
                || ["clause", "connective", "remark", "replace", "ending"].contains(&class)
        );
    }
    assert!(get_replacements().iter().all(|replacement| replacement.text.len() <= replacement.phrase.len()));
}
