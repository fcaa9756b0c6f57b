package dev.tenure;

import dev.tenure.internal.bridge.Batch;
import dev.tenure.internal.bridge.Native;
import dev.tenure.internal.collector.Collector;
import dev.tenure.internal.recording.Recording;
import dev.tenure.internal.scope.Handle;
import dev.tenure.internal.scope.Scope;
import java.lang.ref.Reference;
import org.jspecify.annotations.Nullable;

/**
 * A seeded source of random arrays.
 *
 * <p>The same seed and the same sequence of draws give the same values, on every platform and for
 * any number of threads. Threads may share a generator, and then each draw gets a stream of its
 * own.
 */
public final class Generator extends Resource implements NativeResource {
  private static final Generator DEFAULT = new Generator(Native.DEFAULT_GENERATOR);

  private Generator(long id) {
    super(Handle.Kind.GENERATOR, id);
  }

  /** Makes a generator, which joins the current scope. */
  public static Generator of(long seed) {
    long id = Collector.retrying(() -> Native.newGenerator(seed));
    return Handle.adopt(id, Generator::new, generator -> generator.handle, Scope.current());
  }

  /**
   * Returns the generator that the whole process shares. It starts from an unpredictable seed,
   * joins no scope, and cannot be closed.
   */
  public static Generator getDefault() {
    return DEFAULT;
  }

  /** Starts again from {@code seed}, for all threads, and returns this generator. */
  public Generator setSeed(long seed) {
    return setState(seed, 0);
  }

  /** Returns the seed that it last started from. */
  public long seed() {
    return state()[0];
  }

  /** Returns how many arrays it has drawn since it last started from a seed. */
  public long draws() {
    return state()[1];
  }

  private long[] state() {
    return Batch.fenced(() -> Native.generatorState(handle.id()));
  }

  /**
   * Goes on from where a generator with this {@link #seed} and so many {@link #draws} was, and
   * returns this generator. It is for resuming a run.
   */
  public Generator setState(long seed, long draws) {
    Recording.refuseInTrace("setSeed", "Do it before the call, or make a new generator inside.");
    try {
      Native.setGeneratorState(handle.id(), seed, draws);
    } finally {
      Reference.reachabilityFence(this);
    }
    return this;
  }

  /** Takes this generator out of its scope, and returns it. */
  public Generator detach() {
    leaveScope();
    return this;
  }

  /** Gives this generator a name for error messages and memory reports, and returns it. */
  public Generator named(String name) {
    rename(name);
    return this;
  }

  @Override
  public void close() {
    if (this != DEFAULT) {
      handle.close();
    }
  }

  @Override
  public boolean isClosed() {
    return handle.isClosed();
  }

  @Override
  public String toString() {
    return isClosed() ? handle + " <closed>" : handle.toString();
  }

  // The rest is generated from the catalogue in rust/ops by ./dev codegen.

  /**
   * Draws numbers evenly from {@code low} up to {@code high}, as a float dtype that is {@code
   * float32} by default.
   *
   * <p>With the default bounds the result is never 1. With others, rounding can give {@code high}.
   *
   * <p>Here {@code low} is 0.0 and {@code high} is 1.0.
   *
   * <p>Take care: these numbers are sizes, so {@code (0, 1)} gives an empty array of that shape. To
   * choose {@code low} and {@code high}, pass a {@code Shape} before them.
   */
  public NDArray uniform(long... shape) {
    return new Call(10).put(this).absent().absent().put(shape).put(0.0).put(1.0).run();
  }

  /**
   * Draws numbers evenly from {@code low} up to {@code high}, as a float dtype that is {@code
   * float32} by default.
   *
   * <p>With the default bounds the result is never 1. With others, rounding can give {@code high}.
   *
   * <p>Here {@code low} is 0.0 and {@code high} is 1.0.
   */
  public NDArray uniform(Shape shape) {
    return new Call(10).put(this).absent().absent().put(shape).put(0.0).put(1.0).run();
  }

