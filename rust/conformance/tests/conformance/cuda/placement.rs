//! Which device does the work, and what happens when it cannot.

use tenure_graph::{Cell, Compiled, Mode, Recording};
use tenure_ir::DType::*;
use tenure_ir::Number::{Bool as Flag, Int};
use tenure_ir::{Device, ErrorKind, Result};
use tenure_memory::Array;
use tenure_ops::{Context, Selector, Value, catalogue, set};
use tenure_ops::{arithmetic, indexing, manipulation, network, sorting};

use super::call;
use crate::cases::{call_compiled, record};
use crate::plain::Plain;
use crate::views::View;
use crate::{DEVICE, new_context, without_leaks};

fn counting(cx: Context, shape: &[usize]) -> Array {
    View::Dense.of(cx, &Plain::from_fn(Float32, shape, |i| i as f64))
}

#[test]
#[ignore = "it needs a CUDA device"]
fn any_layout_survives_a_tour_of_the_devices() {
    let tour: Vec<_> =
        tenure_cuda::available().into_iter().map(Device::Cuda).chain([Device::Cpu]).collect();
    assert!(tour.contains(&DEVICE));
    for view in View::ALL {
        without_leaks(|cx| {
            let plain = Plain::seeded(Int16, &[3, 4, 5], 0).repeated_along(1);
            let mut x = view.of(cx.on(Device::Cpu).unwrap(), &plain);
            for &device in &tour {
                x = manipulation::to(cx, &x, device).unwrap();
                x = x.view(x.layout().permute(&[2, 1, 0]));
                assert_eq!(x.device(), device);
            }
            let order = if tour.len() % 2 == 0 { [0, 1, 2] } else { [2, 1, 0] };
            assert_eq!(Plain::of(&x).check(&plain.permuted(&order), 0), Ok(()), "{view:?}");
        });
    }
}

#[test]
#[ignore = "it needs a CUDA device"]
fn operands_on_different_devices_are_refused() {
    without_leaks(|cx| {
        let (mut here, there) = (counting(cx, &[2]), counting(cx.on(Device::Cpu).unwrap(), &[2]));
        let [a, b] = [&here, &there].map(|x| Value::Array(x.clone()));
        let index = Value::Indices(vec![Selector::Array(there.clone())]);
        let errors = [
            call(cx, "add", [a.clone(), b]).map(drop),
            call(cx, "get", [a, index]).map(drop),
            call(
                cx,
                "concat",
                [Value::Arrays(vec![here.clone(), there.clone()]), Value::Number(Int(0))],
            )
            .map(drop),
            set(cx, &mut here, &[], (&there).into()),
        ];
        for error in errors.map(Result::unwrap_err) {
            assert_eq!(error.kind(), ErrorKind::Device);
            assert!(error.to_string().contains(&format!("{} and cpu", *DEVICE)), "{error}");
        }
    });
}

#[test]
#[ignore = "it needs a CUDA device"]
fn the_first_bad_index_is_named_and_the_device_goes_on() {
    without_leaks(|cx| {
        let x = counting(cx, &[10]);
        let take = |index: fn(usize) -> f64| {
            indexing::take(
                cx,
                &x,
                &View::Dense.of(cx, &Plain::from_fn(Int32, &[3000], index)),
                None,
            )
        };
        let error = take(|i| if i < 1234 { -10.0 } else { i as f64 }).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Index);
        assert_eq!(error.to_string(), "index 1234 is out of range for axis 0 of size 10");
        assert_eq!(Plain::of(&take(|_| -3.0).unwrap()).values(), [7.0; 3000]);
    });
}

#[test]
#[ignore = "it needs a CUDA device"]
fn running_out_at_any_point_frees_what_was_taken() {
    let cx = new_context();
    let (pool, x) = (cx.allocator().pool(), counting(cx, &[2, 600]));
    let operations: [&dyn Fn() -> Result<Array>; 3] = [
        &|| sorting::sort(cx, &x, -1, true),
        &|| indexing::get(cx, &x, &[Selector::Array(manipulation::astype(cx, &x, Bool)?)]),
        &|| network::scaled_dot_product_attention(cx, &x, &x, &x, None, true, None),
    ];
    for operation in operations {
        pool.set_limit(usize::MAX);
        let (live, want) = (pool.stats().live_bytes, Plain::of(&operation().unwrap()));
        pool.trim();
        let (held, mut failures) = (pool.stats().reserved_bytes, 0);
        let got = loop {
            pool.set_limit(held + 512 * failures);
            match operation() {
                Ok(result) => break result,
                Err(error) => {
                    assert!(matches!(error.kind(), ErrorKind::OutOfMemory | ErrorKind::TooLarge))
                }
            }
            assert_eq!((pool.stats().live_bytes, pool.stats().scratch_bytes), (live, 0));
            failures += 1;
        };
        assert!(failures > 5 && Plain::of(&got) == want);
    }
}

#[test]
#[ignore = "it needs a CUDA device"]
fn a_compiled_gradient_takes_no_main_memory() {
    let cx = new_context();
    let (x, host) = (counting(cx, &[3, 3]), cx.allocator().pool().head());
    host.trim();
    let before = host.stats().system_allocations;
    let (function, trace) = (Compiled::new(false), Recording::new(host, Mode::Trace));
    let w = trace.watch(&trace.add_inputs(vec![x.clone()]).unwrap()[0]).unwrap();
    let step = |name, cells: &[&Cell], rest: &[Value]| {
        let cells: Vec<_> = cells.iter().copied().cloned().collect();
        let arguments =
            cells.iter().map(|x| Value::Array(x.describe())).chain(rest.iter().cloned());
        record(&trace, catalogue::find(name).unwrap(), arguments.collect(), &cells)
            .unwrap()
            .remove(0)
    };
    let total = step(
        "sum",
        &[&step("matmul", &[&w, &w], &[])],
        &[Value::Absent, Value::Number(Flag(false)), Value::Absent],
    );
    let one = step("onesLike", &[&total], &[]);
    trace.set_returned(&trace.gradients(&[total], &[one], &[w]).unwrap()).unwrap();
    function.install(&trace).unwrap();
    let gradient = call_compiled(cx, &function, &[Cell::new(x)]).unwrap().unwrap().remove(0);
    let doubled = arithmetic::mul(cx, (&gradient).into(), Int(2).into()).unwrap();

    assert_eq!(host.stats().system_allocations, before);
    // The sum of row j and that of column i.
    let want =
        Plain::from_fn(Float32, &[3, 3], |n| 2.0 * ((9 * (n % 3) + 3) + (3 * (n / 3) + 9)) as f64);
    assert_eq!(Plain::of(&doubled).check(&want, 0), Ok(()));
}
