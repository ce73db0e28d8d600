//! What handles name.

use std::marker::PhantomData;

use crate::error::{Error, Result};
use crate::scene::Handle;

struct Entry<T> {
    generation: u32,
    value: Option<T>,
}

/// Until something is removed, it gives out the handles that a [`Scene`](crate::scene::Scene) does.
pub(super) struct Table<H, T> {
    entries: Vec<Entry<T>>,
    vacant: Vec<u32>,
    handle: PhantomData<fn(H)>,
}

impl<H, T> Default for Table<H, T> {
    fn default() -> Self {
        Self { entries: Vec::new(), vacant: Vec::new(), handle: PhantomData }
    }
}

impl<H: Handle, T> Table<H, T> {
    pub fn len(&self) -> usize {
        self.entries.len() - self.vacant.len()
    }

    /// One more than the largest index there has been.
    pub fn end(&self) -> usize {
        self.entries.len()
    }

    pub fn insert_with(&mut self, value: impl FnOnce(u32) -> T) -> H {
        let index = self.vacant.pop().unwrap_or_else(|| {
            self.entries.push(Entry { generation: 0, value: None });
            self.entries.len() as u32 - 1
        });
        let entry = &mut self.entries[index as usize];
        entry.value = Some(value(index));
        H::new(index, entry.generation)
    }

    pub fn get(&self, handle: H) -> Result<&T> {
        let (index, generation) = handle.parts();
        let entry = self.entries.get(index as usize).filter(|e| e.generation == generation);
        entry.and_then(|entry| entry.value.as_ref()).ok_or(Error::Stale { kind: H::KIND, index })
    }

    pub fn remove(&mut self, handle: H) -> Result<T> {
        self.get(handle)?;
        let index = handle.parts().0;
        let entry = &mut self.entries[index as usize];
        entry.generation = entry.generation.wrapping_add(1);
        self.vacant.push(index);
        Ok(entry.value.take().expect("it was just found"))
    }

    pub fn handle_at(&self, index: u32) -> Option<H> {
        let entry = self.entries.get(index as usize).filter(|entry| entry.value.is_some())?;
        Some(H::new(index, entry.generation))
    }

    pub fn at(&self, index: u32) -> Option<&T> {
        self.entries.get(index as usize)?.value.as_ref()
    }

    /// Every index up to [`Self::end`], with what is there.
    pub fn iter(&self) -> impl Iterator<Item = Option<&T>> {
        self.entries.iter().map(|entry| entry.value.as_ref())
    }
}

/// For indices that something in the scene holds, which keeps them from being removed.
impl<H: Handle, T> std::ops::Index<u32> for Table<H, T> {
    type Output = T;

    fn index(&self, index: u32) -> &T {
        self.at(index).expect("what is in use is not removed")
    }
}

impl<H: Handle, T> std::ops::IndexMut<u32> for Table<H, T> {
    fn index_mut(&mut self, index: u32) -> &mut T {
        self.entries[index as usize].value.as_mut().expect("what is in use is not removed")
    }
}
