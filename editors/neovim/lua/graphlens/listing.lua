-- Buffers that show a binary model as its text view. Neovim's client does not fetch such documents itself.
local client = require("graphlens.client")

local M = {}

local content_method = "workspace/textDocumentContent"

--- Makes the buffer a read-only view of the text.
---@param buffer integer
---@param text string
function M.fill(buffer, text)
  local options = vim.bo[buffer]
  options.buftype = "nofile"
  options.swapfile = false
  options.undolevels = -1
  options.modifiable = true
  vim.api.nvim_buf_set_lines(buffer, 0, -1, false, vim.split((text:gsub("\n$", "")), "\n", { plain = true }))
  options.modifiable = false
  if options.filetype == "" then
    options.filetype = "graphlens"
  end
end

--- It waits for the text, since a jump to another page sets the cursor as soon as this returns.
---@param buffer integer
function M.read(buffer)
  M.fill(buffer, client.call(content_method, { uri = vim.uri_from_bufnr(buffer) }).text)
  vim.lsp.buf_attach_client(buffer, client.get().id)
end

---@param uri string
function M.refresh(uri)
  local buffer = vim.uri_to_bufnr(uri)
  -- Answers may come in any order.
  local turn = (vim.b[buffer].graphlens_refreshes or 0) + 1
  vim.b[buffer].graphlens_refreshes = turn
  client.get():request(content_method, { uri = uri }, function(_, result)
    if result and vim.api.nvim_buf_is_loaded(buffer) and vim.b[buffer].graphlens_refreshes == turn then
      M.fill(buffer, result.text)
    end
  end, buffer)
end

--- For a buffer that has a model's own name: the listing takes its place in each window that shows it.
---@param buffer integer
function M.stand_in(buffer)
  local path = vim.api.nvim_buf_get_name(buffer)
  -- Whatever happens next, `:write` must not put an empty buffer over the model.
  vim.bo[buffer].buftype = "nofile"
  local uri = client.call("graphlens/locate", { path = path }).uri
  if vim.startswith(uri, "file:") then
    vim.bo[buffer].buftype = ""
    vim.api.nvim_buf_call(buffer, function()
      vim.cmd("silent noautocmd keepalt read ++edit " .. vim.fn.fnameescape(path))
      vim.cmd("silent 1delete _")
    end)
    vim.bo[buffer].filetype = path:lower():match("%.onnx$") and "onnxtxt" or "pbtxt"
    return
  end

  vim.bo[buffer].bufhidden = "wipe"
  local replace = vim.schedule_wrap(function()
    for _, window in ipairs(vim.fn.win_findbuf(buffer)) do
      local listing = vim.uri_to_bufnr(uri)
      vim.bo[listing].buflisted = true
      vim.api.nvim_win_set_buf(window, listing)
    end
  end)
  vim.api.nvim_create_autocmd("BufWinEnter", { buffer = buffer, callback = replace })
end

return M
