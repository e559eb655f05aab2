// Package s3 stores files in Amazon S3, or in a server that speaks its protocol.
// Paths are s3://bucket/key or s3a://bucket/key.
//
// Settings come from where the AWS tools keep them: the environment, then the
// profile AWS_PROFILE (or "default") of the shared credentials and config files.
// The endpoint is AWS_ENDPOINT_URL_S3, AWS_ENDPOINT_URL or endpoint_url, and the
// region is AWS_REGION, AWS_DEFAULT_REGION or region. Credentials are the first of:
//
//   - AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY and AWS_SESSION_TOKEN
//   - the profile's keys, credential_process or single sign-on
//   - the role of a web identity or a container
//   - the instance's role, unless AWS_EC2_METADATA_DISABLED is true
//
// A profile with role_arn is refused. The tests run against MinIO, and cover
// neither Amazon's own service, nor single sign-on, nor roles.
package s3

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/minio/minio-go/v7"
	"golang.org/x/sync/errgroup"

	"github.com/reparto/reparto/store"
	"github.com/reparto/reparto/store/internal/remote"
)

const (
	maxPlainCopy   = 5 << 30 // S3 copies a larger object only in parts
	parallelCopies = 16
)

// Store is a [store.Store] for S3. A folder exists while it holds something.
type Store struct {
	connect func() (*minio.Client, error)
}

// New returns a Store that reads its settings when it is first used.
func New() *Store {
	return &Store{connect: sync.OnceValues(connect)}
}

// Flat implements [store.Flat].
func (*Store) Flat() {}

// Stat implements [store.Store].
func (s *Store) Stat(ctx context.Context, path string) (_ store.Info, err error) {
	defer blame(&err, "stat", path)
	at, err := s.locate(path)
	if err != nil {
		return store.Info{}, err
	}
	return at.stat(ctx)
}

// List implements [store.Store].
func (s *Store) List(ctx context.Context, dir string) (_ []store.Info, err error) {
	defer blame(&err, "list", dir)
	at, err := s.locate(dir)
	if err != nil {
		return nil, err
	}
	objects, err := at.list(ctx, minio.ListObjectsOptions{})
	if err != nil {
		return nil, err
	}
	if len(objects) == 0 && at.key != "" {
		return nil, fs.ErrNotExist
	}
	infos := make([]store.Info, 0, len(objects))
	for _, object := range objects {
		name, isDir := strings.CutSuffix(strings.TrimPrefix(object.Key, at.prefix()), "/")
		switch {
		case name != "":
			infos = append(infos, store.Info{Name: name, Size: object.Size, IsDir: isDir})
		case isDir:
			return nil, fmt.Errorf("the keys under %q have two slashes in a row, so they are in no folder; rename them", object.Key)
		} // what remains is the marker that consoles make for the folder itself
	}
	slices.SortStableFunc(infos, func(a, b store.Info) int { return strings.Compare(a.Name, b.Name) })
	return infos, nil
}

// Rename implements [store.Store]. The server copies every object, and only
// then are the originals removed.
func (s *Store) Rename(ctx context.Context, from, to string) (err error) {
	defer blame(&err, "rename", from)
	source, err := s.locate(from)
	if err != nil {
		return err
	}
	target, err := s.locate(to)
	if err != nil {
		return err
	}
	info, err := source.stat(ctx)
	if err != nil || source == target {
		return err
	}
	existing, err := target.stat(ctx)
	switch {
	case err == nil && (info.IsDir || existing.IsDir):
		return fmt.Errorf("%s: %w", to, fs.ErrExist)
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return err
	case source.bucket == target.bucket && strings.HasPrefix(target.key, source.prefix()) || source.key == "":
		return errors.New("cannot move a whole bucket, or a folder into itself")
	}
	objects := []minio.ObjectInfo{{Key: source.key, Size: info.Size}}
	if info.IsDir {
		if objects, err = source.list(ctx, minio.ListObjectsOptions{Recursive: true}); err != nil {
			return err
		}
	}
	if err := source.copyTo(ctx, target, objects); err != nil {
		return err
	}
	return source.remove(ctx, objects)
}

