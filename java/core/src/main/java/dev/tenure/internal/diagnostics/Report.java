package dev.tenure.internal.diagnostics;

import dev.tenure.internal.bridge.Native;
import dev.tenure.internal.scope.Census;
import dev.tenure.internal.scope.Handle;
import dev.tenure.internal.scope.Scope;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;

/** Accounts of live resources, for people to read. */
public final class Report {
  private static final int OWNERS_IN_ERROR = 5;
  private static final int GROUPS_IN_REPORT = 30;
  private static final int EXAMPLES = 3;

  /** Less than this is a few headers, which would only clutter a line. */
  private static final int NOTABLE_BOOKKEEPING = 4096;

  /** A handle and what it keeps alive. What several share is put down to one of them. */
  private record Item(Handle handle, long bytes, long bookkeeping) {
    long total() {
      return bytes + bookkeeping;
    }

    /** Returns whether it is an array that keeps recorded operations alive, and their inputs. */
    boolean hasHistory() {
      return handle.kind() == Handle.Kind.ARRAY && bookkeeping >= NOTABLE_BOOKKEEPING;
    }
  }

  private record Group(String title, List<Item> items, long bytes, long bookkeeping) {
    static Group of(String title, List<Item> items) {
      return new Group(
          title,
          items,
          items.stream().mapToLong(Item::bytes).sum(),
          items.stream().mapToLong(Item::bookkeeping).sum());
    }

    long total() {
      return bytes + bookkeeping;
    }
  }

  private Report() {}

  /** Returns the few owners that hold the most, for an out-of-memory error. */
  public static String largestOwners() {
    return "Largest owners:" + table(weigh(Census.handles()), Report::owner, OWNERS_IN_ERROR);
  }

  /** Returns live resources by owner and, if any were traced, by where they were made. */
  public static String liveResources() {
    List<Item> items = weigh(Census.handles());
    String sites =
        items.stream().anyMatch(item -> item.handle.sites() != null)
            ? "By creation site:" + table(items, Report::site, GROUPS_IN_REPORT)
            : "For creation sites, call Memory.setTracing(true) or pass -Dtenure.tracing=true.";
    return "By owner:" + table(items, Report::owner, GROUPS_IN_REPORT) + "\n" + sites;
  }

  /** Returns {@code handles} by where they were made. */
  static String bySite(Collection<Handle> handles) {
    return table(weigh(handles), Report::site, GROUPS_IN_REPORT);
  }

  private static String owner(Handle handle) {
    Scope owner = handle.owner();
    return owner != null ? owner.toString() : "no scope";
  }

  private static String site(Handle handle) {
    AllocationSites sites = handle.sites();
    return sites != null ? sites.site() : "made while tracing was off";
  }

  private static long serial(Handle handle) {
    AllocationSites sites = handle.sites();
    return sites == null ? 0 : sites.serial;
  }

  private static List<Item> weigh(Collection<Handle> handles) {
    // Older members first, so that storage goes to the array that made it rather than to a view.
    List<Handle> ordered = new ArrayList<>(handles);
    ordered.sort(Comparator.comparingLong(Report::serial));
    long[] weights = Native.weigh(ordered.stream().mapToLong(Handle::uncheckedId).toArray());
    List<Item> items = new ArrayList<>();
    for (int i = 0; i < ordered.size(); i++) {
      items.add(new Item(ordered.get(i), weights[2 * i], weights[2 * i + 1]));
    }
    items.sort(Comparator.comparingLong(Item::total).reversed());
    return items;
  }

  private static String bookkeeping(long bytes) {
    return bytes < NOTABLE_BOOKKEEPING ? "" : ", and about " + bytes + " bytes of bookkeeping";
  }

  private static String table(List<Item> items, Function<Handle, String> title, int most) {
    Map<String, List<Item>> byTitle = new LinkedHashMap<>();
    items.forEach(
        item ->
            byTitle
                .computeIfAbsent(title.apply(item.handle), unused -> new ArrayList<>())
                .add(item));
    List<Group> groups = new ArrayList<>();
    byTitle.forEach((name, its) -> groups.add(Group.of(name, its)));
    groups.sort(Comparator.comparingLong(Group::total).reversed());

    StringBuilder text = new StringBuilder(groups.isEmpty() ? " none" : "");
    for (Group group : groups.subList(0, Math.min(most, groups.size()))) {
      text.append(
          String.format(
              Locale.ROOT, "\n  %s: %d bytes in %d", group.title, group.bytes, group.items.size()));
      text.append(group.items.size() == 1 ? " resource" : " resources");
      text.append(bookkeeping(group.bookkeeping));
      for (Item item : group.items.subList(0, Math.min(EXAMPLES, group.items.size()))) {
        item.handle.noteDescription();
        text.append(String.format(Locale.ROOT, "\n    %s: %d bytes", item.handle, item.bytes));
        text.append(bookkeeping(item.bookkeeping));
        text.append(item.hasHistory() ? ", with the Deferred work behind it" : "");
      }
    }
    return groups.size() > most
        ? text + "\n  and " + (groups.size() - most) + " more"
        : text.toString();
  }
}
