package dev.tenure.benchmarks.twins;

import dev.tenure.DType;
import dev.tenure.NDArray;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * One computation in Tenure and in its Python peers.
 *
 * @param label its name without the dtype and the size, which it shares with its variants
 * @param tenure gives what is timed, for some inputs. What it does before that is not timed.
 * @param tolerance how far the results may differ, as a fraction of their largest element
 */
public record Twin(
    String name,
    String label,
    List<Input> inputs,
    Function<List<NDArray>, Supplier<NDArray>> tenure,
    Python python,
    double tolerance) {

  /**
   * Statements between semicolons, of which the last gives the result. They see the inputs as a, b
   * and c, and the library as xp: see namespaces.py. An empty one means that a library has no twin.
   */
  public record Python(String numpy, String pytorch) {
    /** Whether it may change its first input, of which it then needs a copy of its own. */
    public boolean writes() {
      return numpy.contains(";");
    }
  }

  /** A computation on one input. */
  @FunctionalInterface
  public interface Unary {
    NDArray of(NDArray a);
  }

  /** A computation on two inputs. */
  @FunctionalInterface
  public interface Binary {
    NDArray of(NDArray a, NDArray b);
  }

  /** A computation on three inputs. */
  @FunctionalInterface
  public interface Ternary {
    NDArray of(NDArray a, NDArray b, NDArray c);
  }

  /** Binds a computation to its inputs. Where there are fewer than three, the last is repeated. */
  public static Function<List<NDArray>, Supplier<NDArray>> binding(Ternary body) {
    return inputs -> {
      NDArray a = inputs.get(0);
      NDArray b = inputs.get(Math.min(1, inputs.size() - 1));
      NDArray c = inputs.get(inputs.size() - 1);
      return () -> body.of(a, b, c);
    };
  }

  /** What rounding explains in one operation on this dtype. */
  public static double toleranceOf(DType dtype) {
    return switch (dtype) {
      case FLOAT32, COMPLEX64 -> 1e-3;
      case FLOAT16 -> 1e-2;
      case BFLOAT16 -> 5e-2;
      default -> 1e-9;
    };
  }
}
