package dev.tenure.benchmarks.catalogue;

import static dev.tenure.benchmarks.catalogue.Rows.FLOATS;
import static dev.tenure.benchmarks.catalogue.Rows.LONG;
import static dev.tenure.benchmarks.catalogue.Rows.SINGLE;

import dev.tenure.Generator;
import dev.tenure.ND;
import dev.tenure.ResourceScope;
import dev.tenure.benchmarks.twins.Input;

/** The layers of networks, and random draws. */
final class NetworkRows {
  private NetworkRows() {}

  private static final Generator GENERATOR = ResourceScope.unscoped(() -> Generator.of(1));

  static void addTo(Rows rows) {
    layers(rows);
    decoding(rows);
    draws(rows);
  }

  private static void decoding(Rows rows) {
    rows.on(SINGLE, at -> at.values(1, at.pick(1, 4, 12), at.pick(5, 77, 513), at.pick(8, 32, 64)))
        .add(
            "causalAttention",
            a -> ND.causalAttention(a, a, a),
            "",
            "xp.nn.scaled_dot_product_attention(a, a, a, is_causal=True)");
    rows.on(
            SINGLE,
            at -> at.values(at.pick(1, 4, 12), at.pick(5, 77, 513), 64),
            at -> at.values(at.pick(5, 77, 513)),
            at -> at.values(32))
        .add(
            "rotary",
            (a, b, c) -> a.rotary(b, c),
            "",
            "a * (t := (b[:, None] * c).repeat(1, 2)).cos() + a.roll(32, -1) * t.sin() *"
                + " (xp.arange(64) // 32 * 2 - 1)");
  }

  private static void layers(Rows rows) {
    rows.on(FLOATS, Case::vector)
        .add("sigmoid", a -> a.sigmoid(), "", "a.sigmoid()")
        .add("relu", a -> a.relu(), "xp.maximum(a, 0)", "a.relu()")
        .add("silu", a -> a.silu(), "", "xp.nn.silu(a)")
        .add("gelu", a -> a.gelu(), "", "xp.nn.gelu(a)")
        .add("erf", a -> a.erf(), "", "a.erf()");
    rows.on(SINGLE, Case::matrix, Case::row, at -> Input.below(at.side(), at.side()))
        .add("softmax", a -> a.softmax(), "", "a.softmax(-1)")
        .add("softmax/down", a -> a.softmax(0), "", "a.softmax(0)")
        .add("logSoftmax", a -> a.logSoftmax(), "", "a.log_softmax(-1)")
        .add("layerNorm", (a, b) -> a.layerNorm(b, b), "", "xp.nn.layer_norm(a, b.shape, b, b)")
        .add("rmsNorm", (a, b) -> a.rmsNorm(b), "", "xp.nn.rms_norm(a, b.shape, b)")
        .add("crossEntropy", (a, b, c) -> a.crossEntropy(c), "", "xp.nn.cross_entropy(a, c)");
    rows.on(SINGLE, at -> at.values(1, at.pick(1, 4, 12), at.pick(5, 77, 513), at.pick(8, 32, 64)))
        .add(
            "scaledDotProductAttention",
            a -> ND.scaledDotProductAttention(a, a, a),
            "",
            "xp.nn.scaled_dot_product_attention(a, a, a)");
    rows.on(
            SINGLE,
            Case::images,
            at -> at.values(at.pick(4, 16, 64), at.images().shape().dim(1), 3, 3))
        .add("conv2d", (a, b) -> a.conv2d(b, null, 1, 1), "", "xp.nn.conv2d(a, b, padding=1)")
        .add(
            "conv2d/strided",
            (a, b) -> a.conv2d(b, null, 2, 1),
            "",
            "xp.nn.conv2d(a, b, stride=2, padding=1)")
        .add("maxPool2d", a -> a.maxPool2d(3, 2, 1), "", "xp.nn.max_pool2d(a, 3, 2, 1)")
        .add("avgPool2d", a -> a.avgPool2d(2), "", "xp.nn.avg_pool2d(a, 2)");
  }

  private static void draws(Rows rows) {
    rows.on(FLOATS, Case::vector)
        .drawing()
        .add(
            "uniform",
            a -> GENERATOR.uniform(a.dtype(), a.size()),
            "xp.uniform(a.shape, dtype=a.dtype)")
        .add(
            "normal",
            a -> GENERATOR.normal(a.dtype(), a.size()),
            "xp.normal(a.shape, dtype=a.dtype)")
        .add("dropout", a -> GENERATOR.dropout(a), "", "xp.nn.dropout(a)");
    rows.on(LONG, Case::keys)
        .drawing()
        .add(
            "integers",
            a -> GENERATOR.integers(a.shape(), 0, 1000),
            "xp.generator.integers(0, 1000, a.shape)",
            "xp.randint(1000, a.shape)")
        .add("bernoulli", a -> GENERATOR.bernoulli(a.shape(), 0.3), "xp.uniform(a.shape) < 0.3")
        .add(
            "permutation",
            a -> GENERATOR.permutation(a.size()),
            "xp.generator.permutation(a.size)",
            "xp.randperm(a.shape[0])")
        .add(
            "shuffled",
            a -> GENERATOR.shuffled(a),
            "xp.generator.permutation(a)",
            "a[xp.randperm(a.shape[0])]");
    rows.on(SINGLE, Case::matrix)
        .drawing()
        .add("categorical", a -> GENERATOR.categorical(a), "", "a.softmax(-1).multinomial(1)");
  }
}
