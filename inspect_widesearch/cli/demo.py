"""`widesearch demo`"""

import click

from inspect_widesearch.demo.run import run_demo


@click.command()
@click.option("--log-dir", default="logs", show_default=True, help="Where the logs and the report go.")
def demo(log_dir: str) -> None:
    """Run both benchmarks on a small made-up site. Needs no key, no Docker and no internet."""
    for log in run_demo(log_dir):
        print(log.status, log.error, {k: v.value for k, v in log.results.scores[0].metrics.items()})
