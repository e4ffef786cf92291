//! Common errors, as edits of one side, each with a rank that the other side guides.

use super::edit::{EditKind, quote_source};
use super::generator::{MutationGenerator, get_members, get_transpose_kind, is_transpose, strip_braces_of};
use super::tree_diff;
use crate::conventions::Convention;
use crate::syntax::{BigOperator, Bracket, Kind, Operator, Separator, Sign, Span, SubtreeIndex, Tree, queries};

/// Added to the rank of an edit within a part that the other side has too.
const SHARED_COST: u8 = 9;

fn get_span_before(tree: &Tree) -> Span {
    Span { start: tree.span.start, end: tree.span.start }
}

fn get_span_after(tree: &Tree) -> Span {
    Span { start: tree.span.end, end: tree.span.end }
}

/// A factor that both sides keep elsewhere is not known to be 1, so to lose or gain it is a plain mistake.
fn classify_factor_edit(factor: &Tree, occurrence_counts: [usize; 2]) -> EditKind {
    let is_plain = matches!(factor.kind, Kind::Word(_) | Kind::Number(_)) || !occurrence_counts.contains(&0);
    if is_plain { EditKind::Detail } else { EditKind::Part }
}

fn strip_brackets(factor: &Tree) -> &Tree {
    match (&factor.kind, &factor.parts[..]) {
        (Kind::Group(Bracket::Round | Bracket::Square, _), [only]) => only,
        _ => factor,
    }
}

fn strip_sign(term: &Tree) -> &Tree {
    match (&term.kind, &term.parts[..]) {
        (Kind::Signed(_), [only]) => only,
        _ => term,
    }
}

/// Whether `head` is surely applied to what follows it.
fn is_function(head: &Tree, next: &Tree) -> bool {
    matches!(head.kind, Kind::Word(_))
        || next.kind == queries::ROUND && queries::has_separator(next, Separator::Comma)
        || Convention::AppliedFunction.contains_some(head.name())
            && matches!(&next.parts[..], [only] if only.kind != Kind::Sum)
}

fn is_density(head: &Tree, next: &Tree) -> bool {
    let letter = head.parts.first().filter(|_| head.kind == Kind::Sub).unwrap_or(head);
    Convention::LikelyDensity.contains_some(letter.name()) && matches!(next.kind, Kind::Group(Bracket::Round, _))
}

fn is_value(tree: &Tree) -> bool {
    let is_punctuation = matches!(tree.kind, Kind::Operator(_) | Kind::Separator(_) | Kind::Relation(_));
    !is_punctuation
        && !matches!(tree.kind, Kind::Word(_) | Kind::Dots | Kind::Missing | Kind::Infinity | Kind::Error(_))
}

impl<'e> MutationGenerator<'e> {
    /// A position where a sum may stand.
    pub fn mutate_expression(&mut self, tree: &'e Tree) {
        if !is_value(tree) {
            return;
        }
        if tree.kind == Kind::Chain {
            return tree.parts.iter().for_each(|part| self.mutate_expression(part));
        }
        let terms = get_members(tree, Kind::Sum);
        for (position, term) in terms.iter().enumerate() {
            self.mutate_sign(term, position == 0, terms.len() > 1 || std::ptr::eq(tree, self.side));
            let body = strip_sign(term);
            self.cost_offset = if self.is_shared(term) { SHARED_COST } else { 0 };
            if terms.len() > 1 {
                self.add_edit(6, EditKind::Part, body.span, "the term # should not be there", &[(term.span, "")]);
            }
            if terms.len() > 1 || std::ptr::eq(tree, self.side) || term.kind == Kind::Signed(Sign::Minus) {
                self.mutate_scale(body);
            }
            self.mutate_product(body);
        }
        self.cost_offset = if self.is_shared(tree) { SHARED_COST } else { 0 };
        if std::ptr::eq(tree, self.side) {
            self.insert_missing_terms();
            if terms.len() > 1 {
                self.add_detail_edit(
                    4,
                    tree,
                    "the sign of the whole side is wrong",
                    &[(get_span_before(tree), "-("), (get_span_after(tree), ")")],
                );
            }
        }
    }

