//! Maps as JSON, which can be read back, and as GraphML.

use std::fmt::Write;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use onlooker_files::table::read_text;
use onlooker_files::versioned::Format;
use onlooker_gas::{
    Clock, Crossings, EdgeState, Gas, Link, MAX_COORDINATE, NodeState, Params, State, Walks,
    distance,
};
use serde::{Deserialize, Serialize};

use super::Map;

const FORMAT: &str = "onlooker-map";
/// Version 2 is written only for speeds in units a tick, which a reader of version 1 would misread.
const VERSION: u64 = 2;

impl Map {
    /// Reads a file that `map` wrote.
    pub fn open(path: &Path) -> Result<Self> {
        Self::from_json(&read_text(path)?)
            .with_context(|| format!("cannot use {} as a map", path.display()))
    }

    pub fn from_json(text: &str) -> Result<Self> {
        Format { name: FORMAT, version: VERSION, what: "a map that `onlooker map` wrote" }
            .parse_json(text)
    }

    pub fn to_json(&self) -> Result<String> {
        Ok(serde_json::to_string_pretty(self)? + "\n")
    }
}

impl Serialize for Map {
    fn serialize<S: serde::Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        self.stored().serialize(out)
    }
}

impl<'de> Deserialize<'de> for Map {
    fn deserialize<D: serde::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        Self::from_stored(Stored::deserialize(from)?).map_err(serde::de::Error::custom)
    }
}

#[derive(Serialize, Deserialize)]
struct Stored {
    format: String,
    version: u64,
    dimensions: usize,
    rate: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    ticks_an_input: Option<f64>,
    params: Params,
    clock: Clock,
    nodes: Vec<StoredNode>,
    edges: Vec<StoredEdge>,
}

#[derive(Serialize, Deserialize)]
struct StoredNode {
    id: usize,
    position: Vec<f64>,
    error: f64,
    error_at: u64,
    last_won: u64,
}

#[derive(Serialize, Deserialize)]
struct StoredEdge {
    from: usize,
    to: usize,
    /// None where players crossed but the gas has no edge.
    age: Option<u32>,
    #[serde(skip_deserializing)]
    length: f64,
    #[serde(skip_deserializing)]
    walked: bool,
    forward: Crossings,
    backward: Crossings,
    #[serde(skip_serializing_if = "Option::is_none")]
    via: Option<Vec<f64>>,
    off_trace: f64,
}

fn scaled(mut crossings: Crossings, by: f64) -> Crossings {
    crossings.speed *= by;
    crossings
}

impl Map {
    fn stored(&self) -> Stored {
        let State { params, clock, nodes, edges } = self.gas.state();
        let mut links = self.walks.links.clone();
        if self.walks.nodes != self.gas.positions() {
            // The gas has learned on since the crossings were counted.
            let mut walks = Walks::count(self.gas.positions(), &self.gas.edges(), &[], self.rate);
            walks.absorb(&self.walks);
            links = walks.links;
        }
        let ticks = self.assumed_ticks.unwrap_or(1.0);
        let stored_edges = links.iter().map(|(&[from, to], link)| {
            let at = edges.binary_search_by_key(&(from, to), |edge| (edge.from, edge.to));
            StoredEdge {
                from,
                to,
                age: at.ok().map(|at| edges[at].age),
                length: distance(nodes[from].position, nodes[to].position),
                walked: link.is_walked(),
                forward: scaled(link.forward, ticks.recip()),
                backward: scaled(link.backward, ticks.recip()),
                via: link.via.map(|via| via[..self.dimensions].to_vec()),
                off_trace: link.off_trace,
            }
        });
        let stored_nodes = nodes.iter().enumerate().map(|(id, node)| {
            let NodeState { position, error, error_at, last_won } = *node;
            StoredNode {
                id,
                position: position[..self.dimensions].to_vec(),
                error,
                error_at,
                last_won,
            }
        });
        Stored {
            format: FORMAT.to_owned(),
            version: if self.assumed_ticks.is_some() { VERSION } else { 1 },
            ticks_an_input: self.assumed_ticks.map(|ticks| ticks / self.rate),
            dimensions: self.dimensions,
            rate: self.rate,
            params,
            clock,
            nodes: stored_nodes.collect(),
            edges: stored_edges.collect(),
        }
    }

