"""Runs one statement in DuckDB, and prints its rows.

usage: run_duckdb.py STATEMENT

The last line on stderr has its wall and CPU seconds, which leave out starting Python.
"""

import os
import sys
import time

import duckdb

if __name__ == "__main__":
    wall, cpu = time.perf_counter(), time.process_time()
    # DuckDB is quicker if it may write the rows in any order.
    with duckdb.connect(config={"threads": len(os.sched_getaffinity(0)),
                                "preserve_insertion_order": False}) as connection:
        connection.execute("SET enable_progress_bar = false")
        print(connection.execute(sys.argv[1]).fetchall())
    print("own times:", time.perf_counter() - wall, time.process_time() - cpu, file=sys.stderr)
