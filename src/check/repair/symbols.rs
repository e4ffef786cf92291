//! Edits that put one symbol, index or bound for another.

use super::edit::{EditKind, quote_source};
use super::generator::{MutationGenerator, is_transpose};
use crate::conventions::Convention;
use crate::syntax::{Kind, Span, Tree, queries};

/// How many different symbols of each side are paired up.
const MAX_SYMBOLS: usize = 6;

/// The letters, subscripted letters and numeric indices of a side, each with its uses.
fn collect_atoms(side: &Tree) -> Vec<Vec<&Tree>> {
    fn collect_symbols<'t>(node: &'t Tree, is_index: bool, found: &mut Vec<Vec<&'t Tree>>) {
        let is_atom = match (&node.kind, &node.parts[..]) {
            (Kind::Letter(name), _) => {
                !matches!(&**name, "\\pi" | "\\partial" | "\\nabla")
                    && !name.starts_with("\\mathcal")
                    && !name.starts_with("\\mathbb")
            }
            (Kind::Sub, [Tree { kind: Kind::Letter(_), .. }, _]) => true,
            (Kind::Number(_), _) => is_index,
            (Kind::Sup, [base, script]) if is_transpose(script) => return collect_symbols(base, false, found),
            _ => false,
        };
        if is_atom {
            match found.iter().take(64).position(|uses| uses[0] == node) {
                Some(known) => found[known].push(node),
                None => found.push(vec![node]),
            }
        }
        for (position, part) in node.parts.iter().enumerate() {
            let inherits = is_index && matches!(node.kind, Kind::Group(..));
            collect_symbols(part, inherits || position > 0 && matches!(node.kind, Kind::Sub | Kind::Chain), found);
        }
    }
    let mut found = Vec::new();
    collect_symbols(side, false, &mut found);
    found
}

/// `\bar{x}` for `x`, or an entry for a letter, may be what a definition says.
fn is_similar(old: &Tree, new: &Tree) -> bool {
    std::mem::discriminant(&old.kind) == std::mem::discriminant(&new.kind) && is_accented(old) == is_accented(new)
}

/// Whether two symbols differ only in an accent, or only in a subscript.
fn are_variants(a: &Tree, b: &Tree) -> bool {
    if let ([base, script], [other_base, other_script]) = (&a.parts[..], &b.parts[..]) {
        return base == other_base || script == other_script && are_variants(base, other_base);
    }
    let is_accent_of = |accented: &str, plain: &str| accented.ends_with(&format!("{{{plain}}}"));
    a.name().zip(b.name()).is_some_and(|(a, b)| is_accent_of(a, b) || is_accent_of(b, a))
}

/// Whether two symbols differ, at one position, only in font or in characters that look alike.
fn classify_resemblance(old: &Tree, new: &Tree) -> Option<EditKind> {
    fn get_text(tree: &Tree) -> Option<&str> {
        if let Kind::Number(digits) = &tree.kind { Some(digits) } else { tree.name() }
    }
    if let ([base, script], [other_base, other_script]) = (&old.parts[..], &new.parts[..]) {
        return match (base == other_base, script == other_script) {
            (true, _) => classify_resemblance(script, other_script),
            (_, true) => classify_resemblance(base, other_base),
            _ => None,
        };
    }
    let pair = [get_text(old)?, get_text(new)?];
    let is_font_of =
        |[plain, bold]: [&str; 2]| queries::list_whole_spellings(plain)[1..].iter().any(|whole| whole == bold);
    let mut lookalikes = Convention::Lookalike.get_names().as_chunks::<2>().0.iter();
    match () {
        _ if lookalikes.any(|&[a, b]| pair == [a, b] || pair == [b, a]) => Some(EditKind::Lookalike),
        _ => is_font_of(pair).then_some(EditKind::Font),
    }
}

fn is_accented(symbol: &Tree) -> bool {
    symbol.name().map_or_else(|| symbol.parts.first().is_some_and(is_accented), |name| name.contains('{'))
}

