package pip

import (
	"regexp"
	"strings"

	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/system"
	"pinch/internal/system/pip"
	"pinch/internal/system/process"
	"pinch/internal/system/program"
	"pinch/internal/value"
)

// Virtualenv returns the virtualenv module.
func Virtualenv() []*minion.Function {
	const resource = "import importlib.resources; path = importlib.resources.files(sys.argv[1]) / sys.argv[2]; "
	return []*minion.Function{
		call.Declare("virtualenv.create", "Creates a virtual environment.", func(c *minion.Context, a *createArgs) (value.Value, error) {
			return c.RunStep(func(w system.Writer) (process.Result, error) { return a.Create(w, a.Path) })
		}),
		call.Declare("virtualenv.virtualenv_ver", "Gives the numbers of virtualenv's version.", version),
		call.Declare("virtualenv.get_site_packages", "Gives the folder of an environment's packages.", func(c *minion.Context, a *venvArgs) (value.Value, error) {
			return a.ask(c, "import sysconfig; print(sysconfig.get_path('purelib'))")
		}),
		call.Declare("virtualenv.get_distribution_path", "Gives the folder in which a package is installed.", func(c *minion.Context, a *distributionArgs) (value.Value, error) {
			return a.ask(c, "import importlib.metadata; print(importlib.metadata.distribution(sys.argv[1]).locate_file(''))", a.Name)
		}),
		call.Declare("virtualenv.get_resource_path", "Gives the path of a package's file.", func(c *minion.Context, a *resourceArgs) (value.Value, error) {
			return a.ask(c, resource+"print(path)", a.Package, a.Resource)
		}),
		call.Declare("virtualenv.get_resource_content", "Gives the text of a package's file.", func(c *minion.Context, a *resourceArgs) (value.Value, error) {
			return a.ask(c, resource+"sys.stdout.buffer.write(path.read_bytes())", a.Package, a.Resource)
		}),
	}
}

type (
	createArgs struct {
		Path string `arg:"path" doc:"Its folder."`
		pip.Virtualenv
	}
	programArgs struct {
		Program string `arg:"venv_bin" doc:"The program."`
		User    string `arg:"user=None" doc:"The user to run as."`
	}
	venvArgs struct {
		Path string `arg:"venv" doc:"The environment."`
	}
	distributionArgs struct {
		venvArgs
		Name string `arg:"distribution" doc:"The package, as pip names it."`
	}
	resourceArgs struct {
		venvArgs
		Package  string `arg:"package" doc:"The package, as Python imports it."`
		Resource string `arg:"resource" doc:"The file's path in it."`
	}
)

// ask gives what a line of Python prints in the environment.
func (a *venvArgs) ask(c *minion.Context, code string, args ...string) (value.Value, error) {
	output, err := program.New(a.Path+"/bin/python", "virtualenv", "-Bc", "import sys; "+code).Output(c.Host, args...)
	return value.String(strings.TrimRight(output, " \r\n")), err
}

func version(c *minion.Context, a *programArgs) (value.Value, error) {
	output, err := program.New(a.Program, "virtualenv").As(a.User).Output(c.Host, "--version")
	var numbers value.Tuple
	for digits := range strings.SplitSeq(regexp.MustCompile(`\d+(\.\d+)+`).FindString(output), ".") {
		if number, valid := value.ParseInt(digits, 10); valid {
			numbers = append(numbers, number)
		}
	}
	return numbers, err
}
