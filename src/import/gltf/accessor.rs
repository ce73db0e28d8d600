//! The one checked reader of accessors: any component type, interleaved, sparse or quantized.

use std::collections::HashMap;

use super::buffers::Buffers;
use super::schema::{self, item};
use crate::import::{Result, cause, require};

#[derive(Clone, Copy, PartialEq)]
pub enum Component {
    I8,
    U8,
    I16,
    U16,
    U32,
    F32,
}

impl Component {
    fn from_code(code: u32) -> Result<Self> {
        Ok(match code {
            5120 => Self::I8,
            5121 => Self::U8,
            5122 => Self::I16,
            5123 => Self::U16,
            5125 => Self::U32,
            5126 => Self::F32,
            _ => return Err(cause!("there is no component type {code}")),
        })
    }

    pub fn bytes(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::U32 | Self::F32 => 4,
        }
    }

    /// The value at the start of `b`, and the one that stands for 1 when normalized.
    fn read(self, b: &[u8]) -> (f64, f64) {
        match self {
            Self::I8 => (b[0].cast_signed().into(), i8::MAX.into()),
            Self::U8 => (b[0].into(), u8::MAX.into()),
            Self::I16 => (i16::from_le_bytes([b[0], b[1]]).into(), i16::MAX.into()),
            Self::U16 => (u16::from_le_bytes([b[0], b[1]]).into(), u16::MAX.into()),
            Self::U32 => (u32::from_le_bytes([b[0], b[1], b[2], b[3]]).into(), u32::MAX.into()),
            Self::F32 => (f32::from_le_bytes([b[0], b[1], b[2], b[3]]).into(), 1.0),
        }
    }
}

/// Elements of `N` components each, all of which are known to lie inside their buffers.
pub struct Accessor<'a, const N: usize> {
    pub count: usize,
    component: Component,
    normalized: bool,
    /// The bytes from the first element on, and the stride.
    dense: Option<(&'a [u8], usize)>,
    sparse: HashMap<usize, &'a [u8]>,
}

impl<'a, const N: usize> Accessor<'a, N> {
    pub fn new(buffers: &'a Buffers, index: usize) -> Result<Self> {
        let accessor = Self::with_at_least(buffers, index, 0)?;
        if accessor.dense.is_none() {
            let unbacked = buffers.allow_unbacked(accessor.count - accessor.sparse.len());
            unbacked.map_err(|cause| cause!("accessor {index}: {cause}"))?;
        }
        Ok(accessor)
    }

    /// For a caller that reads only the first `count` elements.
    pub fn with_at_least(buffers: &'a Buffers, index: usize, count: usize) -> Result<Self> {
        let accessor = item(&buffers.document.accessors, index, "accessor")?;
        require!(
            accessor.count >= count,
            "accessor {index} has {} elements where {count} are needed",
            accessor.count
        );
        Self::check(buffers, accessor).map_err(|cause| cause!("accessor {index}: {cause}"))
    }

    /// Over elements that were decoded elsewhere, and have no gaps between them.
    pub fn packed(bytes: &'a [u8], component: Component, normalized: bool) -> Self {
        let stride = component.bytes() * N;
        let (count, dense) = (bytes.len() / stride, Some((bytes, stride)));
        Self { count, component, normalized, dense, sparse: HashMap::new() }
    }

    fn check(buffers: &'a Buffers, accessor: &schema::Accessor) -> Result<Self> {
        let shape = if N == 16 { "MAT4" } else { ["SCALAR", "VEC2", "VEC3", "VEC4"][N - 1] };
        require!(
            accessor.shape == shape,
            "its type is {:?} where {shape} is needed",
            accessor.shape
        );
        let (component, count) = (Component::from_code(accessor.component_type)?, accessor.count);
        let size = component.bytes() * N;
        let dense = accessor
            .buffer_view
            .map(|view| elements(buffers, view, accessor.byte_offset, count, size))
            .transpose()?;

        let mut sparse = HashMap::new();
        if let Some(schema::Sparse { count: replaced, indices, values }) = &accessor.sparse {
            let kind = Component::from_code(indices.component_type)?;
            let (indices, index_stride) = elements(
                buffers,
                indices.buffer_view,
                indices.byte_offset,
                *replaced,
                kind.bytes(),
            )?;
            let (values, stride) =
                elements(buffers, values.buffer_view, values.byte_offset, *replaced, size)?;
            for nth in 0..*replaced {
                let index = kind.read(&indices[nth * index_stride..]).0;
                require!(
                    (0.0..count as f64).contains(&index),
                    "sparse index {index} is out of range"
                );
                sparse.insert(index as usize, &values[nth * stride..]);
            }
        }
        Ok(Self { count, component, normalized: accessor.normalized, dense, sparse })
    }

    /// `index` is below `count`.
    #[inline]
    pub fn get(&self, index: usize) -> [f64; N] {
        let dense = || self.dense.map(|(bytes, stride)| &bytes[index * stride..]);
        let Some(bytes) = self.sparse.get(&index).copied().or_else(dense) else { return [0.0; N] };
        std::array::from_fn(|nth| {
            let (value, one) = self.component.read(&bytes[nth * self.component.bytes()..]);
            let is_scaled = self.normalized && self.component != Component::F32;
            if is_scaled { (value / one).max(-1.0) } else { value }
        })
    }

    pub fn iter(&self) -> impl Iterator<Item = [f64; N]> {
        (0..self.count).map(|index| self.get(index))
    }
}

impl Accessor<'_, 1> {
    pub fn into_indices(self) -> Result<Self> {
        let is_unsigned = matches!(self.component, Component::U8 | Component::U16 | Component::U32);
        require!(is_unsigned && !self.normalized, "indices must be unsigned integers");
        Ok(self)
    }
}

/// The bytes of a view from `offset` on and its stride, if `count` elements of `size` bytes fit.
fn elements<'a>(
    buffers: &'a Buffers,
    view: usize,
    offset: usize,
    count: usize,
    size: usize,
) -> Result<(&'a [u8], usize)> {
    let bytes = buffers.view(view)?.get(offset..).unwrap_or_default();
    // Some exporters write a stride of 0 for tightly packed data.
    let stride = buffers.document.buffer_views[view]
        .byte_stride
        .filter(|&stride| stride > 0)
        .unwrap_or(size);
    require!(stride >= size, "its elements of {size} bytes overlap at a stride of {stride}");
    let fits = count == 0 || (count - 1).saturating_mul(stride).saturating_add(size) <= bytes.len();
    require!(fits, "{count} elements do not fit in buffer view {view}");
    Ok((bytes, stride))
}
