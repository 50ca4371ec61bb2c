// Command plan-service serves the scan-planning endpoints of the Iceberg REST
// catalog to several tenants, from one iceplan runtime. See README.md.
package main

import (
	"context"
	"errors"
	"flag"
	"log/slog"
	"net"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/iceplan/iceplan/host"
)

func main() {
	listen := flag.String("listen", "127.0.0.1:8181", "the `address` to serve on")
	tenants := flag.String("tenants", "tenants.json", "the `file` that lists the tenants")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := serve(ctx, *listen, *tenants)
	stop()
	if err != nil {
		slog.Error(err.Error())
		os.Exit(1)
	}
}

func serve(ctx context.Context, address, tenantsFile string) error {
	configs, err := readTenants(tenantsFile)
	if err != nil {
		return err
	}
	rt, err := host.New(ctx, host.Options{Logger: slog.Default()})
	if err != nil {
		return err
	}
	defer rt.Close()
	s := newService(rt, configs, defaultPacing)
	defer s.close()

	listener, err := net.Listen("tcp", address)
	if err != nil {
		return err
	}
	server := &http.Server{Handler: s.handler(), ReadTimeout: time.Minute, WriteTimeout: 5 * time.Minute}
	stop := context.AfterFunc(ctx, func() { _ = server.Close() }) // Plans do not outlive the process anyway.
	defer stop()
	slog.Info("serving", "uri", "http://"+listener.Addr().String(), "tenants", len(configs))
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
