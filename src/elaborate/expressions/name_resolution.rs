//! Names to symbols, constants and members of families.

use crate::conventions::Convention;
use crate::elaborate::AmbiguityKind;
use crate::elaborate::elaborator::{Elaborated, Elaborator, reject};
use crate::elaborate::trees::name::Name;
use crate::elaborate::trees::usage_analysis::IndexDomain;
use crate::syntax::queries::{self, Trees, is_capital, is_named, strip_scripts};
use crate::syntax::{Bracket, Kind, Link, Relation, Tree};
use crate::term::{Op, Role, Shape, Term, TermList};

/// A name whose subscripts are sorted into those that are part of it and those that are indices.
pub struct IndexedName<'a> {
    pub text: String,
    pub role: Role,
    pub upper: Option<Term<'a>>,
    pub indices: TermList<'a>,
}

impl IndexedName<'_> {
    pub fn arity(&self) -> usize {
        self.indices.len() + usize::from(self.upper.is_some())
    }
}

/// `1 - π`, in which `π` is a probability.
fn is_complement_of_pi(tree: &Tree) -> bool {
    matches!(&tree.parts[..], [one, rest] if tree.kind == Kind::Sum
        && queries::is_number(one, "1")
        && queries::strip_minus(rest).is_some_and(|pi| is_named(pi, "\\pi")))
}

