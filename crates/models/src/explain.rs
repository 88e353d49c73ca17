//! A model's rules in words, each with the evidence for it.

use anyhow::Result;
use onlooker_play::draw::clip::{Clip, side_by_side};
use onlooker_play::draw::overlay::sprite_picture;
use onlooker_play::sources::source::Source;
use onlooker_play::sources::tracker::Art;
use onlooker_report::{Page, Section, Table};
use onlooker_rules::{Count, Rules};
use onlooker_scene::{Rect, Scene};
use rayon::prelude::*;
use serde_json::{Map, Value, json};

use crate::{Attested, Excerpt, GameModel, RuleEvidence};

const ORDER: &str = "For each question (an object's move in x, whether it vanishes, what it scores) the \
                     first rule that holds decides. A `?` marks one that held-out play leaves in doubt.";
const LEARNED: &str = "Support is the steps on which a rule held in the play that it was learned from. \
                       Held out is how often it was right in the fifth of that play which the search \
                       for rules did not see.";
const GIVEN: &str = "All figures are from the recordings given. They are held out if the model did not \
                     learn from those.";

/// The game in brief, and each entity's rules with their support and held-out accuracy.
#[derive(Debug, Clone)]
pub struct Explanation<'a> {
    art: Option<Art<'a>>,
    /// The game itself, and then its kinds.
    entities: Vec<Entity>,
    course: Vec<String>,
    unexplained: Vec<String>,
    protocol: &'static str,
}

#[derive(Debug, Clone)]
struct Entity {
    /// The tracker's name, unless another entity has that already. Empty for the game.
    name: String,
    label: String,
    /// Its place among the tracker's kinds.
    kind: Option<usize>,
    dial: Option<String>,
    rules: Vec<Entry>,
    /// Each sentence of its brief, with the place of the main rule that it tells of.
    brief: Vec<(usize, String)>,
}

#[derive(Debug, Clone)]
struct Entry {
    words: String,
    /// Absent for a rule that has not been measured.
    evidence: Option<RuleEvidence>,
    is_doubtful: bool,
}

impl<'a> Explanation<'a> {
    /// With no `unseen` play, the evidence is that which the model carries from its learning.
    pub fn of(model: &'a GameModel, unseen: &[Source]) -> Result<Self> {
        let mut attested = model.attested()?.clone();
        if !unseen.is_empty() {
            let (episodes, plays) = model.track_episodes(unseen)?;
            attested = Attested::by(attested.rules, &episodes, &plays);
            attested.evidence.iter_mut().for_each(|evidence| evidence.held_out = evidence.support);
        }
        let (Attested { rules, mut evidence, unexplained }, art) =
            (attested, model.tracker_model().art());
        let (kinds, labels) = art.map(|art| (art.kinds(), art.layout().labels)).unwrap_or_default();
        let mut entities: Vec<Entity> = Vec::new();
        for (character, ([own, tracked], sentences)) in rules.sentences().enumerate() {
            let entry = |(at, words): (usize, String)| {
                let found =
                    evidence.iter().position(|known| known.entity == own && known.rule == words);
                let evidence = found.map(|found| evidence.remove(found));
                let held_out =
                    evidence.as_ref().map_or_else(Count::default, |known| known.held_out);
                Entry { words, evidence, is_doubtful: rules.is_doubtful(character, at, held_out) }
            };
            let entries = Vec::from_iter(sentences.into_iter().enumerate().map(entry));
            let kind = kinds.iter().position(|kind| kind.name == tracked);
            let label = kind.and_then(|kind| labels.get(kind)).filter(|_| own == tracked);
            entities.push(Entity {
                name: if entities.iter().any(|other| other.name == tracked) {
                    own
                } else {
                    tracked
                }
                .into(),
                label: label.map_or(own, |label| label).into(),
                kind,
                dial: rules.dial(character),
                brief: brief(&rules, character, &entries),
                rules: entries,
            });
        }
        let protocol = if unseen.is_empty() { LEARNED } else { GIVEN };
        Ok(Self { art, entities, course: rules.course(), unexplained, protocol })
    }

    /// Leaves out every entity but one.
    pub fn only(mut self, name: &str) -> Result<Self> {
        let known =
            Vec::from_iter(self.entities[1..].iter().map(|entity| &entity.name[..])).join(", ");
        let kinds = self.entities.split_off(1).into_iter();
        (self.entities[0].rules, self.entities[0].brief) = Default::default();
        self.entities.extend(kinds.filter(|entity| entity.name == name || entity.label == name));
        anyhow::ensure!(
            self.entities.len() > 1,
            "there is no entity named {name:?}; choose from {known}"
        );
        Ok(self)
    }

    fn running(&self) -> impl Iterator<Item = &Entry> {
        self.entities
            .iter()
            .flat_map(|entity| &entity.rules)
            .filter(|entry| !entry.words.starts_with("off:"))
    }

    /// How many rules run with no evidence, since they were written or edited after learning.
    pub fn unmeasured(&self) -> usize {
        self.running().filter(|entry| entry.evidence.is_none()).count()
    }

