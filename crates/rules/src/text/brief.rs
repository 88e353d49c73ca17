//! Each kind's main rules in a few plain sentences, which can be pasted back into the model.

use super::terms::{AXIS_NAMES, WAYS};
use super::tokens::{decimal, name, split};
use super::{EDGES, SPANS};
use crate::Count;
use crate::gait::{Gait, gait, is_at_rest, is_at_wall, is_rebound, pursuit};
use crate::language::{AXES, Amount, Aspect, CERTAIN, Character, Common, Condition};
use crate::language::{Feature, GAME, Pair, Rule, Rules, Side, Term, Whom};

/// The most sentences of one kind.
const MOST_LINES: usize = 5;
/// A sort of motion is told of if it has this share of the right steps in which the object moves.
const MAIN_SHARE: f64 = 0.3;
/// And if it is right on this share of the steps on which the busiest rule is.
const RARE_GAIT: f64 = 0.02;
/// An effect that follows less often than this follows `at times`.
const USUALLY: f64 = 0.7;
/// And one that follows less often than this is not told of.
const SELDOM: f64 = 0.15;

/// One sentence of the brief.
#[derive(Debug, Clone, PartialEq)]
pub struct BriefLine {
    pub words: String,
    /// The places of the rules that it tells of, the weightiest first.
    pub rules: Vec<usize>,
}

/// A sentence before it is joined with its like.
struct Draft {
    /// From 0 for what matters most to a player.
    rank: u8,
    triggers: Vec<String>,
    effects: Vec<String>,
    is_sure: bool,
    rules: Vec<usize>,
}

impl Rules {
    /// `counts` has each of the character's rules' support and held-out steps, where it was measured.
    pub fn brief(&self, character: usize, counts: &[Option<[Count; 2]>]) -> Vec<BriefLine> {
        let known = &self.characters[character];
        let is_sound = |at: &usize| {
            !known.rules[*at].is_off
                && counts[*at].is_none_or(|[_, held_out]| {
                    !self.is_doubtful(character, *at, held_out) || held_out.steps < 3
                })
        };
        let sound = Vec::from_iter((0..known.rules.len()).filter(is_sound));
        let mut drafts = self.motions(known, &sound, counts);
        let mut events: Vec<Draft> = Vec::new();
        for new in sound
            .iter()
            .filter_map(|at| self.event(character, *at, counts[*at].map(|[support, _]| support)))
        {
            match events
                .iter_mut()
                .find(|old| old.triggers == new.triggers && !new.triggers.is_empty())
            {
                Some(old) => {
                    let sort = |effect: &String| {
                        effect
                            .trim_end_matches(|letter: char| !letter.is_alphabetic())
                            .split(" by ")
                            .next()
                            .map(str::to_owned)
                    };
                    let is_new =
                        old.effects.iter().all(|effect| sort(effect) != sort(&new.effects[0]));
                    old.effects.extend(new.effects.into_iter().filter(|_| is_new));
                    (old.rank, old.is_sure) = (old.rank.min(new.rank), old.is_sure || new.is_sure);
                    old.rules.extend(new.rules);
                }
                None => events.push(new),
            }
        }
        for new in events {
            let opening = |draft: &Draft| {
                draft.triggers.first().and_then(|first| {
                    ["it touches ", "it reaches "]
                        .into_iter()
                        .find(|verb| first.starts_with(verb) && !first.contains(" and "))
                })
            };
            match drafts.iter_mut().find(|old| {
                old.effects == new.effects
                    && opening(old).is_some()
                    && opening(old) == opening(&new)
            }) {
                Some(old) => {
                    let added = &new.triggers[0][opening(&new).map_or(0, str::len)..];
                    let is_edge = opening(&new) == Some("it reaches ");
                    let edge = added.split_once(" at ").map(|(edge, _)| edge).filter(|_| is_edge);
                    if edge.is_none_or(|edge| old.triggers.iter().all(|own| !own.contains(edge))) {
                        old.triggers.push(added.into());
                    }
                    old.rules.extend(new.rules);
                }
                None => drafts.push(new),
            }
        }
        drafts.sort_by_key(|draft| (draft.rank, !draft.is_sure));
        let line = |draft: Draft| {
            let (effects, doubt) =
                (draft.effects.join("; "), if draft.is_sure { "" } else { ", at times" });
            let words = if draft.triggers.is_empty() {
                effects
            } else {
                format!("when {}{doubt}: {effects}", draft.triggers.join(" or "))
            };
            BriefLine { words, rules: draft.rules }
        };
        drafts.into_iter().take(MOST_LINES).map(line).collect()
    }

