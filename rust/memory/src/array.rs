//! An array: a dtype and a layout over shared storage.

use std::fmt;

use tenure_ir::{DType, Device, Layout, Result, Tuple};
// It has no weak count, which saves an atomic operation on each free.
use triomphe::Arc;

use crate::allocator::Allocator;
use crate::buffer::Buffer;
use crate::lock::Lock;
use crate::mapping::Mapping;
use crate::pool::Pool;
use crate::prefetch::prefetch_header;
use crate::views::{NOTED_BYTES, Views};

/// Roughly the bytes of an array's header, with its slot in the table of handles.
pub const HEADER_BYTES: usize = 320;

/// An immutable value that is cheap to clone. Its storage lasts as long as any clone or view.
///
/// Booleans are stored as the bytes 0 and 1. A [placeholder](Self::placeholder) has no storage.
#[derive(Clone)]
pub struct Array(Arc<Inner>);

struct Inner {
    dtype: DType,
    device: Device,
    layout: Layout,
    storage: Storage,
    /// Only the owner of large storage ever has any.
    views: Lock<Option<Box<Views>>>,
}

enum Storage {
    Owned(Buffer),
    /// That of another array, which owns it: views of views do not form chains.
    Shared(Array),
    /// None yet: the number of a buffer that a plan will have, and whether it stands for a number.
    Planned(usize, bool),
}

impl Array {
    #[inline(always)]
    fn new(dtype: DType, device: Device, layout: Layout, storage: Storage) -> Self {
        Self(Arc::new(Inner { dtype, device, layout, storage, views: Lock::new(None) }))
    }

    /// A new array in main memory, in the row-major `layout`. `fill` must write all of its bytes.
    #[inline(always)]
    pub fn build(
        allocator: Allocator,
        dtype: DType,
        layout: Layout,
        fill: impl FnOnce(&mut [u8]) -> Result<()>,
    ) -> Result<Self> {
        debug_assert!(layout.is_contiguous() && layout.offset() == 0);
        let mut buffer = allocator.allocate(layout.size() * dtype.size())?;
        fill(&mut buffer)?;
        Ok(Self::new(dtype, Device::Cpu, layout, Storage::Owned(buffer)))
    }

    /// A new array on any device, in the row-major `layout`. The caller must write all of it.
    pub fn unwritten(allocator: Allocator, dtype: DType, layout: Layout) -> Result<Self> {
        debug_assert!(layout.is_contiguous() && layout.offset() == 0);
        let buffer = allocator.allocate(layout.size() * dtype.size())?;
        Ok(Self::new(dtype, allocator.device(), layout, Storage::Owned(buffer)))
    }

    /// The elements from the byte `start` of a mapped file, in the row-major `layout`.
    ///
    /// `None` if they must be copied: kernels need them aligned, and booleans to be 0 or 1.
    pub fn mapped(
        pool: &'static Pool,
        mapping: &Mapping,
        start: usize,
        dtype: DType,
        layout: &Layout,
    ) -> Option<Self> {
        let len = layout.size() * dtype.size();
        (len > 0 && dtype != DType::Bool && start.is_multiple_of(dtype.size())).then(|| {
            let storage = Storage::Owned(Buffer::mapped(pool, mapping, start..start + len));
            Self::new(dtype, Device::Cpu, layout.clone(), storage)
        })
    }

    /// An array without elements, on which operations can be tried out or planned.
    pub fn placeholder(buffer: usize, dtype: DType, device: Device, layout: Layout) -> Self {
        Self::new(dtype, device, layout, Storage::Planned(buffer, false))
    }

    /// Whether it is a [placeholder](Self::placeholder).
    pub fn is_placeholder(&self) -> bool {
        matches!(self.0.storage, Storage::Planned(..))
    }

    /// This placeholder, standing for a number that is not known yet, and so weakly typed.
    pub fn weakened(&self) -> Self {
        let storage = Storage::Planned(self.buffer(), true);
        Self::new(self.dtype(), self.device(), self.layout().clone(), storage)
    }

    /// A view of this placeholder that counts as a view of storage does: until it and its own views
    /// are gone, the placeholder is not [sole](Self::is_sole).
    pub fn tracked(&self) -> Self {
        Self::new(self.dtype(), self.device(), self.layout().clone(), Storage::Shared(self.clone()))
    }

