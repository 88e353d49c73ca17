//! The online tracker: tracks as objects, each with its kind, id, symbol and steady position.

use std::collections::{BTreeMap, BTreeSet};

use onlooker_scene::{Action, Buttons, Frame, Kind, Layout, Object, Rect, Scene, Scenery, Status};

use super::AppearanceModel;
use super::association::{Associator, Track};
use super::blobs::{Blobs, Bonds, Shape, Signature};
use super::camera::Camera;
use super::colours::{ColourSet, Picture};
use super::displays::Display;
use super::drawing::Drawing;
use super::foreground::Foreground;
use super::hud::Hud;
use super::mask::Mask;
use super::newcomers::{LASTING_TICKS, Newcomers};
use super::rooms::Rooms;
use crate::Tracker;

/// Frames of looking like another kind before an old track becomes one.
const MOST_DOUBT: u32 = 16;
/// A thing that leaves by one edge and enters by the other within this many frames has wrapped.
const WRAP_FRAMES: u64 = 40;
const EDGE: i32 = 12;
/// A lone ball or shot that runs into scenery is kept for so many frames, since it may bounce.
const HIDDEN_FRAMES: u32 = 4;
const LARGEST_HIDDEN: i32 = 16;
const WALL_REACH: i32 = 16;
/// Frames for which two of a single kind must travel apart before both are believed.
const TWIN_FRAMES: u32 = 4;

/// The stages from a frame to tracks, which fitting runs too.
pub(super) struct Detector<T> {
    pub picture: Picture,
    pub foreground: Foreground,
    pub blobs: Blobs,
    pub associator: Associator<T>,
    bonds: Bonds,
    /// Of the kinds that there are several of, and every look of any kind.
    shapes: Vec<Shape>,
    known: BTreeSet<Signature>,
}

impl<T: Default> Detector<T> {
    pub fn new(model: &AppearanceModel) -> Self {
        let plural = model.kinds.iter().filter(|kind| !kind.single && !kind.display);
        let is_drawn = |drawing: &&Drawing| {
            drawing.pixels().all(|pixel| usize::from(pixel.2) < model.palette().len())
        };
        let usual = plural.filter_map(|kind| Some(&kind.sprites.first()?.drawing).filter(is_drawn));
        Self {
            shapes: usual.filter_map(Shape::of).collect(),
            known: model.kinds.iter().flat_map(|kind| kind.signatures.clone()).collect(),
            picture: model.picture(),
            foreground: Foreground::default(),
            blobs: Blobs::new(&model.outlines),
            associator: Associator::default(),
            bonds: model.bonds(),
        }
    }

    /// Takes the next frame, and says whether its size is new.
    pub fn detect(&mut self, frame: &Frame, model: &AppearanceModel) -> bool {
        let resized = self.picture.push(frame);
        if resized {
            self.foreground.reset(&self.picture, model);
        }
        self.foreground.update(&self.picture, |part| self.associator.expects(part));
        let expected = |place| self.associator.expects_whole(place);
        let Foreground { parts, spans, .. } = &self.foreground;
        self.blobs.gather(parts, spans, &self.bonds, &self.picture.palette.colours, expected);
        self.blobs.split(
            &self.shapes,
            |look| self.known.contains(&look),
            &self.picture.palette.colours,
        );
        self.associator.associate(&mut self.blobs, &self.picture.palette.colours);
        resized
    }
}

#[derive(Default)]
struct Identity {
    kind: Option<usize>,
    doubt: u32,
    /// Frames in a row on which another has had its id.
    twinned: u32,
    /// Whether it went out of sight by running into scenery.
    hidden: bool,
    /// How it was last reported.
    object: Option<Object>,
    fingerprint: u64,
}

