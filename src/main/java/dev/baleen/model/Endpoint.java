package dev.baleen.model;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/** How to reach a database. Its text form holds no secret. */
public record Endpoint(String url, @Nullable String user, @Nullable String password)
    implements Serializable {

  /** The URL without its parameters and user information, either of which can hold a password. */
  @Override
  public String toString() {
    return url.replaceFirst("(?s)[?;].*", "").replaceFirst("//.*@", "//");
  }
}
