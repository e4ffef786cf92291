//! Trees and their context to terms: product or call, absolute value or determinant, index or power.
//!
//! [`desugar`] settles the reach of operators, and [`UsageTable`] notes how each letter is used. Then the
//! [`elaborator`] makes terms, and starts again whenever a use shows that a symbol is a vector or is random.

mod ambiguity;
mod assumptions;
mod elaborator;
mod expressions;
mod incremental;
mod probability;
mod statements;
#[cfg(test)]
mod tests;
mod trees;

pub use ambiguity::Effect;
pub use assumptions::Assumption;
#[allow(unused_imports, reason = "build.rs uses it")]
pub use expressions::templates::elaborate_template;
pub use incremental::{IncrementalElaborator, elaborate_incrementally};

use crate::syntax::queries;
use crate::syntax::{self, Kind, Qualifier, Relation, SourceMessage, Span, Tree};
use crate::term::{Op, Problem, Term, TermArena};
use ambiguity::{AmbiguityKind, Disambiguation};
use elaborator::{Elaborator, InferenceContext, Interrupt, Statement};
use rustc_hash::FxHashSet;
use std::borrow::Cow;
use trees::desugar;
use trees::usage_analysis::UsageTable;

/// How often the reader may start again for one problem.
const PASSES: usize = 80;

#[derive(Clone, Copy, Debug)]
pub enum Claim<'t> {
    /// Two sides, perhaps of different formulas. Those of a connective are statements.
    Step(&'t Tree, Relation, &'t Tree),
    /// A whole statement, or a bare expression, whose term then stands in for the claim.
    Whole(&'t Tree),
}

impl<'t> Claim<'t> {
    fn to_tree(self) -> Cow<'t, Tree> {
        match self {
            Claim::Whole(tree) => Cow::Borrowed(tree),
            Claim::Step(left, relation, right) => {
                let relation = Tree::leaf(Kind::Relation(relation), Span { end: right.span.start, ..right.span });
                Cow::Owned(Tree {
                    kind: Kind::Chain,
                    span: right.span,
                    parts: vec![left.clone(), relation, right.clone()],
                })
            }
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// The givens are all there is, and each must be readable.
    Strict,
    /// A given that can't be read is skipped.
    Document,
    /// For [`elaborate_literal`].
    Literal,
}

#[derive(Clone, Copy, Debug)]
pub struct Request<'t> {
    pub givens: &'t [&'t Tree],
    pub claim: Claim<'t>,
    /// The variables of `∝` and `+ C`.
    pub wrt: &'t [&'t Tree],
    pub mode: Mode,
}

#[derive(Clone, Debug)]
pub struct Interpretation<'a> {
    pub problem: Problem<'a>,
    /// A few words that tell it from the standard reading, for which this is empty.
    pub name: &'static str,
    /// The givens whose definitions were written into the claim. They count as used.
    pub inlined: Vec<usize>,
    /// The defaults that it rests on.
    pub assumptions: Vec<Assumption<'a>>,
    /// The facts without a source that are the claim's own clauses, and no conventions.
    pub own_conditions: Vec<Term<'a>>,
    /// Notation whose properties are not modelled. A proof holds whatever it means, but a counterexample may not.
    pub uninterpreted: Option<&'static str>,
    choices: Disambiguation,
}

pub struct Interpretations<'a, 't> {
    pub standard: Interpretation<'a>,
    /// Where the notation truly has more readings than one.
    pub others: Alternatives<'a, 't>,
}

#[derive(Clone, Debug)]
pub struct ElaborationError {
    pub source_message: SourceMessage,
    /// The given at fault, or `None` for the claim.
    pub given: Option<usize>,
}

/// The readings after the standard one. Each is made only when it is asked for.
pub struct Alternatives<'a, 't> {
    terms: &'a TermArena<'a>,
    request: Request<'t>,
    claim: Cow<'t, Tree>,
    /// In [`Mode::Document`], the givens that could not be read.
    skipped: Vec<usize>,
    pending: std::vec::IntoIter<Disambiguation>,
    /// What the readings so far say.
    seen: FxHashSet<Term<'a>>,
}

impl<'a> Alternatives<'a, '_> {
    /// The indices of the givens that could not be read.
    pub fn get_skipped_givens(&self) -> &[usize] {
        &self.skipped
    }

    fn run_passes(&self, choices: Disambiguation) -> Result<Attempt<'a>, ElaborationError> {
        run_passes(self.terms, &self.request, &self.claim, &self.skipped, choices, &mut Attempt::of)
    }

    fn is_new(&mut self, problem: &Problem<'a>) -> bool {
        let said: Vec<_> = problem.facts.iter().map(|fact| fact.proposition).chain([problem.claim]).collect();
        self.seen.insert(self.terms.make(Op::Tuple, &said))
    }

    fn elaborate_well_shaped(&self, choices: Disambiguation) -> Option<Attempt<'a>> {
        self.run_passes(choices).ok().filter(|other| self.terms.find_mismatch(other.reading.problem.claim).is_none())
    }
}