impl MutationGenerator<'_> {
    /// Replaces symbols that occur more often than on the other side by those that occur less often.
    pub(super) fn mutate_symbols(&mut self) {
        let (mut surplus, mut other_atoms) = (collect_atoms(self.side), collect_atoms(self.other));
        let own = surplus.clone();
        surplus.retain(|uses| self.side_index.count_surplus(uses[0], self.other_index) > 0);
        surplus.sort_by_key(|uses| self.other_index.count_occurrences(self.side_index.key_of(uses[0])));
        // An unmatched symbol may also stand for one that both sides have equally often.
        other_atoms.sort_by_key(|uses| {
            (
                self.other_index.count_surplus(uses[0], self.side_index) == 0,
                self.side_index.count_occurrences(self.other_index.key_of(uses[0])),
            )
        });
        for uses in surplus.iter().take(MAX_SYMBOLS) {
            let is_unmatched = self.other_index.count_occurrences(self.side_index.key_of(uses[0])) == 0;
            let replacements = other_atoms.iter().chain(own.iter().filter(|_| is_unmatched)).map(|uses| uses[0]);
            let mut tried = vec![uses[0]];
            for new in replacements {
                let deficient = self.other_index.count_surplus(new, self.side_index) > 0;
                if (deficient || is_unmatched) && tried.len() <= MAX_SYMBOLS && !tried.contains(&new) {
                    tried.push(new);
                    self.replace_symbol(uses, new, is_unmatched, deficient);
                }
            }
        }
        self.restore_accents(&surplus);
        self.replace_lookalikes(&surplus, &other_atoms);
        let deficient: Vec<&Tree> = other_atoms
            .iter()
            .map(|uses| uses[0])
            .filter(|new| self.other_index.count_surplus(new, self.side_index) > 0)
            .take(3)
            .collect();
        self.mutate_unshared_parts(self.side, &deficient);
    }

    /// Replaces each symbol that the other side lacks by one of that side which resembles it.
    fn replace_lookalikes(&mut self, surplus: &[Vec<&Tree>], others: &[Vec<&Tree>]) {
        for uses in surplus.iter().take(MAX_SYMBOLS) {
            let old = uses[0];
            let resemble = |others: &Vec<&'_ Tree>| Some((others[0].span, classify_resemblance(old, others[0])?));
            if self.other_index.count_occurrences(self.side_index.key_of(old)) == 0
                && let Some((new, kind)) = others.iter().find_map(resemble)
            {
                let splices: Vec<(Span, &str)> = uses.iter().map(|node| (node.span, self.get_source(new))).collect();
                self.add_edit(1, kind, old.span, &format!("# should be {}", quote_source(self.text, new)), &splices);
            }
        }
    }

    /// An estimate is put in for its symbol on purpose, but a bar or a hat is not taken off on purpose.
    fn restore_accents(&mut self, surplus: &[Vec<&Tree>]) {
        let sources = [self.other].into_iter().chain(self.givens.iter().copied().filter(|given| given.span.start > 0));
        let accented: Vec<&Tree> =
            sources.flat_map(collect_atoms).map(|uses| uses[0]).filter(|new| is_accented(new)).collect();
        for uses in surplus.iter().take(MAX_SYMBOLS) {
            let &[old] = &uses[..] else { continue };
            if let Some(new) = accented.iter().find(|new| !is_accented(old) && are_variants(old, new)) {
                let reason = format!("# should be {}", quote_source(self.text, new.span));
                self.add_edit(3, EditKind::Symbol, old.span, &reason, &[(old.span, self.get_source(new.span))]);
            }
        }
    }

    /// A letter that stands in a part which the other side lacks may be wrong, however often both sides use it.
    fn mutate_unshared_parts(&mut self, part: &Tree, deficient: &[&Tree]) {
        if self.side_index.count_surplus(part, self.other_index) == 0 {
            return;
        }
        for (position, node) in part.parts.iter().enumerate() {
            let is_index = matches!((&part.kind, position), (Kind::Sub, 1) | (Kind::BigOperator(_), 0));
            for new in deficient
                .iter()
                .filter(|new| matches!(node.kind, Kind::Letter(_)) && **new != node && is_similar(node, new))
            {
                let reason = format!("# should be {}", quote_source(self.text, new.span));
                self.add_edit(
                    5,
                    if is_index { EditKind::Index } else { EditKind::Symbol },
                    node.span,
                    &reason,
                    &[(node.span, self.get_source(new.span))],
                );
            }
            self.mutate_unshared_parts(node, deficient);
        }
    }

    fn replace_symbol(&mut self, uses: &[&Tree], new: &Tree, is_unmatched: bool, deficient: bool) {
        let (old, text) = (uses[0], self.get_source(new.span));
        let is_absent = self.side_index.count_occurrences(self.other_index.key_of(new)) == 0;
        let is_dissimilar = !is_similar(old, new);
        let rank =
            2 + u8::from(!is_unmatched) + u8::from(!is_absent) + 3 * u8::from(!deficient) + u8::from(is_dissimilar);
        let reason = format!("# should be {}", quote_source(self.text, new.span));
        let single = match (&old.parts[..], &new.parts[..]) {
            _ if is_dissimilar => EditKind::Part,
            ([old, _], [new, _]) if old == new => EditKind::Index,
            _ if matches!(old.kind, Kind::Number(_)) => EditKind::Index,
            _ if [old, new].iter().all(|symbol| Convention::LikelyDensity.contains_some(symbol.name())) => {
                EditKind::Density
            }
            _ => EditKind::Symbol,
        };
        if is_unmatched && uses.len() == 1 && !is_absent && are_variants(old, new) {
            // An estimate that is put in for a symbol would stand for every use of it.
            self.add_edit(2, EditKind::Symbol, old.span, &reason, &[(old.span, text)]);
        } else if is_unmatched {
            let mut head = old;
            while let Some(first) = head.parts.first() {
                head = first;
            }
            let splices: Vec<(Span, &str)> = uses.iter().map(|node| (node.span, text)).collect();
            let renaming = EditKind::Renaming(head.name().unwrap_or_default().to_owned());
            self.add_edit(
                rank,
                if is_accented(old) && old.parts.len() != new.parts.len() || matches!(new.kind, Kind::Number(_)) {
                    EditKind::Part
                } else {
                    renaming
                },
                old.span,
                &reason,
                &splices,
            );
        }
        if !is_unmatched || uses.len() > 1 {
            for node in uses.iter().take(MAX_SYMBOLS) {
                self.add_edit(rank + 1, single.clone(), node.span, &reason, &[(node.span, text)]);
            }
        }
        if !is_unmatched && uses.len() > 2 {
            let later: Vec<(Span, &str)> = uses[uses.len() / 2..].iter().map(|node| (node.span, text)).collect();
            self.add_edit(rank + 1, single, later[0].0, &reason, &later);
        }
    }
}
