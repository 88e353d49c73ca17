//! Recordings to readings: the looks, the rules and the map are learned, and then each frame is measured.

use anyhow::{Result, bail};
use onlooker_maps::trace::{Segment, Trace, Traces};
use onlooker_play::sources::source::Source;
use onlooker_play::sources::tracker::TrackerModel;
use onlooker_scene::in_parallel;

use super::practice::Excerpt;
use super::{Practice, SenseOptions, Tally, World, learn_map, screen};
use crate::senses::{Readings, Schema};

/// The nodes of a learned map, unless a number is given, and the positions a second that it learns from.
const NODES: usize = 24;
const MAP_RATE: f64 = 10.0;

pub fn fit(
    sources: &[Source],
    options: &SenseOptions,
    schema: &mut Schema,
) -> Result<(World, Readings, Option<Practice>)> {
    Source::check_learnable(sources)?;
    let frame_rate = Source::common_rate(sources)?;
    let sources = &Source::split(sources)?;
    let tracker = TrackerModel::fit(sources, &options.tracker)?;
    let sources = &tracker.games(sources)?;
    let excerpt = Excerpt::of(&tracker, sources)?;
    let learns_game = tracker.art().is_some() && (options.forecast || options.calibrate);
    let (rules, game) = learns_game.then(|| excerpt.learn_game()).flatten().unzip();
    let [last_point, last_step] = rules.as_ref().map_or([None; 2], |rules| rules.limits());
    screen::suggest(schema, &excerpt.controls);
    let mut world = World {
        frame_rate,
        last_point,
        last_step,
        controls: Some(excerpt.controls),
        rules: rules.filter(|_| options.forecast).map(|rules| rules.to_string()),
        map: options.map.clone(),
        tracker: Some(tracker.clone()),
        ..World::default()
    };
    world.load_rules()?;
    let (mut readings, teacher) = watch(&world, &tracker, sources, None)?;
    if world.map.is_none() {
        world.map = learn_map(&own_walks(&readings, sources), MAP_RATE, options.nodes, NODES)?;
    }
    sense_nodes(&world, &mut readings);
    let kinds = tracker.online().kinds().to_vec();
    let practice = game.filter(|_| options.calibrate).map(|game| Practice { game, kinds, teacher });
    Ok((world, readings, practice))
}

pub fn read(
    world: &World,
    tracker: &TrackerModel,
    sources: &[Source],
    schema: &Schema,
) -> Result<Readings> {
    if let Some(rate) = world.frame_rate {
        sources.iter().try_for_each(|source| source.check_rate(rate, "the model"))?;
    }
    sources.iter().try_for_each(Source::check_actions)?;
    let mut readings = watch(world, tracker, &tracker.games(sources)?, Some(schema))?.0;
    sense_nodes(world, &mut readings);
    Ok(readings)
}

fn sense_nodes(world: &World, readings: &mut Readings) {
    let width = readings.columns.len();
    let rows = readings.sequences.iter_mut().flat_map(|rows| rows.chunks_mut(width));
    rows.for_each(|row| screen::sense_nodes(row, world.nodes()));
}

/// One sequence for each episode.
fn watch(
    world: &World,
    tracker: &TrackerModel,
    episodes: &[Source],
    schema: Option<&Schema>,
) -> Result<(Readings, Tally)> {
    let mut readings =
        screen::FeatureExtractor::new(tracker.online().kinds(), world, schema).readings();
    let tallies: Vec<Tally>;
    (readings.sequences, tallies) =
        in_parallel(episodes, |episode| screen::rows(world, tracker, episode, schema))?
            .into_iter()
            .unzip();
    let (all, width) = (&readings.sequences, readings.columns.len());
    let shows =
        |row: &[_]| screen::own_place(row).is_some() || screen::nearest_offset(row).is_some();
    if let Some(source) = Source::first_without(episodes, |at| screen::has_inputs(&all[at], width))
    {
        bail!(
            "{} has no inputs: the stick and the button are never used; leave it out, or import \
             it with its actions",
            source.path().display()
        );
    }
    if let Some(source) = Source::first_without(episodes, |at| all[at].chunks(width).any(shows)) {
        bail!(
            "nothing that moves ever shows in {}; give play of the model's game, while it runs",
            source.path().display()
        );
    }
    Ok((readings, tallies.into_iter().fold(Tally::default(), Tally::plus)))
}

/// Where the player's object went in each recording.
fn own_walks(readings: &Readings, sources: &[Source]) -> Vec<Traces> {
    let walk = |(rows, source): (&Vec<_>, &Source)| {
        let places = rows.chunks(readings.columns.len()).filter_map(screen::own_place);
        let time = |(frame, place)| (frame as f64 / source.header().pace(), place);
        let (times, positions): (Vec<f64>, _) = places.enumerate().map(time).unzip();
        let mut traces = Traces { dimensions: 2, ..Default::default() };
        let segments = vec![Segment { times, positions, extras: Vec::new() }];
        traces.players.push(Trace { player: source.name(), segments });
        traces
    };
    readings.sequences.iter().zip(sources).map(walk).collect()
}
