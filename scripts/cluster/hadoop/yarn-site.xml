<?xml version="1.0" encoding="UTF-8"?>
<configuration>
  <property><name>yarn.resourcemanager.hostname</name><value>127.0.0.1</value></property>
  <property><name>yarn.nodemanager.hostname</name><value>127.0.0.1</value></property>
  <property><name>yarn.application.classpath</name><value>@RUN@/hadoop/etc/hadoop,@RUN@/hadoop/share/hadoop/common/lib/*</value></property>
  <property><name>yarn.nodemanager.aux-services</name><value>mapreduce_shuffle</value></property>
  <property><name>yarn.nodemanager.log-dirs</name><value>@RUN@/logs/containers</value></property>
  <property><name>yarn.node-attribute.fs-store.root-dir</name><value>file://@RUN@/hadoop-data/node-attributes</value></property>

  <!-- Containers get the S3 settings from their node, as they would get a role on a real cluster. -->
  <property><name>yarn.nodemanager.env-whitelist</name><value>JAVA_HOME,HADOOP_HOME,HADOOP_COMMON_HOME,HADOOP_HDFS_HOME,HADOOP_YARN_HOME,HADOOP_MAPRED_HOME,HADOOP_CONF_DIR,PATH,LANG,TZ,AWS_ENDPOINT_URL,AWS_REGION,AWS_ACCESS_KEY_ID,AWS_SECRET_ACCESS_KEY,AWS_EC2_METADATA_DISABLED,AWS_CONFIG_FILE,AWS_SHARED_CREDENTIALS_FILE</value></property>
  <!-- Otherwise each container's environment, keys included, is copied to its logs. -->
  <property><name>yarn.nodemanager.log-container-debug-info.enabled</name><value>false</value></property>

  <!-- Room for an application master and four tasks of the default size. -->
  <property><name>yarn.nodemanager.resource.memory-mb</name><value>5120</value></property>
  <property><name>yarn.scheduler.maximum-allocation-mb</name><value>4096</value></property>
  <property><name>yarn.scheduler.minimum-allocation-mb</name><value>256</value></property>
  <property><name>yarn.nodemanager.vmem-check-enabled</name><value>false</value></property>
  <property><name>yarn.nodemanager.disk-health-checker.max-disk-utilization-per-disk-percentage</name><value>100</value></property>

  <property><name>yarn.resourcemanager.nodemanagers.heartbeat-interval-ms</name><value>100</value></property>
  <property><name>yarn.resourcemanager.connect.retry-interval.ms</name><value>200</value></property>
  <property><name>yarn.resourcemanager.connect.max-wait.ms</name><value>120000</value></property>
  <property><name>yarn.client.application-client-protocol.poll-interval-ms</name><value>50</value></property>
</configuration>
