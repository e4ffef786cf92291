//! Macros that come from other files of a project.

use super::{assert_formulas, assert_unread, read_with};

/// A different definition elsewhere, so that the fallback to the project's only one can't make a test pass.
const CONFLICTING_DEFINITION: (&str, &str) = ("old/decoy.tex", r"\def\k{z}");

/// Asserts that `\k` is `n` in the first file.
#[track_caller]
fn assert_defined(files: &[(&str, &str)]) {
    assert_formulas(&[files, &[CONFLICTING_DEFINITION]].concat(), &["n"]);
}

fn create_root(preamble: &str, body: &str) -> String {
    format!("\\documentclass{{book}}\n{preamble}\n\\begin{{document}}\n{body}\n\\end{{document}}")
}

#[test]
fn a_chapter_has_the_macros_in_force_where_its_root_includes_it() {
    let chapter = ("parts/two.tex", r"$\k$");
    for (preamble, body) in [
        (r"\def\k{n}", r"\include{parts/two} \def\k{m}"),
        (r"\def\k{m}", r"\input{parts/one} \input parts/two.tex"),
        (r"\usepackage[x]{amsmath,styles/own}", r"\import{parts/}{two}"),
        (r"\def\k{m} \newcommand\load[1]{\input{parts/#1}}", r"{\def\k{n} \load{two}}"),
        (r"\def\k{n} \def\dir{parts}", r"\input{\dir/two}"),
        (r"\def\k{n} \makeatletter\def\input@path{{parts/}}", r"\input{two}"),
        (r"\def\k{n}", r"\subimport{parts/}{all}"),
    ] {
        assert_defined(&[
            chapter,
            ("thesis.tex", &create_root(preamble, body)),
            ("main.tex", &create_root(r"\def\k{p}", "% \\input{parts/two}")),
            ("parts/one.tex", r"\renewcommand\k{n}"),
            ("parts/all.tex", r"\input{two}"),
            ("styles/own.sty", r"\newcommand\k{n}"),
        ]);
    }
}

#[test]
fn a_chapter_may_name_its_root() {
    let root = create_root(r"\def\k{n}", r"\def\k{m}");
    let subfile = "\\documentclass[../book]{subfiles}\n\\begin{document} $\\k$ \\end{document}";
    for text in ["% !TEX root = ../book.tex\n$\\k$", "$\\k$\n%%% TeX-master: \"../book\"", subfile] {
        assert_defined(&[("parts/one.tex", text), ("book.tex", &root)]);
    }
}

#[test]
fn input_is_resolved_from_the_root_and_may_repeat() {
    let (n, m) = (r"\def\k{n}", r"\def\k{m}");
    let root = create_root(r"\input{setup/all}", r"$\k$");
    assert_defined(&[("a.tex", &root), ("setup/all.tex", r"\input{k}"), ("k.tex", n), ("setup/k.tex", m)]);
    assert_defined(&[("a.tex", r"\input{n} \input{m} \input{n} $\k$"), ("n.tex", n), ("m.tex", m)]);
    let options = r"\DeclareOption{m}{\def\k{m}} \DeclareOption{n}{\def\k{n}} \ExecuteOptions{m} \ProcessOptions";
    assert_defined(&[("a.tex", r"\usepackage[x, n]{own} $\k$"), ("own.sty", options)]);
    assert_defined(&[("a.tex", r"\usepackage{m} \def\k{n} \usepackage{m} $\k$"), ("m.sty", m)]);
    assert_defined(&[("a.tex", r"\documentclass{own} $\k$"), ("own.cls", "\\def\\k{n}\n\\endinput\n\\def\\k{m}")]);
}

#[test]
fn a_page_has_the_macros_of_its_includes_and_front_matter() {
    let (tex, markdown) = (("k.tex", r"\newcommand{\k}{n}"), ("_k.md", r"$$\newcommand{\k}{n}$$"));
    for (path, header) in [
        ("a.qmd", "{{< include _k.md >}}"),
        ("part/a.qmd", "{{< include /k.tex >}}"),
        ("a.qmd", "---\nformat:\n  pdf:\n    include-in-header:\n      - file: k.tex\n---"),
        ("a.qmd", "---\ninclude-before-body:\n  text: |\n    \\def\\k{n}\n---"),
        ("a.md", "---\nheader-includes:\n  - \\newcommand{\\k}{n}\n---"),
        ("a.md", "---\nmath:\n  '\\k': {macro: n, title: Count}\n---"),
        ("a.md", "```{include} _k.md\n```"),
        ("a.md", "{% include_relative _k.md %}"),
        ("a.md", "\\input{k}"),
        ("a.md", "<script>\nMathJax = {tex: {macros: {k: 'n'}}};\n</script>"),
        ("a.Rmd", "```{r, child = '_k.md'}\n```"),
        ("a.Rmd", "```{r}\n#| child: _k.md\n```"),
        ("a.rst", ".. include:: _k.md"),
    ] {
        assert_defined(&[(path, &format!("{header}\n\n$\\k$")), tex, markdown]);
    }
}

