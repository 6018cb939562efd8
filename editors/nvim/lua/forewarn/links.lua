-- Links to places in hovers and reports. Neovim gives even a concealed address its room on the
-- screen, so the addresses are taken out of the text and kept here.

local M = {}

---@class forewarn.Link
---@field text string As it stands in the Markdown.
---@field file string
---@field line integer

---@param text string
---@param file string
---@param fragment string
---@return forewarn.Link
local function link(text, file, fragment)
  return { text = text, file = file, line = tonumber(fragment:match("%d+")) or 1 }
end

---@param markdown string
---@return string markdown, forewarn.Link[] links
function M.of_hover(markdown)
  local links = {}
  -- Without its escapes, a name's brackets would end the match early.
  local function hide(letter)
    return ("\1%02x"):format(letter:byte())
  end
  local function restore(text, prefix)
    return (text:gsub("\1(%x%x)", function(code)
      return prefix .. string.char(tonumber(code, 16))
    end))
  end
  local bare = markdown:gsub("\\(%p)", hide):gsub("%[([^%[%]\n]*)%]%(<(file:[^>#]*)(#L%d+)>%)", function(name, uri, at)
    name = restore(name, "")
    local text = name:find("`") and "`` " .. name .. " ``" or "`" .. name .. "`"
    table.insert(links, link(text, vim.uri_to_fname(uri), at))
    return text
  end)
  return restore(bare, "\\"), links
end

---@param markdown string
---@param folder string Where its relative links start.
---@return string markdown, forewarn.Link[] links
function M.of_report(markdown, folder)
  local links = {}
  local bare = markdown:gsub("%[(`[^`\n]*`)%]%(([^%s()#]+)(#?L?%d*)%)", function(text, path, at)
    local file = vim.fn.simplify(vim.fs.joinpath(folder, vim.uri_decode(path)))
    table.insert(links, link(text, file, at))
    return text
  end)
  return bare, links
end

--- The one under the cursor, or else the next on its line, or else the last before it.
---@param links forewarn.Link[]
---@return forewarn.Link?
local function at_cursor(links)
  local row, column = unpack(vim.api.nvim_win_get_cursor(0))
  local line, found = vim.api.nvim_buf_get_lines(0, row - 1, row, true)[1], nil
  local nearest = math.huge
  for _, each in ipairs(links) do
    local first, last = line:find(each.text, 1, true)
    while first do
      local distance = last > column and math.max(first - column - 1, 0) or #line + column - last
      if distance < nearest then
        found, nearest = each, distance
      end
      first, last = line:find(each.text, last + 1, true)
    end
  end
  return found
end

--- In the window that the user came from. A hover closes, and a report stays.
---@param place forewarn.Link
local function open(place)
  local from = vim.api.nvim_get_current_win()
  vim.cmd.wincmd("p")
  if vim.api.nvim_get_current_win() == from then
    vim.cmd("aboveleft split")
  end
  if vim.api.nvim_win_is_valid(from) and vim.api.nvim_win_get_config(from).relative ~= "" then
    vim.api.nvim_win_close(from, true)
  end
  vim.lsp.util.show_document({ uri = vim.uri_from_fname(place.file) }, "utf-8")
  vim.api.nvim_win_set_cursor(0, { math.min(place.line, vim.api.nvim_buf_line_count(0)), 0 })
  vim.cmd("normal! ^zv")
end

---@param buf integer
---@param links forewarn.Link[]
function M.follow_in(buf, links)
  for _, key in ipairs({ "<CR>", "gf" }) do
    vim.keymap.set("n", key, function()
      local place = at_cursor(links)
      if not place then
        vim.cmd("normal! " .. vim.keycode(key))
      elseif vim.uv.fs_stat(place.file) or vim.fn.bufloaded(place.file) == 1 then
        open(place)
      else
        vim.notify(("Forewarn: %s no longer exists."):format(place.file), vim.log.levels.WARN)
      end
    end, { buffer = buf, desc = "Open the place under the cursor" })
  end
end

--- For the hover window that Neovim is about to open over `source`.
---@param source integer
---@param links forewarn.Link[]
function M.follow_in_hover(source, links)
  local group = vim.api.nvim_create_augroup("forewarn.links", {})
  vim.api.nvim_create_autocmd("WinEnter", {
    group = group,
    callback = function(event)
      if links[1] and vim.w["textDocument/hover"] == source then
        M.follow_in(event.buf, links)
      end
    end,
  })
end

return M
