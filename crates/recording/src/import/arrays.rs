//! NumPy arrays of frames, actions, rewards and ends: in an `.npz` archive, or gzipped side by
//! side as DQN replay has them.

use std::fs::File;
use std::io::{BufReader, Cursor, Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use onlooker_scene::{Buttons, Input};
use zip::ZipArchive;

use super::layout::Layout;
use super::{Align, Checkpoint, Contents, EachPicture};
use crate::error::refuse;
use crate::export::{INPUT_COLUMNS, NO_POINTER};
use crate::npy::{Head, damaged};
use crate::{About, ActionSet, Outcome, Problem};

const FRAME_NAMES: &[&str] = &["frames", "obs", "observations", "observation", "states", "images"];
const ACTION_NAMES: &[&str] = &["actions", "action", "acts"];
const REWARD_NAMES: &[&str] = &["rewards", "reward", "rews"];
const TERMINAL_NAMES: &[&str] =
    &["terminals", "terminal", "terminated", "terminations", "terminateds", "is_terminal"];
const TRUNCATION_NAMES: &[&str] =
    &["truncated", "truncations", "truncateds", "timeouts", "is_last"];
/// Gym's older flag, which is set for either kind of end.
const DONE_NAMES: &[&str] = &["dones", "done"];
const START_NAMES: &[&str] = &["episode_starts", "episode_start", "is_first"];
const LIVES_NAMES: &[&str] = &["lives", "ale_lives", "ale.lives"];
const EPISODE_NAMES: &[&str] = &["episode", "episodes", "episode_id", "episode_ids"];
/// The arrays of one DQN-replay checkpoint are `$store$_NAME_ckpt.K.gz`.
const REPLAY_NAMES: [&str; 4] = ["observation", "action", "reward", "terminal"];
const REPLAY_FRAME_SKIP: u32 = 4;

type Array<'a> = (String, Head, Box<dyn Read + 'a>);

/// Where some arrays are.
#[derive(Debug, Clone)]
pub enum Arrays {
    Npz(PathBuf),
    Memory(Arc<[u8]>),
    Replay(PathBuf),
}

trait Bytes: Read + Seek {}
impl<T: Read + Seek> Bytes for T {}

enum Store {
    Archive(ZipArchive<Box<dyn Bytes>>),
    Replay(Vec<(String, PathBuf)>),
}

/// The files of the DQN-replay checkpoint that `path` is one of, by the names of their arrays.
pub fn replay_files(path: &Path) -> Option<Vec<(String, PathBuf)>> {
    let (prefix, ending) = path.file_name()?.to_str()?.split_once("_ckpt.")?;
    let prefix = REPLAY_NAMES.iter().find_map(|name| prefix.strip_suffix(name))?;
    let file = |name: &str| {
        (name.to_owned(), path.with_file_name(format!("{prefix}{name}_ckpt.{ending}")))
    };
    let files = REPLAY_NAMES.map(file).into_iter().filter(|(_, path)| path.is_file());
    ending.ends_with(".gz").then(|| files.collect())
}

/// How many steps had been added to the ring buffer, from `add_count_ckpt.K.gz`.
fn replay_count(path: &Path) -> Result<Option<u64>, Problem> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let name = format!("add_count_ckpt.{}", name.split_once("_ckpt.").unwrap_or_default().1);
    let Ok(file) = File::open(path.with_file_name(&name)) else { return Ok(None) };
    let mut array = flate2::read::MultiGzDecoder::new(file);
    let count = Head::read(&mut array, &name)?.integers(&mut array, &name)?;
    Ok(count.first().and_then(|&count| count.try_into().ok()))
}

impl Store {
    fn open(arrays: &Arrays) -> Result<Self, Problem> {
        let bytes: Box<dyn Bytes> = match arrays {
            Arrays::Npz(path) => Box::new(BufReader::new(File::open(path)?)),
            Arrays::Memory(bytes) => Box::new(Cursor::new(bytes.clone())),
            Arrays::Replay(path) => {
                return Ok(Self::Replay(replay_files(path).unwrap_or_default()));
            }
        };
        match ZipArchive::new(bytes) {
            Ok(archive) => Ok(Self::Archive(archive)),
            Err(cause) => refuse!(
                "this is not an .npz archive, or it is cut short ({cause}); save it with \
                 np.savez_compressed(file, frames=..., actions=...)"
            ),
        }
    }

