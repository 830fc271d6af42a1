package dev.baleen.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baleen.testing.ApplicationCluster;
import dev.baleen.testing.Bucket;
import dev.baleen.testing.Processes.Program;
import dev.baleen.testing.Sandbox;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The job in application mode, with a JobManager and a TaskManager that stand by. A process that is
 * killed is replaced. What the processes do is read from their logs, as Flink's REST API does not
 * answer during a failover.
 */
final class Deployment implements AutoCloseable {
  static final String CHECKPOINTS = "checkpoints";
  private static final String LEADS = "was granted leadership";
  private static final String STEPS_DOWN = "was revoked the leadership";
  private static final Duration LEADER_CHECK = Duration.ofSeconds(15);
  private static final String STARTS_TASK = "Received task";
  private static final String JOB_FAILED = "reached terminal state FAILED";
  private static final Map<String, String> OPTIONS =
      Map.of(
          "heartbeat.timeout", "8s",
          "high-availability.zookeeper.client.session-timeout", "5s",
          "high-availability.zookeeper.client.retry-wait", "300ms");

  /**
   * Each minute ZooKeeper would remove an election's node if that has no candidates. A frozen
   * JobManager that wakes to find it gone never stands again.
   */
  private static final Map<String, String> ENVIRONMENT =
      Map.of("TZ", "UTC", "JDK_JAVA_OPTIONS", "-Dznode.container.checkIntervalMs=2000000000");

  private final Path folder;
  private final Bucket bucket;
  private final Path file;
  private final List<Program> jobManagers = new ArrayList<>();
  private final List<Program> taskManagers = new ArrayList<>();
  private ApplicationCluster cluster;
  private List<String> restore = List.of();
  private int parallelism = 2;
  private int clusters;
  private boolean hasFrozenProcess;
  private boolean hadTwoLeaders;
  private Instant nextLeaderCheck = Instant.MIN;

  /** A frozen cluster whose job another has taken over. */
  record Replaced(ApplicationCluster cluster, List<Program> frozen) implements AutoCloseable {
    void wake() throws IOException, InterruptedException {
      for (Program program : frozen) {
        cluster.signal("CONT", program);
      }
    }

    boolean hasFailed() {
      return frozen.stream().anyMatch(program -> program.log().contains(JOB_FAILED));
    }

    @Override
    public void close() {
      cluster.close();
    }
  }

  Deployment(Path folder, Bucket bucket, Path file) throws IOException {
    this.folder = folder;
    this.bucket = bucket;
    this.file = file;
    startCluster();
  }

  private void startCluster() throws IOException {
    String name = "cluster" + ++clusters;
    Map<String, String> options = new HashMap<>(OPTIONS);
    options.put("high-availability.cluster-id", name);
    cluster =
        new ApplicationCluster(
            Files.createDirectory(folder.resolve(name)), bucket, ENVIRONMENT, options);
    jobManagers.clear();
    taskManagers.clear();
    fillUp();
  }

  private void fillUp() throws IOException {
    List<String> arguments = new ArrayList<>(restore);
    arguments.addAll(List.of("-Dparallelism.default=" + parallelism, "run", file.toString()));
    while (jobManagers.size() < 2) {
      jobManagers.add(cluster.startJobManager(arguments.toArray(String[]::new)).program());
    }
    while (taskManagers.size() < 2) {
      taskManagers.add(cluster.startTaskManager());
    }
  }

  private List<Program> processes() {
    return Stream.concat(jobManagers.stream(), taskManagers.stream()).toList();
  }

  /** No process ends by itself. The leader would if the job failed. */
  void check() {
    for (Program program : processes()) {
      if (!program.process().isAlive()) {
        throw new AssertionError("A process has ended. Its log is " + program.out().getFileName());
      }
    }
  }

  /**
   * When sessions expire while ZooKeeper is down, Flink's election can leave both JobManagers
   * leading, and neither runs the job. This applies the cure in {@code docs/cluster.md}.
   */
  void endDoubleLeadership() throws IOException {
    if (Instant.now().isBefore(nextLeaderCheck)) {
      return;
    }
    nextLeaderCheck = Instant.now().plus(LEADER_CHECK);
    boolean twoLeaders =
        !hasFrozenProcess && jobManagers.stream().filter(Deployment::leads).count() > 1;
    if (twoLeaders && hadTwoLeaders) {
      System.out.println("Both JobManagers lead, so all of Flink's processes are restarted.");
      processes().forEach(this::kill);
      fillUp();
    }
    hadTwoLeaders = twoLeaders && !hadTwoLeaders;
  }