  /**
   * Draws numbers evenly from {@code low} up to {@code high}, as a float dtype that is {@code
   * float32} by default.
   *
   * <p>With the default bounds the result is never 1. With others, rounding can give {@code high}.
   *
   * <p>Here {@code high} is 1.0.
   */
  public NDArray uniform(Shape shape, double low) {
    return new Call(10).put(this).absent().absent().put(shape).put(low).put(1.0).run();
  }

  /**
   * Draws numbers evenly from {@code low} up to {@code high}, as a float dtype that is {@code
   * float32} by default.
   *
   * <p>With the default bounds the result is never 1. With others, rounding can give {@code high}.
   */
  public NDArray uniform(Shape shape, double low, double high) {
    return new Call(10).put(this).absent().absent().put(shape).put(low).put(high).run();
  }

  /**
   * Draws numbers evenly from {@code low} up to {@code high}, as a float dtype that is {@code
   * float32} by default.
   *
   * <p>With the default bounds the result is never 1. With others, rounding can give {@code high}.
   *
   * <p>Here {@code low} is 0.0 and {@code high} is 1.0.
   *
   * <p>Take care: these numbers are sizes, so {@code (0, 1)} gives an empty array of that shape. To
   * choose {@code low} and {@code high}, pass a {@code Shape} before them.
   */
  public NDArray uniform(DType dtype, long... shape) {
    return new Call(10).put(this).absent().present().put(dtype).put(shape).put(0.0).put(1.0).run();
  }

  /**
   * Draws numbers evenly from {@code low} up to {@code high}, as a float dtype that is {@code
   * float32} by default.
   *
   * <p>With the default bounds the result is never 1. With others, rounding can give {@code high}.
   *
   * <p>Here {@code low} is 0.0 and {@code high} is 1.0.
   */
  public NDArray uniform(DType dtype, Shape shape) {
    return new Call(10).put(this).absent().present().put(dtype).put(shape).put(0.0).put(1.0).run();
  }

  /**
   * Draws numbers evenly from {@code low} up to {@code high}, as a float dtype that is {@code
   * float32} by default.
   *
   * <p>With the default bounds the result is never 1. With others, rounding can give {@code high}.
   *
   * <p>Here {@code high} is 1.0.
   */
  public NDArray uniform(DType dtype, Shape shape, double low) {
    return new Call(10).put(this).absent().present().put(dtype).put(shape).put(low).put(1.0).run();
  }

  /**
   * Draws numbers evenly from {@code low} up to {@code high}, as a float dtype that is {@code
   * float32} by default.
   *
   * <p>With the default bounds the result is never 1. With others, rounding can give {@code high}.
   */
  public NDArray uniform(DType dtype, Shape shape, double low, double high) {
    return new Call(10).put(this).absent().present().put(dtype).put(shape).put(low).put(high).run();
  }

  /**
   * Draws numbers evenly from {@code low} up to {@code high}, as a float dtype that is {@code
   * float32} by default.
   *
   * <p>With the default bounds the result is never 1. With others, rounding can give {@code high}.
   *
   * <p>Here {@code low} is 0.0 and {@code high} is 1.0.
   *
   * <p>Take care: these numbers are sizes, so {@code (0, 1)} gives an empty array of that shape. To
   * choose {@code low} and {@code high}, pass a {@code Shape} before them.
   */
  public NDArray uniform(Device device, long... shape) {
    return new Call(10).put(this).present().put(device).absent().put(shape).put(0.0).put(1.0).run();
  }

  /**
   * Draws numbers evenly from {@code low} up to {@code high}, as a float dtype that is {@code
   * float32} by default.
   *
   * <p>With the default bounds the result is never 1. With others, rounding can give {@code high}.
   *
   * <p>Here {@code low} is 0.0 and {@code high} is 1.0.
   */
  public NDArray uniform(Device device, Shape shape) {
    return new Call(10).put(this).present().put(device).absent().put(shape).put(0.0).put(1.0).run();
  }

