-- The project's linters: which buffers the server is told about for their sake, and :Forewarn lint.

local files = require("forewarn.files")
local report = require("forewarn.report")
local server = require("forewarn.server")

local M = {}

-- With none of these above a file, no server is started to ask about it.
local SIGNS = {
  "^forewarn%.toml$",
  "^go%.mod$",
  "^Cargo%.toml$",
  "^package%.json$",
  "^tsconfig.*%.json$",
  "eslint",
  "prettier",
  "^pyproject%.toml$",
  "^setup%.cfg$",
  "^setup%.py$",
  "^manage%.py$",
  "^tox%.ini$",
  "^Pipfile$",
  "requirements",
  "ruff%.toml$",
  "^%.flake8$",
  "mypy%.ini$",
  "^%.pre%-commit%-config%.ya?ml$",
}

---@param file string
---@return boolean
local function may_have_linters(file)
  for dir in vim.fs.parents(file) do
    local is_top = false
    for name in vim.fs.dir(dir) do
      is_top = is_top or name == ".git"
      for _, sign in ipairs(SIGNS) do
        if name:find(sign) then
          return true
        end
      end
    end
    if is_top then
      break
    end
  end
  return false
end

---@param buf integer
---@param attach fun(root: string)
local function ask(buf, attach)
  local file = files.path(buf)
  if not (file and files.is_in_project(file) and may_have_linters(file) and server.is_installed(vim.notify_once)) then
    return
  end
  server.when_started(buf, function(client)
    client:request("forewarn/linters", { uri = vim.uri_from_fname(file) }, function(_, names)
      if names and names[1] and vim.api.nvim_buf_is_loaded(buf) then
        attach(client.root_dir)
      end
    end)
  end)
end

--- Attaches only where a linter covers the file. One may be set up later, so it asks again.
---@param buf integer
---@param attach fun(root: string)
function M.attach_if_covered(buf, attach)
  local group = vim.api.nvim_create_augroup("forewarn.lint", { clear = false })
  vim.api.nvim_clear_autocmds({ group = group, buffer = buf })
  local function once(root)
    vim.api.nvim_clear_autocmds({ group = group, buffer = buf })
    attach(root)
  end
  vim.api.nvim_create_autocmd({ "BufEnter", "BufWritePost" }, {
    group = group,
    buffer = buf,
    callback = function()
      ask(buf, once)
    end,
  })
  ask(buf, once)
end

---@param root string
---@return integer[]
local function unsaved_under(root)
  return vim.tbl_filter(function(buf)
    local file = files.path(buf)
    return vim.bo[buf].modified and file ~= nil and vim.fs.relpath(root, file) ~= nil
  end, vim.api.nvim_list_bufs())
end

--- The linters read and rewrite the saved files.
---@param scope string?
---@param fix boolean
function M.run(scope, fix)
  local buf = vim.api.nvim_get_current_buf()
  local unsaved = unsaved_under(server.root(buf))
  local function run()
    server.execute("lint", { scope = scope, fix = fix }, function(result)
      vim.cmd.checktime()
      report.show(result.markdown, true)
    end, buf)
  end
  if #unsaved == 0 then
    return run()
  end
  local choices = { "Save them first", fix and "Cancel" or "Lint what is saved" }
  local options = { prompt = "Some files have unsaved changes.", format_item = tostring }
  vim.ui.select(choices, options, function(choice)
    if choice == choices[1] then
      for _, each in ipairs(unsaved) do
        vim.api.nvim_buf_call(each, function()
          vim.cmd("silent update")
        end)
      end
      run()
    elseif choice and not fix then
      run()
    end
  end)
end

return M
