//! One look over the givens and the claim together: how each letter is used, and what runs over what.

use super::name::{Name, Stem, is_count};
use crate::conventions::Convention;
use crate::syntax::queries::{
    self, ROUND, Trees, is_arguments, is_optimiser, is_separator, list_items, single_link, split_list, strip_grouping,
    strip_scripts,
};
use crate::syntax::{BigOperator, Bracket, Kind, Qualifier, Relation, Separator, Tree};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// What the problem does with a letter, with or without a subscript.
#[derive(Clone, Copy, Debug, Default)]
pub struct Usage<'t> {
    /// It takes part in arithmetic or a comparison with no bracket after it.
    pub value: bool,
    /// It is by itself an argument of a call, or the variable of an operator.
    pub argument: bool,
    /// The arguments with which it is surely called: those of its definition, if it has one.
    pub arguments: Option<&'t Tree>,
    /// Some call has a bar.
    pub conditioned: bool,
    /// The right side of a given that has it, or a call of it, alone on the left.
    pub definition: Option<&'t Tree>,
    pub defines_call: bool,
    /// A given says that it is a function.
    pub is_function: bool,
    /// It has a sign, or is squared and is no factor of an inner product.
    pub scalar: bool,
    squared: bool,
    transposed: bool,
    /// A sum, a product or a quantifier runs over it.
    pub runs: bool,
    /// Any operator binds it.
    pub bound: bool,
    /// A subscript steps it, as in `x_{t+1}`.
    pub stepped: bool,
    /// It is in a bound of a sum, or in a shape.
    pub size: bool,
    pub iterate: bool,
    /// Givens put its numbered members in different spaces, as with the layers `W^{(1)}` and `W^{(2)}`.
    pub layered: bool,
    /// With a prime, it occurs where it can't be a transpose.
    pub primed: bool,
    /// With a prime, it comes straight before another letter, as in `x'y`.
    leads: bool,
    /// A given compares it with something, or puts it in a set.
    pub restricted: bool,
    /// A sum, an integral, an optimiser or a mean runs over it.
    pub varied: bool,
    pub count: usize,
}

/// A base, its number of subscripts, and one of them. A superscript index is `(base, 0, 0)`.
pub type IndexPosition<'t> = (&'t str, usize, usize);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum IndexDomain<'t> {
    /// The low bound, which is 1 if it is left out, and the high one.
    Between(Option<&'t Tree>, &'t Tree),
    Within(&'t Tree),
}

/// The letters that run at some position, the innermost last.
type ActiveIndices<'t> = Vec<(&'t str, Option<IndexDomain<'t>>)>;

/// A position that holds an index.
#[derive(Clone, Debug, Default)]
pub struct IndexUsage<'t> {
    pub extents: Vec<IndexDomain<'t>>,
    /// The letters that are found there.
    pub letters: Vec<&'t str>,
    /// Something like `i - 1` is found there too.
    pub shifted: bool,
}

#[derive(Default)]
pub struct UsageTable<'t> {
    usages: FxHashMap<Stem<'t>, Usage<'t>>,
    /// The givens, by the letters that their left sides start with, without fonts and accents. Each is also filed
    /// under its subscript if that is a number, and else under an empty one.
    subjects: FxHashMap<(&'t str, Option<&'t str>), SmallVec<usize, 2>>,
    /// Whether any given is an equation, a proportion or a draw.
    pub may_define: bool,
    /// Whether some prime is surely no transpose.
    has_other_prime: bool,
    /// Whether `e` ends a model equation, or is a term inside an expectation or a variance.
    pub has_error_term: bool,
    pub slots: FxHashMap<IndexPosition<'t>, IndexUsage<'t>>,
    /// Each letter with what it runs over.
    pub extents: Vec<(&'t str, IndexDomain<'t>)>,
    /// What stands between single bars with a subscript, and that subscript.
    pub norms: Vec<(&'t Tree, &'t Tree)>,
    /// The trees of the scripted names, each with the extents in force there.
    pending: Vec<(Name<'t>, ActiveIndices<'t>)>,
    scope: ActiveIndices<'t>,
}

