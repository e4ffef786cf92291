//! What the sentence around a formula says of it.

use super::phrases::{CUES, DiscourseRole, MARKERS, Marker, WordClass, is_word_of};
use super::prose::{FULL_STOP, PARAGRAPH_BREAK, PAUSE, ProseTokens};
use crate::syntax::{BigOperator, Relation};

/// A set of [`Marker`]s.
#[derive(Clone, Copy, Debug, Default, Hash)]
pub struct Markers(u64);

impl Markers {
    pub fn find_in(text: &str) -> Markers {
        Markers(MARKERS.find_all(text).fold(0, |bits, found| bits | 1 << found.value as u32))
    }

    pub fn contains(self, marker: Marker) -> bool {
        self.0 >> marker as u32 & 1 == 1
    }

    /// Those of its markers that are among `markers`.
    pub fn select_markers(self, markers: &[Marker]) -> Markers {
        Markers(markers.iter().fold(0, |bits, &marker| bits | self.0 & 1 << marker as u32))
    }

    pub fn union(self, other: Markers) -> Markers {
        Markers(self.0 | other.0)
    }
}

#[derive(Clone, Copy, Debug, Default, Hash)]
pub struct Discourse {
    pub cue: Option<DiscourseRole>,
    /// The number of its sentence in the document.
    pub sentence: usize,
    /// The markers of its whole sentence.
    pub markers: Markers,
    /// The markers of its sentence before it, since the last display.
    pub lead_in: Markers,
    /// The markers of the paragraph before it.
    pub paragraph: Markers,
    /// The last optimiser that this paragraph names.
    pub aim: Option<BigOperator>,
    /// No word separates it from the formula before.
    pub is_adjacent: bool,
    /// A unit such as "million" follows it.
    pub has_unit: bool,
    /// A relation just outside its delimiters, as in `= $x$`.
    pub leading_relation: Option<Relation>,
}

/// What [`analyse_discourse`] needs to know of a formula.
pub struct FormulaContext<'p> {
    /// The prose since the formula before.
    pub before: &'p ProseTokens,
    pub is_display: bool,
    pub has_relation: bool,
    /// It holds the full stop of its sentence.
    pub ends_sentence: bool,
}

/// The discourse of each formula. `trailing` is the prose after the last one.
pub fn analyse_discourse(formulas: &[FormulaContext<'_>], trailing: &ProseTokens) -> Vec<Discourse> {
    let mut all: Vec<Discourse> = Vec::with_capacity(formulas.len());
    let mut sentence_markers = vec![Markers::default()];
    let mut tracker = DiscourseTracker::default();
    let (mut lead_in, mut paragraph, mut aim) = (Markers::default(), Markers::default(), None);
    for (index, formula) in formulas.iter().enumerate() {
        let previous = index.checked_sub(1).map(|index| &formulas[index]);
        let (before, is_closed) = (formula.before, previous.is_none_or(|previous| previous.ends_sentence));
        if previous.is_some_and(|previous| previous.is_display) {
            (lead_in, paragraph, aim) = Default::default();
        }
        if is_closed || before.has_token(FULL_STOP) {
            if !is_closed {
                add_markers(&mut sentence_markers, Markers::find_in(before.get_first_sentence()));
            }
            sentence_markers.push(Markers::default());
            (tracker, lead_in) = Default::default();
        }
        let markers = Markers::find_in(before.get_last_sentence());
        add_markers(&mut sentence_markers, markers);
        lead_in = lead_in.union(markers);
        if before.has_words()
            && before.has_token(PARAGRAPH_BREAK)
            && before.as_str().trim_end_matches([' ', '¶']).contains(PARAGRAPH_BREAK)
        {
            (paragraph, aim) = Default::default();
        }
        paragraph = paragraph.union(Markers::find_in(before.get_last_paragraph()));
        aim = find_aim(before.get_last_paragraph()).or(aim);
        all.push(Discourse {
            cue: tracker.advance_role(formula, previous),
            sentence: sentence_markers.len() - 1,
            lead_in,
            paragraph,
            aim,
            is_adjacent: previous.is_some() && !before.has_words(),
            ..Discourse::default()
        });
    }
    if formulas.last().is_some_and(|last| !last.ends_sentence) {
        add_markers(&mut sentence_markers, Markers::find_in(trailing.get_first_sentence()));
    }
    all.iter_mut().for_each(|discourse| discourse.markers = sentence_markers[discourse.sentence]);
    all
}

fn add_markers(sentences: &mut [Markers], markers: Markers) {
    if let Some(current) = sentences.last_mut() {
        *current = current.union(markers);
    }
}

fn find_aim(paragraph: &str) -> Option<BigOperator> {
    let aims = MARKERS.find_all(paragraph).filter_map(|found| match found.value {
        Marker::Maximised => Some(BigOperator::ArgMax),
        Marker::Minimised => Some(BigOperator::ArgMin),
        _ => None,
    });
    aims.last()
}

/// The cue of an open sentence.
#[derive(Default)]
struct DiscourseTracker {
    /// It holds until the next cue or main clause.
    lasting: Option<DiscourseRole>,
    /// It holds for one formula and the rest of its list: "with `a = 1` and `b = 2`".
    adjacent: Option<DiscourseRole>,
}

impl DiscourseTracker {
    fn advance_role(
        &mut self,
        formula: &FormulaContext<'_>,
        previous: Option<&FormulaContext<'_>>,
    ) -> Option<DiscourseRole> {
        let before = formula.before;
        let follows_display = previous.is_some_and(|previous| previous.is_display);
        // In "if $x > 0$, $$y = x$$" the display is the main clause.
        let is_main_clause = previous.is_some_and(|previous| previous.has_relation)
            && formula.is_display
            && !follows_display
            && before.iter().next() == Some(PAUSE)
            && before.iter().all(|token| [PAUSE, PARAGRAPH_BREAK].contains(&token));
        if !before.is_conjunction()
            || is_main_clause
            || formula.is_display && !previous.is_some_and(|previous| previous.has_relation)
        {
            self.adjacent = None;
        }
        let has_subject = (follows_display || before.iter().next() == Some(PAUSE))
            && before
                .iter()
                .find(|token| ![PAUSE, PARAGRAPH_BREAK].contains(token))
                .is_some_and(|word| is_word_of(WordClass::Subject, word));
        if (has_subject || is_main_clause && self.lasting != Some(DiscourseRole::Define))
            && self.lasting != Some(DiscourseRole::Result)
        {
            self.lasting = None;
        }
        let sentence = before.get_last_sentence().trim_end_matches([' ', '¶']);
        let mut last_end = None;
        for found in CUES.find_all(sentence) {
            // Of two phrases with one end, the longer is found first.
            if last_end.replace(found.end) == Some(found.end) {
                continue;
            }
            *if found.is_adjacent { &mut self.adjacent } else { &mut self.lasting } = Some(found.value);
        }
        match self.adjacent.or(self.lasting) {
            Some(DiscourseRole::Universal) => (!formula.is_display).then_some(DiscourseRole::Case),
            cue => cue,
        }
    }
}
