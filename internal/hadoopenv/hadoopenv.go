// Package hadoopenv finds a Hadoop installation as Hadoop's own scripts do.
package hadoopenv

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/colinmarc/hdfs/v2/hadoopconf"
)

// Home is HADOOP_HOME, or else the installation whose hadoop is on PATH.
// It is empty if there is neither.
func Home() string {
	if home := os.Getenv("HADOOP_HOME"); home != "" {
		return home
	}
	command, err := exec.LookPath("hadoop")
	if err == nil {
		command, err = filepath.EvalSymlinks(command)
	}
	if err != nil {
		return ""
	}
	return filepath.Dir(filepath.Dir(command))
}

// Settings reads the site's configuration files. It is nil if there are none.
func Settings() (hadoopconf.HadoopConf, error) {
	conf, err := hadoopconf.LoadFromEnvironment()
	if conf == nil && err == nil {
		if home := Home(); home != "" {
			conf, err = hadoopconf.Load(filepath.Join(home, "etc", "hadoop"))
		}
	}
	if err != nil {
		return nil, fmt.Errorf("reading Hadoop's configuration: %w", err)
	}
	return conf, nil
}
