"""The time to the first picture of a model in a browser, beside Netron."""

import re
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from playwright.sync_api import Browser, Page, Route, sync_playwright
from playwright.sync_api import Error as BrowserError
from playwright.sync_api import TimeoutError as BrowserTimeoutError

from tests.bench import models
from tests.bench.bench import Bench, private_daemon
from tests.bench.samples import Samples, digits, timed
from tests.e2e.harness import Daemon

BROWSER_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND , EXCLUDE 127.0.0.1",
]
# It ends in the frame after the one that first holds a box.
PAINTED = """selector => new Promise(resolve => {
  const look = () => requestAnimationFrame(document.querySelector(selector) ? resolve : look);
  look();
})"""


def small_model() -> Path:
    """Of 20 nodes."""
    op, x, width = models.Chain(8), "x", 8
    for _ in range(5):
        x = op("Relu", models.dense(op, models.normalized(op, x, width), width, width))
    path: Path = models.OUTPUT / "small.onnx"
    path.write_bytes(op.finish(x, width).SerializeToString())
    return path


@contextmanager
def blank_page(browser: Browser) -> Iterator[Page]:
    with browser.new_context(viewport={"width": 1280, "height": 800}) as context:
        yield context.new_page()


@contextmanager
def address_of(server: subprocess.Popen[str]) -> Iterator[str]:
    with server:
        try:
            assert server.stdout
            (address,) = re.findall(r"http://\S+", server.stdout.readline())
            yield address
        finally:
            server.terminate()


def show(page: Page, address: str, selector: str, patience: float) -> None:
    page.goto(address, wait_until="commit")
    page.wait_for_function(f"selector => ({PAINTED})(selector)", arg=selector, timeout=1e3 * patience)


def our_first_picture(bench: Bench, browser: Browser, daemon: Daemon, path: Path) -> float:
    with blank_page(browser) as page:
        started = time.perf_counter()
        with address_of(daemon.spawn("view", path, "--no-browser", stderr=subprocess.DEVNULL)) as address:
            show(page, address, "body[data-state=drawn] .box", bench.patience)
            return time.perf_counter() - started


def ours(bench: Bench, browser: Browser, paths: list[Path]) -> list[tuple[Samples, Samples]]:
    """Each model's times with no daemon running, and with the model loaded. The models take turns."""
    results = [(Samples(), Samples()) for _ in paths]
    # The first run, which is not counted, brings the files and the libraries into the page cache.
    for run in range(bench.runs + 1):
        for path, cold_and_warm in zip(paths, results, strict=True):
            with private_daemon() as daemon:
                for samples in cold_and_warm:
                    seconds = our_first_picture(bench, browser, daemon, path)
                    if run > 0:
                        samples.seconds.append(seconds)
    return results


def without_release_date(route: Route) -> None:
    """Netron refuses to work 180 days after the date in its page, and takes none for today's."""
    page = route.fetch()
    route.fulfill(response=page, body=re.sub(r'<meta name="date"[^>]*>', "", page.text()))


def netron(bench: Bench, browser: Browser, path: Path) -> Samples:
    """The clock starts when its server is listening, which favours it."""
    print(f"bench: Netron on {path.name}", file=sys.stderr)
    samples = Samples()
    command = [str(Path(sys.executable).with_name("netron")), "--host", "127.0.0.1", "--port", "0", str(path)]
    server = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    with address_of(server) as address:
        while len(samples.seconds) < bench.runs and sum(samples.seconds) < bench.patience / 2:
            with blank_page(browser) as page:
                # As for a returning user, and with no reports of its use.
                page.context.add_cookies([{"name": "consent", "value": "1", "url": address}])
                page.add_init_script("navigator.sendBeacon = () => true")
                page.route(f"{address.rstrip('/')}/", without_release_date)
                try:
                    seconds = timed(partial(show, page, address, "body.default .graph-node", bench.patience))
                except BrowserTimeoutError:
                    return Samples(failure=f"over {bench.patience:.0f} s")
                except BrowserError as error:
                    print(error, file=sys.stderr)
                    return Samples(failure="fails")
                samples.seconds.append(seconds)
    return samples


def measure(bench: Bench) -> None:
    chromium = shutil.which("chromium")
    if not chromium:
        print("bench: the view is not measured, as there is no chromium on PATH", file=sys.stderr)
        return
    names = ["small", "MiniLM", "deep"]
    paths = [small_model(), *map(models.path_of, names[1:])]
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=chromium, args=BROWSER_FLAGS)
        rows = [
            (*cold_and_warm, netron(bench, browser, path))
            for path, cold_and_warm in zip(paths, ours(bench, browser, paths), strict=True)
        ]

    def cells(samples: Samples, small: Samples) -> list[str]:
        has_ratio = samples.seconds and small.seconds and samples is not small
        return [samples.time_text(), digits(samples.median / small.median) if has_ratio else ""]

    ratio = "Times small's"
    bench.table(
        "The first picture",
        ["Model", "No daemon running", ratio, "Model loaded", ratio, "Netron", ratio],
        [
            [name, *(cell for pair in zip(row, rows[0], strict=True) for cell in cells(*pair))]
            for name, row in zip(names, rows, strict=True)
        ],
    )
