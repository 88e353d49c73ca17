//! The row of Onlooker's own learner, just as `learn` and `eval` would give it.

use anyhow::Result;
use onlooker_behaviour::rules::Params;
use onlooker_models::explain::Explanation;
use onlooker_models::{GameModel, Learner};
use onlooker_report::{Section, Table};
use onlooker_sources::source::Source;
use onlooker_sources::tracker::TrackerOptions;

use super::results::{Protocol, RulesCell};
use crate::{Context, Outcome};

pub struct Row {
    pub cells: Vec<RulesCell>,
    table: Table,
    explanation: String,
    model: String,
}

impl Row {
    pub fn of(context: &Context, training: &[Source], test: &Source) -> Result<Self> {
        context.progress("learning rules", 0, 1);
        let mut params = Params::default();
        params.seed = context.seed;
        let model = GameModel::learn(
            training,
            &TrackerOptions::new(context.game, None),
            &Learner::Rules(params),
        )?;
        let scores = model.evaluate(std::slice::from_ref(test))?.scores();
        let row = super::label(0..training.len());
        let cell = |(entity, score)| RulesCell {
            protocol: Protocol::HeldOut,
            row: row.clone(),
            entity,
            score,
        };
        Ok(Self {
            table: scores.table(),
            cells: scores.entities.into_iter().map(cell).collect(),
            explanation: Explanation::of(&model, &[])?.to_text(),
            model: model.to_text()?,
        })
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
