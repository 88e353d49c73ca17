//! Undoing frame pooling: the colours that the maximum or the mean of two frames makes.

use onlooker_scene::Rgb;

use crate::sprite::AppearanceModel;

/// A colour is ground if it fills one part in so many of the background.
const GROUND_PARTS: usize = 16;

/// Each colour that is only another over the ground, with that other.
pub fn fit(model: &AppearanceModel) -> Vec<[u8; 2]> {
    let Some(background) = &model.background else { return Vec::new() };
    let mut areas = [0; 256];
    background.cells.iter().for_each(|&colour| areas[usize::from(colour)] += 1);
    let colours = || (0..=u8::MAX).zip(model.palette().iter().copied());
    let is_ground =
        |number: u8| GROUND_PARTS * areas[usize::from(number)] >= background.cells.len();
    let grounds: Vec<_> = colours().filter(|(number, _)| is_ground(*number)).collect();
    let is_grey = |[red, green, blue]: Rgb| red == green && green == blue;
    let makes = |blend: Rgb, own: Rgb, ground: Rgb| {
        let pooled = (0..3).all(|at| blend[at] == own[at].max(ground[at]));
        let mean = (0..3).all(|at| {
            (2 * i32::from(blend[at]) - i32::from(own[at]) - i32::from(ground[at])).abs() <= 1
        });
        // One grey is halfway between two others by chance.
        (pooled || mean) && blend != own && own != ground && !is_grey(blend)
    };
    let source = |(number, blend): (u8, Rgb)| {
        let own = colours().find(|own| {
            grounds.iter().any(|ground| {
                areas[usize::from(ground.0)] > areas[usize::from(own.0)]
                    && makes(blend, own.1, ground.1)
            })
        })?;
        (!is_ground(number)).then_some([number, own.0])
    };
    let blends: Vec<_> = colours().filter_map(source).collect();
    // One shade may lie halfway between two others by chance, but hardly ever do two.
    let is_mean = |&[blend, own]: &[u8; 2]| {
        let [blend, own] = [blend, own].map(|number| model.palette()[usize::from(number)]);
        (0..3).all(|at| blend[at] != own[at])
    };
    if blends.len() == 1 && is_mean(&blends[0]) { Vec::new() } else { blends }
}
