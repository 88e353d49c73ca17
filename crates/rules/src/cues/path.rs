//! One character's places, frame by frame, and those of the others around it.

use onlooker_scene::{Object, Scene};

use crate::play::Play;

/// The object that stands for a kind in each frame of one recording.
pub(crate) struct Path<'a>(pub Vec<Option<&'a Object>>);

impl<'a> Path<'a> {
    /// One object for as long as it shows, and then the oldest of its kind.
    pub fn of(play: &Play<'a>, name: &str) -> Self {
        let (kind, mut last) = (play.tracks.kind_named(name), None::<&Object>);
        let follow = |scene: &'a Scene| {
            last = last.and_then(|last| scene.with_id(last.id)).or_else(|| scene.of_kind(kind?));
            last
        };
        Self(play.scenes().iter().map(follow).collect())
    }

    /// The object of a kind that is nearest to this path's.
    pub fn nearest(&self, play: &Play<'a>, name: &str) -> Self {
        let kind = play.tracks.kind_named(name);
        let nearest = |(own, scene): (&Option<&Object>, &'a Scene)| {
            let others = scene.objects.iter().filter(|other| Some(other.kind) == kind);
            others.min_by_key(|other| {
                let apart = |own: &Object| {
                    [0, 1].map(|axis| (centre(own, axis) - centre(other, axis)).abs())
                };
                own.map_or(0, |own| apart(own).iter().sum())
            })
        };
        Self(self.0.iter().zip(play.scenes()).map(nearest).collect())
    }

    /// The move into a frame, if one object shows in it and in the frame before.
    pub fn step(&self, frame: usize) -> Option<[i32; 2]> {
        let (from, to) = (self.0[frame.checked_sub(1)?]?, self.0[frame]?);
        (from.id == to.id).then(|| [0, 1].map(|axis| to.position[axis] - from.position[axis]))
    }

    /// The least and the greatest position on each axis, over some paths.
    pub fn range(paths: &[Self]) -> [[i32; 2]; 2] {
        let places = |axis: usize| {
            paths.iter().flat_map(|path| path.0.iter().flatten()).map(move |it| it.position[axis])
        };
        [0, 1].map(|axis| [places(axis).min(), places(axis).max()].map(Option::unwrap_or_default))
    }
}

pub(crate) fn centre(object: &Object, axis: usize) -> i32 {
    object.position[axis] + [object.bounds.width, object.bounds.height][axis] / 2
}
