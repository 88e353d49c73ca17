//! The words for each term. The reader looks these up, so they stand once.

use crate::language::{Axis, Common, Condition, Feature, Relation, Term};

pub(super) const AXIS_NAMES: [&str; 2] = ["x", "y"];
/// In the order of `Side::ALL`.
pub(super) const WAYS: [&str; 4] = ["left", "right", "up", "down"];
const SIDES: [&str; 4] = ["left of", "right of", "above", "below"];

fn ago(frames: usize) -> String {
    match frames {
        0 => String::new(),
        1 => " 1 frame ago".into(),
        _ => format!(" {frames} frames ago"),
    }
}

/// The name of a quantity, where `other` is that of whom it speaks of. A term that is only true or
/// false has none.
pub(super) fn quantity(term: Term, other: &str) -> Option<String> {
    let axis = |axis: Axis| AXIS_NAMES[axis];
    Some(match term {
        Term::Mine(own) => owned(own, ["I", "me", "my"])?,
        Term::Theirs(_, theirs) => owned(theirs, [other, other, &format!("{other}'s")])?,
        Term::Between(_, relation) => match relation {
            Relation::Gap(a, 0) => format!("the {} gap to {other}", axis(a)),
            Relation::Gap(a, n) => format!("the {} gap to where {other} was{}", axis(a), ago(n)),
            Relation::FineGap(a) => format!("the exact {} gap to {other}", axis(a)),
            Relation::ComingGap(a) => format!("the coming {} gap to {other}", axis(a)),
            Relation::Distance(a) => format!("the {} distance to {other}", axis(a)),
            Relation::Lead(a) => format!("the {} gap ahead to {other}", axis(a)),
            Relation::Apart(a) => format!("the {} clearance to {other}", axis(a)),
            Relation::Clearance => format!("the clearance to {other}"),
            Relation::Approach => format!("the projected clearance to {other}"),
            Relation::Sweep => format!("the coming clearance to {other}"),
            Relation::Touching => return None,
        },
        Term::Count(_) => format!("the number of {other}"),
        Term::Common(common) => match common {
            Common::Stick(a, n) => format!("the {} stick{}", axis(a), ago(n)),
            Common::SinceStick(a) => format!("the time since the {} stick changed", axis(a)),
            Common::SinceFire => "the time since fire was pressed".into(),
            Common::SinceReset => "the time since reset was held".into(),
            Common::Pointer(a) => format!("the {} gap to the pointer", axis(a)),
            Common::Score => "the score".into(),
            Common::LivesLost => "the count of lost lives".into(),
            Common::SinceLife => "the time since this life began".into(),
            Common::Fire(_) | Common::Dice => return None,
        },
    })
}

/// A plain way to say that a term is positive, or with `positive` false the opposite: that it is
/// negative if it has a sign, and otherwise that it is zero.
pub(super) fn saying(term: Term, other: &str, positive: bool) -> Option<String> {
    let (way, not) = (usize::from(positive), if positive { "" } else { "not " });
    let state = |wanted, [is, owner]: [&str; 2]| {
        Some(match wanted {
            Feature::Odd(a) => format!("{owner} {} is {}", AXIS_NAMES[a], ["even", "odd"][way]),
            Feature::Rounded(a) => {
                format!("{is} {not}being drawn on even {}", ["columns", "rows"][a])
            }
            Feature::Direction(a) => format!("{is} heading {}", WAYS[2 * a + way]),
            Feature::Turning(a) => format!("{is} {not}turning back in {}", AXIS_NAMES[a]),
            Feature::Leaving => format!("{is} {not}about to vanish"),
            Feature::Taking => format!("{is} {not}taking a piece"),
            Feature::Visible => format!("{is} {} sight", ["out of", "in"][way]),
            Feature::OnScenery => format!("{is} {not}on scenery"),
            _ => return None,
        })
    };
    let side = |axis: Axis| SIDES[2 * axis + way];
    Some(match term {
        Term::Mine(own) => state(own, ["I am", "my"])?,
        Term::Theirs(_, theirs) => state(theirs, [&format!("{other} is"), &format!("{other}'s")])?,
        Term::Between(_, Relation::Touching) => format!("I am {not}touching {other}"),
        Term::Between(_, Relation::Gap(a, 0)) => format!("{other} is {} me", side(a)),
        Term::Between(_, Relation::Gap(a, n)) => format!("{other}{} was {} me", ago(n), side(a)),
        Term::Between(_, Relation::ComingGap(a)) => {
            format!("{other} is about to be {} me", side(a))
        }
        Term::Common(Common::Stick(a, 0)) => format!("{} is held", WAYS[2 * a + way]),
        Term::Common(Common::Stick(a, n)) => format!("{} was held{}", WAYS[2 * a + way], ago(n)),
        Term::Common(Common::Fire(0)) => format!("fire is {not}held"),
        Term::Common(Common::Fire(n)) => format!("fire was {not}held{}", ago(n)),
        _ => return None,
    })
}

