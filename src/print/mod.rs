//! Terms as text: plain, Unicode or LaTeX. What is printed reads back as the same term.

mod arithmetic;
mod binders;
mod display;
mod display_order;
mod forms;
mod layout;
mod names;
mod probability;
#[cfg(test)]
mod round_trip;
#[cfg(test)]
mod tests;

use crate::term::{Shape, Term};
pub use arithmetic::is_negative;
pub use display::break_into_rows;
pub use display_order::{order_for_display, tidy_products};
use layout::Printer;
pub use names::name;

/// One of the three spellings that the parser reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// `||w||_2^2 / (2 sigma^2)`
    Plain,
    /// `‖w‖₂² / (2 σ²)`
    Unicode,
    /// `\frac{\|w\|_2^2}{2 \sigma^2}`
    Latex,
}

pub fn plain(term: Term<'_>) -> String {
    render_wrapped(term, Style::Plain, usize::MAX)
}

pub fn unicode(term: Term<'_>) -> String {
    render_wrapped(term, Style::Unicode, usize::MAX)
}

pub fn latex(term: Term<'_>) -> String {
    render_wrapped(term, Style::Latex, usize::MAX)
}

/// `term` in lines of about `width` columns. Later lines are indented, and start with an operator where they can.
pub fn render_wrapped(term: Term<'_>, style: Style, width: usize) -> String {
    let arena = pretty::Arena::new();
    Printer::new(&arena, style).format_term(term).render(width)
}

/// `term` on one line. If it and `model` are both optimisers, its variable is named as the model's is.
pub fn render_like(term: Term<'_>, model: Term<'_>, style: Style) -> String {
    let arena = pretty::Arena::new();
    let mut printer = Printer::new(&arena, style);
    printer.first_name = (term.op().is_optimiser() && model.op().is_optimiser()).then(|| model.domain().name().into());
    printer.format_term(term).to_single_line()
}

/// `scalar` or `n × d`.
pub fn shape(shape: Shape<'_>, style: Style) -> String {
    let Shape::Matrix(rows, columns) = shape else { return "scalar".into() };
    let arena = pretty::Arena::new();
    Printer::new(&arena, style).size(rows, columns).to_single_line()
}