    fn the(&self, whom: Whom) -> String {
        let plain = self.plain_name(whom);
        let is_plain = |words: &Vec<String>| {
            words.iter().all(|word| {
                word.chars().all(char::is_alphanumeric)
                    && !["or", "and", "at", "within"].contains(&&word[..])
            })
        };
        let is_unique = |words: &Vec<String>| {
            self.names().filter(|(_, other)| split(other).as_ref() == Ok(words)).count() == 1
        };
        let spelled = if split(plain).is_ok_and(|words| is_plain(&words) && is_unique(&words))
            && !plain.contains('#')
        {
            plain.into()
        } else {
            name(plain)
        };
        format!(
            "{}{spelled}",
            match whom {
                Whom::Kind(_) => "the ",
                Whom::Group(_) => "",
                Whom::Piece => "a ",
            }
        )
    }

    /// The main way in which it moves along each axis.
    fn motions(
        &self,
        known: &Character,
        sound: &[usize],
        counts: &[Option<[Count; 2]>],
    ) -> Vec<Draft> {
        let weight = |at: usize| counts[at].map_or(1.0, |[support, _]| support.right as f64);
        let busiest = sound.iter().map(|at| weight(*at)).fold(0.0, f64::max);
        let main = AXES.map(|axis| {
            let own = sound.iter().filter(|at| known.rules[**at].aspect == Aspect::Move(axis));
            let mut gaits = Vec::from_iter(own.filter_map(|at| Some((*at, gait(&known.rules[*at], axis)?))));
            gaits.retain(|(at, _)| weight(*at) >= RARE_GAIT * busiest);
            gaits.sort_by(|a, b| weight(b.0).total_cmp(&weight(a.0)));
            let total = |wanted: Gait| -> f64 { gaits.iter().filter(|(_, (gait, _))| *gait == wanted).map(|(at, _)| weight(*at)).sum() };
            // Going on as before tells least, and would outweigh what set it going.
            let worth = |gait: Gait| total(gait) * if gait == Gait::Straight { MAIN_SHARE } else { 1.0 };
            let mut best = gaits.iter().rev().map(|(_, (gait, _))| *gait).max_by(|a, b| worth(*a).total_cmp(&worth(*b)))?;
            if matches!(best, Gait::Steady(way) if total(Gait::Steady(!way)) + total(Gait::Wanders) > MAIN_SHARE * total(best)) {
                best = Gait::Wanders;
            }
            let mut own = sound.iter().map(|at| &known.rules[*at]).filter(|_| best == Gait::Straight);
            let pursuit = own.find_map(|rule| pursuit(rule, axis));
            let fits = |gait: Gait| gait == best || best == Gait::Wanders && matches!(gait, Gait::Steady(_));
            gaits.retain(|(_, (gait, _))| fits(*gait));
            let is_often_wrong = counts[gaits[0].0].and_then(|[support, _]| support.accuracy()).is_some_and(|rate| rate < USUALLY);
            if pursuit.unwrap_or(best) == Gait::Straight && is_often_wrong {
                return None;
            }
            Some((pursuit.unwrap_or(best), gaits[0].1.1, Vec::from_iter(gaits.iter().map(|(at, _)| *at))))
        });
        let line = |gait: Gait, speeds: Pair, rules: Vec<usize>| {
            let words = self.gait_in_words(gait, speeds);
            Draft {
                rank: if gait == Gait::Straight { 3 } else { 0 },
                triggers: Vec::new(),
                effects: vec![words],
                is_sure: true,
                rules,
            }
        };
        match main {
            [Some((one, x, first)), Some((other, y, second))]
                if one == other && !matches!(one, Gait::Steady(_)) =>
            {
                vec![line(one, [x, y], [first, second].concat())]
            }
            main => {
                let is_alone = main.iter().flatten().count() == 1;
                let each = main.into_iter().enumerate().filter_map(|(axis, main)| {
                    Some((axis, main.filter(|main| is_alone || main.0 != Gait::Straight)?))
                });
                each.map(|(axis, (gait, speed, rules))| {
                    line(gait, AXES.map(|along| speed * i32::from(along == axis)), rules)
                })
                .collect()
            }
        }
    }

