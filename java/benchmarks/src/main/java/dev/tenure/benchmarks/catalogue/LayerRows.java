package dev.tenure.benchmarks.catalogue;

import static dev.tenure.benchmarks.catalogue.Rows.LONG;
import static dev.tenure.benchmarks.catalogue.Rows.SINGLE;

import dev.tenure.benchmarks.twins.Input;

/** The further layers of networks: activations, losses, norms, pools and resampling. */
final class LayerRows {
  private LayerRows() {}

  static void addTo(Rows rows) {
    pointwise(rows);
    images(rows);
    otherRanks(rows);
  }

  private static void pointwise(Rows rows) {
    rows.on(SINGLE, Case::vector, at -> at.vector().between(0.01, 1))
        .add("leakyRelu", a -> a.leakyRelu(), "", "xp.nn.leaky_relu(a)")
        .add("elu", a -> a.elu(), "", "xp.nn.elu(a)")
        .add("softplus", a -> a.softplus(), "", "xp.nn.softplus(a)")
        .add("logsigmoid", a -> a.logsigmoid(), "", "xp.nn.logsigmoid(a)")
        .add("hardsigmoid", a -> a.hardsigmoid(), "", "xp.nn.hardsigmoid(a)")
        .add("hardswish", a -> a.hardswish(), "", "xp.nn.hardswish(a)")
        .add("mseLoss", (a, b) -> a.mseLoss(b), "", "xp.nn.mse_loss(a, b)")
        .add("l1Loss", (a, b) -> a.l1Loss(b), "", "xp.nn.l1_loss(a, b)")
        .add("smoothL1Loss", (a, b) -> a.smoothL1Loss(b), "", "xp.nn.smooth_l1_loss(a, b)")
        .add("klDiv", (a, b) -> a.klDiv(b, "sum"), "", "xp.nn.kl_div(a, b, reduction='sum')")
        .add(
            "binaryCrossEntropyWithLogits",
            (a, b) -> a.binaryCrossEntropyWithLogits(b),
            "",
            "xp.nn.binary_cross_entropy_with_logits(a, b)");
    rows.on(SINGLE, at -> at.values(at.side(), 2 * at.side()))
        .add("glu", a -> a.glu(), "", "xp.nn.glu(a)")
        .add("normalize", a -> a.normalize(), "", "xp.nn.normalize(a)");
    rows.on(SINGLE, Case::square, Case::square, at -> at.values(at.square().shape().dim(0)))
        .add("linear", (a, b, c) -> a.linear(b, c), "", "xp.nn.linear(a, b, c)");
    rows.on(LONG, at -> Input.below(10, at.length() / 10))
        .add("oneHot", a -> a.oneHot(10), "", "xp.nn.one_hot(a, 10)");
  }

