package dev.baleen.job.operator;

import dev.baleen.model.Key;
import java.util.BitSet;
import java.util.zip.CRC32C;

/**
 * Tells whether a backlog gains from its longer checkpoint interval. It does only if keys repeat,
 * as a version writes each key once. Otherwise the target would stand idle, and then get one commit
 * that is too large for its memory.
 */
final class KeyRepeats {
  /** The changes that are judged, from the start of each checkpoint's batch. */
  static final int CHANGES = 1 << 18;

  /** With this many for each change, few keys share a bit by chance. */
  private static final int BITS = 16 * CHANGES;

  private final BitSet seen = new BitSet();
  private int changes;

  /** Returns true once for a batch, if under a quarter of its changes have repeated a key. */
  boolean areRareAfter(Key key) {
    if (changes == CHANGES) {
      return false;
    }
    // The hash of Key is too regular for short numbers.
    CRC32C hash = new CRC32C();
    hash.update(key.values().bytes());
    seen.set(((int) hash.getValue() ^ key.target()) & (BITS - 1));
    return ++changes == CHANGES && seen.cardinality() > CHANGES / 4 * 3;
  }

  void beginBatch() {
    seen.clear();
    changes = 0;
  }
}
