package dev.tenure.text;

import dev.tenure.ND;
import dev.tenure.NDArray;
import dev.tenure.ResourceScope;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The weights of one block of the transformer, and the steps before and after its attention. */
final class Layer {
  /**
   * The queries, and the keys followed by the values. Each is {@code (heads, tokens, features)}.
   */
  record Heads(NDArray queries, NDArray entries) {}

  private final Architecture model;
  private final NDArray attentionNorm;
  private final Linear query;
  private final Linear key;
  private final Linear value;
  private final @Nullable NDArray queryNorm;
  private final @Nullable NDArray keyNorm;
  private final Linear attentionOutput;
  private final NDArray hiddenNorm;
  private final Linear gate;
  private final Linear up;
  private final Linear down;

  Layer(Architecture model, Checkpoint from, int n) throws IOException {
    long width = model.width();
    long ofHeads = (long) model.heads() * model.headWidth();
    long ofGroups = (long) model.groups() * model.headWidth();
    Set<Part> biased = model.biased();
    this.model = model;
    attentionNorm = from.norm(Part.ATTENTION_NORM, n, width);
    query = from.linear(Part.QUERY, n, ofHeads, width, biased);
    key = from.linear(Part.KEY, n, ofGroups, width, biased);
    value = from.linear(Part.VALUE, n, ofGroups, width, biased);
    queryNorm = model.normalisesHeads() ? from.norm(Part.QUERY_NORM, n, model.headWidth()) : null;
    keyNorm = model.normalisesHeads() ? from.norm(Part.KEY_NORM, n, model.headWidth()) : null;
    attentionOutput = from.linear(Part.ATTENTION_OUTPUT, n, width, ofHeads, biased);
    hiddenNorm = from.norm(Part.HIDDEN_NORM, n, width);
    gate = from.linear(Part.GATE, n, model.hiddenWidth(), width, biased);
    up = from.linear(Part.UP, n, model.hiddenWidth(), width, biased);
    down = from.linear(Part.DOWN, n, width, model.hiddenWidth(), biased);
  }

  /** {@code x} has a row for each token, and so has the column of {@code positions}. */
  Heads project(NDArray x, NDArray positions, NDArray frequencies) {
    NDArray normal = x.rmsNorm(attentionNorm, null, model.eps());
    NDArray queries =
        heads(query.apply(normal), queryNorm).rotary(positions, frequencies, model.interleaved());
    NDArray keys =
        heads(key.apply(normal), keyNorm).rotary(positions, frequencies, model.interleaved());
    NDArray entries = ND.concat(List.of(keys, heads(value.apply(normal), null)), 1);
    return new Heads(queries.swapaxes(0, 1), entries.swapaxes(0, 1));
  }

  private NDArray heads(NDArray rows, @Nullable NDArray norm) {
    NDArray heads = rows.reshape(rows.dim(0), -1, model.headWidth());
    return norm == null ? heads : heads.rmsNorm(norm, null, model.eps());
  }

  /** Returns the next layer's input, given this one's and the {@code answers} of its heads. */
  NDArray finish(NDArray x, NDArray answers) {
    NDArray attended =
        ResourceScope.using(
            () -> x.add(attentionOutput.apply(answers.swapaxes(0, 1).reshape(x.dim(0), -1))));
    NDArray normal = attended.rmsNorm(hiddenNorm, null, model.eps());
    // These are the largest arrays of a prompt, so each is freed as soon as it can be.
    NDArray hidden =
        ResourceScope.using(
            () -> ResourceScope.using(() -> gate.apply(normal).silu()).mul(up.apply(normal)));
    return attended.add(down.apply(hidden));
  }
}
