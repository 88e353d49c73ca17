//! The vocabulary: every quantity that a rule can test or use. None belongs to one game.

use super::{AXES, Axis, FINE, Side};

/// How many frames back a rule can look at a move, an input or a place.
pub(crate) const MEMORY: usize = 32;
/// The lengths of the cycles whose phase is followed.
pub(crate) const PERIODS: [usize; 6] = [2, 3, 4, 5, 8, 16];

/// A number that is known before a step is taken.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Term {
    Common(Common),
    /// Between this object and the nearest of some others.
    Between(Whom, Relation),
    Mine(Feature),
    /// Of that nearest one, or else of the last one seen.
    Theirs(Whom, Feature),
    /// How many there are.
    Count(Whom),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Whom {
    Kind(usize),
    Group(usize),
    /// The pieces of scenery, within a few pixels.
    Piece,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Feature {
    Position(Axis),
    Odd(Axis),
    /// Where it will be if it keeps going.
    Ahead(Axis),
    /// Where it is about to be.
    Destination(Axis),
    /// The position of the one of its kind that is furthest to a side.
    Outermost(Side),
    /// The row at which it appeared.
    Origin,
    Area,
    Velocity(Axis),
    Speed(Axis),
    /// Its move so many frames ago, from 1.
    Move(Axis, usize),
    /// Its last move that was not zero.
    Stride(Axis),
    /// The sign of its last velocity that was not zero.
    Direction(Axis),
    /// The next move of the cycle that its moves have kept to for longest.
    Rhythm(Axis),
    /// Whether the display rounded its last odd coordinate down.
    Rounded(Axis),
    /// The move that its dial asks for.
    Pull,
    /// The pixel that its dial is about to point at.
    Setting,
    /// The move that its rules have just decided on, or else that of going on.
    Coming(Axis),
    Turning(Axis),
    Leaving,
    /// Whether it removes a piece in this step.
    Taking,
    /// How many of its kind are not about to vanish.
    Staying,
    /// How often it has turned back at another object.
    Hits,
    /// Whether its last turn along this axis was at a piece.
    Rebound(Axis),
    SinceMove(Axis),
    /// The time since it moved, less the pause before that move.
    Overdue(Axis),
    SinceTurn(Axis),
    /// The time for which its velocity has stayed the same.
    SinceChange(Axis),
    SinceAppearing,
    SinceVanishing,
    /// The time for which the number of its kind has stayed the same.
    SinceCount,
    SinceSymbol,
    Mode,
    SinceMode,
    /// The phase of a cycle of this length. It rests most on beat 0.
    Beat(usize),
    /// The same, where it changes its move most on tick 0.
    Tick(usize),
    Visible,
    Symbol,
    PreviousSymbol,
    NextSymbol,
    /// Pixels of open ground before a wall.
    Room(Side),
    /// The same on the side to which the stick pushes, and 0 where it does not.
    Opening(Axis),
    /// The room that will be left ahead if it keeps going.
    Headroom(Axis),
    /// The same before the end of its kind's range.
    Leeway(Axis),
    OnScenery,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Relation {
    Touching,
    /// The pixels between the two boxes, below 0 where they overlap.
    Clearance,
    /// The same along one axis.
    Apart(Axis),
    /// The least clearance in the coming step, if I keep going.
    Approach,
    /// The same by the moves that are decided.
    Sweep,
    /// From my centre to where its centre was this many frames before the latest.
    Gap(Axis, usize),
    /// The same, to the pixel that a dial gives where the display skips rows.
    FineGap(Axis),
    /// To where it is about to be.
    ComingGap(Axis),
    Distance(Axis),
    /// The gap in the way that I head, so that one rule serves both ways.
    Lead(Axis),
}

/// What is the same for every object.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Common {
    /// -1, 0 or 1, this many frames before the step's own input.
    Stick(Axis, usize),
    Fire(usize),
    SinceStick(Axis),
    SinceFire,
    SinceReset,
    /// From my centre to the pointer.
    Pointer(Axis),
    Score,
    LivesLost,
    /// Since the game started, or since the last life was lost.
    SinceLife,
    /// From 0 to under 1, anew for each rule.
    Dice,
}

impl Feature {
    /// Every feature, with moves up to `depth` frames ago.
    pub fn all(depth: usize) -> Vec<Self> {
        use Feature::*;
        let along = |axis| {
            let moves = (1..=depth).map(move |ago| Move(axis, ago));
            let places = [Position, Ahead, Destination, Odd, Rounded, Opening, Headroom];
            let paces = [Velocity, Speed, Stride, Direction, Rhythm, Rebound];
            let timed = [Coming, Turning, SinceMove, Overdue, SinceTurn, SinceChange];
            moves.chain(
                [&places[..], &paces, &timed, &[Leeway]]
                    .concat()
                    .into_iter()
                    .map(move |make| make(axis)),
            )
        };
        let times = [SinceAppearing, SinceVanishing, SinceCount, SinceSymbol, SinceMode];
        let states =
            [Pull, Setting, Leaving, Taking, Staying, Visible, OnScenery, Origin, Area, Hits];
        let sided = Side::ALL.into_iter().flat_map(|side| [Room(side), Outermost(side)]);
        let phases = PERIODS.into_iter().flat_map(|period| [Beat(period), Tick(period)]);
        let labels = [Mode, Symbol, PreviousSymbol, NextSymbol];
        let plain = times.into_iter().chain(states).chain(labels);
        AXES.into_iter().flat_map(along).chain(sided).chain(phases).chain(plain).collect()
    }

    pub fn axis(self) -> Option<Axis> {
        use Feature::*;
        match self {
            Position(axis)
            | Odd(axis)
            | Ahead(axis)
            | Destination(axis)
            | Velocity(axis)
            | Speed(axis)
            | Move(axis, _)
            | Stride(axis)
            | Direction(axis)
            | Rhythm(axis)
            | Rounded(axis)
            | Coming(axis)
            | Turning(axis)
            | Rebound(axis)
            | SinceMove(axis)
            | Overdue(axis)
            | SinceTurn(axis)
            | SinceChange(axis)
            | Opening(axis)
            | Headroom(axis)
            | Leeway(axis) => Some(axis),
            Room(side) | Outermost(side) => Some(side.axis),
            _ => None,
        }
    }

    /// Whether only an object that keeps its whole history knows it.
    pub fn needs_history(self) -> bool {
        matches!(self, Self::Move(_, 3..) | Self::Rhythm(_) | Self::Beat(_) | Self::Tick(_))
    }
}

impl Relation {
    /// Every relation, with gaps up to `depth` frames old.
    pub fn all(depth: usize) -> Vec<Self> {
        use Relation::*;
        let along = |axis| {
            let gaps = (0..=depth).map(move |ago| Gap(axis, ago));
            gaps.chain([FineGap, ComingGap, Distance, Lead, Apart].map(|make| make(axis)))
        };
        AXES.into_iter().flat_map(along).chain([Touching, Clearance, Approach, Sweep]).collect()
    }
}

impl Common {
    /// All but the dice, with inputs up to `depth` frames old.
    pub fn all(depth: usize) -> Vec<Self> {
        use Common::*;
        let recent = (0..=depth).flat_map(|ago| [Stick(0, ago), Stick(1, ago), Fire(ago)]);
        let along = AXES.into_iter().flat_map(|axis| [SinceStick(axis), Pointer(axis)]);
        recent.chain(along).chain([SinceFire, SinceReset, Score, LivesLost, SinceLife]).collect()
    }
}

impl Term {
    pub fn feature(self) -> Option<Feature> {
        if let Self::Mine(feature) | Self::Theirs(_, feature) = self { Some(feature) } else { None }
    }

    pub fn whom(self) -> Option<Whom> {
        match self {
            Self::Theirs(whom, _) | Self::Between(whom, _) | Self::Count(whom) => Some(whom),
            _ => None,
        }
    }

    /// Whether it counts in thousandths. All other terms are whole numbers.
    #[inline]
    pub fn is_fine(self) -> bool {
        matches!(self.feature(), Some(Feature::Velocity(_) | Feature::Speed(_)))
            || self == Self::Common(Common::Dice)
    }

    /// The value that stands for 1.
    pub fn unit(self) -> i32 {
        if self.is_fine() { FINE } else { 1 }
    }

    pub fn is_time(self) -> bool {
        use Common::{SinceFire, SinceLife, SinceReset, SinceStick};
        use Feature::*;
        let of_object = matches!(
            self.feature(),
            Some(SinceMove(_) | SinceTurn(_) | SinceChange(_) | SinceAppearing | SinceVanishing)
                | Some(SinceCount | SinceSymbol | SinceMode)
        );
        of_object
            || matches!(self, Self::Common(SinceStick(_) | SinceFire | SinceReset | SinceLife))
    }

    /// Whether it tells how near another is, all round.
    pub fn is_clearance(self) -> bool {
        matches!(self, Self::Between(_, Relation::Clearance | Relation::Approach | Relation::Sweep))
    }

    /// Whether its values are names, which have no order.
    pub fn is_label(self) -> bool {
        use Feature::*;
        matches!(self.feature(), Some(Symbol | PreviousSymbol | NextSymbol | Mode))
    }
}
