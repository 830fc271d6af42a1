package dev.baleen.testing;

import java.security.SecureRandom;
import java.util.Random;

/** Seeds for random tests. {@code -Dseed=N} replays one. */
public final class Seeds {
  private Seeds() {}

  public static Random random(String test) {
    long seed = Long.getLong("seed", new SecureRandom().nextInt(1_000_000));
    System.out.println(test + ": -Dseed=" + seed);
    return new Random(seed);
  }
}
