//! The pinned cores and ROMs of `cores/manifest.toml`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

pub static MANIFEST: LazyLock<Manifest> = LazyLock::new(|| {
    toml::from_str(include_str!("../../../../cores/manifest.toml")).expect("the manifest is valid")
});

#[derive(Deserialize)]
pub struct Manifest {
    pub cores: Cores,
    pub roms: Roms,
    pub preferred_options: BTreeMap<String, String>,
    pub paddle_devices: BTreeMap<String, Device>,
}

#[derive(Deserialize)]
pub struct Device {
    pub id: u32,
    pub fire: onlooker_scene::Buttons,
}

#[derive(Deserialize)]
pub struct Package {
    pub wheel: String,
    pub origin: String,
    pub terms: String,
}

#[derive(Deserialize, Clone)]
pub struct Pin {
    pub member: String,
    pub sha256: String,
    pub platform: String,
}

#[derive(Deserialize)]
pub struct Cores {
    #[serde(flatten)]
    pub package: Package,
    pub stella: BTreeMap<String, Pin>,
    pub genesis: Pin,
    pub genesis_game: Pin,
}

#[derive(Deserialize)]
pub struct Roms {
    #[serde(flatten)]
    pub package: Package,
    platform: String,
    folder: String,
    pub games: BTreeMap<String, Rom>,
}

#[derive(Deserialize)]
pub struct Rom {
    pub sha256: String,
    pub minimal_actions: Option<Vec<u8>>,
    /// The frames that pass before a push can show, where that has been measured.
    pub input_lag: Option<usize>,
    /// The SHA-1 of stable-retro's ROM of this game, where that is another dump.
    pub retro_sha1: Option<String>,
}

impl Roms {
    pub fn pin(&self, game: &str) -> Option<Pin> {
        Some(Pin {
            member: format!("{}/{game}.bin", self.folder),
            sha256: self.games.get(game)?.sha256.clone(),
            platform: self.platform.clone(),
        })
    }

    pub fn name_of(&self, sha256: &str) -> Option<&str> {
        self.games.iter().find(|(_, rom)| rom.sha256 == sha256).map(|(name, _)| name.as_str())
    }

    /// The game that a name means, whatever its case, spaces and hyphens. Gymnasium's ids, such as
    /// `ALE/Pong-v5` and `PongNoFrameskip-v4`, are names too.
    pub fn find(&self, name: &str) -> Option<&str> {
        let id = name.rsplit_once("-v").filter(|(_, version)| version.parse::<u8>().is_ok());
        let name = id.map_or(name, |(id, _)| {
            let id = id.trim_start_matches("ALE/");
            id.trim_end_matches("NoFrameskip")
                .trim_end_matches("Deterministic")
                .trim_end_matches("-ram")
        });
        let plain = onlooker_files::table::plain_name;
        self.games.keys().map(String::as_str).find(|game| plain(game) == plain(name))
    }
}
