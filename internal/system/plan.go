package system

// Plan is a change that has been worked out, and not yet made.
type Plan interface {
	// Expect is the dry run's twin of Apply.
	Expect(*Forecast)
	Apply(Writer) error
}

// Action is a change that another program makes, so that a dry run cannot foresee its effects.
type Action func(Writer) error

// Expect implements Plan.
func (Action) Expect(f *Forecast) { f.ExpectAnything() }

// Apply implements Plan.
func (a Action) Apply(w Writer) error { return a(w) }

// Refuse returns an action that fails with err.
func Refuse(err error) Action { return func(Writer) error { return err } }

// InTurn returns an action that takes each in turn, up to the first that fails.
func InTurn(actions ...Action) Action {
	return func(w Writer) error {
		for _, action := range actions {
			if err := action(w); err != nil {
				return err
			}
		}
		return nil
	}
}
