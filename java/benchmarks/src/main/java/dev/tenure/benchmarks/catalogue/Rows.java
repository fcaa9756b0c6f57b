package dev.tenure.benchmarks.catalogue;

import dev.tenure.DType;
import dev.tenure.benchmarks.twins.Input;
import dev.tenure.benchmarks.twins.Twin;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;

/**
 * Collects the twins of operations, each at every size.
 *
 * <p>A label is an operation's name, with a variant after a slash. One Python expression serves
 * both peers, and of two the first is NumPy's.
 */
public final class Rows {
  static final List<DType> FLOATS = List.of(DType.FLOAT32, DType.FLOAT64);
  static final List<DType> SINGLE = List.of(DType.FLOAT32);
  static final List<DType> DOUBLE = List.of(DType.FLOAT64);
  static final List<DType> INTEGERS = List.of(DType.INT32, DType.INT64);
  static final List<DType> LONG = List.of(DType.INT64);
  static final List<DType> NUMBERS = List.of(DType.FLOAT32, DType.FLOAT64, DType.INT64);
  static final List<DType> COMPLEX = List.of(DType.COMPLEX64, DType.COMPLEX128);
  static final List<DType> BOOLEAN = List.of(DType.BOOL);
  static final List<DType> EVERY =
      List.of(
          DType.FLOAT32,
          DType.FLOAT64,
          DType.INT64,
          DType.INT32,
          DType.UINT8,
          DType.FLOAT16,
          DType.BFLOAT16);

  private final List<Twin> twins = new ArrayList<>();

  private Rows() {}

  /** Those of the whole catalogue. */
  public static List<Twin> all() {
    var rows = new Rows();
    ElementwiseRows.addTo(rows);
    ReductionRows.addTo(rows);
    StructureRows.addTo(rows);
    AlgebraRows.addTo(rows);
    NetworkRows.addTo(rows);
    LayerRows.addTo(rows);
    ComplexRows.addTo(rows);
    FourierRows.addTo(rows);
    AnalysisRows.addTo(rows);
    ArrangementRows.addTo(rows);
    TableRows.addTo(rows);
    return List.copyOf(rows.twins);
  }

  On on(List<DType> dtypes, Function<Case, Input> a) {
    return new On(dtypes, List.of(a));
  }

  On on(List<DType> dtypes, Function<Case, Input> a, Function<Case, Input> b) {
    return new On(dtypes, List.of(a, b));
  }

  On on(
      List<DType> dtypes,
      Function<Case, Input> a,
      Function<Case, Input> b,
      Function<Case, Input> c) {
    return new On(dtypes, List.of(a, b, c));
  }

  /** Adds operations on the same inputs. */
  final class On {
    private final List<DType> dtypes;
    private final List<Function<Case, Input>> inputs;
    private boolean draws;

    private On(List<DType> dtypes, List<Function<Case, Input>> inputs) {
      this.dtypes = dtypes;
      this.inputs = inputs;
    }

    /** Those that follow draw random numbers, so only the sizes of their results are compared. */
    On drawing() {
      draws = true;
      return this;
    }

    On add(String label, Twin.Unary body, String... python) {
      return add(label, (a, b, c) -> body.of(a), python);
    }

    On add(String label, Twin.Binary body, String... python) {
      return add(label, (a, b, c) -> body.of(a, b), python);
    }

    On add(String label, Twin.Ternary body, String... python) {
      for (DType dtype : dtypes) {
        var source =
            new Twin.Python(dtype == DType.BFLOAT16 ? "" : python[0], python[python.length - 1]);
        for (Case.Size size : Case.Size.values()) {
          var at = new Case(dtype, size);
          String name = String.join("-", "op", label, lowerCase(dtype), lowerCase(size));
          twins.add(
              new Twin(
                  name,
                  label + " " + lowerCase(dtype),
                  inputs.stream().map(input -> input.apply(at)).toList(),
                  Twin.binding(body),
                  source,
                  draws ? Double.POSITIVE_INFINITY : Twin.toleranceOf(dtype)));
        }
      }
      return this;
    }
  }

  private static String lowerCase(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT);
  }
}