impl<'a> Elaborator<'a, '_> {
    pub fn symbol(&self, name: &str, role: Role, arity: usize) -> Term<'a> {
        let shape = self.shape_of(name, role, arity).map_or(Shape::Scalar, |known| known.shape);
        // In `D ∈ {D_1, ..., D_n}` the members are plain values.
        let lists_values = |link: Link<'_>| {
            link.relation == Relation::In && link.left.name().is_some() && queries::mentions_name(link.right, name)
        };
        let is_random = role != Role::Set
            && self.known.random.contains(name)
            && (role == Role::Value || !self.links_about(name).any(lists_values));
        self.terms.symbol(name, role, shape, is_random)
    }

    pub fn elaborate_name(&mut self, name: &Name<'_>, at: &Tree) -> Elaborated<Term<'a>> {
        if let Some(special) = self.elaborate_constant(name, at)? {
            return Ok(special);
        }
        if name.upright {
            self.check_acronym(name.base, at);
        }
        if name.primes == 1 && is_capital(name.base) && !self.has_own_prime(name) {
            let matrix = self.value_of(&Name { primes: 0, ..name.clone() })?;
            if !matrix.is_scalar() {
                return Ok(self.terms.transpose(matrix));
            }
        }
        if matches!(name.mark.and_then(Tree::name), Some("+" | "\\dagger")) && !self.has_own_mark(name) {
            let matrix = self.value_of(&Name { mark: None, ..name.clone() })?;
            if !matrix.is_scalar() && !matrix.shape().is_column() {
                return Ok(self.build_pseudoinverse(matrix));
            }
            if self.usages.get_usage(name.stem()).count > 1 {
                self.uninterpreted.get_or_insert("a superscript plus or dagger");
            }
        }
        if let Some(line) = self.elaborate_row_or_column(name)? {
            return Ok(line);
        }
        if let Some(entry) = self.elaborate_entry(name)? {
            return Ok(entry);
        }
        if let Some(rate) = self.elaborate_rate(name)? {
            return Ok(rate);
        }
        let sorted = self.split_indices(name)?;
        let term = self.apply_indices(self.symbol(&sorted.text, sorted.role, sorted.arity()), &sorted);
        let term = self.standard_member(name, term);
        Ok(if self.known.dependent.is_empty() { term } else { self.with_dependence(term, 0) })
    }

    /// In a second reading, the vector `e_i` is a unit vector and `x_i` is a row of `X`.
    fn standard_member(&mut self, name: &Name<'_>, member: Term<'a>) -> Term<'a> {
        let (terms, letter) = (self.terms, queries::plain_letter(name.base));
        let index = match member.view() {
            _ if !member.shape().is_column() || self.usages.get_usage(name.stem()).definition.is_some() => {
                return member;
            }
            (Op::Apply, &[family, index]) if family.name() == name.base => index,
            _ => return member,
        };
        let position = terms.make_local("j", self.range_to(terms.rows(member)), member.level());
        let matrix = Convention::DesignMatrix
            .get_names()
            .iter()
            .map(|matrix| self.symbol(matrix, Role::Value, 0))
            .find(|matrix| !matrix.is_scalar());
        let entry = match (letter, matrix) {
            ("e", _) if self.choices.select_alternative(AmbiguityKind::UnitVector) => {
                self.make(Op::Indicator, &[self.make(Op::Eq, &[position, index])])
            }
            ("x", Some(matrix))
                if self.usages.get_letter_usage(matrix.name()).definition.is_none()
                    && self.choices.select_alternative(AmbiguityKind::DesignRows) =>
            {
                self.unify_shapes(terms.columns(matrix), terms.rows(member));
                if terms.columns(matrix) != terms.rows(member) {
                    return member;
                }
                self.entry_of(matrix, &[index, position], (name.base, 1))
            }
            _ => return member,
        };
        self.make(Op::Stack, &[terms.close(position, entry)])
    }

    pub fn apply_indices(&self, head: Term<'a>, sorted: &IndexedName<'a>) -> Term<'a> {
        let head = sorted.upper.map_or(head, |upper| self.terms.apply(head, &[upper]));
        if sorted.indices.is_empty() { head } else { self.terms.apply(head, &sorted.indices) }
    }

    /// Constants, and the identity and ones of a size that their use shows.
    fn elaborate_constant(&mut self, name: &Name<'_>, at: &Tree) -> Elaborated<Option<Term<'a>>> {
        let terms = self.terms;
        let is_own = |elaborator: &Self| {
            let usage = elaborator.usages.get_usage(name.stem());
            usage.bound
                || usage.scalar && name.base != "e" && name.base != "\\pi"
                || usage.definition.is_some()
                || elaborator.known.random.contains(name.base)
        };
        Ok(match name.base {
            "e" | "\\pi" if name.is_plain() => {
                let is_variable = is_own(self)
                    || self.is_restricted(name.base)
                    || self.known.shapes.contains_key(name.base)
                    || self.usages.is_transposed_by_prime(name.base)
                    || name.base == "e" && self.usages.has_error_term
                    || name.base == "\\pi" && queries::any(self.claim, &is_complement_of_pi);
                let constant =
                    if name.base == "e" { self.make(Op::Exp, &[terms.int(1)]) } else { self.make(Op::Pi, &[]) };
                (!is_variable || name.upright).then_some(constant)
            }
            base if Convention::Identity.contains(base)
                && name.upper.is_none()
                && name.mark.is_none()
                && !is_own(self) =>
            {
                let is_ones = name.base.contains('1');
                let size = match name.subscripts()[..] {
                    [Tree { kind: Kind::Group(Bracket::Round | Bracket::Square, _), parts, .. }]
                        if parts.len() == 3 =>
                    {
                        return reject("the indicator of an interval needs its argument", at);
                    }
                    [test] if test.kind == Kind::Chain || queries::any(test, &|node| node.kind == Kind::Chain) => {
                        let test =
                            if test.kind == queries::CURLY && test.parts.len() == 1 { &test.parts[0] } else { test };
                        return self.elaborate_proposition(test).map(|test| Some(self.make(Op::Indicator, &[test])));
                    }
                    _ if name.base == "I" && !self.is_literal() && !self.has_matrices() => return Ok(None),
                    [] => match self.shape_of(name.base, Role::Value, 0) {
                        Some(declared) => terms.get_dimensions(declared.shape).0,
                        None => self.size_at(at),
                    },
                    [i, j] if i != j && !is_ones => {
                        return self
                            .elaborate_values([i, j])
                            .map(|pair| Some(self.make(Op::Indicator, &[self.make(Op::Eq, &pair)])));
                    }
                    [size, ..] => self.value(size)?,
                };
                Some(if is_ones { self.make_ones(size) } else { self.make(Op::Identity, &[size]) })
            }
            "\\delta"
                if name.upper.is_none()
                    && !is_own(self)
                    && self.usages.get_index_usage(("\\delta", 1, 0)).is_none() =>
            {
                match name.subscripts()[..] {
                    [i, j]
                        if self.usages.get_index_usage(("\\delta", 2, 0)).is_some()
                            && self.usages.get_index_usage(("\\delta", 2, 1)).is_some() =>
                    {
                        Some(
                            self.elaborate_values([i, j])
                                .map(|pair| self.make(Op::Indicator, &[self.make(Op::Eq, &pair)]))?,
                        )
                    }
                    _ => None,
                }
            }
            "\\partial" | "\\nabla" | "\\top" | "*" | "\\bullet" => {
                return reject(format!("`{}` is not understood here", name.base), at);
            }
            "i" if name.is_plain() && self.is_imaginary() => {
                // An identity of analytic functions that holds for every real `i` holds for the imaginary unit.
                let is_not_analytic = |node: &Tree| {
                    matches!(
                        node.kind,
                        Kind::Root | Kind::Accent(_) | Kind::Group(Bracket::Bar | Bracket::DoubleBar, _)
                    ) || matches!(node.kind, Kind::Relation(relation) if relation != Relation::Equal)
                        || matches!(node.kind, Kind::BigOperator(big) if queries::is_optimiser(big))
                        || matches!(node.name(), Some("log" | "ln" | "max" | "min" | "Var"))
                };
                if queries::any(self.claim, &is_not_analytic) {
                    return reject("complex numbers are not understood", at);
                }
                self.uninterpreted.get_or_insert("the imaginary unit");
                None
            }
            "mod" => return reject("`mod` is not understood: write `a - n floor(a / n)`", at),
            "d" if name.upright => {
                return reject("a differential is understood only in a derivative or an integral", at);
            }
            _ if name.upright && super::application::is_prefix_function(name.base) => {
                return reject(format!("`{}` has nothing to act on", name.base), at);
            }
            _ => None,
        })
    }

    /// Whether `i` is never an index, and stands where it would not cancel as a real number.
    fn is_imaginary(&self) -> bool {
        let usage = self.usages.get_letter_usage("i");
        let is_telling = |node: &Tree| {
            let is_phase = |exponent: &Tree| {
                let factors = queries::list_factors(queries::strip_sign(queries::strip_grouping(exponent)));
                factors.len() > 1 && factors.iter().any(|factor| is_named(factor, "i"))
            };
            match (&node.kind, &node.parts[..]) {
                (Kind::Sup, [base, exponent]) => is_named(base, "i") || is_named(base, "e") && is_phase(exponent),
                (Kind::Product, factors) => {
                    factors.array_windows().any(|[head, exponent]| is_named(head, "exp") && is_phase(exponent))
                }
                _ => matches!(node.name(), Some("sin" | "cos")),
            }
        };
        let is_subscript = |node: &Tree| match (&node.kind, &node.parts[..]) {
            (Kind::Sub, [_, script]) | (Kind::BigOperator(_) | Kind::Dots, [script, ..]) => {
                queries::mentions_name(script, "i")
            }
            (Kind::Sup, [_, script]) => script.kind == queries::ROUND && queries::mentions_name(script, "i"),
            _ => false,
        };
        // In `cos(φ_i) + i sin(φ_i)` the letter has both meanings.
        let has_euler_form = |node: &Tree| {
            let factors = if node.kind == Kind::Product { &node.parts[..] } else { &[] };
            ["i", "sin"].iter().all(|name| factors.iter().any(|factor| is_named(factor, name)))
                && queries::mentions_name(self.claim, "cos")
        };
        let is_index = usage.restricted
            || queries::any(self.claim, &is_subscript) && !queries::any(self.claim, &has_euler_form)
            || self.source.is_some() && usage.bound;
        !is_index
            && !self.is_literal()
            && (self.known.has_draws && usage.value || queries::any(self.claim, &is_telling))
    }

    pub fn make_ones(&self, size: Term<'a>) -> Term<'a> {
        self.make(Op::Stack, &[self.terms.raw_lambda("i", self.range_to(size), self.terms.int(1))])
    }

    pub fn range_to(&self, high: Term<'a>) -> Term<'a> {
        self.make(Op::Range, &[self.terms.int(1), high])
    }

    /// Whether a given compares the letter with something, or puts it in a set.
    pub fn is_restricted(&self, letter: &str) -> bool {
        self.usages.get_letter_usage(letter).restricted
    }

    pub fn is_index(&self, name: &Name<'_>, item: &Tree, location: (usize, usize)) -> bool {
        let Some(slot) = self.usages.get_index_usage((name.base, location.0, location.1)) else { return false };
        let in_bounds = |letter| {
            slot.extents
                .iter()
                .any(|extent| matches!(extent, IndexDomain::Between(_, high) if queries::mentions_name(high, letter)))
        };
        match &item.kind {
            Kind::Number(digits) if digits == "0" => {
                slot.shifted
                    || slot.extents.is_empty() && !self.is_subject(name)
                    || slot.extents.iter().any(|extent| !matches!(extent, IndexDomain::Between(None, _)))
            }
            Kind::Letter(letter) if slot.letters.contains(&&**letter) => true,
            Kind::Letter(letter) if self.is_random_index(letter) && !Convention::Statistic.contains(name.base) => true,
            Kind::Letter(letter) if self.is_subject(name) => in_bounds(letter) && !self.is_declared(name),
            // Beside `d_k`, the `v` of `d_v` is a label, unless something runs over that position.
            Kind::Letter(letter) => {
                let is_family = Convention::Counter.contains(letter)
                    || self.usages.get_letter_usage(letter).bound
                    || slot.shifted
                    || slot.letters.iter().any(|own| self.usages.get_letter_usage(own).runs)
                    || self.shape_of(name.base, Role::Value, 0).is_some();
                in_bounds(letter) || letter.len() == 1 && &**letter != "*" && !is_capital(letter) && is_family
            }
            Kind::Word(_) | Kind::Signed(_) | Kind::Chain | Kind::Group(Bracket::Invisible, _) => false,
            Kind::Product => item.parts.len() <= 2,
            _ => true,
        }
    }

    /// Whether a given declares or defines `A'`, which is then no transpose.
    pub fn has_own_prime(&self, name: &Name<'_>) -> bool {
        self.relations_of(name).any(|link| {
            queries::split_list(link.left).iter().any(|subject| subject.kind == Kind::Prime)
                && !is_named(strip_scripts(queries::strip_sign(link.right)), name.base)
        })
    }

    /// Whether a given declares or defines the name with its superscript.
    fn has_own_mark(&self, name: &Name<'_>) -> bool {
        let has_mark = |subject: &Tree| self.usages.name(subject).is_some_and(|other| other.mark == name.mark);
        self.relations_of(name).any(|link| queries::split_list(link.left).iter().any(has_mark))
    }

    /// Whether a given draws the letter from a list, as in `J ~ DiscreteUniform(1, n)`.
    fn is_random_index(&self, letter: &str) -> bool {
        is_capital(letter)
            && self.links_about(letter).any(|link| match link.relation {
                Relation::In => link.right.kind == queries::CURLY,
                Relation::Follows => queries::any(link.right, &|node| {
                    matches!(node.name(), Some("DiscreteUniform" | "Categorical" | "Cat"))
                        || node.kind == queries::CURLY
                }),
                _ => false,
            })
    }

    /// Whether a given has exactly this name on its left.
    fn is_subject(&self, name: &Name<'_>) -> bool {
        self.relations_of(name).next().is_some()
    }

    fn is_declared(&self, name: &Name<'_>) -> bool {
        self.relations_of(name).any(|link| link.right.kind == Kind::Sup && link.relation == Relation::In)
    }

    fn relations_of<'s>(&'s self, name: &'s Name<'_>) -> impl Iterator<Item = Link<'s>> {
        let is_same =
            |tree: &Tree| self.usages.name(tree).is_some_and(|other| other.base == name.base && other.sub == name.sub);
        self.links_about(name.base).filter(move |link| queries::split_list(link.left).iter().any(is_same))
    }

    /// The first link of each given that has the letter on its left.
    pub fn links_about<'s>(&'s self, letter: &'s str) -> impl Iterator<Item = Link<'s>> {
        self.usages.givens_about(letter, None).iter().filter_map(|&number| self.statements[number].tree.links().next())
    }

    pub fn index(&mut self, item: &Tree, location: (&str, usize, usize)) -> Elaborated<Term<'a>> {
        let index = self.value(item)?;
        for &part in index.parts(Op::Add).iter().filter(|part| part.op() == Op::Symbol) {
            if !self.indices.iter().any(|(known, at)| *known == part && (&*at.0, at.1, at.2) == location) {
                self.indices.push((part, (location.0.to_owned(), location.1, location.2)));
            }
        }
        Ok(index)
    }

    /// The digits of `p_{12}`, if its base takes two indices.
    pub fn two_digits(&self, name: &Name<'_>, is_matrix: bool) -> Option<TermList<'a>> {
        let Kind::Number(digits) = &name.sub?.kind else { return None };
        let fits = digits.len() == 2
            && (is_matrix
                || self.usages.get_index_usage((name.base, 2, 0)).is_some()
                    && self.usages.get_index_usage((name.base, 2, 1)).is_some());
        fits.then(|| {
            digits.chars().map(|digit| digit.to_digit(10).map(|digit| self.terms.int(digit.into()))).collect()
        })?
    }

    pub fn split_indices(&mut self, name: &Name<'_>) -> Elaborated<IndexedName<'a>> {
        let (mut fixed, mut indices) = (Trees::new(), self.two_digits(name, false).unwrap_or_default());
        let subscripts = if indices.is_empty() { name.subscripts() } else { Trees::new() };
        for (position, &item) in subscripts.iter().enumerate() {
            if self.is_index(name, item, (subscripts.len(), position)) || self.is_literal() && item.name().is_some() {
                indices.push(self.index(item, (name.base, subscripts.len(), position))?);
            } else {
                // `x_{1:t}`, `x_{-i}` and `P_{t|t}` are names, but one for each value of a bound `t`.
                if matches!(item.kind, Kind::Signed(_) | Kind::Chain | Kind::Group(..)) {
                    let is_index =
                        |variable: &&Term<'a>| variable.is_scalar() && queries::mentions_name(item, variable.name());
                    let bound: TermList = self.bound.iter().filter(is_index).copied().collect();
                    if !bound.is_empty()
                        || self.usages.get_index_usage((name.base, 1, 0)).is_some()
                        || queries::is_slice(item)
                    {
                        self.uninterpreted.get_or_insert("a part of a family, as in `x_{1:t}`");
                    }
                    indices.extend(bound);
                }
                fixed.push(item);
            }
        }
        let upper = name.upper.map(|upper| self.index(upper, (name.base, 0, 0))).transpose()?;
        let role = match (upper, indices.is_empty()) {
            (Some(_), _) => Role::Superscripted,
            (None, false) => Role::Subscripted,
            (None, true) => Role::Value,
        };
        Ok(IndexedName { text: name.get_spelling(&fixed), role, upper, indices })
    }
}
