//! The paths that elementwise kernels take only for large or permuted operands.

use bytemuck::cast_slice;
use tenure_backend::{Backend, Operand, backend};
use tenure_ir::{BinaryOp, DType, Device, Layout, MapOp, Number, Primitive, Result, Stream};
use tenure_memory::{Allocator, Array, Pool};

fn cpu() -> &'static dyn Backend {
    tenure_cpu::register();
    backend(Device::Cpu)
}

fn binary(
    allocator: Allocator,
    op: BinaryOp,
    dtype: DType,
    operands: &[Operand; 2],
    layout: Layout,
) -> Result<Array> {
    cpu().map(allocator, MapOp::Binary(op), dtype, operands, layout)
}

fn counting(allocator: Allocator, shape: &[usize]) -> Array {
    let layout = Layout::contiguous(shape).unwrap();
    let ramp = Primitive::Ramp { start: Number::Int(0), step: Number::Int(1) };
    let result = [(DType::Int32, Layout::contiguous(&[layout.size()]).unwrap())];
    cpu().run(allocator, &ramp, &[], &result, Stream::default()).unwrap()[0].view(layout)
}

fn values(allocator: Allocator, x: &Array) -> Vec<i32> {
    let layout = x.layout().dense().unwrap();
    let dense = cpu().map(allocator, MapOp::Copy, DType::Int32, &[x.into()], layout).unwrap();
    cast_slice(dense.storage()).to_vec()
}

#[test]
fn results_that_go_past_the_cache_are_whole() {
    const SHAPE: [usize; 2] = [7001, 1031];
    let allocator = Allocator::Pool(Pool::host());
    let (x, row) = (counting(allocator, &SHAPE), counting(allocator, &SHAPE[1..]));
    let check = |op, dtype, operands: [Operand; 2], want: fn(i32) -> i32| {
        let got = binary(allocator, op, dtype, &operands, x.layout().clone()).unwrap();
        assert!(values(allocator, &got).into_iter().eq((0..x.size() as i32).map(want)));
    };
    check(BinaryOp::Add, DType::Int32, [(&x).into(); 2], |i| 2 * i);
    check(BinaryOp::Subtract, DType::Float64, [Number::Int(7).into(), (&x).into()], |i| 7 - i);
    check(BinaryOp::Subtract, DType::Int32, [(&x).into(), (&row).into()], |i| i - i % 1031);
    check(BinaryOp::Minimum, DType::BFloat16, [(&x).into(), Number::Int(99).into()], |i| i.min(99));
}

#[test]
fn a_result_lies_in_the_order_that_its_operands_share() {
    let allocator = Allocator::Pool(Pool::host());
    let stored = counting(allocator, &[40, 1, 3, 50]);
    let x = stored.view(stored.layout().permute(&[2, 3, 1, 0]));
    let (row, dense) = (counting(allocator, &[40]), counting(allocator, x.shape()));
    let add = |other: &Array| {
        let operands = [(&x).into(), other.into()];
        binary(allocator, BinaryOp::Add, DType::Int32, &operands, dense.layout().clone()).unwrap()
    };
    let own = |i: i32| i % 40 * 150 + i / 40;
    let (kept, mixed) = (add(&row), add(&dense));
    assert!(kept.layout().permute(&[3, 2, 0, 1]).is_contiguous() && mixed.layout().is_contiguous());
    assert!(values(allocator, &kept).into_iter().eq((0..6000).map(|i| own(i) + i % 40)));
    assert!(values(allocator, &mixed).into_iter().eq((0..6000).map(|i| own(i) + i)));
}