    fn names(&self) -> Vec<String> {
        match self {
            Self::Archive(zip) => {
                zip.file_names().map(|name| name.trim_end_matches(".npy").to_owned()).collect()
            }
            Self::Replay(files) => files.iter().map(|(name, _)| name.clone()).collect(),
        }
    }

    /// The first array that has one of the names, in any case.
    fn array(&mut self, wanted: &[&str]) -> Result<Option<Array<'_>>, Problem> {
        let names = self.names();
        let place = |wanted: &&str| names.iter().position(|name| name.eq_ignore_ascii_case(wanted));
        let Some(at) = wanted.iter().find_map(place) else { return Ok(None) };
        let mut member: Box<dyn Read> = match self {
            Self::Archive(zip) => Box::new(zip.by_index(at).map_err(damaged)?),
            Self::Replay(files) => {
                Box::new(flate2::read::MultiGzDecoder::new(File::open(&files[at].1)?))
            }
        };
        let head = Head::read(&mut member, &names[at])?;
        Ok(Some((names[at].clone(), head, member)))
    }

    fn frames(&mut self) -> Result<Array<'_>, Problem> {
        let names = self.names().join(", ");
        match self.array(FRAME_NAMES)? {
            Some(array) => Ok(array),
            None => refuse!(
                "no array is named frames, obs or observations (it has: {names}); rename one"
            ),
        }
    }
}

/// Reads the arrays that have one number a step, and holds them to one length.
struct Steps {
    store: Store,
    frames: u64,
    /// The name and length of the first that was read.
    first: Option<(String, u64)>,
    taken: Vec<String>,
}

impl Steps {
    fn array(&mut self, wanted: &[&str]) -> Result<Option<Array<'_>>, Problem> {
        let Some((name, head, member)) = self.store.array(wanted)? else { return Ok(None) };
        let (shape, frames) = (&head.shape, self.frames);
        let (&[length] | &[length, 1]) = &shape[..] else {
            refuse!("`{name}` has shape {shape:?}; save one number a step (N or N×1)");
        };
        let (other, expected) = self.first.get_or_insert((name.clone(), length));
        if length != *expected {
            refuse!("`{name}` has {length} steps but `{other}` has {expected}; save them alike");
        } else if length > frames {
            refuse!("it has {frames} frames but {length} `{name}`; save one action a frame");
        }
        self.taken.push(name.clone());
        Ok(Some((name, head, member)))
    }

    fn numbers(&mut self, wanted: &[&str]) -> Result<Vec<f64>, Problem> {
        let Some((name, head, mut member)) = self.array(wanted)? else { return Ok(Vec::new()) };
        let values = head.all(&mut member, &name)?;
        match values.iter().position(|value| !value.is_finite()) {
            Some(at) => refuse!("`{name}` is {} at step {at}; correct it", values[at]),
            None => Ok(values),
        }
    }

    fn flags(&mut self, wanted: &[&str]) -> Result<Vec<f64>, Problem> {
        let values = self.numbers(wanted)?;
        if let Some(value) = values.iter().find(|&&value| value != 0.0 && value != 1.0) {
            let name = &self.taken[self.taken.len() - 1];
            refuse!("`{name}` holds {value}; save it as one True or False a step");
        }
        Ok(values)
    }

    /// The `imitation` library lists the steps at which episodes part, and has one `terminal` for
    /// each episode. This gives the terminals and the truncations of each step.
    fn listed_ends(&mut self) -> Result<Option<[Vec<f64>; 2]>, Problem> {
        let mut whole = |name: &str| match self.store.array(&[name])? {
            Some((name, head, mut member)) => head.integers(&mut member, &name).map(Some),
            None => Ok(None),
        };
        let (Some(parts), Some(over)) = (whole("indices")?, whole("terminal")?) else {
            return Ok(None);
        };
        let steps = self.first.as_ref().map_or(0, |first| first.1 as i64);
        let bounds = [&[0], &parts[..], &[steps]].concat();
        if over.len() != parts.len() + 1 || !bounds.is_sorted_by(|a, b| a < b) {
            return Ok(None);
        }
        let mut flags = [0; 2].map(|_| vec![0.0; steps as usize]);
        for (end, over) in bounds[1..].iter().zip(over) {
            flags[usize::from(over == 0)][*end as usize - 1] = 1.0;
        }
        self.taken.extend(["indices", "terminal"].map(String::from));
        Ok(Some(flags))
    }

    fn outcomes(&mut self) -> Result<Vec<Outcome>, Problem> {
        let (rewards, dones) = (self.numbers(REWARD_NAMES)?, self.flags(DONE_NAMES)?);
        let [terminals, truncations] = match self.listed_ends()? {
            Some(flags) => flags,
            None => [self.flags(TERMINAL_NAMES)?, self.flags(TRUNCATION_NAMES)?],
        };
        let (starts, episodes) = (self.flags(START_NAMES)?, self.numbers(EPISODE_NAMES)?);
        let lives = self.numbers(LIVES_NAMES)?;
        let set = |flags: &[f64], at: usize| flags.get(at) == Some(&1.0);
        let outcome = |at: usize| {
            let is_cut = set(&truncations, at);
            let is_over = set(&terminals, at) || set(&dones, at) && !is_cut && terminals.is_empty();
            let is_last = set(&starts, at + 1)
                || episodes.get(at + 1).is_some_and(|&next| next != episodes[at]);
            let is_cut = is_cut || set(&dones, at) || is_last;
            let lives = lives.get(at).filter(|&&count| count >= 0.0).map(|&count| count as u32);
            Outcome { lives, ..Outcome::new(rewards.get(at).copied(), is_over, is_cut) }
        };
        let all = [&rewards, &terminals, &truncations, &dones, &starts, &episodes, &lives];
        Ok((0..all.map(Vec::len).into_iter().max().unwrap_or(0)).map(outcome).collect())
    }
}

