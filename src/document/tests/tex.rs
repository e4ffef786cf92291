//! TeX's definitions, groups, conditionals and environments.

use super::{assert_formulas, assert_unread, read_with};

#[track_caller]
fn assert_cases(cases: &[(&str, &[&str])]) {
    cases.iter().for_each(|(text, expected)| assert_formulas(&[("a.tex", text)], expected));
}

#[test]
fn a_definition_ends_with_its_group_unless_it_is_global() {
    assert_cases(&[
        (r"\def\k{m} {\def\k{n} $\k$} $\k$", &["n", "m"]),
        (r"\def\k{m} \begin{proof}\renewcommand\k{n} $\k$ \end{proof} $\k$", &["n", "m"]),
        (r"\def\k{m} \begingroup\def\k{n}\endgroup $\k$ \bgroup\def\k{n}\egroup $\k$", &["m", "m"]),
        (r"\def\k{m} $\def\k{n} \k$ $\k$", &["n", "m"]),
        (r"\def\k{m} {\def\k{p}{\gdef\k{n}}} $\k$", &["n"]),
        (r"\def\k{m} {\global\long\def\k{n} \def\k{p}} $\k$", &["n"]),
        (r"\AtBeginDocument{\renewcommand{\k}{n}} \def\k{m} \begin{document} $\k$", &["n"]),
        (r"\def\k{m} \begin{tabular}{cc} \def\k{n} $\k$ & $\k$ \end{tabular}", &["n", "m"]),
        (r"\def\k{m} \newenvironment{alt}{\def\k{n}}{} \begin{alt} $\k$ \end{alt} $\k$", &["n", "m"]),
        (r"$\alpha$ \renewcommand{\alpha}{a} $\alpha$", &[r"\alpha", "a"]),
    ]);
    assert_formulas(&[("a.md", r"$\def\k{m}$ $\def\k{n} \k$ $\k$")], &["n", "n"]);
    assert_unread(&[("a.tex", r"\def\k{m} $\k + {\def\k{n} \k}$")], "middle of this formula");
}

#[test]
fn let_and_edef_copy_the_current_meaning() {
    assert_cases(&[
        (r"\newcommand\f[1]{#1^2} \let\g=\f \renewcommand\f[1]{#1^3} $\f x + \g y$", &["x^3 + y^2"]),
        (r"\let\t\alpha \let\alpha\beta \let\beta\t $\alpha - \beta$", &[r"\beta - \alpha"]),
        (r"\let\oldexp\exp \renewcommand{\exp}[1]{\oldexp(#1)} $\exp{x}$", &[r"\exp(x)"]),
        (r"\def\n{2} \edef\m{\n} \def\l{\n} \def\n{3} $\m + \l$", &["2 + 3"]),
        (r"\def\n{2} {\xdef\m{\noexpand\n + \n}} \def\n{3} $\m$", &["3 + 2"]),
        (r"\def\s{a} \edef\s{\s + b} $\s$", &["a + b"]),
        (r"\let\nc\newcommand \nc{\k}{n} \newcommand{\rc}{\renewcommand} $\k$ \rc\k{m} $\k$", &["n", "m"]),
        (r"\def\k{m} \providecommand\k{n} \providecommand\j{n} $\k \j$", &["m n"]),
    ]);
}

#[test]
fn parameters_may_be_delimited_optional_or_starred() {
    assert_cases(&[
        (r"\def\f(#1,#2){#1^#2} $\f(x,{3})$", &["x^3"]),
        (r"\def\f#1\over#2.{(#1)/(#2)} $\f a + b \over c.$", &["(a + b)/(c)"]),
        (r"\newcommand*{\f}[2][2]{#2^{#1}} $\f x + \f[3]{y}$", &["x^2 + y^3"]),
        (r"\NewDocumentCommand\f{s O{2} m}{\IfBooleanT{#1}{-}#3^#2} $\f*{x} + \f[3]y$", &["-x^2 + y^3"]),
        (r"\NewDocumentCommand\f{m o}{#1\IfNoValueF{#2}{_#2}} $\f{x}[i] + \f{y}$", &["x_i + y"]),
        (r"\NewDocumentCommand\f{d<> g}{a\IfValueT{#1}{^#1}\IfValueT{#2}{+#2}} $\f<2>{b}$", &["a^2 + b"]),
        (r"\NewDocumentCommand\f{e{_^}}{a_#1^#2} $\f^2_i$", &["a_i^2"]),
        (r"\DeclarePairedDelimiter\f\lvert\rvert $\f*{a} + \f[\big]{b} + \f c$", &["|a| + |b| + |c|"]),
        (r"\DeclarePairedDelimiterX\f[2](){#1 - #2} $\f*{a}{b}$", &["(a - b)"]),
        (r"\DeclarePairedDelimiterXPP\f[1]{\exp}(){}{#1} $\f{a}$", &[r"\exp(a)"]),
        (r"\DeclareMathOperator*{\best}{argmin} $\best_w w^2$", &[r"\arg\min_w w^2"]),
        (r"\makeatletter \def\f{\@ifstar\f@b\f@a} \def\f@a#1{#1^2} \def\f@b#1{#1^3} $\f x + \f* y$", &["x^2 + y^3"]),
        ("\\newcommand{\\f}% why\n[1]% one\n{#1% a }\n^2} $\\f x$", &["x^2"]),
        (r"\newcommandx\f[2][2=2]{#1^#2} $\f{x} + \f{y}[3]$", &["x^2 + y^3"]),
        (r"\def\[{\left[} \def\]{\right]} \def\f#1{\[#1\]^2} $\f{a + b}$", &["[a + b]^2"]),
        (r"\def\sqrt{\mathpalette\closedroot} $\sqrt{x}$", &[r"\sqrt{x}"]),
        (r"\def\a{x + y} \def\b{2} $\frac\a\b$", &[r"\frac{x + y}{2}"]),
    ]);
    assert_unread(&[("a.tex", r"\def\f(#1){#1} $\f x$")], "must be followed by `(`");
    assert_unread(&[("a.tex", r"\def\f#1{#1} \RenewDocumentCommand\f{v}{#1^2} $\f x$")], "can't be read");
}

