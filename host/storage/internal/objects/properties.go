package objects

import (
	"strconv"

	"github.com/iceplan/iceplan/abi"
	"github.com/iceplan/iceplan/host/internal/remote"
)

// Flag returns a boolean property, or otherwise if it is not set.
func Flag(properties map[string]string, key string, otherwise bool) (bool, error) {
	if properties[key] == "" {
		return otherwise, nil
	}
	value, err := strconv.ParseBool(properties[key])
	if err != nil {
		return false, abi.Errorf(abi.CodeInvalidArgument, "the property %s must be true or false", key)
	}
	return value, nil
}

// Endpoint returns a property that is a server's URL, without a final slash.
func Endpoint(properties map[string]string, key string) (string, error) {
	if properties[key] == "" {
		return "", nil
	}
	endpoint, ok := remote.ParseEndpoint(properties[key])
	if !ok {
		return "", abi.Errorf(abi.CodeInvalidArgument, "the property %s must be an http:// or https:// URL, without a user or a query", key)
	}
	return endpoint.String(), nil
}
