-- Convert to Playwright, from the menu of code actions.

local user = dofile(vim.fs.dirname(arg[0]) .. "/user.lua")

vim.lsp.config("forewarn", { cmd = { vim.env.FOREWARN, "lsp" } })

user.step("an unsaved Cypress test becomes a spec, which opens", function()
  vim.cmd.edit("login.cy.ts")
  user.wait_for("the server", function()
    return vim.lsp.get_clients({ bufnr = 0 })[1]
  end)
  vim.api.nvim_buf_set_lines(0, 0, -1, true, { "it('logs in', () => {", "  cy.visit('/')", "  cy.login()", "})" })
  user.will_pick("Convert to Playwright")
  vim.lsp.buf.code_action()
  user.wait_for_window("await page.goto('/');")
  assert(vim.fn.expand("%:t") == "login.spec.ts", vim.fn.expand("%"))
  -- Neovim 0.11 writes a server's message itself, and 0.12 passes it to `vim.notify`.
  if vim.fn.has("nvim-0.12") == 1 then
    user.wait_for_message("1 marked line")
  else
    user.wait_for("the count", function()
      return vim.fn.execute("messages"):find("1 marked line", 1, true)
    end)
  end
end)