#[test]
fn macros_may_define_macros() {
    assert_cases(&[
        (r"\expandafter\def\csname kk\endcsname{n} $\kk + \csname kk\endcsname$", &["n + n"]),
        (r"\def\k{m} \newcommand\setk[1]{\renewcommand\k{#1}} \setk{n} $\k$", &["n"]),
        (r"\def\make#1#2{\def#1##1{##1^#2}} \make\cube3 $\cube x$", &["x^3"]),
        (
            r"\def\each#1{\ifx\each#1\else\one{#1}\expandafter\each\fi}
              \def\one#1{\expandafter\def\csname bold#1\endcsname{\mathbf{#1}}} \each uvw\each $\boldu + \boldw$",
            &[r"\mathbf{u} + \mathbf{w}"],
        ),
        (
            r"\foreach \c in {A,...,D}{\expandafter\xdef\csname set\c\endcsname{\noexpand\mathcal{\c}}} $\setC$",
            &[r"\mathcal{C}"],
        ),
    ]);
}

#[test]
fn a_conditional_selects_its_branch() {
    assert_cases(&[
        (r"\iftrue $a$ \else $b$ \fi \iffalse $c$ \ifx\p\q \else \fi \else $d$ \fi", &["a", "d"]),
        ("\\iffalse $a$ % \\fi\n $b$ \\fi $c$", &["c"]),
        (r"\newif\iflong \iflong $a$ \fi \longtrue \iflong $b$ \else $c$ \fi", &["b"]),
        (r"\newif\iflong {\global\longtrue} $a \iflong + b \else - b \fi$", &["a + b"]),
        (r"\def\k{m} \ifdefined\k \else \def\k{n} \fi \ifx\j\undefined \def\j{p} \fi $\k \j$", &["m p"]),
        (r"\def\mode{2} \ifnum\mode>1 $a$ \else $b$ \fi \if0\mode $c$ \fi", &["a"]),
        (r"\newtoggle{t} \toggletrue{t} \iftoggle{t}{\def\k{m}}{\def\k{n}} $\k$", &["m"]),
        (r"\newboolean{t} \setboolean{t}{false} \ifthenelse{\boolean{t}}{$a$}{$b$}", &["b"]),
        (r"\newcommand\f[1][]{\ifthenelse{\equal{#1}{}}{x}{x_{#1}}} $\f + \f[i]$", &["x + x_i"]),
        (r"\newcommand\f[1][]{x\ifx\relax#1\relax\else_#1\fi} $\f + \f[i]$", &["x + x_i"]),
        (r"\def\k{\ifmmode n\else m\fi} $\k + \ifcase 1 a\or b\else c\fi$", &["n + b"]),
        (r"\def\v{2} \ifcase\v $a$ \or $b$ \or $c$ \else $d$ \fi \ifcase 7 $a$ \or $b$ \else $d$ \fi", &["c", "d"]),
        (r"\if0 \[ a \] \fi $b$", &["b"]),
        (r"\@ifundefined{kk}{\def\kk{m}}{\def\kk{n}} $\kk$", &["m"]),
    ]);
}