  private static boolean leads(Program jobManager) {
    return last(jobManager, LEADS).compareTo(last(jobManager, STEPS_DOWN)) > 0;
  }

  /** The time of the last line with this text, or an empty text. */
  private static String last(Program program, String text) {
    String log = program.log();
    int found = log.lastIndexOf(text);
    int line = log.lastIndexOf('\n', found) + 1;
    return found < 0 ? "" : log.substring(line, log.indexOf(' ', line));
  }

  private static Program latest(List<Program> programs, String text) {
    return programs.stream()
        .max(Comparator.comparing(program -> last(program, text)))
        .orElseThrow();
  }

  /** When a task was last started, in a form that sorts by time. */
  String lastTaskStart() {
    return last(latest(taskManagers, STARTS_TASK), STARTS_TASK);
  }

  private void kill(Program program) {
    program.kill();
    assertThat(program.log().contains(JOB_FAILED)).as("the job has failed").isFalse();
    jobManagers.remove(program);
    taskManagers.remove(program);
  }

  private void killStandby() {
    Program leader = latest(jobManagers, LEADS);
    jobManagers.stream().filter(other -> !other.equals(leader)).toList().forEach(this::kill);
  }

  void killTaskManager() throws IOException {
    kill(latest(taskManagers, STARTS_TASK));
    fillUp();
  }

  void killJobManager() throws IOException {
    kill(latest(jobManagers, LEADS));
    fillUp();
  }

  void restartZooKeeper() throws IOException {
    cluster.killZooKeeper();
  }

  void freezeTaskManager(Runnable meanwhile) throws IOException, InterruptedException {
    freeze(latest(taskManagers, STARTS_TASK), meanwhile);
  }

  void freezeJobManager(Runnable meanwhile) throws IOException, InterruptedException {
    freeze(latest(jobManagers, LEADS), meanwhile);
  }

  private void freeze(Program program, Runnable meanwhile)
      throws IOException, InterruptedException {
    cluster.signal("STOP", program);
    hasFrozenProcess = true;
    meanwhile.run();
    hasFrozenProcess = false;
    cluster.signal("CONT", program);
  }

  /** Freezes all but ZooKeeper, and resumes from the newest checkpoint on a new cluster. */
  Replaced freezeAndReplace(Runnable whenFrozen) throws IOException, InterruptedException {
    String job = cluster.awaitJob("RUNNING");
    int known = cluster.rest("/jobs/" + job + "/checkpoints").at("/latest/completed/id").asInt();
    killStandby();
    Replaced old = new Replaced(cluster, processes());
    for (Program program : old.frozen()) {
      cluster.signal("STOP", program);
    }
    whenFrozen.run();
    String newest =
        IntStream.iterate(known + 100, id -> id >= known, id -> id - 1)
            .mapToObj(id -> CHECKPOINTS + "/" + job + "/chk-" + id)
            .filter(checkpoint -> bucket.has(checkpoint + "/_metadata"))
            .findFirst()
            .orElseThrow();
    restoreFrom(newest);
    startCluster();
    return old;
  }

  /** Stops with a savepoint, and resumes with two subtasks in place of one, or the reverse. */
  void rescale() throws IOException, InterruptedException {
    String job = cluster.awaitJob("RUNNING");
    killStandby(); // It would start the job again when the leader has ended.
    restoreFrom(cluster.stop(job).substring(bucket.uri("").length()));
    Program leader = jobManagers.get(0);
    Sandbox.eventually(() -> !leader.process().isAlive());
    kill(leader);
    parallelism = 3 - parallelism;
    fillUp();
  }

  /**
   * Flink's plugin takes a folder of SeaweedFS for a file, and so cannot restore from its path. The
   * files that checkpoints share are still read from the bucket.
   */
  private void restoreFrom(String key) throws IOException {
    Path copy = Files.createTempDirectory(folder, "state");
    bucket.download(key, copy);
    restore = List.of("--fromSavepoint", copy.toString());
  }

  @Override
  public void close() {
    cluster.close();
  }
}
