package storetest

import (
	"io"
	"net"
	"sync/atomic"
	"testing"
)

// A Proxy forwards connections to one server, and breaks them.
type Proxy struct {
	Address string       // on loopback
	Cuts    atomic.Int64 // how many connections it has broken
}

// NewProxy starts a proxy that hangs up at once on its first connection, and on
// each later one after limit bytes from the server.
func NewProxy(t *testing.T, server string, limit int64) *Proxy {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	p := &Proxy{Address: listener.Addr().String()}
	go func() {
		for allowed := int64(0); ; allowed = limit {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go p.forward(client, server, allowed)
		}
	}()
	return p
}

func (p *Proxy) forward(client net.Conn, address string, limit int64) {
	defer client.Close()
	server, err := net.Dial("tcp", address)
	if err != nil {
		return
	}
	defer server.Close()
	go func() {
		_, _ = io.Copy(server, client)
		server.Close()
	}()
	if _, err := io.CopyN(client, server, limit); err == nil {
		p.Cuts.Add(1)
	}
}
