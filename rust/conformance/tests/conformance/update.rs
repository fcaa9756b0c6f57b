//! Which storage `set` writes to. The recorded cases check what it writes.

use tenure_ir::{DType, ErrorKind, Index, Layout, Number};
use tenure_memory::Array;
use tenure_ops::indexing::get;
use tenure_ops::{Context, Selector, set};

use crate::plain::Plain;
use crate::views::View;
use crate::{new_context, without_leaks};

fn counting(cx: Context, len: usize) -> Array {
    View::Dense.of(cx, &Plain::from_fn(DType::Float32, &[len], |i| i as f64))
}

fn set_first(cx: Context, x: &mut Array, value: i64) -> tenure_ir::Result<()> {
    set(cx, x, &[Index::At(0)], Number::Int(value).into())
}

fn values(x: &Array) -> Vec<f64> {
    Plain::of(x).values()
}

#[test]
fn an_unshared_array_is_written_in_place() {
    without_leaks(|cx| {
        let mut x = counting(cx, 3);
        let storage = x.storage().address();
        set_first(cx, &mut x, 9).unwrap();
        assert_eq!((x.storage().address(), values(&x)), (storage, vec![9.0, 1.0, 2.0]));
    });
}

#[test]
fn a_view_and_its_source_never_see_each_others_writes() {
    without_leaks(|cx| {
        let mut x = counting(cx, 3);
        let tail = [Index::Slice { start: Some(1), stop: None, step: 1 }];
        let (mut written, kept) =
            (get(cx, &x, &tail.map(Selector::Basic)).unwrap(), get(cx, &x, &[]).unwrap());
        set_first(cx, &mut written, 8).unwrap();
        set_first(cx, &mut x, 9).unwrap();
        assert_eq!(values(&written), [8.0, 2.0]);
        assert_eq!(values(&x), [9.0, 1.0, 2.0]);
        assert_eq!(values(&kept), [0.0, 1.0, 2.0]);
    });
}

#[test]
fn an_assigned_value_is_shared_until_either_is_written() {
    without_leaks(|cx| {
        let (mut x, mut value) = (counting(cx, 2), counting(cx, 2));
        set(cx, &mut x, &[], (&value).into()).unwrap();
        assert_eq!(x.storage().address(), value.storage().address());
        set_first(cx, &mut value, 9).unwrap();
        assert_eq!((values(&x), values(&value)), (vec![0.0, 1.0], vec![9.0, 1.0]));
    });
}

#[test]
fn a_value_in_another_order_is_shared_too() {
    without_leaks(|cx| {
        let square = Layout::contiguous(&[2, 2]).unwrap();
        let (mut x, stored) = (counting(cx, 4).view(square.clone()), counting(cx, 4));
        set(cx, &mut x, &[], (&stored.view(square.permute(&[1, 0]))).into()).unwrap();
        assert_eq!(x.storage().address(), stored.storage().address());
        set_first(cx, &mut x, 9).unwrap();
        assert_eq!(values(&x), [9.0, 9.0, 1.0, 3.0]);
        assert_eq!(values(&stored), [0.0, 1.0, 2.0, 3.0]);
    });
}

#[test]
fn running_out_of_memory_leaves_the_target_as_it_was() {
    let cx = new_context();
    let pool = cx.allocator().pool();
    let original = counting(cx, 1 << 18);
    let mut x = original.clone();
    pool.set_limit(pool.stats().reserved_bytes);
    assert_eq!(set_first(cx, &mut x, 9).unwrap_err().kind(), ErrorKind::OutOfMemory);
    assert_eq!(values(&x), Vec::from_iter((0..1 << 18).map(f64::from)));
}
