package dev.baleen.job.state;

import static java.util.Objects.requireNonNull;
import static org.apache.flink.util.function.FunctionUtils.uncheckedSupplier;
import static org.apache.flink.util.function.ThrowingRunnable.unchecked;

import dev.baleen.job.serde.Codec;
import dev.baleen.merge.state.KeyState;
import dev.baleen.model.Key;
import dev.baleen.model.codec.PackedMap;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.LongSupplier;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.runtime.state.KeyedStateBackend;
import org.jspecify.annotations.Nullable;

/**
 * A part of the current key's state, with a cache of recent keys in front of RocksDB. Changes stay
 * in the cache until it is full or {@linkplain #flush flushed}. RocksDB then gets each key once, in
 * sorted order, which is fastest for it.
 */
final class CachedValueState<T> implements KeyState.Cell<T> {
  private static final byte[] NOTHING = {};

  private final KeyedStateBackend<Key> backend;
  private final KeyState.Cell<T> stored;
  private final Codec<T> codec;
  private final LongSupplier capacity;
  private final PackedMap values = new PackedMap();

  /** The keys whose values RocksDB lacks. */
  private final PackedMap changed = new PackedMap();

  /** Whether the cache has every key that RocksDB has, as it does early in a first load. */
  private boolean complete;

  /** The capacity is in bytes. {@code fresh} says that RocksDB has no keys yet. */
  CachedValueState(
      KeyedStateBackend<Key> backend,
      KeyState.Cell<T> stored,
      Codec<T> codec,
      LongSupplier capacity,
      boolean fresh) {
    complete = fresh;
    this.backend = backend;
    this.stored = stored;
    this.codec = codec;
    this.capacity = capacity;
  }

  @Override
  public @Nullable T get() {
    byte[] cached = values.get(backend.getCurrentKey().toBytes());
    return cached != null ? decode(cached) : complete ? null : stored.get();
  }

  @Override
  public void set(@Nullable T value) {
    byte[] key = backend.getCurrentKey().toBytes();
    values.put(key, encode(value));
    changed.put(key, NOTHING);
    // The changed keys count twice, as a flush copies them to sort them.
    if (values.bytes() + 2 * changed.bytes() > capacity.getAsLong()) {
      flush();
      values.clear();
      complete = false;
    }
  }

  /** Writes the changed keys to RocksDB, and then selects the backend's current key again. */
  void flush() {
    Map<Integer, List<byte[]>> groups = new TreeMap<>();
    changed.forEach(
        (key, nothing) -> {
          int group = KeyGroups.groupOf(Key.of(key));
          groups.computeIfAbsent(group, unused -> new ArrayList<>()).add(key);
        });
    if (groups.isEmpty()) {
      return;
    }
    Key current = backend.getCurrentKey();
    for (List<byte[]> keys : groups.values()) {
      keys.sort(Arrays::compareUnsigned);
      for (byte[] key : keys) {
        backend.setCurrentKey(Key.of(key));
        stored.set(decode(requireNonNull(values.get(key))));
      }
    }
    backend.setCurrentKey(current);
    changed.clear();
  }

  private byte[] encode(@Nullable T value) {
    if (value == null) {
      return NOTHING;
    }
    DataOutputSerializer out = new DataOutputSerializer(128);
    unchecked(() -> codec.writer().write(out, value)).run();
    return out.getCopyOfBuffer();
  }

  private @Nullable T decode(byte[] bytes) {
    if (bytes.length == 0) {
      return null;
    }
    DataInputDeserializer in = new DataInputDeserializer(bytes);
    return uncheckedSupplier(() -> codec.reader().read(in, codec.number())).get();
  }
}
