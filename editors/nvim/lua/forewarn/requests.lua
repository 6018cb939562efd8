-- Adjusts the answers to Neovim's own requests, for which a config's `handlers` are not called.

local files = require("forewarn.files")
local links = require("forewarn.links")

local M = {}

--- Neovim shows nothing until every server has answered, and ours may be waiting for its index.
local PATIENCE_MS = { ["textDocument/hover"] = 500, ["textDocument/references"] = 1500 }

---@type table<string, fun(result: table, buf: integer): table>
local ADJUST = {
  ["textDocument/hover"] = function(hover, buf)
    local found
    hover.contents.value, found = links.of_hover(hover.contents.value)
    links.follow_in_hover(buf, found)
    return hover
  end,
}

local adjusted = {}

---@param client vim.lsp.Client
function M.adjust(client)
  if adjusted[client.id] then
    return
  end
  adjusted[client.id] = true
  local request = client.request
  function client.request(self, method, params, handler, buf)
    if not (handler and (ADJUST[method] or PATIENCE_MS[method])) then
      return request(self, method, params, handler, buf)
    end
    buf = (buf or 0) == 0 and vim.api.nvim_get_current_buf() or buf
    local is_answered = false
    local function answer(err, result, context)
      if not is_answered then
        is_answered = true
        local is_adjusted = result and ADJUST[method] and vim.api.nvim_buf_is_valid(buf)
        handler(err, is_adjusted and ADJUST[method](result, buf) or result, context)
      end
    end
    local is_sent, id = request(self, method, params, answer, buf)
    local is_guest = not files.is_own(buf) and #vim.lsp.get_clients({ bufnr = buf, method = method }) > 1
    if id and is_guest and PATIENCE_MS[method] then
      local version = vim.lsp.util.buf_versions[buf]
      vim.defer_fn(function()
        if self.requests[id] and self.requests[id].type == "pending" then
          self:cancel_request(id)
          answer(nil, nil, { method = method, client_id = self.id, bufnr = buf, params = params, version = version })
        end
      end, PATIENCE_MS[method])
    end
    return is_sent, id
  end
end

return M
