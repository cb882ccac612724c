package files

import (
	"errors"
	"os"
)

// OpenOutput opens a file for pinch's own output or log, which may also be a
// pipe or a device. It refuses a planted link, and empties the file unless it appends.
func OpenOutput(path string, appends bool, mode os.FileMode) (*os.File, error) {
	flags := os.O_WRONLY | os.O_CREATE
	if appends {
		flags |= os.O_APPEND
	}
	if _, err := plainTarget(path); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(path, flags, mode)
	if err != nil {
		return nil, err
	}
	// The second look finds a link that came or went since the first.
	named, err := plainTarget(path)
	if opened, _ := statAt(int(file.Fd()), ""); err == nil && opened.Is(Regular) && opened.Links > 0 {
		if !opened.SameFile(named) {
			err = failed("write", path, errSwapped)
		} else if !appends {
			err = file.Truncate(0)
		}
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// plainTarget fails only for a planted link, and leaves other faults for the opening to meet.
func plainTarget(path string) (info *Info, _ error) {
	err := at("write", path, true, func(p *place) error {
		info = p.info
		return p.checkHardLink()
	})
	if _, planted := errors.AsType[*PlantedError](err); planted {
		return nil, err
	}
	return info, nil
}
