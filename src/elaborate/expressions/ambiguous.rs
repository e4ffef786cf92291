//! Notation whose usual reading the rest of the step puts in doubt. The step is left unread, with advice.

use super::shape_inference::{base_of, get_owner};
use crate::conventions::Convention;
use crate::elaborate::elaborator::Elaborator;
use crate::syntax::queries::{self, plain_letter};
use crate::syntax::{Kind, Tree};
use crate::term::{Op, Role, Term};

impl<'a> Elaborator<'a, '_> {
    /// `TP` beside a `T` and a `P`.
    pub fn check_acronym(&mut self, word: &str, at: &Tree) {
        let is_value = |letter: &str| queries::is_capital(letter) && self.usages.get_letter_usage(letter).value;
        if let Some((a, b)) = word.split_at_checked(1)
            && b.len() == 1
            && a != b
            && is_value(a)
            && is_value(b)
        {
            self.defer_ambiguity(format!("`{word}` may be a name or a product: write `{a} {b}` for the product"), at);
        }
    }

    /// For a `head` that is read as a factor of the bracket after it, although it is more often a function.
    pub fn check_factor(&mut self, head: &Tree, group: &Tree) {
        let is_function = |base: &str| Convention::LikelyFunction.contains(plain_letter(base));
        if head.name().is_some_and(|name| name.starts_with("\\mathcal")) && !self.is_literal() {
            self.uninterpreted.get_or_insert("a calligraphic operator");
        }
        let is_inverse = head.kind == Kind::Sup
            && queries::strip_minus(&head.parts[1]).is_some_and(|one| queries::is_number(one, "1"));
        let head = if is_inverse { &head.parts[0] } else { head };
        let Some(name) = self.usages.name(head).filter(|name| is_function(name.base)) else { return };
        let (usage, text) = (self.usages.get_usage(name.stem()), name.get_spelling(&name.subscripts()));
        let is_declared = usage.restricted || usage.definition.is_some() && !usage.defines_call;
        let is_spread = Convention::StandardDeviation.contains(plain_letter(name.base))
            && Convention::Mean.get_names().iter().any(|mean| self.usages.get_letter_usage(mean).count > 0);
        let is_number = usage.scalar
            || usage.bound
            || usage.argument
            || usage.value && (name.sub.is_some() || head.span.end < group.span.start && usage.count > 2);
        if !(is_declared || is_spread || is_number || queries::mentions_name(group, name.base))
            && self.shape_of(&text, Role::Value, 0).is_none()
        {
            self.defer_ambiguity(
                format!("`{text}` may be a function or a factor here: define it, or give `{text} in R`"),
                head,
            );
        }
    }

    /// In `d(x^2) = 2 x dx`, every `d` is attached to what follows it, and none is a factor.
    pub fn check_differentials(&mut self) {
        let (mut differential_count, mut has_bracket, mut has_letter) = (0, false, false);
        self.claim.walk(&mut |node| {
            let factors = if node.kind == Kind::Product { &node.parts[..] } else { &[] };
            for [mark, operand] in factors.array_windows() {
                if queries::is_named(mark, "d") && mark.span.end == operand.span.start {
                    differential_count += 1;
                    has_bracket |= operand.kind == queries::ROUND;
                    has_letter |= operand.kind != queries::ROUND && factors.first() != Some(mark);
                }
            }
        });
        let usage = self.usages.get_letter_usage("d");
        if usage.value
            && !usage.restricted
            && usage.count == differential_count
            && differential_count > 1
            && (has_bracket || has_letter)
        {
            self.defer_ambiguity(
                "`d` may be a differential or a factor here: write a derivative, or give `d in R`".into(),
                self.claim,
            );
        }
    }

    /// `|2πΣ|` is a determinant, out of which a factor comes with a power.
    pub fn check_absolute(&mut self, inner: Term<'a>, at: &Tree) {
        let is_matrix = |symbol: &Term<'a>| {
            let name = base_of(symbol.name());
            (Convention::CovarianceMatrix.contains(name) || queries::is_bold(name) && queries::is_capital(name))
                && self.can_have_shape(*symbol)
        };
        let factors = if inner.op() == Op::Mul { inner.args() } else { &[] };
        if let Some(symbol) = factors.iter().filter_map(|&factor| get_owner(factor)).find(is_matrix) {
            let name = symbol.name();
            self.defer_ambiguity(
                format!("can't tell the shape of `{name}`: give it, as in `{name} in R^{{n x n}}`"),
                at,
            );
        }
    }
}
