-- The subcommands that report on a whole project, and those for their runs and cache.

local links = require("forewarn.links")
local report = require("forewarn.report")
local server = require("forewarn.server")

local DEPTHS = { "quick", "standard", "deep" }

---@param command string
---@param options string[]
---@param words string[]
---@return table<string, string>? arguments, string? mistake
local function parse(command, options, words)
  local arguments, rest, each = {}, {}, vim.iter(words)
  for word in each do
    local name, value = word:match("^%-%-([^=]*)=?(.*)$")
    if not name then
      table.insert(rest, word)
    elseif not vim.list_contains(options, "--" .. name) then
      return nil, ("%s takes only %s"):format(command, table.concat(options, " and "))
    else
      arguments[name] = value ~= "" and value or each:next()
      if not arguments[name] then
        return nil, ("--%s needs a value"):format(name)
      end
    end
  end
  if arguments.depth and not vim.list_contains(DEPTHS, arguments.depth) then
    return nil, "--depth is one of " .. table.concat(DEPTHS, ", ")
  end
  -- A shell needs the quotes, so they get typed here too.
  arguments.requirement = rest[1] and (table.concat(rest, " "):gsub("^([\"'])(.*)%1$", "%2"))
  return arguments
end

---@param command string
---@param arguments table<string, string>
---@param buf integer?
local function show(command, arguments, buf)
  server.execute(command, arguments, function(result, root)
    local markdown, found = links.of_report(result.markdown, root)
    links.follow_in(report.show(markdown, true), found)
  end, buf)
end

---@param command string
---@param arguments table<string, string>
local function show_whole(command, arguments)
  if arguments.requirement then
    return vim.notify(("Forewarn: %s takes only --depth"):format(command), vim.log.levels.ERROR)
  end
  show(command, arguments)
end

---@param command string
---@param arguments table<string, string>
local function ask_and_show(command, arguments)
  if arguments.requirement then
    return show(command, arguments)
  end
  local buf = vim.api.nvim_get_current_buf()
  vim.ui.input({ prompt = "What is to change? " }, function(requirement)
    if requirement then
      show(command, vim.tbl_extend("force", arguments, { requirement = requirement }), buf)
    end
  end)
end

---@param command string
---@param options string[]
---@param run fun(command: string, arguments: table<string, string>)
---@return table subcommand
local function survey(command, options, run)
  return {
    words = function(line)
      return line:find("%-%-depth%s+%S*$") and DEPTHS or line:find("%-%-since%s+%S*$") and {} or options
    end,
    run = function(words)
      local arguments, mistake = parse(command, options, words)
      if not arguments then
        return vim.notify("Forewarn: " .. mistake, vim.log.levels.ERROR)
      end
      run(command, arguments)
    end,
  }
end

---@param words string[]
local function resume(words)
  if words[1] then
    return show("resume", { id = words[1] })
  end
  local buf = vim.api.nvim_get_current_buf()
  server.execute("resume", {}, function(result)
    local runs = vim.tbl_filter(function(run)
      return type(run.problem) ~= "string"
    end, result.data.runs)
    if not runs[1] then
      return vim.notify("Forewarn has no run to resume.")
    end
    local function label(run)
      return run.finished and run.id or run.id .. " (interrupted)"
    end
    vim.ui.select(runs, { prompt = "Resume which run?", format_item = label }, function(run)
      if run then
        show("resume", { id = run.id }, buf)
      end
    end)
  end)
end

---@param words string[]
local function cache(words)
  if words[1] ~= "clear" then
    return vim.notify("Forewarn: use `:Forewarn cache clear`", vim.log.levels.ERROR)
  end
  server.execute("cache", { action = "clear" }, function(result)
    vim.notify(result.message)
  end)
end

return {
  review = survey("review", { "--since", "--depth" }, show),
  discover = survey("discover", { "--depth" }, show_whole),
  optimize = survey("optimize", { "--depth" }, show_whole),
  plan = survey("plan", { "--depth" }, ask_and_show),
  resume = { most = 1, run = resume },
  cache = { words = { "clear" }, most = 1, run = cache },
}
