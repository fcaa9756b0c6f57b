//! Refusals of common mistakes, which must give the way out.

use tenure_ir::{DType, Device, ErrorKind};
use tenure_memory::Allocator;
use tenure_ops::{Context, Value};

use super::{Call, array, int, list};

/// The refusal of a call on the CPU, under a limit of 64 MiB.
fn refusal(call: impl FnOnce(&dyn Fn(DType, &[i64]) -> Value) -> Call) -> (ErrorKind, String) {
    let pool = crate::new_pool();
    pool.set_limit(64 << 20);
    let cx = Context::new(Allocator::Pool(pool)).on(Device::Cpu).unwrap();
    let zeros = |dtype, shape: &[i64]| {
        let spread = Call::new("broadcastTo", [array(cx, dtype, &[], &[0.0]), list(shape)]);
        Value::Array(spread.eager(cx).unwrap().remove(0))
    };
    let error = call(&zeros).eager(cx).expect_err("it succeeded");
    (error.kind(), error.to_string())
}

#[test]
fn logits_with_their_classes_last_are_to_be_moved() {
    let with_labels = |shape: &'static [i64]| {
        refusal(|zeros| {
            Call::new(
                "crossEntropy",
                [zeros(DType::Float32, &[2, 5, 7]), zeros(DType::Int64, shape)],
            )
        })
        .1
    };
    assert!(with_labels(&[2, 5]).contains("call moveaxis(-1, 1) on the logits"));
    assert!(with_labels(&[2]).contains("need labels of shape (2, 7)"));
}

#[test]
fn two_axes_of_four_are_to_be_swapped() {
    let (_, message) = refusal(|zeros| {
        Call::new("transpose", [zeros(DType::Float32, &[1, 2, 3, 4]), list(&[1, 2])])
    });
    assert!(message.ends_with("use swapaxes(1, 2)."), "{message}");
}

#[test]
fn a_square_factor_that_does_not_fit_is_to_be_left_out() {
    for shape in [[200_000, 5], [5, 200_000]] {
        let (_, message) = refusal(|zeros| Call::new("svd", [zeros(DType::Float32, &shape)]));
        assert!(message.contains("(200000, 200000). Use svd(false)"), "{message}");
    }
    let complete = Value::Text("complete".into());
    let (_, message) =
        refusal(|zeros| Call::new("qr", [zeros(DType::Float32, &[200_000, 5]), complete]));
    assert!(message.contains(r#"Use qr("reduced")"#), "{message}");
}

#[test]
fn more_views_than_fit_under_the_limit_are_refused() {
    for (name, argument) in [("unstack", 0), ("split", 4_000_000)] {
        let (kind, message) =
            refusal(|zeros| Call::new(name, [zeros(DType::Int8, &[4_000_000]), int(argument)]));
        assert_eq!(kind, ErrorKind::TooLarge, "{message}");
    }
}
