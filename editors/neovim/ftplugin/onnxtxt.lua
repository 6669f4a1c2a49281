vim.bo.commentstring = "# %s"
vim.b.undo_ftplugin = "setlocal commentstring<"
