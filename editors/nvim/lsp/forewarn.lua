---@type vim.lsp.Config
return {
  cmd = { "forewarn", "lsp" },
  filetypes = { "sql", "mysql", "pgsql", "toml", "python", "ruby", "javascript", "typescript" },
  root_markers = { "forewarn.toml", ".git" },
  root_dir = function(buf, on_dir)
    local server = require("forewarn.server")
    if server.serves(buf) and server.is_installed(vim.notify_once) then
      on_dir(server.root(buf))
    end
  end,
  init_options = {
    -- No `trusted`, since Neovim has no such notion: the server asks, and remembers.
    newMigrationCommand = "forewarn.editor.newMigration",
    showsReports = true,
  },
  handlers = {
    ["window/showMessageRequest"] = function(...)
      return require("forewarn.consent").handle(...)
    end,
    ["$/progress"] = function(...)
      require("forewarn.progress").handle(...)
    end,
    -- The server publishes whenever it has read a file anew, which is when its status may change.
    ["textDocument/publishDiagnostics"] = function(err, params, context)
      vim.lsp.handlers["textDocument/publishDiagnostics"](err, params, context)
      require("forewarn.status").update(vim.uri_to_bufnr(params.uri))
    end,
  },
  commands = {
    ["forewarn.editor.newMigration"] = function(command)
      require("forewarn.commands").new_migration(command.arguments[1])
    end,
  },
}
