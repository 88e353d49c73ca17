//! The sprite sheet: each kind that was learned, with the name and code that a profile can use.

use anyhow::Result;
use onlooker_scene::{Frame, Rect};

use super::{Canvas, FAINT, LETTER, TEXT};
use crate::sources::tracker::Art;

const WIDTH: i32 = 900;
const LABEL_WIDTH: i32 = 200;
const MARGIN: i32 = 8;
/// The size of a pixel, which on the console is wider than it is high.
const PIXEL: [i32; 2] = [4, 2];
/// A model file may claim any size for a sprite.
const TALLEST: i32 = 64;

/// A PNG with one row for each kind, and as many of its sprites as fit, the commonest first.
pub fn sprite_sheet(art: &Art) -> Result<Vec<u8>> {
    let kinds: Vec<_> =
        art.kinds().into_iter().enumerate().filter(|&(at, _)| art.symbols(at) > 0).collect();
    let row_height = |kind: usize| {
        let tallest = (0..art.symbols(kind)).map(|symbol| art.size(kind, symbol)[1]).max();
        (tallest.unwrap_or(0).min(TALLEST) * PIXEL[1] + MARGIN).max(2 * LETTER[1]) + MARGIN
    };
    let heading = LETTER[1] + 2 * MARGIN;
    let height = heading + kinds.iter().map(|&(kind, _)| row_height(kind)).sum::<i32>();
    let mut canvas = Canvas::new(&Frame::default(), None, [WIDTH as u32, height as u32], 0);
    let advice =
        "To name a kind, run `track` with --name OLD=NEW. A profile keeps the name by this code.";
    canvas.text(advice, [MARGIN, MARGIN], FAINT);
    let mut top = heading;
    for (at, kind) in kinds {
        canvas.text(&kind.name.chars().take(26).collect::<String>(), [MARGIN, top], TEXT);
        let code = art.code(at).unwrap_or_default();
        canvas.text(&format!("\"{code}\""), [MARGIN, top + LETTER[1]], FAINT);
        draw_sprites(&mut canvas, art, at, top);
        top += row_height(at);
    }
    png_of(&canvas)
}

/// A PNG of the commonest sprite of each of some kinds, side by side.
pub fn sprite_picture(art: &Art, kinds: &[usize]) -> Result<Vec<u8>> {
    let size =
        |kind: &usize| [0, 1].map(|axis| art.size(*kind, 0)[axis].min(TALLEST) * PIXEL[axis]);
    let width = kinds.iter().map(|kind| size(kind)[0] + MARGIN).sum::<i32>() + MARGIN;
    let height = kinds.iter().map(|kind| size(kind)[1]).max().unwrap_or(0) + 2 * MARGIN;
    let mut canvas = Canvas::new(&Frame::default(), None, [width as u32, height as u32], 0);
    canvas.fill(Rect::new(0, 0, width, height), art.ground());
    let mut left = MARGIN;
    for kind in kinds {
        draw_sprite(&mut canvas, art, *kind, 0, [left, MARGIN]);
        left += size(kind)[0] + MARGIN;
    }
    png_of(&canvas)
}

fn draw_sprite(canvas: &mut Canvas, art: &Art, kind: usize, symbol: u32, [left, top]: [i32; 2]) {
    for (x, y, colour) in art.pixels(kind, symbol).filter(|pixel| pixel.1 < TALLEST) {
        canvas.fill(Rect::new(left + x * PIXEL[0], top + y * PIXEL[1], PIXEL[0], PIXEL[1]), colour);
    }
}

fn png_of(canvas: &Canvas) -> Result<Vec<u8>> {
    let mut png = std::io::Cursor::new(Vec::new());
    canvas.image().write_to(&mut png, image::ImageFormat::Png)?;
    Ok(png.into_inner())
}

fn draw_sprites(canvas: &mut Canvas, art: &Art, kind: usize, top: i32) {
    let mut left = LABEL_WIDTH;
    for symbol in 0..art.symbols(kind) {
        let [width, height] = art.size(kind, symbol);
        let area =
            Rect::new(left, top + MARGIN / 2, width * PIXEL[0], height.min(TALLEST) * PIXEL[1]);
        if area.right() + MARGIN > WIDTH {
            break;
        }
        canvas.fill(area.grown(MARGIN / 2), art.ground());
        canvas.outline(area.grown(MARGIN / 2), [70; 3]);
        draw_sprite(canvas, art, kind, symbol, [area.left, area.top]);
        left = area.right() + 2 * MARGIN;
    }
}
