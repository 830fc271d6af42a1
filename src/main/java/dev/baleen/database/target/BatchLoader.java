package dev.baleen.database.target;

import dev.baleen.model.BaleenException;
import dev.baleen.model.Column;
import dev.baleen.model.ErrorCode;
import dev.baleen.model.Row;
import dev.baleen.model.TableName;
import dev.baleen.model.TargetTable;
import dev.baleen.model.error.Texts;
import dev.baleen.model.event.LoadPage;
import dev.baleen.model.event.RejectRow;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Buffers one subtask's rows and rejects, and bulk-loads them into the staging tables. */
public interface BatchLoader {
  void add(Batch batch, TargetTable target, StagedRow write);

  void add(Batch batch, long ordinal, RejectRow reject);

  long bufferedBytes();

  /**
   * Empties the buffer, and returns the work of loading its rows, after which they are durable.
   * Another thread may do that while more rows are added.
   */
  Runnable take();

  /** Whether the server can be given this table's first load in {@link StagedPages}. */
  boolean takesPages(TargetTable target);

  /**
   * Inserts rows into any table at once, past the buffer. Returns how many it took. They must be
   * rows that a page {@linkplain LoadPage#takes takes}.
   */
  long insert(TableName table, List<Column> columns, Iterator<Row> rows);

  /** The server has refused a value of the column at this position, or of an unknown one. */
  static BaleenException badValue(
      TargetTable target, @Nullable Integer column, String summary, Exception cause) {
    String what =
        column == null ? "table" : "column " + Texts.show(target.columns().get(column).name());
    return new BaleenException(
            ErrorCode.BAD_EVENT,
            target.name().toString(),
            "The %s cannot take a value: %s Alter its type in the target, then run again. Nothing is lost."
                .formatted(what, summary),
            cause)
        .ofTable(target);
  }
}
