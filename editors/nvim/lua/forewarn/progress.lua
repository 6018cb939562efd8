-- Shows what a running command is doing, and cancels it.

local M = {}

--- The tokens whose progress is on the command line. That of a linter in the background never is.
local echoed = {}

--- Handles `$/progress`. Neovim itself shows nothing unless the status line asks for it.
---@type lsp.Handler
function M.handle(err, params, context)
  vim.lsp.handlers["$/progress"](err, params, context)
  if params.value.kind == "report" and params.value.message then
    echoed[params.token] = true
    -- A longer line would wait for Enter.
    local line = vim.fn.strcharpart("Forewarn: " .. params.value.message, 0, vim.v.echospace - 1)
    vim.api.nvim_echo({ { line } }, false, {})
  elseif params.value.kind == "end" and echoed[params.token] then
    echoed[params.token] = nil
    vim.api.nvim_echo({ { "" } }, false, {})
  end
end

--- Each command still reports what it had done.
function M.cancel()
  local is_running = false
  for _, client in ipairs(vim.lsp.get_clients({ name = "forewarn" })) do
    for token in pairs(client.progress.pending) do
      is_running = true
      client:notify("window/workDoneProgress/cancel", { token = token })
    end
  end
  if not is_running then
    vim.notify("Forewarn has no command running.")
  end
end

return M
