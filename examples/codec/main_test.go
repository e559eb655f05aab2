package main

import (
	"fmt"
	"net/netip"
	"testing"

	"github.com/reparto/reparto/repartotest"
)

func TestTheCodecSurvivesAShake(t *testing.T) {
	var visits []visit
	for _, text := range []string{"fe80::1%eth0", "192.0.2.10", "192.0.2.9", "::ffff:192.0.2.9", "192.0.2.9"} {
		visits = append(visits, visit{netip.MustParseAddr(text)})
	}
	var got string
	for _, c := range repartotest.Shake(t, job, visits) {
		got += fmt.Sprintf("%v=%d ", c.Address, c.Visits)
	}
	if want := "192.0.2.9=3 192.0.2.10=1 fe80::1=1 "; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
