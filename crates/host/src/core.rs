//! The host's handle on a core that runs in a child process.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command};
use std::time::Duration;

use onlooker_scene::{Buttons, Frame, Pad};

use crate::error::shown;
use crate::protocol::{self, Ran, Request};
use crate::{Config, CoreInfo, Error, Wiring};

/// A core that takes longer over one frame has hung.
const PATIENCE: Duration = Duration::from_secs(20);

/// What the core made in one frame.
#[derive(Debug, Clone, Copy)]
pub struct Tick<'a> {
    pub frame: &'a Frame,
    /// Empty unless [`Config::ram`] is set.
    pub ram: &'a [u8],
    /// Left and right samples in turn. Empty unless [`Config::sound`] is set.
    pub sound: &'a [i16],
}

/// A running game, from power-on. Dropping it ends the child.
pub struct Core {
    name: String,
    child: Child,
    socket: BufReader<UnixStream>,
    /// All that the core prints, to quote if it dies.
    log: File,
    /// A folder of its own for the core's saves, so that nothing carries from run to run.
    _saves: tempfile::TempDir,
    wiring: Wiring,
    fire: Buttons,
    info: CoreInfo,
    buffer: Vec<u8>,
    ran: Ran,
    frame: Frame,
    rgb: Vec<u8>,
    shown: Vec<u8>,
}

impl Core {
    pub fn start(config: &Config) -> Result<Self, Error> {
        let program = crate::program::find(config)?;
        let scratch = tempfile::Builder::new()
            .prefix("onlooker-saves-")
            .tempdir()
            .and_then(|saves| Ok((tempfile::tempfile()?, saves)));
        let scratch = scratch.map_err(|error| Error::NoScratch {
            folder: std::env::temp_dir(),
            cause: error.kind().to_string(),
        })?;
        let mut core = Self::spawn(&program, config, scratch).map_err(|error| {
            Error::NoProgram { cause: format!("{} did not start ({error})", program.display()) }
        })?;
        core.request(config);
        core.info = core.reply()?;
        Ok(core)
    }

    fn spawn(
        program: &Path,
        config: &Config,
        (log, saves): (File, tempfile::TempDir),
    ) -> io::Result<Self> {
        let (socket, theirs) = UnixStream::pair()?;
        socket.set_read_timeout(Some(PATIENCE))?;
        let child = Command::new(program)
            .arg(crate::child::ARGUMENT)
            .arg(saves.path())
            .stdin(OwnedFd::from(theirs))
            .stdout(log.try_clone()?)
            .stderr(log.try_clone()?)
            // Ctrl-C then reaches only the host, which can finish its recording.
            .process_group(0)
            .spawn()?;
        Ok(Self {
            name: shown(&config.core),
            child,
            socket: BufReader::with_capacity(1 << 16, socket),
            log,
            _saves: saves,
            wiring: config.wiring,
            fire: config.fire,
            info: CoreInfo::default(),
            buffer: Vec::new(),
            ran: Ran::default(),
            frame: Frame::default(),
            rgb: Vec::new(),
            shown: Vec::new(),
        })
    }

    /// Its rates are those of the latest frame, since a core may change them.
    pub fn info(&self) -> &CoreInfo {
        &self.info
    }

    /// The pad state to feed to port 0, and to record, for the one that a player chose.
    pub fn wire(&mut self, pad: Pad) -> Pad {
        let fire = if pad.buttons.contains(Buttons::FIRE) { self.fire } else { Buttons::NONE };
        self.wiring.apply(Pad { buttons: pad.buttons | fire, ..pad })
    }

    /// Runs one frame and waits for it.
    pub fn step(&mut self, pads: [Pad; 2]) -> Result<Tick<'_>, Error> {
        self.queue(pads);
        self.next_tick()
    }

    /// Asks for one frame without waiting, so that the core works while the host does.
    /// At most 64 may be outstanding.
    pub fn queue(&mut self, pads: [Pad; 2]) {
        self.request(&Request::Run(pads));
    }

    /// Restores a saved state before the next frame that is queued. A refusal fails that frame.
    pub fn load_state(&mut self, state: &[u8]) {
        self.request(&Request::LoadState(state.to_vec()));
    }

    /// How long the core alone takes over some frames, as a yardstick for the host's own cost.
    /// No frame may be outstanding.
    pub fn time_alone(&mut self, inputs: &[[Pad; 2]]) -> Result<Duration, Error> {
        self.request(&Request::Time(inputs.to_vec()));
        self.reply()
    }

    /// Waits for the oldest frame that was queued.
    pub fn next_tick(&mut self) -> Result<Tick<'_>, Error> {
        let ran: Ran = self.reply()?;
        if let Err(error) = self.read_rows(&ran) {
            return Err(self.autopsy(&error));
        }
        if let Some([frame_rate, sample_rate]) = ran.rates {
            (self.info.frame_rate, self.info.sample_rate) = (frame_rate, sample_rate);
        }
        self.ran = ran;
        Ok(Tick { frame: &self.frame, ram: &self.ran.ram, sound: &self.ran.sound })
    }

    fn read_rows(&mut self, ran: &Ran) -> io::Result<()> {
        let [width, height] = ran.size;
        if ran.size != self.ran.size {
            self.frame = Frame::filled(width, height, [0; 3]).map_err(io::Error::other)?;
            self.rgb = self.frame.to_rgb();
            self.shown = self.frame.to_rgb();
        }
        let span = |row: u16| usize::from(row) * width * 3..(usize::from(row) + 1) * width * 3;
        for &row in &ran.rows {
            self.socket
                .read_exact(self.rgb.get_mut(span(row)).ok_or(io::ErrorKind::InvalidData)?)?;
        }
        self.frame.update(&self.shown, &self.rgb);
        for &row in &ran.rows {
            self.shown[span(row)].copy_from_slice(&self.rgb[span(row)]);
        }
        Ok(())
    }

    /// A dead child shows at the next reply, after the frames that it did finish.
    fn request(&mut self, message: &impl serde::Serialize) {
        let _ = protocol::send(self.socket.get_mut(), &mut self.buffer, message, &[]);
    }

    fn reply<T: serde::de::DeserializeOwned>(&mut self) -> Result<T, Error> {
        protocol::receive(&mut self.socket, &mut self.buffer)
            .unwrap_or_else(|error| Err(self.autopsy(&error)))
    }

    fn autopsy(&mut self, error: &io::Error) -> Error {
        let hung = matches!(error.kind(), io::ErrorKind::WouldBlock | io::ErrorKind::TimedOut);
        let _ = self.child.kill();
        let mut cause = match self.child.wait() {
            _ if hung => format!("did not answer for {} seconds", PATIENCE.as_secs()),
            Ok(status) => format!("crashed ({status})"),
            Err(_) => "crashed".to_owned(),
        };
        let mut tail = Vec::new();
        let _ = self.log.seek(SeekFrom::End(-300)).or_else(|_| self.log.seek(SeekFrom::Start(0)));
        let _ = self.log.read_to_end(&mut tail);
        if let Some(line) = String::from_utf8_lossy(&tail).lines().rfind(|l| !l.trim().is_empty()) {
            cause += &format!(" after printing {:?}", line.trim());
        }
        Error::Failed { core: self.name.clone(), cause }
    }
}

impl Drop for Core {
    fn drop(&mut self) {
        // Both fail only if it has already gone.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
