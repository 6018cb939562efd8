-- The :Forewarn command.

local agents = require("forewarn.agents")
local files = require("forewarn.files")
local lint = require("forewarn.lint")
local progress = require("forewarn.progress")
local report = require("forewarn.report")
local server = require("forewarn.server")
local status = require("forewarn.status")
local surveys = require("forewarn.surveys")
local workflow = require("forewarn.workflow")

local M = {}

---@param command string
---@param arguments table<string, any>
local function show(command, arguments)
  server.execute(command, arguments, function(result)
    report.show(result.markdown, true)
  end)
end

--- Splits words into absolute paths and the `--all` flag.
---@param words string[]
---@return string[] paths, boolean? all
local function paths_and_all(words)
  local paths, all = {}, nil
  for _, word in ipairs(words) do
    if word == "--all" then
      all = true
    else
      table.insert(paths, vim.fn.fnamemodify(word == "%" and vim.fn.expand("%") or word, ":p"))
    end
  end
  return paths, all
end

--- Asks for a description unless there is one. The server opens the new file.
---@param arguments { description: string?, near: string? }
function M.new_migration(arguments)
  local function create(description)
    if description and vim.trim(description) ~= "" then
      server.execute("newMigration", vim.tbl_extend("force", arguments, { description = description }), function(result)
        report.show(result.markdown, false)
      end)
    end
  end
  if arguments.description then
    create(arguments.description)
  else
    vim.ui.input({ prompt = "What does the new migration change? " }, create)
  end
end

---@param words string[]
local function show_schema(words)
  local form, rest = "markdown", {}
  for _, word in ipairs(words) do
    if word == "--sql" or word == "--mermaid" then
      form = word:sub(3)
    else
      table.insert(rest, word)
    end
  end
  local buf, path = vim.api.nvim_get_current_buf(), paths_and_all(rest)[1]
  status.request(buf, function(current)
    server.execute("schema", { path = path or (current and current.dir) }, function(result)
      report.show(result[form], true, form)
      -- Markdown has them in its text.
      if form ~= "markdown" and result.data.notes[1] then
        vim.notify(table.concat(result.data.notes, "\n"), vim.log.levels.WARN)
      end
    end, buf)
  end)
end

---@class forewarn.Subcommand
---@field run fun(words: string[])
---@field most integer? How many words it takes, if that is limited.
---@field flags string[]? Set for those that take paths.
---@field words (string[]|fun(line: string): string[])? What may follow one that takes none.

---@type table<string, forewarn.Subcommand>
local subcommands = {
  check = {
    flags = { "--all" },
    run = function(words)
      local paths, all = paths_and_all(words)
      show("check", { paths = paths[1] and paths, all = all })
    end,
  },
  explain = {
    flags = { "--all" },
    most = 1,
    run = function(words)
      local paths, all = paths_and_all(words)
      show("explain", { path = paths[1] or (not all and server.current_migration() or nil), all = all })
    end,
  },
  schema = {
    flags = { "--sql", "--mermaid" },
    most = 2,
    run = show_schema,
  },
  migrate = {
    words = { "status", "up", "down" },
    most = 2,
    run = function(words)
      workflow.migrate(words[1] or "up", words[2])
    end,
  },
  lint = {
    words = { "backend", "frontend", "all", "--fix" },
    most = 2,
    run = function(words)
      local scope = vim.iter(words):find(function(word)
        return word ~= "--fix"
      end)
      if scope and vim.startswith(scope, "-") then
        return vim.notify("Forewarn: the only option of lint is --fix", vim.log.levels.ERROR)
      end
      lint.run(scope, vim.list_contains(words, "--fix"))
    end,
  },
  doctor = {
    most = 0,
    run = function()
      show("doctor", {})
    end,
  },
  cancel = { most = 0, run = progress.cancel },
  ["generate-down"] = {
    flags = {},
    most = 1,
    run = function(words)
      workflow.generate_down(paths_and_all(words)[1] or server.current_migration())
    end,
  },
  propose = {
    flags = {},
    most = 1,
    run = function(words)
      workflow.propose(paths_and_all(words)[1] or files.path(vim.api.nvim_get_current_buf()))
    end,
  },
  rules = {
    most = 1,
    run = function(words)
      show("rules", { id = words[1] })
    end,
  },
  ["new-migration"] = {
    run = function(words)
      M.new_migration({ description = words[1] and table.concat(words, " "), near = server.current_migration() })
    end,
  },
}

subcommands = vim.tbl_extend("error", subcommands, agents, surveys)

local names = vim.tbl_keys(subcommands)
table.sort(names)

---@param words string[]
function M.run(words)
  local name, rest = words[1] or "check", vim.list_slice(words, 2)
  local subcommand = subcommands[name]
  if not subcommand then
    local message = "Forewarn has no command `%s`: use %s"
    vim.notify(message:format(name, table.concat(names, ", ")), vim.log.levels.ERROR)
  elseif #rest > (subcommand.most or math.huge) then
    vim.notify(("Too many arguments for `%s`: see :help :Forewarn"):format(name), vim.log.levels.ERROR)
  else
    subcommand.run(rest)
  end
end

---@param lead string The word being completed.
---@param line string The command line up to the cursor.
---@return string[]
function M.complete(lead, line)
  local function matching(words)
    return vim.tbl_filter(function(word)
      return vim.startswith(word, lead)
    end, words)
  end
  local name = line:match("Fo%a*%s+(%S+)%s")
  if not name then
    return matching(names)
  end
  local subcommand = subcommands[name] or {}
  if not subcommand.flags then
    local words = subcommand.words or {}
    return matching(type(words) == "function" and words(line) or words)
  end
  local paths = vim.tbl_map(function(file)
    return vim.fn.escape(file, " ")
  end, vim.fn.getcompletion(lead, "file"))
  return vim.list_extend(matching(subcommand.flags), paths)
end

return M
