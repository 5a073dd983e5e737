export type { Drift } from "../../../projections/context/drift.js";
export type { Reality } from "../../../projections/context/reality.js";
export type { JudgedCard } from "../../../projections/delegation/judgment.js";
export type { Route } from "../../../projections/delegation/routing.js";
export type { HandoffPack } from "../../operations/delegation/pack.js";
export type { Delegated } from "../../operations/delegation/run.js";
export type { MovedIn } from "../../operations/peers/import.js";
