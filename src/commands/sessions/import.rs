use std::path::{Path, PathBuf};

use anyhow::Result;
use onlooker_play::draw::export::Export;
use onlooker_play::sources::source::ImportOptions;
use onlooker_recording::import::{Align, Scale};
use onlooker_scene::Rect;

use super::LabelArgs;
use crate::commands::OutputArgs;
use crate::commands::inputs::{files_read, open_source};
use crate::console;

/// Make a recording from .npz, PNG frames, GIF, video, a .bk2 movie or a public data set
#[derive(clap::Args)]
#[command(after_help = "Examples:
  onlooker import run.npz -o run.olr --game pong --frame-skip 4
  onlooker import frames/ -o run.olr --actions actions.csv
  onlooker import capture.mp4 -o run.olr --crop 40,0,640,420 --resize 160x210")]
pub struct Args {
    /// The file, a folder of PNG frames, a trial's or trajectory's .txt, or a DQN-replay array
    source: PathBuf,
    #[command(flatten)]
    output: OutputArgs,
    /// The game's name, which may be any, or a profile's .toml file; for a movie, also its ROM's file
    #[arg(long)]
    game: Option<String>,
    /// What the actions' numbers mean: ALE's `full` set, the game's `minimal` one, or names in order, such as NOOP,LEFT,RIGHT [default: the set that the player answers]
    #[arg(long, value_name = "SET")]
    action_set: Option<String>,
    /// A CSV with an `action` column, or one for each held key, and one row a frame [default: the CSV in a folder of frames]
    #[arg(long, value_name = "FILE")]
    actions: Option<PathBuf>,
    /// Whether action t led to picture t, or was chosen on seeing it, as in a Gymnasium loop [default: what the pictures show]
    #[arg(long, value_name = "led-to|taken-on")]
    align: Option<Align>,
    /// How many of the console's frames each picture stands for [default: unknown]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1000))]
    frame_skip: Option<u32>,
    /// Snap colours when tracking, as for video [default: where damage is detected]
    #[arg(long)]
    lossy: bool,
    /// Say that each reward is only the sign of the points
    #[arg(long)]
    clipped_rewards: bool,
    /// Pictures a second [default: the source's own, else 60 over the frame skip]
    #[arg(long, value_name = "RATE", value_parser = frame_rate)]
    frame_rate: Option<f64>,
    /// Keep only this box of each picture
    #[arg(long, value_name = "LEFT,TOP,WIDTH,HEIGHT", value_parser = crop)]
    crop: Option<Rect>,
    /// After cropping, make one pixel of each block of this size [default: detect upscaling]
    #[arg(long, value_name = "N|WxH", value_parser = size)]
    shrink: Option<[usize; 2]>,
    /// After cropping, scale to this size
    #[arg(long, value_name = "WxH", value_parser = size, conflicts_with = "shrink")]
    resize: Option<[usize; 2]>,
    #[command(flatten)]
    labels: LabelArgs,
}

fn numbers(text: &str) -> Option<Vec<u16>> {
    text.split([',', 'x', 'X', '×']).map(|number| number.trim().parse().ok()).collect()
}

fn crop(text: &str) -> Result<Rect, &'static str> {
    match numbers(text).as_deref() {
        Some(&[left, top, width @ (1..), height @ (1..)]) => {
            Ok(Rect::new(left.into(), top.into(), width.into(), height.into()))
        }
        _ => Err("write four whole numbers, such as 0,34,160,160"),
    }
}

fn size(text: &str) -> Result<[usize; 2], &'static str> {
    match numbers(text).as_deref() {
        Some(&[side @ (1..)]) => Ok([side.into(); 2]),
        Some(&[width @ (1..), height @ (1..)]) => Ok([width.into(), height.into()]),
        _ => Err("write one or two whole numbers above 0, such as 3 or 160x210"),
    }
}

fn frame_rate(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|rate| (0.01..=10_000.0).contains(rate))
        .ok_or("write a number from 0.01 to 10000")
}

impl Args {
    pub fn run(self) -> Result<()> {
        let flags = [self.actions.as_deref(), self.game.as_deref().map(Path::new)];
        let inputs = files_read(std::slice::from_ref(&self.source), &flags);
        let output = self.output.claim(&inputs)?;
        let mut options = ImportOptions::default();
        (options.game, options.actions, options.frame_rate) =
            (self.game, self.actions, self.frame_rate);
        self.action_set.iter().try_for_each(|set| options.set_actions(set))?;
        options.align = self.align;
        options.frame_skip = self.frame_skip;
        (options.lossy, options.clipped_rewards) = (self.lossy, self.clipped_rewards);
        options.reshape.crop = self.crop;
        options.reshape.scale =
            self.shrink.map(Scale::Shrink).or(self.resize.map(Scale::Resize)).unwrap_or_default();
        let (source, bar) = open_source(&self.source, &options, 1)?;
        let mut export = Export::of(&source);
        self.labels.apply(&mut export.header);
        let frames = export.to_recording(&output)?;
        drop(bar);
        console::note(format_args!("imported {frames} frames into {}", output.path().display()));
        Ok(())
    }
}
