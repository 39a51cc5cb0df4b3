"""The calls on intervals against bedtools, also on the real files of scripts/fetch-data."""

import io
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import copse

pytestmark = pytest.mark.skipif(not shutil.which("bedtools"), reason="bedtools is not installed")

DATA = Path(__file__).parents[2] / "data"
COLUMNS = ["chrom", "start", "end"]


def records(source):
    if isinstance(source, int):
        random = np.random.default_rng(source)
        starts = random.integers(10**6, size=source)
        ends = starts + (10 ** random.uniform(0, 4, source)).astype(int)
        return pd.DataFrame(dict(zip(COLUMNS, [random.choice(["1", "X"], source), starts, ends])))
    if not (DATA / source).exists():
        pytest.skip("scripts/fetch-data has not been run")
    table = pd.read_csv(DATA / source, sep="\t", names=COLUMNS, usecols=[0, 1, 2])
    # bedtools widens a record without length.
    return table[table["start"] < table["end"]].sample(frac=1, random_state=1, ignore_index=True)


@pytest.fixture(
    params=[
        (2000, 500),
        ("refseq.chr1.exons.bed.gz", "gerp.chr1.bed.gz"),
        ("simpleRepeats.chr1.bed.gz", "simpleRepeats.chr1.bed.gz"),
        ("knownGene.hg18.chr21.bed", "knownGene.hg18.chr21.bed"),
    ],
    ids=lambda pair: str(pair[0]),
)
def sides(request, tmp_path):
    """Copse's arguments. The files a and b have the same records sorted, each with its row."""
    a, b = tables = list(map(records, request.param))
    for name, table in zip("ab", tables):
        numbered = table.assign(row=table.index).sort_values(COLUMNS[:2], kind="stable")
        numbered.to_csv(tmp_path / name, sep="\t", header=False, index=False)
    return a["start"], a["end"], b["start"], b["end"], a["chrom"], b["chrom"]


@pytest.fixture
def bedtools(tmp_path):
    def run(command):
        """Its lines, by the row of the first record in each."""
        text = subprocess.check_output(["bedtools", *command.split()], cwd=tmp_path)
        return pd.read_csv(io.BytesIO(text), sep="\t", header=None).sort_values(3, kind="stable")

    return run


def test_pairs_and_counts_are_those_of_intersect(sides, bedtools):
    pairs = bedtools("intersect -a a -b b -wa -wb").sort_values([3, 5, 7])
    assert len(pairs) > 1000
    np.testing.assert_array_equal(copse.overlap_join(*sides, half_open=True), pairs[[3, 7]].T)
    counts = bedtools("intersect -a a -b b -c")[4]
    np.testing.assert_array_equal(copse.count_overlaps(*sides, half_open=True), counts)


def test_the_nearest_is_among_those_of_closest(sides, bedtools):
    ties = bedtools("closest -a a -b b -d -t all")
    rows, distances = copse.nearest_join(*sides, half_open=True)
    chosen = ties[ties[7] == rows[ties[3]]]
    np.testing.assert_array_equal(chosen[3], np.arange(len(rows)))
    # bedtools adds one to the distance between records that do not meet.
    np.testing.assert_array_equal(distances, np.maximum(chosen[8] - 1, 0))


@pytest.mark.parametrize("gap", [0, 100])
def test_clusters_are_those_of_cluster(sides, bedtools, gap):
    codes = pd.factorize(bedtools(f"cluster -i a -d {gap}")[4])[0]
    np.testing.assert_array_equal(copse.cluster_intervals(*sides[:2], sides[4], gap), codes)
