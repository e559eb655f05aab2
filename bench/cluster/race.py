"""Times the air job four ways on one cluster, from HDFS to HDFS, and checks that the answers agree."""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Callable
from pathlib import Path

HERE = Path(__file__).resolve().parent
TINY_MB = 0.1
LARGE_SPLITS = f"-Dmapreduce.input.fileinputformat.split.minsize={1 << 30}"

Command = Callable[[str, str], list[str]]  # from the input and the output
Answer = list[tuple[str, str, float]]


def run(*command: str | Path) -> str:
    done = subprocess.run(command, check=False, capture_output=True, encoding="utf-8")
    if done.returncode:
        sys.exit(f"failed: {' '.join(map(str, command))}\n{done.stderr[-3000:]}")
    return done.stdout


def build_jar(work: Path) -> Path:
    run("javac", "-proc:none", "-cp", run("hadoop", "classpath").strip(), "-d", work / "classes", HERE / "AirPeak.java")
    run("jar", "--create", "--file", work / "air.jar", "-C", work / "classes", ".")
    return work / "air.jar"


def contenders(reparto: Path, jar: Path) -> dict[str, Command]:
    def ours(engine: str) -> Command:
        flags = ["--engine", engine, "--format", "tsv", "--omit-header"]
        return lambda source, out: [str(reparto), "air", "peak", source, "--out-dir", out, *flags]

    return {
        "Reparto on Hadoop": ours("hadoop"),
        "Java MapReduce": lambda source, out: ["hadoop", "jar", str(jar), "AirPeak", source, out],
        "Java MapReduce, 1 GiB splits": lambda source, out: ["hadoop", "jar", str(jar), "AirPeak", LARGE_SPLITS, source, out],
        "Reparto on Spark": ours("spark"),
        "Spark SQL": lambda source, out: ["spark-submit", str(HERE / "air_peak.py"), source, out],
    }


def generate(gen: Path, megabytes: float, path: str) -> None:
    with subprocess.Popen([gen, "-kind", "air", "-mb", str(megabytes)], stdout=subprocess.PIPE) as source:
        subprocess.run(["hadoop", "fs", "-put", "-", path], stdin=source.stdout, check=True)
    if source.returncode:
        sys.exit("failed to generate the input")
    os.sync()


def parse(text: str) -> Answer:
    rows = (line.split("\t") for line in text.splitlines())
    return sorted((year, province, float(value)) for year, province, value in rows)


def race(field: dict[str, Command], reparto: Path, source: str, runs: int) -> dict[str, float]:
    """Run the contenders in turn, and return each one's median time."""
    want = parse(run(reparto, "air", "peak", source, "--format", "tsv", "--omit-header"))
    times: dict[str, list[float]] = {name: [] for name in field}
    for _ in range(runs):
        for name, command in field.items():
            out = f"{source}-{uuid.uuid4().hex}"
            start = time.perf_counter()
            run(*command(source, out))
            times[name].append(time.perf_counter() - start)
            print(f"{name}: {times[name][-1]:.1f} s", file=sys.stderr)
            if not want or parse(run("hadoop", "fs", "-cat", f"{out}/part-*")) != want:
                sys.exit(f"{name} disagrees with the embedded engine")
            time.sleep(6)  # an application master outlives its job by five seconds
    return {name: statistics.median(some) for name, some in times.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mb", type=float, nargs="?", default=2000, help="the input's size in megabytes (default 2000)")
    parser.add_argument("--runs", type=int, default=1, help="how many times to run each (default 1)")
    parser.add_argument("--bin", type=Path, required=True, help=argparse.SUPPRESS)
    args = parser.parse_args()
    reparto, root = args.bin / "reparto", f"{os.environ['REPARTO_HDFS']}/bench-{uuid.uuid4().hex}"
    with tempfile.TemporaryDirectory() as work:
        field = contenders(reparto, build_jar(Path(work)))
        run("hadoop", "fs", "-mkdir", root)
        generate(args.bin / "gen", TINY_MB, f"{root}/tiny.csv")
        generate(args.bin / "gen", args.mb, f"{root}/air.csv")
        tiny, full = (race(field, reparto, f"{root}/{name}.csv", args.runs) for name in ("tiny", "air"))
    print(f"| Air job | Start-up ({TINY_MB:g} MB) | {args.mb:g} MB | Against Reparto |\n|---|--:|--:|--:|")
    for name in field:
        ours = full["Reparto on Spark" if "Spark" in name else "Reparto on Hadoop"]
        print(f"| {name} | {tiny[name]:.1f} s | {full[name]:.1f} s | {full[name] / ours:.2f}x |")


if __name__ == "__main__":
    main()