    /// What a reader should know before trusting the rules.
    fn warnings(&self) -> Vec<String> {
        let all = self.entities.iter().map(|entity| entity.rules.len()).sum::<usize>();
        let (running, doubtful) =
            (self.running().count(), self.running().filter(|entry| entry.is_doubtful).count());
        let counts = [
            (doubtful > 0).then(|| {
                format!("held-out play leaves {doubtful} of the {running} rules in doubt")
            }),
            (all > running).then(|| format!("{} of its rules are switched off", all - running)),
        ];
        self.unexplained.iter().cloned().chain(counts.into_iter().flatten()).collect()
    }

    /// The game on one screen: each kind's label and its main rules. Kinds whose rules read alike
    /// are told of once.
    pub fn summary(&self) -> String {
        let game = [self.course.clone(), lines(&[&self.entities[0]])].concat();
        let kinds = self.groups().into_iter().map(|group| (heading(&group), lines(&group)));
        let parts = [("The game".into(), game)]
            .into_iter()
            .chain(kinds)
            .chain([("Not sure".into(), self.warnings())]);
        let part = |(heading, lines): (String, Vec<String>)| {
            let all =
                [heading].into_iter().chain(lines).map(|line| line.replace(char::is_control, " "));
            Vec::from_iter(all).join("\n  ")
        };
        Vec::from_iter(parts.filter(|(_, lines)| !lines.is_empty()).map(part)).join("\n")
    }

    fn groups(&self) -> Vec<Vec<&Entity>> {
        let mut groups: Vec<Vec<&Entity>> = Vec::new();
        for entity in self.entities[1..].iter().filter(|entity| !entity.brief.is_empty()) {
            let reads_alike = |other: &Entity| {
                other.brief.iter().map(|line| &line.1).eq(entity.brief.iter().map(|line| &line.1))
            };
            match groups.iter_mut().find(|group| reads_alike(group[0])) {
                Some(group) => group.push(entity),
                None => groups.push(vec![entity]),
            }
        }
        groups
    }

    /// The kinds, after the game if that has rules of its own.
    fn listed(&self) -> &[Entity] {
        &self.entities[usize::from(self.entities[0].rules.is_empty())..]
    }

    /// The summary, and then every rule with its evidence.
    pub fn to_text(&self) -> String {
        let entity = |entity: &Entity| {
            let dial = entity.dial.as_ref().map(|dial| format!("{dial}\n")).unwrap_or_default();
            let rules =
                if entity.rules.is_empty() { "no rules".into() } else { entity.table().to_text() };
            format!("\n\n{}\n{dial}{rules}", heading(&[entity]).replace(char::is_control, " "))
        };
        let all = String::from_iter(self.listed().iter().map(entity));
        format!("{}\n\n{ORDER}\n{}{all}", self.summary(), self.protocol)
    }

    pub fn to_json(&self) -> Value {
        let entries = |entity: &Entity| Vec::from_iter(entity.rules.iter().map(Entry::to_json));
        let entity = |entity: &Entity| {
            let (main, summary): (Vec<_>, Vec<_>) = entity.brief.iter().cloned().unzip();
            let Entity { label, dial, .. } = entity;
            let rules = entries(entity);
            (
                entity.name.clone(),
                json!({ "label": label, "dial": dial, "main": main, "summary": summary, "rules": rules }),
            )
        };
        json!({
            "game": self.course,
            "game_rules": entries(&self.entities[0]),
            "entities": Map::from_iter(self.entities[1..].iter().map(entity)),
            "warnings": self.warnings(),
        })
    }

    /// The summary with each kind's sprite, as a section of a page.
    pub fn overview(&self) -> Result<Section> {
        let (mut section, warnings) = (Section::new("The game in brief"), self.warnings());
        if !self.course.is_empty() {
            section.text(format!("The game: {}.", self.course.join("; ")));
        }
        for group in self.groups() {
            let kinds = Vec::from_iter(group.iter().filter_map(|entity| entity.kind));
            match self.art {
                Some(art) => section.picture(heading(&group), &sprite_picture(&art, &kinds)?),
                None => section.heading(heading(&group)),
            };
            section.code(lines(&group).join("\n"));
        }
        if !warnings.is_empty() {
            section.text(format!("Not sure: {}.", warnings.join("; ")));
        }
        Ok(section)
    }

    /// One HTML file: the summary, and folded under it every rule, with a clip of it firing and of
    /// its commonest failure.
    pub fn to_page(&self, title: &str) -> Result<String> {
        let mut reading = Section::new("Every rule");
        reading.text(ORDER).text(self.protocol).text(match self.art {
            Some(_) => "Clips are the tracked play, drawn with the learned sprites. They pause on the step in question.",
            None => "There are no clips, since only the sprite tracker learns what the game looks like.",
        });
        for entity in self.listed() {
            reading.folded(self.section(entity)?);
        }
        Ok(Page::new(title, vec![self.overview()?, reading]).to_html())
    }

