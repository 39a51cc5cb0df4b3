import os
import shutil
import sys
from pathlib import Path

import pytest

import copse

if "COPSE_TEST_CUDA" not in os.environ:
    pytest.skip("the stand-ins for drivers come with the C++ tests", allow_module_level=True)

ACME = Path(os.environ["COPSE_TEST_CUDA"]).parents[1] / "icd" / "acme" / "libacme.so.1"
UNSET = dict.fromkeys(
    ["OCL_ICD_VENDORS", "OCL_ICD_FILENAMES", "OPENCL_VENDOR_PATH", "COPSE_DEVICE"], ""
)


def install_driver(prefix):
    """As pip installs Intel's. Gives the prefix's folder of packages."""
    packages = prefix / "lib" / "python{}.{}".format(*sys.version_info) / "site-packages"
    packages.mkdir(parents=True)
    shutil.copy(ACME, prefix / "lib")
    (prefix / "etc/OpenCL/vendors").mkdir(parents=True)
    (prefix / "etc/OpenCL/vendors/acme.icd").write_text(f"/opt/placeholder/lib/{ACME.name}\n")
    return str(packages)


@pytest.mark.parametrize("loader_has_started", [False, True])
def test_a_driver_that_pip_has_installed_is_found(run_python, tmp_path, loader_has_started):
    packages = install_driver(tmp_path / "prefix")
    run_python(
        f"""
        import ctypes
        import subprocess
        import sys

        if {loader_has_started}:
            ctypes.CDLL("libOpenCL.so.1").clGetPlatformIDs(0, None, ctypes.byref(ctypes.c_uint()))
        sys.path.append({packages!r})
        import copse

        assert "libacme" not in open("/proc/self/maps").read()
        assert copse.devices()[-1].name == "stand-in of acme"
        assert copse.devices() == copse.devices()
        inherited = subprocess.check_output("env", text=True)
        assert "OCL_ICD_VENDORS=\\n" in inherited and "OCL_ICD_FILENAMES=\\n" in inherited
        """,
        **UNSET,
    )


def test_a_gpu_that_cannot_be_used_is_one_warning_unless_the_device_was_chosen(
    run_python, tmp_path
):
    if any(device.kind == "gpu" and not device.why_unusable for device in copse.devices()):
        pytest.skip("a GPU is usable")
    run_python(
        """
        import warnings
        import copse

        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            copse.Context("cpu")
            assert not caught
            copse.Dictionary()
            copse.Context()
        (warning,) = caught
        assert (warning.category, warning.filename) == (RuntimeWarning, __file__)
        assert "stand-in of acme" in str(warning.message) and "(SVM)" in str(warning.message)
        """,
        PYTHONPATH=f"{install_driver(tmp_path / 'prefix')}:{os.environ.get('PYTHONPATH', '')}",
        COPSE_TEST_ICD="no-svm",
        **UNSET,
    )


def test_without_a_driver_the_error_names_the_extra_for_the_cpu(run_python, tmp_path):
    variables = UNSET | {"OCL_ICD_VENDORS": str(tmp_path)}
    ended = run_python("import copse; copse.Context()", status=1, **variables)
    assert "pip install 'pycopse[cpu]'" in ended.stderr


def test_a_child_inherits_every_driver_that_is_named_under_cudas_loader(run_python):
    loaders = [one for path in sys.path for one in Path(path).glob("nvidia/*/lib/libOpenCL.so.1")]
    if not loaders:
        pytest.skip("CUDA's loader is not installed")
    names = f"libno-such-driver.so:{ACME}"
    ended = run_python(
        """
        import os
        import copse

        assert "stand-in of acme" in [device.name for device in copse.devices()]
        assert "/nvidia/" in open("/proc/self/maps").read()
        os.system("echo $OCL_ICD_FILENAMES")
        """,
        LD_LIBRARY_PATH=str(loaders[0].parent),
        OCL_ICD_FILENAMES=names,
    )
    assert ended.stdout.strip() == names
