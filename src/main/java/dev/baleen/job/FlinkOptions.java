package dev.baleen.job;

import static java.util.Collections.max;
import static java.util.Collections.min;
import static java.util.Map.entry;

import dev.baleen.job.restart.RestartOptions;
import dev.baleen.job.state.KeyGroups;
import dev.baleen.model.ErrorCode;
import dev.baleen.model.Problems;
import dev.baleen.model.error.Texts;
import dev.baleen.pipeline.Pipeline;
import dev.baleen.source.store.Stores;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;
import org.jspecify.annotations.Nullable;

/**
 * The job's Flink configuration: defaults, then the user's options, then what the guarantees need.
 */
public final class FlinkOptions {
  private static final ConfigOption<Duration> BACKLOG_INTERVAL =
      CheckpointingOptions.CHECKPOINTING_INTERVAL_DURING_BACKLOG;
  static final String RESTART_TYPE = "restart-strategy.type";
  private static final int BACKLOG_FACTOR = 20;
  private static final Duration LONGEST_BACKLOG_INTERVAL = Duration.ofSeconds(30);

  private static final Map<String, String> DEFAULTS =
      Map.ofEntries(
          entry("state.backend.rocksdb.use-bloom-filter", "true"),
          // A large file's whole filter is too big for the cache, and would be read again for each
          // key.
          entry("state.backend.rocksdb.memory.partitioned-index-filters", "true"),
          // The first two levels are soon rewritten. The later ones hold most of a large state.
          entry(
              "state.backend.rocksdb.compression.per.level",
              "NO_COMPRESSION;NO_COMPRESSION;LZ4_COMPRESSION"),
          // Nothing is committed before a checkpoint, whose barrier flushes the buffers anyway.
          entry("execution.buffer-timeout.interval", "500 ms"),
          entry("execution.checkpointing.incremental", "true"),
          entry(
              "execution.checkpointing.externalized-checkpoint-retention",
              "RETAIN_ON_CANCELLATION"),
          // A checkpoint waits for the commit before it, which can hold a very large transaction.
          entry("execution.checkpointing.timeout", "24 h"),
          entry("restart-strategy.type", "exponential-delay"),
          entry("restart-strategy.exponential-delay.initial-backoff", "500 ms"),
          entry("restart-strategy.exponential-delay.max-backoff", "30 s"),
          entry("restart-strategy.exponential-delay.reset-backoff-threshold", "2 min"));

  private static final Map<String, String> FIXED =
      Map.of(
          "state.backend.type", "rocksdb",
          "execution.runtime-mode", "STREAMING",
          "execution.checkpointing.mode", "EXACTLY_ONCE",
          "execution.checkpointing.unaligned.enabled", "false",
          "execution.checkpointing.max-concurrent-checkpoints", "1",
          "pipeline.max-parallelism", Integer.toString(KeyGroups.MAX_PARALLELISM),
          "pipeline.generic-types", "false",
          "pipeline.object-reuse", "true",
          "pipeline.closure-cleaner-level", "NONE");

  /** Options that have a pipeline key or a flag of their own, which must be used instead. */
  private static final Map<String, String> ELSEWHERE =
      Map.of(
          "execution.checkpointing.dir", "checkpoints.dir",
          "state.checkpoints.dir", "checkpoints.dir",
          "execution.checkpointing.interval", "checkpoints.interval",
          "execution.state-recovery.path", "--from-savepoint",
          "execution.savepoint.path", "--from-savepoint");

  private FlinkOptions() {}

  public static void check(Pipeline pipeline, Problems problems) {
    pipeline
        .flink()
        .forEach(
            (key, setting) -> {
              String value = setting.value();
              String fault = null;
              if (FIXED.containsKey(key) && !value.equalsIgnoreCase(FIXED.get(key))) {
                fault = "must be " + FIXED.get(key) + " for the guarantees to hold. Remove it.";
              } else if (ELSEWHERE.containsKey(key)) {
                fault = "cannot be set here. Use " + ELSEWHERE.get(key) + ".";
              } else if (key.equals("parallelism.default")
                  && !(value.matches("[1-9]\\d{0,2}")
                      && Integer.parseInt(value) <= KeyGroups.MAX_PARALLELISM)) {
                fault = "must be a whole number from 1 to " + KeyGroups.MAX_PARALLELISM + ".";
              }
              if (fault == null && key.startsWith("restart-strategy.")) {
                fault = restartFault(pipeline, key, value);
              }
              if (fault != null) {
                problems.add(ErrorCode.INVALID_VALUE, setting.place(), key + " " + fault);
              }
            });
  }

  private static @Nullable String restartFault(Pipeline pipeline, String key, String value) {
    Map<String, String> options = new HashMap<>(DEFAULTS);
    Optional.ofNullable(pipeline.flink().get(RESTART_TYPE))
        .filter(type -> key.startsWith("restart-strategy." + type.value() + "."))
        .ifPresent(type -> options.put(RESTART_TYPE, type.value()));
    options.put(key, value);
    try {
      var unused = new RestartOptions(options).strategy();
      return null;
    } catch (IllegalArgumentException e) {
      return key.equals(RESTART_TYPE)
          ? "must be none, fixed-delay, failure-rate or exponential-delay."
          : "is refused by Flink ("
              + Texts.printable(String.valueOf(e.getMessage()))
              + "). Correct it.";
    }
  }

  /** The cluster's options override the defaults, and the pipeline file's override both. */
  static Configuration of(
      Pipeline pipeline, Map<String, String> cluster, String checkpoints, Duration interval) {
    Map<String, String> options = new HashMap<>(DEFAULTS);
    options.put("pipeline.name", "baleen " + pipeline.name());
    options.putAll(cluster);
    pipeline.flink().entrySet().stream()
        .filter(option -> !Stores.isOption(option.getKey()))
        .forEach(option -> options.put(option.getKey(), option.getValue().value()));
    options.put("execution.checkpointing.dir", checkpoints);
    options.put("execution.checkpointing.interval", interval.toMillis() + " ms");
    options.putAll(FIXED);
    Configuration configuration = Configuration.fromMap(options);
    RestartOptions.liftLimit(configuration);
    Duration behind =
        configuration
            .getOptional(BACKLOG_INTERVAL)
            .orElse(min(List.of(interval.multipliedBy(BACKLOG_FACTOR), LONGEST_BACKLOG_INTERVAL)));
    return configuration.set(BACKLOG_INTERVAL, max(List.of(interval, behind)));
  }
}
