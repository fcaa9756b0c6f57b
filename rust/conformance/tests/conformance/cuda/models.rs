//! Whole small models, and the kernels that only their sizes reach, on the device beside the CPU.

use tenure_graph::{Cell, Mode, Recording, Symbol};
use tenure_ir::DType::{self, *};
use tenure_ir::Number::{Bool as Flag, Int};
use tenure_ir::{Device, Result};
use tenure_memory::Array;
use tenure_ops::{Context, Sizes, Value, catalogue};
use tenure_ops::{
    activations, arithmetic, decoding, linalg, manipulation, network, quantized, sets,
};

use super::{agree, agree_near};
use crate::cases::record;
use crate::plain::Plain;
use crate::views::View;

/// Noise round zero, of this `height`.
fn noise(dtype: DType, shape: &[usize], seed: u32, height: f64) -> Plain {
    let fractions = Plain::noise(Float64, shape, seed);
    Plain::from_fn(dtype, shape, |i| (2.0 * fractions.at(i) - 1.0) * height)
}

#[test]
#[ignore = "it needs a CUDA device"]
fn an_imported_convolutional_network_gives_the_same_scores() {
    agree_near("an ONNX model", (0, 1e-5), |cx| {
        let (host, mut file) = (cx.on(Device::Cpu)?, Vec::new());
        let given = |shape: &[usize], seed| {
            Cell::new(View::Dense.of(host, &noise(Float32, shape, seed, 0.3)))
        };
        let recording = Recording::new(host.allocator().pool(), Mode::Deferred);
        let step = |name, cells: &[Cell], settings: Vec<Value>| {
            let arguments =
                cells.iter().map(|x| Value::Array(x.describe())).chain(settings).collect();
            record(&recording, catalogue::find(name).unwrap(), arguments, cells)
                .map(|mut y| y.remove(0))
        };
        let (list, int) = (|sizes: &[i64]| Value::List(sizes.into()), |n| Value::Number(Int(n)));
        let images = given(&[2, 3, 12, 12], 0);
        let mut x = images.clone();
        for (seed, channels) in [(1, 3), (3, 16)] {
            let operands = [x, given(&[16, channels, 3, 3], seed), given(&[16], seed + 1)];
            x = step("conv2d", &operands, vec![list(&[1]), list(&[1]), list(&[1]), int(1)])?;
            let pooling =
                vec![list(&[2]), list(&[2]), list(&[0]), list(&[1]), Value::Number(Flag(false))];
            x = step("maxPool2d", &[step("relu", &[x], Vec::new())?], pooling)?;
        }
        x = step("reshape", &[x], vec![list(&[-1, 144])])?;
        x = step(
            "softmax",
            &[step("matmul", &[x, given(&[144, 10], 5)], Vec::new())?],
            vec![int(-1)],
        )?;
        let symbol =
            Symbol::extract(&recording, &[("x".into(), images.clone())], &[("y".into(), x)])?;
        tenure_onnx::write(host.allocator().into(), &mut file, &symbol)?;
        let model = tenure_onnx::read(host.allocator().into(), &mut &file[..], &[])?;
        let model = model.to(host.allocator().pool(), cx.device())?;
        Ok(model.run(host.allocator(), vec![images.read()?])?.remove(0))
    });
}

#[test]
#[ignore = "it needs a CUDA device"]
fn a_quantised_language_model_gives_the_same_logits() {
    // The CPU also rounds the inputs of each product to 8 bits.
    for tokens in [1, 9] {
        agree_near("a language model", (0, 0.05), |cx| llama(cx, tokens));
    }
}

