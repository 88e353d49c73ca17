//! The terms in which one kind's rules are sought, and what each costs to name.

use onlooker_scene::Role;

use super::sample::{Sample, Subject};
use super::{mobile, tally};
use crate::language::{AXES, Aspect, Axis, Common, Feature, GAME, PERIODS, Relation, Rules, Side};
use crate::language::{Term, Whom};
use crate::timeline::Timeline;

/// A kind's rules can speak of this many other kinds, beside the group of all and the pieces.
const MOST_OTHERS: usize = 5;
/// In a game of so few characters, two that meet so often may follow each other.
const FEW_CHARACTERS: usize = 8;
const FEWEST_MEETINGS: usize = 3;
/// Above this many frames a second, objects move to the beat of the frames.
const FINE_RATE: f64 = 30.0;

pub(super) fn terms(timeline: &Timeline, rules: &Rules, at: usize, subject: Subject) -> Vec<Term> {
    use Feature::*;
    let known = &rules.characters[at];
    let is_player = timeline.is_player(known);
    let lags =
        if is_player || subject == Subject::Absent { timeline.frames(0.05).max(2) } else { 1 };
    let inputs = (0..=lags)
        .flat_map(|ago| [Common::Stick(0, ago), Common::Stick(1, ago), Common::Fire(ago)]);
    let timers =
        [Common::SinceFire, Common::SinceStick(0), Common::SinceStick(1), Common::SinceLife];
    let pointers = AXES.map(Common::Pointer).into_iter().filter(|_| is_player);
    let mut terms = Vec::from_iter(inputs.chain(timers).chain(pointers).map(Term::Common));
    if at == GAME {
        return terms;
    }
    let along = |makes: &[fn(Axis) -> Feature]| {
        Vec::from_iter(AXES.into_iter().flat_map(|axis| makes.iter().map(move |make| make(axis))))
    };
    let mut own = match subject {
        Subject::Absent => {
            [along(&[Destination, Position, Direction]), vec![SinceVanishing, SinceCount, Staying]]
                .concat()
        }
        Subject::Bodies => {
            let plain = along(&[
                Position,
                Ahead,
                Destination,
                Velocity,
                Speed,
                Direction,
                Stride,
                Coming,
                Turning,
                Odd,
                Rounded,
            ]);
            let timed =
                along(&[SinceMove, SinceTurn, SinceChange, Overdue, Headroom, Leeway, |axis| {
                    Move(axis, 2)
                }]);
            [plain, timed, Side::ALL.map(Room).into(), vec![SinceAppearing, Hits, OnScenery]]
                .concat()
        }
    };
    if subject == Subject::Bodies {
        let cycles = [
            along(&[Rhythm, |axis| Move(axis, 3), |axis| Move(axis, 4)]),
            PERIODS.map(Beat).into(),
            PERIODS.map(Tick).into(),
        ];
        let optional = [
            (known.most == 1 && timeline.rate > FINE_RATE, cycles.concat()),
            (known.most > 3, [&Side::ALL.map(Outermost)[..], &[Origin]].concat()),
            (known.dial.is_some(), vec![Pull, Setting]),
            (is_player, vec![Symbol, SinceSymbol]),
            (is_player && known.margins.is_some(), along(&[Opening])),
            (!timeline.layout.pieces.is_empty(), along(&[Rebound])),
        ];
        own.extend(
            optional.into_iter().filter(|(suits, _)| *suits).flat_map(|(_, features)| features),
        );
        own.retain(|feature| feature.axis().is_none_or(|axis| mobile(known)[axis]));
    }
    terms.extend(own.into_iter().map(Term::Mine).chain([Term::Count(Whom::Kind(at))]));
    for whom in neighbours(timeline, rules, at) {
        terms.extend((whom == Whom::Piece).then_some(Term::Mine(Taking)));
        let other =
            if let Whom::Kind(other) = whom { Some(&rules.characters[other]) } else { None };
        let is_single = other.is_some_and(|other| other.most == 1);
        let is_parent = known.parent.is_some_and(|parent| whom == Whom::Kind(parent.character));
        let mut theirs =
            Vec::from_iter(other.filter(|other| timeline.is_player(other)).map(|_| Symbol));
        if is_single || is_parent {
            theirs.extend(along(&[Position, Direction, Velocity, Coming]));
            theirs.extend(if subject == Subject::Absent {
                vec![SinceVanishing, Leaving]
            } else {
                along(&[Turning])
            });
        } else if subject == Subject::Bodies {
            theirs.extend(if whom == Whom::Piece { vec![Position(1)] } else { along(&[Coming]) });
        }
        terms.extend(theirs.into_iter().map(|feature| Term::Theirs(whom, feature)));
        terms.extend(other.map(|_| Term::Count(whom)));
        if subject == Subject::Bodies || known.parent.is_some() && !is_parent && is_single {
            let mut relations = vec![Relation::Approach, Relation::Sweep, Relation::Clearance];
            for axis in AXES {
                relations.extend([Relation::Gap(axis, 0), Relation::Distance(axis)]);
                let own = [Relation::ComingGap(axis), Relation::Lead(axis)];
                relations.extend(own.into_iter().filter(|_| is_single));
                let dials = [Some(known), other].into_iter().flatten().filter_map(|one| one.dial);
                relations.extend(
                    dials
                        .filter(|dial| dial.axis == axis && dial.grid > 1)
                        .map(|_| Relation::FineGap(axis)),
                );
            }
            relations.extend(following_delay(timeline, rules, at, whom).into_iter().flatten());
            terms.extend(relations.into_iter().map(|relation| Term::Between(whom, relation)));
        }
    }
    terms
}

