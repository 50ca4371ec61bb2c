package main

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"runtime"

	"github.com/iceplan/iceplan/abi"
	"github.com/iceplan/iceplan/host/bench/internal/timer"
	"github.com/iceplan/iceplan/host/internal/codec"
	"github.com/iceplan/iceplan/planner"
)

var errDeclined = errors.New("declined")

// cores counts the busy drivers, so that the codecs take only idle cores.
var cores codec.Cores

// handler answers a step. The body is valid until the answer is encoded.
type handler func(kind abi.Kind, body []byte) (any, error)

// driver runs one planner by the steps of docs/abi.md.
type driver struct {
	planner *planner.Planner
	codec   *codec.Codec
	message []byte
}

func newDriver() *driver {
	return &driver{planner: planner.New(func(abi.Limits) {}), codec: codec.New(&cores, runtime.GOMAXPROCS(0))}
}

// run drives an operation to its end. Steps other than plain needs go to handle.
func (d *driver) run(op abi.Operation, request, result any, handle handler) (err error) {
	cores.Enter()
	defer cores.Leave()
	if d.message, err = abi.Append(d.message[:0], request); err != nil {
		return err
	}
	copy(d.planner.Input(len(d.message)), d.message)
	for step := d.planner.Start(op); ; step = d.planner.Resume() {
		kind, body, err := abi.SplitEnvelope[abi.Kind](step)
		switch {
		case err != nil:
			return err
		case kind == abi.StepDone && result == nil:
			return nil
		case kind == abi.StepDone:
			return abi.Unmarshal(body, result)
		case kind == abi.StepError:
			failure := new(abi.Error)
			return errors.Join(abi.Unmarshal(body, failure), failure)
		}
		status := abi.StatusOK
		reply, err := d.serve(kind, body, handle)
		if errors.Is(err, errDeclined) {
			status = abi.StatusDeclined
		} else if err != nil {
			status, reply = abi.StatusError, abi.AsError(err, abi.CodeStorage)
		}
		if d.message, err = abi.AppendEnvelope(d.message[:0], status, reply); err != nil {
			return err
		}
		copy(d.planner.Input(len(d.message)), d.message)
	}
}

func (d *driver) serve(kind abi.Kind, body []byte, handle handler) (any, error) {
	switch {
	case kind == abi.StepRead:
		return answer(body, read)
	case kind == abi.StepList:
		return answer(body, list)
	case kind == abi.StepInflate:
		return answer(body, d.inflate)
	case kind == abi.StepDeflate:
		return answer(body, d.deflate)
	case handle == nil:
		return nil, errDeclined
	}
	return handle(kind, body)
}

// answer decodes a step's body for serve.
func answer[T any](body []byte, serve func(T) (any, error)) (any, error) {
	var request T
	if err := abi.Unmarshal(body, &request); err != nil {
		return nil, err
	}
	return serve(request)
}

func (d *driver) inflate(request abi.Blocks) (any, error) {
	blocks, err := d.codec.Inflate(context.Background(), request.Codec, request.Blocks, request.Limit)
	return abi.Blocks{Blocks: blocks}, err
}

func (d *driver) deflate(request abi.Blocks) (any, error) {
	return abi.Blocks{Blocks: d.codec.Deflate(request.Blocks)}, nil
}

func read(request abi.Read) (any, error) {
	files := make([]abi.FileData, len(request.Files))
	for i, want := range request.Files {
		var err error
		files[i].Data, files[i].Size, err = timer.ReadRange(want.Path, want.Offset, want.Length)
		if errors.Is(err, fs.ErrNotExist) {
			files[i].Error = abi.AsError(err, abi.CodeNotFound)
		} else if err != nil {
			files[i].Error = abi.AsError(err, abi.CodeStorage)
		}
	}
	return abi.ReadResult{Files: files}, nil
}

func list(request abi.List) (any, error) {
	var listing abi.Listing
	files, err := os.ReadDir(request.Path)
	for _, file := range files {
		listing.Names = append(listing.Names, file.Name())
	}
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return listing, err
}
