package sandbox

import (
	"context"
	"errors"
	"sync"

	"github.com/iceplan/iceplan/abi"
)

// Step is a message from the guest. Body is a view of guest memory: it must
// not be touched once the [Handler] has returned and its answer is encoded.
type Step struct {
	Kind abi.Kind
	Body []byte
}

// Handler answers a step. Its error goes to the guest as the answer, unless it
// is [ErrDeclined] or comes from [Abandon].
type Handler func(Step) (answer any, err error)

// ErrDeclined is how a [Handler] declines a step.
var ErrDeclined = errors.New("declined")

// Abandon wraps a [Handler]'s error so that it ends the operation at once,
// without the guest having a say. It returns nil for nil.
func Abandon(err error) error {
	if err == nil {
		return nil
	}
	return abandoned{err}
}

type abandoned struct{ error }

// messages holds encoding buffers, so that an idle instance holds none.
var messages = sync.Pool{New: func() any { return new([]byte) }}

const maxPooledMessage = 16 << 20

// Run drives one operation to its end, and decodes its result unless result
// is nil. When ctx ends, it abandons the operation and returns ctx's error.
func (in *Instance) Run(ctx context.Context, op abi.Operation, request, result any, handle Handler) error {
	buf, _ := messages.Get().(*[]byte)
	defer func() {
		if cap(*buf) <= maxPooledMessage {
			messages.Put(buf)
		}
	}()

	var err error
	in.ended = false
	*buf, err = abi.Append((*buf)[:0], request)
	for export := string(op); err == nil; export = "resume" {
		var step Step
		if step, err = in.next(ctx, export, *buf); err != nil {
			break
		}
		in.ended = step.Kind == abi.StepDone || step.Kind == abi.StepError
		switch step.Kind {
		case abi.StepDone:
			if result == nil {
				return nil
			}
			return abi.Unmarshal(step.Body, result)
		case abi.StepError:
			return decodeError(step.Body)
		default:
			*buf, err = appendAnswer((*buf)[:0], step, handle)
		}
	}
	return err
}

func (in *Instance) next(ctx context.Context, export string, message []byte) (Step, error) {
	if err := ctx.Err(); err != nil {
		return Step{}, err
	}
	raw, err := in.exchange(ctx, export, message)
	if err != nil {
		return Step{}, err
	}
	kind, body, err := abi.SplitEnvelope[abi.Kind](raw)
	if err != nil {
		in.dead = true
	}
	return Step{kind, body}, err
}

func appendAnswer(dst []byte, step Step, handle Handler) ([]byte, error) {
	answer, err := handle(step)
	if err == nil {
		return abi.AppendEnvelope(dst, abi.StatusOK, answer)
	}
	if errors.Is(err, ErrDeclined) {
		return abi.AppendEnvelope(dst, abi.StatusDeclined, nil)
	}
	if a, ok := errors.AsType[abandoned](err); ok {
		return dst, a.error
	}
	return abi.AppendEnvelope(dst, abi.StatusError, abi.AsError(err, abi.CodeInternal))
}

func decodeError(body []byte) error {
	var e abi.Error
	if err := abi.Unmarshal(body, &e); err != nil {
		return err
	}
	return &e
}