/// The learned kinds, arranged for looking up.
struct Catalogue {
    /// `None` for blobs that are known not to move.
    kinds: BTreeMap<Signature, Option<usize>>,
    scraps: BTreeSet<Signature>,
    symbols: BTreeMap<(usize, u64), u32>,
    /// The shape of each moving kind's commonest sprite.
    usual: Vec<Option<Mask>>,
    ground: ColourSet,
}

impl Catalogue {
    fn of(model: &AppearanceModel) -> Self {
        let mut kinds: BTreeMap<_, _> =
            model.still.iter().map(|&signature| (signature, None)).collect();
        let (mut symbols, mut usual) = (BTreeMap::new(), Vec::new());
        for (at, kind) in model.kinds.iter().enumerate() {
            kinds.extend(
                kind.signatures
                    .iter()
                    .filter(|_| !kind.display)
                    .map(|&signature| (signature, Some(at))),
            );
            for (symbol, sprite) in (0..).zip(&kind.sprites) {
                symbols.insert((at, sprite.drawing.fingerprint(model.palette())), symbol);
            }
            usual.push(
                kind.sprites
                    .first()
                    .filter(|_| !kind.display)
                    .map(|sprite| Mask::of(&sprite.drawing)),
            );
        }
        let scraps = model.scraps.iter().copied().collect();
        Self { kinds, scraps, symbols, usual, ground: model.ground.iter().copied().collect() }
    }

    /// The kind of the nearest known blob of the same colour, for one that was never met.
    fn guess(&self, Signature(colour, width, height): Signature) -> Option<usize> {
        let same_colour = self.kinds.range(Signature(colour, 0, 0)..=Signature(colour, 255, 255));
        let distance = |known: &Signature| {
            u32::from(known.1.abs_diff(width)) + u32::from(known.2.abs_diff(height))
        };
        let (nearest, kind) = same_colour.min_by_key(|(known, _)| distance(known))?;
        kind.filter(|_| 2 * distance(nearest) <= u32::from(nearest.1) + u32::from(nearest.2))
    }
}

/// Follows every object of a game, from past frames and what was learned of its [`AppearanceModel`].
pub struct SpriteTracker {
    model: AppearanceModel,
    kinds: Vec<Kind>,
    catalogue: Catalogue,
    detector: Detector<Identity>,
    displays: Vec<(usize, Display)>,
    /// The objects that were last seen at an edge, with the frame of that.
    leavers: Vec<(Object, u64)>,
    next_id: u32,
    frame: u64,
    scene: Scene,
    hud: Hud,
    rooms: Rooms,
    camera: Camera,
    /// Absent unless it goes on learning kinds.
    newcomers: Option<Newcomers>,
    status: Status,
}

impl SpriteTracker {
    pub fn new(model: AppearanceModel) -> Self {
        let kinds = model.kinds();
        Self {
            catalogue: Catalogue::of(&model),
            detector: Detector::new(&model),
            displays: Vec::new(),
            leavers: Vec::new(),
            // The ids up to here are those of single kinds and displays.
            next_id: kinds.len() as u32 + 1,
            frame: 0,
            scene: Scene::default(),
            hud: Hud::new(&model),
            rooms: Rooms::default(),
            camera: Camera::new(&model),
            newcomers: None,
            status: Status::default(),
            kinds,
            model,
        }
    }

    fn classify(&self, track: &mut Track<Identity>) {
        // Of what travels in a colour that was never met, only the shape can tell.
        let same_shape =
            || self.catalogue.usual.iter().position(|usual| usual.as_ref() == Some(&track.mask));
        let strange = track.notes.kind.is_none() && !self.model.committed && track.is_brisk();
        let strangers = strange.then(|| same_shape().unwrap_or(self.model.kinds.len()));
        let known = self.catalogue.kinds.get(&track.signature).copied();
        if track.notes.kind.is_none() && !track.travels() && self.hud.covers(track.bounds) {
            return;
        }
        let (travels, place, notes) = (track.travels(), track.bounds, &mut track.notes);
        let fits = |kind: &usize| {
            travels || self.model.committed || self.model.kinds[*kind].may_rest_at(place)
        };
        match (notes.kind, known) {
            (None, Some(kind)) => notes.kind = kind.filter(fits).or(strangers),
            (None, None) if self.catalogue.scraps.contains(&track.signature) => {}
            (None, None) => {
                notes.kind = self.catalogue.guess(track.signature).filter(fits).or(strangers)
            }
            (Some(kind), Some(Some(other))) if other != kind => {
                notes.doubt += 1;
                if notes.doubt > (track.age / 4).min(MOST_DOUBT) {
                    *notes = Identity { kind: Some(other), ..Identity::default() };
                }
            }
            _ => notes.doubt = 0,
        }
    }

