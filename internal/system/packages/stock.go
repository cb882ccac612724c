package packages

import "slices"

// stock holds the versions of each package in each repository, which is "" if the manager does not tell.
type stock map[string]map[string][]string

func (s stock) add(name, repo, version string) {
	if s[name] == nil {
		s[name] = map[string][]string{}
	}
	s[name][repo] = append(s[name][repo], version)
}

// offersOf makes the newest version of each package its candidate.
func offersOf(all stock, compare func(a, b string) int) map[string]Offer {
	newestFirst := func(list []string) []string {
		slices.SortFunc(list, func(a, b string) int { return compare(b, a) })
		return slices.Compact(list)
	}
	offers := map[string]Offer{}
	for name, byRepo := range all {
		var list []string
		for repo, versions := range byRepo {
			byRepo[repo] = newestFirst(versions)
			list = append(list, byRepo[repo]...)
		}
		delete(byRepo, "")
		list = newestFirst(list)
		offers[name] = Offer{list[0], list, byRepo}
	}
	return offers
}

// reposCompete reports whether the priorities of repositories could decide a candidate.
func reposCompete(offers map[string]Offer) bool {
	for _, offer := range offers {
		if len(offer.ByRepo) > 1 && len(offer.Versions) > 1 {
			return true
		}
	}
	return false
}
