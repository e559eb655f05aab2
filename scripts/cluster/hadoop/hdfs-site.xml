<?xml version="1.0" encoding="UTF-8"?>
<configuration>
  <property><name>dfs.namenode.http-address</name><value>127.0.0.1:9870</value></property>
  <property><name>dfs.datanode.address</name><value>127.0.0.1:9866</value></property>
  <property><name>dfs.datanode.ipc.address</name><value>127.0.0.1:9867</value></property>
  <property><name>dfs.datanode.http.address</name><value>127.0.0.1:9864</value></property>
  <property><name>dfs.replication</name><value>1</value></property>
  <property><name>dfs.heartbeat.interval</name><value>1s</value></property>
  <property><name>dfs.namenode.safemode.extension</name><value>0</value></property>

  <!-- Tests make files of several blocks without making them large. -->
  <property><name>dfs.namenode.fs-limits.min-block-size</name><value>65536</value></property>
  <!-- The cluster is thrown away, so its journal need not survive a crash. -->
  <property><name>dfs.namenode.edits.noeditlogchannelflush</name><value>true</value></property>
  <property><name>dfs.client.block.write.locateFollowingBlock.initial.delay.ms</name><value>20</value></property>
  <property><name>dfs.client.block.write.locateFollowingBlock.retries</name><value>12</value></property>
</configuration>
