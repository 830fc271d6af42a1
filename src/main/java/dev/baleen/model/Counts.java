package dev.baleen.model;

/** What became of some events. Each counts once; a conflict counts besides. */
public record Counts(long applied, long stale, long unchanged, long rejected, long conflicts) {
  public static final Counts NONE = new Counts(0, 0, 0, 0, 0);
  public static final Counts APPLIED = new Counts(1, 0, 0, 0, 0);
  public static final Counts STALE = new Counts(0, 1, 0, 0, 0);
  public static final Counts UNCHANGED = new Counts(0, 0, 1, 0, 0);
  public static final Counts REJECTED = new Counts(0, 0, 0, 1, 0);
  public static final Counts CONFLICT = new Counts(0, 0, 0, 0, 1);

  public long read() {
    return applied + stale + unchanged + rejected;
  }

  public Counts plus(Counts other) {
    return new Counts(
        applied + other.applied,
        stale + other.stale,
        unchanged + other.unchanged,
        rejected + other.rejected,
        conflicts + other.conflicts);
  }

  public Counts minus(Counts other) {
    return plus(
        new Counts(
            -other.applied, -other.stale, -other.unchanged, -other.rejected, -other.conflicts));
  }
}