    /// Whether it is [`weakened`](Self::weakened).
    #[inline]
    pub fn is_weak(&self) -> bool {
        matches!(self.0.storage, Storage::Planned(_, true))
    }

    /// The number of a placeholder's buffer, which its views share.
    #[inline]
    pub fn buffer(&self) -> usize {
        let Storage::Planned(buffer, _) = self.0.storage else { panic!("not a placeholder") };
        buffer
    }

    /// The same storage under another layout.
    pub fn view(&self, layout: Layout) -> Self {
        self.view_as(self.dtype(), layout)
    }

    /// A complex array as reals, with a last axis for the two parts. Any other is itself.
    pub fn pairs(&self) -> Self {
        self.clone().into_pairs()
    }

    /// As [`Self::pairs`]. If nothing else could see its storage, that still holds.
    #[inline]
    pub fn into_pairs(self) -> Self {
        if !self.dtype().is_complex() {
            return self;
        }
        let (dtype, layout) = (self.dtype().to_real(), self.layout().pairs());
        self.retyped(dtype, layout)
    }

    /// Undoes [`Self::into_pairs`] for `float32` or `float64`, if the [layout](Layout::unpaired) allows.
    pub fn into_complex(self) -> Option<Self> {
        let (dtype, layout) = (self.dtype().to_complex(), self.layout().unpaired()?);
        (dtype.to_real() == self.dtype()).then(|| self.retyped(dtype, layout))
    }