    fn mutate_sign(&mut self, term: &'e Tree, first: bool, is_prominent: bool) {
        let body = strip_sign(term);
        // The other side may hold the same term under a minus that was not carried through.
        self.cost_offset = if self.is_shared(term) { 2 } else { 0 };
        let mark = self.get_source(term.span).chars().next().map_or(0, char::len_utf8);
        let mark = Span { start: term.span.start, end: term.span.start + mark };
        let (rank, span, new) = match term.kind {
            Kind::Signed(Sign::Plus) => (0, mark, "-"),
            Kind::Signed(Sign::Minus) => (0, mark, if first { "" } else { "+" }),
            Kind::Signed(_) => return,
            _ if is_prominent => (1, get_span_before(term), "-"),
            // A bare letter in a bracket seldom loses its minus.
            _ if term.parts.is_empty()
                && !self.lacks_wrapper(term, |outer| {
                    (outer.kind == Kind::Signed(Sign::Minus)).then(|| strip_sign(outer))
                }) =>
            {
                return;
            }
            _ => (7, get_span_before(term), "-"),
        };
        if let (
            Kind::Signed(Sign::Minus),
            Kind::BigOperator(BigOperator::ArgMax | BigOperator::ArgMin),
            Some(objective),
        ) = (&term.kind, &body.kind, body.parts.get(2))
        {
            let reason = "the minus belongs inside the optimiser, on the first term of the objective";
            self.add_edit(0, EditKind::Sign, mark, reason, &[(mark, ""), (get_span_before(objective), " -")]);
        }
        self.add_edit(
            rank,
            EditKind::Sign,
            term.span,
            &format!("the sign of {} is wrong", quote_source(self.text, body.span)),
            &[(span, new)],
        );
    }

    fn mutate_scale(&mut self, term: &'e Tree) {
        if !self.has_capacity(4) {
            return;
        }
        let has_coefficient = matches!(get_members(term, Kind::Product)[0].kind, Kind::Number(_) | Kind::Fraction);
        let times = match (has_coefficient, self.is_latex) {
            (false, _) => " ",
            (true, true) => " \\cdot ",
            (true, false) => " * ",
        };
        for factor in [if self.is_latex { "\\frac{1}{2}" } else { "(1/2)" }, "2"] {
            let reason = format!("# is off by a factor {}", if factor == "2" { "2" } else { "1/2" });
            self.add_detail_edit(4, term, &reason, &[(get_span_before(term), &format!("{factor}{times}"))]);
        }
    }

