//! Which random variable a value in `p(·)` belongs to, and what values that variable takes.

use crate::elaborate::elaborator::Elaborator;
use crate::elaborate::expressions::domains::root_of_square;
use crate::elaborate::expressions::shape_inference::{base_of, get_owner};
use crate::syntax::queries;
use crate::term::{Op, Role, Term, TermList};

/// `θ` for `θ'`, `θ*` and `θ̂`, which are further values of it.
fn get_label_stem(name: &str) -> &str {
    let name = name.trim_end_matches('\'');
    let name = name.split_once("^{").map_or(name, |(stem, _)| stem);
    ["\\hat{", "\\tilde{"]
        .iter()
        .find_map(|accent| name.strip_prefix(accent)?.strip_suffix('}').filter(|_| base_of(name) == name))
        .unwrap_or(name)
}

/// A name for an expression.
pub fn describe_expression(term: Term<'_>) -> String {
    match root_of_square(term).filter(|root| root.op() == Op::Symbol) {
        _ if term.op() == Op::Symbol => term.name().to_owned(),
        Some(root) => format!("{}^{{2}}", root.name()),
        None => {
            let names: Vec<&str> = term.find_all(Op::Symbol).iter().map(|symbol| symbol.name()).collect();
            format!("{}\\#{}", names.join(","), term.fingerprint() % 100_000)
        }
    }
}

