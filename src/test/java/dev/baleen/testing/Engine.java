package dev.baleen.testing;

/** The kinds of server that the tests run. */
public enum Engine {
  POSTGRES,
  MYSQL;

  Db newDatabase() {
    return this == MYSQL ? MySqlServer.shared().newDatabase() : Server.newDatabase();
  }

  String user() {
    return this == MYSQL ? "root" : "postgres";
  }

  String logType() {
    return this == MYSQL ? "mysql" : "postgres";
  }
}
