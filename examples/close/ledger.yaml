# Mirrors a ledger, and keeps each version for longer than a month, so that the report has every day.
name: books
zone: Europe/Lisbon
source:
  type: postgres
  url: ${SOURCE_URL}
  user: ${PGUSER}
  password: ${PGPASSWORD}
target:
  url: ${TARGET_URL}
  user: ${PGUSER}
  password: ${PGPASSWORD}
flows:
  - source: public.ledger
    target: public.ledger
history:
  retain: 35d
