-- From a change to the code that it breaks, in the project that fixtures/callers.sh leaves.

local user = dofile(vim.fs.dirname(arg[0]) .. "/user.lua")
local step = user.step

vim.lsp.config("forewarn", { cmd = { vim.env.FOREWARN, "lsp" } })
vim.cmd("syntax on")

local MIGRATION, CALLER = "migrations/0005_mail.up.sql", "src/[pages] é/sign (in).py"

local function edit(file)
  vim.cmd.edit(vim.fn.fnameescape(file))
end

--- The first answer may come before the index does.
local function enter_hover(word, wanted)
  local source = vim.api.nvim_get_current_buf()
  user.move_to(word)
  user.wait_for("a hover with " .. wanted, function()
    local win = vim.b[source].lsp_floating_preview
    if win and vim.api.nvim_win_is_valid(win) then
      if user.text(vim.api.nvim_win_get_buf(win)):find(wanted, 1, true) then
        vim.api.nvim_set_current_win(win)
        return true
      end
      vim.api.nvim_win_close(win, true)
    end
    vim.lsp.buf.hover()
    vim.wait(5000, function()
      return vim.b[source].lsp_floating_preview ~= nil
    end, 20)
  end)
end

local function follow(key, file, line)
  assert(not user.text(0):find("](", 1, true), user.text(0))
  user.move_to(("%s:%d"):format(vim.fs.basename(file), line))
  vim.cmd("normal " .. vim.keycode(key))
  local place = { vim.fn.expand("%:."), vim.fn.line(".") }
  assert(vim.deep_equal(place, { file, line }), vim.inspect(place))
end

step("a dependency starts no server", function()
  edit("node_modules/left/index.js")
  assert(#vim.lsp.get_clients({ _uninitialized = true }) == 0, "a server is running")
end)

step("a rename's hover opens the caller, whose query is marked", function()
  edit(MIGRATION)
  user.wait_for_mark("email")
  enter_hover("RENAME", "Still used by")
  follow("<CR>", CALLER, 3)
  assert(#vim.api.nvim_list_wins() == 1, "the hover is still open")
  assert(user.wait_for_mark("email").code == "stale-query", "the mark is of another rule")
  assert(vim.b.forewarn_status == nil, vim.b.forewarn_status)
end)

step("references from a column", function()
  edit(MIGRATION)
  user.move_to("email")
  local found
  vim.lsp.buf.references({ includeDeclaration = false }, {
    on_list = function(list)
      found = vim.tbl_map(function(it)
        return vim.fn.fnamemodify(it.filename, ":.") .. ":" .. it.lnum
      end, list.items)
    end,
  })
  user.wait_for("the list", function()
    return found
  end)
  table.sort(found)
  assert(vim.deep_equal(found, { CALLER .. ":3", "src/auth.py:15", "src/auth.py:8" }), vim.inspect(found))
end)

step("an unsaved API change, and its hover", function()
  edit("src/auth.py")
  vim.cmd("silent %s/email: str) -> int |/email: str, shop: int) -> int |/")
  assert(user.wait_for_mark("find_user").code == "api-change", "the mark is of another rule")
  enter_hover("find_user", "does not pass `shop`")
  follow("gf", CALLER, 7)
end)

step("Review includes it, and opens a place above the report", function()
  vim.cmd("Forewarn review --since HEAD --depth=deep")
  local win = user.wait_for_window("Review: BLOCKED")
  assert(user.text(0):find("## Rollback") and user.text(0):find("since `HEAD`"), user.text(0))
  follow("<CR>", "src/auth.py", 15)
  vim.api.nvim_set_current_win(win)
  follow("gf", CALLER, 7)
  vim.api.nvim_win_close(win, true)
end)

step("Review of a requirement, and its mistakes", function()
  vim.cmd('Forewarn review "drop orders.total_cents"')
  user.wait_for_window("> `drop orders.total_cents`")
  vim.cmd("only")
  follow("<CR>", "src/orders.py", 8)
  vim.cmd("only | Forewarn review --since")
  user.wait_for_message("--since needs a value")
  assert(vim.deep_equal(vim.fn.getcompletion("Forewarn review --depth q", "cmdline"), { "quick" }))
end)

step("every indexed kind of file is served", function()
  local names = "a.jsx a.tsx a.go a.rs a.rb A.java a.prisma package.json pyproject.toml go.mod Cargo.toml Gemfile"
  for name in (names .. " pom.xml build.gradle.kts libs.versions.toml requirements/dev.txt"):gmatch("%S+") do
    edit(name)
    user.wait_for("the server in " .. name, function()
      return vim.lsp.get_clients({ bufnr = 0 })[1]
    end)
  end
end)

--- Stands for the language's own server.
local function other_server()
  local answers = {
    initialize = { capabilities = { hoverProvider = true, codeActionProvider = true } },
    ["textDocument/hover"] = { contents = "Its own words" },
    ["textDocument/codeAction"] = { { title = "Its own action" } },
  }
  local function request(method, _, on_answer)
    vim.schedule(function()
      on_answer(nil, answers[method])
    end)
    return true, 1
  end
  local function nothing() end
  return { request = request, notify = nothing, is_closing = nothing, terminate = nothing }
end

step("the language's own server keeps its menu, and waits for no hover", function()
  edit("src/orders.py")
  vim.lsp.start({ name = "other", cmd = other_server })
  user.wait_for("both servers", function()
    return #vim.lsp.get_clients({ bufnr = 0 }) == 2
  end)
  local offered
  vim.ui.select = function(items)
    offered = items
  end
  vim.lsp.buf.code_action()
  user.wait_for("the menu", function()
    return offered
  end)
  assert(#offered == 1 and offered[1].action.title == "Its own action", vim.inspect(offered))

  local ours = vim.api.nvim_get_proc_children(vim.fn.getpid())[1]
  vim.uv.kill(ours, "sigstop")
  local is_shown, failure = pcall(enter_hover, "place_order", "Its own words")
  vim.uv.kill(ours, "sigcont")
  assert(is_shown, failure)
end)
