-- From a change to an applied migration, through the real dbmate on SQLite, in a copy of fixtures/notes.

local user = dofile(vim.fs.dirname(arg[0]) .. "/user.lua")
local step = user.step
local text = user.text
local wait_for = user.wait_for
local wait_for_window = user.wait_for_window
local wait_for_message = user.wait_for_message

local TITLE = "db/migrations/20240102000000_title.sql"
local DATABASE = "db/notes.sqlite3"

--- As dbmate itself tells it.
local function applied()
  return tonumber(vim.system({ "dbmate", "status" }):wait().stdout:match("Applied: (%d+)"))
end

--- Answers the coming menus in turn, and gives what was asked and what could be read meanwhile.
local function will_answer(...)
  local answers, asked = { ... }, {}
  vim.ui.select = function(items, options, on_choice)
    assert(options.format_item(items[1]) == "No", "the default is not No")
    assert(vim.fn.line("w$") == vim.fn.line("$"), "the end of the text is not in sight")
    table.insert(asked, options.prompt .. "\n" .. text(0))
    on_choice(items[({ no = 1, yes = 2 })[table.remove(answers, 1)] or 0])
  end
  return asked
end

--- No plan fits on this small screen, so the question waits until it has been read.
local function read_plan()
  wait_for("the plan", function()
    return vim.wo.winbar:find("Enter to decide")
  end)
  vim.cmd("normal G\r")
end

local function close_report(wanted)
  vim.api.nvim_win_close(wait_for_window(wanted), true)
end

vim.lsp.config("forewarn", { cmd = { vim.env.FOREWARN, "lsp" } })

step("Generate down", function()
  vim.cmd.edit(TITLE)
  wait_for("the server", function()
    return vim.b.forewarn_status
  end)
  vim.cmd("Forewarn generate-down")
  wait_for("the down", function()
    return text(0):find("migrate:down.*DROP COLUMN title")
  end)
  close_report("# Down")
  vim.cmd.update()
end)

step("a proposal is written only once it is accepted", function()
  vim.cmd.edit("pin.operations.json")
  local asked = will_answer("no", "yes")
  vim.cmd("Forewarn propose")
  read_plan()
  assert(asked[1]:find("ADD COLUMN pinned") and #vim.fn.readdir("db/migrations") == 2, asked[1])
  vim.cmd("Forewarn propose")
  read_plan()
  close_report("Wrote")
  assert(vim.api.nvim_buf_get_name(0):find("db/migrations/") and text(0):find("ADD COLUMN pinned"), text(0))
end)

step("nothing runs in a project that is not trusted", function()
  local asked = will_answer("dismiss")
  vim.cmd("Forewarn migrate up")
  wait_for_message("is not trusted")
  assert(asked[1]:find("Trust " .. vim.fn.getcwd(), 1, true), asked[1])
  assert(vim.fn.filereadable(DATABASE) == 0, "dbmate ran")
end)

step("migrate up, with progress, once it is trusted", function()
  local reports = 0
  vim.api.nvim_create_autocmd("LspProgress", {
    pattern = "report",
    callback = function()
      reports = reports + 1
    end,
  })
  will_answer("yes")
  vim.cmd("Forewarn migrate")
  close_report("Applying: 20240102000000_title.sql")
  assert(applied() == 3 and reports > 0, vim.inspect({ applied(), reports }))
end)

step("a declined down runs nothing", function()
  local asked = will_answer("no")
  vim.ui.input = function(_, on_input)
    on_input("2")
  end
  vim.cmd("Forewarn migrate down")
  read_plan()
  wait_for_message("Declined")
  for _, part in ipairs({ "dbmate", "20240102000000_title", "notes.title", "notes.pinned" }) do
    assert(asked[1]:find(part, 1, true), asked[1])
  end
  assert(applied() == 3, applied())
end)

step("closing the plan declines it too", function()
  vim.cmd("Forewarn migrate down 1")
  wait_for_window("Data lost")
  local declined = false
  local notify = vim.notify
  vim.notify = function(message)
    declined = message:find("Declined")
  end
  vim.cmd("normal q")
  wait_for("the refusal", function()
    return declined
  end)
  vim.notify = notify
  assert(applied() == 3, applied())
end)

step("an accepted down", function()
  will_answer("yes")
  vim.cmd("Forewarn migrate down 2")
  read_plan()
  close_report("Rolling back: 20240102000000_title.sql")
  assert(applied() == 1, applied())
end)

step("migrate status", function()
  vim.cmd("Forewarn migrate status")
  close_report("Pending: 2")
end)
