//! A PLY file's header.

use crate::import::{Result, cause, require, text};

#[derive(Clone, Copy, PartialEq)]
pub enum Encoding {
    Text,
    Binary { big_endian: bool },
}

#[derive(Clone, Copy, PartialEq)]
pub enum Scalar {
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    F32,
    F64,
}

impl Scalar {
    fn named(name: &str) -> Result<Self> {
        Ok(match name {
            "char" | "int8" => Self::I8,
            "uchar" | "uint8" => Self::U8,
            "short" | "int16" => Self::I16,
            "ushort" | "uint16" => Self::U16,
            "int" | "int32" => Self::I32,
            "uint" | "uint32" => Self::U32,
            "float" | "float32" => Self::F32,
            "double" | "float64" => Self::F64,
            _ => return Err(cause!("there is no type {:?}", text::excerpt(name))),
        })
    }

    pub fn bytes(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::F64 => 8,
        }
    }
}

pub struct Property {
    pub name: String,
    /// The type of a list's length.
    pub length: Option<Scalar>,
    pub value: Scalar,
}

/// A table: the vertices, say.
pub struct Element {
    pub name: String,
    pub count: usize,
    pub properties: Vec<Property>,
}

impl Element {
    /// The column of the single value with one of the names.
    pub fn scalar(&self, names: &[&str]) -> Option<usize> {
        self.properties.iter().position(|it| it.length.is_none() && names.contains(&&*it.name))
    }

    /// The column of the list with one of the names.
    pub fn list(&self, names: &[&str]) -> Option<usize> {
        self.properties.iter().position(|it| it.length.is_some() && names.contains(&&*it.name))
    }
}

/// Names are in lower case, but for the textures'.
#[derive(Default)]
pub struct Header {
    pub encoding: Option<Encoding>,
    pub elements: Vec<Element>,
    pub textures: Vec<String>,
}

impl Header {
    /// Also returns the bytes after it.
    pub fn parse(bytes: &[u8]) -> Result<(Self, &[u8])> {
        let opening = text::opening(bytes);
        let magic = text::Lines(&opening).next().unwrap_or_default();
        require!(magic.eq_ignore_ascii_case("ply"), "it is not PLY: its first line is not `ply`");
        // Binary data may begin with a line feed, so the last line ends as the first does.
        let line_end = if bytes[text::line_length(bytes)..].starts_with(b"\r\n") { 2 } else { 1 };
        let (mut header, mut rest) = (Self::default(), bytes);
        while !rest.is_empty() {
            let (line, after) = rest.split_at(text::line_length(rest));
            rest = after
                .get(if after.starts_with(b"\r\n") { line_end } else { 1 }..)
                .unwrap_or_default();
            let line = text::decode(line);
            let line = line.trim_ascii();
            if line.eq_ignore_ascii_case("end_header") {
                return Ok((header, rest));
            }
            if !rest.is_empty() {
                header.add(line).map_err(|cause| cause!("{:?}: {cause}", text::excerpt(line)))?;
            }
        }
        Err(cause!("it is truncated: its header has no `end_header`"))
    }

    fn add(&mut self, line: &str) -> Result<()> {
        let lower = line.to_ascii_lowercase();
        let words: Vec<_> = lower.split_ascii_whitespace().collect();
        let mut add_property = |length: Option<&str>, value, name: &str| {
            let element = self.elements.last_mut().ok_or_else(|| cause!("it is in no element"))?;
            let (length, value) = (length.map(Scalar::named).transpose()?, Scalar::named(value)?);
            element.properties.push(Property { name: name.into(), length, value });
            Ok(())
        };
        match words[..] {
            ["property", "list", length, value, name] => {
                return add_property(Some(length), value, name);
            }
            ["property", value, name] => return add_property(None, value, name),
            ["element", name, count] => {
                let count = text::number(count)?;
                self.elements.push(Element { name: name.into(), count, properties: Vec::new() });
            }
            ["format", "ascii", ..] => self.encoding = Some(Encoding::Text),
            ["format", order @ ("binary_little_endian" | "binary_big_endian"), ..] => {
                self.encoding = Some(Encoding::Binary { big_endian: order.contains("big") });
            }
            ["comment", "texturefile", _, ..] => {
                self.textures.push(text::keyword(text::keyword(line).1).1.into());
            }
            // Old versions of Blender leave the keyword off their comment.
            [] | ["ply"] | ["comment" | "obj_info" | "created", ..] => {}
            _ => return Err(cause!("it is not a line of a PLY header")),
        }
        Ok(())
    }
}
