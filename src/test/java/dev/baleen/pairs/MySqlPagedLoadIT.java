package dev.baleen.pairs;

import dev.baleen.testing.Engine;

class MySqlPagedLoadIT extends PagedLoadSuite {
  MySqlPagedLoadIT() {
    super(Engine.MYSQL);
  }
}
