//! The recordings that an experiment works on.

use anyhow::{Result, ensure};
use onlooker_pipeline::source::{ImportOptions, Source};
use onlooker_pipeline::watch::LensOptions;

use crate::{Context, Sort};

/// The user's, or else the bundled ones.
pub fn sources(context: &Context) -> Result<Vec<Source>> {
    let paths = context.data(Sort::Recording);
    let mut options = ImportOptions::default();
    options.game = context.game.map(Into::into);
    let sources = match paths.is_empty() {
        true => Source::samples(),
        false => {
            paths.iter().map(|path| Source::open_with(path, &options)).collect::<Result<_>>()?
        }
    };
    let hashes = sources.iter().map(Source::sha256).collect::<Result<Vec<_>>>()?;
    for (at, (source, hash)) in sources.iter().zip(&hashes).enumerate() {
        ensure!(
            !hashes[..at].contains(hash),
            "{} repeats an earlier recording, so it would be tested on itself; give each once",
            source.name()
        );
        source.warnings().iter().for_each(|text| context.note(&format!("warning: {text}")));
        if paths.is_empty() {
            context.used(&source.name(), hash);
        }
    }
    Ok(sources)
}

/// The default tracker, and the game that the user named.
pub fn lens_options(context: &Context) -> LensOptions {
    LensOptions { game: context.game.map(Into::into), tracker: None }
}
