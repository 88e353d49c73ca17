//! Builds the decision list for one question, by local search on its description length.
//!
//! The last rule gives the odds that were seen. Each round then inserts the rule that saves most, so
//! exceptions come to stand above the general rules. Last, every rule is taken out in turn, and
//! improved or dropped.

use super::question::{self, Question};
use super::search::{self, Fix, Search, Stakes, ln, meeting};
use crate::language::{Amount, Aspect, CERTAIN, Common, Condition, Feature, Relation, Rule, Term};

/// How many outcomes are searched in a round, how many rounds there are, and how many searches in
/// all: for a favoured kind, and for any other.
const OUTCOMES: [usize; 2] = [14, 5];
const ROUNDS: [usize; 2] = [4, 2];
const SEARCHES: [usize; 2] = [110, 16];
/// How many outcomes are tried as cases of a rule of a touch.
const CASES: [usize; 2] = [6, 2];
/// A rule must save this share of the surprise that is left, so that long play gives no long lists.
const LEAST_SHARE: [f32; 2] = [0.0075, 0.03];
/// The search for a rule of a touch starts from this many pixels.
const NEAR: i32 = 4;
const ODDS_IN_ALL: f32 = 200.0;
const RAREST_SLIP: f32 = 0.3;
const MOST_ODDS: usize = 8;
/// What it costs to state a chance, in nats.
const CHANCE_PRICE: f32 = 2.5;

/// How much more a nat counts in a rule of a touch, which is rare and is what play turns on, and in a list's last rule.
const TOUCH_WEIGHT: f32 = 5.0;
const LAST_WEIGHT: f32 = 4.0;

pub(super) type Ladder = Vec<(f32, Vec<Rule>)>;

struct Candidate {
    amount: Amount,
    fits: Vec<f32>,
}

#[derive(Clone)]
struct Entry {
    conditions: Vec<Condition>,
    cover: Vec<u32>,
    chance: f32,
    /// Each candidate with its share.
    odds: Vec<(usize, f32)>,
}

/// An outcome to seek conditions for, from some `first` ones, and what it may save.
struct Lead {
    promise: f32,
    candidate: usize,
    first: Vec<Condition>,
    found: Option<Vec<Condition>>,
}

/// A place in the list. For each row: the chance of its answer from what stands above, the chance
/// that nothing there decides, and the chance of its answer from below.
struct Slot {
    above: Vec<f32>,
    open: Vec<f32>,
    below: Vec<f32>,
}

impl Slot {
    /// The chance of a row's answer, if what stands here gives it `fit`.
    fn with(&self, row: usize, fit: f32) -> f32 {
        self.above[row] + self.open[row] * fit
    }

    fn now(&self, row: usize) -> f32 {
        self.with(row, self.below[row])
    }
}

pub(super) struct List<'a> {
    question: &'a Question<'a>,
    search: Search<'a>,
    /// The first is what happens by default.
    candidates: Vec<Candidate>,
    /// The last has no conditions.
    entries: Vec<Entry>,
    /// 0 for a favoured kind, and else 1.
    rank: usize,
    /// What any rule must save.
    least: f32,
}

impl<'a> List<'a> {
    /// Of at most `most` rules.
    pub fn learn(question: &'a Question, most: usize) -> Self {
        let (sample, aspect) = (question.sample, question.aspect);
        let rank =
            usize::from(!sample.is_favoured || aspect.is_of_birth() || aspect == Aspect::Symbol);
        let mut list = Self {
            question,
            search: Search::new(sample, aspect, 1.0),
            candidates: Vec::new(),
            entries: Vec::new(),
            rank,
            least: 0.0,
        };
        list.candidate(aspect.otherwise());
        list.start();
        let mut searches = SEARCHES[rank];
        for _ in 0..ROUNDS[rank] {
            let before = list.entries.len();
            list.grow(most, &mut searches);
            if list.entries.len() == before {
                break;
            }
            list.revise();
        }
        list
    }

    /// The share of the moves that it foretells.
    pub fn accuracy(&self) -> f32 {
        let slot = self.slot(0);
        let [all, right] = self.question.moving().fold([0.0; 2], |[all, right], row| {
            [all + self.weight(row), right + self.weight(row) * f32::from(slot.now(row) > 0.5)]
        });
        right / all
    }

    fn weight(&self, row: usize) -> f32 {
        self.question.sample.rows[row].weight
    }

