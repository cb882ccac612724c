package system

// Plan is a change that has been worked out, and not yet made.
type Plan interface {
	// Expect is the dry run's twin of Apply.
	Expect(*Forecast)
	Apply(Writer) error
}
