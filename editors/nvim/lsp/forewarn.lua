---@type vim.lsp.Config
return {
  cmd = { "forewarn", "lsp" },
  -- No `filetypes`, since a linter may cover any.
  root_markers = { "forewarn.toml", ".git" },
  root_dir = function(buf, on_dir)
    local server = require("forewarn.server")
    if not require("forewarn.files").is_served(buf) then
      require("forewarn.lint").attach_if_covered(buf, on_dir)
    elseif server.is_installed(vim.notify_once) then
      on_dir(server.root(buf))
    end
  end,
  init_options = {
    -- No `trusted`, since Neovim has no such notion: the server asks, and remembers.
    newMigrationCommand = "forewarn.editor.newMigration",
    showsReports = true,
    hoverLinks = true,
    followsGate = true,
  },
  before_init = function(params)
    local options = params.initializationOptions
    options.disabledLinters = options.disabledLinters or vim.g.forewarn_disabled_linters
  end,
  handlers = {
    ["window/showMessageRequest"] = function(...)
      return require("forewarn.consent").handle(...)
    end,
    ["forewarn/gateChanged"] = function(...)
      require("forewarn.gate").on_change(...)
    end,
    ["forewarn/refused"] = function(...)
      require("forewarn.gate").on_refusal(...)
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
