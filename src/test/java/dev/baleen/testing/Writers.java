package dev.baleen.testing;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;

/** Sessions that keep changing a database until they are closed. */
public final class Writers implements AutoCloseable {
  private final AtomicBoolean running = new AtomicBoolean(true);
  private final AtomicLong done = new AtomicLong();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final List<Future<?>> tasks = new ArrayList<>();

  /** Each runs the SQL that the function makes, as one transaction, again and again. */
  public Writers(Db database, int count, Random seeds, Function<Random, String> work) {
    for (int i = 0; i < count; i++) {
      Random random = new Random(seeds.nextLong());
      tasks.add(threads.submit(() -> write(database, random, work)));
    }
  }

  private void write(Db database, Random random, Function<Random, String> work) {
    try (Db session = database.session()) {
      while (running.get()) {
        try {
          session.execute(work.apply(random));
          done.incrementAndGet();
        } catch (IllegalStateException e) {
          // Random writers may deadlock, or pick the same new key.
          if (!(e.getCause() instanceof SQLException cause
              && cause.getSQLState().matches("40P01|23505|40001|23000"))) {
            throw e;
          }
          if (database.engine() == Engine.MYSQL) {
            session.execute("ROLLBACK");
          }
        }
      }
    }
  }

  public long transactions() {
    return done.get();
  }

  /** Returns once this many more transactions have committed. */
  public void let(int more) {
    long goal = done.get() + more;
    Sandbox.eventually(() -> done.get() >= goal || tasks.stream().anyMatch(Future::isDone));
  }

  @Override
  public void close() throws ExecutionException, InterruptedException {
    running.set(false);
    threads.shutdown();
    for (Future<?> task : tasks) {
      task.get();
    }
  }
}