    fn mutate_product(&mut self, tree: &'e Tree) {
        let factors = get_members(tree, Kind::Product);
        let outer_cost = self.cost_offset;
        for (position, factor) in factors.iter().enumerate() {
            let is_argument = position > 0 && is_function(&factors[position - 1], factor);
            self.cost_offset = outer_cost;
            match &factor.kind {
                Kind::Word(name) if matches!(&**name, "log" | "ln" | "exp") && !self.is_shared(factor) => {
                    self.add_detail_edit(6, factor, "# should not be there", &[(factor.span, "")]);
                }
                Kind::Letter(name) if name == "\\pi" && position == 0 => {
                    self.add_detail_edit(4, factor, "# should be `2 \\pi`", &[(get_span_before(factor), "2 ")])
                }
                Kind::Operator(Operator::Divide) => {
                    self.add_edit(6, EditKind::Part, factor.span, "this should be a product", &[(factor.span, " ")])
                }
                _ if !is_value(factor) => {}
                _ => {
                    if factors.len() > 1 && !is_argument && !self.is_shared(factor) {
                        let key = self.side_index.key_of(strip_brackets(factor));
                        let kind = classify_factor_edit(
                            factor,
                            [
                                self.side_index.count_occurrences(key).saturating_sub(1),
                                self.other_index.count_occurrences(key),
                            ],
                        );
                        self.add_edit(6, kind, factor.span, "the factor # should not be there", &[(factor.span, "")]);
                    }
                    let is_special = position > 0 && matches!(factors[position - 1].name(), Some("\\Gamma" | "\\psi"));
                    if let (true, Kind::Group(..), [argument]) = (is_special, &factor.kind, &factor.parts[..]) {
                        self.mutate_by_one(3, argument);
                    }
                    if let (Some("exp"), [argument]) =
                        (factors[..position].last().and_then(Tree::name), &factor.parts[..])
                        && argument.parts.is_empty()
                    {
                        self.negate_exponent(argument);
                    }
                    let is_operand = position > 0 && matches!(factors[position - 1].kind, Kind::Word(_));
                    if !is_argument && !is_operand {
                        self.insert_logarithm(factor, factors.get(position + 1));
                    }
                    self.insert_scripts(factor, is_argument);
                    self.mutate_factor(factor);
                }
            }
        }
        self.cost_offset = outer_cost;
        if outer_cost == 0 && self.has_capacity(5) {
            self.insert_missing_letters(factors);
            self.insert_missing_factors(tree);
        }
    }

    /// A logarithm that was left off a fraction, a bracket or a density.
    fn insert_logarithm(&mut self, factor: &'e Tree, next: Option<&Tree>) {
        let Some((name, is_missing)) = self.logarithm else { return };
        let is_compound = matches!(factor.kind, Kind::Fraction | Kind::Group(..)) && !tree_diff::is_number(factor);
        if is_compound || is_missing && factor.kind == Kind::Sub || next.is_some_and(|next| is_density(factor, next)) {
            let reason = format!("`{name}` was lost before #");
            self.add_detail_edit(
                if is_missing { 4 } else { 7 },
                factor,
                &reason,
                &[(get_span_before(factor), &format!("{name} "))],
            );
        }
    }

    /// A square, transpose or inverse that was left off.
    fn insert_scripts(&mut self, factor: &'e Tree, is_argument: bool) {
        if !matches!(factor.kind, Kind::Letter(_) | Kind::Sub | Kind::Group(..)) || is_argument || !self.has_capacity(3)
        {
            return;
        }
        let has_power = self.lacks_wrapper(factor, |outer| outer.parts.first().filter(|_| outer.kind == Kind::Sup));
        let stem = self.side_index.key_of(factor.parts.first().filter(|_| factor.kind == Kind::Sub).unwrap_or(factor));
        let rank = if has_power || self.other_index.count_occurrences(stem) > self.side_index.count_occurrences(stem) {
            3
        } else {
            8
        };
        self.add_detail_edit(rank, factor, "# should be squared", &[(get_span_after(factor), "^2")]);
        if let Some(transpose) = self.transpose {
            self.add_edit(
                rank,
                get_transpose_kind(factor),
                factor.span,
                "# should be transposed",
                &[(get_span_after(factor), transpose)],
            );
        }
        if self.transpose.is_some() || has_power {
            self.add_detail_edit(rank, factor, "# should be inverted", &[(get_span_after(factor), "^{-1}")]);
        }
    }

