// Package azure reaches tables on Azure Blob Storage and Data Lake Storage.
package azure

import (
	"context"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/container"
	"gocloud.dev/blob/azureblob"

	"github.com/iceplan/iceplan/abi"
	"github.com/iceplan/iceplan/host"
	"github.com/iceplan/iceplan/host/storage"
	"github.com/iceplan/iceplan/host/storage/internal/objects"
)

// New returns a store for abfs, abfss, wasb and wasbs URLs, as in
// abfss://container@account.dfs.core.windows.net/path. It takes Iceberg's
// properties, such as adls.sas-token.ACCOUNT, which docs/storage.md lists. Without
// a token or a key it uses the process's own credentials, by Azure's default chain.
//
// Nothing is checked or sent until the first use of a container.
func New(properties map[string]string) storage.Store {
	return objects.New(properties, settings(maps.Clone(properties)).open)
}

type settings map[string]string

// account is a storage account, as a URL names it.
type account struct{ name, host string }

// key returns the key under which a property is set for an account.
func (s settings) key(property string, a account) string {
	for _, key := range []string{property + "." + a.host, property + "." + a.name} {
		if s[key] != "" {
			return key
		}
	}
	return property
}

// azureHost matches the hosts that may be sent credentials on a URL's word alone.
var azureHost = regexp.MustCompile(`^([a-z0-9-]+)\.(?:dfs|blob)\.(core\.windows\.net|core\.usgovcloudapi\.net|core\.chinacloudapi\.cn|fabric\.microsoft\.com)$`)

func (s settings) endpoint(a account) (string, error) {
	if endpoint, err := objects.Endpoint(s, s.key("adls.connection-string", a)); err != nil || endpoint != "" {
		return endpoint, err
	}
	if !azureHost.MatchString(a.host) {
		return "", abi.Errorf(host.ErrInvalidArgument, "%s is not an Azure host; give its URL in adls.connection-string.%s", a.host, a.name)
	}
	return azureHost.ReplaceAllString(a.host, "https://$1.blob.$2"), nil
}

func (s settings) open(ctx context.Context, authority, _ string) (*objects.Bucket, error) {
	name, accountHost, _ := strings.Cut(authority, "@")
	if name == "" || accountHost == "" {
		return nil, abi.Errorf(host.ErrInvalidArgument, "the URL must start with CONTAINER@ACCOUNT.dfs.core.windows.net")
	}
	a := account{host: strings.ToLower(accountHost)}
	a.name, _, _ = strings.Cut(a.host, ".")
	endpoint, err := s.endpoint(a)
	if err != nil {
		return nil, err
	}
	client, err := s.client(a, endpoint+"/"+url.PathEscape(name), &container.ClientOptions{ClientOptions: policy.ClientOptions{
		Transport:       objects.Client(),
		Retry:           policy.RetryOptions{MaxRetries: -1},
		PerCallPolicies: []policy.Policy{verbatim{}},
	}})
	if err != nil {
		return nil, err
	}
	opened, err := azureblob.OpenBucket(ctx, client, nil)
	if err != nil {
		return nil, err
	}
	return &objects.Bucket{Bucket: opened, SinglePut: objects.WholeBuffer}, nil
}

// verbatim asks for blobs by their real names, and as they are stored. The
// driver spells % # ? and a few more as __0x25__ and so on, which no other
// writer does. It runs before a request is signed.
type verbatim struct{}

var driverEscape = regexp.MustCompile(`__0x([[:xdigit:]]{1,2})__`)

func (verbatim) Do(request *policy.Request) (*http.Response, error) {
	raw := request.Raw()
	raw.URL.RawPath = asURLEscapes(raw.URL.EscapedPath())
	path, err := url.PathUnescape(raw.URL.RawPath)
	if err != nil {
		return nil, err
	}
	raw.URL.Path, raw.URL.RawQuery = path, asURLEscapes(raw.URL.RawQuery)
	raw.Header.Set("Accept-Encoding", "identity")
	return request.Next()
}

func asURLEscapes(text string) string {
	return driverEscape.ReplaceAllStringFunc(text, func(match string) string {
		char, _ := strconv.ParseUint(strings.Trim(match, "_"), 0, 8) // The pattern has checked it.
		return url.QueryEscape(string(rune(char)))
	})
}
