//! The situation sequence of Fink, Denzinger and Aycock (2007): each object's position, velocity
//! and symbol in each frame, with the action that led to that frame.

mod interpolate;

use crate::{Action, Kind, Object, Scene, Tracks};

/// One visible object in one situation.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct State {
    pub id: u32,
    /// An index into [`Situations::kinds`].
    pub kind: usize,
    pub position: [f32; 2],
    /// In pixels a frame.
    pub velocity: [f32; 2],
    pub symbol: u32,
}

/// The visible objects of one frame, in order of id, and the action that led to that frame.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Situation {
    pub action: Action,
    pub objects: Vec<State>,
}

impl Situation {
    /// The situation of a scene, with each velocity the move from the scene before.
    pub fn after(before: Option<&Scene>, scene: &Scene) -> Self {
        let state = |object: &Object| {
            let from = before.and_then(|scene| scene.with_id(object.id)).unwrap_or(object).position;
            let position = object.position.map(|at| at as f32);
            let velocity = [0, 1].map(|axis| position[axis] - from[axis] as f32);
            State { id: object.id, kind: object.kind, position, velocity, symbol: object.symbol }
        };
        Self { action: scene.action, objects: scene.objects.iter().map(state).collect() }
    }

    /// The visible objects of a kind.
    pub fn of_kind(&self, kind: usize) -> impl Iterator<Item = &State> {
        self.objects.iter().filter(move |object| object.kind == kind)
    }

    /// The object of a track, if it is visible.
    pub fn with_id(&self, id: u32) -> Option<&State> {
        self.objects.iter().find(|object| object.id == id)
    }
}

/// Which two sightings give the velocity on a frame that is itself a sighting.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Slope {
    /// This one and the next.
    Ahead,
    /// The last one and this one.
    Behind,
}

/// The situations of one recording.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Situations {
    pub kinds: Vec<Kind>,
    /// One for each frame.
    pub frames: Vec<Situation>,
}

impl Situations {
    /// The form in which no situation depends on a later frame.
    pub fn causal(tracks: &Tracks) -> Self {
        let before = std::iter::once(None).chain(tracks.scenes.iter().map(Some));
        let frames =
            before.zip(&tracks.scenes).map(|(before, scene)| Situation::after(before, scene));
        Self { kinds: tracks.kinds.clone(), frames: frames.collect() }
    }

    /// The paper's form: positions and velocities lie on the line between the nearest sightings.
    /// It draws on later frames, but never across a stretch in which the object is hidden.
    pub fn interpolated(tracks: &Tracks, slope: Slope) -> Self {
        let mut situations = Self::causal(tracks);
        interpolate::between_sightings(tracks, slope, &mut situations.frames);
        situations
    }

    /// The index of the kind with this name.
    pub fn kind_named(&self, name: &str) -> Option<usize> {
        self.kinds.iter().position(|kind| kind.name == name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Buttons, Rect, Role};

    /// One object, from its row and whether it was sighted on each frame.
    fn tracks(rows: &[Option<(i32, bool)>]) -> Tracks {
        let object = |(y, sighted)| {
            let bounds = Rect::new(5, y, 1, 1);
            Object { id: 1, kind: 0, position: [5, y], bounds, symbol: 0, sighted }
        };
        let action = Action { buttons: Buttons::UP, pointer: None };
        let scene = |row: &Option<_>| Scene { action, objects: Vec::from_iter(row.map(object)) };
        let kind = Kind { name: "bat, left".into(), role: Role::Moving, controlled: false };
        Tracks { kinds: vec![kind], scenes: rows.iter().map(scene).collect(), ..Tracks::default() }
    }

    fn rows(situations: &Situations) -> Vec<(f32, f32)> {
        let states = situations.frames.iter().flat_map(|frame| &frame.objects);
        states.map(|state| (state.position[1], state.velocity[1])).collect()
    }

    #[test]
    fn interpolation_joins_sightings_but_never_bridges_an_absence() {
        let (seen, assumed) = (|y| Some((y, true)), |y| Some((y, false)));
        let play = tracks(&[seen(0), assumed(0), seen(4), seen(5), assumed(5), None, seen(50)]);
        assert_eq!(
            rows(&Situations::causal(&play)),
            [(0., 0.), (0., 0.), (4., 4.), (5., 1.), (5., 0.), (50., 0.)]
        );
        assert_eq!(
            rows(&Situations::interpolated(&play, Slope::Ahead)),
            [(0., 2.), (2., 2.), (4., 1.), (5., 0.), (5., 0.), (50., 0.)]
        );
        assert_eq!(
            rows(&Situations::interpolated(&play, Slope::Behind)),
            [(0., 0.), (2., 2.), (4., 2.), (5., 1.), (5., 0.), (50., 0.)]
        );
    }
}
