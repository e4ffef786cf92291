//! How each kind of term is written.

use super::Style;
use super::layout::{Fragment, Level, Printer, Spelling};
use crate::term::{Op, Role, Term};

/// The ops that are a template around their arguments: the template, its level, and the level of the arguments.
fn get_template(op: Op) -> Option<(Spelling, Level, Level)> {
    use Level::{Atom, Factor, Implication, Lowered, Optimiser, Or, Raised, Relation};
    let constant = |spelling| (spelling, Atom, Atom);
    let enclosed = |spelling, level| (spelling, level, Relation);
    let relation = |spelling| (spelling, Relation, Optimiser);
    Some(match op {
        Op::Pi => constant(["pi", "π", r"\pi"]),
        Op::Infinity => constant(["infinity", "∞", r"\infty"]),
        Op::Reals => constant(["R", "ℝ", r"\mathbb{R}"]),
        Op::Integers => constant(["Z", "ℤ", r"\mathbb{Z}"]),
        Op::True => constant(["true", "true", r"\text{true}"]),
        Op::False => constant(["false", "false", r"\text{false}"]),
        Op::Regular => constant(["regular", "regular", r"\text{regular}"]),
        Op::Abs => enclosed(["|#1|", "|#1|", r"\left|#1\right|"], Atom),
        Op::Floor => enclosed(["floor(#1)", "⌊#1⌋", r"\left\lfloor #1 \right\rfloor"], Lowered),
        Op::Ceil => enclosed(["ceil(#1)", "⌈#1⌉", r"\left\lceil #1 \right\rceil"], Lowered),
        Op::Gamma => enclosed(["Gamma(#1)", "Γ(#1)", r"\Gamma\left(#1\right)"], Lowered),
        Op::Digamma => enclosed(["digamma(#1)", "digamma(#1)", r"\operatorname{digamma}\left(#1\right)"], Factor),
        Op::Trigamma => enclosed(["trigamma(#1)", "trigamma(#1)", r"\operatorname{trigamma}\left(#1\right)"], Factor),
        Op::Sign => enclosed(["sign(#1)", "sign(#1)", r"\operatorname{sign}\left(#1\right)"], Factor),
        Op::Sigmoid => enclosed(["sigmoid(#1)", "sigmoid(#1)", r"\operatorname{sigmoid}\left(#1\right)"], Lowered),
        Op::Erf => enclosed(["erf(#1)", "erf(#1)", r"\operatorname{erf}\left(#1\right)"], Factor),
        Op::Exp => enclosed(["exp(#1)", "exp(#1)", r"\exp\left(#1\right)"], Factor),
        Op::Sin => enclosed(["sin(#1)", "sin(#1)", r"\sin\left(#1\right)"], Factor),
        Op::Cos => enclosed(["cos(#1)", "cos(#1)", r"\cos\left(#1\right)"], Factor),
        Op::Tan => enclosed(["tan(#1)", "tan(#1)", r"\tan\left(#1\right)"], Factor),
        Op::Arcsin => enclosed(["arcsin(#1)", "arcsin(#1)", r"\arcsin\left(#1\right)"], Factor),
        Op::Arccos => enclosed(["arccos(#1)", "arccos(#1)", r"\arccos\left(#1\right)"], Factor),
        Op::Arctan => enclosed(["arctan(#1)", "arctan(#1)", r"\arctan\left(#1\right)"], Factor),
        Op::Sinh => enclosed(["sinh(#1)", "sinh(#1)", r"\sinh\left(#1\right)"], Factor),
        Op::Cosh => enclosed(["cosh(#1)", "cosh(#1)", r"\cosh\left(#1\right)"], Factor),
        Op::Tanh => enclosed(["tanh(#1)", "tanh(#1)", r"\tanh\left(#1\right)"], Factor),
        Op::Trace => enclosed(["tr(#1)", "tr(#1)", r"\operatorname{tr}\left(#1\right)"], Factor),
        Op::Det => enclosed(["det(#1)", "det(#1)", r"\det\left(#1\right)"], Factor),
        Op::Diagonal => enclosed(["diag(#1)", "diag(#1)", r"\operatorname{diag}\left(#1\right)"], Factor),
        Op::Binomial => enclosed(["binom(#1, #2)", "binom(#1, #2)", r"\binom{#1}{#2}"], Lowered),
        Op::Beta => enclosed(["B(#1, #2)", "B(#1, #2)", r"\mathrm{B}\left(#1, #2\right)"], Lowered),
        Op::Max => enclosed(["max(#1, #2)", "max(#1, #2)", r"\max\left(#1, #2\right)"], Factor),
        Op::Min => enclosed(["min(#1, #2)", "min(#1, #2)", r"\min\left(#1, #2\right)"], Factor),
        Op::Span => enclosed(["[#1, #2]", "[#1, #2]", r"\left[#1, #2\right]"], Atom),
        Op::Range => enclosed(["{#1, ..., #2}", "{#1, …, #2}", r"\left\{#1, \dots, #2\right\}"], Atom),
        Op::Indicator => (["1[#1]", "1[#1]", r"\mathbb{1}\left[#1\right]"], Factor, Implication),
        Op::Factorial => (["#1!"; 3], Factor, Lowered),
        Op::Transpose => (["#1^T", "#1ᵀ", r"#1^\top"], Raised, Lowered),
        Op::Inverse => (["#1^{-1}", "#1⁻¹", "#1^{-1}"], Raised, Lowered),
        Op::Hadamard => (["(#1 ⊙ #2)", "(#1 ⊙ #2)", r"\left(#1 \odot #2\right)"], Atom, Factor),
        Op::Eq => relation(["#1\n= #2"; 3]),
        Op::Ne => relation(["#1\n!= #2", "#1\n≠ #2", "#1\n\\ne #2"]),
        Op::Lt => relation(["#1\n< #2"; 3]),
        Op::Gt => relation(["#1\n> #2"; 3]),
        Op::Le => relation(["#1\n<= #2", "#1\n≤ #2", "#1\n\\le #2"]),
        Op::Ge => relation(["#1\n>= #2", "#1\n≥ #2", "#1\n\\ge #2"]),
        Op::In => relation(["#1 in #2", "#1 ∈ #2", r"#1 \in #2"]),
        Op::PositiveDefinite => relation(["#1 positive definite", "#1 ≻ 0", r"#1 \succ 0"]),
        Op::PositiveSemidefinite => relation(["#1 positive semidefinite", "#1 ⪰ 0", r"#1 \succeq 0"]),
        Op::Not => (["not #1", "¬#1", r"\neg #1"], Relation, Atom),
        Op::Implies => (["#1\n=> #2", "#1\n⟹ #2", "#1\n\\implies #2"], Implication, Or),
        Op::Iff => (["#1\n<=> #2", "#1\n⟺ #2", "#1\n\\iff #2"], Implication, Or),
        _ => return None,
    })
}

