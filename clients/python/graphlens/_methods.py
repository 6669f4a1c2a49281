"""The protocol's methods as functions. Each keyword is a flag of the command of that name."""

import importlib
import operator
import os
import tempfile
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, Literal, cast

from graphlens._connection import Connection, Error, call
from graphlens._display import View
from graphlens._memory import IN_MEMORY, File, Model, on_disk
from graphlens.results import (
    Applied,
    Comparison,
    Cost,
    Diff,
    Dimension,
    Extracted,
    Fixed,
    Found,
    Info,
    Node,
    Nodes,
    Preview,
    Report,
    Run,
    Sizes,
    Target,
    Tensor,
)

Shapes = Mapping[str, Sequence[Dimension]]
Dims = Mapping[str, int | str | range]
"""For each symbol a size, or sizes: "1..512", "64..1024:32" or a range."""
Feed = File | Mapping[str, Any] | None
"""An .npz file, or arrays by input name."""
Names = str | Sequence[str]
"""A list, or one string with commas."""
Targets = File | Sequence[File] | None
"""One or more: names such as "onnxruntime@1.20", or target files."""
ExternalData = Literal["always", "never"] | None


def absolute(path: File) -> Path:
    # Not resolved: external data lies beside a link, and not beside what it points to.
    return Path(path).absolute()


def listed(names: Names | None) -> list[str] | None:
    if isinstance(names, str):
        return names.split(",")
    return None if names is None else list(names)


def dimension(size: Dimension) -> Dimension:
    # JSON does not take NumPy's integers.
    return size if size is None or isinstance(size, str) else operator.index(size)


def asked_sizes(sizes: int | str | range) -> Dimension:
    if isinstance(sizes, range):
        return f"{sizes.start}..{sizes.stop - 1}:{sizes.step}"
    return dimension(sizes)


def target_list(target: Targets) -> list[File]:
    def is_name(each: File) -> bool:
        return isinstance(each, str) and "/" not in each and not each.partition("@")[0].endswith(".toml")

    given = [target] if isinstance(target, str | os.PathLike) else target or []
    return [each if is_name(each) else absolute(each) for each in given]


def common(
    path: File, input_shapes: Shapes | None = None, target: Targets = None, dims: Dims | None = None
) -> dict[str, Any]:
    shapes = input_shapes and {name: list(map(dimension, shape)) for name, shape in input_shapes.items()}
    asked = {symbol: asked_sizes(sizes) for symbol, sizes in dims.items()} if dims else None
    return {"path": absolute(path), "inputShapes": shapes, "target": target_list(target), "dims": asked}


def destination(output: File, force: bool, external_data: ExternalData) -> dict[str, Any]:
    return {"output": absolute(output), "force": force, "externalData": external_data}


def ask(method: str, model: Model, folder: File | None, settings: dict[str, Any], **params: Any) -> Any:
    """`settings` are the keywords of `common`."""
    with on_disk(model, folder) as path:
        result = call(method, **common(path, **settings), **params)
    if path is not model and "path" in result:
        result["path"] = IN_MEMORY
    return result


def draw(model: Model, folder: File | None, settings: dict[str, Any], suffix: str, **params: Any) -> str:
    with tempfile.TemporaryDirectory(prefix="graphlens-") as private:
        output = Path(private, "graph" + suffix)
        ask("model/draw", model, folder, settings, output=output, **params)
        return output.read_text(encoding="utf-8")


def is_folder_of_models(model: Model) -> bool:
    if not isinstance(model, str | os.PathLike) or not Path(model).is_dir():
        return False
    return not any(Path(model, name).exists() for name in ("saved_model.pb", "saved_model.pbtxt"))


