//! A canvas as a PDF of one page, with its font embedded as publishers ask.

use std::collections::BTreeMap;

use miniz_oxide::deflate::compress_to_vec_zlib;
use pdf_writer::types::{
    CidFontType, FontFlags, LineCapStyle, LineJoinStyle, SystemInfo, UnicodeCmap,
};
use pdf_writer::{Content, Filter, Finish, Name, Pdf, Rect, Ref, Str};
use subsetter::GlyphRemapper;
use ttf_parser::Face;

use super::canvas::{Anchor, Canvas, FONT, Point, Shape, WASH};
use crate::error::Error;

/// Points to a pixel. A figure of one plot is then three and a half inches wide.
const SCALE: f32 = 0.5;
/// The font's em, as a share of a text's size.
const EM: f64 = 0.89;
const FONT_NAME: Name = Name(b"PLOTSS+Ubuntu-Light");
const IDENTITY: SystemInfo =
    SystemInfo { registry: Str(b"Adobe"), ordering: Str(b"Identity"), supplement: 0 };

/// The glyphs that a page uses.
struct Glyphs<'a> {
    face: Face<'a>,
    numbers: GlyphRemapper,
    /// By number: the letter, and its width in ems.
    used: BTreeMap<u16, (char, f64)>,
}

impl Glyphs<'_> {
    /// The codes of a text, and its width in ems.
    fn encode(&mut self, text: &str) -> (Vec<u8>, f64) {
        let (mut codes, mut total) = (Vec::new(), 0.0);
        for letter in text.chars() {
            let glyph = self.face.glyph_index(letter).unwrap_or_default();
            let advance = self.face.glyph_hor_advance(glyph).unwrap_or(0);
            let width = f64::from(advance) / f64::from(self.face.units_per_em());
            let number = self.numbers.remap(glyph.0);
            self.used.insert(number, (letter, width));
            codes.extend(number.to_be_bytes());
            total += width;
        }
        (codes, total)
    }

    /// Writes the font as the object `font`, and its parts as the four after that.
    fn embed(&self, pdf: &mut Pdf, font: Ref) -> Result<(), Error> {
        let [inner, descriptor, file, letters] = [1, 2, 3, 4].map(|at| Ref::new(font.get() + at));
        pdf.type0_font(font)
            .base_font(FONT_NAME)
            .encoding_predefined(Name(b"Identity-H"))
            .descendant_font(inner)
            .to_unicode(letters);
        let mut inner = pdf.cid_font(inner);
        inner.subtype(CidFontType::Type2).base_font(FONT_NAME).system_info(IDENTITY);
        inner.font_descriptor(descriptor).cid_to_gid_map_predefined(Name(b"Identity"));
        let (mut widths, mut map) = (inner.widths(), UnicodeCmap::new(Name(b"Letters"), IDENTITY));
        for (&number, &(letter, width)) in &self.used {
            widths.consecutive(number, [1000.0 * width as f32]);
            map.pair(number, letter);
        }
        widths.finish();
        inner.finish();
        pdf.cmap(letters, &map.finish());
        let size = |units: i16| 1000.0 * f32::from(units) / f32::from(self.face.units_per_em());
        let all = self.face.global_bounding_box();
        pdf.font_descriptor(descriptor)
            .name(FONT_NAME)
            .flags(FontFlags::SYMBOLIC)
            .bbox(Rect::new(size(all.x_min), size(all.y_min), size(all.x_max), size(all.y_max)))
            .italic_angle(0.0)
            .ascent(size(self.face.ascender()))
            .descent(size(self.face.descender()))
            .cap_height(size(self.face.capital_height().unwrap_or(self.face.ascender())))
            .stem_v(60.0)
            .font_file2(file);
        let subset = subsetter::subset(FONT, 0, &self.numbers).map_err(Error::drawing)?;
        pdf.stream(file, &compress_to_vec_zlib(&subset, 6)).filter(Filter::FlateDecode);
        Ok(())
    }
}

