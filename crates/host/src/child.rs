//! The child process: it runs the core and answers the host.

use std::ffi::OsString;
use std::io::{self, BufReader};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};

use onlooker_scene::Pad;

use crate::callbacks::frontend;
use crate::error::shown;
use crate::libretro::Libretro;
use crate::picture::PixelFormat;
use crate::protocol::{Ran, Request, receive, send};
use crate::{Config, Error};

pub const ARGUMENT: &str = "--serve-libretro-core";

/// Hosts a core and exits, if this process was started for that. Otherwise it returns at once.
pub fn serve_if_child() {
    crate::program::SERVES.store(true, std::sync::atomic::Ordering::Relaxed);
    serve_if_asked(&Vec::from_iter(std::env::args_os()));
}

/// The same for a command that an interpreter runs, whose arguments are not the process's.
pub fn serve_if_asked(arguments: &[OsString]) {
    if arguments.get(1).is_some_and(|argument| argument == ARGUMENT) {
        let saves = arguments.get(2).cloned().unwrap_or_default();
        frontend().save_folder = shown(&saves);
        // It ends when the host hangs up, which is the normal way.
        let hung_up = serve().is_err_and(|error| error.kind() == io::ErrorKind::UnexpectedEof);
        // A host that was interrupted has not removed it.
        let _ = std::fs::remove_dir(saves);
        std::process::exit(i32::from(!hung_up));
    }
}

fn serve() -> io::Result<()> {
    // Standard input is a socket. Standard output will not do, since cores print on it.
    let mut out = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    let (mut requests, mut buffer) = (BufReader::new(out.try_clone()?), Vec::new());
    let config: Config = receive(&mut requests, &mut buffer)?;
    let loaded = load(&config);
    send(&mut out, &mut buffer, &loaded.as_ref().map(|core| &core.info), &[])?;
    let Ok(mut core) = loaded else { return Ok(()) };
    let mut ran = Ran::default();
    loop {
        match receive(&mut requests, &mut buffer)? {
            Request::LoadState(state) if core.load_state(&state) => continue,
            Request::LoadState(_) => frontend().fault = Some("refused the saved state".into()),
            Request::Time(inputs) => {
                let took = Ok::<_, Error>(time_alone(&mut core, &inputs));
                send(&mut out, &mut buffer, &took, &[])?;
                continue;
            }
            Request::Run(pads) => {
                frontend().pads = pads;
                core.run();
            }
        }
        if config.ram {
            core.ram().clone_into(&mut ran.ram);
        }
        let frontend = &mut *frontend();
        if let Some(cause) = frontend.fault.take() {
            let failed = Error::Failed { core: shown(&config.core), cause };
            return send(&mut out, &mut buffer, &Err::<Ran, _>(failed), &[]);
        }
        let picture = &mut frontend.picture;
        if picture.size == [0; 2] {
            let size = core.base_size.map(|side| side.clamp(1, onlooker_scene::MAX_SIDE));
            picture.take(&vec![0; 2 * size[0]], size, 0, PixelFormat::Rgb565);
        }
        ran.size = picture.size;
        ran.rates = frontend.rates.take();
        ran.rows.clone_from(&picture.changed_rows);
        ran.sound = frontend.sound.as_mut().map(std::mem::take).unwrap_or_default();
        send(&mut out, &mut buffer, &Ok::<_, Error>(&ran), &picture.changed_rgb)?;
        picture.clear_changes();
    }
}

fn time_alone(core: &mut Libretro, inputs: &[[Pad; 2]]) -> Duration {
    frontend().unwatched = true;
    let start = Instant::now();
    for &pads in inputs {
        frontend().pads = pads;
        core.run();
    }
    frontend().unwatched = false;
    start.elapsed()
}

fn load(config: &Config) -> Result<Libretro, Error> {
    {
        let mut frontend = frontend();
        frontend.required = config.options.clone();
        frontend.preferred = config.preferred_options.clone();
        frontend.sound = config.sound.then(Vec::new);
        let rom = std::path::absolute(&config.rom).unwrap_or_default();
        frontend.system_folder = shown(rom.parent().unwrap_or(&rom));
    }
    let core = Libretro::load(config)?;
    let offered = &frontend().offered;
    for (key, value) in &config.options {
        let cause = match offered.get(key) {
            Some(values) if values.contains(value) => continue,
            Some(values) => format!("option {key} cannot be {value}, only {}", values.join(", ")),
            None => {
                let keys: Vec<_> = offered.keys().map(String::as_str).collect();
                format!("the core has no option {key} (it has: {})", keys.join(", "))
            }
        };
        return Err(Error::BadOption { core: shown(&config.core), cause });
    }
    Ok(core)
}
