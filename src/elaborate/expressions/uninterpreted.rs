//! Operators that the term language lacks. Each becomes an unspecified function with the shape of its result, so a
//! step that only carries it along is proved, and no step about it is refuted.

use crate::conventions::Convention;
use crate::elaborate::elaborator::{Elaborated, Elaborator, reject};
use crate::syntax::{Kind, Operator, Tree, queries};
use crate::term::{Op, Role, Shape, Term, TermList};

impl<'a> Elaborator<'a, '_> {
    /// `notation` describes the operator in a message.
    pub fn apply_uninterpreted(
        &mut self,
        (name, notation): (&str, &'static str),
        arguments: &[Term<'a>],
        shape: Shape<'a>,
    ) -> Term<'a> {
        self.uninterpreted.get_or_insert(notation);
        let function = self.terms.symbol(&format!("\\mathrm{{{name}}}"), Role::Function, shape, false);
        self.terms.apply(function, arguments)
    }

    /// An unspecified function that is named by the symbol of `operator`.
    pub fn apply_operator(&mut self, operator: &Kind, notation: &'static str, operands: &[Term<'a>]) -> Term<'a> {
        self.uninterpreted.get_or_insert(notation);
        let name = queries::to_latex(&Tree::leaf(operator.clone(), Default::default()));
        let shape = operands.first().map_or(Shape::Scalar, |first| first.shape());
        self.terms.apply(self.terms.symbol(&format!("({})", name.trim()), Role::Function, shape, false), operands)
    }

    /// `⊕` and the operations on sets bind less tightly than a product.
    pub fn split_at_loose_operator(&mut self, factors: &[Tree]) -> Elaborated<Option<Term<'a>>> {
        let is_loose = |factor: &Tree| {
            use Operator::{DirectSum, Intersection, Union, Without};
            matches!(factor.kind, Kind::Operator(DirectSum | Intersection | Union | Without))
        };
        let Some(position) = factors.iter().rposition(is_loose) else { return Ok(None) };
        let (left, [operator, right @ ..]) = factors.split_at(position) else { return Ok(None) };
        if left.is_empty() || right.is_empty() {
            return reject("this operator lacks an operand", operator);
        }
        if left.iter().any(|factor| is_loose(factor) && factor != operator) {
            return reject("the order of these operators is not defined: write brackets", operator);
        }
        let operands = [
            self.run_bounded(operator, |elaborator| elaborator.elaborate_product(left))?,
            self.elaborate_product(right)?,
        ];
        let notation =
            if operator.kind == Kind::Operator(Operator::DirectSum) { "`⊕`" } else { "operations on sets" };
        Ok(Some(self.apply_operator(&operator.kind, notation, &operands)))
    }

    /// A function of the body and of the bounds. The bound variable gets a name that no hypothesis is about.
    pub fn build_uninterpreted_binder(&mut self, notation: &'static str, tree: &Tree) -> Elaborated<Term<'a>> {
        let [lower, upper, body] = &tree.parts[..] else { return reject("this operator is not understood", tree) };
        if queries::list_factors(body)
            .iter()
            .any(|factor| matches!(factor.kind, Kind::Operator(_)) && !factor.is_times())
            && !queries::list_factors(body).iter().any(|factor| factor.kind == Kind::Operator(Operator::Kronecker))
        {
            return reject("the reach of this operator is not defined: write brackets", tree);
        }
        let names: Vec<&str> =
            queries::list_variables(tree).into_iter().filter_map(|name| queries::strip_scripts(name).name()).collect();
        let mut operands = TermList::from([self.value(body)?]);
        let mut bounds = String::new();
        for bound in [lower, upper] {
            bounds += &format!("{{{}}}", queries::to_latex(bound));
            bound.walk(&mut |node| operands.extend(node.name().map(|name| self.symbol(name, Role::Value, 0))));
        }
        let terms = self.terms;
        let mut bound_symbols = self.make(Op::Tuple, &operands).find_all(Op::Symbol);
        bound_symbols.retain(|symbol| names.contains(&symbol.name()) && symbol.role() == Some(Role::Value));
        let rename = |symbol: Term<'a>| {
            terms.symbol(&format!("\\check{{{}}}", symbol.name()), Role::Value, symbol.shape(), false)
        };
        let renamed: Vec<_> = bound_symbols.iter().map(|&symbol| (symbol, rename(symbol))).collect();
        for symbol in bound_symbols {
            operands[0] = self.inline_definitions(operands[0], symbol)?;
        }
        operands.iter_mut().for_each(|operand| *operand = terms.replace(*operand, &renamed));
        self.uninterpreted.get_or_insert(notation);
        let name = format!("({}_{bounds})", queries::to_latex(&Tree::leaf(tree.kind.clone(), tree.span)).trim());
        Ok(terms.apply(terms.symbol(&name, Role::Function, operands[0].shape(), false), &operands))
    }

    /// A name such as `cbrt` has a meaning that no given states. A step that changes a call of it may rest on that.
    pub fn check_named_functions(&mut self, claim: Term<'a>) {
        let &[left, right] = claim.args() else { return };
        let is_changed = |call: &Term<'a>| {
            let function = call.domain();
            let word = function.name().strip_prefix("\\mathrm{").and_then(|name| name.strip_suffix('}'));
            function.role() == Some(Role::Function)
                && word.is_some_and(|word| {
                    !self.usages.get_letter_usage(word).defines_call && !Convention::Objective.contains(word)
                })
                && call.loose_depth() == 0
                && left.contains(*call) != right.contains(*call)
        };
        if claim.find_all(Op::Apply).iter().any(is_changed) {
            self.uninterpreted.get_or_insert("a function that nothing defines");
        }
    }

    /// `(f * g)(x)` is a call of a function that is made of two others.
    pub fn check_function_algebra(&mut self, factors: &[Tree]) {
        let is_combination = |[group, arguments]: &[Tree; 2]| {
            let is_value = |node: &Tree| node.name().is_some_and(|name| !Convention::Function.contains(name));
            let has_operator = |node: &Tree| node.is_times() || node.kind == Kind::Sum;
            group.kind == queries::ROUND
                && queries::is_arguments(arguments)
                && queries::any(group, &has_operator)
                && queries::any(group, &|node| Convention::LikelyFunction.contains_some(node.name()))
                && !queries::any(group, &is_value)
        };
        if factors.array_windows().any(is_combination) {
            self.uninterpreted.get_or_insert("an operation on functions");
        }
    }

    /// An author may also mean a quotient of norms, so a counterexample shows nothing.
    pub fn build_entrywise_quotient(&mut self, dividend: Term<'a>, divisor: Term<'a>) -> Elaborated<Term<'a>> {
        if !dividend.is_scalar() && !divisor.is_scalar() {
            self.align_shapes(&mut [dividend, divisor])?;
        }
        let shape = if divisor.is_scalar() { dividend.shape() } else { divisor.shape() };
        Ok(self.apply_uninterpreted(("divide", "an entrywise quotient"), &[dividend, divisor], shape))
    }

    pub fn build_kronecker_product(&mut self, left: Term<'a>, right: Term<'a>) -> Elaborated<Term<'a>> {
        self.give_shape(left, false)?;
        self.give_shape(right, false)?;
        let terms = self.terms;
        let multiply_sizes = |a: Term<'a>, b: Term<'a>| match (a.is_one(), b.is_one()) {
            (true, _) => b,
            (_, true) => a,
            _ => terms.total_size([terms.mul(&[a, b])]),
        };
        let rows = multiply_sizes(terms.rows(left), terms.rows(right));
        let shape = Shape::new(rows, multiply_sizes(terms.columns(left), terms.columns(right)));
        Ok(self.apply_uninterpreted(("kron", "the Kronecker product"), &[left, right], shape))
    }

    /// `A^{1/2}`
    pub fn build_matrix_power(&mut self, base: Term<'a>, exponent: Term<'a>) -> Term<'a> {
        self.apply_uninterpreted(("power", "a fractional power of a matrix"), &[base, exponent], base.shape())
    }

    /// `A^+`, with the four equations that define it.
    pub fn build_pseudoinverse(&mut self, matrix: Term<'a>) -> Term<'a> {
        let (terms, shape) = (self.terms, matrix.shape().transposed());
        if matrix.op() != Op::Symbol || self.bound.contains(&matrix) || self.is_defined(matrix) {
            return self.apply_uninterpreted(("pinv", "the pseudoinverse"), &[matrix], shape);
        }
        self.uninterpreted.get_or_insert("the pseudoinverse");
        let inverse = terms.symbol(&format!("{}^{{+}}", matrix.name()), Role::Value, shape, matrix.is_random());
        for [outer, inner] in [[matrix, inverse], [inverse, matrix]] {
            let projection = terms.product(&[outer, inner]);
            self.add_convention(self.make(Op::Eq, &[terms.product(&[outer, inner, outer]), outer]));
            self.add_convention(self.make(Op::Eq, &[terms.transpose(projection), projection]));
        }
        inverse
    }
}
