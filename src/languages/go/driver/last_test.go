// This file is compiled after a package's own tests if it has examples or fuzz tests. Their results are printed to
// whatever os.Stdout is once the tests have ended.
package hand_in_test

import (
	graderos "os"
	gradertesting "testing"
)

func TestGraderLast(*gradertesting.T) {
	graderos.Stdout = graderos.NewFile(3, "results")
}
