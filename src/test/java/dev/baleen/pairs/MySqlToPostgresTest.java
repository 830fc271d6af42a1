package dev.baleen.pairs;

import dev.baleen.testing.Engine;

class MySqlToPostgresTest extends FromMySqlSuite {
  MySqlToPostgresTest() {
    super(Engine.POSTGRES);
  }
}