    fn from_stored(stored: Stored) -> Result<Self> {
        let Stored { dimensions, rate, ticks_an_input, params, clock, nodes, edges, .. } = stored;
        let assumed_ticks = ticks_an_input.map(|ticks| ticks * rate);
        let point = |given: Vec<f64>| {
            let is_usable =
                given.len() == dimensions && given.iter().all(|x| x.abs() <= MAX_COORDINATE);
            ensure!(is_usable, "{given:?} is not a place with {dimensions} coordinates");
            Ok([given[0], given[1], given.get(2).copied().unwrap_or(0.0)])
        };
        ensure!(
            (2..=3).contains(&dimensions) && rate > 0.0 && assumed_ticks.is_none_or(f64::is_normal),
            "its dimensions or rate are impossible"
        );

        let mut state = State { params, clock, nodes: Vec::new(), edges: Vec::new() };
        for (at, StoredNode { id, position: given, error, error_at, last_won }) in
            nodes.into_iter().enumerate()
        {
            ensure!(id == at, "node {id} stands in place {at}; number the nodes in order from 0");
            let position = point(given)?;
            state.nodes.push(NodeState { position, error, error_at, last_won });
        }
        let mut walks = Walks {
            nodes: state.nodes.iter().map(|node| node.position).collect(),
            ..Walks::default()
        };
        for StoredEdge { from, to, age, forward, backward, via, off_trace, .. } in edges {
            ensure!(
                from != to && from.max(to) < walks.nodes.len() && (0.0..=1.0).contains(&off_trace),
                "the edge from {from} to {to} needs two of the nodes, and an `off_trace` from 0 to 1"
            );
            state.edges.extend(age.map(|age| EdgeState { from, to, age }));
            let ways = if from < to { [forward, backward] } else { [backward, forward] };
            let [forward, backward] = ways.map(|way| scaled(way, assumed_ticks.unwrap_or(1.0)));
            let via = via.map(point).transpose()?;
            let link = Link { learned: age.is_some(), forward, backward, via, off_trace };
            walks.links.insert([from.min(to), from.max(to)], link);
        }
        Ok(Self { gas: Gas::from_state(&state)?, walks, dimensions, rate, assumed_ticks })
    }

    /// The graph for Gephi, yEd or NetworkX. `forward` runs from an edge's source to its target.
    pub fn to_graphml(&self) -> String {
        const EDGE_KEYS: [(&str, &str); 8] = [
            ("length", "double"),
            ("learned", "boolean"),
            ("walked", "boolean"),
            ("forward_count", "long"),
            ("forward_speed", "double"),
            ("backward_count", "long"),
            ("backward_speed", "double"),
            ("off_trace", "double"),
        ];
        let stored = self.stored();
        let axes = &["x", "y", "z"][..self.dimensions];
        let mut xml = String::from(
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n\
             <graphml xmlns=\"http://graphml.graphdrawing.org/xmlns\">\n",
        );
        let node_keys = axes.iter().map(|&axis| ("node", (axis, "double")));
        for (owner, (key, sort)) in node_keys.chain(EDGE_KEYS.map(|key| ("edge", key))) {
            let _ = writeln!(
                xml,
                r#"  <key id="{key}" for="{owner}" attr.name="{key}" attr.type="{sort}"/>"#
            );
        }
        xml.push_str("  <graph edgedefault=\"undirected\">\n");
        let datum = |key: &str, value: &dyn std::fmt::Display| {
            format!(r#"<data key="{key}">{value}</data>"#)
        };
        for node in &stored.nodes {
            let data: String =
                axes.iter().zip(&node.position).map(|(key, value)| datum(key, value)).collect();
            let _ = writeln!(xml, r#"    <node id="{}">{data}</node>"#, node.id);
        }
        for edge in &stored.edges {
            let values: [&dyn std::fmt::Display; 8] = [
                &edge.length,
                &edge.age.is_some(),
                &edge.walked,
                &edge.forward.count,
                &edge.forward.speed,
                &edge.backward.count,
                &edge.backward.speed,
                &edge.off_trace,
            ];
            let data: String =
                EDGE_KEYS.iter().zip(values).map(|(key, value)| datum(key.0, value)).collect();
            let _ = writeln!(
                xml,
                r#"    <edge source="{}" target="{}">{data}</edge>"#,
                edge.from, edge.to
            );
        }
        xml + "  </graph>\n</graphml>\n"
    }
}
