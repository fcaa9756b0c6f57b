package dev.tenure.memory;

import dev.tenure.TenureException;
import dev.tenure.internal.diagnostics.Events;
import java.lang.management.ManagementFactory;
import javax.management.InstanceAlreadyExistsException;
import javax.management.JMException;
import javax.management.ObjectName;

/** The MXBean. It is a class of its own so that JMX is loaded only for those who ask. */
final class NativeMemoryBean implements NativeMemoryMXBean {
  static void register() {
    Events.register();
    try {
      ManagementFactory.getPlatformMBeanServer()
          .registerMBean(new NativeMemoryBean(), new ObjectName(NAME));
    } catch (InstanceAlreadyExistsException registered) {
      // Registering twice does nothing.
    } catch (JMException cause) {
      throw new TenureException("cannot register " + NAME, cause);
    }
  }

  @Override
  public long getLiveResources() {
    return Memory.stats().liveResources();
  }

  @Override
  public long getLiveBytes() {
    return Memory.stats().liveBytes();
  }

  @Override
  public long getPeakBytes() {
    return Memory.stats().peakBytes();
  }

  @Override
  public long getCachedBytes() {
    return Memory.stats().cachedBytes();
  }

  @Override
  public long getScratchBytes() {
    return Memory.stats().scratchBytes();
  }

  @Override
  public long getReservedBytes() {
    return Memory.stats().reservedBytes();
  }

  @Override
  public long getLimit() {
    return Memory.stats().limit();
  }

  @Override
  public long getSystemAllocations() {
    return Memory.stats().systemAllocations();
  }

  @Override
  public String report() {
    return Memory.report();
  }

  @Override
  public void trim() {
    Memory.trim();
  }
}
