use std::path::PathBuf;

use anyhow::Result;
use onlooker_play::games::setup::Cache;

use crate::console;

/// Install the pinned Stella core and ROMs, checking each by its hash
#[derive(clap::Args)]
#[command(after_help = "They go into your cache folder, or the one that ONLOOKER_CACHE names.

Examples:
  onlooker setup
  onlooker setup --wheels ~/Downloads")]
pub struct Args {
    /// Take the wheels from this folder in place of downloading them
    #[arg(long, value_name = "FOLDER")]
    wheels: Option<PathBuf>,
    /// Print the games' names and install nothing
    #[arg(long)]
    list: bool,
}

impl Args {
    pub fn run(self) -> Result<()> {
        if self.list {
            return console::print(Cache::games().collect::<Vec<_>>().join("\n"));
        }
        let cache = super::cache()?.with_wheels(self.wheels);
        cache.all_roms()?;
        cache.stella()?;
        let (games, folder) = (Cache::games().count(), cache.folder().display());
        console::print(format_args!(
            "Stella and {games} games are ready in {folder}\n{}",
            Cache::terms()
        ))
    }
}
