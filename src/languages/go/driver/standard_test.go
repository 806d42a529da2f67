// Package standard imports the parts of the standard library that students often use. Building it fills the cache
// that all their builds share.
package standard

import (
	_ "bufio"
	_ "bytes"
	_ "container/heap"
	_ "container/list"
	_ "errors"
	_ "fmt"
	_ "io"
	_ "log"
	_ "math"
	_ "math/rand"
	_ "os"
	_ "regexp"
	_ "sort"
	_ "strconv"
	_ "strings"
	_ "sync"
	"testing"
	_ "time"
	_ "unicode"
)

func TestNothing(*testing.T) {}
