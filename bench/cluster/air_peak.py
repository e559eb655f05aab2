"""The provinces with each year's highest CO reading, in Spark SQL. Usage: spark-submit air_peak.py INPUT OUTPUT"""

import sys

from pyspark.sql import SparkSession  # type: ignore[import-not-found, unused-ignore]

# With a schema, Spark reads the file once and parses only the columns that the query uses.
OTHERS = ", ".join(f"{name} INT" for name in ("no", "no2", "o3", "pm10", "sh2", "pm25", "pst", "so2"))
SCHEMA = f"day STRING, co DOUBLE, {OTHERS}, province STRING, station STRING"
QUERY = """
    SELECT year, province, co FROM (
        SELECT *, rank() OVER (PARTITION BY year ORDER BY co DESC) AS place FROM (
            SELECT right(day, 4) AS year, province, max(co) AS co FROM air WHERE co IS NOT NULL GROUP BY 1, 2
        )
    ) WHERE place = 1
"""

with SparkSession.builder.config("spark.sql.shuffle.partitions", "1").getOrCreate() as spark:
    spark.read.csv(sys.argv[1], schema=SCHEMA, sep=";", header=True).createOrReplaceTempView("air")
    spark.sql(QUERY).write.csv(sys.argv[2], sep="\t")
