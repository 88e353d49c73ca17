//! Replays a recording's inputs from power-on, and compares every frame.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use onlooker_files::hash;
use onlooker_host::{Config, Core};
use onlooker_recording::{Emulation, Reader};
use onlooker_scene::Frame;

use crate::games::manifest::MANIFEST;
use crate::games::setup::Cache;

/// Frames that the core runs ahead of the comparison.
const AHEAD: usize = 8;

/// Files to use where the recording was not made with the pinned ones.
#[derive(Debug, Clone, Default)]
pub struct VerifyOptions {
    pub core: Option<PathBuf>,
    pub rom: Option<PathBuf>,
    /// The program that hosts the core, where that is not this one.
    pub program: Option<PathBuf>,
}

/// Gives the number of frames if all match, and otherwise an error that names the first bad one.
pub fn verify(
    path: &Path,
    options: &VerifyOptions,
    cache: &Cache,
    progress: impl Fn(u64),
) -> Result<u64> {
    let (mut reader, shown) = (Reader::open(path)?, path.display());
    let Some(emulation) = reader.header().emulation.clone() else {
        bail!(
            "{shown} holds imported frames, which cannot be replayed from power-on; \
             `onlooker info` checks that the file itself is whole"
        );
    };
    let config = configure(path, &emulation, options, cache).with_context(|| shown.to_string())?;
    let mut core = Core::start(&config)?;
    let (mut expected, mut matched) = (VecDeque::<Frame>::new(), 0);
    // Damage is reported only after the frames before it, one of which may be the first bad one.
    let mut end = None;
    loop {
        while end.is_none() && expected.len() < AHEAD {
            match reader.next_step() {
                Ok(Some(step)) => {
                    core.queue(step.input.pads);
                    expected.push_back(step.frame.clone());
                }
                last => end = Some(last.map(drop)),
            }
        }
        let Some(frame) = expected.pop_front() else { break };
        if *core.next_tick()?.frame != frame {
            let cause = likely_cause(&config, &emulation);
            bail!("{shown}: frame {matched} is the first that differs from its replay; {cause}");
        }
        matched += 1;
        progress(matched);
    }
    end.transpose()?;
    ensure!(matched > 0, "{shown} holds no frames to verify; record it again");
    Ok(matched)
}

fn configure(
    recording: &Path,
    emulation: &Emulation,
    options: &VerifyOptions,
    cache: &Cache,
) -> Result<Config> {
    let Emulation { core_name, core_version, rom_name, rom_sha256, .. } = emulation;
    let core = match &options.core {
        Some(core) => core.clone(),
        None if is_pinned(emulation) => cache.stella()?,
        None => {
            bail!(
                "it was made with the core {core_name} {core_version}; give that with `core=PATH`"
            )
        }
    };
    let is_the_rom = |path: &Path| hash::of_path(path).is_ok_and(|found| found == *rom_sha256);
    let rom = match (&options.rom, MANIFEST.roms.name_of(rom_sha256)) {
        (Some(rom), _) if is_the_rom(rom) => rom.clone(),
        (Some(rom), _) => {
            bail!("{} is not the ROM that it was made with; give {rom_name}", rom.display())
        }
        (None, Some(game)) => cache.rom(game)?,
        (None, None) => {
            let name = Path::new(rom_name).file_name().unwrap_or_default();
            let nearby = [recording.with_file_name(name), name.into()];
            let found = nearby.into_iter().find(|path| path.is_file() && is_the_rom(path));
            found.with_context(|| {
                format!("it was made with the ROM {rom_name}; give that with `rom=PATH`")
            })?
        }
    };
    let mut config = Config::new(core, rom);
    config.preferred_options = emulation.core_options.clone();
    config.devices = emulation.devices;
    config.program = options.program.clone();
    Ok(config)
}

fn is_pinned(emulation: &Emulation) -> bool {
    MANIFEST.cores.stella.values().any(|pin| pin.sha256 == emulation.core_sha256)
}

fn likely_cause(config: &Config, emulation: &Emulation) -> &'static str {
    if hash::of_path(&config.core).is_ok_and(|found| found != emulation.core_sha256) {
        "this is not the build of the core that made it, so try that one with `core=PATH`"
    } else if is_pinned(emulation) {
        "its frames or inputs have been altered, so use the original"
    } else {
        "either it has been altered, or this core seeds its power-on state from the clock, as \
         Stella 6 and later do, and so cannot repeat a session"
    }
}
