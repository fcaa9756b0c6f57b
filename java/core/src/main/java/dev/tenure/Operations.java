package dev.tenure;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Calls operations by name, with arrays in the place of integers. So a size, an axis or a count can
 * come from another array's sizes or elements, and a trace or a symbol follows it from call to
 * call.
 *
 * <pre>{@code
 * NDArray positions = Operations.call("arange", ND.dimOf(tokens, 1));
 * NDArray rows = Operations.call("reshape", x, ND.dimOf(x, 0), -1);
 * }</pre>
 *
 * <p>Names and parameters are those of the reference, docs/operations.md. What a method is called
 * on comes first.
 *
 * <ul>
 *   <li>An integer array of one element may stand for an {@code int}, a {@code long} or a number.
 *   <li>A {@link Complex} may stand for an array. It is weakly typed, as other numbers are.
 *   <li>A {@link QuantizedMatrix} may be the weight of {@code linear}.
 *   <li>Sizes, axes and pairs are an integer vector, a {@link Shape}, one integer, or a {@code
 *       List} or a Java array of integers and arrays of one element. An empty list of axes is no
 *       axes, and not all.
 *   <li>An index is a string, an {@link Index}, or a list of those. {@link Index#between} makes a
 *       slice whose bounds are arrays.
 *   <li>If an operation's last parameter is a list, its items may be given one by one.
 *   <li>A parameter in brackets may be null, and may be left out as in the typed methods.
 * </ul>
 */
public final class Operations {
  private Operations() {}

  /**
   * Calls an operation that gives one array, which joins the current scope.
   *
   * @throws ArgumentException if there is no such operation, or the arguments do not suit it
   */
  public static NDArray call(String operation, @Nullable Object... arguments) {
    if ("linear".equals(operation)
        && arguments.length > 1
        && arguments[1] instanceof QuantizedMatrix weight) {
      List<@Nullable Object> spelled = new ArrayList<>(Arrays.<@Nullable Object>asList(arguments));
      spelled.set(1, weight.blocks);
      spelled.add(2, weight.format().name());
      return call("quantizedLinear", spelled.toArray());
    }
    return prepare(operation, false, arguments).run();
  }

  /**
   * As {@link #call}, for an operation that gives a list, such as {@code topk} or {@code split}.
   */
  public static List<NDArray> callForList(String operation, @Nullable Object... arguments) {
    return prepare(operation, true, arguments).runForList();
  }

  private static Call prepare(String operation, boolean forList, @Nullable Object[] arguments) {
    Signature signature = Signature.of(requireNonNull(operation, "the operation's name is null"));
    if (signature.givesList() != forList) {
      throw new ArgumentException(
          operation
              + (forList
                  ? ": it gives one array. Use Operations.call."
                  : ": it gives a list of arrays. Use Operations.callForList."));
    }
    requireNonNull(arguments, "the arguments are null");
    return signature.bind(Arrays.<@Nullable Object>asList(arguments));
  }
}
