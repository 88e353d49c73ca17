use std::io::{self, Write};
use std::thread::JoinHandle;
use std::time::Duration;

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender};

use crate::{Step, Writer};

/// Steps that may wait for the disk. A crash loses them, so the queue is short.
const QUEUE: usize = 8;
/// After this long with no step, as in a pause, the open chunk is written out.
const IDLE: Duration = Duration::from_millis(250);

/// A [`Writer`] on a thread of its own, so that the disk never holds up the game.
pub struct Recorder {
    steps: Sender<Step>,
    spare: Receiver<Step>,
    thread: Option<JoinHandle<io::Result<()>>>,
}

impl Recorder {
    pub fn start<W: Write + Send + 'static>(mut writer: Writer<W>) -> Self {
        let (steps, waiting) = crossbeam_channel::bounded::<Step>(QUEUE);
        let (written, spare) = crossbeam_channel::bounded(QUEUE + 2);
        let thread = std::thread::spawn(move || {
            loop {
                match waiting.recv_timeout(IDLE) {
                    Ok(step) => {
                        writer.push(&step, Default::default())?;
                        // Only a saving: a step that finds no room is freed.
                        let _ = written.try_send(step);
                    }
                    Err(RecvTimeoutError::Timeout) => writer.flush()?,
                    Err(RecvTimeoutError::Disconnected) => return writer.finish().map(drop),
                }
            }
        });
        Self { steps, spare, thread: Some(thread) }
    }

    /// Queues a copy of the step, waiting if the queue is full. No step is ever dropped.
    pub fn push(&mut self, step: &Step) -> io::Result<()> {
        let mut copy = self.spare.try_recv().unwrap_or_default();
        copy.frame.clone_from(&step.frame);
        copy.input = step.input;
        copy.events.clone_from(&step.events);
        copy.ram.clone_from(&step.ram);
        // The thread leaves early only on an error, which joining it gives.
        self.steps.send(copy).or_else(|_| join(self.thread.take()))
    }

    /// Writes what is queued and completes the file.
    pub fn finish(self) -> io::Result<()> {
        drop(self.steps);
        join(self.thread)
    }
}

fn join(thread: Option<JoinHandle<io::Result<()>>>) -> io::Result<()> {
    let ended = thread.and_then(|thread| thread.join().ok());
    ended.unwrap_or_else(|| Err(io::Error::other("the recording has already failed")))
}
