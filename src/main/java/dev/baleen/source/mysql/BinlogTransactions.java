package dev.baleen.source.mysql;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.baleen.database.Database;
import dev.baleen.database.mysql.BinlogEvent;
import dev.baleen.model.BaleenException;
import dev.baleen.model.Texts;
import dev.baleen.source.SourceContext;
import dev.baleen.source.log.Assembly;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Finds the transactions in a binlog. It holds each one's events back until its end, as a binlog
 * also has changes that are then rolled back: to a savepoint, or with a prepared XA transaction.
 */
final class BinlogTransactions {
  private static final Pattern CONTROL =
      Pattern.compile(
          "(?is)(BEGIN|COMMIT|ROLLBACK TO|ROLLBACK|SAVEPOINT|XA START|XA END|XA COMMIT|XA"
              + " ROLLBACK)\\b\\s*(.*)");

  private final String source;
  private final Assembly assembly;
  private final BinlogTables tables;
  private final Map<String, List<BinlogEvent>> prepared;
  private final List<BinlogEvent> held = new ArrayList<>();
  private final Map<String, Integer> savepoints = new HashMap<>();
  private @Nullable Gtids gtids;

  /** The event that began the transaction under way, and where. */
  private @Nullable BinlogEvent first;

  private long start;
  private boolean several;
  private boolean repeated;
  private boolean flowing;
  private long heldBytes;
  private String xid = "";

  BinlogTransactions(
      Database database, SourceContext context, BinlogState state, Assembly assembly) {
    this.assembly = assembly;
    source = database.place();
    tables = new BinlogTables(database, context, state.columns(), assembly);
    prepared = new HashMap<>(state.prepared());
    gtids = Optional.ofNullable(state.gtids()).flatMap(Gtids::parse).orElse(null);
  }

  boolean isIdle() {
    return first == null;
  }

  @Nullable String gtids() {
    return gtids == null ? null : gtids.toString();
  }

  Map<Integer, List<String>> columns() {
    return tables.columns();
  }

  Map<String, List<BinlogEvent>> prepared() {
    return prepared;
  }

  /** The positions are that of the last transaction's end, and of this event's. */
  void take(BinlogEvent event, long from, long end) {
    switch (event.type()) {
      case BinlogEvent.GTID,
          BinlogEvent.ANONYMOUS_GTID,
          BinlogEvent.TAGGED_GTID,
          BinlogEvent.MARIADB_GTID ->
          begin(event, from);
      case BinlogEvent.XID -> commit(end);
      case BinlogEvent.QUERY, BinlogEvent.LOAD_QUERY -> query(event, from, end);
      case BinlogEvent.XA_PREPARE -> prepare(event, end);
      case BinlogEvent.INCIDENT ->
          throw BinlogState.gap(source, "The server reports that it has failed to log changes");
      default -> {
        if (event.isCompressed()) {
          if (!repeated) {
            throw BinlogState.gap(
                source,
                "A session has had its transaction compressed in the binlog (turn that off)");
          }
          commit(end);
        } else if (tables.concerns(event)) {
          hold(event);
        }
      }
    }
  }

  /** Another server's log has the same transactions in other places, so some have come already. */
  private void begin(BinlogEvent event, long from) {
    if (first != null) {
      throw BinlogState.gap(source, "The binlog has a transaction without an end");
    }
    first = event;
    start = from;
    several = event.beginsSeveral();
    repeated =
        event.type() == BinlogEvent.GTID
            && gtids != null
            && gtids.contains(event.gtidServer(), event.gtidNumber());
  }

  private void query(BinlogEvent event, long from, long end) {
    if (first == null) {
      begin(event, from);
    }
    Matcher control = CONTROL.matcher(event.query().sql());
    String argument =
        control.matches()
            ? Texts.lower(new String(control.group(2).getBytes(ISO_8859_1), UTF_8))
            : "";
    switch (control.matches() ? control.group(1).toUpperCase(Locale.ROOT) : "") {
      case "BEGIN", "XA START" -> several = true;
      case "XA END" -> xid = argument;
      case "SAVEPOINT" -> savepoints.put(argument, flowing ? -1 : held.size());
      case "ROLLBACK TO" -> rollBack(savepoints.getOrDefault(argument, -1));
      case "COMMIT" -> commit(end);
      case "ROLLBACK" -> {
        rollBack(0);
        commit(end);
      }
      case "XA COMMIT", "XA ROLLBACK" ->
          endPrepared(argument, control.group(1).equalsIgnoreCase("XA COMMIT"), end);
      default -> {
        hold(event);
        if (!several) {
          commit(end);
        }
      }
    }
  }

  private void rollBack(int kept) {
    if (flowing || kept < 0) {
      throw tooLarge();
    }
    held.subList(Math.min(kept, held.size()), held.size()).clear();
  }

  private void prepare(BinlogEvent event, long end) {
    if (!event.isOnePhase() && !repeated) {
      prepared.put(xid, List.copyOf(held));
      rollBack(0);
    }
    commit(end);
  }

  private void endPrepared(String id, boolean commits, long end) {
    List<BinlogEvent> events = repeated ? List.of() : prepared.remove(id);
    // One that commits during the load has only been missed if the load did not see it, which
    // nothing tells.
    if (commits && events == null) {
      throw BinlogState.gap(
          source, "An XA transaction has committed that was prepared before the first load began");
    }
    if (commits && events != null) {
      held.addAll(events);
    }
    commit(end);
  }

  private BaleenException tooLarge() {
    return BinlogState.gap(
        source,
        "A transaction of over "
            + (Assembly.HELD_BYTES >> 20)
            + " MiB was prepared, or rolled back in part, after its rows had been passed on");
  }

  private void hold(BinlogEvent event) {
    if (!repeated) {
      held.add(event);
      heldBytes += event.size();
      if (flowing || heldBytes >= Assembly.HELD_BYTES) {
        passOn();
      }
    }
  }

  private void passOn() {
    if (!flowing) {
      assembly.begin(start, requireNonNull(first).commitTime());
      flowing = true;
    }
    held.forEach(tables::apply);
    held.clear();
  }

  private void commit(long end) {
    BinlogEvent begun = requireNonNull(first, "A transaction ends that has not begun");
    if (flowing || !held.isEmpty()) {
      passOn();
      assembly.commit(end, begun.commitTime());
    } else {
      assembly.idle(end, repeated ? null : begun.commitTime());
    }
    if (begun.type() != BinlogEvent.GTID) {
      gtids = null;
    } else if (gtids != null) {
      gtids.add(begun.gtidServer(), begun.gtidNumber());
    }
    first = null;
    flowing = false;
    heldBytes = 0;
    savepoints.clear();
    tables.forgetMaps();
  }
}
