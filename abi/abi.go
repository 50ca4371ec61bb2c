// Package abi defines the messages between the iceplan wasm module and its
// hosts, and the msgpack coding of them. docs/abi.md is the reference.
//
// Go programs that plan tables want package host instead.
package abi

// Version is what the module's abi_version export returns. Additions do not
// change it.
const Version = 1

// Operation is the name of an export that starts an operation.
type Operation string

// The operations.
const (
	OpOpen     Operation = "open"
	OpDescribe Operation = "describe"
	OpPlan     Operation = "plan"
	OpInspect  Operation = "inspect"
	OpRewrite  Operation = "rewrite"
	OpRunShard Operation = "run_shard"
	OpHealth   Operation = "health"
	OpVerify   Operation = "verify"
	OpDiff     Operation = "diff"
)

// Kind says what a step is.
type Kind string

// Steps that end an operation, and notices.
const (
	StepDone     Kind = "done"
	StepError    Kind = "error"
	StepTick     Kind = "tick"
	StepProgress Kind = "progress"
	StepWarning  Kind = "warning"
)

// Steps that ask the host for something.
const (
	StepRead     Kind = "read"
	StepList     Kind = "list"
	StepInflate  Kind = "inflate"
	StepFork     Kind = "fork"
	StepJoin     Kind = "join"
	StepNow      Kind = "now"
	StepSleep    Kind = "sleep"
	StepChoose   Kind = "choose"
	StepDeflate  Kind = "deflate"
	StepCollect  Kind = "collect"
	StepSpill    Kind = "spill"
	StepUnspill  Kind = "unspill"
	StepWrite    Kind = "write"
	StepMove     Kind = "move"
	StepDelete   Kind = "delete"
	StepLoad     Kind = "load"
	StepCommit   Kind = "commit"
	StepCompare  Kind = "compare"
	StepRecall   Kind = "recall"
	StepRemember Kind = "remember"
)

// Steps that carry output.
const (
	StepSnapshots   Kind = "snapshots"
	StepHistory     Kind = "history"
	StepManifests   Kind = "manifests"
	StepScan        Kind = "scan"
	StepDeleteFiles Kind = "delete-files"
	StepTasks       Kind = "tasks"
	StepGroups      Kind = "groups"
	StepSkips       Kind = "skips"
	StepPartial     Kind = "partial"
	StepColumns     Kind = "columns"
	StepRows        Kind = "rows"
)

// Status says how the host answered a step.
type Status string

// The statuses of an answer.
const (
	StatusOK       Status = "ok"
	StatusDeclined Status = "declined"
	StatusError    Status = "error"
)

// AppendEnvelope appends a step or an answer.
func AppendEnvelope[T Kind | Status](dst []byte, tag T, body any) ([]byte, error) {
	return Append(AppendString(AppendArray(dst, 2), string(tag)), body)
}

// SplitEnvelope returns the tag of a step or an answer, and its body for
// [Unmarshal]. The body aliases msg.
func SplitEnvelope[T Kind | Status](msg []byte) (tag T, body []byte, err error) {
	r := NewReader(msg)
	if r.Array() < 2 {
		r.Fail("an envelope needs a tag and a body")
	}
	tag = T(r.Str())
	body = r.Raw()
	return tag, body, r.Err()
}
