-- Windows that show what a `graphlens` command prints.
local M = {}

---@param buffer integer
---@param text string
local function show(buffer, text)
  vim.bo[buffer].modifiable = true
  vim.api.nvim_buf_set_lines(buffer, 0, -1, false, vim.split(vim.trim(text), "\n", { plain = true }))
  vim.bo[buffer].modifiable = false
end

--- The editor stays usable meanwhile, and closing the window cancels the command.
---@param arguments string[]
function M.open(arguments)
  local command = vim.list_extend({ vim.lsp.config.graphlens.cmd[1] }, arguments)
  vim.cmd("botright new")
  local buffer = vim.api.nvim_get_current_buf()
  vim.bo.buftype = "nofile"
  vim.bo.bufhidden = "wipe"
  vim.bo.buflisted = false
  vim.wo.wrap = false
  show(buffer, ("Running graphlens %s… Close this window to cancel."):format(arguments[1]))
  local process = vim.system(
    command,
    { text = true },
    vim.schedule_wrap(function(result)
      if vim.api.nvim_buf_is_loaded(buffer) then
        show(buffer, result.stdout .. result.stderr)
      end
    end)
  )
  vim.api.nvim_create_autocmd("BufWipeout", {
    buffer = buffer,
    callback = function()
      if not process:is_closing() then
        process:kill("sigterm")
      end
    end,
  })
end

return M
