CREATE TABLE orders (
  id        bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  customer  int NOT NULL,
  amount    numeric(18,2) NOT NULL,
  status    text NOT NULL DEFAULT 'open',
  placed_at timestamptz NOT NULL DEFAULT now()
);
INSERT INTO orders (customer, amount) SELECT 1 + n % 2, n * 1.25 FROM generate_series(1, 1000) n;

CREATE TABLE customer_events (
  event_id   bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  id         int,
  name       text,
  city       text,
  op         text,
  changed_at timestamptz
);
INSERT INTO customer_events (id, name, city, op, changed_at) VALUES
  (1, 'Ana', 'Oslo',   'UPDATE', '2026-03-01 09:00Z'),
  (1, 'Ana', 'Lisbon', 'INSERT', '2026-01-01 09:00Z'),
  (2, 'Ben', 'Leeds',  'INSERT', '2026-01-02 09:00Z');
