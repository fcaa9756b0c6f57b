package dev.tenure.train;

import static java.util.Objects.requireNonNull;

import dev.tenure.DType;
import dev.tenure.FormatException;
import dev.tenure.Generator;
import dev.tenure.Index;
import dev.tenure.ND;
import dev.tenure.NDArray;
import dev.tenure.graph.Transforms;
import dev.tenure.internal.scope.Watch;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * The file from which a run resumes. Even single numbers are arrays in it, so that they keep every
 * bit. Its methods leave their temporaries to the current scope.
 */
final class Checkpoint {
  /** Begins the name of every array but the parameters. */
  static final String PREFIX = "optimizer.";

  private static final String STEPS = PREFIX + "steps";
  private static final String RATE = PREFIX + "learningRate";
  private static final String SCALE = PREFIX + "lossScale";
  private static final String MASTER = PREFIX + "master.";

  private final Path file;
  private final State state;
  private final List<Generator> generators;

  Checkpoint(Path file, State state, List<Generator> generators) {
    this.file = requireNonNull(file, "the file is null");
    this.state = state;
    this.generators = generators;
  }

  void save() throws IOException {
    Map<String, NDArray> contents = contents();
    for (Parameter parameter : state.parameters()) {
      contents.computeIfPresent(MASTER + parameter.name(), (name, stale) -> parameter.precise());
    }
    // Views keep their values, so that what is written is what was summed.
    contents.replaceAll((name, array) -> array.get(Index.ellipsis()));
    ND.saveAll(file, contents, Checksum.metadataOf(contents));
  }

  void restore() throws IOException {
    Map<String, NDArray> found = new LinkedHashMap<>(ND.loadAll(file));
    Checksum.verify(file, found, ND.loadMetadata(file));
    addMissingMasters(found);
    addMissingProgress(found);
    check(found);
    Map<String, NDArray> targets = variables();
    double rate = array(found, RATE).toDouble();
    long[][] positions = new long[generators.size()][];
    Arrays.setAll(positions, i -> array(found, generatorName(i)).toLongArray());
    // A compiled function makes all of its assignments or none, and what follows cannot fail.
    Transforms.compile(
            none -> {
              targets.forEach(
                  (name, target) -> target.assign(array(found, name).to(target.device())));
              return List.of();
            })
        .call();
    Watch.shielded(
        () -> {
          for (int i = 0; i < positions.length; i++) {
            generators.get(i).setState(positions[i][0], positions[i][1]);
          }
          return state.rate().set(rate);
        });
  }

  /** A file from before there were masters has only the parameters themselves. */
  private void addMissingMasters(Map<String, NDArray> found) {
    for (Parameter parameter : state.parameters()) {
      NDArray saved = found.get(parameter.name());
      if (parameter.master() != null && saved != null) {
        found.computeIfAbsent(MASTER + parameter.name(), name -> saved.astype(DType.FLOAT32));
      }
    }
  }

  /** A run may go on with accumulation, skipping or scaling that it was saved without. */
  private void addMissingProgress(Map<String, NDArray> found) {
    progress()
        .forEach(
            (name, array) ->
                found.computeIfAbsent(
                    name,
                    absent ->
                        name.equals(SCALE)
                            ? ND.scalar(state.settings().firstScale())
                            : ND.zerosLike(array)));
  }

  /** Returns the arrays that only some settings have. */
  private Map<String, NDArray> progress() {
    Map<String, NDArray> progress = new LinkedHashMap<>();
    if (state.settings().accumulates()) {
      progress.put(PREFIX + "batches", state.batches());
      state
          .parameters()
          .forEach(each -> progress.put(PREFIX + "sum." + each.name(), requireNonNull(each.sum())));
    }
    if (state.settings().skips()) {
      progress.put(PREFIX + "skippedSteps", state.skipped());
    }
    if (state.settings().scales()) {
      progress.put(SCALE, state.scale());
      progress.put(PREFIX + "stepsAtScale", state.streak());
    }
    return progress;
  }

