import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_the_wheel_holds_every_page_template_and_schema(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    (wheel,) = tmp_path.glob("*.whl")
    files = [path for path in (ROOT / "src/noticeable").rglob("[!.]*") if path.is_file()]
    wanted = {path.relative_to(ROOT / "src").as_posix() for path in files if "__pycache__" not in path.parts}
    assert "noticeable/study/schema.sql" in wanted
    assert wanted <= set(zipfile.ZipFile(wheel).namelist())


def test_help_loads_no_heavy_library():
    script = (
        "import sys, noticeable.cli.app; print(sorted({'numpy', 'pandas', 'fastapi'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"
