//! The row of Onlooker's own learner, just as `learn` and `eval` would give it.

use std::time::Duration;

use anyhow::Result;
use image::RgbImage;
use onlooker_models::explain::Explanation;
use onlooker_models::simulate::{Following, Session};
use onlooker_models::{GameModel, Learner};
use onlooker_play::sources::source::Source;
use onlooker_play::sources::tracker::TrackerOptions;
use onlooker_report::{Animation, Section, Table};
use onlooker_rules::Params;

use super::results::{Protocol, RulesCell, interval, label};
use crate::{Context, Outcome};

/// The frames of the learned game that are shown, and how many make one picture.
const FOLLOWED_FRAMES: u64 = 480;
const STRIDE: u32 = 3;
/// The learned game is set back to the real one this often, since small errors grow.
const RESYNC_FRAMES: u64 = 120;

/// A GIF of the real game beside the learned one.
fn beside_the_real_game(model: &GameModel, test: &Source) -> Result<Vec<u8>> {
    let (mut plan, mut animation, mut count) = (Following::default(), Animation::new(), 0u32);
    (plan.frames, plan.resync) = (Some(FOLLOWED_FRAMES), Some(RESYNC_FRAMES));
    let delay = Duration::from_secs_f64(f64::from(STRIDE) / model.frame_rate());
    Session::new(model, 0)?.follow(test, plan, |step| {
        count += 1;
        if count.is_multiple_of(STRIDE) {
            // The console's pixels are about twice as wide as they are high.
            let (width, height) = (step.frame.width() as u32, step.frame.height() as u32);
            let pixel = |x, y| step.frame.colour(x as usize / 2, y as usize).into();
            animation.push(&RgbImage::from_fn(2 * width, height, pixel), delay)?;
        }
        Ok(())
    })?;
    Ok(animation.finish()?)
}

pub struct Row {
    pub cells: Vec<RulesCell>,
    table: Table,
    explanation: String,
    model: String,
    overview: Section,
    learned_game: Option<Vec<u8>>,
}

impl Row {
    pub fn of(context: &Context, training: &[Source], test: &Source) -> Result<Self> {
        context.progress("learning rules", 0, 1);
        let params = Params { seed: context.seed, ..Default::default() };
        let model = GameModel::learn(
            training,
            &TrackerOptions::new(context.game, None),
            &Learner::Rules(params),
        )?;
        let evaluation = model.evaluate(std::slice::from_ref(test))?;
        let scores = evaluation.scores();
        let row = label(0..training.len());
        let cell = |(entity, score): (String, _)| RulesCell {
            interval: interval(&evaluation.stretches(&entity)),
            protocol: Protocol::HeldOut,
            row: row.clone(),
            entity,
            score,
        };
        let explanation = Explanation::of(&model, &[])?;
        let learned_game = beside_the_real_game(&model, test).inspect_err(|error| {
            context.note(&format!("the learned game is not shown: {error:#}"))
        });
        Ok(Self {
            overview: explanation.overview()?,
            learned_game: learned_game.ok(),
            table: scores.table(),
            cells: scores.entities.into_iter().map(cell).collect(),
            explanation: explanation.to_text(),
            model: model.to_text()?,
        })
    }

    /// What was learned, in words and in play.
    pub fn introduce(&self, outcome: &mut Outcome) {
        outcome.page.heading("The rules in words").append(self.overview.clone());
        if let Some(animation) = &self.learned_game {
            let caption = format!(
                "Held-out play on the left, and on the right the learned game under the same \
                 inputs. It is set back to the real one every {RESYNC_FRAMES} frames."
            );
            outcome.page.heading("The learned game beside the real one");
            outcome.picture("learned-game.gif", &caption, animation.clone());
        }
    }

    pub fn present(&self, outcome: &mut Outcome) {
        outcome.page.heading("Rules in place of pairs");
        let caption = "The rules under the held-out protocol, through the sprite tracker, in percent. \
                       Events are the steps that the baseline gets wrong, and size counts rules.";
        outcome.table("rules", caption, &self.table).file("rules.toml", self.model.as_str());
        let mut details = Section::new("Every rule");
        details.code(&self.explanation);
        outcome.page.folded(details);
    }
}