    fn gait_in_words(&self, gait: Gait, [x, y]: Pair) -> String {
        let (only, most) = ((x == 0 || y == 0).then_some(usize::from(x == 0)), x.max(y));
        let number = if only.is_some() || x == y {
            decimal(most).to_string()
        } else {
            format!("{} by {}", decimal(x), decimal(y))
        };
        let pace = format!("{number} pixel{} a frame", if number == "1" { "" } else { "s" });
        let span = only.map(|axis| format!(" {}", SPANS[axis])).unwrap_or_default();
        match gait {
            Gait::Dial => "it follows the player's dial".into(),
            Gait::Steered(true) => format!("the stick steers it{span}, at {pace}"),
            Gait::Steered(false) => format!("it scrolls against the stick{span}, at {pace}"),
            Gait::Follows(whom, is_toward) => {
                let span = if only == Some(1) { "'s height" } else { &span };
                format!(
                    "it {} {}{span}, at {pace}",
                    if is_toward { "follows" } else { "flees" },
                    self.the(whom)
                )
            }
            Gait::Falls => format!("it falls, gaining {pace}"),
            Gait::Steady(onward) => {
                format!("it moves {}, at {pace}", WAYS[2 * only.unwrap_or(0) + usize::from(onward)])
            }
            Gait::Straight => "it goes straight on".into(),
            Gait::Wanders => format!("it wanders{span}, at {pace}"),
        }
    }

