// A chain is its file's bytes, in one row for each write. The primary key is the append fence: of two commits
// that were decided on one head, only one can take the offset that follows it.
export const CREATE_TABLES = `
  BEGIN;
  SET LOCAL lock_timeout = 0;
  SELECT pg_advisory_xact_lock(hashtext('cairn'), 0);
  CREATE TABLE IF NOT EXISTS cairn_ledgers (
    name text PRIMARY KEY,
    identity text NOT NULL
  );
  CREATE TABLE IF NOT EXISTS cairn_chains (
    id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    ledger text NOT NULL REFERENCES cairn_ledgers,
    name text NOT NULL,
    witness text,
    retired text,
    UNIQUE (ledger, name)
  );
  CREATE TABLE IF NOT EXISTS cairn_writes (
    chain integer NOT NULL,
    start bigint NOT NULL,
    bytes bytea NOT NULL,
    head text,
    PRIMARY KEY (chain, start)
  );
  COMMIT`;

const LAST_WRITE = `
  LEFT JOIN LATERAL (
    SELECT start + length(bytes) AS size, head FROM cairn_writes WHERE chain = c.id ORDER BY start DESC LIMIT 1
  ) w ON true`;

/** The writes that overlap the bytes from $2 up to $3. */
const OVERLAPPING = `
  chain = $1 AND start < $3::bigint AND start + length(bytes) > $2::bigint
  AND start >= (SELECT coalesce(max(start), 0) FROM cairn_writes WHERE chain = $1 AND start <= $2::bigint)`;

export const CHANNEL = "cairn";

export const STATEMENTS = {
  addLedger: "INSERT INTO cairn_ledgers VALUES ($1, $2) ON CONFLICT DO NOTHING",
  identity: `
    SELECT identity, array(SELECT name FROM cairn_chains WHERE ledger = $1 AND retired IS NOT NULL) AS retired
    FROM cairn_ledgers WHERE name = $1`,
  addChain: "INSERT INTO cairn_chains (ledger, name) VALUES ($1, $2) ON CONFLICT DO NOTHING",
  // Witnesses begin with their number, in a fixed width.
  chains: `
    SELECT id, name, retired, coalesce(size, 0) AS size, greatest(witness COLLATE "C", head) AS witness
    FROM cairn_chains c ${LAST_WRITE} WHERE ledger = $1 ORDER BY name COLLATE "C"`,
  read: `
    SELECT start, substring(bytes FROM greatest($2 - start, 0)::integer + 1 FOR ($3 - greatest(start, $2))::integer) AS bytes
    FROM cairn_writes WHERE ${OVERLAPPING} ORDER BY start`,
  write: `
    INSERT INTO cairn_writes SELECT $1, $2, $3, $4 FROM cairn_chains WHERE id = $1 AND (retired IS NULL OR $4::text IS NULL)
    ON CONFLICT DO NOTHING`,
  isWritten: "SELECT FROM cairn_writes WHERE chain = $1 AND start = $2 AND (head = $4 OR bytes = $3)",
  overwrite: `
    UPDATE cairn_writes SET bytes = overlay(
      bytes
      PLACING substring($4::bytea FROM greatest(start - $2, 0)::integer + 1 FOR (start + length(bytes) - greatest(start, $2))::integer)
      FROM greatest($2 - start, 0)::integer + 1)
    WHERE ${OVERLAPPING}`,
  retire: "UPDATE cairn_chains SET retired = coalesce($2, retired, '') WHERE id = $1",
  lock: "SELECT pg_advisory_lock(hashtext('cairn'), $1)",
  unlock: "SELECT pg_advisory_unlock_all()",
  // A second copy of the head, so that a deleted row is noticed. Like the file's witness, it need not be synced.
  announce: `
    WITH witnessed AS (UPDATE cairn_chains SET witness = greatest(witness COLLATE "C", $2) WHERE id = $1)
    SELECT set_config('synchronous_commit', 'off', true), pg_notify('${CHANNEL}', $3)`,
} as const;

export type SqlStatement = keyof typeof STATEMENTS;
