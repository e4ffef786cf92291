-- Drives `derivcheck lsp` from a headless Neovim: a diagnostic, a hover and a quick fix, after CJK text and emoji.
local wrong, right = "正则化 🎲 $$(a + b)^2 = a^2 - 2 a b + b^2$$", "正则化 🎲 $$(a + b)^2 = a^2 + 2 a b + b^2$$"

local function await(count)
  local arrived = vim.wait(30000, function() return #vim.diagnostic.get(0) == count end)
  assert(arrived, "expected " .. count .. " diagnostics, got " .. vim.inspect(vim.diagnostic.get(0)))
end

local function ask(client, method, params)
  return assert(vim.lsp.buf_request_sync(0, method, params, 30000))[client].result
end

local function test()
  vim.cmd("edit " .. vim.fn.tempname() .. ".md")
  local client = assert(vim.lsp.start_client({ name = "derivcheck", cmd = { "derivcheck", "lsp" } }))
  vim.lsp.buf_attach_client(0, client)
  vim.api.nvim_buf_set_lines(0, 0, -1, true, { "# Squares", "", wrong })
  await(1)
  local found = vim.diagnostic.get(0)[1]
  local marked = wrong:sub(found.col + 1, found.end_col)
  assert(found.lnum == 2 and marked:find("-", 1, true) and not marked:find("[=$]"), vim.inspect(found))

  vim.api.nvim_win_set_cursor(0, { 3, found.col })
  local hover = ask(client, "textDocument/hover", vim.lsp.util.make_position_params(0, "utf-16"))
  assert(hover.contents.value:find("refuted"), vim.inspect(hover))

  local actions = ask(client, "textDocument/codeAction", vim.lsp.util.make_range_params(0, "utf-16"))
  vim.lsp.util.apply_workspace_edit(actions[1].edit, "utf-16")
  assert(vim.fn.getline(3) == right, vim.fn.getline(3))
  await(0)
end

local passed, problem = pcall(test)
io.stdout:write("neovim: " .. (passed and "passed" or problem) .. "\n")
vim.cmd(passed and "quitall!" or "cquit!")
