//! The audit of some recordings as text, as JSON and as a page with clips.

use std::borrow::Cow;

use anyhow::{Context, Result, bail};
use onlooker_play::draw::clip::{Clip, TAIL, side_by_side};
use onlooker_play::sources::source::Source;
use onlooker_play::sources::tracker::{TrackerModel, TrackerOptions};
use onlooker_report::{Figure, Page, Plot, Section, Table, format_p};
use onlooker_rules::audit::{Audit, Change, Comparison, Exhibit, Finding, Profile};
use onlooker_scene::Tracks;
use rayon::prelude::*;

/// The findings on one set of recordings, or on two with what changed between them.
pub struct AuditReport<'a> {
    sets: Vec<Set<'a>>,
    findings: Findings,
}

enum Findings {
    Alone(Audit),
    Compared(Box<Comparison>),
}

struct Set<'a> {
    /// One for each episode.
    sources: Cow<'a, [Source]>,
    tracks: Vec<Tracks>,
}

impl<'a> AuditReport<'a> {
    /// The recordings from `second` on, if there are any, are compared with those before.
    pub fn of(
        sources: &'a [Source],
        second: usize,
        options: &TrackerOptions,
        seed: u64,
    ) -> Result<Self> {
        Source::common_rate(sources)?;
        sources.iter().try_for_each(Source::check_actions)?;
        let tracker = TrackerModel::fit(&Source::split(sources)?, options)?;
        let (before, after) =
            (tracker.games(&sources[..second])?, tracker.games(&sources[second..])?);
        let episodes = [&before[..], &after].concat();
        let mut tracks = tracker.track_all(&episodes)?;
        if let Some(source) = Source::first_empty(&episodes, &Vec::from_iter(&tracks)) {
            bail!("nothing moves in {}; give play in which the game runs", source.path().display());
        }
        let later = Set { sources: after.into(), tracks: tracks.split_off(before.len()) };
        let mut sets = vec![Set { sources: before.into(), tracks }];
        let blame = || {
            let names = Vec::from_iter(sources.iter().map(|it| it.path().display().to_string()));
            format!("cannot audit {}", names.join(", "))
        };
        let still = match tracker.online().layout().pieces.len() {
            0 => "what any character may know of things that never move, and so were not tracked"
                .into(),
            count => format!(
                "what any character may know of the {count} pieces of scenery that come and go, such as pickups"
            ),
        };
        if later.tracks.is_empty() {
            let mut audit = Audit::of(&sets[0].tracks, seed).with_context(blame)?;
            audit.cheats.untested.push(still);
            return Ok(Self { findings: Findings::Alone(audit), sets });
        }
        let mut comparison =
            Comparison::of(&sets[0].tracks, &later.tracks, seed).with_context(blame)?;
        comparison.before.cheats.untested.push(still.clone());
        comparison.after.cheats.untested.push(still);
        sets.push(later);
        Ok(Self { sets, findings: Findings::Compared(comparison.into()) })
    }

    /// Each set's audit, with what to put after the names of its characters.
    fn audits(&self) -> Vec<(&'static str, &Audit)> {
        match &self.findings {
            Findings::Alone(audit) => vec![("", audit)],
            Findings::Compared(both) => {
                vec![(", first set", &both.before), (", second set", &both.after)]
            }
        }
    }

    fn changes(&self) -> Option<&[Change]> {
        if let Findings::Compared(both) = &self.findings { Some(&both.changes) } else { None }
    }

    pub fn to_json(&self) -> Result<serde_json::Value> {
        Ok(match &self.findings {
            Findings::Alone(audit) => serde_json::to_value(audit)?,
            Findings::Compared(both) => serde_json::to_value(both)?,
        })
    }

    pub fn to_text(&self) -> String {
        let answer = |(suffix, audit): (&str, &Audit)| {
            let lines = [format!("Does it cheat{suffix}? {}", audit.cheats.summary)].into_iter();
            let lines = lines.chain(caveats(audit)).map(|line| line.replace(char::is_control, " "));
            Vec::from_iter(lines).join("\n  ")
        };
        let mut parts = Vec::from_iter(self.audits().into_iter().map(answer));
        for (suffix, audit) in self.audits() {
            let part = |it: &Profile| {
                format!(
                    "{}{suffix}\n{}",
                    it.name.replace(char::is_control, " "),
                    table(it).to_text()
                )
            };
            parts.extend(audit.characters.iter().map(part));
        }
        parts.extend(self.changes().map(|changes| match changes {
            [] => NO_CHANGE.into(),
            _ => format!("What changed\n{}", changes_table(changes).to_text()),
        }));
        parts.join("\n\n")
    }

