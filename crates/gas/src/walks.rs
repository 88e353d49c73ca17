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
/// How many of a link's crossing places are tried as its bend.
const BENDS: usize = 16;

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
    /// A place where players crossed, if going by it keeps closer to the traces than going straight.
    pub via: Option<Point>,
    /// The share of the way, by `via` if there is one, that passes where nobody has been.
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
        let mut places = BTreeMap::<[usize; 2], Vec<Point>>::new();
        for path in paths {
            let visits: Vec<Visit> =
                path.iter().filter_map(|&at| Some((set.nearest(at)?, at))).collect();
            summed_distance +=
                visits.iter().map(|&(node, at)| distance(at, nodes[node])).sum::<f64>();
            samples += visits.len() as f64;
            for step in visits.windows(2) {
                let speed = distance(step[0].1, step[1].1) * rate;
                follow(&set, step[0], step[1], 4, &mut |from, to, place| {
                    walks.cross(from, to, Crossings { count: 1, speed });
                    places.entry([from.min(to), from.max(to)]).or_default().push(place);
                });
            }
        }
        // Samples may be further apart than the reach, so the steps between them count too.
        let reach = REACH * summed_distance / samples;
        let steps = paths.iter().flat_map(|path| path.windows(2)).flat_map(|step| {
            let pieces = (distance(step[0], step[1]) / reach).clamp(1.0, 8.0).ceil();
            points_along(step[0], step[1], pieces as usize)
        });
        let visited = PointSet::distinct(steps);
        let length_off_trace = |[from, to]: [Point; 2]| {
            let near =
                points_along(from, to, PROBES).filter(|&probe| visited.distance_to(probe) <= reach);
            distance(from, to) * (1.0 - near.count() as f64 / PROBES as f64)
        };
        for (ends, link) in &mut walks.links {
            let way_by = |via| {
                let legs = || legs(ends.map(|end| nodes[end]), via);
                let length: f64 = legs().map(|[from, to]| distance(from, to)).sum();
                let off_trace =
                    legs().map(length_off_trace).sum::<f64>() / length.max(f64::MIN_POSITIVE);
                (cost(length, off_trace), via, off_trace)
            };
            let places = places.get(ends).map_or(&[][..], Vec::as_slice);
            let bends =
                places.iter().step_by(places.len().div_ceil(BENDS).max(1)).copied().map(Some);
            let better = |best: (f64, _, _), next: (f64, _, _)| {
                if next.0 < 0.95 * best.0 { next } else { best }
            };
            (_, link.via, link.off_trace) = bends.map(way_by).fold(way_by(None), better);
        }
        walks
    }

    /// The one or two straight parts of a link.
    pub fn legs(&self, ends: [usize; 2], link: &Link) -> impl Iterator<Item = [Point; 2]> + use<> {
        legs(ends.map(|end| self.nodes[end]), link.via)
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
                let fresh = Link { via: link.via, off_trace: link.off_trace, ..Link::default() };
                let known = self.links.entry([a.min(b), a.max(b)]).or_insert(fresh);
                if link.off_trace < known.off_trace {
                    (known.via, known.off_trace) = (link.via, link.off_trace);
                }
                self.cross(a, b, link.forward);
                self.cross(b, a, link.backward);
            }
        }
    }
}

/// A place, after the node that is nearest to it.
type Visit = (usize, Point);

/// Tells `cross` of each change of node in one step, which it halves `depth` times to find them.
fn follow(
    set: &PointSet,
    from: Visit,
    to: Visit,
    depth: u8,
    cross: &mut impl FnMut(usize, usize, Point),
) {
    if from.0 == to.0 {
        return;
    }
    let place = between(from.1, to.1, 0.5);
    if depth == 0 {
        return cross(from.0, to.0, place);
    }
    let middle = (set.nearest(place).unwrap_or(from.0), place);
    follow(set, from, middle, depth - 1, cross);
    follow(set, middle, to, depth - 1, cross);
}

fn legs([from, to]: [Point; 2], via: Option<Point>) -> impl Iterator<Item = [Point; 2]> {
    [[from, via.unwrap_or(to)]].into_iter().chain(via.map(|via| [via, to]))
}

/// What a way costs a route. A stretch where nobody has been counts many times over.
pub fn cost(length: f64, off_trace: f64) -> f64 {
    length * (1.0 + 20.0 * off_trace)
}

/// The middles of `pieces` equal parts of a straight line.
pub fn points_along(from: Point, to: Point, pieces: usize) -> impl Iterator<Item = Point> {
    (0..pieces).map(move |piece| between(from, to, (piece as f64 + 0.5) / pieces as f64))
}
