# Mirrors a table from PostgreSQL's log. Its primary key and the log's order need no declaring.
name: mirror
source:
  type: postgres
  url: ${SOURCE_URL}                 # jdbc:postgresql://localhost:5432/shop
  user: ${PGUSER}
  password: ${PGPASSWORD}
target:
  url: ${TARGET_URL}
  user: ${PGUSER}
  password: ${PGPASSWORD}
flows:
  - source: public.orders
    target: public.orders