  /**
   * Draws numbers evenly from {@code low} up to {@code high}, as a float dtype that is {@code
   * float32} by default.
   *
   * <p>With the default bounds the result is never 1. With others, rounding can give {@code high}.
   *
   * <p>Here {@code high} is 1.0.
   */
  public NDArray uniform(Device device, Shape shape, double low) {
    return new Call(10).put(this).present().put(device).absent().put(shape).put(low).put(1.0).run();
  }

  /**
   * Draws numbers evenly from {@code low} up to {@code high}, as a float dtype that is {@code
   * float32} by default.
   *
   * <p>With the default bounds the result is never 1. With others, rounding can give {@code high}.
   */
  public NDArray uniform(Device device, Shape shape, double low, double high) {
    return new Call(10)
        .put(this)
        .present()
        .put(device)
        .absent()
        .put(shape)
        .put(low)
        .put(high)
        .run();
  }

  /**
   * Draws numbers evenly from {@code low} up to {@code high}, as a float dtype that is {@code
   * float32} by default.
   *
   * <p>With the default bounds the result is never 1. With others, rounding can give {@code high}.
   *
   * <p>Here {@code low} is 0.0 and {@code high} is 1.0.
   *
   * <p>Take care: these numbers are sizes, so {@code (0, 1)} gives an empty array of that shape. To
   * choose {@code low} and {@code high}, pass a {@code Shape} before them.
   */
  public NDArray uniform(Device device, DType dtype, long... shape) {
    return new Call(10)
        .put(this)
        .present()
        .put(device)
        .present()
        .put(dtype)
        .put(shape)
        .put(0.0)
        .put(1.0)
        .run();
  }

  /**
   * Draws numbers evenly from {@code low} up to {@code high}, as a float dtype that is {@code
   * float32} by default.
   *
   * <p>With the default bounds the result is never 1. With others, rounding can give {@code high}.
   *
   * <p>Here {@code low} is 0.0 and {@code high} is 1.0.
   */
  public NDArray uniform(Device device, DType dtype, Shape shape) {
    return new Call(10)
        .put(this)
        .present()
        .put(device)
        .present()
        .put(dtype)
        .put(shape)
        .put(0.0)
        .put(1.0)
        .run();
  }

  /**
   * Draws numbers evenly from {@code low} up to {@code high}, as a float dtype that is {@code
   * float32} by default.
   *
   * <p>With the default bounds the result is never 1. With others, rounding can give {@code high}.
   *
   * <p>Here {@code high} is 1.0.
   */
  public NDArray uniform(Device device, DType dtype, Shape shape, double low) {
    return new Call(10)
        .put(this)
        .present()
        .put(device)
        .present()
        .put(dtype)
        .put(shape)
        .put(low)
        .put(1.0)
        .run();
  }

  /**
   * Draws numbers evenly from {@code low} up to {@code high}, as a float dtype that is {@code
   * float32} by default.
   *
   * <p>With the default bounds the result is never 1. With others, rounding can give {@code high}.
   */
  public NDArray uniform(Device device, DType dtype, Shape shape, double low, double high) {
    return new Call(10)
        .put(this)
        .present()
        .put(device)
        .present()
        .put(dtype)
        .put(shape)
        .put(low)
        .put(high)
        .run();
  }

  /**
   * Draws from a normal distribution, as a float dtype that is {@code float32} by default.
   *
   * <p>Here {@code mean} is 0.0 and {@code std} is 1.0.
   *
   * <p>Take care: these numbers are sizes, so {@code (0, 1)} gives an empty array of that shape. To
   * choose {@code mean} and {@code std}, pass a {@code Shape} before them.
   */
  public NDArray normal(long... shape) {
    return new Call(11).put(this).absent().absent().put(shape).put(0.0).put(1.0).run();
  }