#[test]
fn an_undecided_conditional_keeps_both_texts_and_neither_definition() {
    assert_cases(&[(r"\ifpdf $a$ \def\k{n} \else $b$ \def\k{n} \fi $\k$", &["a", "b", "n"])]);
    for text in [
        r"\ifpdf \def\k{m} \else \def\k{n} \fi $\k$",
        r"\def\k{m} \ifnum\value{page}>1 \def\k{n} \fi $\k$",
        r"\@ifpackageloaded{bm}{\def\k{m}}{\def\k{n}} $\k$",
        r"\newif\iflong \ifxetex \longtrue \fi \iflong \def\k{m} \else \def\k{n} \fi $\k$",
        r"$\ifdim\textwidth>1cm a \else b \fi$",
    ] {
        assert_unread(&[("a.tex", text)], "do not decide");
    }
    assert_unread(&[("a.md", r"$\iftrue \def\k{m} \else \def\k{n} \fi$ $\k$")], "do not decide");
}

#[test]
fn macros_and_environments_may_wrap_a_display() {
    for text in [
        r"\newcommand\eq[1]{\[#1\]} \eq{a = b}",
        r"\newcommand\eq[2][x]{{\small\begin{equation}\label{#1}#2\end{equation}}} \eq[one]{a = b}",
        r"\newcommand\eq[1]{$$#1$$} \newcommand\same[2]{\eq{#1 = #2}} \same{a}{b}",
        r"\def\be{\begin{align}} \def\ee{\end{align}\noindent} \begin{align} a &= b \ee",
        r"\def\be{\[} \def\ee{\]} \be a = b \ee",
        r"\def\be{$$} \def\ee{$$} \be a = b \ee",
        r"\let\be\equation \let\ee\endequation \be a = b \ee",
        r"\newcommand\key[1]{\begin{center}\fbox{$#1$}\end{center}} \key{a = b}",
        r"\newenvironment{eq}{\par$\displaystyle}{$\par} \begin{eq} a = b \end{eq}",
        r"\newenvironment{eq}{\csname align*\endcsname}{\csname endalign*\endcsname} \begin{eq} a = b \end{eq}",
        r"\newcommand\m[1]{$#1$} \m{a = b}",
        r"\newenvironment{eq}{\[}{\]} \begin{eq} a = b \end{eq}",
        r"\newenvironment{eq}[1]{\small\equation\label{#1}\aligned}{\endaligned\endequation} \begin{eq}{x} a &= b \end{eq}",
        r"\NewDocumentEnvironment{eq}{o}{\begin{equation}}{\end{equation}} \begin{eq}[x] a = b \end{eq}",
        r"\NewDocumentEnvironment{eq}{b}{\begin{align}#1\end{align}}{} \begin{eq} a &= b \end{eq}",
        r"\NewEnviron{eq}{\begin{equation}\begin{split}\BODY\end{split}\end{equation}} \begin{eq} a &= b \end{eq}",
    ] {
        assert_formulas(&[("a.tex", text)], &["a = b"]);
    }
    let inner = r"\newenvironment{pair}{\left(}{\right)} $2 \begin{pair} a + b \end{pair}$";
    assert_formulas(&[("a.tex", inner)], &["2 (a + b)"]);
}

#[test]
fn a_note_in_a_formula_may_hold_formulas() {
    let definition = r"\let\side\marginpar \newcommand\why[1]{\ifoddpage\side{#1}\else{\reversemarginpar\side{#1}}\fi}";
    assert_formulas(&[("a.tex", &format!(r"{definition} \[ a = b \why{{See \[ c \] and $d$.}} \]"))], &["a = b"]);
}

#[test]
fn hidden_text_and_code_are_skipped() {
    assert_cases(&[
        ("$a$ \\endinput $b$\n$c$", &["a", "b"]),
        ("\\ifpdf \\endinput \\fi\n$c$", &["c"]),
        (r"\newcommand\ignore[1]{} \ignore{\[ a \] {b}} $c$", &["c"]),
        (r"\excludecomment{draft} \begin{draft} $a$ \end{draft} $c$", &["c"]),
        (r"\lstnewenvironment{code}{}{} \begin{code} x$a$ \end{code} \mintinline{r}{x$a$} $c$", &["c"]),
        (r"\begin{tabular}{>{$}l<{$}} $c$ \end{tabular}", &["c"]),
        ("<<fit, echo=TRUE>>=\nd$x <- d$y\n@\n$c$", &["c"]),
    ]);
    let switched_off = read_with("a.tex", r"\newif\ifanswers \ifanswers \[ a = b \] \fi", &[]);
    assert!(switched_off.notes[0].message.contains("switched off"));
}

#[test]
fn recursive_definitions_end() {
    for text in [r"\def\a{\let\x\y\a\a} \a $c$", r"\def\a#1{\let\x\y\a} \a bbbb $c$", r"\def\a{\a} \edef\b{\a} $c$"] {
        assert_eq!(super::parse_trees(&read_with("a.tex", text, &[])).len(), 1, "{text}");
    }
}
