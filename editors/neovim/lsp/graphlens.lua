---@type vim.lsp.Config
return {
  cmd = { "graphlens", "lsp" },
  filetypes = { "onnxtxt", "pbtxt" },
  settings = { graphlens = vim.empty_dict() },
  -- Sent with `initialize` too, so that the first check already uses them.
  before_init = function(params, config)
    params.initializationOptions = config.settings.graphlens
  end,
  handlers = {
    ["workspace/textDocumentContent/refresh"] = function(_, params)
      require("graphlens.listing").refresh(params.uri)
      return vim.NIL
    end,
  },
  on_exit = function(code, _, client_id)
    require("graphlens.client").on_exit(code, client_id)
  end,
}
