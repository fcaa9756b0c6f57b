package dev.tenure.memory;

import static java.util.Objects.requireNonNull;

import dev.tenure.ArgumentException;
import dev.tenure.Device;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Makes workspaces, and keeps each thread's own under their ids.
 *
 * <p>A thread's own workspaces are freed soon after it ends. Short-lived threads, such as virtual
 * ones, do better to borrow from a pool of {@linkplain #create(WorkspaceConfig) created} ones.
 */
public final class WorkspaceManager {
  private static final AtomicLong UNNAMED = new AtomicLong();

  private static volatile WorkspaceConfig defaultConfig = WorkspaceConfig.builder().build();
  private static volatile DebugMode debugMode = DebugMode.DISABLED;

  private WorkspaceManager() {}

  /** Returns the calling thread's workspace of this id, or makes one with the default config. */
  public static Workspace forCurrentThread(String id) {
    return ThreadWorkspaces.getOrCreate(requireNonNull(id, "the id is null"), defaultConfig);
  }

  /**
   * Returns the calling thread's workspace of this id, or makes one.
   *
   * @throws ArgumentException if it has one with another config
   */
  public static Workspace forCurrentThread(String id, WorkspaceConfig config) {
    Workspace workspace =
        ThreadWorkspaces.getOrCreate(
            requireNonNull(id, "the id is null"), requireNonNull(config, "the config is null"));
    if (!workspace.config().equals(config)) {
      throw new ArgumentException(
          workspace
              + " exists with "
              + workspace.config()
              + ", not "
              + config
              + ". Destroy it first, or use another id.");
    }
    return workspace;
  }

  /** Makes a workspace that any thread may enter, one at a time. The caller closes it. */
  public static Workspace create(WorkspaceConfig config) {
    return create(config, "workspace-" + UNNAMED.incrementAndGet());
  }

  /** As {@link #create(WorkspaceConfig)}, with a name for error messages and memory reports. */
  public static Workspace create(WorkspaceConfig config, String id) {
    return Workspace.create(
        requireNonNull(id, "the id is null"), requireNonNull(config, "the config is null"), null);
  }

  /** As {@link #create(WorkspaceConfig, String)}, on {@code device} in place of the config's. */
  public static Workspace create(WorkspaceConfig config, String id, Device device) {
    return create(config.on(requireNonNull(device, "the device is null")), id);
  }

  /** Returns the calling thread's own open workspaces, oldest first. */
  public static List<Workspace> list() {
    return ThreadWorkspaces.list();
  }

  /** Closes the calling thread's workspace of this id, and returns whether there was one. */
  public static boolean destroy(String id) {
    List<Workspace> found = list().stream().filter(workspace -> id.equals(workspace.id())).toList();
    found.forEach(Workspace::close);
    return !found.isEmpty();
  }

  /** Closes all of the calling thread's own workspaces. */
  public static void destroyAll() {
    ThreadWorkspaces.closeAll(Thread.currentThread());
  }

  /** Returns the config of workspaces that are made from an id alone. */
  public static WorkspaceConfig defaultConfig() {
    return defaultConfig;
  }

  /** Sets the config of workspaces that are made from an id alone, from now on. */
  public static void setDefaultConfig(WorkspaceConfig config) {
    defaultConfig = requireNonNull(config, "the config is null");
  }

  /** Returns the debug mode. */
  public static DebugMode debugMode() {
    return debugMode;
  }

  /** Sets the debug mode of all workspaces, each from its next cycle on. */
  public static void setDebugMode(DebugMode mode) {
    debugMode = requireNonNull(mode, "the mode is null");
  }
}