fn trace<'a>(content: &'a mut Content, points: &[Point]) -> &'a mut Content {
    for (at, point) in points.iter().enumerate() {
        let [x, y] = point.map(|along| (along * 100.0).round() as f32 / 100.0);
        if at == 0 {
            content.move_to(x, y)
        } else {
            content.line_to(x, y)
        };
    }
    content
}

fn paint(content: &mut Content, shape: &Shape, glyphs: &mut Glyphs) {
    match *shape {
        Shape::Path { ref points, width } => {
            trace(content.set_line_width(width as f32), points).stroke()
        }
        Shape::Polygon(ref points) => trace(content, points).fill_nonzero(),
        Shape::Wash(ref points) => {
            content.save_state().set_parameters(Name(b"Wash"));
            trace(content, points).fill_nonzero().restore_state()
        }
        Shape::Block([a, b]) => trace(content, &[a, [a[0], b[1]], b, [b[0], a[1]]]).fill_nonzero(),
        // A line of no length has round ends.
        Shape::Dot { centre, radius } => {
            trace(content.set_line_width(2.0 * radius as f32), &[centre; 2]).stroke()
        }
        Shape::Text { ref text, at: [x, y], size, anchor } => {
            let ((codes, width), em) = (glyphs.encode(text), EM * size);
            let (width, drop) = (width * em, 0.33 * em);
            let matrix = match anchor {
                Anchor::Left => [em, 0.0, 0.0, -em, x, y + drop],
                Anchor::Centre => [em, 0.0, 0.0, -em, x - width / 2.0, y + drop],
                Anchor::Right => [em, 0.0, 0.0, -em, x - width, y + drop],
                Anchor::Upright => [0.0, -em, -em, 0.0, x + drop, y + width / 2.0],
            };
            content.begin_text().set_font(Name(b"Font"), 1.0);
            content.set_text_matrix(matrix.map(|part| part as f32)).show(Str(&codes)).end_text()
        }
    };
}

pub fn write(canvas: &Canvas, size: [u32; 2]) -> Result<Vec<u8>, Error> {
    let face = Face::parse(FONT, 0).map_err(Error::drawing)?;
    let mut glyphs = Glyphs { face, numbers: GlyphRemapper::new(), used: BTreeMap::new() };
    let ([width, height], mut content) = (size.map(|side| side as f32 * SCALE), Content::new());
    content.transform([SCALE, 0.0, 0.0, -SCALE, 0.0, height]);
    content.set_line_cap(LineCapStyle::RoundCap).set_line_join(LineJoinStyle::RoundJoin);
    for run in canvas.shapes.chunk_by(|a, b| a.1 == b.1) {
        let [red, green, blue] = run[0].1.map(|level| f32::from(level) / 255.0);
        content.set_fill_rgb(red, green, blue).set_stroke_rgb(red, green, blue);
        run.iter().for_each(|(shape, _)| paint(&mut content, shape, &mut glyphs));
    }

    let [catalog, pages, page, stream, wash, font] = [1, 2, 3, 4, 5, 6].map(Ref::new);
    let mut pdf = Pdf::new();
    // The newest that pdfTeX includes without a warning.
    pdf.set_version(1, 5);
    pdf.catalog(catalog).pages(pages);
    pdf.pages(pages).kids([page]).count(1);
    let mut page = pdf.page(page);
    page.parent(pages).media_box(Rect::new(0.0, 0.0, width, height)).contents(stream);
    let mut resources = page.resources();
    resources.fonts().pair(Name(b"Font"), font);
    resources.ext_g_states().pair(Name(b"Wash"), wash);
    resources.finish();
    page.finish();
    pdf.ext_graphics(wash).non_stroking_alpha(WASH as f32);
    pdf.stream(stream, &compress_to_vec_zlib(&content.finish(), 6)).filter(Filter::FlateDecode);
    glyphs.embed(&mut pdf, font)?;
    Ok(pdf.finish())
}
