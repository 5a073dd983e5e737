/** Where a value is: in its event if it is small, else in a blob. With neither, it was erased. */
export interface Stored {
  readonly json: string | null;
  readonly blob: string | null;
}

export function storedOf({ erased, data }: { readonly erased?: true; readonly data: Stored }): Stored {
  return erased ? { json: null, blob: null } : { json: data.json, blob: data.blob };
}
