//! The evidence for each rule, in a form that a model file can carry without its recordings.

use std::fmt::Write;

use onlooker_play::draw::clip::TAIL;
use onlooker_play::sources::source::Source;
use onlooker_rules::{Count, Evidence, Moment, Rules};
use onlooker_scene::{Object, Observations, Rect, Scene, Tracks};
use serde::{Deserialize, Serialize};

/// The frames kept before the one that matters.
const LEAD: usize = 14;
const MOST_OBJECTS: usize = 1024;

/// What some play showed of one rule. It is tied to the rule's words, so an edited rule has none.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct RuleEvidence {
    pub entity: String,
    pub rule: String,
    pub support: Count,
    pub held_out: Count,
    pub example: Option<Excerpt>,
    pub failure: Option<Mistake>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Mistake {
    pub said: String,
    pub happened: String,
    pub times: usize,
    pub excerpt: Excerpt,
}

/// The tracks around one step.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Excerpt {
    pub recording: String,
    pub frame: usize,
    pub id: u32,
    /// Frames parted by `;`. Each lists what changed: `id,kind,x,y,symbol`, or `id` for one gone.
    scenes: String,
}

impl RuleEvidence {
    /// For every rule of every character, in order.
    pub fn all(
        rules: &Rules,
        evidence: Vec<Vec<Evidence>>,
        sources: &[Source],
        plays: &[Observations],
    ) -> Vec<Self> {
        let excerpt =
            |at: Moment| Excerpt::around(at, &sources[at.recording], &plays[at.recording].tracks);
        let mut all = Vec::new();
        for (([entity, _], sentences), evidence) in rules.sentences().zip(evidence) {
            all.extend(sentences.into_iter().zip(evidence).map(|(rule, evidence)| Self {
                entity: entity.into(),
                rule,
                support: evidence.support,
                held_out: evidence.held_out,
                example: evidence.example.map(excerpt),
                failure: evidence.failure.map(|failure| Mistake {
                    excerpt: excerpt(failure.moment),
                    said: failure.said,
                    happened: failure.happened,
                    times: failure.times,
                }),
            }));
        }
        all
    }

    /// That of an older version, for each rule that its line has become.
    pub fn reworded(&self, rules: &Rules) -> impl Iterator<Item = Self> {
        let keys = rules.reworded(&self.entity, &self.rule).into_iter();
        keys.map(|[entity, rule]| Self { entity, rule, ..self.clone() })
    }
}

impl Excerpt {
    fn around(Moment { frame, id, .. }: Moment, source: &Source, tracks: &Tracks) -> Self {
        let (mut scenes, mut last) = (String::new(), &Scene::default());
        for scene in tracks.scenes.iter().take(frame + TAIL + 1).skip(frame.saturating_sub(LEAD)) {
            for gone in last.objects.iter().filter(|it| scene.with_id(it.id).is_none()) {
                let _ = write!(scenes, "{} ", gone.id);
            }
            let look = |it: &Object| (it.position, it.symbol);
            for it in
                scene.objects.iter().filter(|it| last.with_id(it.id).map(look) != Some(look(it)))
            {
                let _ = write!(
                    scenes,
                    "{},{},{},{},{} ",
                    it.id, it.kind, it.position[0], it.position[1], it.symbol
                );
            }
            scenes.truncate(scenes.trim_end().len());
            scenes.push(';');
            last = scene;
        }
        Self { recording: source.name(), frame, id, scenes }
    }

    /// The place of its frame among [`Self::scenes`].
    pub fn key(&self) -> usize {
        self.frame.min(LEAD)
    }

    /// Only the ids, kinds, positions and symbols are kept. Absent if the text is damaged.
    pub fn scenes(&self) -> Option<Vec<Scene>> {
        let mut scene = Scene::default();
        let next = |changes: &str| {
            for change in changes.split_whitespace() {
                let numbers: Vec<i64> =
                    change.split(',').map(|it| it.parse().ok()).collect::<Option<_>>()?;
                let id = u32::try_from(numbers[0]).ok()?;
                scene.objects.retain(|object| object.id != id);
                if let [_, kind, x, y, symbol] = numbers[..] {
                    let position = [i16::try_from(x).ok()?.into(), i16::try_from(y).ok()?.into()];
                    let (kind, symbol) = (kind.try_into().ok()?, symbol.try_into().ok()?);
                    scene.objects.push(Object {
                        id,
                        kind,
                        position,
                        bounds: Rect::default(),
                        symbol,
                        sighted: true,
                    });
                }
                (scene.objects.len() <= MOST_OBJECTS).then_some(())?;
            }
            Some(scene.clone())
        };
        self.scenes.split_terminator(';').take(LEAD + TAIL + 1).map(next).collect()
    }
}
