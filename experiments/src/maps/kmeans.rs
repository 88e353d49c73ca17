//! k-means, as the yardstick for how close a number of nodes can lie to the samples.

use onlooker_gas::{Point, PointSet, distance};
use rand::Rng;
use rand::distr::weighted::WeightedIndex;

use super::random::random;

/// Up to `count` centres, by k-means++ and then Lloyd's rounds. `samples` must not be empty.
pub fn kmeans(samples: &[Point], count: usize, seed: u64) -> Vec<Point> {
    let mut random = random(seed, 0);
    let mut centres = vec![samples[random.random_range(0..samples.len())]];
    let mut squares = vec![f64::INFINITY; samples.len()];
    while centres.len() < count {
        for (square, &sample) in squares.iter_mut().zip(samples) {
            *square = square.min(distance(sample, centres[centres.len() - 1]).powi(2));
        }
        // No weight is left once every different place is a centre.
        let Ok(choice) = WeightedIndex::new(&squares) else { break };
        centres.push(samples[random.sample(choice)]);
    }
    for _ in 0..100 {
        let set = PointSet::new(centres.clone());
        let mut sums = vec![([0.0; 3], 0.0); centres.len()];
        for &sample in samples {
            let (sum, members) = &mut sums[set.nearest(sample).expect("there is a centre")];
            *sum = std::array::from_fn(|axis| sum[axis] + sample[axis]);
            *members += 1.0;
        }
        for (centre, (sum, members)) in centres.iter_mut().zip(sums).filter(|pair| pair.1.1 > 0.0) {
            *centre = sum.map(|total| total / members);
        }
        if centres == set.points() {
            break;
        }
    }
    centres
}
