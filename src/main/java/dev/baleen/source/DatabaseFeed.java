package dev.baleen.source;

import dev.baleen.database.Database;
import dev.baleen.model.Event;
import dev.baleen.pipeline.Flow;
import dev.baleen.pipeline.Lineage;
import dev.baleen.pipeline.Plan;
import java.time.ZoneId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A feed whose sources are tables, with or without a log. It connects when first asked. */
public abstract class DatabaseFeed implements Feed {
  private @Nullable Database connection;

  protected abstract Database connect();

  protected final Database database() {
    if (connection == null) {
      connection = connect();
    }
    return connection;
  }

  @Override
  public final List<Event> sample(Flow flow, ZoneId zone, int limit) {
    return SourceTables.sample(database(), flow, limit);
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

  @Override
  public final void close() {
    if (connection != null) {
      connection.close();
    }
  }
}