def check(
    path: Model,
    *,
    strict: bool = False,
    target: Targets = None,
    input_shapes: Shapes | None = None,
    dims: Dims | None = None,
    weights: bool = False,
    folder: File | None = None,
) -> Report:
    """Every fault of a model, or of each model in a folder. What is no model gives a fault, and no exception.

    A model in memory is read as if it lay in `folder`, with the external data and the graphlens.toml there.
    """
    settings = {"input_shapes": input_shapes, "target": target, "dims": dims}

    def check_one(model: Model) -> Report:
        report = Report(ask("model/check", model, folder, settings, weights=weights))
        report.strict = strict
        report._draw = partial(draw, model, folder, settings, ".svg", limit=40)
        return report

    if is_folder_of_models(path):
        root = absolute(cast(File, path))
        if not (paths := call("folder/models", path=root)["paths"]):
            raise Error(f"no models found in {root}")
        whole = Report(path=str(root), models=list(map(check_one, paths)))
        whole.strict = strict
        return whole
    report = check_one(path)
    if folder is None and report["path"] == IN_MEMORY and "external-data" in report["codes"]:
        raise Error("the model's weights are in other files: say with folder= where those are, or load them")
    return report


def sizes(
    path: Model, *, dims: Dims | None = None, input_shapes: Shapes | None = None, folder: File | None = None
) -> Sizes:
    """The conditions on the input sizes, and whether the sizes that are asked for meet them."""
    return cast(Sizes, ask("model/sizes", path, folder, {"input_shapes": input_shapes, "dims": dims}))


def info(
    path: Model, *, input_shapes: Shapes | None = None, dims: Dims | None = None, folder: File | None = None
) -> Info:
    return cast(Info, ask("model/info", path, folder, {"input_shapes": input_shapes, "dims": dims}))


def cost(
    path: Model,
    *,
    by: Literal["module", "op", "node"] | None = None,
    depth: int | None = None,
    input_shapes: Shapes | None = None,
    dims: Dims | None = None,
    folder: File | None = None,
) -> Cost:
    """Where the bytes, the multiply-adds and the memory go."""
    settings = {"input_shapes": input_shapes, "dims": dims}
    return cast(Cost, ask("model/cost", path, folder, settings, by=by, depth=depth))


def view(
    path: Model,
    *,
    around: str | None = None,
    radius: int | None = None,
    preview: Names | None = None,
    input_shapes: Shapes | None = None,
    dims: Dims | None = None,
    folder: File | None = None,
    height: int = 600,
) -> View:
    """The graph view, for a notebook to show."""
    settings = {"input_shapes": input_shapes, "dims": dims}
    return View(
        draw(path, folder, settings, ".html", around=around, radius=radius, passes=listed(preview)), height
    )


def node(path: File, name: str, *, input_shapes: Shapes | None = None, dims: Dims | None = None) -> Node:
    """By its name, its id, or the name of a value that it produces."""
    return cast(Node, call("model/node", **common(path, input_shapes, dims=dims), name=name))


def find(
    path: File,
    *,
    op: Names | None = None,
    name: str | None = None,
    dtype: str | None = None,
    attr: Sequence[str] = (),
    limit: int | None = None,
    offset: int = 0,
) -> Found:
    conditions = {
        "op": listed(op),
        "name": name,
        "dtype": dtype,
        "attr": [attr] if isinstance(attr, str) else list(attr),
    }
    return cast(Found, call("model/find", **common(path), **conditions, limit=limit, offset=offset))


def trace(
    path: File,
    name: str,
    *,
    up: int | None = None,
    down: int | None = None,
    to: str | None = None,
    limit: int | None = None,
) -> Nodes:
    return cast(Nodes, call("model/trace", **common(path), name=name, up=up, down=down, to=to, limit=limit))


def tensor(path: File, name: str, *, limit: int | None = None, offset: int = 0) -> Tensor:
    return cast(Tensor, call("model/tensor", **common(path), name=name, limit=limit, offset=offset))


