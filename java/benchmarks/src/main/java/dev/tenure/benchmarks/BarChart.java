package dev.tenure.benchmarks;

import dev.tenure.benchmarks.twins.Twin;
import java.util.Comparator;
import java.util.List;

/** Draws a bar for the ratio of each program, on a logarithmic scale. */
final class BarChart {
  private BarChart() {}

  private static final int LEVEL = 290;
  private static final int DOUBLING = 100;
  private static final int TOP = 40;
  private static final int ROW = 22;

  /** Each of the twins has a ratio. */
  static String render(TwinResults results, List<Twin> twins) {
    var svg = new Svg();
    int bottom = TOP + ROW * twins.size();
    svg.text(
        12,
        22,
        "start",
        "Tenure's speed over the faster of NumPy and PyTorch, on programs that it was not tuned"
            + " for");
    for (double ratio : new double[] {0.5, 1, 2, 4, 8}) {
      svg.element(
          "path d='M%d %d V%d' stroke='%s'", x(ratio), TOP, bottom, ratio == 1 ? "#444" : "#ddd");
      svg.text(x(ratio), bottom + 18, "middle", Svg.times(ratio));
    }
    int y = TOP;
    Comparator<Twin> fastestFirst =
        Comparator.comparingDouble(twin -> -results.ratio(twin).orElseThrow());
    for (Twin twin : twins.stream().sorted(fastestFirst).toList()) {
      double ratio = results.ratio(twin).orElseThrow();
      svg.text(130, y + 15, "end", twin.label());
      svg.element(
          "path d='M%d %d H%d' stroke-width='14' stroke='%s'",
          LEVEL, y + ROW / 2, x(ratio), ratio < 1 ? "#d55e00" : "#0072b2");
      svg.text(Math.max(LEVEL, x(ratio)) + 6, y + 15, "start", Table.ratio(ratio));
      y += ROW;
    }
    return svg.finish(x(8) + 70, bottom + 30);
  }

  /** A ratio beyond the axis stops a little past its end. */
  private static int x(double ratio) {
    return LEVEL
        + (int) Math.round(DOUBLING * Math.log(Math.max(0.35, Math.min(9, ratio))) / Math.log(2));
  }
}