    fn mutate_factor(&mut self, factor: &'e Tree) {
        let outer_cost = self.cost_offset;
        self.cost_offset = if self.is_shared(factor) { outer_cost.max(SHARED_COST / 2) } else { 0 };
        match (&factor.kind, &factor.parts[..]) {
            (Kind::Number(digits), _) => self.mutate_number(factor, digits, false, false),
            (Kind::Fraction, [numerator, denominator]) => {
                let swapped = [
                    (numerator.span, self.get_source(denominator.span)),
                    (denominator.span, self.get_source(numerator.span)),
                ];
                self.add_detail_edit(4, factor, "# is upside down", &swapped);
                for part in [numerator, denominator] {
                    self.insert_root(strip_braces_of(part));
                    self.mutate_expression(strip_braces_of(part));
                }
            }
            (Kind::Root, [radicand]) => {
                let inner = self.get_source(strip_braces_of(radicand).span);
                let is_simple = strip_braces_of(radicand).kind != Kind::Sum;
                let new = if is_simple { inner.to_owned() } else { format!("({inner})") };
                self.add_detail_edit(5, factor, "the root in # should not be there", &[(factor.span, &new)]);
                // A minus before the whole radicand would leave the side defined only where it is zero.
                if is_simple && strip_sign(strip_braces_of(radicand)) == strip_braces_of(radicand) {
                    self.mutate_product(strip_braces_of(radicand));
                } else {
                    self.mutate_expression(strip_braces_of(radicand));
                }
            }
            (Kind::Sup, [base, script]) => self.mutate_power(factor, base, script),
            (Kind::BigOperator(big), [lower, upper, body, ..]) => {
                self.mutate_operator(factor, *big);
                if matches!(big, BigOperator::Sum | BigOperator::Product | BigOperator::Integral) {
                    let lower = strip_braces_of(lower);
                    self.mutate_offset(
                        lower.links().next().map_or(lower, |link| link.right),
                        lower.kind != Kind::Chain,
                    );
                    self.mutate_offset(strip_braces_of(upper), true);
                }
                if *big == BigOperator::Sum {
                    self.move_constant_term(factor, lower, body);
                }
                self.mutate_expression(body);
            }
            (Kind::Group(..), [only]) => {
                if matches!(only.kind, Kind::Letter(_) | Kind::Sub | Kind::Sum) {
                    self.mutate_offset(only, false);
                }
                self.mutate_expression(only);
            }
            (Kind::Sub, [base, _]) => self.mutate_factor(base),
            (kind, parts) => {
                // That the other side has the same letter says nothing of how an argument should use it.
                for argument in parts.iter().filter(|part| matches!(kind, Kind::Group(..)) && part.name().is_some()) {
                    self.insert_scripts(argument, false);
                }
                parts.iter().for_each(|part| self.mutate_expression(part));
            }
        }
    }

    /// The constant of a normal density often loses its root.
    fn insert_root(&mut self, part: &'e Tree) {
        let (mut has_pi, mut has_root) = (false, false);
        part.walk(&mut |node| {
            has_pi |= node.name() == Some("\\pi");
            has_root |= node.kind == Kind::Root;
        });
        if has_pi && !has_root && self.is_latex {
            self.add_detail_edit(
                4,
                part,
                "# should be under a root",
                &[(get_span_before(part), "\\sqrt{"), (get_span_after(part), "}")],
            );
        }
    }

    fn mutate_power(&mut self, power: &'e Tree, base: &'e Tree, script: &'e Tree) {
        let (exponent, whole) = (strip_braces_of(script), Span { start: base.span.end, end: power.span.end });
        if is_transpose(script) {
            self.add_edit(
                4,
                get_transpose_kind(base),
                power.span,
                "the transpose in # should not be there",
                &[(whole, "")],
            );
        } else {
            if matches!(strip_sign(exponent).kind, Kind::Number(_)) {
                self.add_detail_edit(3, power, "the exponent in # should not be there", &[(whole, "")]);
            }
            match &exponent.kind {
                Kind::Number(digits) => self.mutate_number(exponent, digits, true, false),
                Kind::Letter(_) if base.name() == Some("e") => self.negate_exponent(exponent),
                Kind::Letter(_) => self.mutate_offset(exponent, true),
                // To flip this sign is to drop the exponent.
                Kind::Signed(Sign::Minus) if strip_sign(exponent).kind == Kind::Number("1".into()) => {}
                _ => {
                    self.mutate_offset(exponent, false);
                    self.mutate_expression(exponent);
                }
            }
        }
        self.mutate_factor(base);
    }

