//! Little-endian numbers, lists and blocks, with every length checked against the bytes at hand.

use glam::{Affine2, DAffine3, DVec3, Quat, UVec2, Vec2, Vec3, Vec4};

use super::error::{Result, invalid, require};

/// A value with a fixed form in the file. What `read` refuses, `write` refuses too.
pub(super) trait Field: Sized {
    fn write(&self, to: &mut Writer) -> Result<()>;
    fn read(from: &mut Reader) -> Result<Self>;
}

#[derive(Default)]
pub(super) struct Writer {
    pub bytes: Vec<u8>,
}

impl Writer {
    pub fn write(&mut self, value: &impl Field) -> Result<()> {
        value.write(self)
    }

    /// A count, then each item.
    pub fn list<I: IntoIterator<IntoIter: ExactSizeIterator>>(
        &mut self,
        items: I,
        mut write: impl FnMut(&mut Self, I::Item) -> Result<()>,
    ) -> Result<()> {
        let items = items.into_iter();
        self.write(&u32::try_from(items.len()).map_err(|_| invalid!("a list is too long"))?)?;
        (0..).zip(items).try_for_each(|(nth, item)| write(self, item).map_err(in_item(nth)))
    }

    /// The length of what `write` writes, then that.
    pub fn block(&mut self, write: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        self.write(&0_u64)?;
        let start = self.bytes.len();
        write(self)?;
        let length = ((self.bytes.len() - start) as u64).to_le_bytes();
        self.bytes[start - length.len()..start].copy_from_slice(&length);
        Ok(())
    }

    pub fn append(&mut self, bytes: &[u8]) -> Result<()> {
        self.bytes.extend_from_slice(bytes);
        Ok(())
    }
}

pub(super) fn in_item(nth: usize) -> impl Fn(super::Cause) -> super::Cause {
    move |cause| cause.within(format_args!("item {nth}"))
}

#[derive(Clone)]
pub(super) struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self(bytes)
    }

    pub fn remaining(&self) -> &'a [u8] {
        self.0
    }

    pub fn take(&mut self, length: u64) -> Result<&'a [u8]> {
        let left = self.0.len();
        let bytes = usize::try_from(length).ok().and_then(|length| self.0.split_off(..length));
        bytes.ok_or_else(|| invalid!("{length} bytes are called for, and {left} are left"))
    }

    pub fn read<T: Field>(&mut self) -> Result<T> {
        T::read(self)
    }

    /// Memory grows with the items that are really there, never with the count.
    pub fn list<T>(&mut self, mut read: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let (count, left) = (self.read::<u32>()? as usize, self.0.len());
        require!(count <= left, "{left} bytes cannot hold a count of {count}");
        (0..count).map(|nth| read(self).map_err(in_item(nth))).collect()
    }

    pub fn block(&mut self) -> Result<Self> {
        let length = self.read()?;
        self.take(length).map(Self)
    }

    /// Requires that `read` leaves nothing.
    pub fn whole<T>(mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let value = read(&mut self)?;
        require!(self.0.is_empty(), "{} bytes are left over", self.0.len());
        Ok(value)
    }
}

macro_rules! numbers {
    ($($number:ty),+ => $is_valid:expr) => {$(
        impl Field for $number {
            fn write(&self, to: &mut Writer) -> Result<()> {
                require!($is_valid(*self), "a number is {self}");
                to.append(&self.to_le_bytes())
            }

            fn read(from: &mut Reader) -> Result<Self> {
                let bytes = from.take(size_of::<Self>() as u64)?;
                let number = Self::from_le_bytes(bytemuck::pod_read_unaligned(bytes));
                require!($is_valid(number), "a number is {number}");
                Ok(number)
            }
        }
    )+};
}
numbers!(u8, u16, u32, u64 => |_| true);
numbers!(f32, f64 => Self::is_finite);

/// Stores an enum as one byte.
macro_rules! choices {
    ($type:ident { $($variant:ident = $byte:literal),+ }) => {
        impl Field for $type {
            fn write(&self, to: &mut Writer) -> Result<()> {
                let byte: u8 = match self { $(Self::$variant => $byte),+ };
                to.write(&byte)
            }

            fn read(from: &mut Reader) -> Result<Self> {
                match from.read::<u8>()? {
                    $($byte => Ok(Self::$variant),)+
                    byte => Err($crate::baked::error::invalid!("{byte} is no {}", stringify!($type))),
                }
            }
        }
    };
}
pub(super) use choices;

/// Stores a struct as its fields, in the order given here. A field that is added to the struct
/// stops the build, and does not slip into the format.
macro_rules! record {
    ($type:ident { $($field:ident: $kind:ty),+ $(,)? }) => {
        impl Field for $type {
            fn write(&self, to: &mut Writer) -> Result<()> {
                $(<$kind as Field>::write(&self.$field, to)?;)+
                Ok(())
            }

            fn read(from: &mut Reader) -> Result<Self> {
                Ok(Self { $($field: from.read()?),+ })
            }
        }
    };
}
pub(super) use record;

impl Field for bool {
    fn write(&self, to: &mut Writer) -> Result<()> {
        to.write(&u8::from(*self))
    }

    fn read(from: &mut Reader) -> Result<Self> {
        let byte: u8 = from.read()?;
        require!(byte <= 1, "a flag is {byte}");
        Ok(byte == 1)
    }
}

impl<T: Field> Field for Option<T> {
    fn write(&self, to: &mut Writer) -> Result<()> {
        to.write(&self.is_some())?;
        self.iter().try_for_each(|value| to.write(value))
    }

    fn read(from: &mut Reader) -> Result<Self> {
        from.read::<bool>()?.then(|| from.read()).transpose()
    }
}

impl<T: Field + Copy + Default, const N: usize> Field for [T; N] {
    fn write(&self, to: &mut Writer) -> Result<()> {
        self.iter().try_for_each(|item| to.write(item))
    }

    fn read(from: &mut Reader) -> Result<Self> {
        let mut items = [T::default(); N];
        for item in &mut items {
            *item = from.read()?;
        }
        Ok(items)
    }
}

macro_rules! as_arrays {
    ($($type:ty: $to_array:ident, $from_array:expr;)+) => {$(
        impl Field for $type {
            fn write(&self, to: &mut Writer) -> Result<()> {
                to.write(&self.$to_array())
            }

            fn read(from: &mut Reader) -> Result<Self> {
                from.read().map($from_array)
            }
        }
    )+};
}
as_arrays! {
    UVec2: to_array, Self::from_array;
    Vec2: to_array, Self::from_array;
    Vec3: to_array, Self::from_array;
    Vec4: to_array, Self::from_array;
    DVec3: to_array, Self::from_array;
    Quat: to_array, Self::from_array;
    Affine2: to_cols_array, |columns| Self::from_cols_array(&columns);
    DAffine3: to_cols_array, |columns| Self::from_cols_array(&columns);
}

/// The handle that a number in the file stands for.
pub(super) fn look_up<T: Copy>(handles: &[T], number: u32, what: &str) -> Result<T> {
    let handle = handles.get(number as usize).copied();
    handle.ok_or_else(|| invalid!("it names {what} {number}, and there are {}", handles.len()))
}
