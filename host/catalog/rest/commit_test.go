package rest

import (
	"errors"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/iceplan/iceplan/host"
)

var (
	commit   = host.Commit{Request: `{"requirements":[],"updates":[]}`}
	accepted = ok(`{"metadata-location": "s3://b/2.json"}`)
)

func TestCommitOutcomes(t *testing.T) {
	type replies = []http.HandlerFunc
	for name, c := range map[string]struct {
		replies  replies
		outcome  host.Outcome
		conflict bool
	}{
		"accepted":           {replies{accepted}, host.OutcomeCommitted, false},
		"throttled":          {replies{answer(429, ""), accepted}, host.OutcomeCommitted, false},
		"conflict":           {replies{answer(409, `{"error": {"code": 409}}`)}, host.OutcomeRefused, true},
		"bad request":        {replies{answer(400, "")}, host.OutcomeRefused, false},
		"unauthorized":       {replies{answer(401, "")}, host.OutcomeRefused, false},
		"forbidden":          {replies{answer(403, "")}, host.OutcomeRefused, false},
		"dropped":            {replies{answer(404, "")}, host.OutcomeRefused, false},
		"500":                {replies{answer(500, "")}, host.OutcomeUnknown, false},
		"502":                {replies{answer(502, "")}, host.OutcomeUnknown, false},
		"503":                {replies{answer(503, "")}, host.OutcomeUnknown, false},
		"504":                {replies{answer(504, "")}, host.OutcomeUnknown, false},
		"408":                {replies{answer(408, "")}, host.OutcomeUnknown, false},
		"no reply":           {replies{hangUp}, host.OutcomeUnknown, false},
		"a proxy's page":     {replies{ok("<html>")}, host.OutcomeUnknown, false},
		"empty success":      {replies{ok("{}")}, host.OutcomeUnknown, false},
		"body says 500":      {replies{answer(409, `{"error": {"code": 500}}`)}, host.OutcomeUnknown, false},
		"only body says 409": {replies{answer(502, `{"error": {"code": 409}}`)}, host.OutcomeUnknown, false},
		"type says unknown":  {replies{answer(400, `{"error": {"type": "CommitStateUnknownException"}}`)}, host.OutcomeUnknown, false},
	} {
		t.Run(name, func(t *testing.T) {
			s := newServer(t)
			s.on(postTable, c.replies...)
			result := s.open(t, with("header.Idempotency-Key", "k")).Commit(t.Context(), "db.t", commit)

			assert.Equal(t, c.outcome, result.Outcome)
			assert.Equal(t, c.conflict, errors.Is(result.Err, host.ErrConflict))
			require.Len(t, s.requests(postTable), len(c.replies), "a commit that may have been applied is not repeated")
			assert.Equal(t, commit.Request, s.requests(postTable)[0].body)
			if c.outcome == host.OutcomeCommitted {
				assert.Equal(t, host.CommitResult{Outcome: c.outcome, MetadataLocation: "s3://b/2.json"}, result)
			} else {
				assert.Error(t, result.Err)
			}
		})
	}
}

func TestCommitWithoutATokenIsRefused(t *testing.T) {
	s := newServer(t)
	s.on(postTokens, ok(`{"access_token": "a", "expires_in": 60}`), answer(409, ""))
	c := s.open(t, with("credential", "secret"))
	s.seconds.Store(61)

	result := c.Commit(t.Context(), "db.t", commit)
	assert.Equal(t, host.OutcomeRefused, result.Outcome)
	assert.NotErrorIs(t, result.Err, host.ErrConflict)
	assert.Empty(t, s.requests(postTable))
}

func TestCommitUsesTheTablesToken(t *testing.T) {
	s := newServer(t)
	s.on(getTable, ok(`{"config": {"token": "of-the-table"}}`))
	s.on(postTable, answer(403, `{"error": {"message": "of-the-table may not write"}}`))
	c := s.open(t, with("token", "of-the-catalog"))
	_, err := c.LoadTable(t.Context(), "db.t")
	require.NoError(t, err)

	assert.ErrorContains(t, c.Commit(t.Context(), "db.t", commit).Err, "[redacted] may not write")
	assert.Equal(t, "Bearer of-the-table", s.requests(postTable)[0].Get("Authorization"))
}
