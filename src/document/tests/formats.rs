//! The dialects of Markdown, reStructuredText and notebooks.

use super::{assert_formulas, read_with};
use crate::document::BlockKind;
use serde_json::json;

#[track_caller]
fn assert_each(path: &str, texts: &[&str], expected: &[&str]) {
    texts.iter().for_each(|text| assert_formulas(&[(path, text)], expected));
}

#[test]
fn text_in_directives_and_tags_is_read() {
    let texts = [
        ":::{math}\n:label: one\na = b\n:::",
        "```{math} a = b\n```",
        "```{math}\n---\nlabel: one\n---\na = b\n```",
        "````{tab-set}\n:::{tab-item} One\n:sync: one\n\n    $a = b$\n```python\nx = '$c$'\n```\n:::\n````",
        "- item\n\n  ````{admonition} Title\n  ```{math}\n  a = b\n  ```\n  ````",
        "```{figure} a$b.png\n:name: one\n\nWhere $a = b$.\n```",
        "```{eval-rst}\n.. math::\n\n   a = b\n```",
        "```{raw} latex\n% $c$\n\\[ a = b \\]\n```",
        "```{=latex}\n\\begin{align} a &= b \\end{align}\n```",
        ":::tip\n$a = b$\n:::",
        "```ad-note\n$a = b$\n```",
        "{% math %}a = b{% endmath %}",
        "so {% m %}a = b{% em %}",
        "{{< katex >}}a = b{{</ katex >}}",
        "{% math a = b %}",
        "(@one) First.\n\n    Then $a = b$.",
        "{% raw %}$$a = b$${% endraw %}",
        "{{< katex >}}\n\nSo \\\\(a = b\\\\)",
        "{{< math >}}\n$$a = b$$\n{{< /math >}}",
        "{{% notice %}}$a = b${{% /notice %}}",
        "<d-math block>a = b</d-math>",
        "Text[^1]\n\n[^1]: First.\n\n    Then $a = b$.",
        "??? tip \"Title\"\n\n    First.\n\n    === \"Tab\"\n\n        $a = b$",
        "Term\n:   First.\n\n    Then $a = b$.",
        "---\n\nNote: $a = b$\n\n---",
        "50 %% 7 and $a = b$\nand 9 %% 2",
        "% $a = b$",
    ];
    assert_each("a.md", &texts, &["a = b"]);
    assert_each("a.mdx", &["<Note>\n\n    $a = b$\n\n</Note>"], &["a = b"]);
    assert_each("a.md", &["```{math}\na = b\n\nc = d\n\n+ e\n```"], &["a = b", "c = d + e"]);
}

#[test]
fn text_in_chunks_and_divs_is_read() {
    let texts = [
        "```{lemma, label=\"one\", name=\"A name\"}\n$a = b$\n```\n```{r}\nd$x + d$y\n```\n```{newengine}\n$c$\n```",
        "```{block2, type='rmdnote'}\n$a = b$\n```",
        "\\begin{equation} a = b (\\#eq:one-two) \\end{equation}",
        "::: {#thm-one}\n$$a = b$$ {#eq-one}\n:::",
        "::: {.content-hidden}\n$$\\def\\k{b}$$ $c$\n:::\n$a = \\k$",
        "::: {.content-hidden when-format=\"pdf\"}\n$a = b$\n:::",
    ];
    assert_each("a.Rmd", &texts, &["a = b"]);
}

#[test]
fn comments_and_code_are_skipped() {
    let texts = [
        "{% comment %} $c$ {% endcomment %} $a$",
        "{%- highlight r -%} $c$ {%- endhighlight -%} $a$",
        "{{< highlight go >}} $c$ {{< /highlight >}} $a$",
        "{::comment} $c$ {:/} $a$",
        "{# $c$ #} $a$",
        "{% # $c$ %} {% if false %} $c$ {% else %} $a$ {% endif %}",
        "\\iffalse $c$ \\fi $a$",
        "{\"title\": \"$c$\"}\n$a$",
        "%%\n$c$\n%%\nSo %%not $c$%% $a$",
        "[//]: # ($c$)\n\n$a$",
        "+++\ntitle = '$c$'\n+++\n$a$",
        "---\n# remark\ntitle: $c$\n---\n$a$",
        "% $c$\n```{code-cell} python\n'$c$'\n```\n$a$",
        "<div style=\"display: none\"><div>$c$</div> $\\def\\k{a}$</div> $\\k$",
        "<!--\n```\n-->\n$a$",
        "> ```\n> $c$\n\n$a$",
    ];
    assert_each("a.md", &texts, &["a"]);
}

#[test]
fn skipped_mathematics_has_a_message() {
    for text in ["```\n$$a = b$$\n```", "Text\n\n    so $\\alpha = b$", "<div hidden>$$a = b$$</div>"] {
        assert!(read_with("a.md", text, &[]).notes[0].message.contains("is not checked"), "{text}");
    }
    for text in ["```python\nx\n\n$$a = b$$", "{% math %} a = b"] {
        assert!(read_with("a.md", text, &[]).source_messages[0].message.contains("never closed"), "{text}");
    }
}