  private static void images(Rows rows) {
    rows.on(SINGLE, Case::images, at -> at.values(at.images().shape().dim(1)).between(1, 2))
        .add("batchNorm", (a, b) -> a.batchNorm(b, b, b, b), "", "xp.nn.batch_norm(a, b, b, b, b)")
        .add("groupNorm", (a, b) -> a.groupNorm(1, b, b), "", "xp.nn.group_norm(a, 1, b, b)")
        .add("instanceNorm", a -> a.instanceNorm(), "", "xp.nn.instance_norm(a)")
        .add(
            "adaptiveAvgPool2d/global",
            a -> a.adaptiveAvgPool2d(1),
            "",
            "xp.nn.adaptive_avg_pool2d(a, 1)")
        .add(
            "adaptiveAvgPool2d", a -> a.adaptiveAvgPool2d(5), "", "xp.nn.adaptive_avg_pool2d(a, 5)")
        .add(
            "adaptiveMaxPool2d", a -> a.adaptiveMaxPool2d(5), "", "xp.nn.adaptive_max_pool2d(a, 5)")
        .add(
            "interpolateBy/nearest",
            a -> a.interpolateBy(2),
            "",
            "xp.nn.interpolate(a, scale_factor=2)")
        .add(
            "interpolateBy/linear",
            a -> a.interpolateBy(2, "bilinear"),
            "",
            "xp.nn.interpolate(a, scale_factor=2, mode='bilinear')")
        .add("unfold", a -> a.unfold(3), "", "xp.nn.unfold(a, 3)");
    rows.on(SINGLE, at -> at.values(1, 3, at.pick(9, 240, 1080), at.pick(12, 321, 1920)))
        .add(
            "interpolate/linear",
            a -> a.interpolate((int) a.dim(2) / 3, "bilinear"),
            "",
            "xp.nn.interpolate(a, a.shape[2] // 3, mode='bilinear')")
        .add(
            "interpolate/antialiased",
            a -> a.interpolate((int) a.dim(2) / 3, "bicubic", false, true),
            "",
            "xp.nn.interpolate(a, a.shape[2] // 3, mode='bicubic', antialias=True)")
        .add("pixelUnshuffle", a -> a.pixelUnshuffle(3), "", "xp.nn.pixel_unshuffle(a, 3)");
    rows.on(SINGLE, at -> at.values(at.pick(1, 2, 16), 36, at.pick(3, 29, 57), at.pick(3, 29, 57)))
        .add("pixelShuffle", a -> a.pixelShuffle(2), "", "xp.nn.pixel_shuffle(a, 2)");
    rows.on(SINGLE, at -> at.values(at.pick(1, 2, 16), 9 * at.pick(1, 8, 16), 29 * 29))
        .add("fold", a -> a.fold(31, 3), "", "xp.nn.fold(a, 31, 3)");
    rows.on(
            SINGLE,
            Case::images,
            at -> at.values(at.pick(1, 2, 16), at.pick(5, 31, 61), at.pick(5, 31, 61), 2))
        .add(
            "gridSample",
            (a, b) -> a.gridSample(b),
            "",
            "xp.nn.grid_sample(a, b, align_corners=False)");
    rows.on(
            SINGLE,
            Case::images,
            at -> at.values(at.images().shape().dim(1), at.pick(2, 8, 32), 4, 4))
        .add(
            "convTranspose2d",
            (a, b) -> a.convTranspose2d(b, null, 2, 1),
            "",
            "xp.nn.conv_transpose2d(a, b, None, 2, 1)");
  }

  private static void otherRanks(Rows rows) {
    rows.on(SINGLE, Case::sequences, at -> at.values(at.pick(3, 16, 64), at.pick(3, 16, 64), 5))
        .add("conv1d", (a, b) -> a.conv1d(b), "", "xp.nn.conv1d(a, b)")
        .add(
            "convTranspose1d",
            (a, b) -> a.convTranspose1d(b, null, 2),
            "",
            "xp.nn.conv_transpose1d(a, b, None, 2)")
        .add("maxPool1d", a -> a.maxPool1d(2), "", "xp.nn.max_pool1d(a, 2)")
        .add("avgPool1d", a -> a.avgPool1d(2), "", "xp.nn.avg_pool1d(a, 2)")
        .add(
            "adaptiveAvgPool1d", a -> a.adaptiveAvgPool1d(7), "", "xp.nn.adaptive_avg_pool1d(a, 7)")
        .add(
            "adaptiveMaxPool1d",
            a -> a.adaptiveMaxPool1d(7),
            "",
            "xp.nn.adaptive_max_pool1d(a, 7)");
    rows.on(SINGLE, Case::volumes, at -> at.values(at.pick(2, 8, 32), at.pick(2, 8, 16), 3, 3, 3))
        .add("conv3d", (a, b) -> a.conv3d(b, null, 1, 1), "", "xp.nn.conv3d(a, b, None, 1, 1)")
        .add("maxPool3d", a -> a.maxPool3d(2), "", "xp.nn.max_pool3d(a, 2)")
        .add("avgPool3d", a -> a.avgPool3d(2), "", "xp.nn.avg_pool3d(a, 2)")
        .add(
            "adaptiveAvgPool3d", a -> a.adaptiveAvgPool3d(4), "", "xp.nn.adaptive_avg_pool3d(a, 4)")
        .add(
            "adaptiveMaxPool3d",
            a -> a.adaptiveMaxPool3d(4),
            "",
            "xp.nn.adaptive_max_pool3d(a, 4)");
  }
}
