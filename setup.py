"""Builds the kernels into an extension. Without C and C++ compilers, the install goes on."""

import os
import subprocess
import sys
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext
from setuptools.errors import CompileError

# The extension must run on any processor of its kind, whichever one builds it.
ANY_PROCESSOR = {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": ""}


class BuildKernels(build_ext):
    def build_extension(self, extension):
        output = Path(self.get_ext_fullpath(extension.name)).resolve()
        output.parent.mkdir(parents=True, exist_ok=True)
        output.unlink(missing_ok=True)
        variables = {name: value for name, value in os.environ.items() if "NUMBA_" not in name}
        # The source must be importable under PYTHONSAFEPATH, and numba's notice that its
        # ahead-of-time compiler is pending deprecation must not be an error.
        paths = [str(Path(__file__).resolve().parent), variables.get("PYTHONPATH")]
        variables["PYTHONPATH"] = os.pathsep.join(filter(None, paths))
        variables.pop("PYTHONWARNINGS", None)
        command = [sys.executable, "-m", "rpartpy._jit.with_numba", output]
        if subprocess.run(command, env=variables | ANY_PROCESSOR).returncode:
            raise CompileError("the kernels will be compiled on first use instead")


setup(
    ext_modules=[Extension("rpartpy._kernels", sources=[], optional=True)],
    cmdclass={"build_ext": BuildKernels},
)
