//! Every definition of each macro in a set of files, whichever documents they belong to.

use super::script::mentions_definition;
use super::{Workspace, parse_yaml, read_page, read_script, read_settings};
use crate::document::context::Context;
use crate::document::{Format, get_extension};
use crate::syntax::{Macro, Macros};
use rustc_hash::FxHashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// A page or a script that is larger is generated, or is a library.
const MAX_SCRIPT_LENGTH: u64 = 256 << 10;
/// The directories of installed renderers, whose own macro tables name functions and not TeX.
const LIBRARY_PREFIXES: [&str; 5] = ["mathjax", "katex", "node_modules", "site_libs", "bower_components"];

pub(super) struct Definition {
    pub meaning: Arc<Macro>,
    /// The first file that has it.
    pub path: PathBuf,
}

/// `None` for a name that has different definitions.
pub(super) struct MacroIndex(FxHashMap<String, Option<Definition>>);

impl MacroIndex {
    pub fn build(workspace: &Workspace, paths: &[PathBuf]) -> MacroIndex {
        let mut definitions = FxHashMap::<String, Option<Definition>>::default();
        for (path, macros) in paths.iter().filter_map(|path| Some((path, read_definitions(workspace, path)?))) {
            for name in macros.iter_names() {
                for meaning in macros.iter_history(name) {
                    let create = || Some(Definition { meaning: meaning.clone(), path: path.clone() });
                    let first = definitions.entry(name.to_owned()).or_insert_with(create);
                    first.take_if(|first| !is_equivalent(&first.meaning, meaning));
                }
            }
        }
        MacroIndex(definitions)
    }

    pub fn get_unique(&self, name: &str) -> Option<&Definition> {
        self.0.get(name)?.as_ref()
    }

    pub fn iter_unique(&self) -> impl Iterator<Item = (&str, &Definition)> {
        self.0.iter().filter_map(|(name, definition)| Some((name.as_str(), definition.as_ref()?)))
    }
}

impl Workspace {
    pub(super) fn get_index(&self) -> &MacroIndex {
        self.index.get_or_init(|| MacroIndex::build(self, self.list_all_files()))
    }
}

/// What one file defines by itself.
fn read_definitions(workspace: &Workspace, path: &Path) -> Option<Macros> {
    let read: fn(&mut Context<'_>, &str) = match get_extension(path).as_str() {
        "html" | "htm" | "jax" | "liquid" | "njk" => read_page,
        "js" | "mjs" | "cjs" | "ts" | "mts" | "json" => read_script,
        "py" if path.ends_with("conf.py") => read_script,
        "yml" | "yaml" => |context, text| _ = parse_yaml(text).map(|settings| read_settings(context, &settings)),
        "toml" => |context, text| _ = toml::from_str(text).map(|settings| read_settings(context, &settings)),
        "tex" | "ltx" | "sty" | "cls" | "rnw" | "md" | "markdown" | "mdx" | "qmd" | "rmd" | "rst" | "ipynb" | "txt" => {
            return read_isolated(workspace, path, |context, text| {
                let format = Format::of(&context.get_current_file().to_string_lossy());
                _ = context.execute_definitions(text, format, false);
            });
        }
        _ => return None,
    };
    let mut directories = path.strip_prefix(workspace.files.get_root()).ok()?.parent()?.iter();
    let is_library = directories.any(|name| {
        LIBRARY_PREFIXES.iter().any(|prefix| name.to_string_lossy().to_ascii_lowercase().starts_with(prefix))
    });
    if is_library || workspace.files.get_length(path) > MAX_SCRIPT_LENGTH {
        None
    } else {
        read_isolated(workspace, path, read)
    }
}

fn read_isolated(workspace: &Workspace, path: &Path, read: fn(&mut Context<'_>, &str)) -> Option<Macros> {
    let text = workspace.find_file(path)?.text;
    let may_define = mentions_definition(&text) || text.contains("acros") || text.contains("math:");
    may_define.then(|| {
        let mut context = Context::new(workspace, path, Macros::default());
        context.is_isolated = true;
        read(&mut context, &text);
        context.scopes.macros
    })
}

/// Whether two definitions differ at most in spaces, and in braces around one character.
pub(super) fn is_equivalent(left: &Macro, right: &Macro) -> bool {
    let normalize = |body: &str| {
        let mut normalized = Vec::new();
        for character in body.chars().filter(|character| !character.is_whitespace()) {
            match (character, &normalized[..]) {
                ('}', [.., '{', _]) => _ = normalized.remove(normalized.len() - 2),
                _ => normalized.push(character),
            }
        }
        normalized
    };
    match (left, right) {
        (Macro::Template { parameters, body }, Macro::Template { parameters: other_parameters, body: other_body }) => {
            parameters == other_parameters && normalize(body) == normalize(other_body)
        }
        _ => left == right,
    }
}
