//! How much stack each operation takes. The JVM guarantees native code 28 KiB on Windows, and dies
//! if it takes more than there is.

use std::collections::{BTreeMap, HashSet};
use std::hint::black_box;
use std::thread;

use tenure_ir::Device;
use tenure_memory::{Allocator, Array};
use tenure_ops::Context;

use super::decode::{Case, Expected};
use super::graphs::Route;
use super::subject::Subject;
use super::{DEVICE, load};
use crate::plain::Plain;
use crate::views::View;

/// How much stack is left when a call begins, and how much of that it may touch.
///
/// Each room is small enough that whatever asks for more moves to a new stack, and large enough that
/// a kernel over the budget fails this test without ending it.
struct Allowance {
    room: usize,
    budget: usize,
}

/// The budget is what the JNI boundary leaves of the 28 KiB.
const EAGER: Allowance = Allowance { room: 56 << 10, budget: 26 << 10 };

/// A plan makes sure of 64 KiB, of which the JVM's guard pages take 16.
const PLANNED: Allowance = Allowance { room: 92 << 10, budget: 48 << 10 };

/// Large operands take other paths than the recorded cases do.
const LARGE: usize = 40_000;

const PAINT: u64 = 0x5ca1_ab1e_f00d_cafe;

#[test]
fn every_operation_fits_the_stack_that_the_jvm_guarantees() {
    let optimised = !cfg!(debug_assertions) || option_env!("TENURE_OPTIMISED").is_some();
    if !optimised || *DEVICE != Device::Cpu {
        return;
    }
    let thread = thread::Builder::new().stack_size(1 << 20).spawn(measure_all).unwrap();
    let most = thread.join().unwrap();
    for (way, Allowance { budget, .. }) in [EAGER, PLANNED].into_iter().enumerate() {
        let mut used: Vec<_> = most.iter().map(|(name, bytes)| (bytes[way], name)).collect();
        used.sort_unstable_by(|a, b| b.cmp(a));
        println!("the most of {budget} bytes of stack: {:?}", &used[..used.len().min(8)]);
        assert!(used[0].0 > 2048, "the paint shows nothing");
        used.retain(|&(bytes, _)| bytes > budget);
        assert_eq!(used, []);
    }
}

/// For each operation, the most bytes that it took eagerly, and in a plan.
fn measure_all() -> BTreeMap<&'static str, [usize; 2]> {
    let pool = crate::new_pool();
    pool.set_limit(16 << 20);
    let cx = Context::new(Allocator::Pool(pool));
    let (mut most, mut tried) = (BTreeMap::new(), HashSet::new());
    for (_, case) in load() {
        let kinds: Vec<_> = case.arrays.iter().map(|x| (x.dtype, x.shape.len())).collect();
        let name = case.subject.name();
        let is_empty = case.arrays.iter().any(|x| x.shape.contains(&0));
        if matches!(case.expected, Expected::Error { .. })
            || is_empty
            || !tried.insert((name, kinds))
        {
            continue;
        }
        let views = [View::Dense, View::Transposed];
        let (small, large) = (views[tried.len() % 2], views[tried.len() / 2 % 2]);
        for (view, operands) in [(small, case.arrays.clone()), (large, enlarged(&case.arrays))] {
            let arrays: Vec<_> = operands.iter().map(|x| view.of(cx, x)).collect();
            let most = most.entry(name).or_insert([0; 2]);
            let [eager, planned] = measure_case(cx, &case, arrays);
            *most = [most[0].max(eager), most[1].max(planned)];
        }
    }
    most
}

/// Noise in the same proportions. An operation may refuse it, and is then measured as far as it got.
fn enlarged(arrays: &[Plain]) -> Vec<Plain> {
    let room = |x: &Plain| {
        let size: usize = x.shape.iter().product();
        (LARGE as f64 / size as f64).powf(1.0 / x.shape.len().max(1) as f64) as usize
    };
    let factor = arrays.iter().map(room).min().unwrap_or(1).max(1);
    let enlarge = |x: &Plain| {
        let shape: Vec<_> = x.shape.iter().map(|&n| if n == 1 { 1 } else { n * factor }).collect();
        Plain::noise(x.dtype, &shape, 0)
    };
    arrays.iter().map(enlarge).collect()
}

fn measure_case(cx: Context, case: &Case, arrays: Vec<Array>) -> [usize; 2] {
    let arguments = case.arguments(arrays.clone());
    let eager = match case.subject {
        // Its results are not read, since one may be a broadcast of billions of elements.
        Subject::Operation(operation) => {
            measure(EAGER.room, || drop(operation.run_all(cx, &arguments)))
        }
        other => measure(EAGER.room, || drop(other.call(cx, arguments))),
    };
    if matches!(case.subject, Subject::Print) {
        return [eager, 0];
    }
    [eager, measure(PLANNED.room, || drop(Route::Compiled.run(cx, case, arrays)))]
}

/// Runs `body` with about `room` bytes of stack left, and gives how many of them it touched.
#[inline(never)]
fn measure(room: usize, body: impl FnOnce()) -> usize {
    let left = stacker::remaining_stack().expect("the system says where the stack ends");
    if left > room {
        let padding = black_box([0u8; 2048]);
        let used = measure(room, body);
        black_box(&padding);
        return used;
    }
    let marker = 0u64;
    let top = (&raw const marker).expose_provenance();
    // This function's own frame lies just below `top`, and the guard page at the far end.
    let painted = (top - left + 8192).next_multiple_of(8)..top - 1024;
    let word = std::ptr::with_exposed_provenance_mut::<u64>;
    for address in painted.clone().step_by(8) {
        // SAFETY: this is the thread's own stack, and no frame lies there now.
        unsafe { word(address).write_volatile(PAINT) };
    }
    apart(body);
    // SAFETY: as above, and the words have been written.
    let touched = painted.step_by(8).find(|&at| unsafe { word(at).read_volatile() } != PAINT);
    touched.map_or(0, |deepest| top - deepest)
}

#[inline(never)]
fn apart(body: impl FnOnce()) {
    body();
}
