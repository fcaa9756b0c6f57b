package dev.tenure;

import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/** Plausible arguments for any public method, for tests that call them all. */
final class Samples {
  private Samples() {}

  static List<Method> publicMethods(Class<?> type) {
    return Stream.of(type.getDeclaredMethods())
        .filter(method -> Modifier.isPublic(method.getModifiers()))
        .sorted(Comparator.comparing(Method::toString))
        .toList();
  }

  static Object[] argumentsFor(Method method) {
    return argumentsFor(method, 0);
  }

  /**
   * Each {@code variant} picks other arrays and numbers, since no one choice suits every operation.
   */
  static Object[] argumentsFor(Method method, int variant) {
    Random random = new Random(variant);
    return Stream.of(method.getParameterTypes()).map(type -> sample(type, random)).toArray();
  }

  static Object sample(Class<?> type, Random random) {
    int small = random.nextInt(3);
    return switch (type.getSimpleName()) {
      case "NDArray" -> array(random);
      case "List" -> Collections.nCopies(2, array(random));
      case "Generator" -> Generator.of(1);
      case "QuantizedMatrix" -> QuantizedMatrix.of(ND.ones(2, 32), Quantization.Q4_0);
      case "Scalar" -> Scalar.of(small);
      case "double" -> (Object) (small / 2.0);
      case "float" -> (Object) (small / 2f);
      case "long" -> (Object) (small + 1L);
      case "int" -> (Object) small;
      case "boolean" -> (Object) (small == 0);
      case "DType" -> small == 0 ? DType.FLOAT16 : DType.FLOAT64;
      case "Device" -> Device.cpu();
      case "Shape" -> Shape.of(2, 2);
      case "long[]" -> new long[] {2, 2};
      case "int[]" -> small == 0 ? new int[] {1, 0} : new int[] {0};
      case "Buffer", "ByteBuffer" -> ByteBuffer.allocate(32);
      case "Class" -> float[][].class;
      case "String" -> small == 1 ? "...a,...a" : "0";
      case "Index[]" -> new Index[] {Index.all().step(-1)};
      default -> type.isArray() ? Array.newInstance(type.getComponentType(), 4) : null;
    };
  }

  /** Most are views or of narrow dtypes, so that operations need scratch and temporaries too. */
  private static NDArray array(Random random) {
    return switch (random.nextInt(6)) {
      case 0 -> ND.array(new int[] {1, 0, 1, 1}, 2, 2).transpose();
      case 1 -> ND.array(new long[] {1, 0});
      case 2 -> ND.ones(1, 2, 2, 2).get("..., ::-1");
      case 3 -> ND.array(new float[] {1, 2});
      default -> ND.array(new float[] {4, 1, 1, 3}, 2, 2).astype(DType.FLOAT16).transpose();
    };
  }
}
