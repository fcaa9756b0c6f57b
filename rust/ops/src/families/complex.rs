//! Putting complex numbers together, and taking them apart.

use tenure_ir::{BinaryOp, DType, Result, Tuple, ensure, shape};
use tenure_memory::Array;

use super::creation::zeros_like;
use super::promotion::common_dtype;
use crate::operation::operations;
use crate::{Context, Operand};

operations!(
    /// Makes complex numbers from their `real` and `imag` parts, which broadcast together. Parts that
    /// `float32` holds give `complex64`. Others, and two plain numbers, give `complex128`.
    #[java(function)]
    pub fn complex(cx: Context, real: Operand, imag: Operand) -> Result<Array> {
        let shape = shape::broadcast(real.shape(), imag.shape())?;
        cx.joined(common_dtype(real, imag).to_complex(), [real, imag], &shape)
    }

    /// Gives the real part of each element. It shares storage.
    #[java(method)]
    #[takes(complex)]
    pub fn real(cx: Context, x: &Array) -> Result<Array> {
        Ok(if x.dtype().is_complex() { cx.parts(x)[0].clone() } else { x.clone() })
    }

    /// Gives the imaginary part of each element, which is zero for a real one. It shares storage.
    #[java(method)]
    #[takes(complex)]
    pub fn imag(cx: Context, x: &Array) -> Result<Array> {
        if x.dtype().is_complex() { Ok(cx.parts(x)[1].clone()) } else { zeros_like(cx, x) }
    }

    /// Gives the complex conjugate of each element. A real one stays as it is.
    #[java(method)]
    #[takes(complex)]
    pub fn conj(cx: Context, x: &Array) -> Result<Array> {
        cx.conjugate(x)
    }

    /// Gives the angle of each element from the positive real axis, from -π to π, within 1.5 ULP.
    #[java(method)]
    #[takes(complex)]
    pub fn angle(cx: Context, x: &Array) -> Result<Array> {
        let dtype = x.dtype().to_real().to_float();
        if !x.dtype().is_complex() {
            return cx.binary(BinaryOp::Atan2, dtype, 0.into(), x.into());
        }
        let [re, im] = cx.parts(x);
        cx.binary(BinaryOp::Atan2, dtype, (&im).into(), (&re).into())
    }

    /// Gives a complex array as a real one, with a new last axis for the real and the imaginary part
    /// of each element. It shares storage.
    #[java(method)]
    #[takes(complex)]
    pub fn view_as_real(_: Context, x: &Array) -> Result<Array> {
        ensure!(x.dtype().is_complex(), DType, "it takes complex numbers, not {}", x.dtype());
        ensure!(
            x.rank() < shape::MAX_RANK,
            Shape,
            "an array of rank {} has no room for another axis",
            x.rank()
        );
        Ok(x.pairs())
    }

    /// Undoes `viewAsReal`, for `float32` or `float64` with a last axis of size 2. It shares storage
    /// where the strides allow.
    #[java(method)]
    pub fn view_as_complex(cx: Context, x: &Array) -> Result<Array> {
        let dtype = x.dtype();
        ensure!(
            matches!(dtype, DType::Float32 | DType::Float64),
            DType,
            "it takes float32 or float64, not {dtype}"
        );
        ensure!(
            x.shape().last() == Some(&2),
            Shape,
            "the last axis of shape {} must have size 2",
            Tuple(x.shape())
        );
        cx.view_as_complex(x)
    }
);
