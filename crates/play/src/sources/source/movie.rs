//! A `.bk2` movie, replayed on the core that stable-retro uses.

use std::ops::ControlFlow;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use onlooker_recording::import::extension;
use onlooker_recording::movie::Movie;
use onlooker_recording::{Header, PlayerKind, Step};
use onlooker_scene::Input;

use super::ImportOptions;
use crate::games::game::{Game, GameOptions};
use crate::games::manifest::MANIFEST;
use crate::games::profile::Profile;
use crate::games::setup::Cache;

/// The frames that stable-retro runs after loading a game, before a movie from power-on starts.
const LEAD_IN: usize = 2;

pub struct Replay {
    game: Game,
    movie: Movie,
}

impl Replay {
    pub fn open(path: &Path, options: &ImportOptions) -> Result<(Self, Header, Vec<String>)> {
        let (mut movie, shown) = (Movie::read(path)?, path.display());
        let title = movie.game.split("-Atari2600").next().unwrap_or_default();
        let name = match &options.game {
            Some(rom) if Path::new(rom).is_file() && extension(rom.as_ref()) != "toml" => rom.clone(),
            Some(game) => Profile::find(game)?.name,
            None => MANIFEST.roms.find(title).map(str::to_owned).with_context(|| {
                format!("{shown} is of `{title}`, which is not a pinned game; give its ROM with `game=FILE`")
            })?,
        };
        ensure!(!name.is_empty(), "{shown}: the profile names no game to replay it on; add `name`");
        let mut warnings = Vec::new();
        if let Some(sha1) = MANIFEST.roms.games.get(&name).and_then(|rom| rom.retro_sha1.as_ref()) {
            let problem = format!(
                "{shown}: stable-retro plays another dump of {name} than the pinned one, so the \
                 replay may differ; import it with its ROM (SHA-1 {sha1}) as `game=FILE`"
            );
            ensure!(
                options.game.is_some(),
                "{problem}, or with `game={name}` to try the pinned one"
            );
            warnings.push(problem);
        }
        let cache = Cache::new(&|text| eprintln!("{text}"))?;
        let game = Game::find(name.as_ref(), &GameOptions::default(), &cache)?;
        let mut header = game.header(game.start()?.info(), PlayerKind::Imported)?;
        let caveat = if movie.state.is_some() {
            header.emulation = None;
            "it starts from a saved state, which is loaded as stable-retro loads it; this core's \
             states are not exact, so a later episode of a run may differ from what was played, \
             and `verify` cannot check it"
        } else {
            movie.inputs.splice(..0, [Input::default(); LEAD_IN]);
            "stable-retro leaves the Reset switch out of its movies, so the replay differs if that \
             was pressed"
        };
        warnings.push(format!("{shown}: {caveat}"));
        Ok((Self { game, movie }, header, warnings))
    }

    pub fn frames(&self) -> u64 {
        self.movie.inputs.len() as u64
    }

    pub fn read(&self, mut each: impl FnMut(u64, &Step) -> Result<ControlFlow<()>>) -> Result<()> {
        let (mut core, mut step) = (self.game.start()?, Step::default());
        if let Some(state) = &self.movie.state {
            core.load_state(state);
        }
        for (number, &input) in (0..).zip(&self.movie.inputs) {
            let tick = core.step(input.pads).context("the movie cannot be replayed")?;
            step.frame.clone_from(tick.frame);
            step.input = input;
            if each(number, &step)?.is_break() {
                break;
            }
        }
        Ok(())
    }
}
