//! Video, which ffmpeg decodes into a stream of PPM pictures.

use std::io::{BufRead, BufReader, Read};
use std::path::Path;
use std::process::Stdio;

use super::{Contents, EachPicture, Picture, check_source_size};
use crate::ffmpeg::{Ffmpeg, file_argument};
use crate::{Header, Problem};

fn failed(cause: std::io::Error) -> Problem {
    Problem::Unusable(format!("cannot decode the video: {cause}"))
}

fn decode(path: &Path, output: &[&str]) -> Result<Ffmpeg, Problem> {
    Ffmpeg::start(|ffmpeg| {
        // A playlist dressed as a video must not reach the network.
        ffmpeg.args(["-nostdin", "-xerror", "-protocol_whitelist", "file", "-i"]);
        ffmpeg.arg(file_argument(path)).args(["-map", "0:v:0"]).args(output).arg("-");
        ffmpeg.stdin(Stdio::null()).stdout(Stdio::piped())
    })
    .map_err(failed)
}

pub fn contents(path: &Path) -> Result<Contents, Problem> {
    let log = decode(path, &["-frames:v", "1", "-f", "null"])?.finish().map_err(failed)?;
    let stream = log.lines().find(|line| line.contains("Stream #") && line.contains("Video:"));
    let rate = |line: &str| line.split(", ").find_map(|f| f.strip_suffix(" fps")?.parse().ok());
    let mut contents = Contents::default();
    contents.about.frame_rate = stream.and_then(rate).filter(|&rate| Header::plausible_rate(rate));
    contents.about.lossy = true;
    Ok(contents)
}

pub fn pictures(path: &Path, each: EachPicture) -> Result<(), Problem> {
    let output = ["-vsync", "0", "-f", "image2pipe", "-c:v", "ppm", "-pix_fmt", "rgb24"];
    let mut ffmpeg = decode(path, &output)?;
    let mut stream = BufReader::new(ffmpeg.child.stdout.take().expect("the output is piped"));
    let mut rgb = Vec::new();
    while let Some([width, height]) = read_size(&mut stream) {
        check_source_size(width, height)?;
        rgb.resize(width * height * 3, 0);
        if stream.read_exact(&mut rgb).is_err() {
            break;
        }
        if each(Picture { width, height, rgb: &rgb })?.is_break() {
            return Ok(());
        }
    }
    drop(stream);
    ffmpeg.finish().map(drop).map_err(failed)
}

/// Reads the three lines that start a picture: `P6`, its size, and `255`.
fn read_size(stream: &mut impl BufRead) -> Option<[usize; 2]> {
    let lines: Vec<String> = stream.lines().take(3).collect::<Result<_, _>>().ok()?;
    let (width, height) = lines.get(1)?.split_once(' ')?;
    Some([width.parse().ok()?, height.parse().ok()?])
}
