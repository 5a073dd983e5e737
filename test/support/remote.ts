import { join } from "node:path";
import { Project, scratchFolder } from "./scratch.js";

/** A bare repository with one commit, and clones of it. */
export class Remote extends Project {
  constructor(files?) {
    super();
    this.git("clone", "-q", "--bare", Project.repository(files).root, ".");
  }

  clone(...options) {
    const project = new Project(join(scratchFolder(), "clone"));
    this.git("clone", "-q", ...options, `file://${this.root}`, project.root);
    return project;
  }

  refs = () => this.git("for-each-ref", "--format=%(refname)", "refs/cairn").split("\n").filter(Boolean);
  tipOf = (ref) => this.git("rev-parse", ref).trim();
  /** All that can be reached from any ref. */
  history = () => this.git("log", "--all", "--patch", "--text");
}