    /// One HTML file, with clips of the real frames for each finding.
    pub fn to_page(&self) -> Result<String> {
        let mut sections = Vec::new();
        for (suffix, audit) in self.audits() {
            let mut section = Section::new(format!("Does it cheat{suffix}?"));
            section.heading(&audit.cheats.summary);
            caveats(audit).for_each(|line| _ = section.text(line));
            sections.push(section);
        }
        if let Some(changes) = self.changes() {
            let mut section = Section::new("What changed");
            match changes {
                [] => section.text(NO_CHANGE),
                _ => section.table("", &changes_table(changes)),
            };
            let findings =
                Vec::from_iter(changes.iter().map(|it| (it.entity.as_str(), &it.finding)));
            self.sets[1].show(&findings, &mut section)?;
            sections.push(section);
        }
        for ((suffix, audit), set) in self.audits().into_iter().zip(&self.sets) {
            for character in &audit.characters {
                let mut section = Section::new(format!("{}{suffix}", character.name));
                section.table("", &table(character));
                if !character.reactions.is_empty() {
                    section.figure(
                        "How much each cue tells of its next move, at each delay.",
                        &delays(character),
                    )?;
                }
                set.show(&character.findings(), &mut section)?;
                sections.push(section);
            }
        }
        Ok(Page::new("Audit", sections).to_html())
    }
}

const NO_CHANGE: &str = "No change was found between the two sets.";

impl Set<'_> {
    /// Adds each finding's clips, two to a picture.
    fn show(&self, findings: &[(&str, &Finding)], section: &mut Section) -> Result<()> {
        let pairs = findings
            .iter()
            .flat_map(|(topic, finding)| finding.clips.chunks(2).map(move |pair| (topic, pair)));
        let film = |(topic, pair): (&&str, &[Exhibit])| {
            let clips =
                pair.iter().map(|exhibit| self.clip(topic, exhibit)).collect::<Result<Vec<_>>>()?;
            let mut captions = Vec::from_iter(pair.iter().map(|exhibit| exhibit.caption.as_str()));
            captions.dedup();
            Ok((captions.join(" "), side_by_side(&clips, self.sources[0].header().aspect)?))
        };
        for (caption, film) in
            Vec::from_iter(pairs).into_par_iter().map(film).collect::<Result<Vec<_>>>()?
        {
            film.iter().for_each(|film| _ = section.picture(&caption, film));
        }
        Ok(())
    }

    fn clip(
        &self,
        title: &str,
        &Exhibit { recording, frame, lead, id, .. }: &Exhibit,
    ) -> Result<Clip> {
        let (source, key) = (&self.sources[recording], lead.min(frame));
        let (title, place) = (title.into(), format!("frame {frame} of {}", source.name()));
        let mut clip = Clip { frames: Vec::new(), key, title, source: place };
        source.read_range((frame - key) as u64..(frame + TAIL + 1) as u64, |number, step| {
            let object = self.tracks[recording]
                .scenes
                .get(number as usize)
                .zip(id)
                .and_then(|(scene, id)| scene.with_id(id));
            clip.frames.push((step.frame.clone(), object.map(|object| object.bounds)));
            Ok(())
        })?;
        Ok(clip)
    }
}

/// What an answer does not cover.
fn caveats(audit: &Audit) -> impl Iterator<Item = String> {
    let paused = Some(audit.paused_frames).filter(|frames| *frames > 0);
    let paused = paused.map(|frames| format!("Left out: {frames} frames of pauses."));
    audit.cheats.untested.iter().map(|gap| format!("Not tested: {gap}.")).chain(paused)
}

fn table(character: &Profile) -> Table {
    let mut table = Table::new(["topic", "p", "finding"]);
    for (topic, finding) in character.findings() {
        table.push([topic, &format_p(finding.p), &finding.summary]);
        if topic == "predictability" && character.reactions.is_empty() {
            table.push(["reaction", "", "none found"]);
        }
    }
    table
}

fn changes_table(changes: &[Change]) -> Table {
    let mut table = Table::new(["entity", "topic", "p", "change"]);
    changes.iter().for_each(|it| {
        table.push([&it.entity, it.topic, &format_p(it.finding.p), &it.finding.summary])
    });
    table
}

fn delays(character: &Profile) -> Figure {
    let plot = Plot::new("Reactions").x("delay (frames)").y("bits a step");
    Figure::from(character.reactions.iter().fold(plot, |plot, reaction| {
        plot.line(
            &reaction.to,
            (0..).zip(&reaction.bits_by_delay).map(|(delay, bits)| [f64::from(delay), *bits]),
        )
    }))
}
