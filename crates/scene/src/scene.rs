use serde::{Deserialize, Serialize};

use crate::{Buttons, Rect, Scenery};

/// What the player did to bring about one frame.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Action {
    pub buttons: Buttons,
    /// Where the mouse points, in pixels along the axis that it steers.
    pub pointer: Option<i16>,
}

/// Whether a kind of object moves, or only changes its symbol as a score does.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    Moving,
    Display,
}

/// Objects that look and behave alike. Each of Pong's entities is a kind with one object.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Kind {
    pub name: String,
    pub role: Role,
    /// Whether the player's inputs steer it.
    pub controlled: bool,
}

/// One object that is visible in one frame.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Object {
    /// The same in every frame of its track, from 1. An object may vanish and come back.
    pub id: u32,
    /// An index into [`Tracks::kinds`].
    pub kind: usize,
    /// Column and row of the whole sprite's top left corner, steady under clipping and animation.
    pub position: [i32; 2],
    /// The box around the pixels that show.
    pub bounds: Rect,
    /// Which of its kind's sprites or symbols it shows.
    pub symbol: u32,
    /// Whether this frame attests it. False where it is only assumed to be where it last was.
    pub sighted: bool,
}

impl Object {
    /// Moves it, as from the screen to the world.
    pub fn shift(&mut self, [across, down]: [i32; 2]) {
        self.position = [self.position[0] + across, self.position[1] + down];
        (self.bounds.left, self.bounds.top) = (self.bounds.left + across, self.bounds.top + down);
    }
}

/// The objects of one frame, in order of id, and the action that led to that frame.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Scene {
    pub action: Action,
    pub objects: Vec<Object>,
}

impl Scene {
    pub fn place(&self, id: u32) -> Option<[i32; 2]> {
        self.with_id(id).map(|object| object.position)
    }

    /// The first object of a kind, if one is visible.
    pub fn of_kind(&self, kind: usize) -> Option<&Object> {
        self.objects.iter().find(|object| object.kind == kind)
    }

    /// The first object that the player steers.
    pub fn player(&self, kinds: &[Kind]) -> Option<&Object> {
        self.objects
            .iter()
            .find(|object| kinds.get(object.kind).is_some_and(|kind| kind.controlled))
    }

    /// The object of a track, if it is visible.
    pub fn with_id(&self, id: u32) -> Option<&Object> {
        self.objects.iter().find(|object| object.id == id)
    }
}

/// Everything that a tracker saw in one recording.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Tracks {
    pub kinds: Vec<Kind>,
    /// One for each frame.
    pub scenes: Vec<Scene>,
    pub scenery: Scenery,
    /// Frames a second.
    pub frame_rate: f64,
}

impl Tracks {
    /// The index of the kind with this name.
    pub fn kind_named(&self, name: &str) -> Option<usize> {
        self.kinds.iter().position(|kind| kind.name == name)
    }
}
