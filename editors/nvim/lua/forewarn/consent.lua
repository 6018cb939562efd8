-- Asks for consent beside a window that shows all there is to read. The default is no.

local report = require("forewarn.report")

local M = {}

--- A menu may freeze the screen, so a text that needs scrolling is read first.
---@param win integer
---@param on_read fun(goes_on: boolean)
local function when_read(win, on_read)
  local room = vim.api.nvim_win_get_height(win)
  if vim.api.nvim_win_text_height(win, {}).all <= room then
    return on_read(true)
  end
  vim.wo[win][0].winbar = "Read this. Then Enter to decide, or q to decline."
  local closed = vim.api.nvim_create_autocmd("WinClosed", {
    pattern = tostring(win),
    once = true,
    callback = function()
      on_read(false)
    end,
  })
  local buf = vim.api.nvim_win_get_buf(win)
  vim.keymap.set("n", "<CR>", function()
    vim.api.nvim_del_autocmd(closed)
    vim.keymap.del("n", "<CR>", { buffer = buf })
    on_read(true)
  end, { buffer = buf, desc = "Decide on the plan" })
end

--- The first action is No.
---@param request { question: string, text: string, filetype: string?, actions: lsp.MessageActionItem[] }
---@param on_answer fun(action: lsp.MessageActionItem?)
function M.ask(request, on_answer)
  local win = report.show_for_consent(request.text, request.filetype)
  when_read(win, function(goes_on)
    if not goes_on then
      return on_answer(nil)
    end
    vim.cmd.redraw()
    local function title(action)
      return action.title
    end
    vim.ui.select(request.actions, { prompt = request.question, format_item = title }, function(action)
      pcall(vim.api.nvim_win_close, win, true)
      on_answer(action)
    end)
  end)
end

--- Handles `window/showMessageRequest`, which Neovim calls in a coroutine.
---@type lsp.Handler
function M.handle(err, params, context)
  if params.type ~= vim.lsp.protocol.MessageType.Warning then
    return vim.lsp.handlers["window/showMessageRequest"](err, params, context)
  end
  local waiting = coroutine.running()
  vim.schedule(function()
    local question, text = params.message:match("^([^\n]*)\n*(.*)$")
    M.ask({ question = question, text = text, actions = params.actions }, function(action)
      coroutine.resume(waiting, action or vim.NIL)
    end)
  end)
  return coroutine.yield()
end

return M
