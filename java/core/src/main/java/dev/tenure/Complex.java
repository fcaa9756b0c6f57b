package dev.tenure;

import java.io.Serializable;

/**
 * One element of a complex array. Arithmetic is done on arrays: see {@link ND#scalar(Complex)}.
 *
 * @param real the real part
 * @param imag the imaginary part
 */
public record Complex(double real, double imag) implements Serializable {
  /** Returns its text in NumPy's form, such as {@code 1.0-2.5j}. */
  @Override
  public String toString() {
    return real + (Double.compare(imag, 0.0) < 0 ? "" : "+") + imag + "j";
  }
}
