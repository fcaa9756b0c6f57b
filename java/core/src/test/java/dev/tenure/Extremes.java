package dev.tenure;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Calls a method with the arguments likeliest to overflow something. */
final class Extremes {
  private static final long[] LONGS = {
    0,
    1,
    1,
    2,
    2,
    3,
    -1,
    -2,
    64,
    Integer.MAX_VALUE,
    Integer.MIN_VALUE,
    Long.MAX_VALUE,
    Long.MIN_VALUE
  };
  private static final double[] DOUBLES = {
    0, 0.5, 1, -1, 1e300, Double.NaN, Double.NEGATIVE_INFINITY
  };
  private static final long[][] SHAPES = {
    {},
    {0},
    {1},
    {2},
    {2, 2},
    {2, 2},
    {0, 2},
    {2, 0},
    {3, 2},
    {2, 2, 2},
    {0, 2, 2},
    {2, 2, 2, 2},
    {1, 2, 0, 2}
  };
  private static final List<String> TEXTS =
      List.of(
          "",
          "0",
          "::-1",
          "ij",
          "wrap",
          "reflect",
          "constant",
          "left",
          "linear",
          "mean",
          "none",
          "...a,...a",
          "ii",
          "reduced");

  private Extremes() {}

  static boolean suits(Method method) {
    return method.getExceptionTypes().length == 0
        && !Set.of("detach", "close").contains(method.getName());
  }

  /** Describes the call if it panics, which is what a plain {@link TenureException} means. */
  static Optional<String> panicOf(Method method, Random random) throws IllegalAccessException {
    try (ResourceScope scope = ResourceScope.open()) {
      Object receiver = argument(method.getDeclaringClass(), random);
      Object[] arguments =
          Stream.of(method.getParameterTypes()).map(type -> argument(type, random)).toArray();
      try {
        method.invoke(receiver, arguments);
      } catch (InvocationTargetException wrapper) {
        if (wrapper.getCause().getClass() == TenureException.class) {
          return Optional.of(
              wrapper.getCause().getMessage()
                  + ": "
                  + method
                  + " on "
                  + receiver
                  + " with "
                  + Arrays.deepToString(arguments));
        }
      }
    }
    return Optional.empty();
  }

  private static Object argument(Class<?> type, Random random) {
    long[] longs =
        random.ints(random.nextInt(4), 0, LONGS.length).mapToLong(i -> LONGS[i]).toArray();
    long one = LONGS[random.nextInt(LONGS.length)];
    double real = DOUBLES[random.nextInt(DOUBLES.length)];
    DType dtype = List.of(DType.values()).get(random.nextInt(DType.values().length));
    Shape shape = Shape.of(SHAPES[random.nextInt(SHAPES.length)]);
    return switch (type.getSimpleName()) {
      case "NDArray" ->
          (random.nextBoolean() ? ND.full(shape, one) : ND.full(shape, real)).astype(dtype);
      case "List" ->
          Stream.generate(() -> argument(NDArray.class, random)).limit(longs.length).toList();
      case "Scalar" -> random.nextBoolean() ? Scalar.of(one) : Scalar.of(real);
      case "double" -> (Object) real;
      case "long" -> (Object) one;
      case "int" -> (Object) (int) one;
      case "DType" -> dtype;
      case "Shape" -> shape;
      case "long[]" -> longs;
      case "int[]" -> LongStream.of(longs).mapToInt(value -> (int) value).toArray();
      case "String" -> TEXTS.get(random.nextInt(TEXTS.size()));
      case "Index[]" ->
          LongStream.of(longs).mapToObj(value -> item(value, random)).toArray(Index[]::new);
      default -> Samples.sample(type, random);
    };
  }

  private static Index item(long value, Random random) {
    return switch (random.nextInt(5)) {
      case 0 -> Index.at(value);
      case 1 -> Index.from(value).step(LONGS[random.nextInt(LONGS.length)]);
      case 2 -> random.nextBoolean() ? Index.newAxis() : Index.ellipsis();
      default -> Index.of((NDArray) argument(NDArray.class, random));
    };
  }
}