/// The condition that a saying stands for, where the term is at least `by` from zero.
pub(super) fn said(term: Term, positive: bool, by: i32) -> Condition {
    match (positive, quantity(term, "")) {
        (true, _) => Condition::at_least(term, by),
        (false, Some(_)) => Condition::at_most(term, -by),
        (false, None) => Condition::at_most(term, 0),
    }
}

/// A feature's name, given its owner as a subject, an object and a possessive.
fn owned(wanted: Feature, [subject, object, owner]: [&str; 3]) -> Option<String> {
    use Feature::*;
    let axis = AXIS_NAMES[wanted.axis().unwrap_or(0)];
    let since = |what: &str| format!("the time since {subject} {what}");
    let own = |what: &str| format!("{owner} {what}");
    let along = |what: &str| format!("{owner} {axis} {what}");
    Some(match wanted {
        Position(_) => own(axis),
        Ahead(_) => own(&format!("projected {axis}")),
        Destination(_) => own(&format!("coming {axis}")),
        Outermost(side) => own(&format!("kind's {} {axis}", ["least", "greatest"][side.end()])),
        Origin => own("first row"),
        Area => own("area"),
        Velocity(_) => along("velocity"),
        Speed(_) => along("speed"),
        Move(_, 1) => own(&format!("last {axis} move")),
        Move(_, frames) => along(&format!("move{}", ago(frames))),
        Stride(_) => along("stride"),
        Direction(_) => along("direction"),
        Rhythm(_) => along("rhythm"),
        Rebound(_) => along("rebound"),
        Opening(_) => along("opening"),
        Headroom(_) => along("headroom"),
        Leeway(_) => along("leeway"),
        Overdue(_) => along("lateness"),
        Hits => own("count of hits"),
        Staying => own("kind's coming number"),
        Setting => own("dial setting"),
        Pull => own("dial move"),
        Coming(_) => own(&format!("coming {axis} move")),
        SinceMove(_) => since(&format!("moved in {axis}")),
        SinceTurn(_) => since(&format!("turned in {axis}")),
        SinceAppearing => since("appeared"),
        SinceVanishing => since("vanished"),
        SinceSymbol => since("changed symbol"),
        SinceMode => since("entered a mode"),
        SinceChange(_) => format!("the time since {owner} {axis} move changed"),
        SinceCount => format!("the time since {owner} kind's number changed"),
        Beat(period) => own(&format!("beat of {period}")),
        Tick(period) => own(&format!("tick of {period}")),
        Mode => own("mode"),
        Symbol => own("symbol"),
        PreviousSymbol => own("previous symbol"),
        NextSymbol => own("next symbol"),
        Room(side) => format!("the room {} {object}", SIDES[side.index()]),
        Odd(_) | Rounded(_) | Turning(_) | Leaving | Taking | Visible | OnScenery => return None,
    })
}
