-- The subcommands for overseeing coding agents.

local files = require("forewarn.files")
local report = require("forewarn.report")
local server = require("forewarn.server")

local MODES = {
  { name = "driver", about = "the agent writes, and stops for a check-in every 50 lines" },
  { name = "navigator", about = "you confirm each of the agent's edits" },
  { name = "tdd", about = "a failing test comes before source edits" },
  { name = "debug", about = "a reproduction comes before any fix" },
  { name = "review", about = "you go through the findings one at a time" },
}

local PAIR_WORDS = vim.split("driver navigator tdd debug review pause resume next status done decision follow-up", " ")

--- A skill that was just opened may lie outside the project. Then the last file in one is meant.
---@return integer buf
local function project_buffer()
  local current = vim.api.nvim_get_current_buf()
  if not files.path(current) or files.is_in_project(files.path(current)) then
    return current
  end
  local others = vim.tbl_filter(function(it)
    return files.path(it.bufnr) ~= nil and files.is_in_project(it.name)
  end, vim.fn.getbufinfo({ bufloaded = 1 }))
  table.sort(others, function(a, b)
    return a.lastused > b.lastused
  end)
  return others[1] and others[1].bufnr or current
end

---@param result forewarn.Report
local function show(result)
  if result.declined then
    vim.notify(result.message)
  else
    report.show(result.markdown, true)
  end
end

---@generic T
---@param prompt string
---@param items T[]
---@param label fun(item: T): string
---@param on_pick fun(item: T)
local function pick(prompt, items, label, on_pick)
  local function one_line(item)
    return (label(item):gsub("%s+", " "))
  end
  vim.ui.select(items, { prompt = prompt, format_item = one_line }, function(item)
    if item then
      on_pick(item)
    end
  end)
end

--- The server opens the skill.
---@param words string[]
local function load_skill(words)
  local buf = project_buffer()
  local function load(skill)
    server.execute("loadSkill", { name = skill.name }, function() end, buf)
  end
  if words[1] then
    return load({ name = words[1] })
  end
  server.execute("skill", { action = "list" }, function(listing)
    pick("Load which skill?", listing.data.skills, function(skill)
      return skill.name .. ": " .. vim.fn.strcharpart(skill.description, 0, 60)
    end, load)
  end, buf)
end

---@param refusal { objections: { reason: string, path: string? }[] }
---@return string
local function describe(refusal)
  local reasons = vim.tbl_map(function(it)
    return (type(it.path) == "string" and it.path .. ": " or "") .. it.reason
  end, refusal.objections)
  return table.concat(reasons, " ")
end

---@param words string[]
local function waive(words)
  local buf = project_buffer()
  local function let_pass(refusal)
    server.execute("waive", { id = refusal.id }, function(result)
      vim.notify(result.message)
    end, buf)
  end
  if words[1] and not words[1]:find("^%d+$") then
    return vim.notify(("Forewarn: `%s` is no refusal's number"):format(words[1]), vim.log.levels.ERROR)
  elseif words[1] then
    return let_pass({ id = tonumber(words[1]) })
  end
  server.execute("waive", {}, function(listing)
    if not listing.data.open[1] then
      return vim.notify("No refusal stands.")
    end
    pick("Waive which refusal?", listing.data.open, describe, let_pass)
  end, buf)
end

---@param words string[]
local function pair(words)
  local buf = project_buffer()
  if words[1] then
    return server.execute("pair", { action = words[1], text = words[2] and table.concat(words, " ", 2) }, show, buf)
  end
  pick("Pair in which mode?", MODES, function(mode)
    return mode.name .. ": " .. mode.about
  end, function(mode)
    server.execute("pair", { action = mode.name }, show, buf)
  end)
end

---@type table<string, forewarn.Subcommand>
return {
  audit = {
    most = 1,
    run = function(words)
      server.execute("audit", { session = words[1] }, show, project_buffer())
    end,
  },
  task = {
    words = { "status", "signals" },
    most = 1,
    run = function(words)
      server.execute("task", { action = words[1] or "status" }, show, project_buffer())
    end,
  },
  init = {
    words = { "claude-code", "codex", "cursor", "opencode", "--undo" },
    run = function(words)
      local clients = vim.tbl_filter(function(word)
        return word ~= "--undo"
      end, words)
      server.execute("init", { clients = clients[1] and clients, undo = #clients < #words }, show, project_buffer())
    end,
  },
  pair = {
    words = function(line)
      return line:find("pair%s+%S*$") and PAIR_WORDS or line:find("next%s+%S*$") and { "accept", "fix", "skip" } or {}
    end,
    run = pair,
  },
  ["load-skill"] = { most = 1, run = load_skill },
  waive = { most = 1, run = waive },
}
