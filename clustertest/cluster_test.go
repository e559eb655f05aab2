package clustertest

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/reparto/reparto/store/hdfs"
)

// An application is what a cluster's own records say of one.
type application struct {
	ID, Name, Queue, State, FinalStatus string
}

func (s *site) ask(url string, answer any) {
	client := http.Client{Transport: &http.Transport{DisableKeepAlives: true}} // and no proxy
	response, err := client.Get(url)
	s.check(err)
	defer response.Body.Close()
	s.check(json.NewDecoder(response.Body).Decode(answer))
}

func (s *site) applications() (all []application) {
	switch s.engine {
	case "hadoop":
		var answer struct{ Apps struct{ App []application } }
		s.ask(os.Getenv("REPARTO_YARN_URL")+"/ws/v1/cluster/apps", &answer)
		return answer.Apps.App
	case "spark":
		var answer struct{ ActiveApps, CompletedApps []application }
		s.ask(os.Getenv("REPARTO_SPARK_URL")+"/json/", &answer)
		return append(answer.ActiveApps, answer.CompletedApps...)
	}
	entries, err := os.ReadDir(s.log)
	s.check(err)
	for _, entry := range entries {
		all = append(all, application{ID: entry.Name(), State: "FINISHED"})
	}
	return all
}

// since returns the applications that have started, once all of them have ended.
func (s *site) since(before []application) (started []application) {
	s.await("the applications to end", func() bool {
		started = slices.DeleteFunc(s.applications(), func(a application) bool {
			return slices.ContainsFunc(before, func(b application) bool { return a.ID == b.ID })
		})
		return !slices.ContainsFunc(started, func(a application) bool {
			return a.State != "FINISHED" && a.State != "KILLED" && a.State != "FAILED"
		})
	})
	return started
}

// checkRan wants so many new applications, and the word of the cluster's own
// logs that their tasks ran in its containers or executors.
func (s *site) checkRan(before []application, want int) {
	s.Helper()
	started := s.since(before)
	if len(started) != want {
		s.Errorf("%s ran %v, want %d applications", s.engine, started, want)
	}
	for _, app := range started {
		logs := map[string]string{"hadoop": "containers/" + app.ID + "/*/stderr", "spark": "spark-worker-*/" + app.ID + "/*/stderr"}[s.engine]
		if logs != "" && s.countInLogs(logs, "hello from init") == 0 {
			s.Errorf("no task of %s left a trace in %s", app.ID, logs)
		}
	}
}

func (s *site) countInLogs(pattern, text string) (n int) {
	logs, _ := filepath.Glob(filepath.Join(os.Getenv("REPARTO_CLUSTER_DIR"), "logs", pattern))
	for _, log := range logs {
		content, _ := os.ReadFile(log) // it may be a folder
		n += strings.Count(string(content), text)
	}
	return n
}

func checkNothingStaged(t *testing.T) {
	files, ctx := hdfs.New(), context.WithoutCancel(t.Context())
	home, err := files.Home(ctx)
	if err != nil {
		t.Fatal(err)
	}
	if left, err := files.List(ctx, home); len(left) > 0 || err != nil && !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("left in %s: %v, %v", home, left, err)
	}
}
