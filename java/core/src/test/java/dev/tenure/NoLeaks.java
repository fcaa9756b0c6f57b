package dev.tenure;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.tenure.internal.scope.Scope;
import dev.tenure.memory.Memory;
import dev.tenure.memory.MemoryStats;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.List;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.InvocationInterceptor;
import org.junit.jupiter.api.extension.ReflectiveInvocationContext;

/** Runs each test in a scope, and fails it unless all native memory is gone afterwards. */
public final class NoLeaks implements InvocationInterceptor {
  @Override
  public void interceptTestMethod(
      Invocation<Void> test, ReflectiveInvocationContext<Method> method, ExtensionContext context)
      throws Throwable {
    check(test);
  }

  @Override
  public void interceptTestTemplateMethod(
      Invocation<Void> test, ReflectiveInvocationContext<Method> method, ExtensionContext context)
      throws Throwable {
    check(test);
  }

  private static void check(Invocation<Void> test) throws Throwable {
    try (ResourceScope scope = ResourceScope.open("test")) {
      keepGarbage(Scope.current());
      test.proceed();
    }
    MemoryStats stats = Memory.stats();
    assertEquals(0, stats.liveResources(), Memory::report);
    assertEquals(0, stats.liveBytes(), Memory::report);
    // What is neither an array nor idle would survive a trim.
    Memory.trim();
    assertEquals(0, Memory.stats().reservedBytes(), Memory::report);
  }

  /**
   * Once a scope is heavy, the collector may free its unreachable arrays at any moment. Tests
   * compare counters before and after a call, so theirs is made to seem light for good. A test of
   * that collection opens a scope of its own.
   */
  private static void keepGarbage(Scope scope) throws ReflectiveOperationException {
    for (String counter : List.of("young", "youngBytes")) {
      Field field = Scope.class.getDeclaredField(counter);
      field.setAccessible(true);
      field.set(
          scope,
          field.getType() == int.class ? (Object) Integer.MIN_VALUE : (Object) Long.MIN_VALUE);
    }
  }
}
