//! A model's rules in words, each with the evidence for it.

use anyhow::Result;
use onlooker_play::draw::clip::{Clip, side_by_side};
use onlooker_play::draw::overlay::sprite_picture;
use onlooker_play::sources::source::Source;
use onlooker_play::sources::tracker::Art;
use onlooker_report::{Page, Section, Table};
use onlooker_rules::lists::Count;
use onlooker_scene::{Model, Rect, Scene};
use rayon::prelude::*;
use serde::Serialize;

use crate::{Excerpt, GameModel, RuleEvidence};

const ORDER: &str = "Rules that start with `when` run the game. Those with `if` or `otherwise` foretell the \
                     next frame to the pixel: for each question (whether it shows, its move in x, its \
                     move in y, its symbol) the first that holds decides.";
/// The most rules of a decision list that a summary shows, where there are no mechanics.
const MOST_MAIN: usize = 3;

/// The game in brief, and each entity's rules with their support and held-out accuracy.
#[derive(Debug, Clone)]
pub struct Explanation<'a> {
    art: Option<Art<'a>>,
    /// How the game starts and ends.
    course: Vec<String>,
    entities: Vec<Entity>,
    protocol: &'static str,
}

#[derive(Debug, Clone)]
struct Entity {
    name: String,
    label: String,
    /// Its place among the tracker's kinds.
    kind: Option<usize>,
    dial: Option<String>,
    /// Those of its mechanics, and then its decision list.
    rules: Vec<(String, Option<RuleEvidence>)>,
    /// How many of them are of its mechanics.
    mechanics: usize,
    /// The places of its main rules, each with its words in brief.
    main: Vec<(usize, String)>,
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
        let (rules, mechanics) = model.engines()?;
        let mut protocol = "Support is the steps that a rule decided in the play that it was learned from. \
                            Held out is the accuracy, on its steps in the last fifth of that play, of the \
                            rules as learned without that fifth.";
        let mut rule_evidence = model.rule_evidence().to_vec();
        if !unseen.is_empty() {
            let (episodes, plays) = model.track_episodes(unseen)?;
            let tracks = crate::tracks_of(&plays);
            rule_evidence = RuleEvidence::all(rules, rules.evidence(&tracks), &episodes, &tracks);
            rule_evidence.extend(RuleEvidence::of_mechanics(mechanics, &plays));
            rule_evidence.iter_mut().for_each(|it| it.held_out = it.support);
            protocol = "All figures are from the recordings given. They are held out if the model did not \
                        learn from those.";
        }
        let art = model.tracker_model().art();
        let (kinds, labels) = art.map(|art| (art.kinds(), art.layout().labels)).unwrap_or_default();
        let entity = |(at, learned): (usize, onlooker_scene::Learned)| {
            let attest = |rule: String| {
                let found = rule_evidence
                    .iter()
                    .position(|it| it.entity == learned.name && it.rule == rule);
                (rule, found.map(|at| rule_evidence.remove(at)))
            };
            let sentences = mechanics.sentences(&learned.name, None);
            let all = sentences.iter().map(|it| it.rule.clone()).chain(rules.sentences(at));
            let attested: Vec<_> = all.map(attest).collect();
            let main = if sentences.is_empty() && mechanics.is_exact(&learned.name) {
                best_supported(&attested)
            } else {
                let summaries = sentences.iter().map(|sentence| sentence.summary.clone());
                summaries.enumerate().filter_map(|(at, summary)| Some((at, summary?))).collect()
            };
            let kind = kinds.iter().position(|kind| kind.name == learned.name);
            let label = kind.and_then(|kind| labels.get(kind)).unwrap_or(&learned.name).clone();
            Entity {
                dial: rules.dial(at),
                rules: attested,
                mechanics: sentences.len(),
                main,
                kind,
                label,
                name: learned.name,
            }
        };
        let entities = rules.entities().into_iter().enumerate().map(entity).collect();
        let course = mechanics.course();
        Ok(Self { art, course, entities, protocol })
    }

    /// Leaves out every entity but one.
    pub fn only(mut self, name: &str) -> Result<Self> {
        let known = Vec::from_iter(self.entities.iter().map(|it| it.name.clone())).join(", ");
        self.entities.retain(|entity| entity.name == name || entity.label == name);
        anyhow::ensure!(
            !self.entities.is_empty(),
            "there is no entity named {name:?}; choose from {known}"
        );
        Ok(self)
    }

    /// How many rules have no evidence, since they were written or edited after learning.
    pub fn unmeasured(&self) -> usize {
        self.entities
            .iter()
            .flat_map(|it| &it.rules[it.mechanics..])
            .filter(|rule| rule.1.is_none())
            .count()
    }

    /// The game on one screen: each kind's label and its main rules. Kinds whose rules read alike
    /// are told of once.
    pub fn summary(&self) -> String {
        let course = self.course.iter().map(|line| format!("\n  {line}"));
        let course =
            (!self.course.is_empty()).then(|| format!("The game{}", String::from_iter(course)));
        let group = |group: Vec<&Entity>| {
            let lines = group[0]
                .main
                .iter()
                .map(|it| format!("\n  {}", it.1.replace(char::is_control, " ")));
            heading(&group).replace(char::is_control, " ") + &String::from_iter(lines)
        };
        Vec::from_iter(course.into_iter().chain(self.groups().into_iter().map(group))).join("\n")
    }

    fn groups(&self) -> Vec<Vec<&Entity>> {
        let mut groups: Vec<Vec<&Entity>> = Vec::new();
        for entity in self.entities.iter().filter(|it| !it.main.is_empty()) {
            let reads_alike = |other: &Entity| {
                other.main.iter().map(|it| &it.1).eq(entity.main.iter().map(|it| &it.1))
            };
            match groups.iter_mut().find(|group| reads_alike(group[0])) {
                Some(group) => group.push(entity),
                None => groups.push(vec![entity]),
            }
        }
        groups
    }

    /// The summary, and then every rule with its evidence.
    pub fn to_text(&self) -> String {
        let entity = |entity: &Entity| {
            let dial = entity.dial.as_ref().map(|dial| format!("{dial}\n")).unwrap_or_default();
            let rules =
                if entity.rules.is_empty() { "no rules".into() } else { entity.table().to_text() };
            format!("\n\n{}\n{dial}{rules}", entity.name.replace(char::is_control, " "))
        };
        format!(
            "{}\n\n{ORDER}\n{}{}",
            self.summary(),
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
                serde_json::json!({
                    "label": entity.label,
                    "dial": entity.dial,
                    "main": Vec::from_iter(entity.main.iter().map(|it| it.0)),
                    "summary": Vec::from_iter(entity.main.iter().map(|it| &it.1)),
                    "rules": Vec::from_iter(entries),
                }),
            )
        };
        serde_json::json!({ "game": self.course, "entities": serde_json::Map::from_iter(self.entities.iter().map(entity)) })
    }

    /// The summary with each kind's sprite, as a section of a page.
    pub fn overview(&self) -> Result<Section> {
        let mut section = Section::new("The game in brief");
        if !self.course.is_empty() {
            section.text(format!("The game: {}.", self.course.join("; ")));
        }
        for group in self.groups() {
            let sprites = self.art.map(|art| {
                sprite_picture(&art, &Vec::from_iter(group.iter().filter_map(|it| it.kind)))
            });
            match sprites {
                Some(sprites) => section.picture(heading(&group), &sprites?),
                None => section.heading(heading(&group)),
            };
            section.code(Vec::from_iter(group[0].main.iter().map(|it| it.1.as_str())).join("\n"));
        }
        Ok(section)
    }

    /// One HTML file: the summary, and folded under it every rule, with a clip of it firing and of
    /// its commonest failure.
    pub fn to_page(&self, title: &str) -> Result<String> {
        let mut reading = Section::new("Every rule, and the exceptions to the pixel");
        reading.text(ORDER).text(self.protocol).text(match self.art {
            Some(_) => "Clips are the tracked play, drawn with the learned sprites. They pause on the step in question.",
            None => "There are no clips, since only the sprite tracker learns what the game looks like.",
        });
        for entity in &self.entities {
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

fn heading(group: &[&Entity]) -> String {
    let named = |it: &&Entity| {
        if it.label == it.name { it.name.clone() } else { format!("{} ({})", it.label, it.name) }
    };
    Vec::from_iter(group.iter().map(named)).join(", ")
}

fn best_supported(rules: &[(String, Option<RuleEvidence>)]) -> Vec<(usize, String)> {
    let mut order = Vec::from_iter(0..rules.len());
    order.sort_by_key(|at| std::cmp::Reverse(rules[*at].1.as_ref().map(|it| it.support.right)));
    order.truncate(MOST_MAIN);
    order.sort_unstable();
    order.into_iter().map(|at| (at, rules[at].0.clone())).collect()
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
