# Loads what has changed in a table whose log cannot be read. From cron:
#   baleen run poll.yaml --until-caught-up
name: poll
source:
  type: poll
  url: ${SOURCE_URL}                 # jdbc:postgresql://localhost:5432/erp
  user: ${PGUSER}
  password: ${PGPASSWORD}
  every: 1m
target:
  url: ${TARGET_URL}
  user: ${PGUSER}
  password: ${PGPASSWORD}
flows:
  - source: public.invoices
    target: public.invoices
    cursor: updated_at               # a column or an SQL expression; give it an index
    find_deletes_every: 1d