def text(path: File, *, input_shapes: Shapes | None = None, dims: Dims | None = None) -> str:
    """The whole text view."""
    with Connection() as connection:
        pages = [connection.call("model/text", **common(path, input_shapes, dims=dims))]
        while (offset := pages[-1]["nextOffset"]) is not None:
            pages.append(
                connection.call("model/text", **common(path, input_shapes, dims=dims), offset=offset)
            )
    if pages[0]["revision"] != pages[-1]["revision"]:
        raise Error("the model was saved while it was being read")
    return "".join(page["text"] for page in pages)


def diff(old: File, new: File | None = None, *, weights: bool = False) -> Diff:
    """With one model, what its last save changed; the daemon must have held it then."""
    return cast(Diff, call("model/diff", **common(old), newPath=new and absolute(new), weights=weights))


def call_with_feed(method: str, feed: Feed, **params: Any) -> Any:
    if not isinstance(feed, Mapping):
        return call(method, **params, feed=feed and [str(absolute(feed))])
    with tempfile.TemporaryDirectory() as folder:
        items: list[str] = []
        for name, given in feed.items():
            numpy = importlib.import_module("numpy")  # Whoever has arrays has it.
            array = numpy.asarray(given)
            file = Path(folder, f"{len(items)}.npy")
            numpy.save(file, array.astype(str) if array.dtype == object else array)
            items.append(f"{name}={file}")
        return call(method, **params, feed=items)


def run(
    path: File,
    *,
    feed: Feed = None,
    input_shapes: Shapes | None = None,
    dims: Dims | None = None,
    seed: int = 0,
) -> Run:
    """Its outputs, and where its numbers go wrong. Inputs that are not fed are made up."""
    return cast(Run, call_with_feed("model/run", feed, **common(path, input_shapes, dims=dims), seed=seed))


def compare(
    old: File,
    new: File,
    *,
    feed: Feed = None,
    input_shapes: Shapes | None = None,
    dims: Dims | None = None,
    rtol: float | None = None,
    atol: float | None = None,
    seed: int = 0,
) -> Comparison:
    """Whether they agree, and which nodes are to blame. By default the tolerance suits the dtypes."""
    params = {"oldPath": absolute(old), "rtol": rtol, "atol": atol, "seed": seed}
    return cast(
        Comparison, call_with_feed("model/compare", feed, **common(new, input_shapes, dims=dims), **params)
    )


def preview(
    path: File,
    passes: Names,
    *,
    target: Targets = None,
    input_shapes: Shapes | None = None,
    dims: Dims | None = None,
) -> Preview:
    return cast(
        Preview, call("pass/preview", **common(path, input_shapes, target, dims=dims), passes=listed(passes))
    )


def apply(
    path: File,
    passes: Names,
    output: File,
    *,
    force: bool = False,
    input_shapes: Shapes | None = None,
    dims: Dims | None = None,
    external_data: ExternalData = None,
    verify: bool = False,
) -> Applied:
    params = {"passes": listed(passes), "verify": verify, **destination(output, force, external_data)}
    return cast(Applied, call("pass/apply", **common(path, input_shapes, dims=dims), **params))


def fix(
    path: File,
    output: File,
    *,
    target: Targets = None,
    force: bool = False,
    unsafe: bool = False,
    external_data: ExternalData = None,
    verify: bool = False,
) -> Fixed:
    params = {"unsafe": unsafe, "verify": verify, **destination(output, force, external_data)}
    return cast(Fixed, call("model/fix", **common(path, target=target), **params))


def extract(
    path: File,
    output: File,
    *,
    inputs: Names | None = None,
    outputs: Names | None = None,
    force: bool = False,
    external_data: ExternalData = None,
) -> Extracted:
    params = {
        "inputs": listed(inputs),
        "outputs": listed(outputs),
        **destination(output, force, external_data),
    }
    return cast(Extracted, call("model/extract", **common(path), **params))


def targets(target: Targets = None) -> list[Target]:
    """The targets, their versions and what each was tested against. Those that are named have `rules`."""
    return cast(
        list[Target], call("target/list", target=target_list(target) or None, folder=Path.cwd())["targets"]
    )
