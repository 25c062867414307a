"""The package's version, and `show_versions()`."""

import platform

from rpartpy._jit import extension

__version__ = "0.3.0"
_DEPENDENCIES = (
    "formulaic", "matplotlib", "narwhals", "numba", "numpy", "pandas", "scipy", "dask",
    "python-docx", "python-pptx", "scikit-learn", "sqlglot", "XlsxWriter",
)  # fmt: skip


def show_versions() -> None:
    """Print the versions of rpartpy, Python and the dependencies, and whether kernels are built.

    Examples
    --------
    >>> import rpartpy as rp
    >>> rp.show_versions()  # doctest: +ELLIPSIS
    rpartpy: ...
    kernels: ...
    """
    from importlib import metadata

    kernels = "built" if extension() else "not built, so they are compiled on first use"
    print(f"rpartpy: {__version__}")
    print(f"kernels: {kernels}")
    print(f"Python: {platform.python_version()} on {platform.system()} {platform.machine()}")
    for name in _DEPENDENCIES:
        try:
            version = metadata.version(name)
        except metadata.PackageNotFoundError:
            version = "not installed"
        print(f"{name}: {version}")
