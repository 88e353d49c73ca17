//! Beyond the paper: a map of a chosen size against k-means, and its routes for unseen players.

use anyhow::{Result, ensure};
use onlooker_gas::{
    Params, Point, PointSet, Router, Walks, Ways, distance, mean_distance, points_along,
};
use onlooker_maps::trace::{Trace, Traces};
use onlooker_maps::{Learned, Plan, TrainingSet, learn};
use onlooker_report::{Figure, Plot, Spread, Table};
use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::claims::{Claim, Verdict, report};
use super::course::Runs;
use super::kmeans::kmeans;
use super::random::random;
use super::world::{RATE, Recorded, SIMULATED, simulated_match};
use crate::{Context, Outcome};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    seeds: usize,
    nodes: usize,
    snap: f64,
    near: f64,
    screen_snap: f64,
    screen_near: f64,
}

const WAYS: [(&str, Option<Ways>); 4] = [
    ("walked edges", Some(Ways::Walked)),
    ("walked edges, straight and shortest", Some(Ways::WalkedStraight)),
    ("all learned edges", Some(Ways::Learned)),
    ("a straight line", None),
];

/// How one way of routing serves the held-out segments, as shares.
#[derive(Clone, Copy, Serialize)]
struct Service {
    /// Of all pairs of a start and an end. A pair with an end too far from any node has no route.
    routed: f64,
    /// Of the routes' length, near a sample of any player.
    near_any: f64,
    /// The same, near a sample of the players that the map never saw.
    near_held_out: f64,
}

fn learn_map(traces: &Traces, nodes: usize) -> Result<(TrainingSet, Learned)> {
    let (training_set, mut plan) =
        (TrainingSet::new(std::slice::from_ref(traces), RATE, false)?, Plan::new(Params::sgng()));
    plan.nodes = Some(nodes);
    let learned = learn(&training_set, &plan)?;
    Ok((training_set, learned))
}

fn ground(traces: &Traces) -> PointSet {
    PointSet::distinct(traces.segments().flat_map(|segment| segment.positions.iter().copied()))
}

/// Learns from the first half of the players, and routes the segments of the rest in each of [`WAYS`].
fn hold_out(traces: &Traces, settings: &Settings) -> Result<[Service; 4]> {
    let (mut taught, mut held_out) = (traces.clone(), traces.clone());
    held_out.players = taught.players.split_off(traces.players.len() / 2);
    let walks = learn_map(&taught, settings.nodes)?.1.map.walks;
    let ends = |path: &[Point]| [path[0], path[path.len() - 1]];
    let pairs: Vec<[Point; 2]> =
        held_out.segments().map(|segment| ends(&segment.positions)).collect();
    let grounds = [ground(traces), ground(&held_out)];
    Ok(WAYS.map(|(_, ways)| {
        let routes = ways.map_or_else(
            || pairs.iter().map(Vec::from).collect(),
            |ways| routes(&walks, ways, &pairs, settings.snap),
        );
        let (mut length, mut near) = (0.0, [0.0; 2]);
        for leg in routes.iter().flat_map(|route| route.windows(2)) {
            let leg_length = distance(leg[0], leg[1]);
            let pieces = (8.0 * leg_length / settings.near).clamp(8.0, 1000.0) as usize;
            length += leg_length;
            for (near, ground) in near.iter_mut().zip(&grounds) {
                let on = points_along(leg[0], leg[1], pieces)
                    .filter(|&at| ground.distance_to(at) <= settings.near);
                *near += leg_length * on.count() as f64 / pieces as f64;
            }
        }
        Service {
            routed: routes.len() as f64 / pairs.len() as f64,
            near_any: near[0] / length,
            near_held_out: near[1] / length,
        }
    }))
}

fn routes(walks: &Walks, ways: Ways, pairs: &[[Point; 2]], snap: f64) -> Vec<Vec<Point>> {
    let router = Router::new(walks, ways);
    let route = |ends: &[Point; 2]| {
        let [from, to] = ends.map(|end| router.snap(end).filter(|snapped| snapped.1 <= snap));
        Some(router.route(from?.0, to?.0)?.positions)
    };
    pairs.iter().filter_map(route).collect()
}

