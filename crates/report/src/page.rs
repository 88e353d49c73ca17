use std::fmt::Write;

use serde::{Deserialize, Serialize};

use crate::error::Error;
use crate::html::{GENERATOR_TAG, encode, escape_html};
use crate::plot::Figure;
use crate::table::Table;

/// One HTML file that needs no other file and no network. All text is escaped.
#[derive(Debug, Clone)]
pub struct Page {
    title: String,
    sections: Vec<Section>,
}

impl Page {
    pub fn new(title: impl Into<String>, sections: Vec<Section>) -> Self {
        Self { title: title.into(), sections }
    }

    pub fn to_html(&self) -> String {
        let title = escape_html(&self.title);
        let (mut contents, mut body) = (String::new(), String::new());
        for (at, section) in self.sections.iter().enumerate() {
            let heading = escape_html(&section.title);
            let _ = writeln!(contents, "<a href=\"#section-{at}\">{heading}</a>");
            let _ = writeln!(body, "<section id=\"section-{at}\">\n<h2>{heading}</h2>");
            section.blocks.iter().for_each(|block| body.push_str(&block.to_html()));
            body.push_str("</section>\n");
        }
        format!(
            "<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
             {GENERATOR_TAG}\n\
             <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
             <title>{title}</title>\n<style>\n{}</style>\n</head>\n<body>\n\
             <nav>\n<h1>{title}</h1>\n{contents}</nav>\n<main>\n{body}</main>\n</body>\n</html>\n",
            include_str!("page.css")
        )
    }
}

/// A titled part of a page, with an entry in its contents.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Section {
    title: String,
    blocks: Vec<Block>,
}

impl Section {
    pub fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), blocks: Vec::new() }
    }

    pub fn heading(&mut self, text: impl Into<String>) -> &mut Self {
        self.add(Block::Heading(text.into()))
    }

    /// A paragraph.
    pub fn text(&mut self, text: impl Into<String>) -> &mut Self {
        self.add(Block::Text(text.into()))
    }

    /// Lines in a fixed-width font, such as a command or a model's rules.
    pub fn code(&mut self, text: impl Into<String>) -> &mut Self {
        self.add(Block::Code(text.into()))
    }

    pub fn table(&mut self, caption: impl Into<String>, table: &Table) -> &mut Self {
        self.add(Block::Table { caption: caption.into(), table: table.clone() })
    }

    pub fn figure(
        &mut self,
        caption: impl Into<String>,
        figure: &Figure,
    ) -> Result<&mut Self, Error> {
        Ok(self.picture(caption, figure.to_svg()?.as_bytes()))
    }

    /// The bytes of a PNG, GIF or SVG file.
    pub fn picture(&mut self, caption: impl Into<String>, file: &[u8]) -> &mut Self {
        let (format, base64) = encode(file);
        self.add(Block::Picture { caption: caption.into(), format: format.to_owned(), base64 })
    }

    /// Another section's content, folded away under its title until it is clicked.
    pub fn folded(&mut self, details: Section) -> &mut Self {
        self.add(Block::Folded(details))
    }

    /// Another section's content, without its title.
    pub fn append(&mut self, other: Section) -> &mut Self {
        self.blocks.extend(other.blocks);
        self
    }

    fn add(&mut self, block: Block) -> &mut Self {
        self.blocks.push(block);
        self
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Block {
    Heading(String),
    Text(String),
    Code(String),
    Table { caption: String, table: Table },
    Picture { caption: String, format: String, base64: String },
    Folded(Section),
}

impl Block {
    fn to_html(&self) -> String {
        match self {
            Self::Heading(text) => format!("<h3>{}</h3>\n", escape_html(text)),
            Self::Text(text) => format!("<p>{}</p>\n", escape_html(text)),
            Self::Code(text) => format!("<pre>{}</pre>\n", escape_html(text)),
            Self::Table { caption, table } => format!(
                "<figure><figcaption>{}</figcaption>\n{}</figure>\n",
                escape_html(caption),
                table.to_html()
            ),
            Self::Picture { caption, format, base64 } => format!(
                "<figure><img alt=\"{caption}\" src=\"data:image/{};base64,{}\">\n\
                 <figcaption>{caption}</figcaption></figure>\n",
                escape_html(format),
                escape_html(base64),
                caption = escape_html(caption),
            ),
            Self::Folded(section) => format!(
                "<details><summary>{}</summary>\n{}</details>\n",
                escape_html(&section.title),
                section.blocks.iter().map(Self::to_html).collect::<String>()
            ),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_text_becomes_markup() {
        let text = "<script>\"&";
        let mut section = Section::new(text);
        section.heading(text).text(text).code(text).table(text, &Table::new([text]));
        section.picture(text, b"GIF89a").folded(Section::new(text));
        let html = Page::new(text, vec![section]).to_html();
        assert!(!html.contains("<script"));
        assert_eq!(html.matches("&lt;script&gt;&quot;&amp;").count(), 12);
    }
}