impl<'d> Printer<'d> {
    pub(super) fn format_form(&mut self, term: Term<'_>) -> Fragment<'d> {
        match term.view() {
            (Op::Symbol | Op::Local, _) => self.symbol(term.name()),
            (Op::Bound | Op::Part, _) => self.format_bound(term),
            (Op::Metavariable, _) => self.format_word(format!("?{}", term.index()), Level::Atom),
            (Op::Number | Op::Mul | Op::Pow, _) => self.print_product(term),
            (Op::Add, terms) => self.print_sum(terms),
            (Op::MatMul, factors) => self.matrix_product(factors),
            (Op::Log, &[argument]) => self.format_logarithm(argument),
            (Op::Exp, &[one]) if one.is_one() => self.format_word("e".into(), Level::Atom),
            (Op::Exp, &[small]) if small.size() <= 4 && !small.has(Op::Pow) && small.is_scalar() => {
                let exponent = self.format_term(small);
                self.format_superscript(self.format_word("e".into(), Level::Atom), &exponent)
            }
            // Bars around a matrix are its determinant, and bars within bars are hard to pair.
            (Op::Abs, &[inner]) if !inner.is_scalar() || inner.has(Op::Abs) || inner.has(Op::Norm) => self
                .format_around(["abs(#1)", "abs(#1)", r"\operatorname{abs}\left(#1\right)"], &[inner], Level::Factor),
            (Op::Apply, &[head, ref arguments @ ..]) => self.format_application(head, arguments),
            (Op::Identity, &[size]) => {
                let size = self.format_term(size);
                self.format_subscript(self.format_word("I".into(), Level::Atom), &size)
            }
            (Op::Zero, _) => self.format_word("0".into(), Level::Atom),
            (Op::Entry, &[matrix, row, column]) => self.format_entry(matrix, row, column),
            (Op::Norm, &[inner, order]) => self.print_norm(inner, order),
            (Op::Stack, &[rows])
                if term.shape().is_column() && (rows.body().is_one() || rows.body().mentions_bound(0)) =>
            {
                self.format_column(rows)
            }
            (Op::Block, blocks) => self.format_blocks(blocks, term.index()),
            (Op::If, _) if self.style == Style::Latex => self.format_cases(term),
            (Op::If, parts) => self.format_around(["if(#1)"; 3], parts, Level::Statement),
            (Op::Tuple, parts) => self.format_around(["(#1)", "(#1)", r"\left(#1\right)"], parts, Level::Atom),
            (Op::Finite, elements) => self.format_around(["{#1}", "{#1}", r"\left\{#1\right\}"], elements, Level::Atom),
            (Op::Range, &[one, end]) if one.is_one() && end.op() == Op::Infinity => {
                self.fill_template(["N", "ℕ", r"\mathbb{N}"], &[], Level::Atom)
            }
            (Op::Space, &[rows, columns]) => {
                let size = if columns.is_one() { self.format_term(rows) } else { self.size(rows, columns) };
                self.format_superscript(self.fill_template(["R", "ℝ", r"\mathbb{R}"], &[], Level::Atom), &size)
            }
            (Op::Cartesian, sets) => {
                self.format_infix(sets, [" × ", " × ", r" \times "], Level::Product, Level::Factor)
            }
            (Op::And, parts) => {
                self.format_infix(parts, ["\nand ", "\nand ", "\n\\land "], Level::And, Level::Relation)
            }
            (Op::Or, parts) => self.format_infix(parts, ["\nor ", "\nor ", "\n\\lor "], Level::Or, Level::And),
            (op, arguments) => match get_template(op) {
                Some((spelling, level, least)) => {
                    let operands: Vec<_> =
                        arguments.iter().map(|&argument| self.format_operand(argument, least)).collect();
                    let piece = self.fill_template(spelling, &operands, level);
                    if op == Op::Binomial { piece.enlarge_brackets() } else { piece }
                }
                None => (self.format_binder(term).or_else(|| self.format_probability(term)))
                    .unwrap_or_else(|| self.format_word(format!("{term:?}"), Level::Atom)),
            },
        }
    }

    /// `n × d`
    pub(super) fn size(&mut self, rows: Term<'_>, columns: Term<'_>) -> Fragment<'d> {
        self.format_infix(&[rows, columns], [" × ", " × ", r" \times "], Level::Product, Level::Product)
    }

