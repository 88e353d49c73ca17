//! Words for a participant to read, in Latin, Greek or Cyrillic letters.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use ab_glyph::{Font, FontRef, ScaleFont};
use anyhow::{Result, ensure};
use onlooker_play::draw::overlay::{Canvas, TEXT};
use onlooker_scene::Rect;

const SIZE: f32 = 18.0;
pub const LINE_HEIGHT: u32 = 24;

/// Every letter is as wide as the others.
static FONT: LazyLock<FontRef> = LazyLock::new(|| {
    FontRef::try_from_slice(epaint_default_fonts::HACK_REGULAR).expect("the bundled font is whole")
});

fn advance() -> f32 {
    FONT.as_scaled(SIZE).h_advance(FONT.glyph_id('m')).round()
}

/// Refuses text with letters that cannot be shown.
pub fn check(text: &str) -> Result<()> {
    let is_missing = |&letter: &char| !letter.is_whitespace() && FONT.glyph_id(letter).0 == 0;
    let missing = BTreeSet::from_iter(text.chars().filter(is_missing));
    let named =
        Vec::from_iter(missing.iter().take(30).map(|letter| format!("{letter:?}"))).join(" ");
    ensure!(
        missing.is_empty(),
        "the window cannot show {named}; keep to Latin, Greek and Cyrillic letters, or give the instructions on paper"
    );
    Ok(())
}

/// Lines that fit in `width` pixels.
pub fn wrap(text: &str, width: u32) -> Vec<String> {
    let text = text.replace(|letter: char| letter.is_whitespace() && letter != '\n', " ");
    let letters = ((width as f32 / advance()) as usize).max(1);
    textwrap::wrap(&text, letters).into_iter().map(String::from).collect()
}

/// Writes a line on black, from its top left corner.
pub fn write(canvas: &mut Canvas, line: &str, [left, top]: [u32; 2]) {
    let (mut x, baseline) = (left as f32, top as f32 + FONT.as_scaled(SIZE).ascent().round());
    for letter in line.chars() {
        // An accent that is stored apart stands over the letter before.
        let is_accent = ('\u{300}'..='\u{36f}').contains(&letter);
        x -= if is_accent { advance() } else { 0.0 };
        let glyph = FONT.glyph_id(letter).with_scale_and_position(SIZE, (x, baseline));
        x += advance();
        let Some(outline) = FONT.outline_glyph(glyph) else { continue };
        let corner = outline.px_bounds().min;
        outline.draw(|column, row, cover| {
            let pixel =
                Rect::new(corner.x as i32 + column as i32, corner.y as i32 + row as i32, 1, 1);
            if cover > 0.05 {
                canvas.fill(pixel, TEXT.map(|level| (f32::from(level) * cover) as u8));
            }
        });
    }
}
