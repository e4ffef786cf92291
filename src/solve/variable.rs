//! Splits a written variable into its name and its indices.

use crate::conventions::Convention;
use crate::syntax::{Bracket, Kind, Tree};

/// A name and its index letters.
pub fn split_variable(tree: &Tree) -> Option<(String, Vec<String>)> {
    match (&tree.kind, &tree.parts[..]) {
        (Kind::Letter(name), _) => Some((name.to_string(), Vec::new())),
        (Kind::Sub | Kind::Sup, [base, script])
            if tree.kind == Kind::Sub || matches!(script.kind, Kind::Group(Bracket::Round, _)) =>
        {
            let (name, mut indices) = split_variable(base)?;
            let mut marks = Vec::new();
            script.walk(&mut |node| match &node.kind {
                Kind::Letter(text) | Kind::Number(text) | Kind::Word(text) => marks.push(text.to_string()),
                _ => {}
            });
            if !marks.iter().all(|mark| Convention::EntryIndex.contains(mark)) {
                return Some((format!("{name}_{{{}}}", marks.concat()), indices));
            }
            indices.extend(marks);
            Some((name, indices))
        }
        _ => None,
    }
}