    /// Gives what is of no fitted kind a new one, once it has lasted.
    fn welcome(&mut self, track: &mut Track<Identity>) {
        let (other, look) = (self.model.kinds.len(), track.signature);
        let Some((newcomers, kind)) = self.newcomers.as_mut().zip(track.notes.kind) else { return };
        if kind > other {
            newcomers.widen(kind, look);
        } else if kind == other {
            let has_lasted = track.age >= self.model.pace.frames(LASTING_TICKS);
            let palette = &self.detector.picture.palette.colours;
            let new = newcomers
                .find(look)
                .or_else(|| has_lasted.then(|| newcomers.found(look, palette, &mut self.kinds))?);
            track.notes.kind = new.or(Some(other));
        }
    }

    /// Lines the blob up with its kind's commonest sprite, so that neither animation nor
    /// clipping shifts its position.
    fn place(&self, track: &Track<Identity>, kind: usize) -> ([i32; 2], Rect) {
        let seen = track.bounds;
        let usual = self.catalogue.usual.get(kind).and_then(Option::as_ref);
        let Some(usual) = usual.filter(|usual| usual.size != track.mask.size) else {
            return ([seen.left, seen.top], seen);
        };
        let covered = |x, y| {
            self.detector
                .picture
                .at(x, y)
                .is_none_or(|colour| !self.catalogue.ground.contains(colour))
        };
        let column = |x| (seen.top..seen.bottom()).any(|y| covered(x, y));
        let row = |y| (seen.left..seen.right()).any(|x| covered(x, y));
        let hidden_before = [
            column(seen.left - 1) && !column(seen.right()),
            row(seen.top - 1) && !row(seen.bottom()),
        ];
        let wish = [0, 1].map(|axis| {
            // Frames that are skipped are pooled, which smears a thing. It is at the leading end.
            let excess = track.mask.size[axis] - usual.size[axis];
            let is_at_end = if self.model.pace.0 > 0 && excess > 0 && track.shift[axis] != 0 {
                track.shift[axis] > 0
            } else {
                hidden_before[axis]
            };
            excess * i32::from(is_at_end)
        });
        let [dx, dy] = track.mask.align(usual, wish);
        let whole = Rect::new(seen.left + dx, seen.top + dy, usual.size[0], usual.size[1]);
        ([whole.left, whole.top], whole.intersection(seen).unwrap_or(seen))
    }

    fn new_id(&mut self, kind: usize, bounds: Rect) -> u32 {
        let Picture { width, height, .. } = self.detector.picture;
        let (width, height) = (width as i32, height as i32);
        let wrapped = |(left, _): &(Object, u64)| {
            let (dx, dy) =
                ((left.bounds.left - bounds.left).abs(), (left.bounds.top - bounds.top).abs());
            left.kind == kind
                && ((dx > width - 3 * EDGE && dy <= 4) || (dy > height - 3 * EDGE && dx <= 4))
        };
        if let Some(at) = self.leavers.iter().position(wrapped) {
            return self.leavers.swap_remove(at).0.id;
        }
        self.next_id = self.next_id.wrapping_add(1);
        self.next_id.wrapping_sub(1)
    }

