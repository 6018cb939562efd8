-- Which buffers the server is told about, whatever the linters.

local M = {}

local SQL = { "sql", "mysql", "pgsql" }

local SOURCES = vim.split("js cjs mjs jsx ts cts mts tsx py pyi go rs rb rake java prisma", " ")

local MANIFESTS = {
  "/package%.json$",
  "/pyproject%.toml$",
  "/go%.mod$",
  "/Cargo%.toml$",
  "/Gemfile$",
  "%.gemspec$",
  "/pom%.xml$",
  "/build%.gradle$",
  "/build%.gradle%.kts$",
  "%.versions%.toml$",
  "requirements[^/]*%.txt$",
  "/requirements/[^/]*%.txt$",
}

local DEPENDENCIES = {
  "/node_modules/",
  "/bower_components/",
  "/site-packages/",
  "/dist-packages/",
  "/.venv/",
  "/vendor/",
  -- Toolchains and their caches may lie in a git repository, which is no project of the user's.
  "/.asdf/",
  "/.cargo/",
  "/.nvm/",
  "/.pyenv/",
  "/.rbenv/",
  "/.rustup/",
  "/Cellar/",
  "/go/pkg/mod/",
}

---@param buf integer
---@return string? path Nothing for a buffer that is not a file.
function M.path(buf)
  local name = vim.api.nvim_buf_get_name(buf)
  local is_file = name ~= "" and vim.bo[buf].buftype == "" and not name:find("^%a[%w+.-]*://")
  return is_file and name or nil
end

--- Under the working folder or a root marker, and no dependency.
---@param file string
---@return boolean
function M.is_in_project(file)
  local cwd = vim.fn.getcwd()
  local rest = cwd ~= vim.uv.os_homedir() and vim.fs.relpath(cwd, file)
  -- A Django app may be named `vendor`.
  local path = ("/" .. vim.fs.normalize(rest or file)):gsub("/vendor/migrations/", "/")
  local is_dependency = vim.iter(DEPENDENCIES):any(function(folder)
    return path:find(folder, 1, true) ~= nil
  end)
  return not is_dependency and (rest or vim.fs.root(file, vim.lsp.config.forewarn.root_markers)) ~= nil
end

---@param buf integer
---@return boolean
function M.is_sql(buf)
  return vim.list_contains(SQL, vim.bo[buf].filetype)
end

--- SQL, our own config, or what the server has read as a migration. Elsewhere it is a guest.
---@param buf integer
---@return boolean
function M.is_own(buf)
  return M.is_sql(buf) or vim.b[buf].forewarn_status ~= nil or vim.fs.basename(M.path(buf)) == "forewarn.toml"
end

---@param file string
---@return boolean
local function is_indexed(file)
  return vim.list_contains(SOURCES, file:match("%.(%w+)$") or "")
    or vim.iter(MANIFESTS):any(function(pattern)
      return file:find(pattern) ~= nil
    end)
end

---@param buf integer
---@return boolean
function M.is_served(buf)
  local file = M.path(buf)
  return file ~= nil and (M.is_own(buf) or is_indexed(vim.fs.normalize(file)) and M.is_in_project(file))
end

return M