/// Gaps to where a lone other was some frames ago, for one that may follow it late.
fn following_delay(
    timeline: &Timeline,
    rules: &Rules,
    at: usize,
    whom: Whom,
) -> Option<Vec<Relation>> {
    let ([known, other], Whom::Kind(_)) =
        ([at, *rules.members(&whom).first()?].map(|at| &rules.characters[at]), whom)
    else {
        return None;
    };
    let is_fit = known.most == 1
        && other.most == 1
        && !timeline.is_player(known)
        && rules.characters.len() <= FEW_CHARACTERS;
    let late = |axis: Axis| (1..=timeline.frames(0.2)).map(move |ago| Relation::Gap(axis, ago));
    is_fit.then(|| {
        AXES.into_iter()
            .filter(|axis| mobile(known)[*axis] && !mobile(known)[1 - *axis])
            .flat_map(late)
            .collect()
    })
}

/// Whom a kind may heed: the player, its parent, and then what it touches most.
fn neighbours(timeline: &Timeline, rules: &Rules, at: usize) -> Vec<Whom> {
    let characters = &rules.characters;
    let is_player = |other: usize| timeline.is_player(&characters[other]);
    let touched = timeline.touches.iter().filter_map(|touch| match touch.other? {
        other if touch.character == at => Some((other, 1.0)),
        other => (other == at).then_some((touch.character, 1.0)),
    });
    let priors = (0..characters.len())
        .filter(|other| *other != at && characters[*other].role == Role::Moving)
        .map(|other| {
            let is_parent = characters[at].parent.is_some_and(|parent| parent.character == other);
            let is_shot =
                characters[other].parent.is_some_and(|parent| is_player(parent.character));
            (
                other,
                if is_player(other) || is_parent { 1e9 } else { 0.1 + 20.0 * f32::from(is_shot) },
            )
        });
    // Where the player's own shot is tells when it has hit, but not why.
    let is_other = |(other, _): &(usize, f32)| {
        !is_player(at) || characters[*other].parent.is_none_or(|parent| parent.character != at)
    };
    let ranked = tally(touched.chain(priors).filter(is_other)).into_iter().take(MOST_OTHERS);
    let is_inside = rules.groups.first().is_some_and(|group| group.members.contains(&at));
    let group = (!rules.groups.is_empty() && !is_inside).then_some(Whom::Group(0));
    let meets_pieces =
        timeline.touches.iter().any(|touch| touch.character == at && touch.other.is_none());
    ranked
        .map(|(other, _)| Whom::Kind(other))
        .chain(group)
        .chain(meets_pieces.then_some(Whom::Piece))
        .collect()
}

/// On what terms a question may read a term.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Standing {
    Free,
    /// Only in a rule that asks for a touch of the same other. What is far off seldom is a cause,
    /// and often happens to tell the time.
    AtTouch,
    Barred,
}