impl<'a> Elaborator<'a, '_> {
    /// The label of a value that goes by its variable's name.
    pub fn label_of(&self, value: Term<'a>) -> Option<Term<'a>> {
        let Some(symbol) = get_owner(value).filter(|symbol| symbol.role() != Some(Role::Function)) else {
            return root_of_square(value).map(|_| self.terms.make_named(Op::Label, &describe_expression(value), &[]));
        };
        let (mut indices, mut inner) = (TermList::new(), value);
        while inner != symbol {
            let is_vector = inner.op() == Op::Entry && inner.domain().shape().is_column();
            indices.insert_from_slice_copy(0, &inner.args()[1..if is_vector { 2 } else { inner.args().len() }]);
            inner = inner.domain();
        }
        let is_apart = self.known.clashing.iter().any(|letter| letter == get_label_stem(symbol.name()));
        let name = if is_apart || symbol.is_random() { symbol.name() } else { get_label_stem(symbol.name()) };
        // The iterates `θ^t` and the listed values `z_1, ..., z_K` are values of one variable.
        let is_iterate = symbol.role() == Some(Role::Superscripted) && queries::is_greek(name);
        let is_listed = self.known.supports.iter().any(|(_, set)| set.op() == Op::Image && set.contains(symbol));
        if (is_iterate || is_listed) && !is_apart {
            indices.clear();
        }
        let capital = name.to_uppercase();
        let is_value = name.len() == 1 && !is_apart && !symbol.is_random() && self.known.variables.contains(&capital);
        Some(self.terms.make_named(Op::Label, if is_value { &capital } else { name }, &indices))
    }

    pub fn make_event(&mut self, label: Term<'a>, value: Term<'a>) -> Term<'a> {
        if get_owner(root_of_square(value).unwrap_or(value)).is_some() && !self.known.labelled.contains(&(value, label))
        {
            self.known.labelled.push((value, label));
            self.is_stale |= self.unlabelled.contains(&value);
        }
        self.make(Op::At, &[label, value])
    }

    /// Notes that a capital is a random variable, so that its lower case is its value.
    pub fn note_variable(&mut self, name: &str) {
        if name.len() == 1 && queries::is_capital(name) && !self.known.variables.iter().any(|known| known == name) {
            self.known.variables.push(name.to_owned());
            self.relabel_variables();
        }
    }

    /// Where one density has two variants of a letter, as in `p(s' | s)`, they are two variables.
    pub fn note_clashes(&mut self, events: &[Term<'a>]) {
        for (position, event) in events.iter().enumerate() {
            let clashes = |other: &&Term<'a>| other.domain() == event.domain() && other.body() != event.body();
            for other in events[..position].iter().filter(clashes) {
                for symbol in [event, other].iter().filter_map(|event| get_owner(event.body())) {
                    let letter = get_label_stem(symbol.name()).to_owned();
                    if !self.known.clashing.contains(&letter) && !self.is_literal() {
                        self.known.clashing.push(letter);
                        self.relabel_variables();
                    }
                }
            }
        }
    }

    /// That two members of a family, such as `x_t` and `x_0`, are not the same, unless that is plain.
    pub fn build_distinctness(&self, a: Term<'a>, b: Term<'a>) -> Option<Term<'a>> {
        let ((Op::Label, &[i]), (Op::Label, &[j])) = (a.view(), b.view()) else { return None };
        let is_plain =
            i.is_constant() && j.is_constant() || i.find_all(Op::Symbol).iter().any(|&symbol| j.contains(symbol));
        (a.name() == b.name() && i.loose_depth() + j.loose_depth() == 0 && !is_plain)
            .then(|| self.make(Op::Ne, &[i, j]))
    }

    fn relabel_variables(&mut self) {
        self.is_stale |= !self.known.labelled.is_empty();
        self.known.labelled.clear();
    }

    pub fn note_support(&mut self, label: Term<'a>, set: Term<'a>) {
        if set.level() == 0
            && !self.known.supports.iter().any(|(name, _)| *name == label.name())
            && !self.bound.iter().any(|&variable| set.contains(variable))
        {
            self.known.supports.push((label.name(), set));
            self.is_stale |= self.has_used_support || set.op() == Op::Image && !self.known.labelled.is_empty();
        }
    }

    /// Takes a variable's values from a given `x ∈ {0, 1}`, or from one that writes out its density.
    pub fn note_supports(&mut self, said: Term<'a>) {
        match said.view() {
            (Op::In, &[element, set])
                if matches!(set.op(), Op::Finite | Op::Image | Op::Range)
                    && !self.usages.get_letter_usage(element.name()).size =>
            {
                self.label_of(element).into_iter().for_each(|label| self.note_support(label, set));
            }
            (Op::Eq, &[density, formula])
                if density.op() == Op::Prob
                    && let &[event] = density.args()[1].args() =>
            {
                let set = match formula.view() {
                    (Op::Density, &[distribution, point]) if point == event.body() => {
                        crate::term::distributions::build_support(self.terms, distribution)
                    }
                    _ if formula.has(Op::Prob) || formula.has(Op::Factorial) || formula.has(Op::Binomial) => None,
                    _ => (formula.has(Op::Exp) && formula.contains(event.body()))
                        .then(|| self.build_bounded_interval(event.body())),
                };
                set.into_iter().for_each(|set| self.note_support(event.domain(), set));
            }
            _ => {}
        }
    }

    pub fn all_values(&mut self, label: Term<'a>, like: Term<'a>) -> Term<'a> {
        self.has_used_support = true;
        let known = self
            .known
            .supports
            .iter()
            .find(|(name, set)| *name == label.name() && set.shape() == like.shape())
            .map(|&(_, set)| set);
        let set = known.or((!like.is_scalar()).then(|| self.terms.make_space(like.shape())));
        self.make(Op::Support, &[label].into_iter().chain(set).collect::<TermList>())
    }

    /// All values of a random variable, if that is what a sum or integral over `set` runs over.
    pub fn build_support(
        &mut self,
        variable: Term<'a>,
        set: Option<Term<'a>>,
        body: Term<'a>,
        is_integral: bool,
    ) -> Option<Term<'a>> {
        let inside = body
            .find_all(Op::At)
            .into_iter()
            .find(|event| event.body() == variable && event.loose_depth() == 0)
            .map(|event| event.domain());
        let Some(label) = inside
            .or_else(|| self.known.labelled.iter().find(|(value, _)| *value == variable).map(|&(_, label)| label))
        else {
            self.unlabelled.push(variable);
            return None;
        };
        let is_line = |set: Term<'a>| {
            set.op() == Op::Span
                && set.domain().op() == Op::Mul
                && set.body().op() == Op::Infinity
                && set.domain().is_infinite()
        };
        let written = set.map(|set| if is_line(set) { self.terms.reals() } else { set });
        let is_whole = |set: Term<'a>| {
            set.op() == Op::Symbol
                && (set.name().starts_with("\\mathcal")
                    || queries::is_greek(set.name())
                    || set.name().eq_ignore_ascii_case(variable.name()))
        };
        match written {
            Some(set) if is_integral && inside.is_some() && set == self.build_bounded_interval(variable) => {
                self.note_support(label, set)
            }
            None if is_integral && inside.is_none() && !body.has(Op::Apply) => return None,
            _ => {}
        }
        let all = self.all_values(label, variable);
        let is_counted = all.args().len() == 2 && matches!(all.body().op(), Op::Range | Op::Finite | Op::Image);
        match written {
            Some(set) => (is_whole(set) || all.body() == set && is_counted != is_integral).then_some(all),
            None => Some(all),
        }
    }
}
