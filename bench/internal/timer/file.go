package timer

import (
	"os"
	"strings"
)

// ReadRange reads up to length bytes of a local file or a file: URL, and
// returns the size of the whole file too.
func ReadRange(path string, offset, length int64) (data []byte, size int64, err error) {
	file, err := os.Open(strings.TrimPrefix(path, "file:"))
	if err != nil {
		return nil, 0, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, 0, err
	}
	data = make([]byte, max(0, min(length, info.Size()-offset)))
	_, err = file.ReadAt(data, offset)
	return data, info.Size(), err
}
