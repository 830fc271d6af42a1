package dev.baleen.source.log;

import dev.baleen.database.Database;
import dev.baleen.model.Endpoint;
import dev.baleen.model.Event;
import dev.baleen.pipeline.Flow;
import dev.baleen.pipeline.Lineage;
import dev.baleen.pipeline.Plan;
import dev.baleen.pipeline.SourceSpec;
import dev.baleen.source.Feed;
import dev.baleen.source.SchemaWatch;
import dev.baleen.source.SourceContext;
import dev.baleen.source.SourceTables;
import java.time.ZoneId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Tables that are loaded once, and then read from their database's log. */
public abstract class LogFeed implements Feed {
  private final SourceSpec.Log spec;
  private final LogAccess access;
  private @Nullable Database connection;

  protected LogFeed(SourceSpec.Log spec, LogAccess access) {
    this.spec = spec;
    this.access = access;
  }

  protected final Endpoint endpoint() {
    return spec.endpoint();
  }

  protected final Database database() {
    if (connection == null) {
      connection = Database.open(spec.endpoint(), "control");
    }
    return connection;
  }

  protected final LogAccess.Settings settings(SourceContext context) {
    return new LogAccess.Settings(access, spec.endpoint(), spec.chunkRows(), context);
  }

  protected final long estimateRows(Plan plan) {
    return plan.flows().stream().mapToLong(this::estimate).sum();
  }

  @Override
  public final List<Event> sample(Flow flow, ZoneId zone, int limit) {
    return SourceTables.sample(database(), flow, limit);
  }

  @Override
  public final boolean isStartGone(Flow flow, String token) {
    return !flow.mirrored() && token.equals(Assembly.PURGED);
  }

  @Override
  public final boolean isParallel() {
    return true;
  }

  @Override
  public final void close() {
    if (connection != null) {
      connection.close();
    }
  }

  @Override
  public Lineage lineage(Flow flow) {
    return SourceTables.lineage(database(), flow);
  }

  @Override
  public void checkGrowth(Plan plan, Flow flow) {
    SchemaWatch.growth(database(), plan, flow);
  }

  @Override
  public long estimate(Flow flow) {
    return SourceTables.open(database(), flow).estimateRows();
  }
}
