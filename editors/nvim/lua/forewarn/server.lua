-- Finds, starts and calls the language server.

local M = {}

---@param buf integer
---@return string? path Nothing for a buffer that is not a file.
function M.file(buf)
  local name = vim.api.nvim_buf_get_name(buf)
  local is_file = name ~= "" and vim.bo[buf].buftype == "" and not name:find("^%a[%w+.-]*://")
  return is_file and name or nil
end

---@param file string
---@return boolean
local function looks_like_migration(file)
  local folder = vim.fs.basename(vim.fs.dirname(file)):lower()
  return folder:find("migrat") ~= nil
    or vim.fs.basename(file):find("^%d%d%d.*[_-]") ~= nil
    or vim.fs.normalize(file):find("/versions/.*%.py$") ~= nil
end

local SQL = { sql = true, mysql = true, pgsql = true }
local CODE = { python = true, ruby = true, javascript = true, typescript = true }

--- What is served whatever the linters: SQL, our own config, and code that may be a migration.
---@param buf integer
---@return boolean
function M.serves(buf)
  local file, filetype = M.file(buf), vim.bo[buf].filetype
  if not file then
    return false
  elseif filetype == "toml" then
    return vim.fs.basename(file) == "forewarn.toml"
  end
  return SQL[filetype] == true or (CODE[filetype] == true and looks_like_migration(file))
end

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
  local cwd, file = vim.fn.getcwd(), M.file(buf)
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

---@class forewarn.Report
---@field markdown string
---@field data table
---@field message string? What was changed, in a few sentences.
---@field declined boolean? The user did not agree to the plan.

--- Runs a server command. `on_report` is not called if it fails or the user dismisses a question.
---@param command string
---@param arguments table<string, any>
---@param on_report fun(report: forewarn.Report)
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
      on_report(report)
    end
  end)
end

return M
