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
import java.util.function.Supplier;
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

  private record Place(Object key, int node) {}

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

  private final Supplier<Object> currentKey;
  private final KeyedStateStore store;
  private @Nullable Cell<Newest> newest;
  private @Nullable Cell<Patched> patched;
  private @Nullable Cell<Current> current;
  private @Nullable Cell<Sighting> sighting;
  private @Nullable MapState<Integer, Node> nodes;

  KeyedMemory(KeyedStateStore store, Supplier<Object> currentKey) {
    this.currentKey = currentKey;
    this.store = store;
  }

  /** Savepoints hold these names. */
  static String stateName(Part part) {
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
      newest = value(stateName(Part.NEWEST), Formats.NEWEST);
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
    MapState<Integer, Node> state = nodes();
    Place place = new Place(currentKey.get(), id);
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
        try {
          Node node = branches.get(place);
          if (node == null) {
            node = state.get(id);
            remember(node);
          }
          return node;
        } catch (Exception e) {
          throw new FlinkRuntimeException(e);
        }
      }

      @Override
      public void set(@Nullable Node node) {
        remember(node);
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

  /** Clears all state of some keys. It walks over every key. */
  void forget(
      KeyedStateBackend<Key> backend,
      java.util.function.Predicate<Key> which,
      Consumer<Key> select) {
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
          try (Stream<Key> keys = backend.getKeys(name, VoidNamespace.INSTANCE)) {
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
