// Forewarn's plugin for opencode 1 and 2. `forewarn init` writes this file, and replaces it.
// It passes each event to `forewarn hook opencode`. If that fails, the call goes through.
import { execFile } from "node:child_process";
import process from "node:process";

/** @typedef {{ decision?: string, reason?: string, context?: string, notice?: string }} Answer */
/** @typedef {{ type: string, text?: string }} Part */
/** @typedef {{ parentID?: string, agent?: string }} Session */
/** @typedef {{ exit?: unknown, truncated?: unknown }} Metadata */

const PATIENCE_MS = 30_000;
const DEEPEST_NESTING = 20;

/**
 * @param {string} cwd
 * @param {object} event
 * @returns {Promise<Answer>}
 */
function runHook(cwd, event) {
  return new Promise((resolve, reject) => {
    const options = { cwd, timeout: PATIENCE_MS, windowsHide: true };
    const child = execFile("forewarn", ["hook", "opencode"], options, (error, stdout) => {
      try {
        if (error) throw error;
        resolve(JSON.parse(stdout || "{}") ?? {});
      } catch (failure) {
        reject(failure);
      }
    });
    // The callback reports a program that has gone.
    child.stdin?.on("error", () => undefined).end(JSON.stringify(event));
  });
}

class Gate {
  /** @type {Map<string, Session>} */
  #sessions = new Map();
  /** @type {Promise<unknown>} */
  #latest = Promise.resolve();
  #isFailing = false;

  /**
   * @param {string} cwd
   * @param {(id: string) => Promise<Session | undefined>} lookUp
   * @param {(message: string) => unknown} tell shows the person a message
   */
  constructor(cwd, lookUp, tell) {
    this.cwd = cwd;
    this.lookUp = lookUp;
    this.tell = tell;
  }

  /**
   * One at a time, as opencode does not wait for us to have heard of a compaction.
   * @param {string} hook
   * @param {{ sessionID: string, agent?: string }} source
   * @param {object} [fields]
   * @returns {Promise<Answer>}
   */
  send(hook, source, fields) {
    const answer = this.#latest.then(async () => {
      const event = { hook, cwd: this.cwd, ...(await this.#actor(source)), ...fields };
      const said = await this.#ask(event);
      if (said.notice) this.tell(said.notice);
      return said;
    });
    return (this.#latest = answer.catch(() => ({})));
  }

  /**
   * Throws to refuse the call.
   * @param {{ sessionID: string, agent?: string }} source
   * @param {{ tool: string, callID: string, args: unknown }} call
   */
  async check(source, call) {
    const { decision, reason } = await this.send("tool.execute.before", source, call);
    if (decision === "deny") throw new Error(reason);
  }

  /**
   * A sub-agent has a session of its own, but its work belongs to the one that the person started.
   * @param {{ sessionID: string, agent?: string }} source
   */
  async #actor({ sessionID, agent }) {
    const own = await this.#session(sessionID);
    own.agent = agent ?? own.agent;
    let top = sessionID;
    for (let depth = 0; depth < DEEPEST_NESTING; depth++) {
      const { parentID } = await this.#session(top);
      if (!parentID) break;
      top = parentID;
    }
    return top === sessionID ? { sessionID } : { sessionID: top, agentID: sessionID, agent: own.agent };
  }

  /**
   * @param {string} id
   * @returns {Promise<Session>}
   */
  async #session(id) {
    const found = this.#sessions.get(id) ?? (await this.lookUp(id).catch(() => undefined));
    if (found) this.#sessions.set(id, found);
    return found ?? {};
  }

  /**
   * @param {object} event
   * @returns {Promise<Answer>}
   */
  async #ask(event) {
    const wasFailing = this.#isFailing;
    try {
      this.#isFailing = false;
      return await runHook(this.cwd, event);
    } catch (error) {
      this.#isFailing = true;
      return wasFailing ? {} : { notice: `Calls go unchecked, as \`forewarn hook opencode\` failed: ${String(error)}` };
    }
  }
}

/**
 * Only what the gate reads: the rest may hold whole files.
 * @param {Metadata | undefined} metadata
 */
function outcome(metadata) {
  return { exit: metadata?.exit, truncated: metadata?.truncated };
}

/**
 * @param {string | readonly Part[] | undefined} content
 * @param {string} text
 */
function followedBy(content, text) {
  return typeof content === "string" ? `${content}\n\n${text}` : [...(content ?? []), { type: "text", text }];
}

