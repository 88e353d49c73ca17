use onlooker_scene::situation::Situations;
use onlooker_scene::{Case, Forecast, Model, Rect, Step, Tracks};

/// What a model expected of one object in one frame.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Expectation {
    pub frame: usize,
    /// Where it expected the object, or else where the object last showed or next did.
    pub bounds: Rect,
    pub right: bool,
    /// The step that it expected.
    pub step: Step,
}

impl Expectation {
    /// All that a model expects of some tracks under the held-out protocol, in order of frame.
    pub fn all(model: &dyn Model, tracks: &Tracks) -> Vec<Self> {
        let play = Situations::causal(tracks);
        let expectation = |(case, step): (Case, Step)| {
            let right = step == case.outcome(&play);
            let bounds = match case.id {
                Some(id) => tracks.scenes[case.frame - 1].with_id(id)?.bounds,
                None => match tracks.scenes[case.frame].of_kind(case.kind) {
                    Some(appeared) => appeared.bounds,
                    None if right => return None,
                    None => tracks.scenery.bounds().grown(-4),
                },
            };
            let [dx, dy] = if let Step::Move(shift) = step { shift } else { [0, 0] };
            let bounds = Rect { left: bounds.left + dx, top: bounds.top + dy, ..bounds };
            Some(Self { frame: case.frame, bounds, right, step })
        };
        let steps = Forecast::of(model, tracks).into_iter().flat_map(|forecast| forecast.steps);
        let mut all: Vec<Self> = steps.filter_map(expectation).collect();
        all.sort_by_key(|expected| expected.frame);
        all
    }

    pub(super) fn words(&self) -> String {
        match self.step {
            Step::Move([dx, dy]) => format!("expected {dx:+},{dy:+}"),
            Step::Show(symbol) => format!("expected symbol {symbol}"),
            _ => "expected hidden".into(),
        }
    }
}
