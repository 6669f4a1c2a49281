"""The Neovim plugin, in a real headless Neovim."""

import json
import os
import shutil
import subprocess

import pytest
from harness import BIN, ROOT, TIMEOUT
from lsp_client import HEADER, listing_uri
from named_graphs import FORMS, NET, TEXT_FORMS, write_graph
from samples import BROKEN, adder, chain, errors

NVIM = os.environ.get("GRAPHLENS_NVIM") or shutil.which("nvim")
pytestmark = pytest.mark.skipif(not NVIM, reason="Neovim is not installed")

PRELUDE = f"""
local function await(what, condition)
  assert(vim.wait({TIMEOUT * 1000 // 2}, condition, 5), "never came: " .. what)
end
local function text(buffer)
  return table.concat(vim.api.nvim_buf_get_lines(buffer or 0, 0, -1, false), "\\n")
end
local function await_text(piece)
  await(piece, function() return text():find(piece, 1, true) ~= nil end)
end
local function underlined()
  return vim.tbl_map(function(it)
    return vim.api.nvim_buf_get_text(0, it.lnum, it.col, it.end_lnum, it.end_col, {{}})[1]
  end, vim.diagnostic.get(0, {{ severity = vim.diagnostic.severity.ERROR }}))
end
local function await_errors(...)
  local wanted = {{ ... }}
  await("errors at " .. vim.inspect(wanted), function()
    local ok, found = pcall(underlined)
    return ok and vim.deep_equal(found, wanted)
  end)
end
local function go_to(pattern)
  assert(vim.fn.search(pattern, "cw") > 0, pattern)
end
"""


@pytest.fixture
def nvim(cli, tmp_path):
    """Starts Neovim on a file, runs some Lua once it is up, and gives what that returns."""

    def run(path, lua, daemon=cli):
        script = tmp_path / "scenario.lua"
        script.write_text(f"""{PRELUDE}
            local ok, result = xpcall(function() {lua} end, debug.traceback)
            io.stdout:write(vim.json.encode({{ ok = ok, result = result, error = vim.v.errmsg }}))
            vim.cmd("qall!")""")
        # Typed, since a scheduled function could run within one of the plugin's own waits.
        start = r'call feedkeys(":luafile scenario.lua\r")'
        env = daemon.env | {"PATH": f"{BIN}:{os.defpath}", "HOME": str(tmp_path), "LANG": "C.UTF-8"}
        plugin = f"lua vim.opt.runtimepath:prepend([[{ROOT / 'editors' / 'neovim'}]])"
        command = [NVIM, "--headless", "--clean", "-n", "--cmd", plugin, path, "-c", start]
        done = subprocess.run(
            command, capture_output=True, encoding="utf-8", cwd=tmp_path, env=env, timeout=TIMEOUT, check=True
        )
        outcome = json.loads(done.stdout)
        assert outcome["ok"], (outcome["result"], done.stderr)
        assert not outcome["error"], done.stderr
        return outcome.get("result")

    return run


def test_a_broken_model_opens_as_its_listing_and_follows_a_save(nvim, save):
    path = save(adder("bais"), "mes modèles/net.ONNX")
    save(adder(name="mended"), "mended.onnx")
    seen = nvim(
        path,
        """
        await_errors("bais")
        local seen = { name = vim.api.nvim_buf_get_name(0), modifiable = vim.bo.modifiable }
        vim.diagnostic.jump({ count = 1 })
        seen.word = vim.fn.expand("<cword>")

        go_to([[Add(\\zsbias]])
        vim.lsp.buf.hover()
        await("the hover", function() return vim.b.lsp_floating_preview ~= nil end)
        seen.hover = text(vim.api.nvim_win_get_buf(vim.b.lsp_floating_preview))

        assert(vim.uv.fs_rename("mended.onnx", "mes modèles/net.ONNX"))
        await_text("# mended")
        await_errors()
        seen.line = vim.api.nvim_get_current_line()
        return seen
        """,
    )
    assert (seen["name"], seen["modifiable"], seen["word"]) == (listing_uri(path), False, "bais")
    assert "bias: float32[batch, 4]" in seen["hover"]
    assert seen["line"].endswith("Add(bias, bias)  # mended")


def test_problems_are_placed_on_the_refreshed_text(nvim, save):
    save(chain(9, dangling={8}), "longer.onnx")
    nvim(
        save(adder()),
        """
        await_text("# sum")
        assert(vim.uv.fs_rename("longer.onnx", "model.onnx"))
        await_errors("missing8")
        """,
    )


