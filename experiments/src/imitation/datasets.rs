//! The play that is learned from, and the play that is held out.

use std::borrow::Cow;
use std::path::PathBuf;

use anyhow::{Context as _, Result, ensure};
use onlooker_bayes::{ActionKind, Data, Family, Model, Motor, Shape};
use onlooker_imitation::{Play, SenseOptions, Senses, pickups_for};
use onlooker_maps::trace::{ReadOptions, Traces};
use onlooker_play::sources::source::Source;

use super::settings::{Settings, Variant};
use crate::maps::simulated_match;
use crate::{Context, Sort};

/// The steps in each sequence of a planted model's play, and how many sequences teach and test.
const PLANTED_STEPS: usize = 1000;
const PLANTED_SEQUENCES: [usize; 2] = [30, 10];

#[derive(Clone)]
pub struct Split {
    pub training: Data,
    pub held_out: Data,
    /// What each sensor reads, the high-level ones first.
    pub sensors: Vec<String>,
    /// The model that made the play, if one did.
    pub truth: Option<Model>,
}

pub struct Dataset {
    pub name: String,
    /// Who played, and what is held out, in words.
    pub account: String,
    origin: Origin,
}

enum Origin {
    /// Each seed plants its own model, with this many decisions.
    Planted(usize),
    /// As sensed with a map, and where a variant asks, without one.
    Played(Vec<Split>),
}

impl Dataset {
    pub fn split(&self, variant: &Variant, seed: u64) -> Result<Cow<'_, Split>> {
        match &self.origin {
            Origin::Played(splits) => Ok(Cow::Borrowed(&splits[usize::from(variant.without_map)])),
            Origin::Planted(decisions) => {
                let motors = ActionKind::ALL.into_iter().zip([4, 2, 3]);
                let motors = motors.map(|(kind, values)| Motor { kind, values }).collect();
                let shape = Shape::new(vec![3; 3], vec![4; 3], motors)?;
                let truth = Model::random(Family::Chameleon, shape, *decisions, !seed)?;
                let [training, held_out] = [0, 1].map(|part| {
                    truth.simulate(
                        PLANTED_SEQUENCES[part],
                        PLANTED_STEPS,
                        seed ^ (part as u64) << 32,
                    )
                });
                Ok(Cow::Owned(Split {
                    training,
                    held_out,
                    sensors: Vec::new(),
                    truth: Some(truth),
                }))
            }
        }
    }

    fn sensed(
        name: &str,
        account: String,
        [training, held_out]: [Play; 2],
        options: &SenseOptions,
        settings: &Settings,
    ) -> Result<Self> {
        let split = |nodes: Option<usize>| -> Result<Split> {
            let mut options = options.clone();
            options.nodes = nodes;
            let (senses, training) = Senses::fit(&training, &options)?;
            let held_out = senses.steps(&held_out, &|_| {})?;
            Ok(Split { training, held_out, sensors: senses.names(), truth: None })
        };
        let without_map = settings.variants.iter().any(|it| it.without_map).then_some(Some(0));
        let splits = [None].into_iter().chain(without_map).map(split).collect::<Result<_>>();
        let splits = splits.with_context(|| format!("cannot learn from {name}"))?;
        Ok(Self { name: name.to_owned(), account, origin: Origin::Played(splits) })
    }
}

pub fn planted(_: &Context, settings: &Settings) -> Result<Vec<Dataset>> {
    let [training, held_out] = PLANTED_SEQUENCES.map(|sequences| sequences * PLANTED_STEPS);
    let account = format!(
        "Each seed plants a random CHAMELEON model with {} decisions, three sensors of each level \
         and all three kinds of action. {training} steps of its play teach, and {held_out} more \
         are held out.",
        settings.decisions
    );
    let origin = Origin::Planted(settings.decisions);
    Ok(vec![Dataset { name: "planted models".into(), account, origin }])
}

/// The user's recordings and each file of traces, or else scripted Pong and a simulated match.
pub fn played(context: &Context, settings: &Settings) -> Result<Vec<Dataset>> {
    let (recordings, traces) = (context.data(Sort::Recording), context.data(Sort::Traces));
    let (mut datasets, is_built_in) = (Vec::new(), recordings.is_empty() && traces.is_empty());
    if is_built_in || !recordings.is_empty() {
        datasets.push(of_recordings(context, settings)?);
    }
    if is_built_in {
        let who = "The players are simulated walkers on a map of our own, not people.";
        let traces = simulated_match(context.seed);
        datasets.push(of_traces("simulated match", who, traces, None, settings)?);
    }
    for path in &traces {
        let mut read = Traces::read(path, ReadOptions::default())?;
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let who = if read.remove_bots() { "Any bots are left out." } else { "" };
        if read.players.len() < 2 {
            context.note(&format!("{name} is left out: it has no second player to hold out"));
            continue;
        }
        let items = context.data(Sort::Items);
        let is_alone = traces.len() == 1 && items.len() == 1;
        let pickups = items.into_iter().find(|it| is_alone || *it == pickups_for(path));
        datasets.push(of_traces(&name, who, read, pickups, settings)?);
    }
    ensure!(!datasets.is_empty(), "no play can be held out; give traces of two players or more");
    Ok(datasets)
}

fn of_recordings(context: &Context, settings: &Settings) -> Result<Dataset> {
    let mut sources = context.recordings()?;
    ensure!(sources.len() > 1, "the last recording is held out, so give two or more");
    let last = sources.split_off(sources.len() - 1);
    let names: Vec<String> = sources.iter().map(Source::name).collect();
    let header = last[0].header();
    let name = format!("{} {}", header.player, header.game.as_deref().unwrap_or("play"));
    let account =
        format!("It learns from {}, and {} is held out.", names.join(", "), last[0].name());
    let mut options = SenseOptions::default();
    options.tracker.game = context.game.map(Into::into);
    Dataset::sensed(&name, account, [sources, last].map(Play::Recordings), &options, settings)
}

fn of_traces(
    name: &str,
    who: &str,
    traces: Traces,
    pickups: Option<PathBuf>,
    settings: &Settings,
) -> Result<Dataset> {
    let mut teachers: Vec<String> = traces.players.iter().map(|it| it.player.clone()).collect();
    let held_out = teachers.split_off(teachers.len().div_ceil(2));
    let account = format!(
        "Players who teach: {}. Held out: {}. {who}",
        teachers.join(", "),
        held_out.join(", ")
    );
    let options = SenseOptions { pickups, ..Default::default() };
    let play = [teachers, held_out].map(|players| Play::Traces(vec![traces.clone()], players));
    Dataset::sensed(name, account, play, &options, settings)
}