  /**
   * Draws from a normal distribution, as a float dtype that is {@code float32} by default.
   *
   * <p>Here {@code mean} is 0.0 and {@code std} is 1.0.
   */
  public NDArray normal(Shape shape) {
    return new Call(11).put(this).absent().absent().put(shape).put(0.0).put(1.0).run();
  }

  /**
   * Draws from a normal distribution, as a float dtype that is {@code float32} by default.
   *
   * <p>Here {@code std} is 1.0.
   */
  public NDArray normal(Shape shape, double mean) {
    return new Call(11).put(this).absent().absent().put(shape).put(mean).put(1.0).run();
  }

  /** Draws from a normal distribution, as a float dtype that is {@code float32} by default. */
  public NDArray normal(Shape shape, double mean, double std) {
    return new Call(11).put(this).absent().absent().put(shape).put(mean).put(std).run();
  }

  /**
   * Draws from a normal distribution, as a float dtype that is {@code float32} by default.
   *
   * <p>Here {@code mean} is 0.0 and {@code std} is 1.0.
   *
   * <p>Take care: these numbers are sizes, so {@code (0, 1)} gives an empty array of that shape. To
   * choose {@code mean} and {@code std}, pass a {@code Shape} before them.
   */
  public NDArray normal(DType dtype, long... shape) {
    return new Call(11).put(this).absent().present().put(dtype).put(shape).put(0.0).put(1.0).run();
  }

  /**
   * Draws from a normal distribution, as a float dtype that is {@code float32} by default.
   *
   * <p>Here {@code mean} is 0.0 and {@code std} is 1.0.
   */
  public NDArray normal(DType dtype, Shape shape) {
    return new Call(11).put(this).absent().present().put(dtype).put(shape).put(0.0).put(1.0).run();
  }

  /**
   * Draws from a normal distribution, as a float dtype that is {@code float32} by default.
   *
   * <p>Here {@code std} is 1.0.
   */
  public NDArray normal(DType dtype, Shape shape, double mean) {
    return new Call(11).put(this).absent().present().put(dtype).put(shape).put(mean).put(1.0).run();
  }

  /** Draws from a normal distribution, as a float dtype that is {@code float32} by default. */
  public NDArray normal(DType dtype, Shape shape, double mean, double std) {
    return new Call(11).put(this).absent().present().put(dtype).put(shape).put(mean).put(std).run();
  }

  /**
   * Draws from a normal distribution, as a float dtype that is {@code float32} by default.
   *
   * <p>Here {@code mean} is 0.0 and {@code std} is 1.0.
   *
   * <p>Take care: these numbers are sizes, so {@code (0, 1)} gives an empty array of that shape. To
   * choose {@code mean} and {@code std}, pass a {@code Shape} before them.
   */
  public NDArray normal(Device device, long... shape) {
    return new Call(11).put(this).present().put(device).absent().put(shape).put(0.0).put(1.0).run();
  }

  /**
   * Draws from a normal distribution, as a float dtype that is {@code float32} by default.
   *
   * <p>Here {@code mean} is 0.0 and {@code std} is 1.0.
   */
  public NDArray normal(Device device, Shape shape) {
    return new Call(11).put(this).present().put(device).absent().put(shape).put(0.0).put(1.0).run();
  }

  /**
   * Draws from a normal distribution, as a float dtype that is {@code float32} by default.
   *
   * <p>Here {@code std} is 1.0.
   */
  public NDArray normal(Device device, Shape shape, double mean) {
    return new Call(11)
        .put(this)
        .present()
        .put(device)
        .absent()
        .put(shape)
        .put(mean)
        .put(1.0)
        .run();
  }

  /** Draws from a normal distribution, as a float dtype that is {@code float32} by default. */
  public NDArray normal(Device device, Shape shape, double mean, double std) {
    return new Call(11)
        .put(this)
        .present()
        .put(device)
        .absent()
        .put(shape)
        .put(mean)
        .put(std)
        .run();
  }

