# SPDX-License-Identifier: GPL-2.0
"""Writes the series in the forms that distributions and build systems take."""
import tempfile
from pathlib import Path

from . import TOP, Changes, compose, export, glue, model

NAME = "embedded-perf"
# After the patches that OpenWrt has of its own
OPENWRT_NUMBER = 990
YOCTO_LAYER = f'''BBPATH .= ":${{LAYERDIR}}"
BBFILES += "${{LAYERDIR}}/recipes-*/*/*.bbappend"
BBFILE_COLLECTIONS += "{NAME}"
BBFILE_PATTERN_{NAME} = "^${{LAYERDIR}}/"
LAYERSERIES_COMPAT_{NAME} = "${{LAYERSERIES_CORENAMES}}"
'''


def _patches(stock: Path, base: str, series: str, top: Path) -> dict[str, bytes]:
    """Numbered in one run."""
    with tempfile.TemporaryDirectory() as scratch:
        files = [file for folder in export.export(stock, base, Path(scratch),
                                                  export.Options(series), top)
                 for file in sorted(folder.glob("*.patch"))]
        return {f"{number:04}-{file.name.partition('-')[2]}": file.read_bytes()
                for number, file in enumerate(files, 1)}


def _debian(patches: dict[str, bytes], config: bytes, _: str) -> Changes:
    paths = {f"features/all/{NAME}/{name}": text for name, text in patches.items()}
    return {**{f"patches/{path}": text for path, text in paths.items()},
            f"patches/series.{NAME}": "".join(f"{path}\n" for path in paths).encode(),
            f"config/config.{NAME}": config}


def _openwrt(patches: dict[str, bytes], config: bytes, version: str) -> Changes:
    return {**{f"target/linux/generic/hack-{version}/{OPENWRT_NUMBER}-{name}": text
               for name, text in patches.items()},
            f"target/linux/generic/config-{version}.{NAME}": config}


def _buildroot(patches: dict[str, bytes], config: bytes, _: str) -> Changes:
    return {**{f"patches/linux/{name}": text for name, text in patches.items()},
            f"{NAME}.config": config}


def _yocto(patches: dict[str, bytes], config: bytes, version: str) -> Changes:
    recipes = f"meta-{NAME}/recipes-kernel/linux"
    sources = "".join(f"    file://{name} \\\n" for name in [*patches, f"{NAME}.cfg"])
    return {**{f"{recipes}/{NAME}/{name}":
               text.replace(b"\n---\n", b"\nUpstream-Status: Pending\n---\n", 1)
               for name, text in patches.items()},
            f"{recipes}/{NAME}/{NAME}.cfg": config,
            f"{recipes}/linux-yocto_{version}.bbappend":
            f'FILESEXTRAPATHS:prepend := "${{THISDIR}}/{NAME}:"\n'
            f'SRC_URI += " \\\n{sources}"\n'.encode(),
            f"meta-{NAME}/conf/layer.conf": YOCTO_LAYER.encode()}


FORMS = {"debian": _debian, "openwrt": _openwrt, "buildroot": _buildroot, "yocto": _yocto}


def write(stock: Path, base: str, out: Path, series: str = "", top: Path = TOP) -> list[Path]:
    """The files of an earlier run, which a hidden list names, are removed."""
    patches = _patches(stock, base, series, top)
    config = b"".join(glue.content(model.home(top) / name / "config") or b""
                      for name in model.choose(series, top))
    version = ".".join(compose.release(stock).split(".")[:2])
    for name, form in FORMS.items():
        listed = glue.content(out / f".{name}") or b""
        files = form(patches, config, version)
        glue.write(out / name, {**dict.fromkeys(listed.decode().splitlines()), **files})
        (out / f".{name}").write_text("\n".join(files))
    return [out / name for name in FORMS]