#[test]
fn restructured_text_has_directives_and_roles() {
    let texts = [
        ".. math:: a = b",
        "1. .. math:: a = b\n\n   After.",
        ".. math::\n   :label: one\n\n   a =\n     b\n\nAfter.",
        ".. math::\n   :nowrap:\n\n   \\begin{align} a &= b \\end{align}",
        ".. note:: Title\n   :class: x\n\n   .. math::\n\n      a = b",
        "So :math:`a =\nb`, ``:math:`c` `` and `text`.",
        "So `a = b`:math:.",
        ".. default-role:: math\n\nSo `a = b`, :ref:`c` and `link`_.",
        ".. :math:`c`\n   :math:`c`\n\n.. code-block:: sh\n\n   :math:`c`\n\nRun::\n\n   $c$\n\n>>> '$c$'\n\n:math:`a = b`",
        ".. [1] So :math:`a = b`.",
        ".. raw:: latex\n\n   \\def\\k{b}\n\n:math:`a = \\k`",
        ".. math::\r\n\r\n\ta = b\r\n",
    ];
    assert_each("a.rst", &texts, &["a = b"]);
    let document = read_with("a.rst", "===\nOne\n===\n\nTwo\n---\n\n.. derivcheck: assume\n\nSix\n---\n", &[]);
    let kinds = document.blocks.iter().map(|block| block.kind).filter(|kind| *kind != BlockKind::Prose);
    let expected = [BlockKind::Heading(1), BlockKind::Heading(2), BlockKind::Assume, BlockKind::Heading(2)];
    assert_eq!(kinds.collect::<Vec<_>>(), expected);
}

#[test]
fn notebooks_of_both_versions_are_read() {
    let create_cell = |cell_type: &str, source: &str| json!({"cell_type": cell_type, "source": source});
    let formula = create_cell("markdown", r"$a = \k$");
    let script = "%%javascript\nMathJax.Hub.Config({TeX: {Macros: {k: 'b'}}});";
    let version_3_cells = [json!({"cell_type": "code", "input": ["$c$"]}), create_cell("heading", "One")];
    let notebooks = [
        json!({"cells": [create_cell("raw", r"\newcommand{\k}{b} $c$"), formula]}),
        json!({"cells": [create_cell("markdown", "---\nmath:\n  '\\k': b\n---"), formula]}),
        json!({"cells": [formula], "metadata": {"math": {"\\k": "b"}}}),
        json!({"cells": [create_cell("code", script), formula]}),
        json!({"cells": [create_cell("markdown", "---\nNote that: $a = b$\n\n---")]}),
        json!({"cells": [{"cell_type": "raw", "metadata": {"raw_mimetype": "text/restructuredtext"}, "source": ":math:`a = b`"}]}),
        json!({"worksheets": [{"cells": version_3_cells}, {"cells": [create_cell("markdown", "$a = b$")]}]}),
    ];
    notebooks.iter().for_each(|notebook| assert_formulas(&[("a.ipynb", &notebook.to_string())], &["a = b"]));
    let non_finite = r#"{"cells": [{"cell_type": "code", "source": "", "outputs": [NaN, -Infinity, "\""]},
        {"cell_type": "markdown", "source": "\ud83d $NaN$"}]}"#;
    assert_formulas(&[("a.ipynb", non_finite)], &["NaN"]);
}

#[test]
fn each_format_has_regions() {
    for (path, text, expected) in [
        ("a.tex", r"\newtheorem{satz}[x]{\textbf{Theorem}} \begin{satz} $a$ \end{satz} $b$", "theorem"),
        ("a.tex", r"\newenvironment{why}{\begin{proof}}{\end{proof}} \begin{why} $a$ \end{why} $b$", "proof"),
        ("a.tex", r"\caption[Short]{Long {one} $a$} $b$", "caption"),
        ("a.tex", r"\footnote{$a$} $b$", "footnote"),
        ("a.tex", r"\begin{tabular}{c} $a$ \end{tabular} $b$", "table"),
        ("a.md", "```{prf:example} Title\n$a$\n```\n$b$", "example"),
        ("a.md", "```{solution-start} one\n```\n$a$\n```{solution-end}\n```\n$b$", "solution"),
        ("a.md", "| x |\n|---|\n| $a$ |\n\n$b$", "table"),
        ("a.md", "!!! example\n    $a$\n\n$b$", "example"),
        ("a.md", "> [!lemma] Title\n> $a$\n\n$b$", "lemma"),
        ("a.md", "<div class=\"box proof\"><div>$a$</div></div> $b$", "proof"),
        ("a.qmd", "::: {#exr-one .wide}\n$a$\n:::\n$b$", "exercise"),
        ("a.Rmd", "```{definition}\n$a$\n```\n$b$", "definition"),
        ("a.rst", ".. proof:theorem::\n\n   :math:`a`\n\n:math:`b`", "theorem"),
    ] {
        let document = read_with(path, text, &[]);
        let formulas = document.blocks.iter().filter(|block| block.kind == BlockKind::Inline);
        let get_names = |at: usize| {
            let regions = document.regions.iter().filter(|region| region.range.contains(&at));
            regions.map(|region| region.name.as_str()).collect::<Vec<_>>()
        };
        assert_eq!(
            formulas.map(|block| get_names(block.range.start)).collect::<Vec<_>>(),
            [vec![expected], vec![]],
            "{text}"
        );
    }
}