    fn negate_exponent(&mut self, exponent: &Tree) {
        let negated = format!("-{}", self.get_source(exponent.span));
        self.add_edit(3, EditKind::Sign, exponent.span, "the sign of # is wrong", &[(exponent.span, &negated)]);
    }

    /// A factor or exponent of 0 would eliminate its term, so only a bound or an argument may become that.
    fn mutate_number(&mut self, node: &Tree, digits: &str, is_script: bool, may_vanish: bool) {
        let (Ok(value), true) = (digits.parse::<i32>().map(i64::from), self.has_capacity(5)) else { return };
        let mut values = vec![value + 1, value - 1, value * 2, if value % 2 == 0 { value / 2 } else { value }];
        values.extend(is_script.then_some(-value));
        values.retain(|&new| new != 1 || !is_script || may_vanish);
        self.inspect_nodes(self.other, |other| match &other.kind {
            Kind::Number(digits) if self.other_index.count_surplus(other, self.side_index) > 0 => {
                values.extend(digits.parse::<i64>())
            }
            _ => {}
        });
        values.sort_unstable();
        values.dedup();
        for new in values
            .into_iter()
            .filter(|&new| new != value && (new >= 0 || is_script) && (new != 0 || may_vanish))
            .take(6)
        {
            self.add_detail_edit(5, node, &format!("# should be `{new}`"), &[(node.span, &new.to_string())]);
        }
    }

    /// A bound, exponent or argument that is off by one.
    fn mutate_offset(&mut self, node: &'e Tree, is_script: bool) {
        match &node.kind {
            Kind::Number(digits) => self.mutate_number(node, digits, is_script, true),
            _ if is_value(node) => self.mutate_by_one(7, node),
            _ => {}
        }
    }

    fn mutate_by_one(&mut self, rank: u8, node: &Tree) {
        if !self.has_capacity(rank) {
            return;
        }
        for (step, inverse) in [("+1", Sign::Minus), ("-1", Sign::Plus)] {
            let new = match &node.parts[..] {
                [.., before, last]
                    if last.kind == Kind::Signed(inverse)
                        && strip_sign(last).kind == Kind::Number("1".into())
                        && node.kind == Kind::Sum =>
                {
                    self.get_source(Span { end: before.span.end, ..node.span }).to_owned()
                }
                _ => format!("{}{step}", self.get_source(node.span)),
            };
            let reason = format!("# should be `{new}`");
            self.add_detail_edit(rank, node, &reason, &[(node.span, &new)]);
        }
    }

    /// A last term that has no index may belong after the sum, where it counts once.
    fn move_constant_term(&mut self, sum: &Tree, lower: &Tree, body: &Tree) {
        let (Some(index), [_, .., last]) =
            (strip_braces_of(lower).links().next(), get_members(strip_brackets(body), Kind::Sum))
        else {
            return;
        };
        let mut has_index = false;
        last.walk(&mut |node| has_index |= node == index.left);
        if !has_index && body.kind != Kind::Sum {
            let moved = format!(" {}", self.get_source(last.span));
            let splices = [(last.span, ""), (get_span_after(sum), moved.as_str())];
            self.add_detail_edit(
                2,
                strip_sign(last),
                "# belongs outside the sum, which counts it once for each term",
                &splices,
            );
        }
    }

    fn mutate_operator(&mut self, node: &Tree, big: BigOperator) {
        let (old, new) = match big {
            BigOperator::ArgMax | BigOperator::Max => ("max", "min"),
            BigOperator::ArgMin | BigOperator::Min => ("min", "max"),
            BigOperator::Sum if self.is_latex => ("sum", "prod"),
            BigOperator::Product if self.is_latex => ("prod", "sum"),
            _ => return,
        };
        if let Some(index) = self.get_source(node.span).find(old) {
            let word = Span { start: node.span.start + index, end: node.span.start + index + old.len() };
            let rank = if matches!(big, BigOperator::Sum | BigOperator::Product) { 8 } else { 1 };
            self.add_edit(rank, EditKind::Detail, word, &format!("# should be `{new}`"), &[(word, new)]);
        }
    }

