//! What the XML formats share: walking elements within the depth limit, and expanding no entity that a file defines.

use std::borrow::Cow;
use std::path::Path;

use encoding_rs::Encoding;
use quick_xml::XmlVersion;
use quick_xml::events::attributes::Attribute;
use quick_xml::events::{BytesStart, Event};

use super::{OPENING_BYTES, cooja, gexf, graphml, jbotsim, too_deep, unsupported};
use crate::Builder;
use crate::error::{Error, Result};
use crate::limits::MAX_DEPTH;

const EXPECTED: &str = "expected <graphml>, <gexf>, <jbotsim> or Cooja's <simconf>";

/// The encoding that an XML declaration names. One that can be read as ASCII is not in UTF-16, whatever it says.
pub(crate) fn declared_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    let opening = String::from_utf8_lossy(&bytes[..bytes.len().min(OPENING_BYTES)]);
    let Ok(Event::Decl(declaration)) =
        quick_xml::Reader::from_str(opening.trim_start()).read_event()
    else {
        return None;
    };
    Some(Encoding::for_label(declaration.encoding()?.ok()?.as_bytes())?.output_encoding())
}

/// Reads whichever format the root element names, and returns its name.
pub(crate) fn read(text: &str, path: &Path, builder: &mut Builder) -> Result<&'static str> {
    let reader = quick_xml::Reader::from_str(text);
    let mut document = Document { text, reader, depth: 0, offset: 0, in_empty_element: false };
    let mut read = || match document.child()?.as_ref().map(Element::name) {
        Some("graphml") => graphml::read(&mut document, builder).map(|()| "GraphML"),
        Some("simconf" | "simulation") => cooja::read(&mut document, path, builder),
        Some("gexf") => gexf::read(&mut document, builder).map(|()| "GEXF"),
        Some("jbotsim") => jbotsim::read_xml(&mut document, builder),
        Some(root) => Err(unsupported(
            &format!("XML with the root <{}>", &root[..root.floor_char_boundary(40)]),
            EXPECTED,
        )),
        None => Err(Error::new(EXPECTED)),
    };
    read().map_err(|error| error.at(text, document.offset))
}

pub(crate) struct Document<'a> {
    pub(crate) text: &'a str,
    reader: quick_xml::Reader<&'a [u8]>,
    /// How many elements are open.
    pub(crate) depth: usize,
    /// Where the last tag or text starts.
    pub(crate) offset: usize,
    in_empty_element: bool,
}

pub(crate) struct Element<'a>(BytesStart<'a>);

impl<'a> Document<'a> {
    /// Opens the next child of the current element, or closes that element and returns `None`.
    #[inline]
    pub(crate) fn child(&mut self) -> Result<Option<Element<'a>>> {
        self.child_after_text(None)
    }

    /// As [`Self::child`], adding the text on the way to `content`.
    pub(crate) fn child_after_text(
        &mut self,
        mut content: Option<&mut Cow<'a, str>>,
    ) -> Result<Option<Element<'a>>> {
        if std::mem::take(&mut self.in_empty_element) {
            self.depth -= 1;
            return Ok(None);
        }
        loop {
            self.offset = self.reader.buffer_position() as usize;
            let event = self.reader.read_event().map_err(malformed)?;
            self.in_empty_element = matches!(event, Event::Empty(_));
            let piece = match event {
                Event::Start(_) | Event::Empty(_) if self.depth == MAX_DEPTH => {
                    return Err(too_deep());
                }
                Event::Start(tag) | Event::Empty(tag) => {
                    self.depth += 1;
                    return Ok(Some(Element(tag)));
                }
                Event::End(_) => {
                    self.depth -= 1;
                    return Ok(None);
                }
                Event::Eof if self.depth == 0 => return Ok(None),
                Event::Eof => {
                    return Err(Error::new("expected a closing tag before the end of the file"));
                }
                Event::DocType(definition) if definition.contains("<!ENTITY") => {
                    return Err(Error::new(
                        "the file defines XML entities, which are never expanded; write them out",
                    ));
                }
                Event::Text(text) => text.into_inner(),
                Event::CData(text) => text.into_inner(),
                Event::GeneralRef(name) if content.is_some() => {
                    quick_xml::escape::unescape(&format!("&{};", &*name))
                        .map_err(malformed)?
                        .into_owned()
                        .into()
                }
                _ => continue,
            };
            if let Some(content) = &mut content {
                **content += piece;
            }
        }
    }

    /// Opens the next element at any level inside the one opened at `depth`, or closes that one and returns `None`.
    pub(crate) fn descendant(&mut self, depth: usize) -> Result<Option<Element<'a>>> {
        while self.depth >= depth {
            if let Some(element) = self.child()? {
                return Ok(Some(element));
            }
        }
        Ok(None)
    }

    /// Closes the current element, ignoring what is left of it.
    pub(crate) fn skip(&mut self) -> Result<()> {
        let depth = self.depth;
        while self.descendant(depth)?.is_some() {}
        Ok(())
    }

    /// Closes the current element, and returns its own text without its children's.
    pub(crate) fn content(&mut self) -> Result<Cow<'a, str>> {
        let mut content = Cow::default();
        while self.child_after_text(Some(&mut content))?.is_some() {
            self.skip()?;
        }
        Ok(content)
    }
}

impl Element<'_> {
    /// Without its namespace prefix.
    pub(crate) fn name(&self) -> &str {
        self.0.local_name().into_inner()
    }

    /// The values of the attributes with these names.
    #[inline]
    pub(crate) fn attributes<const N: usize>(
        &self,
        names: [&str; N],
    ) -> Result<[Option<Cow<'_, str>>; N]> {
        let mut found = [const { None }; N];
        self.find_attributes(&names, &mut found).map(|()| found)
    }

    fn find_attributes<'s>(
        &'s self,
        names: &[&str],
        found: &mut [Option<Cow<'s, str>>],
    ) -> Result<()> {
        for attribute in self.0.attributes().with_checks(false) {
            let attribute: Attribute = attribute.map_err(malformed)?;
            if let Some(index) = names.iter().position(|&name| name == attribute.key.0) {
                found[index] =
                    Some(attribute.normalized_value(XmlVersion::Implicit1_0).map_err(malformed)?);
            }
        }
        Ok(())
    }
}

fn malformed(error: impl std::fmt::Display) -> Error {
    Error::new(format!("expected well-formed XML: {error}"))
}
