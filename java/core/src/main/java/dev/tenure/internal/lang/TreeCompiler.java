package dev.tenure.internal.lang;

import static java.util.Objects.requireNonNull;

import dev.tenure.ClosedResourceException;
import dev.tenure.Index;
import dev.tenure.NDArray;
import dev.tenure.ResourceScope;
import dev.tenure.TraceException;
import dev.tenure.graph.CompiledFunction;
import dev.tenure.graph.Deferred;
import dev.tenure.graph.OperationHook;
import dev.tenure.graph.Plan;
import dev.tenure.graph.Transforms;
import dev.tenure.internal.Access;
import dev.tenure.internal.bridge.Batch;
import dev.tenure.internal.diagnostics.AllocationSites;
import dev.tenure.internal.scope.Handle;
import dev.tenure.internal.scope.Results;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * Compiles a function of trees, as one {@link CompiledFunction} for each <em>signature</em>: the
 * structure of the arguments, their constants, and the dtypes and shapes of their arrays.
 */
public final class TreeCompiler {
  /** So many traces in a row are a warm-up, however few signatures are kept. */
  private static final int WARM_UP = 16;

  /** How many traces a call that finds its signature makes up for. */
  private static final int FORGIVEN = 2;

  /** How one language takes its trees apart, and puts them together. */
  public interface Trees {
    /** Adds the branches and leaves of {@code tree} to {@code parts}. */
    void takeApart(@Nullable Object tree, Parts parts);

    /** Returns a tree like {@code model} with other leaves, in the order of {@link #takeApart}. */
    @Nullable Object rebuild(@Nullable Object model, Iterator<?> leaves);
  }

  /** The function that is compiled. */
  @FunctionalInterface
  public interface Source {
    /** Returns the result for the arguments, which are one tree. */
    @Nullable Object apply(@Nullable Object arguments);
  }

  private record Call(@Nullable Object arguments, Parts parts) {}

