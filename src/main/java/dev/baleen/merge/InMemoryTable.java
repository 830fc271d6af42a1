package dev.baleen.merge;

import static java.util.Objects.requireNonNull;

import dev.baleen.merge.state.KeyState;
import dev.baleen.merge.state.LastSeen;
import dev.baleen.merge.state.LastTransaction;
import dev.baleen.merge.state.LatestEvent;
import dev.baleen.merge.state.PartialRow;
import dev.baleen.merge.state.PendingDeletes;
import dev.baleen.merge.state.TimelineNode;
import dev.baleen.merge.state.Truncations;
import dev.baleen.model.Key;
import dev.baleen.model.Row;
import dev.baleen.model.Sequence;
import dev.baleen.model.TargetTable;
import dev.baleen.model.event.Change;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A target table and its state on the heap, driven by the same merge functions as the job. The
 * {@code rehearse} command and the tests use it to merge events without Flink or a database.
 */
public final class InMemoryTable {
  private final TargetTable target;
  private final int[] validFrom;
  private final int[] nonNoise;
  private final Truncations truncations = new Truncations();
  private final Map<Key, Map<Object, Object>> state = new LinkedHashMap<>();
  private final Map<Key, Map<Sequence, Row>> rows = new HashMap<>();
  private final Map<List<Integer>, MergeFunction> functions = new HashMap<>();
  private long accesses;

  public InMemoryTable(TargetTable target) {
    this.target = target;
    validFrom =
        target.rowKeys().stream().skip(target.keys().size()).mapToInt(Integer::intValue).toArray();
    nonNoise = target.business();
  }

  /**
   * Merges a change. The list gives the positions of the {@code sequence_by} columns in its row.
   */
  public MergeResult apply(Change change, List<Integer> sequenceBy) {
    if (change.operation() == Change.Operation.IGNORED) {
      return MergeResult.UNCHANGED;
    }
    MergeFunction function =
        functions.computeIfAbsent(
            sequenceBy, columns -> MergeFunction.of(target, columns, truncations));
    if (!change.operation().concernsAllKeys()) {
      return merge(function, change);
    }
    if (!truncations.add(Truncations.Entry.of(change, target, sequenceBy))) {
      return MergeResult.UNCHANGED;
    }
    List<Change> writes = new ArrayList<>();
    state.keySet().forEach(key -> writes.addAll(merge(function, change.withKey(key)).writes()));
    return new MergeResult(Verdict.APPLIED, writes, null);
  }

  private MergeResult merge(MergeFunction function, Change change) {
    KeyState keyState =
        new HeapKeyState(state.computeIfAbsent(change.key(), unused -> new HashMap<>()));
    MergeResult result =
        change.origin().reload() != null
            ? ReloadMerge.merge(function, keyState, change, false)
            : SequenceInheritance.concerns(change)
                ? SequenceInheritance.merge(function, keyState, change)
                : function.merge(keyState, change);
    Map<Sequence, Row> ofKey = rows.computeIfAbsent(change.key(), unused -> new TreeMap<>());
    for (Change write : result.writes()) {
      Sequence start = Sequence.NONE;
      for (int column : validFrom) {
        start =
            start.then(
                target.columns().get(column).type().kind(),
                requireNonNull(write.row().text(column)));
      }
      if (write.operation().deletes()) {
        ofKey.remove(start);
      } else {
        ofKey.put(start, write.row().project(nonNoise));
      }
    }
    return result;
  }

  /** Each key's rows, oldest first and without noise columns. Keys that have none are left out. */
  public Map<Key, List<Row>> rows() {
    return rows.entrySet().stream()
        .filter(entry -> !entry.getValue().isEmpty())
        .collect(
            Collectors.toMap(Map.Entry::getKey, entry -> List.copyOf(entry.getValue().values())));
  }

  /** How often state has been read or written. */
  long accesses() {
    return accesses;
  }

  final class HeapKeyState implements KeyState {
    private final Map<Object, Object> values;

    HeapKeyState(Map<Object, Object> values) {
      this.values = values;
    }

    private <T> Cell<T> cell(Object name, Class<T> type) {
      return new Cell<>() {
        @Override
        public @Nullable T get() {
          accesses++;
          return type.cast(values.get(name));
        }

        @Override
        public void set(@Nullable T value) {
          accesses++;
          values.compute(name, (unused, old) -> value);
        }
      };
    }

    @Override
    public Cell<LatestEvent> latestEvent() {
      return cell(Part.NEWEST, LatestEvent.class);
    }

    @Override
    public Cell<PartialRow> partialRow() {
      return cell(Part.PATCHED, PartialRow.class);
    }

    @Override
    public Cell<LastTransaction> lastTransaction() {
      return cell(Part.CURRENT, LastTransaction.class);
    }

    @Override
    public Cell<PendingDeletes> pendingDeletes() {
      return cell(PendingDeletes.class, PendingDeletes.class);
    }

    @Override
    public Cell<LastSeen> lastSeen() {
      return cell(LastSeen.class, LastSeen.class);
    }

    @Override
    public Cell<TimelineNode> node(int id) {
      return cell(id, TimelineNode.class);
    }
  }
}
