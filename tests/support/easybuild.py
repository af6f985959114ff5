"""EasyBuild itself, the reference for what a recipe means, and the easyconfigs that it ships."""

from support import environments

VERSION = "5.4.1"
PARTS = ("framework", "easyblocks", "easyconfigs")


def easybuild_prefix():
    """A venv with `bin/eb`."""
    return environments.venv("easybuild", *(f"easybuild-{part}=={VERSION}" for part in PARTS))


def easyconfigs_folder():
    """Laid out as `p/PyTorch-bundle/`, with each recipe's patches beside it."""
    return easybuild_prefix() / "easybuild" / "easyconfigs"


def easybuild_settings(folder):
    """For `eb` with Lmod, and the modules in `folder`."""
    return {
        "HOME": folder,
        "MODULEPATH": folder / "modules",
        "LMOD_CMD": "/usr/share/lmod/lmod/libexec/lmod",
        "EB_PYTHON": easybuild_prefix() / "bin/python",
        "EASYBUILD_ALLOW_USE_AS_ROOT_AND_ACCEPT_CONSEQUENCES": "1",
    }


def write_module(folder, module, root, variables):
    """EasyBuild takes a toolchain or a dependency only from a module."""
    name, version = module.split("/")
    own = {f"EBROOT{name.upper()}": root, f"EBVERSION{name.upper()}": version.partition("-")[0]}
    (folder / name).mkdir(parents=True, exist_ok=True)
    (folder / f"{module}.lua").write_text(
        "".join(
            f'{"prepend_path" if variable == "PATH" else "setenv"}("{variable}", "{value}")\n'
            for variable, value in (own | variables).items()
        )
    )
