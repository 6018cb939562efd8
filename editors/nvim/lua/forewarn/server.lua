-- Finds, starts and calls the language server.

local files = require("forewarn.files")

local M = {}

---@return string? program Nothing if `cmd` was replaced by a function.
function M.program()
  local cmd = vim.lsp.config.forewarn.cmd
  return type(cmd) == "table" and cmd[1] or nil
end

---@param complain fun(message: string, level: integer)
---@return boolean
function M.is_installed(complain)
  local program = M.program()
  if program and vim.fn.executable(program) == 0 then
    local message = "Forewarn cannot find the program `%s`. Install it or name its path: see :help forewarn-install"
    complain(message:format(program), vim.log.levels.WARN)
    return false
  end
  return true
end

---@param buf integer
---@return string
function M.root(buf)
  local cwd, file = vim.fn.getcwd(), files.path(buf)
  local marked = vim.fs.root(file or cwd, vim.lsp.config.forewarn.root_markers)
  if marked then
    return marked
  end
  return (file and not vim.fs.relpath(cwd, file)) and vim.fs.dirname(file) or cwd
end

---@param buf integer
---@return vim.lsp.Client?
function M.attached(buf)
  return vim.lsp.get_clients({ name = "forewarn", bufnr = buf })[1]
end

--- The project's server, which is not told of the buffer.
---@param buf integer
---@return vim.lsp.Client?
local function start(buf)
  local config = vim.tbl_extend("force", vim.lsp.config.forewarn, { root_dir = M.root(buf) })
  return vim.lsp.get_client_by_id(vim.lsp.start(config, { attach = false }) or -1)
end

--- Without holding up the editor.
---@param buf integer
---@param on_started fun(client: vim.lsp.Client)
function M.when_started(buf, on_started)
  local client = start(buf)
  local function look()
    if not client or client:is_stopped() then
      return
    elseif client.initialized then
      return on_started(client)
    end
    vim.defer_fn(look, 20)
  end
  look()
end

--- The buffer's server, or else the project's, so that commands work from any buffer.
---@param buf integer
---@return vim.lsp.Client?
local function connect(buf)
  local client = M.attached(buf)
  if client or not M.is_installed(vim.notify) then
    return client
  end
  client = start(buf)
  vim.wait(30000, function()
    return not client or client.initialized or client:is_stopped()
  end)
  if client and client.initialized then
    return client
  end
  vim.notify("Forewarn's server did not start: see :checkhealth forewarn", vim.log.levels.ERROR)
end

--- The current file, if it is SQL or the server reads it as a migration.
---@return string?
function M.current_migration()
  local buf = vim.api.nvim_get_current_buf()
  if files.is_sql(buf) then
    return files.path(buf)
  end
  local client = files.is_served(buf) and connect(buf)
  local answer = client and client:request_sync("forewarn/status", { uri = vim.uri_from_bufnr(buf) }, 30000)
  return answer and type(answer.result) == "table" and files.path(buf) or nil
end

---@class forewarn.Report
---@field markdown string
---@field data table
---@field message string? What was changed, in a few sentences.
---@field declined boolean? The user did not agree to the plan.

--- Runs a server command. `on_report` is not called if it fails or the user dismisses a question.
---@param command string
---@param arguments table<string, any>
---@param on_report fun(report: forewarn.Report, root: string)
---@param buf integer? Whose project is meant, if not the current buffer's.
function M.execute(command, arguments, on_report, buf)
  local client = connect(buf or vim.api.nvim_get_current_buf())
  if not client then
    return
  end
  -- An empty Lua table would be sent as a list.
  local params = { command = "forewarn." .. command, arguments = { next(arguments) and arguments or vim.empty_dict() } }
  client:request("workspace/executeCommand", params, function(err, report)
    if err then
      vim.notify("Forewarn: " .. err.message, vim.log.levels.ERROR)
    elseif not (type(report.data) == "table" and report.data.question) then
      on_report(report, client.root_dir)
    end
  end)
end

return M
