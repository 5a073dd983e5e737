/** Supabase grants every table in `public` to the two roles of its web API. Other roles keep what they are granted. */
const SHUT_OUT_WEB_ROLES = `
  DO $$ DECLARE own regclass; BEGIN
    FOR own IN SELECT oid FROM pg_class WHERE NOT relrowsecurity AND pg_has_role(relowner, 'USAGE')
      AND oid = ANY ('{cairn_ledgers,cairn_chains,cairn_writes,cairn_blobs}'::regclass[])
    LOOP
      EXECUTE format('ALTER TABLE %s ENABLE ROW LEVEL SECURITY', own);
      EXECUTE format('DROP POLICY IF EXISTS cairn ON %s', own);
      EXECUTE format('CREATE POLICY cairn ON %s USING (current_user NOT IN (%L, %L))', own, 'anon', 'authenticated');
    END LOOP;
  END $$`;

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
  CREATE TABLE IF NOT EXISTS cairn_blobs (
    ledger text NOT NULL,
    hash text NOT NULL,
    bytes bytea NOT NULL,
    stored timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (ledger, hash)
  );
  ${SHUT_OUT_WEB_ROLES};
  COMMIT`;

/** The lock lasts for a transaction. The server ends one whose holder stalls, since safety does not need the lock. */
export function tryLock(id: number): string {
  return `
    BEGIN;
    SET LOCAL idle_in_transaction_session_timeout = 250;
    SELECT WHERE pg_try_advisory_xact_lock(hashtext('cairn'), ${id})`;
}

/** A condition that makes its statement durable, whatever the server's default is. */
const DURABLY = `
  CASE current_setting('synchronous_commit') WHEN 'off' THEN set_config('synchronous_commit', 'on', true) = 'on' ELSE true END`;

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
    SELECT identity, array(SELECT name FROM cairn_chains WHERE ledger = $1 AND retired IS NOT NULL) AS retired,
      to_regclass('cairn_blobs') IS NULL AS outdated
    FROM cairn_ledgers WHERE name = $1`,
  addChain: "INSERT INTO cairn_chains (ledger, name) VALUES ($1, $2) ON CONFLICT DO NOTHING",
  // Witnesses begin with their number, in a fixed width.
  chains: `
    SELECT id, name, retired, coalesce(size, 0) AS size, greatest(witness COLLATE "C", head) AS witness
    FROM cairn_chains c ${LAST_WRITE} WHERE ledger = $1 ORDER BY name COLLATE "C"`,
  read: `
    SELECT start, substring(bytes FROM greatest($2 - start, 0)::integer + 1 FOR ($3 - greatest(start, $2))::integer) AS bytes
    FROM cairn_writes WHERE ${OVERLAPPING} ORDER BY start`,
  // After a restore the chain may end before the offset, and the write would leave a hole.
  write: `
    INSERT INTO cairn_writes SELECT $1, $2, $3, $4 FROM cairn_chains c ${LAST_WRITE}
    WHERE id = $1 AND coalesce(size, 0) = $2::bigint AND (retired IS NULL OR $4::text IS NULL) AND ${DURABLY}
    ON CONFLICT DO NOTHING`,
  isWritten: "SELECT FROM cairn_writes WHERE chain = $1 AND start = $2 AND (head = $4 OR bytes = $3)",
  overwrite: `
    UPDATE cairn_writes SET bytes = overlay(
      bytes
      PLACING substring($4::bytea FROM greatest(start - $2, 0)::integer + 1 FOR (start + length(bytes) - greatest(start, $2))::integer)
      FROM greatest($2 - start, 0)::integer + 1)
    WHERE ${OVERLAPPING} AND ${DURABLY}`,
  retire: `UPDATE cairn_chains SET retired = coalesce($2, retired, '') WHERE id = $1 AND ${DURABLY}`,
  putBlob: `
    INSERT INTO cairn_blobs SELECT $1, $2, $3 WHERE ${DURABLY} ON CONFLICT (ledger, hash) DO UPDATE SET stored = now()`,
  getBlob: "SELECT bytes FROM cairn_blobs WHERE ledger = $1 AND hash = $2",
  listBlobs: "SELECT hash FROM cairn_blobs WHERE ledger = $1",
  removeBlob: `DELETE FROM cairn_blobs WHERE ledger = $1 AND hash = $2 AND ${DURABLY}`,
  blobSizes: "SELECT hash, pg_column_size(bytes) AS bytes, stored FROM cairn_blobs WHERE ledger = $1",
  pruneBlob: "DELETE FROM cairn_blobs WHERE ledger = $1 AND hash = $2 AND stored < $3",
  // The row stays, so that the chain stays retired. With a value there, no client misses the commits that it saw.
  pruneChain: `
    WITH deleted AS (DELETE FROM cairn_writes WHERE chain = $1)
    UPDATE cairn_chains SET witness = NULL, retired = 'pruned' WHERE id = $1`,
  // The search path skips a schema that the role may not use, so its tables seem not to exist.
  hiddenSchema: `
    SELECT nspname AS name FROM pg_class JOIN pg_namespace n ON n.oid = relnamespace
    WHERE relname = 'cairn_ledgers' AND NOT has_schema_privilege(n.oid, 'USAGE')
      AND nspname = ANY (regexp_split_to_array(replace(current_setting('search_path'), '"', ''), ' *, *'))`,
  // A second copy of the head, so that a deleted row is noticed. Like the file's witness, it need not be synced.
  announce: `
    WITH witnessed AS (UPDATE cairn_chains SET witness = greatest(witness COLLATE "C", $2) WHERE id = $1)
    SELECT set_config('synchronous_commit', 'off', true), pg_notify('${CHANNEL}', $3)`,
} as const;

export type SqlStatement = keyof typeof STATEMENTS;