  private record Signature(int hash, List<@Nullable Object> structure, List<Object> arrays) {
    @Override
    public int hashCode() {
      return hash;
    }

    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Signature that
          && structure.equals(that.structure)
          && arrays.equals(that.arrays);
    }
  }

  /**
   * What a trace returned.
   *
   * @param echoes for each leaf that is a mutable argument, the position of that among the leaves
   */
  private record Form(@Nullable Object model, Parts parts, Map<Integer, Integer> echoes) {}

  /** The call that the thread is making, for a trace that it may need. */
  private static final ThreadLocal<@Nullable Call> CURRENT = new ThreadLocal<>();

  private final Trees trees;
  private final Source source;
  private final boolean shapeless;
  private final int kept;
  private final String advice;
  private final AtomicLong traces = new AtomicLong();

  /** In the order of their use. It guards itself and the fields below. */
  private final Map<Signature, Entry> entries = new LinkedHashMap<>(16, 0.75f, true);

  private volatile boolean relaxed;
  private volatile boolean closed;
  private int excess;
  private boolean hasWarned;

  /** Makes one that keeps so many signatures, and gives {@code advice} if that is never enough. */
  public TreeCompiler(Trees trees, Source source, boolean shapeless, int kept, String advice) {
    this.trees = trees;
    this.source = source;
    this.shapeless = shapeless;
    this.kept = kept;
    this.advice = advice;
  }

  /** As {@link CompiledFunction#relaxRounding}. It must come before the first call. */
  public void relaxRounding() {
    relaxed = true;
  }

  /**
   * Returns what the function gives. Inside a recording, its own code is recorded there.
   *
   * @param version stands for the function's code, as a further part of the signature
   * @param hook sees each operation first, if there is one
   */
  public @Nullable Object call(
      @Nullable Object arguments, @Nullable Object version, @Nullable OperationHook hook) {
    if (Deferred.isActive()) {
      checkOpen();
      return ResourceScope.using(() -> Optional.ofNullable(record(arguments))).orElse(null);
    }
    Call call = callOf(arguments, version);
    return this.<@Nullable Object>withEntry(
        call,
        shapeless,
        (entry, inputs) -> {
          var function = hook == null ? entry.function : entry.function.withInputHook(hook);
          List<NDArray> outputs = function.apply(inputs);
          return entry.resultOf(call, outputs);
        });
  }

  /** Returns the plan for arguments like these, with the kernels' times if it is a profile. */
  public Plan plan(@Nullable Object arguments, @Nullable Object version, boolean isProfile) {
    return withEntry(
        callOf(arguments, version),
        shapeless,
        (entry, inputs) -> {
          NDArray[] given = inputs.toArray(new NDArray[0]);
          return isProfile ? entry.function.profile(given) : entry.function.plan(given);
        });
  }

  public long traceCount() {
    return traces.get();
  }

  /** Frees the plans that it has, once the calls in progress have ended. */
  public void clear() {
    synchronized (entries) {
      entries.values().forEach(Entry::release);
      entries.clear();
    }
  }

  public void close() {
    closed = true;
    clear();
  }

  public boolean isClosed() {
    return closed;
  }

  private void checkOpen() {
    if (closed) {
      throw new ClosedResourceException(
          "the compiled function is closed. Compile it in a scope that outlasts its calls, or"
              + " inside unscoped if a cache, a delay or a lazy val keeps it.");
    }
  }

  private Parts partsOf(@Nullable Object tree) {
    Parts parts = new Parts();
    trees.takeApart(tree, parts);
    return parts;
  }

  private Call callOf(@Nullable Object arguments, @Nullable Object version) {
    Parts parts = partsOf(arguments);
    parts.describe(version);
    return new Call(arguments, parts);
  }

  /** Gives new arrays, so that closing a result closes nothing else. It reads no sizes. */
  private @Nullable Object record(@Nullable Object arguments) {
    Object result = source.apply(arguments);
    Parts parts = partsOf(result);
    List<NDArray> aliases = parts.arrays().stream().map(x -> x.get(Index.ellipsis())).toList();
    return trees.rebuild(result, parts.leavesWith(aliases).iterator());
  }

  /** A shapeless function whose result's form follows the sizes gets an entry for each set. */
  private <T extends @Nullable Object> T withEntry(
      Call call, boolean anySize, BiFunction<Entry, List<NDArray>, T> action) {
    Entry entry = hold(call.parts, anySize);
    Call outer = CURRENT.get();
    CURRENT.set(call);
    try {
      if (!(anySize && entry.varies)) {
        return action.apply(entry, call.parts.arrays());
      }
    } catch (TraceException failure) {
      if (!(anySize && entry.varies)) {
        throw failure;
      }
    } finally {
      CURRENT.set(outer);
      entry.release();
    }
    return withEntry(call, false, action);
  }

  /** Returns the entry for arguments like these, which the caller must release. */
  private Entry hold(Parts arguments, boolean anySize) {
    List<Object> arrays = new ArrayList<>(arguments.arrays().size());
    for (NDArray array : arguments.arrays()) {
      Handle.Description its = Batch.handleOf(array).description();
      arrays.add(anySize ? List.of(its.dtype(), its.shape().rank(), its.device()) : its);
    }
    int hash = 31 * arguments.structure.hashCode() + arrays.hashCode();
    Signature signature = new Signature(hash, arguments.structure, arrays);
    synchronized (entries) {
      checkOpen();
      Entry entry = entries.get(signature);
      // One that varies is only a step on the way to another.
      if (entry == null || !entry.varies) {
        noteCall(entry != null);
      }
      if (entry == null) {
        entry = new Entry(anySize);
        entries.put(signature, entry);
        if (entries.size() > kept) {
          Iterator<Entry> oldestFirst = entries.values().iterator();
          oldestFirst.next().release();
          oldestFirst.remove();
        }
      }
      entry.holders.incrementAndGet();
      return entry;
    }
  }

  private void noteCall(boolean wasFound) {
    excess = wasFound ? Math.max(0, excess - FORGIVEN) : excess + 1;
    if (!hasWarned && excess > Math.max(kept, WARM_UP)) {
      hasWarned = true;
      System.getLogger("dev.tenure")
          .log(
              Level.WARNING,
              "compile: nearly every call of a function traces it again, which is slower than not"
                  + " compiling it. "
                  + advice);
    }
  }

  /** The compiled function of one signature. */
  private final class Entry {
    final CompiledFunction function;

    /** The cache and each call hold it, so that evicting it wastes no trace that is in progress. */
    final AtomicInteger holders = new AtomicInteger(1);

    final AtomicReference<@Nullable Form> form = new AtomicReference<>();

    /** Whether a later trace, for a size that the function read, gave another form. */
    volatile boolean varies;

    Entry(boolean anySize) {
      function =
          ResourceScope.unscoped(
                  () ->
                      anySize
                          ? Transforms.compileShapeless(this::trace)
                          : Transforms.compile(this::trace))
              .keepSignatures(kept);
      if (relaxed) {
        function.relaxRounding();
      }
      // It is closed with the function that the user has, which may be older than a check for
      // leaks.
      AllocationSites.excuse(Access.get().handleOf(function));
    }

    private List<NDArray> trace(List<NDArray> standIns) {
      Call call = requireNonNull(CURRENT.get());
      Object result =
          source.apply(trees.rebuild(call.arguments, call.parts.leavesWith(standIns).iterator()));
      // The function may go on to change a collection that it returned. A copy has its own order.
      Object model = trees.rebuild(result, partsOf(result).leaves.iterator());
      Parts parts = partsOf(model);
      checkConstants(parts);
      Form first = form.compareAndExchange(null, new Form(model, parts, echoes(parts, call.parts)));
      if (first != null && !first.parts.structure.equals(parts.structure)) {
        varies = true;
        throw new TraceException(
            "compile: the function gave other structure or other constants for the same"
                + " arguments. Return what varies as an array.");
      }
      traces.incrementAndGet();
      return parts.arrays();
    }

    @Nullable Object resultOf(Call call, List<NDArray> outputs) {
      Form traced = requireNonNull(form.get());
      List<@Nullable Object> leaves = traced.parts.leavesWith(outputs);
      traced.echoes.forEach((to, from) -> leaves.set(to, call.parts.leaves.get(from)));
      return trees.rebuild(traced.model, leaves.iterator());
    }

    void release() {
      if (holders.decrementAndGet() == 0) {
        function.close();
      }
    }
  }

  /** Whatever a trace has made is freed when it ends, unless it is one of its outputs. */
  private static void checkConstants(Parts result) {
    for (Object feature : result.structure) {
      if (Results.holdsCurrent(feature)) {
        throw new TraceException(
            ("compile: the result has a %s that the function made, or that holds an array of its"
                    + " making. A compiled function can return only arrays, as the values of"
                    + " collections, records and case classes, and not as keys.")
                .formatted(requireNonNull(feature).getClass().getName()));
      }
    }
  }

  private static Map<Integer, Integer> echoes(Parts result, Parts arguments) {
    IdentityHashMap<Object, Integer> positions = new IdentityHashMap<>();
    arguments.mutable.forEach(at -> positions.put(arguments.leaves.get(at), at));
    Map<Integer, Integer> echoes = new HashMap<>();
    for (int at : result.mutable) {
      Integer from = positions.get(result.leaves.get(at));
      if (from != null) {
        echoes.put(at, from);
      }
    }
    return echoes;
  }
}
