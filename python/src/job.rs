//! A long call, on threads of its own. Python waits for it in short turns, between which it draws
//! progress and hears Ctrl-C.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, channel};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::anyhow;
use onlooker::Play as Source;
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;

use crate::{Failure, Result, lock};

/// That of a program's main thread, on which the command does the same work.
const STACK_BYTES: usize = 8 << 20;

type Finish = Box<dyn FnOnce(Python) -> PyResult<Py<PyAny>> + Send>;
/// What is being done, how much of it is, and of how much.
type Stage = (String, u64, Option<u64>);

/// What a job and its caller tell each other.
#[derive(Default)]
pub struct Watch {
    cancelled: AtomicBool,
    stage: Mutex<Stage>,
    notes: Mutex<Vec<String>>,
}

impl Watch {
    pub fn is_cancelled(&self) -> bool {
        self.cancelled.load(Ordering::Relaxed)
    }

    /// The library's progress callbacks cannot fail, so a cancelled job unwinds out of one. That
    /// also removes its unfinished files.
    fn stop_if_cancelled(&self) {
        if self.is_cancelled() {
            resume_unwind(Box::new(()));
        }
    }

    pub fn stage(&self, name: &str, done: u64, total: Option<u64>) {
        self.stop_if_cancelled();
        *lock(&self.stage) = (name.to_owned(), done, total);
    }

    pub fn advance(&self, count: u64) {
        lock(&self.stage).1 += count;
    }

    /// Counts one more part of a stage that can be given up.
    pub fn tick(&self, count: u64) {
        self.stop_if_cancelled();
        self.advance(count);
    }

    pub fn note(&self, text: &str) {
        lock(&self.notes).push(text.to_owned());
    }

    /// The same play, whose frames are counted as they are read.
    pub fn reading(self: &Arc<Self>, sources: Vec<Source>) -> Vec<Source> {
        self.stage("frames read", 0, None);
        let follow = |source: Source| {
            let watch = self.clone();
            source.with_progress(move |frames| watch.tick(frames))
        };
        sources.into_iter().map(follow).collect()
    }
}

#[pyclass(frozen)]
pub struct Job {
    watch: Arc<Watch>,
    end: Mutex<Receiver<Finish>>,
}

impl Job {
    pub fn start<T>(
        work: impl FnOnce(&Arc<Watch>) -> anyhow::Result<T> + Send + 'static,
    ) -> Result<Self>
    where
        T: for<'py> IntoPyObject<'py> + Send + 'static,
    {
        let (watch, (sender, receiver)) = (Arc::<Watch>::default(), channel::<Finish>());
        let shared = watch.clone();
        // Rayon's global pool would have no threads in a process that `multiprocessing` forked.
        rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).build()?.spawn(move || {
            let result = catch_unwind(AssertUnwindSafe(|| work(&shared))).unwrap_or_else(|_| {
                Err(anyhow!("Onlooker failed inside; report what it printed on standard error"))
            });
            // Nobody listens for a job that was given up.
            let _ = sender.send(Box::new(|py| result.map_err(Failure)?.into_py_any(py)));
        });
        Ok(Self { watch, end: Mutex::new(receiver) })
    }
}

#[pymethods]
impl Job {
    /// The result, or nothing if it is still running.
    fn wait(&self, py: Python, milliseconds: u64) -> PyResult<Option<Py<PyAny>>> {
        let end = py.detach(|| lock(&self.end).recv_timeout(Duration::from_millis(milliseconds)));
        end.ok().map(|finish| finish(py)).transpose()
    }

    /// Asks it to stop, and gives it a moment to tidy up.
    fn cancel(&self, py: Python, milliseconds: u64) {
        self.watch.cancelled.store(true, Ordering::Relaxed);
        py.detach(|| drop(lock(&self.end).recv_timeout(Duration::from_millis(milliseconds))));
    }

    fn stage(&self) -> Stage {
        lock(&self.watch.stage).clone()
    }

    fn notes(&self) -> Vec<String> {
        std::mem::take(&mut lock(&self.watch.notes))
    }
}