    fn section(&self, entity: &Entity) -> Result<Section> {
        let mut section = Section::new(heading(&[entity]));
        entity.dial.iter().for_each(|dial| _ = section.text(format!("It has a {dial}.")));
        if entity.rules.is_empty() {
            section.text("It has no rules: it is predicted to stay as it is.");
            return Ok(section);
        }
        section.table("", &entity.table());
        let film = |entry: &Entry| {
            let (Some(art), Some(evidence)) = (self.art, &entry.evidence) else { return Ok(None) };
            let fires =
                evidence.example.iter().map(|excerpt| clip(art, excerpt, "fires, and is right"));
            let fails = evidence
                .failure
                .iter()
                .map(|failure| clip(art, &failure.excerpt, "its commonest failure"));
            side_by_side(&Vec::from_iter(fires.chain(fails)), None)
        };
        let films: Vec<_> = entity.rules.par_iter().map(film).collect::<Result<_>>()?;
        for (number, (entry, film)) in (1..).zip(entity.rules.iter().zip(films)) {
            if let Some((evidence, film)) = entry.evidence.as_ref().zip(film) {
                section
                    .text(format!("{number}. {}", entry.words))
                    .picture(caption(evidence), &film);
            }
        }
        Ok(section)
    }
}

fn brief(rules: &Rules, character: usize, entries: &[Entry]) -> Vec<(usize, String)> {
    let counts =
        |entry: &Entry| entry.evidence.as_ref().map(|known| [known.support, known.held_out]);
    let lines = rules.brief(character, &Vec::from_iter(entries.iter().map(counts)));
    lines.into_iter().map(|line| (line.rules[0], line.words)).collect()
}

fn heading(group: &[&Entity]) -> String {
    let named =
        |Entity { name, label, .. }: &&Entity| match name.is_empty() || label.starts_with(name) {
            true => label.clone(),
            false => format!("{label} ({name})"),
        };
    Vec::from_iter(group.iter().map(named)).join(", ")
}

/// The brief of entities that read alike. The evidence is a comment, so a line can be pasted whole.
fn lines(group: &[&Entity]) -> Vec<String> {
    let line = |(at, (_, words)): (usize, &(usize, String))| {
        let entries = group.iter().map(|entity| &entity.rules[entity.brief[at].0]);
        let counts = entries.clone().filter_map(|entry| Some(entry.evidence.as_ref()?.held_out));
        let doubt = if entries.clone().all(|entry| entry.is_doubtful) { ", in doubt" } else { "" };
        match counts
            .map(|count| [count.right, count.steps])
            .reduce(|a, b| [a[0] + b[0], a[1] + b[1]])
        {
            Some([right, of]) => format!("{words}  # {right} of {of} held out{doubt}"),
            None => format!("{words}  # not measured"),
        }
    };
    group[0].brief.iter().enumerate().map(line).collect()
}

impl Entry {
    fn to_json(&self) -> Value {
        let (support, held_out) =
            self.evidence.as_ref().map(|known| (known.support, known.held_out)).unzip();
        json!({
            "rule": self.words,
            "support": support.map(|count| count.steps),
            "accuracy": support.and_then(|count| count.accuracy()),
            "held_out": held_out.map(|count| [count.right, count.steps]),
            "held_out_support": held_out.map(|count| count.steps),
            "held_out_accuracy": held_out.and_then(|count| count.accuracy()),
            "doubtful": self.is_doubtful,
        })
    }
}

impl Entity {
    fn table(&self) -> Table {
        let percent = |count: Count| {
            count.accuracy().map_or("-".into(), |share| format!("{:.1}%", share * 100.0))
        };
        let mut table = Table::new(["", "support", "right", "held out", "rule"]);
        for (number, Entry { words, evidence, is_doubtful }) in (1..).zip(&self.rules) {
            let doubt = if *is_doubtful { "?" } else { "" };
            let figures = evidence.as_ref().map(|known| {
                [
                    known.support.steps.to_string(),
                    percent(known.support),
                    percent(known.held_out) + doubt,
                ]
            });
            let figures = figures.unwrap_or(["-"; 3].map(String::from));
            table.push([u32::to_string(&number)].into_iter().chain(figures).chain([words.clone()]));
        }
        table
    }
}

fn caption(RuleEvidence { support, failure, .. }: &RuleEvidence) -> String {
    let record = format!("Right on {} of {} steps.", support.right, support.steps);
    match failure {
        None => record,
        Some(it) => format!(
            "{record} Its commonest failure ({} of them): it said \"{}\" for \"{}\".",
            it.times, it.said, it.happened
        ),
    }
}

fn clip(art: Art, excerpt: &Excerpt, title: &str) -> Clip {
    let draw = |scene: &Scene| {
        let mark = scene.with_id(excerpt.id).map(|object| {
            let [width, height] = art.size(object.kind, object.symbol);
            Rect::new(object.position[0], object.position[1], width, height)
        });
        (art.draw(scene), mark)
    };
    Clip {
        frames: excerpt.scenes().unwrap_or_default().iter().map(draw).collect(),
        key: excerpt.key(),
        title: title.into(),
        source: format!("frame {} of {}", excerpt.frame, excerpt.recording),
    }
}
