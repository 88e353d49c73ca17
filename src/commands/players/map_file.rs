//! Maps as JSON text.

use std::path::Path;

use anyhow::{Context, Result};
use onlooker_pipeline::maps::{Map, MapLabel};

pub fn read(path: &Path) -> Result<Map> {
    let text = onlooker_tracks::table::read_text(path)?;
    let parse = || -> Result<Map> {
        let label = serde_json::from_str::<MapLabel>(&text);
        label.context("give a whole file that `onlooker map` wrote")?.check()?;
        Ok(serde_json::from_str(&text)?)
    };
    parse().with_context(|| format!("cannot use {} as a map", path.display()))
}

pub fn to_json(map: &Map) -> Result<String> {
    Ok(serde_json::to_string_pretty(map)? + "\n")
}