    fn format_infix(&mut self, terms: &[Term<'_>], separator: Spelling, level: Level, least: Level) -> Fragment<'d> {
        let pieces = terms.iter().map(|&term| self.format_operand(term, least)).collect();
        self.join_fragments(pieces, separator, level)
    }

    /// A template around a list.
    pub(super) fn format_around(&mut self, spelling: Spelling, terms: &[Term<'_>], level: Level) -> Fragment<'d> {
        let list = self.format_list(terms);
        self.fill_template(spelling, &[list], level)
    }

    fn format_logarithm(&mut self, argument: Term<'_>) -> Fragment<'d> {
        let piece = self.format_term(argument);
        let fraction =
            self.style == Style::Latex && piece.level == Level::Factor && super::arithmetic::is_quotient(argument);
        let single = piece.level >= Level::Lowered && piece.lead != super::layout::LeadingToken::Bracket;
        match single || fraction || matches!(argument.op(), Op::Sum | Op::Product) {
            true => self.fill_template(["log #1", "log #1", r"\log #1"], &[piece], Level::Prefix),
            false => self.fill_template(
                ["log(#1)", "log(#1)", r"\log\left(#1\right)"],
                &[piece.indent_continuation()],
                Level::Factor,
            ),
        }
    }

    fn format_application(&mut self, head: Term<'_>, arguments: &[Term<'_>]) -> Fragment<'d> {
        let (piece, list) = (self.format_term(head), self.format_list(arguments));
        match (head.role(), head.op()) {
            (Some(Role::Superscripted), _) => {
                self.format_superscript(piece, &self.fill_template(["(#1)"; 3], &[list], Level::Atom))
            }
            (Some(Role::Subscripted), _) | (_, Op::Bound | Op::Local | Op::Part) => {
                self.format_indexed(piece, arguments)
            }
            _ => self.format_call(self.parenthesize_below(piece, Level::Raised), list),
        }
    }

    /// `x_{i,j}`
    pub(super) fn format_indexed(&mut self, base: Fragment<'d>, indices: &[Term<'_>]) -> Fragment<'d> {
        let indices = indices.iter().map(|&index| self.format_term(index)).collect();
        self.format_subscript(base, &self.join_fragments(indices, [","; 3], Level::Atom))
    }

    fn format_entry(&mut self, matrix: Term<'_>, row: Term<'_>, column: Term<'_>) -> Fragment<'d> {
        let base = self.format_term(matrix);
        let indices = [row, column];
        self.format_indexed(base, &indices[..if matrix.shape().is_column() { 1 } else { 2 }])
    }

    fn print_norm(&mut self, inner: Term<'_>, order: Term<'_>) -> Fragment<'d> {
        let bars = self.format_around(["||#1||", "‖#1‖", r"\left\|#1\right\|"], &[inner], Level::Atom);
        let vector = inner.is_scalar() || inner.shape().is_column() || inner.shape().is_row();
        let order = if order.integer() == Some(2) && !vector {
            self.format_word("F".into(), Level::Atom)
        } else {
            self.format_term(order)
        };
        self.format_subscript(bars, &order)
    }

    fn format_blocks(&mut self, blocks: &[Term<'_>], width: usize) -> Fragment<'d> {
        let row = |printer: &mut Self, cells: &[Term<'_>]| {
            let cells = printer.format_infix(cells, [", ", ", ", " & "], Level::Atom, Level::Optimiser);
            printer.fill_template(["[#1]", "[#1]", "#1"], &[cells], Level::Atom)
        };
        let rows = blocks.chunks(width.max(1)).map(|cells| row(self, cells)).collect();
        let rows = self.join_fragments(rows, [",\n", ",\n", " \\\\\n"], Level::Atom).indent_continuation();
        self.fill_template(["[#1]", "[#1]", r"\begin{bmatrix} #1 \end{bmatrix}"], &[rows], Level::Atom)
            .enlarge_brackets()
    }

    fn format_cases(&mut self, mut term: Term<'_>) -> Fragment<'d> {
        let mut rows = Vec::new();
        while let (Op::If, &[condition, then, otherwise]) = term.view() {
            let parts = [self.format_operand(then, Level::Optimiser), self.format_term(condition)];
            rows.push(self.fill_template([r"#1 & \text{if } #2"; 3], &parts, Level::Atom));
            term = otherwise;
        }
        let last = self.format_operand(term, Level::Optimiser);
        rows.push(self.fill_template([r"#1 & \text{otherwise}"; 3], &[last], Level::Atom));
        let rows = self.join_fragments(rows, [" \\\\\n"; 3], Level::Atom).indent_continuation();
        self.fill_template([r"\begin{cases} #1 \end{cases}"; 3], &[rows], Level::Prefix).enlarge_brackets()
    }
}
