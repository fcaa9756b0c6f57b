package dev.tenure.examples.models;

import dev.tenure.NDArray;

/** A normalisation of the last axis, with its learned scale and shift. */
record LayerNorm(NDArray weight, NDArray bias, double epsilon) {
  NDArray apply(NDArray x) {
    return x.layerNorm(weight, bias, epsilon);
  }
}
