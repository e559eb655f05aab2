// Package spark runs jobs on a Spark cluster, through spark-submit and a small
// PySpark driver, on the master that Spark's configuration names.
//
// Package [engine] says what a program must do to run there.
// The installation is SPARK_HOME, or that of the spark-submit on PATH.
package spark

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/reparto/reparto"
	"github.com/reparto/reparto/engine"
	"github.com/reparto/reparto/internal/cluster"
)

// New returns an engine for reparto.Options.
func New(options engine.Options) reparto.Engine {
	return cluster.New(options, find)
}

//go:embed driver.py
var driver []byte

// The driver starts the lines that are meant for us with these.
const (
	idPrefix      = "reparto-application: "
	failurePrefix = "reparto-failure: "
)

type installation struct{ submit string }

func find() (cluster.Scheduler, error) {
	name := "spark-submit"
	if home := os.Getenv("SPARK_HOME"); home != "" {
		name = filepath.Join(home, "bin", name)
	}
	submit, err := exec.LookPath(name)
	if err != nil {
		return nil, errors.New("found no Spark installation; set SPARK_HOME to the folder that has bin/spark-submit, or put that on PATH")
	}
	return installation{submit}.run, nil
}

// run implements cluster.Scheduler. The application lives as long as its driver.
func (i installation) run(ctx context.Context, app *cluster.Application) (id string, err error) {
	script := filepath.Join(app.Scratch, "reparto_driver.py")
	if err := os.WriteFile(script, driver, 0o600); err != nil {
		return "", err
	}
	var failure []string
	client, err := cluster.Start(exec.Command(i.submit, arguments(app, script)...), func(line string) {
		if name, ok := strings.CutPrefix(line, idPrefix); ok {
			id = name
		} else if text, ok := strings.CutPrefix(line, failurePrefix); ok {
			failure = append(failure, text)
		}
	})
	if err != nil {
		return "", err
	}
	select {
	case <-ctx.Done():
		client.Stop()
		return id, ctx.Err()
	case <-client.Ended:
	}
	why := cmp.Or(strings.Join(failure, "\n"), client.LastWords())
	switch {
	case client.Err == nil:
		return id, nil
	case id == "":
		return "", fmt.Errorf("the job did not start on Spark:\n%s", why)
	}
	var status int
	if _, err := fmt.Sscanf(why, "the task's program exited with status %d", &status); err == nil && cluster.Explain(status) != "" {
		why = cluster.Explain(status) + "\n" + why
	}
	return id, fmt.Errorf("%s failed: %s", id, why)
}

func arguments(app *cluster.Application, script string) []string {
	resources := map[string]string{"spark.app.name": app.Name}
	if app.Cores > 1 {
		resources["spark.task.cpus"] = strconv.Itoa(app.Cores)
	}
	if app.Queue != "" {
		resources["spark.yarn.queue"] = app.Queue
	}
	args := append(cluster.Settings("--conf", resources, app.Properties), "--deploy-mode", "client", script,
		strconv.Itoa(app.Maps), strconv.Itoa(app.Reducers), strconv.FormatInt(app.Memory>>20, 10), cluster.Script)
	for _, file := range app.Files {
		args = append(args, cluster.FileURL(file))
	}
	return args
}
