//! The rule set, for reading.

use crate::kernel::axioms::Rule;

/// Each rule's name, description, statement and conditions, under the title of its chapter.
pub fn render_listing(rules: &[&Rule]) -> String {
    let entry = |rule: &&Rule| {
        let mut text = format!("{}: {}\n", rule.name, rule.description);
        let lines = [("", vec![rule.formula()]), ("for ", rule.declarations()), ("if ", rule.conditions())];
        for (word, parts) in lines.iter().filter(|(_, parts)| parts.iter().any(|part| !part.is_empty())) {
            text += &format!("  {word}{}\n", parts.join("; "));
        }
        text
    };
    let chapters = rules.chunk_by(|a, b| a.chapter == b.chapter).map(|chapter| {
        let title = if rules.len() > 1 { format!("# {}\n\n", chapter[0].chapter) } else { String::new() };
        title + &chapter.iter().map(entry).collect::<Vec<_>>().join("\n")
    });
    chapters.collect::<Vec<_>>().join("\n")
}