impl<'a> Iterator for Alternatives<'a, '_> {
    type Item = Interpretation<'a>;

    fn next(&mut self) -> Option<Interpretation<'a>> {
        loop {
            let choices = self.pending.next()?;
            if let Some(Attempt { reading, .. }) = self.elaborate_well_shaped(choices)
                && self.is_new(&reading.problem)
            {
                return Some(reading);
            }
        }
    }
}

/// What the claim and its givens say.
pub fn elaborate<'a, 't>(
    terms: &'a TermArena<'a>,
    request: &Request<'t>,
) -> Result<Interpretations<'a, 't>, ElaborationError> {
    let (claim, mut skipped) = (request.claim.to_tree(), Vec::new());
    let mut standard = read_standard(terms, request, &claim, &mut skipped, &mut Attempt::of)?;
    let pending = standard.reading.choices.list_alternatives().into_iter();
    let mut others = Alternatives { terms, request: *request, claim, skipped, pending, seen: FxHashSet::default() };
    let layouts = [AmbiguityKind::GradientLayout, AmbiguityKind::JacobianLayout]
        .map(|layout| standard.reading.choices.is_offered(layout).then_some(layout));
    if (layouts != [None, None] || !standard.guessed.is_empty())
        && let Some(mismatch) = terms.find_mismatch(standard.reading.problem.claim)
    {
        match layouts
            .into_iter()
            .flatten()
            .find_map(|layout| others.elaborate_well_shaped(Disambiguation::with_override(layout)))
        {
            Some(fitting) => standard = fitting,
            // Shapes that we guessed are no evidence against the claim.
            None if let Some(symbol) = standard.guessed.iter().find(|&&symbol| mismatch.term.contains(symbol)) => {
                let message = format!("can't tell the shape of `{}`: give it, as in `x in R^n`", symbol.name());
                return Err(ElaborationError {
                    source_message: SourceMessage::ambiguous(message, others.claim.span),
                    given: None,
                });
            }
            None => {}
        }
    }
    if others.pending.len() > 0 {
        others.is_new(&standard.reading.problem);
    }
    Ok(Interpretations { standard: Interpretation { name: "", ..standard.reading }, others })
}

/// The variants of `reading`, an interpretation of `request`, in which one default with this `effect` is replaced.
pub fn override_defaults<'a>(
    terms: &'a TermArena<'a>,
    request: &Request<'_>,
    reading: &Interpretation<'a>,
    effect: Effect,
) -> impl Iterator<Item = Interpretation<'a>> {
    reading.choices.get_overrides(effect).into_iter().filter_map(move |choices| {
        let (claim, mut skipped) = (request.claim.to_tree(), Vec::new());
        read_standard(terms, request, &claim, &mut skipped, &mut |_, _| ()).ok()?;
        let alternative = run_passes(terms, request, &claim, &skipped, choices, &mut Attempt::of).ok()?.reading;
        terms.find_mismatch(alternative.problem.claim).is_none().then_some(alternative)
    })
}

struct Attempt<'a> {
    reading: Interpretation<'a>,
    /// The symbols of the claim whose shapes come only from their use.
    guessed: Vec<Term<'a>>,
}

impl<'a> Attempt<'a> {
    fn of(elaborator: Elaborator<'a, '_>, problem: Problem<'a>) -> Self {
        let guessed = elaborator.collect_guessed_shapes(problem.claim);
        let (name, assumptions) =
            (elaborator.choices.description(), elaborator.collect_assumptions(&problem, &guessed));
        let Elaborator { inlined, own_conditions, uninterpreted, choices, .. } = elaborator;
        Attempt {
            reading: Interpretation { problem, name, inlined, assumptions, own_conditions, uninterpreted, choices },
            guessed,
        }
    }
}

/// Takes the reader after its last pass, and what it read.
type Finalizer<'f, 'a, R> = &'f mut dyn FnMut(Elaborator<'a, '_>, Problem<'a>) -> R;

/// In [`Mode::Document`], notes the givens that can't be read, and goes on without them.
fn read_standard<'a, R>(
    terms: &'a TermArena<'a>,
    request: &Request<'_>,
    claim: &Tree,
    skipped: &mut Vec<usize>,
    finish: Finalizer<'_, 'a, R>,
) -> Result<R, ElaborationError> {
    loop {
        match run_passes(terms, request, claim, skipped, Disambiguation::default(), finish) {
            Err(ElaborationError { given: Some(number), .. }) if request.mode == Mode::Document => skipped.push(number),
            result => return result,
        }
    }
}

