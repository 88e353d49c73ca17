//! The files of other programs as play: their pictures joined with their steps and their rate.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use onlooker_recording::import::{Align, Console, Contents, Format, Import, Reshape};
use onlooker_recording::{ActionSet, End, Header, Outcome, Unknown};
use onlooker_scene::Input;

use super::logs::Log;
use super::pictures::Pictures;
use super::reading::{Evidence, Reading};
use super::{ImportOptions, Origin, Source, actions, align, joins};
use crate::games::manifest::MANIFEST;
use crate::games::profile::{Profile, is_profile};
use crate::sources::inputs_csv;

/// Over a quarter of a minute between pictures is no play to follow.
const MAX_FRAME_SKIP: u32 = 1000;

impl ImportOptions {
    /// A film of a game that is named must give that game's picture.
    pub(super) fn reshape(&self) -> Reshape {
        let is_atari = self.game.as_deref().is_some_and(|game| MANIFEST.roms.find(game).is_some());
        let console = if is_atari { Console::Atari } else { self.reshape.console };
        Reshape { console, ..self.reshape }
    }

    /// States in `header` what these options say of it.
    fn apply(&self, header: &mut Header) -> Result<Profile> {
        if let Some(skip) = self.frame_skip {
            ensure!(
                (1..=MAX_FRAME_SKIP).contains(&skip),
                "the frame skip must be from 1 to {MAX_FRAME_SKIP}"
            );
            let known = header.frame_rate.zip(header.frame_skip);
            let console = known.map_or(Header::CONSOLE_RATE, |(rate, skip)| rate * f64::from(skip));
            (header.frame_rate, header.frame_skip) = (Some(console / f64::from(skip)), Some(skip));
        }
        header.frame_rate = self.frame_rate.or(header.frame_rate);
        header.lossy |= self.lossy;
        header.clipped_rewards |= self.clipped_rewards;
        let mut game = self.game.as_deref();
        if !self.action_names.is_empty() {
            let name = game.take_if(|game| !is_profile(game));
            header.game = name.map(str::to_owned).or(header.game.take());
            Profile::state_actions(header, &self.action_names);
        }
        let profile = Profile::for_play(header, game)?;
        header.game = Some(profile.name.clone()).filter(|name| !name.is_empty());
        header.actions.clone_from(&profile.actions);
        if !profile.actions.is_empty() {
            header.action_set.get_or_insert(ActionSet::Minimal);
        }
        Ok(profile)
    }
}

impl Source {
    /// Absent where the path names nothing that has pictures.
    pub(super) fn import(path: &Path, options: &ImportOptions) -> Result<Option<Self>> {
        let csv = options
            .actions
            .clone()
            .map_or_else(|| actions::csv_beside_frames(path), |csv| Ok(Some(csv)))?;
        let log = Log::find(path).filter(|_| csv.is_none() || Format::of(path).is_none());
        let pictures = log.as_ref().map_or(path, |log| &log.pictures);
        let Some(format) = Format::of(pictures) else { return Ok(None) };
        let mut import = Import::open(pictures, format, options.reshape())?;
        let mut contents = import.contents().clone();
        if let Some(csv) = &csv {
            let table = inputs_csv::read(csv)?;
            // Only our own exports have pad states.
            (contents.is_export, contents.align) = (table.inputs.is_some(), None);
            (contents.codes, contents.named, contents.inputs) =
                (table.codes, table.named, table.inputs);
            contents.warnings.extend(table.warnings);
            if !table.outcomes.is_empty() {
                contents.outcomes = table.outcomes;
            }
        } else if let Some(log) = &log {
            let lossy = contents.about.lossy;
            contents = log.read(&mut import)?;
            contents.about.lossy = lossy;
        }
        if log.is_some() || format == Format::Replay {
            contents.about.game = game_of_folders(path);
        }
        let named = csv.or(log.map(|log| log.table)).unwrap_or(path.into());
        Self::of_import(path, &named, import, contents, options).map(Some)
    }