    fn report(&mut self, track: &mut Track<Identity>) {
        if track.missed > 0 {
            let Some(last) = track.notes.object else { return };
            let flicker = self.model.kinds.get(last.kind).map_or(0, |kind| kind.flicker);
            if track.missed == 1 {
                track.notes.hidden = self.is_hidden(track, last.kind);
            }
            if track.missed <= flicker.into()
                || (track.notes.hidden && track.missed <= HIDDEN_FRAMES)
            {
                self.scene.objects.push(Object { sighted: false, ..last });
            } else if !self.is_single(last.kind) && !self.inner().overlaps(last.bounds) {
                self.leavers.push((last, self.frame));
                track.notes.object = None;
            }
            return;
        }
        self.classify(track);
        self.welcome(track);
        let Some(kind) = track.notes.kind else { return };
        let last = track.notes.object;
        let unchanged = track.shift == [0; 2] && track.fingerprint == track.notes.fingerprint;
        let object = last.filter(|last| unchanged && last.kind == kind).unwrap_or_else(|| {
            let (position, bounds) = self.place(track, kind);
            let id = match last {
                Some(last) => last.id,
                None if self.is_single(kind) => kind as u32 + 1,
                None => self.new_id(kind, bounds),
            };
            let known = self.catalogue.symbols.get(&(kind, track.fingerprint)).copied();
            let symbol = known.or(last.map(|last| last.symbol)).unwrap_or(0);
            Object { id, kind, position, bounds, symbol, sighted: true }
        });
        (track.notes.object, track.notes.fingerprint) = (Some(object), track.fingerprint);
        self.scene.objects.push(object);
    }

    /// A kind that was taken to be single turns out plural when two of it travel at once.
    fn part_twins(&mut self, tracks: &mut [Track<Identity>]) {
        if self.model.committed {
            return;
        }
        let mut claimed: Vec<(u32, Rect)> = Vec::new();
        for track in tracks.iter_mut().filter(|track| track.missed == 0) {
            let (travels, Some(object)) = (track.travels(), &mut track.notes.object) else {
                continue;
            };
            if object.id != object.kind as u32 + 1 || object.kind > self.model.kinds.len() {
                continue;
            }
            match claimed.iter().find(|(id, _)| *id == object.id) {
                Some((_, first)) if travels && !first.grown(EDGE / 3).overlaps(object.bounds) => {
                    track.notes.twinned += 1;
                    if track.notes.twinned < TWIN_FRAMES {
                        continue;
                    }
                    let reported = self.scene.objects.iter().position(|other| other == object);
                    object.id = self.new_id(object.kind, object.bounds);
                    reported.inspect(|&at| self.scene.objects[at].id = object.id);
                }
                _ => {
                    track.notes.twinned = 0;
                    claimed.push((object.id, object.bounds));
                }
            }
        }
    }

    fn is_hidden(&self, track: &Track<Identity>, kind: usize) -> bool {
        let Detector { picture, foreground, .. } = &self.detector;
        let place = track.expected();
        let behind = |x: i32, y: i32| {
            let colour = picture
                .at(x, y)
                .map(|_| foreground.background[y as usize * picture.width + x as usize]);
            // Black is the picture's border, by which things leave.
            let is_black =
                |colour: u8| picture.palette.colours.get(usize::from(colour)) == Some(&[0; 3]);
            colour.filter(|&colour| !self.catalogue.ground.contains(colour) && !is_black(colour))
        };
        // What goes behind something low, such as a net, is not stopped by it.
        let is_wall =
            |x, y| [-WALL_REACH, 0, WALL_REACH].iter().all(|dy| behind(x, y + dy).is_some());
        let solid = |x, y| behind(x, y) == Some(track.signature.0) || is_wall(x, y);
        let pixels = || {
            (place.top..place.bottom())
                .flat_map(|y| (place.left..place.right()).map(move |x| (x, y)))
        };
        !self.model.committed
            && self.is_single(kind)
            && place.area() <= LARGEST_HIDDEN
            && 2 * pixels().filter(|&(x, y)| solid(x, y)).count() as i32 >= place.area()
    }