/// Two layers of width 64, with four heads that share two keys.
fn llama(cx: Context, tokens: usize) -> Result<Array> {
    let linear = |x: &Array, outputs: usize, seed: u32| {
        let weight = View::Dense.of(cx, &noise(Float32, &[outputs, x.shape()[1]], seed, 0.15));
        let format = ["Q8_0", "Q4_0"][seed as usize % 2];
        quantized::quantized_linear(cx, x, &quantized::quantize(cx, &weight, format)?, format, None)
    };
    let heads = |x: Array| {
        manipulation::swapaxes(
            cx,
            &manipulation::reshape(cx, &x, Sizes(&[tokens as i64, -1, 16]))?,
            0,
            1,
        )
    };
    let positions = View::Dense.of(cx, &Plain::from_fn(Int64, &[tokens], |i| i as f64));
    let turned = |x: Array| decoding::rotary(cx, &heads(x)?, &positions, None, false, None);
    let norm = |x: &Array| network::rms_norm(cx, x, None, None, None);
    let mut x = View::Dense.of(cx, &noise(Float32, &[tokens, 64], 0, 1.0));
    for seed in [10, 20] {
        let normal = norm(&x)?;
        let (query, key) =
            (turned(linear(&normal, 64, seed)?)?, turned(linear(&normal, 32, seed + 1)?)?);
        let value = cx.cast(&heads(linear(&normal, 32, seed + 2)?)?, Float16)?;
        let answers = decoding::causal_attention(
            cx,
            &query,
            &cx.cast(&key, Float16)?,
            &value,
            None,
            0,
            None,
        )?;
        let answers = manipulation::reshape(
            cx,
            &manipulation::swapaxes(cx, &answers, 0, 1)?,
            Sizes(&[-1, 64]),
        )?;
        x = arithmetic::add(cx, (&x).into(), (&linear(&answers, 64, seed + 3)?).into())?;
        let normal = norm(&x)?;
        let gate = activations::silu(cx, &linear(&normal, 96, seed + 4)?)?;
        let hidden = arithmetic::mul(cx, (&gate).into(), (&linear(&normal, 96, seed + 5)?).into())?;
        x = arithmetic::add(cx, (&x).into(), (&linear(&hidden, 64, seed + 6)?).into())?;
    }
    linear(&norm(&x)?, 100, 30)
}

#[test]
#[ignore = "it needs a CUDA device"]
fn attention_crosses_the_edges_of_its_tiles() {
    let masks =
        [None, Some(Plain::seeded(Bool, &[70, 75], 4)), Some(noise(Float32, &[2, 1, 75], 5, 3.0))];
    for (n, mask) in masks.iter().enumerate() {
        let (dtype, causal) = ([Float32, Float64, Float32][n], n != 1);
        agree_near(&format!("mask {n}"), (0, 1e-5), |cx| {
            let [q, k, v] = [(1, [2, 70, 20]), (2, [2, 75, 20]), (3, [2, 75, 130])]
                .map(|(seed, shape)| View::ALL[n].of(cx, &noise(dtype, &shape, seed, 2.0)));
            let mask = mask.as_ref().map(|mask| View::Dense.of(cx, mask));
            network::scaled_dot_product_attention(cx, &q, &k, &v, mask.as_ref(), causal, None)
        });
    }
}

#[test]
#[ignore = "it needs a CUDA device"]
fn products_of_16_bit_floats_are_summed_in_float32() {
    for (left, right) in [(Float16, Float16), (BFloat16, BFloat16), (Float16, Float32)] {
        for view in [View::Dense, View::Transposed, View::Stepped] {
            agree(&format!("{left} by {right} on {view:?}"), 0, |cx| {
                let a = view.of(cx, &Plain::seeded(left, &[2, 9, 300], 1));
                linalg::matmul(cx, &a, &view.of(cx, &Plain::seeded(right, &[2, 300, 11], 2)))
            });
        }
    }
}

#[test]
#[ignore = "it needs a CUDA device"]
fn a_bin_may_get_many_stretches_of_weights() {
    agree("three bins", 0, |cx| {
        let bins =
            Plain::from_fn(
                Int64,
                &[9000],
                |i| if i % 100 == 0 { (i % 200 / 50) as f64 } else { 1.0 },
            );
        let weights = View::Dense.of(cx, &Plain::seeded(Float64, &[9000], 1));
        sets::bincount(cx, &View::Dense.of(cx, &bins), Some(&weights), 0)
    });
}
