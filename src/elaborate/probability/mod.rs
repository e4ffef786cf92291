//! Densities, named distributions, draws, means and entropies.

mod densities;
mod information;
mod known_moments;
pub mod labels;
mod moments;
pub mod sampling_statements;