def test_a_preview_opens_in_diff_mode(nvim, save):
    path = save(HEADER + "g (float[2] x) => (float[2] y) { t = Identity(x)  y = Neg(t) }")
    before, after = nvim(
        path,
        """
        await_text("Identity")
        local offers = vim.fn.getcompletion("Graphlens preview sort,eliminate-i", "cmdline")
        assert(offers[1] == "sort,eliminate-identity")
        vim.cmd("Graphlens preview eliminate-identity")
        return vim.tbl_map(function(window)
          return vim.wo[window].diff and text(vim.api.nvim_win_get_buf(window))
        end, vim.api.nvim_tabpage_list_wins(0))
        """,
    )
    assert ("Identity(x)" in before, "Identity" in after, "Neg(x)" in after) == (True, False, True)


def test_jumps_reach_other_pages(nvim, save):
    path = save(chain(10_010))
    nvim(
        path,
        """
        await_text("# n0")
        vim.cmd("Graphlens node n9997")
        assert(vim.endswith(vim.api.nvim_buf_get_name(0), ".graph-2"))
        assert(vim.endswith(vim.api.nvim_get_current_line(), "# n9997"))
        go_to("v9996")
        vim.lsp.buf.definition()
        await("the producer", function() return vim.endswith(vim.api.nvim_get_current_line(), "# n9996") end)
        """,
    )


def test_a_fix_writes_a_copy_and_write_spares_the_model(nvim, save, cli, tmp_path):
    path = save(adder("bais"))
    nvim(
        path,
        """
        await_errors("bais")
        go_to("bais")
        vim.lsp.buf.code_action({ apply = true })
        await("the copy", function() return vim.uv.fs_stat("model.fixed.onnx") ~= nil end)
        vim.cmd.edit("model.onnx")
        assert(not pcall(vim.cmd, "write!"))
        vim.v.errmsg = ""
        """,
    )
    assert path.read_bytes() == BROKEN
    assert errors(cli.check(tmp_path / "model.fixed.onnx")) == []


@pytest.mark.parametrize("name", ["net.onnxtxt", "text.onnx"])
def test_a_text_model_is_checked_as_it_is_typed_and_renamed(nvim, tmp_path, name):
    text = HEADER + 'g (float[2] x) => (float[2] y) {\n  ["𝒳é"] t = Abs(x)\n  y = Neg(t)\n}\n'
    path = tmp_path / name
    path.write_bytes(("\ufeff" + text).replace("\n", "\r\n").encode())
    nvim(
        path,
        """
        vim.cmd("%s/Abs(x)/Abs(typo)/")
        await_errors("typo")
        vim.cmd("%s/typo/x/")
        await_errors()
        go_to([[Neg(\\zst]])
        vim.lsp.buf.rename("size")
        await_text("Neg(size)")
        vim.cmd.write()
        """,
    )
    renamed = text.replace("] t =", "] size =").replace("Neg(t)", "Neg(size)")
    assert path.read_bytes() == ("\ufeff" + renamed).replace("\n", "\r\n").encode()


@pytest.mark.parametrize("name", FORMS)
def test_graphs_of_the_other_formats_are_served_too(nvim, tmp_path, name):
    path = write_graph(tmp_path / name, NET.replace("Add copy", "Add cpy"))
    underlined = {".pbtxt": '"cpy"', ".txt": '"cpy:0"'}.get(path.suffix, "cpy")
    assert nvim(path, f"await_errors([[{underlined}]]) return vim.bo.modifiable") == (name in TEXT_FORMS)


def test_the_client_recovers_when_the_daemon_dies(nvim, save, new_daemon):
    save(adder("bais"), "broken.onnx")
    nvim(
        save(adder()),
        """
        await_text("# sum")
        local status = require("graphlens.client").call("daemon/status", vim.empty_dict())
        assert(vim.uv.kill(status.pid, "sigkill"))
        assert(vim.uv.fs_rename("broken.onnx", "model.onnx"))
        await_errors("bais")
        """,
        daemon=new_daemon(),
    )


def test_reports_open_as_text(nvim, save):
    save(adder(), "old model.onnx")
    nvim(
        save(adder()),
        r"""
        await_text("Add(")
        for command, answer in pairs({
          ["cost"] = "multiply-adds",
          ["targets tensorrt onnxruntime"] = "tensorrt",
          ["sizes --dim batch=3"] = "batch",
          ["compare old\\ model.onnx"] = "agree",
        }) do
          vim.cmd("Graphlens " .. command)
          await_text(answer)
          vim.cmd.close()
        end
        """,
    )
