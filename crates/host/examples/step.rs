//! Runs a game for a second: `cargo run -p onlooker-host --example step CORE ROM`.
//!
//! `onlooker setup` says where it put a core and ROMs.

use onlooker_host::{Config, Core};
use onlooker_scene::Pad;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    onlooker_host::serve_if_child();
    let mut paths = std::env::args_os().skip(1);
    let (core, rom) = paths.next().zip(paths.next()).ok_or("give a core and a ROM")?;
    let mut core = Core::start(&Config::new(core, rom))?;
    println!("{} runs at {:.2} frames a second", core.info().name, core.info().frame_rate);
    for _ in 0..59 {
        core.step([Pad::default(); 2])?;
    }
    let frame = core.step([Pad::default(); 2])?.frame;
    println!("{}×{} pixels in {} colours", frame.width(), frame.height(), frame.palette().len());
    Ok(())
}
