//! The unified diff of `check --diff`.

use super::escape::{escape_controls, escape_path};
use similar::TextDiff;
use std::path::Path;

/// A patch for `git apply` or `patch -p1`. It keeps CRLF line ends, and no other control character.
pub fn render_patch(path: &Path, old_text: &str, new_text: &str) -> String {
    let name = escape_path(path.strip_prefix(".").unwrap_or(path)).replace(std::path::MAIN_SEPARATOR, "/");
    // `patch` ends a name at a space, unless a tab ends it.
    let name = format!("{}{}", name.trim_start_matches('/'), if name.contains(' ') { "\t" } else { "" });
    let diff = TextDiff::from_lines(old_text, new_text);
    let patch = diff.unified_diff().header(&format!("a/{name}"), &format!("b/{name}")).to_string();
    patch.split("\r\n").map(escape_controls).collect::<Vec<_>>().join("\r\n")
}
