# A source, a target, a Flink cluster and the job. See docs/cluster.md.
#
#   mvn -DskipTests package
#   DB_PASSWORD=choose-one docker compose up
name: baleen

x-postgres: &postgres
  image: postgres:17
  healthcheck:
    # Over TCP, which is closed while the image runs its set-up scripts.
    test: ["CMD", "pg_isready", "-h", "127.0.0.1", "-U", "baleen"]
    interval: 2s
    retries: 30

x-flink: &flink
  image: flink:2.2-java17
  volumes:
    - ./flink-conf:/baleen/flink-conf:ro
    - ./examples/compose:/baleen/pipeline:ro
    - ./target/baleen-job.jar:/baleen/baleen-job.jar:ro
    - state:/state
  # The image edits its configuration in place, so it gets a copy.
  entrypoint:
    - sh
    - -c
    - cp /baleen/flink-conf/* /opt/flink/conf/ && chown flink /state && exec /docker-entrypoint.sh "$$@"
    - sh

x-flink-properties: &flink-properties |
  jobmanager.rpc.address: jobmanager
  jobmanager.bind-host: 0.0.0.0
  taskmanager.bind-host: 0.0.0.0
  taskmanager.host: taskmanager
  rest.address: jobmanager
  rest.bind-address: 0.0.0.0
  execution.checkpointing.savepoint-dir: file:///state/savepoints

services:
  source:
    <<: *postgres
    command: ["postgres", "-c", "wal_level=logical"]
    environment:
      POSTGRES_DB: shop
      POSTGRES_USER: baleen
      POSTGRES_PASSWORD: ${DB_PASSWORD:?set DB_PASSWORD}
    volumes:
      - ./examples/compose/shop.sql:/docker-entrypoint-initdb.d/shop.sql:ro
    ports: ["127.0.0.1:5433:5432"]

  target:
    <<: *postgres
    environment:
      POSTGRES_DB: warehouse
      POSTGRES_USER: baleen
      POSTGRES_PASSWORD: ${DB_PASSWORD:?set DB_PASSWORD}
    ports: ["127.0.0.1:5434:5432"]

  jobmanager:
    <<: *flink
    command: ["jobmanager"]
    environment:
      FLINK_PROPERTIES: *flink-properties
    ports: ["127.0.0.1:8081:8081"]
    healthcheck:
      test: ["CMD", "bash", "-c", "exec 3<>/dev/tcp/127.0.0.1/8081"]
      interval: 2s
      retries: 60

  taskmanager:
    <<: *flink
    command: ["taskmanager"]
    environment:
      FLINK_PROPERTIES: *flink-properties
    depends_on:
      jobmanager: {condition: service_healthy}

  # Submits the job and exits.
  job:
    <<: *flink
    command: ["flink", "run", "-d", "/baleen/baleen-job.jar", "run", "/baleen/pipeline/shop.yaml"]
    environment:
      FLINK_PROPERTIES: *flink-properties
      DB_PASSWORD: ${DB_PASSWORD:?set DB_PASSWORD}
    depends_on:
      source: {condition: service_healthy}
      target: {condition: service_healthy}
      jobmanager: {condition: service_healthy}
      taskmanager: {condition: service_started}

volumes:
  state:
