-- Shows reports in one scratch window, and what needs consent in another.

local M = {}

local NAME = "forewarn://report"

--- The rows that a menu of two choices takes, with the command line and a window's frame.
local MENU_ROWS = 10

---@return integer buf
local function scratch_buffer()
  local buf = vim.api.nvim_create_buf(false, true)
  vim.bo[buf].bufhidden = "wipe"
  -- A report quotes the project's text, which must not set options.
  vim.bo[buf].modeline = false
  vim.keymap.set("n", "q", "<Cmd>quit<CR>", { buffer = buf, desc = "Close the report" })
  return buf
end

---@return integer buf
local function report_buffer()
  for _, buf in ipairs(vim.api.nvim_list_bufs()) do
    if vim.api.nvim_buf_get_name(buf) == NAME then
      return buf
    end
  end
  local buf = scratch_buffer()
  vim.api.nvim_buf_set_name(buf, NAME)
  return buf
end

---@param buf integer
---@param text string
local function fill(buf, text)
  vim.bo[buf].modifiable = true
  vim.api.nvim_buf_set_lines(buf, 0, -1, false, vim.split(vim.trim(text), "\r?\n"))
  vim.bo[buf].modifiable = false
end

---@param win integer
---@param most integer
local function fit(win, most)
  vim.wo[win][0].wrap = true
  vim.wo[win][0].linebreak = true
  vim.wo[win][0].foldenable = false
  vim.api.nvim_win_set_height(win, math.min(vim.api.nvim_win_text_height(win, {}).all + 1, most))
  vim.api.nvim_win_set_cursor(win, { 1, 0 })
end

---@param text string
---@param focus boolean
---@param filetype string? Markdown, unless given.
---@return integer buf
function M.show(text, focus, filetype)
  local buf = report_buffer()
  fill(buf, text)
  local win = vim.fn.bufwinid(buf)
  if win == -1 then
    win = vim.api.nvim_open_win(buf, false, { split = "below", win = -1 })
  end
  fit(win, math.floor(vim.o.lines / 2))
  vim.bo[buf].filetype = filetype or "markdown"
  vim.wo[win][0].conceallevel = 2
  if focus then
    vim.api.nvim_set_current_win(win)
  end
  return buf
end

--- At the top, since the default menu covers the bottom of the screen.
---@param text string
---@param filetype string?
---@return integer win
function M.show_for_consent(text, filetype)
  local buf = scratch_buffer()
  fill(buf, text)
  local win = vim.api.nvim_open_win(buf, true, { split = "above", win = -1 })
  fit(win, math.max(vim.o.lines - MENU_ROWS, 3))
  vim.bo[buf].filetype = filetype or ""
  return win
end

return M
