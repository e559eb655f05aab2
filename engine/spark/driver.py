"""Runs one pass of a Reparto job on Spark.

Usage: spark-submit driver.py MAPS REDUCERS TASK_MEGABYTES SCRIPT FILE...

The work is done by the Go program that SCRIPT starts. This only moves its frames:
a key and a value, each after its length. Bytes 4 to 7 of a key are its partition.
"""

import contextlib
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from functools import partial
from typing import IO

from pyspark import SparkConf, SparkContext, SparkFiles  # type: ignore[import-not-found, unused-ignore]

Frame = tuple[bytes, bytes]

LOG_TAIL = 2000
TASK_FAILED = "RuntimeError: the task's program "


@contextlib.contextmanager
def task(script: str, role: str) -> Iterator[tuple[IO[bytes], IO[bytes]]]:
    """Yield the input and output of the Go program, and fail if it does."""
    spill = os.environ.get("SPARK_LOCAL_DIRS", "").split(",")[0]
    with tempfile.TemporaryFile(dir=spill or None) as log:
        command = ["/bin/sh", SparkFiles.get(script), role, spill]
        child = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log)
        assert child.stdin and child.stdout
        try:
            with contextlib.suppress(BrokenPipeError), child.stdin:  # its status says why
                yield child.stdin, child.stdout
            status = child.wait()
        finally:
            child.kill()
            child.wait()
            child.stdout.close()
            log.seek(0)
            shutil.copyfileobj(log, sys.stderr.buffer)
            sys.stderr.flush()
        if status != 0:
            log.seek(max(0, log.tell() - LOG_TAIL))
            raise RuntimeError(f"the task's program exited with status {status}:\n{log.read().decode(errors='replace')}")


def read_field(stream: IO[bytes]) -> bytes:
    return stream.read(int.from_bytes(stream.read(4), "big"))


def run_map(script: str, number: int, _: Iterable[object]) -> Iterator[Frame]:
    with task(script, "map") as (to_task, from_task):
        to_task.write(b"%d\n" % number)
        to_task.close()
        while key := read_field(from_task):
            yield key, read_field(from_task)


def run_reduce(script: str, frames: Iterable[Frame]) -> None:
    with task(script, "reduce") as (to_task, _):
        for frame in frames:
            for field in frame:
                to_task.write(len(field).to_bytes(4, "big"))
                to_task.write(field)


def partition_of(key: bytes) -> int:
    return int.from_bytes(key[4:8], "big")


def configuration(task_megabytes: int) -> SparkConf:
    """Make room beside each executor's heap for the programs of its tasks."""
    SparkContext._ensure_initialized()  # until then, SparkConf lacks what spark-submit was given
    conf = SparkConf()
    tasks = max(int(conf.get("spark.executor.cores", "1")) // int(conf.get("spark.task.cpus", "1")), 1)
    return conf.setIfMissing("spark.executor.memoryOverhead", f"{tasks * task_megabytes}m")


def explain(error: Exception) -> Iterator[str]:
    """Yield what matters of a failed job's message: a task's own words, if it has any."""
    text = str(error)
    if TASK_FAILED in text:
        text = text[text.index(TASK_FAILED) :].removeprefix("RuntimeError: ")
    yield from text.partition("\n\tat ")[0].strip().splitlines()


def main(maps: int, reducers: int, task_megabytes: int, script: str, files: list[str]) -> None:
    with SparkContext(conf=configuration(task_megabytes)) as spark:
        print("\nreparto-application:", spark.applicationId, flush=True)
        for file in files:
            spark.addFile(file)
        frames = spark.parallelize([], maps).mapPartitionsWithIndex(partial(run_map, script))
        if reducers:
            frames.partitionBy(reducers, partition_of).foreachPartition(partial(run_reduce, script))
        else:
            frames.count()


if __name__ == "__main__":
    try:
        main(int(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3]), sys.argv[4], sys.argv[5:])
    except Exception as failure:
        for line in explain(failure):
            print("\nreparto-failure:", line, flush=True)
        raise
