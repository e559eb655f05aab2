<?xml version="1.0" encoding="UTF-8"?>
<configuration>
  <property><name>fs.defaultFS</name><value>hdfs://127.0.0.1:8020</value></property>
  <property><name>hadoop.tmp.dir</name><value>@RUN@/hadoop-data</value></property>

  <!-- No history server runs, so a client that asks for one must give up soon. -->
  <property><name>ipc.client.connect.max.retries</name><value>3</value></property>
  <property><name>ipc.client.connect.retry.interval</name><value>100</value></property>
</configuration>