/**
 * opencode 1.
 * @param {{ directory: string, client: {
 *   session: { get(request: { path: { id: string } }): Promise<{ data?: Session }> },
 *   tui: { showToast(request: { body: { title: string, message: string, variant: string } }): Promise<unknown> },
 * } }} host
 */
async function server({ directory, client }) {
  const gate = new Gate(
    directory,
    async (id) => (await client.session.get({ path: { id } })).data,
    (message) => client.tui.showToast({ body: { title: "Forewarn", message, variant: "warning" } }).catch(() => false),
  );
  return {
    /** @param {{ event: { type: string, properties: { sessionID: string } } }} input */
    async event({ event }) {
      if (event.type === "session.compacted") await gate.send(event.type, event.properties);
    },

    /**
     * @param {{ sessionID: string }} input
     * @param {{ message: { id: string, agent?: string }, parts: (Part & Record<string, unknown>)[] }} output
     */
    async "chat.message"({ sessionID }, { message, parts }) {
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic);
      const prompt = typed.map((part) => part.text).join("\n");
      const { context } = await gate.send("chat.message", { sessionID, agent: message.agent }, { prompt });
      // Parts are sorted by id, and this one goes last.
      const id = `${String(parts.at(-1)?.id ?? `prt_${message.id}`)}f`;
      if (context) parts.push({ id, sessionID, messageID: message.id, type: "text", text: context, synthetic: true });
    },

    /** @param {{ sessionID: string, command: string }} input */
    async "command.execute.before"(input) {
      await gate.send("command.execute.before", input, { command: input.command });
    },

    /**
     * @param {{ sessionID: string, tool: string, callID: string }} input
     * @param {{ args: unknown }} output
     */
    async "tool.execute.before"(input, { args }) {
      await gate.check(input, { tool: input.tool, callID: input.callID, args });
    },

    /**
     * @param {{ sessionID: string, tool: string, callID: string, args: unknown }} input
     * @param {{ output?: unknown, content?: string | Part[], metadata?: Metadata, isError?: boolean }} [result]
     */
    async "tool.execute.after"(input, result = {}) {
      const { tool, callID, args } = input;
      const fields = { tool, callID, args, metadata: outcome(result.metadata), isError: result.isError };
      const { context } = await gate.send("tool.execute.after", input, fields);
      if (!context) return;
      // An MCP tool's result has `content`.
      if (typeof result.output === "string") result.output = followedBy(result.output, context);
      else result.content = followedBy(result.content, context);
    },
  };
}

/**
 * @typedef {{ sessionID: string, agent: string, tool: string, id: string, input: unknown, status?: string,
 *   result?: { content?: string | readonly Part[], metadata?: Metadata } }} ToolEvent
 * @typedef {{ sessionID: string, prompt: { text: string, skills?: { id: string }[] } }} SessionEvent
 */

/**
 * opencode 2.
 * @param {{ location: { directory: string },
 *   tool: { hook(name: string, callback: (event: ToolEvent) => Promise<void>): Promise<unknown> },
 *   session: {
 *     get(request: { sessionID: string }): Promise<Session>,
 *     hook(name: string, callback: (event: SessionEvent) => Promise<void>): Promise<unknown>,
 * } }} host
 */
async function setup({ location, session, tool }) {
  const gate = new Gate(
    location.directory,
    (sessionID) => session.get({ sessionID }),
    (message) => process.stderr.write(`forewarn: ${message}\n`),
  );
  await session.hook("compaction", async (event) => {
    await gate.send("session.compacted", event);
  });
  await session.hook("prompt", async (event) => {
    for (const { id } of event.prompt.skills ?? []) await gate.send("command.execute.before", event, { command: id });
    const { context } = await gate.send("chat.message", event, { prompt: event.prompt.text });
    if (context) event.prompt.text += `\n\n${context}`;
  });
  await tool.hook("execute.before", (event) =>
    gate.check(event, { tool: event.tool, callID: event.id, args: event.input }),
  );
  await tool.hook("execute.after", async (event) => {
    const { tool, id, input, status, result } = event;
    const fields = { tool, callID: id, args: input, status, metadata: outcome(result?.metadata) };
    const { context } = await gate.send("tool.execute.after", event, fields);
    if (context) event.result = { ...result, content: followedBy(result?.content, context) };
  });
}

export default { id: "forewarn", server, setup };
