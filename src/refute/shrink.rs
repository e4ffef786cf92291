//! Makes a counterexample small and round, and writes it out.

use super::Counterexample;
use super::eval::{Mode, Reading};
use super::model::SampleKind;
use super::number::{Interval, Value};
use super::search::Budget;
use super::trial::{Trial, Verdict};
use crate::term::{Op, Role, Term};

/// The steps that shrinking may take.
const SHRINK_BUDGET: i64 = 2500;
/// A point that takes more steps is rounded once, and only the second look checks that it still fails.
const MAX_SHRINK_STEPS: i64 = 1200;
/// The most symbols and members that are listed.
const MAX_SHOWN: usize = 40;

/// Numbers that are simpler than `x`, the simplest first.
fn list_simpler_numbers(x: f64, is_integer: bool) -> Vec<f64> {
    let power = libm::exp10(libm::log10(x.abs().max(1.0)).floor());
    let mut all = vec![1.0, 0.0, 2.0, -1.0, 3.0, (x / power).round() * power, x.round()];
    if !is_integer {
        all.extend([0.5, (x * 4.0).round() / 4.0]);
    }
    let own = all.iter().position(|&other| other == x).unwrap_or(all.len());
    (0..own).filter(|&k| !all[..k].contains(&all[k])).map(|k| all[k] + 0.0).collect()
}

struct Shrinker<'t, 'a, 'p> {
    trial: &'t mut Trial<'a, 'p>,
    mode: Mode,
    fuel: i64,
}

impl Shrinker<'_, '_, '_> {
    /// Keeps the changes if the claim still fails.
    fn try_changes(&mut self, changes: &[(usize, f64)]) -> bool {
        let trial = &mut *self.trial;
        if self.fuel <= 0 || !changes.iter().all(|&(cell, x)| trial.eval.assignment.cells[cell].allowed.admits_value(x))
        {
            return false;
        }
        let (before, solution) = (trial.eval.assignment.collect_values(), trial.solution.clone());
        let loose = solution.cells.iter().map(|&cell| (cell, before[cell].midpoint()));
        loose
            .chain(changes.iter().copied())
            .for_each(|(cell, x)| trial.eval.assignment.cells[cell].value = Interval::point(x));
        trial.reset_fuel();
        // Where two values of a random variable meet, a third is drawn, which is no simpler.
        let draws_more =
            |trial: &Trial| trial.eval.assignment.cells[before.len()..].iter().any(|cell| cell.owner.is_random());
        let fails = trial.solve_and_judge(self.mode) == Verdict::Fails && !draws_more(trial);
        self.fuel -= trial.get_spent_fuel() + 10;
        if !fails {
            trial.eval.assignment.restore_values(&before);
            trial.eval.assignment.forget_from(before.len());
            trial.solution = solution;
        }
        fails
    }

    fn free_cells(&mut self, integers: bool) -> Vec<(usize, f64)> {
        let (assignment, solved) = (&self.trial.eval.assignment, &self.trial.solution.cells);
        let cells = assignment.cells.iter().enumerate().filter(|(position, cell)| {
            cell.is_read && cell.allowed.is_integer == integers && !cell.allowed.is_choice && !solved.contains(position)
        });
        cells.map(|(position, cell)| (position, cell.value.midpoint())).collect()
    }

    fn shrink_each_cell(&mut self, integers: bool) {
        for (cell, x) in self.free_cells(integers) {
            if self.fuel <= 0 {
                return;
            }
            list_simpler_numbers(x, integers).into_iter().any(|simple| self.try_changes(&[(cell, simple)]));
        }
    }

    /// Each free real number, moved to the nearest multiple of `1 / grid` that is allowed and not zero.
    fn round_to_grid(&mut self, grid: f64) -> Vec<(usize, f64)> {
        let cells = self.free_cells(false);
        let round = |(cell, x): (usize, f64)| {
            let near = [(x * grid).round(), (x * grid).ceil(), (x * grid).floor()].map(|steps| steps / grid + 0.0);
            let fits =
                |&y: &f64| self.trial.eval.assignment.cells[cell].allowed.admits_value(y) && (y != 0.0 || x == 0.0);
            (cell, near.into_iter().chain([0.5, -0.5, 0.25]).find(fits).unwrap_or(x))
        };
        cells.into_iter().map(round).collect()
    }

    fn shrink_point(&mut self) {
        let cost = self.trial.get_spent_fuel();
        if cost > MAX_SHRINK_STEPS && self.trial.equations.is_empty() {
            let changes = self.round_to_grid(2.0);
            return changes
                .into_iter()
                .for_each(|(cell, x)| self.trial.eval.assignment.cells[cell].value = Interval::point(x));
        }
        if cost < 10 * MAX_SHRINK_STEPS {
            [1.0, 4.0].into_iter().any(|grid| {
                let changes = self.round_to_grid(grid);
                self.try_changes(&changes)
            });
            self.shrink_each_cell(true);
            self.shrink_each_cell(false);
        }
    }
}

