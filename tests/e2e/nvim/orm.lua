-- A migration in code, in a copy of fixtures/blog.

local user = dofile(vim.fs.dirname(arg[0]) .. "/user.lua")
local step = user.step

vim.lsp.config("forewarn", { cmd = { vim.env.FOREWARN, "lsp" } })

step("a command knows a migration from other code, before the server is up", function()
  vim.cmd.edit("db/migrate/20240101000000_create_posts.rb")
  vim.cmd("Forewarn explain")
  local win = user.wait_for_window("create_posts")
  assert(not user.text(0):find("index_views"), user.text(0))
  vim.api.nvim_win_close(win, true)
  vim.cmd.edit("app/models/post.rb")
  vim.cmd("Forewarn explain")
  vim.api.nvim_win_close(user.wait_for_window("index_views"), true)
end)

step("a diagnostic and a hover on a Rails call", function()
  vim.cmd.edit("db/migrate/20240102000000_index_views.rb")
  local found = user.wait_for_mark("add_index")
  assert(found.code == "blocking-index", vim.inspect(found))
  user.move_to("add_index")
  vim.lsp.buf.hover()
  vim.api.nvim_win_close(user.wait_for_window("takes SHARE on"), true)
end)

step("its hint, and a definition from a symbol", function()
  vim.lsp.inlay_hint.enable(true, { bufnr = 0 })
  user.wait_for("the hint", function()
    return user.hints() == "SHARE, scans posts"
  end)
  user.move_to("views")
  vim.lsp.buf.definition()
  user.wait_for("the column's line", function()
    return vim.api.nvim_get_current_line():find("t.integer :views")
  end)
end)

step("the other tools' files are served too", function()
  for _, file in ipairs({ "alembic/versions/ab12_x.py", "app/migrations/0002_x.py", "db/20240101_x.ts" }) do
    vim.cmd.edit(file)
    user.wait_for("the server in " .. file, function()
      return vim.lsp.get_clients({ bufnr = 0 })[1]
    end)
  end
end)
