package dev.baleen.testing;

import java.util.List;
import java.util.Random;

/** Damages sound input. */
public final class Fuzz {
  private static final List<String> PIECES =
      List.of(
          "\"",
          "'",
          "{",
          "}",
          "[",
          "]",
          "(",
          ")",
          ",",
          ";",
          ":",
          ".",
          "-",
          "\\",
          "\n",
          "\r",
          "\t",
          " ",
          "\0",
          "*",
          "&",
          "!",
          "%",
          "${",
          "é",
          "😀",
          "\uFEFF",
          "null",
          "NaN",
          "0",
          "9",
          "99999999999999999999",
          "e999999999",
          "e-99999",
          "\\u0000",
          "\\ud800",
          " NOT ",
          " IN ",
          "::");

  private Fuzz() {}

  public static String damage(String sound, Random random) {
    StringBuilder text = new StringBuilder(sound);
    for (int edits = 1 + random.nextInt(3); edits > 0; edits--) {
      int at = random.nextInt(text.length() + 1);
      int end = Math.min(text.length(), at + (random.nextBoolean() ? 0 : random.nextInt(6)));
      text.replace(
          at, end, random.nextInt(4) == 0 ? "" : PIECES.get(random.nextInt(PIECES.size())));
    }
    return text.toString();
  }
}
