export const MAX_EVENT_BYTES = 1024 * 1024;
/** For the erasable fields of an event that is too large for a line, which go in a blob. */
export const MAX_BLOB_EVENT_BYTES = 64 * 1024 * 1024;
export const MAX_COMMIT_BYTES = 16 * 1024 * 1024;
export const MAX_DATA_DEPTH = 64;
/** For an actor, a session or a key. */
export const MAX_LABEL_LENGTH = 512;
