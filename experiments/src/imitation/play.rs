//! What each addition to CHAMELEON is worth in play: an ablation, judged on the real core.

use anyhow::{Context as _, Result, ensure};
use onlooker_bayes::{Family, Params};
use onlooker_imitation::judge::{Judgement, Trajectory};
use onlooker_imitation::{Imitator, ModelPlayer, Play, SenseOptions, Senses};
use onlooker_play::games::game::{Game, GameOptions};
use onlooker_play::games::setup::Cache;
use onlooker_play::sources::source::Source;
use onlooker_scene::in_parallel;
use serde::Deserialize;

use crate::{Context, Outcome};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    games: u16,
    frames: u64,
    variants: Vec<Variant>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Variant {
    name: String,
    forecast: Option<bool>,
    delay: Option<usize>,
    calibrate: Option<bool>,
}

impl Variant {
    fn learn(&self, context: &Context, sources: &[Source]) -> Result<Imitator> {
        let mut options = SenseOptions::default();
        options.tracker.game = context.game.map(Into::into);
        options.delay = self.delay;
        (options.forecast, options.calibrate) =
            (self.forecast != Some(false), self.calibrate != Some(false));
        let mut params = Params::new(Family::Chameleon);
        (params.seed, params.decisions) = (context.seed, context.quick.then_some(1));
        let (senses, data) = Senses::fit(&Play::Recordings(sources.to_vec()), &options)?;
        Ok(Imitator::learn(senses, &data, &params, &|_| {})?.0)
    }
}

pub fn run(context: &Context) -> Result<Outcome> {
    let (mut settings, mut sources): (Settings, _) = (context.settings()?, context.recordings()?);
    ensure!(
        settings.games > 0 && !settings.variants.is_empty(),
        "give at least one game and one variant"
    );
    if context.quick {
        (settings.games, settings.frames) = (1, 1500);
        settings.variants.drain(1..settings.variants.len().max(2) - 1);
        sources.truncate(1);
    }
    let (mut teacher, mut played) = (Vec::new(), Vec::new());
    for (done, variant) in settings.variants.iter().enumerate() {
        context.progress("learning and playing", done as u64, settings.variants.len() as u64);
        let imitator = variant.learn(context, &sources)?;
        let tracker = imitator.senses().tracker_model().context("give recordings")?;
        let name = &tracker.profile().name;
        if name.is_empty() {
            let mut outcome = Outcome::new(&serde_json::json!({"players": []}))?;
            outcome.summary =
                "The recordings name no game to play; give it with `game=NAME`.".into();
            outcome.page.text(outcome.summary.clone());
            return Ok(outcome);
        }
        let note = |text: &str| context.note(text);
        let game = Game::find(name.as_ref(), &GameOptions::default(), &Cache::new(&note)?)?;
        if teacher.is_empty() {
            teacher = in_parallel(&sources, |source| Trajectory::of(tracker, source))?;
        }
        let seeds = Vec::from_iter(
            (1..=settings.games).map(|it| context.seed.wrapping_mul(1000).wrapping_add(it.into())),
        );
        played.push(in_parallel(seeds, |seed| {
            let mut player = ModelPlayer::new(&imitator, &game, seed)?.for_games(1);
            Trajectory::of_new_game(tracker, &game, &mut player, settings.frames)
        })?);
    }
    let rivals =
        settings.variants.iter().zip(&played).map(|(it, games)| (&it.name[..], &games[..]));
    let judgement = Judgement::of(&teacher, &Vec::from_iter(rivals), context.seed);
    let judgement = Judgement { held_out: false, ..judgement };
    let caption = format!(
        "Each variant learns from all the recordings, plays {} new games, and is judged against those recordings. {}",
        settings.games,
        judgement.legend()
    );
    let mut outcome = Outcome::new(&judgement)?;
    outcome.summary = judgement.table().to_text();
    outcome.table("measures", &caption, &judgement.table());
    outcome.figure(
        "habits",
        "How long inputs are held, and where the player stays.",
        &judgement.figure(),
    )?;
    Ok(outcome)
}