    /// Errors in the steps name the file `table`.
    pub(super) fn of_import(
        path: &Path,
        table: &Path,
        import: Import,
        mut contents: Contents,
        options: &ImportOptions,
    ) -> Result<Self> {
        let mut header = contents.about.header();
        let (profile, frames) = (options.apply(&mut header)?, import.contents().frames);
        let actions =
            contents.codes.as_ref().map(Vec::len).or(contents.inputs.as_ref().map(Vec::len));
        let (outcomes, named) = (contents.outcomes.len(), || table.display().to_string());
        if actions.is_none() {
            contents.warnings.push("it has no actions, so no input is held on any frame".into());
        }
        if actions.is_none() && outcomes == 0 && contents.gaps.is_empty() {
            let mut source = Self::new(path, Origin::Import(import.into()), header, frames);
            contents.warnings.into_iter().for_each(|text| source.warn(text));
            return Ok(source);
        }
        let steps = actions
            .or(Some(outcomes).filter(|&count| count > 0))
            .unwrap_or(frames.unwrap_or(0) as usize);
        ensure!(steps > 0, "{}: it has frames but 0 actions; give one action a frame", named());
        ensure!(
            [0, steps].contains(&outcomes),
            "{}: it has {steps} actions but {outcomes} rewards or ends; give one of each a step",
            named()
        );
        contents.outcomes.resize(steps, Outcome::default());
        for &gap in contents.gaps.iter().filter(|&&gap| gap < steps) {
            contents.outcomes[gap].end.get_or_insert(End::Truncated);
        }
        let is_aligned = contents.is_export && !header.unknown.contains(&Unknown::Alignment);
        contents.align = options.align.or(contents.align).or(is_aligned.then_some(Align::LedTo));
        let mut pictures =
            Pictures::of_import(path, &import, |number| options.progress.tell(number))?;
        let stretches = match contents.is_export && pictures.count() == steps {
            true => joins::as_marked(&contents.outcomes),
            false => joins::find(&mut contents, &mut pictures).with_context(named)?,
        };
        let source = Self::new(path, Origin::Spool(pictures.spool.clone()), header, None);
        source
            .with_steps(contents, &stretches, &mut pictures, &profile, options)
            .with_context(named)
    }

    /// A recording with what `options` say in place of what its import left unknown.
    pub(super) fn settled(mut self, options: &ImportOptions) -> Result<Self> {
        let ImportOptions { frame_skip, frame_rate, align, action_set, lossy, .. } = *options;
        let (shown, unknown) = (self.path.display().to_string(), &self.header.unknown);
        ensure!(
            align.is_none_or(|align| align == Align::LedTo)
                || unknown.contains(&Unknown::Alignment),
            "{shown} is already aligned; to move its actions, export it as .npz and import that"
        );
        let is_named = options.game.is_some() || !options.action_names.is_empty();
        let is_told = align.is_some() || action_set.is_some() || is_named;
        if unknown.is_empty() || !is_told {
            let stated = ImportOptions { frame_skip, frame_rate, lossy, ..Default::default() };
            let game = self.header.game.clone();
            stated.apply(&mut self.header)?;
            self.header.game = game;
            return Ok(self);
        }
        let mut contents = Contents { outcomes: self.outcomes()?.into(), ..Default::default() };
        let mut codes = Vec::new();
        self.read(|step| {
            codes.push(step.input.code.unwrap_or(0).into());
            Ok(())
        })?;
        contents.outcomes.resize(codes.len(), Outcome::default());
        contents.align =
            if unknown.contains(&Unknown::Alignment) { align } else { Some(Align::LedTo) };
        contents.codes = Some(codes);
        let (stretches, profile) =
            (joins::as_marked(&contents.outcomes), options.apply(&mut self.header)?);
        let spool = self.spool()?;
        let mut pictures = Pictures::of_spool(&self.path, spool.clone())?;
        Self { origin: Origin::Spool(spool), ..self }
            .with_steps(contents, &stretches, &mut pictures, &profile, options)
            .context(shown)
    }

