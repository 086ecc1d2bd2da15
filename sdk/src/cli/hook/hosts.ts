export interface Host {
  /** The event before a tool runs, and those after it. */
  before: string;
  after: string[];
  /** What says "no objection". For Claude Code, an explicit "allow" would skip the user's own prompt. */
  pass: string;
  /** Shorter than the host's default time-out, for a hook that was set up without `--deadline`. */
  deadlineSeconds: number;
  /** The variable in which the host names the project's folder. */
  rootVariable?: string;
  /** How it takes another input for a call, and a word for the model once that has run. */
  replacing?: {
    input(input: object): object;
    notice(event: string, text: string): object;
    /** The tools of which it takes over only `command`. */
    commandOnly?: string[];
  };
}

function addedContext(hookEventName: string, additionalContext: string): object {
  return { hookSpecificOutput: { hookEventName, additionalContext } };
}

export const HOSTS = {
  // It documents `updatedInput`, but releases up to 2.1.220 are reported to drop it and run the original.
  "claude-code": {
    before: "PreToolUse",
    after: ["PostToolUse", "PostToolUseFailure"],
    pass: "{}",
    deadlineSeconds: 540,
    rootVariable: "CLAUDE_PROJECT_DIR",
  },
  codex: {
    before: "PreToolUse",
    after: ["PostToolUse"],
    pass: "{}",
    deadlineSeconds: 540,
    replacing: {
      input: (updatedInput) => ({
        hookSpecificOutput: { hookEventName: "PreToolUse", permissionDecision: "allow", updatedInput },
      }),
      notice: addedContext,
      commandOnly: ["Bash", "apply_patch"],
    },
  },
  cursor: {
    before: "preToolUse",
    after: ["postToolUse", "postToolUseFailure"],
    pass: '{"permission":"allow"}',
    deadlineSeconds: 25,
    replacing: {
      input: (input) => ({ permission: "allow", updated_input: input }),
      notice: (_event, text) => ({ additional_context: text }),
    },
  },
  gemini: {
    before: "BeforeTool",
    after: ["AfterTool"],
    pass: "{}",
    deadlineSeconds: 50,
    rootVariable: "GEMINI_PROJECT_DIR",
    replacing: {
      input: (input) => ({ hookSpecificOutput: { hookEventName: "BeforeTool", tool_input: input } }),
      notice: addedContext,
    },
  },
} satisfies Record<string, Host>;

export type HostName = keyof typeof HOSTS;

const MAX_DEADLINE_SECONDS = 24 * 60 * 60;

/** `install` sends this tool through the hook. It is always a dry run, and always blocked, with these words. */
export const PROBE = { tool: "holdpoint.check", answer: "Not run: this was a check, and Holdpoint answered it." };

export function readHost(name: string | undefined): HostName {
  if (name !== undefined && Object.hasOwn(HOSTS, name)) return name as HostName;
  throw new Error(`--host must be one of ${Object.keys(HOSTS).join(", ")}.`);
}

export function readDeadline(seconds: string): number {
  if (/^\d+(\.\d+)?$/.test(seconds) && Number(seconds) >= 1 && Number(seconds) <= MAX_DEADLINE_SECONDS)
    return Number(seconds);
  throw new Error(`--deadline must be a number of seconds from 1 to ${MAX_DEADLINE_SECONDS}.`);
}
