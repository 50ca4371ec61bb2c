package sqlcatalog

import (
	"errors"
	"net"
	"strings"

	"github.com/iceplan/iceplan/abi"
	"github.com/iceplan/iceplan/host"
)

// Drivers' errors are known by their methods, so that none has to be linked.
type (
	postgresError interface {
		error
		SQLState() string
	}
	sqliteError interface {
		error
		Code() int
	}
)

// postgresKinds are the SQLSTATEs that we know, all of which end a statement unapplied.
var postgresKinds = map[string]abi.Code{
	"28000": host.ErrUnauthorized, // invalid_authorization_specification
	"28P01": host.ErrUnauthorized, // invalid_password
	"42501": host.ErrUnauthorized, // insufficient_privilege
	"25006": host.ErrUnauthorized, // read_only_sql_transaction
	"3D000": host.ErrNotFound,     // invalid_catalog_name
	"42P01": host.ErrNotFound,     // undefined_table
	"40001": host.ErrConflict,     // serialization_failure
	"40P01": host.ErrConflict,     // deadlock_detected
}

// sqliteKinds are the same for SQLite's primary result codes.
var sqliteKinds = map[int]abi.Code{
	5: host.ErrConflict,     // SQLITE_BUSY
	8: host.ErrUnauthorized, // SQLITE_READONLY
}

// reported returns what the database itself said, without the driver's account
// of the connection, and its kind if we know it.
func reported(err error) (abi.Code, error) {
	if e, ok := errors.AsType[postgresError](err); ok {
		return postgresKinds[e.SQLState()], e
	}
	if e, ok := errors.AsType[sqliteError](err); ok {
		return sqliteKinds[e.Code()&0xff], e
	}
	return "", err
}

// rolledBack reports whether the database says that a statement had no effect.
func rolledBack(err error) bool {
	kind, _ := reported(err)
	return kind != ""
}

func describe(failure string, err error) error {
	kind, cause := reported(err)
	if op, ok := errors.AsType[*net.OpError](cause); ok && op.Op == "dial" {
		return abi.Errorf(host.ErrStorage, "%s: the database is unreachable: %v", failure, op)
	}
	message, _, _ := strings.Cut(cause.Error(), "\n")
	switch kind {
	case "":
		return abi.Errorf(host.ErrStorage, "%s: %s", failure, message)
	case host.ErrUnauthorized:
		return abi.Errorf(kind, "%s: the credentials were refused: %s", failure, message)
	default:
		return abi.Errorf(kind, "%s: %s", failure, message)
	}
}
