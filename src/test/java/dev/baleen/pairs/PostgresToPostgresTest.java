package dev.baleen.pairs;

import dev.baleen.testing.Engine;

class PostgresToPostgresTest extends PairSuite {
  PostgresToPostgresTest() {
    super(Engine.POSTGRES, Engine.POSTGRES);
  }
}
