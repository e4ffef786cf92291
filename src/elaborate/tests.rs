//! In the tables, a formula's givens follow it after `;;`.

use super::*;
use crate::{print, syntax};

fn with_meaning<T>(
    text: &str,
    look: impl for<'a, 't> FnOnce(Result<Interpretations<'a, 't>, ElaborationError>) -> T,
) -> T {
    let trees: Vec<Tree> = text.split(";;").map(syntax::parse_statement).collect();
    let givens: Vec<&Tree> = trees[1..].iter().collect();
    let request = Request { givens: &givens, claim: Claim::Whole(&trees[0]), wrt: &[], mode: Mode::Strict };
    TermArena::scope(|terms| look(elaborate(terms, &request)))
}

/// For each reading of an equation, whether its two sides are one term.
fn list_agreements(text: &str) -> Vec<bool> {
    with_meaning(text, |meaning| {
        let meaning = meaning.unwrap_or_else(|error| panic!("{text}: {}", error.source_message.message));
        let claims = [meaning.standard].into_iter().chain(meaning.others).map(|reading| reading.problem.claim);
        claims.map(|claim| claim.op() == Op::Eq && claim.domain() == claim.body()).collect()
    })
}

fn assert_none_fail(table: &str, passes: impl Fn(&str) -> bool) {
    let failed: Vec<&str> = table.lines().map(str::trim).filter(|line| !line.is_empty() && !passes(line)).collect();
    assert!(failed.is_empty(), "{failed:#?}");
}

