vim.filetype.add({
  extension = { onnxtxt = "onnxtxt", onnxtext = "onnxtxt" },
  pattern = { ["ge_proto_.*%.txt"] = "pbtxt" },
})
vim.lsp.enable("graphlens")

local group = vim.api.nvim_create_augroup("graphlens", {})

---@param pattern string
---@param handler string
local function on_read(pattern, handler)
  vim.api.nvim_create_autocmd("BufReadCmd", {
    group = group,
    pattern = pattern,
    callback = function(event)
      local ok, failure = pcall(require("graphlens.listing")[handler], event.buf)
      if not ok then
        vim.notify(tostring(failure), vim.log.levels.ERROR)
      end
    end,
  })
end

on_read("graphlens:/*", "read")
on_read("*.[oO][nN][nN][xX],*.[pP][bB],*.[oO][mM],*.[aA][iI][rR],*.ckpt*.meta", "stand_in")

vim.api.nvim_create_autocmd("BufWritePost", {
  group = group,
  pattern = "*.toml",
  desc = "Check the open models under a changed graphlens.toml or target",
  callback = function(event)
    local change = { uri = vim.uri_from_bufnr(event.buf), type = vim.lsp.protocol.FileChangeType.Changed }
    for _, client in ipairs(vim.lsp.get_clients({ name = "graphlens" })) do
      client:notify("workspace/didChangeWatchedFiles", { changes = { change } })
    end
  end,
})

vim.api.nvim_create_user_command("Graphlens", function(command)
  require("graphlens.commands").run(command.args, command.fargs)
end, {
  nargs = "+",
  desc = "Open a model, go to a node, preview passes, compare, or ask about it",
  complete = function(typed, line)
    return require("graphlens.commands").complete(typed, line)
  end,
})
