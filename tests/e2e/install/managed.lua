-- Run once an init.lua has installed the plugin, with a migration open. Prints what works.

local function findings()
  return vim.tbl_map(function(it)
    return it.code
  end, vim.diagnostic.get(0))
end

vim.wait(90000, function()
  return #findings() > 0
end, 20)
io.write("\nfindings: ", table.concat(findings(), " "), "\n")
io.write("command: ", vim.fn.exists(":Forewarn"), "\n")
io.write("servers: ", #vim.lsp.get_clients({ name = "forewarn" }), "\n")
pcall(vim.cmd.help, "forewarn-install")
io.write("help: ", vim.fn.expand("%:t"), "\n")
vim.cmd("qall!")
