package health

import (
	"github.com/iceplan/iceplan/planner/internal/deletes"
	"github.com/iceplan/iceplan/planner/internal/manifests"
	"github.com/iceplan/iceplan/planner/internal/partition"
	"github.com/iceplan/iceplan/planner/internal/pruning"
	"github.com/iceplan/iceplan/planner/internal/tables"
	"github.com/iceplan/iceplan/planner/internal/types"
)

// survey is what one pass over a snapshot's manifests learns.
type survey struct {
	*tables.Table
	selector  *tables.Selector
	specs     partition.Specs
	manifests []*manifests.File
	smallSize int64

	all        usage
	partitions map[string]*usage
	places     manifests.PerPartition[*place]
	layouts    map[*partition.Spec]*layout
	columns    coverage

	deleteFiles []deleteFile
	deleteList  deletes.Lister
	deleteIndex *deletes.Index
	// contradiction is the first reason why deletes could not be matched to data.
	contradiction error
	metrics       pruning.Metrics
	matches       []int64
}

// usage counts the data files of a partition, or of all.
type usage struct {
	files, rows, small, smallBytes int64
	// deleteFiles counts those that apply to something.
	deleteFiles int64
}

// place is what the entries of one partition share.
type place struct {
	*usage
	tuple   partition.Tuple
	deletes *deletes.Partition
	// sortKeys are the partition's keys in each of its layout's orders.
	sortKeys []string
	// seenIn is the last manifest that had it.
	seenIn *manifests.File
}

type deleteFile struct {
	path      string
	rows      int64
	partition *usage
	applies   bool
}

func takeSurvey(table *tables.Table, selector *tables.Selector) (*survey, error) {
	snapshot, err := selector.Snapshot()
	if err != nil {
		return nil, err
	}
	listed, err := table.Manifests(snapshot)
	if err == nil {
		err = table.CheckTotals(snapshot, listed, manifests.Tolerant)
	}
	if err != nil {
		return nil, err
	}
	s := &survey{
		Table: table, selector: selector, specs: table.Specs(selector.Schema), manifests: manifests.Distinct(listed),
		smallSize: SmallFileSize(table.Table), partitions: map[string]*usage{}, layouts: map[*partition.Spec]*layout{},
		columns: newCoverage(selector.Schema),
	}
	s.places.Build = s.newPlace
	s.deleteList.Column = func(id int) *types.Column { return table.Column(selector.Schema, id) }
	if err := s.read(true, s.addDeleteFile); err != nil {
		return nil, err
	}
	if s.contradiction == nil {
		s.deleteIndex, s.contradiction = deletes.NewIndex(s.deleteList.List, table.Host.Work)
	}
	return s, s.read(false, s.addDataFile)
}

// read visits the live entries of the delete manifests, or of the others.
func (s *survey) read(deleteManifests bool, add func(*manifests.Entry, *place)) error {
	var files []*manifests.File
	for _, m := range s.manifests {
		if m.Deletes == deleteManifests {
			files = append(files, m)
		}
	}
	done := 0
	return s.Reader.Entries(files, s.specs, manifests.Visitor{
		Entry: func(e *manifests.Entry) error {
			if e.Status == manifests.Deleted {
				return nil
			}
			p, err := s.places.For(e)
			if err == nil {
				add(e, p)
			}
			return err
		},
		Done: func(m *manifests.File) {
			done++
			if done%16 == 0 {
				s.Host.Progress("reading manifests of "+m.Content(), done, len(files))
			}
		},
	})
}

func (s *survey) newPlace(t partition.Tuple) *place {
	s.Host.Work(3000)
	name := t.String()
	if s.partitions[name] == nil {
		s.partitions[name] = &usage{}
	}
	return &place{usage: s.partitions[name], tuple: t}
}

func (s *survey) addDeleteFile(e *manifests.Entry, p *place) {
	if s.contradiction == nil {
		_, _, s.contradiction = s.deleteList.Add(e, p.tuple.Key())
	}
	s.deleteFiles = append(s.deleteFiles, deleteFile{path: string(e.Path()), rows: max(e.RecordCount(), 0), partition: p.usage})
}

func (s *survey) addDataFile(e *manifests.Entry, p *place) {
	rows, size := max(e.RecordCount(), 0), e.FileSize()
	for _, u := range [...]*usage{p.usage, &s.all} {
		u.files, u.rows = u.files+1, u.rows+rows
		if size < s.smallSize {
			u.small, u.smallBytes = u.small+1, u.smallBytes+size
		}
	}
	if p.seenIn != e.Manifest {
		p.seenIn = e.Manifest
		s.layoutOf(e.Spec).add(e.Manifest, p)
	}
	s.Host.Work(s.columns.add(e))
	if len(s.deleteFiles) > 0 && s.contradiction == nil {
		s.matchDeletes(e, p)
	}
}

func (s *survey) matchDeletes(e *manifests.Entry, p *place) {
	if p.deletes == nil {
		p.deletes = s.deleteIndex.Partition(p.tuple.Key())
	}
	s.metrics.Reset(e)
	s.matches, s.contradiction = s.deleteIndex.Match(s.matches[:0], e, p.deletes, &s.metrics)
	for _, i := range s.matches {
		s.deleteFiles[i].applies = true
	}
}

// worstPartitions returns the partitions for which count is above zero.
func (s *survey) worstPartitions(count func(*usage) int64) (worst []Culprit) {
	for name, u := range s.partitions {
		s.Host.Work(100)
		if n := count(u); n > 0 && name != "" {
			worst = append(worst, Culprit{name, n})
		}
	}
	return worst
}
