const POLL_MS = 250;

/** `npm start` or `npm run demo` in a clone, or `npx holdpoint`. Another project's script may mean to leave a server behind. */
function startedByNpm({ npm_lifecycle_event: event, npm_lifecycle_script: script = "" }: NodeJS.ProcessEnv): boolean {
  return (event === "npx" ? /^['"]?holdpoint['"]?$/ : /node dist\/holdpoint\.js (serve|demo)$/).test(script);
}

/**
 * npm runs a command in a shell and forwards signals to that shell only. Debian's shell exits on SIGTERM without passing
 * it on, so the server takes the shell's exit for the signal. `exec` in the script would not work on Windows or for npx.
 */
export function onNpmShellExit(listener: () => void): void {
  if (!startedByNpm(process.env)) return;
  const shell = process.ppid;
  const timer = setInterval(() => {
    if (process.ppid === shell) return;
    clearInterval(timer);
    listener();
  }, POLL_MS).unref();
}
