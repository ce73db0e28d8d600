//! The bytes of buffer views, read and decompressed when first used.

use std::borrow::Cow;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use meshopt::ffi;

use super::container::{name_of, read_uri};
use super::schema::{Compressed, Document, item};
use crate::import::files::Folder;
use crate::import::{Result, cause, expansion, require};

/// The vertex codec's best case is a byte for 1,024, so a view that claims more is lying.
const MOST_EXPANSION: usize = 1024;

/// An accessor without a buffer view is all zeros, so no file size bounds it.
const MOST_UNBACKED_ELEMENTS: usize = 1 << 22;

pub struct Buffers<'a> {
    pub document: &'a Document,
    pub folder: &'a Folder,
    binary_chunk: Option<&'a [u8]>,
    buffers: Vec<OnceLock<Result<Cow<'a, [u8]>>>>,
    /// In words, since meshopt's decoders need them aligned.
    decompressed: Vec<OnceLock<Result<Vec<u32>>>>,
    unbacked_elements: AtomicUsize,
}

impl<'a> Buffers<'a> {
    pub fn new(
        document: &'a Document,
        binary_chunk: Option<&'a [u8]>,
        folder: &'a Folder,
    ) -> Result<Self> {
        let packed =
            document.buffer_views.iter().filter_map(|view| view.extensions.meshopt.as_ref());
        let sizes = |packed: &Compressed| {
            [packed.byte_length as u64, packed.count.saturating_mul(packed.byte_stride) as u64]
        };
        expansion::check("meshopt buffers", packed.map(sizes))?;
        let buffers = document.buffers.iter().map(|_| OnceLock::new()).collect();
        let decompressed = document.buffer_views.iter().map(|_| OnceLock::new()).collect();
        let unbacked_elements = AtomicUsize::new(0);
        Ok(Self { document, folder, binary_chunk, buffers, decompressed, unbacked_elements })
    }

    /// Counts elements that take memory here and no room in the file.
    pub fn allow_unbacked(&self, count: usize) -> Result<()> {
        require!(
            count <= MOST_UNBACKED_ELEMENTS
                && self.unbacked_elements.fetch_add(count, Ordering::Relaxed) + count
                    <= MOST_UNBACKED_ELEMENTS,
            "it has {count} elements and no buffer view; the limit is {MOST_UNBACKED_ELEMENTS} in a file"
        );
        Ok(())
    }

    /// The size of the buffers that have been read so far.
    pub fn bytes_read(&self) -> u64 {
        let read = self.buffers.iter().filter_map(|buffer| buffer.get()?.as_ref().ok());
        read.map(|bytes| bytes.len() as u64).sum()
    }

    pub fn view(&self, index: usize) -> Result<&[u8]> {
        let view = item(&self.document.buffer_views, index, "buffer view")?;
        let bytes = match &view.extensions.meshopt {
            None => self.range(view.buffer, view.byte_offset, view.byte_length),
            Some(packed) => {
                let decode = || {
                    decompress(
                        self.range(packed.buffer, packed.byte_offset, packed.byte_length)?,
                        packed,
                    )
                };
                let words =
                    self.decompressed[index].get_or_init(decode).as_ref().map_err(Clone::clone);
                words.map(|words| &bytemuck::cast_slice(words)[..packed.count * packed.byte_stride])
            }
        };
        bytes.map_err(|cause| cause!("buffer view {index}: {cause}"))
    }

    fn range(&self, buffer: usize, offset: usize, length: usize) -> Result<&[u8]> {
        let read = || match (&self.document.buffers[buffer].uri, self.binary_chunk) {
            (Some(uri), _) => read_uri(uri, self.folder)
                .map(Cow::Owned)
                .map_err(|cause| cause!("{}: {cause}", name_of(uri))),
            (None, Some(chunk)) if buffer == 0 => Ok(Cow::Borrowed(chunk)),
            (None, _) => Err(cause!("buffer {buffer} has no data")),
        };
        let bytes = item(&self.buffers, buffer, "buffer")?
            .get_or_init(read)
            .as_ref()
            .map_err(Clone::clone)?;
        let range = bytes.get(offset..offset.saturating_add(length));
        range.ok_or_else(|| {
            cause!(
                "buffer {buffer} is truncated: {length} bytes at {offset} pass its end at {}",
                bytes.len()
            )
        })
    }
}

/// `EXT_meshopt_compression` and `KHR_meshopt_compression`.
fn decompress(source: &[u8], packed: &Compressed) -> Result<Vec<u32>> {
    let (count, stride, mode) = (packed.count, packed.byte_stride, packed.mode.as_str());
    let decode: unsafe extern "C" fn(_, _, _, _, _) -> _ = match (mode, stride) {
        ("ATTRIBUTES", 4..=256) if stride % 4 == 0 => ffi::meshopt_decodeVertexBuffer,
        ("TRIANGLES", 2 | 4) if count % 3 == 0 => ffi::meshopt_decodeIndexBuffer,
        ("INDICES", 2 | 4) => ffi::meshopt_decodeIndexSequence,
        _ => {
            return Err(cause!("meshopt has no mode {mode:?} for {count} items of {stride} bytes"));
        }
    };
    let filter: Option<unsafe extern "C" fn(_, _, _)> =
        match (packed.filter.as_deref().unwrap_or("NONE"), stride) {
            ("NONE", _) => None,
            ("OCTAHEDRAL", 4 | 8) => Some(ffi::meshopt_decodeFilterOct),
            ("QUATERNION", 8) => Some(ffi::meshopt_decodeFilterQuat),
            ("EXPONENTIAL", _) if stride % 4 == 0 => Some(ffi::meshopt_decodeFilterExp),
            ("COLOR", 4 | 8) => Some(ffi::meshopt_decodeFilterColor),
            (filter, _) => {
                return Err(cause!("meshopt has no filter {filter:?} for items of {stride} bytes"));
            }
        };
    let bytes = count.saturating_mul(stride);
    require!(
        bytes / MOST_EXPANSION <= source.len(),
        "{} compressed bytes cannot hold {count} items",
        source.len()
    );

    let mut words = Vec::new();
    words.try_reserve_exact(bytes.div_ceil(4))?;
    words.resize(bytes.div_ceil(4), 0_u32);
    // SAFETY: `words` holds `count` items of `stride` bytes, and the matches above admit only the
    // sizes that each function takes. The decoders check `source` themselves. The safe wrappers
    // need the stride at compile time.
    unsafe {
        let status =
            decode(words.as_mut_ptr().cast(), count, stride, source.as_ptr(), source.len());
        require!(status == 0, "its meshopt data is damaged");
        if let Some(filter) = filter {
            filter(words.as_mut_ptr().cast(), count, stride);
        }
    }
    Ok(words)
}
