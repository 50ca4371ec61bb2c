package main

import (
	"cmp"
	"net/url"
	"os"
	"regexp"
	"strings"

	"github.com/iceplan/iceplan/host/cmd/iceplan/internal/sqlurl"
	"github.com/iceplan/iceplan/host/cmd/iceplan/internal/viewer"
	"github.com/iceplan/iceplan/host/internal/access"
)

// publicProperty matches the settings that are known to hold no secret. Any other stays out of the page.
var publicProperty = regexp.MustCompile(`^(warehouse|prefix|scope|audience|resource|oauth2-server-uri|namespace-separator|` +
	`rest-page-size|rest\.(auth\.type|sigv4-enabled|signing-name|signing-region)|gcs\.(no-auth|service\.host)|` +
	`s3\.(anonymous|path-style-access|force-virtual-addressing|acl|sse\.type|server-side-encryption)|` +
	`\w+\.(endpoint|region|profile-name|account-name))$`)

// describeSession tells the page how to plan, and how to write a command that
// reaches the same tables from any folder.
func describeSession(s *session, place string, inCatalog bool) viewer.Session {
	policy := s.flags.policy()
	d := commandWords{viewer.Session{Place: cmp.Or(place, "The catalog"), InCatalog: inCatalog, Policy: viewer.Policy{
		Memory: policy.Memory, MetadataSize: policy.MetadataSize, BlockSize: policy.BlockSize, Nesting: policy.Nesting,
	}}}
	if inCatalog {
		d.addCatalog(s.sources.Catalog)
		if name := s.sources.CatalogName; name != "" {
			d.add("catalog-name", name)
		}
	}
	for _, p := range s.sources.Property {
		if publicProperty.MatchString(p.key) && !mayHoldSecret(p.value) {
			d.add("property", p.key+"="+p.value)
		} else {
			d.Withheld = append(d.Withheld, "--property "+p.key)
		}
	}
	for _, allowed := range s.flags.Allow {
		if mayHoldSecret(allowed) {
			d.Withheld = append(d.Withheld, "--allow")
		} else {
			d.add("allow", access.Absolute(allowed))
		}
	}
	for _, mapping := range s.flags.MapPath {
		if to := access.Absolute(mapping.To); mayHoldSecret(mapping.From) || mayHoldSecret(to) {
			d.Withheld = append(d.Withheld, "--map-path")
		} else {
			d.add("map-path", mapping.From+"="+to)
			d.Policy.PathMap = append(d.Policy.PathMap, [2]string{mapping.From, to})
		}
	}
	return d.Session
}

type commandWords struct{ viewer.Session }

func (w *commandWords) add(flag, value string) { w.Flags = append(w.Flags, [2]string{flag, value}) }

func (w *commandWords) addCatalog(uri string) {
	scheme, address, _ := strings.Cut(strings.TrimPrefix(uri, "jdbc:"), ":")
	if strings.HasPrefix(strings.ToLower(scheme), "sqlite") {
		if file, err := sqlurl.SQLite(address); err == nil {
			w.add("catalog", "sqlite:///"+access.Absolute(file.Path))
			return
		}
	}
	switch {
	case !mayHoldSecret(uri) || isPlainDatabaseURL(uri):
		w.add("catalog", uri)
	case uri != os.Getenv("ICEPLAN_CATALOG"):
		w.Withheld = append(w.Withheld, "--catalog")
	}
}

// isPlainDatabaseURL allows a user's name and sslmode, which most such URLs have.
func isPlainDatabaseURL(uri string) bool {
	parsed, err := url.Parse(strings.TrimPrefix(uri, "jdbc:"))
	if err != nil || !strings.HasPrefix(parsed.Scheme, "postgres") || urlPassword.MatchString(uri) {
		return false
	}
	query, err := url.ParseQuery(parsed.RawQuery)
	query.Del("sslmode")
	return err == nil && len(query) == 0
}

// azureContainer is the one user in a URL that is no credential.
var azureContainer = regexp.MustCompile(`^(abfs|wasb)s?://[\w-]+@`)

// mayHoldSecret reports whether a value is a URL with a user or a query.
func mayHoldSecret(value string) bool {
	return strings.Contains(value, ":") && strings.ContainsAny(azureContainer.ReplaceAllString(value, ""), "@?")
}
