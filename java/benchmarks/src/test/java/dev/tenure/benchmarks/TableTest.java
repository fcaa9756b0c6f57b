package dev.tenure.benchmarks;

import static dev.tenure.benchmarks.Library.NUMPY;
import static dev.tenure.benchmarks.Library.PYTORCH;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.tenure.DType;
import dev.tenure.Shape;
import java.util.List;
import java.util.stream.DoubleStream;
import org.junit.jupiter.api.Test;

/** The table draws the right conclusions from known times. */
class TableTest {
  private static final Target LEVEL = Target.times(0.9, NUMPY, PYTORCH);
  private static final Workload WON = workload("won").aimingAt(LEVEL);
  private static final Workload LOST = workload("lost").aimingAt(LEVEL);
  private static final List<Workloads.Suite> SUITES =
      List.of(new Workloads.Suite("both", Target.times(1.5, NUMPY, PYTORCH), List.of(WON, LOST)));

  private final Results results = new Results();

  private static Workload workload(String name) {
    return Workload.of(name, Operation.SUM, DType.FLOAT32, Shape.of(1));
  }

  /** Records the times of Tenure, NumPy and PyTorch, or of the first of them. */
  private void took(Workload workload, double... nanos) {
    for (int i = 0; i < nanos.length; i++) {
      results.add(
          workload,
          List.of(Library.TENURE, NUMPY, PYTORCH).get(i),
          new Measurement("1", List.of(nanos[i])));
    }
  }

  private List<String> rows() {
    return Table.render(results, SUITES).lines().skip(2).toList();
  }

  @Test
  void judgesEachRowAndTheirMeanAgainstTheFastestPeer() {
    took(WON, 100, 500, 2000);
    took(LOST, 1e6, 3e6, 0.8996e6);
    assertEquals(
        List.of(
            "| won | 100 ns +0% | 500 ns +0% (5×) | 2 µs +0% (20×)"
                + " | 5× best of NumPy, PyTorch meets 0.9× |",
            "| lost | 1 ms +0% | 3 ms +0% (3×) | 900 µs +0% (0.899×)"
                + " | 0.899× best of NumPy, PyTorch **misses** 0.9× |",
            "| geometric mean: both |  |  |  | 2.12× best of NumPy, PyTorch meets 1.5× |"),
        rows());
  }

  @Test
  void givesNoVerdictWhenAPeerOrAMemberDidNotRun() {
    took(WON, 100, 500, 2000);
    took(LOST, 100, 500);
    assertEquals(List.of("| lost | 100 ns +0% | 500 ns +0% (5×) |  |  |"), rows().subList(1, 2));
    assertEquals(2, rows().size());
  }

  @Test
  void comparesThreadsWithASingleCaller() {
    took(WON, 90);
    took(WON.fromThreads(2).aimingAt(new Target.OverWorkload(1.7, WON)), 60);
    assertEquals("| won-2-threads | 60 ns +0% | 1.5× won **misses** 1.7× |", rows().get(1));
  }

  @Test
  void judgesALimitOnTheTimeOfAHeavierWorkload() {
    took(WON, 100);
    took(workload("near").aimingAt(new Target.Within(20, WON)), 800);
    took(workload("far").aimingAt(new Target.Within(20, WON)), 2001);
    assertEquals(
        List.of(
            "| near | 800 ns +0% | 8× the time of won meets at most 20× |",
            "| far | 2 µs +0% | 20.1× the time of won **misses** at most 20× |"),
        rows().subList(1, 3));
  }

  @Test
  void showsGenerationAsARateToo() {
    took(Workload.of("text", Operation.GENERATE, DType.FLOAT32, Shape.of(4), Shape.of(50)), 4e8);
    assertEquals(List.of("| text | 400 ms +0%, 125 tokens/s |  |"), rows());
  }

  @Test
  void aDisturbedRoundShowsInTheSpreadAndNotInTheTime() {
    var quiet = Measurement.of("1", DoubleStream.of(1, 100, 101, 102, 103));
    var disturbed = Measurement.of("1", DoubleStream.of(9000, 190, 200, 210, 220));
    assertEquals("100 ns +90%", Table.time(disturbed.and(quiet)));
  }
}
