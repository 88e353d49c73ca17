//! Which ways between nodes players really took.
//!
//! A gas joins nodes that are near each other, even through a wall. A player crosses from one node
//! to another when the nearest node changes within one unbroken path.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{Point, PointSet, between, distance};

/// A line is on the traces within this share of the mean distance from a sample to its node.
const REACH: f64 = 0.4;
/// How many points of a link are checked against the traces.
const PROBES: usize = 24;

/// The crossings of a link in one direction.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Crossings {
    pub count: u64,
    /// The mean speed at the moment of crossing, in units a second. 0 if there were none.
    pub speed: f64,
}

impl Crossings {
    fn add(&mut self, more: Self) {
        self.count = self.count.saturating_add(more.count);
        self.speed += (more.speed - self.speed) * more.count as f64 / self.count.max(1) as f64;
    }
}

/// What is known of the way between two nodes.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Link {
    /// Whether the gas has this edge. Players also cross between nodes that it has not joined.
    pub learned: bool,
    /// From the node of lower index to the other.
    pub forward: Crossings,
    pub backward: Crossings,
    /// The share of the straight line between the nodes that passes where nobody has been.
    pub off_trace: f64,
}

impl Link {
    pub fn is_walked(&self) -> bool {
        self.forward.count > 0 || self.backward.count > 0
    }
}

/// Nodes, and the links between them by their ends, lower index first.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Walks {
    pub nodes: Vec<Point>,
    pub links: BTreeMap<[usize; 2], Link>,
}

impl Walks {
    /// Follows unbroken `paths`, each sampled `rate` times a second, over a learned graph.
    pub fn count(nodes: &[Point], edges: &[[usize; 2]], paths: &[&[Point]], rate: f64) -> Self {
        let learned = Link { learned: true, ..Link::default() };
        let links = edges.iter().map(|&[a, b]| ([a.min(b), a.max(b)], learned)).collect();
        let (mut walks, set) = (Self { nodes: nodes.to_vec(), links }, PointSet::new(nodes));
        let (mut summed_distance, mut samples) = (0.0, 0.0);
        for path in paths {
            let mut last: Option<(usize, Point)> = None;
            for &point in *path {
                let Some(node) = set.nearest(point) else { break };
                summed_distance += distance(point, nodes[node]);
                samples += 1.0;
                if let Some((from, before)) = last {
                    walks.follow(
                        &set,
                        (from, before),
                        (node, point),
                        distance(before, point) * rate,
                        4,
                    );
                }
                last = Some((node, point));
            }
        }
        // Samples may be further apart than the reach, so the steps between them count too.
        let reach = REACH * summed_distance / samples;
        let steps = paths.iter().flat_map(|path| path.windows(2)).flat_map(|step| {
            let pieces = (distance(step[0], step[1]) / reach).clamp(1.0, 8.0).ceil();
            points_along(step[0], step[1], pieces as usize)
        });
        let visited = PointSet::distinct(steps);
        for (&[a, b], link) in &mut walks.links {
            let probes = points_along(nodes[a], nodes[b], PROBES);
            let near = probes.filter(|&probe| visited.distance_to(probe) <= reach).count();
            link.off_trace = 1.0 - near as f64 / PROBES as f64;
        }
        walks
    }

    /// Counts one step, halving it up to `depth` times to find the nodes that it passed on the way.
    fn follow(
        &mut self,
        set: &PointSet,
        from: (usize, Point),
        to: (usize, Point),
        speed: f64,
        depth: u8,
    ) {
        if from.0 == to.0 {
            return;
        } else if depth == 0 {
            return self.cross(from.0, to.0, Crossings { count: 1, speed });
        }
        let place = between(from.1, to.1, 0.5);
        let middle = (set.nearest(place).unwrap_or(from.0), place);
        self.follow(set, from, middle, speed, depth - 1);
        self.follow(set, middle, to, speed, depth - 1);
    }

    fn cross(&mut self, from: usize, to: usize, crossings: Crossings) {
        let link = self.links.entry([from.min(to), from.max(to)]).or_default();
        if from < to { link.forward.add(crossings) } else { link.backward.add(crossings) }
    }

    /// Adds the crossings of an earlier state of the map, each to the nodes now nearest its ends.
    pub fn absorb(&mut self, earlier: &Self) {
        let set = PointSet::new(self.nodes.clone());
        for (ends, link) in earlier.links.iter().filter(|link| link.1.is_walked()) {
            let [Some(a), Some(b)] = ends.map(|end| set.nearest(earlier.nodes[end])) else {
                return;
            };
            if a != b {
                let fresh = Link { off_trace: link.off_trace, ..Link::default() };
                let known = self.links.entry([a.min(b), a.max(b)]).or_insert(fresh);
                known.off_trace = known.off_trace.min(link.off_trace);
                self.cross(a, b, link.forward);
                self.cross(b, a, link.backward);
            }
        }
    }
}

/// The middles of `pieces` equal parts of a straight line.
pub fn points_along(from: Point, to: Point, pieces: usize) -> impl Iterator<Item = Point> {
    (0..pieces).map(move |piece| between(from, to, (piece as f64 + 0.5) / pieces as f64))
}
