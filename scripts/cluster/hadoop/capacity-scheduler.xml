<?xml version="1.0" encoding="UTF-8"?>
<configuration>
  <!-- The second queue lets a test see that a job's choice of queue arrives. -->
  <property><name>yarn.scheduler.capacity.root.queues</name><value>default,other</value></property>
  <property><name>yarn.scheduler.capacity.root.default.capacity</name><value>50</value></property>
  <property><name>yarn.scheduler.capacity.root.default.user-limit-factor</name><value>2</value></property>
  <property><name>yarn.scheduler.capacity.root.other.capacity</name><value>50</value></property>
  <property><name>yarn.scheduler.capacity.root.other.user-limit-factor</name><value>2</value></property>

  <!-- Further jobs wait, or their application masters would leave no room for tasks. -->
  <property><name>yarn.scheduler.capacity.maximum-am-resource-percent</name><value>0.4</value></property>
  <property><name>yarn.scheduler.capacity.node-locality-delay</name><value>-1</value></property>
</configuration>