fn run_passes<'a, R>(
    terms: &'a TermArena<'a>,
    request: &Request<'_>,
    claim: &Tree,
    skipped: &[usize],
    mut choices: Disambiguation,
    finish: Finalizer<'_, 'a, R>,
) -> Result<R, ElaborationError> {
    let mut arranged = Vec::with_capacity(request.givens.len());
    for (number, given) in request.givens.iter().enumerate() {
        if !skipped.contains(&number) {
            given.error().map_or(Ok(()), |source_message| {
                Err(ElaborationError { source_message: source_message.clone(), given: Some(number) })
            })?;
            arranged.push((number, desugar::desugar(given, &mut Disambiguation::default())));
        }
    }
    claim.error().map_or(Ok(()), |source_message| {
        Err(ElaborationError { source_message: source_message.clone(), given: None })
    })?;
    let claim = desugar::desugar(claim, &mut choices);
    let (mut statements, mut claim) = (Vec::new(), &*claim);
    arranged.iter().for_each(|(number, given)| split_statement(given, Some(*number), &mut statements));
    // The claim's own conditions are givens too.
    while let (Kind::Qualified(_), [statement, condition], false) =
        (&claim.kind, &claim.parts[..], request.mode == Mode::Literal)
    {
        // `∀x` is not about the `x` of a given.
        let is_given = |variable: &&Tree| request.givens.iter().any(|given| queries::has_variable(given, variable));
        if claim.kind == Kind::Qualified(Qualifier::For)
            && request.mode == Mode::Strict
            && queries::collect_introduced(condition).iter().any(is_given)
        {
            break;
        }
        if queries::any(condition, &|node| matches!(node.kind, Kind::Chain | Kind::Property(_))) {
            split_statement(condition, None, &mut statements);
        }
        claim = statement;
    }
    let trees: Vec<&Tree> = statements.iter().map(|statement| statement.tree).collect();
    let usages = UsageTable::new(&trees, claim, request.wrt);
    let mut known = InferenceContext::default();
    for _ in 0..PASSES {
        let mut elaborator = Elaborator::new(terms, &usages, &mut known, &statements, request, claim, choices);
        match elaborator.elaborate_problem() {
            Err(Interrupt::Error(source_message)) if !elaborator.is_stale => {
                return Err(ElaborationError { source_message: *source_message, given: elaborator.source });
            }
            Ok(problem) if !elaborator.is_stale => return Ok(finish(elaborator, problem)),
            _ => choices = elaborator.choices,
        }
    }
    Err(ElaborationError {
        source_message: SourceMessage::ambiguous(
            "can't tell the shapes of the symbols: give them, as in `x in R^n`",
            claim.span,
        ),
        given: None,
    })
}

/// Whether `tree` names a distribution with its parameters, as `Normal(0, 1)` does.
pub fn is_distribution(tree: &Tree) -> bool {
    let is_known = |name: &str| name.len() > 1 && crate::term::distributions::find(name).is_some();
    matches!(queries::list_factors(tree), [head, group] if head.name().is_some_and(is_known) && queries::is_arguments(group))
}

fn split_statement<'t>(tree: &'t Tree, source: Option<usize>, statements: &mut Vec<Statement<'t>>) {
    match tree.kind {
        Kind::And | Kind::Qualified(Qualifier::Where) => {
            tree.parts.iter().for_each(|part| split_statement(part, source, statements))
        }
        queries::ROUND if tree.parts.len() == 1 => split_statement(&tree.parts[0], source, statements),
        _ => statements.push(Statement { tree, source }),
    }
}

/// A rule as it is written, with no conventions, quantifiers or inlining.
#[derive(Clone, Debug)]
pub struct Literal<'a> {
    /// What the givens say, in order. A declaration of a shape says nothing.
    #[allow(dead_code, reason = "build.rs reads it")]
    pub conditions: Vec<Term<'a>>,
    pub claim: Term<'a>,
}

/// Reads a rule. Every single letter directly before a bracket is a function.
pub fn elaborate_literal<'a>(
    terms: &'a TermArena<'a>,
    givens: &[&str],
    formula: &str,
) -> Result<Literal<'a>, ElaborationError> {
    let trees: Vec<Tree> = givens.iter().map(|given| syntax::parse_statement(given)).collect();
    let (givens, claim) = (&trees.iter().collect::<Vec<_>>(), &syntax::parse_statement(formula));
    let request = Request { givens, claim: Claim::Whole(claim), wrt: &[], mode: Mode::Literal };
    let problem = run_passes(terms, &request, claim, &[], Disambiguation::default(), &mut |_, problem| problem)?;
    let said = |number| {
        let facts: Vec<_> =
            problem.facts.iter().filter(|fact| fact.source == Some(number)).map(|fact| fact.proposition).collect();
        (!facts.is_empty()).then(|| terms.make(Op::And, &facts))
    };
    Ok(Literal { conditions: (0..givens.len()).filter_map(said).collect(), claim: problem.claim })
}
