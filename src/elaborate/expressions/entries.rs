//! Subscripts that pick an entry, a row or a column of a vector or matrix.

use crate::elaborate::elaborator::{Elaborated, Elaborator};
use crate::elaborate::trees::name::Name;
use crate::elaborate::trees::usage_analysis::IndexDomain;
use crate::syntax::queries::{self, is_number};
use crate::syntax::{Kind, Separator, Tree};
use crate::term::{Op, Role, Shape, Term};

impl<'a> Elaborator<'a, '_> {
    /// `w_j`, `A_{ij}` or `x_{ij}` as an entry of the vector `w`, the matrix `A` or the vector `x_i`.
    pub fn elaborate_entry(&mut self, name: &Name<'_>) -> Elaborated<Option<Term<'a>>> {
        if name.sub.is_none() || self.known.shapes.is_empty() {
            return Ok(None);
        }
        let (terms, subscripts) = (self.terms, name.subscripts());
        let count = subscripts.len();
        let is_position = |(position, item): (usize, &&Tree)| {
            self.is_index(name, item, (count, position))
                || matches!(&item.kind, Kind::Number(digits) if digits != "0")
                || self.is_literal()
        };
        if count > 2 || !subscripts.iter().enumerate().all(is_position) {
            return Ok(None);
        }
        if !self.known.apart.is_empty() && self.known.apart.contains(&name.get_spelling(&subscripts)) {
            return Ok(None);
        }
        let (own_role, own_arity) = if name.upper.is_some() { (Role::Superscripted, 1) } else { (Role::Value, 0) };
        let is_family = |text: &str, role, arity| {
            self.shape_of(text, role, arity).is_some_and(|known| known.shape != Shape::Scalar)
        };
        let family_role = if name.upper.is_some() { Role::Superscripted } else { Role::Subscripted };
        if is_family(&name.get_spelling(&[]), family_role, own_arity + count)
            || is_family(&name.get_spelling(&subscripts), own_role, own_arity)
        {
            return Ok(None);
        }
        let capital = (count == 2
            || name.sub.is_some_and(|sub| matches!(&sub.kind, Kind::Number(digits) if digits.len() == 2)))
            && name.base.len() == 1;
        let capital = capital.then(|| queries::list_whole_spellings(&name.base.to_uppercase()));
        for base in queries::list_whole_spellings(name.base).iter().chain(capital.iter().flatten()) {
            let whole = Name { base, sub: None, ..name.clone() };
            let text = whole.get_spelling(&[]);
            let shape = self.shape_of(&text, own_role, own_arity).map_or(Shape::Scalar, |known| known.shape);
            let is_vector = shape.is_column() || shape.is_row();
            let is_member = count == 2
                && name.upper.is_none()
                && self.shape_of(&text, Role::Subscripted, 1).is_some_and(|known| known.shape.is_column());
            let digits = self.two_digits(name, shape != Shape::Scalar && !is_vector);
            if !(is_member
                || shape != Shape::Scalar && (is_vector == (count == 1) || digits.is_some() || self.is_literal()))
            {
                continue;
            }
            let mut indices = digits.unwrap_or_default();
            for (position, item) in subscripts.iter().enumerate().take(if indices.is_empty() { 2 } else { 0 }) {
                let index = self.index(item, (name.base, count, position))?;
                let from_zero = self.starts_at_zero((name.base, count, position)) && !(is_member && position == 0);
                indices.push(if from_zero { self.make_successor(index) } else { index });
            }
            let head = if is_member {
                terms.apply(self.symbol(&text, Role::Subscripted, 1), &[indices.remove(0)])
            } else {
                self.value_of(&whole)?
            };
            return Ok(Some(self.entry_of(head, &indices, (name.base, count))));
        }
        Ok(None)
    }

    /// The row `X_{i,:}` or the column `x_{·j}` of the matrix `X`.
    pub fn elaborate_row_or_column(&mut self, name: &Name<'_>) -> Elaborated<Option<Term<'a>>> {
        let is_all = |item: &Tree| {
            matches!(item.name(), Some("\\bullet" | "*")) || item.kind == Kind::Separator(Separator::Colon)
        };
        let (index, is_row) = match name.sub.filter(|_| name.upper.is_none()).map_or(&[][..], |sub| &sub.parts) {
            [index, all] | [index, Tree { kind: Kind::Separator(Separator::Comma), .. }, all] if is_all(all) => {
                (index, true)
            }
            [all, index] | [all, Tree { kind: Kind::Separator(Separator::Comma), .. }, index] if is_all(all) => {
                (index, false)
            }
            _ => return Ok(None),
        };
        let matrices = [name.base, &name.base.to_uppercase()].map(|base| self.symbol(base, Role::Value, 0));
        let Some(matrix) = matrices.into_iter().find(|matrix| !matrix.is_scalar() && !matrix.shape().is_column())
        else {
            return Ok(None);
        };
        let (terms, index) = (self.terms, self.index(index, (name.base, 2, usize::from(!is_row)))?);
        let length = if is_row { terms.columns(matrix) } else { terms.rows(matrix) };
        let position = terms.make_local("l", self.range_to(length), index.level());
        let entry = self.make(Op::Entry, &if is_row { [matrix, index, position] } else { [matrix, position, index] });
        let column = self.make(Op::Stack, &[terms.close(position, entry)]);
        Ok(Some(if is_row { terms.transpose(column) } else { column }))
    }

    pub fn value_of(&mut self, name: &Name<'_>) -> Elaborated<Term<'a>> {
        let sorted = self.split_indices(name)?;
        Ok(self.apply_indices(self.symbol(&sorted.text, sorted.role, sorted.arity()), &sorted))
    }

    pub fn make_successor(&self, term: Term<'a>) -> Term<'a> {
        match term.view() {
            _ if let Some(next) = term.integer().and_then(|n| n.checked_add(1)) => self.terms.int(next),
            (Op::Add, [rest @ .., last]) if last.integer() == Some(-1) => self.terms.add(rest),
            _ => self.terms.add(&[term, self.terms.int(1)]),
        }
    }

    pub fn starts_at_zero(&self, location: (&str, usize, usize)) -> bool {
        self.usages.get_index_usage(location).is_some_and(|slot| {
            slot.extents
                .iter()
                .any(|extent| matches!(extent, IndexDomain::Between(Some(low), _) if is_number(low, "0")))
        })
    }

    /// A size that we made up is the bound that the index runs to.
    pub fn entry_of(&mut self, whole: Term<'a>, indices: &[Term<'a>], (base, count): (&str, usize)) -> Term<'a> {
        let (one, (rows, columns)) = (self.terms.int(1), self.terms.get_dimensions(whole.shape()));
        let sizes =
            if indices.len() == 2 { [rows, columns] } else { [if rows.is_one() { columns } else { rows }, one] };
        for (position, &size) in sizes.iter().take(indices.len()).enumerate() {
            let location = (base, count, count.saturating_sub(indices.len()) + position);
            if indices[position].op() == Op::Symbol
                && !self.known.entry_sizes.iter().any(|&(index, _)| index == indices[position])
            {
                self.known.entry_sizes.push((indices[position], size));
                self.is_stale |= self.has_made_up_count;
            }
            let is_own =
                |&&(letter, _): &&(&str, IndexDomain<'_>)| base.is_empty() && letter == indices[position].name();
            let own = || self.usages.extents.iter().find(is_own).map(|(_, extent)| extent);
            if self.is_unknown_size(size)
                && let Some(&IndexDomain::Between(_, high)) =
                    self.usages.get_index_usage(location).and_then(|slot| slot.extents.first()).or_else(own)
                && let Ok(high) = self.value(high)
            {
                self.unify_shapes(size, if self.starts_at_zero(location) { self.make_successor(high) } else { high });
            }
        }
        match *indices {
            [row, column] => self.make(Op::Entry, &[whole, row, column]),
            [column] if rows.is_one() => self.make(Op::Entry, &[whole, one, column]),
            _ => self.make(Op::Entry, &[whole, indices[0], one]),
        }
    }
}
