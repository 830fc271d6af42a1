# Applies the JSON Lines in events/ to a table. It needs a target database, and no source database.
name: customers
source:
  type: files
  format: jsonl
target:
  url: ${TARGET_URL}                 # jdbc:postgresql://localhost:5432/warehouse
  user: ${PGUSER}
  password: ${PGPASSWORD}
flows:
  - source: events
    target: public.customers
    columns: {id: bigint, name: text, city: text, balance: "numeric(18,2)", op: text, at: timestamptz}
    keys: [id]
    sequence_by: [at]
    apply_as_deletes: op = 'DELETE'
    except_column_list: [op]
