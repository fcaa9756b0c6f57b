package dev.tenure.interop.spark;

import static dev.tenure.Checks.assertMentions;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.extension.ExtensionContext.Namespace.GLOBAL;

import dev.tenure.NDArray;
import dev.tenure.NoLeaks;
import org.apache.spark.SparkException;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.function.Executable;

/** Fails each test unless the driver and the executors end with no native memory. */
@ExtendWith({NoLeaks.class, ClusterTest.StopAtEnd.class})
abstract class ClusterTest {
  /** Stops the cluster after the last test. At exit, its master would keep replacing executors. */
  static final class StopAtEnd implements BeforeAllCallback {
    @Override
    public void beforeAll(ExtensionContext context) {
      context.getRoot().getStore(GLOBAL).put(Cluster.class, Cluster.spark());
    }
  }

  final SparkSession spark = Cluster.spark();

  @AfterEach
  void executorsAreBackAtTheirBaseline() throws Exception {
    Cluster.awaitLiveResources(0);
  }

  static void assertClose(NDArray expected, NDArray actual) {
    assertEquals(expected.shape(), actual.shape());
    assertTrue(actual.allclose(expected, 1e-4, 1e-6).toBoolean(), () -> actual + "\n" + expected);
  }

  static void assertJobFails(Executable job, String... parts) {
    assertMentions(assertThrows(SparkException.class, job).getMessage(), parts);
  }
}
