//! NumPy archives of frames and actions.

use std::fs::File;
use std::io::{BufReader, Read};
use std::path::Path;

use onlooker_frame::{Buttons, Input};
use zip::ZipArchive;

use super::{Contents, EachPicture, Picture, check_source_size};
use crate::error::refuse;
use crate::export::{INPUT_COLUMNS, NO_POINTER};
use crate::npy::{Head, damaged, reach_checksum};
use crate::{About, Problem};

const FRAME_NAMES: &[&str] = &["frames", "obs", "observations"];
const ACTION_NAMES: &[&str] = &["actions", "action", "acts"];
/// Over four days of play.
const MAX_FRAMES: u64 = 25_000_000;
/// Fortran order scatters each frame over the whole array, so that is read into memory.
const MAX_FORTRAN_BYTES: u64 = 4 << 30;

struct Archive(ZipArchive<BufReader<File>>);

impl Archive {
    fn open(path: &Path) -> Result<Self, Problem> {
        match ZipArchive::new(BufReader::new(File::open(path)?)) {
            Ok(archive) => Ok(Self(archive)),
            Err(cause) => refuse!(
                "this is not an .npz archive, or it is cut short ({cause}); save it with \
                 np.savez_compressed(file, frames=..., actions=...)"
            ),
        }
    }

    fn names(&self) -> Vec<String> {
        self.0.file_names().map(|name| name.trim_end_matches(".npy").to_owned()).collect()
    }

    /// The first array that has one of the names, in any case.
    fn array(&mut self, wanted: &[&str]) -> Result<Option<(String, Head, impl Read)>, Problem> {
        let names = self.names();
        let place = |wanted: &&str| names.iter().position(|name| name.eq_ignore_ascii_case(wanted));
        let Some(at) = wanted.iter().find_map(place) else { return Ok(None) };
        let mut member = self.0.by_index(at).map_err(damaged)?;
        let head = Head::read(&mut member, &names[at])?;
        Ok(Some((names[at].clone(), head, member)))
    }

    fn frames(&mut self) -> Result<(Layout, impl Read), Problem> {
        let names = self.names().join(", ");
        let Some((name, head, member)) = self.array(FRAME_NAMES)? else {
            refuse!("no array is named frames, obs or observations (it has: {names}); rename one");
        };
        Ok((Layout::of(&head, &name)?, member))
    }
}

/// How a frame's bytes lie in the array.
struct Layout {
    frames: u64,
    width: usize,
    height: usize,
    channels: usize,
    /// The steps between frames, rows, columns and channels.
    strides: [usize; 4],
    fortran_order: bool,
}

impl Layout {
    fn of(head: &Head, name: &str) -> Result<Self, Problem> {
        if !head.dtype.ends_with("u1") {
            refuse!(
                "`{name}` holds {}, not uint8; bring it to 0..255 and save it with .astype(np.uint8)",
                head.dtype
            );
        }
        // A last axis of four or fewer is channels, so a lone picture is not taken for grey frames.
        let [row_axis, column_axis, channel_axis] = match head.shape[..] {
            [_, _, _, 1 | 3] => [1, 2, 3],
            [_, 1 | 3, _, _] => [2, 3, 1],
            [_, _, columns] if columns > 4 => [1, 2, 3],
            _ => refuse!(
                "`{name}` has shape {:?}; save it as N×H×W×3, N×3×H×W or N×H×W, one picture a frame",
                head.shape
            ),
        };
        let side = |axis: usize| head.shape.get(axis).map_or(1, |&side| side as usize);
        check_source_size(side(column_axis), side(row_axis))?;
        if !(1..=MAX_FRAMES).contains(&head.shape[0]) {
            refuse!("`{name}` has {} frames; save from 1 to {MAX_FRAMES}", head.shape[0]);
        }
        if head.fortran_order && head.elements() > MAX_FORTRAN_BYTES {
            refuse!("`{name}` is over 4 GiB in Fortran order; save np.ascontiguousarray({name})");
        }
        let stride = |axis| if head.fortran_order { 0..axis } else { axis + 1..4 };
        Ok(Self {
            frames: head.shape[0],
            width: side(column_axis),
            height: side(row_axis),
            channels: side(channel_axis),
            strides: [0, row_axis, column_axis, channel_axis]
                .map(|a| stride(a).map(side).product()),
            fortran_order: head.fortran_order,
        })
    }

