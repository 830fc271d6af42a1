package dev.baleen.job.operator;

import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.streaming.runtime.tasks.StreamTask;

/** The heap that a subtask may use for its write buffer. Its state caches get twice as much. */
final class HeapShare {
  private static final int PARTS = 8;
  private static final long MIN_BYTES = 1 << 20;
  private static final long MAX_BYTES = 256 << 20;

  private HeapShare() {}

  static long bytes(StreamTask<?, ?> task) {
    Configuration manager = task.getEnvironment().getTaskManagerInfo().getConfiguration();
    long heap =
        Math.min(
            Runtime.getRuntime().maxMemory(),
            manager.get(TaskManagerOptions.TASK_HEAP_MEMORY, MemorySize.MAX_VALUE).getBytes());
    long share = heap / manager.get(TaskManagerOptions.NUM_TASK_SLOTS) / PARTS;
    return Math.max(MIN_BYTES, Math.min(MAX_BYTES, share));
  }
}
