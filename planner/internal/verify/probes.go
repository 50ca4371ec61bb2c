package verify

import (
	"errors"
	"maps"
	"slices"

	"github.com/iceplan/iceplan/abi"
	"github.com/iceplan/iceplan/planner/internal/deletes"
	"github.com/iceplan/iceplan/planner/internal/manifests"
	"github.com/iceplan/iceplan/planner/internal/phrase"
)

// probeBatch is how many files are asked about in one step. The host overlaps the requests.
const probeBatch = 512

// probes asks whether data and delete files exist, and reads no byte of them.
type probes struct {
	pending []probe
	// sound says of each file that was asked about whether nothing was found wrong with it.
	sound    map[probeKey]bool
	answered int64
	refusals map[abi.Code]*refusal
}

type probeKey struct {
	path uint64
	size int64
}

type probe struct {
	probeKey
	location string
	manifest *digest
	// overstates is set for a writer that gives each file the size of its whole commit.
	overstates bool
}

// refusal counts the files that a store would not answer for, for one kind of reason.
type refusal struct {
	first Problem
	files int64
}

func (v *verifier) lookFor(e *manifests.Entry, manifest *digest) {
	key := probeKey{deletes.HashPath(e.Path()), e.FileSize()}
	if sound, asked := v.probes.sound[key]; asked {
		manifest.lacksFiles = manifest.lacksFiles || !sound
		return
	}
	v.probes.pending = append(v.probes.pending, probe{key, v.ResolveContent(string(e.Path())), manifest, e.Manifest.HasPhantoms()})
	if len(v.probes.pending) == probeBatch {
		v.probe()
	}
}

// probe asks about the files that are pending.
func (v *verifier) probe() {
	p := &v.probes
	if len(p.pending) == 0 || v.failure != nil {
		return
	}
	if p.sound == nil {
		p.sound, p.refusals = map[probeKey]bool{}, map[abi.Code]*refusal{}
	}
	// Many deletion vectors share a file, and come together.
	distinct := slices.CompactFunc(slices.Clone(p.pending), func(a, b probe) bool { return a.probeKey == b.probeKey })
	locations := make([]string, len(distinct))
	for i, asked := range distinct {
		locations[i] = asked.location
	}
	answers, err := v.Host.Sizes(locations)
	v.fail(err)
	for i, answer := range answers {
		p.sound[distinct[i].probeKey] = v.judge(distinct[i], answer.Size, answer.Err)
	}
	for _, asked := range p.pending {
		asked.manifest.lacksFiles = asked.manifest.lacksFiles || !p.sound[asked.probeKey]
	}
	p.pending = p.pending[:0]
}

func (v *verifier) judge(asked probe, size int64, err error) (sound bool) {
	if err != nil && !errors.Is(err, abi.CodeNotFound) {
		v.noteRefusal(asked.location, err)
		return true
	}
	v.probes.answered++
	switch {
	case err != nil:
		v.report(problem(Damage, kindContentFile, asked.location, "the file does not exist"))
	case size < asked.size && asked.overstates:
		v.report(problem(Suspect, kindContentFile, asked.location, "it has %d bytes where its manifest says %d, but its writer seems to be one that overstates sizes", size, asked.size))
		return true
	case size != asked.size:
		v.report(problem(Damage, kindContentFile, asked.location, "it has %d bytes where its manifest says %d", size, asked.size))
	default:
		return true
	}
	return false
}

func (v *verifier) noteRefusal(location string, err error) {
	p, fatal := failedRead(err)
	v.fail(fatal)
	code := abi.AsError(err, abi.CodeStorage).Code
	if v.probes.refusals[code] == nil {
		v.probes.refusals[code] = &refusal{first: problem(NotChecked, kindContentFile, location, "%s", p.Message)}
	}
	v.probes.refusals[code].files++
}

// reportUnprobed gives one problem for each kind of refusal, since that tends to hold for every file.
func (v *verifier) reportUnprobed() {
	v.snapshot = nil
	for _, code := range slices.Sorted(maps.Keys(v.probes.refusals)) {
		r := v.probes.refusals[code]
		r.first.Message = phrase.Plural(r.files, "file") + " could not be looked for, starting with this one: " + r.first.Message
		v.report(r.first)
	}
}