    fn with_steps(
        mut self,
        contents: Contents,
        stretches: &[joins::Stretch],
        pictures: &mut Pictures,
        profile: &Profile,
        options: &ImportOptions,
    ) -> Result<Self> {
        let has_spare = stretches.iter().any(joins::Stretch::has_final_picture);
        let mut reading = Reading {
            set: options.action_set.or(self.header.action_set),
            align: contents.align.or(has_spare.then_some(Align::TakenOn)),
        };
        let inputs = if contents.codes.is_none()
            || options.action_set.is_none() && actions::are_pads(&contents, profile)
        {
            reading = Reading { set: None, align: reading.align.or(Some(Align::LedTo)) };
            self.header.unknown.clear();
            contents.inputs.clone().unwrap_or(vec![Input::default(); contents.outcomes.len()])
        } else {
            reading = Evidence::new(&contents, profile, self.header.frame_skip, stretches)
                .settle(reading, pictures)?;
            let (inputs, set) = actions::of_codes(&contents, stretches, reading.set, profile)?;
            let has_set =
                set == Some(ActionSet::Full) || set.and(profile.minimal_actions()).is_some();
            let facts =
                [(has_set, Unknown::ActionSet), (reading.align.is_some(), Unknown::Alignment)];
            self.header.unknown =
                facts.into_iter().filter(|fact| !fact.0).map(|fact| fact.1).collect();
            reading.set = set;
            inputs
        };
        self.header.action_set = reading.set;
        let rows = align::rows(
            stretches,
            &inputs,
            &contents.outcomes,
            reading.align.unwrap_or(Align::LedTo),
        );
        self.episodes =
            Outcome::episodes(&Vec::from_iter(rows.iter().map(|row| row.outcome))).into();
        (self.frames, self.rows) = (Some(rows.len() as u64), Some(rows.into()));
        self.outcomes = Default::default();
        contents.warnings.into_iter().chain(self.open_question()).for_each(|text| self.warn(text));
        Ok(self)
    }

    /// What is unknown about its actions, and the flags that settle it.
    pub(super) fn open_question(&self) -> Option<String> {
        let question = |unknown: &Unknown| match (
            unknown,
            &self.header.game,
            self.header.action_set,
        ) {
            (Unknown::Alignment, ..) => {
                "whether each action led to its picture (`align=led-to`) or was taken on seeing it, \
                 as in a Gymnasium loop (`align=taken-on`)"
            }
            (_, None, Some(_)) => "whose minimal set its actions are (`game=NAME`)",
            (_, Some(game), _) if MANIFEST.roms.find(game).is_none() => {
                "what its actions are (their names in order, as in `action_set=NOOP,LEFT,RIGHT`)"
            }
            (_, None, None) => {
                "whether its actions are ALE's full set (`action_set=full`) or a game's own \
                 (`game=NAME` `action_set=minimal`, or their names: `action_set=NOOP,LEFT,RIGHT`)"
            }
            _ => {
                "whether its actions are ALE's full set (`action_set=full`) or the game's own, as \
                 is Gymnasium's default (`action_set=minimal`)"
            }
        };
        let questions = Vec::from_iter(self.header.unknown.iter().map(question)).join(", nor ");
        (!questions.is_empty()).then(|| {
            format!("its pictures do not show {questions}; import it with that to learn from its actions")
        })
    }
}

/// The data sets keep each game in a folder of its name, as in `Pong/1/replay_logs`.
fn game_of_folders(path: &Path) -> Option<String> {
    let path = std::path::absolute(path).ok()?;
    let mut names =
        path.ancestors().skip(1).take(3).filter_map(|folder| folder.file_name()?.to_str());
    let in_full = |name| match name {
        // The Grand Challenge's short names.
        "pinball" => "video_pinball",
        "revenge" => "montezuma_revenge",
        name => name,
    };
    names.find_map(|name| MANIFEST.roms.find(in_full(name))).map(str::to_owned)
}
