//! The import order of `docs/architecture.md`, and import cycles between files.

use petgraph::algo::tarjan_scc;
use petgraph::graphmap::DiGraphMap;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

/// A module imports only those before it.
const ORDER: [&str; 23] = [
    "term",
    "kernel",
    "rewrite",
    "refute",
    "syntax",
    "print",
    "explain",
    "conventions",
    "document",
    "hir",
    "resolve",
    "infer",
    "elaborate",
    "stack",
    "parallel",
    "check",
    "solve",
    "derive",
    "grade",
    "report",
    "lsp",
    "api",
    "cli",
];

/// No files at any depth below these directories of `src` import each other.
const ACYCLIC_DIRECTORIES: &[&str] = &["check", "cli", "lsp", "report"];

/// The source under `path`, without its tests.
fn read_source(path: &Path) -> String {
    let name = path.file_stem().unwrap().to_string_lossy();
    if name.ends_with("tests") || path.extension().is_some_and(|extension| extension != "rs") || name == "round_trip" {
        return String::new();
    }
    match path.read_dir() {
        Ok(entries) => entries.map(|entry| read_source(&entry.unwrap().path())).collect(),
        Err(_) => {
            let text = std::fs::read_to_string(path.with_extension("rs")).unwrap();
            text.split("#[cfg(test)]\nmod tests {").next().unwrap().split("#[test]").next().unwrap().to_owned()
        }
    }
}

/// The first segment of each path after `prefix` in `source`, with groups such as `{a, b::{c, d}}` expanded.
fn list_imports<'s>(source: &'s str, prefix: &str) -> Vec<&'s str> {
    let get_segment = |path: &'s str| path.trim_start().split(|c: char| !c.is_alphanumeric() && c != '_').next();
    let mut segments = Vec::new();
    for rest in source.split(prefix).skip(1) {
        segments.extend(get_segment(rest));
        let mut depth = 0;
        for (offset, character) in rest.char_indices() {
            depth += i32::from(character == '{') - i32::from(character == '}');
            match (depth, character) {
                (..=0, _) => break,
                (1, '{' | ',') => segments.extend(get_segment(&rest[offset + 1..])),
                _ => {}
            }
        }
    }
    segments.retain(|segment| !segment.is_empty());
    segments
}

#[test]
fn a_module_imports_only_the_modules_before_it() {
    for (index, module) in ORDER.iter().enumerate() {
        for imported in list_imports(&read_source(&Path::new("src").join(module)), "crate::") {
            assert!(!ORDER[index + 1..].contains(&imported), "{module} imports {imported}");
        }
    }
}

/// The paths of the submodules of `module`, without extensions and without test modules.
fn list_submodules(module: &Path) -> BTreeSet<PathBuf> {
    let paths = module.read_dir().into_iter().flatten().map(|entry| entry.unwrap().path());
    let sources = paths.filter(|path| path.extension().is_none_or(|extension| extension == "rs"));
    let modules = sources.map(|path| path.with_extension(""));
    modules.filter(|path| !path.ends_with("mod") && !path.to_string_lossy().ends_with("tests")).collect()
}

/// The segments after `prefix` in `module` and its submodules, where `prefix` gains one `super::` with each level.
fn list_relative_imports(module: &Path, prefix: &str) -> Vec<String> {
    let files = [module.with_extension("rs"), module.join("mod.rs")];

    let Some(file) = files.iter().find(|file| file.exists()) else { return Vec::new() };
    let source = read_source(file).replace(&format!("{prefix}super::"), "");
    let nested =
        list_submodules(module).into_iter().flat_map(|path| list_relative_imports(&path, &format!("super::{prefix}")));
    list_imports(&source, prefix).into_iter().map(String::from).chain(nested).collect()
}

/// The groups of submodules that import each other, at any depth below `module`. The parent depends on all of its
/// submodules, so to import an item that it defines or re-exports is a cycle with `mod`.
fn find_cycles(module: &Path) -> Vec<String> {
    let submodules = list_submodules(module);
    let names: Vec<_> = submodules.iter().map(|path| path.file_name().unwrap().to_str().unwrap()).collect();
    let segments: Vec<_> = module.iter().skip(1).map(|segment| segment.to_str().unwrap()).collect();
    let absolute_prefix = format!("crate::{}::", segments.join("::"));
    let mut graph = DiGraphMap::<&str, ()>::new();
    for (path, &name) in submodules.iter().zip(&names) {
        graph.add_edge("mod", name, ());
        let mut imports = list_relative_imports(path, "super::");
        imports.extend(list_imports(&read_source(path), &absolute_prefix).into_iter().map(String::from));
        for imported in imports {
            graph.add_edge(name, names.iter().copied().find(|name| *name == imported).unwrap_or("mod"), ());
        }
    }
    let cycles = tarjan_scc(&graph).into_iter().filter(|group| group.len() > 1);
    let descriptions = cycles.map(|group| format!("{}: {}", module.display(), group.join(", ")));
    descriptions.chain(submodules.iter().flat_map(|path| find_cycles(path))).collect()
}

#[test]
fn sibling_files_do_not_import_each_other() {
    let cycles = ACYCLIC_DIRECTORIES.iter().flat_map(|directory| find_cycles(&Path::new("src").join(directory)));
    assert_eq!(cycles.collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn nested_import_groups_give_their_first_segments() {
    assert_eq!(list_imports("use super::{a, b::{c, d}, E};\nsuper::f::g({ h, i })", "super::"), ["a", "b", "E", "f"]);
}
