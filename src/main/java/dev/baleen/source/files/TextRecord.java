package dev.baleen.source.files;

import org.jspecify.annotations.Nullable;

/**
 * The text of one event.
 *
 * @param ended whether a line end follows it; if not, its writer may not have finished it
 * @param flaw why it cannot be read, whatever it says
 */
record TextRecord(long line, String text, boolean ended, @Nullable String flaw) {
  static final String OPEN_QUOTE =
      "A quote opens on this line, and is not closed before the file ends.";
}