#[derive(Clone, Copy, PartialEq)]
enum Position {
    Operand,
    Argument,
    /// In a script, or where a function may stand without its arguments.
    Aside,
}

impl<'t> UsageTable<'t> {
    pub fn new(givens: &[&'t Tree], claim: &'t Tree, wrt: &[&'t Tree]) -> Self {
        let usages = FxHashMap::with_capacity_and_hasher(28, Default::default());
        let mut usages = UsageTable { usages, ..UsageTable::default() };
        usages.note_layers(givens);
        givens.iter().enumerate().for_each(|(number, given)| usages.visit_hypothesis(number, given));
        givens.iter().chain([&claim]).for_each(|tree| usages.visit_tree(tree, Position::Operand));
        for variable in wrt {
            usages.visit_variable(variable);
            usages.note_varied(variable);
        }
        usages.fill_slots();
        let is_exponent = usages.get_letter_usage("T").value || usages.get_letter_usage("T").size;
        usages
            .usages
            .values_mut()
            .for_each(|usage| usage.scalar |= usage.squared && (is_exponent || !usage.transposed));
        usages
    }

    pub fn get_usage(&self, stem: Stem<'_>) -> Usage<'t> {
        let usages: &FxHashMap<Stem<'_>, Usage<'t>> = &self.usages;
        usages.get(&stem).copied().unwrap_or_default()
    }

    pub fn get_letter_usage(&self, name: &str) -> Usage<'t> {
        self.get_usage((name, false))
    }

    pub fn get_index_usage<'s>(&'s self, location: IndexPosition<'s>) -> Option<&'s IndexUsage<'t>> {
        let slots: &FxHashMap<IndexPosition<'s>, IndexUsage<'t>> = &self.slots;
        slots.get(&location)
    }

    #[inline]
    pub fn name<'n>(&self, tree: &'n Tree) -> Option<Name<'n>> {
        match tree.kind {
            Kind::Letter(_) | Kind::Word(_) => Name::plain(tree),
            Kind::Sub | Kind::Sup | Kind::Prime | queries::INVISIBLE => self.scripted_name(tree),
            _ => None,
        }
    }

    fn scripted_name<'n>(&self, tree: &'n Tree) -> Option<Name<'n>> {
        let name = Name::of(tree, &|base| {
            self.get_letter_usage(base).iterate || queries::is_bold(base) && !queries::is_capital(base)
        })?;
        Some(if name.is_numbered() && self.get_letter_usage(name.base).layered {
            name.with_number_as_mark(tree)
        } else {
            name
        })
    }

    fn note_layers(&mut self, givens: &[&'t Tree]) {
        let mut spaces = FxHashMap::default();
        let links = givens.iter().filter_map(|given| given.links().next());
        for link in links.filter(|link| link.relation == Relation::In) {
            for name in
                split_list(link.left).iter().filter_map(|tree| Name::of(tree, &|_| false)).filter(Name::is_numbered)
            {
                if *spaces.entry(name.base).or_insert(link.right) != link.right {
                    self.get_usage_mut((name.base, false)).layered = true;
                }
            }
        }
    }

    /// Whether the letter is an index wherever it is a subscript.
    pub fn is_index_letter(&self, name: &str) -> bool {
        let usage = self.get_letter_usage(name);
        usage.stepped || (Convention::Index.contains(name) && (!usage.size || usage.runs))
    }

    /// Whether the letter's prime is a transpose even though nothing says that it is a vector.
    pub fn is_transposed_by_prime(&self, letter: &str) -> bool {
        !self.has_other_prime && self.get_letter_usage(letter).leads
    }

    fn get_usage_mut(&mut self, stem: Stem<'t>) -> &mut Usage<'t> {
        self.usages.entry(stem).or_default()
    }

    pub fn givens_about<'s>(&'s self, letter: &'s str, digits: Option<&'s str>) -> &'s [usize] {
        let subjects: &FxHashMap<(&str, Option<&str>), _> = &self.subjects;
        subjects.get(&(queries::plain_letter(letter), digits)).map_or(&[], |numbers: &SmallVec<_, _>| numbers)
    }

    fn note_transposed(&mut self, tree: &'t Tree) {
        let tree = queries::strip_sign(strip_grouping(tree));
        match (&tree.kind, tree.parts.last()) {
            (Kind::Sum, _) => tree.parts.iter().for_each(|term| self.note_transposed(term)),
            (Kind::Product, Some(last)) => self.note_transposed(last),
            _ => self.name(tree).into_iter().for_each(|name| self.get_usage_mut(name.stem()).transposed = true),
        }
    }

    fn note_varied(&mut self, variable: &'t Tree) {
        strip_scripts(variable).name().into_iter().for_each(|name| self.get_usage_mut((name, false)).varied = true);
    }

    fn visit_hypothesis(&mut self, number: usize, given: &'t Tree) {
        for link in given.links().filter(|link| !link.relation.is_connective()) {
            let is_bounded = link.relation.is_order() && matches!(link.left.kind, Kind::Number(_));
            let subjects = split_list(link.left).iter().chain(split_list(link.right).iter().filter(|_| is_bounded));
            subjects.filter_map(Tree::name).for_each(|name| self.get_usage_mut((name, false)).restricted = true);
        }
        if let (Kind::Property(property), [subject]) = (&given.kind, &given.parts[..])
            && property == "function"
            && let Some(name) = self.name(subject)
        {
            self.get_usage_mut(name.stem()).is_function = true;
        }
        let Some(link) = given.unqualified().links().next() else { return };
        for subject in split_list(link.left) {
            let head = &queries::list_factors(queries::general_term(subject))[0];
            let Some(letter) = strip_scripts(head).name().map(queries::plain_letter) else { continue };
            let digits = match self.name(head).and_then(|name| name.sub).map(|sub| &sub.kind) {
                Some(Kind::Number(digits)) => digits,
                _ => "",
            };
            for key in [None, Some(digits)] {
                self.subjects.entry((letter, key)).or_default().push(number);
            }
        }
        let defines =
            matches!(link.relation, Relation::Equal | Relation::Defined | Relation::Proportional | Relation::Assigned);
        self.has_error_term |= defines
            && link.right.kind == Kind::Sum
            && link.right.parts.last().is_some_and(|last| queries::is_named(queries::strip_sign(last), "e"));
        self.may_define |= defines || link.relation == Relation::Follows;
        match queries::list_factors(link.left) {
            [head, group] if is_arguments(group) && (defines || link.relation == Relation::In) => {
                let is_parameter =
                    |item: &&Tree| strip_scripts(item).name().is_some() || is_count(item) || item.kind == Kind::Chain;
                let head = if head.kind == Kind::Sup && queries::strip_minus(&head.parts[1]).is_some() {
                    strip_scripts(head)
                } else {
                    head
                };
                if let Some(name) =
                    self.name(head).filter(|name| name.primes == 0 && list_items(&group.parts).iter().all(is_parameter))
                {
                    let usage = self.get_usage_mut(name.stem());
                    usage.arguments = usage.arguments.or(Some(group));
                    usage.defines_call |= defines;
                    usage.definition = usage.definition.or(defines.then_some(link.right));
                }
            }
            [left] if defines => {
                self.note_iterate(left, Convention::Iteration.get_names());
                if let Some(name) = self.name(left) {
                    self.get_usage_mut(name.stem()).definition.get_or_insert(link.right);
                }
            }
            _ => {}
        }
    }

    fn note_iterate(&mut self, tree: &'t Tree, counters: &[&str]) {
        if let (Kind::Sup, [base, script]) = (&tree.kind, &tree.parts[..])
            && is_count(script)
            && counters.iter().any(|counter| queries::mentions_name(script, counter))
            && let Some(base) = strip_scripts(base).name().filter(|base| !Convention::PowerBase.contains(base))
        {
            self.get_usage_mut((base, false)).iterate = true;
        }
    }

    fn visit_variable(&mut self, tree: &'t Tree) {
        let tree = if tree.kind == Kind::Sup && self.name(tree).is_none() { &tree.parts[0] } else { tree };
        if let Some(name) = self.name(tree) {
            self.get_usage_mut(name.stem()).bound = true;
        }
        self.visit_tree(tree, Position::Argument);
    }

    fn visit_tree(&mut self, tree: &'t Tree, position: Position) {
        if let Some(name) = self.name(tree) {
            if name.primes > 0 {
                self.get_usage_mut((name.base, false)).primed = true;
                self.has_other_prime |= !queries::is_capital(name.base);
            }
            return self.visit_name(name, position);
        }
        match (&tree.kind, &tree.parts[..]) {
            (Kind::Product, factors) => self.visit_product(factors),
            (Kind::BigOperator(_) | Kind::Dots, [lower, upper, body, ..]) => {
                self.visit_binder(tree, lower, upper, body)
            }
            (Kind::Qualified(Qualifier::For), [body, condition]) => self.visit_binder(tree, condition, condition, body),
            (Kind::Fraction, [above, _]) if let Some(variables) = queries::derivative_variables(tree) => {
                variables.iter().for_each(|variable| {
                    if let [only] = variable { self.visit_variable(only) } else { self.visit_product(variable) }
                });
                match queries::list_factors(above) {
                    [_, only] => self.visit_tree(only, Position::Aside),
                    [_, rest @ ..] if !rest.is_empty() => self.visit_product(rest),
                    _ => above.parts.iter().for_each(|part| self.visit_tree(part, Position::Operand)),
                }
            }
            (Kind::Sup, [base, script]) => {
                if let (Some(name), Kind::Number(_)) = (self.name(base), &script.kind) {
                    self.get_usage_mut(name.stem()).squared |= !queries::is_capital(name.base);
                }
                if is_transposed(tree) {
                    self.note_transposed(base);
                }
                let is_space = Convention::RealLine.contains_some(base.name()) && position == Position::Aside;
                if is_space {
                    self.visit_sizes(script);
                }
                self.visit_tree(base, if queries::is_number(script, "2") { position } else { Position::Operand });
                if !queries::is_named(queries::strip_sign(script), "T") {
                    self.visit_tree(script, if is_space { Position::Aside } else { Position::Operand });
                }
            }
            (Kind::Sub, [base, script]) => {
                if let (Kind::Group(Bracket::Bar, _), [inside]) = (&base.kind, &base.parts[..]) {
                    self.norms.push((inside, script));
                }
                self.visit_tree(base, position);
                self.visit_tree(script, Position::Aside);
            }
            // `(u v)'` is a derivative, unless it has matrices or transposes.
            (Kind::Prime, [base]) => {
                let is_hint = |node: &Tree| node.kind == Kind::Prime || node.name().is_some_and(queries::is_capital);
                self.has_other_prime |= !queries::any(base, &is_hint);
                self.visit_tree(base, Position::Operand);
            }
            (Kind::Chain, _) => self.visit_chain(tree, position),
            (Kind::Property(_), parts) => {
                parts.iter().flat_map(split_list).for_each(|part| self.visit_tree(part, Position::Aside))
            }
            (Kind::Group(Bracket::DoubleBar, _), [only]) => self.visit_tree(only, Position::Argument),
            (&queries::INVISIBLE, parts) => parts.iter().for_each(|part| self.visit_tree(part, position)),
            (_, parts) => parts.iter().for_each(|part| self.visit_tree(part, Position::Operand)),
        }
    }

    fn visit_chain(&mut self, chain: &'t Tree, position: Position) {
        for (number, link) in chain.links().enumerate() {
            for (side, other) in [(link.left, link.right), (link.right, link.left)] {
                if link.relation.is_order() && matches!(queries::strip_sign(other).kind, Kind::Number(_)) {
                    for name in split_list(side).iter().filter_map(|item| Name::of(item, &|_| false)) {
                        self.get_usage_mut(name.stem()).scalar |= !queries::is_bold(name.base);
                    }
                }
            }
            let is_about = matches!(link.relation, Relation::In | Relation::Follows | Relation::Independent);
            let is_list = matches!(strip_scripts(link.right).kind, Kind::Group(..))
                && strip_scripts(link.right).parts.len() == 1
                && strip_scripts(link.right).parts[0].kind == Kind::Dots;
            if number == 0 {
                let is_number = link.relation == Relation::In
                    && !matches!(link.right.name(), Some(set) if set.starts_with("\\mathcal"));
                self.visit_tree(
                    link.left,
                    if is_list || is_about && !is_number { Position::Argument } else { position },
                );
            }
            self.visit_tree(link.right, if is_about { Position::Aside } else { Position::Operand });
        }
    }

    fn visit_name(&mut self, name: Name<'t>, position: Position) {
        let usage = self.get_usage_mut(name.stem());
        usage.count += 1;
        usage.value |= position == Position::Operand;
        usage.argument |= position == Position::Argument;
        if let Some(script) = name.sub.filter(|_| Convention::Expectation.contains(name.base)) {
            script.walk(&mut |node| self.note_varied(node));
        }
        let scripts: Trees = name.subscripts().into_iter().chain(name.upper).collect();
        for &script in &scripts {
            if script.kind == Kind::Sum && is_count(script)
                || name.upper.is_some_and(|upper| std::ptr::eq(upper, script))
            {
                let counter = script.parts.first().unwrap_or(script).name();
                counter.into_iter().for_each(|counter| self.get_usage_mut((counter, false)).stepped = true);
            }
            match single_link(script) {
                _ if name.base == "\\nabla" => self.visit_variable(script),
                Some((variable, Relation::Follows, distribution)) => {
                    split_list(strip_grouping(variable)).iter().for_each(|variable| self.visit_variable(variable));
                    self.visit_tree(distribution, Position::Aside);
                }
                _ => self.visit_tree(script, Position::Aside),
            }
        }
        if !scripts.is_empty() {
            self.pending.push((name, self.scope.clone()));
        }
    }

    fn visit_product(&mut self, factors: &'t [Tree]) {
        for pair in factors.windows(2).filter(|pair| is_transposed(&pair[0])) {
            self.note_transposed(&pair[1]);
        }
        let mut rest = factors;
        while let Some((factor, after)) = rest.split_first() {
            rest = after;
            let is_inverse = factor.kind == Kind::Sup && queries::strip_minus(&factor.parts[1]).is_some();
            let head = self.name(if is_inverse { &factor.parts[0] } else { factor });
            let group = after.first().map(strip_scripts).filter(|group| is_arguments(group));
            match (head, group) {
                (Some(name), Some(group)) => {
                    let is_bare = std::ptr::eq(group, &after[0]);
                    self.visit_call(name, group, is_bare && !is_inverse);
                    if is_bare {
                        rest = &after[1..];
                    }
                }
                (Some(name), None) if name.base == "\\nabla" && after.len() == 1 => {
                    self.visit_name(name, Position::Aside);
                    return self.visit_tree(&after[0], Position::Aside);
                }
                // `x' y` and `x x'` may be transposes.
                (Some(name), None)
                    if name.primes > 0
                        && (!after.is_empty() || matches!(factors, [.., before, _] if *before == factor.parts[0])) =>
                {
                    self.note_prime(&name, factor, after.first());
                    self.visit_name(name, Position::Operand)
                }
                // So may `(x - y)' z`.
                (None, _) if factor.kind == Kind::Prime && !after.is_empty() => {
                    self.visit_tree(&factor.parts[0], Position::Operand)
                }
                _ => self.visit_tree(factor, Position::Operand),
            }
        }
    }

    /// For a primed factor that stands where a transpose could.
    fn note_prime(&mut self, name: &Name<'t>, factor: &Tree, next: Option<&Tree>) {
        if name.primes > 1 || factor.kind != Kind::Prime || Convention::Function.contains(name.base) {
            self.has_other_prime |= !queries::is_capital(name.base);
        } else if next.is_some_and(|next| matches!(strip_scripts(next).kind, Kind::Letter(_))) {
            self.get_usage_mut((name.base, false)).leads = true;
        }
    }

    fn visit_call(&mut self, name: Name<'t>, group: &'t Tree, is_bare: bool) {
        let has_list = group.parts.iter().any(|part| is_separator(part) || part.kind == Kind::Chain);
        let is_single =
            matches!(&group.parts[..], [only] if self.name(only).is_some() || matches!(only.kind, Kind::Number(_)));
        let usage = self.get_usage_mut(name.stem());
        usage.conditioned |= queries::has_separator(group, Separator::Bar);
        if has_list && is_bare || is_single && is_bare && (group.kind == ROUND || name.sub.is_none()) {
            usage.arguments = usage.arguments.or(Some(group));
        }
        let takes_values = name.upright && name.base.len() > 1 && !matches!(name.base, "KL" | "Pr" | "Prob" | "loss")
            || name.base == "\\mathcal{N}";
        let is_divergence =
            name.base == "KL" || name.base == "H" || queries::has_separator(group, Separator::DoubleBar);
        let is_density = has_list || Convention::Density.contains(name.base);
        let is_moment = Convention::Expectation.contains(name.base) || matches!(name.base, "Var" | "Cov");
        self.has_other_prime |= name.primes > 0 && is_single;
        self.visit_name(name, Position::Aside);
        for item in list_items(&group.parts) {
            let terms = if item.kind == Kind::Sum { &item.parts[..] } else { std::slice::from_ref(item) };
            self.has_error_term |=
                is_moment && terms.iter().any(|term| queries::is_named(queries::strip_sign(term), "e"));
            if is_density {
                self.note_iterate(item, &Convention::Iteration.get_names()[..1]);
            }
            self.visit_tree(
                item,
                if is_divergence {
                    Position::Aside
                } else if takes_values {
                    Position::Operand
                } else {
                    Position::Argument
                },
            );
        }
    }

    fn visit_sizes(&mut self, tree: &'t Tree) {
        match self.name(tree) {
            Some(name) => self.get_usage_mut(name.stem()).size |= name.base != "x",
            None => tree.parts.iter().for_each(|part| self.visit_sizes(part)),
        }
    }

    fn visit_binder(&mut self, tree: &'t Tree, lower: &'t Tree, upper: &'t Tree, body: &'t Tree) {
        let is_quantifier = matches!(tree.kind, Kind::Qualified(_));
        let variables = if is_quantifier { queries::collect_introduced(lower) } else { queries::list_variables(tree) };
        let is_sum = matches!(tree.kind, Kind::BigOperator(BigOperator::Sum | BigOperator::Product) | Kind::Dots);
        let outer = self.scope.len();
        for &variable in &variables {
            self.visit_variable(variable);
            if matches!(tree.kind, Kind::BigOperator(big) if big != BigOperator::Limit) {
                self.note_varied(variable);
            }
            let Some(name) = strip_scripts(variable).name().filter(|_| variable.kind != Kind::Sub) else { continue };
            let counts = matches!(tree.kind, Kind::BigOperator(big) if is_optimiser(big))
                && (is_count(variable) || Convention::ClassIndex.contains(name));
            if is_sum || is_quantifier || counts {
                let extent = find_index_domain(
                    variable,
                    lower,
                    if is_sum { upper } else { lower.parts.first().unwrap_or(lower) },
                    is_sum,
                );
                self.get_usage_mut((name, false)).runs = true;
                self.extents.extend(extent.map(|extent| (name, extent)));
                self.scope.push((name, extent));
            }
        }
        if is_sum {
            self.visit_sizes(upper);
        }
        split_list(lower)
            .iter()
            .filter(|item| !variables.contains(item))
            .for_each(|item| self.visit_tree(item, Position::Aside));
        self.visit_tree(upper, if is_quantifier { Position::Aside } else { Position::Operand });
        // A sum with no index runs over the subscript in its body.
        if is_sum && variables.is_empty() {
            self.scope.extend(implicit_index(body).map(|name| (name, None)));
        }
        self.visit_tree(body, Position::Operand);
        self.scope.truncate(outer);
    }

    fn fill_slots(&mut self) {
        for (name, scope) in std::mem::take(&mut self.pending) {
            let subscripts = name.subscripts();
            let locations =
                subscripts.iter().enumerate().map(|(position, &item)| ((name.base, subscripts.len(), position), item));
            for (location, item) in locations.chain(name.upper.map(|upper| ((name.base, 0, 0), upper))) {
                // `μ_x` is the mean of `x`, even under a sum over `x`.
                let is_statistic =
                    Convention::Statistic.contains(name.base) && Convention::SampleValue.contains_some(item.name());
                let in_scope = |letter: &str| scope.iter().rev().find(|(bound, _)| *bound == letter);
                let is_index = |node: &Tree| matches!(&node.kind, Kind::Letter(letter) if in_scope(letter).is_some() || self.is_index_letter(letter));
                let is_word = item.kind == Kind::Product
                    && item.parts.len() > 2
                    && item.parts.iter().all(|part| part.name().is_some());
                if is_statistic || is_word || !queries::any(item, &is_index) && location.1 > 0 {
                    continue;
                }
                let slot = self.slots.entry(location).or_default();
                let Some(letter) = strip_scripts(item).name().filter(|_| item.kind != Kind::Sub) else {
                    slot.shifted |= item.kind == Kind::Sum;
                    continue;
                };
                if !slot.letters.contains(&letter) {
                    slot.letters.push(letter);
                }
                if let Some(&(_, Some(extent))) = in_scope(letter)
                    && !slot.extents.contains(&extent)
                {
                    slot.extents.push(extent);
                }
            }
        }
    }
}

