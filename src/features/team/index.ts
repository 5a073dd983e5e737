import { changes } from "./changes.js";
import { claim, fail, next, release, renew } from "./claims.js";
import { complete } from "./complete.js";
import * as file from "./files.js";
import * as message from "./messages.js";
import { sweep } from "./sweep.js";
import { add, assign, cancel, edit, list, ready, reopen } from "./tasks.js";
import { show, worktree, worktrees } from "./worktrees.js";

export const operations = {
  task: {
    add,
    list,
    ready,
    show,
    claim,
    next,
    renew,
    release,
    fail,
    complete,
    edit,
    assign,
    cancel,
    reopen,
    worktree,
    worktrees,
  },
  message: {
    send: message.send,
    inbox: message.inbox,
    read: message.read,
    wait: message.wait,
    list: message.list,
    join: message.join,
    leave: message.leave,
  },
  file: { claim: file.claim, release: file.release, list: file.list },
  changes,
  sweep,
};
