package dev.baleen.source;

import java.io.Serializable;
import java.util.Optional;

/** A source's view of what the target has committed. A source never lets go of more than that. */
public interface Commits extends AutoCloseable {

  /** Travels with the job. */
  interface Opener extends Serializable {
    Commits open();
  }

  /** The committed cursor; nothing while this run is not the one that may commit. */
  Optional<String> cursor();

  /** Whether a command is waiting for the job to catch up. */
  boolean isAwaited();

  @Override
  void close();
}
