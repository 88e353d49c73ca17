//! The learners. GNG and SGNG share every step but the growth.

use serde::{Deserialize, Serialize};

use crate::graph::Graph;
use crate::index::{NearestTwo, Tree};
use crate::{Error, Growth, Params, Point, between};

/// A learner's counts of inputs.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Clock {
    /// Inputs given.
    pub offered: u64,
    /// Inputs learned from, which are fewer only under [`Params::slow_after`].
    pub inputs: u64,
    /// The value of `offered` when a node was last added.
    pub last_growth: u64,
}

/// How the two nearest nodes are found. Both ways give the same graph.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Search {
    Indexed,
    BruteForce,
}

/// Up to this many nodes a scan is faster than the tree.
const FEW_NODES: usize = 48;
/// The least share of inputs that a settled map still learns from.
const SLOWEST_SHARE: f64 = 0.125;

/// A node's error as it was after `since` inputs. The decay since then is applied on reading.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Account {
    pub error: f64,
    pub since: u64,
    pub last_won: u64,
}

/// A graph that learns from one position at a time, for as long as it is fed.
///
/// Several teachers at once are just their positions, fed in turn.
#[derive(Debug, Clone)]
pub struct Gas {
    pub(crate) params: Params,
    pub(crate) clock: Clock,
    pub(crate) positions: Vec<Point>,
    pub(crate) accounts: Vec<Account>,
    pub(crate) graph: Graph,
    search: Search,
    /// Built when it is next needed.
    tree: Option<Tree>,
}

impl Gas {
    pub fn new(params: Params) -> Result<Self, Error> {
        params.check()?;
        Ok(Self {
            params,
            clock: Clock::default(),
            positions: Vec::new(),
            accounts: Vec::new(),
            graph: Graph::default(),
            search: Search::Indexed,
            tree: None,
        })
    }

    pub fn with_search(self, search: Search) -> Self {
        Self { search, tree: None, ..self }
    }

    pub fn params(&self) -> &Params {
        &self.params
    }

    /// Goes on with other settings. Errors keep the decay that they have had so far.
    pub fn set_params(&mut self, params: Params) -> Result<(), Error> {
        params.check()?;
        if params.growth != self.params.growth {
            (0..self.positions.len()).for_each(|node| self.set_error(node, self.error(node)));
        }
        self.params = params;
        Ok(())
    }

    pub fn clock(&self) -> Clock {
        self.clock
    }

    /// Where the nodes are. A node keeps its index until some node is removed.
    pub fn positions(&self) -> &[Point] {
        &self.positions
    }

    /// Every edge once, lower index first, in order.
    pub fn edges(&self) -> Vec<[usize; 2]> {
        self.graph.edges().into_iter().map(|(from, to, _)| [from, to]).collect()
    }

    /// Whether the node count is at its cap.
    pub fn is_full(&self) -> bool {
        self.positions.len() >= self.params.max_nodes
    }

    /// Learns from one position. One that is not finite, or past [`crate::MAX_COORDINATE`], is ignored.
    pub fn learn(&mut self, input: Point) {
        if !crate::is_usable(input) || !self.takes_next_input() {
            return;
        }
        if self.positions.len() < 2 {
            self.clock.inputs += 1;
            self.add_node(input, 0.0, 0);
            if self.positions.len() == 2 {
                self.graph.join(0, 1, 0);
            }
            return;
        }

        let NearestTwo([(squared, winner), (_, second)]) = self.nearest_two(input);
        self.graph.join(winner, second, 0);
        let is_stable = matches!(self.params.growth, Growth::Sgng { .. });
        self.set_error(
            winner,
            self.error(winner) + if is_stable { squared.sqrt() } else { squared },
        );
        let stranded = self.graph.age(winner, self.params.max_age);
        self.attract(winner, input);
        self.clock.inputs += 1;
        self.accounts[winner].last_won = self.clock.inputs;

        match self.params.growth {
            Growth::Sgng { max_error, literal, .. } => {
                if self.error(winner) > max_error && !self.is_full() {
                    self.split_winner(winner, second, literal);
                }
            }
            Growth::Gng { interval, split_keep, .. } => {
                if stranded {
                    self.remove_nodes(|gas, node| gas.graph.neighbours(node).len() == 0);
                }
                if self.clock.inputs.is_multiple_of(interval) && !self.is_full() {
                    self.split_worst(split_keep);
                }
            }
        }
        // Looking for idle nodes touches them all, so it is done only now and then.
        if let Some(wait) = self.params.forget_after
            && self.clock.inputs.is_multiple_of(wait.div_ceil(16))
        {
            self.remove_nodes(|gas, node| gas.clock.inputs - gas.accounts[node].last_won >= wait);
        }
    }

