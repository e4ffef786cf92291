//! Compares the structure of an answer with that of its reference, down to pairs of values.

use super::form::{Content, Form};
use super::{Grade, GradeError, GradeStatus, Grader};
use crate::syntax::{Bracket, Kind, Relation, Tree, queries};

/// Matching the members of two sets takes the square of their number.
const MAX_SET_SIZE: usize = 32;

type GradeResult = Result<Grade, GradeError>;

fn reject(reason: impl Into<String>) -> GradeResult {
    Ok(Grade::new(GradeStatus::Wrong, reason))
}

fn reject_count(noun: &str, expected: &[Form], actual: &[Form]) -> GradeResult {
    reject(format!("its {noun} count is {}, and that of the reference is {}", actual.len(), expected.len()))
}

/// The grade of a whole from those of its parts.
fn select_worst(grades: impl IntoIterator<Item = GradeResult>) -> GradeResult {
    let mut worst = Grade::new(GradeStatus::Equivalent, super::value::EQUIVALENT);
    for grade in grades {
        worst = std::cmp::max_by_key(grade?, worst, |grade| grade.status);
    }
    Ok(worst)
}

/// Whether two labels are different variables. `\hat{p}` and `p`, or `f'(x)` and `dy/dx`, may name one quantity.
fn labels_conflict(reference: &Form, answer: &Form) -> bool {
    let (Some(first), Some(second)) = (&reference.label, &answer.label) else { return false };
    match (&first.kind, &second.kind) {
        (Kind::Letter(first), Kind::Letter(second)) => queries::plain_letter(first) != queries::plain_letter(second),
        (Kind::Sub, Kind::Sub) => first != second,
        _ => false,
    }
}

/// Whether each member assigns a different variable, as in `x = 1, y = 2`.
fn is_assignment_list(members: &[Form]) -> bool {
    members.len() > 1 && members.iter().all(|member| member.label.is_some()) && members[0].label != members[1].label
}

