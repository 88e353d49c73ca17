//! A game that is ready to be switched on.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use onlooker_files::hash;
use onlooker_host::{Config, Core, CoreInfo};
use onlooker_recording::{Emulation, Header, PlayerKind};

use crate::games::profile::Profile;

/// Choices that go beyond the game's name.
#[derive(Debug, Clone, Default)]
pub struct GameOptions {
    /// A libretro core in place of the pinned Stella.
    pub core: Option<PathBuf>,
    pub core_options: BTreeMap<String, String>,
    /// A game's name or a profile's file, in place of the one that the ROM's hash finds.
    pub profile: Option<String>,
    /// The program that hosts the core, where that is not this one.
    pub program: Option<PathBuf>,
}

/// A core, a ROM and its profile.
#[derive(Debug, Clone)]
pub struct Game {
    pub config: Config,
    pub profile: Profile,
}

impl Game {
    /// Switches the console on.
    pub fn start(&self) -> Result<Core> {
        Ok(Core::start(&self.config)?)
    }

    /// The header for a recording of this game on the core that `info` describes.
    pub fn header(&self, info: &CoreInfo, player: PlayerKind) -> Result<Header> {
        let sha256 = |path: &Path| {
            hash::of_path(path).with_context(|| format!("cannot read {}", path.display()))
        };
        let mut header = Header::new(player, info.frame_rate);
        header.aspect = Some(info.aspect).filter(|aspect| aspect.is_finite());
        header.game = Some(self.profile.name.clone()).filter(|name| !name.is_empty());
        header.emulation = Some(Emulation {
            core_name: info.name.clone(),
            core_version: info.version.clone(),
            core_sha256: sha256(&self.config.core)?,
            core_options: info.options.clone(),
            rom_name: self.config.rom.file_name().unwrap_or_default().to_string_lossy().into(),
            rom_sha256: sha256(&self.config.rom)?,
            devices: self.config.devices,
        });
        Ok(header)
    }
}
