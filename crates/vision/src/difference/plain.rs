//! The paper's general method, with no knowledge of the game.

use onlooker_scene::{Action, Frame, Kind, Object, Role, Scene, Scenery};

use super::Differ;
use super::classify::Classifier;
use crate::Tracker;

/// A still object makes no difference, so one unseen for this many frames counts as gone.
const PATIENCE: u32 = 8;

/// Reports each of Figure 2's objects as the box around its difference components.
pub struct PlainTracker {
    differ: Differ,
    classifier: Classifier,
    kinds: [Kind; 1],
    /// Each object in order of id, with the frames since it was sighted.
    followed: Vec<(Object, u32)>,
    scene: Scene,
}

impl Default for PlainTracker {
    fn default() -> Self {
        Self {
            differ: Differ::default(),
            classifier: Classifier::default(),
            kinds: [Kind { name: "object".into(), role: Role::Moving, controlled: false }],
            followed: Vec::new(),
            scene: Scene::default(),
        }
    }
}

impl Tracker for PlainTracker {
    fn start_episode(&mut self) {
        *self = Self::default();
    }

    fn see(&mut self, frame: &Frame, action: Action) -> &Scene {
        self.followed.retain_mut(|(object, unseen)| {
            (object.sighted, *unseen) = (false, *unseen + 1);
            *unseen <= PATIENCE
        });
        if !self.differ.push(frame) || self.differ.is_cut() {
            self.classifier.forget();
            self.followed.clear();
        } else {
            let components = self.differ.components();
            let labels = self.classifier.classify(components, self.differ.runs());
            for (component, label) in components.iter().zip(labels) {
                let (id, mut bounds) = (label + 1, component.bounds);
                let at = self.followed.partition_point(|(object, _)| object.id < id);
                if self.followed.get(at).is_some_and(|(object, _)| object.id == id) {
                    let (known, _) = self.followed.remove(at);
                    bounds = if known.sighted { bounds.union(known.bounds) } else { bounds };
                }
                let position = [bounds.left, bounds.top];
                let object = Object { id, kind: 0, position, bounds, symbol: 0, sighted: true };
                self.followed.insert(at, (object, 0));
            }
        }
        self.scene.action = action;
        self.scene.objects.clear();
        self.scene.objects.extend(self.followed.iter().map(|(object, _)| *object));
        &self.scene
    }

    fn kinds(&self) -> &[Kind] {
        &self.kinds
    }

    /// Differences never show what stands still.
    fn scenery(&self) -> Scenery {
        Scenery::from_fn(self.differ.image.width, self.differ.image.height, |_, _| false)
    }
}