  /**
   * Draws from a normal distribution, as a float dtype that is {@code float32} by default.
   *
   * <p>Here {@code mean} is 0.0 and {@code std} is 1.0.
   *
   * <p>Take care: these numbers are sizes, so {@code (0, 1)} gives an empty array of that shape. To
   * choose {@code mean} and {@code std}, pass a {@code Shape} before them.
   */
  public NDArray normal(Device device, DType dtype, long... shape) {
    return new Call(11)
        .put(this)
        .present()
        .put(device)
        .present()
        .put(dtype)
        .put(shape)
        .put(0.0)
        .put(1.0)
        .run();
  }

  /**
   * Draws from a normal distribution, as a float dtype that is {@code float32} by default.
   *
   * <p>Here {@code mean} is 0.0 and {@code std} is 1.0.
   */
  public NDArray normal(Device device, DType dtype, Shape shape) {
    return new Call(11)
        .put(this)
        .present()
        .put(device)
        .present()
        .put(dtype)
        .put(shape)
        .put(0.0)
        .put(1.0)
        .run();
  }

  /**
   * Draws from a normal distribution, as a float dtype that is {@code float32} by default.
   *
   * <p>Here {@code std} is 1.0.
   */
  public NDArray normal(Device device, DType dtype, Shape shape, double mean) {
    return new Call(11)
        .put(this)
        .present()
        .put(device)
        .present()
        .put(dtype)
        .put(shape)
        .put(mean)
        .put(1.0)
        .run();
  }

  /** Draws from a normal distribution, as a float dtype that is {@code float32} by default. */
  public NDArray normal(Device device, DType dtype, Shape shape, double mean, double std) {
    return new Call(11)
        .put(this)
        .present()
        .put(device)
        .present()
        .put(dtype)
        .put(shape)
        .put(mean)
        .put(std)
        .run();
  }

  /**
   * Draws integers evenly from {@code low} up to, but not including, {@code high}, as {@code int64}
   * by default.
   */
  public NDArray integers(Shape shape, long low, long high) {
    return new Call(12).put(this).absent().absent().put(shape).put(low).put(high).run();
  }

  /**
   * Draws integers evenly from {@code low} up to, but not including, {@code high}, as {@code int64}
   * by default.
   */
  public NDArray integers(DType dtype, Shape shape, long low, long high) {
    return new Call(12).put(this).absent().present().put(dtype).put(shape).put(low).put(high).run();
  }

  /**
   * Draws integers evenly from {@code low} up to, but not including, {@code high}, as {@code int64}
   * by default.
   */
  public NDArray integers(Device device, Shape shape, long low, long high) {
    return new Call(12)
        .put(this)
        .present()
        .put(device)
        .absent()
        .put(shape)
        .put(low)
        .put(high)
        .run();
  }

  /**
   * Draws integers evenly from {@code low} up to, but not including, {@code high}, as {@code int64}
   * by default.
   */
  public NDArray integers(Device device, DType dtype, Shape shape, long low, long high) {
    return new Call(12)
        .put(this)
        .present()
        .put(device)
        .present()
        .put(dtype)
        .put(shape)
        .put(low)
        .put(high)
        .run();
  }

  /**
   * Draws booleans that are true with the given {@code probability}, which broadcasts to {@code
   * shape}.
   */
  public NDArray bernoulli(Shape shape, NDArray probability) {
    return new Call(13).put(this).absent().put(shape).operand(probability).run();
  }

  /**
   * Draws booleans that are true with the given {@code probability}, which broadcasts to {@code
   * shape}.
   */
  public NDArray bernoulli(Shape shape, double probability) {
    return new Call(13).put(this).absent().put(shape).operand(probability).run();
  }

  /**
   * Draws booleans that are true with the given {@code probability}, which broadcasts to {@code
   * shape}.
   */
  public NDArray bernoulli(Shape shape, long probability) {
    return new Call(13).put(this).absent().put(shape).operand(probability).run();
  }

