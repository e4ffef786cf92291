//! `grammar/conventions.table`: every default that depends on the spelling of a name.

use std::sync::LazyLock;

const SOURCE: &str = include_str!("../grammar/conventions.table");

/// A row of the table. The variants are in the order of the rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Convention {
    Index,
    Counter,
    Iteration,
    PowerBase,
    Time,
    SampleCount,
    MultipliedIndex,
    FreshSize,
    FreshIndex,
    DataSet,
    RealLine,
    Integers,
    NaturalNumbers,
    Constant,
    ConstantInDerivative,
    ConstantInExpectation,
    NonRandom,
    AdditiveConstant,
    Coefficient,
    DefaultVariable,
    IntegrationVariable,
    AveragedVariable,
    PrimeVariable,
    ModelParameter,
    Hyperparameter,
    LocationOrScale,
    Positive,
    Scale,
    Vector,
    Matrix,
    ScalarCapital,
    ScalarFactor,
    TransposedByPrime,
    CovarianceMatrix,
    SymmetricMatrix,
    DesignMatrix,
    Identity,
    Transpose,
    Frobenius,
    NormFamily,
    Function,
    DefinedFunction,
    LikelyFunction,
    ProductRuleFunction,
    RaisedFunction,
    AppliedFunction,
    PolicyArgument,
    Loss,
    Objective,
    ValueFunction,
    Statistic,
    Summary,
    AsymptoticOrder,
    Density,
    JointDensity,
    LikelyDensity,
    DefinedDensity,
    ConditionalDensity,
    PlainDensity,
    BayesianDensity,
    Distribution,
    SamplingDistribution,
    Probability,
    Complement,
    Operator,
    Moment,
    Expectation,
    PlainVariance,
    Entropy,
    MutualInformation,
    Divergence,
    Information,
    Random,
    RandomCapital,
    SampleValue,
    Noise,
    ErrorTerm,
    Lookalike,
    Reparametrised,
    StandardDeviation,
    Mean,
    BracketedFactor,
    ScalarValuedCapital,
    Target,
    CountCapital,
    Normaliser,
    MatrixEvidence,
    Weight,
    DensityFormula,
    AmbiguousDistribution,
    VariationalDensity,
    FixedParameter,
    IntegrationConstant,
    DensitySpelling,
    DataPoint,
    ClassIndex,
    Multiplier,
    PenaltyWeight,
    Eigenvector,
    TransformVariable,
    VectorLength,
    GroupCount,
    GroupSize,
    ColumnCount,
    RowCount,
    SampleSize,
    GroupIndex,
    PriorDensity,
    MatrixNotation,
    EntryIndex,
    EntropyQuestion,
}

/// Each row, with its name first.
static ROWS: LazyLock<Vec<Vec<&'static str>>> = LazyLock::new(|| {
    let lines = SOURCE.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    lines.map(|line| line.split_ascii_whitespace().collect()).collect()
});

impl Convention {
    pub fn get_names(self) -> &'static [&'static str] {
        ROWS.get(self as usize).map_or(&[], |row| &row[1..])
    }

    pub fn contains(self, name: &str) -> bool {
        self.get_names().contains(&name)
    }

    pub fn contains_some(self, name: Option<&str>) -> bool {
        name.is_some_and(|name| self.contains(name))
    }
}

#[test]
fn variants_are_in_the_order_of_the_rows() {
    let variants = include_str!("conventions.rs").lines().skip_while(|line| !line.starts_with("pub enum")).skip(1);
    let variants = variants.take_while(|line| *line != "}").map(|line| line.trim_matches([' ', ',']).to_lowercase());
    let rows = ROWS.iter().map(|row| row[0].replace('-', ""));
    assert_eq!(variants.collect::<Vec<_>>(), rows.collect::<Vec<_>>());
}
