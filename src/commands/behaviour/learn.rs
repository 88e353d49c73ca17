use std::path::PathBuf;

use anyhow::{Result, bail};
use onlooker_models::{GameModel, Learner};
use onlooker_pairs::{self as pairs, ActionDistance, Reduction, SymbolDistance, Weight};
use onlooker_play::sources::source::Source;
use onlooker_report::Table;
use onlooker_rules as rules;
use serde_json::{Map, json};

use crate::commands::OutputArgs;
use crate::commands::inputs::{TrackerArgs, files_read, open_sources};
use crate::console;

/// For how long the learned game is played, to see whether it is one.
pub(super) const TRIAL_MINUTES: f64 = 10.0;

/// Learn what each object does, and write it as text that you can read and edit
#[derive(clap::Args)]
#[command(after_help = "Examples:
  onlooker learn one.olr two.olr -o pong.toml
  onlooker learn play.npz --game pong -o pong.toml --model pairs --reduce drop3 --weight ball.velocity=4")]
pub struct Args {
    /// Recordings of one game
    #[arg(required = true, value_name = "RECORDING")]
    recordings: Vec<PathBuf>,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    tracker: TrackerArgs,
    /// The kind of model [default: rules, or pairs where a flag of the pairs is given]
    #[arg(long, value_enum, value_name = "KIND")]
    model: Option<ModelKind>,
    /// The seed of everything random
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Read scores, lives and ends from the pixels, even where a file has its own
    #[arg(long)]
    pixels_only: bool,
    /// Print each entity's size as JSON
    #[arg(long)]
    json: bool,
    /// The most rules for one kind of object [default: 40]
    #[arg(long, value_name = "N", help_heading = "Rules", conflicts_with = "PairsArgs")]
    most_rules: Option<usize>,
    #[command(flatten)]
    pairs: Option<PairsArgs>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum ModelKind {
    /// A short ordered list of rules in words
    Rules,
    /// Situation-prediction pairs and the nearest-neighbour rule
    Pairs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Pairs")]
struct PairsArgs {
    #[arg(long, value_name = "METHOD", default_value_t = Reduction::None, help = reduce_help())]
    reduce: Reduction,
    /// How many neighbours vote in ENN, RENN, All-kNN, DROP1 to DROP5 and DEL
    #[arg(long, value_name = "K", default_value_t = pairs::Params::default().neighbours)]
    neighbours: usize,
    /// A weight of the distance: position, velocity, symbol or hidden, for all entities or for
    /// one; or action or pointer. All are 1, but hidden is 200. May be repeated
    #[arg(long, value_name = "[ENTITY.]PART=N")]
    weight: Vec<Weight>,
    /// The distance between two actions in place of 1, such as up,down=2. May be repeated
    #[arg(long, value_name = "A,B=N")]
    action_distance: Vec<ActionDistance>,
    /// The distance between two symbols in place of 1, such as player_score:0,1=5. May be repeated
    #[arg(long, value_name = "ENTITY:A,B=N")]
    symbol_distance: Vec<SymbolDistance>,
}

fn reduce_help() -> String {
    let methods = Vec::from_iter(Reduction::all().map(Reduction::name));
    format!("How to choose which pairs to keep: {}", methods.join(", "))
}

impl PairsArgs {
    fn into_params(self) -> pairs::Params {
        let mut params = pairs::Params::default();
        self.weight.into_iter().for_each(|weight| params.distance.weigh(weight));
        params.distance.actions = self.action_distance;
        params.distance.symbols = self.symbol_distance;
        params.reduction = self.reduce;
        params.neighbours = self.neighbours;
        params
    }
}

impl Args {
    pub fn run(self) -> Result<()> {
        let learner = match (self.model, self.pairs, self.most_rules) {
            (Some(ModelKind::Rules), Some(_), _) => {
                bail!(
                    "--reduce, --neighbours and the distances are for --model pairs; leave them out"
                )
            }
            (Some(ModelKind::Pairs), _, Some(_)) => {
                bail!("--most-rules is for --model rules; leave it out")
            }
            (Some(ModelKind::Pairs), flags, _) | (None, flags @ Some(_), _) => {
                let mut params = flags.map(PairsArgs::into_params).unwrap_or_default();
                params.seed = self.seed;
                Learner::Pairs(params)
            }
            (_, None, most_rules) => {
                let mut params = rules::Params::default();
                (params.most_rules, params.seed) =
                    (most_rules.unwrap_or(params.most_rules), self.seed);
                Learner::Rules(params)
            }
        };
        let output = self.output.claim(&files_read(&self.recordings, &[self.tracker.file()]))?;
        let (sources, bar) = open_sources(&self.recordings, self.tracker.game.as_deref(), 2)?;
        let sources = Source::pixels_only(sources, self.pixels_only);
        bar.set_message("learning");
        let model = GameModel::learn(&sources, &self.tracker.options(), &learner)?;
        output.write(model.to_text()?)?;
        drop(bar);
        if model.tracker_model().profile().name.is_empty() {
            console::note("no recording names its game; --game would name its objects, if known");
        }
        console::note(format_args!("wrote {}", output.path().display()));

        let trial = model
            .mechanics()
            .and(model.tracker_model().art())
            .map(|_| model.try_out(TRIAL_MINUTES, self.seed))
            .transpose()?;
        trial
            .iter()
            .flat_map(|it| &it.warnings)
            .for_each(|it| console::note(format_args!("warning: {it}")));
        let entities = model.model().entities().into_iter();
        if self.json {
            let sizes = entities.map(|entity| (entity.name, json!({ "size": entity.size })));
            return console::print_json(
                &json!({ "entities": Map::from_iter(sizes), "trial": trial }),
            );
        }
        let mut table =
            Table::new(["entity", if model.rules().is_ok() { "rules" } else { "pairs" }]);
        entities.for_each(|entity| table.push([entity.name, entity.size.to_string()]));
        let played = trial.map(|it| {
            format!(
                "\n\nAgainst {TRIAL_MINUTES} minutes of random inputs the learned game gives {:.1} points and {:.1} games a minute.",
                it.points_a_minute, it.games_a_minute
            )
        });
        console::print(table.to_text() + &played.unwrap_or_default())
    }
}
