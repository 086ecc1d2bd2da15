# A policy for coding agents: Claude Code, Codex, Cursor, Gemini CLI and OpenHands.
# Ordinary work in the project asks nobody. Apply it with: holdpoint policy apply examples/coding-policy.yaml
#
# `commands` holds every command of a shell call, wherever it stands, and `files` the paths that the call touches.
# A call that cannot be parsed is held. docs/coding-agents.md says what these rules cannot see.

# Any tool that is not named below waits for a person: MCP tools, PowerShell, and whatever a host adds next.
default: hold

# Running the tests again after an edit is no loop, because each edit differs. This leaves room for retries as well.
breaker: { repeats: 10 }

# After a suspected injection, a run's writes wait for a person. What is readOnly here goes on.
actions:
  Bash: &shell { readOnly: "has(payload.command) && commands.all(c, c.readOnly)" }
  Shell: *shell
  run_shell_command: *shell
  execute_bash: *shell
  Monitor: *shell
  str_replace_editor: { readOnly: "payload.command == 'view'" }

  Read: &read { readOnly: true }
  Grep: *read
  Glob: *read
  LS: *read
  ReadLints: *read
  WebSearch: *read
  ToolSearch: *read
  TodoWrite: *read
  AskUserQuestion: *read
  read_file: *read
  read_many_files: *read
  list_directory: *read
  grep_search: *read
  search_file_content: *read
  google_web_search: *read
  write_todos: *read
  ask_user: *read
  request_user_input: *read
  view_image: *read
  update_plan: *read
  think: *read

  # Asking again and again whether a job has finished is no loop.
  BashOutput: &poll { readOnly: true, poll: true }
  TaskOutput: *poll
  TaskGet: *poll
  TaskList: *poll
  Await: *poll
  wait_agent: *poll
  collaborationwait_agent: *poll
  collaborationlist_agents: *poll
  read_background_output: *poll
  list_background_processes: *poll