/// A term must be known by the time that the question is asked, and be a likely cause.
pub(super) fn standing(term: Term, aspect: Aspect, sample: &Sample) -> Standing {
    use Feature::*;
    let is_earlier = |whom| matches!(whom, Whom::Kind(other) if other < sample.character);
    let is_blame = matches!(aspect, Aspect::Points | Aspect::Life);
    let is_usable = match (term, aspect) {
        (Term::Mine(Destination(axis)), Aspect::Entry(other)) => axis < other,
        (Term::Mine(Destination(_)), _) => matches!(aspect, Aspect::Launch(_)),
        (Term::Mine(Coming(axis) | Turning(axis)), Aspect::Move(other)) => {
            [axis, other] == sample.axes
        }
        (Term::Mine(Turning(_)), Aspect::Jump(_) | Aspect::Remove(_)) => true,
        (Term::Mine(Coming(_)), Aspect::Symbol) => true,
        (Term::Mine(Coming(_) | Turning(_)), _) => false,
        (Term::Mine(Symbol) | Term::Theirs(_, Symbol), _) => {
            matches!(aspect, Aspect::Points | Aspect::Symbol | Aspect::Launch(_))
        }
        // A piece that paid for being near would go on paying, wherever a game failed to remove it.
        (Term::Mine(Taking), _) => is_blame,
        (Term::Between(Whom::Piece, _), Aspect::Points) => false,
        (Term::Mine(SinceSymbol), _) => aspect == Aspect::Symbol,
        (Term::Mine(feature), _) if is_blame => {
            matches!(feature, Position(_) | Ahead(_) | Direction(_))
        }
        (Term::Theirs(..), _) if is_blame => false,
        (Term::Count(whom), Aspect::Move(_)) => {
            whom == Whom::Kind(sample.character) && !sample.is_player
                || sample.is_favoured && sample.heeded.contains(&whom)
        }
        (Term::Count(_), _) => aspect == Aspect::Appear,
        (Term::Common(Common::SinceLife), _) => aspect == Aspect::Life || aspect == Aspect::Appear,
        (Term::Common(_), Aspect::Life | Aspect::Vanish | Aspect::Remove(_)) => false,
        (
            Term::Theirs(whom, Coming(_) | Turning(_))
            | Term::Between(whom, Relation::ComingGap(_)),
            _,
        ) => is_earlier(whom) || !aspect.is_motion() && !is_blame,
        (Term::Between(_, Relation::Lead(axis)), _) => aspect == Aspect::Move(axis),
        (Term::Between(_, Relation::Sweep), _) => !aspect.is_motion() && !aspect.is_of_birth(),
        _ => true,
    };
    let is_heeded = |whom| match (term, aspect) {
        (Term::Count(_), _) => true,
        (Term::Between(_, Relation::Lead(_)), _) => false,
        // A blow or a shot that is not seen still has to be in line.
        (Term::Between(_, Relation::Distance(_)), Aspect::Points) => sample.is_player,
        (_, Aspect::Move(_) | Aspect::Rounding(_) | Aspect::Symbol) => {
            sample.heeded.contains(&whom)
        }
        _ => aspect.is_of_birth() && sample.heeded.contains(&whom),
    };
    match term.whom() {
        _ if !is_usable => Standing::Barred,
        Some(whom) if !term.is_clearance() && !is_heeded(whom) => Standing::AtTouch,
        _ => Standing::Free,
    }
}

/// Whom a kind may go by from afar: the player, its parent, and a lone other that it often meets.
pub(super) fn heeded(timeline: &Timeline, rules: &Rules, at: usize) -> Vec<Whom> {
    let (characters, known) = (&rules.characters, &rules.characters[at]);
    let is_heeded = |other: &usize| {
        let meetings = timeline.touches.iter().filter(|touch| {
            [[at, *other], [*other, at]].contains(&[touch.character, touch.other.unwrap_or(GAME)])
        });
        let is_partner =
            known.most == 1 && characters[*other].most == 1 && characters.len() <= FEW_CHARACTERS;
        timeline.is_player(&characters[*other])
            || known.parent.is_some_and(|parent| parent.character == *other)
            || is_partner && meetings.count() >= FEWEST_MEETINGS
    };
    (1..characters.len())
        .filter(|other| *other != at && !timeline.is_player(known))
        .filter(is_heeded)
        .map(Whom::Kind)
        .collect()
}

/// The prior against a term: 0 for what an onlooker would think of first, and more for the far-fetched.
pub(super) fn complexity(term: Term) -> f32 {
    use Feature::*;
    let of_feature = |feature| match feature {
        Position(_) | Ahead(_) | Destination(_) | Turning(_) | Pull | Velocity(_)
        | Direction(_) => 0.1,
        Taking => 0.0,
        Leeway(_) | Opening(_) => 0.2,
        SinceChange(_) | SinceTurn(_) | SinceAppearing | Hits => 1.1,
        Coming(_) | Speed(_) | Rounded(_) | Beat(2) | Room(_) | Headroom(_) | Leaving | Staying => {
            0.25
        }
        Stride(_)
        | Rhythm(_)
        | Odd(_)
        | SinceVanishing
        | SinceCount
        | Outermost(_)
        | Move(_, 2) => 0.4,
        Setting | Move(..) | Symbol | SinceSymbol => 1.1,
        _ => 0.8,
    };
    match term {
        Term::Mine(feature) => of_feature(feature),
        Term::Theirs(_, feature) => 0.7 + of_feature(feature),
        Term::Between(whom, Relation::Approach | Relation::Sweep) => match whom {
            Whom::Piece => 0.0,
            Whom::Kind(_) => 0.05,
            // What was seen of one kind alone is not said of all.
            Whom::Group(_) => 0.1,
        },
        Term::Between(_, Relation::Gap(_, 1..)) => 0.7,
        Term::Between(_, Relation::Lead(_)) => 0.25,
        Term::Between(..) => 0.35,
        Term::Count(_) => 0.5,
        Term::Common(Common::Stick(_, ago) | Common::Fire(ago)) => 0.1 + 0.1 * ago as f32,
        Term::Common(Common::Pointer(_)) => 0.2,
        Term::Common(_) => 1.2,
    }
}
