"""A command puts off the imports that it seldom needs, and still has them when it does."""

import subprocess
import sys

from PIL import Image

COMPARE = ["compare", "example:neonatal", "-y", "death", "-m", "crib", "-m", "ntiss"]


def modules_after(*words):
    code = "import sys; from roctui.cli.main import main; assert main() == 0; print(*sys.modules, file=sys.stderr)"
    done = subprocess.run([sys.executable, "-c", code, *words], capture_output=True, text=True, check=True)
    return set(done.stderr.split())


def test_a_chart_in_the_terminal_needs_no_fortran_no_photographs_and_no_manual():
    loaded = modules_after(*COMPARE)
    assert "plotext" in loaded
    assert loaded.isdisjoint({"numpy.f2py.crackfortran", "PIL._imaging", "plotext._doc.tools"})


def test_an_image_is_still_written(tmp_path):
    assert "PIL._imaging" in modules_after(*COMPARE, "--figure", str(tmp_path / "curves.tiff"))
    assert Image.open(next(tmp_path.glob("curves*.tiff"))).format == "TIFF"
