//! The command line.

use clap::{Args, Parser, Subcommand, ValueEnum, ValueHint};
use encoding_rs::Encoding;
use std::num::NonZeroUsize;
use std::path::PathBuf;

#[derive(Parser)]
#[command(
    name = "derivcheck",
    version,
    about,
    after_help = r"Examples:
  derivcheck check notes/
  derivcheck claim 'log(a b) = log a + log b'
  derivcheck derive --prior 'w_j ~ Laplace(0, b)'

Exit codes:
  0  nothing is wrong
  1  a step is refuted, a snapshot differs, a strict check has an unproved step, or no closed form is found
  2  the call is wrong or a file can't be read"
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Check every step in .deriv, Markdown, LaTeX, reStructuredText and notebook files
    #[command(after_help = r"Examples:
  derivcheck check notes/
  derivcheck check paper.tex --given '\sigma > 0' --explain
  derivcheck check book/ --format html > report.html
  derivcheck check book/ --fix
  derivcheck check book/ --baseline baseline.toml --update-baseline
  cat post.md | derivcheck check -")]
    Check(Check),
    /// Check one step, and print its proof or its counterexample
    #[command(after_help = r"Examples:
  derivcheck claim '\sqrt{x^2} = x'
  derivcheck claim '\sqrt{x^2} = x' --given 'x > 0'
  derivcheck claim 'exp(-(w - m)^2) propto exp(2 m w - w^2)' --wrt w")]
    Claim(Claim),
    /// Check one JSON claim, or grade one answer, a line from standard input, and write one JSON result a line
    #[command(after_help = r#"Examples:
  echo '{"id": 1, "given": ["x > 0"], "claim": "sqrt(x^2) = x"}' | derivcheck batch
  echo '{"reference": "1/3", "answer": "p = 0.333"}' | derivcheck batch"#)]
    Batch(Jobs),
    /// Write the derivation from a model to loss + lambda * penalty, to its estimate or to its posterior
    #[command(after_help = r"Examples:
  derivcheck derive --prior 'w_j ~ Normal(0, sigma^2)'
  derivcheck derive --prior 'p(w_j) propto exp(-a |w_j| - c w_j^2)' --format latex
  derivcheck derive --prior 'w_j ~ Laplace(0, b)' --likelihood 'y_i ~ Normal(w^T x_i, s^2)' \
      --loss 'sum_{i=1}^n (y_i - w^T x_i)^2'
  derivcheck derive --goal estimate --likelihood 'x_i ~ Poisson(lambda)'
  derivcheck derive --goal posterior --prior 'theta ~ Beta(a, b)' --likelihood 'k ~ Binomial(n, theta)'")]
    Derive(Derive),
    /// Compute a derivative, sum, integral, moment or optimum, or solve an equation, with the proof
    #[command(after_help = r"Examples:
  derivcheck solve '\nabla_w \|y - X w\|^2'
  derivcheck solve 'KL(Normal(a, s^2) || Normal(b, t^2))' --format latex
  derivcheck solve 'argmax_{theta in (0, 1)} k log theta + (n - k) log(1 - theta)'
  derivcheck solve 'a x + b = c' --for x")]
    Solve(Solve),
    /// Compare each file's result with the snapshot beside it
    #[command(after_help = "Examples:
  derivcheck test book/ --update    record today's verdicts
  derivcheck test book/             fail only on what has changed since")]
    Test(Test),
    /// Print what the code of a finding means, with an example
    #[command(after_help = "Examples:\n  derivcheck explain\n  derivcheck explain suspect-step")]
    Explain {
        /// Without it, all codes are listed
        code: Option<String>,
    },
    /// Print which step rests on which
    #[command(after_help = "Example:\n  derivcheck graph ridge.deriv | dot -Tsvg > ridge.svg")]
    Graph(Graph),
    /// Print the rule set: statements, conditions and descriptions
    #[command(after_help = "Examples:\n  derivcheck rules log-product\n  derivcheck rules trace")]
    Rules {
        /// A rule, a chapter, or a word to search for
        name: Option<String>,
    },
    /// Run the language server on standard input and output
    Lsp {
        /// Accepted for editors that pass it: there is no other transport
        #[arg(long, hide = true)]
        stdio: bool,
    },
    /// Print a completion script for a shell
    #[command(after_help = "Examples:
  derivcheck completions bash > ~/.local/share/bash-completion/completions/derivcheck
  derivcheck completions fish > ~/.config/fish/completions/derivcheck.fish")]
    Completions { shell: clap_complete::Shell },
}

#[derive(Args, Default)]
pub struct Jobs {
    /// How many threads to use [default: one for each core]
    #[arg(short, long, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
}

#[derive(Args, Clone, Default)]
pub struct Givens {
    /// A fact to take as true, such as 'sigma > 0' or 'w in R^d' (repeatable)
    #[arg(long, value_name = "FACT", allow_hyphen_values = true)]
    pub given: Vec<String>,
}

#[derive(Args, Clone, Default)]
pub struct Decoding {
    /// The encoding of the files, such as latin1 or gbk [default: that in derivcheck.toml, or else utf-8]
    #[arg(long, value_name = "LABEL", value_parser = crate::document::parse_encoding)]
    pub encoding: Option<&'static Encoding>,
}

