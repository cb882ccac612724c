package packages

import (
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"pinch/internal/system"
)

// dpkgJournal is the folder where dpkg notes each step, in numbered files. It folds them
// into its status file when it ends, so some are left while it runs or if it was killed.
const dpkgJournal = "/var/lib/dpkg/updates/"

// dpkgCache holds the status file with the journal laid over it, until either changes.
type dpkgCache struct {
	file system.Parsed[*dpkgStatus]

	mu      sync.Mutex
	from    dpkgStamp
	current *dpkgStatus
}

type dpkgStamp struct {
	status  *dpkgStatus
	journal time.Time
	// generation tells two of pinch's own changes apart where the file system's clock is too coarse.
	generation uint64
}

func readDpkg(h *system.Host) (*dpkgStatus, error) {
	cache := system.Shared(h, func() *dpkgCache { return &dpkgCache{} })
	cache.mu.Lock()
	defer cache.mu.Unlock()
	status, err := cache.file.Get("/var/lib/dpkg/status", parseDpkg)
	if err != nil {
		return nil, err
	}
	folder, err := os.Stat(dpkgJournal)
	if errors.Is(err, fs.ErrNotExist) {
		return status, nil
	} else if err != nil {
		return nil, err
	}
	if stamp := (dpkgStamp{status, folder.ModTime(), h.Generation()}); stamp != cache.from {
		steps, err := readDpkgJournal()
		if err != nil {
			return nil, err
		}
		cache.from, cache.current = stamp, status.after(steps)
	}
	return cache.current, nil
}

// readDpkgJournal returns the steps in order: their names are all of one length.
func readDpkgJournal() (steps []dpkgEntry, err error) {
	names, err := os.ReadDir(dpkgJournal)
	for _, file := range names {
		if strings.Trim(file.Name(), "0123456789") != "" {
			continue
		}
		data, err := os.ReadFile(dpkgJournal + file.Name())
		if err != nil && !errors.Is(err, fs.ErrNotExist) { // A running dpkg may just have folded it in.
			return nil, err
		}
		steps = append(steps, parseDpkgEntries(data)...)
	}
	return steps, err
}

// after returns the database in which each package is as its last step left it.
func (db *dpkgStatus) after(steps []dpkgEntry) *dpkgStatus {
	if len(steps) == 0 {
		return db
	}
	var entries []dpkgEntry
	seen := map[string]bool{}
	for _, e := range slices.Backward(slices.Concat(db.entries, steps)) {
		if name := db.nameOf(e); !seen[name] {
			seen[name], entries = true, append(entries, e)
		}
	}
	return newDpkgStatus(entries)
}
