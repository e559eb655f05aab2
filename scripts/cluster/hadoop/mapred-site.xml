<?xml version="1.0" encoding="UTF-8"?>
<configuration>
  <property><name>mapreduce.framework.name</name><value>yarn</value></property>
  <property><name>mapreduce.application.classpath</name><value>@RUN@/hadoop/share/hadoop/common/lib/*</value></property>
  <property><name>mapreduce.jobhistory.address</name><value>127.0.0.1:10020</value></property>
  <property><name>mapreduce.client.submit.file.replication</name><value>1</value></property>

  <!-- Reducers that start early would hold the containers that the maps need. -->
  <property><name>mapreduce.job.reduce.slowstart.completedmaps</name><value>1</value></property>

  <!-- Tasks keep the optimising compiler, so that a comparison with a Java job is fair. -->
  <property><name>yarn.app.mapreduce.am.resource.mb</name><value>1024</value></property>
  <property><name>yarn.app.mapreduce.am.command-opts</name><value>-Xmx512m -XX:TieredStopAtLevel=1</value></property>
  <property><name>yarn.app.mapreduce.am.admin-command-opts</name><value>-XX:+UseSerialGC -XX:-UsePerfData --add-opens=java.base/java.lang=ALL-UNNAMED</value></property>
  <property><name>mapreduce.admin.map.child.java.opts</name><value>-XX:+UseSerialGC -XX:-UsePerfData -Djava.net.preferIPv4Stack=true</value></property>
  <property><name>mapreduce.admin.reduce.child.java.opts</name><value>-XX:+UseSerialGC -XX:-UsePerfData -Djava.net.preferIPv4Stack=true</value></property>

  <property><name>yarn.app.mapreduce.am.scheduler.heartbeat.interval-ms</name><value>100</value></property>
  <property><name>mapreduce.client.completion.pollinterval</name><value>100</value></property>
  <property><name>mapreduce.client.progressmonitor.pollinterval</name><value>100</value></property>
</configuration>
