package dev.baleen.model;

import java.io.Serializable;

/**
 * One thing that is wrong.
 *
 * @param place a file position, a table or a server
 * @param message the cause, then the cure
 */
public record Problem(ErrorCode code, String place, String message) implements Serializable {

  public boolean isWarning() {
    return code.severity() == ErrorCode.Severity.WARNING;
  }

  @Override
  public String toString() {
    return place + " [" + code + "] " + message;
  }
}
