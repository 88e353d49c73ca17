//! A model's rules in words, each with the evidence for it.

use anyhow::Result;
use onlooker_behaviour::Model;
use onlooker_behaviour::rules::Count;
use onlooker_frame::Rect;
use onlooker_report::{Page, Section, Table};
use onlooker_tracks::Scene;
use rayon::prelude::*;
use serde::Serialize;

use crate::{Excerpt, GameModel, RuleEvidence};
use onlooker_draw::clip::{Clip, side_by_side};
use onlooker_sources::source::Source;
use onlooker_sources::tracker::Art;

const ORDER: &str = "For each question (whether it shows, its move in x, its move in y, its symbol) \
                     the first rule that holds decides. Where none holds, nothing changes.";

/// The rules of each entity, with their support and held-out accuracy.
#[derive(Debug, Clone)]
pub struct Explanation<'a> {
    art: Option<Art<'a>>,
    entities: Vec<Entity>,
    protocol: &'static str,
}

#[derive(Debug, Clone)]
struct Entity {
    name: String,
    dial: Option<String>,
    rules: Vec<(String, Option<RuleEvidence>)>,
}

/// One rule as `--json` gives it. The figures are missing for a rule that has not been measured.
#[derive(Serialize)]
struct Entry<'a> {
    rule: &'a str,
    support: Option<usize>,
    accuracy: Option<f64>,
    held_out_support: Option<usize>,
    held_out_accuracy: Option<f64>,
}

impl<'a> Explanation<'a> {
    /// With no `unseen` play, the evidence is that which the model carries from its learning.
    pub fn of(model: &'a GameModel, unseen: &[Source]) -> Result<Self> {
        let rules = model.rules()?;
        let mut protocol = "Support is the steps that a rule decided in the play that it was learned from. \
                            Held out is the accuracy, on its steps in the last fifth of that play, of the \
                            rules as learned without that fifth.";
        let mut rule_evidence = model.rule_evidence().to_vec();
        if !unseen.is_empty() {
            let (episodes, tracks) = model.track_episodes(unseen)?;
            rule_evidence = RuleEvidence::all(rules, rules.evidence(&tracks), &episodes, &tracks);
            rule_evidence.iter_mut().for_each(|it| it.held_out = it.support);
            protocol = "All figures are from the recordings given. They are held out if the model did not \
                        learn from those.";
        }
        let entity = |(at, learned): (usize, onlooker_behaviour::Learned)| {
            let attest = |rule: String| {
                let found = rule_evidence
                    .iter()
                    .position(|it| it.entity == learned.name && it.rule == rule);
                (rule, found.map(|at| rule_evidence.remove(at)))
            };
            let attested = rules.sentences(at).into_iter().map(attest).collect();
            Entity { dial: rules.dial(at), rules: attested, name: learned.name }
        };
        let entities = rules.entities().into_iter().enumerate().map(entity).collect();
        Ok(Self { art: model.tracker_model().art(), entities, protocol })
    }

    /// Leaves out every entity but one.
    pub fn only(mut self, name: &str) -> Result<Self> {
        let known = Vec::from_iter(self.entities.iter().map(|it| it.name.clone())).join(", ");
        self.entities.retain(|entity| entity.name == name);
        anyhow::ensure!(
            !self.entities.is_empty(),
            "there is no entity named {name:?}; choose from {known}"
        );
        Ok(self)
    }

    /// How many rules have no evidence, since they were written or edited after learning.
    pub fn unmeasured(&self) -> usize {
        self.entities.iter().flat_map(|it| &it.rules).filter(|rule| rule.1.is_none()).count()
    }

    pub fn to_text(&self) -> String {
        let entity = |entity: &Entity| {
            let dial = entity.dial.as_ref().map(|dial| format!("{dial}\n")).unwrap_or_default();
            let rules =
                if entity.rules.is_empty() { "no rules".into() } else { entity.table().to_text() };
            format!("\n\n{}\n{dial}{rules}", entity.name.replace(char::is_control, " "))
        };
        format!(
            "{ORDER}\n{}{}",
            self.protocol,
            self.entities.iter().map(entity).collect::<String>()
        )
    }

    pub fn to_json(&self) -> serde_json::Value {
        let entity = |entity: &Entity| {
            let entries = entity.rules.iter().map(|(rule, evidence)| {
                let [support, held_out] = [
                    evidence.as_ref().map(|it| it.support),
                    evidence.as_ref().map(|it| it.held_out),
                ];
                Entry {
                    rule,
                    support: support.map(|count| count.steps),
                    accuracy: support.and_then(|count| count.accuracy()),
                    held_out_support: held_out.map(|count| count.steps),
                    held_out_accuracy: held_out.and_then(|count| count.accuracy()),
                }
            });
            (
                entity.name.clone(),
                serde_json::json!({ "dial": entity.dial, "rules": Vec::from_iter(entries) }),
            )
        };
        serde_json::json!({ "entities": serde_json::Map::from_iter(self.entities.iter().map(entity)) })
    }

    /// One HTML file, with a clip of each rule firing and of its commonest failure.
    pub fn to_page(&self, title: &str) -> Result<String> {
        let mut reading = Section::new("How to read this");
        reading.text(ORDER).text(self.protocol).text(match self.art {
            Some(_) => "Clips are the tracked play, drawn with the learned sprites. They pause on the step in question.",
            None => "There are no clips, since only the sprite tracker learns what the game looks like.",
        });
        let sections = self.entities.iter().map(|entity| self.section(entity));
        Ok(Page::new(title, [Ok(reading)].into_iter().chain(sections).collect::<Result<_>>()?)
            .to_html())
    }

    fn section(&self, entity: &Entity) -> Result<Section> {
        let mut section = Section::new(&entity.name);
        entity.dial.iter().for_each(|dial| _ = section.text(format!("It has a {dial}.")));
        if entity.rules.is_empty() {
            section.text("It has no rules: it is predicted to stay as it is.");
            return Ok(section);
        }
        section.table("", &entity.table());
        let film = |(_, evidence): &(String, Option<RuleEvidence>)| {
            let (Some(art), Some(evidence)) = (self.art, evidence) else { return Ok(None) };
            let fires = evidence.example.iter().map(|it| clip(art, it, "fires, and is right"));
            let fails =
                evidence.failure.iter().map(|it| clip(art, &it.excerpt, "its commonest failure"));
            side_by_side(&Vec::from_iter(fires.chain(fails)), None)
        };
        let films: Vec<_> = entity.rules.par_iter().map(film).collect::<Result<_>>()?;
        for (number, ((rule, evidence), film)) in (1..).zip(entity.rules.iter().zip(films)) {
            if let Some((evidence, film)) = evidence.as_ref().zip(film) {
                section.text(format!("{number}. {rule}")).picture(caption(evidence), &film);
            }
        }
        Ok(section)
    }
}

impl Entity {
    fn table(&self) -> Table {
        let percent =
            |count: Count| count.accuracy().map_or("-".into(), |it| format!("{:.1}%", it * 100.0));
        let mut table = Table::new(["", "support", "right", "held out", "rule"]);
        for (number, (rule, evidence)) in (1..).zip(&self.rules) {
            let figures = evidence.as_ref().map(|it| {
                [it.support.steps.to_string(), percent(it.support), percent(it.held_out)]
            });
            let figures = figures.unwrap_or(["-"; 3].map(String::from));
            table.push([u32::to_string(&number)].into_iter().chain(figures).chain([rule.clone()]));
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
