package dev.tenure.text;

import dev.tenure.DType;
import dev.tenure.Device;
import dev.tenure.Index;
import dev.tenure.ND;
import dev.tenure.NDArray;
import dev.tenure.ResourceScope;
import dev.tenure.graph.CompiledFunction;
import dev.tenure.graph.Transforms;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * The forward pass, from tokens and caches to logits.
 *
 * <p>One step of any sequences is compiled, and takes their caches as inputs. Their lengths are
 * elements of an input too, so only a new number of sequences is traced, and only a cache that has
 * grown is planned for. A prompt runs eagerly, since its kernels are long and its lengths all
 * differ.
 */
final class Decoder {
  /** The most sequences in one step. */
  static final int BATCH = 16;

  final Architecture model;
  final DType cacheType;
  final Device device;
  final int vocabularySize;

  private final Linear embedding;
  private final List<Layer> layers = new ArrayList<>();
  private final NDArray outputNorm;
  private final Linear output;
  private final NDArray frequencies;
  private final CompiledFunction step;

  Decoder(Architecture model, Checkpoint from, DType cacheType, Device device) throws IOException {
    this.model = model;
    this.cacheType = cacheType;
    this.device = device;
    embedding = from.linear(Part.EMBEDDING, 0, -1, model.width(), Set.of());
    vocabularySize = Math.toIntExact(embedding.shape().dim(0));
    while (layers.size() < model.layers()) {
      layers.add(new Layer(model, from, layers.size()));
    }
    outputNorm = from.norm(Part.OUTPUT_NORM, 0, model.width());
    output =
        model.tied() && !from.has(Part.OUTPUT)
            ? embedding
            : from.linear(Part.OUTPUT, 0, vocabularySize, model.width(), Set.of());
    frequencies = from.frequencies(model.rotation());
    from.checkAllTaken();
    step = Transforms.compileShapeless(this::traceStep).keepSignatures(BATCH);
  }

  /** Adds one token to each cache at its position, and returns a row of logits for each. */
  NDArray step(long[] tokens, long[] positions, List<List<NDArray>> caches) {
    List<NDArray> inputs = new ArrayList<>(List.of(onDevice(tokens), onDevice(positions)));
    caches.forEach(inputs::addAll);
    return step.apply(inputs).get(0);
  }

  long traceCount() {
    return step.traceCount();
  }

  private List<NDArray> traceStep(List<NDArray> inputs) {
    NDArray x = embedding.rows(inputs.get(0));
    NDArray positions = inputs.get(1);
    for (int n = 0; n < layers.size(); n++) {
      Layer.Heads heads = layers.get(n).project(x, positions.expandDims(1), frequencies);
      List<NDArray> answers = new ArrayList<>();
      for (int input = 2 + n; input < inputs.size(); input += layers.size()) {
        int row = answers.size();
        Index own = Index.slice(row, row + 1);
        NDArray cache = inputs.get(input);
        cache.set(
            new Index[] {Index.all(), Index.of(positions.get(own))},
            heads.entries().get(Index.all(), own));
        answers.add(
            attend(n, heads.queries().get(Index.all(), own), cache, positions.get(Index.at(row))));
      }
      x = layers.get(n).finish(x, answers.size() == 1 ? answers.get(0) : ND.concat(answers, 1));
    }
    return List.of(logits(x));
  }

  /**
   * Adds {@code tokens} to a cache from {@code start} on, and returns the last layer's last {@code
   * kept} rows.
   */
  NDArray read(long[] tokens, int start, List<NDArray> cache, int kept) {
    int end = start + tokens.length;
    NDArray positions = ND.arange(device, start, end).expandDims(1);
    NDArray x = embedding.rows(onDevice(tokens));
    for (int n = 0; n < layers.size(); n++) {
      // Nothing depends on the other rows of the last layer.
      int first = n + 1 < layers.size() ? 0 : tokens.length - kept;
      // No view of the cache may outlast this, or the next write would have to copy it.
      try (NDArray input = x;
          ResourceScope scope = ResourceScope.open()) {
        Layer layer = layers.get(n);
        Layer.Heads heads = ResourceScope.using(() -> layer.project(input, positions, frequencies));
        cache.get(n).set(new Index[] {Index.all(), Index.slice(start, end)}, heads.entries());
        NDArray queries = heads.queries().get(Index.all(), Index.from(first));
        NDArray rest = input.get(Index.from(first));
        x =
            scope.moveToOuter(
                first == tokens.length
                    ? rest
                    : layer.finish(
                        rest, attend(n, queries, cache.get(n), onDevice(start + first).squeeze())));
      }
    }
    return x;
  }

  /** Returns the logits for rows of the last layer. */
  NDArray logits(NDArray x) {
    return output.apply(x.rmsNorm(outputNorm, null, model.eps()));
  }

  private NDArray attend(int layer, NDArray queries, NDArray cache, NDArray offset) {
    NDArray keys = cache.get(Index.until(model.groups()));
    NDArray values = cache.get(Index.from(model.groups()));
    double scale = model.rotation().gain() / Math.sqrt(model.headWidth());
    return ND.causalAttention(
        queries, keys, values, offset, model.windows().applyAsInt(layer), scale);
  }

  private NDArray onDevice(long... numbers) {
    return ND.array(device, numbers);
  }
}
