-- :Forewarn review

local links = require("forewarn.links")
local report = require("forewarn.report")
local server = require("forewarn.server")

local M = {}

local DEPTHS = { "quick", "standard", "deep" }

---@param words string[]
---@return table<string, string>? arguments, string? mistake
local function parse(words)
  local arguments, rest, each = {}, {}, vim.iter(words)
  for word in each do
    local name, value = word:match("^%-%-([^=]*)=?(.*)$")
    if not name then
      table.insert(rest, word)
    elseif name ~= "since" and name ~= "depth" then
      return nil, "the options of review are --since and --depth"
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

---@param words string[]
function M.run(words)
  local arguments, mistake = parse(words)
  if not arguments then
    return vim.notify("Forewarn: " .. mistake, vim.log.levels.ERROR)
  end
  server.execute("review", arguments, function(result, root)
    local markdown, found = links.of_report(result.markdown, root)
    links.follow_in(report.show(markdown, true), found)
  end)
end

---@param line string The command line up to the cursor.
---@return string[]
function M.words(line)
  return line:find("%-%-depth%s+%S*$") and DEPTHS or line:find("%-%-since%s+%S*$") and {} or { "--since", "--depth" }
end

return M