    /// Counts an input, and says whether the falling rate lets it through.
    fn takes_next_input(&mut self) -> bool {
        self.clock.offered += 1;
        let Some(wait) = self.params.slow_after else { return true };
        let share = wait as f64 / (self.clock.offered - self.clock.last_growth) as f64;
        // Multiples of the golden ratio spread evenly, and favour no teacher as a fixed stride would.
        let phase = self.clock.offered.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 11;
        (phase as f64) < share.max(SLOWEST_SHARE) * (1u64 << 53) as f64
    }

    fn nearest_two(&mut self, input: Point) -> NearestTwo {
        if self.search == Search::BruteForce || self.positions.len() <= FEW_NODES {
            return NearestTwo::by_scan(&self.positions, input);
        }
        self.tree.take_if(|tree| tree.is_worn());
        self.tree
            .get_or_insert_with(|| Tree::new(&self.positions))
            .nearest_two(&self.positions, input)
    }

    fn attract(&mut self, winner: usize, input: Point) {
        let mut pull = |node: usize, step: f64| {
            self.positions[node] = between(self.positions[node], input, step);
            if let Some(tree) = &mut self.tree {
                tree.moved(node, self.positions[node]);
            }
        };
        pull(winner, self.params.winner_step);
        self.graph.neighbours(winner).for_each(|node| pull(node, self.params.neighbour_step));
    }

    fn error(&self, node: usize) -> f64 {
        let Account { error, since, .. } = self.accounts[node];
        let elapsed = (self.clock.inputs - since) as f64;
        match self.params.growth {
            Growth::Sgng { error_decay, literal: true, .. } => error - error_decay * elapsed,
            Growth::Sgng { error_decay, .. } => (error - error_decay * elapsed).max(0.0),
            Growth::Gng { error_keep, .. } => error * error_keep.powi(elapsed as i32),
        }
    }

    fn set_error(&mut self, node: usize, error: f64) {
        self.accounts[node] = Account { error, since: self.clock.inputs, ..self.accounts[node] };
    }

    /// The node of highest error, and of lowest index among equals.
    fn worst(&self, nodes: impl Iterator<Item = usize>) -> Option<usize> {
        let errors = nodes.map(|node| (self.error(node), node));
        errors.max_by(|a, b| a.0.total_cmp(&b.0).then(b.1.cmp(&a.1))).map(|worst| worst.1)
    }

    fn split_winner(&mut self, winner: usize, second: usize, literal: bool) {
        // Only a maximum age of 0 leaves the winner with no neighbour.
        let partner = self.worst(self.graph.neighbours(winner)).unwrap_or(second);
        let halves = [winner, partner].map(|node| self.error(node) / 2.0);
        let new = self.insert([winner, partner], halves, halves[0] + halves[1]);
        if !literal {
            self.reroute([winner, partner], new);
        }
    }

    fn split_worst(&mut self, keep: f64) {
        if let Some(worst) = self.worst(0..self.positions.len())
            && let Some(partner) = self.worst(self.graph.neighbours(worst))
        {
            let kept = [worst, partner].map(|node| self.error(node) * keep);
            let new = self.insert([worst, partner], kept, kept[0]);
            self.reroute([worst, partner], new);
        }
    }

    /// Adds a node midway between two, whose errors become `errors`.
    fn insert(&mut self, [a, b]: [usize; 2], errors: [f64; 2], new_error: f64) -> usize {
        self.set_error(a, errors[0]);
        self.set_error(b, errors[1]);
        self.add_node(between(self.positions[a], self.positions[b], 0.5), new_error, a)
    }

    fn reroute(&mut self, [a, b]: [usize; 2], through: usize) {
        self.graph.part(a, b);
        self.graph.join(a, through, 0);
        self.graph.join(b, through, 0);
    }

    fn add_node(&mut self, position: Point, error: f64, near: usize) -> usize {
        let now = self.clock.inputs;
        self.clock.last_growth = self.clock.offered;
        self.positions.push(position);
        self.accounts.push(Account { error, since: now, last_won: now });
        self.graph.add_node();
        if let Some(tree) = &mut self.tree {
            tree.push(position, near);
        }
        self.positions.len() - 1
    }

    /// Removes the nodes that `is_spent` picks, but never the last two.
    fn remove_nodes(&mut self, is_spent: impl Fn(&Self, usize) -> bool) {
        for node in (0..self.positions.len()).rev() {
            if self.positions.len() > 2 && is_spent(self, node) {
                self.positions.swap_remove(node);
                self.accounts.swap_remove(node);
                self.graph.swap_remove(node);
                self.tree = None;
            }
        }
    }
}