impl Grader<'_> {
    pub(super) fn compare_forms(&self, reference: &Form, answer: &Form) -> GradeResult {
        let is_equation = |form: &Form| matches!(queries::single_link(&form.tree), Some((left, Relation::Equal, _)) if !left.is_missing());
        let is_implicit = |form: &Form| {
            !form.intermediate_sides.is_empty()
                && queries::any(&form.intermediate_sides[0], &|node| matches!(node.kind, Kind::Letter(_)))
        };
        let has_conflict = labels_conflict(reference, answer);
        if is_equation(reference)
            && is_equation(answer)
            && (has_conflict || is_implicit(reference) || is_implicit(answer))
        {
            return self.compare_statements(&reference.tree, &answer.tree);
        }
        if let (true, Some(expected), Some(actual)) = (has_conflict, &reference.label, &answer.label) {
            return reject(format!("it gives `{}`, not `{}`", queries::to_latex(actual), queries::to_latex(expected)));
        }
        if is_equation(reference) && is_implicit(reference) {
            return reject("the reference is an equation, and the answer is not");
        }
        let grade = self.compare_contents(reference, answer)?;
        if !grade.is_correct() {
            return Ok(grade);
        }
        // `2 x = 4` and `x = 3 = 4` do not answer 4. After a label, a side may have the question's symbols.
        let options = super::GradeOptions { evaluated: false, ..*self.options };
        for side in &answer.intermediate_sides {
            let earlier = Grader { options: &options, ..*self }.compare_contents(reference, &Form::new(side))?;
            if !(earlier.is_correct() || earlier.status == GradeStatus::UnknownSymbol && answer.label.is_some()) {
                let source = self.text.get(side.span.range()).unwrap_or_default();
                return Ok(Grade { reason: format!("in the side `{source}`: {}", earlier.reason), ..earlier });
            }
        }
        Ok(grade)
    }

    fn compare_contents(&self, reference: &Form, answer: &Form) -> GradeResult {
        match (&reference.content, &answer.content) {
            (Content::Value(expected), Content::Value(actual)) => {
                self.compare_values(expected, actual, reference.is_approximate)
            }
            (Content::Statement, _) | (_, Content::Statement) => self.compare_statements(&reference.tree, &answer.tree),
            (Content::Set(expected), Content::Sequence { items, .. }) if is_assignment_list(expected) => {
                self.compare_items(expected, items)
            }
            (Content::Set(expected), Content::Set(actual))
                if is_assignment_list(expected) && actual.iter().any(|member| member.label.is_none()) =>
            {
                self.compare_items(expected, actual)
            }
            (
                Content::Sequence { items, brackets: None | Some((Bracket::Round, Bracket::Round)), column_count: 1 },
                Content::Set(actual),
            ) if is_assignment_list(actual)
                && actual.is_sorted_by_key(|member| member.label.as_ref().map(queries::to_latex)) =>
            {
                self.compare_items(items, actual)
            }
            (Content::Set(expected), Content::Set(actual)) => self.compare_sets(expected, actual),
            (Content::Set(expected), _) => self.compare_sets(expected, &[strip_intermediate_sides(answer)]),
            (_, Content::Set(actual)) => self.compare_sets(&[strip_intermediate_sides(reference)], actual),
            (
                Content::Sequence { items: expected, column_count: expected_count, brackets: expected_brackets },
                Content::Sequence { items: actual, column_count, brackets },
            ) => match (expected_brackets, brackets) {
                (Some(expected), Some(actual)) if expected != actual => {
                    reject("the ends of the interval differ in being open or closed")
                }
                (Some((open, close)), None) | (None, Some((open, close))) if open != close => {
                    reject("only one of the two is an interval")
                }
                _ if column_count != expected_count => {
                    reject(format!("its column count is {column_count}, and that of the reference is {expected_count}"))
                }
                _ => self.compare_items(expected, actual),
            },
            // A matrix may be written as a product or a multiple.
            _ => self.compare_values(get_last_side(&reference.tree), get_last_side(&answer.tree), false),
        }
    }

    fn compare_items(&self, expected: &[Form], actual: &[Form]) -> GradeResult {
        if expected.len() != actual.len() {
            return reject_count("item", expected, actual);
        }
        select_worst(expected.iter().zip(actual).enumerate().map(|(index, (expected, actual))| {
            let grade = self.compare_forms(expected, actual)?;
            Ok(Grade { reason: format!("in item {}: {}", index + 1, grade.reason), ..grade })
        }))
    }

    /// Pairs each member with a different one, so that neither a missing nor an extra value passes.
    fn compare_sets(&self, expected: &[Form], actual: &[Form]) -> GradeResult {
        if expected.len() != actual.len() {
            return reject_count("value", expected, actual);
        }
        if actual.len() > MAX_SET_SIZE {
            return Ok(Grade::new(GradeStatus::Undecided, format!("a list may have at most {MAX_SET_SIZE} values")));
        }
        let mut unmatched: Vec<&Form> = expected.iter().collect();
        select_worst(actual.iter().enumerate().map(|(index, member)| {
            let grades =
                unmatched.iter().map(|expected| self.compare_forms(expected, member)).collect::<Result<Vec<_>, _>>()?;
            let Some((position, grade)) = grades.into_iter().enumerate().min_by_key(|(_, grade)| grade.status) else {
                return reject("it has an extra value");
            };
            if grade.is_correct() {
                unmatched.remove(position);
            }
            Ok(match grade.status {
                GradeStatus::Wrong if actual.len() > 1 => {
                    Grade::new(grade.status, format!("value {} matches none of the reference", index + 1))
                }
                _ => grade,
            })
        }))
    }
}

fn strip_intermediate_sides(form: &Form) -> Form {
    Form { tree: get_last_side(&form.tree).clone(), intermediate_sides: Vec::new(), ..form.clone() }
}

/// The last side of a chain of equations, or else the whole tree.
fn get_last_side(tree: &Tree) -> &Tree {
    tree.links().last().filter(|link| !link.relation.is_order()).map_or(tree, |link| link.right)
}
