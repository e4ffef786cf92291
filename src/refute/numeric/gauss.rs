//! Integrals over all of space, by Gauss–Hermite quadrature on a bell curve fitted to the integrand.

use super::{Integrand, compute_distance};
use crate::refute::eval::{Eval, Extent, Region};
use crate::refute::number::{EvalError, EvalResult, Value};
use std::sync::OnceLock;

const ORDERS: [usize; 7] = [2, 3, 5, 8, 13, 20, 30];
const MAX_NODES: usize = 1000;

/// The Hermite polynomials of degrees `n` and `n - 1`, orthonormal under the standard normal distribution.
fn evaluate_hermite(n: usize, x: f64) -> (f64, f64) {
    (0..n)
        .fold((1.0, 0.0), |(last, before), k| ((x * last - (k as f64).sqrt() * before) / (k as f64 + 1.0).sqrt(), last))
}

/// The nodes of the rule with this position in [`ORDERS`], each with its weight for a plain integral.
fn get_quadrature_rule(position: usize) -> &'static [(f64, f64)] {
    static RULES: [OnceLock<Vec<(f64, f64)>>; ORDERS.len()] = [const { OnceLock::new() }; ORDERS.len()];
    RULES[position].get_or_init(|| {
        let n = ORDERS[position];
        // The roots lie within `2 √n` of zero.
        let reach = 20 * (n.isqrt() as i32 + 1);
        let grid: Vec<_> =
            (-reach..=reach).map(|k| 0.1 * f64::from(k) + 0.03).map(|x| (x, evaluate_hermite(n, x).0)).collect();
        let roots = grid.windows(2).filter(|pair| pair[0].1 * pair[1].1 < 0.0).map(|pair| {
            let newton = |x: f64, _| x - evaluate_hermite(n, x).0 / ((n as f64).sqrt() * evaluate_hermite(n, x).1);
            (0..6).fold(pair[0].0 + 0.05, newton)
        });
        let weight = |x: f64| {
            std::f64::consts::TAU.sqrt() * libm::exp(0.5 * x * x)
                / (n as f64 * evaluate_hermite(n, x).1 * evaluate_hermite(n, x).1)
        };
        roots.map(|x| (x, weight(x))).collect()
    })
}

/// The change of variable `x = centre + axes z`.
struct GaussianTransform {
    centre: Value,
    axes: Value,
}

impl GaussianTransform {
    fn transform_point(&self, z: &[f64], (rows, columns): (usize, usize)) -> EvalResult<Value> {
        let (centre, axes, n) = (self.centre.entries(), self.axes.entries(), z.len());
        Value::build(rows, columns, |row, column| {
            let i = row * columns + column;
            Ok((centre[i].midpoint() + (0..n).map(|k| axes[i * n + k].midpoint() * z[k]).sum::<f64>()).into())
        })
    }
}

impl<'a, 'p> Eval<'a, 'p> {
    pub(super) fn over_space(&mut self, rows: usize, columns: usize, f: Integrand<'_, 'a, 'p>) -> EvalResult<Value> {
        let transform = self.fit_gaussian((rows, columns), (0.0, 1.0), f)?;
        self.integrate_transformed(&transform, (rows, columns), f)
    }

    /// An integral whose integrand is `density` times something mild, such as a polynomial.
    pub fn total_against(
        &mut self,
        region: &Region<'a>,
        density: Integrand<'_, 'a, 'p>,
        f: Integrand<'_, 'a, 'p>,
    ) -> EvalResult<Value> {
        let size = match &region.extent {
            Extent::Line(from, to) if from.midpoint().is_infinite() && to.midpoint().is_infinite() => (1, 1),
            &Extent::Space(rows, columns) => (rows, columns),
            _ => return self.sum_over_region(region, f),
        };
        let quick = match region.filters.is_empty() {
            true => self.run_numerical(|this| {
                this.fit_density(size, density).and_then(|transform| this.integrate_transformed(&transform, size, f))
            }),
            false => Err(EvalError::Unsure),
        };
        if quick.as_ref().is_err_and(|&error| error == EvalError::Unsure) {
            self.sum_over_region(region, f)
        } else {
            quick
        }
    }

