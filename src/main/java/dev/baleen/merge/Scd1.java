package dev.baleen.merge;

import dev.baleen.model.Change;
import dev.baleen.model.Change.Operation;
import dev.baleen.model.Position;
import dev.baleen.model.Row;
import dev.baleen.model.Target;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The last event of a key decides: its row, or no row if it is a delete. */
final class Scd1 implements Rule {
  private final int[] business;

  private final Target target;
  private final Truncations truncations;

  Scd1(Target target, Truncations truncations) {
    this.target = target;
    this.truncations = truncations;
    business = target.business();
  }

  @Override
  public Memory.Part part() {
    return Memory.Part.NEWEST;
  }

  @Override
  public boolean hasRow(Memory memory) {
    Newest known = memory.newest().get();
    return known != null && known.content() != null;
  }

  @Override
  public void adopt(Memory memory, Row row) {
    memory.newest().set(Newest.ADOPTED);
  }

  @Override
  public Outcome merge(Memory memory, Change change) {
    Memory.Cell<Newest> cell = memory.newest();
    if (change.operation() == Operation.REMOVE) {
      cell.set(null);
      return Outcome.of(List.of(change), null);
    }
    Newest known = cell.get();
    if (truncations.blocks(change.sequence())) {
      return blocked(target, known != null, change);
    }
    if (change.operation() == Operation.TRUNCATE) {
      return truncate(cell, known, change);
    }
    if (known == null || change.origin().voids(known.position())) {
      cell.set(Newest.of(change, target, business));
      return Outcome.of(List.of(change), null);
    }
    int order = change.sequence().compareTo(known.sequence());
    if (order < 0) {
      return Outcome.STALE;
    }
    Newest incoming = Newest.of(change, target, business);
    // An insert is always written: the target may have lost the row to a key that is spelled
    // differently but equal under its collation.
    boolean same =
        change.operation() != Operation.INSERT
            && Objects.equals(incoming.content(), known.content());
    boolean tie = order == 0 && !change.sequence().isNone();
    Position rival = tie && !same ? known.position() : null;
    if (order == 0 && change.position().isBefore(known.position())) {
      return new Outcome(tie && same ? Verdict.UNCHANGED : Verdict.STALE, List.of(), rival);
    }
    // Passes come in order, so an unchanged row has nothing to remember.
    if (!(same && order == 0 && change.position().isInPass())) {
      cell.set(incoming);
    }
    return Outcome.of(same ? List.of() : List.of(change), rival);
  }

  /** The truncation blocks whatever the key's own state would have, so that can go. */
  private Outcome truncate(Memory.Cell<Newest> cell, @Nullable Newest known, Change truncate) {
    if (known == null || known.sequence().compareTo(truncate.sequence()) >= 0) {
      return Outcome.UNCHANGED;
    }
    cell.set(null);
    return known.content() == null
        ? Outcome.UNCHANGED
        : Outcome.of(List.of(deletion(target, truncate)), null);
  }

  /**
   * After a resync the target can have a row that fresh state does not know, and the truncate
   * missed.
   */
  static Outcome blocked(Target target, boolean known, Change change) {
    return known || change.operation().concernsAllKeys()
        ? Outcome.STALE
        : new Outcome(Verdict.STALE, List.of(deletion(target, change)), null);
  }

  /** Deletes the row of the change's key, whatever its own row holds. */
  static Change deletion(Target target, Change change) {
    Row.Builder row = new Row.Builder(target.stored());
    for (int column = 0; column < target.stored(); column++) {
      int key = target.keys().indexOf(column);
      row.add(key < 0 ? null : change.key().values().text(key));
    }
    return change.causing(Operation.DELETE, row.build());
  }
}
