//! All that a learner knows, as plain data to save and restore.

use serde::{Deserialize, Serialize};

use crate::gas::{Account, Clock};
use crate::{Error, Gas, Params, Point};

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct NodeState {
    pub position: Point,
    /// Its error as it was after `error_at` inputs.
    pub error: f64,
    pub error_at: u64,
    /// The number of the last input that it was nearest to.
    pub last_won: u64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct EdgeState {
    pub from: usize,
    pub to: usize,
    pub age: u32,
}

/// A snapshot from which learning goes on exactly as if it had not stopped.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct State {
    pub params: Params,
    pub clock: Clock,
    pub nodes: Vec<NodeState>,
    pub edges: Vec<EdgeState>,
}

impl Gas {
    pub fn state(&self) -> State {
        let nodes = self.positions.iter().zip(&self.accounts).map(|(&position, account)| {
            let Account { error, since: error_at, last_won } = *account;
            NodeState { position, error, error_at, last_won }
        });
        let edges =
            self.graph.edges().into_iter().map(|(from, to, age)| EdgeState { from, to, age });
        State {
            params: self.params,
            clock: self.clock,
            nodes: nodes.collect(),
            edges: edges.collect(),
        }
    }

    pub fn from_state(state: &State) -> Result<Self, Error> {
        let need = |holds: bool, fault| if holds { Ok(()) } else { Err(Error::State(fault)) };
        let Clock { offered, inputs, last_growth } = state.clock;
        need(inputs.max(last_growth) <= offered && offered < 1 << 62, "its clock is impossible")?;
        let mut gas = Self::new(state.params)?;
        gas.clock = state.clock;
        for &NodeState { position, error, error_at, last_won } in &state.nodes {
            need(
                crate::is_usable(position) && error.is_finite(),
                "a node's numbers are too large",
            )?;
            need(error_at.max(last_won) <= inputs, "a node is dated after the last input")?;
            gas.positions.push(position);
            gas.accounts.push(Account { error, since: error_at, last_won });
            gas.graph.add_node();
        }
        for &EdgeState { from, to, age } in &state.edges {
            need(
                from != to && from.max(to) < state.nodes.len(),
                "an edge does not join two nodes",
            )?;
            gas.graph.join(from, to, age);
        }
        Ok(gas)
    }
}
