use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::Stdio;

use onlooker_scene::Frame;

use super::OneSize;
use crate::ffmpeg::{Ffmpeg, file_argument};

/// Streams H.264 video through ffmpeg, in the pixel format that browsers and slides play.
pub struct Mp4 {
    path: PathBuf,
    frame_rate: f64,
    size: OneSize,
    ffmpeg: Option<Ffmpeg>,
}

impl Mp4 {
    /// Replaces any file at `path`.
    pub fn new(path: &Path, frame_rate: f64) -> Self {
        Self { path: path.to_owned(), frame_rate, size: OneSize::default(), ffmpeg: None }
    }

    pub fn push(&mut self, frame: &Frame) -> io::Result<()> {
        self.size.admit(frame)?;
        let ffmpeg = match &mut self.ffmpeg {
            Some(ffmpeg) => ffmpeg,
            none => none.insert(start(&self.path, frame, self.frame_rate)?),
        };
        let written = ffmpeg.child.stdin.as_mut().map(|pipe| pipe.write_all(&frame.to_rgb()));
        match written {
            Some(Ok(())) => Ok(()),
            // A broken pipe says nothing, but ffmpeg's last words do.
            _ => ffmpeg.finish().and(Err(io::Error::other("ffmpeg stopped early"))),
        }
    }

    pub fn finish(self) -> io::Result<()> {
        self.ffmpeg.map_or(Ok(()), |mut ffmpeg| ffmpeg.finish().map(drop))
    }
}

fn start(path: &Path, frame: &Frame, frame_rate: f64) -> io::Result<Ffmpeg> {
    Ffmpeg::start(|ffmpeg| {
        ffmpeg.args(["-y", "-f", "rawvideo", "-pix_fmt", "rgb24"]);
        ffmpeg.args(["-s", &format!("{}x{}", frame.width(), frame.height())]);
        ffmpeg.args(["-framerate", &frame_rate.to_string(), "-i", "-"]);
        // Half-size colour needs even sides.
        ffmpeg.args(["-vf", "pad=ceil(iw/2)*2:ceil(ih/2)*2", "-pix_fmt", "yuv420p"]);
        ffmpeg.args(["-c:v", "libx264", "-crf", "16", "-movflags", "+faststart", "-f", "mp4"]);
        ffmpeg.arg(file_argument(path)).stdin(Stdio::piped()).stdout(Stdio::null())
    })
}