    /// Has `write` change the [pairs](Self::pairs) of a complex array whose storage is
    /// [unshared](Self::storage_mut).
    pub fn write_pairs<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        /// A cancelled write unwinds.
        struct Restore<'a>(&'a mut Array, DType, Layout);

        impl Drop for Restore<'_> {
            fn drop(&mut self) {
                let inner = Arc::get_mut(&mut self.0.0).expect("a write keeps no reference");
                (inner.dtype, inner.layout) = (self.1, self.2.clone());
            }
        }

        let (dtype, layout) = (self.dtype(), self.layout().clone());
        let inner = Arc::get_mut(&mut self.0).expect("it is unshared");
        (inner.dtype, inner.layout) = (dtype.to_real(), layout.pairs());
        write(Restore(self, dtype, layout).0)
    }

    /// The same bits as elements of another dtype of the same size.
    pub fn into_bits(self, dtype: DType) -> Self {
        assert_eq!(dtype.size(), self.dtype().size());
        let layout = self.layout().clone();
        self.retyped(dtype, layout)
    }

    #[inline(never)]
    fn retyped(mut self, dtype: DType, layout: Layout) -> Self {
        let Some(inner) = Arc::get_mut(&mut self.0) else { return self.view_as(dtype, layout) };
        (inner.dtype, inner.layout) = (dtype, layout);
        self
    }

    #[inline]
    fn view_as(&self, dtype: DType, layout: Layout) -> Self {
        let storage = match &self.0.storage {
            Storage::Owned(_) => Storage::Shared(self.clone()),
            Storage::Shared(owner) => Storage::Shared(owner.clone()),
            &Storage::Planned(buffer, _) => Storage::Planned(buffer, false),
        };
        Self::new(dtype, self.device(), layout, storage)
    }

    /// Whether it is a view of storage that something else holds too.
    #[inline]
    pub fn is_second_view(&self) -> bool {
        matches!(&self.0.storage, Storage::Shared(owner) if Arc::count(&owner.0) > 1)
    }

    /// The array whose storage it uses, which may be itself.
    #[inline]
    fn owner(&self) -> &Self {
        if let Storage::Shared(owner) = &self.0.storage { owner } else { self }
    }

    /// Whether both lie in the same storage, though perhaps in different parts.
    pub fn shares_storage(&self, other: &Self) -> bool {
        self.owner().is(other.owner())
    }

    /// How many references to its storage there are at this moment. Each clone of this array or of
    /// the storage's owner is one, and so is each other view, however many clones that has.
    pub fn references(&self) -> usize {
        match &self.0.storage {
            Storage::Shared(owner) => Arc::count(&self.0) + Arc::count(&owner.0) - 1,
            _ => Arc::count(&self.0),
        }
    }

    /// Whether it is a view that a write to its storage might copy out, and not copy all the rest.
    #[inline]
    pub fn is_worth_noting(&self) -> bool {
        let Storage::Shared(owner) = &self.0.storage else { return false };
        let stored = owner.storage().len();
        stored >= NOTED_BYTES
            && (self.size() < stored >> self.dtype().size().ilog2()
                || self.layout().repeats_elements())
    }

    /// Notes with its storage that `handle` holds a view of that. `is_open` must take no lock.
    ///
    /// It says whether a write has copied out such views before, and so is likely to again.
    #[inline]
    pub fn note_view(&self, handle: u64, is_open: impl Fn(u64) -> bool) -> bool {
        self.owner().0.views.with(|views| {
            let views = views.get_or_insert_default();
            views.add(handle, self.storage().len(), is_open);
            views.were_copied
        })
    }

    /// Takes the handles that were [noted](Self::note_view) with its storage.
    pub fn take_noted_views<T: FromIterator<u64>>(&self) -> T {
        self.owner().0.views.with(|views| views.iter_mut().flat_map(|views| views.take()).collect())
    }

    /// Notes that a write has copied out views of its storage.
    pub fn note_copied_views(&self) {
        self.owner().0.views.with(|views| views.get_or_insert_default().were_copied = true);
    }

    /// Starts to fetch its header.
    #[inline(always)]
    pub fn prefetch(&self) {
        prefetch_header(self.0.heap_ptr().cast(), size_of::<Inner>());
    }

    /// Starts to fetch the rest of what dropping it will touch, which its header leads to.
    #[inline(always)]
    pub fn prefetch_parts(&self) {
        prefetch_header(self.layout().address(), 128);
        if let Storage::Owned(buffer) = &self.0.storage {
            buffer.prefetch();
        }
    }

    /// Whether nothing else refers to this very array, which may be a view.
    pub fn is_sole(&self) -> bool {
        self.0.is_unique()
    }

    /// Whether one is a clone of the other, and so has the same value.
    pub fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// Whether it is all of its storage, in order.
    pub fn is_whole(&self) -> bool {
        self.layout().covers(self.storage().len() / self.dtype().size())
    }

    /// The element type.
    #[inline]
    pub fn dtype(&self) -> DType {
        self.0.dtype
    }

    /// Whose memory it lies in.
    #[inline]
    pub fn device(&self) -> Device {
        self.0.device
    }

    /// Where the elements lie in [`Self::storage`].
    #[inline]
    pub fn layout(&self) -> &Layout {
        &self.0.layout
    }

    /// The size of each axis.
    #[inline]
    pub fn shape(&self) -> &[usize] {
        self.0.layout.shape()
    }

    /// The number of axes.
    #[inline]
    pub fn rank(&self) -> usize {
        self.0.layout.rank()
    }

    /// The number of elements.
    #[inline]
    pub fn size(&self) -> usize {
        self.0.layout.size()
    }

    /// All the storage that it keeps alive, of which a view may use only part.
    #[inline]
    pub fn storage(&self) -> &Buffer {
        let mut array = self;
        loop {
            match &array.0.storage {
                Storage::Owned(buffer) => return buffer,
                Storage::Shared(owner) => array = owner,
                Storage::Planned(..) => panic!("a placeholder has no elements"),
            }
        }
    }

    /// The storage for writing, if no clone or view could see the change and it is not a file's.
    pub fn storage_mut(&mut self) -> Option<&mut Buffer> {
        match &mut Arc::get_mut(&mut self.0)?.storage {
            Storage::Owned(buffer) if buffer.is_mapped() => None,
            Storage::Owned(buffer) => Some(buffer),
            Storage::Shared(owner) => owner.storage_mut(),
            Storage::Planned(..) => None,
        }
    }

    /// The elements of an array in main memory in row-major order, if that is how they are stored.
    #[inline(always)]
    pub fn contiguous_bytes(&self) -> Option<&[u8]> {
        let (layout, width) = (self.layout(), self.dtype().size());
        if !layout.is_contiguous() {
            return None;
        }
        Some(&self.storage()[layout.offset() * width..][..layout.size() * width])
    }
}

impl fmt::Debug for Array {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.dtype(), Tuple(self.shape()))
    }
}
