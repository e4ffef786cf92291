//! LaTeX as MathML.

use crate::check::isolation::catch_panic;
use crate::report::escape::{escape_controls, escape_html};
use math_core::{LatexToMathML, MathDisplay};

/// A longer formula is shown as its source, which bounds the converter's recursion.
const MAX_LENGTH: usize = 4000;

/// They spell `<`, or make links and styles.
const UNSAFE_COMMANDS: [&str; 8] =
    [r"\lt", r"\textless", r"\char", r"\symbol", r"\href", r"\eqref", r"\color", r"\textcolor"];

#[derive(Default)]
pub(super) struct Typesetter(LatexToMathML);

impl Typesetter {
    /// What can't be typeset is shown as its source.
    pub fn typeset_formula(&self, latex: &str) -> String {
        // A name can hold any text, and the converter copies `<` from some names into its markup. So it gets
        // two other relations in place of the angle brackets, and none of the commands that spell them.
        let escaped = escape_controls(latex).replace('<', "⋖").replace('>', "⋗");
        let is_plain = latex.len() <= MAX_LENGTH
            && !latex.contains('"')
            && !UNSAFE_COMMANDS.iter().any(|command| latex.contains(command));
        let convert =
            || self.0.convert_with_local_state(&format!(r"\displaystyle {escaped}"), MathDisplay::Inline).ok();
        match is_plain.then(|| catch_panic(convert)) {
            Some(Ok(Some(converted))) => converted.mathml.replace('⋖', "&lt;").replace('⋗', "&gt;"),
            _ => format!("<code>{}</code>", escape_html(latex)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_stay_text() {
        for command in ["operatorname", "text", "mathrm"] {
            for name in ["<script>alert(1)</script>", r"\lt script\gt", r"\textless script"] {
                let markup = Typesetter::default().typeset_formula(&format!("\\{command}{{{name}}}(x)"));
                assert!(!markup.contains("<script") && !markup.contains("< script"), "{markup}");
            }
        }
        assert!(Typesetter::default().typeset_formula("a < b").contains("&lt;</mo>"));
    }
}
