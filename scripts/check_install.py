"""Install Ropeteam into a new environment outside the checkout, and use it there as a newcomer would.

python scripts/check_install.py [--from wheel|git] [--newest]

The wheel is built from the source archive, so both are checked. Only declared dependencies are installed.
"""

import argparse
import ast
import json
import os
import re
import subprocess
import sys
import tarfile
import tempfile
import time
import urllib.parse
import urllib.request
import zipfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PACKAGE = ROOT / "src" / "ropeteam"
PATIENCE_SECONDS = 900
IMPORT_ALL = "import importlib, sys; [importlib.import_module(name) for name in sys.argv[1:]]"


def require(holds: object, problem: str) -> None:
    if not holds:
        sys.exit(f"The install check failed: {problem}")


def run(*command: object, **options: object) -> str:
    words = [str(word) for word in command]
    done = subprocess.run(
        words, capture_output=True, text=True, stdin=subprocess.DEVNULL, timeout=PATIENCE_SECONDS, **options
    )
    require(done.returncode == 0, f"{' '.join(words)[:200]}\n{done.stdout[-2000:]}{done.stderr[-4000:]}")
    return done.stdout


@contextmanager
def stage(name: str) -> Iterator[None]:
    began = time.monotonic()
    yield
    print(f"{time.monotonic() - began:5.0f} s  {name}", flush=True)


def built_wheel(folder: Path) -> Path:
    run(sys.executable, "-m", "build", "--outdir", folder, ROOT)
    [wheel], [archive] = folder.glob("*.whl"), folder.glob("*.tar.gz")
    ours = set(run("git", "ls-files", "--cached", "--others", "--exclude-standard", cwd=ROOT).splitlines())
    with tarfile.open(archive) as packed:
        stray = {name.partition("/")[2] for name in packed.getnames()} - ours - {"PKG-INFO"}
    require(not stray, f"the source archive has stray files: {sorted(stray)}")
    with zipfile.ZipFile(wheel) as packed:
        names = packed.namelist()
    shipped = {f"src/{name}" for name in names if ".dist-info/" not in name}
    odd = shipped ^ {name for name in ours if name.startswith("src/") and (ROOT / name).exists()}
    require(not odd, f"the wheel and src/ differ in: {sorted(odd)}")
    require(any(name.endswith("/LICENSE") for name in names), "the wheel has no licence")
    return wheel


def imported_modules() -> set[str]:
    """Also those imported inside functions, which no short run would all reach."""
    names = set()
    for file in PACKAGE.rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                names |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                names.add(node.module)
    return {name for name in names if name.partition(".")[0] not in sys.stdlib_module_names}


class Install:
    def __init__(self, folder: Path, source: object, *, newest: bool) -> None:
        self.folder, self._programs = folder, folder / "venv" / "bin"
        # Models stay in the user's cache. Nothing else may lead back to this checkout or its settings.
        kept = {
            name: value
            for name, value in os.environ.items()
            if not re.match("PYTHON|ROPETEAM_(?!CACHE)", name)
        }
        self._options = {"cwd": folder, "env": {**kept, "ROPETEAM_HOME": str(folder / "home")}}
        run(sys.executable, "-m", "venv", folder / "venv")
        pins = [] if newest else ["--constraint", ROOT / "constraints.txt"]
        self.python("-m", "pip", "install", "--no-compile", *pins, source)

    def python(self, *arguments: object) -> str:
        return run(self._programs / "python", *arguments, **self._options)

    def ropeteam(self, *arguments: str) -> dict:
        return json.loads(run(self._programs / "ropeteam", *arguments, "--json", **self._options))

    @contextmanager
    def serving(self, *arguments: str) -> Iterator[dict]:
        command = [self._programs / "ropeteam", *arguments, "--port", "0", "--json"]
        env = {**self._options["env"], "ROPETEAM_LOG_LEVEL": "warning"}
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=self.folder, env=env) as server:
            try:
                printed = ""
                while not printed.endswith("\n}\n") and (line := server.stdout.readline()):
                    printed += line
                require("sign_in" in printed, f"{' '.join(arguments)} didn't start: {printed}")
                yield json.loads(printed)
            finally:
                server.terminate()
        require(server.returncode == 0, f"{' '.join(arguments)} exited {server.returncode} when stopped")


def browse(link: str) -> None:
    """Fetch a page, with its styles and scripts. Any status but 200 raises."""
    browser = urllib.request.build_opener(urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor)
    page = browser.open(link, timeout=PATIENCE_SECONDS).read().decode()
    files = re.findall(r'(?:href|src)="(/static/[^"]+)"', page)
    require(any(file.endswith(".css") for file in files), f"a page has no stylesheet:\n{page[:500]}")
    for file in files:
        require(browser.open(urllib.parse.urljoin(link, file)).read(), f"{file} is empty")


def check_study(install: Install, template: str) -> None:
    with stage(f"study: {template}"):
        install.ropeteam("study", "new", template, "--template", template)
        install.ropeteam("study", "simulate", template, "--participants", "12")
        export = install.ropeteam("study", "export", template, "--simulated", "--out", f"{template}-data")
        require(export["participants"] == 12, f"the export of {template} is {export}")
        install.ropeteam("study", "analyse", template, "--simulated", "--out", f"{template}-report")
        require(any((install.folder / f"{template}-report").glob("*.html")), f"{template} has no report")


def check_servers(install: Install) -> None:
    with stage("serve, and study serve"):
        with install.serving("serve") as served:
            browse(served["sign_in"])
        install.ropeteam("study", "new", "served", "--template", "reliance")
        with install.serving("study", "serve", "served") as served:
            browse(served["sign_in"])
            browse(served["participants"])


def check_imports(install: Install) -> None:
    with stage("every import"):
        install.python("-c", IMPORT_ALL, *sorted(imported_modules()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--from", dest="source", choices=["wheel", "git"], default="wheel")
    parser.add_argument("--newest", action="store_true", help="take the newest dependencies, not the pinned")
    options = parser.parse_args()
    templates = sorted(design.parent.name for design in PACKAGE.glob("study/templates/*/study.yaml"))
    with tempfile.TemporaryDirectory(prefix="ropeteam-install-") as scratch, ThreadPoolExecutor(2) as pool:
        with stage(f"install from {options.source}"):
            source = (
                built_wheel(Path(scratch, "dist")) if options.source == "wheel" else f"git+{ROOT.as_uri()}"
            )
            install = Install(Path(scratch), source, newest=options.newest)
        checks = [pool.submit(check, install) for check in (check_imports, check_servers)]
        checks += [pool.submit(check_study, install, template) for template in templates]
        for check in checks:
            check.result()
        with stage("demo"):  # Alone, since the model needs every core.
            demo = install.ropeteam("demo")
            require(demo["status"] == "done" and demo["actions"], f"the demo ended as {demo}")


if __name__ == "__main__":
    main()
