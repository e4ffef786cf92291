mod formats;
mod projects;
mod tex;

use super::*;
use crate::syntax;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

struct MemoryFiles(Vec<(PathBuf, String)>);

impl FileSystem for MemoryFiles {
    fn get_root(&self) -> &Path {
        Path::new("/")
    }

    fn resolve_name(&self, name: &str) -> PathBuf {
        self.get_root().join(name)
    }

    fn read_file(&self, path: &Path) -> Result<Option<SourceFile>, IncludeError> {
        let mut normalized = PathBuf::new();
        for component in path.components() {
            if component == Component::ParentDir { _ = normalized.pop() } else { normalized.push(component) }
        }
        let found = self.0.iter().find(|(path, _)| *path == normalized);
        Ok(found.cloned().map(|(path, text)| SourceFile { path, text }))
    }

    fn get_length(&self, path: &Path) -> u64 {
        self.read_file(path).unwrap().unwrap().text.len() as u64
    }

    fn list_files(&self, directory: &Path) -> Vec<PathBuf> {
        self.0.iter().map(|(path, _)| path.clone()).filter(|path| path.starts_with(directory)).collect()
    }
}

fn read_with(path: &str, text: &str, others: &[(&str, &str)]) -> Document {
    let mut files: Vec<_> = others
        .iter()
        .chain([&(path, text)])
        .map(|(name, text)| (Path::new("/").join(name), text.to_string()))
        .collect();
    files.sort();
    Document::read(path, text, &Workspace::new(Arc::new(MemoryFiles(files)), Macros::default())).unwrap()
}

/// Asserts that the formulas of the first file, with their macros expanded, are `expected`.
#[track_caller]
fn assert_formulas(files: &[(&str, &str)], expected: &[&str]) {
    let document = read_with(files[0].0, files[0].1, &files[1..]);
    let expected: Vec<_> = expected.iter().map(|formula| syntax::parse_statement(formula)).collect();
    assert!(expected.iter().all(|tree| tree.error().is_none()), "{expected:?}");
    assert!(parse_trees(&document) == expected, "{files:?} gives {:?}", parse_trees(&document));
    assert_eq!(document.source_messages, [], "{files:?}");
}

/// Asserts that the last formula of the first file is not read, for a reason that contains `expected_reason`.
#[track_caller]
fn assert_unread(files: &[(&str, &str)], expected_reason: &str) {
    let tree = parse_trees(&read_with(files[0].0, files[0].1, &files[1..])).pop().unwrap();
    assert!(
        tree.error().is_some_and(|source_message| source_message.message.contains(expected_reason)),
        "{files:?} gives {tree:?}"
    );
}

/// All but the prose, then the errors.
fn render_outline(path: &str, text: &str) -> Vec<String> {
    let document = read_with(path, text, &[]);
    assert_eq!(document.text.len(), text.len());
    let blocks = document.blocks.iter().filter(|block| block.kind != BlockKind::Prose).map(|block| {
        let words: Vec<_> = document.text[block.range.clone()].split_whitespace().collect();
        format!("{:?} {}", block.kind, words.join(" ")).trim_end().to_owned()
    });
    blocks.chain(document.source_messages.iter().map(|source_message| source_message.message.clone())).collect()
}

/// The trees of the formulas, with macros expanded.
fn parse_trees(document: &Document) -> Vec<syntax::Tree> {
    let formulas = document.blocks.iter().filter(|block| matches!(block.kind, BlockKind::Display | BlockKind::Inline));
    let parse =
        |range: Range<usize>| syntax::parse(&document.text[range.clone()], 0, document.get_macros_at(range.start));
    formulas.map(|block| parse(block.range.clone()).into_tree()).collect()
}

