package dev.baleen.source.mysql;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A word, a quoted name or a sign of a statement. Texts and comments are left out. */
record Token(String text, boolean quoted) {
  private static final Pattern NEXT =
      Pattern.compile(
          "(?s)/\\*M?!\\d*+|\\*/|/\\*.*?\\*/|(?:--\\s|#)[^\\n"
              + "]*+|'(?:[^'\\\\]++|\\\\.|'')*+'|`((?:[^`]++|``)*+)`|\"((?:[^\"\\\\]++|\\\\.|\"\")*+)\"|([\\w$\\x{80}-\\x{FFFF}]++|\\S)");

  static List<Token> of(String sql) {
    List<Token> tokens = new ArrayList<>();
    for (Matcher next = NEXT.matcher(sql); next.find(); ) {
      if (next.group(3) != null) {
        tokens.add(new Token(next.group(3), false));
      } else if (next.group(1) != null || next.group(2) != null) {
        tokens.add(
            new Token(
                next.group(1) != null
                    ? next.group(1).replace("``", "`")
                    : next.group(2).replace("\"\"", "\""),
                true));
      }
    }
    return tokens;
  }

  /** The words are separated by bars. */
  static boolean is(List<Token> tokens, int at, String words) {
    return at < tokens.size()
        && !tokens.get(at).quoted
        && ("|" + words + "|").contains("|" + tokens.get(at).text.toUpperCase(Locale.ROOT) + "|");
  }

  /** The place of the first token from here on that is none of the words. */
  static int after(List<Token> tokens, int from, String words) {
    int at = from;
    while (is(tokens, at, words)) {
      at++;
    }
    return at;
  }

  /** Cuts at the commas outside brackets. */
  static List<List<Token>> split(List<Token> tokens) {
    List<List<Token>> parts = new ArrayList<>();
    int start = 0;
    int depth = 0;
    for (int at = 0; at <= tokens.size(); at++) {
      depth += is(tokens, at, "(") ? 1 : is(tokens, at, ")") ? -1 : 0;
      if (at == tokens.size() || (depth == 0 && is(tokens, at, ","))) {
        parts.add(tokens.subList(start, at));
        start = at + 1;
      }
    }
    return parts;
  }
}