  /**
   * Draws booleans that are true with the given {@code probability}, which broadcasts to {@code
   * shape}.
   */
  public NDArray bernoulli(Shape shape, Scalar probability) {
    return new Call(13).put(this).absent().put(shape).operand(probability).run();
  }

  /**
   * Draws booleans that are true with the given {@code probability}, which broadcasts to {@code
   * shape}.
   */
  public NDArray bernoulli(Device device, Shape shape, NDArray probability) {
    return new Call(13).put(this).present().put(device).put(shape).operand(probability).run();
  }

  /**
   * Draws booleans that are true with the given {@code probability}, which broadcasts to {@code
   * shape}.
   */
  public NDArray bernoulli(Device device, Shape shape, double probability) {
    return new Call(13).put(this).present().put(device).put(shape).operand(probability).run();
  }

  /**
   * Draws booleans that are true with the given {@code probability}, which broadcasts to {@code
   * shape}.
   */
  public NDArray bernoulli(Device device, Shape shape, long probability) {
    return new Call(13).put(this).present().put(device).put(shape).operand(probability).run();
  }

  /**
   * Draws booleans that are true with the given {@code probability}, which broadcasts to {@code
   * shape}.
   */
  public NDArray bernoulli(Device device, Shape shape, Scalar probability) {
    return new Call(13).put(this).present().put(device).put(shape).operand(probability).run();
  }

  /** Gives the {@code int64} numbers from 0 up to {@code count} in a random order. */
  public NDArray permutation(long count) {
    return new Call(14).put(this).absent().put(count).run();
  }

  /** Gives the {@code int64} numbers from 0 up to {@code count} in a random order. */
  public NDArray permutation(Device device, long count) {
    return new Call(14).put(this).present().put(device).put(count).run();
  }

  /**
   * Gives the parts of {@code x} along {@code axis} in a random order.
   *
   * <p>Here {@code axis} is 0.
   */
  public NDArray shuffled(NDArray x) {
    return new Call(15).put(this).put(x).put(0).run();
  }

  /** Gives the parts of {@code x} along {@code axis} in a random order. */
  public NDArray shuffled(NDArray x, int axis) {
    return new Call(15).put(this).put(x).put(axis).run();
  }

  /**
   * Draws parts of {@code from} along its first axis, which {@code shape} replaces. A number stands
   * for the {@code int64} numbers from 0 up to it. Without {@code replace}, no part is drawn twice.
   *
   * <p>All parts are equally likely, unless there is a vector of {@code weights}. Those need not
   * sum to 1.
   *
   * <p>Here {@code replace} is true.
   */
  public NDArray choice(NDArray from, long... shape) {
    return new Call(16).put(this).operand(from).put(shape).put(true).absent().run();
  }

  /**
   * Draws parts of {@code from} along its first axis, which {@code shape} replaces. A number stands
   * for the {@code int64} numbers from 0 up to it. Without {@code replace}, no part is drawn twice.
   *
   * <p>All parts are equally likely, unless there is a vector of {@code weights}. Those need not
   * sum to 1.
   *
   * <p>Here {@code replace} is true.
   */
  public NDArray choice(NDArray from, Shape shape) {
    return new Call(16).put(this).operand(from).put(shape).put(true).absent().run();
  }

  /**
   * Draws parts of {@code from} along its first axis, which {@code shape} replaces. A number stands
   * for the {@code int64} numbers from 0 up to it. Without {@code replace}, no part is drawn twice.
   *
   * <p>All parts are equally likely, unless there is a vector of {@code weights}. Those need not
   * sum to 1.
   *
   * <p>Here {@code replace} is true.
   */
  public NDArray choice(long from, long... shape) {
    return new Call(16).put(this).operand(from).put(shape).put(true).absent().run();
  }

