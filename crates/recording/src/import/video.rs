//! Video, which ffmpeg decodes into a stream of PPM pictures.

use std::io::{BufRead, BufReader, Read};
use std::path::Path;
use std::process::Stdio;

use super::timing::Timing;
use super::{EachPicture, Picture, check_source_size};
use crate::error::refuse;
use crate::ffmpeg::{Ffmpeg, complaint, file_argument};
use crate::{Header, Problem};

fn failed(cause: std::io::Error) -> Problem {
    Problem::Unusable(format!("cannot decode the video: {cause}"))
}

fn decode(path: &Path, input: &[&str], output: &[&str]) -> Result<Ffmpeg, Problem> {
    Ffmpeg::start(|ffmpeg| {
        // A playlist dressed as a video must not reach the network.
        ffmpeg.args(["-nostdin", "-protocol_whitelist", "file"]).args(input).arg("-i");
        ffmpeg.arg(file_argument(path)).args(["-map", "0:v:0"]).args(output).arg("-");
        ffmpeg.stdin(Stdio::null()).stdout(Stdio::piped())
    })
    .map_err(failed)
}

/// From the times of the packets, which ffmpeg lists without decoding them.
pub fn timing(path: &Path) -> Result<Option<Timing>, Problem> {
    let mut ffmpeg = decode(path, &[], &["-c", "copy", "-f", "framecrc"])?;
    let listing = ffmpeg.child.stdout.take().expect("the output is piped");
    let listing = std::io::read_to_string(listing).map_err(failed)?;
    let log = ffmpeg.finish().map_err(failed)?;
    let stream = log.lines().find(|line| line.contains("Stream #") && line.contains("Video:"));
    let rate = |line: &str| line.split(", ").find_map(|f| f.strip_suffix(" fps")?.parse().ok());
    let stated = stream.and_then(rate).filter(|&rate| Header::plausible_rate(rate));
    let measured = gaps(&listing).and_then(|gaps| Timing::of_gaps(&gaps));
    Ok(match (measured, stated) {
        // The stated rate is an average, but it is free of the rounding of the times.
        (Some(timing), Some(rate))
            if timing.is_steady() && (rate / timing.rate - 1.0).abs() < 0.02 =>
        {
            Some(Timing::steady(rate))
        }
        (measured, _) => measured.or(stated.map(Timing::steady)),
    })
}

/// The seconds between pictures. A row is the stream, the time of decoding and that of showing.
fn gaps(listing: &str) -> Option<Vec<f64>> {
    let base = listing.lines().find_map(|line| line.strip_prefix("#tb 0: ")?.split_once('/'))?;
    let unit = base.0.parse::<f64>().ok()? / base.1.trim().parse::<f64>().ok()?;
    let column = |at: usize| -> Option<Vec<i64>> {
        let rows = listing.lines().filter(|line| !line.starts_with('#'));
        let time = |row: &str| row.split(',').nth(at)?.trim().parse().ok();
        rows.map(|row| time(row).filter(|&time| time != i64::MIN)).collect()
    };
    let mut times = column(2).or_else(|| column(1))?;
    times.sort_unstable();
    Some(times.windows(2).map(|pair| pair[1].abs_diff(pair[0]) as f64 * unit).collect())
}

/// It uses neither `-vsync` nor `-fps_mode`, since ffmpeg 9 lacks the one and 4.4 the other.
pub fn pictures(path: &Path, timing: Option<&Timing>, each: EachPicture) -> Result<(), Problem> {
    // Numbering the pictures afresh keeps each exactly once.
    let rate = timing.map_or(Header::CONSOLE_RATE, |timing| timing.rate).to_string();
    let output = ["-f", "image2pipe", "-c:v", "ppm", "-pix_fmt", "rgb24"];
    let mut ffmpeg = decode(path, &["-xerror", "-r", &rate], &output)?;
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
    // It exits well on a Matroska file that is cut short, and only its log tells.
    match complaint(&ffmpeg.finish().map_err(failed)?) {
        Some(cause) => refuse!(
            "the video is damaged or cut short ({cause}); copy it again, or keep what is whole \
             with `ffmpeg -i FILE -c copy whole.mkv`"
        ),
        None => Ok(()),
    }
}

/// Reads the three lines that start a picture: `P6`, its size, and `255`.
fn read_size(stream: &mut impl BufRead) -> Option<[usize; 2]> {
    let lines: Vec<String> = stream.lines().take(3).collect::<Result<_, _>>().ok()?;
    let (width, height) = lines.get(1)?.split_once(' ')?;
    Some([width.parse().ok()?, height.parse().ok()?])
}
