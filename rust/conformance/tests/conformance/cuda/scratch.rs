//! Declarations of scratch, where the recorded cases are too small to try them.

use std::sync::Mutex;

use tenure_backend::{Head, Launch, Outputs, Scratch, backend};
use tenure_ir::DType::Float32;
use tenure_ir::{
    Access, Argument, BinaryOp, Layout, MapOp, Primitive, Program, ReduceOp, Result, Step, locked,
};
use tenure_memory::{Allocator, Array, Frame, Place, Region, Usage};
use tenure_ops::Context;

use crate::plain::Plain;
use crate::views::View;
use crate::{DEVICE, without_leaks};

fn placeholder(len: usize) -> Array {
    Array::placeholder(0, Float32, *DEVICE, Layout::contiguous(&[len]).unwrap())
}

/// The elements of the one result of `work`, which must take just the one slot that was `declared`.
fn within(cx: Context, declared: Scratch, work: impl Fn(Allocator) -> Result<Outputs>) -> Vec<f64> {
    let &[bytes] = declared.slots() else { panic!("it declared {declared:?}") };
    let (region, usage) = (Region::new(cx.allocator().pool(), 0, bytes).unwrap(), Mutex::default());
    let slot = 0..bytes;
    let frame = Frame {
        caller: cx.allocator(),
        region: Some(&region),
        slots: std::slice::from_ref(&slot),
        places: &[Place::Pool],
        allocated: 0.into(),
        usage: Some(&usage),
    };
    let results = work(Allocator::Frame(&frame)).unwrap();
    assert_eq!(*locked(&usage), Usage { scratch: vec![bytes], unplanned: 0 });
    Plain::of(&results[0]).values()
}

#[test]
#[ignore = "it needs a CUDA device"]
fn a_reduction_takes_the_same_scratch_however_it_is_aligned() {
    let results = [(Float32, Layout::contiguous(&[]).unwrap())];
    let sum = Primitive::Reduce { op: ReduceOp::Sum, axes: [0][..].into() };
    // Wide loads sum the shorter in one pass, and narrow ones in two.
    for (len, start) in [(20_000, 0), (20_000, 1), (70_000, 0), (70_000, 1)] {
        let total = without_leaks(|cx| {
            let cuda = backend(*DEVICE);
            let all = View::Dense.of(cx, &Plain::from_fn(Float32, &[len + 1], |_| 1.0));
            let x = [all.view(all.layout().narrow(0, start, len))];
            within(cx, cuda.scratch(&sum, &[placeholder(len)], &results), |allocator| {
                cuda.run(allocator, &sum, &x, &results, Default::default())
            })
        });
        assert_eq!(total, [len as f64]);
    }
}

#[test]
#[ignore = "it needs a CUDA device"]
fn the_arguments_that_a_launch_uploads_are_declared() {
    const TERMS: usize = 40;
    let add = |n: usize| {
        let sum = n.checked_sub(1).map_or(Argument::Input(0), Argument::Step);
        let arguments = [sum, Argument::Input(n + 1)][..].into();
        Step { op: MapOp::Binary(BinaryOp::Add), dtype: Float32, arguments }
    };
    let (inputs, steps) = (vec![(Float32, Access::Flat); TERMS], (0..TERMS - 1).map(add).collect());
    let (result, program) = (
        (Float32, Layout::contiguous(&[1500]).unwrap()),
        Program { inputs, steps, outputs: vec![TERMS - 2] },
    );
    let sums = without_leaks(|cx| {
        let kernel = backend(*DEVICE).compile(&program);
        let ones = View::Dense.of(cx, &Plain::from_fn(Float32, &[1500], |_| 1.0));
        let [dry, real] = [placeholder(1500), ones].map(|x| vec![x; TERMS]);
        let launch = |inputs| Launch { head: Head::None, inputs, result: &result, panels: None };
        within(cx, kernel.scratch(&launch(&dry)), |allocator| {
            let mut outputs =
                Outputs::from([Array::unwritten(allocator, Float32, result.1.clone())?]);
            kernel.run(allocator, &launch(&real), &mut outputs).map(|()| outputs)
        })
    });
    assert_eq!(sums, [TERMS as f64; 1500]);
}
