package dev.tenure.benchmarks;

import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Draws a grid of sizes in SVG: a line of ratios for each row, on a logarithmic scale. */
final class Chart {
  private Chart() {}

  private static final int LEFT = 50;
  private static final int COLUMN = 58;
  private static final int BASELINE = 290;
  private static final int DOUBLING = 60;

  /** Okabe and Ito's colours, which colour-blind readers can tell apart. */
  private static final List<String> COLOURS =
      List.of("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000");

  /** Neighbouring rows share a colour, and the second of each pair is dashed. */
  static String render(Results results, Grid grid) {
    int right = x(grid.columns().size() - 1);
    var svg = new Svg();
    svg.text(
        LEFT,
        22,
        "start",
        "Tenure's speed over the faster of NumPy and PyTorch, by number of elements");
    for (double ratio : new double[] {0.5, 1, 2, 4, 8, 16}) {
      svg.element(
          "path d='M%d %d H%d' stroke='%s'", LEFT, y(ratio), right, ratio == 1 ? "#444" : "#ddd");
      svg.text(LEFT - 8, y(ratio) + 4, "end", Svg.times(ratio));
    }
    for (int column = 0; column < grid.columns().size(); column++) {
      svg.text(x(column), y(0.5) + 20, "middle", grid.columns().get(column));
    }
    int line = 0;
    for (Map.Entry<String, List<Workload>> row : grid.rows().entrySet()) {
      String points =
          IntStream.range(0, grid.columns().size())
              .mapToObj(
                  i -> x(i) + "," + y(Grid.ratio(results, row.getValue().get(i)).orElseThrow()))
              .collect(Collectors.joining(" "));
      String pen =
          "fill='none' stroke-width='1.5' stroke='%s' stroke-dasharray='%s'"
              .formatted(COLOURS.get(line / 2 % COLOURS.size()), line % 2 == 0 ? "none" : "4 3");
      int legend = y(16) + 20 * line++;
      svg.element("polyline points='%s' %s", points, pen);
      svg.element("path d='M%d %d h24' %s", right + 20, legend, pen);
      svg.text(right + 50, legend + 4, "start", row.getKey());
    }
    return svg.finish(right + 140, y(0.5) + 34);
  }

  private static int x(int column) {
    return LEFT + COLUMN * column;
  }

  private static int y(double ratio) {
    return BASELINE - (int) Math.round(DOUBLING * Math.log(ratio) / Math.log(2));
  }
}