  /**
   * Draws parts of {@code from} along its first axis, which {@code shape} replaces. A number stands
   * for the {@code int64} numbers from 0 up to it. Without {@code replace}, no part is drawn twice.
   *
   * <p>All parts are equally likely, unless there is a vector of {@code weights}. Those need not
   * sum to 1.
   *
   * <p>Here {@code replace} is true.
   */
  public NDArray choice(long from, Shape shape) {
    return new Call(16).put(this).operand(from).put(shape).put(true).absent().run();
  }

  /**
   * Draws parts of {@code from} along its first axis, which {@code shape} replaces. A number stands
   * for the {@code int64} numbers from 0 up to it. Without {@code replace}, no part is drawn twice.
   *
   * <p>All parts are equally likely, unless there is a vector of {@code weights}. Those need not
   * sum to 1.
   */
  public NDArray choice(NDArray from, Shape shape, boolean replace) {
    return new Call(16).put(this).operand(from).put(shape).put(replace).absent().run();
  }

  /**
   * Draws parts of {@code from} along its first axis, which {@code shape} replaces. A number stands
   * for the {@code int64} numbers from 0 up to it. Without {@code replace}, no part is drawn twice.
   *
   * <p>All parts are equally likely, unless there is a vector of {@code weights}. Those need not
   * sum to 1.
   */
  public NDArray choice(long from, Shape shape, boolean replace) {
    return new Call(16).put(this).operand(from).put(shape).put(replace).absent().run();
  }

  /**
   * Draws parts of {@code from} along its first axis, which {@code shape} replaces. A number stands
   * for the {@code int64} numbers from 0 up to it. Without {@code replace}, no part is drawn twice.
   *
   * <p>All parts are equally likely, unless there is a vector of {@code weights}. Those need not
   * sum to 1.
   *
   * <p>Take care: a null {@code weights} is left out, and is no error. {@code Map.get} gives null
   * for a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public NDArray choice(NDArray from, Shape shape, boolean replace, @Nullable NDArray weights) {
    return new Call(16).put(this).operand(from).put(shape).put(replace).nullable(weights).run();
  }

  /**
   * Draws parts of {@code from} along its first axis, which {@code shape} replaces. A number stands
   * for the {@code int64} numbers from 0 up to it. Without {@code replace}, no part is drawn twice.
   *
   * <p>All parts are equally likely, unless there is a vector of {@code weights}. Those need not
   * sum to 1.
   *
   * <p>Take care: a null {@code weights} is left out, and is no error. {@code Map.get} gives null
   * for a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public NDArray choice(long from, Shape shape, boolean replace, @Nullable NDArray weights) {
    return new Call(16).put(this).operand(from).put(shape).put(replace).nullable(weights).run();
  }

  /**
   * Draws an {@code int64} position along the last axis of {@code logits}, with the probabilities
   * that their softmax gives. That axis is dropped, or with a {@code count} is replaced by so many
   * draws.
   */
  public NDArray categorical(NDArray logits) {
    return new Call(17).put(this).put(logits).absent().run();
  }

  /**
   * Draws an {@code int64} position along the last axis of {@code logits}, with the probabilities
   * that their softmax gives. That axis is dropped, or with a {@code count} is replaced by so many
   * draws.
   */
  public NDArray categorical(NDArray logits, long count) {
    return new Call(17).put(this).put(logits).present().put(count).run();
  }

  /**
   * Sets each element of {@code x} to zero with probability {@code p}, and divides the others by
   * {@code 1 - p}, which keeps the expected value.
   *
   * <p>Here {@code p} is 0.5.
   */
  public NDArray dropout(NDArray x) {
    return new Call(279).put(this).put(x).put(0.5).run();
  }

  /**
   * Sets each element of {@code x} to zero with probability {@code p}, and divides the others by
   * {@code 1 - p}, which keeps the expected value.
   */
  public NDArray dropout(NDArray x, double p) {
    return new Call(279).put(this).put(x).put(p).run();
  }
}
