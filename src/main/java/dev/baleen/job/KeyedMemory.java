package dev.baleen.job;

import dev.baleen.merge.Current;
import dev.baleen.merge.Memory;
import dev.baleen.merge.Newest;
import dev.baleen.merge.Node;
import dev.baleen.merge.Patched;
import dev.baleen.merge.Sighting;
import dev.baleen.model.Key;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.flink.api.common.state.KeyedStateStore;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeutils.base.IntSerializer;
import org.apache.flink.runtime.state.KeyedStateBackend;
import org.apache.flink.runtime.state.VoidNamespace;
import org.apache.flink.util.FlinkRuntimeException;
import org.jspecify.annotations.Nullable;

/** The current key's state in RocksDB. A part is registered when it is first used. */
final class KeyedMemory implements Memory {
  private static final String SIGHTING = "sighting";
  private static final int CACHED_BRANCHES = 2_048;

  private record Place(Key key, int node) {}

  /**
   * Every event of a key with a long past goes through the same few branches, so they are kept
   * decoded.
   */
  private final Map<Place, Node> branches =
      new LinkedHashMap<>(CACHED_BRANCHES, 0.75f, true) {
        @Override
        protected boolean removeEldestEntry(Map.Entry<Place, Node> eldest) {
          return size() > CACHED_BRANCHES;
        }
      };

  private final KeyedStateBackend<Key> backend;
  private final long cacheBytes;
  private final boolean fresh;
  private final KeyedStateStore store;
  private @Nullable CachedCell<Newest> newest;
  private @Nullable Cell<Patched> patched;
  private @Nullable Cell<Current> current;
  private @Nullable Cell<Sighting> sighting;
  private @Nullable MapState<Integer, Node> nodes;
  private @Nullable CachedCell<Node> root;

  KeyedMemory(
      KeyedStateStore store, KeyedStateBackend<Key> backend, long cacheBytes, boolean fresh) {
    this.store = store;
    this.backend = backend;
    this.cacheBytes = cacheBytes;
    this.fresh = fresh;
  }

  /** Savepoints hold these names. */
  private static String stateName(Part part) {
    return switch (part) {
      case NEWEST -> "newest";
      case PATCHED -> "patched";
      case CURRENT -> "current";
      case NODES -> "timeline";
    };
  }

  @Override
  public Cell<Newest> newest() {
    if (newest == null) {
      newest =
          new CachedCell<>(
              backend,
              value(stateName(Part.NEWEST), Formats.NEWEST),
              Formats.NEWEST,
              cacheBytes,
              fresh);
    }
    return newest;
  }

  @Override
  public Cell<Patched> patched() {
    if (patched == null) {
      patched = value(stateName(Part.PATCHED), Formats.PATCHED);
    }
    return patched;
  }

  @Override
  public Cell<Current> current() {
    if (current == null) {
      current = value(stateName(Part.CURRENT), Formats.CURRENT);
    }
    return current;
  }

  @Override
  public Cell<Sighting> sighting() {
    if (sighting == null) {
      sighting = value(SIGHTING, Formats.SIGHTING);
    }
    return sighting;
  }

  private <T> Cell<T> value(String name, Format<T> format) {
    ValueState<T> state = store.getState(new ValueStateDescriptor<>(name, format.serializer()));
    return new Cell<>() {
      @Override
      public @Nullable T get() {
        try {
          return state.value();
        } catch (IOException e) {
          throw new UncheckedIOException(e);
        }
      }

      @Override
      public void set(@Nullable T value) {
        try {
          state.update(value); // Null clears it.
        } catch (IOException e) {
          throw new UncheckedIOException(e);
        }
      }
    };
  }

  @Override
  public Cell<Node> node(int id) {
    Cell<Node> cell = id == Node.ROOT ? root() : stored(id);
    Place place = new Place(backend.getCurrentKey(), id);
    return new Cell<>() {
      private void remember(@Nullable Node node) {
        if (node == null || node.isLeaf()) {
          branches.remove(place);
        } else {
          branches.put(place, node);
        }
      }

      @Override
      public @Nullable Node get() {
        Node node = branches.get(place);
        if (node == null) {
          node = cell.get();
          remember(node);
        }
        return node;
      }

      @Override
      public void set(@Nullable Node node) {
        remember(node);
        cell.set(node);
      }
    };
  }

  /** Most keys have no other node. */
  private Cell<Node> root() {
    if (root == null) {
      root = new CachedCell<>(backend, stored(Node.ROOT), Formats.NODE, cacheBytes, fresh);
    }
    return root;
  }

  private Cell<Node> stored(int id) {
    MapState<Integer, Node> state = nodes();
    return new Cell<>() {
      @Override
      public @Nullable Node get() {
        try {
          return state.get(id);
        } catch (Exception e) {
          throw new FlinkRuntimeException(e);
        }
      }

      @Override
      public void set(@Nullable Node node) {
        try {
          if (node == null) {
            state.remove(id);
          } else {
            state.put(id, node);
          }
        } catch (Exception e) {
          throw new FlinkRuntimeException(e);
        }
      }
    };
  }

  private MapState<Integer, Node> nodes() {
    if (nodes == null) {
      nodes =
          store.getMapState(
              new MapStateDescriptor<>(
                  stateName(Part.NODES), IntSerializer.INSTANCE, Formats.NODE.serializer()));
    }
    return nodes;
  }

  /** Writes what is only cached. It must come before each snapshot. */
  void flush() {
    if (newest != null) {
      newest.flush();
    }
    if (root != null) {
      root.flush();
    }
  }

  /** The keys that have this part now. The stream must be closed. */
  Stream<Key> keys(Part part) {
    return keys(stateName(part));
  }

  private Stream<Key> keys(String name) {
    flush();
    return backend.getKeys(name, VoidNamespace.INSTANCE);
  }

  /** Clears all state of some keys, before any of it is cached. It walks over every key. */
  void forget(Predicate<Key> which, Consumer<Key> select) {
    Map<String, Runnable> parts =
        Map.of(
            stateName(Part.NEWEST),
            () -> newest().set(null),
            stateName(Part.PATCHED),
            () -> patched().set(null),
            stateName(Part.CURRENT),
            () -> current().set(null),
            stateName(Part.NODES),
            () -> nodes().clear(),
            SIGHTING,
            () -> sighting().set(null));
    parts.forEach(
        (name, clear) -> {
          try (Stream<Key> keys = keys(name)) {
            keys.filter(which)
                .forEach(
                    key -> {
                      select.accept(key);
                      clear.run();
                    });
          }
        });
  }
}
