package dev.baleen.source;

import dev.baleen.pipeline.Plan;
import java.io.Serializable;

/**
 * What a running source knows about its run.
 *
 * @param finite whether the run ends once it has caught up
 */
public record SourceContext(
    Plan plan, long run, boolean finite, String handle, String baseline, Commits.Opener commits)
    implements Serializable {}
