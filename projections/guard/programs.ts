// What the guard knows of well-known programs. Of any other, it assumes only the common conventions.

export interface Syntax {
  /** How many of the first operands name a subcommand. */
  readonly levels?: number;
  /** Words before a subcommand that do not change it, as in `docker image push`. */
  readonly groups?: RegExp;
  /** Flags that take the next word as their value. */
  readonly valued?: string;
  /** Other spellings of flags, and the long flags that each stands for. */
  readonly spellings?: Readonly<Record<string, string>>;
  /** Flags that do what another does, and more or less besides. */
  readonly implied?: Readonly<Record<string, string>>;
  /** `--dry-run` makes it change nothing. A program that does not know the flag may ignore it. */
  readonly hasDryRun?: true;
  /** One hyphen starts a long flag too, and not a group of letters. */
  readonly hasWordFlags?: true;
  /** It takes the start of a long flag, and no flag after `--`. */
  readonly isGetopt?: true;
}

const DRY: Syntax = { hasDryRun: true };
const SHORT_DRY: Syntax = { hasDryRun: true, spellings: { "-n": "--dry-run" } };
const NESTED: Syntax = { levels: 2 };

/** By program, or by program and subcommand. A subcommand's entry adds to its program's. */
const TABLE: readonly (readonly [string, Syntax])[] = [
  ["git", { levels: 1, isGetopt: true, valued: "-C -c --git-dir --work-tree --namespace --config-env" }],
  [
    "git push",
    {
      ...DRY,
      valued: "-o --push-option --repo",
      spellings: { "-n": "--dry-run", "-d": "--delete", "-u": "--set-upstream" },
      implied: { "--force-with-lease": "--force", "--mirror": "--force" },
    },
  ],
  [
    "git branch",
    {
      spellings: {
        "-D": "--delete --force",
        "-d": "--delete",
        "-M": "--move --force",
        "-m": "--move",
        "-r": "--remotes",
      },
    },
  ],
  ["git tag", { valued: "-m --message", spellings: { "-d": "--delete" } }],
  [
    "git commit",
    {
      ...DRY,
      valued: "-m --message -F --file",
      spellings: { "-n": "--no-verify", "-a": "--all", "-m": "--message" },
    },
  ],
  ["git clean", { ...SHORT_DRY, valued: "-e --exclude" }],
  ["git add", { ...DRY, spellings: { "-n": "--dry-run", "-A": "--all", "-u": "--update" } }],
  ["git rm,git mv,git prune", SHORT_DRY],
  ["git fetch,git pull", DRY],
  ["git rebase", { spellings: { "-i": "--interactive" } }],
  ["git switch", { spellings: { "--discard-changes": "--force" } }],
  ["git stash,git remote,git worktree,git submodule,git reflog", { ...NESTED, valued: "-m --message" }],
  ["rm,cp", { isGetopt: true, spellings: { "-R": "--recursive" } }],
  ["chmod,chown,chgrp", { spellings: { "-R": "--recursive" } }],
  ["rsync", { ...SHORT_DRY, valued: "-e --exclude --include" }],
  ["make", { ...DRY, valued: "-C -f -I", spellings: { "-n": "--dry-run", "--just-print": "--dry-run" } }],
  ["find", { hasWordFlags: true }],
  ["curl", { valued: "-X --request", spellings: { "-X": "--request", "-k": "--insecure", "-f": "--fail" } }],
  [
    "npm,pnpm,yarn,bun",
    {
      levels: 1,
      groups: /^(?:npm|recursive|workspaces|foreach|global)$/,
      valued: "--prefix --filter -F -C --dir --cwd --workspace workspace",
      spellings: { "-g": "--global", "-D": "--save-dev", "--dev": "--save-dev" },
    },
  ],
  ["npm publish,npm unpublish,npm install,npm uninstall,pnpm publish,yarn publish,bun publish", DRY],
  ["cargo,pip,pip3,uv,poetry,gem,brew,apt,apt-get,systemctl", { levels: 1 }],
  ["cargo publish", SHORT_DRY],
  [
    "cargo clean,pip install,pip3 install,uv publish,poetry publish,apt,apt-get,wrangler deploy,supabase db",
    DRY,
  ],
  [
    "docker,podman",
    {
      levels: 1,
      groups: /^(?:image|container|buildx|compose)$/,
      valued: "--context -H --host",
      spellings: { "-a": "--all" },
    },
  ],
  ["docker compose", { ...DRY, valued: "-f --file -p --project-name", spellings: { "-v": "--volumes" } }],
  ["docker system,docker volume,docker network", NESTED],
  [
    "kubectl,oc,helm",
    {
      ...DRY,
      levels: 1,
      valued: "-n --namespace --context --kube-context --kubeconfig",
      spellings: { "-n": "--namespace", "-A": "--all-namespaces", "-f": "--filename", "-R": "--recursive" },
    },
  ],
  ["terraform,tofu", { levels: 1, hasWordFlags: true }],
  ["gh,prisma,supabase", { ...NESTED, valued: "-R --repo --schema --name" }],
  ["aws", { ...NESTED, ...DRY, valued: "--profile --region", spellings: { "--dryrun": "--dry-run" } }],
];

const SYNTAXES = new Map<string, Syntax>();
for (const [names, syntax] of TABLE)
  for (const name of names.split(",")) SYNTAXES.set(name, { ...SYNTAXES.get(name), ...syntax });

/** The two flags that nearly every program spells both ways. */
const COMMON_SPELLINGS = { "-f": "--force", "-r": "--recursive" };

/** Other names of subcommands. */
const ALIASES: ReadonlyMap<string, string> = new Map([
  ...["i", "add"].map((alias) => [`npm ${alias}`, "install"] as const),
  ...["rm", "remove", "un"].map((alias) => [`npm ${alias}`, "uninstall"] as const),
  ["npm run-script", "run"],
  ["pnpm i", "install"],
  ["pnpm rm", "remove"],
  ["helm delete", "uninstall"],
  ["docker remove", "rm"],
]);

export function subcommandOf(program: string, typed: string): string {
  return ALIASES.get(`${program} ${typed}`) ?? typed;
}

export function isKnown(program: string, subcommand: string): boolean {
  return SYNTAXES.has(`${program} ${subcommand}`);
}

export function syntaxOf(program: string, subcommand?: string): Syntax {
  const outer = SYNTAXES.get(program);
  const inner = subcommand === undefined ? undefined : SYNTAXES.get(`${program} ${subcommand}`);
  // Git reads its own flags only before the subcommand.
  const kept = program === "git" && subcommand !== undefined ? "" : (outer?.valued ?? "");
  return {
    ...outer,
    ...inner,
    valued: `${kept} ${inner?.valued ?? ""}`,
    spellings: { ...COMMON_SPELLINGS, ...outer?.spellings, ...inner?.spellings },
  };
}
