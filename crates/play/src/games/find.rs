//! From a game's name or its ROM to a core, a profile and the wiring of its paddle.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use onlooker_files::hash;
use onlooker_host::{Config, Core};

use crate::games::game::{Game, GameOptions};
use crate::games::manifest::MANIFEST;
use crate::games::players::Steering;
use crate::games::profile::Profile;
use crate::games::setup::Cache;

impl Game {
    /// Finds a game by its name or its ROM's path, and installs what it needs.
    pub fn find(game: &Path, options: &GameOptions, cache: &Cache) -> Result<Self> {
        let shown = game.display();
        let bare_word = game.extension().is_none() && game.components().count() == 1;
        let pinned = MANIFEST.roms.find(&game.to_string_lossy()).is_some();
        let (rom, name) = if bare_word && (pinned || !game.is_file()) {
            let name = Profile::find(&game.to_string_lossy())?.name;
            (cache.rom(&name)?, name)
        } else {
            ensure!(
                game.is_file(),
                "{shown}: there is no such ROM file; check the path, or give a game's name such as pong"
            );
            let sha256 = hash::of_path(game).with_context(|| format!("cannot read {shown}"))?;
            (game.to_owned(), MANIFEST.roms.name_of(&sha256).unwrap_or_default().to_owned())
        };
        let profile =
            options.profile.as_deref().map_or_else(|| Ok(Profile::of(&name)), Profile::find)?;
        if options.core.is_none() {
            check_cartridge(&rom)?;
        }
        let mut config = Config::new(options.core.clone().map_or_else(|| cache.stella(), Ok)?, rom);
        config.options = options.core_options.clone();
        config.preferred_options = MANIFEST.preferred_options.clone();
        config.program = options.program.clone();
        if profile.paddle.is_some() && options.core.is_some() {
            let device = MANIFEST.paddle_devices.get(&Core::start(&config)?.info().name);
            if let Some(device) = device {
                (config.devices[0], config.fire) = (device.id, device.fire);
            }
            let game = Self { config: config.clone(), profile: profile.clone() };
            // A core that fails here fails again when it is played, and is reported then.
            config.wiring = Steering::wiring(&game).unwrap_or_default();
        }
        Ok(Self { config, profile })
    }
}

/// Stella runs any bytes as a program, so a wrong file would give a black recording and no error.
fn check_cartridge(rom: &Path) -> Result<()> {
    /// Plain banks; Pitfall II with its sound chip; Supercharger tapes of 8,448 bytes a load.
    fn is_cartridge_size(bytes: u64) -> bool {
        bytes.is_multiple_of(1024)
            || (10_495..=10_496).contains(&bytes)
            || bytes.is_multiple_of(8448)
    }
    let bytes = std::fs::metadata(rom)?.len();
    ensure!(
        (1024..96 << 10).contains(&bytes) && is_cartridge_size(bytes),
        "{}: {bytes} bytes is not the size of an Atari 2600 ROM that Stella 3.9 runs (whole \
         kilobytes, under 96); unpack it if it is zipped, or give another console's core with `core=PATH`",
        rom.display()
    );
    Ok(())
}