    /// Starts near zero, or else at a number of the problem: a density with mean 100 underflows everywhere else.
    fn fit_density(&mut self, size: (usize, usize), density: Integrand<'_, 'a, 'p>) -> EvalResult<GaussianTransform> {
        let starts = self.plan.reference_points.iter().flat_map(|&x| [(x, 1.0), (-x, 1.0), (x, 1.0 / 64.0)]);
        let mut fits = std::iter::once((0.0, 1.0)).chain(starts).map(|start| self.fit_gaussian(size, start, density));
        fits.find(|fit| !matches!(fit, Err(EvalError::Unsure))).unwrap_or(Err(EvalError::Unsure))
    }

    /// Fits a quadratic to the logarithm of the integrand, over steps so wide that only its Gaussian factor counts.
    fn fit_gaussian(
        &mut self,
        size: (usize, usize),
        (near, width): (f64, f64),
        f: Integrand<'_, 'a, 'p>,
    ) -> EvalResult<GaussianTransform> {
        let n = size.0 * size.1;
        if n > 6 {
            return Err(EvalError::Budget);
        }
        let centre = Value::build(n, 1, |i, _| Ok((near + width * (0.11 + 0.07 * i as f64)).into()))?;
        let mut transform = GaussianTransform { centre, axes: Value::identity(n)?.scale(&width.into()) };
        for step in [1.0, 2.7] {
            let mut height = |moves: &[(usize, f64)]| {
                let mut z = vec![0.0; n];
                moves.iter().for_each(|&(i, by)| z[i] += by * step);
                let size = f(self, transform.transform_point(&z, size)?)?.size();
                if (1e-280..1e280).contains(&size) { Ok(libm::log(size)) } else { Err(EvalError::Unsure) }
            };
            let middle = height(&[])?;
            let (slope, bend) = super::compute_finite_differences(n, |moves| Ok(height(moves)? - middle))?;
            let (slope, bend) = (slope.scale(&(1.0 / step).into()), bend.scale(&(-1.0 / (step * step)).into()));
            let fitted = bend.inverse().and_then(|spread| Ok((spread.cholesky()?, spread)));
            match fitted {
                Ok((root, spread)) => {
                    let centre = transform.centre.add(&transform.axes.multiply(&spread.multiply(&slope)?)?)?;
                    let plain = |value: Value| value.map(|real| real.midpoint().into());
                    transform =
                        GaussianTransform { centre: plain(centre), axes: plain(transform.axes.multiply(&root)?) };
                }
                Err(_) if step == 1.0 => {}
                Err(_) => return Err(EvalError::Unsure),
            }
        }
        Ok(transform)
    }

    fn integrate_transformed(
        &mut self,
        transform: &GaussianTransform,
        size: (usize, usize),
        f: Integrand<'_, 'a, 'p>,
    ) -> EvalResult<Value> {
        let (n, volume) = (size.0 * size.1, transform.axes.determinant()?.abs()?);
        let mut previous = None::<Value>;
        for (position, order) in ORDERS.into_iter().enumerate().filter(|(_, order)| order.pow(n as u32) <= MAX_NODES) {
            let (rule, mut sum, mut scale) = (get_quadrature_rule(position), Value::from(0.0), 0.0);
            for node in 0..order.pow(n as u32) {
                let along_axes = || (0..n as u32).map(|axis| rule[node / order.pow(axis) % order]);
                let weight = &volume * &along_axes().map(|(_, weight)| weight).product::<f64>().into();
                self.notes.branches = 0;
                let point = transform.transform_point(&along_axes().map(|(z, _)| z).collect::<Vec<_>>(), size)?;
                let term = f(self, point)?.scale(&weight);
                if self.notes.branches != 0 {
                    return Err(EvalError::Unsure);
                }
                scale += term.size();
                sum = sum.add(&term)?;
            }
            let change = previous.map_or(Ok(f64::INFINITY), |previous| compute_distance(&sum, &previous))?;
            if scale.is_finite() && change <= scale * if order < 8 { 1e-9 } else { 1e-5 } {
                return Ok(sum.map(|real| real.widen(20.0 * change + 1e-9 * scale)));
            }
            previous = Some(sum);
        }
        Err(EvalError::Unsure)
    }
}
