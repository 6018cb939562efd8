-- Neovim's plugin managers load a repository's root. The plugin itself is in editors/nvim.

local root = vim.fn.fnamemodify(debug.getinfo(1, "S").source:sub(2), ":p:h:h")
local plugin = root .. "/editors/nvim"
vim.opt.runtimepath:append(vim.fn.escape(plugin, ","))

-- They index only the root's help. A read-only install goes without.
if vim.fn.getftime(plugin .. "/doc/tags") < vim.fn.getftime(plugin .. "/doc/forewarn.txt") then
  pcall(vim.cmd, "helptags " .. vim.fn.fnameescape(plugin .. "/doc"))
end

dofile(plugin .. "/plugin/forewarn.lua")
