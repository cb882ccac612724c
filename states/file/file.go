// Package file is the file state module.
package file

import (
	"pinch/internal/state"
)

// Functions declares the file states.
func Functions() []*state.Function {
	return []*state.Function{
		state.Declare("file.absent", "Removes a file, a symlink, or a folder with all in it.", absent),
		state.Declare("file.accumulated", "Gathers text for a file's template, as the variable `accumulator`, or for its block.", accumulated),
		state.Verified(state.Declare("file.append", "Adds text at the end of a file, unless the file has it.", appendText), verifyTexts[*appendArgs]),
		state.Verified(state.Declare("file.blockreplace", "Manages the lines between two markers in a file.", blockreplace), verifyTexts[*blockreplaceArgs]),
		state.Declare("file.cached", "Keeps a source in the cache.", cached),
		state.Declare("file.comment", "Comments out the lines that match.", comment),
		state.Declare("file.copy", "Copies a file or a folder on this host, unless the copy exists.", copyPath),
		state.Declare("file.decode", "Gives a file content that is written in base64.", decode),
		passive(state.Declare("file.directory", "Makes a folder exist, with an owner and a mode.", directory)),
		state.Declare("file.exists", "Fails unless a path exists.", exists),
		state.Declare("file.hardlink", "Makes a path another name of a file.", hardlink),
		state.Declare("file.keyvalue", "Gives keys their values in a file that has one on each line.", keyvalue),
		state.Declare("file.line", "Adds, replaces or deletes one line of a file.", line),
		passive(state.Verified(state.Declare("file.managed", "Gives a file its content, owner and mode.", managed), verifyManaged)),
		state.Declare("file.missing", "Fails if a path exists.", missing),
		state.Declare("file.mknod", "Makes a device file or a named pipe exist.", mknod),
		state.Declare("file.not_cached", "Removes a source from the cache.", notCached),
		state.Declare("file.patch", "Applies a patch with the `patch` program, unless it is applied.", applyPatch),
		state.Verified(state.Declare("file.prepend", "Adds text at the start of a file, unless the file has it.", prependText), verifyTexts[*prependArgs]),
		state.Declare("file.pruned", "Removes a folder if it is empty.", pruned),
		state.Verified(state.Declare("file.recurse", "Copies a folder from the fileserver.", recurse), verifyRecurse),
		state.Declare("file.rename", "Moves a file or a folder, if it is still there.", rename),
		state.PassiveWith(state.Declare("file.replace", "Replaces what a regular expression matches in a file.", replace), "pattern", "repl", "count", "append_if_not_found", "backup"),
		state.Declare("file.retention_schedule", "Removes the backups in a folder that a schedule does not keep.", retentionSchedule),
		state.Declare("file.serialize", "Writes data to a file, as YAML, JSON or another format.", serialize),
		state.PassiveWith(state.Declare("file.symlink", "Makes a symlink point to a target.", symlink), "target", "force", "makedirs", "user", "group"),
		state.Declare("file.tidied", "Removes old or large files from a folder.", tidied),
		state.Declare("file.touch", "Creates an empty file, or sets the times of one.", touch),
		state.Declare("file.uncomment", "Takes the comment mark off the lines that match.", uncomment),
	}
}
