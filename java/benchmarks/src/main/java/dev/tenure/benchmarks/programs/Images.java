package dev.tenure.benchmarks.programs;

import static dev.tenure.DType.FLOAT32;
import static dev.tenure.DType.FLOAT64;
import static dev.tenure.DType.INT32;
import static dev.tenure.DType.INT64;
import static dev.tenure.DType.UINT8;
import static dev.tenure.Index.all;
import static dev.tenure.benchmarks.programs.Programs.program;
import static dev.tenure.benchmarks.programs.Programs.repeat;

import dev.tenure.Index;
import dev.tenure.ND;
import dev.tenure.NDArray;
import dev.tenure.benchmarks.programs.Programs.Program;
import dev.tenure.benchmarks.twins.Input;
import java.util.List;

/** Pictures as arrays of pixels. */
final class Images {
  private Images() {}

  private static final Input PHOTO = Input.below(256, 600, 800, 3).as(UINT8);
  private static final Input GREY = Input.of(720, 1001).between(0, 1).as(FLOAT32);

  static final List<Program> ALL =
      List.of(
          program("equalize", PHOTO, Images::equalize),
          program("sobel", GREY, Images::sobel).within(1e-5),
          program("box-blur", PHOTO, Images::boxBlur),
          program("resize", PHOTO, Images::resize),
          program(
              "palette",
              Input.of(150, 200, 3).as(FLOAT32),
              Input.of(16, 3).as(FLOAT32),
              Images::palette),
          program("morphology", GREY, Images::morphology));

  static NDArray equalize(NDArray photo) {
    NDArray wide = photo.astype(INT32);
    NDArray grey =
        wide.get("..., 0")
            .mul(30)
            .add(wide.get("..., 1").mul(59))
            .add(wide.get("..., 2").mul(11))
            .floorDivide(100);
    NDArray totals = grey.flatten().bincount().cumulativeSum();
    return totals.mul(255).floorDivide(totals.get("-1")).astype(UINT8).get(grey);
  }

  static NDArray sobel(NDArray grey) {
    NDArray padded = grey.pad(1);
    NDArray across = padded.get(":, 2:").sub(padded.get(":, :-2"));
    NDArray down = padded.get("2:").sub(padded.get(":-2"));
    NDArray x = across.get(":-2").add(across.get("1:-1").mul(2)).add(across.get("2:"));
    NDArray y = down.get(":, :-2").add(down.get(":, 1:-1").mul(2)).add(down.get(":, 2:"));
    NDArray edges = x.hypot(y);
    return edges.div(edges.max());
  }

  static NDArray boxBlur(NDArray photo) {
    NDArray sums = photo.astype(FLOAT64).cumulativeSum(0).cumulativeSum(1);
    NDArray boxes =
        sums.get("9:, 9:")
            .sub(sums.get(":-9, 9:"))
            .sub(sums.get("9:, :-9"))
            .add(sums.get(":-9, :-9"));
    return boxes.div(81).round().clip(0, 255).astype(UINT8);
  }

  static NDArray resize(NDArray photo) {
    NDArray y = ND.arange(FLOAT64, 400).mul(1.49);
    NDArray x = ND.arange(FLOAT64, 530).mul(1.49);
    NDArray top = y.astype(INT64);
    NDArray left = x.astype(INT64);
    NDArray down = y.sub(top).get(":, None, None");
    NDArray across = x.sub(left).get(":, None");
    NDArray rows = photo.get(top).mul(ND.sub(1, down)).add(photo.get(top.add(1)).mul(down));
    return rows.get(all(), Index.of(left))
        .mul(ND.sub(1, across))
        .add(rows.get(all(), Index.of(left.add(1))).mul(across));
  }

  static NDArray palette(NDArray picture, NDArray colours) {
    NDArray distances = picture.reshape(-1, 1, 3).sub(colours).abs().sum(2);
    return colours.get(distances.argmin(1)).reshape(150, 200, 3);
  }

  static NDArray morphology(NDArray grey) {
    NDArray shape = grey.greater(grey.mean().mul(1.9));
    repeat(
        6,
        step -> {
          NDArray p = shape.pad(1);
          shape.assign(
              shape
                  .logicalOr(p.get("2:, 1:-1"))
                  .logicalOr(p.get(":-2, 1:-1"))
                  .logicalOr(p.get("1:-1, 2:"))
                  .logicalOr(p.get("1:-1, :-2")));
        });
    return shape.sum(0);
  }
}
