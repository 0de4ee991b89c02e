"""The wheel holds all that the commands need."""

import json
import os
import subprocess
import sys
import sysconfig
import venv


def test_every_command_works_from_a_wheel_in_another_folder(
    checkout, birds, scrapy, tmp_path_factory
):
    def run(*command, folder=scrapy.folder):
        env = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
        done = subprocess.run(
            command, cwd=folder, env=env, capture_output=True, text=True, timeout=120
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    run(sys.executable, "-m", "build", "--wheel", "--no-isolation", folder=checkout)
    [wheel] = (checkout / "dist").glob("*.whl")
    home = tmp_path_factory.mktemp("environment")
    venv.create(home)
    python, focused = home / "bin/python", home / "bin/focused"
    run(
        sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", "--no-index", wheel
    )
    # The dependencies are borrowed, which leaves out any editable install of the project.
    [packages] = home.glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    assert str(home) in run(python, "-c", "import focused; print(focused.__file__)")

    topic = ["-a", f"examples={birds.url('/example')}", "-s", "DOWNLOAD_DELAY=0"]
    run(
        focused, "crawl", *topic, "-a", f"seeds={birds.url()}", "-s", "JOBDIR=job", "-O", "out.json"
    )
    scores = {i["url"]: i["score"] for i in json.loads((scrapy.folder / "out.json").read_text())}
    from_checkout = scrapy.crawl(examples=birds.url("/example"), seeds=birds.url())
    assert scores == {item["url"]: item["score"] for item in from_checkout.items}
    assert scores[birds.url("/nests")] > 0

    assert birds.url("/tax") in run(focused, "search", "job", "tax")
    assert birds.url("/nests") in run(focused, "explain", birds.url(), *topic)
    assert "export" in run(focused, "--help")
    run(focused, "export", "job", "-O", "out.xlsx")
    run(focused, "report", "job", "-o", "report.html")
    run(focused, "corpus", "job", "-o", "table.tsv")
    assert {"out.xlsx", "report.html", "table.tsv"} <= {
        path.name for path in scrapy.folder.iterdir()
    }
