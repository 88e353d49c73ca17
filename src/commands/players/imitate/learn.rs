use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use onlooker_bayes::{Family, Focus, MotorTables, Params, Progress};
use onlooker_files::output::Output;
use onlooker_imitation::{Imitator, Play, Schema, SenseOptions, Senses, pickups_for};
use onlooker_maps::Map;
use onlooker_report::format_number;
use serde_json::json;

use super::{DataArgs, game_of, warn};
use crate::commands::inputs::{TrackerArgs, files_read};
use crate::commands::{OutputArgs, existing};
use crate::console;

/// Learn a model of the player from recordings, traces or a table
///
/// Beside the model it writes a page, named like it with .html, on what the model has learned.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  onlooker imitate learn 1.olr 2.olr 3.olr -o me.toml
  onlooker imitate learn match.csv --players 0,1,2,3 -o team.toml --model lehy
  onlooker imitate learn steps.csv --schema senses.toml -o bot.toml --decisions 4")]
pub struct Args {
    #[command(flatten)]
    data: DataArgs,
    #[command(flatten)]
    output: OutputArgs,
    /// Go on from a saved or edited model, with its sensors and decisions
    #[arg(long, value_name = "MODEL", conflicts_with_all = ["SenseArgs", "tracker", "model", "decisions", "restarts"])]
    start: Option<PathBuf>,
    /// Write the model alone
    #[arg(long)]
    no_page: bool,
    /// Print the sensors, the losses and the likelihood at each iteration as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    tracker: TrackerArgs,
    #[command(flatten)]
    senses: SenseArgs,
    #[command(flatten)]
    learner: LearnerArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Sensors")]
struct SenseArgs {
    /// A TOML file that declares sensors and actions [default: chosen from the data]
    #[arg(long, value_name = "FILE")]
    schema: Option<PathBuf>,
    /// The columns of a table that are its actions, all taken as motion
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    actions: Vec<String>,
    /// The size of the map to learn and sense, or 0 for none [default: 100 for traces, 24 for recordings]
    #[arg(long, value_name = "N", conflicts_with = "map")]
    nodes: Option<usize>,
    /// Sense a map that `onlooker map` wrote
    #[arg(long, value_name = "G.json")]
    map: Option<PathBuf>,
    /// A table of the pickups' places in traces [default: NAME_items.csv beside NAME.csv]
    #[arg(long, value_name = "FILE")]
    items: Option<PathBuf>,
    /// Steps a second in traces [default: 10]
    #[arg(long, value_name = "HZ")]
    rate: Option<f64>,
    /// Do not sense what the learned rules foretell: where things will pass, and which way is best
    #[arg(long)]
    no_forecast: bool,
    /// How many steps late the player sees things, from 0 to 32 [default: learned]
    #[arg(long, value_name = "STEPS")]
    delay: Option<usize>,
    /// Do not match the teacher's skill and rhythm by playing the learned game
    #[arg(long)]
    no_calibration: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum ModelName {
    /// Attends to one sensor of each level at a time, and is learned by EM
    Chameleon,
    /// Multiplies all the sensors' opinions, and is learned step by step
    Lehy,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum FocusName {
    Learned,
    /// The schema's weights or those of --start, as in the paper
    Hand,
    Uniform,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum MotorsName {
    /// Fitted together, so that their product predicts the action
    Fitted,
    /// Each counted alone
    Counted,
    /// Those of --start, as in the paper
    Kept,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Learner")]
struct LearnerArgs {
    /// The model [default: chameleon]
    #[arg(long, ignore_case = true)]
    model: Option<ModelName>,
    /// How many decisions, from 1 to 32 [default: chosen on held-out data]
    #[arg(long, value_name = "N")]
    decisions: Option<usize>,
    /// Random starts, of which the most likely is kept [default: 4]
    #[arg(long, value_name = "N")]
    restarts: Option<usize>,
    /// The most iterations from one start [default: 200; Le Hy's model makes 8 at most]
    #[arg(long, value_name = "N")]
    iterations: Option<usize>,
    /// How strongly a row of a table is drawn toward similar rows, in counts [default: 1]
    #[arg(long, value_name = "COUNTS")]
    smoothing: Option<f64>,
    /// CHAMELEON: its focus weights [default: hand if the schema sets any, else learned]
    #[arg(long)]
    focus: Option<FocusName>,
    /// CHAMELEON: raise its distributions to this power at each iteration, as the paper does
    #[arg(long, value_name = "N")]
    sharpen: Option<f64>,
    /// Le Hy: its motor tables [default: fitted]
    #[arg(long)]
    motors: Option<MotorsName>,
    /// The seed of the random starts and the calibration
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

impl LearnerArgs {
    fn params(&self, schema: &Schema, start: Option<&Imitator>) -> Result<Params> {
        let named = if matches!(self.model, Some(ModelName::Lehy)) {
            Family::LeHy
        } else {
            Family::Chameleon
        };
        let mut params = Params::new(start.map_or(named, |start| start.model().family()));
        match params.family {
            Family::Chameleon => ensure!(self.motors.is_none(), "--motors is for --model lehy"),
            Family::LeHy => ensure!(
                self.focus.is_none() && self.sharpen.is_none(),
                "--focus and --sharpen are for --model chameleon"
            ),
        }
        params.focus = match (self.focus, schema.sets_focus()) {
            (Some(FocusName::Learned), _) | (None, false) => Focus::Learned,
            (Some(FocusName::Hand), _) | (None, true) => Focus::Hand,
            (Some(FocusName::Uniform), _) => Focus::Uniform,
        };
        ensure!(
            params.focus != Focus::Hand || schema.sets_focus() || start.is_some(),
            "--focus hand needs weights; give sensors a `focus` in --schema, or edit a model for --start"
        );
        params.motors = match self.motors {
            Some(MotorsName::Fitted) | None => MotorTables::Fitted,
            Some(MotorsName::Counted) => MotorTables::Counted,
            Some(MotorsName::Kept) => MotorTables::Kept,
        };
        params.start = start.map(|start| start.model().clone());
        (params.decisions, params.sharpening, params.seed) =
            (self.decisions, self.sharpen, self.seed);
        params.restarts = self.restarts.unwrap_or(params.restarts);
        params.iterations = self.iterations.unwrap_or(params.iterations);
        params.smoothing = self.smoothing.unwrap_or(params.smoothing);
        params.check()?;
        Ok(params)
    }
}

impl SenseArgs {
    fn options(&self, tracker: &TrackerArgs) -> Result<SenseOptions> {
        let mut options = SenseOptions {
            schema: self.schema.as_deref().map(Schema::open).transpose()?.unwrap_or_default(),
            ..Default::default()
        };
        if !self.actions.is_empty() {
            options.schema = options.schema.with_motion(self.actions.clone());
        }
        options.map = self.map.as_deref().map(Map::open).transpose()?;
        (options.tracker, options.nodes, options.pickups) =
            (tracker.options(), self.nodes, self.items.clone());
        (options.forecast, options.delay, options.calibrate) =
            (!self.no_forecast, self.delay, !self.no_calibration);
        options.rate = self.rate.unwrap_or(options.rate);
        Ok(options)
    }
}

impl Args {
    pub fn run(self) -> Result<()> {
        let mut start = self.start.as_deref().map(Imitator::open).transpose()?;
        let mut options = self.senses.options(&self.tracker)?;
        let schema = start.as_ref().map_or(&options.schema, |start| start.senses().schema());
        let params = self.learner.params(schema, start.as_ref())?;
        let (output, page) = self.claim()?;

        let game = self.tracker.game.as_deref().or(start.as_ref().and_then(game_of));
        let (play, bar) = self.data.open(game, schema)?;
        let is_traced = matches!(play, Play::Traces(..));
        ensure!(
            is_traced || self.senses.items.is_none() && self.senses.rate.is_none(),
            "--items and --rate are for traces, which are tables with columns x and y"
        );
        ensure!(
            self.senses.delay.is_none() || matches!(play, Play::Recordings(_)),
            "--delay is for recordings"
        );
        if is_traced && start.is_none() && options.pickups.is_none() {
            options.pickups = Some(pickups_for(&self.data.data[0])).filter(|path| path.is_file());
            let say =
                |path: &PathBuf| console::note(format_args!("pickups are from {}", path.display()));
            bar.suspend(|| options.pickups.iter().for_each(say));
        }
        let studied = match &start {
            Some(start) => {
                start.senses().steps(&play, &warn).map(|data| (start.senses().clone(), data))
            }
            None => Senses::fit(&play, &options),
        };
        let (senses, data) = studied.with_context(|| self.data.blame("learn from"))?;
        start.iter_mut().try_for_each(|start| start.remember(&play))?;
        drop((play, bar));

        let bar = console::progress("learning", None);
        let watch = |Progress { is_trial, loss, model, .. }: Progress| {
            let (verb, decisions) =
                (if is_trial { "trying" } else { "learning" }, model.decisions());
            bar.set_message(format!("{verb} {decisions} decisions: {loss:.4} nats a step"));
            bar.inc(1);
        };
        let (imitator, fit) = match &start {
            Some(start) => start.refine(&data, &params, &watch)?,
            None => Imitator::learn(senses, &data, &params, &watch)?,
        };
        output.write(imitator.to_text()?)?;
        let title = output.path().file_name().unwrap_or_default().to_string_lossy();
        page.iter().try_for_each(|page| page.write(imitator.page(&title, &fit, &data)?))?;
        drop(bar);

        let see = page.map(|page| format!("; see {}", page.path().display())).unwrap_or_default();
        console::note(format_args!("wrote {}{see}", output.path().display()));
        let (score, names) = (imitator.score(&data)?, imitator.senses().names());
        let (high, low) = names.split_at(data.shape().high().len());
        if self.json {
            let climb: Vec<f64> =
                fit.losses[fit.best].iter().map(|loss| -loss * score.steps as f64).collect();
            return console::print_json(&json!({
                "model": score.model, "decisions": fit.model.decisions(), "high": high, "low": low,
                "steps": score.steps, "sequences": score.sequences, "trials": fit.trials,
                "training_log_loss": score.log_loss, "training_baseline_log_loss": score.baseline_log_loss,
                "log_likelihood": climb, "decision_names": imitator.decisions(),
                "delay": imitator.senses().delay(), "power": imitator.power(), "heed": imitator.heed(),
            }));
        }
        let delay = imitator.senses().delay().map(|it| format!("reaction delay: {it} steps\n"));
        let power = imitator.power().map(|it| format!("calibrated to the power {it}\n"));
        let power = imitator
            .heed()
            .map(|heed| format!("calibrated to heed the rules by {heed}\n"))
            .or(power);
        console::print(format_args!(
            "{} decisions, from {} steps: {}\nhigh-level sensors: {}\nlow-level sensors: {}\n{}{}\
             training log loss: {} nats a step ({} from the previous action alone)",
            fit.model.decisions(),
            score.steps,
            imitator.decisions().join("; "),
            high.join("; "),
            low.join("; "),
            delay.unwrap_or_default(),
            power.unwrap_or_default(),
            format_number(score.log_loss),
            format_number(score.baseline_log_loss)
        ))
    }

    /// The model's file and its page.
    fn claim(&self) -> Result<(Output, Option<Output>)> {
        // The model to start from is no input here, so that --force can update it in place.
        let SenseArgs { schema, map, items, .. } = &self.senses;
        let items = items.clone().unwrap_or_else(|| pickups_for(&self.data.data[0]));
        let others = [schema.as_deref(), map.as_deref(), Some(&items), self.tracker.file()];
        let inputs = files_read(&self.data.data, &others);
        let (output, page) =
            (self.output.claim(&inputs)?, self.output.output.with_extension("html"));
        ensure!(page != output.path(), "name the model with .toml; its page is written beside it");
        let page =
            (!self.no_page).then(|| Output::claim(&page, existing(self.output.force), &inputs));
        Ok((output, page.transpose()?))
    }
}
