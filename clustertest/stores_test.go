package clustertest

import (
	"crypto/rand"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/reparto/reparto/input"
	"github.com/reparto/reparto/store"
	"github.com/reparto/reparto/store/hdfs"
	"github.com/reparto/reparto/store/s3"
)

func (s *site) read(from store.Store, path string) string {
	file, err := from.Open(s.Context(), path)
	s.check(err)
	defer file.Close()
	content, err := io.ReadAll(file)
	s.check(err)
	return string(content)
}

func TestRemoteStores(t *testing.T) {
	if !onCluster() {
		t.Skip("needs scripts/with-cluster")
	}
	secret := os.Getenv("AWS_SECRET_ACCESS_KEY")
	if !strings.HasPrefix(os.Getenv("AWS_ENDPOINT_URL"), "http://127.0.0.1:") || secret == "" || os.Getenv("AWS_EC2_METADATA_DISABLED") != "true" {
		t.Fatal("S3 must be a server on loopback, with keys of its own")
	}
	for variable, remote := range map[string]store.Store{"REPARTO_HDFS": hdfs.New(), "REPARTO_S3": s3.New()} {
		test := func(s *site) {
			want := s.locally("air", "peak", "air.csv", "-r", "4", "--out-dir", "out")
			root := os.Getenv(variable) + "/" + rand.Text()
			file, err := remote.Create(s.Context(), root+"/air.csv")
			s.check(err)
			_, err = io.WriteString(file, usualFiles()["air.csv"])
			s.check(err)
			s.check(file.Close())

			got := s.run("air", "peak", root+"/air.csv", "-r", "4", "--out-dir", root+"/out")
			parts, _ := remote.List(s.Context(), root+"/out") // if there are none, compare says why
			for _, part := range parts {
				got.Files["out/"+part.Name] = s.read(remote, root+"/out/"+part.Name)
			}
			s.compare(want, got)
			if left, err := remote.List(s.Context(), root); len(left) != 2 {
				s.Errorf("%s holds %v, %v", root, left, err)
			}
		}
		t.Run(variable, func(t *testing.T) {
			t.Run(local, func(t *testing.T) { test(newSite(t, local)) })
			onReal(t, test)
		})
	}

	s := newSite(t, local)
	stores := store.Set{"hdfs": hdfs.New()}
	records, err := input.List(t.Context(), stores, os.Getenv("REPARTO_CLUSTER_DIR")+"/logs", "hdfs:///tmp/hadoop-yarn/staging/history")
	s.check(err)
	kinds := map[string]bool{}
	for _, record := range records {
		from, err := stores.For(record.Path)
		s.check(err)
		if _, name := store.Split(record.Path); name != "reparto-program" && record.Size > 0 {
			kinds[name[strings.LastIndexAny(name, "._")+1:]] = true
			if strings.Contains(s.read(from, record.Path), secret) {
				t.Errorf("the secret key is in %s", record.Path)
			}
		}
	}
	if !kinds["xml"] || !kinds["stderr"] {
		t.Errorf("found no job's properties and logs among %v", slices.Sorted(maps.Keys(kinds)))
	}
}