    fn gather(&self, stored: &[u8], rgb: &mut Vec<u8>) {
        let [_, row, column, channel] = self.strides;
        let channel = if self.channels == 1 { 0 } else { channel };
        rgb.clear();
        for y in 0..self.height {
            for at in (0..self.width).map(|x| y * row + x * column) {
                rgb.extend([stored[at], stored[at + channel], stored[at + 2 * channel]]);
            }
        }
    }
}

pub fn contents(path: &Path) -> Result<Contents, Problem> {
    let mut archive = Archive::open(path)?;
    let frames = archive.frames()?.0.frames;
    let mut contents = Contents { frames: Some(frames), ..Contents::default() };
    if let Some((name, head, mut member)) = archive.array(ACTION_NAMES)? {
        if head.shape != [frames] && head.shape != [frames, 1] {
            refuse!(
                "`{name}` has shape {:?}, but there are {frames} frames; save one action a frame \
                 (N or N×1), where action t is the one that led to frame t",
                head.shape
            );
        }
        contents.codes = Some(head.integers(&mut member, &name)?);
    }
    if let Some((_, _, member)) = archive.array(&["onlooker_about"])? {
        let mut text = Vec::new();
        member.take(1 << 16).read_to_end(&mut text).map_err(damaged)?;
        contents.about = About::parse(&text)?;
    }
    if let Some((name, head, mut member)) = archive.array(&["onlooker_inputs"])? {
        if head.shape != [frames, INPUT_COLUMNS as u64] || head.fortran_order {
            refuse!("`{name}` no longer fits the frames; leave it out to use `actions` alone");
        }
        let numbers = head.integers(&mut member, &name)?;
        contents.inputs = Some(numbers.as_chunks().0.iter().map(input_of).collect());
    }
    Ok(contents)
}

fn input_of(row: &[i64; INPUT_COLUMNS]) -> Input {
    let mut input = Input::default();
    for (pad, numbers) in input.pads.iter_mut().zip(row.chunks(5)) {
        pad.buttons = Buttons(numbers[0] as u16);
        pad.sticks = std::array::from_fn(|axis| numbers[1 + axis] as i16);
    }
    input.pointer = (row[10] != i64::from(NO_POINTER)).then_some([row[10] as i16, row[11] as i16]);
    input
}

pub fn pictures(path: &Path, each: EachPicture) -> Result<(), Problem> {
    let mut archive = Archive::open(path)?;
    let (layout, mut member) = archive.frames()?;
    let Layout { frames, width, height, channels, .. } = layout;
    let frame_bytes = width * height * channels;
    let (mut stored, mut rgb) = (Vec::new(), Vec::new());
    if layout.fortran_order {
        let all = frames * frame_bytes as u64;
        if member.by_ref().take(all).read_to_end(&mut stored).map_err(damaged)? as u64 != all {
            return Err(damaged("the frames end early"));
        }
    } else {
        stored.resize(frame_bytes, 0);
    }
    for frame in 0..frames as usize {
        let rgb = if layout.fortran_order {
            layout.gather(&stored[frame..], &mut rgb);
            &rgb
        } else {
            member.read_exact(&mut stored).map_err(damaged)?;
            if channels == 3 && layout.strides[2..] == [3, 1] {
                &stored
            } else {
                layout.gather(&stored, &mut rgb);
                &rgb
            }
        };
        if each(Picture { width, height, rgb })?.is_break() {
            return Ok(());
        }
    }
    reach_checksum(&mut member)
}
