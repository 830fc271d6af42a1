package dev.baleen.job;

import dev.baleen.check.pattern.Expansion;
import dev.baleen.database.Database;
import dev.baleen.job.operator.BackgroundCheck;
import dev.baleen.job.operator.BackgroundTuner;
import dev.baleen.job.operator.BackgroundWork;
import dev.baleen.job.restart.FailureHistory;
import dev.baleen.job.restart.JobFailures;
import dev.baleen.model.BaleenException;
import dev.baleen.model.ErrorCode;
import dev.baleen.pipeline.Pipeline;
import dev.baleen.source.PipelineSources;
import dev.baleen.source.store.Stores;
import dev.baleen.target.Run;
import dev.baleen.target.metadata.EvidenceStore;
import dev.baleen.target.metadata.MetadataStore;
import java.io.Closeable;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.function.Consumer;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.JobStatus;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.executiongraph.ErrorInfo;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.jobgraph.SavepointRestoreSettings;
import org.apache.flink.runtime.jobmaster.JobResult;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.IOUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The job on a MiniCluster in this process. Closing it without {@link #stop} is a crash. */
public final class LocalJob implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(LocalJob.class);

  /** A run with {@code --until-caught-up} ends at a checkpoint, so its interval is capped. */
  private static final Duration LONGEST_FINITE_INTERVAL = Duration.ofSeconds(5);

  private static final int TUNING_ATTEMPTS = 3;

  private final StateDirectory states;
  private final Closeable lock;
  private final Launch launch;
  private final LocalCluster localCluster;
  private final MiniCluster cluster;
  private final JobID id;
  private final CompletableFuture<JobResult> result;
  private final StateGuard guard;
  private final FailureHistory failures = new FailureHistory();

  /** A user who has chosen a restart strategy has said how often to try. */
  private final boolean userSetStrategy;

  private final boolean untilCaughtUp;

  private boolean earlierRunsRemoved;

  private LocalJob(
      Pipeline pipeline,
      RunOptions options,
      Closeable lock,
      StateGuard guard,
      Launch launch,
      LocalCluster localCluster,
      JobID id) {
    states = StateDirectory.of(pipeline);
    userSetStrategy = pipeline.flink().containsKey(FlinkOptions.RESTART_TYPE);
    untilCaughtUp = options.untilCaughtUp();
    this.guard = guard;
    this.lock = lock;
    this.launch = launch;
    this.localCluster = localCluster;
    cluster = localCluster.flink();
    this.id = id;
    result = cluster.requestJobResult(id);
  }

  /** Checks the pipeline, and starts it from its newest state. */
  public static LocalJob start(Pipeline pipeline, RunOptions options, Consumer<String> messages) {
    pipeline.requireRunnable();
    Stores.configure(pipeline);
    StateDirectory states = StateDirectory.of(pipeline);
    Closeable lock = states.lock();
    StateGuard guard = new StateGuard(states.root());
    Expansion expansion = Expansion.of(pipeline, options.resync());
    JobID id = new JobID();
    // Flink takes about as long to start as the checks take.
    FutureTask<LocalCluster> starting =
        new FutureTask<>(
            () ->
                LocalCluster.start(configuration(pipeline, options, states, states.scratch()), id));
    new Thread(starting, "baleen cluster").start();
    try (PipelineSources sources = new PipelineSources(expansion.pipeline())) {
      Launch launch = Launch.prepare(expansion, sources, options, states, messages);
      Configuration configuration =
          configuration(pipeline, options, states, states.folder(launch.run().number()));
      StreamExecutionEnvironment environment = new StreamExecutionEnvironment(configuration);
      JobTopology.build(environment, launch, sources, options.untilCaughtUp());
      JobGraph graph = environment.getStreamGraph().getJobGraph();
      if (launch.restore() != null) {
        graph.setSavepointRestoreSettings(
            SavepointRestoreSettings.forPath(launch.restore(), launch.dropsState()));
      }
      graph.setJobID(id);
      guard.watch(states.scratch());
      guard.watch(states.folder(launch.run().number()));
      guard.watch(states.sharedFiles(launch.run().number(), id));
      LocalCluster cluster = starting.get();
      cluster.flink().submitJob(graph).get();
      return new LocalJob(pipeline, options, lock, guard, launch, cluster, id);
    } catch (Exception e) {
      IOUtils.closeAllQuietly(() -> starting.get().close(), guard, lock);
      throw JobFailures.explain(e, pipeline.name(), null);
    }
  }

  private static Configuration configuration(
      Pipeline pipeline, RunOptions options, StateDirectory states, Path checkpoints) {
    Map<String, String> local = new HashMap<>();
    int cores = Runtime.getRuntime().availableProcessors();
    local.put("parallelism.default", Integer.toString(Math.max(1, Math.min(4, cores / 2))));
    local.put("taskmanager.memory.managed.size", "256m");
    local.put("io.tmp.dirs", states.scratch().toString());
    local.put("web.tmpdir", states.scratch().toString());
    local.put("rest.bind-port", "0");
    local.put("slotmanager.requirement-check.delay", "0 ms");
    local.put("web.submit.enable", "false");
    local.put("web.cancel.enable", "false");
    local.put("classloader.check-leaked-classloader", "false");
    // The JobManager and the TaskManager share this process, so its pauses must not time them out.
    local.put("heartbeat.timeout", "24 h");
    local.put("pekko.ask.timeout", "10 min");
    if (options.untilCaughtUp()) {
      local.put("restart-strategy.exponential-delay.attempts-before-reset-backoff", "10");
    }
    Duration interval = pipeline.checkpointInterval();
    if (options.untilCaughtUp() && interval.compareTo(LONGEST_FINITE_INTERVAL) > 0) {
      interval = LONGEST_FINITE_INTERVAL;
    }
    Configuration configuration = FlinkOptions.of(pipeline, local, uri(checkpoints), interval);
    for (String key :
        List.of(
            "rest.address",
            "rest.bind-address",
            "jobmanager.rpc.address",
            "jobmanager.bind-host",
            "taskmanager.host",
            "taskmanager.bind-host")) {
      configuration.setString(key, "127.0.0.1");
    }
    return configuration;
  }

  /** Flink does not decode the escapes in a URI. */
  private static String uri(Path folder) {
    return "file://" + folder.toAbsolutePath();
  }

  /** Flink's web UI and REST API. */
  public java.net.URI web() {
    return cluster.getRestAddress().join();
  }

  public Run run() {
    return launch.run();
  }

  /**
   * Throws the reason if the job has ended, or cannot go on. Call it several times a second: it
   * also follows the job's failures, and removes old state.
   */
  public void check() {
    guard.check();
    if (result.isDone()) {
      throw explainEnd(
          result
              .join()
              .getSerializedThrowable()
              .map(failure -> failure.deserializeError(getClass().getClassLoader()))
              .orElseGet(() -> new IllegalStateException("The job was cancelled")));
    }
    if (!cluster.isRunning()) {
      throw explainEnd(new IllegalStateException("Flink has shut down, and its log has the cause"));
    }
    if (cluster.getJobStatus(id).join() == JobStatus.RESTARTING) {
      Optional<Throwable> cause = recordLastFailure();
      if (cause.isPresent()
          && (JobFailures.isOutOfMemory(cause.get())
              || (failures.isHopeless() && !userSetStrategy))) {
        throw explainEnd(cause.get());
      }
    }
    earlierRunsRemoved = earlierRunsRemoved || states.removeRunsBefore(run().number());
  }

  /** Explains why the job has ended. If the cause has no known code, looks at the state folder. */
  private BaleenException explainEnd(Throwable cause) {
    BaleenException failure = JobFailures.explain(cause, launch.plan().name(), launch.restore());
    return failure.code() != ErrorCode.RUN_FAILED
        ? failure
        : JobFailures.writeFault(cause)
            .map(guard::unwritable)
            .or(guard::writeFault)
            .or(() -> guard.checkpointFault(cause))
            .orElse(failure);
  }

  /** Records and returns the cause of the last restart, unless that restart was planned. */
  private Optional<Throwable> recordLastFailure() {
    ErrorInfo info = cluster.getArchivedExecutionGraph(id).join().getFailureInfo();
    if (info == null || JobFailures.isPlanned(info.getException())) {
      return Optional.empty();
    }
    Throwable cause = info.getException().deserializeError(getClass().getClassLoader());
    failures.add(
        JobFailures.explain(cause, launch.plan().name(), launch.restore()), info.getTimestamp());
    return Optional.of(cause);
  }

  /** The last failure for which the job has restarted. A schema change does not count. */
  public Optional<String> lastRestart() {
    var unused = recordLastFailure();
    return failures
        .last()
        .filter(
            reason ->
                reason.code() == ErrorCode.UNAVAILABLE || reason.code() == ErrorCode.RUN_FAILED)
        .map(BaleenException::getMessage);
  }

  /** Starts to give the tables their statistics and indexes, for a run that has caught up. */
  public BackgroundWork tuneTables(Consumer<String> messages) {
    return new BackgroundTuner(launch.tuning(), TUNING_ATTEMPTS, messages);
  }

  /** Starts the comparisons that are due, if the pipeline file asks for any. */
  public Optional<BackgroundCheck> verifyDueTables(Consumer<String> messages) {
    return Optional.ofNullable(launch.selfCheck()).map(due -> BackgroundCheck.once(due, messages));
  }

  /** Takes a checkpoint now. The result says whether it has completed. */
  public CompletableFuture<Boolean> checkpoint() {
    return cluster.triggerCheckpoint(id).handle((path, failure) -> failure == null);
  }

  /** Takes a savepoint in that folder, and goes on. */
  public Path savepoint(Path folder) {
    return savepoint(folder, SavepointFormatType.NATIVE);
  }

  public Path savepoint(Path folder, SavepointFormatType format) {
    String path = cluster.triggerSavepoint(id, uri(folder), false, format).join();
    return StateDirectory.localPath(path).orElseThrow();
  }

  /**
   * Commits what has been read, and ends the job with a savepoint: Flink discards the checkpoints
   * of a job that finishes. A job that is not running, or that a lock in the target blocks, is left
   * at its last checkpoint.
   */
  public Optional<Path> stop() {
    check();
    try {
      if (cluster.getJobStatus(id).get() != JobStatus.RUNNING) {
        return Optional.empty();
      }
      BlockedStop blocked = new BlockedStop(launch.plan(), run());
      Optional<String> path =
          blocked.await(
              cluster.stopWithSavepoint(
                  id, uri(states.folder(run().number())), false, SavepointFormatType.NATIVE));
      if (path.isEmpty()) {
        cluster.cancelJob(id).get();
        blocked.endCommitter();
        return Optional.empty();
      }
      states.removeRunsBefore(run().number());
      if (untilCaughtUp) {
        recordFinish();
      }
      return path.flatMap(StateDirectory::localPath);
    } catch (ExecutionException e) {
      LOG.warn("No savepoint was taken", e);
      check();
      Optional<BaleenException> cause = BaleenException.within(e);
      if (cause.isPresent() && cause.get().code().severity() != ErrorCode.Severity.PASSING) {
        throw cause.get();
      }
      return Optional.empty();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return Optional.empty();
    }
  }

  /** Without this record, a pin or a report takes the run for one that has died. */
  private void recordFinish() {
    try (Database target = Database.open(launch.plan().target(), "progress")) {
      MetadataStore store = MetadataStore.of(target, launch.plan().name());
      store
          .waits()
          .withoutHanging(
              () -> {
                new EvidenceStore(store).recordFinish(run().number());
                return true;
              });
    } catch (BaleenException e) {
      LOG.warn("The end of the run was not recorded", e);
    }
  }

  @Override
  public void close() {
    IOUtils.closeAllQuietly(localCluster, guard, lock);
  }
}
