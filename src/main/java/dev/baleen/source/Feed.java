package dev.baleen.source;

import dev.baleen.model.Event;
import dev.baleen.model.Problems;
import dev.baleen.model.Table;
import dev.baleen.pipeline.Flow;
import dev.baleen.pipeline.FlowSpec;
import dev.baleen.pipeline.Pipeline;
import dev.baleen.pipeline.Plan;
import dev.baleen.pipeline.SourceSpec;
import dev.baleen.source.files.FileFeed;
import dev.baleen.source.postgres.PostgresFeed;
import java.util.Optional;
import org.apache.flink.api.connector.source.Source;

/** A source as the commands see it. It connects when it first needs to. */
public interface Feed extends AutoCloseable {

  /**
   * Where a fresh state begins.
   *
   * @param baseline handed back to the source in each later {@link SourceContext}
   * @param expectedEvents an estimate of the first load
   */
  record Start(String cursor, String baseline, long expectedEvents) {}

  /**
   * How much log has not reached the target yet, and how much the source keeps for the pipeline.
   */
  record Backlog(long pendingBytes, long retainedBytes) {}

  static Feed of(Pipeline pipeline) {
    if (pipeline.source() instanceof SourceSpec.Log log) {
      return new PostgresFeed(log);
    }
    return new FileFeed(pipeline.directory());
  }

  /** Reports what is wrong with the source as a whole. */
  void checkServer(Problems problems);

  /** The columns and keys of a flow's source, unless a problem was reported. */
  Optional<Table> describe(FlowSpec flow, Problems problems);

  /**
   * Reports what would keep these flows from being read.
   *
   * @param handle names what the pipeline keeps in the source
   * @param resuming whether a run would go on from existing state
   */
  void check(Plan plan, String handle, boolean resuming, Problems problems);

  /** Replaces whatever the pipeline keeps in the source with a new beginning. */
  Start begin(Plan plan, String handle);

  /** Whether events that the flow has read can no longer be read again. */
  boolean isStartGone(Flow flow, String token);

  Optional<Backlog> backlog(String handle, String cursor);

  /** Removes what the pipeline keeps in the source. */
  void drop(String handle);

  Source<Event, ?, ?> source(SourceContext context);

  /** Whether more than one reader has work. */
  boolean isParallel();

  @Override
  void close();
}
