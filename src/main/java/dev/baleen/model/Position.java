package dev.baleen.model;

import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Where an event stands in its source. Positions order the events of a flow that has no {@code
 * sequence_by}, and break ties in one that has.
 *
 * @param origin the name of the file or the topic; empty for a database
 * @param major the transaction's commit position, the line, the partition, or the number of the
 *     pass
 * @param minor the place inside the transaction, the offset, or the line of a snapshot
 */
public record Position(Kind kind, String origin, long major, long minor)
    implements Comparable<Position> {

  /** All rows of a first load share one position, below the whole log. */
  public static final Position LOAD = new Position(Kind.LOAD, "", 0, 0);

  /** The position of a row that was adopted from the target. Every event comes after it. */
  public static final Position ADOPTED = new Position(Kind.ADOPTED, "", 0, 0);

  private static final Pattern IN_FILE = Pattern.compile("(.*):(\\d+)", Pattern.DOTALL);
  private static final Pattern IN_TOPIC = Pattern.compile("(\\S+) partition (\\d+) offset (\\d+)");

  private static final Comparator<Position> ORDER =
      Comparator.<Position>comparingInt(position -> position.kind.code)
          .thenComparing(position -> position.kind == Kind.SNAPSHOT ? "" : position.origin)
          .thenComparingLong(Position::major)
          .thenComparingLong(Position::minor);

  /** The kinds of source. Their codes are stored, and order the positions of different kinds. */
  public enum Kind {
    ADOPTED(-1),
    LOAD(0),
    LOG(1),
    FILE(2),
    TOPIC(3),
    POLL(4),
    SCAN(5),
    SNAPSHOT(6),
    /**
     * A log that is a series of numbered files. The major holds the number of server changes in 8
     * bits, the file's number in 24, and the offset in 32.
     */
    BINLOG(7),
    /**
     * A Delta table. The minor is its version, which starts again when the table is replaced, so
     * the major is the number of the pass.
     */
    DELTA(8),
    /** A Flink program's stream. See {@link #inStream} and {@link #inSubtask}. */
    STREAM(9);

    private static final List<Kind> ALL = List.of(values());

    private final int code;

    Kind(int code) {
      this.code = code;
    }

    public int code() {
      return code;
    }

    public static Kind of(int code) {
      for (Kind candidate : ALL) {
        if (candidate.code == code) {
          return candidate;
        }
      }
      throw new IllegalArgumentException("Unknown code " + code);
    }
  }

  public static Position inLog(long commit, long place) {
    return new Position(Kind.LOG, "", commit, place);
  }

  public static Position inFile(String name, long line) {
    return new Position(Kind.FILE, name, line, 0);
  }

  /** Where a stream's row was read, for messages. It does not order the row. */
  public static Position inSubtask(String subtask, long row) {
    return new Position(Kind.STREAM, subtask, 0, row << 1);
  }

  /**
   * The place of a stream's row among those that have reached the merge after a checkpoint.
   *
   * @param amends see {@link #amends}
   */
  public static Position inStream(long checkpoint, long row, boolean amends) {
    return new Position(Kind.STREAM, "", checkpoint, row << 1 | (amends ? 1 : 0));
  }

  /**
   * Whether the event is a changelog's update or delete. That may keep the sequence of the row that
   * it replaces, and is then no conflict.
   */
  public boolean amends() {
    return kind == Kind.STREAM && (minor & 1) == 1;
  }

  public static Position inTopic(String name, int partition, long offset) {
    return new Position(Kind.TOPIC, name, partition, offset);
  }

  /**
   * Reads what {@link #toString} has printed for a rejected event. A binlog's text lacks the number
   * of server changes, so it gives the position that it had on the first server.
   */
  public static Position parse(String text) {
    Matcher file = IN_FILE.matcher(text);
    Matcher topic = IN_TOPIC.matcher(text);
    if (file.matches()) {
      return inFile(file.group(1), Long.parseLong(file.group(2)));
    }
    if (topic.matches()) {
      return inTopic(
          topic.group(1), Integer.parseInt(topic.group(2)), Long.parseLong(topic.group(3)));
    }
    String[] words = text.split(" #|[ /]", -1);
    return switch (words[0]) {
      case "poll" -> new Position(Kind.POLL, "", Long.parseLong(words[1]), 0);
      case "scan" -> new Position(Kind.SCAN, "", Long.parseLong(words[1]), 0);
      case "version" ->
          new Position(Kind.DELTA, "", Long.parseLong(words[4]), Long.parseLong(words[1]));
      case "log" ->
          words[1].equals("file")
              ? new Position(
                  Kind.BINLOG,
                  "",
                  Long.parseLong(words[2]) << 32 | Long.parseLong(words[4]),
                  Long.parseLong(words[5]))
              : inLog(
                  Long.parseLong(words[1], 16) << 32 | Long.parseLong(words[2], 16),
                  Long.parseLong(words[3]));
      default -> LOAD;
    };
  }

  public boolean isInLog() {
    return kind == Kind.LOG || kind == Kind.BINLOG;
  }

  /** Whether the event is a row of a table or a stream, and not a line or a message. */
  public boolean isInDatabase() {
    return kind == Kind.LOAD
        || isInLog()
        || kind == Kind.POLL
        || kind == Kind.SCAN
        || kind == Kind.DELTA
        || kind == Kind.STREAM;
  }

  /** Whether it belongs to a source that reads the same rows again in each pass. */
  public boolean isInPass() {
    return kind == Kind.POLL || kind == Kind.SCAN || kind == Kind.SNAPSHOT || kind == Kind.DELTA;
  }

  /** Whether its pass reads the source as it is then, and so cannot tell when a row changed. */
  public boolean isInPassOfPresentRows() {
    return isInPass() && kind != Kind.DELTA;
  }

  /** Whether it belongs to a first load or a pass, in which each source row comes only once. */
  public boolean isInTable() {
    return kind == Kind.LOAD || isInPass();
  }

  public Position withMinor(long other) {
    return new Position(kind, origin, major, other);
  }

  /** A position of the kind {@code LOG} as its server prints it: two halves in hexadecimal. */
  public static String logText(long position) {
    return String.format(Locale.ROOT, "%X/%X", position >>> 32, position & 0xFFFFFFFFL);
  }

  public boolean isBefore(Position other) {
    return compareTo(other) < 0;
  }

  @Override
  public int compareTo(Position other) {
    return ORDER.compare(this, other);
  }

  @Override
  public String toString() {
    return switch (kind) {
      case ADOPTED -> "the target";
      case TOPIC -> origin + " partition " + major + " offset " + minor;
      case LOAD -> "first load";
      case LOG -> "log " + logText(major) + " #" + minor;
      case BINLOG ->
          "log file " + (major >>> 32 & 0xFFFFFF) + " at " + (major & 0xFFFFFFFFL) + " #" + minor;
      case FILE -> origin + ":" + major;
      case SNAPSHOT -> origin + ":" + minor;
      case STREAM ->
          "row "
              + (minor >> 1)
              + (origin.isEmpty() ? " after checkpoint " + major : " of " + origin);
      case POLL -> "poll " + major;
      case SCAN -> "scan " + major;
      case DELTA -> "version " + minor + " in pass " + major;
    };
  }
}
