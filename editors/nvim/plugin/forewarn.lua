if vim.g.loaded_forewarn then
  return
end
vim.g.loaded_forewarn = true

if vim.fn.has("nvim-0.11") == 0 then
  vim.notify("Forewarn needs Neovim 0.11 or newer.", vim.log.levels.ERROR)
  return
end

-- Neovim gives these no filetype. The low priority lets your own choice win.
local fallback = { "sql", { priority = -math.huge } }
vim.filetype.add({ pattern = { [".*%.psql"] = fallback, [".*%.pgsql"] = fallback, [".*%.ddl"] = fallback } })

vim.api.nvim_create_user_command("Forewarn", function(input)
  require("forewarn.commands").run(input.fargs)
end, {
  nargs = "*",
  desc = "Check, explain, create or run migrations, review, lint, and oversee coding agents",
  complete = function(lead, line, cursor)
    return require("forewarn.commands").complete(lead, line:sub(1, cursor))
  end,
})

local group = vim.api.nvim_create_augroup("forewarn", {})

-- Not through `root_dir`, which a file with no filetype never reaches.
vim.api.nvim_create_autocmd({ "VimEnter", "BufEnter", "BufWritePost", "DirChanged", "FocusGained" }, {
  group = group,
  callback = vim.schedule_wrap(function(event)
    require("forewarn.gate").watch(event.buf)
  end),
})

vim.api.nvim_create_autocmd("LspAttach", {
  group = group,
  callback = function(event)
    local client = vim.lsp.get_client_by_id(event.data.client_id)
    if not client or client.name ~= "forewarn" then
      return
    end
    -- Not in `on_init`, which a user's own would replace.
    require("forewarn.requests").adjust(client)
    -- Only in SQL: in other files this would switch on the hints of the language's own server too.
    local is_wanted = vim.g.forewarn_inlay_hints ~= false and vim.g.forewarn_inlay_hints ~= 0
    if is_wanted and require("forewarn.files").is_sql(event.buf) then
      vim.lsp.inlay_hint.enable(true, { bufnr = event.buf })
    end
  end,
})

if vim.g.forewarn_enable ~= false and vim.g.forewarn_enable ~= 0 then
  vim.lsp.enable("forewarn")
end
