//! The macros that a site generator gives to every page: its configuration files and its theme.

use super::index::MacroIndex;
use super::{Workspace, parse_yaml, read_script, read_settings};
use crate::document::context::Context;
use crate::document::tex::Policy;
use crate::document::{Format, get_extension};
use crate::syntax::{Macro, Macros};
use std::path::Path;
use std::sync::Arc;

/// They apply to their directory and all below it. Of two definitions, the later one wins.
const SETTINGS_FILES: [&str; 13] = [
    ".vscode/settings.json",
    "book.toml",
    "_config.yml",
    "_config.yaml",
    "conf.py",
    "myst.yml",
    "_site.yml",
    "_output.yml",
    "_quarto.yml",
    "_quarto.yaml",
    "_metadata.yml",
    "_metadata.yaml",
    "mkdocs.yml",
];
/// Where Jekyll, Hugo, Sphinx, MkDocs, mdBook, VitePress and VuePress keep the templates and scripts of all pages.
const THEME_DIRECTORIES: [&str; 10] = [
    "_includes",
    "_layouts",
    "layouts",
    "_static",
    "_templates",
    "overrides",
    "javascripts",
    "theme",
    ".vitepress",
    ".vuepress",
];

#[derive(Clone, Default)]
pub(super) struct Site {
    pub macros: Macros,
    pub is_myst: bool,
    pub is_math_default_role: bool,
}

impl Workspace {
    /// The settings of the pages in `directory`.
    pub(super) fn get_site(&self, directory: &Path) -> Arc<Site> {
        let mut directories: Vec<_> = [directory].into_iter().chain(self.iter_ancestors(directory)).collect();
        directories.reverse();
        directories.into_iter().fold(Arc::default(), |parent, directory| {
            self.sites.get_or_compute(directory, || self.read_site(directory, Site::clone(&parent)))
        })
    }

    fn read_site(&self, directory: &Path, mut site: Site) -> Site {
        let theme_paths = THEME_DIRECTORIES.iter().flat_map(|name| self.files.list_files(&directory.join(name)));
        let theme_paths: Vec<_> =
            theme_paths.filter(|path| matches!(&*get_extension(path), "html" | "js" | "mjs" | "ts" | "mts")).collect();
        let mut context = Context::new(self, &directory.join("_config.yml"), site.macros);
        for (name, definition) in MacroIndex::build(self, &theme_paths).iter_unique() {
            context.scopes.define_macro(name, Some(Macro::clone(&definition.meaning)), Policy::New, true);
        }
        // The preamble of Obsidian's MathJax plugins.
        if let Some(file) = self
            .find_file(&directory.join(".obsidian/app.json"))
            .and_then(|_| self.find_file(&directory.join("preamble.sty")))
        {
            _ = context.execute_file(file, Format::Latex);
        }
        for file in SETTINGS_FILES.iter().filter_map(|name| self.find_file(&directory.join(name))) {
            let extension = get_extension(&file.path);
            if matches!(&*extension, "py" | "json") {
                read_script(&mut context, &file.text);
            } else if let Some(settings) =
                if extension == "toml" { toml::from_str(&file.text).ok() } else { parse_yaml(&file.text) }
            {
                // A header that can't be read shows as an unknown macro, in the formula that needs it.
                _ = read_settings(&mut context, &settings);
                // Jekyll's `_config.yml` has neither of these keys.
                site.is_myst |= settings.get("sphinx").or(settings.get("parse")).is_some();
            }
            let mut assignments = file.text.lines().filter_map(|line| line.strip_prefix("default_role"));
            site.is_math_default_role |= assignments.any(|value| value.trim_matches([' ', '=', '"', '\'']) == "math");
            site.is_myst |= file.path.ends_with("myst.yml") || extension == "py" && file.text.contains("myst");
        }
        site.is_myst |= self.find_file(&directory.join("_toc.yml")).is_some();
        // `derivcheck.toml` can correct any of these.
        for name in self.configured_macros.iter_names() {
            context.scopes.define_macro(name, self.configured_macros.get_meaning(name).cloned(), Policy::New, true);
        }
        Site { macros: context.scopes.macros, ..site }
    }
}
