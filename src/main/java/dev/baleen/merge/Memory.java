package dev.baleen.merge;

import org.jspecify.annotations.Nullable;

/** One key's state. Each rule uses one part of it. */
public interface Memory {

  /** A value that may be absent. */
  interface Cell<T> {
    @Nullable T get();

    void set(@Nullable T value);
  }

  /** The parts. */
  enum Part {
    NEWEST,
    PATCHED,
    CURRENT,
    NODES
  }

  Cell<Newest> newest();

  Cell<Patched> patched();

  Cell<Current> current();

  Cell<Node> node(int id);

  /** No rule uses this, but {@link Presence}. */
  Cell<Sighting> sighting();
}
