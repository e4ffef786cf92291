//! The positions where notation has more readings than one, and the order in which the others are tried.

use crate::syntax::Tree;
use smallvec::SmallVec;

/// The most readings that are tried after the standard one.
const MAX_ALTERNATIVES: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum AmbiguityKind {
    OperandReach,
    PowerOfCall,
    SumReach,
    ProductReach,
    DerivativeReach,
    DerivativeOfValue,
    Denominator,
    JacobianLayout,
    UnitVector,
    DesignRows,
    OnlyNoise,
    Variable,
    MixedNumber,
    RootOrder,
    /// Only where the shapes call for it.
    GradientLayout,
    ArraysByFont,
    UndeclaredRandom,
    ScalarSides,
    SharedParameter,
}

/// What an alternative interpretation may do to a verdict.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// It is another parse. The step holds if it holds under any parse.
    Accepts,
    /// It replaces a default. A proof does not count if the step is false under it.
    BlocksProof,
    /// It replaces a default. A counterexample does not count if the step holds under it.
    BlocksRefutation,
}

impl AmbiguityKind {
    fn get_effect(self) -> Option<Effect> {
        match self {
            AmbiguityKind::GradientLayout => None,
            AmbiguityKind::ArraysByFont | AmbiguityKind::UndeclaredRandom => Some(Effect::BlocksProof),
            AmbiguityKind::ScalarSides | AmbiguityKind::SharedParameter => Some(Effect::BlocksRefutation),
            _ => Some(Effect::Accepts),
        }
    }

    fn description(self) -> &'static str {
        match self {
            AmbiguityKind::OperandReach => "the function or derivative covers another stretch of the product after it",
            AmbiguityKind::PowerOfCall => "the power is taken on the other side of the logarithm or mean",
            AmbiguityKind::SumReach => "the sum ends at another term",
            AmbiguityKind::ProductReach => "the product ends at another factor",
            AmbiguityKind::DerivativeReach => "the derivative covers the whole sum after it",
            AmbiguityKind::DerivativeOfValue => "the value at a fixed point is a constant",
            AmbiguityKind::Denominator => "the denominator ends at another factor",
            AmbiguityKind::JacobianLayout | AmbiguityKind::GradientLayout => "derivatives are in the other layout",
            AmbiguityKind::OnlyNoise => "only the noise is random",
            AmbiguityKind::Variable => "the constant is free of x",
            AmbiguityKind::MixedNumber => "a whole number before a fraction is added to it",
            AmbiguityKind::RootOrder => "the two roots are in the other order",
            AmbiguityKind::ArraysByFont => "the symbols that look like matrices and vectors are such",
            AmbiguityKind::UndeclaredRandom => "every undeclared symbol inside an expectation or a variance is random",
            AmbiguityKind::ScalarSides => "the outer factors are vectors, so that both sides are scalars",
            AmbiguityKind::SharedParameter => "the densities without a subscript have the same parameter",
            AmbiguityKind::UnitVector => "e_i is the i-th unit vector",
            AmbiguityKind::DesignRows => "x_i is the i-th row of X",
        }
    }
}

/// Takes an option other than the first, at one position or wherever there is such a choice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Override {
    option: usize,
    choice: AmbiguityKind,
    location: Option<usize>,
}

/// One reading: what it flips, and every flip that the formula turned out to allow.
#[derive(Clone, Debug, Default)]
pub struct Disambiguation {
    flips: SmallVec<Override, 2>,
    offered: Vec<Override>,
}

impl Disambiguation {
    pub fn with_override(choice: AmbiguityKind) -> Disambiguation {
        Disambiguation::of(&[Override { option: 1, choice, location: None }])
    }

    fn of(flips: &[Override]) -> Disambiguation {
        Disambiguation { flips: flips.into(), offered: Vec::new() }
    }

    /// Whether to take the second reading, which is then taken throughout.
    pub fn select_alternative(&mut self, choice: AmbiguityKind) -> bool {
        self.pick_at(choice, None, &[false, true])
    }

    /// One of the options, of which the first is standard. One that repeats an earlier one is no other reading.
    pub fn choose_alternative<T: Copy + PartialEq>(&mut self, choice: AmbiguityKind, at: &Tree, options: &[T]) -> T {
        self.pick_at(choice, Some(at.span.start), options)
    }

    fn pick_at<T: Copy + PartialEq>(&mut self, choice: AmbiguityKind, location: Option<usize>, options: &[T]) -> T {
        for option in (1..options.len()).filter(|&option| options[option] != options[0]) {
            let flip = Override { option, choice, location };
            if self.offered.len() < 4 * MAX_ALTERNATIVES && !self.offered.contains(&flip) {
                self.offered.push(flip);
            }
        }
        let flip = self
            .flips
            .iter()
            .find(|flip| flip.choice == choice && (flip.location.is_none() || flip.location == location));
        *flip.and_then(|flip| options.get(flip.option)).unwrap_or(&options[0])
    }

    pub fn is_offered(&self, choice: AmbiguityKind) -> bool {
        self.offered.iter().any(|flip| flip.choice == choice)
    }

    /// Whether every choice that was offered here was offered in one of `parts` too.
    pub fn is_covered_by(&self, parts: &[Disambiguation]) -> bool {
        let mut parses =
            self.offered.iter().filter(|flip| flip.choice.get_effect().is_none_or(|effect| effect == Effect::Accepts));
        parses.all(|flip| parts.iter().any(|part| part.is_offered(flip.choice)))
    }

    /// This interpretation with one more override, for each offered ambiguity that has this `effect`.
    pub fn get_overrides(&self, effect: Effect) -> Vec<Disambiguation> {
        let offered = self.offered.iter().filter(|flip| flip.choice.get_effect() == Some(effect));
        offered.map(|&flip| Disambiguation::of(&[&[flip], &self.flips[..]].concat())).collect()
    }

    /// The other readings: one choice changed throughout, then at one position, then two choices together.
    pub fn list_alternatives(&self) -> Vec<Disambiguation> {
        let offered = || self.offered.iter().copied().filter(|flip| flip.choice.get_effect() == Some(Effect::Accepts));
        let mut throughout: Vec<Override> = offered().map(|flip| Override { location: None, ..flip }).collect();
        throughout.sort();
        throughout.dedup();
        let local = offered()
            .filter(|flip| offered().any(|other| other.choice == flip.choice && other.location != flip.location));
        let pairs = throughout.iter().flat_map(|&first| {
            throughout
                .iter()
                .filter(move |second| first.choice < second.choice)
                .map(move |&second| Disambiguation::of(&[first, second]))
        });
        throughout
            .iter()
            .copied()
            .chain(local)
            .map(|flip| Disambiguation::of(&[flip]))
            .chain(pairs)
            .take(MAX_ALTERNATIVES)
            .collect()
    }

    /// A few words that tell this reading from the standard one.
    pub fn description(&self) -> &'static str {
        match self.flips[..] {
            [] => "",
            [only] => only.choice.description(),
            [first, ..] if first.choice.get_effect() != Some(Effect::Accepts) => first.choice.description(),
            _ => "two parts of the notation have their second reading",
        }
    }
}
