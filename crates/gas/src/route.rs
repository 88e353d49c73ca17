//! Routes between nodes.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::walks::cost;
use crate::{Crossings, Link, Point, Walks, distance};

/// Which links a route may use.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ways {
    /// Those that players crossed, in the direction that they did, keeping close to their traces.
    Walked,
    /// The same links as straight lines, by length alone.
    WalkedStraight,
    /// Every edge of the gas, in either direction, by length alone. Some pass through walls.
    Learned,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Route {
    /// The nodes passed, with both ends.
    pub nodes: Vec<usize>,
    /// The places passed: the nodes, and the bends between them.
    pub positions: Vec<Point>,
    pub length: f64,
    /// How long it takes at the players' speeds, if they walked all of it.
    pub seconds: Option<f64>,
}

#[derive(Debug, Clone, Copy)]
struct Step {
    to: usize,
    via: Option<Point>,
    length: f64,
    cost: f64,
    crossings: Crossings,
}

/// Answers route queries on one map.
#[derive(Debug, Clone)]
pub struct Router<'a> {
    nodes: &'a [Point],
    steps: Vec<Vec<Step>>,
}

impl<'a> Router<'a> {
    pub fn new(walks: &'a Walks, ways: Ways) -> Self {
        let mut steps = vec![Vec::new(); walks.nodes.len()];
        for (&[a, b], link) in &walks.links {
            let link = if ways == Ways::Walked {
                *link
            } else {
                Link { via: None, off_trace: 0.0, ..*link }
            };
            let length = walks.legs([a, b], &link).map(|[from, to]| distance(from, to)).sum();
            let (via, cost) = (link.via, cost(length, link.off_trace));
            for (from, to, crossings) in [(a, b, link.forward), (b, a, link.backward)] {
                if if ways == Ways::Learned { link.learned } else { crossings.count > 0 } {
                    steps[from].push(Step { to, via, length, cost, crossings });
                }
            }
        }
        Self { nodes: &walks.nodes, steps }
    }

    /// The node nearest a place, and how far it is. Nodes with no usable link are a last resort.
    pub fn snap(&self, place: Point) -> Option<(usize, f64)> {
        let mut is_linked: Vec<bool> = self.steps.iter().map(|steps| !steps.is_empty()).collect();
        self.steps.iter().flatten().for_each(|step| is_linked[step.to] = true);
        let nodes = self.nodes.iter().map(|&node| distance(node, place)).enumerate();
        nodes.min_by(|a, b| is_linked[b.0].cmp(&is_linked[a.0]).then(a.1.total_cmp(&b.1)))
    }

    /// The cheapest route between two nodes, if there is one (Dijkstra's algorithm).
    pub fn route(&self, from: usize, to: usize) -> Option<Route> {
        let mut costs = vec![f64::INFINITY; self.nodes.len()];
        let mut arrivals: Vec<Option<(usize, Step)>> = vec![None; self.nodes.len()];
        *costs.get_mut(from)? = 0.0;
        // The bits of numbers that are not negative sort as the numbers do.
        let mut queue = BinaryHeap::from([Reverse((0, from))]);
        loop {
            let Reverse((bits, node)) = queue.pop()?;
            if node == to {
                break;
            } else if f64::from_bits(bits) > costs[node] {
                continue;
            }
            for &step in &self.steps[node] {
                let cost = costs[node] + step.cost;
                if cost < costs[step.to] {
                    (costs[step.to], arrivals[step.to]) = (cost, Some((node, step)));
                    queue.push(Reverse((cost.to_bits(), step.to)));
                }
            }
        }
        let mut route = Route {
            nodes: vec![to],
            positions: vec![self.nodes[to]],
            length: 0.0,
            seconds: Some(0.0),
        };
        for (before, step) in std::iter::successors(arrivals[to], |last| arrivals[last.0]) {
            route.nodes.push(before);
            route.positions.extend(step.via.into_iter().chain([self.nodes[before]]));
            route.length += step.length;
            let known = route.seconds.filter(|_| step.crossings.speed > 0.0);
            route.seconds = known.map(|seconds| seconds + step.length / step.crossings.speed);
        }
        route.nodes.reverse();
        route.positions.reverse();
        Some(route)
    }
}