    fn event(&self, character: usize, at: usize, support: Option<Count>) -> Option<Draft> {
        let (known, rule) = (&self.characters[character], &self.characters[character].rules[at]);
        let (amount, is_fire) = (rule.likeliest(), |one: &Condition| {
            one.term == Term::Common(Common::Fire(0)) && !one.holds(0)
        });
        let as_it_stands = |rank| Draft {
            rank,
            triggers: Vec::new(),
            effects: vec![self.rule_in_words(rule)],
            is_sure: true,
            rules: vec![at],
        };
        let (rank, effect) = match rule.aspect {
            Aspect::Life if amount != Amount::NO => (0, "a life is lost".into()),
            Aspect::Points if amount != Amount::NO => {
                let awards = Vec::from_iter(
                    rule.odds.iter().map(|(_, award)| decimal(award.plus.abs()).to_string()),
                );
                (
                    0,
                    format!(
                        "the {}score rises by {}",
                        if amount.plus < 0 { "opponent's " } else { "" },
                        awards.join(" or ")
                    ),
                )
            }
            Aspect::Remove(whom) if amount != Amount::NO => {
                (1, format!("the {} vanishes", if whom == Whom::Piece { "piece" } else { "other" }))
            }
            Aspect::Vanish if amount != Amount::NO => (2, "it vanishes".into()),
            Aspect::Appear if amount == Amount::ALL => (2, "they all come back".into()),
            Aspect::Appear if amount != Amount::NO => {
                let from = known
                    .parent
                    .map(|parent| format!(" from {}", self.the(Whom::Kind(parent.character))));
                (
                    2 - u8::from(rule.conditions.iter().any(is_fire)),
                    format!("one appears{}", from.unwrap_or_default()),
                )
            }
            Aspect::Move(_)
                if amount != Amount::NO
                    && rule.contact().is_none()
                    && rule.conditions.iter().any(is_fire) =>
            {
                return Some(as_it_stands(1));
            }
            Aspect::Move(axis) if is_at_rest(rule, axis) => return None,
            Aspect::Move(axis) if rule.reverses(axis) || is_rebound(known, rule, axis) => (
                1,
                if rule.contact().is_some() {
                    format!("it bounces in {}", AXIS_NAMES[axis])
                } else {
                    "it bounces".into()
                },
            ),
            _ => return None,
        };
        let is_input = |condition: &&Condition| {
            let is_one_way = !condition.holds(0) && condition.holds(1) != condition.holds(-1);
            is_fire(condition)
                || matches!(condition.term, Term::Common(Common::Stick(_, 0))) && is_one_way
        };
        let exit = |side: usize| {
            let exits = known.running().filter(|other| other.aspect == Aspect::Vanish);
            exits.filter_map(Rule::edge).find(|(own, _)| own.index() == side)
        };
        // Where it vanishes it never gets to turn.
        let is_exit = |side: usize| rule.aspect.is_motion() && exit(side).is_some();
        // A death that waits for its object to vanish is told with that.
        let told =
            |own: (Side, i32)| exit(own.0.index()).filter(|_| rule.awaits_leaving()).unwrap_or(own);
        let trigger = match (rule.contact(), rule.edge().map(told)) {
            _ if rule.aspect == Aspect::Appear => {
                let is_count = |one: &&Condition| {
                    [Term::Mine(Feature::Staying), Term::Count(Whom::Kind(character))]
                        .contains(&one.term)
                };
                let bounds = rule.conditions.iter().filter(is_count).filter_map(Condition::bound);
                Some(
                    match bounds
                        .filter(|(is_least, _)| !is_least)
                        .fold(known.most as i32, |most, (_, own)| most.min(own + 1))
                    {
                        ..=1 => "there is none".into(),
                        most => format!("there are fewer than {most}"),
                    },
                )
            }
            (Some((whom, _)), _) => Some(format!("it touches {}", self.the(whom))),
            _ if let Some((axis, range)) = rule.ends().zip(known.range) => {
                let ends = [0, 1].into_iter().filter(|end| !is_exit(2 * axis + end));
                let ends =
                    Vec::from_iter(ends.map(|end| {
                        format!("the {} at {}", EDGES[2 * axis + end], range[axis][end])
                    }));
                (!ends.is_empty()).then(|| format!("it reaches {}", ends.join(" or ")))
            }
            _ if rule.all_conditions().any(is_at_wall) => Some("it meets a wall".into()),
            (None, Some((side, limit)))
                if !rule.aspect.is_motion()
                    || is_outer(known, side, limit) && !is_exit(side.index()) =>
            {
                Some(format!("it reaches the {} at {limit}", EDGES[side.index()]))
            }
            _ => None,
        };
        let rate = support
            .and_then(|support| support.accuracy())
            .unwrap_or(f64::from(rule.chance) / f64::from(CERTAIN));
        let Some(trigger) = trigger.filter(|_| character != GAME) else {
            // What has no plainer form is told as it stands, if it is of points or lives.
            return (rank == 0).then(|| as_it_stands(4));
        };
        let inputs = rule
            .all_conditions()
            .filter(is_input)
            .map(|input| format!(" and {}", self.condition_in_words(input)));
        let triggers = vec![trigger + &String::from_iter(inputs)];
        (rate >= SELDOM || rule.aspect == Aspect::Appear || rank == 0).then_some(Draft {
            rank,
            triggers,
            effects: vec![effect],
            is_sure: rate >= USUALLY,
            rules: vec![at],
        })
    }
}

/// Whether a coordinate lies in the half of a kind's range that is toward a side. A bound in the
/// other half holds nearly always, and is no edge.
fn is_outer(known: &Character, side: Side, limit: i32) -> bool {
    let middle = |range: [Pair; 2]| range[side.axis][0].midpoint(range[side.axis][1]);
    known.range.is_none_or(|range| (limit - middle(range)) * side.sign() > 0)
}
