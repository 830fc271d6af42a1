package dev.baleen.model;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/** How to reach a database. Its text form holds no secret. */
public record Endpoint(String url, @Nullable String user, @Nullable String password)
    implements Serializable {

  public static final String URL_FORMS =
      "jdbc:postgresql://host:5432/database or jdbc:mysql://host:3306/database";

  public static boolean isKnown(String url) {
    return url.startsWith("jdbc:postgresql:")
        || url.matches("(?s)jdbc:mysql://[^/?()]*/[^/?]+(\\?.*)?");
  }

  public boolean isMySql() {
    return url.startsWith("jdbc:mysql:");
  }

  /** Where a table is whose name has no schema: in MySQL, the URL's database. */
  public String defaultSchema() {
    return isMySql() ? toString().replaceFirst(".*/", "") : "public";
  }

  /** The URL without its parameters and user information, either of which can hold a password. */
  @Override
  public String toString() {
    return url.replaceFirst("(?s)[?;].*", "").replaceFirst("//.*@", "//");
  }
}
