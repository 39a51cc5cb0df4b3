"""Runs copse-devices beside drivers that nothing registers.

It takes that program, the stand-ins for NVIDIA's driver and for another, and unittest's arguments.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

PROGRAM, NVIDIA, ACME = (Path(sys.argv.pop(1)).absolute() for _ in range(3))
SETTINGS = ("OCL_ICD_", "OPENCL_VENDOR_PATH", "CONDA_PREFIX", "COPSE_DEVICE", "CUDA_VISIBLE_")
ROW = re.compile(r"^[* ] +\d+ +(?:gpu|cpu|other) .*\d+x\d+x\d+ +(.*)$", re.MULTILINE)


def run(*arguments: str, **variables: object) -> subprocess.CompletedProcess[str]:
    environment = {name: text for name, text in os.environ.items() if not name.startswith(SETTINGS)}
    environment |= {name: str(value) for name, value in variables.items()}
    done = subprocess.run([PROGRAM, *arguments], env=environment, capture_output=True, text=True)
    # A sanitizer too ends the program with 1, which must not pass for an empty list.
    assert done.returncode in (0, 1) and "Sanitizer" not in done.stderr, done.stderr
    return done


def devices(**variables: object) -> list[str]:
    return ROW.findall(run(**variables).stdout)


class FindingDrivers(unittest.TestCase):
    def setUp(self) -> None:
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.prefix = Path(scratch.name)
        self.vendors = self.prefix / "etc/OpenCL/vendors"
        self.vendors.mkdir(parents=True)
        (self.prefix / "lib").mkdir()

    def register(self, name: str, library: object) -> None:
        (self.vendors / f"{name}.icd").write_text(f"{library}\n")

    def test_nvidias_driver_is_found_by_its_name_and_becomes_the_default(self) -> None:
        listing = run(LD_LIBRARY_PATH=NVIDIA.parent).stdout
        self.assertEqual(ROW.findall(listing).count("stand-in of nvidia-opencl"), 1)
        self.assertRegex(listing, r"(?m)^\* +\d+ +gpu")

    def test_condas_drivers_come_after_the_registered_ones(self) -> None:
        self.register("acme", ACME)
        self.assertEqual(devices(CONDA_PREFIX=self.prefix), [*devices(), "stand-in of acme"])

    def test_a_library_is_found_beside_a_registration_that_names_a_wrong_folder(self) -> None:
        shutil.copy(ACME, self.prefix / "lib")
        self.register("acme", f"/opt/placeholder/lib/{ACME.name}")
        self.assertIn("stand-in of acme", devices(CONDA_PREFIX=self.prefix))

    def test_a_driver_is_listed_once_however_many_names_and_copies_it_has(self) -> None:
        (self.prefix / "libalias.so").symlink_to(ACME)
        self.register("a", ACME)
        self.register("b", self.prefix / "libalias.so")
        self.register("c", shutil.copy(ACME, self.prefix / "libacme.so.2"))
        for system in Path("/etc/OpenCL/vendors").glob("*.icd"):
            shutil.copy(system, self.vendors)
        self.assertEqual(devices(CONDA_PREFIX=self.prefix), [*devices(), "stand-in of acme"])

    def test_broken_registrations_are_passed_over(self) -> None:
        (self.prefix / "libtext.so").write_text("not a library")
        broken = ["", self.prefix / "libtext.so", "/no/such.so", "libm.so.6", "libOpenCL.so.1"]
        for number, library in enumerate(broken):
            self.register(str(number), library)
        (self.vendors / "folder.icd").mkdir()
        self.register("acme", f" {ACME} \r")
        self.assertEqual(devices(CONDA_PREFIX=self.prefix), [*devices(), "stand-in of acme"])

    def test_a_driver_of_the_second_version_is_made_callable_or_left_out(self) -> None:
        self.register("acme", ACME)
        found = devices(CONDA_PREFIX=self.prefix, COPSE_TEST_ICD="second-version")
        self.assertIn("stand-in of acme", found)
        found = devices(CONDA_PREFIX=self.prefix, COPSE_TEST_ICD="second-version,early-device")
        self.assertEqual(found, devices())

    def test_the_users_own_setting_wins(self) -> None:
        self.register("acme", ACME)
        around = {"CONDA_PREFIX": self.prefix, "LD_LIBRARY_PATH": NVIDIA.parent}
        self.assertEqual(devices(**around, OCL_ICD_VENDORS=self.prefix / "lib"), [])
        self.assertEqual(devices(**around, OCL_ICD_VENDORS=self.vendors), ["stand-in of acme"])
        found = devices(**around, OCL_ICD_FILENAMES=NVIDIA)
        self.assertEqual(
            [name for name in found if "stand-in" in name], ["stand-in of nvidia-opencl"]
        )

    def test_a_gpu_that_cannot_be_used_is_a_warning_unless_the_device_was_chosen(self) -> None:
        around = {"LD_LIBRARY_PATH": NVIDIA.parent, "COPSE_TEST_ICD": "no-svm"}
        done = run(**around)
        if not re.search(r"(?m)^\* +\d+ +cpu", done.stdout):
            self.skipTest("the default device is no CPU")
        self.assertRegex(done.stderr, r"(?s)^warning: .*nvidia-opencl.*no shared virtual memory")
        self.assertEqual(run("--device", "cpu", **around).stderr, "")
        self.assertEqual(run(**around, COPSE_DEVICE="cpu").stderr, "")
        self.assertEqual(run(LD_LIBRARY_PATH=NVIDIA.parent).stderr, "")

    def test_a_driver_that_cannot_be_loaded_is_named_when_no_device_matches(self) -> None:
        self.register("acme", "libno-such-driver.so")
        advice = run("--device", "abacus", CONDA_PREFIX=self.prefix).stderr
        self.assertIn("libno-such-driver.so cannot be loaded", advice)


if __name__ == "__main__":
    unittest.main()
