//! Arrays of more elements than an `i32` can count.

use tenure_ir::Number::Int;
use tenure_ir::{DType, Index, Result};
use tenure_memory::Array;
use tenure_ops::{Selector, Sizes, set};
use tenure_ops::{arithmetic, creation, indexing, reduction};

use crate::plain::Plain;
use crate::views::View;
use crate::without_leaks;

const LEN: i64 = (1 << 31) + 1000;

#[test]
#[ignore = "takes 4.3 GB; run it with --ignored"]
fn positions_past_2_to_the_31_are_reached() -> Result<()> {
    let value = |x: Array| Plain::of(&x).at(0) as i64;
    without_leaks(|cx| {
        let mut x = creation::ones(cx, None, Some(DType::UInt8), Sizes(&[LEN]))?;
        set(cx, &mut x, &[Index::At(LEN - 5)], Int(9).into())?;
        let backwards = indexing::get(
            cx,
            &x,
            &[Selector::Basic(Index::Slice { start: None, stop: None, step: -1 })],
        )?;
        assert_eq!(value(reduction::argmax(cx, &backwards, None, false)?), 4);

        let y = arithmetic::add(cx, (&x).into(), Int(1).into())?;
        assert_eq!(value(reduction::sum(cx, &y, None, false, None)?), 2 * LEN + 8);
        assert_eq!(value(reduction::argmax(cx, &y, None, false)?), LEN - 5);
        let position = View::Dense.of(cx, &Plain::from_fn(DType::Int64, &[], |_| (LEN - 5) as f64));
        assert_eq!(value(indexing::take(cx, &y, &position, None)?), 10);
        Ok(())
    })
}
