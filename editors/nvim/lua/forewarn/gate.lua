-- The gate: which buffers the server is told about for its sake, and word of an agent's refusal.

local files = require("forewarn.files")
local server = require("forewarn.server")

local M = {}

--- What Neovim would otherwise hand to us in place of the filetype's own `K`, tags and completion.
local WITHHELD = {
  ["textDocument/completion"] = true,
  ["textDocument/definition"] = true,
  ["textDocument/hover"] = true,
  ["textDocument/inlayHint"] = true,
  ["textDocument/references"] = true,
}

--- The store, and a novahiz catalog.
local SIGNS = { ".forewarn/store.db", ".novahiz", "catalog/rules.json" }

---@param file string
---@return boolean
local function mentions_gate(file)
  local lines = vim.fn.filereadable(file) == 1 and vim.fn.readfile(file) or {}
  return vim.iter(lines):any(function(line)
    return line:find("^%s*%[*%s*[\"']?gate[\"'%s]*[%].=]") ~= nil
  end)
end

--- If not, no server is started to ask.
---@param path string A file, or a name in the folder that is meant.
---@return boolean
local function may_have_gate(path)
  for dir in vim.fs.parents(path) do
    local function has(name)
      return vim.uv.fs_stat(dir .. "/" .. name) ~= nil
    end
    if vim.iter(SIGNS):any(has) or mentions_gate(dir .. "/forewarn.toml") then
      return true
    elseif has(".git") then
      break
    end
  end
  return vim.iter({ vim.env.NOVAHIZ_HOME or "~/.config/novahiz", "~/.config/skillenforce" }):any(function(home)
    return vim.uv.fs_stat(vim.fs.normalize(home) .. "/catalog/rules.json") ~= nil
  end)
end

---@param client vim.lsp.Client
---@param buf integer
local function attach_for_gate(client, buf)
  vim.b[buf].forewarn_gate_only = true
  if not client.forewarn_withholds then
    client.forewarn_withholds = true
    local supports = client.supports_method
    function client.supports_method(self, method, of)
      -- As it sets a buffer's defaults, Neovim does not say which buffer it means.
      local meant = type(of) == "number" and of or 0
      local is_withheld = WITHHELD[method] and vim.api.nvim_buf_is_valid(meant) and vim.b[meant].forewarn_gate_only
      return not is_withheld and supports(self, method, of)
    end
  end
  vim.api.nvim_buf_call(buf, function()
    vim.lsp.buf_attach_client(buf, client.id)
  end)
end

---@param client vim.lsp.Client
---@param buf integer
local function ask(client, buf)
  client:request("forewarn/gated", { uri = vim.uri_from_bufnr(buf) }, function(_, is_gated)
    if is_gated == true and vim.api.nvim_buf_is_loaded(buf) and not server.attached(buf) then
      attach_for_gate(client, buf)
    end
  end)
end

---@param buf integer
---@return boolean
local function is_candidate(buf)
  local file = vim.api.nvim_buf_is_loaded(buf) and files.path(buf)
  return file and not server.attached(buf) and not files.is_served(buf) and files.is_in_project(file) or false
end

--- Starts the server in a project with a gate, as a refusal may come while no file is open.
---@param buf integer
function M.watch(buf)
  local is_enabled = not vim.lsp.is_enabled or vim.lsp.is_enabled("forewarn")
  if not (is_enabled and vim.api.nvim_buf_is_loaded(buf)) or server.attached(buf) then
    return
  end
  local path = files.path(buf) or vim.fs.joinpath(vim.fn.getcwd(), "-")
  if files.is_in_project(path) and may_have_gate(path) and server.is_installed(vim.notify_once) then
    server.when_started(buf, function(client)
      if is_candidate(buf) then
        ask(client, buf)
      end
    end)
  end
end

--- Handles `forewarn/gateChanged`.
---@type lsp.Handler
function M.on_change(_, _, context)
  local client = vim.lsp.get_client_by_id(context.client_id)
  for _, buf in ipairs(vim.api.nvim_list_bufs()) do
    if client and is_candidate(buf) and server.root(buf) == client.root_dir then
      ask(client, buf)
    end
  end
end

--- Handles `forewarn/refused`. A menu, or a message of two lines, would take the keys being typed.
---@type lsp.Handler
function M.on_refusal(_, notice)
  local line, room = "[:Forewarn waive] " .. notice.message:gsub("%c", " "), vim.v.echospace
  if vim.fn.strdisplaywidth(line) > room then
    line = vim.fn.matchstr(line, ("^.*\\%%<%dv"):format(room)) .. "…"
  end
  vim.notify(line, vim.log.levels.WARN)
end

return M
