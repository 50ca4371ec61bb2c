package index

import (
	"errors"

	"github.com/iceplan/iceplan/abi"
	"github.com/iceplan/iceplan/planner/internal/fault"
	"github.com/iceplan/iceplan/planner/internal/manifests"
)

// replay visits the fetched entries of a manifest, and warns as reading it would.
func (s *Source) replay(m *manifests.File, v manifests.Visitor) error {
	h := s.held[m]
	delete(s.held, m)
	if h.summaries[0].byName != 0 {
		s.reader.WarnOfNames(m.Location)
	}
	err := s.replayShares(m, h)
	if err == nil {
		err = s.replayEntries(m, h, v.Entry)
	}
	if errors.Is(err, manifests.ErrMalformed) {
		// Damage breaks a seal, so this is a forgery or our own fault. Entries have been visited, so it cannot be a miss.
		err = abi.Errorf(abi.CodeInternal, "the manifest index holds a malformed entry of it; plan without the index")
	}
	if err != nil {
		return fault.In(m.Location, err)
	}
	return s.reader.Finish(m, h.summaries[0].counts, v)
}

func (s *Source) replayEntries(m *manifests.File, h *held, visit func(*manifests.Entry) error) error {
	if len(h.candidates) == 0 {
		return nil
	}
	if err := s.restorer.Open(m, s.specs.ByID(m.SpecID), h.schema); err != nil {
		return err
	}
	columns, pages, lastPage := newColumnCursors(h.statistics), h.pages, int32(-1)
	var page cursor
	for _, position := range h.candidates {
		if position/pageEntries != lastPage {
			page, pages, lastPage = cursor{blob: pages[0]}, pages[1:], position/pageEntries
		}
		s.host.Work(500 + 300*len(h.statistics))
		e, err := s.restorer.Entry(page.at(position%pageEntries), columns.at(position))
		if err != nil {
			return err
		}
		if err := visit(e); err != nil {
			return err
		}
	}
	return nil
}