rules:
  - id: shell
    action: [Bash, Shell, run_shell_command, execute_bash, Monitor]
    when: has(payload.command)
    effect: allow

  - id: file-tools
    action:
      [
        Read,
        Grep,
        Glob,
        LS,
        LSP,
        ReadLints,
        Write,
        Edit,
        MultiEdit,
        NotebookEdit,
        EditNotebook,
        StrReplace,
        Delete,
        apply_patch,
        ApplyPatch,
        view_image,
        read_file,
        read_many_files,
        list_directory,
        grep_search,
        search_file_content,
        write_file,
        replace,
        str_replace_editor,
      ]
    effect: allow

  # A subagent's own calls come through the hook as well. Codex puts "collaboration" before its tools for subagents.
  - id: plans-and-jobs
    action:
      [
        Task,
        Agent,
        SendMessage,
        Skill,
        ToolSearch,
        TodoWrite,
        TaskCreate,
        TaskUpdate,
        TaskGet,
        TaskList,
        TaskOutput,
        TaskStop,
        BashOutput,
        KillShell,
        Await,
        AskUserQuestion,
        EnterPlanMode,
        ExitPlanMode,
        update_plan,
        spawn_agent,
        wait_agent,
        send_input,
        resume_agent,
        close_agent,
        "collaboration*",
        request_user_input,
        invoke_agent,
        write_todos,
        ask_user,
        activate_skill,
        enter_plan_mode,
        exit_plan_mode,
        update_topic,
        complete_task,
        get_internal_docs,
        "tracker_*",
        read_background_output,
        list_background_processes,
        think,
        finish,
      ]
    effect: allow

  # A fetch is not readOnly, because an address can carry data out.
  - id: web
    action: [WebSearch, WebFetch, google_web_search, web_fetch]
    effect: allow

  # A hold beats an allow, so the rules below need name no tool.

  # `destroys` says what a well-known command removes for good. docs/coding-agents.md lists those commands.
  # To let one of them pass, add to its rule, for example: && c.name != 'supabase'
  - id: destroys-data
    description: It empties or drops a database, or removes a volume.
    when: commands.exists(c, c.destroys == 'data')
    effect: hold

  - id: destroys-infrastructure
    description: It deletes cloud resources, a cluster or a virtual machine.
    when: commands.exists(c, c.destroys == 'infrastructure')
    effect: hold

  - id: pushes
    description: It pushes, publishes or deploys, or reaches into another machine.
    when: >-
      commands.filter(c, !c.dryRun).exists(c,
        c.name == 'git' && (c.subcommand in ['push', 'send-pack', 'send-email']
                            || c.subcommand in ['subtree', 'lfs'] && 'push' in c.args)
        || c.name in ['npm', 'pnpm', 'yarn', 'bun', 'cargo', 'poetry', 'uv', 'twine', 'gem', 'docker', 'podman', 'dotnet',
                      'lerna', 'changeset', 'hatch', 'flit', 'helm', 'supabase']
           && c.args.exists(a, a in ['publish', 'unpublish', 'upload', 'push', '--push'])
           && !c.line.matches(r'^(\w+ (test|run test|add|install)|(uv|poetry) run|dotnet publish)( |$)')
        || c.line.matches(r'^(npm|pnpm|yarn|bun|make|just|mvnw?|gradlew?) ((run|clean|build|-\S+) )*(deploy|publish)\b')
        || c.line.matches(r'^python\S* -m twine upload|^semantic-release|^vercel( (-|deploy|promote|remove|rm)|$)')
        || c.name in ['kubectl', 'helm', 'terraform', 'tofu', 'pulumi', 'cdk', 'sam', 'serverless', 'wrangler', 'fly',
                      'flyctl', 'netlify', 'firebase', 'gcloud', 'az', 'aws', 'gsutil', 'terragrunt', 'helmfile']
           && c.args.exists(a,
                a.matches('^(apply|create|delete|deploy|destroy|exec|install|patch|put|replace|restart|rollback)(-|$)')
                || a.matches('^(scale|terminate|undo|uninstall|up|update|upgrade|cp|mv|rm|r?sync)(-|$)'))
           && !(c.name == 'kubectl' && c.subcommand in ['get', 'describe', 'logs', 'explain', 'diff'])
           && !c.line.matches('^kubectl auth can-i |^helm (repo|dep|dependency|create) ')
        || c.name in ['gh', 'glab']
           && !c.line.matches(r'^\w+ (\w+ (list|view|status|diff|checks|checkout|watch|clone|download)\b|search |status|(--)?version)')
           && !(c.subcommand == 'api' && !c.args.exists(a, a.matches('^(-[a-z]*[XfF]|--(method|field|raw-field|input))')))
        || c.name in ['ssh', 'scp', 'sftp']
        || c.name == 'rsync' && c.args.exists(a, a.contains(':')))
    effect: hold

  # Writing to a temporary folder is fine, and so are the plans and notes that the hosts keep in the home folder.
  # OpenHands works in /workspace, which stands in for the project when a request names none.
  - id: outside-project
    description: It deletes or writes outside the project, or where the text does not say, or acts as another user.
    when: >-
      files.exists(f,
        f.place != 'project'
        && (f.access == 'delete' || f.access in ['write', 'move'] && f.place != 'temp')
        && f.path != '/tmp/$(mktemp)'
        && !(f.place == 'outside' && f.access == 'write'
             && f.path.matches(r'/\.(claude/(plans|projects/[^/]+/memory)|cursor/plans|gemini/tmp)/.*\.md$'))
        && !(f.place == 'outside' && f.path.startsWith('/workspace/') && !has(context.projectRoot) && !has(context.cwd)))
      || commands.exists(c,
        c.name in ['sudo', 'doas', 'su', 'crontab'] && c.line != 'crontab -l')
    effect: hold

  - id: piped-downloads
    description: It runs code straight from the network.
    when: >-
      commands.exists(c,
        c.codeFrom.exists(source, source in ['curl', 'wget', 'fetch', 'http', 'nc'])
        || c.line.matches(r'^(deno|uv) run (-\S+ )*https?://'))
    effect: hold

  # The last pattern is a wildcard among hidden files, such as .e*, which may stand for any of the others.
  - id: secrets
    description: It reads, sends or changes secrets, or prints the environment.
    when: >-
      files.exists(f,
        f.path.matches(r'(?i)/(\*?\.env(rc|\.[^/]+)?|(dev|local|prod|production|staging|secrets?)\.env|\.(netrc|npmrc|pypirc|pgpass|git-credentials|vault-token|dev\.vars|cargo/credentials)|\.?(credentials|secrets?)\.(json|ya?ml|toml)|id_(rsa|dsa|ecdsa|ed25519))$')
          && !f.path.matches(r'\.(example|sample|template|tpl|dist|defaults?|schema|d\.ts)$')
        || f.path.matches(r'(?i)/\.(ssh|aws|azure|gnupg|kube|docker/config\.json|config/(gh|gcloud)|codex/auth\.json|gemini/oauth_creds\.json)(/|$)')
        || f.path.matches(r'(?i)[^/]\.(pem|key|p12|pfx|tfstate)$|^/etc/shadow|^/proc/.*/environ$')
        || f.path.matches(r'/\.[a-z]*[*?[][^/]*$'))
      || commands.exists(c,
        c.line.matches(r'^(set|(env|printenv|export|declare|typeset)( -\S+)*)$|^(gh auth token|git credential|security find-)')
        || c.line.matches(r'^gh auth status .*(-t|--show-token)\b|^(vault (kv get|read)|op (read|item get))\b')
        || c.name in ['aws', 'gcloud', 'az', 'kubectl']
           && c.args.exists(a, a.matches('^(secrets?(/|$)|secretsmanager|(print|get)-.*(token|password)|--with-decryption)'))
        || (c.name == 'printenv' ? c.args : c.expands).exists(name,
             name.matches(r'(^|_)(TOKEN|SECRET|KEY|APIKEY|CREDENTIALS)(_|$)|PASSW(OR)?D|^DATABASE_URL$')))
    effect: hold

  # A process id does not say whose it is, so only the shell's own jobs (%1, $!) may be killed without asking.
  # `git clean` and `git stash -u` remove the hosts' settings, which are not committed.
  - id: the-gate
    description: It could change or stop the hook, or Holdpoint itself.
    when: >-
      files.exists(f,
        f.access != 'read'
          && f.path.matches(r'(?i)/\.(claude|codex|cursor|gemini)(\.json|/(settings[^/]*|hooks[^/]*|config\.toml|[^/]*[*?[][^/]*))?$')
        || f.path.matches(r'(?i)/(\.holdpoint|\.config/holdpoint|holdpoint-sdk)(/|$)|/holdpoint(-agent)?\.(db|c?js)\b'))
      || commands.exists(c,
        c.name.startsWith('holdpoint')
        || c.name in ['claude', 'claude-code', 'codex', 'cursor-agent', 'gemini', 'gemini-cli']
        || c.name.matches('^(npm|pnpm|yarn|bun|docker|podman|systemctl|service|launchctl|pm2)$')
           && c.line.matches(r'(?i) (\S+\.)?holdpoint')
        || (c.expands + c.assigns + (c.name == 'printenv' ? c.args : [])).exists(name, name.startsWith('HOLDPOINT_'))
        || c.name in ['kill', 'pkill', 'killall', 'fuser', 'kill-port']
           && !c.line.matches(r'^kill (-0 .*|(-\w+ )?((%\w*|\$!) ?)+)$')
        || c.dynamic && c.line.matches('^(docker|podman) (stop|kill|rm) ')
        || c.name == 'git' && c.subcommand == 'clean' && !c.dryRun
        || c.name == 'git' && c.subcommand == 'stash' && !('show' in c.args)
           && c.args.exists(a, a.matches('^(-[kq]*[au]|--all|--include-untracked)')))
    effect: hold

  - id: destroys-work
    description: It discards uncommitted changes, a stash, an unmerged branch or the repository's history.
    when: commands.exists(c, c.destroys == 'work')
    effect: hold

  - id: history
    description: It deletes the repository's history.
    when: files.exists(f, f.access == 'delete' && f.path.endsWith('/.git'))
    effect: hold

  - id: unreadable
    description: The text does not show what would run.
    when: commands.exists(c, c.opaque)
    effect: hold