    /// The rows of some that the search may see.
    fn seen<'r>(&self, rows: &'r [u32]) -> impl Iterator<Item = usize> + use<'r, 'a> {
        let all = &self.question.sample.rows;
        rows.iter().map(|row| *row as usize).filter(move |row| !all[*row].is_held_out)
    }

    fn candidate(&mut self, amount: Amount) -> usize {
        self.candidates.iter().position(|known| known.amount == amount).unwrap_or_else(|| {
            self.candidates.push(Candidate { amount, fits: self.question.fits(&amount) });
            self.candidates.len() - 1
        })
    }

    fn fit(&self, odds: &[(usize, f32)], row: usize) -> f32 {
        odds.iter().map(|(candidate, share)| share * self.candidates[*candidate].fits[row]).sum()
    }

    /// The place just above an entry.
    fn slot(&self, at: usize) -> Slot {
        let open = vec![self.question.trust; self.question.floors.len()];
        let mut slot = Slot {
            above: self.question.floors.clone(),
            open,
            below: self.candidates[0].fits.clone(),
        };
        for entry in &self.entries[..at] {
            for row in entry.cover.iter().map(|row| *row as usize) {
                slot.above[row] += slot.open[row] * entry.chance * self.fit(&entry.odds, row);
                slot.open[row] *= 1.0 - entry.chance;
            }
        }
        for entry in self.entries[at..].iter().rev() {
            for row in entry.cover.iter().map(|row| *row as usize) {
                slot.below[row] += entry.chance * (self.fit(&entry.odds, row) - slot.below[row]);
            }
        }
        slot
    }

    /// The nats that an entry saves at a place: on the rows that the search sees, and on the others.
    fn gains(&self, entry: &Entry, slot: &Slot) -> [f32; 2] {
        let mut gains = [0.0; 2];
        for row in entry.cover.iter().map(|row| *row as usize) {
            let fit =
                slot.below[row] + entry.chance * (self.fit(&entry.odds, row) - slot.below[row]);
            let own = &self.question.sample.rows[row];
            gains[usize::from(own.is_held_out)] +=
                own.weight * ln(slot.with(row, fit) / slot.now(row));
        }
        gains
    }

    fn length(&self, entry: &Entry) -> f32 {
        let outcomes = entry
            .odds
            .iter()
            .map(|(candidate, _)| question::length(&self.candidates[*candidate].amount));
        let chances = entry.odds.len() - usize::from(entry.chance == 1.0);
        self.search.price
            * (self.search.length(&entry.conditions)
                + outcomes.sum::<f32>()
                + CHANCE_PRICE * chances as f32)
    }

    fn worth(&self, entry: &Entry, slot: &Slot) -> f32 {
        self.gains(entry, slot)[0] - self.length(entry)
    }

    /// Whether an entry pays, and the rows that were held out bear it out as far as they can tell.
    fn earns(&self, entry: &Entry, slot: &Slot) -> bool {
        let mut terms =
            entry.odds.iter().filter_map(|(candidate, _)| self.candidates[*candidate].amount.term);
        if terms.any(|term| term.whom().is_some() && !self.search.allows(&entry.conditions, term)) {
            return false;
        }
        let [seen, held_out] = self.gains(entry, slot);
        // A rare event may not have come up in them at all.
        let [all, unseen] = entry.cover.iter().fold([0.0; 2], |[all, unseen], row| {
            let row = &self.question.sample.rows[*row as usize];
            [all + row.weight, unseen + row.weight * f32::from(row.is_held_out)]
        });
        let due = seen * (unseen / (all - unseen).max(1.0)).min(0.25);
        seen + held_out > self.length(entry).max(self.least)
            && held_out > (0.2 * due - 4.0 * self.search.price).max(-self.search.price)
    }

    /// Fits an entry's chance and odds by expectation maximisation. It is certain if that is about as good.
    fn tune(&self, entry: &mut Entry, slot: &Slot, rows: &[u32]) {
        // A row that every outcome fits alike says nothing of them, and would only slow the fit.
        let tells = |row: &usize| {
            let first = if entry.chance < 1.0 {
                slot.below[*row]
            } else {
                self.fit(&entry.odds[..1], *row) / entry.odds[0].1
            };
            let mut fits = entry.odds.iter().map(|(own, _)| self.candidates[*own].fits[*row]);
            fits.any(|fit| (fit - first).abs() > 0.02 * fit.max(first))
        };
        let rows = Vec::from_iter(rows.iter().map(|row| *row as usize).filter(tells));
        for _ in 0..if entry.odds.len() > 1 { 8 } else { 4 } {
            let (mut credits, mut passed) = ([1e-6; MOST_ODDS + 1], 1e-6);
            for &row in &rows {
                let fallen = (1.0 - entry.chance) * slot.below[row];
                let each = self.weight(row) * slot.open[row]
                    / slot.with(row, entry.chance * self.fit(&entry.odds, row) + fallen);
                passed += each * fallen;
                for (credit, (candidate, share)) in credits.iter_mut().zip(&entry.odds) {
                    *credit += each * entry.chance * share * self.candidates[*candidate].fits[row];
                }
            }
            let total: f32 = credits[..entry.odds.len()].iter().sum();
            entry
                .odds
                .iter_mut()
                .zip(credits)
                .for_each(|((_, share), credit)| *share = credit / total);
            entry.chance =
                if entry.chance == 1.0 { 1.0 } else { (total / (total + passed)).min(0.999) };
        }
        if (0.5..1.0).contains(&entry.chance) {
            let (by_chance, chance) =
                (self.worth(entry, slot), std::mem::replace(&mut entry.chance, 1.0));
            // A motion that fails now and then in a game is far worse than in a single step.
            let slack = if self.question.aspect.is_motion() { 0.04 * by_chance.abs() } else { 0.0 };
            entry.chance = if self.worth(entry, slot) + slack >= by_chance { 1.0 } else { chance };
        }
    }

    fn entry(&self, conditions: Vec<Condition>, odds: Vec<(usize, f32)>, slot: &Slot) -> Entry {
        let (sample, rows) = (self.question.sample, self.question.rows.clone());
        let cover = conditions
            .iter()
            .fold(rows, |rows, condition| meeting(sample, condition, &rows, |row| *row));
        let mut entry = Entry { conditions, cover, chance: 0.6, odds };
        self.retune(&mut entry, slot);
        entry
    }

    fn retune(&self, entry: &mut Entry, slot: &Slot) {
        let rows = Vec::from_iter(self.seen(&entry.cover).map(|row| row as u32));
        self.tune(entry, slot, &rows);
    }

    /// Whether an outcome may be one of several. Others' terms fit by luck too often.
    fn is_plain(&self, candidate: usize) -> bool {
        match self.candidates[candidate].amount.term {
            Some(Term::Mine(Feature::Room(_) | Feature::Move(_, 3..) | Feature::Rhythm(_))) => {
                false
            }
            Some(Term::Common(Common::Stick(..))) => self.question.sample.is_player,
            Some(term) if term.whom().is_some() => {
                self.question.aspect.is_of_birth() && self.search.allows(&[], term)
            }
            _ => true,
        }
    }

    /// The conditions that an outcome calls for: a touch, if it reads what counts only then.
    fn premises(&self, candidate: usize) -> Vec<Condition> {
        let term =
            self.candidates[candidate].amount.term.filter(|term| !self.search.allows(&[], *term));
        Vec::from_iter(
            term.and_then(Term::whom)
                .map(|whom| Condition::at_most(Term::Between(whom, Relation::Approach), NEAR)),
        )
    }

    /// Adds outcomes to an entry's odds, and drops some, while that pays.
    fn widen(&self, entry: &mut Entry, slot: &Slot) {
        let mut worth = self.worth(entry, slot);
        let mut offer = |entry: &mut Entry, odds: Vec<(usize, f32)>| {
            let mut other = Entry { odds, ..entry.clone() };
            self.retune(&mut other, slot);
            let tried = self.worth(&other, slot);
            let is_better = tried
                > worth + self.least / 2.0 * (other.odds.len() as f32 - entry.odds.len() as f32);
            is_better.then(|| (*entry, worth) = (other, tried)).is_some()
        };
        while entry.odds.len() < MOST_ODDS {
            let chance = |row: usize| {
                slot.with(
                    row,
                    slot.below[row] + entry.chance * (self.fit(&entry.odds, row) - slot.below[row]),
                )
            };
            let surprising = Vec::from_iter(
                self.seen(&entry.cover)
                    .map(|row| (row, chance(row)))
                    .filter(|(_, chance)| *chance < 0.3),
            );
            let promise = |candidate: usize| -> f32 {
                let fits = &self.candidates[candidate].fits;
                surprising
                    .iter()
                    .map(|&(row, now)| {
                        self.weight(row) * ln(1.0 + 0.2 * slot.open[row] * fits[row] / now)
                    })
                    .sum()
            };
            let others = (0..self.candidates.len()).filter(|other| {
                entry.odds.iter().all(|(own, _)| own != other) && self.is_plain(*other)
            });
            let best =
                others.map(|other| (promise(other), other)).max_by(|a, b| a.0.total_cmp(&b.0));
            let Some((_, new)) =
                best.filter(|best| best.0 > self.least / 2.0 + 5.0 * self.search.price)
            else {
                break;
            };
            let odds = entry.odds.iter().map(|(candidate, share)| (*candidate, 0.8 * share));
            if !offer(entry, odds.chain([(new, 0.2)]).collect()) {
                break;
            }
        }
        for at in (0..entry.odds.len()).rev() {
            if entry.odds.len() > 1 {
                offer(entry, [&entry.odds[..at], &entry.odds[at + 1..]].concat());
            }
        }
    }

    fn stakes(&self, slot: &Slot, odds: &[(usize, f32)]) -> Stakes {
        let mut stakes = Stakes { unseen: 0.3 * self.search.price, ..Stakes::default() };
        for row in self.seen(&self.question.rows) {
            let (ratio, weight) =
                (slot.with(row, self.fit(odds, row)) / slot.now(row), self.weight(row));
            if ratio > 1.02 {
                let (share, surprise) = (weight * (1.0 - 1.0 / ratio), weight * ln(ratio));
                stakes.fixes.push(Fix { row: row as u32, cause: row as u32, share, surprise });
            } else if ratio < 0.98 {
                stakes.breaks.push((row as u32, weight * (1.0 - ratio)));
            }
        }
        stakes
    }

    /// Adds the outcomes that the surprising rows vote for. Gives those that could save most, with that.
    fn propose(&mut self, slot: &Slot) -> Vec<(f32, usize)> {
        let rows = &self.question.sample.rows;
        let vote = |row: u32| {
            rows[row as usize].weight
                * f32::from(!rows[row as usize].is_held_out && slot.now(row as usize) < 0.5)
        };
        self.question.outcomes(vote).into_iter().for_each(|amount| _ = self.candidate(amount));
        let surprising =
            Vec::from_iter(self.seen(&self.question.rows).filter(|row| slot.now(*row) < 0.8));
        let bound = |(at, candidate): (usize, &Candidate)| {
            let saved = surprising.iter().map(|&row| {
                self.weight(row) * ln(slot.with(row, candidate.fits[row]) / slot.now(row)).max(0.0)
            });
            (saved.sum::<f32>() - self.search.price * question::length(&candidate.amount), at)
        };
        let mut bounds = Vec::from_iter(self.candidates.iter().enumerate().map(bound));
        bounds.sort_by(|a, b| b.0.total_cmp(&a.0));
        bounds
    }

    /// Gives the list its last rule, and sets the prices by how noisy the rest is.
    fn start(&mut self) {
        let slot = self.slot(0);
        let best = self
            .propose(&slot)
            .into_iter()
            .map(|(_, candidate)| candidate)
            .filter(|at| self.premises(*at).is_empty());
        let is_event = matches!(
            self.question.aspect,
            Aspect::Vanish | Aspect::Appear | Aspect::Remove(_) | Aspect::Jump(_)
        );
        let first = |candidate: usize| {
            let mut entry = Entry {
                conditions: Vec::new(),
                cover: self.question.rows.clone(),
                chance: if is_event { 0.1 } else { 1.0 },
                odds: vec![(candidate, 1.0)],
            };
            self.retune(&mut entry, &slot);
            (self.worth(&entry, &slot), entry)
        };
        let tried =
            best.take(if is_event { 1 } else { 6 }).chain((!is_event).then_some(0)).map(first);
        let Some((_, mut entry)) = tried.max_by(|a, b| a.0.total_cmp(&b.0)) else { return };
        // Steps that surprise in one frame, as a formation's do, are one piece of evidence.
        let rows = &self.question.sample.rows;
        let surprising = Vec::from_iter(self.seen(&self.question.rows).filter(|row| {
            self.fit(&entry.odds, *row) * entry.chance + (1.0 - entry.chance) * slot.below[*row]
                < 0.5
        }));
        let frames = surprising.chunk_by(|a, b| rows[*a].frame == rows[*b].frame).count();
        self.search.price = (surprising.iter().map(|row| rows[*row].weight).sum::<f32>()
            / frames.max(1) as f32)
            .max(1.0);
        self.widen(&mut entry, &slot);
        self.entries.push(entry);
    }

    /// Inserts rules while they earn their place. An outcome is searched again only when it may
    /// now save more than any other (lazy greedy selection, Minoux 1978).
    fn grow(&mut self, most: usize, searches: &mut usize) {
        let mut top = self.slot(0);
        let surprise: f32 =
            self.seen(&self.question.rows).map(|row| -self.weight(row) * ln(top.now(row))).sum();
        self.least = LEAST_SHARE[self.rank] * surprise;
        let best = Vec::from_iter(self.propose(&top).into_iter().take(OUTCOMES[self.rank]));
        let lead = |&(bound, candidate): &(f32, usize)| Lead {
            promise: 0.7 * bound,
            candidate,
            first: self.premises(candidate),
            found: None,
        };
        let mut queue = Vec::from_iter(
            best.iter()
                .map(lead)
                .chain(self.entries.iter().flat_map(|entry| self.refinements(entry, &top))),
        );
        while self.entries.len() < most {
            queue.sort_by(|a, b| a.promise.total_cmp(&b.promise));
            if *searches == 0 {
                queue.retain(|lead| lead.found.is_some());
            }
            let Some(mut lead) = queue.pop().filter(|next| next.promise > 0.5 * self.least) else {
                break;
            };
            let odds = vec![(lead.candidate, 1.0)];
            let stakes = self.stakes(&top, &odds);
            let Some(conditions) = lead.found.take() else {
                let (gain, conditions) = self.search.grow(&stakes, &lead.first);
                let promise = gain
                    - self.search.price * question::length(&self.candidates[lead.candidate].amount);
                *searches -= 1;
                queue.push(Lead { promise, found: Some(conditions), ..lead });
                continue;
            };
            let (conditions, last) =
                (self.search.polish(&stakes, conditions).1, self.entries.len() - 1);
            let placed = |(at, slot): (usize, &Slot)| {
                let entry = self.entry(conditions.clone(), odds.clone(), slot);
                (self.worth(&entry, slot), at, entry)
            };
            let bottom = (last > 0).then(|| self.slot(last));
            let lower = bottom.as_ref().map(|slot| placed((last, slot)));
            let (worth, at, mut entry) = placed((0, &top));
            let (at, slot) = match lower.filter(|lower| lower.0 > worth).zip(bottom.as_ref()) {
                Some(((_, at, lower), slot)) => {
                    entry = lower;
                    (at, slot)
                }
                None => (at, &top),
            };
            self.widen(&mut entry, slot);
            if !entry.conditions.is_empty() && self.earns(&entry, slot) {
                self.entries.insert(at, entry);
                self.restate();
                self.reweigh_last();
                top = self.slot(0);
                queue.iter_mut().for_each(|lead| lead.found = None);
                queue.push(Lead { promise: 0.6 * lead.promise, ..lead });
            }
        }
    }

    /// Where a rule leaves two outcomes to chance, a further condition may tell them apart.
    fn refinements(&self, entry: &Entry, top: &Slot) -> Vec<Lead> {
        let lead = |candidate: usize| {
            let saved = |row: usize| {
                self.weight(row)
                    * ln(top.with(row, self.candidates[candidate].fits[row]) / top.now(row))
                        .max(0.0)
            };
            Lead {
                promise: self.seen(&entry.cover).map(saved).sum(),
                candidate,
                first: entry.conditions.clone(),
                found: None,
            }
        };
        let is_open = !entry.conditions.is_empty() && (entry.odds.len() > 1 || entry.chance < 1.0);
        if !self.search.stated.contains(&entry.conditions) {
            let likely = entry.odds.iter().filter(|(_, share)| is_open && *share > 0.2);
            return likely.map(|(candidate, _)| lead(*candidate)).collect();
        }
        // A touch is so rare that its cases may have outcomes which come up nowhere else.
        let mut leads = Vec::from_iter((0..self.candidates.len()).map(lead));
        leads.sort_by(|a, b| b.promise.total_cmp(&a.promise));
        leads.truncate(CASES[self.rank]);
        leads
    }

    fn restate(&mut self) {
        let all = self.entries.iter().map(|entry| &entry.conditions);
        let touches = all.filter(|own| own.iter().any(|one| one.contact().is_some()));
        self.search.stated = touches.cloned().collect();
    }

    fn reweigh_last(&mut self) {
        let Some(mut last) = self.entries.pop() else { return };
        if last.chance < 1.0 || last.odds.len() > 1 {
            self.retune(&mut last, &self.slot(self.entries.len()));
        }
        self.entries.push(last);
    }

    /// Takes out each rule in turn, and puts back the best that can be made of it, if that earns its place.
    fn revise(&mut self) {
        for at in (0..self.entries.len()).rev() {
            let (is_last, mut entry) = (at + 1 == self.entries.len(), self.entries.remove(at));
            let slot = self.slot(at);
            entry.chance = if is_last { entry.chance } else { entry.chance.min(0.9) };
            self.retune(&mut entry, &slot);
            if !is_last && self.rank == 0 {
                let (_, conditions) =
                    self.search.polish(&self.stakes(&slot, &entry.odds), entry.conditions.clone());
                let other = (conditions != entry.conditions && !conditions.is_empty())
                    .then(|| self.entry(conditions, entry.odds.clone(), &slot));
                entry = other
                    .filter(|other| self.worth(other, &slot) > self.worth(&entry, &slot))
                    .unwrap_or(entry);
            }
            self.widen(&mut entry, &slot);
            if is_last || self.earns(&entry, &slot) {
                self.entries.insert(at, entry);
            }
            self.restate();
        }
    }

    /// The list at each length from none up, each with what its weakest rule is worth. A list that
    /// loses a rule has the chances of the others fitted anew.
    pub fn ladder(mut self) -> Ladder {
        let mut ladder = Vec::new();
        loop {
            let rules = self.rules();
            let Some(&(worth, weakest, _)) = rules.iter().min_by(|a, b| a.0.total_cmp(&b.0)) else {
                break;
            };
            ladder.insert(0, (worth, rules.into_iter().map(|(.., rule)| rule).collect()));
            self.entries.remove(weakest);
        }
        ladder
    }

    /// The rules with their chances fitted to all the rows, each with its worth and its entry's place.
    fn rules(&mut self) -> Vec<(f32, usize, Rule)> {
        let (aspect, mut rules) = (self.question.aspect, Vec::new());
        for at in 0..self.entries.len() {
            let mut entry = self.entries.remove(at);
            let (slot, cover) = (self.slot(at), entry.cover.clone());
            self.tune(&mut entry, &slot, &cover);
            let gain: f32 = self.gains(&entry, &slot).iter().sum();
            entry.odds.sort_by(|a, b| b.1.total_cmp(&a.1));
            entry.odds.retain(|(_, share)| *share >= 0.5 / ODDS_IN_ALL);
            let weight = |share: f32| {
                if entry.odds.len() == 1 {
                    1
                } else {
                    ((share * ODDS_IN_ALL).round() as i32).max(1)
                }
            };
            let averaged = |candidate: usize| {
                let Candidate { amount, fits } = &self.candidates[candidate];
                let credit =
                    |row: usize| self.weight(row) * slot.open[row] * f32::from(fits[row] > 0.5);
                self.question.averaged(
                    *amount,
                    cover.iter().map(|row| (*row as usize, credit(*row as usize))),
                )
            };
            let odds =
                entry.odds.iter().map(|(candidate, share)| (weight(*share), averaged(*candidate)));
            let rule = Rule {
                chance: rounded(entry.chance),
                odds: odds.collect(),
                ..Rule::new(search::tidy(&entry.conditions), aspect, Amount::NO)
            };
            let keeps_odds = entry.conditions.is_empty()
                && !matches!(aspect, Aspect::Jump(_) | Aspect::Remove(_));
            // Where things overlap the tracker is at times a little off, and no game should copy that.
            let is_slip = aspect.is_motion()
                && entry.chance < RAREST_SLIP
                && (rule.contact().is_some() && !self.question.sample.is_player
                    || matches!(aspect, Aspect::Jump(_)));
            let least = if aspect.is_motion() {
                self.length(&entry) * 2.0
            } else {
                2.0 * self.search.price
            };
            if gain > if keeps_odds { least } else { 2.0 * self.search.price }
                && !is_slip
                && (keeps_odds || !entry.conditions.is_empty())
            {
                let weight = if keeps_odds {
                    LAST_WEIGHT
                } else if rule.contact().is_some() {
                    TOUCH_WEIGHT
                } else {
                    1.0
                };
                rules.push((weight * gain, at, rule));
            }
            self.entries.insert(at, entry);
        }
        rules
    }
}

/// A chance to two digits.
pub(super) fn rounded(chance: f32) -> i32 {
    let exact = ((chance * CERTAIN as f32).round() as i32).clamp(1, CERTAIN);
    let step = 10i32.pow(exact.ilog10().saturating_sub(1));
    (exact + step / 2) / step * step
}
