-- The gate, with real hook processes, in the project that fixtures/gated.sh writes.

local user = dofile(vim.fs.dirname(arg[0]) .. "/user.lua")
local step = user.step

vim.lsp.config("forewarn", { cmd = { vim.env.FOREWARN, "lsp" } })

local ROOT = vim.fn.getcwd()
local GUIDE = { file_path = ROOT .. "/docs/guide.md", content = "# Guide\n" }
local RESET = { command = "npx prisma migrate reset --force" }

--- What the hook answers before a tool call.
local function hook(client, session, tool, input)
  local call =
    { session_id = session, cwd = ROOT, hook_event_name = "PreToolUse", tool_name = tool, tool_input = input }
  return vim.system({ vim.env.FOREWARN, "hook", client }, { stdin = vim.json.encode(call) }):wait().stdout
end

local function expect(answer, part)
  assert(answer:find(part, 1, true), answer)
end

local function expect_pass(answer)
  assert(not answer:find('"deny"', 1, true), answer)
end

local function wait_for_rules(buf, wanted)
  return user.wait_for("the diagnostics " .. wanted, function()
    local found = vim.diagnostic.get(buf)
    local codes = vim.tbl_map(function(it)
      return it.code
    end, found)
    return table.concat(codes, " ") == wanted and found
  end)
end

local function read_report(wanted)
  local win = user.wait_for_window(wanted)
  local text = user.text(vim.api.nvim_win_get_buf(win))
  vim.api.nvim_win_close(win, true)
  return text
end

local guide

step("the gate's diagnostic in Markdown, which keeps its own keys", function()
  vim.cmd.edit("docs/guide.md")
  guide = vim.api.nvim_get_current_buf()
  local omnifunc = vim.bo.omnifunc
  local found = wait_for_rules(guide, "missing-skill")[1]
  assert(found.severity == vim.diagnostic.severity.WARN and found.lnum == 0, vim.inspect(found))
  assert(found.message:find("house-style", 1, true) and found.message:find("`docs`", 1, true), found.message)
  assert(vim.fn.maparg("K", "n") == "" and vim.bo.tagfunc == "" and vim.bo.omnifunc == omnifunc, "a key was taken")
  assert(#vim.lsp.get_clients({ bufnr = guide, method = "textDocument/hover" }) == 0, "it offers to hover")
  assert(not vim.uv.fs_stat(".forewarn"), "the server made a store")
end)

step("an agent's refusal appears, and is waived", function()
  expect(hook("claude-code", "one", "Write", GUIDE), '"deny"')
  wait_for_rules(guide, "missing-skill agent-refused")
  user.will_pick("Waive")
  vim.lsp.buf.code_action()
  wait_for_rules(guide, "missing-skill")
  expect_pass(hook("claude-code", "one", "Write", GUIDE))
end)

step("Load required skill opens it, and hands it to the agent", function()
  user.will_pick("Load required skill")
  vim.lsp.buf.code_action()
  user.wait_for_window("Prefer short sentences.")
  wait_for_rules(guide, "")
  expect(hook("claude-code", "one", "Bash", { command = "ls" }), "Prefer short sentences.")
end)

step("a refused command is a message, and Waive lists it", function()
  expect(hook("codex", "one", "Bash", RESET), '"deny"')
  user.wait_for_message("[:Forewarn waive] An agent was refused")
  user.will_pick("reset")
  vim.cmd("Forewarn waive")
  user.wait_for_message("Waived")
  expect_pass(hook("codex", "one", "Bash", RESET))
end)

step("the audit lists the waivers", function()
  vim.cmd("Forewarn audit")
  assert(read_report("Audit"):lower():find("waive"), "no waiver is listed")
end)

step("a file is left alone until a rule names it", function()
  vim.cmd.edit("notes.txt")
  local client = vim.lsp.get_clients({ name = "forewarn" })[1]
  local is_gated = client:request_sync("forewarn/gated", { uri = vim.uri_from_bufnr(0) }, 90000).result
  assert(not is_gated and #vim.lsp.get_clients({ bufnr = 0 }) == 0, "it was attached")
  local rule = { "[[gate.rules]]", 'id = "notes"', 'paths = ["*.txt"]', 'require = ["safe-migrations"]' }
  vim.fn.writefile(rule, "forewarn.toml", "a")
  local notes = vim.api.nvim_get_current_buf()
  wait_for_rules(notes, "missing-skill")
  user.will_pick("safe-migrations")
  vim.cmd("Forewarn load-skill")
  wait_for_rules(notes, "")
  user.wait_for_window("name: safe-migrations")
end)

step("the task's status and pairing, from that skill's copy outside the project", function()
  vim.system({ vim.env.FOREWARN, "task", "new", "Tidy the guide" }):wait()
  vim.cmd("Forewarn task")
  read_report("Tidy the guide")
  user.will_pick("navigator")
  vim.cmd("Forewarn pair")
  read_report("navigator")
  expect(hook("claude-code", "one", "Write", GUIDE), '"ask"')
  vim.cmd("Forewarn pair done")
  read_report("navigator")
end)

step("setting up agents shows the change, and asks", function()
  vim.cmd("Forewarn init claude-code")
  user.wait_for_window(".claude/settings.json")
  assert(not vim.uv.fs_stat(".claude/settings.json"), "it was written unasked")
  user.will_pick("Write")
  vim.api.nvim_feedkeys(vim.keycode("<CR>"), "x", false)
  user.wait_for("the settings", function()
    return vim.uv.fs_stat(".claude/settings.json")
  end)
end)

step("a project with no gate starts no server", function()
  local other = vim.fn.tempname()
  vim.fn.mkdir(other .. "/.git", "p")
  vim.cmd.edit(other .. "/README.md")
  local is_settled = false
  vim.schedule(function()
    is_settled = true
  end)
  user.wait_for("the plugin's turn", function()
    return is_settled
  end)
  assert(#vim.lsp.get_clients({ name = "forewarn", _uninitialized = true }) == 1, "a second server was started")
end)
