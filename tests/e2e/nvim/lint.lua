-- The real ruff, in the project that fixtures/tidy.sh writes.

local user = dofile(vim.fs.dirname(arg[0]) .. "/user.lua")
local step = user.step

vim.lsp.config("forewarn", { cmd = { vim.env.FOREWARN, "lsp" } })

local FILE = "[pages]/greet.py"

step("nothing is started before the answer", function()
  local answer
  vim.ui.select = function(items, _, on_choice)
    answer = function()
      on_choice(items[2])
    end
  end
  vim.cmd.edit(vim.fn.fnameescape(FILE))
  user.wait_for_window("This project has linters")
  user.wait_for("the question", function()
    return answer
  end)
  assert(not vim.uv.fs_stat("started"), "ruff was started")
  answer()
end)

step("a ruff finding after an emoji, and its quick fix", function()
  local found = user.wait_for_mark('f"hello"')
  assert(found.source == "ruff" and found.code == "F541", vim.inspect(found))
  assert(vim.uv.fs_stat("started"), "the project's own ruff was not used")
  user.move_to('f"hello"')
  user.will_pick("(ruff)")
  vim.lsp.buf.code_action()
  user.wait_for("the fix", function()
    return user.text(0):find('"😀", "hello"', 1, true) and not user.marked('"hello"')
  end)
end)

step("fix all", function()
  user.wait_for_mark("os")
  user.will_pick("Fix all")
  vim.lsp.buf.code_action()
  user.wait_for("the import to go", function()
    return not user.text(0):find("import")
  end)
end)

step("formatting", function()
  vim.lsp.buf.format({ timeout_ms = 90000 })
  assert(user.text(0):find("count = 1", 1, true), user.text(0))
end)

step("a file that no linter covers is left alone", function()
  vim.cmd("hide edit notes.txt")
  local client = vim.lsp.get_clients({ name = "forewarn" })[1]
  local names = client:request_sync("forewarn/linters", { uri = vim.uri_from_bufnr(0) }, 90000)
  assert(#names.result == 0 and #vim.lsp.get_clients({ bufnr = 0 }) == 0, vim.inspect(names))
end)

step("a dependency outside the project starts no server", function()
  local before, dependency = vim.api.nvim_get_current_buf(), vim.fn.tempname()
  vim.fn.mkdir(dependency)
  vim.fn.writefile({}, dependency .. "/ruff.toml")
  vim.cmd("hide edit " .. vim.fn.fnameescape(dependency .. "/a.py"))
  assert(#vim.lsp.get_clients({ name = "forewarn", _uninitialized = true }) == 1, "a second server was started")
  vim.cmd("hide buffer " .. before)
end)

step("Lint offers to save, and reports", function()
  user.will_pick("Save them first")
  vim.cmd("Forewarn lint")
  local win = user.wait_for_window("other.py")
  assert(not user.text(vim.api.nvim_win_get_buf(win)):find("greet.py:"), "the saved text was not linted")
  vim.api.nvim_win_close(win, true)
end)

step("Doctor", function()
  vim.cmd("Forewarn doctor")
  user.wait_for_window("ruff.toml")
end)
