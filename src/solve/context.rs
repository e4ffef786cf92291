//! The givens of a derivation: the user's, and those that a model implies.

use super::error::InputError;
use super::split_variable;
use crate::conventions::Convention;
use crate::elaborate::{self, Claim, Mode, Request};
use crate::print::{self, Style};
use crate::rewrite::Stepper;
use crate::syntax::{self, Kind, Relation, Tree};
use crate::term::{Op, Problem, Role, Term, TermArena};

/// One fact in each spelling.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Given {
    pub plain: String,
    pub unicode: String,
    pub latex: String,
}

#[derive(Clone)]
pub struct Context<'a> {
    pub terms: &'a TermArena<'a>,
    pub givens: Vec<Given>,
    /// One for each given.
    trees: Vec<Tree>,
    /// The letters that are taken.
    letters: Vec<String>,
    /// The variable of `∝`.
    pub variable: Option<Term<'a>>,
}

impl<'a> Context<'a> {
    /// A context with no givens yet, in which the letters of these texts are taken.
    pub fn new<'t>(terms: &'a TermArena<'a>, texts: impl Iterator<Item = &'t str>) -> Self {
        let mut letters = Vec::new();
        texts.for_each(|text| {
            syntax::parse_statement(text).walk(&mut |node| letters.extend(node.name().map(String::from)))
        });
        Context { terms, givens: Vec::new(), trees: Vec::new(), letters, variable: None }
    }

    /// The first of these letters that is not taken.
    pub fn make_fresh_name(&mut self, choices: &[&str]) -> String {
        let numbered = (1..).map(|number| format!("{}_{{{number}}}", choices[0]));
        let mut all = choices.iter().map(|&choice| choice.to_owned()).chain(numbered);
        let letter = all.find(|letter| !self.letters.contains(letter)).unwrap_or_default();
        self.letters.push(letter.clone());
        letter
    }

    /// An index letter that may stand free in a formula: it may be bound elsewhere, since no binder reaches there.
    pub fn find_free_index(&mut self, scope: Term<'a>) -> String {
        let is_unused = |letter: &&str| scope.find_all(Op::Symbol).iter().all(|symbol| symbol.name() != *letter);
        let letter = Convention::EntryIndex.get_names().iter().copied().skip(1).find(is_unused);
        letter.map_or_else(|| self.make_fresh_name(&["j"]), String::from)
    }

    /// A claim under the givens so far.
    pub fn read_problem(&self, text: &str) -> Result<Problem<'a>, InputError> {
        let (tree, givens) = (syntax::parse_statement(text), self.trees.iter().collect::<Vec<_>>());
        let variable = self.variable.map(|variable| syntax::parse_statement(&print::latex(variable)));
        let wrt: Vec<_> = variable.iter().collect();
        let request = Request { givens: &givens, claim: Claim::Whole(&tree), wrt: &wrt, mode: Mode::Strict };
        elaborate::elaborate(self.terms, &request).map(|interpretations| interpretations.standard.problem).map_err(
            |error| {
                let text = error.given.and_then(|given| self.givens.get(given)).map_or(text, |given| &given.plain);
                InputError::Unreadable { text: text.into(), diagnostic: error.source_message.message }
            },
        )
    }

    pub fn read_expression(&self, text: &str) -> Result<Term<'a>, InputError> {
        let term = self.read_problem(text)?.claim;
        match (term.op().is_proposition(), self.terms.find_mismatch(term)) {
            (true, _) => Err(InputError::ExpectedExpression { text: text.into() }),
            (_, Some(mismatch)) => Err(InputError::ShapeMismatch { subterm: print::plain(mismatch.term) }),
            _ => Ok(term),
        }
    }

    /// Applies `query` to the value of `text` in a scratch arena: an arena remembers the first name of each index, and
    /// the sizes that are read before all shapes are declared are only guesses.
    pub fn inspect_formula<R>(
        &self,
        text: &str,
        query: impl for<'s> FnOnce(&TermArena<'s>, Term<'s>) -> Option<R>,
    ) -> Option<R> {
        self.inspect_claim(text, |terms, term| {
            (!term.op().is_proposition() && terms.find_mismatch(term).is_none()).then(|| query(terms, term))?
        })
    }

    /// [`Self::inspect_formula`] for a statement.
    pub fn inspect_claim<R>(
        &self,
        text: &str,
        query: impl for<'s> FnOnce(&TermArena<'s>, Term<'s>) -> Option<R>,
    ) -> Option<R> {
        TermArena::scope(|terms| {
            let scratch = Context { trees: self.trees.clone(), ..Context::new(terms, [].into_iter()) };
            query(terms, scratch.read_problem(text).ok()?.claim)
        })
    }

    /// 1 if `text` uses the name as a vector, and 2 if as a matrix.
    pub fn find_rank(&self, text: &str, name: &str) -> Option<usize> {
        self.inspect_formula(text, |_, value| {
            let symbols = value.find_all(Op::Symbol);
            let symbol = symbols.into_iter().find(|symbol| symbol.name() == name && !symbol.is_scalar())?;
            Some(if symbol.shape().is_column() { 1 } else { 2 })
        })
    }

    pub fn add_statement(&mut self, format_text: impl Fn(Style) -> String) {
        let given = Given {
            plain: format_text(Style::Plain),
            unicode: format_text(Style::Unicode),
            latex: format_text(Style::Latex),
        };
        if !self.givens.contains(&given) {
            self.trees.push(syntax::parse_statement(&given.latex));
            self.givens.push(given);
        }
    }

    /// States that the symbol `name` is `random`, `constant`, or the like.
    pub fn state_property(&mut self, name: &str, property: &str) {
        self.add_statement(|style| match style {
            Style::Latex => format!(r"{name} \text{{ {property}}}"),
            _ => format!("{} {property}", print::name(name, style)),
        });
    }

    pub fn add_assumption(&mut self, proposition: Term<'a>) {
        self.add_statement(|style| print::render_wrapped(proposition, style, usize::MAX));
    }

    /// A given of the user's. Its LaTeX is printed from its term, so that it holds no other markup.
    pub fn add_user_given(&mut self, text: &str) -> Result<(), InputError> {
        let (tree, plain) = (syntax::parse_statement(text), text.split_whitespace().collect::<Vec<_>>().join(" "));
        // These declare symbols, and are no propositions.
        if let (Kind::Property(property), [subjects]) = (&tree.kind, &tree.parts[..])
            && matches!(&**property, "random" | "constant" | "matrix" | "vector")
        {
            let names = syntax::queries::list_items(syntax::queries::split_list(subjects)).into_iter().map(Tree::name);
            for name in
                names.collect::<Option<Vec<_>>>().ok_or_else(|| InputError::ExpectedSymbols { given: text.into() })?
            {
                self.state_property(name, property);
            }
            return Ok(());
        }
        let sides = |link: syntax::Link<'_>| {
            let side = |tree: &Tree| self.read_problem(text.get(tree.span.range())?).ok().map(|problem| problem.claim);
            Some(self.terms.make(Op::In, &[side(link.left)?, self.find_space(text, link.right)?]))
        };
        let declared = tree.links().next().filter(|link| link.relation == Relation::In).and_then(sides);
        let mut proposition = declared.map_or_else(|| self.read_problem(text).map(|problem| problem.claim), Ok)?;
        while let (Op::ForAll, &[each]) = proposition.view() {
            proposition = self.terms.open(each).1;
        }
        if !proposition.op().is_proposition() {
            return Err(InputError::ExpectedProposition { given: text.into() });
        }
        self.givens.push(Given { plain, unicode: print::unicode(proposition), latex: print::latex(proposition) });
        self.trees.push(tree);
        Ok(())
    }

    /// `R^n` or `R^{m x n}`, by the shape that it gives to a symbol.
    fn find_space(&self, text: &str, set: &Tree) -> Option<Term<'a>> {
        let mut scratch = Context::new(self.terms, [].into_iter());
        scratch.add_statement(|_| format!("Z in {}", text.get(set.span.range()).unwrap_or_default()));
        scratch
            .read_expression("Z")
            .ok()
            .filter(|symbol| !symbol.is_scalar())
            .map(|symbol| self.terms.make_space(symbol.shape()))
    }

    pub fn is_declared(&self, name: &str) -> bool {
        let mut links = self.trees.iter().flat_map(Tree::links).filter(|link| link.relation == Relation::In);
        links.any(|link| {
            let mut named = false;
            link.left.walk(&mut |node| named |= split_variable(node).is_some_and(|(other, _)| other == name));
            named && link.right.kind == Kind::Sup
        })
    }

    /// Whether a given equation has `name` as its left side.
    pub fn is_defined(&self, name: &str) -> bool {
        let mut links = self.trees.iter().flat_map(Tree::links);
        links.any(|link| matches!(link.relation, Relation::Equal | Relation::Defined) && link.left.name() == Some(name))
    }

    /// Says that a variable is a vector or matrix of these sizes, unless a given does.
    pub fn declare_shape(&mut self, name: &str, sizes: &[&[&str]]) {
        if !sizes.is_empty() && !self.is_declared(name) {
            let terms = self.terms;
            let sizes: Vec<_> = sizes.iter().map(|choices| terms.scalar(&self.make_fresh_name(choices))).collect();
            let space = terms.make(Op::Space, &[sizes[0], sizes.get(1).copied().unwrap_or(terms.int(1))]);
            self.declare_space(name, space);
        }
    }

    pub fn declare_space(&mut self, name: &str, space: Term<'a>) {
        if !self.is_declared(name) {
            self.add_assumption(
                self.terms.make(Op::In, &[self.terms.symbol(name, Role::Value, space.shape(), false), space]),
            );
        }
    }

    /// Declares the shapes that were inferred for the symbols of `term`.
    pub fn declare_all(&mut self, term: Term<'a>) {
        term.walk(&mut |part| {
            let head = if part.op() == Op::Apply { part.domain() } else { part };
            let is_named = head.op() == Op::Symbol && !part.is_scalar() && part.loose_depth() == 0;
            if is_named && !self.is_declared(head.name()) {
                self.add_assumption(self.terms.make(Op::In, &[part, self.terms.make_space(part.shape())]));
            }
            !is_named
        });
    }

    /// Whether the givens so far directly imply `condition`.
    pub fn proves_condition(&self, condition: Term<'a>) -> bool {
        let is_evident =
            |problem: Problem<'a>| Stepper::run(self.terms, &problem, |stepper| stepper.is_evident(problem.claim));
        self.read_problem(&print::latex(condition)).ok().and_then(is_evident).unwrap_or(false)
    }

    /// Assumes `condition` if it has to. Of a positive product, such as a variance `σ²`, each symbol is positive.
    pub fn require_condition(&mut self, condition: Term<'a>) {
        if let (Op::Gt, &[value, zero]) = condition.view()
            && zero.is_zero()
        {
            self.require_positive_factors(value);
        }
        if !self.proves_condition(condition) {
            self.add_assumption(condition);
        }
    }

    pub fn require_positive_factors(&mut self, value: Term<'a>) {
        let against_zero = |op| self.terms.make(op, &[value, self.terms.int(0)]);
        match value.view() {
            (Op::Mul, factors) => factors.iter().for_each(|&factor| self.require_positive_factors(factor)),
            (Op::Pow, &[base, _]) => self.require_positive_factors(base),
            (Op::Symbol | Op::Apply | Op::Entry, _)
                if value.is_scalar() && !self.proves_condition(against_zero(Op::Le)) =>
            {
                let positive = against_zero(Op::Gt);
                if !self.proves_condition(positive) {
                    self.add_assumption(positive);
                }
            }
            _ => {}
        }
    }
}
