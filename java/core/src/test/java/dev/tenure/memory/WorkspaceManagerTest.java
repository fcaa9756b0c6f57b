package dev.tenure.memory;

import static dev.tenure.Checks.assertClosed;
import static dev.tenure.Checks.assertFails;
import static dev.tenure.Checks.collectUntil;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tenure.ArgumentException;
import dev.tenure.Device;
import dev.tenure.ND;
import dev.tenure.NDArray;
import dev.tenure.NoLeaks;
import dev.tenure.ResourceScope;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(NoLeaks.class)
class WorkspaceManagerTest {
  private static WorkspaceConfig sized(long bytes) {
    return WorkspaceConfig.builder().initialSize(bytes).build();
  }

  @Test
  void keepsOneWorkspaceForEachIdUntilItIsDestroyed() {
    Workspace a = WorkspaceManager.forCurrentThread("a", sized(64));
    Workspace b = ResourceScope.using(() -> WorkspaceManager.forCurrentThread("b"));
    assertSame(a, WorkspaceManager.forCurrentThread("a", sized(64)));
    assertSame(a, WorkspaceManager.forCurrentThread("a"));
    assertEquals(List.of(a, b), WorkspaceManager.list());
    assertFails(
        ArgumentException.class,
        () -> WorkspaceManager.forCurrentThread("a", sized(128)),
        "workspace 'a'",
        "initialSize=128");

    assertTrue(WorkspaceManager.destroy("a") && a.isClosed());
    assertFalse(WorkspaceManager.destroy("a"));
    assertEquals(128, WorkspaceManager.forCurrentThread("a", sized(128)).stats().capacity());
    WorkspaceManager.destroyAll();
    assertEquals(List.of(), WorkspaceManager.list());
  }

  @Test
  void usesTheDefaultConfigAndTheGivenIdAndDevice() {
    WorkspaceConfig before = WorkspaceManager.defaultConfig();
    WorkspaceManager.setDefaultConfig(sized(256));
    try (Workspace own = WorkspaceManager.forCurrentThread("own");
        Workspace made = WorkspaceManager.create(sized(64), "made", Device.cpu())) {
      assertEquals(256, own.stats().capacity());
      assertEquals(
          List.of("made", Device.cpu(), sized(64)),
          List.of(made.id(), made.device(), made.config()));
    } finally {
      WorkspaceManager.setDefaultConfig(before);
    }
  }

  @Test
  void aThreadsWorkspacesAreItsAloneAndEndWithIt() throws Exception {
    AtomicReference<Workspace> theirs = new AtomicReference<>();
    AtomicReference<NDArray> leftOpen = new AtomicReference<>();
    try (Workspace mine = WorkspaceManager.forCurrentThread("a")) {
      FutureTask<Object> task =
          new FutureTask<>(
              () -> {
                theirs.set(WorkspaceManager.forCurrentThread("a", sized(1 << 20)));
                theirs.get().enter();
                leftOpen.set(ND.ones(10));
                return assertFails(ArgumentException.class, mine::enter, "belongs to");
              });
      new Thread(task).start();
      task.get();
    }
    collectUntil(() -> theirs.get().isClosed() && Memory.stats().liveResources() == 0);
    assertClosed(leftOpen.get());
  }
}