#[test]
fn a_page_has_the_macros_of_its_site() {
    let script = "// don't\nwindow.MathJax = {tex: {inlineMath: [['$', '$']], macros: {j: [\"\\\\frac{#1}{2}\", 1], 'k': `n`,}}};";
    for settings in [
        ("_quarto.yml", "format:\n  html:\n    include-in-header: [k.tex]"),
        ("part/_metadata.yml", "include-in-header: ../k.tex"),
        ("_quarto.yml", "metadata-files: [math.yml]"),
        ("_output.yml", "bookdown::pdf_book:\n  includes:\n    in_header: k.tex"),
        ("myst.yml", "extends: math.yml"),
        ("_config.yml", "sphinx:\n  config:\n    mathjax_config:\n      TeX:\n        Macros:\n          k: [n, 0]"),
        ("conf.py", "# it's here\nmathjax3_config = {'tex': {'macros': {'k': r'n'}}}"),
        ("conf.py", "latex_elements = {'preamble': r'''\n\\newcommand{\\k}{n}\n'''}"),
        ("conf.py", "mathjax3_config['tex']['macros'] = dict(j=('#1', 1), k='n')"),
        (".vscode/settings.json", r#"{"markdown.math.macros": {"\\k": "n"}}"#),
        ("book.toml", "[preprocessor.katex]\nmacros = 'k.txt'"),
        ("javascripts/mathjax.js", script),
        (
            "_includes/head.html",
            "<head>\n\n    <script>\n    renderMathInElement(body, {macros: {\"\\\\k\": \"n\"}});\n</script>",
        ),
        ("layouts/partials/math.html", "<div style='display:none'>\\(\\def\\k{n}\\)</div>"),
    ] {
        let math = ("math.yml", "project:\n  math:\n    \\k: n");
        assert_defined(&[("part/a.md", r"$\k$"), settings, ("k.tex", r"\def\k{n}"), ("k.txt", r"\k:n"), math]);
    }
    let optional = "macros:\n  pow: ['#2^{#1}', 2, '2']\nenvironments:\n  pair: ['(', ')']";
    assert_formulas(&[("a.md", r"$\pow x + \begin{pair} y \end{pair}$"), ("_config.yml", optional)], &["x^2 + (y)"]);
}

#[test]
fn bookdown_joins_its_chapters_in_order() {
    let (chapter, n, m) = (("02.Rmd", r"$\k$"), r"\newcommand{\k}{n}", r"\renewcommand{\k}{m}");
    assert_defined(&[chapter, ("index.Rmd", n), ("03.Rmd", m)]);
    assert_defined(&[chapter, ("index.Rmd", m), ("01.Rmd", n)]);
    assert_defined(&[chapter, ("index.Rmd", m), ("03.Rmd", n), ("_bookdown.yml", "rmd_files: [03.Rmd, 02.Rmd]")]);
}

#[test]
fn an_undefined_macro_has_the_only_definition_in_the_project() {
    let page = ("a.md", r"$\kk$");
    let files =
        [page, ("b.tex", r"\def\kk{\jj^{2}}"), ("c.md", r"$\newcommand\kk{ \jj^2 }$"), ("d.sty", r"\def\jj{n}")];
    assert_formulas(&files, &["n^2"]);
    assert!(read_with(page.0, page.1, &files[1..]).notes[0].message.contains("`b.tex`"));
    assert_unread(&[page, ("b.tex", r"\def\kk{n}"), ("c.tex", r"\def\kk{m}")], "unknown macro");
    assert_unread(&[page, ("js/MathJax/base.js", "x = {macros: {kk: 'NamedFn'}}")], "unknown macro");
    let wrappers = r"\def\be{\begin{equation}} \def\ee{\end{equation}} \newenvironment{eq}{\[}{\]}";
    assert_formulas(&[("a.tex", r"\be a \ee \begin{eq} b \end{eq}"), ("b.tex", wrappers)], &["a", "b"]);
    assert_formulas(&[("a.md", r"$\alpha$"), ("b.tex", r"\renewcommand\alpha{a}")], &[r"\alpha"]);
}
