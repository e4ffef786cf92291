//! Books whose chapters are read as one document: a LaTeX root with what it includes, and bookdown.

use super::{Workspace, parse_yaml};
use crate::document::context::{Context, InclusionPoint};
use crate::document::tex::{iter_commands, strip_comments};
use crate::document::{Format, get_extension};
use crate::syntax::Macros;
use rustc_hash::FxHashMap;
use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// The result of reading a whole book for its definitions.
pub(super) struct Book {
    macros: Macros,
    inclusion_points: FxHashMap<PathBuf, InclusionPoint>,
    /// For a file that the book does not include: the end of the preamble, or of bookdown's index.
    default_point: Option<InclusionPoint>,
}

impl Book {
    fn new(context: Context<'_>) -> Book {
        let search_directories = context.search_directories;
        let default_point =
            context.preamble_version.map(|macro_version| InclusionPoint { macro_version, search_directories });
        Book { macros: context.scopes.macros, inclusion_points: context.inclusion_points, default_point }
    }

    fn fork_macros(&self, point: &InclusionPoint) -> Macros {
        self.macros.at_version(point.macro_version).fork()
    }
}

/// Whether `needle` stands in the text outside a comment.
fn contains_uncommented(text: &str, needle: &str) -> bool {
    text.contains(needle) && text.lines().any(|line| line.contains(needle) && strip_comments(line).contains(needle))
}

/// The root file of `\documentclass[root]{subfiles}`.
fn find_subfiles_root(text: &str) -> Option<&str> {
    let mut classes = text.lines().filter_map(|line| line.trim_start().strip_prefix("\\documentclass"));
    Some(classes.next()?.trim_start().strip_prefix('[')?.split_once("]{subfiles}")?.0.trim())
}

fn is_latex_root(text: &str) -> bool {
    let has_body = contains_uncommented(text, "\\begin{document}") || contains_uncommented(text, "\\end{document}");
    let has_class = || iter_commands(text).any(|(_, name)| matches!(name, "\\documentclass" | "\\input" | "\\include"));
    has_body && has_class() && find_subfiles_root(text).is_none()
}

/// The root that the file names for an editor: `% !TEX root = book.tex` or `%%% TeX-master: "book"`.
fn find_declared_root(text: &str) -> Option<&str> {
    let mut comments = text.lines().filter_map(|line| line.trim_start().strip_prefix('%'));
    comments.find_map(|comment| {
        let (key, name) = comment.split_once(['=', ':'])?;
        let key = key.replace([' ', '%'], "").to_ascii_lowercase();
        matches!(&*key, "!texroot" | "tex-master").then(|| name.trim().trim_matches('"'))
    })
}

impl Workspace {
    pub(super) fn create_latex_context(&self, path: &Path, text: &str) -> Context<'_> {
        let is_root = is_latex_root(text);
        let start = if is_root { None } else { self.find_book_start(path, text) };
        let has_preamble = is_root || start.is_some();
        let own_directory = || Vec::from_iter(path.parent().map(PathBuf::from));
        let (macros, search_directories) = start.unwrap_or_else(|| (self.configured_macros.clone(), own_directory()));
        let mut context = Context::new(self, path, macros);
        (context.search_directories, context.has_preamble) = (search_directories, has_preamble);
        if !has_preamble {
            super::fallback::add_fallback_wrappers(&mut context, text);
        }
        context
    }

    /// The macros and search directories with which a root includes the file.
    fn find_book_start(&self, path: &Path, text: &str) -> Option<(Macros, Vec<PathBuf>)> {
        let find_book = |name: &str| {
            let names = [format!("{name}.tex"), name.to_owned()];
            let mut candidates =
                self.iter_ancestors(path).flat_map(|directory| names.iter().map(|name| directory.join(name)));
            candidates.find_map(|root| self.find_file(&root)).map(|root| self.get_latex_book(&root.path))
        };
        let find_including_book = || {
            let mut roots: Vec<_> = self.list_latex_roots().iter().collect();
            let count_shared = |root: &Path| root.iter().zip(path).take_while(|(left, right)| left == right).count();
            roots.sort_by_key(|root| (Reverse(count_shared(root)), !root.ends_with("main.tex")));
            roots
                .into_iter()
                .map(|root| self.get_latex_book(root))
                .find(|book| book.inclusion_points.contains_key(path))
        };
        let book = find_subfiles_root(text).or_else(|| find_declared_root(text)).and_then(find_book);
        let book = book.or_else(find_including_book).or_else(|| find_book("main"))?;
        let point = book.inclusion_points.get(path).or(book.default_point.as_ref())?;
        Some((book.fork_macros(point), point.search_directories.clone()))
    }

    fn list_latex_roots(&self) -> &[PathBuf] {
        self.latex_roots.get_or_init(|| {
            let paths =
                self.list_all_files().iter().filter(|path| Format::of(&path.to_string_lossy()) == Format::Latex);
            let files = paths.filter_map(|path| self.find_file(path));
            files.filter(|file| is_latex_root(&file.text)).map(|file| file.path).collect()
        })
    }

    fn get_latex_book(&self, root: &Path) -> Arc<Book> {
        self.books.get_or_compute(root, || {
            let mut context = Context::new(self, root, self.configured_macros.clone());
            context.search_directories.extend(root.parent().map(PathBuf::from));
            // The root's own errors are reported when it is checked.
            _ = self.find_file(root).map(|file| context.execute_definitions(&file.text, Format::Latex, false));
            Book::new(context)
        })
    }

    /// bookdown joins `index.Rmd` and the chapters into one file.
    pub(super) fn find_bookdown_macros(&self, path: &Path) -> Option<Macros> {
        let names = ["index.Rmd", "index.rmd"];
        let mut candidates = self.iter_ancestors(path).flat_map(|directory| names.map(|name| directory.join(name)));
        let index = candidates.find_map(|candidate| self.find_file(&candidate)).filter(|index| index.path != path)?;
        let directory = index.path.parent()?.to_owned();
        let book = self.books.get_or_compute(&index.path.clone(), || {
            let mut context =
                Context::new(self, &directory.join("_bookdown.yml"), self.get_site(&directory).macros.clone());
            let chapters = self.list_bookdown_chapters(&directory);
            _ = context.execute_file(index, Format::Markdown);
            context.preamble_version = Some(context.scopes.macros.get_version());
            for chapter in chapters.iter().filter_map(|chapter| self.find_file(chapter)) {
                if !context.inclusion_points.contains_key(&chapter.path) {
                    _ = context.execute_file(chapter, Format::Markdown);
                }
            }
            Book::new(context)
        });
        book.inclusion_points.get(path).or(book.default_point.as_ref()).map(|point| book.fork_macros(point))
    }

    fn list_bookdown_chapters(&self, directory: &Path) -> Vec<PathBuf> {
        let settings = self.find_file(&directory.join("_bookdown.yml")).and_then(|file| parse_yaml(&file.text));
        let listed = &settings.unwrap_or_default()["rmd_files"];
        // The list may be given for each output format.
        if let Some(names) = [listed, &listed["html"], &listed["latex"]].into_iter().find_map(|value| value.as_array())
        {
            return names.iter().filter_map(|name| Some(directory.join(name.as_str()?))).collect();
        }
        let is_chapter = |path: &&PathBuf| {
            let is_partial = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"_"));
            path.parent() == Some(directory) && get_extension(path) == "rmd" && !is_partial
        };
        self.list_all_files().iter().filter(is_chapter).cloned().collect()
    }
}
