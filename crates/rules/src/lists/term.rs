//! The vocabulary: every quantity that a rule can test or use. None belongs to one game.

/// 0 for x, which grows to the right, and 1 for y, which grows downward.
pub(crate) type Axis = usize;
pub(crate) const AXES: [Axis; 2] = [0, 1];
/// How many frames back a rule can look at a move, an input or a place.
pub(crate) const MEMORY: usize = 32;
/// The lengths of the cycles whose phase is followed.
pub(crate) const PERIODS: [usize; 6] = [2, 3, 4, 5, 8, 16];

/// A whole number that is known before a step.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Term {
    Mine(Feature),
    /// Of the nearest object of a kind, or of the last one seen.
    Theirs(usize, Feature),
    /// Between this object and that one.
    Between(usize, Relation),
    /// How many of a kind are in sight.
    Count(usize),
    Input(Control),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Feature {
    Position(Axis),
    Odd(Axis),
    /// Where it will be if it keeps going.
    Ahead(Axis),
    /// Its move so many frames ago, from 1.
    Move(Axis, usize),

    Speed(Axis),

    /// Whether the display rounded its last odd coordinate down.
    Rounded(Axis),
    /// Its last move that was not zero.
    Stride(Axis),
    /// The sign of that.
    Direction(Axis),
    /// The next move of the cycle that its moves have kept to for longest.
    Rhythm(Axis),
    /// The move that its dial asks for.
    Pull,
    /// The pixel that its dial is about to point at.
    Setting,
    /// The move that its rules have just decided on, or else its last.
    Coming(Axis),
    Turning(Axis),
    Leaving,
    SinceMove(Axis),
    /// The time since it moved, less the pause before that move.
    Overdue(Axis),
    SinceTurn(Axis),
    /// The time for which its move has stayed the same.
    SinceChange(Axis),
    SinceAppearing,
    SinceVanishing,
    SinceSymbol,
    /// The phase of a cycle of this length. It rests most on beat 0.
    Beat(usize),
    /// The same, where it changes its move most on tick 0.
    Tick(usize),
    Visible,
    Symbol,
    PreviousSymbol,
    NextSymbol,
    /// Pixels of open ground before scenery, toward smaller or larger coordinates.
    Room(Axis, bool),
    OnScenery,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Relation {
    /// From my centre to where its centre was this many frames before the latest.
    Gap(Axis, usize),
    /// The same, to the pixel that a dial gives where the display skips rows.
    FineGap(Axis),

    /// To where it is about to be.
    ComingGap(Axis),
    Distance(Axis),
    Touching,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Control {
    /// -1, 0 or 1, this many frames before the step's own input.
    Stick(Axis, usize),
    Fire(usize),
    SinceStick(Axis),
    SinceFire,
    SinceReset,
    /// From my centre to the pointer.
    Pointer(Axis),
}

impl Feature {
    /// Every feature, with moves up to `depth` frames ago.
    pub fn all(depth: usize) -> Vec<Self> {
        use Feature::*;
        let along = |a| {
            let moves = (1..=depth).map(move |ago| Move(a, ago));
            let plain = [Position, Ahead, Speed, Stride, Direction, Rhythm, Odd, Rounded];
            let timed = [Coming, Turning, SinceMove, Overdue, SinceTurn, SinceChange];
            let rooms = [Room(a, false), Room(a, true)];
            moves.chain(plain.map(|make| make(a))).chain(timed.map(|make| make(a))).chain(rooms)
        };
        let times = [SinceAppearing, SinceVanishing, SinceSymbol];
        let others =
            [Pull, Setting, Leaving, Visible, Symbol, PreviousSymbol, NextSymbol, OnScenery];
        AXES.into_iter()
            .flat_map(along)
            .chain(times)
            .chain(PERIODS.map(Beat))
            .chain(PERIODS.map(Tick))
            .chain(others)
            .collect()
    }

    pub fn axis(self) -> Option<Axis> {
        use Feature::*;
        match self {
            Position(a)
            | Odd(a)
            | Ahead(a)
            | Move(a, _)
            | Speed(a)
            | Stride(a)
            | Direction(a)
            | Rhythm(a)
            | Coming(a)
            | Turning(a)
            | SinceMove(a)
            | Rounded(a)
            | Overdue(a)
            | SinceTurn(a)
            | SinceChange(a)
            | Room(a, _) => Some(a),
            _ => None,
        }
    }

    /// From 0 for what an onlooker would think of first, and larger for the far-fetched.
    fn complexity(self) -> f32 {
        use Feature::*;
        match self {
            Position(_) | Ahead(_) | Visible | Turning(_) | Leaving | Pull => 0.0,
            Move(_, 1) | Setting | Direction(_) => 0.1,
            Coming(_) | Speed(_) | Rounded(_) | Beat(2) | Move(_, 2) | OnScenery | Room(..) => 0.25,
            Stride(_) | Rhythm(_) | Odd(_) | SinceVanishing => 0.4,
            SinceAppearing | SinceTurn(_) | SinceChange(_) | SinceMove(_) | Overdue(_)
            | Beat(_) | Tick(_) => 0.8,
            Move(..) | Symbol => 1.0,
            SinceSymbol | PreviousSymbol | NextSymbol => 1.5,
        }
    }
}

impl Relation {
    /// Every relation, with gaps up to `depth` frames old.
    pub fn all(depth: usize) -> Vec<Self> {
        let along = |a| {
            let gaps = (0..=depth).map(move |ago| Self::Gap(a, ago));
            gaps.chain([Self::FineGap(a), Self::ComingGap(a), Self::Distance(a)])
        };
        AXES.into_iter().flat_map(along).chain([Self::Touching]).collect()
    }
}

impl Control {
    /// Every control, with inputs up to `depth` frames old.
    pub fn all(depth: usize) -> Vec<Self> {
        let at = |ago| [Self::Stick(0, ago), Self::Stick(1, ago), Self::Fire(ago)];
        let along = |axis| [Self::SinceStick(axis), Self::Pointer(axis)];
        let recent = (0..=depth).flat_map(at).chain(AXES.into_iter().flat_map(along));
        recent.chain([Self::SinceFire, Self::SinceReset]).collect()
    }
}

impl Term {
    /// The prior against a term: the larger, the more it must explain to enter a rule.
    pub fn complexity(self) -> f32 {
        match self {
            Self::Mine(own) => own.complexity(),
            Self::Theirs(_, theirs) => 0.7 + theirs.complexity(),
            Self::Between(_, Relation::FineGap(_) | Relation::ComingGap(_)) => 0.25,
            Self::Between(..) => 0.2,
            Self::Count(_) => 0.5,
            Self::Input(Control::Stick(_, ago) | Control::Fire(ago)) => 0.2 + 0.1 * ago as f32,
            Self::Input(Control::Pointer(_)) => 0.2,
            Self::Input(_) => 1.5,
        }
    }

    /// Whether it is never below zero.
    pub fn is_count(self) -> bool {
        use Feature::*;
        match self {
            Self::Mine(it) | Self::Theirs(_, it) => matches!(
                it,
                Speed(_)
                    | SinceMove(_)
                    | SinceTurn(_)
                    | SinceChange(_)
                    | SinceAppearing
                    | SinceVanishing
                    | SinceSymbol
                    | Beat(_)
                    | Tick(_)
                    | Room(..)
            ),
            Self::Between(_, relation) => matches!(relation, Relation::Distance(_)),
            Self::Count(_) => true,
            Self::Input(control) => {
                matches!(control, Control::SinceStick(_) | Control::SinceFire | Control::SinceReset)
            }
        }
    }

    /// Whether its values are names, which have no order.
    pub fn is_label(self) -> bool {
        use Feature::*;
        matches!(
            self,
            Self::Mine(Symbol | PreviousSymbol | NextSymbol)
                | Self::Theirs(_, Symbol | PreviousSymbol | NextSymbol)
        )
    }
}
