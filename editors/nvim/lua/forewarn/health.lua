-- :checkhealth forewarn

local server = require("forewarn.server")

local M = {}

local function check_program()
  local program = server.program()
  if not program then
    return vim.health.info("`cmd` is a function, so the program was not checked")
  end
  if not server.is_installed(function(message)
    vim.health.error(message)
  end) then
    return
  end
  local result = vim.system({ program, "--version" }, { text = true }):wait(30000)
  if result.code == 0 and vim.startswith(result.stdout, "forewarn") then
    vim.health.ok(("%s at %s"):format(vim.trim(result.stdout), vim.fn.exepath(program)))
  else
    vim.health.error(("`%s --version` did not answer as Forewarn does"):format(program), "See :help forewarn-install")
  end
end

local function check_servers()
  local clients = vim.lsp.get_clients({ name = "forewarn" })
  if #clients == 0 then
    vim.health.info("No server is running. One starts when you open SQL or a file of a project.")
  end
  for _, client in ipairs(clients) do
    vim.health.ok("Serving " .. (client.root_dir or "single files"))
    for buf in pairs(client.attached_buffers) do
      local name = vim.fn.fnamemodify(vim.api.nvim_buf_get_name(buf), ":~:.")
      vim.health.info(("%s: %s"):format(name, vim.b[buf].forewarn_status or "not a migration, or not yet read"))
    end
  end
end

local function check_display()
  local display = vim.diagnostic.config() or {}
  if not (display.virtual_text or display.virtual_lines) then
    vim.health.info("To see findings beside the code: vim.diagnostic.config({ virtual_lines = true })")
  end
end

function M.check()
  vim.health.start("Forewarn")
  if vim.fn.has("nvim-0.11") == 0 then
    return vim.health.error("Forewarn needs Neovim 0.11 or newer")
  end
  check_program()
  check_servers()
  check_display()
end

return M
