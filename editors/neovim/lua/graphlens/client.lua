-- The one language client that serves every model.
local M = {}

local most_restarts = 5
local restart_window_ms = 3 * 60 * 1000
-- Only a huge model takes long, and CTRL-C ends the wait.
local patience_ms = 5 * 60 * 1000

---@type integer[]
local restarts = {}

---@return vim.lsp.Client
function M.get()
  local id = vim.lsp.start(vim.lsp.config.graphlens, { attach = false })
  local client = id and vim.lsp.get_client_by_id(id)
  if client then
    vim.wait(patience_ms, function()
      return client.initialized or client:is_stopped()
    end, 5)
  end
  if not (client and client.initialized) then
    error("graphlens: the language server did not start; see :checkhealth vim.lsp", 0)
  end
  return client
end

--- Waits for the answer, and raises its error.
---@param method string
---@param params table
function M.call(method, params)
  local response, failure = M.get():request_sync(method, params, patience_ms, 0)
  if not response or response.err then
    error("graphlens: " .. (response and response.err.message or failure or "no answer"), 0)
  end
  return response.result
end

--- The server exits with 2 when its daemon has ended. Starting it again starts another daemon.
---@param code integer
---@param client_id integer
function M.on_exit(code, client_id)
  local client = vim.lsp.get_client_by_id(client_id)
  if code ~= 2 or not client then
    return
  end
  local buffers = vim.tbl_keys(client.attached_buffers)
  local now = vim.uv.now()
  table.insert(restarts, now)
  local earlier = restarts[#restarts - most_restarts]
  vim.schedule(function()
    if earlier and now - earlier < restart_window_ms then
      vim.notify("graphlens: the daemon keeps ending; :edit a model to try again", vim.log.levels.ERROR)
      return
    end
    for _, buffer in ipairs(vim.tbl_filter(vim.api.nvim_buf_is_loaded, buffers)) do
      vim.lsp.start(vim.lsp.config.graphlens, { bufnr = buffer })
    end
  end)
end

return M