// RemoveAll implements [store.Store]. It refuses to empty a whole bucket.
func (s *Store) RemoveAll(ctx context.Context, path string) (err error) {
	defer blame(&err, "remove", path)
	at, err := s.locate(path)
	if err != nil {
		return err
	}
	if at.key == "" {
		return errors.New("will not empty a whole bucket; name a folder in it")
	}
	info, err := at.stat(ctx)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case !info.IsDir:
		return at.client.RemoveObject(ctx, at.bucket, at.key, minio.RemoveObjectOptions{})
	}
	objects, err := at.list(ctx, minio.ListObjectsOptions{Recursive: true})
	if err != nil {
		return err
	}
	return at.remove(ctx, objects)
}

// A location is an object or a folder. Its key is empty for the bucket itself.
type location struct {
	client      *minio.Client
	bucket, key string
}

func (s *Store) locate(path string) (location, error) {
	bucket, key, err := remote.Split(path)
	if err != nil {
		return location{}, err
	}
	client, err := s.connect()
	return location{client, bucket, key}, err
}

func (at location) prefix() string {
	if at.key == "" {
		return ""
	}
	return at.key + "/"
}

func (at location) stat(ctx context.Context) (store.Info, error) {
	name := path.Base(at.bucket + "/" + at.key)
	absent := fs.ErrNotExist
	if at.key != "" {
		object, err := at.client.StatObject(ctx, at.bucket, at.key, minio.StatObjectOptions{})
		// A policy that grants only "folder/*" forbids asking for the object "folder".
		if absent = translate(err); !errors.Is(absent, fs.ErrNotExist) && !errors.Is(absent, fs.ErrPermission) {
			return store.Info{Name: name, Size: object.Size}, absent
		}
	}
	folder := store.Info{Name: name, IsDir: true}
	for first := range at.client.ListObjectsIter(ctx, at.bucket, minio.ListObjectsOptions{Prefix: at.prefix(), MaxKeys: 1}) {
		return folder, translate(first.Err)
	}
	if err := ctx.Err(); err != nil || at.key == "" {
		return folder, err
	}
	return store.Info{}, absent
}

// list returns every page of what lies in the folder.
func (at location) list(ctx context.Context, options minio.ListObjectsOptions) ([]minio.ObjectInfo, error) {
	options.Prefix = at.prefix()
	var objects []minio.ObjectInfo
	for object := range at.client.ListObjectsIter(ctx, at.bucket, options) {
		if object.Err != nil {
			return nil, object.Err
		}
		objects = append(objects, minio.ObjectInfo{Key: object.Key, Size: object.Size})
	}
	return objects, ctx.Err() // a cancelled listing just stops
}

func (at location) copyTo(ctx context.Context, target location, objects []minio.ObjectInfo) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelCopies)
	for _, object := range objects {
		from := minio.CopySrcOptions{Bucket: at.bucket, Object: object.Key}
		to := minio.CopyDestOptions{Bucket: target.bucket, Object: target.key + strings.TrimPrefix(object.Key, at.key)}
		group.Go(func() (err error) {
			if object.Size > maxPlainCopy {
				_, err = at.client.ComposeObject(ctx, to, from)
			} else {
				_, err = at.client.CopyObject(ctx, to, from)
			}
			return err
		})
	}
	return group.Wait()
}

func (at location) remove(ctx context.Context, objects []minio.ObjectInfo) error {
	results, err := at.client.RemoveObjectsWithIter(ctx, at.bucket, slices.Values(objects), minio.RemoveObjectsOptions{})
	if err != nil {
		return err
	}
	for result := range results {
		if result.Err != nil {
			return result.Err
		}
	}
	return ctx.Err()
}

// translate makes the server's refusals match the errors of [fs].
func translate(err error) error {
	switch response := minio.ToErrorResponse(err); {
	case response.Code == minio.NoSuchBucket:
		return fmt.Errorf("%w: there is no such bucket", fs.ErrNotExist)
	case response.Code == minio.NoSuchKey:
		return fs.ErrNotExist
	case response.StatusCode == http.StatusForbidden:
		// The rest of such a response can quote the request's token.
		return fmt.Errorf("%w (%s): check the credentials and the bucket's policy", fs.ErrPermission, response.Code)
	}
	return err
}

func blame(err *error, op, path string) {
	*err = translate(*err)
	remote.Blame(err, op, path)
}
