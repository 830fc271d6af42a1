package dev.baleen.target.stage;

import dev.baleen.database.target.BatchLoader;
import dev.baleen.target.metadata.Fence;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/**
 * Sends a loader's buffered rows to the target on a thread of its own, so that the task can go on
 * merging meanwhile. At most one send is under way. Once one has failed, every call throws its
 * failure.
 */
final class BatchSender implements AutoCloseable {
  /**
   * Past this size a batch grows only while no commit is under way, so that a slow target slows the
   * source down. This cannot deadlock, because a commit needs nothing from a writer.
   */
  private static final long OVERLAP_BYTES = 64 << 20;

  /** A buffer this large holds very large values, and the heap may lack room for a second one. */
  private static final long LARGE_BYTES = 16 << 20;

  private final BatchLoader loader;
  private final PageBuffer pages;
  private final Fence fence;
  private final long revision;
  private final ExecutorService thread =
      Executors.newSingleThreadExecutor(work -> new Thread(work, "baleen stage"));
  private Future<?> sending = CompletableFuture.completedFuture(null);
  private long batchBytes;

  /** The rows have the columns of this schema revision. A later revision restarts the job. */
  BatchSender(BatchLoader loader, PageBuffer pages, Fence fence, long revision) {
    this.loader = loader;
    this.pages = pages;
    this.fence = fence;
    this.revision = revision;
  }

  long bufferedBytes() {
    return loader.bufferedBytes() + pages.bufferedBytes();
  }

  /** Starts to send what the loader and the pages hold. */
  void send() {
    await();
    long bytes = bufferedBytes();
    if (bytes == 0) {
      return;
    }
    batchBytes += bytes;
    boolean waitsForCommit = batchBytes > OVERLAP_BYTES;
    Runnable load = loader.take();
    Runnable loadPages = pages.take();
    sending =
        thread.submit(
            () -> {
              fence.checkRevision(revision);
              if (waitsForCommit) {
                fence.awaitCommit();
              }
              load.run();
              loadPages.run();
            });
    if (bytes > LARGE_BYTES) {
      await();
    }
  }

  /** Waits until the committer is neither preparing the tables nor committing. */
  void awaitCommitter() {
    await();
    sending =
        thread.submit(
            () -> {
              fence.awaitCommitter();
              fence.awaitCommit();
              return true;
            });
    await();
  }

  /** When this returns, all rows of the batch are durable. */
  void endBatch() {
    send();
    await();
    batchBytes = 0;
  }

  private void await() {
    try {
      sending.get();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException("The task was cancelled");
    } catch (ExecutionException e) {
      throw e.getCause() instanceof RuntimeException failure
          ? failure
          : new IllegalStateException(e.getCause());
    }
  }

  /** Does not wait for a send that is under way. That ends when its connection is closed. */
  @Override
  public void close() {
    thread.shutdown();
  }
}
