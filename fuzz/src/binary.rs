//! Recordings and archives. Their checksums would stop nearly every mutation at the door, so most
//! targets take the plain members and wrap them soundly.

use std::io::{Cursor, Write};
use std::ops::ControlFlow;

use onlooker_play::sources::source::Source;
use onlooker_play::sources::tracker::{TrackerKind, TrackerModel, TrackerOptions};
use onlooker_recording::export::PngFolder;
use onlooker_recording::import::{Format, Import, Reshape};
use onlooker_recording::movie::Movie;
use onlooker_recording::{Header, PlayerKind, Reader, Salvage};
use zip::write::SimpleFileOptions;

use crate::{Target, file, fixture, project_file};

/// Parts the members within one input.
const BETWEEN: &[u8] = b"<next>";
const PREAMBLE_BYTES: usize = 10;
const HEAD_BYTES: usize = 28;
/// Past this size a frame is merely slow, which would starve the search.
const MOST_PIXELS: usize = 1 << 16;

pub const TARGETS: &[Target] = &[
    Target {
        name: "recording",
        read: recording,
        seeds: || ["recording-v1.olr", "recording-v2.olr", "recording-v3.olr"].map(fixture).into(),
    },
    Target { name: "recording-blocks", read: |bytes| recording(&seal(bytes)), seeds: plain_blocks },
    Target { name: "trackers", read: trackers, seeds: plain_blocks },
    Target { name: "movie", read: movie, seeds: movies },
    Target { name: "npz", read: npz, seeds: arrays },
    Target { name: "trial", read: trial, seeds: trials },
];

fn members(mut bytes: &[u8]) -> Vec<&[u8]> {
    let mut members = Vec::new();
    while let Some(at) = bytes.windows(BETWEEN.len()).position(|window| window == BETWEEN) {
        members.push(&bytes[..at]);
        bytes = &bytes[at + BETWEEN.len()..];
    }
    members.push(bytes);
    members
}

fn recording(bytes: &[u8]) -> bool {
    if let Ok(mut salvage) = Salvage::open(&file("input.olr", bytes)) {
        while let Ok(Some(_)) = salvage.next_step() {}
    }
    let Ok(mut reader) = Reader::from_bytes("input.olr".as_ref(), bytes.to_vec()) else {
        return false;
    };
    let _ = reader.step_at(reader.frames() / 2);
    let small = |step: &onlooker_recording::Step| step.frame.bytes().len() <= MOST_PIXELS;
    (0..reader.frames())
        .all(|frame| reader.step_at(frame).is_ok_and(|step| step.is_some_and(small)))
}

/// After the version, the members are a header, then chunks that each start with their count of frames.
fn seal(bytes: &[u8]) -> Vec<u8> {
    let (version, bytes) = bytes.split_first().unwrap_or((&1, bytes));
    let (mut sealed, mut first_frame) = ([&b"\x89OLR\r\n\x1a\n"[..], &[*version, 0]].concat(), 0);
    for (at, member) in members(bytes).into_iter().take(4).enumerate() {
        let (tag, frames, plain) = match member {
            [frames, plain @ ..] if at > 0 => (b"CHNK", u32::from(*frames), plain),
            _ => (b"HEAD", 0, member),
        };
        let (packed, start) = (zstd::bulk::compress(plain, -5).unwrap(), sealed.len());
        let sizes = [plain.len() as u32, packed.len() as u32, crc32fast::hash(&packed)];
        sealed.extend(tag);
        sealed.extend([first_frame, frames].into_iter().chain(sizes).flat_map(u32::to_le_bytes));
        sealed.extend(crc32fast::hash(&sealed[start..]).to_le_bytes());
        sealed.extend(packed);
        first_frame += frames;
    }
    sealed
}

/// Apart from the parser's own target, which tracking would slow a hundredfold.
fn trackers(bytes: &[u8]) -> bool {
    let sealed = seal(bytes);
    if !recording(&sealed) {
        return false;
    }
    let Ok(source) = Source::open(&file("input.olr", &sealed)) else { return false };
    let tracked = [TrackerKind::Difference, TrackerKind::Sprite].map(|tracker| {
        let options = TrackerOptions::new(None, Some(tracker));
        let tracker = TrackerModel::fit_appearance(std::slice::from_ref(&source), &options);
        tracker.is_ok_and(|tracker| tracker.track(&source).is_ok())
    });
    // The sprite tracker rightly refuses pictures that hold no sprites.
    tracked.contains(&true)
}

