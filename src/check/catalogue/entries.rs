//! `grammar/formulas.txt`. Its lines are split on first use, and a formula is parsed when a text first names it.

use std::sync::LazyLock;

const SOURCE: &str = include_str!("../../../grammar/formulas.txt");

/// Which differences of scale an entry ignores.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scaling {
    Exact,
    /// A positive factor, and an outer sum, mean or optimiser.
    Loss,
    /// Those of a loss, and the sign.
    Objective,
}

pub struct Variant {
    pub formula: &'static str,
    /// The claim that derives it, after the givens that it needs. A definition has none.
    pub derivation: Option<&'static str>,
}

pub struct Entry {
    /// Its index in [`ENTRIES`].
    pub index: usize,
    pub title: &'static str,
    pub names: &'static str,
    /// Facts, with `;` between them.
    pub givens: &'static str,
    pub scaling: Scaling,
    pub variants: Vec<Variant>,
}

pub static ENTRIES: LazyLock<Vec<Entry>> = LazyLock::new(|| {
    let (mut entries, mut names, mut givens) = (Vec::<Entry>::new(), "", "");
    for (keyword, rest) in SOURCE.lines().filter_map(|line| line.split_once(' ')) {
        let index = entries.len();
        let mut add_entry =
            |scaling| entries.push(Entry { index, title: rest, names, givens, scaling, variants: Vec::new() });
        match keyword {
            "formula" => add_entry(Scaling::Exact),
            "loss" => add_entry(Scaling::Loss),
            "objective" => add_entry(Scaling::Objective),
            "names" => (names, givens) = (rest, ""),
            "given" => givens = rest,
            "" if let Some(entry) = entries.last_mut() => {
                let (formula, derivation) = rest.split_once("::").map_or((rest, None), |(a, b)| (a, Some(b.trim())));
                entry.variants.push(Variant { formula: formula.trim(), derivation });
            }
            _ => {}
        }
    }
    entries
});

fn read_list(keyword: &str) -> Vec<&'static str> {
    SOURCE.lines().filter_map(|line| line.strip_prefix(keyword)).flat_map(|list| list.split(", ")).collect()
}

static COUNTS: LazyLock<Vec<&str>> = LazyLock::new(|| read_list("counts "));
/// The words after which a name means something else.
pub static MODIFIERS: LazyLock<Vec<&str>> = LazyLock::new(|| read_list("modifiers "));

pub fn get_counts() -> &'static [&'static str] {
    &COUNTS
}

pub fn find_count(word: &str) -> Option<usize> {
    COUNTS.iter().position(|count| count.eq_ignore_ascii_case(word))
}
