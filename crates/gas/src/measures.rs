//! The paper's measures of a set of nodes (its equations 1, 2 and 4).

use serde::Serialize;

use crate::{Point, PointSet};

/// How well nodes match a map's reference points. The paper leaves a constant factor open: it is 1.
///
/// A measure that is undefined, such as the homogeneity of two nodes, is not a number.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Measures {
    pub nodes: usize,
    /// The sum, over reference points, of the distance to the nearest node.
    pub cumulated_distance: f64,
    /// The inverse of the cumulated distance: high when no reference point is missed.
    pub sensitivity: f64,
    /// The inverse of the mean distance from a node to a reference point: high when none strays.
    pub specificity: f64,
    /// The inverse of the variance of the distance between nearest nodes: high when they are even.
    pub homogeneity: f64,
}

impl Measures {
    pub fn of(nodes: &[Point], reference: &PointSet) -> Self {
        let defined = |value: f64| if value.is_finite() { value } else { f64::NAN };
        let (set, count) = (PointSet::new(nodes), reference.points().len());
        let cumulated_distance = defined(mean_distance(reference.points(), &set) * count as f64);
        let gaps: Vec<f64> = set.gaps().collect();
        let mean_gap = gaps.iter().sum::<f64>() / gaps.len() as f64;
        let squares: f64 = gaps.iter().map(|gap| (gap - mean_gap).powi(2)).sum();
        Self {
            nodes: nodes.len(),
            cumulated_distance,
            sensitivity: defined(cumulated_distance.recip()),
            specificity: defined(defined(mean_distance(nodes, reference)).recip()),
            homogeneity: defined(nodes.len() as f64 / squares),
        }
    }
}

/// The mean distance from each of `points` to the nearest of `set`.
pub fn mean_distance(points: &[Point], set: &PointSet) -> f64 {
    points.iter().map(|&point| set.distance_to(point)).sum::<f64>() / points.len() as f64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_case_worked_by_hand() {
        let on_line = |xs: &[f64]| xs.iter().map(|&x| [x, 0.0, 0.0]).collect::<Vec<_>>();
        let measures =
            Measures::of(&on_line(&[0.0, 2.0, 7.0]), &PointSet::new(on_line(&[1.0, 10.0])));
        assert_eq!((measures.cumulated_distance, measures.sensitivity), (4.0, 0.25));
        assert!((measures.specificity - 3.0 / 5.0).abs() < 1e-12);
        // The gaps are 2, 2 and 5.
        assert_eq!(measures.homogeneity, 3.0 / 6.0);
        let bare = Measures::of(&on_line(&[0.0, 2.0]), &PointSet::new([]));
        assert!(
            bare.sensitivity.is_nan() && bare.specificity.is_nan() && bare.homogeneity.is_nan()
        );
    }
}
