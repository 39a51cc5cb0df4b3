#!/usr/bin/env python3
"""Times whole runs of the tools and of their peers, from files to files, as a Markdown table.

Both get all the cores that this script may use. Their outputs must hold the same rows, in any
order. It needs NumPy, pyarrow and DuckDB for Python, and skips a peer that is not installed.
"""

import argparse
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
CORES = len(os.sched_getaffinity(0))
CSV = "header = true"
TABS = "header = false, delim = '\t'"


@dataclass(frozen=True)
class Job:
    inputs: str
    tool: str
    peer_name: str
    # It writes the file `theirs`.
    peer: str
    # How DuckDB reads both outputs, to compare them.
    output_form: str


@dataclass(frozen=True, order=True)
class Cost:
    wall: float
    cpu: float
    megabytes: float
    notes: str

    def cells(self) -> str:
        return f"{self.wall:.2f} | {self.cpu:.2f} | {self.megabytes:.0f}"


def python(script: str, *arguments: str) -> str:
    """Python's work is done in children, whose peak memory would otherwise start at this one's."""
    return shlex.join([sys.executable, "-B", str(HERE / script), *arguments])


def duckdb(query: str, form: str) -> str:
    options = form.replace(" = ", " ")
    return python("run_duckdb.py", f"COPY ({query}) TO 'theirs' (format csv, {options})")


def jobs(megabytes: int) -> dict[str, Job]:
    bedtools = "bedtools intersect -wa -wb -a large -b small"
    return {
        "equi_join": Job("orders", "equi_join large small --on id", "DuckDB", duckdb(
            "FROM read_csv('large') l JOIN read_csv('small') r USING (id)", CSV), CSV),
        "asof_join": Job("ticks", "asof_join large small --on time --by symbol", "DuckDB", duckdb(
            "SELECT l.*, bid FROM read_csv('large') l ASOF LEFT JOIN read_csv('small') r "
            "ON l.symbol = r.symbol AND l.time >= r.time", CSV), CSV),
        "word_count": Job("words", "word_count large", "DuckDB", duckdb(
            "SELECT count(*) AS n, word FROM (SELECT unnest(string_split(line, ' ')) AS word FROM "
            "read_csv('large', columns = {'line': 'text'}, header = false, auto_detect = false)) "
            "GROUP BY word ORDER BY n DESC, word", TABS), TABS),
        "bed_overlap": Job("intervals", "bed_overlap large small", "bedtools",
                           f"{bedtools} > theirs", TABS),
        "bed_overlap-sorted": Job("sorted-intervals", "bed_overlap large small", "bedtools",
                                  f"{bedtools} -sorted > theirs", TABS),
        # The table is large enough from the start, so that jellyfish never has to grow it.
        "kmer_count": Job("reads", "kmer_count large --canonical", "jellyfish",
                          f"jellyfish count -m 31 -C -s {megabytes * 60_000} -t {CORES} -o counts "
                          f"large && jellyfish histo -t {CORES} counts | tr ' ' '\t' > theirs",
                          TABS),
    }


def run(command: str, folder: Path) -> Cost:
    start = time.perf_counter()
    with subprocess.Popen(command, shell=True, cwd=folder, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT, text=True) as child:
        assert child.stdout is not None
        notes = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
    wall, cpu = time.perf_counter() - start, usage.ru_utime + usage.ru_stime
    if status != 0:
        sys.exit(f"{command} failed:\n{notes}")
    notes, _, own_times = notes.partition("own times:")
    if own_times:
        wall, cpu = map(float, own_times.split())
    return Cost(wall, cpu, usage.ru_maxrss * 1024 / 1e6, notes)


def quickest(command: str, output: str, folder: Path, runs: int) -> Cost:
    def once() -> Cost:
        (folder / output).unlink(missing_ok=True)
        return run(command, folder)

    return min(once() for _ in range(runs))


def digest(output: str, form: str, folder: Path) -> str:
    statement = f"SELECT count(*), sum(hash(r)) FROM read_csv('{output}', {form}) r"
    return run(python("run_duckdb.py", statement), folder).notes


def compare(name: str, job: Job, options: argparse.Namespace, folder: Path) -> str:
    run(python("make_inputs.py", job.inputs, str(options.megabytes)), folder)
    tool = f"{shlex.quote(str(options.bin.resolve()))}/{job.tool} > ours"
    # The first run may have to compile kernels.
    ours = quickest(tool, "ours", folder, options.runs + 1)
    print(ours.notes, end="", file=sys.stderr)
    row = f"| {name} | {(folder / 'large').stat().st_size / 1e6:.0f} | {ours.cells()} |"
    if options.no_peers or not (job.peer_name == "DuckDB" or shutil.which(job.peer_name)):
        return row + " |" * 5
    theirs = quickest(job.peer, "theirs", folder, options.runs)
    if digest("ours", job.output_form, folder) != digest("theirs", job.output_form, folder):
        sys.exit(f"{name} and {job.peer_name} disagree")
    return f"{row} {job.peer_name} | {theirs.cells()} | {theirs.wall / ours.wall:.1f} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=list(jobs(1)), help="the jobs to time")
    parser.add_argument("--megabytes", type=int, default=200, help="the size of the large input")
    parser.add_argument("--runs", type=int, default=1, help="the quickest of so many counts")
    parser.add_argument("--no-peers", action="store_true", help="time only the tools")
    parser.add_argument("--bin", type=Path, default=HERE.parents[1] / "build/bin",
                        help="the built tools")
    parser.add_argument("--folder", type=Path, help="where the temporary files go")
    options = parser.parse_args()

    print(f"On {CORES} cores. Times are in seconds, and peak memory is in MB.\n")
    print("| job | input, MB | wall | CPU | memory | peer | wall | CPU | memory | speed-up |")
    print("|---|--:|--:|--:|--:|---|--:|--:|--:|--:|", flush=True)
    for name, job in jobs(options.megabytes).items():
        if not options.only or name in options.only:
            with tempfile.TemporaryDirectory(dir=options.folder) as folder:
                print(compare(name, job, options, Path(folder)), flush=True)


if __name__ == "__main__":
    main()
