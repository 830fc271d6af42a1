package dev.baleen.merge;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baleen.merge.state.KeyState;
import dev.baleen.merge.state.Truncations;
import dev.baleen.model.Column;
import dev.baleen.model.ColumnType;
import dev.baleen.model.Key;
import dev.baleen.model.Position;
import dev.baleen.model.Row;
import dev.baleen.model.Sequence;
import dev.baleen.model.TableName;
import dev.baleen.model.TargetTable;
import dev.baleen.model.event.Change;
import dev.baleen.model.event.Origin;
import dev.baleen.model.reload.KeptRows;
import java.util.HashMap;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A reload of a table whose first load has left no state. */
class ReloadMergeTest {
  private static final TargetTable TARGET =
      new TargetTable(
          new TableName("public", "t"),
          List.of(
              Column.of("id", ColumnType.of(ColumnType.Kind.TEXT, "text", ColumnType.UNLIMITED))),
          List.of(0),
          List.of(),
          TargetTable.MergeMode.LAST_ROW,
          true,
          false);

  private final MergeFunction function = MergeFunction.of(TARGET, List.of(), new Truncations());
  private final KeyState state = new InMemoryTable(TARGET).new HeapKeyState(new HashMap<>());

  private List<Change> writes(Change.Operation operation, long pass) {
    Origin origin =
        new Origin(
            new Position(Position.Kind.POLL, "", pass, 0),
            null,
            null,
            null,
            new Origin.Reload(Origin.Found.SAME_ROW, null, true, KeptRows.NONE));
    Row row = Row.of("k");
    Change change = new Change(1, new Key(TARGET.id(), row), operation, Sequence.NONE, origin, row);
    return ReloadMerge.merge(function, state, change, true).writes();
  }

  @Test
  void aRowThatTheTargetHasIsNotWritten() {
    assertThat(writes(Change.Operation.UPSERT, 1)).isEmpty();
  }

  @Test
  void aRowThatComesBackBeforeItsRemovalIsCommittedIsWritten() {
    assertThat(writes(Change.Operation.REMOVE, 1)).hasSize(1);
    assertThat(writes(Change.Operation.UPSERT, 2)).hasSize(1);
  }
}
