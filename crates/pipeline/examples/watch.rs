//! Tracks a recording or anything importable, or else a bundled recording of scripted Pong.

use onlooker_pipeline::source::Source;
use onlooker_pipeline::watch::{Lens, LensOptions};

fn main() -> anyhow::Result<()> {
    // A movie is replayed on a core, which runs in a second copy of this program.
    onlooker_host::serve_if_child();
    let sources = match std::env::args_os().nth(1) {
        Some(path) => vec![Source::open(path.as_ref())?],
        None => Source::samples(),
    };
    let tracks = Lens::study(&sources, &LensOptions::default())?.track(&sources[0])?;
    for (at, kind) in tracks.kinds.iter().enumerate() {
        let seen = tracks.scenes.iter().filter(|scene| scene.of_kind(at).is_some()).count();
        println!("{} shows in {seen} of {} frames", kind.name, tracks.scenes.len());
    }
    Ok(())
}