#[test]
fn every_markdown_display_gives_the_same_formula() {
    for text in [
        "$$a = b$$",
        "so $$ a = b $$ holds",
        "$$\r\na\u{a0}=\r\nb\r\n$$\r\n",
        "> $$\n> a\n> = b\n> $$",
        "- > $$a\n  > = b$$",
        "1. First\n\n   $$\n   a = b\n   $$",
        "!!! note\n\n    $$\n    a = b\n    $$",
        "$$\n\na = b\n\n$$",
        "<p align=center>$$a = b$$</p>",
        "\\[ a = b \\]",
        "\\\\[ a = b \\\\]",
        "```math\na = b\n```",
        "> ```math\n> a = b\n> ```",
        "```{math}\n:label: one\na = b\n```",
        "```{note}\n$$a = b$$\n```",
        "<script type=\"math/tex; mode=display\">a = b</script>",
        "---\ntitle: $x = y$\n---\n$$a = b % why\n$$",
    ] {
        assert_eq!(render_outline("a.md", text), ["Display a = b"], "{text}");
    }
}

#[test]
fn inline_formulas_are_told_from_prices() {
    for text in [
        "$a = b$",
        "$ a = b $",
        "$`a = b`$",
        "\\(a = b\\)",
        "\\\\(a = b\\\\)",
        "{math}`a = b`",
        "It costs $5 and $a = b$.",
        "From $5-$10, or 3$ and 4$ each, so $a = b$",
        "$5 + $3 = $8 and \\$ and $a = b$",
        "Set $HOME and $PATH.\n\n中文$a = b$中文",
    ] {
        assert_eq!(render_outline("a.md", text), ["Inline a = b"], "{text}");
    }
}

#[test]
fn code_and_comments_hold_no_formulas() {
    let markdown = "`$a=b$`\n\n```sh\n$$a=b$$\n```\n\n    x = $a=b$\n\n<!-- $a=b$ --> <code>$a=b$</code> \\[1\\]";
    assert_eq!(render_outline("a.md", markdown), [""; 0]);
    let latex = "% $a=b$\n\\verb|$a=b$| \\begin{verbatim}$a=b$\\end{verbatim} \\iffalse $a \\iff b$ \\fi 5\\% \\\\[2pt]
        \\end{document} $a=b$";
    assert_eq!(render_outline("a.tex", latex), [""; 0]);
}

#[test]
fn marks_inside_a_formula_keep_their_meaning() {
    assert_eq!(render_outline("a.md", "$$\na\n> b\n+ c\n- d\n$$"), ["Display a > b + c - d"]);
    assert_eq!(render_outline("a.md", "$a &lt; b$ \\\\(\\\\frac12\\\\)"), ["Inline a < b", "Inline \\frac12"]);
    assert_eq!(render_outline("a.tex", "$a \\text{ if $b$}$ $c % $\n$"), ["Inline a \\text{ if $b$}", "Inline c"]);
}

#[test]
fn an_unclosed_display_spoils_no_other() {
    for between in ["\n\nThen\n\n", "\nand from this it follows that\n", "\n\n"] {
        let found = render_outline("a.md", &format!("$$a = b{between}$$c = d$$\n"));
        assert_eq!(found, ["Display c = d", "this `$$` is never closed"], "{between:?}");
    }
    assert_eq!(render_outline("a.tex", "\\[ a \\[ b \\]"), ["Display b", "this `\\[` is never closed"]);
}

#[test]
fn headings_and_directives_are_blocks() {
    let markdown = "# One\n<!-- derivcheck: given $s > 0$ -->\nTwo\n---\n$a$ <!-- derivcheck: assume -->";
    assert_eq!(
        render_outline("a.md", markdown),
        ["Heading(1) One", "Given s > 0", "Heading(2) Two", "Assume", "Inline a"]
    );
    let latex = "\\section*{One}\n\\begin{align} a % derivcheck: assume\n\\end{align}\n% derivcheck: asume";
    let expected = [
        "Heading(2) One",
        "Assume",
        "Display \\begin{align} a \\end{align}",
        "expected `derivcheck: given FACT` or `derivcheck: assume`",
    ];
    assert_eq!(render_outline("a.tex", latex), expected);
}

