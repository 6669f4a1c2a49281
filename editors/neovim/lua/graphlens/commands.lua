-- :Graphlens and its subcommands.
local client = require("graphlens.client")
local listing = require("graphlens.listing")
local reports = require("graphlens.reports")

local M = {}

---@param path string
local function absolute(path)
  return vim.fn.fnamemodify(vim.fs.normalize(path, { expand_env = false }), ":p")
end

local function current_model()
  local params = vim.lsp.util.make_position_params(0, client.get().offset_encoding)
  local found = client.call("graphlens/nodeAt", params)
  if not found then
    error("graphlens: this buffer shows no readable model", 0)
  end
  return found.path
end

---@param params { path: string, name: string? }
local function jump(params)
  vim.lsp.util.show_document(client.call("graphlens/locate", params), client.get().offset_encoding)
end

---@param params table
local function compare(params)
  local texts = client.call("graphlens/compare", params)
  for _, side in ipairs({ { "tabnew", texts.before }, { "rightbelow vnew", texts.after } }) do
    vim.cmd(side[1])
    vim.bo.bufhidden = "wipe"
    vim.bo.buflisted = false
    listing.fill(0, side[2])
    vim.cmd.diffthis()
  end
end

--- Runs the command on the current model, with the words that were typed after it.
---@param command string[]
---@param words string[]
local function report(command, words)
  table.insert(command, current_model())
  reports.open(vim.list_extend(command, words))
end

---@type table<string, fun(argument: string, words: string[])>
local subcommands = {
  open = function(path)
    jump({ path = absolute(path) })
  end,
  node = function(name)
    jump({ path = current_model(), name = name })
  end,
  preview = function(passes)
    compare({ path = current_model(), passes = { passes } })
  end,
  diff = function(other)
    compare({ path = current_model(), newPath = other ~= "" and absolute(other) or nil })
  end,
  sizes = function(_, words)
    report({ "sizes" }, words)
  end,
  cost = function(_, words)
    report({ "cost" }, words)
  end,
  targets = function(_, names)
    if #names == 0 then
      reports.open({ "targets" })
      return
    end
    local flags = {}
    for _, name in ipairs(names) do
      vim.list_extend(flags, { "--target", name })
    end
    report({ "check" }, flags)
  end,
  fix = function(_, words)
    report({ "fix" }, words)
  end,
  compare = function(_, words)
    report({ "compare", absolute(table.remove(words, 1)) }, words)
  end,
}

local needs_argument = { open = true, node = true, preview = true, compare = true, fix = true }
local usage = "usage: :Graphlens open MODEL | node NAME | preview PASSES | diff [MODEL]"
  .. " | sizes | cost | compare OLD | targets [NAME…] | fix FLAGS…"

---@param arguments string
---@param words string[]
function M.run(arguments, words)
  local name, argument = arguments:match("^(%S*)%s*(.*)$")
  local subcommand = subcommands[name]
  if not subcommand or (argument == "" and needs_argument[name]) then
    vim.notify(usage, vim.log.levels.ERROR)
    return
  end
  local ok, failure = pcall(subcommand, argument, vim.list_slice(words, 2))
  if not ok then
    vim.notify(tostring(failure), vim.log.levels.ERROR)
  end
end

---@param typed string
---@param line string
---@return string[]
function M.complete(typed, line)
  local name = line:match("^%s*%S+%s+(%S+)%s")
  if name == "open" or name == "diff" or name == "compare" then
    return vim.fn.getcompletion(typed, "file")
  end
  local words = name and {} or vim.tbl_keys(subcommands)
  if name == "preview" then
    for _, pass in ipairs(client.call("pass/list", vim.empty_dict()).passes) do
      table.insert(words, (typed:match("^.*,") or "") .. pass.name)
    end
  end
  if name == "targets" then
    for _, target in ipairs(client.call("target/list", vim.empty_dict()).targets) do
      table.insert(words, target.name)
    end
  end
  table.sort(words)
  return vim.tbl_filter(function(word)
    return vim.startswith(word, typed)
  end, words)
end

return M
