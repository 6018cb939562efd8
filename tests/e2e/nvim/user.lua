-- Loads the plugin, and gives what a user does with it. Every action waits for its visible result.

-- Only a failing test waits this long.
local PATIENCE_MS = 90000

local messages = {}
vim.notify = function(message)
  table.insert(messages, message)
end

local function wait_for(what, probe)
  local found
  vim.wait(PATIENCE_MS, function()
    found = probe()
    return found and true or false
  end, 20)
  return found or error("gave up waiting for " .. what, 2)
end

local function step(name, run)
  local ok, failure = pcall(run)
  io.write(ok and "ok: " or "FAILED: ", name, "\n")
  if not ok then
    io.write(tostring(failure), "\n", vim.inspect({ messages, vim.diagnostic.get() }), "\n")
    os.exit(1)
  end
end

local function text(buf)
  return table.concat(vim.api.nvim_buf_get_lines(buf, 0, -1, false), "\n")
end

local function wait_for_window(wanted)
  return wait_for("a window that shows " .. wanted, function()
    return vim.iter(vim.api.nvim_list_wins()):find(function(win)
      return text(vim.api.nvim_win_get_buf(win)):find(wanted, 1, true)
    end)
  end)
end

local function wait_for_message(wanted)
  wait_for("the message " .. wanted, function()
    return table.concat(messages, "\n"):find(wanted, 1, true)
  end)
end

--- The diagnostic that underlines `word`.
local function marked(word)
  return vim.iter(vim.diagnostic.get(0)):find(function(it)
    local lines = vim.api.nvim_buf_get_text(0, it.lnum, it.col, it.end_lnum, it.end_col, {})
    return table.concat(lines):find(word, 1, true)
  end)
end

local function wait_for_mark(word)
  return wait_for("a diagnostic on " .. word, function()
    return marked(word)
  end)
end

--- The labels of the current buffer's inlay hints.
local function hints()
  local labels = vim.tbl_map(function(it)
    return it.inlay_hint.label
  end, vim.lsp.inlay_hint.get({ bufnr = 0 }))
  return table.concat(labels, "\n")
end

local function move_to(word)
  vim.cmd("normal! gg0")
  assert(vim.fn.search("\\V\\C" .. word, "c") > 0, word)
end

--- Makes the next menu pick the first entry that holds `wanted`.
local function will_pick(wanted)
  vim.ui.select = function(items, options, on_choice)
    on_choice(vim.iter(items):find(function(item)
      return options.format_item(item):lower():find(wanted:lower(), 1, true)
    end))
  end
end

-- `nvim -l` sets it, which turns some of Neovim's own silent failures into errors.
vim.o.verbose = 0
vim.o.swapfile = false
vim.opt.runtimepath:prepend(arg[1])
vim.cmd("filetype plugin on | runtime plugin/forewarn.lua")

return {
  wait_for = wait_for,
  step = step,
  text = text,
  wait_for_window = wait_for_window,
  wait_for_message = wait_for_message,
  marked = marked,
  wait_for_mark = wait_for_mark,
  hints = hints,
  move_to = move_to,
  will_pick = will_pick,
}