pub fn contents(arrays: &Arrays) -> Result<(Contents, Layout), Problem> {
    let (mut store, mut contents) = (Store::open(arrays)?, Contents::default());
    let (name, head, member) = store.frames()?;
    let layout = Layout::find(&name, head, member, &mut contents.warnings)?;
    let frames = layout.frames();
    (contents.frames, contents.is_named_as_export) =
        (Some(frames), name.eq_ignore_ascii_case("frames"));
    if let Some((_, _, member)) = store.array(&["onlooker_about"])? {
        let mut text = Vec::new();
        member.take(1 << 16).read_to_end(&mut text).map_err(damaged)?;
        contents.about = About::parse(&text)?;
        contents.is_export = true;
    }
    if let Some((name, head, mut member)) = store.array(&["onlooker_inputs"])? {
        if head.shape != [frames, INPUT_COLUMNS as u64] || head.fortran_order {
            refuse!("`{name}` no longer fits the frames; leave it out to use `actions` alone");
        }
        let numbers = head.integers(&mut member, &name)?;
        contents.inputs = Some(numbers.as_chunks().0.iter().map(input_of).collect());
    }
    let mut steps = Steps { store, frames, first: None, taken: vec![name] };
    if let Some((name, head, mut member)) = steps.array(ACTION_NAMES)? {
        contents.codes = Some(head.integers(&mut member, &name)?);
    }
    contents.outcomes = steps.outcomes()?;
    let mut others = steps.store.names();
    others.retain(|name| !steps.taken.contains(name) && !name.starts_with("onlooker_"));
    if !others.is_empty() {
        contents.warnings.push(format!("these arrays are passed over: {}", others.join(", ")));
    }
    if let Arrays::Replay(path) = arrays {
        contents.replay = Some(Checkpoint {
            filled: replay_count(path)?.map(|count| (count + frames - 1) % frames + 1),
        });
        contents.about.clipped_rewards = true;
        contents.align = Some(Align::TakenOn);
        contents.about.action_set = Some(ActionSet::Minimal);
        contents.about.frame_skip = Some(REPLAY_FRAME_SKIP);
    }
    Ok((contents, layout))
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

pub fn pictures(arrays: &Arrays, layout: &Layout, each: EachPicture) -> Result<(), Problem> {
    let mut store = Store::open(arrays)?;
    layout.pictures(store.frames()?.2, each)
}