  private Map<String, NDArray> contents() {
    Map<String, NDArray> contents = variables();
    contents.put(RATE, ND.scalar(state.rate().toDouble()));
    settings().forEach((name, value) -> contents.put(PREFIX + name, ND.scalar(value)));
    for (int i = 0; i < generators.size(); i++) {
      Generator generator = generators.get(i);
      contents.put(generatorName(i), ND.array(new long[] {generator.seed(), generator.draws()}));
    }
    return contents;
  }

  /** Returns the arrays that a step assigns to. */
  private Map<String, NDArray> variables() {
    Map<String, NDArray> variables = new LinkedHashMap<>();
    state.parameters().forEach(parameter -> variables.put(parameter.name(), parameter.value()));
    variables.put(STEPS, state.steps());
    variables.putAll(progress());
    for (Parameter parameter : state.parameters()) {
      List<String> kinds = parameter.group().rule().moments();
      NDArray master = parameter.master();
      if (master != null) {
        variables.put(MASTER + parameter.name(), master);
      }
      for (int i = 0; i < kinds.size(); i++) {
        variables.put(PREFIX + kinds.get(i) + "." + parameter.name(), parameter.moments().get(i));
      }
    }
    return variables;
  }

  private Map<String, Double> settings() {
    Map<String, Double> settings = new TreeMap<>(state.mainGroup().rule().settings());
    settings.put("clipNorm", state.settings().maxNorm());
    for (int i = 0; i < state.groups().size() - 1; i++) {
      Group group = state.groups().get(i);
      String prefix = "group." + i + ".";
      group.rule().settings().forEach((name, value) -> settings.put(prefix + name, value));
      settings.put(prefix + "rateRatio", group.ratio());
    }
    return settings;
  }

  private static String generatorName(int position) {
    return PREFIX + "generator." + position;
  }

  /** Requires the arrays that {@link #save} would write, and the same settings. */
  private void check(Map<String, NDArray> found) throws FormatException {
    Map<String, NDArray> expected = contents();
    for (var entry : expected.entrySet()) {
      NDArray array = found.get(entry.getKey());
      if (array == null) {
        throw mismatch("it has no array '" + entry.getKey() + "'");
      }
      String wanted = describe(entry.getValue());
      if (!describe(array).equals(wanted)) {
        throw mismatch("'" + entry.getKey() + "' is " + describe(array) + ", not " + wanted);
      }
    }
    for (String name : found.keySet()) {
      if (!expected.containsKey(name)) {
        throw mismatch("it has an array too many, '" + name + "'");
      }
    }
    for (var setting : settings().entrySet()) {
      double saved = array(found, PREFIX + setting.getKey()).toDouble();
      if (saved != setting.getValue()) {
        throw mismatch("its " + setting.getKey() + " is " + saved + ", not " + setting.getValue());
      }
    }
    long steps = array(found, STEPS).toLong();
    double rate = array(found, RATE).toDouble();
    if (steps < 0 || rate < 0 || !Double.isFinite(rate)) {
      throw new FormatException(
          file + " is damaged: it claims " + steps + " steps at a learning rate of " + rate);
    }
    double scale = state.settings().scales() ? array(found, SCALE).toDouble() : 1;
    if (scale <= 0 || !Double.isFinite(scale)) {
      throw new FormatException(file + " is damaged: it claims that the loss's scale is " + scale);
    }
  }

  private FormatException mismatch(String reason) {
    return new FormatException(
        "cannot restore %s: %s. Use the parameters, settings and generators that it was saved with."
            .formatted(file, reason));
  }

  private static String describe(NDArray array) {
    return array.dtype() + " " + array.shape();
  }

  private static NDArray array(Map<String, NDArray> checked, String name) {
    return requireNonNull(checked.get(name));
  }
}
