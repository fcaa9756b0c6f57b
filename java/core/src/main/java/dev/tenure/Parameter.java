package dev.tenure;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One parameter of an operation that is called by name, which checks and packs its argument.
 *
 * @param fallback its default as a Rust literal, or the empty string
 */
record Parameter(
    String operation, int position, String name, Kind kind, boolean optional, String fallback) {

  /** {@code ParamKind} of rust/ops/src/parameter.rs. */
  enum Kind {
    ARRAY,
    ARRAYS,
    OPERAND,
    NUMBER,
    INT,
    LONG,
    DOUBLE,
    FLAG,
    TEXT,
    DTYPE,
    DEVICE,
    AXES,
    SIZES,
    PAIR,
    INDICES,
    GENERATOR
  }

  boolean mayBeLeftOut() {
    return optional || !fallback.isEmpty();
  }

  boolean isList() {
    return kind == Kind.AXES || kind == Kind.SIZES || kind == Kind.INDICES;
  }

  /** Returns whether the type of an argument shows that it is for a later parameter. */
  boolean isPassedOverBy(@Nullable Object argument) {
    return switch (kind) {
      case DEVICE -> argument != null && !(argument instanceof Device);
      case DTYPE -> argument != null && !(argument instanceof DType);
      case FLAG -> false;
      default -> optional && argument instanceof Boolean;
    };
  }

  /** Packs an argument. Null leaves it out. */
  void put(Call call, @Nullable Object argument) {
    if (argument != null) {
      pack(optional ? call.present() : call, argument);
    } else if (optional) {
      call.absent();
    } else if (fallback.isEmpty()) {
      throw new NullPointerException(role() + " is null");
    } else {
      pack(call, parsedFallback());
    }
  }

  private Object parsedFallback() {
    if (kind == Kind.TEXT) {
      return fallback.substring(1, fallback.length() - 1);
    }
    if (kind == Kind.FLAG) {
      return Boolean.valueOf(fallback);
    }
    String number = fallback.replace(" ", "");
    return number.matches("-?\\d+")
        ? (Object) Long.valueOf(number)
        : (Object) Double.valueOf(number);
  }

  private void pack(Call call, Object argument) {
    var unused =
        switch (kind) {
          case ARRAY -> call.put(as(NDArray.class, argument));
          case ARRAYS -> call.put(items(argument).stream().map(x -> as(NDArray.class, x)).toList());
          case OPERAND ->
              argument instanceof NDArray array ? call.operand(array) : number(call, argument);
          case NUMBER -> number(call, argument);
          case INT, LONG -> call.put(integer(call, Call.WHOLE, argument));
          case DOUBLE -> call.put(as(Number.class, argument).doubleValue());
          case FLAG -> call.put(as(Boolean.class, argument).booleanValue());
          case TEXT -> call.text(as(String.class, argument));
          case DTYPE -> call.put(as(DType.class, argument));
          case DEVICE -> call.put(as(Device.class, argument));
          case AXES, SIZES, PAIR ->
              argument instanceof int[] axes ? call.put(axes) : call.put(integers(call, argument));
          case INDICES -> call.put(index(argument));
          case GENERATOR -> call.put(as(Generator.class, argument));
        };
  }

  private Call number(Call call, Object argument) {
    if (argument instanceof Scalar scalar) {
      return call.operand(scalar);
    }
    if (argument instanceof Boolean flag) {
      return call.operand(flag.booleanValue());
    }
    if (argument instanceof Double || argument instanceof Float) {
      return call.operand(((Number) argument).doubleValue());
    }
    if (argument instanceof NDArray || IntegerSource.isLiteral(argument)) {
      return call.operand(integer(call, Call.WHOLE, argument));
    }
    throw refusal("a double, a long, a Scalar or an array", argument);
  }

  private long integer(Call call, int part, Object argument) {
    // Most are in range, and need no role for a message.
    if (argument instanceof Long n && (n == n.intValue() || !takesInts())) {
      return n;
    }
    return argument instanceof NDArray array
        ? call.integers(position, part, IntegerSource.one(role(), array, takesInts()))[0]
        : IntegerSource.literal(role(), argument, takesInts());
  }

  private long[] integers(Call call, Object argument) {
    if (argument instanceof NDArray array) {
      return call.integers(position, Call.WHOLE, IntegerSource.list(role(), array, takesInts()));
    }
    if (argument instanceof long[] sizes && !takesInts()) {
      return sizes;
    }
    List<Object> items = items(argument instanceof Shape shape ? shape.toArray() : argument);
    long[] integers = new long[items.size()];
    Arrays.setAll(integers, n -> integer(call, n, items.get(n)));
    return integers;
  }

  private Index[] index(Object argument) {
    if (argument instanceof Index[] typed) {
      return typed;
    }
    List<Index> index = new ArrayList<>();
    for (Object item : items(argument)) {
      if (item instanceof String text) {
        index.addAll(Arrays.asList(Index.parse(text)));
      } else if (item instanceof NDArray array) {
        index.add(Index.of(array));
      } else if (IntegerSource.isLiteral(item)) {
        index.add(Index.at(((Number) item).longValue()));
      } else {
        index.add(as(Index.class, item));
      }
    }
    return index.toArray(new Index[0]);
  }

  /** Returns the items of a list or a Java array. Anything else is a list of itself. */
  private List<Object> items(Object argument) {
    List<?> given = List.of(argument);
    if (argument instanceof List<?> list) {
      given = list;
    } else if (argument instanceof Object[] array) {
      given = Arrays.asList(array);
    } else if (argument instanceof int[] array) {
      given = Arrays.stream(array).boxed().toList();
    } else if (argument instanceof long[] array) {
      given = Arrays.stream(array).boxed().toList();
    }
    List<Object> items = new ArrayList<>();
    for (Object item : given) {
      if (item == null) {
        throw new NullPointerException(role() + ": an item is null");
      }
      items.add(item);
    }
    return items;
  }

  private boolean takesInts() {
    return kind == Kind.INT || kind == Kind.AXES || kind == Kind.PAIR;
  }

  private <T> T as(Class<T> type, Object argument) {
    if (!type.isInstance(argument)) {
      throw refusal("the type " + type.getSimpleName(), argument);
    }
    return type.cast(argument);
  }

  private ArgumentException refusal(String needed, Object argument) {
    return new ArgumentException(
        "%s: it needs %s, not %s".formatted(role(), needed, argument.getClass().getSimpleName()));
  }

  private String role() {
    return operation + ": " + name;
  }
}
