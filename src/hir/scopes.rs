//! The sections, theorems and examples of a document, as ranges of formula indices.

use serde::Deserialize;
use std::ops::Range;

/// Deeper headings divide one argument, so they end no section.
const MAX_SECTION_LEVEL: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ScopeKind {
    Theorem,
    Proof,
    Example,
    Solution,
    /// A definition or a remark. What it states holds after it.
    Remark,
    /// A caption, a table or an algorithm.
    Figure,
    Slide,
}

/// Something that starts before the formula `index`.
pub struct Boundary {
    pub index: usize,
    pub kind: BoundaryKind,
}

pub enum BoundaryKind {
    Heading {
        level: usize,
    },
    /// A paragraph that opens with a word such as "Theorem". It reaches to the next boundary.
    Paragraph(ScopeKind),
    /// An environment, which ends before the formula `end`.
    Region {
        kind: ScopeKind,
        end: usize,
    },
}

/// Where one formula lies.
#[derive(Clone, Debug)]
pub struct Location {
    pub section: Range<usize>,
    /// The index of the first formula after the last boundary.
    pub passage_start: usize,
    /// The innermost scope that confines its statements. A theorem's includes its proof.
    pub scope: Option<(ScopeKind, Range<usize>)>,
}

/// The location of each of `formula_count` formulas. `boundaries` are in the order of the document.
pub fn locate_formulas(boundaries: &[Boundary], formula_count: usize) -> Vec<Location> {
    let mut locations = vec![Location { section: 0..formula_count, passage_start: 0, scope: None }; formula_count];
    let section_ends = find_section_ends(boundaries, formula_count);
    let scopes = find_scopes(boundaries, formula_count);
    let (mut open_scopes, mut next) = (Vec::<&(ScopeKind, Range<usize>, usize)>::new(), 0);
    let (mut section, mut passage_start) = (0..formula_count, 0);
    for (index, location) in locations.iter_mut().enumerate() {
        while let Some(boundary) = boundaries.get(next).filter(|boundary| boundary.index <= index) {
            if let Some(end) = section_ends[next] {
                section = index..end;
            }
            let continues = matches!(
                scopes[next],
                Some((ScopeKind::Proof | ScopeKind::Solution | ScopeKind::Figure | ScopeKind::Remark, ..))
            );
            passage_start = if continues { passage_start } else { boundary.index };
            open_scopes.extend(
                scopes[next].as_ref().filter(|(kind, ..)| !matches!(kind, ScopeKind::Remark | ScopeKind::Slide)),
            );
            next += 1;
        }
        while open_scopes.pop_if(|(_, range, _)| range.end <= index).is_some() {}
        let scope = open_scopes.last().map(|(kind, range, reach)| (*kind, range.start..*reach));
        *location = Location { section: section.clone(), passage_start, scope };
    }
    locations
}

/// For each heading that starts a section, the index of the first formula after that section.
fn find_section_ends(boundaries: &[Boundary], formula_count: usize) -> Vec<Option<usize>> {
    let mut next_by_level = [formula_count; MAX_SECTION_LEVEL + 1];
    let mut find_end = |boundary: &Boundary| match boundary.kind {
        BoundaryKind::Heading { level } if level <= MAX_SECTION_LEVEL => {
            let end = next_by_level[level];
            next_by_level[level..].fill(boundary.index);
            Some(end)
        }
        _ => None,
    };
    let mut ends: Vec<_> = boundaries.iter().rev().map(&mut find_end).collect();
    ends.reverse();
    ends
}

/// For each boundary that starts a scope: its kind, its formulas, and the end of its proof or solution.
fn find_scopes(boundaries: &[Boundary], formula_count: usize) -> Vec<Option<(ScopeKind, Range<usize>, usize)>> {
    let mut scopes = vec![None; boundaries.len()];
    // The next boundary that is not a figure, and the next scope among those.
    let (mut next_index, mut next_scope) = (formula_count, None::<(ScopeKind, usize)>);
    for (position, boundary) in boundaries.iter().enumerate().rev() {
        let scope = match boundary.kind {
            BoundaryKind::Heading { .. } => None,
            BoundaryKind::Paragraph(kind) => Some((kind, next_index)),
            BoundaryKind::Region { kind, end } => Some((kind, end)),
        };
        scopes[position] = scope.map(|(kind, end)| {
            let reach = match (kind, next_scope) {
                (ScopeKind::Theorem, Some((ScopeKind::Proof, reach)))
                | (ScopeKind::Example, Some((ScopeKind::Solution, reach))) => reach.max(end),
                _ => end,
            };
            (kind, boundary.index..end, reach)
        });
        // A heading such as "Proof" is followed by a paragraph boundary at the same index, and must not hide it.
        let names_next = scope.is_none() && next_index == boundary.index;
        if !matches!(scope, Some((ScopeKind::Figure, _))) && !names_next {
            (next_index, next_scope) = (boundary.index, scope);
        }
    }
    scopes
}
