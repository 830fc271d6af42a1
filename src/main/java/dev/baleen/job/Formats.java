package dev.baleen.job;

import static java.util.Objects.requireNonNull;

import dev.baleen.merge.Current;
import dev.baleen.merge.Newest;
import dev.baleen.merge.Node;
import dev.baleen.merge.Patched;
import dev.baleen.merge.Sighting;
import dev.baleen.merge.Truncations;
import dev.baleen.model.Event;
import dev.baleen.model.Key;
import dev.baleen.target.Ledger;
import dev.baleen.target.Merged;
import dev.baleen.target.Receipt;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Every format of the job. One that state holds may change only together with its number. */
final class Formats {
  static final Format<Key> KEY =
      new Format<>("key", 1, Key.class, EventWire::writeKey, EventWire::readKey);
  static final Format<Newest> NEWEST =
      new Format<>("newest event", 1, Newest.class, MergeWire::writeNewest, MergeWire::readNewest);
  static final Format<Patched> PATCHED =
      new Format<>(
          "partial row", 1, Patched.class, MergeWire::writePatched, MergeWire::readPatched);
  static final Format<Current> CURRENT =
      new Format<>(
          "current run", 1, Current.class, MergeWire::writeCurrent, MergeWire::readCurrent);
  static final Format<Node> NODE =
      new Format<>("timeline node", 1, Node.class, MergeWire::writeNode, MergeWire::readNode);
  static final Format<Truncations.Entry> TRUNCATION =
      new Format<>(
          "truncation",
          1,
          Truncations.Entry.class,
          MergeWire::writeTruncation,
          MergeWire::readTruncation);
  static final Format<Sighting> SIGHTING =
      new Format<>(
          "sighting", 1, Sighting.class, MergeWire::writeSighting, MergeWire::readSighting);
  static final Format<Ledger> LEDGER =
      new Format<>("ledger", 1, Ledger.class, StateWire::writeLedger, StateWire::readLedger);

  // These only travel between tasks: aligned checkpoints hold no records in flight.
  static final Format<Event> EVENT =
      new Format<>("event", 1, Event.class, EventWire::writeEvent, EventWire::readEvent);
  static final Format<Marks.Tagged> MARK =
      new Format<>("mark", 1, Marks.Tagged.class, EventWire::writeTagged, EventWire::readTagged);
  static final Format<Merged> MERGED =
      new Format<>("merged event", 1, Merged.class, EventWire::writeMerged, EventWire::readMerged);
  static final Format<Receipt> RECEIPT =
      new Format<>("receipt", 1, Receipt.class, StateWire::writeReceipt, StateWire::readReceipt);

  private static final Map<String, Format<?>> BY_NAME =
      Stream.of(
              KEY,
              NEWEST,
              PATCHED,
              CURRENT,
              NODE,
              TRUNCATION,
              SIGHTING,
              LEDGER,
              EVENT,
              MARK,
              MERGED,
              RECEIPT)
          .collect(Collectors.toMap(Format::name, format -> format));

  private Formats() {}

  @SuppressWarnings("unchecked") // A name is only ever given out by the format of that type.
  static <T> Format<T> named(String name) {
    return (Format<T>) requireNonNull(BY_NAME.get(name), name);
  }

  /** Zero for a name that this release does not know. */
  static int newestNumber(String name) {
    return BY_NAME.containsKey(name) ? named(name).number() : 0;
  }
}
