package dev.baleen.model;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Collects problems, so that the user sees all of them at once. */
public final class Problems {
  private final Set<Problem> found = new LinkedHashSet<>();
  private int errors;

  public void add(ErrorCode code, String place, String message) {
    add(new Problem(code, place, message));
  }

  public void add(Problem problem) {
    found.add(problem);
    if (!problem.isWarning()) {
      errors++;
    }
  }

  public void add(BaleenException failure) {
    failure.problems().forEach(this::add);
  }

  public void warn(String place, String message) {
    add(ErrorCode.WARNING, place, message);
  }

  /** Rises with each error, so a step can tell whether it found one. */
  public int errorCount() {
    return errors;
  }

  public List<Problem> all() {
    return List.copyOf(found);
  }

  public List<Problem> warnings() {
    return found.stream().filter(Problem::isWarning).toList();
  }

  public void throwIfErrors() {
    if (errors > 0) {
      throw new BaleenException(found.stream().filter(problem -> !problem.isWarning()).toList());
    }
  }
}
