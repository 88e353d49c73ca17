use std::path::PathBuf;

use anyhow::Result;
use onlooker_play::sources::source::ImportOptions;
use onlooker_recording::import::Console;
use serde_json::{Value, json};

use crate::commands::inputs::open_source;
use crate::console;

/// Describe a recording, reading it through to check that it is whole
#[derive(clap::Args)]
#[command(after_help = "Example:\n  onlooker info me.olr --json")]
pub struct Args {
    /// A recording, or anything that `import` reads
    file: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let mut options = ImportOptions::default();
        options.reshape.console = Console::Any;
        let (source, bar) = open_source(&self.file, &options, 1)?;
        let (mut frames, mut events, mut ram, mut size) = (0u64, 0, false, None);
        let complete = source.reader()?.is_none_or(|reader| reader.is_complete());
        if source.frames() != Some(0) {
            source.read(|step| {
                size.get_or_insert([step.frame.width(), step.frame.height()]);
                (frames, events, ram) =
                    (frames + 1, events + step.events.len(), ram || !step.ram.is_empty());
                Ok(())
            })?;
        }
        drop(bar);
        let (header, [width, height]) = (source.header(), size.unwrap_or_default());
        let bytes =
            std::fs::metadata(&self.file).ok().filter(|file| file.is_file()).map(|file| file.len());
        let rewards = source.outcomes()?.iter().filter_map(|outcome| outcome.reward);
        let facts = json!({
            "frames": frames,
            "width": width,
            "height": height,
            "player": header.player,
            "complete": complete,
            "game": header.game,
            "mode": header.mode,
            "difficulty": header.difficulty,
            "repeat_action_probability": header.repeat_action_probability,
            "frame_rate": header.frame_rate,
            "frame_skip": header.frame_skip,
            "episodes": source.episodes(),
            "reward": rewards.reduce(|sum, reward| sum + reward),
            "clipped_rewards": header.clipped_rewards,
            "seconds": header.frame_rate.map(|rate| (frames as f64 / rate * 100.0).round() / 100.0),
            "bytes": bytes,
            "events": events,
            "ram": ram,
            "lossy": header.lossy,
            "action_set": header.action_set,
            "actions": header.actions,
            "unknown": header.unknown,
            "seed": header.seed,
            "participant": header.participant,
            "condition": header.condition,
            "date": header.date,
            "late_frames": header.late_frames,
            "notes": header.notes,
            "emulation": header.emulation,
        });
        if self.json { console::print_json(&facts) } else { print_lines(&facts) }
    }
}

fn print_lines(facts: &Value) -> Result<()> {
    for (key, value) in facts.as_object().into_iter().flatten() {
        match value {
            Value::Null => {}
            Value::Array(items) if items.is_empty() => {}
            Value::Object(_) => print_lines(value)?,
            Value::String(text) if text.is_empty() => {}
            // A file's text must not be able to send commands to the terminal.
            Value::String(text) => {
                console::print(format_args!("{key:<13} {}", text.replace(char::is_control, " ")))?
            }
            _ => console::print(format_args!("{key:<13} {value}"))?,
        }
    }
    Ok(())
}
