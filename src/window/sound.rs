//! The core's sound on the default output device.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result, ensure};
use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};

/// Sound that has waited longer is dropped, so that it never lags the picture by more.
const LONGEST_QUEUE_SECONDS: f64 = 0.1;

pub struct Speaker {
    _stream: cpal::Stream,
    /// Left and right, at the core's rate.
    queue: Arc<Mutex<VecDeque<[f32; 2]>>>,
    capacity: usize,
}

impl Speaker {
    pub fn open(sample_rate: f64) -> Result<Self> {
        ensure!(sample_rate > 0.0, "the game makes none");
        let device =
            cpal::default_host().default_output_device().context("there is no output device")?;
        let config = device.default_output_config()?.config();
        let queue = Arc::<Mutex<VecDeque<[f32; 2]>>>::default();
        let (shared, channels) = (Arc::clone(&queue), usize::from(config.channels));
        let step = sample_rate / f64::from(config.sample_rate.0);
        let (mut phase, mut pair) = (0.0, [[0.0; 2]; 2]);
        let fill = move |out: &mut [f32], _: &cpal::OutputCallbackInfo| {
            let Ok(mut queue) = shared.lock() else { return };
            for frame in out.chunks_mut(channels) {
                phase += step;
                while phase >= 1.0 {
                    // With nothing queued the last level is held, since a jump to zero clicks.
                    pair = [pair[1], queue.pop_front().unwrap_or(pair[1])];
                    phase -= 1.0;
                }
                for (channel, sample) in frame.iter_mut().enumerate() {
                    let [from, to] = pair.map(|stereo| stereo[channel % 2]);
                    *sample = from + (to - from) * phase as f32;
                }
            }
        };
        let stream = device.build_output_stream(&config, fill, |_| {}, None)?;
        stream.play()?;
        Ok(Self {
            _stream: stream,
            queue,
            capacity: (sample_rate * LONGEST_QUEUE_SECONDS) as usize,
        })
    }

    pub fn play(&mut self, samples: &[i16]) {
        let Ok(mut queue) = self.queue.lock() else { return };
        queue.extend(
            samples
                .as_chunks()
                .0
                .iter()
                .map(|pair: &[i16; 2]| pair.map(|s| f32::from(s) / 32768.0)),
        );
        let excess = queue.len().saturating_sub(self.capacity);
        queue.drain(..excess);
    }
}
