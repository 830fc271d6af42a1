package dev.baleen.pairs;

import dev.baleen.testing.Engine;

class PostgresPagedLoadIT extends PagedLoadSuite {
  PostgresPagedLoadIT() {
    super(Engine.POSTGRES);
  }
}
