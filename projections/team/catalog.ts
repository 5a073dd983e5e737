import { board } from "./board.js";
import { edits, looks } from "./edits.js";
import { ChangesSeen, FilesClaimed, FilesReleased, MESSAGE_EVENTS, TASK_EVENTS } from "./events.js";
import { fileClaims } from "./files.js";
import { mail } from "./messages.js";

export const EVENTS = [...TASK_EVENTS, ...MESSAGE_EVENTS, FilesClaimed, FilesReleased, ChangesSeen] as const;
export const PROJECTIONS = [board, mail, fileClaims, edits, looks] as const;