/// The trial's point, at which the claim was just seen to fail. `None` if a second look does not agree.
pub fn build_counterexample(trial: &mut Trial<'_, '_>) -> Option<Counterexample> {
    let mode = trial.eval.mode;
    if trial.eval.assignment.cells.is_empty() {
        return write_counterexample(trial, mode);
    }
    let (found, solution) = (trial.eval.assignment.collect_values(), trial.solution.clone());
    trial.eval.assignment.style.draw =
        if trial.eval.plan.is_costly { trial.eval.assignment.style.draw } else { SampleKind::Round };
    Shrinker { trial, mode, fuel: SHRINK_BUDGET }.shrink_point();
    let shrunk = trial.eval.assignment.collect_values();
    let fuel = trial.eval.fuel;
    let written = write_counterexample(trial, mode).or_else(|| {
        trial.eval.assignment.restore_values(&found);
        trial.solution = solution;
        (shrunk != found).then(|| write_counterexample(trial, mode))?
    });
    trial.eval.fuel = if written.is_some() { fuel } else { 0 };
    trial.eval.notes.readings = None;
    written
}

/// Takes a second, closer look if the first had estimates in it, and notes all that is read.
fn write_counterexample(trial: &mut Trial<'_, '_>, mode: Mode) -> Option<Counterexample> {
    let fuel = 3 * trial.quota.max(Budget::THOROUGH.point);
    (trial.eval.fuel, trial.eval.notes.readings) = (fuel, Some(Vec::new()));
    let mode = if trial.eval.notes.numerical && mode == Mode::Rough { Mode::Careful } else { mode };
    let mut fails = trial.judge_point(mode) == Verdict::Fails;
    if fails && trial.eval.notes.numerical && mode != Mode::Careful {
        fails = trial.judge_point(Mode::Careful) == Verdict::Fails;
    } else if fails && trial.is_approximate && mode == Mode::Rough && fuel - trial.eval.fuel < MAX_SHRINK_STEPS / 2 {
        fails = trial.look_closer() == Verdict::Fails;
    }
    if !fails {
        return None;
    }
    let notes = &trial.eval.notes;
    let (left, right) = match &notes.sides {
        Some((left, right)) if !matches!(trial.claim.op(), Op::Or | Op::Not | Op::In | Op::Convex) => {
            let is_pair = matches!(trial.claim.op(), Op::Proportional | Op::UpToConstant);
            let texts = [6, 10, 15, 40, 70]
                .map(|digits| move || (format_side(left, digits, is_pair), format_side(right, digits, is_pair)));
            let is_equality = trial.claim.op() == Op::Eq;
            texts.iter().map(|text| text()).find(|(a, b)| a != b || !is_equality).unwrap_or_else(texts[0])
        }
        _ => ("false".into(), "true".into()),
    };
    let exact = !notes.numerical && !trial.is_approximate;
    let mut assignment = format_assignment(notes.readings.as_deref()?);
    if !trial.eval.plan.network.nodes.is_empty() {
        assignment.extend(trial.eval.joint_table().into_iter().flatten().map(|(name, mass)| (name, mass.text(6))));
    }
    Some(Counterexample { assignment, left, right, exact })
}

fn format_side(value: &Value, digits: usize, is_pair: bool) -> String {
    match value {
        Value::Tuple(parts) if parts.is_empty() => "none, as no point is best".into(),
        Value::Tuple(parts) if is_pair => {
            parts.iter().map(|part| part.text(digits)).collect::<Vec<_>>().join(", then ")
        }
        _ => value.text(digits),
    }
}

/// Each name with its value: plain symbols first, then members of families, then probabilities.
pub fn format_assignment(readings: &[Reading<'_>]) -> Vec<(String, String)> {
    let mut readings: Vec<&Reading> = readings.iter().collect();
    let rank = |reading: &Reading| (reading.source.op() == Op::Prob, !reading.arguments.is_empty());
    readings.sort_by(|a, b| (rank(a), a.source.name()).cmp(&(rank(b), b.source.name())));
    let mut shown = Vec::<(String, String)>::new();
    for reading in readings {
        let name = name(reading);
        if shown.len() < MAX_SHOWN && shown.iter().all(|known| known.0 != name) {
            shown.push((name, format_side(&reading.value, 6, reading.source.op() == Op::Lambda)));
        }
    }
    shown
}

fn name(reading: &Reading<'_>) -> String {
    let (source, mut values) = (reading.source, reading.arguments.iter().map(|argument| argument.text(6)));
    if let (Op::Prob, &[measure, events, conditions]) = source.view() {
        let mut list = |events: Term<'_>| {
            let named = events.args().iter().map(|at| {
                let indices = values.by_ref().take(at.domain().args().len()).collect::<Vec<_>>().join(", ");
                let subscript = if indices.is_empty() { indices } else { format!("_{{{indices}}}") };
                format!("{}{subscript} = {}", at.domain().get_display_name(), values.next().unwrap_or_default())
            });
            named.collect::<Vec<_>>().join(", ")
        };
        let (events, conditions) = (list(events), list(conditions));
        let distribution = measure.parts(Op::Apply)[0].name();
        return if conditions.is_empty() {
            format!("{distribution}({events})")
        } else {
            format!("{distribution}({events} \\mid {conditions})")
        };
    }
    let (name, arguments) = (source.name(), values.collect::<Vec<_>>().join(", "));
    match source.role() {
        _ if arguments.is_empty() => name.into(),
        Some(Role::Subscripted) if !name.contains('_') => format!("{name}_{{{arguments}}}"),
        Some(Role::Subscripted) => format!("{{{name}}}_{{{arguments}}}"),
        Some(Role::Superscripted) => format!("{name}^{{({arguments})}}"),
        _ => format!("{name}({arguments})"),
    }
}
