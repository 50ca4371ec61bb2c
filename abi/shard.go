package abi

// Fork is the body of [StepFork]: shards that other instances can run.
type Fork struct {
	Context []byte  `json:"context"`
	Shards  []Shard `json:"shards"`
}

// Shard is an independent part of a plan.
type Shard struct {
	Work []byte `json:"work"`
	// Paths are the files that it will read.
	Paths []string `json:"paths"`
}

// ShardRequest starts [OpRunShard].
type ShardRequest struct {
	Limits Limits `json:"limits"`
	// Context may be nil when the instance last ran a shard of the same fork.
	Context []byte `json:"context,omitempty"`
	Work    []byte `json:"work"`
}