pub fn run(context: &Context) -> Result<Outcome> {
    let mut settings: Settings = context.settings()?;
    let runs = Runs { seeds: settings.seeds, minutes: 1.0 }.checked(context)?;
    let (mut traces, mut account) = match Recorded::read(context)? {
        Some(recorded) => {
            settings.nodes = recorded.nodes(settings.nodes);
            if recorded.traces.on_screen {
                (settings.snap, settings.near) = (settings.screen_snap, settings.screen_near);
            }
            (recorded.traces, recorded.account)
        }
        None => (simulated_match(context.seed), SIMULATED.to_owned()),
    };
    let (training_set, whole) = learn_map(&traces, settings.nodes)?;
    let (count, fit) = (whole.summary.nodes, whole.summary.mean_distance);
    let kmeans_fits = runs.each_seed(context, "k-means", |seed| {
        Ok(mean_distance(
            &training_set.inputs,
            &PointSet::new(kmeans(&training_set.inputs, settings.nodes, seed)),
        ))
    })?;
    let kmeans_fit = Spread::of(kmeans_fits);

    if let [only] = &traces.players[..] {
        ensure!(only.segments.len() >= 2, "holding play out needs two players or two segments");
        let alone = |segment| Trace { player: only.player.clone(), segments: vec![segment] };
        traces.players = only.segments.iter().cloned().map(alone).collect();
        account += " There is one player, so segments are held out in place of players.";
    }
    let in_order = hold_out(&traces, &settings)?;
    let splits = runs.each_seed(context, "held-out players", |seed| {
        let mut shuffled = traces.clone();
        shuffled.players.shuffle(&mut random(seed, 0));
        hold_out(&shuffled, &settings)
    })?;
    let percent = |way: usize, share: fn(&Service) -> f64| {
        Spread::of(splits.iter().map(|split| 100.0 * share(&split[way])))
    };
    let (routed, near) = (percent(0, |way| way.routed), percent(0, |way| way.near_any));

    let (miss, ratio) =
        (count.abs_diff(settings.nodes) as f64 / settings.nodes as f64, fit / kmeans_fit.mean);
    let aim = |text: String, holds, in_part, evidence| {
        Claim::new("ours", text, Verdict::of(holds, in_part), evidence)
    };
    let claims = [
        aim(
            format!("Tuning lands within 5% of {} nodes", settings.nodes),
            miss <= 0.05,
            miss <= 0.1,
            format!("nodes: {count}"),
        ),
        aim(
            "Samples lie within 1.12 times k-means' distance".into(),
            ratio <= 1.12,
            ratio <= 1.25,
            format!("mean distance: {fit:.1}, k-means {kmeans_fit}, ratio {ratio:.3}"),
        ),
        aim(
            "95% of held-out segments get a route".into(),
            routed.mean >= 95.0,
            routed.mean >= 85.0,
            format!("walked edges: {routed}%"),
        ),
        aim(
            format!("98% of routes' length is within {} units of a sample", settings.near),
            near.mean >= 98.0,
            near.mean >= 90.0,
            format!(
                "walked edges: {near}%; all learned edges: {}%",
                percent(2, |way| way.near_any)
            ),
        ),
    ];
    let mut table = Table::new([
        "routes over",
        "split",
        "pairs routed (%)",
        "length near any sample (%)",
        "near a held-out sample (%)",
    ]);
    let shares: [fn(&Service) -> f64; 3] =
        [|way| way.routed, |way| way.near_any, |way| way.near_held_out];
    for (way, (name, _)) in WAYS.iter().enumerate() {
        let row = |split: &str, cells: [String; 3]| {
            [name.to_string(), split.to_owned()].into_iter().chain(cells)
        };
        table.push(row(
            "first half teaches",
            shares.map(|share| format!("{:.1}", 100.0 * share(&in_order[way]))),
        ));
        table.push(row("random halves", shares.map(|share| percent(way, share).to_string())));
    }
    let numbers = json!({
        "map": whole.summary,
        "kmeans_mean_distance": kmeans_fit,
        "ways": WAYS.map(|way| way.0),
        "first_half_teaches": in_order,
        "random_halves": splits,
    });
    let mut outcome = report(&account, runs.seeds, &claims, numbers)?;
    outcome.summary += &format!("\n\n{}", table.to_text());
    let caption = format!(
        "Routes between the ends of held-out segments, each snapped to a node within {} units.",
        settings.snap
    );
    let plot = WAYS.iter().enumerate().fold(
        Plot::new("Each split").x("pairs routed").y("length near a sample"),
        |plot, (way, (name, _))| {
            plot.scatter(name, splits.iter().map(|split| [split[way].routed, split[way].near_any]))
        },
    );
    outcome.table("routes", &caption, &table).figure(
        "routes",
        "Shares, for each random split.",
        &Figure::from(plot),
    )?;
    let backdrop = onlooker_maps::Backdrop {
        samples: &training_set.inputs,
        reference: &[],
        dimensions: training_set.dimensions,
        y_down: training_set.on_screen,
    };
    outcome.figure(
        "map",
        "The map learned from all players.",
        &backdrop.views(&whole.map.walks),
    )?;
    Ok(outcome)
}
