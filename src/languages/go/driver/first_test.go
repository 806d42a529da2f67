// This file is compiled into the package under test, before its own tests. It chooses the tests to run, and sends what
// the testing package prints to descriptor 3, where nothing that the student's code prints can pass for a result.
package hand_in

import (
	graderos "os"
	graderregexp "regexp"
	graderstrings "strings"
	gradertesting "testing"
)

var graderOutput = graderos.Stdout

// The arguments are the package's folder, and then the names of the tests to run. Without any, all tests run.
func init() {
	arguments := graderos.Args
	if len(arguments) < 2 || arguments[1] != "--grader" {
		return
	}
	graderos.Chdir(arguments[2])
	graderos.Args = []string{arguments[0], "-test.v", "-test.paniconexit0", "-test.parallel=1"}
	if names := arguments[3:]; len(names) > 0 {
		for index, name := range names {
			names[index] = graderregexp.QuoteMeta(name)
		}
		graderos.Args = append(graderos.Args, "-test.run=^(TestGrader(First|Last)|"+graderstrings.Join(names, "|")+")$")
	}
	graderos.Stdout = graderos.NewFile(3, "results")
}

// By now the testing package has taken its copy of os.Stdout.
func TestGraderFirst(*gradertesting.T) {
	graderos.Stdout = graderOutput
}
