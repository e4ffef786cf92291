//! Shapes that follow from use: `w^T x` makes both vectors, and their sizes equal.

use crate::conventions::Convention;
use crate::elaborate::Mode;
use crate::elaborate::elaborator::{Elaborated, Elaborator, Interrupt, SymbolType, reject};
use crate::syntax::queries::{self, is_bold, is_capital};
use crate::syntax::{Bracket, Kind, Tree};
use crate::term::{Op, Role, Shape, Term, TermList};

/// The symbol of a name, family member or call, with its number of indices.
pub fn find_head_symbol(term: Term<'_>) -> Option<(Term<'_>, usize)> {
    match term.view() {
        (Op::Symbol, _) => Some((term, 0)),
        (Op::Apply, [inner, arguments @ ..]) => {
            let (symbol, arity) = find_head_symbol(*inner)?;
            Some((symbol, if symbol.role() == Some(Role::Function) { 0 } else { arity + arguments.len() }))
        }
        _ => None,
    }
}

/// The symbol that a name, a member or an entry belongs to.
pub fn get_owner(term: Term<'_>) -> Option<Term<'_>> {
    if term.op() == Op::Entry { get_owner(term.args()[0]) } else { find_head_symbol(term).map(|(symbol, _)| symbol) }
}

pub fn base_of(name: &str) -> &str {
    name.split(['_', '^', '\'']).next().unwrap_or(name)
}

/// The name of the symbol that a factor is, or is a power of.
fn name(factor: Term<'_>) -> &str {
    get_owner(if factor.op() == Op::Pow { factor.args()[0] } else { factor }).map_or("", Term::name)
}

/// The `I` that a side ends in, and whether it is under a power.
fn last_identity(side: &Tree) -> Option<(&Tree, bool)> {
    match (&side.kind, &side.parts[..]) {
        (Kind::Sup, [base, _]) => last_identity(base).map(|(identity, _)| (identity, true)),
        (Kind::Product | Kind::Signed(_), [.., last]) | (&queries::ROUND, [last]) => last_identity(last),
        (Kind::Sub, [base, size]) => (queries::is_named(base, "I") && size.name().is_some()).then_some((side, false)),
        _ => queries::is_named(side, "I").then_some((side, false)),
    }
}

/// `A + λI`, `A I`, `A B = I` or `(c I)^2 = c^2 I`: an `I` where a matrix has the identity.
fn has_identity(node: &Tree) -> bool {
    let ends_in_i = |part: &Tree| {
        queries::list_factors(queries::strip_sign(part)).last().is_some_and(|last| queries::is_named(last, "I"))
    };
    let has_capital = || {
        queries::any(
            node,
            &|inner| matches!(&inner.kind, Kind::Letter(name) if name != "I" && name.len() == 1 && is_capital(name)),
        )
    };
    match (&node.kind, &node.parts[..]) {
        // `S + I + R` counts people.
        (Kind::Sum, terms @ [_, _, _, ..]) if terms.iter().all(|term| queries::strip_sign(term).name().is_some()) => {
            false
        }
        (Kind::Sum, terms) => terms.iter().any(ends_in_i) && has_capital(),
        (Kind::Chain, [first, .., last]) => {
            let ends = last_identity(first).zip(last_identity(last));
            ends.is_some_and(|(left, right)| left.0 == right.0 && left.1 != right.1) || ends_in_i(last) && has_capital()
        }
        (Kind::Product, [.., before, _]) => ends_in_i(node) && before.name().is_some_and(is_capital),
        _ => false,
    }
}

impl<'a> Elaborator<'a, '_> {
    pub fn shape_of(&self, name: &str, role: Role, arity: usize) -> Option<SymbolType<'a>> {
        if self.known.shapes.is_empty() {
            return None;
        }
        let known = *self.known.shapes.get(name)?.iter().find(|known| known.role == role && known.arity == arity)?;
        Some(match known.shape {
            Shape::Matrix(rows, columns) if known.is_guess => {
                SymbolType { shape: Shape::new(self.size(rows), self.size(columns)), ..known }
            }
            _ => known,
        })
    }

    /// The first shape that a symbol gets stays.
    pub fn set_shape(&mut self, name: &str, shaped: SymbolType<'a>) -> bool {
        let is_new = self.shape_of(name, shaped.role, shaped.arity).is_none();
        if is_new {
            self.known.shapes.entry(name.to_owned()).or_default().push(shaped);
        }
        is_new
    }

    /// No later use makes the symbol a vector.
    pub fn keep_scalar(&mut self, symbol: Term<'a>, arity: usize) {
        let role = symbol.role().unwrap_or(Role::Value);
        self.set_shape(symbol.name(), SymbolType { role, arity, shape: Shape::Scalar, is_guess: false });
    }

    pub fn has_matrices(&self) -> bool {
        self.known.shapes.values().flatten().any(|known| known.shape != Shape::Scalar) || {
            let is_hint = |node: &Tree| {
                matches!(node.kind, Kind::Matrix(_))
                    || matches!(node.name(), Some("\\top" | "\\mathcal{N}" | "Normal" | "tr" | "det"))
                    || node.kind == Kind::Sup && queries::is_named(&node.parts[1], "T")
                    || has_identity(node)
                    || matches!(node.kind, Kind::Group(Bracket::Bar, _))
                        && queries::any(node, &|inner| {
                            inner.kind == Kind::Sub && queries::is_named(&inner.parts[0], "I")
                        })
            };
            self.statements
                .iter()
                .map(|statement| statement.tree)
                .chain([self.claim])
                .any(|tree| queries::any(tree, &is_hint))
        }
    }

    /// The symbols of the term whose shapes come only from their use.
    pub fn collect_guessed_shapes(&self, term: Term<'a>) -> Vec<Term<'a>> {
        let is_guess = |symbol: &Term<'a>| {
            let (rows, columns) = self.terms.get_dimensions(symbol.shape());
            let is_settled = self.mode == Mode::Strict
                && self.usages.get_letter_usage(symbol.name()).definition.is_some()
                && !self.known.sizes.iter().any(|&(size, _)| rows.contains(size) || columns.contains(size));
            !is_settled
                && self.known.shapes.get(symbol.name()).is_some_and(|all| all.iter().any(|known| known.is_guess))
        };
        if self.known.sizes.is_empty() {
            Vec::new()
        } else {
            term.find_all(Op::Symbol).into_iter().filter(is_guess).collect()
        }
    }

    /// A letter that the problem does not use.
    pub fn fresh_name(&self, letter: &str, is_taken: impl Fn(&str) -> bool) -> String {
        let numbered =
            (0..).map(|number| if number == 0 { letter.to_owned() } else { format!("{letter}_{{{number}}}") });
        let is_used =
            |name: &str| self.usages.get_usage((letter, name != letter)).count > 0 && name.len() < letter.len() + 5;
        numbered.into_iter().find(|name| !is_used(name) && !is_taken(name)).unwrap_or_default()
    }

    pub fn fresh_size(&mut self) -> Term<'a> {
        let is_taken = |name: &str| self.known.sizes.iter().any(|(size, _)| size.name() == name);
        let is_free = |letter: &&str| self.usages.get_letter_usage(letter).count == 0 && !is_taken(letter);
        let name = Convention::FreshSize
            .get_names()
            .iter()
            .copied()
            .find(is_free)
            .map_or_else(|| self.fresh_name("d", is_taken), str::to_owned);
        let size = self.terms.scalar(&name);
        self.known.sizes.push((size, None));
        size
    }

    /// The size of the `I` at this position.
    pub fn size_at(&mut self, at: &Tree) -> Term<'a> {
        let location = (self.source, at.span.start);
        let size = self.known.unsized_matrices.iter().find(|(other, _)| *other == location).map(|&(_, size)| size);
        let size = size.unwrap_or_else(|| {
            let size = self.fresh_size();
            self.known.unsized_matrices.push((location, size));
            size
        });
        self.size(size)
    }

    pub fn size(&self, mut size: Term<'a>) -> Term<'a> {
        while let Some(&(_, Some(value))) = self.known.sizes.iter().find(|(unknown, _)| *unknown == size) {
            size = value;
        }
        size
    }

    pub fn is_unknown_size(&self, size: Term<'a>) -> bool {
        self.known.sizes.contains(&(size, None))
    }

    /// Whether a symbol that is used as a vector or matrix would be a scalar if this size were 1.
    fn is_last_size(&self, size: Term<'a>) -> bool {
        let is_gone = |side: Term<'a>| self.size(side) == size || self.size(side).is_one();
        let mut guessed = self.known.shapes.values().flatten().filter(|known| known.is_guess);
        guessed.any(|known| matches!(known.shape, Shape::Matrix(rows, columns) if is_gone(rows) && is_gone(columns)))
    }

    pub fn unify_shapes(&mut self, a: Term<'a>, b: Term<'a>) {
        let (a, b) = (self.size(a), self.size(b));
        // Among scalars every order and every transpose is right, so that a false step would be proved.
        if a.is_one() && self.is_last_size(b) || b.is_one() && self.is_last_size(a) {
            return;
        }
        let is_open = |&(unknown, value): &(Term<'a>, Option<Term<'a>>)| {
            value.is_none() && (unknown == a && !b.contains(a) || unknown == b && !a.contains(b))
        };
        if let Some(entry) = self.known.sizes.iter_mut().rev().find(|entry| a != b && is_open(entry)) {
            entry.1 = Some(if entry.0 == a { b } else { a });
            self.is_stale = true;
        }
    }

    /// Whether a given defines the letter that the term is a name, a member or an entry of.
    pub fn is_defined(&self, term: Term<'a>) -> bool {
        get_owner(term).is_some_and(|symbol| {
            let has_subscript = symbol.role() == Some(Role::Subscripted) || symbol.name().contains('_');
            self.usages.get_usage((base_of(symbol.name()), has_subscript)).definition.is_some()
        })
    }

    fn is_flexible(&self, symbol: Term<'a>, arity: usize) -> bool {
        let (name, role) = (symbol.name(), symbol.role().unwrap_or(Role::Value));
        let usage = self.usages.get_usage((base_of(name), role == Role::Subscripted || name.contains('_')));
        let is_fixed = usage.scalar
            || usage.size
            || usage.runs && role == Role::Value && !is_bold(name)
            || self.usages.is_index_letter(name);
        !is_fixed && role != Role::Set && self.shape_of(name, role, arity).is_none()
    }

    /// The symbols that would have to be vectors or matrices for this scalar to be one.
    fn find_shape_carriers(&self, term: Term<'a>, found: &mut Vec<(Term<'a>, usize)>) -> bool {
        match term.view() {
            _ if !term.is_scalar() => true,
            _ if let Some((symbol, arity)) = find_head_symbol(term) => {
                found.push((symbol, arity));
                self.is_flexible(symbol, arity)
            }
            // What we took for an entry of `x` is a member of a family `x_i`.
            (Op::Entry, &[whole, _, column]) if whole.op() == Op::Symbol && column.is_one() && !self.is_literal() => {
                let member = self.terms.symbol(whole.name(), Role::Subscripted, Shape::Scalar, false);
                found.push((member, 1));
                self.is_flexible(member, 1)
                    && (is_bold(whole.name())
                        || self.shape_of(whole.name(), Role::Value, 0).is_some_and(|known| known.is_guess))
            }
            (Op::Add, parts) => parts.iter().all(|&part| part.is_zero() || self.find_shape_carriers(part, found)),
            (Op::Mul, factors) => {
                let is_possible = |factor: &&Term<'a>| self.find_shape_carriers(**factor, &mut Vec::new());
                let possible: TermList = factors.iter().filter(is_possible).copied().collect();
                let is_likely = |factor: &&Term<'a>| !Convention::Coefficient.contains(base_of(name(**factor)));
                let last = possible.iter().rev().find(is_likely).or(possible.last());
                let is_matrix = |factor: &&Term<'a>| is_capital(name(**factor)) && is_likely(factor);
                possible
                    .iter()
                    .filter(is_matrix)
                    .chain(last)
                    .for_each(|&factor| _ = self.find_shape_carriers(factor, found));
                last.is_some()
            }
            (Op::Pow, &[base, exponent]) if exponent.integer().is_some() => {
                let start = found.len();
                self.find_shape_carriers(base, found)
                    && found[start..].iter().any(|(symbol, _)| {
                        is_capital(symbol.name()) && !Convention::CountCapital.contains(symbol.name())
                    })
            }
            (Op::Sum | Op::Integral | Op::Limit, &[f, ..]) => self.find_shape_carriers(f.body(), found),
            (Op::Expect | Op::Sigmoid | Op::Tanh, &[inner, ..]) => self.find_shape_carriers(inner, found),
            (Op::Covariance, &[a, b, _]) => self.find_shape_carriers(a, found) && self.find_shape_carriers(b, found),
            (Op::Derivative, &[_, point]) => self.find_shape_carriers(point, found),
            _ => false,
        }
    }

    pub fn can_have_shape(&self, term: Term<'a>) -> bool {
        self.find_shape_carriers(term, &mut Vec::new())
    }

    /// Makes a scalar a vector or matrix if its symbols allow it, and then starts again.
    pub fn give_shape(&mut self, term: Term<'a>, is_matrix: bool) -> Elaborated<()> {
        let mut found = Vec::new();
        if !term.is_scalar() || !self.find_shape_carriers(term, &mut found) || found.is_empty() {
            return Ok(());
        }
        let is_matrix = is_matrix && !found.iter().any(|(symbol, _)| is_capital(symbol.name()));
        for (symbol, arity) in found {
            let rows = self.fresh_size();
            let columns = if is_matrix || is_capital(symbol.name()) { self.fresh_size() } else { self.terms.int(1) };
            let role = symbol.role().unwrap_or(Role::Value);
            self.set_shape(
                symbol.name(),
                SymbolType { role, arity, shape: Shape::Matrix(rows, columns), is_guess: true },
            );
        }
        self.is_stale = true;
        Err(Interrupt::Restart)
    }

    /// For a symbol that is called a matrix or a vector, with no sizes.
    pub fn give_kind(&mut self, term: Term<'a>, is_matrix: bool) -> Elaborated<()> {
        // With a shape `I` is the identity, which an information matrix is not.
        if get_owner(term).is_some_and(|symbol| symbol.name() == "I") {
            return Ok(());
        }
        self.give_shape(term, is_matrix)?;
        if !is_matrix && !term.is_scalar() && !term.shape().is_row() && !self.is_defined(term) {
            self.unify_shapes(self.terms.columns(term), self.terms.int(1));
        }
        Ok(())
    }

    /// Makes the terms of a sum, or the sides of an equation, agree in shape as far as they can.
    pub fn align_shapes(&mut self, parts: &mut [Term<'a>]) -> Elaborated<()> {
        let Some(model) = parts.iter().copied().find(|part| !part.is_scalar()) else { return Ok(()) };
        let (rows, columns) = self.terms.get_dimensions(model.shape());
        for part in parts {
            match part.shape() {
                Shape::Scalar if part.is_zero() => *part = self.terms.zero(model.shape()),
                Shape::Scalar if self.can_have_shape(*part) => self.give_shape(*part, !model.shape().is_column())?,
                // Only a guess says that the model is no scalar: `w^T X` with a capital for a vector.
                Shape::Scalar
                    if (rows.is_one() || columns.is_one())
                        && (self.is_unknown_size(rows) || self.is_unknown_size(columns))
                        && model.has(Op::MatMul) =>
                {
                    self.unify_shapes(rows, columns);
                }
                Shape::Scalar => {}
                Shape::Matrix(own_rows, own_columns) => {
                    self.unify_shapes(rows, own_rows);
                    self.unify_shapes(columns, own_columns);
                }
            }
        }
        Ok(())
    }

    pub fn elaborate_transpose(&mut self, term: Term<'a>) -> Elaborated<Term<'a>> {
        self.give_shape(term, false)?;
        Ok(self.terms.transpose(term))
    }

    pub fn require_square(&mut self, term: Term<'a>) -> Elaborated<Term<'a>> {
        self.give_shape(term, true)?;
        self.unify_shapes(self.terms.rows(term), self.terms.columns(term));
        Ok(term)
    }

    /// Whether the shapes around a term may be incomplete, so that an undeclared neighbour need not be a scalar.
    fn is_uncertain(&self, term: Term<'a>) -> bool {
        self.mode == Mode::Document || !self.collect_guessed_shapes(term).is_empty()
    }

    /// Whether its neighbours show the capital at this position to be a matrix.
    fn is_matrix_among(&self, factors: &[Term<'a>], position: usize) -> bool {
        let (own, before) = (name(factors[position]), factors[..position].last().copied());
        let (is_usual, is_possible) =
            (Convention::Matrix.contains(base_of(own)), !Convention::ScalarCapital.contains(own));
        let is_matrix = |other: Term<'a>| {
            other.op() == Op::Symbol
                && is_capital(other.name())
                && !Convention::CountCapital.contains(other.name())
                && self.can_have_shape(other)
        };
        let acts_on = |&next: &Term<'a>| match next.shape() {
            _ if is_bold(own) && is_bold(name(next)) => true,
            Shape::Scalar => {
                let has_bold = next.parts(Op::Add).iter().any(|&term| is_bold(name(term)));
                has_bold && is_possible && !Convention::Normaliser.contains(own) && self.can_have_shape(next)
            }
            shape if shape.is_row() => false,
            _ => is_usual || is_possible && (self.is_uncertain(next) || before.is_some_and(is_matrix)),
        };
        // The second is `x W`, with a bold row.
        factors.get(position + 1).is_some_and(acts_on) || is_usual && before.is_some_and(|row| is_bold(name(row)))
    }

    /// Factors side by side.
    pub fn multiply_factors(&mut self, factors: &[Term<'a>]) -> Elaborated<Term<'a>> {
        let mut open: Option<Term<'a>> = None;
        for (position, &factor) in factors.iter().enumerate() {
            if !factor.is_scalar() {
                if let Some(before) = open.filter(|before| !before.shape().is_column() || factor.shape().is_row()) {
                    self.unify_shapes(self.terms.columns(before), self.terms.rows(factor));
                }
                let ends_row =
                    factor.shape().is_column() && factors[..position].iter().any(|earlier| earlier.shape().is_row());
                open = (!ends_row).then_some(factor);
                continue;
            }
            let own = name(factor);
            let follows = position > 0
                && open == Some(factors[position - 1])
                && open.is_some_and(|before| !before.shape().is_column());
            let is_plausible = !Convention::Coefficient.contains(base_of(own)) && factor.op() != Op::Number;
            let continues = follows
                && open.is_some_and(|before| {
                    before.shape().is_row()
                        || is_bold(own)
                        || self.is_uncertain(before)
                        || factors[..position].iter().any(|earlier| earlier.shape().is_row())
                        || Convention::Vector.contains(queries::plain_letter(base_of(own)))
                });
            let is_matrix = is_capital(own) && self.is_matrix_among(factors, position);
            if is_plausible && (continues || is_matrix) && !self.is_literal() {
                self.give_shape(factor, false)?;
            }
        }
        // A product of products: `(2 A) B`.
        let is_scaled = |factor: &Term<'a>| factor.op() == Op::Mul && !factor.is_scalar();
        if factors.iter().filter(|factor| !factor.is_scalar()).count() > 1 && factors.iter().any(is_scaled) {
            return Ok(self
                .terms
                .product(&factors.iter().flat_map(|factor| factor.parts(Op::Mul)).copied().collect::<TermList>()));
        }
        Ok(self.terms.product(factors))
    }

    pub fn inner_product(&mut self, a: &Tree, b: &Tree) -> Elaborated<Term<'a>> {
        let mut pair = self.elaborate_values([a, b])?;
        self.give_shape(pair[0], false)?;
        self.align_shapes(&mut pair)?;
        let product = self.terms.product(&[self.terms.transpose(pair[0]), pair[1]]);
        Ok(self.make(Op::Trace, &[product]))
    }

    pub fn build_norm(&mut self, inside: &Tree, order: Option<&Tree>) -> Elaborated<Term<'a>> {
        let (terms, inner) = (self.terms, self.value(inside)?);
        let is_frobenius = order.is_some_and(|order| Convention::Frobenius.contains_some(order.name()));
        self.give_shape(inner, is_frobenius)?;
        if order.is_some_and(|order| matches!(order.name(), Some("*" | "\\bullet"))) {
            return Ok(self.apply_uninterpreted(("dualnorm", "a dual or nuclear norm"), &[inner], Shape::Scalar));
        }
        let order = match order {
            Some(order) if !is_frobenius => {
                self.value(if order.kind == Kind::Sub && Convention::NormFamily.contains_some(order.parts[0].name()) {
                    &order.parts[1]
                } else {
                    order
                })?
            }
            _ => terms.int(2),
        };
        Ok(match inner.shape() {
            _ if !order.is_scalar() => terms.sqrt(terms.product(&[terms.transpose(inner), order, inner])),
            Shape::Scalar if !order.is_zero() && !self.is_literal() => self.make(Op::Abs, &[inner]),
            shape
                if shape == Shape::Scalar
                    || shape.is_column()
                    || shape.is_row()
                    || is_frobenius
                    || self.is_literal() =>
            {
                self.make(Op::Norm, &[inner, order])
            }
            // A capital may be a vector, but not beside a Frobenius norm or a trace.
            _ if self.is_unknown_size(terms.columns(inner))
                && !Convention::MatrixEvidence
                    .get_names()
                    .iter()
                    .any(|name| queries::mentions_name(self.claim, name)) =>
            {
                self.unify_shapes(terms.columns(inner), terms.int(1));
                inner
            }
            _ => terms.apply(self.symbol("\\mathrm{opnorm}", Role::Function, 0), &[inner, order]),
        })
    }

    /// A list in brackets: a column of numbers, or columns side by side.
    pub fn elaborate_list(&mut self, entries: &[&Tree], at: &Tree) -> Elaborated<Term<'a>> {
        let is_stacked = queries::has_separator(at, crate::syntax::Separator::Semicolon);
        let first =
            if entries[0].kind == Kind::Dots { self.elaborate_sequence(entries[0])? } else { self.value(entries[0])? };
        self.elaborate_matrix(
            entries,
            if first.is_scalar() || first.shape().is_row() || is_stacked { 1 } else { entries.len() },
            at,
        )
    }

    pub fn elaborate_matrix(&mut self, cells: &[&Tree], width: usize, at: &Tree) -> Elaborated<Term<'a>> {
        let (terms, mut blocks) = (self.terms, TermList::new());
        for cell in cells {
            blocks.push(match cell.kind {
                Kind::Dots if !cell.parts.is_empty() => {
                    let f = self.elaborate_sequence(cell).map(|f| self.counted_from_one(f))?;
                    if f.shape().is_column() && at.kind == Kind::Matrix(1) {
                        return reject("a run of vectors, one above the other, is not understood", cell);
                    }
                    let is_across =
                        f.shape().is_column() || f.is_scalar() && matches!(at.kind, Kind::Matrix(_)) && width > 1;
                    let stack = self.make(
                        Op::Stack,
                        &[terms.raw_lambda(
                            f.name(),
                            f.domain(),
                            if is_across { terms.transpose(f.body()) } else { f.body() },
                        )],
                    );
                    if is_across { terms.transpose(stack) } else { stack }
                }
                _ => self.value(cell)?,
            });
        }
        // A run has taken the place of several cells of the only row.
        let width = width.min(blocks.len());
        if width == 0 || !blocks.len().is_multiple_of(width) {
            return reject("the rows of this matrix differ in length", at);
        }
        // Beside a capital that has turned out to be a matrix, the others are matrices too.
        let is_capital_block = |block: &&Term<'a>| block.op() == Op::Symbol && is_capital(block.name());
        if blocks.iter().filter(is_capital_block).any(|&block| self.is_unknown_size(terms.columns(block))) {
            blocks.iter().filter(is_capital_block).try_for_each(|&block| self.give_shape(block, true))?;
        }
        // A zero block takes its sizes from its row and its column.
        for position in 0..if blocks.iter().all(|block| block.is_scalar()) { 0 } else { blocks.len() } {
            let row = blocks[position / width * width..][..width]
                .iter()
                .find(|block| !block.is_zero())
                .map(|&block| terms.rows(block));
            let column = blocks[position % width..]
                .iter()
                .step_by(width)
                .find(|block| !block.is_zero())
                .map(|&block| terms.columns(block));
            match (row, column) {
                (Some(rows), Some(columns)) if blocks[position].is_zero() => {
                    blocks[position] = self.make(Op::Zero, &[rows, columns])
                }
                (Some(rows), Some(columns)) => {
                    // The `x` of `[1_n x]` is a column.
                    if !rows.is_one() && matches!(at.kind, Kind::Matrix(_)) && !self.is_literal() {
                        self.give_shape(blocks[position], false)?;
                    }
                    self.unify_shapes(rows, terms.rows(blocks[position]));
                    self.unify_shapes(columns, terms.columns(blocks[position]));
                }
                _ => {}
            }
        }
        Ok(terms.make_blocks(width, &blocks))
    }

    /// The same sequence, counted from 1.
    pub fn counted_from_one(&self, f: Term<'a>) -> Term<'a> {
        let (terms, &[low, high]) = (self.terms, f.domain().args()) else { return f };
        if low.is_one() {
            return f;
        }
        let size =
            if low.is_zero() { self.make_successor(high) } else { terms.add(&[high, terms.neg(low), terms.int(1)]) };
        let index = terms.make_local(f.name(), self.range_to(size), f.level());
        terms.close(
            index,
            terms.apply_lambda(
                f,
                terms.add(&[index, if low.is_zero() { terms.int(-1) } else { terms.sub(low, terms.int(1)) }]),
            ),
        )
    }
}