#[test]
fn the_standard_reading_is_the_one_spelled_out() {
    let table = r"
        p(1 - p) = p * (1 - p)
        log 2 pi s = log(2 pi s)
        log a log b = log(a) * log(b)
        log \frac{1}{Z} exp(x) = log(\frac{1}{Z} * exp(x))
        sin^2 x = (sin(x))^2
        a/2b = a/(2 b)
        sum_{i=1}^n a_i + b_i = sum_{k=1}^n (a_k + b_k)
        sum_{\mathbf{i}=1}^n a_i = sum_{k=1}^n a_k
        prod_{i=1}^n a_i / prod_{i=1}^n b_i = (prod_{i=1}^n a_i) / (prod_{i=1}^n b_i)
        prod_{i=1}^n p(x_i | t) p(t) = (prod_{i=1}^n p(x_i | t)) * p(t)
        max_{a'} Q(a', s) - Q(a, s) = (max_{a'} Q(a', s)) - Q(a, s)
        x_1 + ... + x_n = sum_{i=1}^n x_i
        2 + 4 + ... + 2n = sum_{i=1}^n 2i
        1 + x + x^2 + ... = sum_{i=0}^infinity x^i
        \underbrace{a \cdots a}_{n \text{ times}} = a^n
        \begin{pmatrix} a_1 & \cdots & 0 \\ \vdots & \ddots & \vdots \\ 0 & \cdots & a_n \end{pmatrix} = diag(a_1, ..., a_n)
        |A| = det(A) ;; A in R^{n x n}
        a_{ij} = A_{i,j} ;; A in R^{n x n}
        Z (Z' Z)^{-1} Z' = Z (Z^T Z)^{-1} Z^T ;; Z in R^{n x k}
        x^{(i)T} w = (x^{(i)})^T w
        \mathbf{a} \cdot \mathbf{b} = \mathbf{a}^T \mathbf{b}
        E(X - m)^2 = E[(X - m)^2]
        p_\theta(x) = p(x | \theta)
        V(X) = Var(X) ;; X ~ Poisson(r)
        y' = dy/dx ;; y = x^3
        |w| = |w|_1
        →x^T →w = \vec{x}^T \vec{w}
        sum_{i=1}^n a = sum_{i=1}^n i ;; a = i
        sum_{x in S} x = sum_{x in {1, 2}} x ;; S = {1, 2}
        f^{(2)}(x) = f''(x) ;; f(x) = x^3
        sum_{(x_i, y_i) in D} x_i y_i = sum_{i in D} x_i y_i";
    assert_none_fail(table, |line| list_agreements(line)[0]);
}

#[test]
fn ambiguous_notation_has_its_other_reading_too() {
    let table = r"
        log a b = log(a) * b
        a/2 b = a/(2 b)
        log a b + log c d = log(a) * b + log(c d)
        log a b + c/2 d = log(a) * b + c/(2 d)
        prod_{i=1}^n (1 + x_i) c = (prod_{i=1}^n (1 + x_i)) * c
        sum_{i=1}^n -x_i - c = sum_{i=1}^n (-x_i - c)";
    assert_none_fail(
        table,
        |line| matches!(&list_agreements(line)[..], [false, others @ ..] if others.contains(&true)),
    );
}

#[test]
fn no_reading_hides_a_common_slip() {
    let table = r"
        sum_{i=1}^n x_i - c = sum_{i=1}^n (x_i - c)
        prod_{i=1}^n x_i c = (prod_{i=1}^n x_i) * c
        E[X - m]^2 = E[(X - m)^2]
        d/dx x^2 + x = d/dx (x^2 + x)
        1 + 3 + ... + (2n - 1) = 1 + sum_{k=3}^{2n-1} k";
    assert_none_fail(table, |line| !list_agreements(line).contains(&true));
}

#[test]
fn givens_are_as_general_as_they_are_meant() {
    let table = r"
        f(2) = 4 ;; f(x) = x^2 ==> f(x) = x^2 for all x
        sum_{i=1}^n x_i > 0 ;; x_i > 0 ==> x_i > 0 for all i
        sum_{i=1}^n x_i > 0 ==> n >= 1
        p(w) > 0 ;; w ~ Normal(0, s^2) ==> s > 0
        p(w | D) > 0 ;; w in R^d ;; w_j ~ Laplace(0, b) ==> p(w) = prod_{j=1}^d
        p(x_t | x_{t-1}, x_0) > 0 ==> 0 != t";
    assert_none_fail(table, |line| {
        let (text, fact) = line.split_once(" ==> ").unwrap();
        with_meaning(text, |meaning| {
            meaning.unwrap().standard.problem.facts.iter().any(|said| print::plain(said.proposition).starts_with(fact))
        })
    });
}

#[test]
fn what_is_not_understood_is_named() {
    let table = r"
        |e^{i t}| = 1 ==> complex
        O(n) + O(1) = O(n) ==> order of magnitude
        \mathrm{d}y = 2 \mathrm{d}x ==> differential
        int delta(x - a) x dx = a ==> Dirac
        1 + 5 + 7 + ... = s ==> dots
        x^T y + x = y ==> shape
        7 mod 2 = 1 ==> mod
        sum_{x in S} 1 > 0 ;; S = \emptyset ==> empty
        d/dphi E_phi[X] = 0 ==> subscript";
    assert_none_fail(table, |line| {
        let (text, words) = line.split_once(" ==> ").unwrap();
        with_meaning(text, |meaning| meaning.is_err_and(|error| error.source_message.message.contains(words)))
    });
}

#[test]
fn a_quantifier_binds_afresh_what_a_given_mentions() {
    let head = |text| with_meaning(text, |meaning| meaning.unwrap().standard.problem.claim.op());
    assert_eq!(head("forall x: x > 0 ;; x > 1"), Op::ForAll);
    assert_eq!(head("forall x: x > y ;; y > 1"), Op::Gt);
}

#[test]
fn many_terms_and_givens_are_read() {
    let terms: Vec<String> = (1..=200).map(|n| format!("u_{{{n}}}^T v")).collect();
    let givens: String = (1..=1000).map(|n| format!(";; f_{{{n}}}(x) = x + {n}")).collect();
    let facts =
        with_meaning(&(terms.join(" + ") + " = 0" + &givens), |meaning| meaning.unwrap().standard.problem.facts.len());
    assert!(facts >= 1000);
}
