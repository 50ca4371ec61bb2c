package verify

import (
	"fmt"
	"strings"

	"github.com/iceplan/iceplan/planner/internal/fault"
	"github.com/iceplan/iceplan/planner/internal/metadata"
	"github.com/iceplan/iceplan/planner/internal/phrase"
	"github.com/iceplan/iceplan/planner/internal/tables"
)

// tally counts what was read and what was reported.
type tally struct {
	manifests  int64
	bySeverity map[Severity]int64
}

// verdict sums up a run. head is the selected snapshot, and nil in an empty table.
func (v *verifier) verdict(head *metadata.Snapshot, isBranchHead bool) Problem {
	verdict, sentences := Problem{Severity: OK, Kind: kindVerdict}, []string{v.coverage()}
	say := func(format string, args ...any) { sentences = append(sentences, fmt.Sprintf(format, args...)) }
	switch found := v.tally.bySeverity; {
	case found[Damage] > 0:
		verdict.Severity = Damage
		say("Found damage: %s.", phrase.Plural(found[Damage], "problem"))
	case found[NotChecked] > 0:
		verdict.Severity = NotChecked
		say("Found no damage, but some files were not checked.")
	case found[Suspect] > 0:
		verdict.Severity = Suspect
		say("Found no certain damage, but %s may be.", phrase.Plural(found[Suspect], "problem"))
	default:
		say("Found no damage.")
	}
	if head != nil {
		state, whole := v.states[head.ID], v.newestWhole(head.ID)
		if whole != nil {
			verdict.SnapshotID = &whole.ID
		}
		verdict.RecountMends = state.damaged && !state.unmendable && !state.unread && isBranchHead
		switch {
		case verdict.Severity != Damage:
		case !state.damaged && whole != nil:
			say("Snapshot %d itself is whole.", head.ID)
		case whole == nil:
			say("No snapshot in the history of %d is known to be whole.", head.ID)
		default:
			say("The newest whole snapshot is %d, from %s.", whole.ID, tables.FormatTime(whole.TimestampMs))
		}
		if verdict.RecountMends {
			say("A rewrite with --recount would mend snapshot %d.", head.ID)
		} else if state.damaged {
			say("A rewrite with --recount would not mend snapshot %d.", head.ID)
		}
	}
	verdict.Message = strings.Join(append(sentences, v.damagedRefs(head)...), " ")
	return verdict
}

func (v *verifier) coverage() string {
	text := "Read " + phrase.Plural(len(v.states), "snapshot") + " and " + phrase.Plural(v.tally.manifests, "manifest")
	if !v.DataFiles {
		return text + ", and did not look for the data and delete files."
	}
	return text + ", and looked for " + phrase.Plural(v.probes.answered, "data or delete file") + "."
}

// damagedRefs says how far back each damaged branch or tag is whole. The chosen snapshot has its own sentence.
func (v *verifier) damagedRefs(head *metadata.Snapshot) (sentences []string) {
	const most = 10
	for _, ref := range v.Refs {
		if !v.AllSnapshots || !v.states[ref.SnapshotID].damaged || head != nil && ref.SnapshotID == head.ID || len(sentences) == most {
			continue
		}
		whole := "none of its history is known to be whole"
		if s := v.newestWhole(ref.SnapshotID); s != nil {
			whole = fmt.Sprintf("its newest whole snapshot is %d", s.ID)
		}
		sentences = append(sentences, fmt.Sprintf("The %s %s is damaged, and %s.", ref.Type, fault.Quote(ref.Name), whole))
	}
	return sentences
}

// newestWhole returns the first of a snapshot and its ancestors that shows no damage, or nil.
func (v *verifier) newestWhole(head int64) *metadata.Snapshot {
	if state := v.states[head]; !state.damaged && state.unread {
		return nil // It may well be whole.
	}
	v.quiet = true
	line, err := v.Ancestors(head)
	if err != nil {
		line = []int64{head} // Its history is among the problems.
	}
	for i, id := range line {
		if state := v.stateOf(id); v.failure != nil {
			return nil
		} else if !state.damaged && !state.unread {
			whole, err := v.Snapshot(id)
			v.fail(err)
			return whole
		}
		v.Host.Progress("looking for a whole snapshot", i+1, len(line))
	}
	return nil
}