#[test]
fn macros_come_from_the_file_and_from_what_it_includes() {
    let main = r"\documentclass{book} \usepackage{amsmath, own} \input{more}
        \def\be{\begin{equation}} \def\ee{\end{equation}} \DeclareMathOperator*{\lg}{log}
        \be \half{\k} \ee \renewcommand\k{m} $\size{\k}$ $\lg x$";
    let own = r"\newcommand{\half}[1]{\frac{#1}{2}} \DeclarePairedDelimiter\size{\lvert}{\rvert}";
    let document = read_with("a.tex", main, &[("own.sty", own), ("more.tex", r"\def\k{n}")]);
    assert_eq!(parse_trees(&document), [r"\frac{n}{2}", "|m|", r"\log x"].map(syntax::parse_statement));
    let chapter = read_with("one.tex", r"$\k$", &[("main.tex", r"\def\k{n} \begin{document} \input{one}")]);
    assert_eq!(parse_trees(&chapter), [syntax::parse_statement("n")]);
    let page = read_with("a.md", r"$$\newcommand{\k}{n}$$ so $\k$", &[]);
    assert_eq!(parse_trees(&page), [syntax::parse_statement("n")]);
}

#[test]
fn a_circle_of_inputs_ends() {
    let document = read_with("a.tex", r"\input{b} $x$", &[("b.tex", r"\input{a}")]);
    assert_eq!(
        document.source_messages[0].message,
        "in `b.tex`: `a.tex` was not read: it includes itself, by a circle of includes"
    );
    assert_eq!(parse_trees(&document).len(), 1);
}

#[test]
fn a_notebook_knows_its_raw_places() {
    let json = r#"{"cells": [{"cell_type": "code", "source": "$a$"},
        {"cell_type": "markdown", "source": ["\ud83d\ude00 \u00e9\n", "$\\alpha =", " \\beta", "$"]}]}"#;
    let document = read_with("a.ipynb", json, &[]);
    let formula = document.blocks.iter().find(|block| block.kind == BlockKind::Inline).unwrap();
    assert_eq!(&json[document.origin.map_range(formula.range.clone())], r#"\\alpha =", " \\beta"#);
    assert_eq!(document.origin.find_cell(formula.range.start, &Lines::new(&document.text)), Some((2, 2)));
}

#[test]
fn columns_count_characters() {
    let text = format!("a\n{}x", "é".repeat(300));
    let lines = Lines::new(&text);
    assert_eq!((lines.get_line(text.len() - 1), lines.get_column(text.len() - 1)), (2, 301));
}

#[test]
fn any_jumble_of_marks_is_read_within_bounds() {
    let marks: Vec<_> =
        r"$ $$ \[ \] \( \\( \\) \ { } % ` ``` ```math <!-- --> > # é 😀 \def \a \let \verb \url \section
        \begin{align} \end{align} \text \input derivcheck: given assume <h1> </h1> --- {math} &lt; = 1 \newcommand [
        ::: :::{note} ```{math} ```{r} {% %} {{< >}} math endmath comment %% <div> </div> <script> </script>
        .. :: math:: :math: === !!! [^1]: \iftrue \iffalse \ifx \else \fi \ifthenelse \csname \endcsname #1 \endinput \ifcase \or
        \expandafter \newenvironment {a} \begin{a} \end{a} \caption \foreach \edef \ensuremath (\#eq:a) macros: ' ] +++"
            .split_whitespace()
            .chain(["\n", "\n", " ", " ", "\n\n", "    ", "\r\n", "<div hidden>", "\n.. math:: ", "\n.. note::\n  "])
            .collect();
    let mut seed = 1u64;
    for _ in 0..20_000 {
        let mut pick = |_| {
            seed = seed.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
            marks[(seed >> 33) as usize % marks.len()]
        };
        let text: String = (0..14).map(&mut pick).collect();
        for path in ["a.md", "a.tex", "a.rst", "a.Rmd"] {
            let document = read_with(path, &text, &[]);
            assert_eq!(document.text.len(), text.len(), "{text:?}");
            let ranges = document.blocks.iter().map(|block| &block.range);
            let mut ranges = ranges.chain(document.regions.iter().map(|region| &region.range));
            assert!(ranges.all(|range| document.text.get(range.clone()).is_some()), "{text:?}");
            assert!(parse_trees(&document).len() <= document.blocks.len(), "{text:?}");
        }
    }
}
