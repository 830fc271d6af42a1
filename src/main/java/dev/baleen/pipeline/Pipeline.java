package dev.baleen.pipeline;

import dev.baleen.model.Endpoint;
import java.nio.file.Path;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A pipeline file, read but not yet compared with any database.
 *
 * @param directory where relative paths start
 * @param checkpoints a URI or a path, if the file names one
 * @param retain how long history is kept, or null if it is off
 * @param flink Flink's own options
 */
public record Pipeline(
    Path file,
    Path directory,
    String name,
    ZoneId zone,
    SourceSpec source,
    Endpoint target,
    List<FlowSpec> flows,
    @Nullable Located<String> checkpoints,
    Duration checkpointInterval,
    @Nullable Duration retain,
    Map<String, Located<String>> flink) {

  public static Pipeline read(Path file, Map<String, String> environment) {
    return new PipelineReader(file, environment).read();
  }

  public SourceSpec sourceOf(FlowSpec flow) {
    return Objects.requireNonNullElse(flow.from(), source);
  }
}
