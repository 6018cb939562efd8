-- The commands that change files or a database, each after the user has seen what it will do.

local consent = require("forewarn.consent")
local files = require("forewarn.files")
local report = require("forewarn.report")
local server = require("forewarn.server")
local status = require("forewarn.status")

local M = {}

---@param message string
local function complain(message)
  vim.notify("Forewarn: " .. message, vim.log.levels.ERROR)
end

---@param path string
local function save(path)
  if path == files.path(vim.api.nvim_get_current_buf()) then
    vim.cmd("silent update")
  end
end

---@param question string
---@param markdown string
---@param write fun()
local function if_accepted(question, markdown, write)
  local actions = { { title = "No" }, { title = "Write" } }
  consent.ask({ question = question, text = markdown, filetype = "markdown", actions = actions }, function(picked)
    if picked and picked.title == "Write" then
      write()
    end
  end)
end

---@param action string
---@param count string? How many to undo. Asked for, if `down` has none.
function M.migrate(action, count)
  local buf = vim.api.nvim_get_current_buf()
  local function run(typed)
    if typed and not vim.trim(typed):find("^[1-9]%d?%d?%d?%d?%d?$") then
      return complain(("`%s` is no number of migrations: give 1 or more"):format(typed))
    end
    status.request(buf, function(current)
      local arguments = { action = action, count = typed and tonumber(typed), dir = current and current.dir }
      server.execute("migrate", arguments, function(result)
        if result.declined then
          vim.notify(result.message)
        else
          report.show(result.markdown, true)
        end
      end, buf)
    end)
  end
  if action ~= "down" or count then
    return run(count)
  end
  vim.ui.input({ prompt = "How many migrations to undo? ", default = "1" }, function(typed)
    if typed and typed ~= "" then
      run(typed)
    end
  end)
end

--- An empty down is filled at once. Replacing one, or adding a migration, is shown first.
---@param path string?
function M.generate_down(path)
  if not path then
    return complain("open a migration first, or name one")
  end
  local buf = vim.api.nvim_get_current_buf()
  save(path)
  server.execute("generateDown", { path = path }, function(preview)
    local down = preview.data
    local function write()
      server.execute("generateDown", { path = path, write = true, replace = down.replaces }, function(result)
        vim.cmd.checktime()
        report.show(result.markdown, false)
      end, buf)
    end
    if #down.created + #down.updated == 0 then
      report.show(preview.markdown, true)
    elseif down.replaces then
      if_accepted("Replace the down that is there?", preview.markdown, write)
    elseif down.placement ~= "down" then
      if_accepted("Write the reversing migration?", preview.markdown, write)
    else
      write()
    end
  end)
end

---@param path string?
function M.propose(path)
  if not (path and path:find("%.json$")) then
    return complain("open a JSON file of operations first, or name one")
  end
  local buf = vim.api.nvim_get_current_buf()
  -- The server may not be told of edits to JSON.
  save(path)
  local function write(proposal)
    local arguments = { path = path, dir = proposal.dir, tool = proposal.tool, confirm = proposal.token }
    server.execute("propose", arguments, function(result)
      if result.declined then
        complain("the operations or the migrations have changed, so nothing was written: propose again")
      else
        report.show(result.markdown, false)
      end
    end, buf)
  end
  server.execute("propose", { path = path, dryRun = true }, function(result)
    if result.data.status ~= "proposed" then
      return report.show(result.markdown, true)
    end
    if_accepted("Write the proposed migration?", result.markdown, function()
      write(result.data)
    end)
  end)
end

return M
