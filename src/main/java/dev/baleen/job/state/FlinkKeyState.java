package dev.baleen.job.state;

import static org.apache.flink.util.function.FunctionUtils.uncheckedConsumer;
import static org.apache.flink.util.function.FunctionUtils.uncheckedSupplier;

import dev.baleen.job.serde.Codec;
import dev.baleen.job.serde.Codecs;
import dev.baleen.merge.state.KeyState;
import dev.baleen.merge.state.LastSeen;
import dev.baleen.merge.state.LastTransaction;
import dev.baleen.merge.state.LatestEvent;
import dev.baleen.merge.state.PartialRow;
import dev.baleen.merge.state.PendingDeletes;
import dev.baleen.merge.state.TimelineNode;
import dev.baleen.model.Key;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.flink.api.common.state.KeyedStateStore;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeutils.base.IntSerializer;
import org.apache.flink.runtime.state.CheckpointableKeyedStateBackend;
import org.apache.flink.runtime.state.KeyGroupRange;
import org.apache.flink.runtime.state.KeyedStateBackend;
import org.apache.flink.runtime.state.VoidNamespace;
import org.apache.flink.runtime.state.heap.HeapKeyedStateBackend;
import org.apache.flink.util.function.SupplierWithException;
import org.apache.flink.util.function.ThrowingConsumer;
import org.jspecify.annotations.Nullable;

/** One subtask's keyed state. Each part is registered with Flink when it is first used. */
public final class FlinkKeyState implements KeyState {
  private static final String LAST_SEEN = "sighting";
  private static final String PENDING_DELETES = "pending deletes";
  private static final int CACHED_BRANCHES = 2_048;

  private record NodeId(Key key, int node) {}

  /**
   * Inner nodes of SCD2 timelines. All events of a key with a long history pass through the same
   * few, so they are cached in decoded form.
   */
  private final Map<NodeId, TimelineNode> branches =
      new LinkedHashMap<>(CACHED_BRANCHES, 0.75f, true) {
        @Override
        protected boolean removeEldestEntry(Map.Entry<NodeId, TimelineNode> eldest) {
          return size() > CACHED_BRANCHES;
        }
      };

  private final KeyedStateBackend<Key> backend;
  private final long cacheBytes;
  private final boolean fresh;
  private final KeyedStateStore store;
  private final KeyGroupRange groups;
  private @Nullable CachedValueState<LatestEvent> newest;
  private @Nullable Cell<PartialRow> patched;
  private @Nullable Cell<LastTransaction> current;
  private @Nullable Cell<LastSeen> lastSeen;
  private @Nullable Cell<PendingDeletes> pendingDeletes;
  private @Nullable MapState<Integer, TimelineNode> nodes;
  private @Nullable CachedValueState<TimelineNode> root;

  /** {@code fresh} says that the state was not restored, and so is empty. */
  public FlinkKeyState(
      KeyedStateStore store, KeyedStateBackend<Key> backend, long cacheBytes, boolean fresh) {
    this.store = store;
    this.backend = backend;
    this.cacheBytes = cacheBytes;
    this.fresh = fresh;
    groups = ((CheckpointableKeyedStateBackend<Key>) backend).getKeyGroupRange();
  }

  /** SCD1 and SCD2 have a cache each. Most pipelines use only one, which then gets all the room. */
  private long cacheShare() {
    return newest == null || root == null ? cacheBytes : cacheBytes / 2;
  }

  /** Makes the cells refer to this key. */
  public void select(Key key) {
    backend.setCurrentKey(key);
  }

  public boolean owns(Key key) {
    return groups.contains(KeyGroups.groupOf(key));
  }

  /** The {@linkplain KeyGroups reserved keys} of this subtask's key groups. */
  public List<Key> reservedKeys() {
    return KeyGroups.keys().subList(groups.getStartKeyGroup(), groups.getEndKeyGroup() + 1);
  }

