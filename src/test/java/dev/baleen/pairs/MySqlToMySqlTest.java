package dev.baleen.pairs;

import dev.baleen.testing.Engine;

class MySqlToMySqlTest extends FromMySqlSuite {
  MySqlToMySqlTest() {
    super(Engine.MYSQL);
  }
}