/// Which files to work on, and how.
#[derive(Args, Default)]
pub struct Files {
    /// Files or directories; for `check`, - is standard input
    #[arg(required = true, value_name = "PATH", value_hint = ValueHint::AnyPath)]
    pub paths: Vec<PathBuf>,
    #[command(flatten)]
    pub givens: Givens,
    /// Skip a file that derivcheck.toml excludes even if it is named outright
    #[arg(long)]
    pub force_exclude: bool,
    #[command(flatten)]
    pub decoding: Decoding,
    #[command(flatten)]
    pub jobs: Jobs,
}

#[derive(Args)]
pub struct Check {
    /// What to write
    #[arg(long, value_enum, default_value_t)]
    pub format: CheckFormat,
    /// Fail unless every step is proved or assumed, as .deriv files always do
    #[arg(long)]
    pub strict: bool,
    /// Show every step, with the proof of each proved one
    #[arg(long)]
    pub explain: bool,
    /// Show every error, warning and note, however many there are
    #[arg(short, long)]
    pub verbose: bool,
    /// Apply the safe fixes in place, and report what is left
    #[arg(long)]
    pub fix: bool,
    /// Print the safe fixes as a unified diff, and change nothing
    #[arg(long, conflicts_with_all = ["fix", "format", "explain", "update_baseline"])]
    pub diff: bool,
    /// Report only the findings that this file does not record
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub baseline: Option<PathBuf>,
    /// Record the current errors and warnings in the baseline
    #[arg(long, requires = "baseline")]
    pub update_baseline: bool,
    /// The name under which to check standard input; its extension gives the format
    #[arg(long, value_name = "NAME", default_value = "stdin.md")]
    pub stdin_name: PathBuf,
    #[command(flatten)]
    pub files: Files,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum CheckFormat {
    #[default]
    Text,
    Json,
    Sarif,
    Github,
    Html,
}

#[derive(Args)]
pub struct Claim {
    /// The step, in plain text, Unicode or LaTeX
    #[arg(allow_hyphen_values = true)]
    pub claim: String,
    #[command(flatten)]
    pub givens: Givens,
    /// The variable that 'propto' and '+ C' speak of (repeatable)
    #[arg(long, value_name = "SYMBOL")]
    pub wrt: Vec<String>,
    /// What to write
    #[arg(long, value_enum, default_value_t)]
    pub format: ClaimFormat,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum ClaimFormat {
    #[default]
    Text,
    Json,
    Latex,
    Markdown,
    Coq,
}

#[derive(Args)]
pub struct Derive {
    /// A parameter's distribution, as in 'w_j ~ Laplace(0, b)', or its density (repeatable)
    #[arg(long, required_unless_present = "goal", value_name = "DISTRIBUTION", allow_hyphen_values = true)]
    pub prior: Vec<String>,
    /// Where the derivation ends
    #[arg(long, value_enum, default_value_t)]
    pub goal: Goal,
    /// A parameter to estimate by maximum likelihood (repeatable) [default: inferred from the likelihood]
    #[arg(long = "for", value_name = "SYMBOL")]
    pub parameters: Vec<String>,
    /// The distribution of the data, as in 'y_i ~ Normal(w^T x_i, s^2)' [default: left unspecified]
    #[arg(long, value_name = "DISTRIBUTION", allow_hyphen_values = true)]
    pub likelihood: Option<String>,
    /// The loss to end with, such as the sum or mean of squares; lambda is rescaled to match
    #[arg(long, value_name = "FORM", allow_hyphen_values = true)]
    pub loss: Option<String>,
    #[command(flatten)]
    pub givens: Givens,
    /// What to write
    #[arg(long, value_enum, default_value_t)]
    pub format: DeriveFormat,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum DeriveFormat {
    #[default]
    Text,
    Json,
    Latex,
    Markdown,
    Deriv,
    Coq,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum Goal {
    /// The objective loss + lambda * penalty
    #[default]
    Penalty,
    /// The MAP estimate in closed form or, without --prior, the maximum-likelihood estimate
    Estimate,
    /// The posterior as a named distribution
    Posterior,
}

#[derive(Args)]
pub struct Solve {
    /// The expression to compute or, with --for, the equation to solve
    #[arg(value_name = "EXPR", allow_hyphen_values = true)]
    pub expression: String,
    /// The unknown of the equation (repeat it for a system, whose equations are joined by `and`)
    #[arg(long = "for", value_name = "SYMBOL")]
    pub unknowns: Vec<String>,
    #[command(flatten)]
    pub givens: Givens,
    /// What to write
    #[arg(long, value_enum, default_value_t)]
    pub format: SolveFormat,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum SolveFormat {
    #[default]
    Text,
    Json,
    Latex,
    Markdown,
    Deriv,
}

#[derive(Args)]
pub struct Test {
    /// Write the snapshots that are missing or differ
    #[arg(long)]
    pub update: bool,
    #[command(flatten)]
    pub files: Files,
}

#[derive(Args)]
pub struct Graph {
    /// A .deriv file or a document
    #[arg(value_hint = ValueHint::FilePath)]
    pub file: PathBuf,
    /// What to write
    #[arg(long, value_enum, default_value_t)]
    pub format: GraphFormat,
    #[command(flatten)]
    pub decoding: Decoding,
    #[command(flatten)]
    pub givens: Givens,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum GraphFormat {
    #[default]
    Dot,
    Mermaid,
}
