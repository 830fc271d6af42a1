package dev.baleen.source;

import dev.baleen.model.Event;
import dev.baleen.model.Wire;
import java.util.List;
import java.util.function.Function;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.jspecify.annotations.Nullable;

/** A source that runs with a parallelism of one, and whose reader finds its own work. */
public abstract class SoleReaderSource implements Source<Event, SoleSplit, Boolean> {
  private static final long serialVersionUID = 1L;

  @Override
  public final Boundedness getBoundedness() {
    return Boundedness.CONTINUOUS_UNBOUNDED;
  }

  @Override
  public final SplitEnumerator<SoleSplit, Boolean> createEnumerator(
      SplitEnumeratorContext<SoleSplit> context) {
    return new Assigner(context, false);
  }

  @Override
  public final SplitEnumerator<SoleSplit, Boolean> restoreEnumerator(
      SplitEnumeratorContext<SoleSplit> context, Boolean assigned) {
    return new Assigner(context, assigned);
  }

  @Override
  public final SimpleVersionedSerializer<SoleSplit> getSplitSerializer() {
    return serializer(SoleSplit::state, SoleSplit::new);
  }

  @Override
  public final SimpleVersionedSerializer<Boolean> getEnumeratorCheckpointSerializer() {
    return serializer(assigned -> new byte[] {(byte) (assigned ? 1 : 0)}, bytes -> bytes[0] == 1);
  }

  private static <T> SimpleVersionedSerializer<T> serializer(
      Function<T, byte[]> write, Function<byte[], T> read) {
    return new SimpleVersionedSerializer<>() {
      @Override
      public int getVersion() {
        return 1;
      }

      @Override
      public byte[] serialize(T value) {
        return write.apply(value);
      }

      @Override
      public T deserialize(int version, byte[] bytes) {
        Failures.run(() -> Wire.checkFormat("the source's state", version, getVersion()));
        return read.apply(bytes);
      }
    };
  }

  private static final class Assigner implements SplitEnumerator<SoleSplit, Boolean> {
    private final SplitEnumeratorContext<SoleSplit> context;
    private boolean assigned;

    Assigner(SplitEnumeratorContext<SoleSplit> context, boolean assigned) {
      this.context = context;
      this.assigned = assigned;
    }

    @Override
    public void start() {}

    @Override
    public void addReader(int subtask) {
      if (!assigned) {
        context.assignSplit(new SoleSplit(new byte[0]), subtask);
        assigned = true;
      }
    }

    /** A split comes back only if no checkpoint holds it, so it is still the empty one. */
    @Override
    public void addSplitsBack(List<SoleSplit> splits, int subtask) {
      assigned &= splits.isEmpty();
    }

    @Override
    public void handleSplitRequest(int subtask, @Nullable String host) {}

    @Override
    public Boolean snapshotState(long checkpointId) {
      return assigned;
    }

    @Override
    public void close() {}
  }
}
