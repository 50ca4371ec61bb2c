package sandbox

import "golang.org/x/sys/unix"

// preferHugePages spares a guest that grows large most of its page faults.
func preferHugePages(region []byte) {
	_ = unix.Madvise(region, unix.MADV_HUGEPAGE) // It is only advice.
}
