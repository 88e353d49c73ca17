use std::path::PathBuf;

use anyhow::{Result, ensure};
use onlooker_gas::{Growth, Params};
use onlooker_maps::trace::read_points;
use onlooker_maps::{
    self as maps, Map, MapFiles, Plan, Subject, Summary, TrainingOptions, TrainingSet,
};

use crate::commands::inputs::{TrackerArgs, files_read, open_sources};
use crate::commands::{OutputArgs, existing};
use crate::console;

/// Learn a map from where players go
///
/// Beside G.json it writes G.graphml, pictures, curves, an animation and the page G.html.
#[derive(clap::Args)]
#[command(
    allow_negative_numbers = true,
    after_help = "Examples:
  onlooker map match.csv -o arena.json --nodes 80
  onlooker map pacman.olr -o maze.json --entity all
  onlooker map rematch.csv --resume arena.json -o arena2.json"
)]
pub struct Args {
    /// Tables with columns x and y (and perhaps z, t, player, segment), or recordings
    #[arg(required = true)]
    traces: Vec<PathBuf>,
    #[command(flatten)]
    output: OutputArgs,
    /// Find the maximum error and decay that settle near this many nodes, in any units
    #[arg(long, value_name = "N", conflicts_with_all = ["max_error", "error_decay", "resume", "interval"])]
    nodes: Option<usize>,
    /// A table of waypoints (x, y, z) to take the paper's measures against
    #[arg(long, value_name = "NODES.csv")]
    reference: Option<PathBuf>,
    /// Go on learning from a saved map, with its settings unless others are given
    #[arg(long, value_name = "G.json")]
    resume: Option<PathBuf>,
    /// How often to learn again with the play in another order, for the bands of the curves
    #[arg(long, value_name = "N", default_value_t = MapFiles::SEEDS, value_parser = clap::value_parser!(u32).range(..=1000))]
    seeds: u32,
    /// Write the JSON file alone
    #[arg(long)]
    graph_only: bool,
    /// Print the map's figures as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    learner: LearnerArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Input")]
struct InputArgs {
    /// Positions a second to take from each player [default: 10]
    #[arg(long, value_name = "HZ")]
    rate: Option<f64>,
    /// Ticks, rows or other units of time a second, where a table does not say [default: speeds are a tick]
    #[arg(long, value_name = "HZ")]
    source_rate: Option<f64>,
    /// How often to go through the traces [default: 1, or as often as --nodes needs]
    #[arg(long, value_name = "N")]
    passes: Option<usize>,
    /// Learn from these players of a table only
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    players: Vec<String>,
    /// Leave out the players that an is_bot column marks
    #[arg(long)]
    no_bots: bool,
    /// Let all files teach at once, not one after another
    #[arg(long)]
    together: bool,
    /// What to follow in recordings or `track`'s CSV: entities' names, or `all` [default: what the player steers]
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    entity: Vec<String>,
    #[command(flatten)]
    tracker: TrackerArgs,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Learner {
    /// Stable growing neural gas, which stops growing once the map fits
    Sgng,
    /// Fritzke's growing neural gas, which adds nodes at a fixed pace
    Gng,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Learner")]
struct LearnerArgs {
    /// The algorithm [default: sgng]
    #[arg(long)]
    learner: Option<Learner>,
    /// SGNG: the summed distance at which a node splits [default: 16000, scaled to the traces' units]
    #[arg(long, value_name = "E")]
    max_error: Option<f64>,
    /// SGNG: what every node's error loses at each input [default: 6, scaled alike]
    #[arg(long, value_name = "D")]
    error_decay: Option<f64>,
    /// SGNG: follow the paper's figure 5 as printed, with no floor to errors and no rerouting
    #[arg(long)]
    literal: bool,
    /// GNG: the inputs between new nodes [default: 300]
    #[arg(long, value_name = "N")]
    interval: Option<u64>,
    /// GNG: the share of their errors that a new node's parents keep [default: 0.5]
    #[arg(long, value_name = "SHARE")]
    split_keep: Option<f64>,
    /// GNG: the share of every error that is kept at each input [default: 0.995]
    #[arg(long, value_name = "SHARE")]
    error_keep: Option<f64>,
    /// How far the nearest node moves toward an input [default: 0.03]
    #[arg(long, value_name = "SHARE")]
    winner_step: Option<f64>,
    /// How far its neighbours move [default: 0.0006]
    #[arg(long, value_name = "SHARE")]
    neighbour_step: Option<f64>,
    /// The age past which an edge is deleted [default: 75]
    #[arg(long, value_name = "N")]
    max_age: Option<u32>,
    /// The cap on the node count [default: 100000]
    #[arg(long, value_name = "N")]
    max_nodes: Option<usize>,
    /// Remove a node that has been nearest to none of this many inputs
    #[arg(long, value_name = "INPUTS")]
    forget_after: Option<u64>,
    /// Lower the sampling rate once this many inputs have added no node
    #[arg(long, value_name = "INPUTS")]
    slow_after: Option<u64>,
}

impl LearnerArgs {
    /// `params` with every setting that was given.
    fn apply(&self, mut params: Params) -> Result<Params> {
        fn set<T: Copy>(setting: &mut T, given: Option<T>) {
            *setting = given.unwrap_or(*setting);
        }
        match (self.learner, params.growth) {
            (Some(Learner::Gng), Growth::Sgng { .. }) => params.growth = Params::gng(300).growth,
            (Some(Learner::Sgng), Growth::Gng { .. }) => params.growth = Params::sgng().growth,
            _ => {}
        }
        match &mut params.growth {
            Growth::Sgng { max_error, error_decay, literal } => {
                ensure!(
                    self.interval.is_none() && self.split_keep.or(self.error_keep).is_none(),
                    "--interval, --split-keep and --error-keep are GNG's; add --learner gng"
                );
                set(max_error, self.max_error);
                set(error_decay, self.error_decay);
                *literal |= self.literal;
            }
            Growth::Gng { interval, split_keep, error_keep } => {
                ensure!(
                    self.max_error.or(self.error_decay).is_none() && !self.literal,
                    "--max-error, --error-decay and --literal are SGNG's; use --learner sgng"
                );
                set(interval, self.interval);
                set(split_keep, self.split_keep);
                set(error_keep, self.error_keep);
            }
        }
        set(&mut params.winner_step, self.winner_step);
        set(&mut params.neighbour_step, self.neighbour_step);
        set(&mut params.max_age, self.max_age);
        set(&mut params.max_nodes, self.max_nodes);
        params.forget_after = self.forget_after.or(params.forget_after);
        params.slow_after = self.slow_after.or(params.slow_after);
        params.check()?;
        Ok(params)
    }
}

impl InputArgs {
    fn options(&self, saved: Option<&Map>) -> TrainingOptions {
        let mut options = TrainingOptions::default();
        options.rate = self.rate.or(saved.map(|map| map.rate)).unwrap_or(options.rate);
        options.source_rate = self.source_rate;
        options.players = self.players.clone();
        options.without_bots = self.no_bots;
        options.together = self.together;
        options.tracker = self.tracker.options();
        options.subject = Subject::named(&self.entity);
        options
    }
}

impl Args {
    pub fn run(self) -> Result<()> {
        let resume = self.resume.as_deref().map(Map::open).transpose()?;
        let params =
            self.learner.apply(resume.as_ref().map_or(Params::sgng(), |map| *map.gas.params()))?;
        ensure!(
            self.nodes.is_none() || params.errors().is_some(),
            "GNG never settles, so --nodes does not apply; cap it with --max-nodes"
        );
        // The saved map is no input here, so that --force can update it in place.
        let inputs =
            files_read(&self.traces, &[self.reference.as_deref(), self.input.tracker.file()]);
        let replace = existing(self.output.force);
        let files = MapFiles::claim(&self.output.output, self.graph_only, replace, &inputs)?;

        let mut plan = Plan::new(params);
        plan.reference =
            self.reference.as_deref().map(read_points).transpose()?.unwrap_or_default();
        let options = self.input.options(resume.as_ref());
        let training_set = if maps::are_recordings(&self.traces)? {
            ensure!(
                options.source_rate.is_none(),
                "--source-rate is for tables; `import --frame-rate` sets a recording's"
            );
            let (sources, _bar) = open_sources(&self.traces, options.tracker.game.as_deref(), 1)?;
            TrainingSet::watch(&sources, &options)?
        } else {
            TrainingSet::read(&self.traces, &options, &|text| console::note(text))?
        };
        let bar = console::progress("mapping", None);
        bar.enable_steady_tick(std::time::Duration::from_millis(120));
        bar.set_position(training_set.inputs.len() as u64);
        let is_unscaled = resume.is_none()
            && params.errors().is_some()
            && self.learner.max_error.or(self.learner.error_decay).is_none();
        plan.nodes = self.nodes;
        if is_unscaled && self.nodes.is_none() {
            plan.suit(&training_set);
        }
        plan.passes = self.input.passes;
        plan.resume = resume;
        plan.seeds = if self.graph_only { 0 } else { self.seeds };
        let learned = maps::learn(&training_set, &plan)?;
        files.write(&learned, &training_set, &plan.reference)?;
        drop(bar);

        self.advise(&learned.summary, is_unscaled && plan.nodes.is_none());
        let page = files.page().map(|page| format!("; see {}", page.display())).unwrap_or_default();
        console::note(format_args!("wrote {}{page}", self.output.output.display()));
        match self.json {
            true => console::print_json(&learned.summary),
            false => console::print(learned.summary.table().to_text()),
        }
    }

    fn advise(&self, summary: &Summary, has_papers_errors: bool) {
        let nodes = summary.nodes;
        if summary.reached_cap && self.learner.max_nodes.is_none() {
            console::note("the map reached its cap of nodes; choose its size with --nodes N");
        } else if has_papers_errors && !(10..2000).contains(&nodes) {
            console::note(format_args!(
                "{nodes} nodes: the default maximum error and decay may not suit these traces; \
                 --nodes N finds values that do"
            ));
        } else if self.nodes.is_some_and(|wanted| wanted.abs_diff(nodes) * 20 > wanted) {
            console::note(format_args!(
                "{nodes} nodes is the nearest count that these traces settle at"
            ));
        }
    }
}
