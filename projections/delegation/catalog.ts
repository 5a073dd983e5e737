export const EVENTS = [] as const;
export const PROJECTIONS = [] as const;
