-- The reports on a whole project, in the one that fixtures/surveyed.sh leaves.

local user = dofile(vim.fs.dirname(arg[0]) .. "/user.lua")
local step = user.step

local JOB = "src/[jobs] é/remind (all).py"

vim.lsp.config("forewarn", { cmd = { vim.env.FOREWARN, "lsp" } })

--- Follows the first link that starts with `place`, and closes the report.
local function follow(title, place, file)
  local win = user.wait_for_window("# " .. title)
  assert(not user.text(0):find("`](", 1, true), user.text(0))
  user.move_to(vim.fn.escape("`" .. place, "\\"))
  vim.cmd("normal " .. vim.keycode("<CR>"))
  assert(vim.fn.expand("%:.") == file, vim.fn.expand("%:."))
  vim.api.nvim_win_close(win, true)
end

step("Discover", function()
  vim.cmd("Forewarn discover --depth deep")
  follow("Guide to the repository", "requirements.txt", "requirements.txt")
end)

step("Optimize", function()
  vim.cmd("Forewarn optimize --depth quick")
  follow("Optimize", JOB .. ":6", JOB)
  assert(vim.fn.line(".") == 6, "the cursor is on another line")
end)

step("Plan asks for the requirement", function()
  vim.ui.input = function(_, on_confirm)
    on_confirm("add the weight to shipping labels")
  end
  vim.cmd("Forewarn plan")
  follow("Plan", "src/orders.py", "src/orders.py")
end)

step("Resume offers the saved runs", function()
  user.will_pick("optimize")
  vim.cmd("Forewarn resume")
  follow("Optimize", JOB .. ":6", JOB)
end)

step("the cache is cleared", function()
  vim.cmd("Forewarn cache clear")
  user.wait_for_message("Cleared the cache")
  assert(not vim.uv.fs_stat(".forewarn/cache"), "the cache is still there")
end)