  /** The key under which a change of all keys reaches this subtask first. */
  public Key firstReservedKey() {
    return KeyGroups.keys().get(groups.getStartKeyGroup());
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
  public Cell<LatestEvent> latestEvent() {
    if (newest == null) {
      Cell<LatestEvent> stored = value(stateName(Part.NEWEST), Codecs.LATEST_EVENT);
      newest =
          new CachedValueState<>(backend, stored, Codecs.LATEST_EVENT, this::cacheShare, fresh);
    }
    return newest;
  }

  @Override
  public Cell<PartialRow> partialRow() {
    if (patched == null) {
      patched = value(stateName(Part.PATCHED), Codecs.PARTIAL_ROW);
    }
    return patched;
  }

  @Override
  public Cell<LastTransaction> lastTransaction() {
    if (current == null) {
      current = value(stateName(Part.CURRENT), Codecs.LAST_TRANSACTION);
    }
    return current;
  }

  @Override
  public Cell<LastSeen> lastSeen() {
    if (lastSeen == null) {
      lastSeen = value(LAST_SEEN, Codecs.LAST_SEEN);
    }
    return lastSeen;
  }

  @Override
  public Cell<PendingDeletes> pendingDeletes() {
    if (pendingDeletes == null) {
      pendingDeletes = value(PENDING_DELETES, Codecs.PENDING_DELETES);
    }
    return pendingDeletes;
  }

  private <T> Cell<T> value(String name, Codec<T> codec) {
    ValueState<T> state = store.getState(new ValueStateDescriptor<>(name, codec.serializer()));
    return new StoredCell<>(state::value, state::update); // Null clears it.
  }

  @Override
  public Cell<TimelineNode> node(int id) {
    Cell<TimelineNode> cell = id == TimelineNode.ROOT ? root() : stored(id);
    NodeId nodeId = new NodeId(backend.getCurrentKey(), id);
    return new Cell<>() {
      private void cache(@Nullable TimelineNode node) {
        if (node == null || node.isLeaf()) {
          branches.remove(nodeId);
        } else {
          branches.put(nodeId, node);
        }
      }

      @Override
      public @Nullable TimelineNode get() {
        TimelineNode node = branches.get(nodeId);
        if (node == null) {
          node = cell.get();
          cache(node);
        }
        return node;
      }

      @Override
      public void set(@Nullable TimelineNode node) {
        cache(node);
        cell.set(node);
      }
    };
  }

  /** The root has a write cache, as most keys have no other node. */
  private Cell<TimelineNode> root() {
    if (root == null) {
      root =
          new CachedValueState<>(
              backend, stored(TimelineNode.ROOT), Codecs.TIMELINE_NODE, this::cacheShare, fresh);
    }
    return root;
  }

  private Cell<TimelineNode> stored(int id) {
    MapState<Integer, TimelineNode> state = nodes();
    return new StoredCell<>(
        () -> state.get(id),
        node -> {
          if (node == null) {
            state.remove(id);
          } else {
            state.put(id, node);
          }
        });
  }

  private MapState<Integer, TimelineNode> nodes() {
    if (nodes == null) {
      nodes =
          store.getMapState(
              new MapStateDescriptor<>(
                  stateName(Part.NODES),
                  IntSerializer.INSTANCE,
                  Codecs.TIMELINE_NODE.serializer()));
    }
    return nodes;
  }

  /** Writes the caches to RocksDB. Call it before each snapshot. */
  public void flush() {
    if (newest != null) {
      newest.flush();
    }
    if (root != null) {
      root.flush();
    }
  }

  /** The keys that have this part now. The stream must be closed. */
  public Stream<Key> keys(Part part) {
    return keys(stateName(part));
  }

  /** The same for any state of this name. */
  public Stream<Key> keys(String name) {
    flush();
    Stream<Key> keys = backend.getKeys(name, VoidNamespace.INSTANCE);
    // A program may keep its state on the heap, where a walk fails if a key is changed meanwhile.
    return backend instanceof HeapKeyedStateBackend ? keys.toList().stream() : keys;
  }

  /** Clears all state of some targets, which takes a walk over every key. */
  public void forget(Set<Integer> targets) {
    forget(targets, stateName(Part.NEWEST), () -> latestEvent().set(null));
    forget(targets, stateName(Part.PATCHED), () -> partialRow().set(null));
    forget(targets, stateName(Part.CURRENT), () -> lastTransaction().set(null));
    forget(targets, stateName(Part.NODES), () -> nodes().clear());
    forget(targets, LAST_SEEN, () -> lastSeen().set(null));
    forget(targets, PENDING_DELETES, () -> pendingDeletes().set(null));
  }

  private void forget(Set<Integer> targets, String name, Runnable clear) {
    try (Stream<Key> keys = keys(name)) {
      keys.filter(key -> targets.contains(key.target()))
          .forEach(
              key -> {
                select(key);
                clear.run();
              });
    }
  }

  /** Flink's state throws checked exceptions, which a cell may not. */
  private record StoredCell<T>(
      SupplierWithException<@Nullable T, ?> read, ThrowingConsumer<@Nullable T, ?> write)
      implements Cell<T> {
    @Override
    public @Nullable T get() {
      return uncheckedSupplier(read).get();
    }

    @Override
    public void set(@Nullable T value) {
      uncheckedConsumer(write).accept(value);
    }
  }
}
