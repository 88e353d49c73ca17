//! The one rule language: conditions, and then odds over changes.

mod character;
mod rule;
mod term;

pub(crate) use character::{Character, Course, Group, Parent, Start};
pub(crate) use rule::{Amount, Aspect, Condition, Rule, Values};
pub(crate) use term::{Common, Feature, MEMORY, PERIODS, Relation, Term, Whom};

/// Places, velocities and amounts count in thousandths.
pub(crate) const FINE: i32 = 1000;
/// Chances count in thousandths of a percent.
pub(crate) const CERTAIN: i32 = 100_000;
/// No whole number in a rule or a game is larger, so that no sum overflows.
pub(crate) const LARGEST: i32 = 30_000;
/// Of one kind at once.
pub(crate) const MOST_OBJECTS: usize = 256;
/// The place of the game itself among the characters. It has rules, and no objects.
pub(crate) const GAME: usize = 0;

/// 0 for x, which grows to the right, and 1 for y, which grows downward.
pub(crate) type Axis = usize;
pub(crate) const AXES: [Axis; 2] = [0, 1];
pub(crate) type Pair = [i32; 2];

/// All the rules of a game.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Rules {
    pub(crate) course: Course,
    /// The game itself, and then its kinds in the order of deciding.
    pub(crate) characters: Vec<Character>,
    pub(crate) groups: Vec<Group>,
}

impl Rules {
    /// The characters that a term speaks of.
    pub(crate) fn members<'a>(&'a self, whom: &'a Whom) -> &'a [usize] {
        match whom {
            Whom::Kind(kind) => std::slice::from_ref(kind),
            Whom::Group(group) => &self.groups[*group].members,
            Whom::Piece => &[],
        }
    }

    /// The score and the number of frames at which a game ends, where it does.
    pub fn limits(&self) -> [Option<i64>; 2] {
        [self.course.points, self.course.frames].map(|limit| limit.map(i64::from))
    }

    /// The same rules, in which walls stop one kind.
    pub fn walled(&self, kind: &str) -> Self {
        let mut rules = self.clone();
        let own = rules.characters.iter_mut().filter(|known| known.kind == kind && !known.lands);
        own.for_each(|known| known.margins = known.margins.or(Some([0; 4])));
        rules
    }

    /// The names of the tracker's kinds that it has rules or facts of, each once.
    pub fn kinds(&self) -> Vec<&str> {
        let mut kinds = Vec::new();
        for character in &self.characters[1..] {
            kinds.extend((!kinds.contains(&&character.kind[..])).then_some(&character.kind[..]));
        }
        kinds
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Side {
    pub axis: Axis,
    /// Toward larger coordinates.
    pub onward: bool,
}

impl Side {
    pub const BELOW: Self = Self { axis: 1, onward: true };
    /// Left, right, up and down.
    pub const ALL: [Self; 4] = [Self::at(0), Self::at(1), Self::at(2), Self::at(3)];

    pub const fn at(index: usize) -> Self {
        Self { axis: index / 2, onward: index % 2 == 1 }
    }

    pub fn end(self) -> usize {
        self.onward.into()
    }

    pub fn index(self) -> usize {
        2 * self.axis + self.end()
    }

    pub fn sign(self) -> i32 {
        if self.onward { 1 } else { -1 }
    }
}

/// The pixel that a place lies in.
pub(crate) fn pixel(place: i32) -> i32 {
    place.div_euclid(FINE)
}

/// The middle of a pixel.
pub(crate) fn middle(pixel: i32) -> i32 {
    pixel.clamp(-LARGEST, LARGEST) * FINE + FINE / 2
}

/// The pixels between two boxes along each axis, below 0 where they overlap.
pub(crate) fn clearances([at, size]: [Pair; 2], [other, other_size]: [Pair; 2]) -> Pair {
    AXES.map(|axis| {
        (at[axis] - other[axis] - other_size[axis]).max(other[axis] - at[axis] - size[axis])
    })
}

/// The least clearance between two boxes while the first moves `by` against the second.
pub(crate) fn swept([at, size]: [Pair; 2], by: Pair, other: [Pair; 2]) -> i32 {
    let after = |thirds: i32| {
        let [x, y] = clearances([AXES.map(|axis| at[axis] + by[axis] * thirds / 3), size], other);
        x.max(y)
    };
    if by[0].abs().max(by[1].abs()) < 3 { after(3) } else { after(1).min(after(2)).min(after(3)) }
}
