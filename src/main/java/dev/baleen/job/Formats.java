package dev.baleen.job;

import static java.util.Objects.requireNonNull;

import dev.baleen.merge.Newest;
import dev.baleen.model.Event;
import dev.baleen.model.Key;
import dev.baleen.model.Mark;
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
      new Format<>("newest event", 1, Newest.class, StateWire::writeNewest, StateWire::readNewest);
  static final Format<Ledger> LEDGER =
      new Format<>("ledger", 1, Ledger.class, StateWire::writeLedger, StateWire::readLedger);

  // These only travel between tasks: aligned checkpoints hold no records in flight.
  static final Format<Event> EVENT =
      new Format<>("event", 1, Event.class, EventWire::writeEvent, EventWire::readEvent);
  static final Format<Mark> MARK =
      new Format<>("mark", 1, Mark.class, EventWire::writeMark, EventWire::readMark);
  static final Format<Merged> MERGED =
      new Format<>("merged event", 1, Merged.class, EventWire::writeMerged, EventWire::readMerged);
  static final Format<Receipt> RECEIPT =
      new Format<>("receipt", 1, Receipt.class, StateWire::writeReceipt, StateWire::readReceipt);

  private static final Map<String, Format<?>> BY_NAME =
      Stream.of(KEY, NEWEST, LEDGER, EVENT, MARK, MERGED, RECEIPT)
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
