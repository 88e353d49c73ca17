use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use onlooker_gas::{MAX_COORDINATE, Router, Ways, distance};
use onlooker_maps::Map;
use onlooker_report::{Table, format_number};
use serde_json::json;

use crate::console;

/// Find a route on a learned map, over the edges that players walked
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  onlooker route arena.json --from 2440,-190,24 --to 1700,-1400,24"
)]
pub struct Args {
    /// A map that `map` wrote
    map: PathBuf,
    /// Where to start: a place, or a node's id
    #[arg(long, value_name = "X,Y[,Z]", allow_hyphen_values = true)]
    from: String,
    /// Where to end: a place, or a node's id
    #[arg(long, value_name = "X,Y[,Z]", allow_hyphen_values = true)]
    to: String,
    /// Refuse a place that is further than this from a node
    #[arg(long, value_name = "DISTANCE")]
    snap: Option<f64>,
    /// Use every learned edge both ways, though some pass through walls
    #[arg(long)]
    all_edges: bool,
    /// Print the route as JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let map = Map::open(&self.map)?;
        let router =
            Router::new(&map.walks, if self.all_edges { Ways::Learned } else { Ways::Walked });
        let (from, to) = (self.end(&self.from, &map, &router)?, self.end(&self.to, &map, &router)?);
        let Some(route) = router.route(from.0, to.0) else {
            let (ways, hint) =
                if self.all_edges { ("learned", "") } else { ("walked", ", or try --all-edges") };
            bail!(
                "no {ways} edges lead from node {} to node {}; map more play{hint}",
                from.0,
                to.0
            );
        };
        let places = route.positions.iter().map(|place| &place[..map.dimensions]);
        let [seconds, ticks] = map.travel_time(&route);
        if self.json {
            return console::print_json(&json!({
                "nodes": route.nodes,
                "positions": places.collect::<Vec<_>>(),
                "length": route.length,
                "seconds": seconds,
                "ticks": ticks,
                "snap_distances": [from.1, to.1],
            }));
        }
        let mut table = Table::new(&["node", "x", "y", "z"][..=map.dimensions]);
        // Two digits of the shortest leg tell its ends apart, whatever the units.
        let legs =
            route.positions.windows(2).map(|leg| distance(leg[0], leg[1])).filter(|&leg| leg > 0.0);
        let shortest = legs.reduce(f64::min).unwrap_or(1e-3);
        let decimals = (1.0 - shortest.log10().floor()).clamp(0.0, 15.0) as usize;
        let mut nodes = route.nodes.iter().peekable();
        for (place, whole) in places.zip(&route.positions) {
            let node = nodes.next_if(|&&node| map.walks.nodes[node] == *whole);
            let name = node.map_or("bend".to_owned(), usize::to_string);
            table.push([name].into_iter().chain(place.iter().map(|x| format!("{x:.decimals$}"))));
        }
        let time = seconds.map(|time| (time, "s")).or(ticks.map(|time| (time, "ticks")));
        let time = time
            .map(|(time, unit)| format!(", {} {unit} at the players' speed", format_number(time)));
        let [length, start, end] = [route.length, from.1, to.1].map(format_number);
        console::print(format_args!(
            "{}\nlength {length}{}; its ends are {start} and {end} from the places given",
            table.to_text(),
            time.unwrap_or_default()
        ))
    }

    /// The node that an end of the route names, and how far that is from the place given.
    fn end(&self, text: &str, map: &Map, router: &Router) -> Result<(usize, f64)> {
        let count = map.walks.nodes.len();
        if let Ok(node) = text.parse::<usize>() {
            ensure!(node < count, "there is no node {node}; the map has {count}, numbered from 0");
            return Ok((node, 0.0));
        }
        let number =
            |part: &str| part.trim().parse().ok().filter(|x: &f64| x.abs() <= MAX_COORDINATE);
        let place = match (
            text.split(',').map(number).collect::<Option<Vec<_>>>().as_deref(),
            map.dimensions,
        ) {
            (Some(&[x, y]), 2) => [x, y, 0.0],
            (Some(&[x, y, z]), 3) => [x, y, z],
            (_, axes) => {
                bail!("`{text}` is not a place on this map; give {axes} numbers parted by commas")
            }
        };
        let (node, gap) = router.snap(place).context("the map has no nodes")?;
        ensure!(
            self.snap.is_none_or(|limit| gap <= limit),
            "{text} is {} from the nearest node; raise --snap, or map play that goes there",
            format_number(gap)
        );
        Ok((node, gap))
    }
}
