// Codec counts a log's visits by IP address, with a hand-written codec for the key.
package main

import (
	"errors"
	"net/netip"

	"github.com/reparto/reparto"
	"github.com/reparto/reparto/app"
)

// An address needs a codec of its own, because the fields of netip.Addr are private.
type address netip.Addr

// AppendKey writes the length and then the bytes. So the encoding shows where
// it ends, IPv4 sorts before IPv6, and each sorts by number.
func (a address) AppendKey(dst []byte) []byte {
	raw := netip.Addr(a).AsSlice()
	return append(append(dst, byte(len(raw))), raw...)
}

// DecodeKey reads one address from the start of src, and returns its length.
func (a *address) DecodeKey(src []byte) (int, error) {
	if len(src) == 0 || len(src) <= int(src[0]) {
		return 0, errors.New("an address is cut short")
	}
	n := 1 + int(src[0])
	return n, (*netip.Addr)(a).UnmarshalBinary(src[1:n])
}

func (a address) String() string { return netip.Addr(a).String() }

type visit struct{ Address netip.Addr }

type count struct {
	Address address
	Visits  int
}

var job = reparto.Job[visit, address, int, count]{
	Map: func(v visit, out *reparto.Emitter[address, int]) error {
		out.Emit(address(v.Address.Unmap().WithZone("")), 1)
		return nil
	},
	Combine: reparto.Add[int],
	Reduce: func(g *reparto.Group[address, int], out *reparto.Output[count]) error {
		out.Write(count{g.Key(), g.Value()})
		return nil
	},
}

func main() { app.Main(job) }
