"""`make update-data` with real pip, against an index on loopback."""

import hashlib
import json
import os
import subprocess
import sys

from support.cli import torchready
from support.file_server import FileServer, Reply
from support.gpu_wheels import gpu_wheel
from support.paths import BUILD, ROOT


def publish(server, wheels):
    files = []
    for path in wheels:
        body = path.read_bytes()
        server.serve(f"/{path.name}", body)
        files.append(
            {
                "filename": path.name,
                "url": f"/{path.name}",
                "hashes": {"sha256": hashlib.sha256(body).hexdigest()},
                "size": len(body),
                "upload-time": "2025-01-01T00:00:00Z",
            }
        )
    page = json.dumps({"meta": {"api-version": "1.1"}, "name": "kernels-cu12", "files": files})
    kind = "application/vnd.pypi.simple.v1+json"
    server.serve("/simple/kernels-cu12/", Reply(page.encode(), content_type=kind))


def test_a_later_run_adds_only_new_releases(tmp_path):
    catalog = tmp_path / "catalog"
    catalog.mkdir()
    (catalog / "packages.tsv").write_text(
        "package\tseries\twindows\treleases\nkernels-cu12\t2\t-\t-\n"
    )
    wheels = [gpu_wheel(tmp_path, version) for version in ("1.0.0", "1.0.1", "1.1.0")]
    script = [sys.executable, "-B", ROOT / "scripts/update_catalog.py", BUILD / "torchready"]
    with FileServer() as server:
        env = os.environ | {"PIP_INDEX_URL": f"{server.url}/simple", "PIP_CONFIG_FILE": os.devnull}
        for published in (wheels[:2], wheels):
            publish(server, published)
            subprocess.run([*script, catalog], env=env, check=True)
        downloads = [path for path, _ in server.asked() if path.endswith(".whl")]
    assert downloads == [f"/{wheel.name}" for wheel in wheels[1:]]

    shown = torchready(
        "catalog", "kernels-cu12", "--output-format=json", env={"TORCHREADY_CATALOG": catalog}
    )
    sheets = shown.json["packages"][0]["sheets"]
    assert [(sheet["version"], sheet["archs"]) for sheet in sheets] == [
        ("1.1.0", ["8.0", "9.0"]),
        ("1.0.1", ["8.0", "9.0"]),
    ]
