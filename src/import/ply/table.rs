//! Reads the rows of a PLY file's elements, whichever way they are encoded.

use std::ops::Range;

use rayon::prelude::*;

use super::header::{Element, Scalar};
use crate::import::text::{self, Lines};
use crate::import::threads::try_map;
use crate::import::{Cause, Result, cause, require};

const ROWS_A_BLOCK: usize = 1 << 15;

/// What is left of a file's body.
#[derive(Clone)]
pub enum Body<'a> {
    /// A row a line.
    Text(Lines<'a>),
    Binary(Bytes<'a>),
}

impl Body<'_> {
    pub fn is_spent(&self) -> bool {
        match self {
            Self::Text(lines) => lines.clone().next().is_none(),
            Self::Binary(bytes) => bytes.rest.trim_ascii().is_empty(),
        }
    }

    fn skip(&mut self, element: &Element) -> Result<()> {
        let bytes = match self {
            Self::Text(lines) => return lines.next().map(drop).ok_or_else(truncated),
            Self::Binary(bytes) => bytes,
        };
        for property in &element.properties {
            let length = property.length.map_or(Ok(1), |kind| list_length(bytes.take(kind)?))?;
            bytes.rest = bytes.rest.get(length * property.value.bytes()..).ok_or_else(truncated)?;
        }
        Ok(())
    }

    fn read(&mut self, element: &Element, row: &mut Row) -> Result<()> {
        let mut words = match self {
            Self::Text(lines) => lines.next().ok_or_else(truncated)?.split_ascii_whitespace(),
            Self::Binary(bytes) => return row.fill(element, |kind| bytes.take(kind)),
        };
        let too_few = || cause!("it is truncated, or has fewer values than the header lists");
        row.fill(element, |_| text::number(words.next().ok_or_else(too_few)?))?;
        require!(words.next().is_none(), "it has more values than the header lists");
        Ok(())
    }
}

#[derive(Clone)]
pub struct Bytes<'a> {
    pub rest: &'a [u8],
    pub big_endian: bool,
}

impl Bytes<'_> {
    #[inline]
    fn take(&mut self, kind: Scalar) -> Result<f64> {
        macro_rules! take {
            ($number:ty) => {{
                let (&bytes, rest) = self.rest.split_first_chunk().ok_or_else(truncated)?;
                self.rest = rest;
                f64::from(match self.big_endian {
                    true => <$number>::from_be_bytes(bytes),
                    false => <$number>::from_le_bytes(bytes),
                })
            }};
        }
        Ok(match kind {
            Scalar::I8 => take!(i8),
            Scalar::U8 => take!(u8),
            Scalar::I16 => take!(i16),
            Scalar::U16 => take!(u16),
            Scalar::I32 => take!(i32),
            Scalar::U32 => take!(u32),
            Scalar::F32 => take!(f32),
            Scalar::F64 => take!(f64),
        })
    }
}

#[cold]
fn truncated() -> Cause {
    cause!("the file is truncated")
}

#[inline]
fn list_length(value: f64) -> Result<usize> {
    require!(f64::from(value as u32) == value, "a list cannot have {value} values");
    Ok(value as usize)
}

#[derive(Default)]
pub struct Row {
    values: Vec<f64>,
    columns: Vec<Range<usize>>,
}

impl Row {
    fn fill(
        &mut self,
        element: &Element,
        mut next: impl FnMut(Scalar) -> Result<f64>,
    ) -> Result<()> {
        self.values.clear();
        self.columns.clear();
        for property in &element.properties {
            let start = self.values.len();
            for _ in 0..property.length.map_or(Ok(1), |kind| list_length(next(kind)?))? {
                self.values.push(next(property.value)?);
            }
            self.columns.push(start..self.values.len());
        }
        Ok(())
    }

    pub fn list(&self, column: usize) -> &[f64] {
        &self.values[self.columns[column].clone()]
    }

    pub fn scalar(&self, column: usize) -> f32 {
        self.list(column)[0] as f32
    }
}

/// An element whose rows are known to be all there.
pub struct Table<'a> {
    pub element: &'a Element,
    /// The number of each block's first row, and the body from there on.
    blocks: Vec<(usize, Body<'a>)>,
}

impl<'a> Table<'a> {
    /// Moves `body` past the element's rows.
    pub fn find(element: &'a Element, body: &mut Body<'a>) -> Result<Self> {
        if let Body::Binary(bytes) = body
            && element.count > ROWS_A_BLOCK
            && let Some(blocks) = even_blocks(element, bytes)
        {
            return Ok(Self { element, blocks });
        }
        let mut table = Self { element, blocks: Vec::new() };
        for row in 0..if element.properties.is_empty() { 0 } else { element.count } {
            if row % ROWS_A_BLOCK == 0 {
                table.blocks.push((row, body.clone()));
            }
            body.skip(element).map_err(|cause| table.at_row(row, cause))?;
        }
        Ok(table)
    }

    /// Adds up each block of rows, on all cores.
    pub fn read<Block: Default + Send>(
        &self,
        add: impl Fn(&mut Block, &Row) -> Result<()> + Sync,
    ) -> Result<Vec<Block>> {
        try_map(self.blocks.clone(), |(first, mut body)| {
            let (mut block, mut row) = (Block::default(), Row::default());
            for nth in first..self.element.count.min(first + ROWS_A_BLOCK) {
                let added = body.read(self.element, &mut row).and_then(|()| add(&mut block, &row));
                added.map_err(|cause| self.at_row(nth, cause))?;
            }
            Ok(block)
        })
    }

    fn at_row(&self, row: usize, cause: Cause) -> Cause {
        cause!("{} {row} of {}: {cause}", text::excerpt(&self.element.name), self.element.count)
    }
}

/// Mostly all rows are as long as the first, and all cores can check that. If so, moves `bytes` past them.
fn even_blocks<'a>(element: &Element, bytes: &mut Bytes<'a>) -> Option<Vec<(usize, Body<'a>)>> {
    let body_of = |rest| Body::Binary(Bytes { rest, big_endian: bytes.big_endian });
    let left_after = |rest, rows: usize| {
        let mut body = body_of(rest);
        (0..rows).try_for_each(|_| body.skip(element)).ok()?;
        let Body::Binary(left) = body else { return None };
        Some(left.rest.len())
    };
    let row_bytes = bytes.rest.len() - left_after(bytes.rest, 1)?;
    let (rows, after) = bytes.rest.split_at_checked(row_bytes.checked_mul(element.count)?)?;
    let blocks = (row_bytes > 0).then(|| rows.par_chunks(row_bytes * ROWS_A_BLOCK))?;
    let check = |(nth, block): (usize, &'a [u8])| {
        (left_after(block, block.len() / row_bytes)? == 0)
            .then(|| (nth * ROWS_A_BLOCK, body_of(block)))
    };
    let blocks = blocks.enumerate().map(check).collect::<Option<_>>()?;
    bytes.rest = after;
    Some(blocks)
}