/// The header of a recording, with each of its first chunks in turn.
fn plain_blocks() -> Vec<Vec<u8>> {
    let unpack = |recording: Vec<u8>| {
        let (mut rest, mut blocks) = (&recording[PREAMBLE_BYTES..], Vec::new());
        while !rest.starts_with(b"INDX") && blocks.len() < 5 {
            let words = rest[..HEAD_BYTES].as_chunks().0;
            let [frames, plain, packed] =
                [2, 3, 4].map(|at| u32::from_le_bytes(words[at]) as usize);
            let body = zstd::bulk::decompress(&rest[HEAD_BYTES..][..packed], plain).unwrap();
            blocks.push((frames as u8, body));
            rest = &rest[HEAD_BYTES + packed..];
        }
        let with_header = |(frames, chunk): &(u8, Vec<u8>)| {
            [&recording[8..9], &blocks[0].1, BETWEEN, &[*frames], chunk].concat()
        };
        blocks[1..].iter().map(with_header).collect::<Vec<_>>()
    };
    let recordings = [
        fixture("recording-v1.olr"),
        fixture("recording-v2.olr"),
        fixture("recording-v3.olr"),
        project_file("recordings/pong-scripted-1.olr"),
    ];
    recordings.into_iter().flat_map(unpack).collect()
}

fn archive(names: &[&str], bytes: &[u8]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let stored = SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    for (name, member) in names.iter().zip(members(bytes)) {
        zip.start_file(name, stored).unwrap();
        zip.write_all(member).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

const MOVIE_MEMBERS: &[&str] = &["Header.txt", "Input Log.txt", "Core.bin"];

/// An input that is a zip already is taken as it is.
fn movie(bytes: &[u8]) -> bool {
    let zip = if bytes.starts_with(b"PK") { bytes.to_vec() } else { archive(MOVIE_MEMBERS, bytes) };
    Movie::read(&file("input.bk2", &zip)).is_ok()
}

fn movies() -> Vec<Vec<u8>> {
    let header = "MovieVersion Retro\nPlatform A26\nGameName Pong-Atari2600-v0\n";
    let log = "[Input]\n|..|..D..B|\n|..|U..R..|.L....|\n[/Input]\n";
    let plain = [header.as_bytes(), log.as_bytes(), b"state"].join(BETWEEN);
    vec![archive(MOVIE_MEMBERS, &plain), plain]
}

fn npz(bytes: &[u8]) -> bool {
    let names = ["frames", "actions", "onlooker_inputs", "onlooker_about", "rewards", "dones"];
    let path = file("input.npz", &archive(&names, bytes));
    let _ = Source::open(&path).and_then(|source| Source::split(&[source]));
    let import = Import::open(&path, Format::Npz, Reshape::default());
    import.is_ok_and(|import| import.read(|_| ControlFlow::Continue(())).is_ok())
}

fn arrays() -> Vec<Vec<u8>> {
    let array = |dtype: &str, fortran: &str, shape: &str, body: &[u8]| {
        let head =
            format!("{{'descr': '{dtype}', 'fortran_order': {fortran}, 'shape': ({shape}), }}\n");
        [b"\x93NUMPY\x01\x00", &[head.len() as u8, 0][..], head.as_bytes(), body].concat()
    };
    let pixels: Vec<u8> = (0..180).collect();
    let rest = [
        array("<i2", "False", "2,", &[1, 0, 3, 0]),
        array(">i2", "False", "2, 12", &[0; 48]),
        array("|u1", "False", "13,", b"game = 'pong'"),
        array("<f4", "False", "2,", &[0, 0, 128, 63, 0, 0, 0, 0]),
        array("|b1", "False", "2,", &[1, 0]),
    ];
    [("False", "2, 5, 6, 3"), ("True", "2, 3, 5, 6"), ("False", "2, 9, 10")]
        .map(|(fortran, shape)| {
            [array("|u1", fortran, shape, &pixels), rest.join(BETWEEN)].join(BETWEEN)
        })
        .into()
}

/// A table of steps beside a folder of two pictures.
fn trial(bytes: &[u8]) -> bool {
    let table = file("trial.txt", bytes);
    let folder = table.with_extension("");
    if std::fs::create_dir(&folder).is_ok() {
        let header = Header::new(PlayerKind::Imported, 60.0);
        let mut pictures = PngFolder::new(&folder, &header).unwrap();
        (1..=2).for_each(|number| pictures.push(number, &Default::default()).unwrap());
    }
    Source::open(&table).and_then(|source| Source::split(&[source])).is_ok()
}

fn trials() -> Vec<Vec<u8>> {
    let head = "frame_id,episode_id,score,duration(ms),unclipped_reward,action,gaze_positions\n\
                A_1,0,0,50,0,3,1.5,2.5\nA_2,1,null,50,1,null,null\n";
    let challenge =
        "id : 1\nframe,reward,score,terminal, action\n1, 0, 0, True, 3\n2, 1, 1, 0, 4\n";
    vec![head.into(), challenge.into()]
}

/// A sound archive of two frames, with no actions.
pub fn two_frames() -> std::path::PathBuf {
    file("frames.npz", &archive(&["frames.npy"], &arrays()[0]))
}