    fn insert_missing_terms(&mut self) {
        let mut terms = get_members(self.other, Kind::Sum);
        if let [Tree { kind: Kind::BigOperator(_), parts, .. }] = terms {
            terms = parts.get(2).map_or(terms, |body| get_members(body, Kind::Sum));
        }
        for term in terms
            .iter()
            .filter(|term| terms.len() > 1 && self.other_index.count_surplus(strip_sign(term), self.side_index) > 0)
        {
            let plus = if matches!(term.kind, Kind::Signed(_)) { "" } else { "+ " };
            let reason = format!("the term {} was lost", quote_source(self.text, term.span));
            let new = format!(" {plus}{}", self.get_source(term.span));
            self.add_edit(5, EditKind::Part, self.side.span, &reason, &[(get_span_after(self.side), &new)]);
        }
    }

    /// A constant that the product has elsewhere, lost from beside its number, as when an inner derivative is
    /// forgotten.
    fn insert_missing_letters(&mut self, factors: &'e [Tree]) {
        let [number @ Tree { kind: Kind::Number(_), .. }, rest @ ..] = factors else { return };
        let mut letters: Vec<&Tree> = Vec::new();
        for factor in rest.iter().filter(|factor| !factor.parts.is_empty()) {
            factor.walk(&mut |node| {
                letters
                    .extend(Some(node).filter(|node| matches!(node.kind, Kind::Letter(_)) && !letters.contains(node)))
            });
        }
        for letter in letters.into_iter().take(3) {
            let reason = format!("a factor {} was lost after #", quote_source(self.text, letter.span));
            self.add_detail_edit(
                6,
                number,
                &reason,
                &[(get_span_after(number), &format!(" {} ", self.get_source(letter.span)))],
            );
        }
    }

    /// Factors, or a logarithm, that stand next to one of these factors on the other side but not here.
    fn insert_missing_factors(&mut self, product: &'e Tree) {
        let factors = get_members(product, Kind::Product);
        let mut missing: Vec<(&Tree, Span)> = Vec::new();
        for (source, is_other) in
            [(self.other, true)].into_iter().chain(self.givens.iter().map(|&given| (given, false)))
        {
            let is_missing_factor = |node: &Tree| match is_other {
                true => {
                    self.other_index.count_surplus(node, self.side_index) > 0 && !matches!(node.kind, Kind::Operator(_))
                }
                false => is_value(node) && self.side_index.count_occurrences(SubtreeIndex::hash_tree(node)) > 0,
            };
            self.inspect_nodes(source, |node| {
                for pair in node.parts.windows(2).filter(|_| node.kind == Kind::Product) {
                    let find_equal = |of: &Tree| factors.iter().position(|own| own == of);
                    let first = find_equal(&pair[1])
                        .filter(|&index| factors[..index].last() != Some(&pair[0]) && is_missing_factor(&pair[0]));
                    let second = find_equal(&pair[0])
                        .filter(|&index| factors.get(index + 1) != Some(&pair[1]) && is_missing_factor(&pair[1]));
                    missing.extend(first.map(|index| (&pair[0], get_span_before(&factors[index]))));
                    missing.extend(second.map(|index| (&pair[1], get_span_after(&factors[index]))));
                }
            });
        }
        missing.dedup();
        for (factor, location) in missing.into_iter().take(4) {
            let kind =
                classify_factor_edit(factor, [self.side_index.count_occurrences(self.other_index.key_of(factor)), 1]);
            let reason = format!("{} was lost from #", quote_source(self.text, factor.span));
            self.add_edit(
                5,
                kind,
                product.span,
                &reason,
                &[(location, &format!(" {} ", self.get_source(factor.span)))],
            );
        }
    }
}
