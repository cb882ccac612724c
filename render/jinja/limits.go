package jinja

import (
	"fmt"

	"pinch/internal/value"
)

// The limits turn a runaway template into an error, where it would otherwise
// exhaust the stack or the memory. Those that can be changed are in limit.Set.
const (
	// MaxText bounds every string, in bytes.
	MaxText = 256 << 20
	// MaxItems bounds every list.
	MaxItems = 4 << 20

	maxIntBits      = 1 << 20
	maxPrintedDepth = 150
	maxOperators    = 1000
	maxSpans        = 1 << 20
)

func checkText(count, size int) error {
	if size > 0 && count > MaxText/size {
		return fmt.Errorf("the text would be larger than %d MiB", MaxText>>20)
	}
	return nil
}

// CheckItems returns an error if count times size items are too many for a list.
func CheckItems(count, size int) error {
	if size > 0 && count > MaxItems/size {
		return fmt.Errorf("the list would have more than %d items", MaxItems)
	}
	return nil
}

// CheckPrintable returns an error for data whose text would be too large. A few
// lists that each hold the one before twice are small, but their text is not.
func CheckPrintable(v value.Value) error {
	budget := MaxText
	if spend(v, &budget, nil); budget < 0 {
		return checkText(MaxText, 2)
	}
	return nil
}

func spend(v value.Value, budget *int, open []value.Value) {
	const perValue = 16
	*budget -= perValue
	switch v := v.(type) {
	case value.String:
		*budget -= len(v)
	case value.Bytes:
		*budget -= len(v)
	case value.Tuple:
		for i := 0; i < len(v) && *budget >= 0 && len(open) <= value.MaxDepth; i++ {
			spend(v[i], budget, append(open, nil))
		}
		if len(open) > value.MaxDepth {
			*budget = -1
		}
	case *value.List, *value.Dict:
		for _, outer := range open {
			if outer == v {
				return
			}
		}
		if len(open) < value.MaxDepth {
			spendInside(v, budget, append(open, v))
		}
	}
}

func spendInside(container value.Value, budget *int, open []value.Value) {
	if dict, ok := container.(*value.Dict); ok {
		for key, item := range dict.All() {
			if spend(key, budget, open); *budget < 0 {
				return
			}
			spend(item, budget, open)
		}
		return
	}
	for _, item := range value.Items(container) {
		if spend(item, budget, open); *budget < 0 {
			return
		}
	}
}