fn is_transposed(tree: &Tree) -> bool {
    tree.kind == Kind::Sup && queries::is_transpose_mark(&tree.parts[1])
}

/// What the bounds say that the variable runs over.
fn find_index_domain<'t>(variable: &Tree, lower: &'t Tree, upper: &'t Tree, is_sum: bool) -> Option<IndexDomain<'t>> {
    let upper = (is_sum && !upper.is_missing()).then_some(upper);
    let mut later = split_list(lower).iter().skip_while(|item| !queries::any(item, &|node| node == variable));
    match later.find(|item| item.kind == Kind::Chain).map(|chain| (single_link(chain), &chain.parts[..])) {
        Some((Some((_, Relation::In, set)), _)) => Some(IndexDomain::Within(set)),
        Some((Some((_, Relation::Equal, list)), _)) if list.kind == queries::INVISIBLE => {
            Some(IndexDomain::Within(list))
        }
        Some((Some((_, Relation::Equal, low)), _)) => {
            Some(IndexDomain::Between((!queries::is_number(low, "1")).then_some(low), upper?))
        }
        Some((_, [low, first, _, second, high]))
            if [first, second].iter().all(|relation| relation.kind == Kind::Relation(Relation::AtMost)) =>
        {
            Some(IndexDomain::Between((!queries::is_number(low, "1")).then_some(low), high))
        }
        _ => Some(IndexDomain::Between(None, upper?)),
    }
}

/// The first letter that is a subscript or a bracketed superscript, and may count.
pub fn implicit_index(body: &Tree) -> Option<&str> {
    let mut found: Option<&str> = None;
    body.walk(&mut |node| {
        if let Some(name) = Name::of(node, &|_| false) {
            let counters =
                name.subscripts().into_iter().chain(name.upper).filter(|item| is_count(item)).filter_map(Tree::name);
            for counter in counters.filter(|counter| queries::is_free(body, counter)) {
                found = found
                    .filter(|first| Convention::Index.contains(first) || !Convention::Index.contains(counter))
                    .or(Some(counter));
            }
        }
    });
    found
}
