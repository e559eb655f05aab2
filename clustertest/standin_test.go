package clustertest

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"net/url"
	"os"
	"os/exec"
	"path"
	"slices"
	"strconv"
)

// standIn takes the arguments of spark-submit, and is the worst scheduler that
// the protocol allows: it starts tasks backwards, runs each twice, and delivers
// frames in any order, from either attempt.
func standIn(args []string) error {
	args = args[slices.Index(args, "--deploy-mode")+3:]
	maps, _ := strconv.Atoi(args[0])
	reducers, _ := strconv.Atoi(args[1])
	file, err := url.Parse(args[4])
	if err != nil {
		return err
	}
	script := path.Join(path.Dir(file.Path), args[3])
	node, err := os.MkdirTemp(os.Getenv(standInLog), "application-")
	if err != nil {
		return err
	}
	fmt.Println("reparto-application:", path.Base(node))
	run := func(role string, input []byte) (output []byte, err error) {
		for range 3 {
			cmd := exec.Command("/bin/sh", script, role)
			cmd.Dir, cmd.Stdin, cmd.Stderr = node, bytes.NewReader(input), os.Stderr
			if output, err = cmd.Output(); err == nil {
				break
			}
		}
		return output, err
	}

	random := rand.New(rand.NewPCG(1, 2))
	frames := make([][][]byte, reducers)
	for number := maps - 1; number >= 0; number-- {
		for attempt := range 2 {
			output, err := run("map", fmt.Appendln(nil, number))
			if err != nil {
				return err
			}
			for len(output) > 0 {
				keyLen := binary.BigEndian.Uint32(output)
				size := 8 + keyLen + binary.BigEndian.Uint32(output[4+keyLen:])
				if partition := binary.BigEndian.Uint32(output[8:]); int(partition)%2 == attempt {
					frames[partition] = append(frames[partition], output[:size])
				}
				output = output[size:]
			}
		}
	}
	for _, some := range slices.Backward(frames) {
		for range 2 {
			random.Shuffle(len(some), func(i, j int) { some[i], some[j] = some[j], some[i] })
			if _, err := run("reduce", slices.Concat(some...)); err != nil {
				return err
			}
		}
	}
	return nil
}