    fn is_single(&self, kind: usize) -> bool {
        self.model.kinds.get(kind).is_some_and(|kind| kind.single)
    }

    fn inner(&self) -> Rect {
        Rect::new(0, 0, self.detector.picture.width as i32, self.detector.picture.height as i32)
            .grown(-EDGE)
    }

    fn read_displays(&mut self) {
        let moving = self.scene.objects.len();
        for (kind, display) in &mut self.displays {
            let crossed = self.scene.objects[..moving]
                .iter()
                .any(|object| object.bounds.overlaps(display.area));
            let sighted = !crossed && display.update(&self.detector.picture);
            let (id, kind, position) =
                (*kind as u32 + 1, *kind, [display.area.left, display.area.top]);
            let object = |(bounds, symbol)| Object { id, kind, position, bounds, symbol, sighted };
            self.scene.objects.extend(display.shown.map(object));
        }
    }
}

impl Tracker for SpriteTracker {
    fn see(&mut self, frame: &Frame, action: Action) -> &Scene {
        if self.detector.detect(frame, &self.model) {
            let areas = self.model.display_areas(frame.bounds()).zip(&self.model.kinds).enumerate();
            // Symbols keep their numbers from one episode to the next.
            let mut old = std::mem::take(&mut self.displays);
            let mut symbols = |at, area| {
                old.extract_if(.., |old| (old.0, old.1.area) == (at, area))
                    .next()
                    .map(|old| old.1.symbols)
            };
            self.displays = areas
                .filter_map(|(at, (area, kind))| {
                    Some((
                        at,
                        Display::new(
                            area?,
                            symbols(at, area?).unwrap_or_else(|| kind.sprites.clone()),
                        ),
                    ))
                })
                .collect();
        }
        self.frame += 1;
        self.leavers.retain(|(_, frame)| self.frame - frame <= WRAP_FRAMES);
        self.scene.action = action;
        self.scene.objects.clear();
        let mut tracks = std::mem::take(&mut self.detector.associator.tracks);
        tracks.iter_mut().for_each(|track| self.report(track));
        self.part_twins(&mut tracks);
        self.detector.associator.tracks = tracks;
        self.read_displays();
        let Detector { picture, foreground, .. } = &self.detector;
        self.hud.update(picture, action.buttons.contains(Buttons::RESET), &mut self.status);
        self.rooms.update(self.frame, &foreground.background, &foreground.learned);
        self.camera.update(picture);
        (self.status.room, self.status.camera) = (self.rooms.current, self.camera.place);
        self.status.pieces = foreground.pieces.present.clone();
        // Of two that claim a single kind's id, the one that shows more is it.
        self.scene
            .objects
            .sort_by_key(|object| (object.id, !object.sighted, -object.bounds.area()));
        self.scene.objects.dedup_by_key(|object| object.id);
        &self.scene
    }

    fn kinds(&self) -> &[Kind] {
        &self.kinds
    }

    fn scenery(&self) -> Scenery {
        self.model.scenery()
    }

    fn layout(&self) -> Layout {
        self.model.layout()
    }

    fn status(&self) -> Option<&Status> {
        Some(&self.status)
    }

    fn start_episode(&mut self) {
        // New kinds are known by their colours' numbers, which must stay as they are.
        let met =
            self.newcomers.is_some().then(|| std::mem::take(&mut self.detector.picture.palette));
        self.detector = Detector::new(&self.model);
        met.into_iter().for_each(|palette| self.detector.picture.palette = palette);
        self.leavers.clear();
        self.next_id = self.kinds.len() as u32 + 1;
        (self.hud, self.camera) = (Hud::new(&self.model), Camera::new(&self.model));
    }

    fn learn_kinds(&mut self) {
        self.newcomers.get_or_insert_default();
    }
}
