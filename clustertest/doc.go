// Package clustertest holds the tests of the cluster engines. Each runs a job in
// this process's own engine and on a cluster, and compares what they leave.
//
// Under scripts/with-cluster the clusters are Hadoop and Spark. With only Go they
// are skipped, and a stand-in for spark-submit runs the same tasks as processes.
package clustertest
