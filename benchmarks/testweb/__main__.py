"""Serve one labelled site on loopback until interrupted."""

import argparse
import threading
from contextlib import suppress

from benchmarks.testweb import load_site, serve


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.testweb", description=__doc__)
    parser.add_argument("site", help="a name in sites.toml, such as linux or schools")
    parser.add_argument("--port", type=int, default=0)
    parser.add_argument("--latency", type=float, default=0.0, help="seconds before each reply")
    options = parser.parse_args()
    site = load_site(options.site)
    with serve(site.read, port=options.port, latency=options.latency) as served:
        print(f"{len(site.labels)} pages at {served.origin}", flush=True)
        with suppress(KeyboardInterrupt):
            threading.Event().wait()


if __name__ == "__main__":
    main()
